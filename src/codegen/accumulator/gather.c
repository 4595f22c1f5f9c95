// A value that is made once and used once need not pass through its home. A load or a store
// becomes an operand, and two operations are put side by side, so that a register carries it.
#include <stdlib.h>

#include "codegen/accumulator/backend.h"

enum { FURTHEST = 48, LONGEST_CHAIN = 64 };

typedef struct {
    const Repertoire *r;
    int first_free;
    int *reads, *writes; // how often, by home
    Op *ops;             // of the block at hand
    int count;
} Gatherer;

static bool is_single(const Gatherer *g, Term term) {
    int home = term.homes[0];
    return term.kind == TERM_HOME && home >= g->first_free && g->reads[home] == 1 &&
           g->writes[home] == 1;
}

static bool may_overlap(const Repertoire *r, Term a, Term b) {
    if (a.kind != TERM_MEMORY || b.kind != TERM_MEMORY)
        return false;
    if (a.is_volatile || b.is_volatile)
        return true;
    if (a.symbol == b.symbol && !memcmp(a.homes, b.homes, sizeof a.homes))
        return llabs(a.value - b.value) < r->word_cells;
    // No pointer leads to the homes that are saved on the stack.
    if ((a.homes[POINTER_LOW] == HOME_STACK) != (b.homes[POINTER_LOW] == HOME_STACK))
        return false;
    return !a.symbol || !b.symbol || a.symbol == b.symbol;
}

static bool disturbs(const Repertoire *r, const Op *writer, const Op *other) {
    EACH_HOME (written, home_written, writer) {
        EACH_HOME (home, home_read, other)
            if (home == written)
                return true;
        EACH_HOME (home, home_written, other)
            if (home == written)
                return true;
    }
    return may_overlap(r, writer->to, other->to) || may_overlap(r, writer->to, other->x) ||
           may_overlap(r, writer->to, other->y);
}

// Whether the operation could change places with all those from `first` up to `end`.
static bool can_pass(const Gatherer *g, const Op *op, int first, int end) {
    for (const Op *other = g->ops + first; other < g->ops + end; other++)
        if (other->job >= JOB_GET || disturbs(g->r, op, other) || disturbs(g->r, other, op))
            return false;
    return true;
}

static bool is_movable(const Op *op) {
    return op->job < JOB_GET && op->x.kind && !op->carries_in && !op->carries_out && !op->asks &&
           !op->x.is_volatile && !op->y.is_volatile && !op->to.is_volatile;
}

// The place of the operation that gives a single value to the one at `user`; or NONE.
static int source_of(const Gatherer *g, int user, Term operand) {
    for (int i = user - 1; i >= MAX(user - FURTHEST, 0) && is_single(g, operand); i--)
        if (same_term(g->ops[i].to, operand))
            return i;
    return NONE;
}

// Whether the operation at `place` can be done, with the chain of carries that runs through it.
static bool is_possible(const Gatherer *g, int place) {
    int first = place, last = place;
    for (int i = place; i < MIN(g->count, place + LONGEST_CHAIN) &&
                        (i == place || !g->ops[i].carries_out || g->ops[i].carries_in);
         i++)
        last = g->ops[i].carries_in ? i : last;
    bool is_within = last > place && !g->ops[place].carries_out;
    while ((is_within || g->ops[place].carries_in) && first > 0 &&
           (first == place || !g->ops[first].carries_out || g->ops[first].carries_in))
        first--;
    Op chain[2 * LONGEST_CHAIN];
    int count = 0;
    for (int i = first; i <= last && count < (int)COUNT(chain); i++)
        if (g->ops[i].x.kind)
            chain[count++] = g->ops[i];
    return count < (int)COUNT(chain) && can_plan(g->r, chain, count);
}

static void move_op(Gatherer *g, int from, int to) {
    Op op = g->ops[from];
    int low = MIN(from, to);
    memmove(g->ops + low + (from > to), g->ops + low + (from < to),
            sizeof op * (size_t)abs(from - to));
    g->ops[to] = op;
}

static bool try_move(Gatherer *g, int from, int to) {
    if (!is_movable(&g->ops[from]) || !(from < to ? can_pass(g, &g->ops[from], from + 1, to + 1)
                                                  : can_pass(g, &g->ops[from], to, from)))
        return false;
    move_op(g, from, to);
    if (is_possible(g, to))
        return true;
    move_op(g, to, from);
    return false;
}

// Puts `term` in place of one of the terms of the operation at `place`, and empties the copy.
static void try_absorbing(Gatherer *g, int place, Term *replaced, Term term, int copy) {
    Op old_copy = g->ops[copy];
    Term old = *replaced;
    *replaced = term;
    g->ops[copy] = (Op){JOB_COPY};
    if (is_possible(g, place))
        return;
    *replaced = old;
    g->ops[copy] = old_copy;
}

static void absorb_load(Gatherer *g, int user, Term *operand) {
    int load = source_of(g, user, *operand);
    if (load != NONE && g->ops[user].job < JOB_CALL && g->ops[load].job == JOB_COPY &&
        is_movable(&g->ops[load]) && can_pass(g, &g->ops[load], load + 1, user))
        try_absorbing(g, user, operand, g->ops[load].x, load);
}

static void absorb_store(Gatherer *g, int store) {
    const Op *op = &g->ops[store];
    int source =
        op->job == JOB_COPY && op->to.kind && is_movable(op) ? source_of(g, store, op->x) : NONE;
    if (source != NONE && g->ops[source].job < JOB_GET && g->ops[source].x.kind &&
        can_pass(g, op, source + 1, store))
        try_absorbing(g, source, &g->ops[source].to, op->to, store);
}

static void drop_emptied(Gatherer *g) {
    int kept = 0;
    for (int i = 0; i < g->count; i++)
        if (g->ops[i].job != JOB_COPY || g->ops[i].to.kind || g->ops[i].x.kind)
            g->ops[kept++] = g->ops[i];
    g->count = kept;
}

static bool follows_source(const Gatherer *g, int user) {
    return user && (source_of(g, user, g->ops[user].x) == user - 1 ||
                    source_of(g, user, g->ops[user].y) == user - 1);
}

static bool pull_source(Gatherer *g, int user, Term operand) {
    int source = source_of(g, user, operand);
    return source != NONE && try_move(g, source, user - 1);
}

// An operation in a chain stays where it is, so its user comes to it.
static bool join_source(Gatherer *g, int user, Term operand) {
    int source = source_of(g, user, operand);
    return source != NONE && !follows_source(g, source + 1) && try_move(g, user, source + 1);
}

static void gather_block(Gatherer *g) {
    for (int i = 0; i < g->count; i++) {
        absorb_load(g, i, &g->ops[i].y);
        absorb_load(g, i, &g->ops[i].x);
    }
    for (int i = 0; i < g->count; i++)
        absorb_store(g, i);
    drop_emptied(g);
    for (int i = g->count - 1; i > 0; i--)
        if (!follows_source(g, i) && !pull_source(g, i, g->ops[i].x) && g->ops[i].job != JOB_SUB)
            pull_source(g, i, g->ops[i].y);
    for (int i = 1; i < g->count; i++)
        if (!follows_source(g, i) && !join_source(g, i, g->ops[i].x) && g->ops[i].job != JOB_SUB)
            join_source(g, i, g->ops[i].y);
    for (int i = 1; i < g->count; i++)
        g->ops[i - 1].is_fleeting = follows_source(g, i);
}

void gather_ops(Scribe *s) {
    const OpFunction *function = s->function;
    size_t count = function->siblings.count;
    Gatherer g = {s->r, function->first_free, NEW_ARRAY(s->arena, int, count),
                  NEW_ARRAY(s->arena, int, count)};
    EACH (block, function->blocks)
        EACH (op, (*block)->ops) {
            EACH_HOME (home, home_read, op)
                g.reads[home]++;
            EACH_HOME (home, home_written, op)
                g.writes[home]++;
        }
    EACH (block, function->blocks) {
        g.ops = (*block)->ops.items;
        g.count = (int)(*block)->ops.count;
        gather_block(&g);
        (*block)->ops.count = (size_t)g.count;
    }
}
