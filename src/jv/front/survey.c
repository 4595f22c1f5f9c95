// Finds what hardware and setup code reach, and what each does to every variable.
#include "jv/front/lower.h"

typedef enum { IN_HARDWARE, IN_SETUP, IN_RESTORE, IN_CLOSE } Stage;

typedef struct {
    Front *f;
    Stage stage;
    Map seen, listed; // routines: in this stage, and in any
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
    if (v->role <= ROLE_LOCAL)
        return;
    if (writes && v->is_rom)
        jv_report(s->f->diags, "E10", s->span,
                  "only its initialiser and the constructor write an array with `jvc.ROM`");
    if (s->stage == IN_CLOSE && !writes && v->role == ROLE_FIELD && is_state(v))
        jv_report(s->f->diags, "E19", s->span,
                  "`close()` cannot read `%s`, which stays in the hardware; make it public",
                  v->name);
    v->is_in_hardware |= s->stage == IN_HARDWARE;
    v->is_written_by_hardware |= writes && s->stage == IN_HARDWARE;
    v->is_written_by_setup |= writes && s->stage == IN_SETUP;
}

static void note_read(JvVariable *v, void *surveyor) {
    note_use(surveyor, v, false);
}

static void survey_routine(Surveyor *s, Routine *routine);

static void survey_body(Surveyor *s, const IrBody *body) {
    EACH (statement, *body) {
        s->span = statement->span;
        jv_visit_reads(statement, note_read, s);
        if (statement->kind == IR_ASSIGN)
            note_use(s, variable_of(statement->var), true);
        if (statement->kind == IR_STORE)
            note_use(s, variable_of_array(statement->array), true);
        if (statement->kind == IR_CALL)
            survey_routine(s, callee_of(statement));
        if (ir_has_bodies(statement)) {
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
    if (is_new(s, &s->listed, routine))
        PUSH(s->f->arena, s->f->program->routines, routine);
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
