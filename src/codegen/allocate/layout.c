// Puts a routine's blocks in a row, with no more jumps than it takes.
#include "codegen/compiler.h"

// The most blocks that a loop's test is looked for in.
enum { LONGEST_TEST = 12 };

typedef struct {
    Block *previous, *next; // in the row
    Block *destination;     // where control really goes from its start
    bool is_reached;
} Place;

typedef struct {
    Compiler *compiler;
    Routine *routine;
    Place *places;
} Layout;

static Place *place_of(const Layout *l, const Block *block) {
    return &l->places[block->index];
}

static bool only_jumps(const Block *block) {
    return !block->steps.count && block->successors[0];
}

// Sends each edge past the blocks that only jump. An edge back is followed for one step
// alone, which is all that a loop's end needs, and is safe in an empty loop.
static void thread_jumps(const Layout *l) {
    const Routine *routine = l->routine;
    for (size_t i = routine->blocks.count; i--;) {
        Block *block = routine->blocks.items[i],
              *to = only_jumps(block) ? block->successors[0] : block;
        l->places[i].destination = to->index > block->index ? place_of(l, to)->destination : to;
    }
    EACH (block, routine->blocks)
        for (int i = 0; i < 2 && (*block)->successors[i]; i++)
            (*block)->successors[i] = place_of(l, (*block)->successors[i])->destination;
}

// A jump to a lone return or halt might as well be that.
static void copy_lone_exit(const Layout *l, Block *block) {
    const Block *to = block->successors[0];
    if (!to || block->successors[1] || to->successors[0] || to->steps.count != 1)
        return;
    Steps steps = {0};
    EACH (step, block->steps)
        PUSH(l->routine->arena, steps, *step);
    PUSH(l->routine->arena, steps, to->steps.items[0]);
    block->steps = steps;
    block->successors[0] = NULL;
}

static void link_places(const Layout *l, Block *first, Block *second) {
    if (first)
        place_of(l, first)->next = second;
    if (second)
        place_of(l, second)->previous = first;
}

static void line_up_reached(const Layout *l) {
    VEC(Block *) pending = {0};
    PUSH(l->routine->arena, pending, l->routine->blocks.items[0]);
    while (pending.count) {
        Block *block = pending.items[--pending.count];
        if (place_of(l, block)->is_reached)
            continue;
        place_of(l, block)->is_reached = true;
        copy_lone_exit(l, block);
        for (int i = 0; i < 2 && block->successors[i]; i++)
            PUSH(l->routine->arena, pending, block->successors[i]);
    }
    Block *last = NULL;
    EACH (block, l->routine->blocks)
        if (place_of(l, *block)->is_reached) {
            link_places(l, last, *block);
            last = *block;
        }
}

// If `end` jumps back to a test that can leave the loop, moves the test behind it.
// Then each turn takes one branch, and no jump.
static void rotate_loop(const Layout *l, Block *end) {
    Block *head = end->successors[0], *after = place_of(l, end)->next, *last = NULL;
    if (!head || end->successors[1] || head->index >= end->index || !head->index)
        return;
    Block *block = head;
    for (int i = 0; i < LONGEST_TEST && block && block != end && block->successors[1]; i++) {
        if (block->successors[0] == after || block->successors[1] == after)
            last = block;
        block = place_of(l, block)->next;
    }
    if (!last)
        return;
    link_places(l, place_of(l, head)->previous, place_of(l, last)->next);
    link_places(l, end, head);
    link_places(l, last, after);
}

static void add_transfer(const Layout *l, Step step, Block *to) {
    step.block = to;
    to->is_destination = true;
    PUSH(l->compiler->arena, l->routine->code, step);
}

static Step turned_round(Step branch) {
    const Rule *rule = branch.rule;
    branch.rule = branch.opposite;
    branch.opposite = rule;
    return branch;
}

static void add_block(const Layout *l, Block *block) {
    Arena *arena = l->compiler->arena;
    Block *next = place_of(l, block)->next, *to = block->successors[0],
          *otherwise = block->successors[1];
    PUSH(arena, l->routine->code, (Step){STEP_LABEL, .span = block->span, .block = block});
    for (size_t i = 0; i + (otherwise != NULL) < block->steps.count; i++)
        PUSH(arena, l->routine->code, block->steps.items[i]);
    if (otherwise && otherwise != to) {
        Step branch = LAST(block->steps);
        // The branch goes to where the next block is not, and else back rather than on.
        bool turns = branch.opposite &&
                     (to == next || (otherwise != next && otherwise->weight > to->weight));
        add_transfer(l, turns ? turned_round(branch) : branch, turns ? otherwise : to);
        to = turns ? to : otherwise;
    }
    if (to && to != next)
        add_transfer(l, (Step){STEP_JUMP, .span = block->span}, to);
}

void lay_out(Compiler *c, Routine *routine) {
    Layout l = {c, routine, NEW_ARRAY(routine->arena, Place, routine->blocks.count)};
    thread_jumps(&l);
    line_up_reached(&l);
    EACH (block, routine->blocks)
        if (place_of(&l, *block)->is_reached)
            rotate_loop(&l, *block);
    for (Block *block = routine->blocks.items[0]; block; block = place_of(&l, block)->next)
        add_block(&l, block);
}
