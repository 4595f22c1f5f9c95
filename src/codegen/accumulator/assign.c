// Gives each home a virtual register: those that are copied to each other share one where they
// can, and the most used choose first.
#include <stdlib.h>

#include "codegen/accumulator/backend.h"

// Of a home; once homes are joined, of the first of them.
typedef struct {
    int leader;
    int sibling; // as in OpFunction
    int floor, colour;
    uint64_t weight;
    Homes rivals, friends;
} Member;

typedef struct {
    int a, b;
    uint64_t weight;
} Affinity;

typedef struct {
    Arena *arena;
    OpFunction *function;
    Member *members;
    VEC(Affinity) affinities;
    VEC(int) taken_for; // by colour: the last home that a rival kept from it
} Assigner;

static int leader_of(const Assigner *a, int home) {
    while (a->members[home].leader != home) {
        Member *member = &a->members[home];
        home = member->leader = a->members[member->leader].leader;
    }
    return home;
}

static void add_rival(Assigner *a, int home, int rival) {
    Homes *rivals = &a->members[home].rivals;
    if (!rivals->count || LAST(*rivals) != rival)
        PUSH(a->arena, *rivals, rival);
}

// Working in place saves less than a whole copy does.
static void note_affinities(Assigner *a, const Op *op, uint64_t weight) {
    const Term *source = op->x.kind == TERM_HOME || !job_commutes(op->job) ? &op->x : &op->y;
    if (op->to.kind == TERM_HOME && source->kind == TERM_HOME &&
        MIN(op->to.homes[0], source->homes[0]) >= HOME_ARGUMENTS)
        PUSH(a->arena, a->affinities,
             (Affinity){op->to.homes[0], source->homes[0],
                        op->job == JOB_COPY ? weight << 32 : weight});
}

static void note_op(Assigner *a, const Op *op, const HomeSet *live, uint64_t weight) {
    enum { POINTER_WEIGHT = 4 };
    int copied = op->job == JOB_COPY && op->x.kind == TERM_HOME ? op->x.homes[0] : 0;
    EACH_HOME (home, home_written, op) {
        a->members[home].weight += weight;
        EACH (other, live->members)
            if (*other != home && *other != copied && home >= HOME_ARGUMENTS) {
                add_rival(a, home, *other);
                add_rival(a, *other, home);
            }
    }
    EACH_HOME (home, home_read, op)
        a->members[home].weight += a->members[home].sibling ? POINTER_WEIGHT * weight : weight;
    for (size_t i = 0; op->job == JOB_CALL && i < live->members.count; i++) {
        Member *member = &a->members[live->members.items[i]];
        member->floor = MAX(member->floor, op->floor);
    }
    note_affinities(a, op, weight);
}

static void find_rivals(Assigner *a) {
    const Homes *live_out = homes_live_out(a->arena, a->function);
    HomeSet live = home_set_new(a->arena, a->function);
    EACH (item, a->function->blocks) {
        const OpBlock *block = *item;
        home_set_assign(&live, &live_out[block->index]);
        for (size_t i = block->ops.count; i--;) {
            note_op(a, &block->ops.items[i], &live, block->weight);
            home_set_step_back(&live, &block->ops.items[i]);
        }
    }
}

static bool are_rivals(const Assigner *a, int x, int y) {
    bool is_x_shorter = a->members[x].rivals.count < a->members[y].rivals.count;
    EACH (rival, a->members[is_x_shorter ? x : y].rivals)
        if (leader_of(a, *rival) == (is_x_shorter ? y : x))
            return true;
    return false;
}

static void join(Assigner *a, int x, int y) {
    if (a->members[x].rivals.count < a->members[y].rivals.count) {
        join(a, y, x);
        return;
    }
    Member *kept = &a->members[x], *gone = &a->members[y];
    gone->leader = x;
    kept->sibling = kept->sibling ? kept->sibling : gone->sibling;
    kept->floor = MAX(kept->floor, gone->floor);
    kept->weight += gone->weight;
    EACH (rival, gone->rivals)
        PUSH(a->arena, kept->rivals, *rival);
}

// The words of two pointers are joined together or not at all. Joining must not push a home that
// could be fast among the slow ones.
static void try_joining(Assigner *a, int x, int y, int fast_end) {
    int x_sibling = a->members[x].sibling, y_sibling = a->members[y].sibling;
    int x_other = leader_of(a, abs(x_sibling)), y_other = leader_of(a, abs(y_sibling));
    if (x == y || MIN(x, y) < a->function->first_free || x_other == y || are_rivals(a, x, y) ||
        (a->members[x].floor >= fast_end) != (a->members[y].floor >= fast_end))
        return;
    if (x_sibling && y_sibling) {
        if ((x_sibling < 0) != (y_sibling < 0) || are_rivals(a, x_other, y_other))
            return;
        join(a, x_other, y_other);
    }
    join(a, x, y);
}

static int by_weight(const void *left, const void *right) {
    const Affinity *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return a->a != b->a ? a->a - b->a : a->b - b->b;
}

static void sort_affinities(Assigner *a) {
    if (a->affinities.count)
        qsort(a->affinities.items, a->affinities.count, sizeof(Affinity), by_weight);
}

static void coalesce(Assigner *a, int fast_end) {
    sort_affinities(a);
    EACH (pair, a->affinities)
        try_joining(a, leader_of(a, pair->a), leader_of(a, pair->b), fast_end);
    EACH (pair, a->affinities) {
        PUSH(a->arena, a->members[leader_of(a, pair->a)].friends, pair->b);
        PUSH(a->arena, a->members[leader_of(a, pair->b)].friends, pair->a);
    }
}

// Marks the colours that `home` cannot have, as they bear on that of `chooser`.
static void mark_taken(Assigner *a, int home, int chooser, int shift) {
    EACH (rival, a->members[home].rivals) {
        int colour = a->members[leader_of(a, *rival)].colour;
        while (colour && (int)a->taken_for.count <= colour)
            PUSH(a->arena, a->taken_for, 0);
        if (colour)
            a->taken_for.items[colour - shift] = chooser;
    }
}

// `high` is 0 unless the home is the low word of a pointer.
static bool is_open(const Assigner *a, int home, int high, int colour) {
    return colour >= MAX(MAX(a->members[home].floor, a->members[high].floor), HOME_ARGUMENTS) &&
           !(high && colour % 2) &&
           (colour >= (int)a->taken_for.count || a->taken_for.items[colour] != home);
}

static int choose_colour(Assigner *a, int home, int high) {
    mark_taken(a, home, home, 0);
    mark_taken(a, high, home, 1);
    for (int is_high = 0; is_high <= 1; is_high++)
        EACH (friend, a->members[is_high ? high : home].friends) {
            int colour = a->members[leader_of(a, *friend)].colour - is_high;
            if (is_open(a, home, high, colour))
                return colour;
        }
    int colour = MAX(a->members[home].floor, a->members[high].floor);
    while (!is_open(a, home, high, colour))
        colour++;
    return colour;
}

static void colour_all(Assigner *a) {
    a->affinities.count = 0; // now it ranks the homes
    for (int home = a->function->first_free; home < (int)a->function->siblings.count; home++)
        if (a->members[home].leader == home && a->members[home].weight)
            PUSH(a->arena, a->affinities, (Affinity){home, .weight = a->members[home].weight});
    sort_affinities(a);
    EACH (ranked, a->affinities) {
        int sibling = a->members[ranked->a].sibling, other = leader_of(a, abs(sibling));
        int low = sibling > 0 ? other : ranked->a, high = sibling > 0 ? ranked->a : other;
        if (a->members[low].colour)
            continue;
        a->members[low].colour = choose_colour(a, low, high);
        if (high)
            a->members[high].colour = a->members[low].colour + 1;
    }
}

// Gives the highest colour in it.
static int rename_homes(const Assigner *a, Op *op) {
    Term *terms[] = {&op->to, &op->x, &op->y};
    int highest = 0;
    for (size_t t = 0; t < COUNT(terms); t++)
        for (int *home = terms[t]->homes; home < terms[t]->homes + TERM_HOMES; home++) {
            *home = a->members[leader_of(a, *home)].colour;
            highest = MAX(highest, *home);
        }
    return highest;
}

int assign_homes(OpFunction *function, const Estate *estate) {
    Arena *scratch = arena_child(function->arena);
    Assigner a = {scratch, function, NEW_ARRAY(scratch, Member, function->siblings.count)};
    for (int home = 0; home < (int)function->siblings.count; home++)
        a.members[home] = (Member){home, function->siblings.items[home],
                                   .colour = home < function->first_free ? home : 0};
    find_rivals(&a);
    coalesce(&a, estate->fast_end);
    colour_all(&a);
    int end = function->first_free;
    EACH (block, function->blocks) {
        Ops *ops = &(*block)->ops;
        size_t kept = 0;
        EACH (op, *ops) {
            int highest = rename_homes(&a, op);
            end = MAX(end, highest + 1);
            bool is_idle = op->job == JOB_COPY &&
                           (!op->x.kind || (op->to.kind == TERM_HOME && same_term(op->to, op->x)));
            if (!is_idle)
                ops->items[kept++] = *op;
        }
        ops->count = kept;
    }
    while ((int)function->siblings.count < end)
        PUSH(function->arena, function->siblings, 0);
    arena_free(scratch);
    return end;
}
