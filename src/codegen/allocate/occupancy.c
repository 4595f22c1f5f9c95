#include "codegen/allocate/occupancy.h"

static void add_claims(Claims *to, Claims more) {
    to->taken |= more.taken;
    to->destroyed |= more.destroyed;
    to->wished |= more.wished;
}

Occupancy occupancy_new(Arena *arena, int position_count) {
    return (Occupancy){NEW_ARRAY(arena, Claims, 2 * position_count), position_count};
}

void occupancy_claim(Occupancy *occupancy, Range range, Claims claims) {
    if (!(claims.taken | claims.destroyed | claims.wished))
        return;
    int first = occupancy->position_count + range.from,
        last = occupancy->position_count + range.to - 1;
    for (; last; first /= 2, last /= 2)
        for (int i = first; i <= last; i++)
            add_claims(&occupancy->nodes[i], claims);
}

Claims occupancy_during(const Occupancy *occupancy, const Ranges *ranges) {
    Claims all = {0};
    EACH (range, *ranges) {
        int first = occupancy->position_count + range->from,
            end = occupancy->position_count + range->to;
        for (; first < end; first /= 2, end /= 2) {
            if (first % 2)
                add_claims(&all, occupancy->nodes[first++]);
            if (end % 2)
                add_claims(&all, occupancy->nodes[--end]);
        }
    }
    return all;
}
