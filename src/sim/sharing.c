#include "sim/sharing.h"

enum { INDEX_BITS = 11, WAYS = 4 };
enum { UNKNOWN, SAME_EVERYWHERE, DEPENDS_ON_PLACE };

struct SharedRoutine {
    const Form *form;
    uint64_t cells;
    Routine *routine;
};

static bool reads_address(const IrExpr *e) {
    if (e->op == IR_VAR)
        return e->var->storage == IR_PARAMETER && e->var->index < PARAMETER_FIELDS;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        if (reads_address(e->operands[i]))
            return true;
    return false;
}

static bool body_reads_address(const IrBody *body) {
    EACH (s, *body) {
        bool has_bodies = s->kind == IR_IF || s->kind == IR_BLOCK || s->kind == IR_LOOP;
        if ((s->value && reads_address(s->value)) ||
            (s->kind == IR_STORE && reads_address(s->subscript)) ||
            (has_bodies && (body_reads_address(&s->body) || body_reads_address(&s->otherwise))))
            return true;
    }
    return false;
}

static bool depends_on_place(const Machine *machine, const Form *form) {
    EACH (field, form->fields)
        if (field->type->anchor != ANCHOR_NONE)
            return true;
    const IrFunction *step = machine->events[EVENT_STEP];
    return form->skips || form->length * machine->code->cells.bits > 64 ||
           body_reads_address(&form->semantics->body) || (step && body_reads_address(&step->body));
}

Routine **shared_routine(Arena *arena, Sharing *sharing, const Machine *machine,
                         const Reading *reading) {
    if (!sharing->verdicts)
        *sharing = (Sharing){NEW_ARRAY(arena, uint8_t, machine->forms.count),
                             NEW_ARRAY(arena, struct SharedRoutine, WAYS << INDEX_BITS)};
    const Form *form = reading->instruction.form;
    uint8_t *verdict = &sharing->verdicts[form->index];
    if (*verdict == UNKNOWN)
        *verdict = depends_on_place(machine, form) ? DEPENDS_ON_PLACE : SAME_EVERYWHERE;
    if (*verdict == DEPENDS_ON_PLACE)
        return NULL;
    uint64_t cells = 0;
    for (int i = 0; i < form->length; i++)
        cells |= reading->cells[i].value << i * machine->code->cells.bits;
    struct SharedRoutine *set =
        &sharing->routines[WAYS * (cells * 0x9E3779B97F4A7C15U >> (64 - INDEX_BITS))];
    for (int i = 0; i < WAYS; i++)
        if (set[i].form == form && set[i].cells == cells)
            return &set[i].routine;
    memmove(set + 1, set, (WAYS - 1) * sizeof *set);
    *set = (struct SharedRoutine){form, cells};
    return &set->routine;
}

bool is_worth_sharing(const Routine *routine) {
    for (const Op *op = routine->ops; op < routine->ops + routine->op_count; op++)
        if (op->code == OP_JUMP_UNLESS && !op->is_rare)
            return false;
    return true;
}
