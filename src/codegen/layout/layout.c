// Puts a routine's blocks in a row, with no more jumps than it takes.
#include "codegen/layout/layout.h"

static bool only_jumps(const Block *block) {
    return !block->steps.count && block->successors.count;
}

// Shortens the way for those that come later. An empty loop is followed once round.
static Block *destination_of(Block *block, bool *is_on_way) {
    Block *end = block;
    for (; only_jumps(end) && !is_on_way[end->index]; end = end->successors.items[0])
        is_on_way[end->index] = true;
    while (is_on_way[block->index]) {
        Block *next = block->successors.items[0];
        is_on_way[block->index] = false;
        block->successors.items[0] = end;
        block = next;
    }
    return end;
}

// Sends each edge past the blocks that only jump.
static void thread_jumps(const Routine *routine) {
    bool *is_on_way = NEW_ARRAY(routine->arena, bool, routine->blocks.count);
    EACH (item, routine->blocks) {
        Block *block = *item;
        EACH (to, block->successors)
            *to = destination_of(*to, is_on_way);
        if (ends_with(block, STEP_BRANCH) &&
            block->successors.items[0] == block->successors.items[1]) {
            block->steps.count--;
            block->successors.count--;
        }
    }
}

// Before any threading, each edge of a branch has a block to itself.
static Shares *shares_of(const Routine *routine) {
    Shares *shares = NEW_ARRAY(routine->arena, Shares, routine->blocks.count);
    EACH (block, routine->blocks)
        for (int i = 0; i < 2 && ends_with(*block, STEP_BRANCH); i++)
            shares[(*block)->index].weights[i] = (*block)->successors.items[i]->weight;
    return shares;
}

static void add_transfer(Compiler *c, Routine *routine, Step step, Block *to) {
    step.block = to;
    to->is_destination = true;
    PUSH(c->arena, routine->code, step);
}

static Step turned_round(Step branch) {
    const Rule *rule = branch.rule;
    branch.rule = branch.opposite;
    branch.opposite = rule;
    return branch;
}

// Gives the successor that is left. The branch goes to where the next block is not, or else takes
// the heavier edge.
static Block *add_branch(Compiler *c, Routine *routine, const Block *block, const Block *next,
                         const Shares *shares) {
    Step branch = LAST(block->steps);
    Block *const *to = block->successors.items;
    const float *weights = shares[block->index].weights;
    bool turns = branch.opposite && (to[0] == next || (to[1] != next && weights[1] > weights[0]));
    add_transfer(c, routine, turns ? turned_round(branch) : branch, to[turns]);
    return to[!turns];
}

static void add_block(Compiler *c, Routine *routine, Block *block, const Block *next,
                      const Shares *shares) {
    PUSH(c->arena, routine->code, (Step){STEP_LABEL, .span = block->span, .block = block});
    for (size_t i = 0; i + ends_with(block, STEP_BRANCH) < block->steps.count; i++)
        PUSH(c->arena, routine->code, block->steps.items[i]);
    if (ends_with(block, STEP_DISPATCH)) {
        LAST(routine->code).block = block;
        EACH (to, block->successors)
            (*to)->is_destination = true;
        return;
    }
    Block *to = ends_with(block, STEP_BRANCH) ? add_branch(c, routine, block, next, shares)
                : block->successors.count     ? block->successors.items[0]
                                              : NULL;
    if (!to || to == next)
        return;
    if (!to->successors.count &&
        to->steps.count == 1) // a jump to a lone return might as well be that
        PUSH(c->arena, routine->code, to->steps.items[0]);
    else
        add_transfer(c, routine, (Step){STEP_JUMP, .span = block->span}, to);
}

void lay_out(Compiler *c, Routine *routine) {
    const Shares *shares = shares_of(routine);
    thread_jumps(routine);
    if (c->module->goal != SSA_AS_WRITTEN) {
        merge_tails(c, routine);
        thread_jumps(routine);
    }
    Blocks row = order_blocks(c, routine, shares);
    size_t steps = 0;
    EACH (block, row)
        steps += (*block)->steps.count + 2;
    RESERVE(c->arena, routine->code, steps);
    for (size_t i = 0; i < row.count; i++)
        add_block(c, routine, row.items[i], i + 1 < row.count ? row.items[i + 1] : NULL, shares);
}
