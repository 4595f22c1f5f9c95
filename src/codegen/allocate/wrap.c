// Shrink-wrapping: a way through a function that needs no frame makes none.
#include "codegen/allocate/flow.h"
#include "codegen/allocate/liveness.h"

typedef struct {
    Arena *arena;
    Blocks pending;
    int ways_in; // edges from blocks without the frame to blocks with it
} Wrapper;

static bool uses_frame(const Routine *routine, const Step *step) {
    RegSet pointers = reg_set(REG_SP) | reg_set(routine->frame.base);
    if (step->kind == STEP_RECIPE) {
        RegSet read = 0;
        EACH (part, routine->recipes.items[step->operands[1]])
            read |= real_reads(part);
        return read & pointers;
    }
    return step->kind == STEP_CALL || step->kind == STEP_INCOMING ||
           real_registers(step, register_operands(step)) & pointers;
}

// And all that can follow it.
static void give_frame(Wrapper *w, Block *first) {
    PUSH(w->arena, w->pending, first);
    while (w->pending.count) {
        Block *block = w->pending.items[--w->pending.count];
        if (!block->is_frameless)
            continue;
        EACH (to, block->successors) {
            w->ways_in -= !(*to)->is_frameless;
            PUSH(w->arena, w->pending, *to);
        }
        block->is_frameless = false;
        EACH (from, block->predecessors)
            w->ways_in += (*from)->is_frameless;
    }
}

// Widens the part with the frame until one block is the only way into it.
static Block *find_maker(Wrapper *w, const Routine *routine) {
    for (size_t i = routine->blocks.count; i--;) {
        Block *block = routine->blocks.items[i];
        EACH (to, block->successors) {
            if (!block->is_frameless || (*to)->is_frameless)
                continue;
            if (w->ways_in == 1 && (*to)->predecessors.count == 1 && !(*to)->takes_status)
                return *to;
            give_frame(w, block);
        }
    }
    return NULL;
}

static bool can_leave_without_frame(const Routine *routine) {
    EACH (block, routine->blocks)
        if ((*block)->is_frameless &&
            (ends_with(*block, STEP_RETURN) || ends_with(*block, STEP_TAIL_CALL)))
            return true;
    return false;
}

static void renew_registers(Arena *arena, Routine *routine) {
    Liveness liveness = liveness_of(arena, routine);
    Block *maker = routine->maker;
    Reg end = routine->register_end, *renewed = NEW_ARRAY(arena, Reg, end);
    Steps steps = {0};
    for (Reg reg = 0; reg < end; reg++) {
        renewed[reg] = is_virtual(reg) ? routine->register_end++ : reg;
        if (is_virtual(reg) &&
            ranges_hold(&life_of(&liveness, reg)->ranges, liveness.block_starts[maker->index]))
            PUSH(routine->arena, steps, copy_step(renewed[reg], reg, maker->span));
    }
    EACH (block, routine->blocks)
        EACH (step, (*block)->steps) {
            unsigned registers = (*block)->is_frameless ? 0 : register_operands(step);
            EACH_OPERAND (i, registers)
                step->operands[i] = renewed[step->operands[i]];
        }
    EACH (step, maker->steps)
        PUSH(routine->arena, steps, *step);
    maker->steps = steps;
}

void unwrap(Routine *routine) {
    routine->maker = routine->blocks.items[0];
    EACH (block, routine->blocks)
        (*block)->is_frameless = false;
}

void shrink_wrap(Arena *arena, Routine *routine) {
    Wrapper w = {arena};
    EACH (block, routine->blocks)
        (*block)->is_frameless = true;
    EACH (block, routine->blocks)
        EACH (step, (*block)->steps)
            if ((*block)->is_frameless && uses_frame(routine, step))
                give_frame(&w, *block);
    routine->maker = find_maker(&w, routine);
    if (routine->maker && can_leave_without_frame(routine))
        renew_registers(arena, routine);
    else
        unwrap(routine);
}
