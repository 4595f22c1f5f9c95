#include "sim/sharing.h"

#include "isa/decoder.h"

enum { INDEX_BITS = 12, WAYS = 2 };
enum { UNKNOWN, ADMITTED, REFUSED };

// As many as 64 bits hold.
static uint64_t pack_cells(const Sharing *sharing, const Cells *cells, uint64_t first, int count) {
    int bits = sharing->machine->code->cells.bits;
    uint64_t packed = 0;
    for (int i = 0; i < count && i * bits < 64; i++)
        packed |= cells_get(cells, first + (uint64_t)i) << i * bits;
    return packed;
}

static SharedRoutine *set_of(const Sharing *sharing, uint64_t cells) {
    return &sharing->routines[WAYS * (cells * 0x9E3779B97F4A7C15U >> (64 - INDEX_BITS))];
}

void sharing_expect(const Sharing *sharing, const Cells *cells, uint64_t first, int count) {
    if (sharing->routines)
        __builtin_prefetch(set_of(sharing, pack_cells(sharing, cells, first, count)));
}

const SharedRoutine *sharing_find(const Sharing *sharing, const Cells *from, uint64_t first,
                                  int count) {
    uint64_t all = pack_cells(sharing, from, first, count);
    for (uint64_t rest = sharing->lengths & bit_mask(count); rest; rest &= rest - 1) {
        int length = __builtin_ctzll(rest) + 1;
        uint64_t cells = all & bit_mask(length * sharing->machine->code->cells.bits);
        const SharedRoutine *set = set_of(sharing, cells);
        for (int i = 0; i < WAYS; i++)
            if (set[i].cells == cells && set[i].length == length)
                return &set[i];
    }
    return NULL;
}

static const uint32_t ADDRESS_PARAMETERS = (1U << PARAMETER_FIELDS) - 1;

uint32_t parameters_of_place(const Form *form) {
    uint32_t parameters = ADDRESS_PARAMETERS;
    for (size_t i = 0; i < form->fields.count; i++)
        if (form->fields.items[i].type->anchor != ANCHOR_NONE)
            parameters |= 1U << (PARAMETER_FIELDS + i);
    return parameters;
}

// Whether the same cells may be this form at one address, and not at another.
static bool matches_by_place(const Form *form) {
    uint32_t parameters = parameters_of_place(form);
    return parameters != ADDRESS_PARAMETERS || ir_parameters_read(form->condition) & parameters;
}

// Whether another form may take its cells at some addresses, or before some other cells.
static bool has_fickle_rival(const Sharing *sharing, const Form *form) {
    Forms rivals = form_rivals(sharing->arena, sharing->machine, form);
    EACH (rival, rivals)
        if (matches_by_place(*rival) || (*rival)->length > form->length)
            return true;
    return false;
}

static bool reads_parameter(const IrExpr *e) {
    for (int i = 0; e && i < ir_ops[e->op].operand_count; i++)
        if (reads_parameter(e->operands[i]))
            return true;
    return e && e->op == IR_VAR && e->var->storage == IR_PARAMETER;
}

static bool body_reads_parameter(const IrBody *body) {
    EACH (s, *body) {
        if (reads_parameter(s->value) || (s->kind == IR_STORE && reads_parameter(s->subscript)) ||
            (ir_has_bodies(s) &&
             (body_reads_parameter(&s->body) || body_reads_parameter(&s->otherwise))))
            return true;
    }
    return false;
}

static bool can_be_shared(const Sharing *sharing, const Form *form) {
    const Machine *machine = sharing->machine;
    const IrFunction *step = machine->events[EVENT_STEP];
    return !form->skips && form->length * machine->code->cells.bits <= 64 &&
           !(step && body_reads_parameter(&step->body)) && !has_fickle_rival(sharing, form);
}

bool sharing_admits(Sharing *sharing, const Reading *reading) {
    const Machine *machine = sharing->machine;
    const Form *form = reading->instruction.form;
    if (!sharing->verdicts) {
        sharing->verdicts = NEW_ARRAY(sharing->arena, uint8_t, machine->forms.count);
        sharing->routines = NEW_ARRAY(sharing->arena, SharedRoutine, WAYS << INDEX_BITS);
    }
    uint8_t *verdict = &sharing->verdicts[form->index];
    if (*verdict == UNKNOWN)
        *verdict = can_be_shared(sharing, form) ? ADMITTED : REFUSED;
    return *verdict == ADMITTED;
}

static bool is_parameter(const SharedRoutine *shared, Slot slot) {
    return (size_t)(slot - shared->first_parameter) < shared->form->semantics->parameters.count;
}

// The operand that an operation only passes on, so that nothing would fold if it were a constant.
static Slot *copied_operand(Op *op) {
    return op->code == OP_MOVE ? &op->a : op->code == OP_MOVE_IF || op_stores(op) ? &op->b : NULL;
}

const SharedRoutine *sharing_add(Sharing *sharing, const Reading *reading, Routine *routine,
                                 Slot first_parameter) {
    const Form *form = reading->instruction.form;
    SharedRoutine shared = {
        pack_cells(sharing, &(Cells){64, .data = (void *)reading->values}, 0, form->length),
        form,
        routine,
        matches_by_place(form),
        (uint8_t)form->length,
        first_parameter};
    for (Op *op = routine->ops; op < routine->ops + routine->op_count; op++) {
        Slot *operands[] = {&op->a, &op->b, op->code == IR_SELECT ? &op->c : NULL};
        for (size_t i = 0; i < COUNT(operands); i++) {
            if (!operands[i] || !is_parameter(&shared, *operands[i]))
                continue;
            shared.is_stencil = true;
            if (operands[i] != copied_operand(op)) {
                sharing->verdicts[form->index] = REFUSED;
                return NULL;
            }
        }
        shared.is_stencil |= op->code == OP_JUMP_UNLESS && !op->is_rare;
    }
    SharedRoutine *set = set_of(sharing, shared.cells);
    memmove(set + 1, set, (WAYS - 1) * sizeof *set);
    *set = shared;
    sharing->lengths |= (uint64_t)1 << (form->length - 1);
    return set;
}

Routine *fill_stencil(Arena *arena, State *state, const SharedRoutine *stencil,
                      const Reading *reading) {
    uint64_t arguments[MAX_PARAMETERS];
    instruction_arguments(&reading->instruction,
                          (Position){reading->cells[0].address, reading->next}, arguments);
    arguments[PARAMETER_AFTER_NEXT] = 0; // only a form that skips has it
    Routine *routine = arena_copy(arena, stencil->routine, routine_bytes(stencil->routine));
    for (Op *op = routine->ops; op < routine->ops + routine->op_count; op++) {
        Slot *operand = copied_operand(op);
        if (operand && is_parameter(stencil, *operand))
            *operand = state_add_constant(state, arguments[*operand - stencil->first_parameter]);
    }
    return routine;
}
