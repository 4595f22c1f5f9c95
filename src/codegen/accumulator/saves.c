// Keeps homes on the stack during the calls that may come back to the same function. The room is
// taken at a block's first such call and given back after its last. All is reloaded after each
// call, and pruning drops the loads that nothing reads.
#include "codegen/accumulator/backend.h"

typedef struct {
    size_t call; // its place in the block
    Homes live;  // through it
} Crossing;

typedef struct {
    Scribe *s;
    int *places; // by home: where it is kept, from 1; valid if `run_of` is this run
    int *run_of;
    bool *is_saved; // by home: its place holds its value
    int run;
} Saver;

typedef VEC(Crossing) Crossings;

// The last comes first.
static Crossings find_crossings(Scribe *s, const OpBlock *block, HomeSet *live) {
    Crossings crossings = {0};
    for (size_t i = block->ops.count; i--;) {
        const Op *op = &block->ops.items[i];
        Crossing crossing = {i};
        for (size_t j = 0; op->reenters && j < live->members.count; j++)
            if (live->members.items[j] >= s->function->first_free)
                PUSH(s->arena, crossing.live, live->members.items[j]);
        if (crossing.live.count)
            PUSH(s->arena, crossings, crossing);
        home_set_step_back(live, op);
    }
    return crossings;
}

static bool uses_stack(const Op *op) {
    EACH_HOME (home, home_read, op)
        if (home == HOME_STACK)
            return true;
    return op->to.kind == TERM_HOME && op->to.homes[0] == HOME_STACK;
}

// Places the homes of as many crossings as follow each other with no other use of the stack
// between them. Gives the last of those, and the words that they take.
static const Crossing *plan_run(Saver *v, const Ops *ops, const Crossing *first,
                                const Crossing *end, int *words) {
    const Crossing *crossing = first;
    v->run++;
    for (*words = 0;; crossing--) {
        EACH (home, crossing->live)
            if (v->run_of[*home] != v->run) {
                v->run_of[*home] = v->run;
                v->places[*home] = (*words)++;
                v->is_saved[*home] = false;
            }
        if (crossing == end)
            return crossing;
        for (size_t i = crossing->call; i < crossing[-1].call; i++)
            if (uses_stack(&ops->items[i]))
                return crossing;
    }
}

static void transfer(Saver *v, int home, bool saves) {
    Scribe *s = v->s;
    Address place = {number_term(v->places[home] * s->r->word_cells),
                     homes_from(s, HOME_STACK, s->r->pointer_words)};
    SsaAccess word = {s->r->word_bits};
    Number homes = homes_from(s, home, 1);
    if (saves)
        add_store(s, &place, word, false, homes);
    else
        add_load_to(s, &place, word, false, homes);
    v->is_saved[home] = true;
}

static void copy_ops(Saver *v, const Ops *ops, size_t *done, size_t end) {
    for (; *done < end; ++*done) {
        EACH_HOME (home, home_written, &ops->items[*done])
            v->is_saved[home] = false;
        PUSH(v->s->arena, v->s->block->ops, ops->items[*done]);
    }
}

static void rewrite_block(Saver *v, const Ops *ops, const Crossings *crossings) {
    Scribe *s = v->s;
    const Crossing *last = NULL;
    size_t done = 0;
    int words = 0;
    for (size_t i = crossings->count; i--;) {
        const Crossing *crossing = &crossings->items[i];
        copy_ops(v, ops, &done, crossing->call);
        s->span = ops->items[done].span;
        if (!last) {
            last = plan_run(v, ops, crossing, crossings->items, &words);
            add_stack_move(s, -(int64_t)words * s->r->word_cells);
        }
        EACH (home, crossing->live)
            if (!v->is_saved[*home])
                transfer(v, *home, true);
        copy_ops(v, ops, &done, crossing->call + 1);
        for (size_t j = crossing->live.count; j--;)
            transfer(v, crossing->live.items[j], false);
        if (crossing == last) {
            add_stack_move(s, (int64_t)words * s->r->word_cells);
            last = NULL;
        }
    }
    copy_ops(v, ops, &done, ops->count);
}

bool save_round_calls(Scribe *s) {
    size_t count = s->function->siblings.count;
    const Homes *live_out = homes_live_out(s->arena, s->function);
    HomeSet live = home_set_new(s->arena, s->function);
    Saver v = {s, NEW_ARRAY(s->arena, int, count), NEW_ARRAY(s->arena, int, count),
               NEW_ARRAY(s->arena, bool, count)};
    OpBlocks blocks = take_blocks(s);
    for (size_t i = 0; i < blocks.count; i++) {
        home_set_assign(&live, &live_out[i]);
        Crossings crossings = find_crossings(s, blocks.items[i], &live);
        OpBlock old = rewrite_op_block(s, blocks.items[i]);
        rewrite_block(&v, &old.ops, &crossings);
        end_op_block(s, old.next[0], old.next[1]);
    }
    return v.run;
}
