#include "codegen/allocate/occupancy.h"

static void add_claims(Claims *to, Claims more) {
    to->taken |= more.taken;
    to->destroyed |= more.destroyed;
    to->wished |= more.wished;
}

Occupancy occupancy_new(Arena *arena, int position_count) {
    return (Occupancy){NEW_ARRAY(arena, ClaimNode, 2 * position_count), position_count};
}

void occupancy_sum_up(Occupancy *occupancy) {
    for (int i = 2 * occupancy->position_count - 1; i > 1; i--)
        add_claims(&occupancy->nodes[i / 2].somewhere, occupancy->nodes[i].somewhere);
}

static void cover(ClaimNode *node, Claims claims) {
    add_claims(&node->throughout, claims);
    add_claims(&node->somewhere, claims);
}

void occupancy_claim(Occupancy *occupancy, const Ranges *ranges, Claims claims) {
    ClaimNode *nodes = occupancy->nodes;
    EACH (range, *ranges) {
        int first = occupancy->position_count + range->from,
            end = occupancy->position_count + range->to;
        for (int left = first, right = end - 1; right; left /= 2, right /= 2) {
            add_claims(&nodes[left].somewhere, claims);
            add_claims(&nodes[right].somewhere, claims);
        }
        for (; first < end; first /= 2, end /= 2) {
            if (first % 2)
                cover(&nodes[first++], claims);
            if (end % 2)
                cover(&nodes[--end], claims);
        }
    }
}

Claims occupancy_during(const Occupancy *occupancy, const Ranges *ranges) {
    const ClaimNode *nodes = occupancy->nodes;
    Claims all = {0};
    EACH (range, *ranges) {
        int first = occupancy->position_count + range->from,
            end = occupancy->position_count + range->to;
        for (int left = first, right = end - 1; right; left /= 2, right /= 2) {
            add_claims(&all, nodes[left].throughout);
            add_claims(&all, nodes[right].throughout);
        }
        for (; first < end; first /= 2, end /= 2) {
            if (first % 2)
                add_claims(&all, nodes[first++].somewhere);
            if (end % 2)
                add_claims(&all, nodes[--end].somewhere);
        }
    }
    return all;
}
