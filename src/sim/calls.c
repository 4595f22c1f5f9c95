#include "sim/calls.h"

#include "sim/core.h"
#include "sim/jump_kind.h"
#include "sim/probe.h"

// The stack's memory starts with hints: by the low bits of a return address, the depth within the
// latest call that has it. With those, a return that leaves several calls needs no search.
enum { BITS = 32, HINT_CELLS = 1 << 12 };

// An entry. Its mark is one more than the return address, so that an empty one matches nothing.
enum { MARK, SITE, TARGET, STACK_POINTER, ENTRY_CELLS };

const Machine *calls_extend(Arena *arena, const Machine *machine, const IrExpr *stack_pointer,
                            Calls *calls) {
    if (machine->memories.count == MAX_MEMORIES)
        return machine;
    Machine *extended = arena_copy(arena, machine, sizeof *machine);
    IrVar depth = {"call depth", BITS, IR_GLOBAL, (int)machine->registers.count};
    IrArray stack = {"open calls", IR_MEMORY, BITS,
                     HINT_CELLS + (uint64_t)MAX_OPEN_CALLS_KEPT * ENTRY_CELLS,
                     .index = (int)machine->memories.count};
    *calls = (Calls){CLONE(arena, Register, depth, .is_hidden = true),
                     CLONE(arena, Memory, stack, BITS), stack_pointer};
    UNSHARE(arena, extended->registers);
    UNSHARE(arena, extended->memories);
    PUSH(arena, extended->registers, calls->depth);
    PUSH(arena, extended->memories, calls->stack);
    return extended;
}

// ---- Semantics

typedef struct {
    Arena *arena;
    const Calls *calls;
    const IrExpr *depth, *target, *is_taken;
} Keeper;

static const IrExpr *with(const Keeper *k, IrOp op, const IrExpr *e, uint64_t number) {
    return ir_binary(k->arena, op, e, ir_const(k->arena, BITS, number & bit_mask(BITS)));
}

static const IrExpr *value_of(Arena *arena, const Register *reg) {
    return ir_resize(arena, ir_var(arena, &reg->var), BITS, false);
}

static const IrExpr *entry_cell(const Keeper *k, const IrExpr *depth, int part) {
    const IrExpr *number = with(k, IR_AND, depth, MAX_OPEN_CALLS_KEPT - 1);
    return with(k, IR_ADD, with(k, IR_MUL, number, ENTRY_CELLS), HINT_CELLS + (uint64_t)part);
}

static const IrExpr *load(const Keeper *k, const IrExpr *cell) {
    return ir_load(k->arena, &k->calls->stack->cells, BITS, cell);
}

static void store(const Keeper *k, IrBody *body, const IrExpr *cell, const IrExpr *value) {
    ir_append(
        k->arena, body,
        (IrStmt){IR_STORE, .value = value, .array = &k->calls->stack->cells, .subscript = cell});
}

static void set_depth(const Keeper *k, IrBody *body, const IrExpr *depth) {
    ir_append(k->arena, body, (IrStmt){IR_ASSIGN, .var = &k->calls->depth->var, .value = depth});
}

static IrStmt call_statement(const Keeper *k, uint64_t site, uint64_t return_address) {
    IrStmt call = {IR_IF, .value = k->is_taken};
    Arena *arena = k->arena;
    store(k, &call.body, entry_cell(k, k->depth, MARK),
          ir_const(arena, BITS, (uint32_t)(return_address + 1)));
    store(k, &call.body, entry_cell(k, k->depth, SITE), ir_const(arena, BITS, (uint32_t)site));
    store(k, &call.body, entry_cell(k, k->depth, TARGET), k->target);
    store(k, &call.body, ir_const(arena, BITS, return_address % HINT_CELLS),
          with(k, IR_ADD, k->depth, 1));
    set_depth(k, &call.body, with(k, IR_ADD, k->depth, 1));
    return call;
}

static const IrExpr *returns_from(const Keeper *k, const IrExpr *depth) {
    return ir_binary(k->arena, IR_EQ, load(k, entry_cell(k, depth, MARK)),
                     with(k, IR_ADD, k->target, 1));
}

// A jump through a table mostly finds no hint, and so costs little.
static IrStmt return_statement(const Keeper *k) {
    const IrExpr *latest = with(k, IR_SUB, k->depth, 1);
    const IrExpr *hint = load(k, with(k, IR_AND, k->target, HINT_CELLS - 1));
    const IrExpr *hinted = with(k, IR_SUB, hint, 1);
    const IrExpr *is_open = ir_binary(k->arena, IR_AND, returns_from(k, hinted),
                                      ir_binary(k->arena, IR_ULT, hinted, k->depth));
    IrStmt choice = {IR_IF, .value = returns_from(k, latest)};
    IrStmt search = {IR_IF, .value = ir_is_nonzero(k->arena, hint)};
    set_depth(k, &choice.body, latest);
    set_depth(k, &choice.otherwise, ir_select(k->arena, is_open, hinted, k->depth));
    ir_append(k->arena, &search.body, choice);
    return search;
}

static void add_body(RoutineBuilder *builder, IrBody body) {
    routine_add(builder, &(IrFunction){.body = body}, NULL, false);
}

// Lets semantics that end early go on with what is added next.
static void join_ends(RoutineBuilder *builder, size_t first) {
    for (size_t i = first; i < builder->ops.count; i++)
        if (builder->ops.items[i].code == OP_END)
            builder->ops.items[i] = (Op){OP_JUMP, .to = NO_SLOT, .a = NO_SLOT, .b = NO_SLOT,
                                         .distance = (int32_t)(builder->ops.count - i)};
}

static bool sets_pc(const RoutineBuilder *builder, size_t first) {
    for (size_t i = first; i < builder->ops.count; i++)
        if (builder->ops.items[i].to == builder->pc || builder->ops.items[i].code == OP_WRITE_FILE)
            return true;
    return false;
}

static Keeper keeper_for(const Sim *sim, Arena *arena, const Form *form, uint64_t next) {
    const Machine *machine = sim->machine;
    Keeper k = {arena, &sim->calls, value_of(arena, sim->calls.depth),
                value_of(arena, form->has_delay_slot ? machine->delay_target : machine->pc)};
    k.is_taken = form->has_delay_slot
                     ? ir_is_nonzero(arena, value_of(arena, machine->delay_pending))
                     : with(&k, IR_NE, k.target, next);
    return k;
}

static bool stores(const IrBody *body) {
    EACH (s, *body) {
        if ((s->kind == IR_STORE && s->array->kind == IR_MEMORY) ||
            (ir_has_bodies(s) && (stores(&s->body) || stores(&s->otherwise))))
            return true;
    }
    return false;
}

// A jump is also a call if the instruction before it pushes the address after it.
static bool follows_push_of_next(Sim *sim, Position at) {
    for (uint64_t length = 1; length <= MIN((uint64_t)sim->machine->longest_form, at.here);
         length++) {
        Instruction before;
        if (sim_disassemble(sim, at.here - length, NULL, &before) != at.here || !before.form ||
            !before.form->semantics || before.form->jumps)
            continue;
        for (size_t i = 0; i < before.form->fields.count; i++) {
            const OperandType *type = before.form->fields.items[i].type;
            if (type->kind == OPERAND_NUMBER && !type->memory && before.operands[i] == at.next &&
                type->bits >= sim->machine->pc_bits && stores(&before.form->semantics->body))
                return true;
        }
    }
    return false;
}

void calls_add_semantics(Sim *sim, RoutineBuilder *builder, const Instruction *instruction,
                         Position at, const IrExpr *const *arguments) {
    const Form *form = instruction->form;
    const IrExpr *stack_pointer = sim->calls.stack_pointer;
    JumpKind kind = jump_kind_of(builder->scratch, sim->machine, instruction, at);
    Keeper k = keeper_for(sim, builder->scratch, form, at.next);
    kind = follows_push_of_next(sim, at) ? JUMP_CALL : kind;
    IrBody before = {0}, after = {0};
    if (kind == JUMP_CALL && stack_pointer)
        store(&k, &before, entry_cell(&k, k.depth, STACK_POINTER),
              ir_resize(k.arena, stack_pointer, BITS, false));
    add_body(builder, before);
    size_t first = builder->ops.count;
    routine_add(builder, form->semantics, arguments, false);
    if (kind == JUMP_PLAIN || !sets_pc(builder, first))
        return;
    join_ends(builder, first);
    uint64_t back = form->has_delay_slot ? sim_disassemble(sim, at.next, NULL, NULL) : at.next;
    ir_append(k.arena, &after,
              kind == JUMP_CALL ? call_statement(&k, at.here, back) : return_statement(&k));
    builder->keeps_branches = true;
    add_body(builder, after);
}

// ---- From outside

static uint64_t entry_at(uint64_t number) {
    return HINT_CELLS + number % MAX_OPEN_CALLS_KEPT * ENTRY_CELLS;
}

void calls_note_interrupt(Sim *sim, uint64_t address) {
    const IrExpr *stack_pointer = sim->calls.stack_pointer;
    uint64_t depth = sim_call_depth(sim);
    const uint64_t entry[ENTRY_CELLS] = {address + 1, address, sim->state.slots[sim->pc],
                                         stack_pointer ? sim_evaluate(sim, stack_pointer) : 0};
    for (size_t i = 0; i < ENTRY_CELLS; i++)
        sim_set_cell(sim, sim->calls.stack, entry_at(depth) + i, entry[i]);
    sim_set_cell(sim, sim->calls.stack, address % HINT_CELLS, depth + 1);
    sim_set_register(sim, sim->calls.depth, depth + 1);
}

uint64_t calls_live_cells(const Sim *sim) {
    return entry_at(MIN(sim_call_depth(sim), MAX_OPEN_CALLS_KEPT - 1)) + ENTRY_CELLS;
}

uint64_t sim_call_depth(const Sim *sim) {
    return sim->calls.depth ? sim_register(sim, sim->calls.depth) : 0;
}

OpenCall sim_open_call(const Sim *sim, uint64_t number) {
    uint64_t entry[ENTRY_CELLS];
    for (size_t i = 0; i < ENTRY_CELLS; i++)
        entry[i] = sim_cell(sim, sim->calls.stack, entry_at(number) + i);
    return (OpenCall){entry[SITE], (uint32_t)(entry[MARK] - 1), entry[TARGET],
                      entry[STACK_POINTER]};
}
