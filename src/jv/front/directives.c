// The directives in comments: where each may stand, and what it asks of a loop.
#include "base/search.h"
#include "jv/front/lower.h"

enum { MOST_LANES = 4096 };

static const struct {
    const char *name, *place;
    bool takes_number;
} known[] = {
    {"pipe", "the line of a loop's `for`, `while` or `do`"},
    {"clocksPer", "the line of a loop's `for`, `while` or `do`", true},
    {"unroll", "the line of a loop's `for`", true},
    {"clk2x", "the line of a loop's `for`, `while` or `do`"},
    {"accum", "a line that declares or updates a variable of a loop with `jvc.unroll`", true},
    {"ROM", "the line that declares an array field"},
    {"passive", "the line that declares an array field"},
};

const Directive *jv_directive(const Class *class, int line, const char *name) {
    const Lexed *lexed = &class->tree->file->lexed;
    Directive *all = lexed->directives.items;
    for (size_t at = COUNT_WHILE(i, lexed->directives.count, all[i].line < line);
         at < lexed->directives.count && all[at].line == line; at++)
        if (text_is_any_case(all[at].name, name)) {
            all[at].is_used = true;
            return &all[at];
        }
    return NULL;
}

// A local, a field or a static, perhaps of another class. NULL if there is none.
static const Binding *binding_of(Lowerer *l, Text name) {
    const char *dot = memchr(name.start, '.', name.length);
    if (dot) {
        Class *class = jv_find_class(l->f, text_between(name.start, dot));
        return class ? jv_find_static(l->f, class, text_between(dot + 1, name.start + name.length))
                     : NULL;
    }
    const Binding *own = jv_local_or_field(l, &(Node){NODE_NAME, .name = name});
    return own ? own : jv_find_static(l->f, l->class, name);
}

// 0 if there is none, or after an error.
static int number_of_directive(Lowerer *l, const Directive *directive) {
    uint64_t number = 0;
    if (!directive)
        return 0;
    const Binding *named = binding_of(l, directive->argument);
    if (named && is_constant(named->value) && named->value.type->kind == TYPE_INTEGER)
        number = named->value.leaves[0]->value;
    else if (!read_digits(directive->argument, 10, &number))
        number = 0;
    if (number && number <= MOST_LANES)
        return (int)number;
    jv_report(l->f->diags, "E17", directive->span,
              "after `=` this needs a number, or the name of a constant, from 1 to %d", MOST_LANES);
    return 0;
}

// ---- Accumulators

// A variable, or a member of one, as a node names it.
typedef struct {
    const Binding *binding; // NULL if it names none
    const Type *type;
    JvVariable **leaves;
} Named;

static Named named_by(Lowerer *l, const Node *node) {
    const Binding *binding = jv_local_or_field(l, node);
    if (binding && binding->value.place && type_is_value(binding->value.type))
        return (Named){binding, binding->value.type, variables_of(binding->value)};
    Named whole = node->kind == NODE_MEMBER ? named_by(l, node->parts[0]) : (Named){0};
    for (size_t i = 0; whole.binding && i < whole.type->members.count; i++) {
        const Member *member = &whole.type->members.items[i];
        if (text_is(node->name, member->name))
            return (Named){whole.binding, member->type, whole.leaves + member->first_leaf};
    }
    return (Named){0};
}

typedef struct {
    Lowerer *l;
    Loop *loop;
    const Node *body;
    Named sum; // the accumulator at hand
    IrOp join; // IR_CONST until an update is seen
    int uses;
} Finder;

static bool holds_sum(const Finder *f, const Node *node) {
    Named named = named_by(f->l, node);
    return named.binding == f->sum.binding && named.leaves <= f->sum.leaves &&
           f->sum.leaves < named.leaves + named.type->leaf_count;
}

// What joins the partial results of an update by that operator; IR_CONST if nothing can.
static IrOp join_for(Text op) {
    return text_is(op, "+") || text_is(op, "-") ? IR_ADD
           : text_is(op, "^")                   ? IR_XOR
           : text_is(op, "|")                   ? IR_OR
           : text_is(op, "&")                   ? IR_AND
                                                : IR_CONST;
}

// Counts its uses that are no updates of one family. Naming a member is no use of its struct.
static bool count_uses(const Node *node, void *context) {
    Finder *f = context;
    IrOp join = node->kind == NODE_ASSIGN ? join_for(node->name) : IR_CONST;
    f->uses += holds_sum(f, node) - (node->kind == NODE_MEMBER && holds_sum(f, node->parts[0]));
    if (join != IR_CONST && (f->join == IR_CONST || f->join == join) &&
        holds_sum(f, node->parts[0])) {
        f->join = join;
        f->uses--;
    }
    return false;
}

static void add_accumulator(Finder *f, const Directive *directive) {
    Lowerer *l = f->l;
    JvVariable *sum = f->sum.leaves[0];
    EACH (earlier, f->loop->accumulators)
        if (*earlier == sum)
            return;
    jv_any_node(f->body, count_uses, f);
    int lanes = number_of_directive(l, directive);
    if (lanes && lanes != f->loop->unroll)
        jv_report(l->f->diags, "E17", directive->span,
                  "this must have the number of its loop's `jvc.unroll`, which is %d",
                  f->loop->unroll);
    else if (f->uses)
        jv_report(l->f->diags, "E17", directive->span,
                  "in its loop `%s` may only be updated, by `+=` and `-=` or by one of `^=`, "
                  "`|=` and `&=`, and not otherwise read",
                  sum->name);
    if (f->uses || f->sum.type->leaf_count > 1) // limbs carry into each other
        return;
    PUSH(l->arena, f->loop->accumulators, sum);
    PUSH(l->arena, f->loop->joins, f->join);
}

static bool find_accumulators(const Node *node, void *context) {
    const Finder *f = context;
    Lowerer *l = f->l;
    Named sum = node->kind == NODE_ASSIGN ? named_by(l, node->parts[0]) : (Named){0};
    if (!sum.binding || !type_is_number(sum.type))
        return false;
    const Directive *directive = jv_directive(l->class, node->line, "accum");
    if (!directive)
        directive = jv_directive(l->class, sum.binding->declaration->line, "accum");
    if (directive)
        add_accumulator(&(Finder){l, f->loop, f->body, sum}, directive);
    return false;
}

// ---- Loops, and directives that nothing has used

void jv_direct_loop(Lowerer *l, const Node *node, Loop *loop, bool can_unroll) {
    const Directive *unroll = jv_directive(l->class, node->line, "unroll");
    loop->clocks_per = number_of_directive(l, jv_directive(l->class, node->line, "clocksPer"));
    loop->is_piped = jv_directive(l->class, node->line, "pipe") || loop->clocks_per;
    loop->uses_clk2x = jv_directive(l->class, node->line, "clk2x");
    loop->unroll = number_of_directive(l, unroll);
    if (loop->unroll && !can_unroll)
        jv_report(l->f->diags, "E17", unroll->span,
                  "only a counted `for` can be unrolled: one variable, a constant stride, a "
                  "bound that its body leaves alone, and no `break` or `return`");
    if (loop->unroll)
        jv_any_node(node->parts[LOOP_BODY], find_accumulators,
                    &(Finder){l, loop, node->parts[LOOP_BODY]});
}

static bool has_code(const Lexed *lexed, int line) {
    const JvToken *tokens = lexed->tokens.items;
    const JvToken *first = tokens + COUNT_WHILE(i, lexed->tokens.count - 1, tokens[i].line < line);
    return first->line == line && first->kind != JV_END;
}

// One in a class that is never made has had no chance to be used.
static void check_directive(Front *f, const Directive *directive, bool can_be_used) {
    Suggestion suggestion = {directive->name};
    for (size_t i = 0; i < COUNT(known); i++) {
        suggestion_offer(&suggestion, text_of(known[i].name));
        if (!text_is_any_case(directive->name, known[i].name))
            continue;
        if (!known[i].takes_number && directive->argument.length)
            jv_report(f->diags, "E17", directive->span, "`jvc.%s` takes no number", known[i].name);
        else if (!directive->is_used && can_be_used)
            jv_report(f->diags, "E17", directive->span, "`jvc.%s` belongs on %s", known[i].name,
                      known[i].place);
        return;
    }
    jv_report(f->diags, "E17", directive->span, "there is no such directive%s",
              suggestion_hint(f->arena, &suggestion));
}

void jv_check_directives(Front *f, bool is_all_lowered) {
    EACH (item, f->class_list) {
        const ClassTree *tree = (*item)->tree;
        const Lexed *lexed = &tree->file->lexed;
        uint32_t end = tree < &LAST(tree->file->classes) ? tree[1].span.offset : UINT32_MAX;
        EACH (directive, lexed->directives)
            if (directive->span.offset > tree->span.offset && directive->span.offset < end &&
                !(*item)->is_bundled && has_code(lexed, directive->line))
                check_directive(f, directive,
                                is_all_lowered && (*item)->is_made && !(*item)->has_skipped_method);
    }
}
