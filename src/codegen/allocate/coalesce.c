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
    size_t kept = 0;
    EACH (step, block->steps) {
        unsigned registers = step->reads | step->writes;
        EACH_OPERAND (i, registers)
            step->operands[i] = representative(parents, (Reg)step->operands[i]);
        if (!is_idle(step))
            block->steps.items[kept++] = *step;
    }
    block->steps.count = kept;
}

// The greatest weight of a block that is below `limit`, or 0.
static uint64_t next_weight(const Routine *routine, uint64_t limit) {
    uint64_t weight = 0;
    EACH (block, routine->blocks)
        if ((*block)->weight < limit)
            weight = MAX(weight, (*block)->weight);
    return weight;
}

void coalesce(Arena *arena, Routine *routine) {
    Liveness liveness = liveness_of(arena, routine);
    Reg *parents = NEW_ARRAY(arena, Reg, routine->register_end);
    for (Reg reg = 0; reg < routine->register_end; reg++)
        parents[reg] = reg;
    for (uint64_t weight = next_weight(routine, UINT64_MAX); weight;
         weight = next_weight(routine, weight))
        EACH (block, routine->blocks)
            EACH (step, (*block)->steps)
                if (step->kind == STEP_COPY && (*block)->weight == weight)
                    join(arena, &liveness, parents, step);
    EACH (block, routine->blocks)
        rename_registers(*block, parents);
}
