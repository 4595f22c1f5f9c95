// Runs routines at compile time: constructors, and the functions of constants.
#include "jv/front/lower.h"

enum { MOST_STEPS = 100000000 };

// How a statement ends: a label to break to, or one of these.
enum { GOES_ON = -1, RETURNS = -2 };

typedef struct {
    Arena *arena;
    VEC(uint64_t) stack;
    size_t parameters, locals; // where those of the routine at hand start
    uint64_t result;
    int steps;
} Evaluator;

static uint64_t *home_of(Evaluator *e, const IrVar *var) {
    if (var->storage == IR_GLOBAL)
        return variable_of(var)->initial;
    return &e->stack
                .items[(var->storage == IR_LOCAL ? e->locals : e->parameters) + (size_t)var->index];
}

static uint64_t value_of(Evaluator *e, const IrExpr *x) {
    if (x->op == IR_CONST || x->op == IR_VAR)
        return x->op == IR_CONST ? x->value : *home_of(e, x->var);
    uint64_t a = value_of(e, x->operands[0]);
    if (x->op == IR_LOAD || x->op == IR_SELECT)
        return x->op == IR_LOAD ? variable_of_array(x->array)->initial[a]
                                : value_of(e, x->operands[a ? 1 : 2]);
    return ir_apply(x->op, x->bits, x->operands[0]->bits, a,
                    x->operands[1] ? value_of(e, x->operands[1]) : 0);
}

static int run_body(Evaluator *e, const IrBody *body);

// Its arguments are on top of the stack.
static void run_routine(Evaluator *e, const Routine *routine) {
    size_t parameters = e->parameters, locals = e->locals, count = routine->function.locals.count;
    e->locals = e->stack.count;
    e->parameters = e->locals - routine->function.parameters.count;
    RESERVE(e->arena, e->stack, count + 1);
    memset(e->stack.items + e->locals, 0, count * sizeof *e->stack.items);
    e->stack.count += count;
    if (routine->kind == ROUTINE_REAL)
        e->result = jv_apply_real(routine, e->stack.items + e->parameters);
    run_body(e, &routine->function.body);
    e->stack.count = e->parameters;
    e->parameters = parameters;
    e->locals = locals;
}

static int run_statement(Evaluator *e, const IrStmt *statement) {
    uint64_t value = statement->value ? value_of(e, statement->value) : 0;
    int end = GOES_ON;
    switch (statement->kind) {
    case IR_ASSIGN: *home_of(e, statement->var) = value; return GOES_ON;
    case IR_STORE:
        variable_of_array(statement->array)->initial[value_of(e, statement->subscript)] = value;
        return GOES_ON;
    case IR_IF: return run_body(e, value ? &statement->body : &statement->otherwise);
    case IR_BLOCK:
    case IR_LOOP:
        do
            end = run_body(e, &statement->body);
        while (end == GOES_ON && statement->kind == IR_LOOP);
        return end == statement->label ? GOES_ON : end;
    case IR_BREAK: return statement->label;
    case IR_CALL:
        for (size_t i = 0; i < statement->callee->parameters.count; i++)
            PUSH(e->arena, e->stack, value_of(e, statement->arguments[i]));
        run_routine(e, routine_of(statement->callee));
        if (statement->var)
            *home_of(e, statement->var) = e->result;
        return GOES_ON;
    default: e->result = value; return RETURNS;
    }
}

static int run_body(Evaluator *e, const IrBody *body) {
    int end = ++e->steps > MOST_STEPS ? RETURNS : GOES_ON;
    for (size_t i = 0; i < body->count && end == GOES_ON; i++)
        end = ++e->steps > MOST_STEPS ? RETURNS : run_statement(e, &body->items[i]);
    return end;
}

bool jv_evaluate(Front *f, const Routine *routine, const uint64_t *arguments, uint64_t *result,
                 Span at) {
    Evaluator e = {arena_child(f->arena)};
    for (size_t i = 0; i < routine->function.parameters.count; i++)
        PUSH(e.arena, e.stack, arguments[i]);
    run_routine(&e, routine);
    arena_free(e.arena);
    *result = e.result;
    if (e.steps > MOST_STEPS)
        jv_report(f->diags, "E20", at, "this constructor is still running after %d steps",
                  MOST_STEPS);
    return e.steps <= MOST_STEPS;
}
