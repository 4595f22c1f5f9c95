// Small edits that several passes make.
#include "ir/opt/pass.h"

bool opt_run(const Optimizer *o, Pass *pass) {
    Optimizer own = *o;
    own.arena = arena_child(o->function->arena);
    bool has_changed = pass(&own);
    arena_free(own.arena);
    if (has_changed)
        ssa_tidy(o->function);
    return has_changed;
}

SsaValue *opt_copy_value(SsaFunction *function, const SsaValue *value) {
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

Insertion opt_open(SsaFunction *function, SsaBlock *block) {
    SsaValue *exit = block->values.items[--block->values.count];
    return (Insertion){{function, block, exit->span}, exit};
}

void opt_close(Insertion *insertion) {
    ssa_append(&insertion->b, insertion->exit);
}

SsaValues opt_take_values(Arena *arena, SsaBlock *block) {
    size_t count = block->values.count;
    block->values.count = 0;
    return (SsaValues){arena_copy(arena, block->values.items, sizeof(SsaValue *) * count), count,
                       count};
}

void opt_place_phi(SsaFunction *function, SsaBlock *block, SsaValue *phi) {
    phi->block = block;
    PUSH(function->arena, block->values, phi);
    SsaValue **values = block->values.items;
    memmove(values + 1, values, sizeof *values * (block->values.count - 1));
    values[0] = phi;
}

void opt_keep_successor(SsaBlock *block, size_t kept) {
    for (size_t i = 0; i < block->successors.count; i++)
        if (i != kept)
            ssa_drop_predecessor(block->successors.items[i], block);
    block->successors.items[0] = block->successors.items[kept];
    block->successors.count = 1;
    ssa_exit(block)->kind = SSA_JUMP;
    ssa_exit(block)->operand_count = 0;
}

void opt_replace_successor(SsaBlock *block, const SsaBlock *old, SsaBlock *new_one) {
    EACH (next, block->successors)
        if (*next == old) {
            *next = new_one;
            return;
        }
}

size_t opt_successor_for(const SsaValue *exit, uint64_t operand) {
    if (exit->kind == SSA_BRANCH)
        return !operand;
    size_t low = 0, high = exit->cases->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        SsaCase item = exit->cases->items[middle];
        if (item.value == operand)
            return (size_t)item.successor;
        if (item.value < operand)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

SsaBlock **opt_dominator_order(Arena *arena, const SsaFunction *function, const SsaDominators *d) {
    SsaBlock **order = NEW_ARRAY(arena, SsaBlock *, function->blocks.count);
    EACH (block, function->blocks)
        order[d->order[(*block)->index]] = *block;
    return order;
}

SsaValue *opt_new_variable(const Optimizer *o) {
    SsaSlot *slot = ssa_new_slot(o->function, 0, 1);
    return ssa_slot_address(o->function, o->module->address_bits, slot, 0);
}

SsaValue *opt_read_variable(SsaBuilder *b, SsaValue *variable, int bits) {
    return ssa_load(b, bits, variable, (SsaAccess){bits, .alignment = 1});
}

void opt_write_variable(SsaBuilder *b, SsaValue *variable, SsaValue *value) {
    ssa_store(b, value, variable, (SsaAccess){value->bits, .alignment = 1});
}
