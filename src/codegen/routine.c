#include "codegen/routine.h"

#include <stdlib.h>

#include "codegen/target/pattern.h"

RegSet *needed_throughout(Arena *arena, const Steps *steps, RegSet after) {
    RegSet *needed = NEW_ARRAY(arena, RegSet, steps->count + 1);
    needed[steps->count] = after;
    for (size_t i = steps->count; i--;)
        needed[i] = needed_before(&steps->items[i], needed[i + 1]);
    return needed;
}

RegSet needed_after(const Block *block) {
    RegSet needed = 0;
    EACH (to, block->successors)
        needed |= (*to)->needed;
    return needed;
}

bool step_is_pure(const Step *step) {
    const Rule *rule = step->rule;
    if (step->holds_status || !step->writes)
        return false;
    if (step->kind != STEP_RULE)
        return step->kind == STEP_COPY || step->kind == STEP_RECIPE || step->kind == STEP_RELOAD ||
               step->kind == STEP_INCOMING;
    return rule->value && !rule->condition && rule->result >= 0 &&
           step->writes == 1U << rule->result && !is_special((Reg)step->operands[rule->result]) &&
           pattern_reads_only(rule->value, ANY_OPERAND);
}

static bool references_are_equal(const Reference *a, const Reference *b) {
    return a == b || (a && b && a->operand == b->operand && a->symbol == b->symbol &&
                      a->table == b->table && address_parts_agree(a->part, b->part));
}

bool steps_are_equal(const Step *a, const Step *b) {
    if (a->kind != b->kind || a->rule != b->rule || a->holds_status != b->holds_status ||
        (a->kind == STEP_DISPATCH && a->table != b->table) ||
        memcmp(a->operands, b->operands, sizeof a->operands) != 0)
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

Predecessors predecessors_of(Arena *arena, const Routine *routine) {
    int *starts = NEW_ARRAY(arena, int, routine->blocks.count + 1);
    for (size_t i = 0; i < routine->blocks.count; i++)
        starts[i + 1] = starts[i] + (int)routine->blocks.items[i]->predecessors.count;
    int *sources = NEW_ARRAY(arena, int, starts[routine->blocks.count]), *next = sources;
    EACH (block, routine->blocks)
        EACH (from, (*block)->predecessors)
            *next++ = (*from)->index;
    return (Predecessors){starts, sources};
}

static int by_falling_weight(const void *first, const void *second) {
    const Block *a = *(Block *const *)first, *b = *(Block *const *)second;
    return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1) : a->index - b->index;
}

Blocks heaviest_first(Arena *arena, Blocks blocks) {
    UNSHARE(arena, blocks);
    qsort(blocks.items, blocks.count, sizeof(Block *), by_falling_weight);
    return blocks;
}
