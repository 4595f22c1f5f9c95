// Which homes hold values that are still needed.
#include "codegen/accumulator/ops.h"

HomeSet home_set_new(Arena *arena, const OpFunction *function) {
    HomeSet set = {.places = NEW_ARRAY(arena, int, function->siblings.count)};
    RESERVE(arena, set.members, function->siblings.count);
    return set;
}

void home_set_add(HomeSet *set, int home) {
    if (home < HOME_ARGUMENTS || set->places[home])
        return;
    set->members.items[set->members.count++] = home;
    set->places[home] = (int)set->members.count;
}

void home_set_remove(HomeSet *set, int home) {
    if (!set->places[home])
        return;
    int last = set->members.items[--set->members.count];
    set->members.items[set->places[home] - 1] = last;
    set->places[last] = set->places[home];
    set->places[home] = 0;
}

void home_set_assign(HomeSet *set, const Homes *homes) {
    while (set->members.count)
        home_set_remove(set, LAST(set->members));
    EACH (home, *homes)
        home_set_add(set, *home);
}

void home_set_step_back(HomeSet *set, const Op *op) {
    EACH_HOME (home, home_written, op)
        home_set_remove(set, home);
    EACH_HOME (home, home_read, op)
        home_set_add(set, home);
}

// The blocks that need a home's value from before them, and those that write it.
typedef struct {
    VEC(int) needing, writing;
} Mentions;

static Mentions *find_mentions(Arena *arena, const OpFunction *function) {
    Mentions *mentions = NEW_ARRAY(arena, Mentions, function->siblings.count);
    HomeSet live = home_set_new(arena, function);
    EACH (item, function->blocks) {
        const OpBlock *block = *item;
        home_set_assign(&live, &(Homes){0});
        for (size_t i = block->ops.count; i--;) {
            home_set_step_back(&live, &block->ops.items[i]);
            EACH_HOME (home, home_written, &block->ops.items[i])
                PUSH(arena, mentions[home].writing, block->index);
        }
        EACH (home, live.members)
            PUSH(arena, mentions[*home].needing, block->index);
    }
    return mentions;
}

// Each home is followed back from its uses, so the work is no more than the answer's size.
Homes *homes_live_out(Arena *arena, const OpFunction *function) {
    size_t count = function->blocks.count;
    Homes *live_out = NEW_ARRAY(arena, Homes, count);
    Mentions *mentions = find_mentions(arena, function);
    int *stops_at = NEW_ARRAY(arena, int, count); // the home whose search goes no further there
    for (int home = HOME_ARGUMENTS; home < (int)function->siblings.count; home++) {
        EACH (block, mentions[home].writing)
            stops_at[*block] = home;
        EACH (block, mentions[home].needing)
            stops_at[*block] = home;
        while (mentions[home].needing.count) {
            const OpBlock *block =
                function->blocks
                    .items[mentions[home].needing.items[--mentions[home].needing.count]];
            EACH (previous, block->previous) {
                int index = (*previous)->index;
                if (!live_out[index].count || LAST(live_out[index]) != home)
                    PUSH(arena, live_out[index], home);
                if (stops_at[index] != home)
                    PUSH(arena, mentions[home].needing, index);
                stops_at[index] = home;
            }
        }
    }
    return live_out;
}
