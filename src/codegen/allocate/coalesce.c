// Joins the registers that copies connect, the most often run copies first.
#include "codegen/allocate/liveness.h"

static Reg representative(Reg *parents, Reg reg) {
    while (parents[reg] != reg)
        reg = parents[reg] = parents[parents[reg]];
    return reg;
}

static void join(Arena *arena, Liveness *liveness, Reg *parents, const Step *copy) {
    Reg a = representative(parents, (Reg)copy->operands[0]),
        b = representative(parents, (Reg)copy->operands[1]);
    if (a == b || !is_virtual(a) || !is_virtual(b) ||
        ranges_overlap(&life_of(liveness, a)->ranges, &life_of(liveness, b)->ranges))
        return;
    Reg kept = life_of(liveness, a)->ranges.count > life_of(liveness, b)->ranges.count ? a : b;
    Reg dropped = kept == a ? b : a;
    ranges_add(arena, &life_of(liveness, kept)->ranges, &life_of(liveness, dropped)->ranges);
    parents[dropped] = kept;
}

static void rename_registers(Block *block, Reg *parents) {
    EACH (step, block->steps) {
        EACH_OPERAND (i, register_operands(step))
            step->operands[i] = representative(parents, (Reg)step->operands[i]);
    }
    drop_idle_steps(block);
}

typedef struct {
    int written_at; // by a count of all steps
    Reg copy;       // the latest
    int copied_at;
} History;

// After `t = x`, the block reads t in place of x. If that ends the life of x, the two can be
// joined.
static void read_fresh_copies(const Block *block, History *histories, int *now) {
    int start = *now;
    EACH (step, block->steps) {
        ++*now;
        unsigned plain = writes_early(step) ? 0 : step->reads & ~step->writes;
        EACH_OPERAND (i, plain) {
            const History *source = &histories[step->operands[i]];
            if (source->copied_at > MAX(start, source->written_at) &&
                histories[source->copy].written_at == source->copied_at)
                step->operands[i] = source->copy;
        }
        EACH_OPERAND (i, step->writes)
            histories[step->operands[i]].written_at = *now;
        if (step->kind == STEP_COPY && is_virtual((Reg)step->operands[0]) &&
            is_virtual((Reg)step->operands[1])) {
            histories[step->operands[1]].copy = (Reg)step->operands[0];
            histories[step->operands[1]].copied_at = *now;
        }
    }
}

void coalesce(Arena *arena, Routine *routine) {
    History *histories = NEW_ARRAY(arena, History, routine->register_end);
    int now = 0;
    EACH (block, routine->blocks)
        read_fresh_copies(*block, histories, &now);
    Liveness liveness = liveness_of(arena, routine);
    Reg *parents = NEW_ARRAY(arena, Reg, routine->register_end);
    for (Reg reg = 0; reg < routine->register_end; reg++)
        parents[reg] = reg;
    Blocks blocks = heaviest_first(arena, routine->blocks);
    EACH (block, blocks)
        EACH (step, (*block)->steps)
            if (step->kind == STEP_COPY)
                join(arena, &liveness, parents, step);
    EACH (block, routine->blocks)
        rename_registers(*block, parents);
}
