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

// Searching the edges of each block would take quadratic time around a large switch.
int **ssa_arrivals(Arena *arena, const SsaFunction *function) {
    typedef struct {
        int to, arrival;
    } Edge;
    size_t count = function->blocks.count, edge_count = 0;
    size_t *ends = NEW_ARRAY(arena, size_t, count); // of each block's edges so far
    EACH (block, function->blocks) {
        ends[(*block)->index] = edge_count;
        edge_count += (*block)->successors.count;
    }
    Edge *edges = NEW_ARRAY(arena, Edge, edge_count);
    EACH (to, function->blocks)
        for (size_t i = 0; i < (*to)->predecessors.count; i++)
            edges[ends[(*to)->predecessors.items[i]->index]++] = (Edge){(*to)->index, (int)i};

    int **arrivals = NEW_ARRAY(arena, int *, count), *next = NEW_ARRAY(arena, int, edge_count);
    int *by_target = NEW_ARRAY(arena, int, count);
    EACH (from, function->blocks) {
        arrivals[(*from)->index] = next;
        for (size_t i = 0; i < (*from)->successors.count; i++, edges++)
            by_target[edges->to] = edges->arrival;
        EACH (to, (*from)->successors)
            *next++ = by_target[(*to)->index];
    }
    return arrivals;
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
    Arena *scratch = arena_child(function->arena);
    int **arrivals = ssa_arrivals(scratch, function);
    for (size_t i = 0, count = function->blocks.count; i < count; i++) {
        SsaBlock *block = function->blocks.items[i];
        EACH_PHI (phi, block)
            if (block->predecessors.count == 1 && ssa_current((*phi)->operands[0]) != *phi)
                (*phi)->replacement = (*phi)->operands[0];
        SsaBlocks *exits = &block->successors;
        for (size_t exit = 0; exits->count > 1 && exit < exits->count; exit++)
            if (exits->items[exit]->predecessors.count > 1)
                exits->items[exit] =
                    block_before(function, exits->items[exit], (size_t)arrivals[i][exit]);
    }
    arena_free(scratch);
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
