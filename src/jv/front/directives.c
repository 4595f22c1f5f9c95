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

// 0 if there is none, or after an error.
static int number_of_directive(Lowerer *l, const Directive *directive) {
    uint64_t number = 0;
    if (!directive)
        return 0;
    const Binding *named = jv_find_static(l->f, l->class, directive->argument);
    if (named && is_constant(named->value) && named->value.type->kind == TYPE_INTEGER)
        number = named->value.leaves[0]->value;
    else if (!read_digits(directive->argument, 10, &number))
        number = 0;
    if (number && number <= MOST_LANES)
        return (int)number;
    jv_report(l->f->diags, "E17", directive->span,
              "after `=` this needs a number or a static, from 1 to %d", MOST_LANES);
    return 0;
}

typedef struct {
    Lowerer *l;
    Loop *loop;
    const Node *body;
    Text name; // of the accumulator at hand
    char family;
    int uses;
} Finder;

static bool is_named(const Node *node, Text name) {
    return node->kind == NODE_NAME && text_equal(node->name, name);
}

// Counts its uses that are no updates of one family.
static bool count_uses(const Node *node, void *context) {
    Finder *f = context;
    char family = (char)(node->name.length != 1     ? 0
                         : *node->name.start == '-' ? '+'
                                                    : *node->name.start);
    f->uses += is_named(node, f->name);
    if (node->kind == NODE_ASSIGN && is_named(node->parts[0], f->name) && family &&
        strchr("+^|&", family) && (!f->family || f->family == family)) {
        f->family = family;
        f->uses--;
    }
    return false;
}

static void add_accumulator(Finder *f, const Node *update, const Binding *binding,
                            const Directive *directive) {
    Lowerer *l = f->l;
    JvVariable **leaves = binding->value.place->candidates.items->leaves;
    EACH (earlier, f->loop->accumulators)
        if (*earlier == leaves[0])
            return;
    *f = (Finder){l, f->loop, f->body, update->parts[0]->name};
    jv_any_node(f->body, count_uses, f);
    int lanes = number_of_directive(l, directive);
    if (lanes && lanes != f->loop->unroll)
        jv_report(l->f->diags, "E17", directive->span,
                  "this must have the number of its loop's `jvc.unroll`, which is %d",
                  f->loop->unroll);
    else if (f->uses)
        jv_report(l->f->diags, "E17", directive->span,
                  "in its loop `%.*s` may only be updated, by `+=` and `-=` or by one of `^=`, "
                  "`|=` and `&=`, and not otherwise read",
                  TEXT_ARGS(f->name));
    if (f->uses || binding->value.type->leaf_count > 1) // limbs carry into each other
        return;
    PUSH(l->arena, f->loop->accumulators, leaves[0]);
    PUSH(l->arena, f->loop->joins,
         f->family == '+'   ? IR_ADD
         : f->family == '^' ? IR_XOR
         : f->family == '|' ? IR_OR
                            : IR_AND);
}

static bool find_accumulators(const Node *node, void *context) {
    Finder *f = context;
    Lowerer *l = f->l;
    if (node->kind != NODE_ASSIGN || node->parts[0]->kind != NODE_NAME)
        return false;
    const Binding *binding = map_get(&l->locals, node->parts[0]->name);
    binding = binding ? binding : jv_field_assigned(l, node->parts[0]);
    if (!binding || !binding->value.place || !type_is_number(binding->value.type))
        return false;
    const Directive *directive = jv_directive(l->class, node->line, "accum");
    directive = directive ? directive : jv_directive(l->class, binding->declaration->line, "accum");
    if (directive)
        add_accumulator(f, node, binding, directive);
    return false;
}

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
                check_directive(f, directive, is_all_lowered && (*item)->is_made);
    }
}
