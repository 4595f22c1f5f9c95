// A branch on the AND or the OR of two tests becomes two branches. That spares making values of the
// tests, and the second is often skipped.
#include "ir/opt/pass.h"

static bool split_branch(SsaFunction *function, SsaBlock *block) {
    SsaValue *exit = ssa_exit(block);
    if (exit->kind != SSA_BRANCH)
        return false;
    const SsaValue *test = exit->operands[0];
    SsaBlock **next = block->successors.items;
    if (test->use_count > 1 || test->kind != SSA_OPERATION)
        return false;
    if (test->op == IR_NOT) {
        SsaBlock *yes = next[0];
        next[0] = next[1];
        next[1] = yes;
    } else if (test->op == IR_AND || test->op == IR_OR) {
        int undecided = test->op == IR_OR;
        SsaBlock *decided = next[!undecided], *far = next[undecided];
        SsaBlock *second = ssa_split_edge(function, block, undecided);
        second->values.count = second->successors.count = 0;
        ssa_add(&(SsaBuilder){function, second, exit->span}, SSA_BRANCH, 0, test->operands[1],
                NULL);
        int index = ssa_predecessor_index(decided, block);
        ssa_link(function, second, decided);
        EACH_PHI (phi, decided)
            (*phi)->operands[(*phi)->operand_count - 1] = (*phi)->operands[index];
        PUSH(function->arena, second->successors, decided);
        second->successors.items[undecided] = far;
    } else {
        return false;
    }
    exit->operands[0] = test->operands[0];
    return true;
}

bool opt_split_tests(Optimizer *o) {
    bool has_changed = false;
    for (size_t i = 0; i < o->function->blocks.count; i++)
        while (split_branch(o->function, o->function->blocks.items[i]))
            has_changed = true;
    return has_changed;
}
