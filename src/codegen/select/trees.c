#include "codegen/select/trees.h"

#include "codegen/call/call.h"

// Rules are small, so deeper trees would only take longer to cover.
enum { MAX_TREE_DEPTH = 5 };

Trees trees_plan(Selector *s, const SsaFunction *function) {
    Trees t = {s, NEW_ARRAY(s->arena, const IrExpr *, function->value_count),
               NEW_ARRAY(s->arena, uint8_t, function->value_count)};
    // A value is not put off past an effect, which could change it or lengthen its operands' lives.
    int *stretches = NEW_ARRAY(s->arena, int, function->value_count), stretch = 1;
    uint8_t *depths = NEW_ARRAY(s->arena, uint8_t, function->value_count);
    EACH (block, function->blocks)
        EACH (item, (*block)->values) {
            const SsaValue *user = *item;
            depths[user->id] = 1;
            for (int i = 0; i < user->operand_count && user->kind != SSA_PHI; i++) {
                int id = user->operands[i]->id;
                if (stretches[id] != stretch || user->operands[i]->use_count > 1 ||
                    depths[id] >= MAX_TREE_DEPTH)
                    continue;
                t.depths[id] = depths[id];
                depths[user->id] = MAX(depths[user->id], depths[id] + 1);
            }
            if (user->kind == SSA_OPERATION || user->kind == SSA_LOAD)
                stretches[user->id] = stretch;
            stretch += ssa_has_effect(user);
        }
    return t;
}

static const IrExpr *load(Trees *t, const SsaValue *value) {
    Selector *s = t->selector;
    SsaAccess access = value->access;
    const IrExpr *address = tree_of(t, value->operands[0]);
    const IrExpr *trial =
        tree_load(s, tree_register(s, FIRST_VIRTUAL), access.bits, access.is_signed);
    if (access.bits == value->bits || match_value(s, trial, FIRST_VIRTUAL).rule)
        return tree_load(s, address, access.bits, access.is_signed);
    const IrExpr *other = select_once(s, tree_load(s, address, access.bits, !access.is_signed));
    if (!access.is_signed)
        return ir_binary(s->arena, IR_AND, other, tree_constant(s, bit_mask(access.bits)));
    const IrExpr *narrow = CLONE(s->arena, IrExpr, IR_TRUNC, access.bits, .operands = {other});
    return CLONE(s->arena, IrExpr, IR_SEXT, value->bits, .operands = {narrow});
}

static bool is_logic(const SsaValue *value) {
    return value->kind == SSA_OPERATION && value->bits == 1 && value->op != IR_XOR;
}

static const IrExpr *logic(Trees *t, const SsaValue *value) {
    Arena *arena = t->selector->arena;
    const SsaValue *a = value->operands[0];
    if (value->op == IR_NOT)
        return ir_unary(arena, IR_NOT, test_of(t, a));
    const SsaValue *b = value->operands[1];
    if (!ir_ops[value->op].is_test)
        return ir_binary(arena, value->op, test_of(t, a), test_of(t, b));
    return ir_binary(arena, value->op, tree_of(t, a), tree_of(t, b));
}

const IrExpr *definition_of(Trees *t, const SsaValue *value) {
    Selector *s = t->selector;
    SsaValue *const *operands = value->operands;
    if (value->kind == SSA_LOAD)
        return load(t, value);
    if (is_logic(value))
        return ir_resize(s->arena, logic(t, value), s->target->word_bits, false);
    if (value->op == IR_SELECT)
        return ir_select(s->arena, test_of(t, operands[0]), tree_of(t, operands[1]),
                         tree_of(t, operands[2]));
    const SsaValue *up = operands[0];
    if (value->op == IR_ASHR && ssa_is_operation(up, IR_SHL) && t->depths[up->id] &&
        operands[1]->kind == SSA_CONSTANT && ssa_same(operands[1], up->operands[1])) {
        const IrExpr *low =
            CLONE(s->arena, IrExpr, IR_TRUNC, value->bits - (int)operands[1]->constant,
                  .operands = {tree_of(t, up->operands[0])});
        return CLONE(s->arena, IrExpr, IR_SEXT, value->bits, .operands = {low});
    }
    const IrExpr *a = tree_of(t, operands[0]);
    if (value->operand_count == 1)
        return value->op == IR_ZEXT ? a : ir_unary(s->arena, value->op, a);
    return ir_binary(s->arena, value->op, a, tree_of(t, operands[1]));
}

const IrExpr *tree_of(Trees *t, const SsaValue *value) {
    Selector *s = t->selector;
    uint64_t address;
    if (value->kind == SSA_ADDRESS && !known_address(s->compiler, value->symbol, &address))
        report_lack(s->compiler, s->span, "the compiler can use to load an address");
    if (value->kind == SSA_ADDRESS)
        return tree_constant(s, address + (uint64_t)value->offset);
    if (value->kind == SSA_SLOT)
        return tree_slot(s, value->slot, value->offset);
    if (ssa_is_placeless(value))
        return tree_constant(s, value->constant);
    return t->depths[value->id] ? definition_of(t, value) : t->leaves[value->id];
}

const IrExpr *test_of(Trees *t, const SsaValue *value) {
    if (t->depths[value->id] && is_logic(value))
        return logic(t, value);
    return ir_is_nonzero(t->selector->arena, tree_of(t, value));
}
