// Variables and their initial values.
#include "llvm/translator.h"

static SsaDatum datum_for(Translator *t, const SsaValue *value) {
    if (ssa_is_operation(value, IR_ZEXT))
        value = value->operands[0];
    int bits = (int)round_up((uint64_t)value->bits, 8);
    if (value->kind == SSA_ADDRESS)
        return (SsaDatum){0, (uint64_t)value->offset & bit_mask(bits), value->symbol, bits};
    if (value->kind != SSA_CONSTANT && value->kind != SSA_UNDEFINED)
        refuse(t, "an initial value must be a number, or one whole address plus a number");
    return (SsaDatum){.value = value->constant, .bits = MIN(bits, IR_MAX_BITS)};
}

SsaDatum datum_of(Translator *t, LLVMValueRef constant) {
    return datum_for(t, leaves_of(t, constant).items[0]);
}

static void add_datum(Translator *t, SsaData *data, SsaDatum datum, uint64_t offset) {
    datum.offset = offset;
    if (datum.value || datum.symbol)
        PUSH(t->arena, data->initial, datum);
}

static void add_number(Translator *t, SsaData *data, LLVMValueRef constant, uint64_t offset) {
    int bits = (int)round_up((uint64_t)lane_bits(t, LLVMTypeOf(constant)), 8);
    for (int low = 0; low < bits; low += 64)
        add_datum(t, data,
                  (SsaDatum){.value = constant_bits(t, constant, low), .bits = MIN(64, bits - low)},
                  offset + (uint64_t)low / 8);
}

static void add_packed(Translator *t, SsaData *data, LLVMValueRef vector, uint64_t offset) {
    size_t size = LLVMStoreSizeOfType(t->layout, LLVMTypeOf(vector));
    SsaValues bytes = regroup(t, leaves_of(t, vector), size, 8);
    EACH (byte, bytes)
        add_datum(t, data, datum_for(t, *byte), offset++);
}

static uint64_t element_offset(Translator *t, LLVMTypeRef type, unsigned index) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return LLVMOffsetOfElement(t->layout, type, index);
    case LLVMArrayTypeKind: return index * LLVMABISizeOfType(t->layout, LLVMGetElementType(type));
    default: return (uint64_t)index * (uint64_t)lane_bits(t, type) / 8;
    }
}

static void add_constant(Translator *t, SsaData *data, LLVMValueRef constant, uint64_t offset) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    LLVMValueRef element;
    if (LLVMIsUndef(constant) || LLVMIsNull(constant))
        return;
    if (kind == LLVMVectorTypeKind && (lane_bits(t, type) % 8 || LLVMIsAConstantExpr(constant)))
        add_packed(t, data, constant, offset);
    else if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind)
        for (unsigned i = 0; (element = LLVMGetAggregateElement(constant, i)); i++)
            add_constant(t, data, element, offset + element_offset(t, type, i));
    else if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant))
        add_number(t, data, constant, offset);
    else
        add_datum(t, data, datum_of(t, constant), offset);
}

void check_variable(Translator *t, uint64_t size, uint64_t alignment) {
    if (size >> t->address_bits)
        refuse(t, "this variable is larger than all that %d-bit addresses reach", t->address_bits);
    if (alignment > MAX_LLVM_ALIGNMENT)
        refuse(t, "an alignment may be at most %d", MAX_LLVM_ALIGNMENT);
}

void translate_data(Translator *t, LLVMValueRef variable, SsaSymbol *symbol) {
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    uint64_t size = LLVMABISizeOfType(t->layout, type), alignment = LLVMGetAlignment(variable);
    check_variable(t, size, alignment);
    symbol->data =
        CLONE(t->arena, SsaData, size,
              alignment ? alignment : LLVMPreferredAlignmentOfGlobal(t->layout, variable),
              LLVMIsGlobalConstant(variable));
    add_constant(t, symbol->data, LLVMGetInitializer(variable), 0);
}
