// Turns each switch into a tree of comparisons, whose leaves may be dense tables.
#include "ir/legal/legalizer.h"

enum { MOST_IN_A_ROW = 3, FEWEST_IN_TABLE = 5, ENTRIES_PER_RUN_FOR_SIZE = 3, ENTRIES_PER_RUN = 8 };

// Values that go to one successor.
typedef struct {
    uint64_t first, last;
    int successor;
} Run;

typedef struct {
    Legalizer *l;
    SsaBuilder *b;
    SsaValue *subject;
    SsaBlocks targets;   // none has phis; the first takes all other values
    bool has_no_default; // so the subject is in some run
} Switcher;

static SsaBlock *new_block(Switcher *s) {
    SsaBlock *block = ssa_new_block(s->b->function);
    block->is_rare = s->b->block->is_rare;
    return block;
}

// Goes on in a new block if the test fails.
static void leave_if(Switcher *s, SsaValue *test, SsaBlock *to) {
    SsaBlock *next = new_block(s);
    ssa_branch(s->b, test, to, next);
    s->b->block = next;
}

static SsaValue *distance_from(Switcher *s, uint64_t first) {
    return ssa_with_constant(s->b, IR_ADD, s->subject, -first);
}

// The subject is known to lie in `bounds`.
static void test_in_turn(Switcher *s, const Run *runs, size_t count, Run bounds) {
    for (const Run *run = runs; run < runs + count; run++) {
        SsaBlock *target = s->targets.items[run->successor];
        if ((s->has_no_default && run + 1 == runs + count) ||
            (run->first == bounds.first && run->last == bounds.last)) {
            ssa_jump(s->b, target);
            return;
        }
        uint64_t from = run->first == bounds.first ? 0 : run->first;
        leave_if(s,
                 run->first == run->last
                     ? ssa_with_constant(s->b, IR_EQ, s->subject, run->first)
                     : ssa_with_constant(s->b, IR_ULE, distance_from(s, from), run->last - from),
                 target);
        bounds.first = run->first == bounds.first ? run->last + 1 : bounds.first;
    }
    ssa_jump(s->b, s->targets.items[0]);
}

static void jump_by_table(Switcher *s, const Run *runs, size_t count, Run bounds) {
    enum { WORTH_A_SUBTRACTION = 3 }; // entries
    SsaFunction *function = s->b->function;
    uint64_t first = runs->first <= WORTH_A_SUBTRACTION ? 0 : runs->first;
    uint64_t last = runs[count - 1].last;
    SsaValue *index = distance_from(s, first);
    if (!s->has_no_default && (bounds.first < first || bounds.last > last))
        leave_if(s,
                 ssa_binary(s->b, IR_ULT, ssa_constant(function, index->bits, last - first), index),
                 s->targets.items[0]);
    index = ssa_resize(s->b, index, s->l->word, false);
    SsaCases *cases = ssa_add(s->b, SSA_SWITCH, 0, index, NULL)->cases =
        NEW(function->arena, SsaCases);
    SsaBlock *block = s->b->block;
    int *numbers = NEW_ARRAY(s->l->scratch, int, s->targets.count); // plus 1
    for (uint64_t entry = 0; entry <= last - first; entry++) {
        runs += first + entry > runs->last;
        int target = first + entry >= runs->first || s->has_no_default ? runs->successor : 0;
        if (!numbers[target]) {
            ssa_link(function, block, s->targets.items[target]);
            numbers[target] = (int)block->successors.count;
        }
        PUSH(function->arena, *cases, (SsaCase){entry, numbers[target] - 1});
    }
}

static bool suits_table(const Switcher *s, const Run *runs, size_t count) {
    uint64_t entries =
        s->l->module->goal == SSA_FOR_SIZE ? ENTRIES_PER_RUN_FOR_SIZE : ENTRIES_PER_RUN;
    uint64_t span = runs[count - 1].last - runs->first;
    return s->l->traits->has_jump_tables && count >= FEWEST_IN_TABLE && span < entries * count &&
           span < bit_mask(s->l->word - 1);
}

// The widest gap near the middle, so that dense stretches stay whole and the tree shallow.
static size_t best_cut(const Run *runs, size_t count) {
    size_t best = count / 2;
    for (size_t i = count / 4; i <= count - count / 4; i++)
        if (runs[i].first - runs[i - 1].last > 2 * (runs[best].first - runs[best - 1].last))
            best = i;
    return best;
}

static void decide(Switcher *s, const Run *runs, size_t count, Run bounds) {
    if (count <= MOST_IN_A_ROW) {
        test_in_turn(s, runs, count, bounds);
    } else if (suits_table(s, runs, count)) {
        jump_by_table(s, runs, count, bounds);
    } else {
        size_t cut = best_cut(runs, count);
        uint64_t pivot = runs[cut].first;
        SsaBlock *below = new_block(s);
        leave_if(s, ssa_with_constant(s->b, IR_ULT, s->subject, pivot), below);
        decide(s, runs + cut, count - cut, (Run){pivot, bounds.last});
        s->b->block = below;
        decide(s, runs, cut, (Run){bounds.first, pivot - 1});
    }
}

static void lower_switch(Legalizer *l, SsaBlock *block) {
    const SsaBlock *fallback = block->successors.items[0];
    bool has_no_default = fallback->values.items[0]->kind == SSA_UNREACHABLE;
    for (size_t i = 0; i < block->successors.count; i++) {
        if (block->successors.items[i]->values.items[0]->kind == SSA_PHI)
            ssa_split_edge(l->b->function, block, (int)i);
        ssa_drop_predecessor(block->successors.items[i], block);
    }
    const SsaValue *exit = ssa_reopen_block(l->b, block);
    Switcher s = {l, l->b, exit->operands[0], block->successors, has_no_default};
    block->successors = (SsaBlocks){0};
    VEC(Run) runs = {0};
    EACH (item, *exit->cases) {
        if (runs.count && LAST(runs).successor == item->successor &&
            LAST(runs).last + 1 == item->value)
            LAST(runs).last++;
        else if (item->successor)
            PUSH(l->scratch, runs, (Run){item->value, item->value, item->successor});
    }
    if (runs.count)
        decide(&s, runs.items, runs.count, (Run){0, bit_mask(s.subject->bits)});
    else
        ssa_jump(l->b, s.targets.items[0]);
}

void lower_switches(Legalizer *l) {
    SsaFunction *function = l->b->function;
    size_t count = function->blocks.count;
    bool has_any = false;
    for (size_t i = 0; i < count; i++)
        if (ssa_exit(function->blocks.items[i])->kind == SSA_SWITCH) {
            lower_switch(l, function->blocks.items[i]);
            has_any = true;
        }
    if (has_any)
        ssa_tidy(function);
}
