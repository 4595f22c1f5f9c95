// What can only be improved once registers are real and all steps are there.
#pragma once

#include "codegen/compiler.h"

// flags.c: drops the comparisons whose outcome an earlier instruction has left in the flags.
void reuse_flags(Compiler *c, Routine *routine);

// predicate.c: comes after that, which knows of only one reader for each comparison.
void predicate_short_arms(Compiler *c, Routine *routine);

// stepping.c: lets a load or store move its own pointer.
void fuse_pointer_steps(Compiler *c, Routine *routine);

// delay.c: works on the routine's `code`.
void fill_delay_slots(Compiler *c, Routine *routine);

// By block, with the routine's start as one.
static inline int *count_ways_in(const Routine *routine) {
    int *counts = NEW_ARRAY(routine->arena, int, routine->blocks.count);
    counts[0] = 1;
    EACH (block, routine->blocks)
        EACH (to, (*block)->successors)
            counts[(*to)->index]++;
    return counts;
}

// NULL if the step is no single instruction.
static inline const Rule *rule_of(const Compiler *c, const Step *step) {
    return step->kind == STEP_COPY ? c->move.rule : step->kind == STEP_RULE ? step->rule : NULL;
}

// What the semantics see in a field for which the step has a number.
static inline uint64_t number_seen(const Step *step, int operand) {
    return (uint64_t)step->operands[operand] &
           bit_mask(step->rule->form->fields.items[operand].type->value_bits);
}
