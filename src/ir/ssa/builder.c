#include "ir/ssa/builder.h"

#include <stdlib.h>

bool ssa_same(const SsaValue *a, const SsaValue *b) {
    if (a == b)
        return true;
    if (a->kind != b->kind || a->bits != b->bits)
        return false;
    switch (a->kind) {
    case SSA_CONSTANT: return a->constant == b->constant;
    case SSA_UNDEFINED: return true;
    case SSA_ADDRESS: return a->symbol == b->symbol && a->offset == b->offset;
    case SSA_SLOT: return a->slot == b->slot && a->offset == b->offset;
    default: return false;
    }
}

SsaValue *ssa_new_value(SsaFunction *function, SsaKind kind, int bits, int operand_count) {
    // A phi's operands lie apart, so that they can grow.
    int inside = kind == SSA_PHI ? 0 : operand_count;
    SsaValue *value =
        arena_alloc(function->arena, sizeof(SsaValue) + sizeof(SsaValue *) * (size_t)inside);
    value->kind = kind;
    value->bits = bits;
    value->id = function->value_count++;
    value->operand_count = operand_count;
    if (operand_count)
        value->operands = inside ? (SsaValue **)(value + 1)
                                 : NEW_ARRAY(function->arena, SsaValue *, operand_count);
    return value;
}

SsaValue *ssa_constant(SsaFunction *function, int bits, uint64_t value) {
    SsaValue *constant = ssa_new_value(function, SSA_CONSTANT, bits, 0);
    constant->constant = value & bit_mask(bits);
    return constant;
}

SsaValue *ssa_address(SsaFunction *function, int bits, SsaSymbol *symbol, int64_t offset) {
    SsaValue *address = ssa_new_value(function, SSA_ADDRESS, bits, 0);
    address->symbol = symbol;
    address->offset = sign_extend((uint64_t)offset, bits);
    return address;
}

SsaValue *ssa_slot_address(SsaFunction *function, int bits, SsaSlot *slot, int64_t offset) {
    SsaValue *address = ssa_new_value(function, SSA_SLOT, bits, 0);
    address->slot = slot;
    address->offset = sign_extend((uint64_t)offset, bits);
    return address;
}

SsaSlot *ssa_new_slot(SsaFunction *function, uint64_t size, uint64_t alignment) {
    SsaSlot *slot = CLONE(function->arena, SsaSlot, size, alignment, (int)function->slots.count);
    PUSH(function->arena, function->slots, slot);
    return slot;
}

static SsaValue *moved_address(SsaFunction *function, const SsaValue *address, uint64_t distance) {
    int64_t offset = (int64_t)((uint64_t)address->offset + distance);
    return address->kind == SSA_SLOT
               ? ssa_slot_address(function, address->bits, address->slot, offset)
               : ssa_address(function, address->bits, address->symbol, offset);
}

static SsaValue *fold_with_constant(SsaFunction *function, IrOp op, SsaValue *a, SsaValue *b) {
    uint64_t number = b->constant;
    bool is_ones = a->bits <= IR_MAX_BITS && number == bit_mask(a->bits);
    switch (op) {
    case IR_ADD:
    case IR_SUB:
        if (number && ssa_is_address(a))
            return moved_address(function, a, op == IR_ADD ? number : -number);
        return number ? NULL : a;
    case IR_XOR:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return number ? NULL : a;
    case IR_OR: return !number ? a : is_ones ? b : NULL;
    case IR_AND: return !number ? b : is_ones ? a : NULL;
    case IR_MUL: return !number ? b : number == 1 ? a : NULL;
    case IR_UMULH: return number <= 1 ? ssa_constant(function, a->bits, 0) : NULL;
    case IR_UDIV: return number == 1 ? a : NULL;
    case IR_ULT: return number ? NULL : ssa_constant(function, 1, 0);
    default: return NULL;
    }
}

SsaValue *ssa_fold(SsaFunction *function, IrOp op, int bits, SsaValue *const operands[]) {
    SsaValue *a = operands[0], *b = ir_ops[op].operand_count > 1 ? operands[1] : a;
    if (op == IR_SELECT)
        return a->kind == SSA_CONSTANT    ? operands[a->constant ? 1 : 2]
               : ssa_same(b, operands[2]) ? b
                                          : NULL;
    if (a->kind == SSA_CONSTANT && b->kind == SSA_CONSTANT && MAX(bits, a->bits) <= IR_MAX_BITS)
        return ssa_constant(function, bits, ir_apply(op, bits, a->bits, a->constant, b->constant));
    if (ssa_is_constant(a, 0) && ir_is_shift(op))
        return a;
    if (b->kind == SSA_CONSTANT)
        return fold_with_constant(function, op, a, b);
    return a->kind == SSA_CONSTANT && ir_ops[op].commutes ? fold_with_constant(function, op, b, a)
                                                          : NULL;
}

SsaValue *ssa_append(SsaBuilder *b, SsaValue *value) {
    value->block = b->block;
    if (!value->span.offset)
        value->span = b->span;
    PUSH(b->function->arena, b->block->values, value);
    return value;
}

SsaValue *ssa_add(SsaBuilder *b, SsaKind kind, int bits, SsaValue *first, SsaValue *second) {
    SsaValue *value = ssa_new_value(b->function, kind, bits, (first != NULL) + (second != NULL));
    if (first)
        value->operands[0] = first;
    if (second)
        value->operands[first != NULL] = second;
    return ssa_append(b, value);
}

SsaValue *ssa_operation(SsaBuilder *b, IrOp op, int bits, SsaValue *const operands[]) {
    SsaValue *value = ssa_fold(b->function, op, bits, operands);
    if (value)
        return value;
    value = ssa_new_value(b->function, SSA_OPERATION, bits, ir_ops[op].operand_count);
    value->op = op;
    bool swaps = ir_ops[op].commutes && operands[0]->kind == SSA_CONSTANT;
    for (int i = 0; i < value->operand_count; i++)
        value->operands[i] = operands[i ^ swaps];
    return ssa_append(b, value);
}

SsaValue *ssa_unary(SsaBuilder *b, IrOp op, SsaValue *operand) {
    return ssa_operation(b, op, operand->bits, (SsaValue *[3]){operand});
}

SsaValue *ssa_binary(SsaBuilder *b, IrOp op, SsaValue *left, SsaValue *right) {
    return ssa_operation(b, op, ir_ops[op].is_test ? 1 : left->bits, (SsaValue *[3]){left, right});
}

SsaValue *ssa_with_constant(SsaBuilder *b, IrOp op, SsaValue *left, uint64_t right) {
    return ssa_binary(b, op, left, ssa_constant(b->function, left->bits, right));
}

SsaValue *ssa_select(SsaBuilder *b, SsaValue *test, SsaValue *yes, SsaValue *no) {
    return ssa_operation(b, IR_SELECT, yes->bits, (SsaValue *[]){test, yes, no});
}

SsaValue *ssa_resize(SsaBuilder *b, SsaValue *operand, int bits, bool is_signed) {
    IrOp op = bits < operand->bits ? IR_TRUNC : is_signed ? IR_SEXT : IR_ZEXT;
    return bits == operand->bits ? operand : ssa_operation(b, op, bits, (SsaValue *[3]){operand});
}

SsaValue *ssa_load(SsaBuilder *b, int bits, SsaValue *address, SsaAccess access) {
    SsaValue *load = ssa_add(b, SSA_LOAD, bits, address, NULL);
    load->access = access;
    return load;
}

void ssa_store(SsaBuilder *b, SsaValue *value, SsaValue *address, SsaAccess access) {
    ssa_add(b, SSA_STORE, 0, value, address)->access = access;
}

SsaValue *ssa_parameter(SsaBuilder *b, SsaPort port) {
    SsaPorts *parameters = &b->function->signature.parameters;
    SsaValue *parameter = ssa_add(b, SSA_PARAMETER, port.bits, NULL, NULL);
    parameter->index = (int)parameters->count;
    PUSH(b->function->arena, *parameters, port);
    return parameter;
}

SsaValue *ssa_phi(SsaBuilder *b, int bits) {
    SsaValue *phi = ssa_new_value(b->function, SSA_PHI, bits, (int)b->block->predecessors.count);
    SsaValue *undefined = ssa_new_value(b->function, SSA_UNDEFINED, bits, 0);
    for (int i = 0; i < phi->operand_count; i++)
        phi->operands[i] = undefined;
    return ssa_append(b, phi);
}

SsaValue *ssa_call(SsaBuilder *b, SsaValue *callee, const SsaSignature *signature,
                   SsaValue *const arguments[], SsaValue *results[]) {
    SsaValue *call = ssa_new_value(b->function, SSA_CALL, 0, 1 + (int)signature->parameters.count);
    call->signature = arena_copy(b->function->arena, signature, sizeof *signature);
    call->operands[0] = callee;
    for (int i = 1; i < call->operand_count; i++)
        call->operands[i] = arguments[i - 1];
    ssa_append(b, call);
    for (size_t i = 0; results && i < signature->results.count; i++) {
        results[i] = ssa_add(b, SSA_RESULT, signature->results.items[i].bits, call, NULL);
        results[i]->index = (int)i;
    }
    return call;
}

static int by_value(const void *left, const void *right) {
    uint64_t a = ((const SsaCase *)left)->value, b = ((const SsaCase *)right)->value;
    return (a > b) - (a < b);
}

void ssa_sort_cases(SsaCases *cases) {
    qsort(cases->items, cases->count, sizeof *cases->items, by_value);
}

void ssa_jump(SsaBuilder *b, SsaBlock *to) {
    ssa_add(b, SSA_JUMP, 0, NULL, NULL);
    ssa_link(b->function, b->block, to);
}

void ssa_branch(SsaBuilder *b, SsaValue *test, SsaBlock *yes, SsaBlock *no) {
    if (yes == no) {
        ssa_jump(b, yes);
        return;
    }
    ssa_add(b, SSA_BRANCH, 0, test, NULL);
    ssa_link(b->function, b->block, yes);
    ssa_link(b->function, b->block, no);
}

void ssa_return(SsaBuilder *b, SsaValue *const results[]) {
    SsaValue *exit =
        ssa_new_value(b->function, SSA_RETURN, 0, (int)b->function->signature.results.count);
    for (int i = 0; i < exit->operand_count; i++)
        exit->operands[i] = results[i];
    ssa_append(b, exit);
}
