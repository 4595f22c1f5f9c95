// Puts a function back in order after a pass has edited it.
#include "ir/ssa.h"

enum { UNREACHED = -1 };

static void drop_unreached_predecessors(SsaBlock *block) {
    size_t kept = 0;
    for (size_t i = 0; i < block->predecessors.count; i++) {
        if (block->predecessors.items[i]->index == UNREACHED)
            continue;
        if (kept != i)
            EACH_PHI (phi, block)
                (*phi)->operands[kept] = (*phi)->operands[i];
        block->predecessors.items[kept++] = block->predecessors.items[i];
    }
    if (kept != block->predecessors.count)
        EACH_PHI (phi, block)
            (*phi)->operand_count = (int)kept;
    block->predecessors.count = kept;
}

// The search takes the last successor first, so that the first comes out first.
static void order_blocks(Arena *scratch, SsaFunction *function) {
    SsaBlocks *blocks = &function->blocks;
    EACH (block, *blocks)
        (*block)->index = UNREACHED;
    // On the path, a block's index counts the successors that are still to visit.
    SsaBlock **path = NEW_ARRAY(scratch, SsaBlock *, blocks->count);
    size_t depth = 0, first = blocks->count;
    path[depth++] = blocks->items[0];
    path[0]->index = (int)path[0]->successors.count;
    while (depth) {
        SsaBlock *block = path[depth - 1];
        SsaBlock *next = block->index ? block->successors.items[--block->index] : NULL;
        if (!next) {
            blocks->items[--first] = path[--depth];
        } else if (next->index == UNREACHED) {
            next->index = (int)next->successors.count;
            path[depth++] = next;
        }
    }
    blocks->count -= first;
    for (size_t i = 0; i < blocks->count; i++) {
        blocks->items[i] = blocks->items[first + i];
        blocks->items[i]->index = (int)i;
    }
    if (first)
        EACH (block, *blocks)
            drop_unreached_predecessors(*block);
}

static bool is_root(const SsaValue *value) {
    return (ssa_has_effect(value) || value->kind == SSA_PARAMETER) && !value->replacement;
}

// Later uses of the replacements on the way then take one step.
static SsaValue *resolve(SsaValue *value) {
    SsaValue *current = ssa_current(value);
    for (SsaValue *next; value != current; value = next) {
        next = value->replacement;
        value->replacement = current;
    }
    return current;
}

typedef struct {
    unsigned uses : 31, is_passed : 1;
} Mark;

// A large function outgrows the caches, so its values are gone through only once: backward, which
// meets users first. Only a loop's phi can give a use to a value that has been passed.
typedef struct {
    Arena *arena;
    Mark *marks;       // by value
    SsaValues revived; // passed as dead
} Counter;

static void count_operands(Counter *c, const SsaValue *user) {
    for (int i = 0; i < user->operand_count; i++) {
        SsaValue *operand = user->operands[i];
        if (operand->replacement)
            operand = user->operands[i] = resolve(operand);
        if (operand->kind == SSA_SLOT)
            operand->slot->index = 0;
        else if (ssa_is_placeless(operand))
            continue;
        else if (!c->marks[operand->id].is_passed)
            c->marks[operand->id].uses++;
        else if (!operand->use_count++ && !is_root(operand))
            PUSH(c->arena, c->revived, operand);
    }
}

// Earlier values mostly lie lower in memory, but the processor does not foresee a walk that way.
static void prefetch_earlier(const SsaValue *value) {
    enum { DISTANCE = 2048, CACHE_LINE = 64 };
    __builtin_prefetch((const char *)value - DISTANCE);
    __builtin_prefetch((const char *)value - DISTANCE - CACHE_LINE);
}

// Whether all its values are live so far.
static bool count_uses(Counter *c, SsaBlock *block) {
    bool are_live = true;
    for (size_t i = block->values.count; i--;) {
        SsaValue *value = block->values.items[i];
        prefetch_earlier(value);
        value->use_count = (int)c->marks[value->id].uses;
        value->block = block;
        c->marks[value->id].is_passed = true;
        if (value->use_count || is_root(value))
            count_operands(c, value);
        else
            are_live = false;
        while (c->revived.count)
            count_operands(c, c->revived.items[--c->revived.count]);
    }
    return are_live;
}

static void drop_dead_values(SsaBlock *block) {
    size_t kept = 0;
    EACH (value, block->values)
        if ((*value)->use_count || is_root(*value))
            block->values.items[kept++] = *value;
    block->values.count = kept;
}

void ssa_tidy(SsaFunction *function) {
    Arena *scratch = arena_child(function->arena);
    order_blocks(scratch, function);
    EACH (slot, function->slots)
        (*slot)->index = UNREACHED;
    Counter counter = {scratch, NEW_ARRAY(scratch, Mark, function->value_count)};
    SsaBlocks doubtful = {0};
    for (size_t i = function->blocks.count; i--;)
        if (!count_uses(&counter, function->blocks.items[i]))
            PUSH(scratch, doubtful, function->blocks.items[i]);
    EACH (block, doubtful)
        drop_dead_values(*block);
    size_t kept = 0;
    EACH (slot, function->slots)
        if ((*slot)->index != UNREACHED) {
            (*slot)->index = (int)kept;
            function->slots.items[kept++] = *slot;
        }
    function->slots.count = kept;
    arena_free(scratch);
}
