// Blocks, and the edges between them.
#include "ir/ssa/builder.h"

SsaBlock *ssa_new_block(SsaFunction *function) {
    SsaBlock *block = CLONE(function->arena, SsaBlock, (int)function->blocks.count);
    PUSH(function->arena, function->blocks, block);
    return block;
}

void ssa_link(SsaFunction *function, SsaBlock *from, SsaBlock *to) {
    PUSH(function->arena, from->successors, to);
    PUSH(function->arena, to->predecessors, from);
    EACH_PHI (item, to) {
        SsaValue *phi = *item;
        size_t size = sizeof(SsaValue *) * (size_t)phi->operand_count;
        phi->operands = arena_grow(function->arena, phi->operands, size, size + sizeof(SsaValue *));
        phi->operands[phi->operand_count++] = ssa_new_value(function, SSA_UNDEFINED, phi->bits, 0);
    }
}

int ssa_predecessor_index(const SsaBlock *to, const SsaBlock *from) {
    for (size_t i = 0; i < to->predecessors.count; i++)
        if (to->predecessors.items[i] == from)
            return (int)i;
    return -1;
}

void ssa_drop_predecessor(SsaBlock *to, const SsaBlock *from) {
    int index = ssa_predecessor_index(to, from);
    to->predecessors.items[index] = to->predecessors.items[--to->predecessors.count];
    EACH_PHI (phi, to)
        (*phi)->operands[index] = (*phi)->operands[--(*phi)->operand_count];
}

// The caller makes it a successor of the predecessor that it replaces.
static SsaBlock *block_before(SsaFunction *function, SsaBlock *to, size_t arrival) {
    SsaBlock *from = to->predecessors.items[arrival], *middle = ssa_new_block(function);
    middle->loop_depth = MIN(from->loop_depth, to->loop_depth);
    middle->is_rare = from->is_rare || to->is_rare;
    ssa_add(&(SsaBuilder){function, middle, ssa_exit(from)->span}, SSA_JUMP, 0, NULL, NULL);
    PUSH(function->arena, middle->predecessors, from);
    PUSH(function->arena, middle->successors, to);
    return to->predecessors.items[arrival] = middle;
}

SsaBlock *ssa_split_edge(SsaFunction *function, SsaBlock *from, int index) {
    SsaBlock *to = from->successors.items[index];
    return from->successors.items[index] =
               block_before(function, to, (size_t)ssa_predecessor_index(to, from));
}

void ssa_split_critical_edges(SsaFunction *function) {
    for (size_t i = 0, count = function->blocks.count; i < count; i++) {
        SsaBlock *to = function->blocks.items[i];
        EACH_PHI (phi, to)
            if (to->predecessors.count == 1 && ssa_current((*phi)->operands[0]) != *phi)
                (*phi)->replacement = (*phi)->operands[0];
        for (size_t arrival = 0; to->predecessors.count > 1 && arrival < to->predecessors.count;
             arrival++) {
            SsaBlocks *exits = &to->predecessors.items[arrival]->successors;
            for (size_t exit = 0; exits->count > 1 && exit < exits->count; exit++)
                if (exits->items[exit] == to)
                    exits->items[exit] = block_before(function, to, arrival);
        }
    }
    ssa_tidy(function);
}

SsaBlock *ssa_split_block(SsaFunction *function, SsaBlock *block, size_t first) {
    SsaBlock *rest = ssa_new_block(function);
    rest->loop_depth = block->loop_depth;
    rest->is_rare = block->is_rare;
    for (size_t i = first; i < block->values.count; i++)
        ssa_append(&(SsaBuilder){function, rest}, block->values.items[i]);
    block->values.count = first;
    ssa_move_successors(block, rest);
    return rest;
}

void ssa_move_successors(SsaBlock *from, SsaBlock *to) {
    to->successors = from->successors;
    from->successors = (SsaBlocks){0};
    EACH (next, to->successors)
        (*next)->predecessors.items[ssa_predecessor_index(*next, from)] = to;
}
