// The leaves of LLVM's values. Those of a constant are made anew at each use.
#include "llvm/translator.h"

SsaValues one_leaf(Translator *t, SsaValue *leaf) {
    return (SsaValues){arena_copy(t->scratch, &leaf, sizeof(SsaValue *)), 1, 1};
}

void set_leaves(Translator *t, LLVMValueRef value, SsaValues leaves) {
    map_put_pointer(t->scratch, &t->values, value, arena_copy(t->scratch, &leaves, sizeof leaves));
}

uint64_t constant_bits(Translator *t, LLVMValueRef constant, int low) {
    LLVMContextRef context = LLVMGetModuleContext(t->input);
    int bits = lane_bits(t, LLVMTypeOf(constant));
    if (LLVMIsAConstantFP(constant))
        constant = LLVMConstBitCast(constant, LLVMIntTypeInContext(context, (unsigned)bits));
    if (bits > 64) {
        LLVMValueRef count = LLVMConstInt(LLVMTypeOf(constant), (unsigned)low, false);
        constant = LLVMConstTrunc(LLVMBuildLShr(t->calculator, constant, count, ""),
                                  LLVMInt64TypeInContext(context));
    }
    return LLVMConstIntGetZExtValue(constant);
}

static SsaValue *number_for(Translator *t, LLVMValueRef constant) {
    int bits = lane_bits(t, LLVMTypeOf(constant));
    SsaValue *sum = number(t, bits, constant_bits(t, constant, 0));
    for (int low = 64; low < bits; low += 64) {
        SsaValue *part = number(t, bits, constant_bits(t, constant, low));
        sum = apply(t, IR_OR, sum, with(t, IR_SHL, part, (uint64_t)low));
    }
    return sum;
}

uint64_t label_number(Translator *t, LLVMBasicBlockRef block) {
    if (!map_get_pointer(&t->labels, block))
        map_put_pointer(t->arena, &t->labels, block,
                        CLONE(t->arena, uint64_t, t->labels.count + 1));
    return *(uint64_t *)map_get_pointer(&t->labels, block);
}

static SsaValue *address_of(Translator *t, LLVMValueRef global) {
    if (LLVMIsAGlobalVariable(global) && LLVMIsThreadLocal(global))
        refuse(t, "`%.*s` is thread-local, but there are no threads; make it a plain variable",
               TEXT_ARGS(name_of(global)));
    return ssa_address(t->b->function, lane_bits(t, LLVMTypeOf(global)), symbol_for(t, global), 0);
}

static SsaValues uniform_leaves(Translator *t, LLVMValueRef constant) {
    SsaValues leaves = {0};
    EACH (leaf, shape_of(t, LLVMTypeOf(constant))->leaves)
        PUSH(t->scratch, leaves,
             LLVMIsUndef(constant) ? undefined(t, leaf->bits) : number(t, leaf->bits, 0));
    return leaves;
}

static SsaValues element_leaves(Translator *t, LLVMValueRef constant) {
    size_t count = shape_of(t, LLVMTypeOf(constant))->leaves.count;
    SsaValues leaves = {0};
    for (unsigned i = 0; leaves.count < count; i++) {
        LLVMValueRef element = LLVMGetAggregateElement(constant, i);
        if (!element)
            refuse(t, "this kind of constant is not supported");
        SsaValues part = leaves_of(t, element);
        EACH (leaf, part)
            PUSH(t->scratch, leaves, *leaf);
    }
    return leaves;
}

SsaValues leaves_of(Translator *t, LLVMValueRef value) {
    if (!LLVMIsConstant(value)) {
        const SsaValues *known = map_get_pointer(&t->values, value);
        if (!known)
            refuse(t, "this kind of operand is not supported");
        return *known;
    }
    if (LLVMIsUndef(value) || LLVMIsNull(value))
        return uniform_leaves(t, value);
    if (LLVMIsAGlobalValue(value))
        return one_leaf(t, address_of(t, value));
    if (LLVMIsAConstantExpr(value))
        return translate_operation(t, value, LLVMGetConstOpcode(value));
    if (LLVMIsABlockAddress(value))
        return one_leaf(
            t, number(t, t->address_bits, label_number(t, LLVMGetBlockAddressBasicBlock(value))));
    bool is_number = LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value);
    if (is_number && LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMVectorTypeKind)
        return one_leaf(t, number_for(t, value));
    return element_leaves(t, value);
}
