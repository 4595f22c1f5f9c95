// Moves each operation down to the last block that all its uses come after, unless that is in a
// loop that it is not in. Then paths that do not need it skip it.
#include "ir/opt/loops.h"

enum { LONGEST_CLIMB = 32 };

typedef struct {
    const Optimizer *o;
    Loops loops;
    SsaBlock **needed_in; // by value: a block that dominates its uses so far
    SsaValues *arrivals;  // by block, the last first
} Sinker;

static SsaBlock *parent_of(const Sinker *s, const SsaBlock *block) {
    return s->o->function->blocks.items[s->loops.dominators.parents[block->index]];
}

static void note_use(Sinker *s, const SsaValue *value, SsaBlock *block) {
    if (value->kind != SSA_OPERATION)
        return;
    SsaBlock **common = &s->needed_in[value->id];
    for (int i = 0; *common && !ssa_dominates(&s->loops.dominators, block, *common); i++)
        block = i < LONGEST_CLIMB ? parent_of(s, block) : value->block;
    *common = block;
}

static SsaBlock *best_block(const Sinker *s, const SsaValue *value) {
    SsaBlock *block = s->needed_in[value->id];
    for (int i = 0; i < LONGEST_CLIMB && block != value->block; i++, block = parent_of(s, block)) {
        const Loop *loop = s->loops.innermost[block->index];
        // Out of its loop, it would keep its operands alive beside their successors.
        if (loop == s->loops.innermost[value->block->index])
            return block;
    }
    return value->block;
}

// With two operands that only it uses, it would keep two registers busy in place of one.
static bool is_worth_moving(const SsaValue *value) {
    int own_operands = 0;
    for (int i = 0; i < value->operand_count; i++)
        own_operands += !ssa_is_placeless(value->operands[i]) &&
                        value->operands[i]->kind != SSA_OPERATION &&
                        value->operands[i]->use_count == 1;
    return value->kind == SSA_OPERATION && own_operands < 2;
}

static void sink_from(Sinker *s, SsaBlock *block) {
    size_t first = block->values.count;
    bool passes_call = false;
    for (size_t at = block->values.count; at-- > 0;) {
        SsaValue *value = block->values.items[at];
        SsaBlock *home = is_worth_moving(value) && !passes_call ? best_block(s, value) : block;
        // Only a branch straight into it is sure to make it rarer.
        if (home != block && home->predecessors.count > 1)
            home = block;
        passes_call |= value->kind == SSA_CALL;
        for (int i = 0; value->kind != SSA_PHI && i < value->operand_count; i++)
            note_use(s, value->operands[i], home);
        if (home == block)
            block->values.items[--first] = value;
        else
            PUSH(s->o->arena, s->arrivals[home->index], value);
    }
    block->values.count -= first;
    memmove(block->values.items, block->values.items + first,
            sizeof(SsaValue *) * block->values.count);
}

static void receive(Sinker *s, SsaBlock *block) {
    SsaValues *arrivals = &s->arrivals[block->index];
    SsaValues values = ssa_take_values(s->o->arena, block);
    SsaBuilder b = {s->o->function, block};
    EACH (value, values) {
        while ((*value)->kind != SSA_PHI && arrivals->count)
            ssa_append(&b, arrivals->items[--arrivals->count]);
        ssa_append(&b, *value);
    }
}

bool opt_sink(Optimizer *o) {
    SsaFunction *function = o->function;
    if (function->blocks.count == 1)
        return false;
    Sinker s = {o, find_loops(o), NEW_ARRAY(o->arena, SsaBlock *, function->value_count),
                NEW_ARRAY(o->arena, SsaValues, function->blocks.count)};
    if (!s.loops.are_all_cycles)
        return false;
    EACH (block, function->blocks)
        EACH_PHI (phi, *block)
            for (int i = 0; i < (*phi)->operand_count; i++)
                note_use(&s, (*phi)->operands[i], (*block)->predecessors.items[i]);
    for (size_t i = function->blocks.count; i-- > 0;)
        sink_from(&s, function->blocks.items[i]);
    EACH (block, function->blocks)
        if (s.arrivals[(*block)->index].count)
            receive(&s, *block);
    return false; // no use has come or gone
}
