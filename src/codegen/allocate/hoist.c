// A value that a recipe makes is made before the loops that use it, and once for the uses that
// follow. That is never a loss: if it finds no register, it is made at each use again.
#include "codegen/allocate/flow.h"
#include "ir/ssa/dominators.h"

// Uses that are each too rare to pay for making it early may do so together.
enum { MOST_SHARERS = 8 };

// In blocks: longer lives would only make work for the allocator.
enum { FURTHEST_SHARE = 48, LARGEST_LOOP = 600 };

typedef struct {
    int writes;
    bool is_operand; // of more than copies
    Reg replacement; // or 0
} Usage;

typedef struct {
    Reg reg;
    const Block *block;
    int until; // the index of the last block that may share it
} Instance;

typedef struct {
    Arena *arena;
    Routine *routine;
    SsaDominators dominators;
    Steps *hoisted; // by the block that they go to
    Usage *usages;
    Instance *instances; // by recipe, the latest
} Sharer;

// As finding dominators needs. An irreducible loop may spoil it.
static bool each_follows_a_predecessor(const Routine *routine) {
    EACH (block, routine->blocks) {
        bool follows = !(*block)->index;
        EACH (from, (*block)->predecessors)
            follows |= (*from)->index < (*block)->index;
        if (!follows)
            return false;
    }
    return true;
}

static bool dominates(const Sharer *s, const Block *a, const Block *b) {
    const int *order = s->dominators.order;
    return order[a->index] <= order[b->index] && order[b->index] < s->dominators.end[a->index] &&
           a->is_frameless == b->is_frameless;
}

// Where a value that `block` uses is made least often.
static Instance best_place(const Sharer *s, const Block *block) {
    Instance best = {.block = block, .until = block->index + FURTHEST_SHARE};
    for (const Loop *loop = block->loop; loop && loop->end - loop->first <= LARGEST_LOOP;
         loop = loop->parent) {
        const Block *before = s->routine->blocks.items[s->dominators.parents[loop->first]];
        if (before->weight < best.block->weight * MOST_SHARERS && !block->is_rare &&
            !before->takes_status && dominates(s, before, block))
            best = (Instance){.block = before, .until = loop->end + FURTHEST_SHARE};
    }
    return best;
}

static void share(Sharer *s, const Block *block, Step *step) {
    Reg reg = (Reg)step->operands[0];
    Usage *usage = &s->usages[reg];
    if (usage->writes > 1 ||
        (!usage->is_operand && s->routine->recipes.items[step->operands[1]].count == 1))
        return;
    Instance *instance = &s->instances[step->operands[1]];
    if (instance->block && block->index <= instance->until &&
        dominates(s, instance->block, block)) {
        usage->replacement = instance->reg;
        make_idle(step);
        return;
    }
    *instance = best_place(s, block);
    instance->reg = reg;
    if (instance->block != block) {
        PUSH(s->arena, s->hoisted[instance->block->index], *step);
        make_idle(step);
    }
}

static void add_hoisted(Arena *arena, Block *block, const Steps *hoisted) {
    Steps *steps = &block->steps;
    size_t at = steps->count - has_choice(block);
    while (at && steps->items[at - 1].holds_status)
        at--;
    RESERVE(arena, *steps, hoisted->count);
    memmove(steps->items + at + hoisted->count, steps->items + at,
            (steps->count - at) * sizeof(Step));
    memcpy(steps->items + at, hoisted->items, hoisted->count * sizeof(Step));
    steps->count += hoisted->count;
}

static void count_uses(const Sharer *s, const Step *step) {
    EACH_OPERAND (i, step->writes)
        s->usages[step->operands[i]].writes++;
    EACH_OPERAND (i, step->reads)
        s->usages[step->operands[i]].is_operand |= step->kind != STEP_COPY;
}

static void finish_block(const Sharer *s, Block *block) {
    EACH (step, block->steps)
        EACH_OPERAND (i, step->reads)
            if (s->usages[step->operands[i]].replacement)
                step->operands[i] = s->usages[step->operands[i]].replacement;
    if (s->hoisted[block->index].count)
        add_hoisted(s->routine->arena, block, &s->hoisted[block->index]);
    drop_idle_steps(block);
}

void share_recipes(Arena *arena, Routine *routine) {
    if (!routine->recipes.count || !each_follows_a_predecessor(routine))
        return;
    Predecessors from = predecessors_of(arena, routine);
    Sharer s = {arena,
                routine,
                dominators_of(arena, (int)routine->blocks.count, from.starts, from.sources),
                NEW_ARRAY(arena, Steps, routine->blocks.count),
                NEW_ARRAY(arena, Usage, routine->register_end),
                NEW_ARRAY(arena, Instance, routine->recipes.count)};
    EACH (block, routine->blocks)
        EACH (step, (*block)->steps)
            count_uses(&s, step);
    EACH (block, routine->blocks)
        EACH (step, (*block)->steps)
            if (step->kind == STEP_RECIPE)
                share(&s, *block, step);
    EACH (block, routine->blocks)
        finish_block(&s, *block);
}
