// Arithmetic, conversions, and the parts of aggregates and vectors.
#include "llvm/translator.h"

static const IrOp integer_ops[] = {
    [LLVMAdd] = IR_ADD,   [LLVMSub] = IR_SUB,   [LLVMMul] = IR_MUL,   [LLVMUDiv] = IR_UDIV,
    [LLVMSDiv] = IR_SDIV, [LLVMURem] = IR_UREM, [LLVMSRem] = IR_SREM, [LLVMShl] = IR_SHL,
    [LLVMLShr] = IR_LSHR, [LLVMAShr] = IR_ASHR, [LLVMAnd] = IR_AND,   [LLVMOr] = IR_OR,
    [LLVMXor] = IR_XOR,
};

static SsaValue *compare(Translator *t, LLVMIntPredicate predicate, SsaValue *x, SsaValue *y) {
    static const struct {
        IrOp op;
        bool swaps;
    } tests[] = {
        [LLVMIntEQ] = {IR_EQ},         [LLVMIntNE] = {IR_NE},         [LLVMIntULT] = {IR_ULT},
        [LLVMIntULE] = {IR_ULE},       [LLVMIntSLT] = {IR_SLT},       [LLVMIntSLE] = {IR_SLE},
        [LLVMIntUGT] = {IR_ULT, true}, [LLVMIntUGE] = {IR_ULE, true}, [LLVMIntSGT] = {IR_SLT, true},
        [LLVMIntSGE] = {IR_SLE, true},
    };
    IrOp op = tests[predicate].op;
    return tests[predicate].swaps ? apply(t, op, y, x) : apply(t, op, x, y);
}

static SsaValue *translate_lane(Translator *t, LLVMValueRef user, LLVMOpcode opcode,
                                const Lane *lane) {
    if (opcode < COUNT(integer_ops) && integer_ops[opcode])
        return apply(t, integer_ops[opcode], lane->x, lane->y);
    switch (opcode) {
    case LLVMICmp: return compare(t, LLVMGetICmpPredicate(user), lane->x, lane->y);
    case LLVMFCmp: return float_comparison(t, LLVMGetFCmpPredicate(user), lane);
    case LLVMSelect: return ssa_select(t->b, lane->x, lane->y, lane->z);
    case LLVMFreeze: return lane->x->kind == SSA_UNDEFINED ? number(t, lane->x->bits, 0) : lane->x;
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMPtrToInt:
    case LLVMPtrToAddr:
    case LLVMIntToPtr:
    case LLVMAddrSpaceCast:
        return ssa_resize(t->b, lane->x, lane_bits(t, lane->to), opcode == LLVMSExt);
    default: return float_operation(t, opcode, lane);
    }
}

static SsaValues translate_lanes(Translator *t, LLVMValueRef user, LLVMOpcode opcode) {
    SsaValues operands[3] = {0}, results = {0};
    for (int i = 0; i < MIN(LLVMGetNumOperands(user), (int)COUNT(operands)); i++)
        operands[i] = operand_leaves(t, user, (unsigned)i);
    Lane lane = {NULL, lane_type(operand_type(user, 0)), lane_type(LLVMTypeOf(user))};
    for (size_t i = 0, count = shape_of(t, LLVMTypeOf(user))->leaves.count; i < count; i++) {
        pick_lane(&lane, operands, i);
        PUSH(t->scratch, results, translate_lane(t, user, opcode, &lane));
    }
    return results;
}

// The number of the first leaf of the member that `extractvalue` or `insertvalue` names.
static size_t first_leaf(Translator *t, LLVMValueRef user) {
    LLVMTypeRef type = operand_type(user, 0);
    size_t first = 0;
    for (unsigned level = 0; level < LLVMGetNumIndices(user); level++) {
        unsigned index = LLVMGetIndices(user)[level];
        if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
            type = LLVMGetElementType(type);
            first += index * shape_of(t, type)->leaves.count;
            continue;
        }
        for (unsigned i = 0; i < index; i++)
            first += shape_of(t, LLVMStructGetTypeAtIndex(type, i))->leaves.count;
        type = LLVMStructGetTypeAtIndex(type, index);
    }
    return first;
}

static SsaValues slice(Translator *t, SsaValues whole, size_t first, size_t count) {
    SsaValues part = {0};
    for (size_t i = 0; i < count; i++)
        PUSH(t->scratch, part, whole.items[first + i]);
    return part;
}

static SsaValues insert_member(Translator *t, LLVMValueRef user) {
    SsaValues old = operand_leaves(t, user, 0), member = operand_leaves(t, user, 1);
    SsaValues leaves = slice(t, old, 0, old.count);
    size_t place = first_leaf(t, user);
    EACH (leaf, member)
        leaves.items[place++] = *leaf;
    return leaves;
}

static SsaValue *if_index_is(Translator *t, SsaValue *index, size_t lane, SsaValue *yes,
                             SsaValue *no) {
    return lane > bit_mask(index->bits) ? no
                                        : ssa_select(t->b, with(t, IR_EQ, index, lane), yes, no);
}

static SsaValue *extract_lane(Translator *t, LLVMValueRef user) {
    SsaValues lanes = operand_leaves(t, user, 0);
    SsaValue *index = operand(t, user, 1), *result = lanes.items[0];
    for (size_t i = 1; i < lanes.count; i++)
        result = if_index_is(t, index, i, lanes.items[i], result);
    return result;
}

static SsaValues insert_lane(Translator *t, LLVMValueRef user) {
    SsaValues old = operand_leaves(t, user, 0), lanes = {0};
    SsaValue *value = operand(t, user, 1), *index = operand(t, user, 2);
    for (size_t i = 0; i < old.count; i++)
        PUSH(t->scratch, lanes, if_index_is(t, index, i, value, old.items[i]));
    return lanes;
}

static SsaValues shuffle(Translator *t, LLVMValueRef user) {
    if (!LLVMIsAInstruction(user))
        refuse(t, "this kind of constant is not supported");
    SsaValues sides[] = {operand_leaves(t, user, 0), operand_leaves(t, user, 1)}, lanes = {0};
    int count = (int)sides[0].count;
    for (unsigned i = 0; i < LLVMGetNumMaskElements(user); i++) {
        int index = LLVMGetMaskValue(user, i);
        PUSH(t->scratch, lanes,
             index < 0 ? undefined(t, sides[0].items[0]->bits)
                       : sides[index / count].items[index % count]);
    }
    return lanes;
}

SsaValues translate_operation(Translator *t, LLVMValueRef user, LLVMOpcode opcode) {
    switch (opcode) {
    case LLVMCall: return translate_call(t, user);
    case LLVMVAArg: return translate_va_arg(t, user);
    case LLVMAlloca: return one_leaf(t, translate_alloca(t, user));
    case LLVMGetElementPtr: return translate_element_address(t, user);
    case LLVMLoad:
    case LLVMStore:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return translate_access(t, user, opcode);
    case LLVMFence: call_library(t, SSA_BARRIER_NAME, 0, NULL); return (SsaValues){0};
    case LLVMBitCast:
        return regroup(t, operand_leaves(t, user, 0), shape_of(t, LLVMTypeOf(user))->leaves.count,
                       lane_bits(t, LLVMTypeOf(user)));
    case LLVMExtractValue:
        return slice(t, operand_leaves(t, user, 0), first_leaf(t, user),
                     shape_of(t, LLVMTypeOf(user))->leaves.count);
    case LLVMInsertValue: return insert_member(t, user);
    case LLVMExtractElement: return one_leaf(t, extract_lane(t, user));
    case LLVMInsertElement: return insert_lane(t, user);
    case LLVMShuffleVector: return shuffle(t, user);
    case LLVMCallBr: refuse(t, "inline assembly (`asm goto`) is not supported");
    case LLVMInvoke:
    case LLVMResume:
    case LLVMLandingPad:
    case LLVMCleanupRet:
    case LLVMCatchRet:
    case LLVMCatchPad:
    case LLVMCleanupPad:
    case LLVMCatchSwitch: refuse(t, "exceptions are not supported; compile without unwinding");
    default: return translate_lanes(t, user, opcode);
    }
}
