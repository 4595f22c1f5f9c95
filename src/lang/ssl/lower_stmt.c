// Lowers SSL's statements. What follows a jump goes into a block that nothing leads to.
#include "lang/ssl/lower.h"

static void lower_statements(SslLowering *l, const SslStmt *first) {
    for (const SslStmt *statement = first; statement; statement = statement->next)
        ssl_lower_statement(l, statement);
}

static void lower_local(SslLowering *l, const SslStmt *declaration) {
    const SslSymbol *variable = ssl_declare_local(l, declaration);
    SsaBuilder here = l->b;
    l->b = (SsaBuilder){here.function, l->scope.prologue, here.function->symbol->span};
    if (!declaration->is_array) // a path may pass by its initialiser
        ssl_store(l, ssl_place_of(l, variable), ssl_number(l, 0));
    l->b = here;
    ssl_initialise(l, variable);
}

static void lower_if(SslLowering *l, const SslStmt *arm) {
    SsaBlock *done = ssl_new_block(l);
    for (; arm && arm->kind == SSL_DO_IF; arm = arm->otherwise) {
        SsaBlock *yes = ssl_new_block(l), *no = arm->otherwise ? ssl_new_block(l) : done;
        l->b.span = arm->span;
        ssl_branch_on(l, arm->value, yes, no);
        l->b.block = yes;
        lower_statements(l, arm->body);
        ssa_jump(&l->b, done);
        l->b.block = no;
    }
    if (arm) {
        lower_statements(l, arm);
        ssl_enter(l, done);
    }
}

// Ends in `after_continue`.
static void lower_loop_body(SslLowering *l, const SslStmt *loop, SsaBlock *after_break) {
    SsaBlock *outer_break = l->scope.after_break, *outer_continue = l->scope.after_continue;
    l->scope.after_break = after_break;
    l->scope.after_continue = ssl_new_block(l);
    lower_statements(l, loop->body);
    ssl_enter(l, l->scope.after_continue);
    l->scope.after_break = outer_break;
    l->scope.after_continue = outer_continue;
}

static void lower_loop(SslLowering *l, const SslStmt *loop) {
    SsaBlock *test = ssl_new_block(l), *body = ssl_new_block(l), *done = ssl_new_block(l);
    lower_statements(l, loop->start);
    l->b.span = loop->span;
    ssl_enter(l, test);
    ssl_branch_on(l, loop->value, body, done);
    l->b.block = body;
    lower_loop_body(l, loop, done);
    lower_statements(l, loop->step);
    l->b.span = loop->span;
    ssa_jump(&l->b, test);
    l->b.block = done;
}

static void lower_repeat(SslLowering *l, const SslStmt *loop) {
    SsaBlock *body = ssl_new_block(l), *done = ssl_new_block(l);
    ssl_enter(l, body);
    lower_loop_body(l, loop, done);
    l->b.span = loop->span;
    ssl_branch_on(l, loop->value, body, done);
    l->b.block = done;
}

typedef struct {
    SsaValue *choice;
    SsaBlock *fallback;
    const SslStmt *default_label;
    Map labels; // by value
} Switch;

static void lower_label(SslLowering *l, Switch *s, const SslStmt *label) {
    uint64_t value = 0;
    bool is_case = label->kind == SSL_DO_CASE;
    if (is_case && !ssl_lower_constant(l, label->value, "a `case`", &value))
        return;
    Text key = {arena_copy(l->arena, &value, sizeof value), sizeof value};
    const SslStmt *earlier = is_case ? map_get(&s->labels, key) : s->default_label;
    if (earlier) {
        diag_error(l->diags, label->span, "this `switch` already has %s",
                   is_case ? arena_printf(l->arena, "a `case` for %d", (int)value) : "a `default`");
        diag_note(l->diags, earlier->span, "the first is here");
    } else if (is_case) {
        SsaBlock *fork = s->choice->block;
        map_put(l->arena, &s->labels, key, label);
        ssl_enter(l, ssl_new_block(l));
        PUSH(l->b.function->arena, *s->choice->cases,
             (SsaCase){value, (int)fork->successors.count});
        ssa_link(l->b.function, fork, l->b.block);
    } else {
        s->default_label = label;
        ssl_enter(l, s->fallback);
    }
}

static void lower_switch(SslLowering *l, const SslStmt *statement) {
    SsaValue *subject = ssl_lower_value(l, statement->value).word;
    Switch s = {ssa_add(&l->b, SSA_SWITCH, 0, subject, NULL), ssl_new_block(l)};
    SsaCases *cases = s.choice->cases = NEW(l->b.function->arena, SsaCases);
    ssa_link(l->b.function, l->b.block, s.fallback);
    SsaBlock *outer_break = l->scope.after_break;
    l->scope.after_break = ssl_new_block(l);
    l->b.block = ssl_new_block(l);
    for (const SslStmt *part = statement->body ? statement->body->body : NULL; part;
         part = part->next)
        if (part->kind == SSL_DO_CASE || part->kind == SSL_DO_DEFAULT)
            lower_label(l, &s, part);
        else
            ssl_lower_statement(l, part);
    if (!s.default_label)
        ssl_enter(l, s.fallback);
    ssl_enter(l, l->scope.after_break);
    l->scope.after_break = outer_break;
    if (cases->count)
        ssa_sort_cases(cases);
    else
        ssa_make_jump(s.choice);
}

static void lower_jump(SslLowering *l, SsaBlock *to, const char *misplaced) {
    if (!to) {
        diag_error(l->diags, l->b.span, "%s", misplaced);
        return;
    }
    ssa_jump(&l->b, to);
    l->b.block = ssl_new_block(l);
}

void ssl_lower_return(SslLowering *l, const SslExpr *value) {
    if (value && l->b.function->is_interrupt)
        diag_error(l->diags, l->b.span, "an interrupt function returns no value");
    SsaValue *result = ssl_lower_value(l, value).word;
    ssa_return(&l->b, &result);
    l->b.block = ssl_new_block(l);
}

void ssl_lower_statement(SslLowering *l, const SslStmt *statement) {
    l->b.span = statement->span;
    switch (statement->kind) {
    case SSL_DO_DECLARE: lower_local(l, statement); break;
    case SSL_DO_DEFINE: break;
    case SSL_DO_ASSIGN: ssl_lower_assignment(l, statement); break;
    case SSL_DO_EVALUATE: ssl_lower_value(l, statement->value); break;
    case SSL_DO_PRINT: ssl_lower_print(l, statement->value); break;
    case SSL_DO_RETURN: ssl_lower_return(l, statement->value); break;
    case SSL_DO_BLOCK: lower_statements(l, statement->body); break;
    case SSL_DO_IF: lower_if(l, statement); break;
    case SSL_DO_LOOP: lower_loop(l, statement); break;
    case SSL_DO_REPEAT: lower_repeat(l, statement); break;
    case SSL_DO_SWITCH: lower_switch(l, statement); break;
    case SSL_DO_CASE:
    case SSL_DO_DEFAULT:
        diag_error(l->diags, statement->span, "this label must stand directly in a `switch`");
        break;
    case SSL_DO_BREAK:
        lower_jump(l, l->scope.after_break, "this `break` is in no loop or `switch`");
        break;
    case SSL_DO_CONTINUE:
        lower_jump(l, l->scope.after_continue, "this `continue` is in no loop");
        break;
    }
}
