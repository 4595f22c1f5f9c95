// Tells the passes on the SSA form what the machine can do.
#include "codegen/select/select.h"

static bool has_access(Selector *s, int bits) {
    const IrExpr *address = tree_register(s, FIRST_VIRTUAL);
    return match_store(s, address, tree_register(s, FIRST_VIRTUAL + 1), bits).rule &&
           (match_value(s, tree_load(s, address, bits, false), FIRST_VIRTUAL).rule ||
            match_value(s, tree_load(s, address, bits, true), FIRST_VIRTUAL).rule);
}

Traits traits_of(Compiler *c) {
    const Target *target = c->target;
    const IrArray *memory = &target->convention->memory->cells;
    Selector s = selector_for(c, &(Routine){.arena = c->arena});
    Traits traits = {target->word_bits, target->register_count, memory->order != ORDER_LITTLE,
                     .needs_alignment = true};
    for (IrOp op = IR_NOT; op < IR_OP_COUNT; op++)
        traits.costs[op] = op < IR_MUL || op > IR_ASHR || has_operation(&s, op);
    for (int bits = memory->bits; bits <= target->word_bits; bits += memory->bits)
        traits.access_widths |= (uint64_t)has_access(&s, bits) << (bits - 1);
    const IrExpr *half =
        tree_operation(&s, IR_LSHR, tree_register(&s, FIRST_VIRTUAL), tree_constant(&s, 1));
    traits.lacks_right_shift = !match_value(&s, half, FIRST_VIRTUAL).rule && !traits.costs[IR_ASHR];
    int *printed = &traits.served_bits[IR_PRINT_UNSIGNED];
    EACH (rule, target->printers)
        *printed = MAX(*printed, (*rule)->bits - (*rule)->prints_sign);
    return traits;
}
