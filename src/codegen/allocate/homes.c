#include <stdlib.h>

#include "codegen/allocate/allocator.h"

// A home looks for room in so many slots, to bound the work.
enum { MAX_SHARED_SLOTS = 256 };

static int by_falling_weight(const void *first, const void *second) {
    const Life *a = *(Life *const *)first, *b = *(Life *const *)second;
    float difference = a->read_weight + a->write_weight - b->read_weight - b->write_weight;
    return difference ? (difference < 0 ? 1 : -1) : (int)(a - b);
}

// The busiest come first, where short offsets reach them.
static int choose_slots(Arena *arena, const Liveness *liveness, int home_count, int *slot_of) {
    Life **lives = NEW_ARRAY(arena, Life *, home_count);
    for (int i = 0; i < home_count; i++)
        lives[i] = &liveness->lives[i];
    qsort(lives, home_count, sizeof(Life *), by_falling_weight);
    VEC(Ranges) slots = {0};
    for (int i = 0; i < home_count; i++) {
        if (!lives[i]->read_weight)
            continue;
        size_t slot = 0;
        while (slot < slots.count && ranges_overlap(&slots.items[slot], &lives[i]->ranges))
            slot = slot < MAX_SHARED_SLOTS ? slot + 1 : slots.count;
        if (slot == slots.count)
            PUSH(arena, slots, (Ranges){0});
        ranges_add(arena, &slots.items[slot], &lives[i]->ranges);
        slot_of[lives[i] - liveness->lives] = (int)slot;
    }
    return (int)slots.count;
}

int share_slots(Arena *arena, const Routine *routine, int home_count) {
    if (!home_count || routine->function->calls_setjmp) // control may come back to a dead value
        return home_count;
    Liveness liveness = liveness_of_homes(arena, routine, home_count);
    int *slot_of = NEW_ARRAY(arena, int, home_count);
    int slot_count = choose_slots(arena, &liveness, home_count, slot_of);
    EACH (block, routine->blocks) {
        EACH (step, (*block)->steps) {
            if (!uses_spill_slot(step))
                continue;
            int64_t home = step->operands[1];
            step->operands[1] = slot_of[home];
            if (step->kind == STEP_SPILL && !ranges_hold(&liveness.lives[home].ranges,
                                                         position_of(&liveness, *block, step) + 2))
                make_idle(step);
        }
        drop_idle_steps(*block);
    }
    return slot_count;
}
