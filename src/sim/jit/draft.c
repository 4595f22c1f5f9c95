#include "sim/jit/draft.h"

#include "sim/core.h"

enum { MAX_ROUTINE_OPS = 16, ACTIONS_PER_OP = 3, PATHS_PER_OP = 2 };

// The program counter is written only if it is not known.
typedef struct {
    bool is_known;
    uint64_t value;
} Counter;

typedef struct {
    Draft *draft;
    Sim *sim;
    const BlockOptions *options;
    Decoded *decoded; // the instruction under way
    Counter pc;
    int steps;             // that are complete
    uint64_t extra_cycles; // of those
} Drafter;

Draft *draft_new(Arena *arena, const Machine *machine) {
    Draft *draft = NEW(arena, Draft);
    draft->block.draft = draft;
    draft->block.uses = NEW_ARRAY(arena, uint8_t, machine->registers.count);
    RESERVE(arena, draft->block.paths, MAX_DRAFT_PATHS + 1);
    RESERVE(arena, draft->block.instructions, MAX_BLOCK_STEPS);
    return draft;
}

static Slot used(Drafter *d, Slot slot) {
    uint8_t *uses = d->draft->block.uses;
    if ((size_t)slot < d->sim->machine->registers.count)
        uses[slot] += uses[slot] < UINT8_MAX;
    return slot;
}

static Place operand(Drafter *d, Slot slot) {
    if (slot == d->sim->pc && d->pc.is_known)
        return in_constant(d->pc.value);
    return slot < 0 ? in_constant(d->sim->state.slots[slot]) : in_slot(used(d, slot));
}

static ALWAYS_INLINE Action *add_action(Drafter *d, Action action) {
    Action *added = &d->draft->actions[d->draft->action_count++];
    *added = action;
    return added;
}

// Whether no operation after `reader` needs the temporary.
static bool is_last_read(const Drafter *d, const Op *reader, Slot slot) {
    const Routine *routine = d->decoded->routine;
    for (const Op *op = reader + 1; op < routine->ops + routine->op_count; op++)
        if (op_reads(op, slot))
            return false;
    return slot >= d->sim->state.first_temporary;
}

static ALWAYS_INLINE bool add_value(Drafter *d, const Op *op, Action action) {
    bool is_next_plain = op[1].code < IR_SELECT || op[1].code == OP_MOVE ||
                         op[1].code == OP_LOAD_CELL ||
                         (op[1].code == OP_LOAD_CELLS && op[1].storage->mirror_cells);
    action.to = used(d, op->to);
    action.is_passed_on = is_next_plain && is_last_read(d, op + 1, op->to);
    add_action(d, action);
    d->pc.is_known &= op->to != d->sim->pc;
    return true;
}

static Path *end_path(Drafter *d, Path *path, ExitKind exit, Point to) {
    Block *block = &d->draft->block;
    *path = (Path){.exit = exit, .to = to, .steps = d->steps, .cycles = d->extra_cycles};
    return block->paths.items[block->paths.count++] = path;
}

static Path *next_side(const Drafter *d) {
    return &d->draft->sides[d->draft->block.paths.count];
}

static Path *leave_before(Drafter *d, Op *op, ExitKind exit) {
    Point to = {d->decoded->address, d->decoded, op, d->pc.is_known, d->pc.value};
    return end_path(d, next_side(d), exit, to);
}

static void count_step(Drafter *d) {
    d->steps++;
    d->extra_cycles += d->decoded->routine->cycles - d->options->base_cycles;
}

static Path *leave_between(Drafter *d, Path *path) {
    if (!d->pc.is_known)
        return end_path(d, path, EXIT_COMPUTED, (Point){0});
    bool loops = d->pc.value == d->draft->block.instructions.items[0]->address;
    return end_path(d, path, loops ? EXIT_TO_START : EXIT_TO_ADDRESS, (Point){d->pc.value});
}

// Takes in an operation that only says where to go next.
static bool notes_target(Drafter *d, const Op *op) {
    if (op->code != OP_MOVE || op->to != d->sim->pc || op->a >= 0)
        return false;
    d->pc = (Counter){true, d->sim->state.slots[op->a]};
    return true;
}

// The unlikely way of a branch, from `op`.
static Path *stray(Drafter d, Op *op) {
    op += notes_target(&d, op);
    if (op->code != OP_END)
        return leave_before(&d, op, EXIT_WITHIN);
    count_step(&d);
    return leave_between(&d, next_side(&d));
}

// Adds the guard, whose test is the branch's condition, and gives the likely way.
static Op *add_branch(Drafter *d, Op *op, Action guard) {
    Op *ways[2] = {op + 1, op + op->distance};
    bool is_jump_likely = op->bias > 0;
    guard.kind = NODE_GUARD;
    guard.test.is_negated ^= !is_jump_likely;
    guard.side = stray(*d, ways[!is_jump_likely]);
    add_action(d, guard);
    return ways[is_jump_likely];
}

static bool is_host_width(int bits) {
    return (size_t)bits == 8 * cell_size(bits);
}

static Op *add_test(Drafter *d, Op *op) {
    static const Test tests[IR_OP_COUNT] = {
        [IR_EQ] = {TEST_EQUAL},
        [IR_NE] = {TEST_EQUAL, .is_negated = true},
        [IR_ULT] = {TEST_BELOW},
        [IR_ULE] = {TEST_BELOW, .is_negated = true},
        [IR_SLT] = {TEST_LESS},
        [IR_SLE] = {TEST_LESS, .is_negated = true},
        [IR_ADD_OVERFLOWS] = {TEST_SUM_OVERFLOWS},
        [IR_SUB_OVERFLOWS] = {TEST_DIFFERENCE_OVERFLOWS},
    };
    if (op->code >= IR_SLT && !is_host_width(op->operand_bits))
        return NULL;
    bool is_swapped = op->code == IR_ULE || op->code == IR_SLE;
    Action action = {NODE_TEST, .test = tests[op->code],
                     .a = operand(d, is_swapped ? op->b : op->a),
                     .b = operand(d, is_swapped ? op->a : op->b)};
    action.test.bits = (uint8_t)(8 * cell_size(op->operand_bits));
    if (op[1].code == OP_JUMP_UNLESS && op[1].a == op->to && is_last_read(d, op + 1, op->to))
        return add_branch(d, op + 1, action);
    add_value(d, op, action);
    return op + 1;
}

// Whether the count of a shift is less than the `width` at which the host does it.
static bool is_short_shift(const Drafter *d, Place count, int width) {
    if (count.kind == IN_CONSTANT)
        return count.constant < (uint64_t)width;
    const Action *last =
        d->draft->action_count ? d->draft->actions + d->draft->action_count - 1 : NULL;
    return last && last->kind == NODE_OPERATION && last->to == count.slot &&
           last->operation.op == IR_AND && last->b.kind == IN_CONSTANT &&
           last->b.constant < (uint64_t)width;
}

static bool add_operation(Drafter *d, const Op *op) {
    uint8_t width = op->bits <= 32 ? 32 : 64;
    Operation operation = {op->code, op->bits, op->operand_bits};
    Place a = operand(d, op->a), b = operand(d, op->b);
    bool needs_word =
        op->code == IR_SEXT || op->code == IR_SDIV || op->code == IR_SREM || op->code == IR_ASHR;
    if ((needs_word && op->bits != width) || (op->code >= IR_SHL && !is_short_shift(d, b, width)) ||
        ((op->code == IR_UMULH || op->code == IR_SMULH) && op->bits != 64))
        return false;
    if (op->code == IR_NOT || op->code == IR_TRUNC) {
        operation.op = op->code == IR_NOT ? IR_XOR : IR_AND;
        b = in_constant(bit_mask(op->bits));
    } else if (op->code == IR_NEG) {
        operation.op = IR_SUB;
        b = a;
        a = in_constant(0);
    }
    if (operation.op > IR_MUL && operation.op != IR_SHL)
        operation.bits = width;
    return add_value(d, op, (Action){NODE_OPERATION, .operation = operation, .a = a, .b = b});
}

// Leaves an access that wraps round the end of its memory to the interpreter.
static void add_wrap_guard(Drafter *d, Op *op, Place index, uint64_t count) {
    uint64_t size = op->storage->cells.count;
    add_action(d, (Action){NODE_GUARD, .test = {TEST_BELOW, 64, true}, .a = index,
                           .b = in_constant(size - MIN(size, count - 1)),
                           .side = leave_before(d, op, EXIT_TO_INTERPRETER)});
}

static bool add_access(Drafter *d, Op *op) {
    const Storage *storage = op->storage;
    bool is_store = op_stores(op);
    bool is_single = op->code == OP_LOAD_CELL || op->code == OP_STORE_CELL;
    int count = is_single ? 1 : cells_in(storage, op->bits);
    if ((!is_single && (!storage->is_native || !is_host_width(op->bits) || count == 1)) ||
        (is_store && (storage->stored || count > 4)))
        return false;
    uint8_t scale = (uint8_t)cell_size(storage->cells.bits);
    Action access = {NODE_LOAD,
                     scale,
                     {.bits = (uint8_t)(8 * scale * count)},
                     .a = operand(d, op->a),
                     .address = (uintptr_t)storage->cells.data};
    if (count > 1 && !storage->mirror_cells)
        add_wrap_guard(d, op, access.a, (uint64_t)count);
    if (!is_store)
        return add_value(d, op, access);
    if (storage->marks)
        add_action(d, (Action){NODE_TRAP,
                               1,
                               {.bits = (uint8_t)(8 * count)},
                               .a = access.a,
                               .address = (uintptr_t)storage->marks,
                               .side = leave_before(d, op, EXIT_TO_INTERPRETER)});
    access.kind = NODE_STORE;
    access.b = operand(d, op->b);
    add_action(d, access);
    return true;
}

static bool add_choice(Drafter *d, const Op *op) {
    if (op->to == d->sim->pc || (op->code == IR_SELECT && (op->to == op->a || op->to == op->b)))
        return false;
    if (op->code == IR_SELECT)
        add_action(d, (Action){NODE_SET, .to = op->to, .a = operand(d, op->c)});
    add_action(d, (Action){NODE_SELECT, .to = used(d, op->to), .a = operand(d, op->a),
                           .b = operand(d, op->b)});
    return true;
}

static bool add_plain(Drafter *d, Op *op) {
    switch (op->code) {
    case OP_MOVE:
        return notes_target(d, op) || add_value(d, op, (Action){NODE_SET, .a = operand(d, op->a)});
    case IR_SELECT:
    case OP_MOVE_IF: return add_choice(d, op);
    case OP_LOAD_CELL:
    case OP_LOAD_CELLS:
    case OP_STORE_CELL:
    case OP_STORE_CELLS: return add_access(d, op);
    default: return op->code < IR_OP_COUNT && add_operation(d, op);
    }
}

// Gives the operation to go on with, or NULL if a draft cannot hold this one.
static Op *add_op(Drafter *d, Op *op) {
    if (op->code >= IR_EQ && op->code < IR_SELECT)
        return add_test(d, op);
    if (op->code == OP_JUMP_UNLESS)
        return add_branch(
            d, op,
            (Action){.test = {TEST_EQUAL, 8, true}, .a = operand(d, op->a), .b = in_constant(0)});
    if (op->code == OP_JUMP)
        return op + op->distance;
    return add_plain(d, op) ? op + 1 : NULL;
}

// Adds all of an instruction, or nothing.
static bool add_instruction(Drafter *d, Decoded *decoded) {
    Draft *draft = d->draft;
    Block *block = &draft->block;
    int op_count = decoded->routine->op_count, action_count = draft->action_count;
    size_t path_count = block->paths.count;
    if (!decoded->is_plain || decoded->routine->has_loop || op_count > MAX_ROUTINE_OPS ||
        action_count + ACTIONS_PER_OP * op_count > MAX_ACTIONS ||
        path_count + PATHS_PER_OP * (size_t)op_count > MAX_DRAFT_PATHS)
        return false;
    block->instructions.items[d->steps] = d->decoded = decoded;
    d->pc = (Counter){true, decoded->next};
    Op *op = decoded->routine->ops;
    while (op && op->code != OP_END)
        op = add_op(d, op);
    if (op) {
        count_step(d);
        return true;
    }
    draft->action_count = action_count;
    block->paths.count = path_count;
    d->pc = (Counter){true, decoded->address};
    return false;
}

// The instruction that the draft is to go on with, or NULL.
static Decoded *continuation(const Drafter *d) {
    if (!d->pc.is_known || d->steps == MAX_BLOCK_STEPS)
        return NULL;
    uint64_t address = d->pc.value;
    bool jumps = address != d->decoded->next;
    for (int i = 0; i < (jumps ? d->steps : 1); i++)
        if (d->draft->block.instructions.items[i]->address == address)
            return NULL;
    Decoded *next = d->decoded->followers[jumps];
    if (next->address != address || !next->is_plain)
        next = d->options->decodes_ahead ? decoded_at(d->sim, address) : NULL;
    return next && !next->starts_block ? next : NULL;
}

Block *draft_build(Draft *draft, Sim *sim, Decoded *first, const BlockOptions *options) {
    Block *block = &draft->block;
    Drafter d = {draft, sim, options};
    if (sim->machine->reads_clock) // a draft adds to it only at its exits
        return NULL;
    draft->action_count = 0;
    block->paths.count = 0;
    memset(block->uses, 0, sim->machine->registers.count);
    for (Decoded *next = first; next && add_instruction(&d, next);)
        next = continuation(&d);
    block->instructions.count = (size_t)d.steps;
    leave_between(&d, &block->main);
    return d.steps ? block : NULL;
}
