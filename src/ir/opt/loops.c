#include "ir/opt/loops.h"

#include "ir/opt/alias.h"

bool has_cycle(const SsaFunction *function) {
    EACH (block, function->blocks)
        EACH (next, (*block)->successors)
            if ((*next)->index <= (*block)->index)
                return true;
    return false;
}

// The header of the outermost loop so far that holds a block, or the block itself.
static int representative(int *merged, int block) {
    while (merged[block] != block)
        block = merged[block] = merged[merged[block]];
    return block;
}

// Walks backward from the latches, and takes each inner loop in one step. Leaves the loop's size in
// its `end`.
static void gather_loop(const Optimizer *o, Loops *loops, SsaBlocks *pending, SsaBlock *header,
                        int *merged) {
    Loop *loop = CLONE(o->arena, Loop, header, .end = 1);
    loop->latch = pending->count == 1 ? pending->items[0] : NULL;
    if (pending->count + 1 == header->predecessors.count)
        EACH (from, header->predecessors)
            if ((*from)->index < header->index && (*from)->successors.count == 1)
                loop->preheader = *from;
    loops->innermost[header->index] = loop;
    PUSH(o->arena, loops->all, loop);
    while (pending->count) {
        int index = representative(merged, pending->items[--pending->count]->index);
        if (index == header->index)
            continue;
        merged[index] = header->index;
        Loop *inner = loops->innermost[index];
        if (inner) {
            inner->parent = loop;
            loop->height = MAX(loop->height, inner->height + 1);
        } else {
            loops->innermost[index] = loop;
        }
        loop->end += inner ? inner->end : 1;
        EACH (from, o->function->blocks.items[index]->predecessors)
            PUSH(o->arena, *pending, *from);
    }
}

// Each loop's `end` moves from its start to its end.
static void order_blocks(const Optimizer *o, Loops *loops) {
    int outside = 0;
    EACH (item, o->function->blocks) {
        SsaBlock *block = *item;
        Loop *loop = loops->innermost[block->index];
        if (loop && loop->header == block) {
            int *around = loop->parent ? &loop->parent->end : &outside, size = loop->end;
            loop->first = loop->end = *around;
            *around += size;
            loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
        }
        int place = loops->places[block->index] = loop ? loop->end++ : outside++;
        loops->order[place] = block;
        if (loop)
            PUSH(o->arena, loop->own, block);
    }
}

static void find_effects(const Optimizer *o, Loop *loop) {
    EACH (block, loop->own)
        EACH (value, (*block)->values)
            if (ssa_has_effect(*value) && (*value)->kind < SSA_JUMP) {
                loop->writes |= regions_written(o->survey, *value);
                loop->has_calls |= (*value)->kind == SSA_CALL && !(*block)->is_rare;
            }
    if (loop->parent) {
        loop->parent->writes |= loop->writes;
        loop->parent->has_calls |= loop->has_calls;
    }
}

Loops find_loops(const Optimizer *o) {
    int count = (int)o->function->blocks.count, *merged = NEW_ARRAY(o->arena, int, count);
    Loops loops = {ssa_dominators(o->arena, o->function),
                   .innermost = NEW_ARRAY(o->arena, Loop *, count),
                   .order = NEW_ARRAY(o->arena, SsaBlock *, count),
                   .places = NEW_ARRAY(o->arena, int, count), .are_all_cycles = true};
    SsaBlocks latches = {0};
    for (int i = count - 1; i >= 0; i--) {
        SsaBlock *block = o->function->blocks.items[i];
        merged[i] = i;
        EACH (from, block->predecessors) {
            if (ssa_dominates(&loops.dominators, block, *from))
                PUSH(o->arena, latches, *from);
            else if ((*from)->index > i)
                loops.are_all_cycles = false;
        }
        if (latches.count)
            gather_loop(o, &loops, &latches, block, merged);
    }
    order_blocks(o, &loops);
    EACH (loop, loops.all)
        find_effects(o, *loop);
    return loops;
}

// A new block takes the edges that come from outside the loop.
static void add_preheader(const Optimizer *o, const Loops *loops, SsaBlock *header) {
    SsaBuilder b = {o->function, ssa_new_block(o->function), ssa_exit(header)->span};
    b.block->is_rare = header->is_rare;
    SsaBlocks *arrivals = &header->predecessors;
    bool *enters = NEW_ARRAY(o->arena, bool, arrivals->count);
    size_t count = arrivals->count;
    arrivals->count = 0;
    for (size_t i = 0; i < count; i++) {
        SsaBlock *from = arrivals->items[i];
        enters[i] = !ssa_dominates(&loops->dominators, header, from);
        if (enters[i]) {
            PUSH(o->function->arena, b.block->predecessors, from);
            opt_replace_successor(from, header, b.block);
        } else {
            arrivals->items[arrivals->count++] = from;
        }
    }
    arrivals->items[arrivals->count++] = b.block;
    EACH_PHI (item, header) {
        SsaValue *phi = *item, *outer = ssa_phi(&b, phi->bits);
        outer->operand_count = phi->operand_count = 0;
        for (size_t i = 0; i < count; i++) {
            SsaValue *taker = enters[i] ? outer : phi;
            taker->operands[taker->operand_count++] = phi->operands[i];
        }
        phi->operands[phi->operand_count++] = outer->operand_count > 1 ? outer : outer->operands[0];
    }
    ssa_add(&b, SSA_JUMP, 0, NULL, NULL);
    PUSH(o->function->arena, b.block->successors, header);
}

bool opt_add_preheaders(Optimizer *o) {
    if (!has_cycle(o->function))
        return false;
    Loops loops = find_loops(o);
    bool has_changed = false;
    EACH (loop, loops.all)
        if (!(*loop)->preheader) {
            add_preheader(o, &loops, (*loop)->header);
            has_changed = true;
        }
    return has_changed;
}
