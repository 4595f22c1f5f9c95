#include "codegen/allocate/allocator.h"

// A life that ends within so many positions of a loop is no longer than a piece for it would be.
enum { MARGIN = 32 };

typedef struct LoopUse LoopUse;
struct LoopUse {
    Reg whole, piece; // the second is REG_NONE if the loop gets none
    const Loop *loop;
    float weight;
    bool is_written;
    LoopUse *next; // of the same value, in a later loop
};

typedef struct {
    LoopUse *first, *last;
} LoopUses;

typedef struct {
    Allocator *a;
    LoopUses *uses_of; // by register
    VEC(LoopUse *) uses;
    Borders *borders;
} Cutter;

// The outermost loop round `block` that is a lesser part of the value's life; or NULL.
static const Loop *loop_for(const Allocator *a, Reg reg, const Block *block) {
    const Ranges *ranges = &life_of(&a->liveness, reg)->ranges;
    const int *starts = a->liveness.block_starts;
    const Loop *found = NULL;
    for (const Loop *loop = block->loop; loop && loop->depth > value_of(a, reg)->loop_depth;
         loop = loop->parent) {
        if (ranges->items[0].from >= starts[loop->first] - MARGIN &&
            LAST(*ranges).to <= starts[loop->end] + MARGIN)
            break;
        found = loop;
    }
    return found;
}

static void note_use(Cutter *k, const Block *block, Reg reg, bool writes) {
    const Value *value = value_of(k->a, reg);
    const Loop *loop = value->fate == FATE_BROKEN && value->extent <= PIECE_LOOP
                           ? loop_for(k->a, reg, block)
                           : NULL;
    if (!loop || loop->splits_status)
        return;
    LoopUses *uses = &k->uses_of[reg];
    if (!uses->last || uses->last->loop != loop) {
        LoopUse *use = CLONE(k->a->arena, LoopUse, reg, REG_NONE, loop);
        *(uses->last ? &uses->last->next : &uses->first) = use;
        uses->last = use;
        PUSH(k->a->arena, k->uses, use);
    }
    uses->last->weight += block->weight;
    uses->last->is_written |= writes && !value->is_steady;
}

static void add_on_edges(const Cutter *k, const LoopUse *use, bool stores) {
    Allocator *a = k->a;
    const Value *value = value_of(a, use->whole);
    const Edges *edges = stores ? &use->loop->exits : &use->loop->entries;
    EACH (edge, *edges) {
        if (!ranges_hold(&life_of(&a->liveness, use->whole)->ranges,
                         a->liveness.block_starts[edge->to->index]))
            continue;
        Steps *steps = has_choice(edge->from) ? &k->borders[edge->to->index].head
                                              : &k->borders[edge->from->index].tail;
        PUSH(a->arena, *steps,
             (stores ? store_step : fetch_step)(value, use->piece, edge->from->span));
    }
}

static void rename_in(const Cutter *k, const Block *block, int64_t *operand) {
    LoopUse **use = &k->uses_of[*operand].first;
    while (*use && (*use)->loop->end <= block->index)
        *use = (*use)->next;
    if (*use && (*use)->piece != REG_NONE && loop_holds((*use)->loop, block))
        *operand = (*use)->piece;
}

static void cut_pieces(Cutter *k) {
    EACH (item, k->uses) {
        LoopUse *use = *item;
        if (use->weight <= use->loop->weight * (use->is_written ? 3 : 1.5F))
            continue;
        Value piece = piece_of(value_of(k->a, use->whole), PIECE_LOOP);
        piece.loop_depth = use->loop->depth;
        piece.is_steady = !use->is_written;
        use->piece = new_value(k->a, piece);
        if (use->is_written)
            add_on_edges(k, use, true);
    }
    // An edge may leave one loop and enter the next.
    EACH (use, k->uses)
        if ((*use)->piece != REG_NONE)
            add_on_edges(k, *use, false);
}

Borders *make_loop_pieces(Allocator *a) {
    const Routine *routine = a->routine;
    Cutter k = {a, NEW_ARRAY(a->arena, LoopUses, routine->register_end),
                .borders = NEW_ARRAY(a->arena, Borders, routine->blocks.count)};
    EACH (block, routine->blocks)
        EACH (step, (*block)->steps) {
            unsigned registers = (*block)->loop ? register_operands(step) : 0;
            EACH_OPERAND (i, registers)
                note_use(&k, *block, (Reg)step->operands[i], step->writes >> i & 1);
        }
    cut_pieces(&k);
    EACH (block, routine->blocks)
        EACH (step, (*block)->steps) {
            unsigned registers = (*block)->loop ? register_operands(step) : 0;
            EACH_OPERAND (i, registers)
                rename_in(&k, *block, &step->operands[i]);
        }
    return k.borders;
}
