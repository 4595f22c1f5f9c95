#include "ir/ssa/edit.h"

SsaValue *ssa_copy_value(SsaFunction *function, const SsaValue *value) {
    SsaValue *copy = ssa_new_value(function, value->kind, value->bits, value->operand_count);
    SsaValue fresh = *copy;
    *copy = *value;
    copy->id = fresh.id;
    copy->operands = fresh.operands;
    copy->block = NULL;
    for (int i = 0; i < value->operand_count; i++)
        copy->operands[i] = value->operands[i];
    if (value->kind == SSA_SWITCH) {
        copy->cases = NEW(function->arena, SsaCases);
        EACH (item, *value->cases)
            PUSH(function->arena, *copy->cases, *item);
    }
    return copy;
}

SsaValue *ssa_reopen_block(SsaBuilder *b, SsaBlock *block) {
    SsaValue *exit = block->values.items[--block->values.count];
    b->block = block;
    b->span = exit->span;
    return exit;
}

SsaValues ssa_take_values(Arena *arena, SsaBlock *block) {
    size_t count = block->values.count;
    block->values.count = 0;
    return (SsaValues){arena_copy(arena, block->values.items, sizeof(SsaValue *) * count), count,
                       count};
}

void ssa_rewrite_values(SsaBuilder *b, SsaRewrite *rewrite, void *pass) {
    Arena *scratch = arena_child(b->function->arena);
    EACH (block, b->function->blocks) {
        SsaValues values = ssa_take_values(scratch, b->block = *block);
        EACH (item, values) {
            SsaValue *value = *item;
            for (int i = 0; i < value->operand_count; i++)
                value->operands[i] = ssa_current(value->operands[i]);
            b->span = value->span;
            rewrite(pass, value);
        }
    }
    arena_free(scratch);
}
