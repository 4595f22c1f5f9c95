// Value numbering, with the rules of algebra applied on the way. The walk goes down the dominator
// tree, so a value that does not dominate the present block never will again, and can be forgotten.
#include "ir/opt/algebra.h"

enum { DEEPEST_RULE = 6, NEAR_PROBES = 4, MOST_PROBES = 20 };

static bool commutes(const SsaValue *value) {
    return value->kind == SSA_OPERATION && ir_ops[value->op].commutes;
}

static size_t hash_of(const SsaValue *value) {
    uint64_t hash =
        value->kind == SSA_PHI ? (uint64_t)value->block->index + IR_OP_COUNT : value->op;
    for (int i = 0; i < value->operand_count; i++)
        hash = (commutes(value) ? hash : hash * 31) + ssa_hash_operand(value->operands[i]);
    return (size_t)hash;
}

static bool has_operands(const SsaValue *a, const SsaValue *b, int swap) {
    for (int i = 0; i < a->operand_count; i++)
        if (!ssa_same(a->operands[i], b->operands[i ^ swap]))
            return false;
    return true;
}

static bool is_equivalent(const SsaValue *a, const SsaValue *b) {
    return a->kind == b->kind && a->bits == b->bits &&
           (a->kind == SSA_PHI ? a->block == b->block : a->op == b->op) &&
           (has_operands(a, b, 0) || (commutes(a) && has_operands(a, b, 1)));
}

static size_t newest_operand(const SsaValue *value) {
    int newest = 0;
    for (int i = 0; i < value->operand_count; i++)
        if (!ssa_is_placeless(value->operands[i]))
            newest = MAX(newest, value->operands[i]->id);
    return (size_t)newest;
}

// An earlier value that is the same; or else this one, which is then remembered. The first probes
// go by its operands' numbers, so that the walk passes through the table in order, as caches like.
static SsaValue *number(Simplifier *s, SsaValue *value) {
    size_t hash = hash_of(value), near = newest_operand(value);
    int place = s->dominators.order[s->b.block->index];
    Numbered *vacancy = NULL;
    for (size_t i = 0; i < MOST_PROBES; i++) {
        Numbered *entry = &s->table[((i < NEAR_PROBES ? near : hash) + i) & s->table_mask];
        bool is_available = entry->value && entry->scope_end > place;
        if (is_available && entry->hash == (uint32_t)hash && is_equivalent(entry->value, value)) {
            entry->value->is_subscript &= value->is_subscript;
            return entry->value;
        }
        vacancy = vacancy || is_available ? vacancy : entry;
        if (!entry->value)
            break;
    }
    *(vacancy ? vacancy : &s->table[hash & s->table_mask]) =
        (Numbered){value, (uint32_t)hash, s->dominators.end[s->b.block->index]};
    return value;
}

static int rank(const SsaValue *value) {
    return value->kind == SSA_CONSTANT ? 2 : ssa_is_placeless(value);
}

static SsaValue *rewrite(Simplifier *s, SsaValue *value) {
    SsaValue **operands = value->operands;
    if (commutes(value) && rank(operands[0]) > rank(operands[1])) {
        SsaValue *left = operands[0];
        operands[0] = operands[1];
        operands[1] = left;
    }
    SsaValue *result = ssa_fold(s->b.function, value->op, value->bits, operands);
    if (result || s->depth == DEEPEST_RULE || MAX(value->bits, operands[0]->bits) > IR_MAX_BITS)
        return result;
    s->depth++;
    result = value->op == IR_SELECT      ? rewrite_select(s, value)
             : ir_ops[value->op].is_test ? rewrite_test(s, value)
                                         : rewrite_arithmetic(s, value);
    s->depth--;
    return result;
}

static SsaValue *settle(Simplifier *s, SsaValue *value) {
    value->block = s->b.block;
    SsaValue *result = rewrite(s, value);
    result = result ? result : number(s, value);
    return result == value ? ssa_append(&s->b, value) : result;
}

SsaValue *simplified(Simplifier *s, IrOp op, int bits, SsaValue *a, SsaValue *b, SsaValue *c) {
    SsaValue *value = ssa_new_value(s->b.function, SSA_OPERATION, bits, ir_ops[op].operand_count);
    SsaValue *const operands[] = {a, b, c};
    value->op = op;
    for (int i = 0; i < MIN(value->operand_count, 3); i++)
        value->operands[i] = operands[i];
    return settle(s, value);
}

static SsaValue *settle_phi(Simplifier *s, SsaValue *phi) {
    SsaValue *only = NULL, *undefined = NULL;
    bool has_several = false;
    for (int i = 0; i < phi->operand_count && !has_several; i++) {
        SsaValue *operand = phi->operands[i];
        if (operand->kind == SSA_UNDEFINED) {
            undefined = operand;
        } else if (operand != phi) {
            has_several = only && !ssa_same(only, operand);
            only = operand;
        }
    }
    if (!only)
        return undefined;
    if (!has_several &&
        (ssa_is_placeless(only) ||
         (only->block != phi->block && ssa_dominates(&s->dominators, only->block, phi->block))))
        return only;
    SsaValue *result = number(s, phi);
    return result == phi ? ssa_append(&s->b, phi) : result;
}

static bool drop_negation(SsaBlock *block, SsaValue *branch) {
    if (!ssa_is_operation(branch->operands[0], IR_NOT))
        return false;
    branch->operands[0] = branch->operands[0]->operands[0];
    SsaBlock *yes = block->successors.items[0];
    block->successors.items[0] = block->successors.items[1];
    block->successors.items[1] = yes;
    return true;
}

static bool simplify_block(Simplifier *s, SsaBlock *block) {
    bool has_changed = false;
    SsaValues values = ssa_take_values(s->o->arena, block);
    s->b.block = block;
    EACH (item, values) {
        SsaValue *value = *item;
        for (int i = 0; i < value->operand_count; i++)
            value->operands[i] = ssa_current(value->operands[i]);
        s->b.span = value->span;
        SsaValue *result = value->kind == SSA_OPERATION ? settle(s, value)
                           : value->kind == SSA_PHI     ? settle_phi(s, value)
                                                        : ssa_append(&s->b, value);
        if (result != value) {
            value->replacement = result;
            result->use_count += value->use_count;
            has_changed = true;
        }
    }
    return (ssa_exit(block)->kind == SSA_BRANCH && drop_negation(block, ssa_exit(block))) ||
           has_changed;
}

bool opt_simplify(Optimizer *o) {
    SsaFunction *function = o->function;
    size_t count = 0;
    EACH (block, function->blocks)
        count += (*block)->values.count;
    size_t size = (size_t)1 << bits_needed(count + 16);
    Simplifier s = {o,
                    {function},
                    ssa_dominators(o->arena, function),
                    NEW_ARRAY(o->arena, Numbered, size),
                    size - 1};
    SsaBlock **order = opt_dominator_order(o->arena, function, &s.dominators);
    bool has_changed = false;
    for (size_t i = 0; i < function->blocks.count; i++)
        has_changed |= simplify_block(&s, order[i]);
    return has_changed;
}
