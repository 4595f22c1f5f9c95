// Walks a function's SSA form, and selects instructions for each value and effect.
#include "codegen/trees.h"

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
    return tree_of(&l->trees, value, extension_in_register(value->bits));
}

static void lower_parameter(Lowerer *l, const SsaValue *value) {
    int on_stack = value->parameter - argument_registers(l->s->compiler);
    Reg reg = define(l, value);
    if (on_stack < 0)
        add_step(l->s, copy_step(reg, value->parameter, value->span));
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
    const SsaValue *value = store->operands[0];
    int bits = access_for(l->s->compiler, value->bits, store->span).bits;
    const IrExpr *address =
        address_of(&l->trees, store, store->global ? NULL : store->operands[1], bits);
    select_store(l->s, address,
                 bits == value->bits ? tree_of(&l->trees, value, ANY_BITS) : held(l, value), bits);
}

static void lower_call(Lowerer *l, const SsaValue *call) {
    const IrExpr **arguments = NEW_ARRAY(l->s->arena, const IrExpr *, call->operand_count);
    for (int i = 0; i < call->operand_count; i++)
        arguments[i] = held(l, call->operands[i]);
    select_call(l->s, call->callee, arguments, call->use_count ? define(l, call) : REG_NONE);
}

// Hands an unsigned value to the host with one of `rules`, if any is wide enough.
static bool try_request(Lowerer *l, const Rules *rules, const SsaValue *value) {
    Match best = {0};
    EACH (rule, *rules) {
        int room = (*rule)->bits - (*rule)->prints_sign;
        const IrExpr *tree =
            tree_of(&l->trees, value, (*rule)->bits > value->bits ? ZERO_BITS : ANY_BITS);
        if (room >= value->bits)
            best = cheaper(best, match_use(l->s, *rule, tree));
    }
    if (best.rule)
        select_match(l->s, &best, REG_NONE);
    return best.rule;
}

static void lower_host(Lowerer *l, const SsaValue *request) {
    Selector *s = l->s;
    if (request->service == IR_PUT_BYTE) {
        if (!try_request(l, &s->target->byte_writers, request->operands[0]))
            report_lack(s->compiler, s->span,
                        "prints a register with `print` or `put`, itself or by "
                        "storing it to a device");
    } else if (request->service != IR_PRINT_UNSIGNED) {
        report_lack(s->compiler, s->span, "the compiler can use for input or signed output");
    } else if (!try_request(l, &s->target->printers, request->operands[0])) {
        const IrExpr *number = tree_of(&l->trees, request->operands[0], ZERO_BITS);
        select_call(s, print_helper(s->compiler, request->operands[0]->bits, s->span), &number,
                    REG_NONE);
    }
}

static void lower_jump(Lowerer *l, const SsaBlock *from) {
    const SsaBlock *to = from->successors[0];
    for (SsaValue **phi = to->values.items; (*phi)->kind == SSA_PHI; phi++)
        select_into(l->s, held(l, (*phi)->operands[l->arrival_numbers[from->index]]),
                    l->incoming[(*phi)->id]);
    end_block(l->s, l->blocks[to->index], NULL);
}

static void lower_return(Lowerer *l, const SsaValue *exit) {
    if (exit->operand_count)
        select_into(l->s, held(l, exit->operands[0]), 0);
    add_step(l->s, (Step){STEP_RETURN, .leading_reads = (uint8_t)exit->operand_count});
}

static void lower_value(Lowerer *l, const SsaBlock *block, const SsaValue *value) {
    Selector *s = l->s;
    s->span = value->span;
    switch (value->kind) {
    case SSA_PARAMETER: lower_parameter(l, value); break;
    case SSA_PHI: add_step(s, copy_step(define(l, value), l->incoming[value->id], s->span)); break;
    case SSA_STORE: lower_store(l, value); break;
    case SSA_CALL: lower_call(l, value); break;
    case SSA_HOST: lower_host(l, value); break;
    case SSA_JUMP: lower_jump(l, block); break;
    case SSA_BRANCH:
        select_branch(s, test_of(&l->trees, value->operands[0]),
                      l->blocks[block->successors[0]->index],
                      l->blocks[block->successors[1]->index]);
        break;
    case SSA_RETURN: lower_return(l, value); break;
    case SSA_HALT:
        if (!try_request(l, &s->target->halts, value->operands[0]))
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
        if (!block->predecessors.items[i]->successors[1])
            l->arrival_numbers[block->predecessors.items[i]->index] = (int)i;
    for (SsaValue **phi = block->values.items; (*phi)->kind == SSA_PHI; phi++) {
        l->incoming[(*phi)->id] = new_register(l->s);
        for (int i = 0; i < (*phi)->operand_count; i++)
            l->feeds[(*phi)->operands[i]->id] = *phi;
    }
}

// Whether a word holds each of the function's values.
static bool check_widths(Compiler *c, const SsaFunction *function) {
    EACH (block, function->blocks)
        EACH (value, (*block)->values)
            for (int i = 0; i < (*value)->operand_count; i++)
                if (!fits_word(c, (*value)->operands[i]->bits, (*value)->span))
                    return false;
    return true;
}

void lower_function(Compiler *c, Routine *routine, const SsaFunction *function) {
    if (!check_widths(c, function))
        return;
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
            lower_value(&l, *block, *value);
    }
}
