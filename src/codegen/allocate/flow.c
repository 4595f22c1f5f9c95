#include "codegen/allocate/flow.h"

// A loop is taken to turn so often, down to this depth.
enum { TURNS = 8, TURNS_FOR_SIZE = 3, WEIGHTIEST_DEPTH = 6, RARITY = 100 };
static const float LEAST_WEIGHT = 1e-5F, BULK = 0.5F, BULK_FOR_SIZE = 4;

static void number_blocks(const Routine *routine) {
    for (size_t i = 0; i < routine->blocks.count; i++)
        routine->blocks.items[i]->index = (int)i;
}

static void list_predecessors(const Routine *routine) {
    EACH (block, routine->blocks)
        (*block)->predecessors.count = 0;
    EACH (block, routine->blocks)
        EACH (to, (*block)->successors)
            PUSH(routine->arena, (*to)->predecessors, *block);
}

// Selection may find that a test can only go one way.
static void drop_unreached(Routine *routine) {
    bool *is_reached = NEW_ARRAY(routine->arena, bool, routine->blocks.count);
    Blocks pending = {0};
    PUSH(routine->arena, pending, routine->blocks.items[0]);
    while (pending.count) {
        const Block *block = pending.items[--pending.count];
        for (size_t i = 0; !is_reached[block->index] && i < block->successors.count; i++)
            PUSH(routine->arena, pending, block->successors.items[i]);
        is_reached[block->index] = true;
    }
    size_t kept = 0;
    EACH (block, routine->blocks)
        if (is_reached[(*block)->index])
            routine->blocks.items[kept++] = *block;
    routine->blocks.count = kept;
    list_predecessors(routine);
}

static void split_edges(Compiler *c, Routine *routine) {
    Blocks blocks = {0};
    RESERVE(routine->arena, blocks, routine->blocks.count);
    EACH (item, routine->blocks) {
        Block *block = *item;
        PUSH(routine->arena, blocks, block);
        EACH (to, block->successors)
            if (has_choice(block) && (*to)->predecessors.count > 1) {
                Block *between =
                    CLONE(c->arena, Block, .is_rare = (*to)->is_rare, .span = block->span);
                PUSH(c->arena, between->successors, *to);
                PUSH(routine->arena, blocks, *to = between);
            }
    }
    routine->blocks = blocks;
    number_blocks(routine);
    list_predecessors(routine);
}

// By block, in the order of selection, which is a reverse post-order.
typedef struct {
    int header;    // of the innermost loop that it is in, besides its own; or -1
    int outermost; // on the way to the header of the largest loop found so far
    int size;      // of its loop; 0 if it is no header
    int next;      // the place for the next block of its loop
    Loop *loop;
} Nest;

static int outermost(Nest *nests, int block) {
    while (nests[block].outermost != block)
        block = nests[block].outermost = nests[nests[block].outermost].outermost;
    return block;
}

// Goes back from the edges that return to the header, taking inner loops whole.
static void gather_loop(const Routine *routine, Nest *nests, int header, Blocks *pending) {
    EACH (from, routine->blocks.items[header]->predecessors)
        if ((*from)->index >= header)
            PUSH(routine->arena, *pending, *from);
    nests[header].size = pending->count > 0;
    while (pending->count) {
        int member = outermost(nests, pending->items[--pending->count]->index);
        if (member <= header)
            continue;
        nests[member].header = nests[member].outermost = header;
        nests[header].size += MAX(nests[member].size, 1);
        EACH (from, routine->blocks.items[member]->predecessors)
            PUSH(routine->arena, *pending, *from);
    }
}

static void find_loops(Routine *routine) {
    int count = (int)routine->blocks.count, next = 0;
    Nest *nests = NEW_ARRAY(routine->arena, Nest, count);
    Blocks pending = {0};
    for (int i = 0; i < count; i++)
        nests[i] = (Nest){-1, i};
    for (int i = count; i--;)
        gather_loop(routine, nests, i, &pending);
    Block **blocks =
        arena_copy(routine->arena, routine->blocks.items, routine->blocks.count * sizeof(Block *));
    for (int i = 0; i < count; i++) {
        Nest *nest = &nests[i], *outer = nest->header < 0 ? NULL : &nests[nest->header];
        int *cursor = outer ? &outer->next : &next, place = *cursor;
        *cursor += MAX(nest->size, 1);
        nest->next = place + 1;
        nest->loop = outer ? outer->loop : NULL;
        if (nest->size)
            nest->loop = CLONE(routine->arena, Loop, nest->loop, outer ? outer->loop->depth + 1 : 1,
                               place, place + nest->size);
        blocks[i]->loop = nest->loop;
        routine->blocks.items[place] = blocks[i];
    }
    number_blocks(routine);
}

// A branch that reads no register tests the flags.
static void find_status_takers(const Routine *routine) {
    for (size_t i = routine->blocks.count; i--;) {
        Block *block = routine->blocks.items[i];
        const Step *first = block->steps.items;
        block->takes_status = block->steps.count ? first->kind == STEP_BRANCH && !first->reads
                                                 : block->successors.count &&
                                                       block->successors.items[0]->takes_status;
    }
}

static void note_edge(Arena *arena, Edge edge) {
    for (Loop *loop = edge.from->loop; loop && !loop_holds(loop, edge.to); loop = loop->parent) {
        PUSH(arena, loop->exits, edge);
        loop->splits_status |= edge.to->takes_status;
    }
    for (Loop *loop = edge.to->loop; loop && !loop_holds(loop, edge.from); loop = loop->parent)
        PUSH(arena, loop->entries, edge);
}

static float likelihood(const Block *from, const Block *to, float turns) {
    bool is_dead_end = !to->successors.count && !ends_with(to, STEP_RETURN) &&
                       !ends_with(to, STEP_TAIL_CALL) && !from->loop;
    if ((to->is_rare && !from->is_rare) || is_dead_end)
        return 1.0F / RARITY;
    return from->loop && !loop_holds(from->loop, to) ? 1 / (turns - 1) : 1;
}

// As much leaves a loop as has entered it.
static void close_loop(Loop *loop) {
    float total = 0;
    EACH (edge, loop->exits)
        total += edge->to->weight;
    EACH (edge, loop->exits)
        edge->to->weight = total > 0 ? edge->to->weight / total * loop->weight : 0;
}

static void weigh_blocks(const Routine *routine, float turns) {
    routine->blocks.items[0]->weight = 1;
    EACH (item, routine->blocks) {
        Block *block = *item;
        block->weight = MAX(block->weight, LEAST_WEIGHT);
        if (block->loop && block->loop->first == block->index) {
            block->loop->weight = block->weight;
            block->weight *= block->loop->depth <= WEIGHTIEST_DEPTH ? turns : 1;
        }
        float total = 0;
        EACH (to, block->successors)
            total += likelihood(block, *to, turns);
        EACH (to, block->successors)
            if ((*to)->index > block->index)
                (*to)->weight += block->weight * likelihood(block, *to, turns) / total;
        for (Loop *loop = block->loop; loop && loop->end == block->index + 1; loop = loop->parent)
            close_loop(loop);
    }
}

void study_flow(Compiler *c, Routine *routine) {
    drop_unreached(routine);
    split_edges(c, routine);
    find_status_takers(routine);
    find_loops(routine);
    EACH (block, routine->blocks)
        EACH (to, (*block)->successors)
            note_edge(routine->arena, (Edge){*block, *to});
    routine->bulk = c->module->goal == SSA_FOR_SIZE ? BULK_FOR_SIZE : BULK;
    weigh_blocks(routine, c->module->goal == SSA_FOR_SIZE ? TURNS_FOR_SIZE : TURNS);
}
