// Estimates how many registers each loop needs. A value counts as live from its block to its last
// use in the loops' order of blocks, or to the end of a loop that uses it and does not define it.
#include "ir/opt/loops.h"

enum { DEEPEST_CLIMB = 8 };

// Places number the values; `starts` has that of each block's first, in the loops' order.
static int reach_of_use(const Loops *loops, const int *starts, const SsaValue *value,
                        const SsaBlock *block, int place) {
    const Loop *loop = loops->innermost[block->index];
    for (int i = 0; i < DEEPEST_CLIMB && loop && is_invariant(loops, loop, value); i++) {
        place = starts[loop->end];
        loop = loop->parent;
    }
    return place;
}

static int *find_last_uses(const Optimizer *o, const Loops *loops, const int *starts) {
    int *ends = NEW_ARRAY(o->arena, int, o->function->value_count), place = 0;
    for (size_t b = 0; b < o->function->blocks.count; b++)
        EACH (item, loops->order[b]->values) {
            const SsaValue *user = *item;
            for (int i = 0; i < user->operand_count; i++) {
                const SsaValue *operand = user->operands[i];
                if (ssa_is_placeless(operand))
                    continue;
                bool is_phi = user->kind == SSA_PHI;
                const SsaBlock *block = is_phi ? user->block->predecessors.items[i] : user->block;
                int at = is_phi ? starts[loops->places[block->index] + 1] : place;
                at = reach_of_use(loops, starts, operand, block, at);
                ends[operand->id] = MAX(ends[operand->id], at);
            }
            place++;
        }
    return ends;
}

void measure_pressure(const Optimizer *o, Loops *loops) {
    size_t count = o->function->blocks.count;
    int *starts = NEW_ARRAY(o->arena, int, count + 1);
    for (size_t i = 0; i < count; i++)
        starts[i + 1] = starts[i] + (int)loops->order[i]->values.count;
    const int *ends = find_last_uses(o, loops, starts);
    int *deaths = NEW_ARRAY(o->arena, int, starts[count] + 1), live = 0, place = 0;
    for (size_t i = 0; i < count; i++) {
        Loop *loop = loops->innermost[loops->order[i]->index];
        EACH (item, loops->order[i]->values) {
            live -= deaths[place];
            if ((*item)->bits > 1 && ends[(*item)->id] > place) {
                live++;
                deaths[ends[(*item)->id]]++;
            }
            if (loop)
                loop->pressure = MAX(loop->pressure, live);
            place++;
        }
    }
    EACH (loop, loops->all)
        if ((*loop)->parent)
            (*loop)->parent->pressure = MAX((*loop)->parent->pressure, (*loop)->pressure);
}

// One register is left for constants and copies. Half of them are taken to outlast a call.
int spare_registers(const Optimizer *o, const Loop *loop) {
    int registers = o->traits->register_count;
    return (loop->has_calls ? registers / 2 : registers - 1) - loop->pressure;
}

void add_pressure(Loop *loop) {
    int pressure = ++loop->pressure;
    for (int i = 0; i < DEEPEST_CLIMB && (loop = loop->parent); i++)
        loop->pressure = MAX(loop->pressure, pressure);
}
