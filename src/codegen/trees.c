#include "codegen/trees.h"

#include <assert.h>

// Rules are small, so deeper trees would only take longer to cover.
enum { MAX_TREE_DEPTH = 5 };

// A tree, and the Extensions that it has.
typedef struct {
    const IrExpr *tree;
    unsigned extensions;
} Word;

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

const IrExpr *extend(Selector *s, const IrExpr *word, int bits, Extension wanted) {
    if (wanted == ANY_BITS || bits == word->bits)
        return word;
    if (wanted == ZERO_BITS)
        return ir_binary(s->arena, IR_AND, word, tree_constant(s, bit_mask(bits)));
    if (word->op == IR_CONST)
        return tree_constant(s, (uint64_t)sign_extend(word->value, bits));
    const IrExpr *narrow = CLONE(s->arena, IrExpr, IR_TRUNC, bits, .operands = {word});
    return CLONE(s->arena, IrExpr, IR_SEXT, word->bits, .operands = {narrow});
}

static const IrExpr *with_extension(Trees *t, Word word, int bits, Extension wanted) {
    return word.extensions & wanted ? word.tree : extend(t->selector, word.tree, bits, wanted);
}

const IrExpr *address_of(Trees *t, const SsaValue *access, const SsaValue *subscript, int bits) {
    Selector *s = t->selector;
    if (!subscript)
        return tree_constant(s, s->compiler->global_addresses[access->global->index]);
    // Within the array, either extension gives the same; registers hold one of them already.
    bool may_look_negative = access->array->count > (uint64_t)1 << (subscript->bits - 1);
    const IrExpr *index = tree_of(t, subscript, may_look_negative ? ZERO_BITS : SIGN_BITS);
    const IrExpr *offset =
        ir_binary(s->arena, IR_MUL, index, tree_constant(s, cells_for(s->target, bits)));
    return ir_binary(s->arena, IR_ADD, offset,
                     tree_constant(s, s->compiler->array_addresses[access->array->index]));
}

// A wider cell holds a value as a register does.
static Word load(Trees *t, const SsaValue *value, Extension wanted) {
    Selector *s = t->selector;
    Access access = access_for(s->compiler, value->bits, s->span);
    const IrExpr *address =
        address_of(t, value, value->global ? NULL : value->operands[0], access.bits);
    bool is_signed = access.can_sign_extend && !(wanted == ZERO_BITS && access.can_zero_extend);
    Word word = {tree_load(s, address, access.bits, is_signed), is_signed ? SIGN_BITS : ZERO_BITS};
    if (access.bits > value->bits)
        word.extensions =
            access.bits == s->target->word_bits ? extension_in_register(value->bits) : ANY_BITS;
    return word;
}

static bool is_logic(const SsaValue *value) {
    IrOp op = value->op;
    return value->kind == SSA_OPERATION &&
           (ir_ops[op].is_test ||
            (value->bits == 1 && (op == IR_NOT || op == IR_AND || op == IR_OR)));
}

static const IrExpr *logic(Trees *t, const SsaValue *value) {
    Arena *arena = t->selector->arena;
    const SsaValue *a = value->operands[0];
    if (value->op == IR_NOT)
        return ir_unary(arena, IR_NOT, test_of(t, a));
    const SsaValue *b = value->operands[1];
    if (!ir_ops[value->op].is_test)
        return ir_binary(arena, value->op, test_of(t, a), test_of(t, b));
    // Extending by the sign keeps the unsigned order too.
    return ir_binary(arena, value->op, tree_of(t, a, SIGN_BITS), tree_of(t, b, SIGN_BITS));
}

static Word arithmetic(Trees *t, const SsaValue *value) {
    Arena *arena = t->selector->arena;
    IrOp op = value->op;
    bool is_unsigned = op == IR_LSHR || op == IR_UDIV || op == IR_UREM;
    bool is_signed = op == IR_ASHR || op == IR_SDIV || op == IR_SREM;
    Extension needed = is_unsigned ? ZERO_BITS : is_signed ? SIGN_BITS : ANY_BITS;
    const IrExpr *a = tree_of(t, value->operands[0], needed);
    if (value->operand_count == 1)
        return (Word){ir_unary(arena, op, a)};
    bool is_shift = op == IR_SHL || op == IR_LSHR || op == IR_ASHR;
    const IrExpr *b = tree_of(t, value->operands[1], is_shift ? ZERO_BITS : needed);
    return (Word){ir_binary(arena, op, a, b), op == IR_SDIV ? ANY_BITS : needed};
}

static Word compute(Trees *t, const SsaValue *value, Extension wanted) {
    Selector *s = t->selector;
    if (value->kind == SSA_LOAD)
        return load(t, value, wanted);
    // Only semantics have these, which would not mean the same in a wider word.
    assert(value->op != IR_UMULH && value->op != IR_SMULH && value->op != IR_ADD_OVERFLOWS &&
           value->op != IR_SUB_OVERFLOWS);
    if (is_logic(value))
        return (Word){ir_resize(s->arena, logic(t, value), s->target->word_bits, false), ZERO_BITS};
    SsaValue *const *operands = value->operands;
    switch (value->op) {
    case IR_ZEXT: return (Word){tree_of(t, operands[0], ZERO_BITS), ZERO_BITS | SIGN_BITS};
    case IR_SEXT: return (Word){tree_of(t, operands[0], SIGN_BITS), SIGN_BITS};
    case IR_TRUNC: return (Word){tree_of(t, operands[0], ANY_BITS)};
    case IR_SELECT:
        return (Word){ir_select(s->arena, test_of(t, operands[0]), tree_of(t, operands[1], wanted),
                                tree_of(t, operands[2], wanted)),
                      wanted};
    default: return arithmetic(t, value);
    }
}

const IrExpr *tree_of(Trees *t, const SsaValue *value, Extension wanted) {
    Word word = {t->leaves[value->id], extension_in_register(value->bits)};
    if (value->kind == SSA_CONSTANT) {
        word = (Word){tree_constant(t->selector, value->constant), ZERO_BITS};
        wanted = wanted ? wanted : extension_in_register(value->bits); // -1 is a small number
    } else if (t->depths[value->id]) {
        word = compute(t, value, wanted);
    }
    return with_extension(t, word, value->bits, wanted);
}

const IrExpr *test_of(Trees *t, const SsaValue *value) {
    if (t->depths[value->id] && is_logic(value))
        return logic(t, value);
    return ir_is_nonzero(t->selector->arena, tree_of(t, value, ZERO_BITS));
}

const IrExpr *definition_of(Trees *t, const SsaValue *value) {
    Extension wanted = extension_in_register(value->bits);
    return with_extension(t, compute(t, value, wanted), value->bits, wanted);
}
