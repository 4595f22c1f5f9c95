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

// For `t = x; t += x`: if the second step reads t twice, then the life of x may end at the first.
static void read_fresh_copies(const Block *block) {
    for (size_t i = 1; i < block->steps.count; i++) {
        Step *step = &block->steps.items[i], *copy = step - 1;
        unsigned tied = step->reads & step->writes, others = step->reads & ~step->writes;
        if (copy->kind != STEP_COPY || !tied || writes_early(step) ||
            step->operands[first_of(tied)] != copy->operands[0] ||
            !is_virtual((Reg)copy->operands[0]) || !is_virtual((Reg)copy->operands[1]))
            continue;
        EACH_OPERAND (j, others)
            if (step->operands[j] == copy->operands[1])
                step->operands[j] = copy->operands[0];
    }
}

void coalesce(Arena *arena, Routine *routine) {
    EACH (block, routine->blocks)
        read_fresh_copies(*block);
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
