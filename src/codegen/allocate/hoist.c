// A value that a recipe makes is made before the loops that use it, and once for the uses that
// follow. That is never a loss: if it finds no register, it is made at each use again.
#include "codegen/allocate/flow.h"

// Uses that are each too rare to pay for making it early may do so together.
enum { MOST_SHARERS = 8 };

// In blocks: longer lives would only make work for the allocator.
enum { FURTHEST_SHARE = 48, LARGEST_LOOP = 600 };

typedef struct {
    Block *dominator; // the nearest
    int first, size;  // its subtree of dominated blocks, in pre-order
    Steps hoisted;
} Node;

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
    Routine *routine;
    Node *nodes;
    Usage *usages;
    Instance *instances; // by recipe, the latest
} Sharer;

static Block *common_dominator(const Node *nodes, Block *a, Block *b) {
    while (a != b) {
        Block **later = a->index > b->index ? &a : &b;
        *later = nodes[(*later)->index].dominator;
    }
    return a;
}

// Gives false unless each block comes after one of its predecessors.
static bool find_dominators(const Routine *routine, Node *nodes) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 1; i < routine->blocks.count; i++) {
            const Blocks *predecessors = &routine->blocks.items[i]->predecessors;
            Block *found = NULL;
            for (size_t j = predecessors->count; j--;) {
                Block *from = predecessors->items[j];
                if (!from->index || nodes[from->index].dominator)
                    found = found ? common_dominator(nodes, from, found) : from;
            }
            if (!found)
                return false;
            has_changed |= found != nodes[i].dominator;
            nodes[i].dominator = found;
        }
    }
    return true;
}

static void number_subtrees(Arena *arena, Node *nodes, size_t count) {
    for (size_t i = count; i--;) {
        nodes[i].size++;
        if (i)
            nodes[nodes[i].dominator->index].size += nodes[i].size;
    }
    int *taken = NEW_ARRAY(arena, int, count);
    for (size_t i = 1; i < count; i++) {
        int parent = nodes[i].dominator->index;
        nodes[i].first = nodes[parent].first + 1 + taken[parent];
        taken[parent] += nodes[i].size;
    }
}

static bool dominates(const Sharer *s, const Block *a, const Block *b) {
    const Node *upper = &s->nodes[a->index];
    int number = s->nodes[b->index].first;
    return number >= upper->first && number < upper->first + upper->size &&
           a->is_frameless == b->is_frameless;
}

// Where a value that `block` uses is made least often.
static Instance best_place(const Sharer *s, const Block *block) {
    Instance best = {.block = block, .until = block->index + FURTHEST_SHARE};
    for (const Loop *loop = block->loop; loop && loop->end - loop->first <= LARGEST_LOOP;
         loop = loop->parent) {
        const Block *before = s->nodes[loop->first].dominator;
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
        PUSH(s->routine->arena, s->nodes[instance->block->index].hoisted, *step);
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
    if (s->nodes[block->index].hoisted.count)
        add_hoisted(s->routine->arena, block, &s->nodes[block->index].hoisted);
    drop_idle_steps(block);
}

void share_recipes(Arena *arena, Routine *routine) {
    Sharer s = {routine, NEW_ARRAY(arena, Node, routine->blocks.count),
                NEW_ARRAY(arena, Usage, routine->register_end),
                NEW_ARRAY(arena, Instance, routine->recipes.count)};
    if (!routine->recipes.count || !find_dominators(routine, s.nodes))
        return;
    number_subtrees(arena, s.nodes, routine->blocks.count);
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
