// Finds what hardware and setup code reach, and what each does to every variable.
#include "jv/front/lower.h"

typedef enum { IN_HARDWARE, IN_SETUP, IN_RESTORE, IN_CLOSE } Stage;

typedef struct {
    Front *f;
    Stage stage;
    Map seen; // routines
    Map listed;
    Span span;
} Surveyor;

static bool is_new(Surveyor *s, Map *map, const void *thing) {
    bool was_there = map_get_pointer(map, thing);
    if (!was_there)
        map_put_pointer(s->f->arena, map, thing, thing);
    return !was_there;
}

static bool is_state(const JvVariable *v) {
    EACH (field, v->owner->fields)
        for (int i = 0; field->leaves && field->is_public && i < field->type->leaf_count; i++)
            if (field->leaves[i] == v)
                return false;
    return v->is_written_by_hardware;
}

static void note_use(Surveyor *s, JvVariable *v, bool writes) {
    JvProgram *program = s->f->program;
    if (v->role <= ROLE_LOCAL)
        return;
    if (v->role == ROLE_STATIC && is_new(s, &s->listed, v))
        PUSH(s->f->arena, program->tables, v);
    if (writes && v->is_rom)
        jv_report(s->f->diags, "E10", s->span,
                  "only its initialiser and the constructor write an array with `jvc.ROM`");
    if (s->stage == IN_CLOSE && !writes && v->role == ROLE_FIELD && is_state(v))
        jv_report(s->f->diags, "E19", s->span,
                  "`close()` cannot read `%s`, which stays in the hardware; make it public",
                  v->name);
    v->is_in_hardware |= s->stage == IN_HARDWARE;
    v->is_used_by_setup |= s->stage != IN_HARDWARE;
    v->is_written_by_hardware |= writes && s->stage == IN_HARDWARE;
    v->is_written_by_setup |= writes && s->stage == IN_SETUP;
}

static void survey_expression(Surveyor *s, const IrExpr *e) {
    if (e->op == IR_VAR || e->op == IR_LOAD)
        note_use(s, e->op == IR_VAR ? variable_of(e->var) : variable_of_array(e->array), false);
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        survey_expression(s, e->operands[i]);
}

static void survey_routine(Surveyor *s, Routine *routine);

static void survey_body(Surveyor *s, const IrBody *body) {
    EACH (statement, *body) {
        s->span = statement->span;
        if (statement->value)
            survey_expression(s, statement->value);
        if (statement->kind == IR_ASSIGN)
            note_use(s, variable_of(statement->var), true);
        if (statement->kind == IR_STORE) {
            survey_expression(s, statement->subscript);
            note_use(s, variable_of_array(statement->array), true);
        }
        for (size_t i = 0; statement->kind == IR_CALL && i < statement->callee->parameters.count;
             i++)
            survey_expression(s, statement->arguments[i]);
        if (statement->kind == IR_CALL)
            survey_routine(s, routine_of(statement->callee));
        if (statement->kind >= IR_IF && statement->kind <= IR_LOOP) {
            survey_body(s, &statement->body);
            survey_body(s, &statement->otherwise);
        }
    }
}

static void survey_routine(Surveyor *s, Routine *routine) {
    if (routine->kind != ROUTINE_METHOD || !is_new(s, &s->seen, routine))
        return;
    Stage stage = s->stage;
    // Going back to the first values changes nothing that a reset of the hardware would not.
    s->stage = routine == object_of(routine->owner)->restore ? IN_RESTORE : stage;
    survey_body(s, &routine->function.body);
    s->stage = stage;
    *(stage == IN_HARDWARE ? &routine->is_in_hardware : &routine->is_in_setup) = true;
    if (!is_new(s, &s->listed, routine))
        return;
    PUSH(s->f->arena, s->f->program->routines, routine);
    EACH (result, routine->results)
        PUSH(s->f->arena, s->f->program->results, *result);
}

static void survey_from(Surveyor *s, Routine *routine, Stage stage) {
    s->stage = stage;
    s->seen = (Map){0};
    survey_routine(s, routine);
}

void jv_survey(Front *f) {
    Surveyor s = {f};
    const Instance *top = f->program->top;
    survey_from(&s, top->run, IN_HARDWARE);
    EACH (instance, f->instances)
        if (object_of(*instance)->restore)
            jv_fill_restore(f, *instance);
    survey_from(&s, top->open, IN_SETUP);
    survey_from(&s, top->close, IN_SETUP);
    survey_from(&s, top->close, IN_CLOSE);
}

// ---- Locals that restart at each burst

// By local: what a pass of the loop has done to it so far.
typedef struct {
    bool *is_set, *is_read_first;
} Pass;

static void note_reads(Pass *pass, const IrExpr *e) {
    if (e && e->op == IR_VAR && e->var->storage == IR_LOCAL)
        pass->is_read_first[e->var->index] |= !pass->is_set[e->var->index];
    for (int i = 0; e && i < ir_ops[e->op].operand_count; i++)
        note_reads(pass, e->operands[i]);
}

// This counts a local as set once any path has set it, so that it seldom cries wolf.
static void follow_pass(Pass *pass, const IrBody *body) {
    EACH (statement, *body) {
        note_reads(pass, statement->value);
        note_reads(pass, statement->kind == IR_STORE ? statement->subscript : NULL);
        for (size_t i = 0; statement->kind == IR_CALL && i < statement->callee->parameters.count;
             i++)
            note_reads(pass, statement->arguments[i]);
        if (statement->kind >= IR_IF && statement->kind <= IR_LOOP) {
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
