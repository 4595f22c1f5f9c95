// Removes dead values from the SSA form.
#include "ir/ssa.h"

void ssa_remove_dead(Arena *arena, SsaFunction *function) {
    VEC(SsaValue *) pending = {0};
    EACH (block, function->blocks)
        EACH (value, (*block)->values) {
            (*value)->use_count = 0;
            if (ssa_has_effect(*value))
                PUSH(arena, pending, *value);
        }
    while (pending.count) {
        const SsaValue *user = pending.items[--pending.count];
        for (int i = 0; i < user->operand_count; i++) {
            SsaValue *operand = user->operands[i];
            if (operand->kind != SSA_CONSTANT && !operand->use_count++ && !ssa_has_effect(operand))
                PUSH(arena, pending, operand);
        }
    }
    EACH (block, function->blocks) {
        size_t kept = 0;
        EACH (value, (*block)->values)
            if ((*value)->use_count || ssa_has_effect(*value))
                (*block)->values.items[kept++] = *value;
        (*block)->values.count = kept;
    }
}
