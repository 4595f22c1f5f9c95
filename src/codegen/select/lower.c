// Walks a function's SSA form, and selects instructions for each value and effect.
#include "codegen/call/call.h"
#include "codegen/select/trees.h"

typedef struct {
    Selector *s;
    Trees trees;
    Block **blocks; // for those of the SSA form
    // By value. A phi is copied from a register of its own, which its predecessors fill.
    Reg *incoming;
    const SsaValue **feeds; // a phi that it is an operand of
    int *arrival_numbers;   // by block: its place among its successor's predecessors
} Lowerer;

// Leaves outlive the trees that they are in.
static void set_leaf(Lowerer *l, const SsaValue *value, const IrExpr *leaf) {
    Arena *arena = l->trees.arena;
    l->trees.leaves[value->id] =
        leaf->op == IR_CONST ? ir_const(arena, leaf->bits, leaf->value)
                             : ir_var(arena, arena_copy(arena, leaf->var, sizeof *leaf->var));
}

static Reg define(Lowerer *l, const SsaValue *value) {
    Reg reg = new_register(l->s);
    set_leaf(l, value, tree_register(l->s, reg));
    return reg;
}

static const IrExpr *held(Lowerer *l, const SsaValue *value) {
    return tree_of(&l->trees, value);
}

static void lower_entry(Lowerer *l, const SsaFunction *function) {
    size_t count = function->signature.parameters.count;
    Reg *parameters = memset(NEW_ARRAY(l->s->arena, Reg, count + 1), -1, count * sizeof(Reg));
    for (SsaValue **item = function->blocks.items[0]->values.items; (*item)->kind == SSA_PARAMETER;
         item++)
        parameters[(*item)->index] = define(l, *item);
    select_entry(l->s, parameters);
}

// The leaf of its tree that a value most likely replaces: one that meets it at the phi.
static Reg replaced_by(const Lowerer *l, const SsaValue *value, const SsaValue *phi) {
    Reg found = REG_NONE;
    for (int i = 0; phi && found == REG_NONE && i < value->operand_count; i++) {
        const SsaValue *operand = value->operands[i];
        const IrExpr *leaf = l->trees.leaves[operand->id];
        if (leaf && leaf->op == IR_VAR && (operand == phi || l->feeds[operand->id] == phi))
            found = leaf->var->index;
        else if (l->trees.depths[operand->id] && operand->kind == SSA_OPERATION)
            found = replaced_by(l, operand, phi);
    }
    return found;
}

static void lower_computation(Lowerer *l, const SsaValue *value) {
    if (l->trees.depths[value->id])
        return;
    if (value->kind == SSA_LOAD && may_reach_device(value)) {
        select_device_load(l->s, address_of(&l->trees, value), value->access, define(l, value));
        return;
    }
    const IrExpr *tree = definition_of(&l->trees, value);
    if (tree->op == IR_CONST || tree->op == IR_VAR) {
        set_leaf(l, value, tree);
        return;
    }
    l->s->preferred = replaced_by(l, value, l->feeds[value->id]);
    select_into(l->s, tree, define(l, value));
    l->s->preferred = REG_NONE;
}

static void lower_store(Lowerer *l, const SsaValue *store) {
    const IrExpr *address = address_of(&l->trees, store), *value = held(l, store->operands[0]);
    if (may_reach_device(store))
        select_device_store(l->s, address, value, store->access.bits);
    else
        select_store(l->s, address, value, store->access.bits);
}

// The values after a call are its results.
static void lower_call(Lowerer *l, SsaValue *const *values) {
    const SsaValue *call = *values++;
    const IrExpr **arguments = NEW_ARRAY(l->s->arena, const IrExpr *, call->operand_count);
    for (int i = ssa_callee(call) != NULL; i < call->operand_count; i++)
        arguments[i] = held(l, call->operands[i]);
    size_t count = call->signature->results.count;
    Reg *results = memset(NEW_ARRAY(l->s->arena, Reg, count + 1), -1, count * sizeof(Reg));
    for (; (*values)->kind == SSA_RESULT; values++)
        results[(*values)->index] = define(l, *values);
    select_call(l->s, call, arguments, results);
}

static void lower_host(Lowerer *l, const SsaValue *request) {
    const IrExpr *operand = request->operand_count ? held(l, request->operands[0]) : NULL;
    select_request(l->s, request->service, operand, request->bits ? define(l, request) : REG_NONE);
}

static void lower_jump(Lowerer *l, const SsaBlock *from) {
    const SsaBlock *to = from->successors.items[0];
    for (SsaValue **phi = to->values.items; (*phi)->kind == SSA_PHI; phi++)
        select_into(l->s, held(l, (*phi)->operands[l->arrival_numbers[from->index]]),
                    l->incoming[(*phi)->id]);
    end_block(l->s, l->blocks[to->index], NULL);
}

static void lower_switch(Lowerer *l, const SsaBlock *block, const SsaValue *exit) {
    Selector *s = l->s;
    JumpTable *table = NEW(s->compiler->arena, JumpTable);
    EACH (item, *exit->cases)
        PUSH(s->compiler->arena, table->entries, item->successor);
    select_dispatch(s, table, held(l, exit->operands[0]));
    EACH (successor, block->successors)
        add_successor(s, l->blocks[(*successor)->index]);
}

static void lower_return(Lowerer *l, const SsaValue *exit) {
    const IrExpr **results = NEW_ARRAY(l->s->arena, const IrExpr *, exit->operand_count);
    for (int i = 0; i < exit->operand_count; i++)
        results[i] = held(l, exit->operands[i]);
    select_return(l->s, results);
}

static void lower_stack_value(Lowerer *l, const SsaValue *value) {
    const IrExpr *operand = value->operand_count ? held(l, value->operands[0]) : NULL;
    select_stack_value(l->s, value, operand, value->bits ? define(l, value) : REG_NONE);
}

static void lower_value(Lowerer *l, const SsaBlock *block, SsaValue *const *item) {
    const SsaValue *value = *item;
    Selector *s = l->s;
    s->span = value->span;
    switch (value->kind) {
    case SSA_PARAMETER:
    case SSA_UNREACHABLE: break;
    case SSA_UNNAMED:
    case SSA_RESERVE:
    case SSA_GET_STACK:
    case SSA_SET_STACK: lower_stack_value(l, value); break;
    case SSA_PHI: add_step(s, copy_step(define(l, value), l->incoming[value->id], s->span)); break;
    case SSA_STORE: lower_store(l, value); break;
    case SSA_CALL: lower_call(l, item); break;
    case SSA_RESULT: break;
    case SSA_HOST: lower_host(l, value); break;
    case SSA_JUMP: lower_jump(l, block); break;
    case SSA_BRANCH:
        select_branch(s, test_of(&l->trees, value->operands[0]),
                      l->blocks[block->successors.items[0]->index],
                      l->blocks[block->successors.items[1]->index]);
        break;
    case SSA_SWITCH: lower_switch(l, block, value); break;
    case SSA_RETURN: lower_return(l, value); break;
    case SSA_HALT: select_halt(l->s, held(l, value->operands[0])); break;
    default: lower_computation(l, value); break;
    }
}

static void prepare_block(Lowerer *l, const SsaBlock *block) {
    l->blocks[block->index] = new_block(l->s);
    l->blocks[block->index]->is_rare = block->is_rare;
    for (size_t i = 0; i < block->predecessors.count; i++)
        if (block->predecessors.items[i]->successors.count == 1)
            l->arrival_numbers[block->predecessors.items[i]->index] = (int)i;
    for (SsaValue **phi = block->values.items; (*phi)->kind == SSA_PHI; phi++) {
        l->incoming[(*phi)->id] = new_register(l->s);
        for (int i = 0; i < (*phi)->operand_count; i++) {
            const SsaValue **fed = &l->feeds[(*phi)->operands[i]->id];
            if (!*fed || (*fed)->block->loop_depth <= block->loop_depth)
                *fed = *phi;
        }
    }
}

// Gives the routine the steps of the blocks from `*kept` on, and frees all else that they took.
static void keep_steps(Selector *s, size_t *kept) {
    for (; *kept < s->routine->blocks.count; ++*kept)
        UNSHARE(s->routine->arena, s->routine->blocks.items[*kept]->steps);
    arena_reset(s->arena);
}

void lower_function(Compiler *c, Routine *routine, const SsaFunction *function) {
    enum { BLOCKS_AT_A_TIME = 256 };
    Arena *scratch = arena_child(routine->arena);
    Selector s = selector_for(c, routine);
    s.arena = scratch;
    Lowerer l = {&s,
                 trees_plan(&s, function),
                 NEW_ARRAY(scratch, Block *, function->blocks.count),
                 NEW_ARRAY(scratch, Reg, function->value_count),
                 NEW_ARRAY(scratch, const SsaValue *, function->value_count),
                 NEW_ARRAY(scratch, int, function->blocks.count)};
    EACH (block, function->blocks)
        prepare_block(&l, *block);
    s.arena = arena_child(scratch);
    size_t kept = 0;
    EACH (block, function->blocks) {
        if (routine->blocks.count - kept >= BLOCKS_AT_A_TIME)
            keep_steps(&s, &kept);
        start_block(&s, l.blocks[(*block)->index]);
        if (!(*block)->index)
            lower_entry(&l, function);
        EACH (value, (*block)->values)
            lower_value(&l, *block, value);
    }
    keep_steps(&s, &kept);
    arena_free(scratch);
}
