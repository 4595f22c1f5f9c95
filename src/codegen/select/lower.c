// Walks a function's SSA form, and selects instructions for each value and effect.
#include "codegen/select/trees.h"

// A loop is taken to run 8 times, down to this depth.
enum { WEIGHTIEST_DEPTH = 6 };

typedef struct {
    Selector *s;
    Trees trees;
    Block **blocks; // for those of the SSA form
    // By value. A phi is copied from a register of its own, which its predecessors fill.
    Reg *incoming;
    const SsaValue **feeds; // a phi that it is an operand of
    int *arrival_numbers;   // by block: its place among its successor's predecessors
} Lowerer;

static Reg define(Lowerer *l, const SsaValue *value) {
    Reg reg = new_register(l->s);
    l->trees.leaves[value->id] = tree_register(l->s, reg);
    return reg;
}

static const IrExpr *held(Lowerer *l, const SsaValue *value) {
    return tree_of(&l->trees, value);
}

static void lower_parameter(Lowerer *l, const SsaValue *value) {
    int on_stack = value->index - argument_registers(l->s->compiler);
    Reg reg = define(l, value);
    if (on_stack < 0)
        add_step(l->s, copy_step(reg, value->index, value->span));
    else
        add_step(l->s, (Step){STEP_PARAMETER, .writes = 1, .operands = {reg, on_stack}});
}

// The operand that a value most likely replaces: one that meets it at a phi.
static Reg replaced_by(const Lowerer *l, const SsaValue *value) {
    const SsaValue *phi = l->feeds[value->id];
    for (int i = 0; phi && i < value->operand_count; i++) {
        const SsaValue *operand = value->operands[i];
        const IrExpr *leaf = l->trees.leaves[operand->id];
        if (leaf && leaf->op == IR_VAR && (operand == phi || l->feeds[operand->id] == phi))
            return leaf->var->index;
    }
    return REG_NONE;
}

static void lower_computation(Lowerer *l, const SsaValue *value) {
    if (l->trees.depths[value->id])
        return;
    const IrExpr *tree = definition_of(&l->trees, value);
    if (tree->op == IR_CONST || tree->op == IR_VAR) {
        l->trees.leaves[value->id] = tree;
        return;
    }
    l->s->preferred = replaced_by(l, value);
    select_into(l->s, tree, define(l, value));
    l->s->preferred = REG_NONE;
}

static void lower_store(Lowerer *l, const SsaValue *store) {
    const IrExpr *address = held(l, store->operands[1]);
    select_store(l->s, address, held(l, store->operands[0]), store->access.bits);
}

// The values after a call are its results.
static void lower_call(Lowerer *l, SsaValue *const *values) {
    const SsaValue *call = *values++;
    const IrExpr **arguments = NEW_ARRAY(l->s->arena, const IrExpr *, call->operand_count);
    for (int i = 1; i < call->operand_count; i++)
        arguments[i - 1] = held(l, call->operands[i]);
    Reg results[2] = {REG_NONE, REG_NONE};
    for (; (*values)->kind == SSA_RESULT; values++)
        results[(*values)->index] = define(l, *values);
    select_call(l->s, ssa_callee(call)->function, arguments, results);
}

// Hands a value to the host with the cheapest of the rules that take at least `bits`.
static bool try_request(Lowerer *l, const Rules *rules, const SsaValue *value, int bits) {
    Match best = {0};
    EACH (rule, *rules)
        if ((*rule)->bits - (*rule)->prints_sign >= bits)
            best = cheaper(best, match_use(l->s, *rule, held(l, value)));
    if (best.rule)
        select_match(l->s, &best, REG_NONE);
    return best.rule;
}

static void lower_host(Lowerer *l, const SsaValue *request) {
    Selector *s = l->s;
    bool is_byte = request->service == IR_PUT_BYTE;
    if (!is_byte && request->service != IR_PRINT_UNSIGNED)
        report_lack(s->compiler, s->span, "the compiler can use for input or signed output");
    else if (!try_request(l, is_byte ? &s->target->byte_writers : &s->target->printers,
                          request->operands[0],
                          is_byte ? 8 : s->compiler->traits.served_bits[IR_PRINT_UNSIGNED]))
        report_lack(s->compiler, s->span,
                    "prints a register with `print` or `put`, itself or by storing it to a device");
}

static void lower_jump(Lowerer *l, const SsaBlock *from) {
    const SsaBlock *to = from->successors.items[0];
    for (SsaValue **phi = to->values.items; (*phi)->kind == SSA_PHI; phi++)
        select_into(l->s, held(l, (*phi)->operands[l->arrival_numbers[from->index]]),
                    l->incoming[(*phi)->id]);
    end_block(l->s, l->blocks[to->index], NULL);
}

static void lower_return(Lowerer *l, const SsaValue *exit) {
    const IrExpr *results[2];
    for (int i = 0; i < exit->operand_count; i++) {
        results[i] = held(l, exit->operands[i]);
        results[i] = exit->operand_count > 1 ? select_once(l->s, results[i]) : results[i];
    }
    for (int i = 0; i < exit->operand_count; i++) {
        select_into(l->s, results[i], i);
        l->s->occupied |= reg_set(i);
    }
    l->s->occupied = 0;
    add_step(l->s, (Step){STEP_RETURN, .leading_reads = (uint8_t)exit->operand_count});
}

static void lower_value(Lowerer *l, const SsaBlock *block, SsaValue *const *item) {
    const SsaValue *value = *item;
    Selector *s = l->s;
    s->span = value->span;
    switch (value->kind) {
    case SSA_PARAMETER: lower_parameter(l, value); break;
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
    case SSA_RETURN: lower_return(l, value); break;
    case SSA_HALT:
        if (!try_request(l, &s->target->halts, value->operands[0], 0))
            report_lack(s->compiler, s->span,
                        "stops it with `halt`, itself or by storing to a device");
        break;
    default: lower_computation(l, value); break;
    }
}

static void prepare_block(Lowerer *l, const SsaBlock *block) {
    l->blocks[block->index] = new_block(l->s);
    l->blocks[block->index]->weight = (uint64_t)1 << 3 * MIN(block->loop_depth, WEIGHTIEST_DEPTH);
    for (size_t i = 0; i < block->predecessors.count; i++)
        if (block->predecessors.items[i]->successors.count == 1)
            l->arrival_numbers[block->predecessors.items[i]->index] = (int)i;
    for (SsaValue **phi = block->values.items; (*phi)->kind == SSA_PHI; phi++) {
        l->incoming[(*phi)->id] = new_register(l->s);
        for (int i = 0; i < (*phi)->operand_count; i++)
            l->feeds[(*phi)->operands[i]->id] = *phi;
    }
}

void lower_function(Compiler *c, Routine *routine, const SsaFunction *function) {
    Selector s = selector_for(c, routine);
    Lowerer l = {&s,
                 trees_plan(&s, function),
                 NEW_ARRAY(s.arena, Block *, function->blocks.count),
                 NEW_ARRAY(s.arena, Reg, function->value_count),
                 NEW_ARRAY(s.arena, const SsaValue *, function->value_count),
                 NEW_ARRAY(s.arena, int, function->blocks.count)};
    EACH (block, function->blocks)
        prepare_block(&l, *block);
    EACH (block, function->blocks) {
        start_block(&s, l.blocks[(*block)->index]);
        EACH (value, (*block)->values)
            lower_value(&l, *block, value);
    }
}
