// The leaves of LLVM's types.
#include "llvm/translator.h"

enum { MAX_LEAVES = 1 << 14 };

LLVMTypeRef lane_type(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

int lane_bits(Translator *t, LLVMTypeRef type) {
    type = lane_type(type);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    bool is_float =
        (kind >= LLVMHalfTypeKind && kind <= LLVMPPC_FP128TypeKind) || kind == LLVMBFloatTypeKind;
    if (kind != LLVMIntegerTypeKind && kind != LLVMPointerTypeKind && !is_float) {
        char *spelling = LLVMPrintTypeToString(type);
        const char *name = text_copy(t->scratch, text_of(spelling));
        LLVMDisposeMessage(spelling);
        refuse(t, "values of LLVM's type `%s` are not supported", name);
    }
    unsigned long long bits = LLVMSizeOfTypeInBits(t->layout, type);
    if (bits > SSA_MAX_BITS)
        refuse(t, "this number has %llu bits, but at most %d are supported", bits, SSA_MAX_BITS);
    if (kind == LLVMPointerTypeKind && (int)bits != t->address_bits)
        refuse(t, "this pointer has %llu bits, but addresses have %d", bits, t->address_bits);
    return (int)bits;
}

static void add_part(Translator *t, Shape *shape, LLVMTypeRef type, uint64_t offset) {
    const Shape *part = shape_of(t, type);
    if (shape->leaves.count + part->leaves.count > MAX_LEAVES)
        refuse(t, "a value of more than %d numbers must be kept in memory", MAX_LEAVES);
    shape->is_packed |= part->is_packed;
    EACH (leaf, part->leaves)
        PUSH(t->arena, shape->leaves, (Leaf){leaf->bits, offset + leaf->offset});
}

static void add_elements(Translator *t, Shape *shape, LLVMTypeRef element, uint64_t count,
                         uint64_t stride) {
    for (uint64_t i = 0; i < count && shape_of(t, element)->leaves.count; i++)
        add_part(t, shape, element, i * stride);
}

const Shape *shape_of(Translator *t, LLVMTypeRef type) {
    Shape *shape = map_get_pointer(&t->shapes, type);
    if (shape)
        return shape;
    shape = NEW(t->arena, Shape);
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind: break;
    case LLVMStructTypeKind:
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            add_part(t, shape, LLVMStructGetTypeAtIndex(type, i),
                     LLVMOffsetOfElement(t->layout, type, i));
        break;
    case LLVMArrayTypeKind:
        add_elements(t, shape, LLVMGetElementType(type), LLVMGetArrayLength2(type),
                     LLVMABISizeOfType(t->layout, LLVMGetElementType(type)));
        break;
    case LLVMVectorTypeKind:
        shape->is_packed = lane_bits(t, type) % 8;
        add_elements(t, shape, lane_type(type), LLVMGetVectorSize(type),
                     (uint64_t)lane_bits(t, type) / 8);
        break;
    default: PUSH(t->arena, shape->leaves, (Leaf){lane_bits(t, type)});
    }
    map_put_pointer(t->arena, &t->shapes, type, shape);
    return shape;
}

SsaValues regroup(Translator *t, SsaValues leaves, size_t count, int bits) {
    int old_bits = leaves.items[0]->bits;
    SsaValues groups = {0};
    for (int low = 0; groups.count < count; low += bits) {
        SsaValue *group = NULL;
        for (int i = low / old_bits; i < (int)leaves.count && i * old_bits < low + bits; i++) {
            int distance = i * old_bits - low;
            SsaValue *part = with(t, IR_LSHR, leaves.items[i], (uint64_t)MAX(-distance, 0));
            part = with(t, IR_SHL, resized(t, part, bits), (uint64_t)MAX(distance, 0));
            group = group ? apply(t, IR_OR, group, part) : part;
        }
        PUSH(t->scratch, groups, group);
    }
    return groups;
}
