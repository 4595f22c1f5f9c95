// Plain pointers to the misaligned members of packed structures. C leaves their use undefined, but
// programs from x86 have them, and some machines would silently take the word next door. So a
// module that makes such a pointer is not believed about the alignment of what pointers point at.
#include "llvm/translator.h"

static bool is_element_address(LLVMValueRef value) {
    return LLVMIsAGetElementPtrInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

static bool is_object(LLVMValueRef value) {
    return LLVMIsAGlobalVariable(value) || LLVMIsAAllocaInst(value);
}

// Adds how far an element's address lies from its base. False if that is not constant.
static bool add_distance(Translator *t, LLVMValueRef address, uint64_t *offset) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(address); i++) {
        LLVMValueRef given = LLVMGetOperand(address, i);
        if (!LLVMIsAConstantInt(given) ||
            LLVMGetTypeKind(LLVMTypeOf(given)) != LLVMIntegerTypeKind ||
            LLVMGetIntTypeWidth(LLVMTypeOf(given)) > 64)
            return false;
        uint64_t index = (uint64_t)LLVMConstIntGetSExtValue(given);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            *offset += LLVMOffsetOfElement(t->layout, type, (unsigned)index);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)index);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            *offset += index * LLVMABISizeOfType(t->layout, type);
        }
    }
    return true;
}

// What the number or pointer that starts at `offset` would like; 1 if none starts there.
static unsigned alignment_at(Translator *t, LLVMTypeRef type, uint64_t offset) {
    if (!LLVMTypeIsSized(type) || offset >= LLVMABISizeOfType(t->layout, type))
        return 1;
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
        type = LLVMGetElementType(type);
        return alignment_at(t, type, offset % LLVMABISizeOfType(t->layout, type));
    }
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return offset ? 1 : natural_access(t, type).alignment;
    unsigned index = LLVMElementAtOffset(t->layout, type, offset);
    return alignment_at(t, LLVMStructGetTypeAtIndex(type, index),
                        offset - LLVMOffsetOfElement(t->layout, type, index));
}

// Whether the use may take the address to be aligned. An access says how it is.
static bool relies_on(LLVMValueRef user, LLVMValueRef address, uint64_t alignment) {
    if (LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address))
        return LLVMGetAlignment(user) > alignment;
    return !LLVMIsAIntrinsicInst(user) && !LLVMIsAICmpInst(user);
}

static bool has_packed_part(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return has_packed_part(LLVMGetElementType(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return false;
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        if (has_packed_part(LLVMStructGetTypeAtIndex(type, i)))
            return true;
    return LLVMIsPackedStruct(type);
}

// A member that lies well within its object needs only the object aligned, which this sees to.
static bool strays(Translator *t, LLVMValueRef object, LLVMTypeRef type, LLVMValueRef address,
                   uint64_t offset) {
    unsigned wanted = alignment_at(t, type, offset);
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        uint64_t further = offset, sum = offset | MAX(LLVMGetAlignment(object), 1);
        if (is_element_address(user)) {
            if (add_distance(t, user, &further) && strays(t, object, type, user, further))
                return true;
        } else if (sum % wanted && relies_on(user, address, sum & -sum)) {
            if (offset % wanted)
                return true;
            LLVMSetAlignment(object, wanted);
        }
    }
    return false;
}

static void survey_object(Translator *t, LLVMValueRef object, LLVMTypeRef type) {
    if (has_packed_part(type) && strays(t, object, type, object, 0))
        t->has_stray_pointers = true;
}

void survey_packed_objects(Translator *t) {
    for (LLVMValueRef g = LLVMGetFirstGlobal(t->input); g; g = LLVMGetNextGlobal(g))
        if (!LLVMIsDeclaration(g) && !LLVMGetSection(g))
            survey_object(t, g, LLVMGlobalGetValueType(g));
    for (LLVMValueRef f = LLVMGetFirstFunction(t->input); f; f = LLVMGetNextFunction(f)) {
        LLVMBasicBlockRef entry = LLVMGetFirstBasicBlock(f);
        LLVMValueRef value = entry ? LLVMGetFirstInstruction(entry) : NULL;
        for (; value; value = LLVMGetNextInstruction(value))
            if (LLVMIsAAllocaInst(value))
                survey_object(t, value, LLVMGetAllocatedType(value));
    }
}

uint16_t believed_alignment(Translator *t, LLVMValueRef address, uint64_t stated,
                            bool is_volatile) {
    uint64_t sum = MIN(stated, MAX_LLVM_ALIGNMENT);
    if (!t->has_stray_pointers)
        return (uint16_t)sum;
    uint64_t offset = 0;
    while (is_element_address(address) && add_distance(t, address, &offset))
        address = LLVMGetOperand(address, 0);
    if (is_object(address))
        sum |= offset | MAX(LLVMGetAlignment(address), 1);
    else if (!is_volatile) // a device must see the whole access
        sum = 1;
    return (uint16_t)(sum & -sum);
}
