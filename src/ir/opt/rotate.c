// Loop rotation: a test at the top of a loop is copied to before it, so that the original comes at
// the bottom. Each round then takes one branch, and the body is known to run.
#include "ir/opt/duplicate.h"
#include "ir/opt/loops.h"

enum { MOST_COPIED = 8, MOST_COPIED_IN_OUTER_LOOP = 3 };

static bool leaves(const Loops *loops, const Loop *loop, const SsaBlock *block) {
    EACH (next, block->successors)
        if (!loop_contains(loops, loop, *next))
            return true;
    return false;
}

static bool is_constant_on_entry(const Loop *loop, const SsaValue *value) {
    if (value->kind == SSA_PHI && value->block == loop->header)
        value = value->operands[ssa_predecessor_index(loop->header, loop->preheader)];
    return value->kind == SSA_CONSTANT;
}

static bool copy_would_fold(const Loop *loop) {
    const SsaValue *test = ssa_exit(loop->header)->operands[0];
    bool folds = test->kind == SSA_OPERATION && opt_block_size(loop->header) == 2;
    for (int i = 0; folds && i < test->operand_count; i++)
        folds = is_constant_on_entry(loop, test->operands[i]);
    return folds;
}

static bool should_rotate(const Optimizer *o, const Loops *loops, const Loop *loop) {
    const SsaBlock *header = loop->header;
    if (!loop->preheader || ssa_exit(header)->kind != SSA_BRANCH || !leaves(loops, loop, header))
        return false;
    EACH (from, header->predecessors)
        if (*from != loop->preheader && leaves(loops, loop, *from))
            return false;
    return copy_would_fold(loop) ||
           (o->module->goal == SSA_FOR_SPEED && !header->is_rare &&
            opt_block_size(header) <= (loop->height ? MOST_COPIED_IN_OUTER_LOOP : MOST_COPIED));
}

bool opt_rotate_loops(Optimizer *o) {
    if (!has_cycle(o->function))
        return false;
    Loops loops = find_loops(o);
    Duplications plan = {0};
    EACH (loop, loops.all)
        if (should_rotate(o, &loops, *loop))
            PUSH(o->arena, plan,
                 (Duplication){(*loop)->header, {&(*loop)->preheader, 1}, ALL_SUCCESSORS});
    return duplicate_blocks(o, &plan);
}
