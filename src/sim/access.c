// Reading and setting registers and cells from outside the machine.
#include "sim/core.h"

uint64_t sim_register(const Sim *sim, const Register *reg) {
    return sim->state.slots[reg->var.index];
}

void sim_set_register(Sim *sim, const Register *reg, uint64_t value) {
    if (!reg->var.is_fixed)
        sim->state.slots[reg->var.index] = value & bit_mask(reg->var.bits);
    if (reg == sim->machine->pc)
        sim->suspension = (Suspension){0};
}

// The address of the `i`th cell of a load, and where that lies in the value.
static uint64_t cell_of_part(const Sim *sim, const IrExpr *load, int i, int *shift) {
    const IrArray *array = load->array;
    *shift = part_at(array->order, i, load->bits / array->bits) * array->bits;
    return (sim_evaluate(sim, load->operands[0]) + (uint64_t)i) % array->count;
}

uint64_t sim_evaluate(const Sim *sim, const IrExpr *e) {
    if (e->op == IR_CONST || e->op == IR_VAR)
        return e->op == IR_CONST ? e->value : sim->state.slots[e->var->index];
    uint64_t a = sim_evaluate(sim, e->operands[0]);
    if (e->op == IR_SELECT)
        return sim_evaluate(sim, e->operands[a ? 1 : 2]);
    if (e->op != IR_LOAD)
        return ir_apply(e->op, e->bits, e->operands[0]->bits, a,
                        e->operands[1] ? sim_evaluate(sim, e->operands[1]) : 0);
    if (e->array->kind != IR_MEMORY)
        return e->array->kind == IR_TABLE ? e->array->values[a]
                                          : sim->state.slots[e->array->variables[a]->index];
    uint64_t value = 0;
    for (int i = 0, shift; i < e->bits / e->array->bits; i++) {
        uint64_t address = cell_of_part(sim, e, i, &shift);
        value |= sim_cell(sim, sim->machine->memories.items[e->array->index], address) << shift;
    }
    return value;
}

static void set_cells(Sim *sim, const IrExpr *load, uint64_t value) {
    for (int i = 0, shift; i < load->bits / load->array->bits; i++) {
        uint64_t address = cell_of_part(sim, load, i, &shift);
        sim_set_cell(sim, sim->machine->memories.items[load->array->index], address,
                     value >> shift);
    }
}

// Sets the bits `mask` of an alias, which is cells, or registers sliced and joined. Returns those
// of them that lie in a register.
static uint64_t set_bits(Sim *sim, const IrExpr *e, uint64_t mask, uint64_t value) {
    const IrExpr *a = e->operands[0], *b = e->operands[1];
    int shift = b && b->op == IR_CONST && b->value < 64 ? (int)b->value : -1;
    mask &= bit_mask(e->bits);
    switch (e->op) {
    case IR_VAR: {
        uint64_t *slot = &sim->state.slots[e->var->index];
        *slot = (*slot & ~mask) | (value & mask);
        return mask;
    }
    case IR_LOAD: set_cells(sim, e, value); return mask;
    case IR_ZEXT:
    case IR_TRUNC: return set_bits(sim, a, mask, value);
    case IR_OR: return set_bits(sim, a, mask, value) | set_bits(sim, b, mask, value);
    case IR_SHL: return shift < 0 ? 0 : set_bits(sim, a, mask >> shift, value >> shift) << shift;
    case IR_LSHR: return shift < 0 ? 0 : set_bits(sim, a, mask << shift, value << shift) >> shift;
    default: return 0;
    }
}

// A register is put in `room`, since a test bench may ask at every step.
static const IrExpr *find_named(const Sim *sim, Diags *diags, Text name, IrExpr *room) {
    const Register *reg = machine_find_register(sim->machine, name);
    if (reg) {
        *room = reg->var.is_fixed ? (IrExpr){IR_CONST, reg->var.bits, .value = reg->var.initial}
                                  : (IrExpr){IR_VAR, reg->var.bits, .var = &reg->var};
        return room;
    }
    EACH (alias, sim->machine->aliases)
        if (text_is_any_case(name, alias->name))
            return alias->value;
    Suggestion suggestion = {.wrong = name};
    EACH (alias, sim->machine->aliases)
        suggestion_offer(&suggestion, text_of(alias->name));
    EACH (other, sim->machine->registers)
        if (!(*other)->is_hidden)
            suggestion_offer(&suggestion, text_of((*other)->var.name));
    diag_error(diags, (Span){0}, "`%s` has no register `%.*s`%s", sim->machine->name,
               TEXT_ARGS(name), suggestion_hint(sim->arena, &suggestion));
    return NULL;
}

bool sim_get_named(Sim *sim, Diags *diags, Text name, uint64_t *value) {
    const IrExpr *place = find_named(sim, diags, name, &(IrExpr){0});
    if (place)
        *value = sim_evaluate(sim, place);
    return place;
}

bool sim_set_named(Sim *sim, Diags *diags, Text name, Wide value) {
    const IrExpr *place = find_named(sim, diags, name, &(IrExpr){0});
    if (!place)
        return false;
    Wide most = bit_mask(place->bits), least = place->bits == 1 ? 0 : -(most / 2) - 1;
    if (value < least || value > most) {
        diag_error(diags, (Span){0}, "%s does not fit in `%.*s`, which has %d bit%s (%s..%s)",
                   wide_decimal(sim->arena, value), TEXT_ARGS(name), place->bits,
                   plural((uint64_t)place->bits), wide_decimal(sim->arena, least),
                   wide_decimal(sim->arena, most));
        return false;
    }
    if (set_bits(sim, place, UINT64_MAX, (uint64_t)value))
        return true;
    diag_error(diags, (Span){0}, "`%.*s` is hard-wired, and cannot be set", TEXT_ARGS(name));
    return false;
}

void sim_resume(Sim *sim) {
    sim->stop = (Stop){STOP_STEP_LIMIT};
}

const Cells *sim_cells(const Sim *sim, const Memory *memory) {
    return &sim->state.storages[memory->cells.index].cells;
}

uint64_t sim_cell(const Sim *sim, const Memory *memory, uint64_t address) {
    return cells_get(&sim->state.storages[memory->cells.index].cells, address);
}

void sim_set_cell(Sim *sim, const Memory *memory, uint64_t address, uint64_t value) {
    store_cell(sim, &sim->state.storages[memory->cells.index], address,
               value & bit_mask(memory->cells.bits));
}
