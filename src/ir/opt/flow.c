// Cleans up the flow of control: branches that decide nothing, blocks that only pass control on,
// and blocks that could be one.
#include "ir/opt/pass.h"

static bool is_dead_end(const SsaBlock *block) {
    return block->values.items[0]->kind == SSA_UNREACHABLE;
}

static bool fold_exit(SsaBlock *block) {
    const SsaValue *exit = ssa_exit(block);
    if (exit->kind != SSA_BRANCH && exit->kind != SSA_SWITCH)
        return false;
    SsaBlock *const *next = block->successors.items;
    if (exit->operands[0]->kind == SSA_CONSTANT)
        opt_keep_successor(block, opt_successor_for(exit, exit->operands[0]->constant));
    else if (exit->operands[0]->kind == SSA_UNDEFINED || block->successors.count == 1)
        opt_keep_successor(block, 0);
    else if (exit->kind == SSA_BRANCH && (is_dead_end(next[0]) || is_dead_end(next[1])))
        opt_keep_successor(block, is_dead_end(next[0]));
    else
        return false;
    return true;
}

typedef struct {
    const SsaBlock *target; // that the block is a predecessor of,
    size_t index;           // and which
} Arrival;

typedef struct {
    Optimizer *o;
    Arrival *arrivals; // by block
    SsaBlock *target;
    SsaValues phis; // of the target
    size_t room;    // for operands in each of them
    bool is_header;
} Bypass;

static size_t count_phis(const SsaBlock *block) {
    size_t count = 0;
    while (block->values.items[count]->kind == SSA_PHI)
        count++;
    return count;
}

static bool is_phi_of(const SsaValue *value, const SsaBlock *block) {
    return value->kind == SSA_PHI && value->block == block;
}

// Whether the block does nothing, but for choosing operands for the target's phis.
static bool only_forwards(const Bypass *b, const SsaBlock *block, size_t index) {
    size_t phi_count = count_phis(block);
    if (block == b->target || !block->predecessors.count ||
        block->values.items[phi_count]->kind != SSA_JUMP)
        return false;
    // A loop keeps its one way in and its one way back.
    if (b->is_header && block->predecessors.count > 1)
        return false;
    int other_uses = 0;
    for (size_t i = 0; i < phi_count; i++)
        other_uses += block->values.items[i]->use_count;
    EACH (phi, b->phis)
        other_uses -= is_phi_of((*phi)->operands[index], block);
    return !other_uses;
}

static void add_arrival(Bypass *b, SsaBlock *from) {
    Arena *arena = b->o->function->arena;
    size_t count = b->target->predecessors.count;
    if (count == b->room) {
        b->room *= 2;
        EACH (phi, b->phis)
            (*phi)->operands = arena_grow(arena, (*phi)->operands, sizeof(SsaValue *) * count,
                                          sizeof(SsaValue *) * b->room);
    }
    EACH (phi, b->phis)
        (*phi)->operand_count++;
    b->arrivals[from->index] = (Arrival){b->target, count};
    PUSH(arena, b->target->predecessors, from);
}

static void drop_arrival(Bypass *b, size_t index) {
    SsaBlocks *arrivals = &b->target->predecessors;
    SsaBlock *block = arrivals->items[index];
    block->predecessors.count = block->successors.count = 0;
    arrivals->items[index] = arrivals->items[--arrivals->count];
    b->arrivals[arrivals->items[index]->index].index = index;
    EACH (phi, b->phis)
        (*phi)->operands[index] = (*phi)->operands[--(*phi)->operand_count];
}

// Both ways out of a branch may lead to the target with the same values.
static bool drop_idle_branch(Bypass *b, const SsaBlock *block, size_t index) {
    SsaBlock *fork = block->predecessors.items[0];
    if (block->predecessors.count > 1 || ssa_exit(fork)->kind != SSA_BRANCH)
        return false;
    EACH (phi, b->phis)
        if (!ssa_same((*phi)->operands[index], (*phi)->operands[b->arrivals[fork->index].index]))
            return false;
    opt_keep_successor(fork, fork->successors.items[0] == block);
    drop_arrival(b, index);
    return true;
}

static bool bypass(Bypass *b, size_t index) {
    SsaBlock *block = b->target->predecessors.items[index];
    if (!only_forwards(b, block, index))
        return false;
    EACH (from, block->predecessors)
        if (b->arrivals[(*from)->index].target == b->target)
            return drop_idle_branch(b, block, index);
    for (size_t i = 0; i < block->predecessors.count; i++) {
        SsaBlock *from = block->predecessors.items[i];
        opt_replace_successor(from, block, b->target);
        add_arrival(b, from);
        EACH (phi, b->phis) {
            SsaValue *operand = (*phi)->operands[index];
            operand = is_phi_of(operand, block) ? operand->operands[i] : operand;
            operand->use_count++;
            (*phi)->operands[(*phi)->operand_count - 1] = operand;
        }
    }
    // The counts tell whether the blocks before this one only forward.
    EACH (phi, b->phis)
        (*phi)->operands[index]->use_count--;
    EACH_PHI (phi, block)
        for (int i = 0; i < (*phi)->operand_count; i++)
            (*phi)->operands[i]->use_count--;
    drop_arrival(b, index);
    return true;
}

static bool bypass_forwarders(Optimizer *o, Arrival *arrivals, SsaBlock *target) {
    size_t count = target->predecessors.count;
    Bypass b = {o, arrivals, target, {target->values.items, count_phis(target)}, count};
    for (size_t i = 0; i < count; i++) {
        arrivals[target->predecessors.items[i]->index] = (Arrival){target, i};
        b.is_header |= target->predecessors.items[i]->index >= target->index;
    }
    bool has_changed = false;
    for (size_t i = 0; i < target->predecessors.count;) {
        bool is_gone = bypass(&b, i);
        has_changed |= is_gone;
        i += !is_gone;
    }
    return has_changed;
}

static bool absorb_successors(SsaFunction *function, SsaBlock *block) {
    bool has_changed = false;
    SsaBlock *last = block;
    while (block->successors.count && ssa_exit(block)->kind == SSA_JUMP) {
        SsaBlock *next = last->successors.items[0];
        if (next->predecessors.count > 1 || next == block)
            break;
        block->values.count--;
        EACH (value, next->values) {
            if ((*value)->kind == SSA_PHI)
                (*value)->replacement = (*value)->operands[0];
            else
                ssa_append(&(SsaBuilder){function, block}, *value);
        }
        if (last != block)
            last->successors.count = 0;
        last = next;
        has_changed = true;
    }
    if (has_changed)
        ssa_move_successors(last, block);
    return has_changed;
}

bool opt_clean_flow(Optimizer *o) {
    SsaFunction *function = o->function;
    bool has_changed = false;
    EACH (block, function->blocks)
        has_changed |= fold_exit(*block);
    if (has_changed)
        ssa_tidy(function);
    // From the last, so that each edge moves once along a chain of such blocks.
    Arrival *arrivals = NEW_ARRAY(o->arena, Arrival, function->blocks.count);
    for (size_t i = function->blocks.count; i-- > 1;)
        has_changed |= bypass_forwarders(o, arrivals, function->blocks.items[i]);
    EACH (block, function->blocks)
        has_changed |= absorb_successors(function, *block);
    return has_changed;
}
