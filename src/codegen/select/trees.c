#include "codegen/select/trees.h"

#include "codegen/call/call.h"
#include "codegen/select/address.h"
#include "codegen/select/compare.h"

// Rules are small, so deeper trees would only take longer to cover.
enum { MAX_TREE_DEPTH = 5 };

bool may_reach_device(const SsaValue *access) {
    SsaKind address = ssa_address_of(access)->kind;
    return address == SSA_CONSTANT ||
           (access->access.is_volatile && address != SSA_ADDRESS && address != SSA_SLOT);
}

// A value is not put off past an effect, which could change it or lengthen its operands' lives.
static void fold_single_uses(Trees *t, const SsaFunction *function) {
    Arena *arena = t->selector->arena;
    int *stretches = NEW_ARRAY(arena, int, function->value_count), stretch = 1;
    uint8_t *depths = NEW_ARRAY(arena, uint8_t, function->value_count);
    EACH (block, function->blocks)
        EACH (item, (*block)->values) {
            const SsaValue *user = *item;
            depths[user->id] = 1;
            for (int i = 0; i < user->operand_count && user->kind != SSA_PHI; i++) {
                int id = user->operands[i]->id;
                if (stretches[id] != stretch || user->operands[i]->use_count > 1 ||
                    depths[id] >= MAX_TREE_DEPTH)
                    continue;
                t->depths[id] = depths[id];
                depths[user->id] = MAX(depths[user->id], depths[id] + 1);
            }
            if (user->kind == SSA_OPERATION || (user->kind == SSA_LOAD && !may_reach_device(user)))
                stretches[user->id] = stretch;
            stretch += ssa_has_effect(user);
        }
}

// To compare again at each branch or choice is no dearer than to test a truth value.
static void fold_comparisons(Trees *t, const SsaFunction *function) {
    int *tests = NEW_ARRAY(t->selector->arena, int, function->value_count);
    EACH (block, function->blocks)
        EACH (item, (*block)->values) {
            if ((*item)->kind != SSA_BRANCH && !ssa_is_operation(*item, IR_SELECT))
                continue;
            const SsaValue *test = (*item)->operands[0];
            if (test->kind != SSA_OPERATION || !ir_is_comparison(test->op) || t->depths[test->id] ||
                ++tests[test->id] < test->use_count)
                continue;
            t->depths[test->id] = 1;
            t->depths[test->operands[0]->id] = t->depths[test->operands[1]->id] = 0;
        }
}

Trees trees_plan(Selector *s, const SsaFunction *function) {
    Trees t = {s, s->arena, NEW_ARRAY(s->arena, const IrExpr *, function->value_count),
               NEW_ARRAY(s->arena, uint8_t, function->value_count)};
    fold_single_uses(&t, function);
    fold_comparisons(&t, function);
    return t;
}

const IrExpr *address_of(Trees *t, const SsaValue *access) {
    return tree_for_access(t->selector, tree_of(t, ssa_address_of(access)));
}

static bool is_logic(const SsaValue *value) {
    return value->kind == SSA_OPERATION && value->bits == 1;
}

static const IrExpr *logic(Trees *t, const SsaValue *value) {
    Arena *arena = t->selector->arena;
    const SsaValue *a = value->operands[0];
    if (value->op == IR_NOT)
        return tree_opposite(t->selector, test_of(t, a));
    const SsaValue *b = value->operands[1];
    if (value->op == IR_XOR)
        return tree_test(t->selector, IR_NE, tree_of(t, a), tree_of(t, b));
    if (!ir_ops[value->op].is_test)
        return ir_binary(arena, value->op, test_of(t, a), test_of(t, b));
    return tree_test(t->selector, value->op, tree_of(t, a), tree_of(t, b));
}

const IrExpr *definition_of(Trees *t, const SsaValue *value) {
    Selector *s = t->selector;
    SsaValue *const *operands = value->operands;
    if (value->kind == SSA_LOAD)
        return tree_load(s, address_of(t, value), value->access.bits, value->access.is_signed);
    if (is_logic(value) && (value->op != IR_XOR || !s->compiler->traits.costs[IR_XOR]))
        return ir_resize(s->arena, logic(t, value), s->target->word_bits, false);
    if (value->op == IR_SELECT)
        return ir_select(s->arena, test_of(t, operands[0]), tree_of(t, operands[1]),
                         tree_of(t, operands[2]));
    const SsaValue *up = operands[0];
    if (value->op == IR_ASHR && ssa_is_operation(up, IR_SHL) && t->depths[up->id] &&
        operands[1]->kind == SSA_CONSTANT && ssa_same(operands[1], up->operands[1]) &&
        operands[1]->constant - 1 < (uint64_t)value->bits - 2)
        return tree_sign_extension(s, tree_of(t, up->operands[0]),
                                   value->bits - (int)operands[1]->constant);
    const IrExpr *a = tree_of(t, operands[0]);
    if (value->operand_count == 1)
        return value->op == IR_ZEXT ? a : ir_unary(s->arena, value->op, a);
    return ir_binary(s->arena, value->op, a, tree_of(t, operands[1]));
}

const IrExpr *tree_of(Trees *t, const SsaValue *value) {
    Selector *s = t->selector;
    if (value->kind == SSA_ADDRESS)
        return tree_address(s, value->symbol, value->offset);
    if (value->kind == SSA_SLOT)
        return tree_slot(s, value->slot, value->offset);
    if (ssa_is_placeless(value))
        return tree_constant(s, value->constant);
    return t->depths[value->id] ? definition_of(t, value) : t->leaves[value->id];
}

const IrExpr *test_of(Trees *t, const SsaValue *value) {
    if (t->depths[value->id] && is_logic(value))
        return logic(t, value);
    return tree_test(t->selector, IR_NE, tree_of(t, value), t->selector->compiler->zero);
}
