#include "codegen/allocate/occupancy.h"

enum { STRETCH = 8 }; // positions

static void add_claims(Claims *to, Claims more) {
    to->taken |= more.taken;
    to->destroyed |= more.destroyed;
    to->wished |= more.wished;
}

Occupancy occupancy_new(Arena *arena, int position_count) {
    int leaf_count = position_count / STRETCH + 1;
    return (Occupancy){NEW_ARRAY(arena, Claims, leaf_count * STRETCH),
                       NEW_ARRAY(arena, ClaimNode, 2 * leaf_count), leaf_count};
}

static int leaf_of(const Occupancy *occupancy, int position) {
    return occupancy->leaf_count + position / STRETCH;
}

void occupancy_sum_up(Occupancy *occupancy) {
    ClaimNode *nodes = occupancy->nodes;
    for (int i = 0; i < occupancy->leaf_count * STRETCH; i++)
        add_claims(&nodes[leaf_of(occupancy, i)].somewhere, occupancy->positions[i]);
    for (int i = 2 * occupancy->leaf_count - 1; i > 1; i--)
        add_claims(&nodes[i / 2].somewhere, nodes[i].somewhere);
}

// The part that is whole stretches. It may be empty.
static Range middle_of(Range range) {
    int from = MIN(range.to, (range.from + STRETCH - 1) / STRETCH * STRETCH);
    return (Range){from, MAX(from, range.to / STRETCH * STRETCH)};
}

static void cover(ClaimNode *node, Claims claims) {
    add_claims(&node->throughout, claims);
    add_claims(&node->somewhere, claims);
}

static void claim_range(Occupancy *occupancy, Range range, Claims claims) {
    ClaimNode *nodes = occupancy->nodes;
    Range middle = middle_of(range);
    for (int i = range.from; i < middle.from; i++)
        add_claims(&occupancy->positions[i], claims);
    for (int i = middle.to; i < range.to; i++)
        add_claims(&occupancy->positions[i], claims);
    for (int left = leaf_of(occupancy, range.from), right = leaf_of(occupancy, range.to - 1); right;
         left /= 2, right /= 2) {
        add_claims(&nodes[left].somewhere, claims);
        add_claims(&nodes[right].somewhere, claims);
    }
    for (int first = leaf_of(occupancy, middle.from), end = leaf_of(occupancy, middle.to);
         first < end; first /= 2, end /= 2) {
        if (first % 2)
            cover(&nodes[first++], claims);
        if (end % 2)
            cover(&nodes[--end], claims);
    }
}

void occupancy_claim(Occupancy *occupancy, const Ranges *ranges, Claims claims) {
    EACH (range, *ranges)
        claim_range(occupancy, *range, claims);
}

static void gather_range(const Occupancy *occupancy, Range range, Claims *all) {
    const ClaimNode *nodes = occupancy->nodes;
    Range middle = middle_of(range);
    for (int i = range.from; i < middle.from; i++)
        add_claims(all, occupancy->positions[i]);
    for (int i = middle.to; i < range.to; i++)
        add_claims(all, occupancy->positions[i]);
    for (int left = leaf_of(occupancy, range.from), right = leaf_of(occupancy, range.to - 1); right;
         left /= 2, right /= 2) {
        add_claims(all, nodes[left].throughout);
        add_claims(all, nodes[right].throughout);
    }
    for (int first = leaf_of(occupancy, middle.from), end = leaf_of(occupancy, middle.to);
         first < end; first /= 2, end /= 2) {
        if (first % 2)
            add_claims(all, nodes[first++].somewhere);
        if (end % 2)
            add_claims(all, nodes[--end].somewhere);
    }
}

Claims occupancy_during(const Occupancy *occupancy, const Ranges *ranges) {
    Claims all = {0};
    EACH (range, *ranges)
        gather_range(occupancy, *range, &all);
    return all;
}

void occupancy_prefetch(const Occupancy *occupancy, int position) {
    __builtin_prefetch(&occupancy->positions[position]);
    __builtin_prefetch(&occupancy->nodes[leaf_of(occupancy, position)]);
}
