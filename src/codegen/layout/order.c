// Joins blocks into chains along the edges that gain most from falling through.
#include <stdlib.h>

#include "codegen/layout/layout.h"

// What a taken branch costs over one that is not, in jumps.
static const float TAKEN_COST = 0.1F;

typedef struct {
    Block *previous, *next;
    Block *other_end; // of its chain, if it is at one end
    bool is_reached, is_placed;
} Link;

typedef struct {
    Block *from, *to;
    float gain;
} Candidate;

typedef struct {
    const Routine *routine;
    Link *links;
    VEC(Candidate) candidates;
    Blocks row;
} Orderer;

// One edge of a branch costs nothing; if the other cannot fall through, the lighter takes a jump.
static float gain_of(const Block *block, const Shares *shares, int edge) {
    if (!ends_with(block, STEP_BRANCH))
        return block->weight;
    const float *weights = shares[block->index].weights;
    if (!LAST(block->steps).opposite)
        return edge ? weights[1] : 0;
    if (block->successors.items[edge]->index <= block->index)
        return 0;
    return (1 - TAKEN_COST) * MIN(weights[0], weights[1]) + TAKEN_COST * weights[edge];
}

static void find_candidates(Orderer *o, const Shares *shares) {
    Arena *arena = o->routine->arena;
    Blocks pending = {0};
    PUSH(arena, pending, o->routine->blocks.items[0]);
    while (pending.count) {
        Block *block = pending.items[--pending.count];
        if (o->links[block->index].is_reached)
            continue;
        o->links[block->index] = (Link){.other_end = block, .is_reached = true};
        for (size_t i = 0; i < block->successors.count; i++) {
            Block *to = block->successors.items[i];
            PUSH(arena, pending, to);
            if (!ends_with(block, STEP_DISPATCH) && to->index)
                PUSH(arena, o->candidates, (Candidate){block, to, gain_of(block, shares, (int)i)});
        }
    }
}

// Among equals, the order of the source.
static int by_falling_gain(const void *first, const void *second) {
    const Candidate *a = first, *b = second;
    bool a_returns = a->to->index <= a->from->index, b_returns = b->to->index <= b->from->index;
    if (a->gain > b->gain * 1.001F || b->gain > a->gain * 1.001F)
        return a->gain < b->gain ? 1 : -1;
    if (a_returns != b_returns)
        return a_returns - b_returns;
    return a->to != b->to ? a->to->index - b->to->index : b->from->index - a->from->index;
}

static void join(const Orderer *o, Block *from, Block *to) {
    Link *end = &o->links[from->index], *start = &o->links[to->index];
    if (end->next || start->previous || end->other_end == to)
        return;
    Block *first = end->other_end, *last = start->other_end;
    end->next = to;
    start->previous = from;
    o->links[first->index].other_end = last;
    o->links[last->index].other_end = first;
}

static void place_chain(Orderer *o, Block *block) {
    if (!o->links[block->index].is_reached || o->links[block->index].is_placed)
        return;
    while (o->links[block->index].previous)
        block = o->links[block->index].previous;
    for (; block; block = o->links[block->index].next) {
        o->links[block->index].is_placed = true;
        PUSH(o->routine->arena, o->row, block);
    }
}

// If no jump goes far, a block must not be left behind all others.
static bool has_only_short_jumps(const Target *target) {
    enum { SHORT_BITS = 9 };
    EACH (jump, target->jumps)
        if ((*jump)->is_by_register ||
            (*jump)->form->fields.items[(*jump)->destination_operand].bits > SHORT_BITS)
            return false;
    return !has_virtual_registers(target->convention);
}

Blocks order_blocks(const Compiler *c, const Routine *routine, const Shares *shares) {
    Orderer o = {routine, NEW_ARRAY(routine->arena, Link, routine->blocks.count)};
    find_candidates(&o, shares);
    if (has_only_short_jumps(c->target))
        o.candidates.count = 0;
    if (o.candidates.count)
        qsort(o.candidates.items, o.candidates.count, sizeof(Candidate), by_falling_gain);
    EACH (candidate, o.candidates)
        join(&o, candidate->from, candidate->to);
    EACH (block, routine->blocks)
        if (!(*block)->is_rare || !(*block)->index)
            place_chain(&o, *block);
    EACH (block, routine->blocks)
        place_chain(&o, *block);
    return o.row;
}
