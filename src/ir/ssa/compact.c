// Passes scatter a function over memory. Once it outgrows the caches, each later pass waits for
// memory at every value, unless they lie in the order in which it meets them.
#include "ir/ssa.h"

enum { SHARED_BITS = 8 };

typedef struct {
    Arena *arena;
    int value_count;
    SsaValue *shared[1 << SHARED_BITS]; // the latest constants and addresses, hashed
} Mover;

static void *copy_pointers(Mover *m, const void *items, size_t count) {
    return count ? arena_copy(m->arena, items, count * sizeof(void *)) : NULL;
}

// The old value is left with its copy as its replacement.
static SsaValue *move_value(Mover *m, SsaValue *old) {
    size_t inside = old->kind == SSA_PHI ? 0 : (size_t)old->operand_count;
    SsaValue *value = arena_alloc(m->arena, sizeof *value + inside * sizeof(SsaValue *));
    *value = *old;
    value->id = m->value_count++;
    value->operands = inside ? memcpy(value + 1, old->operands, inside * sizeof(SsaValue *))
                             : copy_pointers(m, old->operands, (size_t)old->operand_count);
    return old->replacement = value;
}

static SsaValue *moved_operand(Mover *m, SsaValue *old) {
    if (old->replacement)
        return old->replacement;
    SsaValue **shared = &m->shared[ssa_hash_operand(old) >> (64 - SHARED_BITS)];
    if (!*shared || !ssa_same(*shared, old))
        *shared = move_value(m, old);
    return *shared;
}

static void move_operands(Mover *m, SsaValue *value) {
    for (int i = 0; i < value->operand_count; i++)
        value->operands[i] = moved_operand(m, value->operands[i]);
}

// Only a phi can use a value that has not been moved yet.
static void move_values(Mover *m, SsaBlock *block) {
    block->values.items = copy_pointers(m, block->values.items, block->values.count);
    block->values.capacity = block->values.count;
    EACH (item, block->values) {
        *item = move_value(m, *item);
        (*item)->block = block;
        if ((*item)->kind != SSA_PHI)
            move_operands(m, *item);
    }
}

static void move_edges(Mover *m, SsaBlocks *edges, SsaBlock *blocks) {
    UNSHARE(m->arena, *edges);
    EACH (edge, *edges)
        *edge = &blocks[(*edge)->index];
}

// The blocks lie apart from their values, since many passes look only at them.
void ssa_compact(SsaFunction *function) {
    Mover m = {arena_child(function->arena)};
    size_t count = function->blocks.count;
    SsaBlock *blocks = NEW_ARRAY(m.arena, SsaBlock, count);
    for (size_t i = 0; i < count; i++) {
        blocks[i] = *function->blocks.items[i];
        function->blocks.items[i] = &blocks[i];
        move_edges(&m, &blocks[i].predecessors, blocks);
        move_edges(&m, &blocks[i].successors, blocks);
    }
    for (size_t i = 0; i < count; i++)
        move_values(&m, &blocks[i]);
    for (size_t i = 0; i < count; i++)
        EACH_PHI (phi, &blocks[i])
            move_operands(&m, *phi);
    if (function->compacted)
        arena_free(function->compacted);
    function->compacted = m.arena;
    function->value_count = function->compacted_count = m.value_count;
}
