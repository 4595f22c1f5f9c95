// Follows the routines of instructions along their likely way, and builds a block of it.
#include "sim/jit/builder.h"

enum {
    ENOUGH_NODES = 1200,   // no further instruction is begun
    TOO_MANY_NODES = 4000, // the rest of the instruction is interpreted
    MAX_TURNS = 32,
    MAX_SIDE_OPS = 32,
    USUAL_SIDE_EFFECTS = 4,
    MAX_COUNTED_READS = 4,
    UNROLLED_STEPS = 24, // a loop is repeated in the block while it stays this short
};

static const Register *register_in(const Builder *b, Slot slot) {
    const Machine *machine = b->sim->machine;
    return (size_t)slot < machine->registers.count ? machine->registers.items[slot] : NULL;
}

static Node **value_in(Builder *b, Slot slot) {
    return register_in(b, slot) ? &b->registers[slot]
                                : &b->temporaries[slot - b->sim->state.first_temporary];
}

static Node slot_access(const Builder *b, NodeKind kind, Slot slot) {
    return (Node){kind, .bits = 64, .address = (uintptr_t)&b->sim->state.slots[slot]};
}

static void count_use(Builder *b, Slot slot) {
    b->block->uses[slot] += !is_side(b) && b->block->uses[slot] < UINT8_MAX;
}

Node *read_slot(Builder *b, Slot slot) {
    if (slot < 0)
        return value_constant(b->values, b->sim->state.slots[slot]);
    const Register *reg = register_in(b, slot);
    if (reg && reg->is_indexed) {
        Node load = slot_access(b, NODE_LOAD, slot);
        load.possible = bit_mask(reg->var.bits);
        return add_effect(b, load);
    }
    // Further reads of a register that the block has not written mostly repeat a test, and fold.
    if (reg && (b->registers[slot] || b->block->uses[slot] < MAX_COUNTED_READS))
        count_use(b, slot);
    Node *value = *value_in(b, slot);
    value = value ? value_now(value) : value_entry(b->values, slot, reg ? reg->var.bits : 64);
    if (reg != b->sim->machine->clock || !b->extra_cycles)
        return value;
    return value_apply(b->values, IR_ADD, 64, 64, value,
                       value_constant(b->values, b->extra_cycles));
}

static void add_set(Builder *b, Slot slot, Node *value) {
    Node *test =
        is_flag_slot(b->sim->machine, slot) ? value_as_test(b->values, value, false) : NULL;
    if (test && !is_constant(test) && test->operands[0] != value)
        add_effect(b, (Node){NODE_SET_TEST, .test = test->test, .slot = slot,
                             .operands = {test->operands[0], test->operands[1]}});
    else
        add_effect(b, (Node){NODE_SET, .operands = {test && is_constant(test) ? test : value},
                             .slot = slot});
}

// The clock without the cycles that are known to have been added to it.
static Node *clock_base(Node *clock) {
    bool adds = is_operation(clock, IR_ADD) && clock->bits == 64 && is_constant(clock->operands[1]);
    return adds ? clock->operands[0] : clock;
}

// The program counter, flags, temporaries and a known number of cycles reach their slots only at an
// exit.
void write_slot(Builder *b, Slot slot, Node *value) {
    const Register *reg = register_in(b, slot);
    if (reg && reg->is_indexed) {
        Node store = slot_access(b, NODE_STORE, slot);
        store.operands[1] = value;
        add_effect(b, store);
        return;
    }
    if (reg == b->sim->machine->clock) { // reading it has taken the extra cycles in
        b->extra_cycles = value == clock_base(value) ? 0 : value->operands[1]->constant;
        value = clock_base(value);
    }
    Node **current = value_in(b, slot);
    if (reg && slot != b->sim->pc && !is_flag_slot(b->sim->machine, slot) && value != *current &&
        !(value->kind == NODE_ENTRY && value->slot == slot && !*current)) {
        count_use(b, slot);
        b->keeps_constant |= is_constant(value);
        add_set(b, slot, value);
    }
    *current = value;
}

static void end_path(Builder *b, ExitKind exit, Point to, Node *target) {
    const Machine *machine = b->sim->machine;
    EACH (flag, b->options.flags)
        if (b->registers[*flag])
            add_set(b, *flag, value_now(b->registers[*flag]));
    if (b->extra_cycles) {
        Slot clock = machine->clock->var.index;
        count_use(b, clock);
        add_set(b, clock, read_slot(b, clock));
    }
    add_effect(b, (Node){NODE_LEAVE, .operands = {target}});
    b->path->exit = exit;
    b->path->to = to;
    b->path->steps = b->steps;
    PUSH(b->arena, b->block->paths, b->path);
}

static void save_temporary(Builder *b, Slot slot) {
    if (slot < b->sim->state.first_temporary || !*value_in(b, slot))
        return;
    add_set(b, slot, value_now(*value_in(b, slot)));
    *value_in(b, slot) = NULL;
}

void leave_before(Builder *b, Op *op, ExitKind exit) {
    Point to = {b->decoded->address};
    if (op) {
        Routine *routine = b->decoded->routine;
        Node *pc = b->registers[b->sim->pc];
        to = (Point){to.address, b->decoded, op, pc && is_constant(pc), pc ? pc->constant : 0};
        if (pc && !to.is_pc_known)
            add_set(b, b->sim->pc, pc);
        for (Op *later = routine->has_loop ? routine->ops : op;
             later < routine->ops + routine->op_count; later++) {
            save_temporary(b, later->a);
            save_temporary(b, later->b);
            if (later->code == IR_SELECT || later->code == OP_MOVE_IF)
                save_temporary(b, later->code == IR_SELECT ? later->c : later->to);
        }
    }
    end_path(b, exit, to, NULL);
}

// A builder for the side path of `branch`, which it adds to the main path.
static ALWAYS_INLINE Builder fork_side(Builder *b, Node branch) {
    Builder side = *b;
    side.path = add_effect(b, branch)->side = NEW(b->arena, Path);
    side.registers =
        arena_copy(b->arena, b->registers, b->sim->machine->registers.count * sizeof(Node *));
    side.temporaries = arena_copy(b->arena, b->temporaries,
                                  (size_t)b->decoded->routine->temporary_count * sizeof(Node *));
    RESERVE(b->arena, side.path->effects, USUAL_SIDE_EFFECTS);
    return side;
}

Node *add_guess(Builder *b, Op *op, Node guard) {
    Builder side = fork_side(b, guard);
    side.path->is_wrong_guess = true;
    leave_before(&side, op, EXIT_TO_INTERPRETER);
    return LAST(b->path->effects);
}

bool interpret_if_trapped(Builder *b, Op *op, Node trap) {
    if (is_side(b)) {
        leave_before(b, op, EXIT_WITHIN);
        return false;
    }
    Builder side = fork_side(b, trap);
    leave_before(&side, op, EXIT_TO_INTERPRETER);
    return true;
}

bool interpret_if(Builder *b, Op *op, Node *condition) {
    Node *test = value_as_test(b->values, condition, false);
    if (is_constant(test)) {
        if (test->constant)
            leave_before(b, op, EXIT_TO_INTERPRETER);
        return !test->constant;
    }
    if (!interpret_if_trapped(b, op, guard_on(test)))
        return false;
    value_assume(b->values, value_as_test(b->values, test, true));
    return true;
}

bool is_translatable(const Sim *sim, const Decoded *decoded) {
    Checks checks = details_of(&sim->decoded, decoded)->checks;
    EACH (check, checks)
        if (!check->cell.storage && !check->reg)
            return false;
    return !decoded->is_event && !decoded->is_trap && !decoded->is_stale;
}

static void enter_instruction(Builder *b, Decoded *decoded) {
    b->decoded = decoded;
    b->keeps_constant = false;
    b->temporaries = NEW_ARRAY(b->arena, Node *, decoded->routine->temporary_count);
    PUSH(b->arena, b->block->instructions, decoded);
}

// One guard looks for alarms on behalf of a stretch of instructions, by testing the time of the
// last. If it fails, its own instruction runs alone, with the exact test. Returns where to go on.
static Op *guard_against_alarms(Builder *b, Op *op) {
    if (op->code != OP_JUMP_UNLESS_DUE)
        return op;
    Node *deadline = read_slot(b, op->a), *clock = read_slot(b, op->b), *guard = b->alarm_guard;
    if (is_constant(deadline) || is_constant(clock))
        return op;
    if (guard && guard->operands[1] == deadline &&
        clock_base(guard->operands[0]) == clock_base(clock)) {
        guard->operands[0] = clock;
    } else {
        Builder side = fork_side(
            b, (Node){NODE_GUARD, .test = {TEST_BELOW, 64, true}, .operands = {clock, deadline}});
        b->alarm_guard = LAST(b->path->effects);
        leave_before(&side, op, EXIT_WITHIN);
    }
    return op + op->distance;
}

// These return the operation to go on with, or NULL if the path has ended.
static Op *begin_instruction(Builder *b, Decoded *decoded) {
    Values *v = b->values;
    enter_instruction(b, decoded);
    Checks checks = details_of(&b->sim->decoded, decoded)->checks;
    EACH (check, checks) {
        int bits = check->reg ? check->reg->var.bits : check->cell.storage->array->bits;
        Node *cell = check->reg ? read_slot(b, check->reg->var.index)
                                : load_cell(b, check->cell.storage, check->cell.index);
        Node *now = value_apply(v, IR_AND, bits, bits, cell, value_constant(v, check->mask));
        Node *then = value_constant(v, check->cell.value & check->mask);
        if (!interpret_if(b, NULL, value_apply(v, IR_NE, 1, bits, now, then)))
            return NULL;
    }
    b->registers[b->sim->pc] = value_constant(v, decoded->next);
    return guard_against_alarms(b, decoded->routine->ops);
}

// The instruction at `address`, if the block is to go on with it. After a call or a return it
// does even if another block starts there, so that short subroutines become part of their callers.
static Decoded *continuation(Builder *b, uint64_t address, bool crosses_call) {
    if (is_side(b) || b->start.op || b->steps == MAX_BLOCK_STEPS ||
        b->values->node_count > ENOUGH_NODES)
        return NULL;
    Decoded *const *taken = b->block->instructions.items;
    if (address == b->start.address) {
        b->loop_steps = b->loop_steps ? b->loop_steps : b->steps;
        bool unrolls = !b->options.is_hasty && b->steps + b->loop_steps <= UNROLLED_STEPS;
        return unrolls ? taken[0] : NULL;
    }
    // An inner loop gets a block of its own.
    for (int i = b->loop_steps ? b->steps - b->steps % b->loop_steps : 0; i < b->steps; i++)
        if (taken[i]->address == address && !(b->returned >> i & 1))
            return NULL;
    Decoded *next =
        b->options.decodes_ahead ? decoded_at(b->sim, address) : decoded_find(b->sim, address);
    bool inlines = crosses_call && !b->options.is_hasty;
    return next && is_translatable(b->sim, next) && (inlines || !next->starts_block) ? next : NULL;
}

static uint64_t return_address(const Builder *b) {
    return b->block->instructions.items[b->calls[b->depth - 1]]->next;
}

// Takes a computed jump for the return from the latest call, and leaves if it is not.
static Node *expect_return(Builder *b, Node *pc) {
    Values *v = b->values;
    Node *expected = value_constant(v, return_address(b));
    Node *strays = value_apply(v, IR_NE, 1, b->sim->machine->pc_bits, pc, expected);
    if (is_constant(strays))
        return pc;
    Builder side = fork_side(b, guard_on(strays));
    end_path(&side, EXIT_COMPUTED, (Point){0}, pc);
    return expected;
}

// Whether the step that has just gone to `address` looks like a call or a return.
static bool track_calls(Builder *b, uint64_t address) {
    if (address == b->decoded->next)
        return false;
    if (b->depth && address == return_address(b)) {
        b->returned |= bit_mask(b->steps) & ~bit_mask(b->calls[--b->depth] + 1);
        return true;
    }
    if (!b->keeps_constant || b->depth == MAX_OPEN_CALLS)
        return false;
    b->calls[b->depth++] = b->steps - 1;
    return true;
}

static Op *end_instruction(Builder *b) {
    b->steps++;
    b->extra_cycles += b->decoded->routine->cycles - b->options.base_cycles;
    Node *pc = read_slot(b, b->sim->pc);
    if (!is_constant(pc) && b->depth && !b->keeps_constant && !is_side(b))
        pc = expect_return(b, pc);
    if (!is_constant(pc)) {
        end_path(b, EXIT_COMPUTED, (Point){0}, pc);
        return NULL;
    }
    Decoded *next = continuation(b, pc->constant, track_calls(b, pc->constant));
    if (next)
        return begin_instruction(b, next);
    bool loops = !b->start.op && pc->constant == b->start.address;
    end_path(b, loops ? EXIT_TO_START : EXIT_TO_ADDRESS, (Point){pc->constant}, NULL);
    return NULL;
}

static void follow(Builder *b, Op *op);

// Sees to it that `strays` fails, if a guard of a range can. Where such a guard is taken, its own
// instruction goes on alone, with the exact tests.
static bool guard_by_range(Builder *b, Op *op, const Node *strays) {
    Range needed = range_that_fails(strays, b->sim->state.slots);
    if (!needed.base || needed.base->known || b->start.op)
        return false;
    EACH (range, b->ranges)
        if (range->base == needed.base)
            return range_narrow(b->values, range, needed);
    needed.guard = &(Node){NODE_GUARD};
    if (!range_narrow(b->values, &needed, needed))
        return false;
    Builder side = fork_side(b, *needed.guard);
    needed.guard = LAST(b->path->effects);
    leave_before(&side, op, EXIT_WITHIN);
    PUSH(b->arena, b->ranges, needed);
    return true;
}

static Op *build_branch(Builder *b, Op *op, Node *condition) {
    Values *v = b->values;
    Op *ways[2] = {op + 1, op + op->distance};
    Node *jumps = value_as_test(v, condition, true);
    if (is_constant(jumps))
        return ways[jumps->constant];
    if (is_side(b)) {
        leave_before(b, op, EXIT_WITHIN);
        return NULL;
    }
    bool is_jump_likely = op->bias > 0;
    Node *strays = value_as_test(v, condition, !is_jump_likely);
    if (op->is_rare && is_jump_likely && guard_by_range(b, op, strays))
        return ways[1];
    Builder side = fork_side(b, guard_on(strays));
    size_t assumed = v->assumed.count;
    value_assume(v, strays);
    if (op->is_rare && is_jump_likely)
        leave_before(&side, ways[0], EXIT_WITHIN);
    else
        follow(&side, ways[!is_jump_likely]);
    values_retract(v, assumed);
    value_assume(v, value_as_test(v, strays, true));
    return ways[is_jump_likely];
}

// A temporary that comes from the block's entry is as wide as it is used.
static Node *read_operand(Builder *b, Slot slot, int bits) {
    Node *value = read_slot(b, slot);
    return value_apply(b->values, IR_TRUNC, bits, 64, value, NULL);
}

static Node *build_value(Builder *b, const Op *op) {
    Values *v = b->values;
    if (op->code == OP_MOVE)
        return read_slot(b, op->a);
    if (op->code == OP_MOVE_IF && !b->start.op && !register_in(b, op->to) && !*value_in(b, op->to))
        return read_slot(b, op->b); // there is no earlier value to keep

    if (op->code == IR_SELECT || op->code == OP_MOVE_IF) {
        Node *condition = read_slot(b, op->a), *yes = read_slot(b, op->b);
        return value_select(v, condition, yes,
                            read_slot(b, op->code == IR_SELECT ? op->c : op->to));
    }
    bool is_shift = op->code >= IR_SHL && op->code <= IR_ASHR;
    Node *left = read_operand(b, op->a, op->operand_bits);
    Node *right =
        op->b == NO_SLOT ? NULL : read_operand(b, op->b, is_shift ? 64 : op->operand_bits);
    return value_apply(v, op->code, op->bits, op->operand_bits, left, right);
}

static Op *build_op(Builder *b, Op *op) {
    switch (op->code) {
    case OP_LOAD_CELL:
    case OP_LOAD_CELLS:
    case OP_STORE_CELL:
    case OP_STORE_CELLS:
    case OP_READ_TABLE:
    case OP_READ_FILE:
    case OP_WRITE_FILE: return build_access(b, op) ? op + 1 : NULL;
    case OP_JUMP: b->turns += op->distance <= 0; return op + op->distance;
    case OP_JUMP_UNLESS: return build_branch(b, op, read_slot(b, op->a));
    case OP_JUMP_UNLESS_DUE: {
        Node *deadline = read_slot(b, op->a), *clock = read_slot(b, op->b);
        return build_branch(b, op, value_apply(b->values, IR_ULE, 1, 64, deadline, clock));
    }
    case OP_HOST:
    case OP_HALT:
    case OP_FAULT: leave_before(b, op, EXIT_TO_INTERPRETER); return NULL;
    case OP_END: return end_instruction(b);
    default: write_slot(b, op->to, build_value(b, op)); return op + 1;
    }
}

static void follow(Builder *b, Op *op) {
    for (int count = 0; op; op = build_op(b, op), count++) {
        bool is_too_long = b->turns > MAX_TURNS || b->values->node_count > TOO_MANY_NODES;
        if (is_too_long || (is_side(b) && count == MAX_SIDE_OPS)) {
            leave_before(b, op, is_too_long ? EXIT_TO_INTERPRETER : EXIT_WITHIN);
            return;
        }
    }
}

Block *block_build(Arena *arena, Sim *sim, Point start, BlockOptions options) {
    size_t register_count = sim->machine->registers.count;
    Block *block = CLONE(arena, Block, .uses = NEW_ARRAY(arena, uint8_t, register_count));
    Values values = {arena};
    Builder b = {arena, sim,     options,      start,
                 block, &values, &block->main, NEW_ARRAY(arena, Node *, register_count)};
    RESERVE(arena, block->main.effects, 2 * (size_t)MAX_BLOCK_STEPS);
    RESERVE(arena, block->instructions, MAX_BLOCK_STEPS);
    if (!start.op) {
        follow(&b, begin_instruction(&b, decoded_at(sim, start.address)));
        return block;
    }
    enter_instruction(&b, start.decoded);
    if (start.is_pc_known)
        b.registers[sim->pc] = value_constant(&values, start.pc);
    follow(&b, start.op);
    return block;
}
