// Register allocation's stages, in order.
#include "codegen/allocate/allocator.h"
#include "codegen/allocate/frame.h"
#include "codegen/call/abi.h"

enum { FIRST_SCRATCH = 2, MOST_SCRATCH = MAX_OPERANDS - FIRST_SCRATCH };

// A value that only ever comes from one recipe, or from one place in the caller's frame, has its
// home there.
static void find_homes(Allocator *a) {
    const Routine *routine = a->routine;
    a->values.items = NEW_ARRAY(routine->arena, Value, routine->register_end);
    a->values.count = a->values.capacity = (size_t)routine->register_end;
    bool *is_written = NEW_ARRAY(a->arena, bool, routine->register_end);
    EACH (block, routine->blocks)
        EACH (step, (*block)->steps)
            EACH_OPERAND (i, step->writes) {
                int64_t reg = step->operands[i];
                Value *value = value_of(a, reg);
                bool is_steady = is_written[reg]
                                     ? value->is_steady && value->source == step->kind &&
                                           value->home == step->operands[1]
                                     : step->kind == STEP_RECIPE || step->kind == STEP_RELOAD;
                *value = is_steady ? (Value){.has_home = true,
                                             .source = step->kind,
                                             .home = step->operands[1],
                                             .is_steady = true}
                                   : (Value){0};
                is_written[reg] = true;
            }
}

// A step that loads a register can work in that.
static void give_scratch(Allocator *a, Step *step) {
    if (step->kind != STEP_SPILL && step->kind != STEP_RELOAD && step->kind != STEP_INCOMING)
        return;
    int end = FIRST_SCRATCH + a->scratch_count - (step->kind != STEP_SPILL);
    for (int i = FIRST_SCRATCH; i < end; i++)
        if (!(step->writes >> i & 1)) {
            step->operands[i] = new_value(a, (Value){PIECE_STEP});
            step->writes |= 1U << i;
        }
}

static bool settle_values(Allocator *a) {
    for (;; a->round++) {
        arena_reset(a->arena);
        EACH (block, a->routine->blocks)
            EACH (step, (*block)->steps)
                give_scratch(a, step);
        a->liveness = liveness_of(a->arena, a->routine);
        Outcome outcome = assign_registers(a);
        if (outcome != OUTCOME_CHANGED)
            return outcome == OUTCOME_PLACED;
        split_values(a);
    }
}

static void use_real_registers(const Allocator *a, Block *block) {
    Steps *steps = &block->steps;
    UNSHARE(a->arena, *steps);
    EACH (step, *steps) {
        EACH_OPERAND (i, register_operands(step))
            step->operands[i] = value_of(a, step->operands[i])->real;
    }
}

// If the frame's code finds too few free registers, the routine is left as it was.
static bool try_to_finish(Allocator *a) {
    Routine *routine = a->routine;
    arena_reset(a->arena);
    Steps *virtual = NEW_ARRAY(a->arena, Steps, routine->blocks.count);
    EACH (block, routine->blocks) {
        virtual[(*block)->index] = (*block)->steps;
        use_real_registers(a, *block);
    }
    tidy_steps(a->compiler, a->arena, routine);
    if (add_frame_code(a->compiler, a->arena, routine,
                       share_slots(a->arena, routine, a->home_count)))
        return true;
    EACH (block, routine->blocks)
        (*block)->steps = virtual[(*block)->index];
    return false;
}

static void prepare(Allocator *a) {
    Routine *routine = a->routine;
    bool improves = a->compiler->module->goal != SSA_AS_WRITTEN;
    study_flow(a->compiler, routine);
    find_recipes(routine);
    coalesce(a->arena, routine);
    arena_reset(a->arena);
    unwrap(routine);
    if (improves && !routine->is_entry && !routine->is_bare && !routine->function->is_interrupt &&
        routine->frame.base == REG_SP)
        shrink_wrap(a->arena, routine);
    arena_reset(a->arena);
    if (improves && !routine->is_bare)
        share_recipes(a->arena, routine);
    find_homes(a);
}

void allocate_registers(Compiler *c, Routine *routine) {
    RegSet reserved = reg_set(routine->frame.base) | (routine->is_bare ? c->abi->preserved : 0);
    Allocator a = {c, routine, free_registers(c->target) & ~reserved, !c->abi->reaches_stack,
                   .arena = arena_child(routine->arena)};
    prepare(&a);
    for (; a.scratch_count <= MOST_SCRATCH && settle_values(&a); a.scratch_count++)
        if (try_to_finish(&a)) {
            routine->is_allocated = true;
            return;
        }
    report_lack(c, routine->function->symbol->span,
                "reaches the stack with as few registers as the convention lists");
}
