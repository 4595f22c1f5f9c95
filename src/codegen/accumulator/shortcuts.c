// What can be chosen only once homes are assigned: a slow pointer is first copied to a fast one,
// and a carry that seldom goes anywhere is branched on.
#include <limits.h>

#include "codegen/accumulator/backend.h"

typedef struct {
    Scribe *s;
    const Estate *estate;
    int copied[SPARE_POINTERS]; // the low home of the pointer that each holds, or 0
    int oldest;
} Finisher;

static void speed_up_pointer(Finisher *f, Term *term) {
    int count = f->s->r->pointer_words, low = term->homes[POINTER_LOW], spare = 0;
    Op load = {JOB_COPY, home_term(HOME_SPARE), *term};
    if (term->kind != TERM_MEMORY || low < f->estate->fast_end ||
        cost_of_ops(f->estate, &load, 1) < INT_MAX)
        return;
    while (spare < SPARE_POINTERS && f->copied[spare] != low)
        spare++;
    if (spare == SPARE_POINTERS) {
        spare = f->oldest;
        f->copied[spare] = low;
        add_copies(f->s, homes_from(f->s, HOME_POINTERS + 2 * spare, count),
                   homes_from(f->s, low, count));
    }
    f->oldest = f->oldest == spare ? (spare + 1) % SPARE_POINTERS : f->oldest;
    for (int i = 0; i < count; i++)
        term->homes[POINTER_LOW + i] = HOME_POINTERS + 2 * spare + i;
}

static void speed_up_pointers(Finisher *f, Op op) {
    int before[SPARE_POINTERS];
    Op changed;
    do { // until no copy takes the place of one that another term has just found
        memcpy(before, f->copied, sizeof before);
        changed = op;
        speed_up_pointer(f, &changed.x);
        speed_up_pointer(f, &changed.y);
        speed_up_pointer(f, &changed.to);
    } while (memcmp(before, f->copied, sizeof before) != 0);
    PUSH(f->s->arena, f->s->block->ops, changed);
    for (int spare = 0; spare < SPARE_POINTERS; spare++) {
        int distance = op.to.kind == TERM_HOME ? op.to.homes[0] - f->copied[spare] : NONE;
        if (op.job == JOB_CALL || (distance >= 0 && distance < f->s->r->pointer_words))
            f->copied[spare] = 0;
    }
}

static bool only_passes_carry(const Op *op, Job job) {
    return op->job == job && op->carries_in && !op->asks && op->to.kind &&
           same_term(op->to, op->x) && term_is(op->y, 0);
}

// The length of the chain that starts here, if its upper words stay in place and take only the
// carry.
static int rippling_length(const Op *first, const Op *end) {
    if (!first->carries_out || first->carries_in ||
        (first->job != JOB_ADD && first->job != JOB_SUB))
        return 0;
    const Op *op = first + 1;
    while (op < end && only_passes_carry(op, first->job) && op->carries_out)
        op++;
    bool is_whole = op < end && only_passes_carry(op, first->job);
    return is_whole && (first->job == JOB_ADD || op == first + 1) ? (int)(op - first) + 1 : 0;
}

// A step of 1 carries when it gives 0. Each operation but the last ends a block.
static bool plan_ripple(const Finisher *f, const Op *chain, int length, Op *ops) {
    enum { BRANCH_SHARE = 2 }; // a branch costs about half of a step in place
    for (int i = 0; i < length; i++) {
        ops[i] = chain[i];
        ops[i].y = i ? number_term(1) : chain->y;
        ops[i].carries_in = ops[i].carries_out = ops[i].is_fleeting = false;
        ops[i].asks = i + 1 == length                                 ? FLAG_KEPT
                      : chain->job == JOB_ADD && term_is(ops[i].y, 1) ? FLAG_ZERO
                                                                      : FLAG_CARRY;
    }
    int usual = cost_of_ops(f->estate, chain, length), all = cost_of_ops(f->estate, ops, length);
    if (all == INT_MAX)
        return false;
    int branch = f->s->r->branches.items->variant.cost;
    return f->s->r->goal == SSA_FOR_SIZE
               ? all + branch * (length - 1) < usual
               : cost_of_ops(f->estate, ops, 1) + branch + branch / BRANCH_SHARE < usual;
}

static void add_ripple(Scribe *s, const Op *ops, int length) {
    OpBlock *done = new_op_block(s);
    for (int i = 0; i + 1 < length; i++) {
        OpBlock *carried = new_op_block(s);
        PUSH(s->arena, s->block->ops, ops[i]);
        end_op_block(s, carried, done);
        start_op_block(s, carried);
    }
    PUSH(s->arena, s->block->ops, ops[length - 1]);
    end_op_block(s, done, NULL);
    start_op_block(s, done);
}

static void rewrite_ops(Finisher *f, const Ops *ops) {
    enum { LONGEST_RIPPLE = 8 };
    Op ripple[LONGEST_RIPPLE];
    for (const Op *op = ops->items; op && op < ops->items + ops->count; op++) {
        int length = rippling_length(op, ops->items + ops->count);
        f->s->span = op->span;
        if (!length || length > LONGEST_RIPPLE || !plan_ripple(f, op, length, ripple)) {
            speed_up_pointers(f, *op);
            continue;
        }
        add_ripple(f->s, ripple, length);
        memset(f->copied, 0, sizeof f->copied);
        op += length - 1;
    }
}

void take_shortcuts(Scribe *s, const Estate *estate) {
    OpBlocks blocks = take_op_blocks(s);
    EACH (block, blocks) {
        OpBlock old = rewrite_op_block(s, *block);
        rewrite_ops(&(Finisher){s, estate}, &old.ops);
        end_op_block(s, old.next[0], old.next[1]);
    }
    relink_op_blocks(s->function);
}
