// Cross-jumping.
#include "codegen/layout/layout.h"

enum {
    MOST_KEEPERS = 12, // that a block is compared with, to bound the work
    MOST_RIVALS = 24,  // likewise
    WORTH_A_JUMP = 3,  // steps saved, for one more that runs
};

typedef struct {
    const Compiler *compiler;
    Routine *routine;
    VEC(Blocks) groups; // of blocks that jump to the same one, or that all leave the routine
} Merger;

static bool can_part_before(const Block *block, size_t index) {
    const Step *before = index ? &block->steps.items[index - 1] : NULL;
    return !before || !(before->holds_status || (before->rule && before->rule->form->skips));
}

static size_t common_tail(const Block *a, const Block *b) {
    size_t length = 0, best = 0;
    while (length < MIN(a->steps.count, b->steps.count) &&
           steps_are_equal(&LAST(a->steps) - length, &LAST(b->steps) - length)) {
        length++;
        if (can_part_before(a, a->steps.count - length) &&
            can_part_before(b, b->steps.count - length))
            best = length;
    }
    return best;
}

// The heaviest block of a group will fall into its successor, so a jump into it costs no more
// than the one that it replaces.
static bool is_worth_it(const Merger *m, const Block *block, size_t length, bool is_to_heaviest) {
    bool jumps = block->successors.count;
    if (length == block->steps.count && block->index)
        return true;
    if (length < (jumps ? 1U : 2U))
        return false;
    if (m->compiler->module->goal == SSA_FOR_SIZE || block->is_rare || (jumps && is_to_heaviest))
        return true;
    return length >= (size_t)WORTH_A_JUMP + !jumps && block->weight < 1;
}

static void go_to(const Merger *m, Block *block, size_t dropped, Block *to) {
    block->steps.count -= dropped;
    block->successors = (Blocks){0};
    PUSH(m->compiler->arena, block->successors, to);
}

// Gives the block that has the last `length` steps.
static Block *split_off(Merger *m, Block *block, size_t length) {
    if (length == block->steps.count)
        return block;
    Block *tail = arena_copy(m->compiler->arena, block, sizeof *block);
    tail->index = (int)m->routine->blocks.count;
    tail->steps = (Steps){block->steps.items + block->steps.count - length, length, length};
    PUSH(m->routine->arena, m->routine->blocks, tail);
    go_to(m, block, length, tail);
    block->steps.capacity = block->steps.count;
    return tail;
}

// Of the blocks that are about as heavy as the first, the one that most others can join goes first.
static void choose_first(Blocks group) {
    size_t best = 0, best_score = 0, count = MIN(group.count, MOST_RIVALS);
    for (size_t i = 0; i < count && group.items[i]->weight > group.items[0]->weight * 0.9F; i++) {
        size_t score = 0;
        for (size_t j = 0; j < count; j++)
            score += i == j ? 0 : common_tail(group.items[i], group.items[j]);
        best = score > best_score ? i : best;
        best_score = MAX(score, best_score);
    }
    Block *chosen = group.items[best];
    memmove(group.items + 1, group.items, best * sizeof(Block *));
    group.items[0] = chosen;
}

// Those that have joined a keeper are a new group.
static void merge_group(Merger *m, Blocks group) {
    Block *keepers[MOST_KEEPERS];
    Blocks joined[MOST_KEEPERS] = {0};
    int count = 0;
    group = heaviest_first(m->routine->arena, group);
    choose_first(group);
    EACH (item, group) {
        Block *block = *item;
        size_t longest = 0;
        int best = 0;
        for (int i = 0; i < count; i++) {
            size_t length = common_tail(block, keepers[i]);
            // The first to join a whole block can fall into it.
            bool is_free =
                length == keepers[i]->steps.count && keepers[i]->index && !joined[i].count;
            if (length > longest && (is_free || is_worth_it(m, block, length, !i))) {
                longest = length;
                best = i;
            }
        }
        if (!longest) {
            if (count < MOST_KEEPERS)
                keepers[count++] = block;
            continue;
        }
        Block *tail = split_off(m, keepers[best], longest);
        if (tail != keepers[best]) {
            PUSH(m->routine->arena, m->groups, joined[best]);
            joined[best] = (Blocks){0};
            PUSH(m->routine->arena, joined[best], keepers[best]);
        }
        keepers[best] = tail;
        tail->weight += block->weight;
        go_to(m, block, longest, tail);
        PUSH(m->routine->arena, joined[best], block);
    }
    for (int i = 0; i < count; i++)
        PUSH(m->routine->arena, m->groups, joined[i]);
}

// A new jump may come anywhere, so it must not go by way of a register that other steps use.
static bool can_jump_anywhere(const Compiler *c, const Routine *routine) {
    const Target *target = c->target;
    if (target->label_register == REG_NONE)
        return !c->label_loader.count;
    EACH (block, routine->blocks)
        EACH (step, (*block)->steps)
            if (real_writes(step) & reg_set(target->label_register))
                return false;
    return true;
}

void merge_tails(const Compiler *c, Routine *routine) {
    if (!can_jump_anywhere(c, routine))
        return;
    Merger m = {c, routine};
    for (size_t i = 0; i < routine->blocks.count; i++)
        PUSH(routine->arena, m.groups, (Blocks){0});
    // Nothing jumps to the first block, so its group is free for those that leave.
    EACH (item, routine->blocks) {
        Block *block = *item;
        if (block->steps.count && !has_choice(block))
            PUSH(routine->arena,
                 m.groups.items[block->successors.count ? block->successors.items[0]->index : 0],
                 block);
    }
    for (size_t i = 0; i < m.groups.count; i++)
        if (m.groups.items[i].count > 1)
            merge_group(&m, m.groups.items[i]);
}
