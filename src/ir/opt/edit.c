// Small edits that several passes make.
#include "base/search.h"
#include "ir/opt/pass.h"

// Compacting costs as much as two passes, and gains nothing while the caches hold the function.
static bool is_scattered(const SsaFunction *function) {
    enum { FEWEST_NEW_VALUES = 8192 };
    int fresh = function->value_count - function->compacted_count;
    return fresh > FEWEST_NEW_VALUES && fresh > function->compacted_count / 8;
}

bool opt_run(const Optimizer *o, Pass *pass) {
    Optimizer own = *o;
    own.arena = arena_child(o->function->arena);
    bool has_changed = pass(&own);
    arena_free(own.arena);
    if (has_changed)
        ssa_tidy(o->function);
    if (has_changed && is_scattered(o->function))
        ssa_compact(o->function);
    return has_changed;
}

Insertion opt_open(SsaFunction *function, SsaBlock *block) {
    Insertion insertion = {{function}};
    insertion.exit = ssa_reopen_block(&insertion.b, block);
    return insertion;
}

void opt_close(Insertion *insertion) {
    ssa_append(&insertion->b, insertion->exit);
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
    ssa_make_jump(ssa_exit(block));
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
    const SsaCase *cases = exit->cases->items;
    size_t at = COUNT_WHILE(i, exit->cases->count, cases[i].value < operand);
    return at < exit->cases->count && cases[at].value == operand ? (size_t)cases[at].successor : 0;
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
