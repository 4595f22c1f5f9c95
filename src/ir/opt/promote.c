// Turns parts of slots into values. A phi is made only where the dominance frontiers allow one and
// a load turns out to need it, so the work for a part goes by its accesses, not by the function.
#include <stdlib.h>

#include "base/search.h"
#include "ir/opt/pass.h"

typedef struct {
    SsaValue *value;
    int64_t offset;
    int order; // in the function
} Access;

typedef VEC(Access) Accesses;

// A block that stores to the part, or may need a phi for it.
typedef struct {
    int part; // which the rest is about
    bool is_join;
    SsaValue *phi, *last_stored;
} Mark;

// From this place in the dominators' order on, that is the nearest marked dominator, or NULL.
typedef struct {
    int start;
    SsaBlock *block;
} Stretch;

typedef struct {
    Optimizer *o;
    SsaDominators dominators;
    SsaBlock **order;
    SsaBlocks *frontiers; // by block
    SsaValues *new_phis;  // likewise
    Mark *marks;          // likewise

    int part, bits;
    VEC(int) marked; // places in `order`
    SsaBlocks nesting;
    VEC(Stretch) stretches;
    SsaValues unfilled;
    SsaValue *undefined;
} Promoter;

static void find_frontiers(Promoter *p) {
    const int *parents = p->dominators.parents;
    EACH (join, p->o->function->blocks)
        EACH (from, (*join)->predecessors)
            for (int at = (*from)->index; at != parents[(*join)->index]; at = parents[at]) {
                if (p->frontiers[at].count && LAST(p->frontiers[at]) == *join)
                    break;
                PUSH(p->o->arena, p->frontiers[at], *join);
            }
}

static Mark *mark(Promoter *p, const SsaBlock *block) {
    Mark *found = &p->marks[block->index];
    if (found->part != p->part) {
        *found = (Mark){p->part};
        PUSH(p->o->arena, p->marked, p->dominators.order[block->index]);
    }
    return found;
}

static int compare_places(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static void close_stretches(Promoter *p, int place) {
    while (p->nesting.count && p->dominators.end[LAST(p->nesting)->index] <= place) {
        int end = p->dominators.end[p->nesting.items[--p->nesting.count]->index];
        PUSH(p->o->arena, p->stretches, (Stretch){end, p->nesting.count ? LAST(p->nesting) : NULL});
    }
}

static const SsaBlock *dominator_of_marked(const Promoter *p) {
    const SsaBlock *common = p->order[p->marked.items[0]];
    EACH (place, p->marked)
        while (!ssa_dominates(&p->dominators, common, p->order[*place]))
            common = p->o->function->blocks.items[p->dominators.parents[common->index]];
    return common;
}

// What is always written before it is read is dead outside the blocks under all its stores.
static void mark_joins(Promoter *p, bool is_always_written) {
    const SsaBlock *top =
        is_always_written && p->marked.count ? dominator_of_marked(p) : p->order[0];
    for (size_t i = 0; i < p->marked.count; i++)
        EACH (join, p->frontiers[p->order[p->marked.items[i]]->index])
            if (*join != top && ssa_dominates(&p->dominators, top, *join))
                mark(p, *join)->is_join = true;
    if (p->marked.count)
        qsort(p->marked.items, p->marked.count, sizeof(int), compare_places);
    p->stretches.count = 0;
    PUSH(p->o->arena, p->stretches, (Stretch){0});
    EACH (place, p->marked) {
        close_stretches(p, *place);
        PUSH(p->o->arena, p->nesting, p->order[*place]);
        PUSH(p->o->arena, p->stretches, (Stretch){*place, p->order[*place]});
    }
    close_stretches(p, INT32_MAX);
}

static SsaValue *phi_in(Promoter *p, SsaBlock *block) {
    SsaValue **phi = &p->marks[block->index].phi;
    if (!*phi) {
        *phi = ssa_new_value(p->o->function, SSA_PHI, p->bits, (int)block->predecessors.count);
        (*phi)->block = block;
        PUSH(p->o->arena, p->new_phis[block->index], *phi);
        PUSH(p->o->arena, p->unfilled, *phi);
    }
    return *phi;
}

static SsaValue *value_after(Promoter *p, int index) {
    const Stretch *stretches = p->stretches.items;
    size_t started =
        COUNT_WHILE(i, p->stretches.count, stretches[i].start <= p->dominators.order[index]);
    SsaBlock *nearest = stretches[started - 1].block;
    if (!nearest)
        return p->undefined;
    SsaValue *stored = p->marks[nearest->index].last_stored;
    return stored ? stored : phi_in(p, nearest);
}

static SsaValue *value_before(Promoter *p, SsaBlock *block) {
    const Mark *own = &p->marks[block->index];
    if (own->part == p->part && own->is_join)
        return phi_in(p, block);
    return block->index ? value_after(p, p->dominators.parents[block->index]) : p->undefined;
}

// The access becomes `source`, at the width that its user needs.
static void convert(SsaValue *access, SsaValue *source, int bits) {
    if (source->bits == bits) {
        access->replacement = source;
        return;
    }
    IrOp op = bits < source->bits ? IR_TRUNC : access->access.is_signed ? IR_SEXT : IR_ZEXT;
    access->kind = SSA_OPERATION;
    access->op = op;
    access->bits = bits;
    access->operands[0] = source;
    access->operand_count = 1;
}

static void promote_part(Promoter *p, const Access *first, const Access *end) {
    p->part++;
    p->bits = first->value->access.bits;
    p->undefined = ssa_new_value(p->o->function, SSA_UNDEFINED, p->bits, 0);
    p->marked.count = 0;
    for (const Access *access = first; access < end; access++)
        if (access->value->kind == SSA_STORE)
            mark(p, access->value->block)->last_stored = access->value;
    mark_joins(p, !ssa_address_of(first->value)->slot->size);
    SsaValue *stored = NULL;
    for (const Access *access = first; access < end; access++) {
        SsaValue *value = access->value;
        if (value->kind == SSA_STORE)
            convert(stored = value, value->operands[0], value->bits = p->bits);
        else if (stored && stored->block == value->block)
            convert(value, stored, value->bits);
        else
            convert(value, value_before(p, value->block), value->bits);
    }
    while (p->unfilled.count) {
        SsaValue *phi = p->unfilled.items[--p->unfilled.count];
        for (int i = 0; i < phi->operand_count; i++)
            phi->operands[i] = value_after(p, phi->block->predecessors.items[i]->index);
    }
}

static int compare_accesses(const void *left, const void *right) {
    const Access *a = left, *b = right;
    return a->offset != b->offset ? (a->offset < b->offset ? -1 : 1) : a->order - b->order;
}

static int64_t end_of(const Promoter *p, const Access *access) {
    return access->offset + (access->value->access.bits - 1) / p->o->module->cell_bits + 1;
}

static bool needs_conversion(const SsaValue *access) {
    return access->access.bits != (access->kind == SSA_LOAD ? access : access->operands[0])->bits;
}

// Accesses that overlap make a part, which becomes a value if they all have one shape.
static void promote_slot(Promoter *p, Accesses *accesses) {
    qsort(accesses->items, accesses->count, sizeof(Access), compare_accesses);
    const Access *end = accesses->items + accesses->count;
    for (const Access *first = accesses->items, *next; first < end; first = next) {
        int64_t reach = end_of(p, first);
        int bits = first->value->access.bits;
        bool is_regular = true;
        for (next = first; next < end && next->offset < reach; next++) {
            reach = MAX(reach, end_of(p, next));
            is_regular &= next->offset == first->offset && next->value->access.bits == bits &&
                          !(p->o->is_legal && needs_conversion(next->value));
        }
        if (!is_regular)
            continue;
        ssa_address_of(first->value)->slot->variable = NULL;
        promote_part(p, first, next);
    }
}

// By slot. One whose address is used for anything else has none. NULL if all are so.
static Accesses *find_accesses(const Optimizer *o) {
    size_t count = o->function->slots.count, escaped = 0;
    Accesses *accesses = NEW_ARRAY(o->arena, Accesses, count);
    bool *escapes = NEW_ARRAY(o->arena, bool, count);
    int order = 0;
    EACH_VALUE (item, o->function)
        for (int i = 0; i < (*item)->operand_count; i++) {
            SsaValue *user = *item, *address = user->operands[i];
            if (address->kind != SSA_SLOT || escapes[address->slot->index])
                continue;
            int slot = address->slot->index;
            if (ssa_is_access(user) && i == user->operand_count - 1 && !user->access.is_volatile) {
                PUSH(o->arena, accesses[slot], (Access){user, address->offset, order++});
            } else {
                escapes[slot] = true;
                accesses[slot].count = 0;
                escaped++;
            }
        }
    return escaped < count ? accesses : NULL;
}

bool opt_promote_slots(Optimizer *o) {
    SsaFunction *function = o->function;
    const size_t count = function->blocks.count;
    Accesses *accesses = function->slots.count ? find_accesses(o) : NULL;
    if (!accesses)
        return false;
    Promoter p = {o, ssa_dominators(o->arena, function),
                  .frontiers = NEW_ARRAY(o->arena, SsaBlocks, count),
                  .new_phis = NEW_ARRAY(o->arena, SsaValues, count),
                  .marks = NEW_ARRAY(o->arena, Mark, count)};
    p.order = opt_dominator_order(o->arena, function, &p.dominators);
    find_frontiers(&p);
    for (size_t i = 0; i < function->slots.count; i++)
        if (accesses[i].count)
            promote_slot(&p, &accesses[i]);
    EACH (block, function->blocks) {
        const SsaValues *phis = &p.new_phis[(*block)->index];
        if (!phis->count)
            continue;
        SsaValues rest = ssa_take_values(o->arena, *block);
        EACH (phi, *phis)
            PUSH(function->arena, (*block)->values, *phi);
        EACH (value, rest)
            PUSH(function->arena, (*block)->values, *value);
    }
    return p.part > 0;
}
