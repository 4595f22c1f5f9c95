#include "codegen/routine.h"

#include <stdlib.h>

#include "codegen/target/pattern.h"

bool step_is_pure(const Step *step) {
    const Rule *rule = step->rule;
    if (step->holds_status || !step->writes)
        return false;
    if (step->kind != STEP_RULE)
        return step->kind == STEP_COPY || step->kind == STEP_RECIPE || step->kind == STEP_RELOAD ||
               step->kind == STEP_INCOMING;
    return rule->value && !rule->condition && rule->result >= 0 &&
           step->writes == 1U << rule->result && !is_special((Reg)step->operands[rule->result]) &&
           pattern_reads_only(rule->value, bit_mask(MAX_OPERANDS) << INPUT_OPERANDS);
}

static bool references_are_equal(const Reference *a, const Reference *b) {
    for (; a && b; a = a->next, b = b->next)
        if (a->operand != b->operand || a->symbol != b->symbol || a->table != b->table ||
            a->part.rounding != b->part.rounding || a->part.shift != b->part.shift ||
            a->part.bits != b->part.bits || a->part.is_signed != b->part.is_signed)
            return false;
    return a == b;
}

bool steps_are_equal(const Step *a, const Step *b) {
    if (a->kind != b->kind || a->rule != b->rule || a->holds_status != b->holds_status ||
        a->table != b->table || memcmp(a->operands, b->operands, sizeof a->operands) != 0)
        return false;
    return (!is_call(a) ||
            (a->call->symbol == b->call->symbol && a->call->back == b->call->back)) &&
           references_are_equal(a->reference, b->reference);
}

void drop_idle_steps(Block *block) {
    size_t kept = 0;
    EACH (step, block->steps)
        if (!is_idle(step))
            block->steps.items[kept++] = *step;
    block->steps.count = kept;
}

static int by_falling_weight(const void *first, const void *second) {
    const Block *a = *(Block *const *)first, *b = *(Block *const *)second;
    return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1) : a->index - b->index;
}

Blocks heaviest_first(Arena *arena, Blocks blocks) {
    blocks.items = arena_copy(arena, blocks.items, blocks.count * sizeof(Block *));
    blocks.capacity = blocks.count;
    qsort(blocks.items, blocks.count, sizeof(Block *), by_falling_weight);
    return blocks;
}
