// Jump threading: an edge that decides the branch at the end of a short block gets its own copy of
// the block, without the branch.
#include "ir/opt/duplicate.h"

enum { DEEPEST_TEST = 3, MOST_COPIED = 4 };

// Of blocks that are copied at once and follow each other. Each value of one may need a phi in
// every later one.
enum { LONGEST_CHAIN = 6 };

// What a value of the block is for that arrival, if that is a constant.
static bool evaluate(const SsaValue *value, const SsaBlock *block, size_t arrival, int depth,
                     uint64_t *number) {
    if (value->kind == SSA_PHI && value->block == block)
        value = value->operands[arrival], depth = 0;
    const SsaBlock *from = block->predecessors.items[arrival];
    const SsaValue *fork = ssa_exit(from);
    if (value->bits > IR_MAX_BITS)
        return false;
    if (value->kind == SSA_CONSTANT) {
        *number = value->constant;
        return true;
    }
    if (fork->kind == SSA_BRANCH && fork->operands[0] == value) {
        *number = from->successors.items[0] == block;
        return true;
    }
    if (!depth || !opt_is_harmless(value) || value->block != block || value->op == IR_SELECT)
        return false;
    uint64_t operands[2] = {0};
    for (int i = 0; i < value->operand_count; i++)
        if (!evaluate(value->operands[i], block, arrival, depth - 1, &operands[i]))
            return false;
    *number = ir_apply(value->op, value->bits, value->operands[0]->bits, operands[0], operands[1]);
    return true;
}

// A copy of a loop's header would be a second way into the loop.
static bool is_worth_copying(const Optimizer *o, const SsaBlock *block) {
    const SsaValue *exit = ssa_exit(block);
    if (block->predecessors.count < 2 || block->successors.count < 2)
        return false;
    EACH (from, block->predecessors)
        if ((*from)->index >= block->index)
            return false;
    const SsaValue *test = exit->operands[0];
    int size = opt_block_size(block) - opt_size_of(exit);
    if (test->kind == SSA_OPERATION && test->block == block)
        size--;
    return size <= (o->module->goal == SSA_FOR_SPEED ? MOST_COPIED : 0);
}

bool opt_thread_jumps(Optimizer *o) {
    Duplications plan = {0};
    int *chains = NEW_ARRAY(o->arena, int, o->function->blocks.count); // that end at each block
    EACH (item, o->function->blocks) {
        SsaBlock *block = *item;
        int chain = 0;
        EACH (from, block->predecessors)
            chain = MAX(chain, chains[(*from)->index]);
        if (chain == LONGEST_CHAIN || !is_worth_copying(o, block))
            continue;
        const SsaValue *exit = ssa_exit(block);
        SsaBlocks *arrivals = NEW_ARRAY(o->arena, SsaBlocks, block->successors.count);
        uint64_t number;
        for (size_t i = 0; i < block->predecessors.count; i++)
            if (evaluate(exit->operands[0], block, i, DEEPEST_TEST, &number))
                PUSH(o->arena, arrivals[opt_successor_for(exit, number)],
                     block->predecessors.items[i]);
        for (size_t i = 0; i < block->successors.count; i++)
            if (arrivals[i].count) {
                PUSH(o->arena, plan, (Duplication){block, arrivals[i], (int)i});
                chains[block->index] = chain + 1;
            }
    }
    // Later blocks first, so that the copy of an earlier one leads to their copies.
    for (size_t i = 0; i < plan.count / 2; i++) {
        Duplication other = plan.items[i];
        plan.items[i] = plan.items[plan.count - 1 - i];
        plan.items[plan.count - 1 - i] = other;
    }
    return duplicate_blocks(o, &plan);
}
