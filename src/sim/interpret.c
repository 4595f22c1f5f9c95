#include "sim/interpret.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

enum { MAX_BIAS = 100 };

static void store_cells(Sim *sim, Storage *storage, uint64_t address, int bits, uint64_t value) {
    int count = cells_in(storage, bits), cell_bits = storage->cells.bits;
    for (int i = 0; i < count; i++, address = address_after(storage, address)) {
        int part = part_at(storage->array->order, i, count);
        store_cell(sim, storage, address, value >> part * cell_bits & bit_mask(cell_bits));
    }
}

static bool serve(Sim *sim, const Op *op) {
    uint64_t value = sim->state.slots[op->a];
    if (!terminal_serve(&sim->terminal, op->service, op->bits, &value))
        return false;
    if (op->to != NO_SLOT)
        sim->state.slots[op->to] = value;
    return true;
}

#define APPLY(code)                                                                                \
    case code: slots[op->to] = ir_apply(code, op->bits, op->operand_bits, a, slots[op->b]); break

// Returns the operation to do next, or NULL if this one ends the routine.
static ALWAYS_INLINE Op *perform(Sim *sim, uint64_t *slots, Op *op) {
    uint64_t a = slots[op->a];
    switch (op->code) {
        // clang-format off
    APPLY(IR_NOT); APPLY(IR_NEG); APPLY(IR_SEXT); APPLY(IR_TRUNC);
    APPLY(IR_ADD); APPLY(IR_SUB); APPLY(IR_MUL); APPLY(IR_UMULH); APPLY(IR_SMULH);
    APPLY(IR_UDIV); APPLY(IR_SDIV); APPLY(IR_UREM); APPLY(IR_SREM);
    APPLY(IR_AND); APPLY(IR_OR); APPLY(IR_XOR); APPLY(IR_SHL); APPLY(IR_LSHR); APPLY(IR_ASHR);
    APPLY(IR_EQ); APPLY(IR_NE); APPLY(IR_ULT); APPLY(IR_ULE); APPLY(IR_SLT); APPLY(IR_SLE);
    APPLY(IR_ADD_OVERFLOWS); APPLY(IR_SUB_OVERFLOWS);
        // clang-format on
    case IR_SELECT: slots[op->to] = slots[a ? op->b : op->c]; break;
    case OP_MOVE: slots[op->to] = a; break;
    case OP_MOVE_IF: slots[op->to] = slots[a ? op->b : op->to]; break;
    case OP_LOAD_CELL: slots[op->to] = cells_get(&op->storage->cells, a); break;
    case OP_LOAD_CELLS: slots[op->to] = storage_read(op->storage, a, op->bits); break;
    case OP_STORE_CELL: store_cell(sim, op->storage, a, slots[op->b]); break;
    case OP_STORE_CELLS: store_cells(sim, op->storage, a, op->bits, slots[op->b]); break;
    case OP_READ_TABLE: slots[op->to] = op->array->values[a]; break;
    case OP_READ_FILE: slots[op->to] = slots[op->array->variables[a]->index]; break;
    case OP_WRITE_FILE:
        if (!op->array->variables[a]->is_fixed)
            slots[op->array->variables[a]->index] = slots[op->b];
        break;
    case OP_JUMP: return op + op->distance;
    case OP_JUMP_UNLESS:
        if (!a) {
            op->bias = (int8_t)(op->bias + (op->bias < MAX_BIAS));
            return op + op->distance;
        }
        op->bias = (int8_t)(op->bias - (op->bias > -MAX_BIAS));
        break;
    case OP_HOST: return serve(sim, op) ? op + 1 : NULL;
    case OP_HALT:
    case OP_FAULT:
    case OP_END: return NULL;
    default: __builtin_unreachable();
    }
    return op + 1;
}

Op *interpret_routine(Sim *sim, Op *op, OpObserver *observe, void *context) {
    for (uint64_t *slots = sim->state.slots;;) {
        uint64_t a = slots[op->a];
        Op *next = perform(sim, slots, op);
        if (!next)
            return op;
        if (observe)
            observe(context, op, a);
        op = next;
    }
}

static ALWAYS_INLINE void count_step(Sim *sim, const Decoded *decoded) {
    sim->steps++;
    sim->events += decoded->is_event;
    sim->cycles += decoded->cycles;
    remember_step(sim, decoded->address);
}

void conclude_instruction(Sim *sim, Decoded *decoded, Op *last) {
    uint64_t *slots = sim->state.slots;
    if (last->code == OP_END || last->code == OP_HALT)
        count_step(sim, decoded);
    if (last->code == OP_END)
        return;
    sim->is_running = false;
    if (last->code == OP_HALT) {
        sim->stop = (Stop){STOP_HALT, .exit_status = slots[last->a]};
    } else if (last->code == OP_FAULT) {
        sim->stop = (Stop){STOP_FAULT, .fault = last->fault, .has_detail = last->a != NO_SLOT,
                           .detail = slots[last->a]};
    } else if (sim->terminal.fault) {
        sim->stop = (Stop){STOP_FAULT, .fault = sim->terminal.fault};
    } else {
        sim->stop = (Stop){STOP_INTERRUPTED};
        sim->suspension = (Suspension){decoded, last, slots[sim->pc]};
        slots[sim->pc] = decoded->address;
    }
    sim->stop.address = decoded->address;
}

void interpret_rest(Sim *sim, Decoded *decoded, Op *op) {
    conclude_instruction(sim, decoded, interpret_routine(sim, op, NULL, NULL));
}

// NULL if the cache is full.
static ALWAYS_INLINE Decoded *follower_of(Sim *sim, Decoded *decoded, uint64_t address) {
    Decoded **follower = &decoded->followers[address != decoded->next], *known = *follower;
    if (known && known->address == address && !known->is_stale &&
        (!known->check_count || passes_checks(sim, known)))
        return known;
    return *follower = decoded_is_full(sim) ? NULL : decoded_at(sim, address);
}

void interpret_from(Sim *sim, Decoded *decoded, uint64_t until, bool yields_when_warm) {
    uint64_t *slots = sim->state.slots, *pc = &slots[sim->pc];
    for (;;) {
        *pc = decoded->next;
        Op *op = decoded->routine.ops;
        for (Op *next; (next = perform(sim, slots, op));)
            op = next;
        if (op->code != OP_END) {
            conclude_instruction(sim, decoded, op);
            return;
        }
        count_step(sim, decoded);
        decoded->chill -= decoded->chill > 0;
        if (sim->steps >= until)
            return;
        decoded = follower_of(sim, decoded, *pc);
        if (!decoded || (yields_when_warm && !decoded->chill))
            return;
    }
}

void interpret(Sim *sim, uint64_t until) {
    interpret_from(sim, decoded_at(sim, sim->state.slots[sim->pc]), until, false);
}
