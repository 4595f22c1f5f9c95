// Warns of a local that carries a value from pass to pass, and so restarts with each burst.
#include "jv/front/lower.h"

// By local: what a pass of the loop has done to it so far.
typedef struct {
    bool *is_set, *is_read_first;
} Pass;

static void note_read(JvVariable *v, void *context) {
    Pass *pass = context;
    if (v->var.storage == IR_LOCAL)
        pass->is_read_first[v->var.index] |= !pass->is_set[v->var.index];
}

// This counts a local as set once any path has set it, so that it seldom cries wolf.
static void follow_pass(Pass *pass, const IrBody *body) {
    EACH (statement, *body) {
        jv_visit_reads(statement, note_read, pass);
        if (ir_has_bodies(statement)) {
            follow_pass(pass, &statement->body);
            follow_pass(pass, &statement->otherwise);
        }
        if (statement->var && statement->var->storage == IR_LOCAL)
            pass->is_set[statement->var->index] = true;
    }
}

void jv_warn_of_restarts(Front *f, const Routine *process) {
    const IrVars *locals = &process->function.locals;
    EACH (loop, process->function.body) {
        const IrStmt *first = loop->kind == IR_LOOP ? loop->body.items : NULL;
        if (!first || first->kind != IR_CALL || routine_of(first->callee)->kind != ROUTINE_MORE)
            continue;
        Pass pass = {NEW_ARRAY(f->arena, bool, locals->count),
                     NEW_ARRAY(f->arena, bool, locals->count)};
        follow_pass(&pass, &loop->body);
        EACH (local, *locals)
            if (pass.is_set[(*local)->index] && pass.is_read_first[(*local)->index] &&
                variable_of(*local)->role == ROLE_LOCAL)
                jv_report(f->diags, "W4", (*local)->span,
                          "`%s` carries a value from pass to pass, but starts anew with each "
                          "burst; make it a field to keep it",
                          (*local)->name);
    }
}
