// Calls, from both sides. Each leaf is a parameter or a result of its own.
#include "llvm/translator.h"

enum { MOST_RESULT_BITS = 64 }; // more go to an address, which the caller gives first

static bool returns_in_memory(Translator *t, LLVMTypeRef type) {
    uint64_t bits = 0;
    EACH (leaf, shape_of(t, type)->leaves)
        bits += round_up((uint64_t)leaf->bits, (uint64_t)t->address_bits);
    return bits > MOST_RESULT_BITS;
}

static SsaExtension extension_of(LLVMValueRef holder, LLVMAttributeIndex index) {
    return attribute_of(holder, index, "signext")   ? SSA_SIGN_BITS
           : attribute_of(holder, index, "zeroext") ? SSA_ZERO_BITS
                                                    : SSA_ANY_BITS;
}

static SsaPort port_for(Translator *t, LLVMValueRef holder, LLVMAttributeIndex index, int bits) {
    return (SsaPort){bits, .extension =
                               bits < t->address_bits ? extension_of(holder, index) : SSA_ANY_BITS};
}

static SsaPorts result_ports(Translator *t, LLVMValueRef holder, LLVMTypeRef type) {
    SsaPorts ports = {0};
    if (!returns_in_memory(t, type))
        EACH (leaf, shape_of(t, type)->leaves)
            PUSH(t->arena, ports, port_for(t, holder, LLVMAttributeReturnIndex, leaf->bits));
    return ports;
}

void translate_parameters(Translator *t, LLVMValueRef function) {
    LLVMTypeRef type = LLVMGlobalGetValueType(function), result = LLVMGetReturnType(type);
    SsaSignature *signature = &t->b->function->signature;
    signature->is_variadic = LLVMIsFunctionVarArg(type);
    signature->results = result_ports(t, function, result);
    t->result_address =
        returns_in_memory(t, result) ? ssa_parameter(t->b, (SsaPort){t->address_bits}) : NULL;
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        SsaValues leaves = {0};
        EACH (leaf, shape_of(t, LLVMTypeOf(parameter))->leaves)
            PUSH(t->scratch, leaves, ssa_parameter(t->b, port_for(t, function, i + 1, leaf->bits)));
        set_leaves(t, parameter, leaves);
    }
}

void translate_return(Translator *t, LLVMValueRef instruction) {
    SsaValues leaves = {0};
    if (LLVMGetNumOperands(instruction))
        leaves = operand_leaves(t, instruction, 0);
    if (t->result_address) {
        LLVMTypeRef type = operand_type(instruction, 0);
        store_leaves(t, type, leaves, t->result_address, natural_access(t, type));
    }
    ssa_return(t->b, leaves.items);
}

SsaValue *call_library(Translator *t, const char *name, int result_bits, ...) {
    SsaSignature signature = {0};
    SsaValues arguments = {0};
    va_list values;
    va_start(values, result_bits);
    for (SsaValue *argument; (argument = va_arg(values, SsaValue *));) {
        PUSH(t->scratch, arguments, argument);
        PUSH(t->arena, signature.parameters, (SsaPort){argument->bits});
    }
    va_end(values);
    if (result_bits)
        PUSH(t->arena, signature.results, (SsaPort){result_bits});
    // The module may have its own, and one that is weak must stay so.
    LLVMValueRef own = LLVMGetNamedFunction(t->input, name);
    SsaSymbol *symbol = own && LLVMGetLinkage(own) != LLVMInternalLinkage
                            ? symbol_for(t, own)
                            : ssa_symbol(t->module, text_copy(t->arena, text_of(name)), SSA_PUBLIC);
    SsaValue *result = NULL;
    ssa_call(t->b, ssa_address(t->b->function, t->address_bits, symbol, 0), &signature,
             arguments.items, &result);
    return result;
}

// An argument that LLVM passes `byval` is the address of a copy.
static SsaValues argument_leaves(Translator *t, LLVMValueRef call, unsigned index) {
    LLVMAttributeRef by_value = attribute_of(call, index + 1, "byval");
    if (!by_value)
        return operand_leaves(t, call, index);
    LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
    LLVMAttributeRef stated = attribute_of(call, index + 1, "align");
    uint64_t size = LLVMABISizeOfType(t->layout, type);
    uint64_t alignment =
        stated ? LLVMGetEnumAttributeValue(stated) : LLVMABIAlignmentOfType(t->layout, type);
    SsaValue *copy = new_slot(t, size, alignment);
    fill_memory(t, "memcpy", copy, operand(t, call, index), number(t, t->address_bits, size),
                (SsaAccess){.alignment = stated ? (uint16_t)alignment : 1});
    return one_leaf(t, copy);
}

static SsaValues call_function(Translator *t, LLVMValueRef call) {
    LLVMTypeRef type = LLVMGetCalledFunctionType(call), result = LLVMTypeOf(call);
    SsaSignature signature = {.results = result_ports(t, call, result),
                              .is_variadic = LLVMIsFunctionVarArg(type)};
    SsaValues arguments = {0};
    SsaValue *room = NULL;
    if (returns_in_memory(t, result)) {
        room =
            new_slot(t, LLVMABISizeOfType(t->layout, result), natural_access(t, result).alignment);
        PUSH(t->scratch, arguments, room);
        PUSH(t->arena, signature.parameters, (SsaPort){room->bits});
    }
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        SsaValues leaves = argument_leaves(t, call, i);
        EACH (leaf, leaves) {
            PUSH(t->scratch, arguments, *leaf);
            PUSH(t->arena, signature.parameters, port_for(t, call, i + 1, (*leaf)->bits));
            signature.unnamed_count += i >= LLVMCountParamTypes(type);
        }
    }
    size_t count = signature.results.count;
    SsaValues results = {NEW_ARRAY(t->scratch, SsaValue *, count), count, count};
    ssa_call(t->b, leaves_of(t, LLVMGetCalledValue(call)).items[0], &signature, arguments.items,
             results.items);
    t->b->function->calls_setjmp |=
        !!attribute_of(call, LLVMAttributeFunctionIndex, "returns_twice");
    t->b->block->is_rare |=
        t->b->block->index && attribute_of(call, LLVMAttributeFunctionIndex, "cold");
    return room ? load_leaves(t, result, room, natural_access(t, result)) : results;
}

// The runtime's host.h and corewright.h declare these. False for any other function.
static bool ask_host(Translator *t, LLVMValueRef call, Text name, SsaValues *results) {
    LLVMTypeKind result = LLVMGetTypeKind(LLVMTypeOf(call));
    bool takes_number = LLVMGetNumArgOperands(call) == 1 && result == LLVMVoidTypeKind &&
                        LLVMGetTypeKind(operand_type(call, 0)) == LLVMIntegerTypeKind;
    if (takes_number && text_is(name, "__corewright_put")) {
        ssa_add(t->b, SSA_HOST, 0, resized(t, operand(t, call, 0), 8), NULL)->service = IR_PUT_BYTE;
    } else if (takes_number && text_is(name, "__corewright_print")) {
        ssa_add(t->b, SSA_HOST, 0, operand(t, call, 0), NULL)->service = IR_PRINT_UNSIGNED;
    } else if (takes_number && text_is(name, "__corewright_halt")) {
        ssa_add(t->b, SSA_HALT, 0, operand(t, call, 0), NULL);
    } else if (result == LLVMIntegerTypeKind && text_is(name, "__corewright_get")) {
        *results = one_leaf(t, ssa_add(t->b, SSA_HOST, lane_bits(t, LLVMTypeOf(call)), NULL, NULL));
        results->items[0]->service = IR_GET_BYTE;
    } else {
        return false;
    }
    return true;
}

SsaValues translate_call(Translator *t, LLVMValueRef call) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    SsaValues results = {0};
    if (LLVMIsAInlineAsm(callee))
        return translate_assembly(t, call, callee);
    if (!LLVMIsAFunction(callee) || !LLVMIsDeclaration(callee))
        return call_function(t, call);
    if (strncmp(name_of(callee).start, "llvm.", strlen("llvm.")) == 0)
        return translate_intrinsic(t, call, callee);
    return ask_host(t, call, name_of(callee), &results) ? results : call_function(t, call);
}

// A `va_list` points at the next argument. This follows what clang writes out for RISC-V.
SsaValues translate_va_arg(Translator *t, LLVMValueRef instruction) {
    uint64_t unit = (uint64_t)t->address_bits / 8;
    SsaAccess access = {t->address_bits, .alignment = (uint16_t)unit};
    SsaValue *list = operand(t, instruction, 0);
    SsaValue *next = ssa_load(t->b, t->address_bits, list, access);
    SsaValues leaves = {0};
    EACH (leaf, shape_of(t, LLVMTypeOf(instruction))->leaves) {
        uint64_t spare = t->address_bits == 32 && leaf->bits > 32 ? 7 : 0;
        next = with(t, IR_AND, with(t, IR_ADD, next, spare), ~spare);
        SsaAccess whole = access;
        whole.bits = (int)round_up((uint64_t)leaf->bits, unit * 8);
        PUSH(t->scratch, leaves, resized(t, ssa_load(t->b, whole.bits, next, whole), leaf->bits));
        next = with(t, IR_ADD, next, (uint64_t)whole.bits / 8);
    }
    ssa_store(t->b, next, list, access);
    return leaves;
}
