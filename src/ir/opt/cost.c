// What values cost, and what they risk.
#include "ir/opt/pass.h"

int opt_size_of(const SsaValue *value) {
    switch (value->kind) {
    case SSA_PARAMETER:
    case SSA_PHI:
    case SSA_RESULT:
    case SSA_JUMP:
    case SSA_UNREACHABLE: return 0;
    case SSA_OPERATION: return value->op == IR_SELECT ? 2 : value->op != IR_TRUNC;
    case SSA_CALL: return value->operand_count;
    case SSA_SWITCH: return 1 + (int)value->cases->count;
    default: return 1;
    }
}

int opt_block_size(const SsaBlock *block) {
    int size = 0;
    EACH (value, block->values)
        size += opt_size_of(*value);
    return size;
}

bool opt_is_harmless(const SsaValue *value) {
    if (value->kind != SSA_OPERATION)
        return false;
    if (!ir_is_division(value->op))
        return true;
    const SsaValue *divisor = value->operands[1];
    return divisor->kind == SSA_CONSTANT && divisor->constant &&
           divisor->constant != bit_mask(divisor->bits);
}

bool opt_is_free_offset(const Optimizer *o, const SsaValue *value) {
    int64_t least = o->traits->least_offset, greatest = o->traits->greatest_offset;
    if ((value->kind != SSA_CONSTANT && value->kind != SSA_ADDRESS) || value->bits > IR_MAX_BITS)
        return false;
    if ((uint64_t)greatest - (uint64_t)least >= bit_mask(value->bits))
        return true;
    if (value->kind == SSA_ADDRESS)
        return false;
    int64_t offset = sign_extend(value->constant, value->bits);
    return least <= offset && offset <= greatest;
}
