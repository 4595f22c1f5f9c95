#include "sim/interpret.h"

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

static inline void count_step(Sim *sim, const Decoded *decoded) {
    sim->steps++;
    sim->events += decoded->is_event;
    *sim->cycles += decoded->cycles;
    remember_step(sim, decoded->address);
}

static void write_file(uint64_t *slots, const Op *op) {
    const IrVar *var = op->array->variables[slots[op->a]];
    if (!var->is_fixed)
        slots[var->index] = slots[op->b];
}

static inline Op *branch(Op *op, bool jumps) {
    if (jumps) {
        op->bias = (int8_t)(op->bias + (op->bias < MAX_BIAS));
        return op + op->distance;
    }
    op->bias = (int8_t)(op->bias - (op->bias > -MAX_BIAS));
    return op + 1;
}

// How far a run is to go.
typedef struct {
    Decoded *decoded; // the instruction under way; NULL: stop at the end of the routine
    uint64_t until;
    bool yields_when_warm;
    OpObserver *observe;
    void *context;
} Course;

// Counts an instruction, and gives the next, or NULL if the course ends there.
static inline Decoded *go_on(Sim *sim, const Course *course, Decoded *done) {
    count_step(sim, done);
    if (done->chill)
        done->chill--;
    if (sim->steps >= course->until)
        return NULL;
    uint64_t *pc = &sim->state.slots[sim->pc];
    Decoded *next = done->followers[0];
    if (!next || next->address != *pc)
        next = done->followers[1];
    if (!next || next->address != *pc || next->is_stale || next->check_count)
        next = decoded_after(sim, done, *pc);
    if (!next || (course->yields_when_warm && !next->chill))
        return NULL;
    *pc = next->next;
    return next;
}

// Each operation has its own jump to the next, which the host predicts far better
// than one shared `switch`.
// clang-format off
#define ARITHMETIC(X)                                                                              \
    X(IR_NOT) X(IR_NEG) X(IR_SEXT) X(IR_TRUNC) X(IR_ADD) X(IR_SUB) X(IR_MUL) X(IR_UMULH)           \
    X(IR_SMULH) X(IR_UDIV) X(IR_SDIV) X(IR_UREM) X(IR_SREM) X(IR_AND) X(IR_OR) X(IR_XOR)           \
    X(IR_SHL) X(IR_LSHR) X(IR_ASHR) X(IR_EQ) X(IR_NE) X(IR_ULT) X(IR_ULE) X(IR_SLT) X(IR_SLE)      \
    X(IR_ADD_OVERFLOWS) X(IR_SUB_OVERFLOWS)
#define OTHERS(X)                                                                                  \
    X(IR_SELECT) X(OP_MOVE) X(OP_MOVE_IF) X(OP_LOAD_CELL) X(OP_LOAD_CELLS) X(OP_STORE_CELL)        \
    X(OP_STORE_CELLS) X(OP_READ_TABLE) X(OP_READ_FILE) X(OP_WRITE_FILE) X(OP_JUMP)                 \
    X(OP_JUMP_UNLESS) X(OP_HOST) X(OP_HALT) X(OP_FAULT) X(OP_END)
#define LABEL_OF(code) [code] = &&do_##code,
#define GO_TO(next) op = (next); goto *labels[op->code]
#define DO(code, statement) do_##code: statement; GO_TO(op + 1);
#define APPLY(code) DO(code, TO = ir_apply(code, op->bits, op->operand_bits, A, B))
#define TO slots[op->to]
#define A slots[op->a]
#define B slots[op->b]

// Returns the operation at which a routine ended, or NULL if the course did.
static Op *run(Sim *sim, Course *course, Op *op) {
    static const void *const plain[] = {ARITHMETIC(LABEL_OF) OTHERS(LABEL_OF)};
    static const void *const observed[] = {[0 ... OP_END] = &&observe};
    const void *const *labels = course->observe ? observed : plain;
    uint64_t *slots = sim->state.slots, previous_a = 0;
    const Op *previous = NULL;
    Decoded *decoded = course->decoded;
    GO_TO(op);

    ARITHMETIC(APPLY)
    DO(IR_SELECT, TO = A ? B : slots[op->c])
    DO(OP_MOVE, TO = A)
    DO(OP_MOVE_IF, TO = A ? B : TO)
    DO(OP_LOAD_CELL, TO = cells_get(&op->storage->cells, A))
    DO(OP_LOAD_CELLS, TO = storage_read(op->storage, A, op->bits))
    DO(OP_STORE_CELL, store_cell(sim, op->storage, A, B))
    DO(OP_STORE_CELLS, store_cells(sim, op->storage, A, op->bits, B))
    DO(OP_READ_TABLE, TO = op->array->values[A])
    DO(OP_READ_FILE, TO = slots[op->array->variables[A]->index])
    DO(OP_WRITE_FILE, write_file(slots, op))
do_OP_JUMP:
    GO_TO(op + op->distance);
do_OP_JUMP_UNLESS:
    GO_TO(branch(op, !A));
do_OP_HOST:
    if (serve(sim, op)) {
        GO_TO(op + 1);
    }
do_OP_HALT:
do_OP_FAULT:
    course->decoded = decoded;
    return op;
do_OP_END:
    if (!decoded)
        return op;
    decoded = go_on(sim, course, decoded);
    if (!decoded)
        return NULL;
    GO_TO(decoded->routine.ops);
observe:
    if (previous)
        course->observe(course->context, previous, previous_a);
    previous = op;
    previous_a = A;
    goto *plain[op->code];
}
// clang-format on

Op *interpret_routine(Sim *sim, Op *op, OpObserver *observe, void *context) {
    return run(sim, &(Course){.observe = observe, .context = context}, op);
}

// Offers a fault to each `catch` that names it. Gives where the one that took it ended, or NULL.
static Op *catch_fault(Sim *sim, const Decoded *decoded, const IrFault *fault,
                       OpObserver *observe) {
    uint64_t *parameters = sim->state.slots + sim->state.first_temporary;
    for (size_t i = 0; i < sim->machine->catches.count; i++) {
        if (strcmp(sim->machine->catches.items[i].fault, fault->name) != 0)
            continue;
        parameters[PARAMETER_HERE] = decoded->address;
        parameters[PARAMETER_NEXT] = parameters[PARAMETER_AFTER_NEXT] = decoded->next;
        Op *last = interpret_routine(sim, sim->catchers[i].ops, observe, sim);
        if (last->code != OP_END || last->a == NO_SLOT) {
            sim->caught = fault;
            return last;
        }
    }
    return NULL;
}

void conclude_instruction(Sim *sim, Decoded *decoded, Op *last, OpObserver *observe) {
    uint64_t *slots = sim->state.slots, operand = slots[last->a];
    Op *handled = last->code == OP_FAULT ? catch_fault(sim, decoded, last->fault, observe) : NULL;
    if (handled) {
        last = handled;
        operand = slots[last->a];
    }
    // A step whose fault was caught has no cycles of its own.
    if (last->code == OP_END || last->code == OP_HALT)
        count_step(sim, handled
                            ? &(Decoded){decoded->address, .is_event = sim->caught->is_interrupt}
                            : decoded);
    if (last->code == OP_END)
        return;
    sim->is_running = false;
    if (last->code == OP_HALT) {
        sim->stop = (Stop){STOP_HALT, .exit_status = operand};
    } else if (last->code == OP_FAULT) {
        sim->stop = (Stop){STOP_FAULT, .fault = last->fault, .has_detail = last->a != NO_SLOT,
                           .detail = operand};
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
    conclude_instruction(sim, decoded, interpret_routine(sim, op, NULL, NULL), NULL);
}

void interpret_from(Sim *sim, Decoded *decoded, uint64_t until, bool yields_when_warm) {
    Course course = {decoded, until, yields_when_warm};
    sim->state.slots[sim->pc] = decoded->next;
    Op *last = run(sim, &course, decoded->routine.ops);
    if (last)
        conclude_instruction(sim, course.decoded, last, NULL);
}

void interpret(Sim *sim, uint64_t until) {
    interpret_from(sim, decoded_at(sim, sim->state.slots[sim->pc]), until, false);
}
