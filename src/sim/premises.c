// Finds where the cells of an instruction lie behind a view, by watching `fetch` run. All else
// that it read on the way is a premise: while those hold, the same cells will be fetched.
#include "sim/core.h"

// One run of `fetch`.
typedef struct {
    const Sim *sim;
    Reading *reading;
    CellCheck loaded; // the latest cell, which is a premise only if another follows
    Slot holders[2];  // that have its value: the first and the latest; NO_SLOT: none
    bool is_opaque;   // premises cannot say what it did
} Watch;

static void add_premise(Watch *w, CellCheck premise) {
    Reading *r = w->reading;
    for (CellCheck *known = r->premises; known < r->premises + r->premise_count; known++)
        if (known->reg == premise.reg && known->cell.storage == premise.cell.storage &&
            known->cell.index == premise.cell.index) {
            known->mask |= premise.mask;
            return;
        }
    if (r->premise_count == MAX_PREMISES)
        w->is_opaque = true;
    else
        r->premises[r->premise_count++] = premise;
}

static const Register *register_in(const Watch *w, Slot slot) {
    const Machine *machine = w->sim->machine;
    return (size_t)slot < machine->registers.count ? machine->registers.items[slot] : NULL;
}

static void note_read(Watch *w, Slot slot, uint64_t mask) {
    const Register *reg = register_in(w, slot);
    w->is_opaque |= slot == w->sim->pc;
    if (reg)
        add_premise(
            w,
            (CellCheck){{.value = w->sim->state.slots[slot]}, mask & bit_mask(reg->var.bits), reg});
}

// A mode often shares its register with bits that change far more often.
static uint64_t bits_that_count(const Watch *w, const Op *op) {
    bool has_constant = op->b < NO_SLOT;
    uint64_t constant = has_constant ? w->sim->state.slots[op->b] : 0;
    if (op->code == IR_TRUNC)
        return bit_mask(op->bits);
    if (op->code == IR_AND && has_constant)
        return constant;
    return op->code == IR_LSHR && constant < IR_MAX_BITS ? UINT64_MAX << constant : UINT64_MAX;
}

static void note_cell(Watch *w, const Op *op, uint64_t index) {
    if (w->loaded.cell.storage)
        add_premise(w, w->loaded);
    w->loaded =
        (CellCheck){{0, w->sim->state.slots[op->to], op->storage, index}, bit_mask(op->bits)};
    w->holders[0] = w->holders[1] = op->to;
}

static bool holds_cell(const Watch *w, Slot slot) {
    return slot != NO_SLOT && (slot == w->holders[0] || slot == w->holders[1]);
}

static void observe(void *context, const Op *op, uint64_t a) {
    Watch *w = context;
    w->is_opaque |=
        op->code == OP_LOAD_CELLS || op->code == OP_WRITE_FILE || register_in(w, op->to);
    note_read(w, op->a, bits_that_count(w, op));
    note_read(w, op->code == IR_SELECT && !a ? op->c : op->b, UINT64_MAX);
    if (op->code == OP_READ_FILE)
        note_read(w, op->array->variables[a]->index, UINT64_MAX);
    else if (op->code == OP_LOAD_CELL)
        note_cell(w, op, a);
    // A cell that anything but a copy looks at may have decided what is fetched.
    if (op->code == OP_MOVE && holds_cell(w, op->a))
        w->holders[1] = op->to;
    else if (op->code != OP_LOAD_CELL && op->code != OP_JUMP)
        w->holders[0] = w->holders[1] = NO_SLOT;
}

void find_places(Sim *sim, Reading *reading) {
    for (int i = 0; i < reading->extent; i++) {
        CodeCell *cell = &reading->cells[i];
        int earlier_count = reading->premise_count;
        Watch w = {sim, reading, .holders = {NO_SLOT, NO_SLOT}};
        const Op *end = run_fetch(sim, cell, observe, &w);
        if (w.is_opaque || !holds_cell(&w, end->a)) {
            reading->premise_count = earlier_count;
        } else {
            cell->storage = w.loaded.cell.storage;
            cell->index = w.loaded.cell.index;
        }
    }
}
