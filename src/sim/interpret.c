#include "sim/interpret.h"

#include "sim/handlers.h"
#include "sim/stretch.h"

enum { MAX_BIAS = 100 };

static void store_cells(Sim *sim, Storage *storage, uint64_t address, int bits, uint64_t value) {
    int count = cells_in(storage, bits), cell_bits = storage->array->bits;
    for (int i = 0; i < count; i++, address = address_after(storage, address)) {
        int part = part_at(storage->array->order, i, count);
        store_cell(sim, storage, address, value >> part * cell_bits & bit_mask(cell_bits));
    }
}

static ALWAYS_INLINE void store_byte(Sim *sim, Storage *storage, uint64_t address, uint64_t value) {
    ((uint8_t *)storage->cells.data)[address] = (uint8_t)value;
    note_page(storage, address);
    if (storage->marks && storage->marks[address] & MARKS_THAT_TRAP)
        note_marked_store(sim, storage, address);
}

static ALWAYS_INLINE uint64_t load_word(const Storage *storage, uint64_t address) {
    uint32_t word = 0;
    if (address + sizeof word > storage->cells.count)
        return storage_read(storage, address, 32);
    memcpy(&word, (const uint8_t *)storage->cells.data + address, sizeof word);
    return word;
}

static inline void store_word(Sim *sim, Storage *storage, uint64_t address, uint32_t word) {
    uint32_t marks = 0;
    note_page(storage, address);
    if (storage->marks)
        memcpy(&marks, storage->marks + address, sizeof marks);
    if (address + sizeof word > storage->cells.count || marks & MARKS_THAT_TRAP * 0x01010101U)
        store_cells(sim, storage, address, 32, word);
    else
        memcpy((uint8_t *)storage->cells.data + address, &word, sizeof word);
}

static bool serve(Sim *sim, const Op *op) {
    uint64_t value = sim->state.slots[op->a];
    if (!terminal_serve(&sim->terminal, op->service, op->bits, &value))
        return false;
    if (op->to != NO_SLOT)
        sim->state.slots[op->to] = value;
    return true;
}

static void write_file(uint64_t *slots, const Op *op) {
    const IrVar *var = op->array->variables[slots[op->a]];
    if (!var->is_fixed)
        slots[var->index] = slots[op->b];
}

static inline void lean(Op *op, int way) {
    if (op->bias != way * MAX_BIAS)
        op->bias = (int8_t)(op->bias + way);
}

// Does what an operation does besides jumping or leaving. `kind` is a constant.
static ALWAYS_INLINE void perform(int kind, Sim *sim, uint64_t *slots, const Op *op, uint64_t *to) {
    uint64_t a = slots[op->a];
    switch (kind) {
    case IR_SELECT: *to = slots[a ? op->b : op->c]; break;
    case OP_MOVE: *to = a; break;
    case OP_MOVE_IF: *to = a ? slots[op->b] : *to; break;
    case OP_LOAD_CELL: *to = cells_get(&op->storage->cells, a); break;
    case OP_LOAD_CELLS: *to = storage_read(op->storage, a, op->bits); break;
    case LOAD_BYTE: *to = ((const uint8_t *)op->storage->cells.data)[a]; break;
    case LOAD_WORD: *to = load_word(op->storage, a); break;
    case OP_STORE_CELL: store_cell(sim, op->storage, a, slots[op->b]); break;
    case OP_STORE_CELLS: store_cells(sim, op->storage, a, op->bits, slots[op->b]); break;
    case STORE_BYTE: store_byte(sim, op->storage, a, slots[op->b]); break;
    case STORE_WORD: store_word(sim, op->storage, a, (uint32_t)slots[op->b]); break;
    case OP_READ_TABLE: *to = op->array->values[a]; break;
    case OP_READ_FILE: *to = slots[op->array->variables[a]->index]; break;
    case OP_WRITE_FILE: write_file(slots, op); break;
    case OP_JUMP:
    case OP_JUMP_UNLESS:
    case OP_JUMP_UNLESS_DUE:
    case OP_LEAVE_IF:
    case OP_LEAVE_UNLESS:
    case OP_LEAVE_IF_DUE: break;
    default:
        if (!op->bits || op->bits > IR_MAX_BITS)
            __builtin_unreachable();
        *to = ir_apply(kind, op->bits, op->operand_bits, a, slots[op->b]);
    }
}

// How far a run is to go, and how far it has come.
typedef struct {
    Decoded *decoded;           // the instruction under way; NULL: stop at the end of the routine
    uint64_t count, last_count; // of the history
    const StretchExit *exits;   // of the stretch under way
} Course;

static ALWAYS_INLINE bool is_ready_at(const Decoded *decoded, uint64_t address) {
    return decoded->address == address && decoded->is_plain;
}

// Counts an instruction, and gives the first operation of what follows; NULL if the course ends.
static ALWAYS_INLINE Op *turn_to_next(Sim *sim, Course *c, uint64_t *pc) {
    Decoded *done = c->decoded, *next = done->followers[0];
    sim->history[c->count++ % HISTORY_LENGTH] = done;
    *sim->cycles += done->routine->cycles;
    if (c->count == c->last_count || !sim->is_running)
        return NULL;
    if (!is_ready_at(next, *pc) && !is_ready_at(next = done->followers[1], *pc)) {
        next = decoded_after(sim, done, *pc);
        if (!next || next->is_event || next->is_trap)
            return NULL;
    }
    if (next->chill) {
        next->chill--;
    } else if (sim->jit) {
        return NULL;
    } else if (c->last_count - c->count >= MAX_STRETCH_STEPS) {
        Stretch *stretch = stretch_at(sim, next);
        if (stretch) {
            c->exits = stretch->exits;
            return stretch->ops;
        }
    }
    c->decoded = next;
    *pc = next->next;
    return next->routine->ops;
}

static ALWAYS_INLINE Op *leave_stretch(Sim *sim, Course *c, uint64_t *pc, const Op *op) {
    const StretchExit *exit = &c->exits[op->to];
    for (uint64_t i = exit->steps - MIN(exit->steps, HISTORY_LENGTH); i < exit->steps; i++)
        sim->history[(c->count + i) % HISTORY_LENGTH] = exit->instructions[i];
    c->count += exit->steps;
    c->decoded = exit->instructions[exit->steps];
    *sim->cycles += exit->cycles;
    *pc = exit->pc;
    return exit->op;
}

// Whether an operation that has been done leaves its stretch. `kind` is a constant.
static ALWAYS_INLINE bool leaves(int kind, const Sim *sim, const uint64_t *slots, const Op *op) {
    switch (kind) {
    case OP_LEAVE_IF: return slots[op->a];
    case OP_LEAVE_UNLESS: return !slots[op->a];
    case OP_LEAVE_IF_DUE:
        return slots[op->b] >= slots[op->a] || op->cycles_ahead >= slots[op->a] - slots[op->b];
    case OP_STORE_CELL:
    case OP_STORE_CELLS:
    case STORE_BYTE:
    case STORE_WORD: return sim->decoded.has_stale_translation && op->to != NO_SLOT;
    default: return false;
    }
}

// Whether a branch is taken, of which it takes note. `kind` is a constant.
static ALWAYS_INLINE bool jumps(int kind, const uint64_t *slots, Op *op) {
    if (kind != OP_JUMP_UNLESS)
        return kind == OP_JUMP || (kind == OP_JUMP_UNLESS_DUE && slots[op->b] < slots[op->a]);
    if (slots[op->a]) {
        lean(op, -1);
        return false;
    }
    lean(op, 1);
    return true;
}

typedef struct {
    OpObserver *observe; // may be NULL
    void *context;
    const Op *previous;
    uint64_t previous_a;
} Observation;

static void observe_before(Observation *o, const uint64_t *slots, const Op *op) {
    if (o->previous)
        o->observe(o->context, o->previous, o->previous_a);
    o->previous = op;
    o->previous_a = slots[op->a];
}

// The operation under way, and the labels to go on at.
typedef struct {
    Sim *sim;
    uint64_t *slots;
    Op *op;
    // Its `to` is read ahead, since a host may hold a load up until all earlier stores have
    // addresses.
    ptrdiff_t to;
    const void *const *handlers;
    const void *jump, *leave, *end;
} Cursor;

static ALWAYS_INLINE const void *go_to(Cursor *at, Op *op) {
    at->op = op;
    at->to = op->to;
    return at->handlers[op->handler];
}

// Does an operation of the constant `kind`. Gives NULL if the one after it is next.
static ALWAYS_INLINE const void *handle(int kind, Cursor *at) {
    if (kind == OP_END || kind == OP_LEAVE)
        return kind == OP_END ? at->end : at->leave;
    uint64_t *result = &at->slots[at->to];
    at->to = at->op[1].to;
    perform(kind, at->sim, at->slots, at->op, result);
    if (jumps(kind, at->slots, at->op))
        return at->jump;
    if (leaves(kind, at->sim, at->slots, at->op))
        return at->leave;
    at->op++;
    return NULL;
}

static ALWAYS_INLINE const void *handle_one(int kind, Cursor *at) {
    const void *label = handle(kind, at);
    return label ? label : at->handlers[at->op->handler];
}

static ALWAYS_INLINE const void *handle_two(int first, int second, Cursor *at) {
    const void *label = handle(first, at);
    return label ? label : handle_one(second, at);
}

// Each handler has its own jump to the next, which the host predicts far better than one shared
// `switch`.
// clang-format off
#define SINGLE_KINDS(X)                                                                            \
    FIRST_KINDS(X) X(IR_NEG) X(IR_SEXT) X(IR_MUL) X(IR_UMULH) X(IR_SMULH) X(IR_UDIV) X(IR_SDIV)    \
    X(IR_UREM) X(IR_SREM) X(IR_ASHR) X(IR_SLT) X(IR_SLE) X(IR_SUB_OVERFLOWS) X(IR_SELECT)          \
    X(OP_MOVE_IF) X(OP_LOAD_CELL) X(OP_LOAD_CELLS) X(OP_STORE_CELL) X(OP_STORE_CELLS)              \
    X(STORE_WORD) X(OP_READ_TABLE) X(OP_READ_FILE) X(OP_WRITE_FILE) X(OP_JUMP)                     \
    X(OP_JUMP_UNLESS_DUE) X(OP_LEAVE) X(OP_LEAVE_IF_DUE)
#define CONTROL_KINDS(X) X(OP_HOST) X(OP_HALT) X(OP_FAULT) X(OP_END)
#define SINGLE(kind) do_##kind: goto *handle_one(kind, &at);
#define PAIR(first, second) do_##first##_##second: goto *handle_two(first, second, &at);
#define PAIRS(first) SECOND_KINDS(PAIR, first)
#define SINGLE_LABEL(kind) [kind] = &&do_##kind,
#define PAIR_LABEL(first, second) [PAIR_##first##_##second] = &&do_##first##_##second,
#define PAIR_LABELS(first) SECOND_KINDS(PAIR_LABEL, first)

// Returns the operation at which a routine ended, or NULL if the course did.
static Op *run(Sim *sim, Course *course, Op *op, Observation *observation) {
    static const void *const plain[] = {
        SINGLE_KINDS(SINGLE_LABEL) CONTROL_KINDS(SINGLE_LABEL) FIRST_KINDS(PAIR_LABELS)};
    static const void *const observed[] = {[0 ... HANDLER_COUNT - 1] = &&observe};
    uint64_t *slots = sim->state.slots, *pc = &slots[sim->pc];
    Cursor at = {sim, slots, .handlers = observation ? observed : plain,
                 .jump = &&jump, .leave = &&leave, .end = &&do_OP_END};
    Course c = *course;
    goto *go_to(&at, op);

    SINGLE_KINDS(SINGLE)
    FIRST_KINDS(PAIRS)
jump:
    goto *go_to(&at, at.op + at.op->distance);
leave:
    goto *go_to(&at, leave_stretch(sim, &c, pc, at.op));
observe:
    observe_before(observation, slots, at.op);
    goto *plain[at.op->code];
do_OP_HOST:
    if (serve(sim, at.op))
        goto *go_to(&at, at.op + 1);
    goto finish;
do_OP_END:
    if (c.decoded && (at.op = turn_to_next(sim, &c, pc)))
        goto *go_to(&at, at.op);
do_OP_HALT:
do_OP_FAULT:
finish:
    *course = c;
    return at.op;
}
// clang-format on

Op *interpret_routine(Sim *sim, Op *op, OpObserver *observe, void *context) {
    return run(sim, &(Course){0}, op, observe ? &(Observation){observe, context} : NULL);
}

void interpret_rest(Sim *sim, Decoded *decoded, Op *op) {
    conclude_instruction(sim, decoded, interpret_routine(sim, op, NULL, NULL), NULL);
}

void interpret_from(Sim *sim, Decoded *decoded, uint64_t until) {
    if (decoded->is_trap && sim->steps != sim->traps.first_step) {
        pause_run(sim, STOP_TRAP);
        return;
    }
    sim->state.slots[sim->pc] = decoded->next;
    if (decoded->is_event) {
        interpret_rest(sim, decoded, decoded->routine->ops);
        return;
    }
    Course course = {decoded, sim->history_count, sim->history_count + (until - sim->steps)};
    Op *last = run(sim, &course, decoded->routine->ops, NULL);
    sim->steps += course.count - sim->history_count;
    sim->history_count = course.count;
    if (last)
        conclude_instruction(sim, course.decoded, last, NULL);
}

void interpret(Sim *sim, uint64_t until) {
    interpret_from(sim, decoded_at(sim, sim->state.slots[sim->pc]), until);
}
