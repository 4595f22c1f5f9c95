// Conversions between the program's pointers and the machine's addresses.
#include "ir/cells/packer.h"

SsaValue *cell_of_pointer(Packer *p, SsaValue *pointer) {
    SsaValue *cell = ssa_with_constant(p->b, IR_LSHR, pointer, (uint64_t)p->packing.shift);
    return ssa_resize(p->b, cell, p->packing.address_bits, false);
}

SsaValue *pointer_to_cell(Packer *p, SsaValue *cell) {
    SsaValue *number = ssa_resize(p->b, cell, p->pointer_bits, false);
    return ssa_with_constant(p->b, IR_SHL, number, (uint64_t)p->packing.shift);
}

SsaValue *cell_of_object(Packer *p, const SsaValue *address) {
    SsaFunction *function = p->b->function;
    return address->kind == SSA_SLOT
               ? ssa_slot_address(function, p->packing.address_bits, address->slot, 0)
               : ssa_address(function, p->packing.address_bits, address->symbol, 0);
}

SsaValue *with_pointers(Packer *p, SsaValue *operand) {
    operand = ssa_current(operand);
    if (!ssa_is_address(operand))
        return operand;
    if (operand->kind == SSA_SLOT)
        p->is_pointed_at[operand->slot->index] = true;
    SsaValue *start = cell_of_object(p, operand);
    start = operand->kind == SSA_ADDRESS && is_code(operand->symbol)
                ? ssa_resize(p->b, start, p->pointer_bits, false)
                : pointer_to_cell(p, start);
    SsaValue *pointer = ssa_with_constant(p->b, IR_ADD, start, (uint64_t)operand->offset);
    return ssa_resize(p->b, pointer, operand->bits, false);
}
