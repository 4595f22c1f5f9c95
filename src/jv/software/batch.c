// Finds the loops of a filter: each pass reads one sample into a window and writes a fixed number.
// C runs those over a batch with no test of either stream, so that passes can be vectorised.
#include "jv/software/printer.h"

enum { MOST_WRITES = 8 };

typedef struct {
    int reads, writes;
} Pass;

static bool uses_channel(const IrStmt *s, const void *context) {
    const Routine *callee = callee_of(s);
    return callee &&
           (callee->channel || jv_any_statement(&callee->function.body, uses_channel, context));
}

static bool is_regular_call(Pass *pass, const Routine *callee, bool always_runs) {
    switch (callee->kind) {
    case ROUTINE_READ: return always_runs && !pass->reads++;
    case ROUTINE_PAST: return pass->reads;
    case ROUTINE_WRITE: return always_runs && pass->writes++ < MOST_WRITES;
    default:
        return !callee->channel && !jv_any_statement(&callee->function.body, uses_channel, NULL);
    }
}

static bool is_regular(Pass *pass, const IrBody *body, bool always_runs) {
    EACH (s, *body) {
        if ((s->kind == IR_CALL && !is_regular_call(pass, routine_of(s->callee), always_runs)) ||
            (ir_has_bodies(s) &&
             !(is_regular(pass, &s->body, false) && is_regular(pass, &s->otherwise, false))))
            return false;
    }
    return true;
}

bool jv_runs_while_more(const Printer *p, const IrStmt *s) {
    const Loop *loop = p->routine->loops.items[s->label];
    const IrBody *body = &s->body;
    if (loop->test_length != 2 || loop->step_length || body->count < 3)
        return false;
    const IrStmt *call = &body->items[0], *test = &body->items[1];
    return call->kind == IR_CALL && routine_of(call->callee)->kind == ROUTINE_MORE &&
           test->kind == IR_IF && test->value->op == IR_NOT &&
           test->value->operands[0]->op == IR_VAR && test->value->operands[0]->var == call->var;
}

int jv_batch_writes(const Printer *p, const IrStmt *s) {
    const Channel *input = p->routine->owner->input;
    if (p->dialect != DIALECT_C || p->program->has_checks || !input || !input->window ||
        !jv_runs_while_more(p, s))
        return 0;
    IrBody body = {s->body.items + 2, s->body.count - 2};
    int first_label = s->label + 1;
    if (body.count == 1 && body.items->kind == IR_BLOCK) {
        first_label = body.items->label + 1;
        body = body.items->body;
    }
    Pass pass = {0};
    return !jv_leaves_early(&body, first_label) && is_regular(&pass, &body, true) && pass.reads
               ? pass.writes
               : 0;
}

static bool is_second_read(const IrStmt *s, const void *reads) {
    const Routine *callee = callee_of(s);
    return callee && callee->kind == ROUTINE_READ && (*(int *)reads)++;
}

bool jv_reads_at_most_once(const IrBody *pass) {
    return !jv_any_statement(pass, is_second_read, &(int){0});
}
