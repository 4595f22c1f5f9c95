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
    int return_words; // that go to the stack in software too, ahead of the homes
} Saver;

typedef VEC(Crossing) Crossings;

// The last comes first.
static Crossings find_crossings(const Saver *v, const OpBlock *block, HomeSet *live) {
    Scribe *s = v->s;
    Crossings crossings = {0};
    for (size_t i = block->ops.count; i--;) {
        const Op *op = &block->ops.items[i];
        Crossing crossing = {i};
        for (size_t j = 0; op->reenters && j < live->members.count; j++)
            if (live->members.items[j] >= s->function->first_free)
                PUSH(s->arena, crossing.live, live->members.items[j]);
        if (crossing.live.count || (op->reenters && v->return_words))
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
    for (*words = v->return_words;; crossing--) {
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

static void transfer(Scribe *s, int place, Number home, bool saves) {
    Address address = {number_term(place * s->r->word_cells), stack_pointer(s)};
    (saves ? add_store : add_load_to)(s, &address, (SsaAccess){s->r->word_bits}, false, home);
}

static void transfer_home(Saver *v, int home, bool saves) {
    transfer(v->s, v->places[home], homes_from(v->s, home, 1), saves);
    v->is_saved[home] = true;
}

static void save_return_address(const Saver *v) {
    for (int place = 0; place < v->return_words; place++) {
        Number word = new_homes(v->s, 1);
        add_op(v->s, (Op){JOB_POP, word.words[0]});
        transfer(v->s, place, word, true);
    }
}

static void restore_return_address(const Saver *v) {
    for (int place = v->return_words; place--;) {
        Number word = new_homes(v->s, 1);
        transfer(v->s, place, word, false);
        add_op(v->s, (Op){JOB_PUSH, .x = word.words[0]});
    }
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
            save_return_address(v);
        }
        EACH (home, crossing->live)
            if (!v->is_saved[*home])
                transfer_home(v, *home, true);
        copy_ops(v, ops, &done, crossing->call + 1);
        for (size_t j = crossing->live.count; j--;)
            transfer_home(v, crossing->live.items[j], false);
        if (crossing == last) {
            restore_return_address(v);
            add_stack_move(s, (int64_t)words * s->r->word_cells);
            last = NULL;
        }
    }
    copy_ops(v, ops, &done, ops->count);
}

// The machine's own stack would hold too few return addresses for a deep recursion.
static bool has_shallow_stack(const Repertoire *r) {
    enum { SHALLOW_BITS = 8 };
    return r->actions[JOB_PUSH].count && r->actions[JOB_POP].count &&
           r->convention->stack_pointer->var.bits <= SHALLOW_BITS;
}

bool save_round_calls(Scribe *s, bool nests) {
    size_t count = s->function->siblings.count;
    const Homes *live_out = homes_live_out(s->arena, s->function);
    HomeSet live = home_set_new(s->arena, s->function);
    Saver v = {s, NEW_ARRAY(s->arena, int, count), NEW_ARRAY(s->arena, int, count),
               NEW_ARRAY(s->arena, bool, count)};
    v.return_words = nests && has_shallow_stack(s->r) ? s->r->pointer_words : 0;
    OpBlocks blocks = take_op_blocks(s);
    for (size_t i = 0; i < blocks.count; i++) {
        home_set_assign(&live, &live_out[i]);
        Crossings crossings = find_crossings(&v, blocks.items[i], &live);
        OpBlock old = rewrite_op_block(s, blocks.items[i]);
        rewrite_block(&v, &old.ops, &crossings);
        end_op_block(s, old.next[0], old.next[1]);
    }
    return v.run;
}
