// Puts each value of a block just before the first effect that needs it.
#include "sim/jit/block.h"

typedef struct {
    Arena *arena;
    const Path *main;
    Path *path;
} Scheduler;

// A register need not be set if it is set again before anything can leave the path.
static void drop_dead_sets(Arena *arena, const Machine *machine, Path *path) {
    size_t register_count = machine->registers.count, stretch = 1;
    size_t *set_in = NEW_ARRAY(arena, size_t, register_count);
    for (size_t i = path->effects.count; i--;) {
        Node *effect = path->effects.items[i];
        stretch += effect->side != NULL;
        if (effect->kind != NODE_SET || (size_t)effect->slot >= register_count)
            continue;
        if (set_in[effect->slot] == stretch)
            path->effects.items[i] = NULL;
        set_in[effect->slot] = stretch;
    }
}

static void mark_needed(Node *node) {
    node->is_needed = true;
    for (int i = 0; i < NODE_OPERANDS; i++)
        if (node->operands[i] && !node->operands[i]->is_needed)
            mark_needed(node->operands[i]);
}

static bool is_in_order(const Scheduler *s, const Node *node) {
    return !node || node->kind <= NODE_ENTRY || node->path == s->main || node->path == s->path;
}

static void put_in_order(Scheduler *s, Node *node) {
    for (int i = 0; i < NODE_OPERANDS; i++)
        if (!is_in_order(s, node->operands[i]))
            put_in_order(s, node->operands[i]);
    node->path = s->path;
    PUSH(s->arena, s->path->order, node);
}

static void schedule_path(Scheduler s) {
    RESERVE(s.arena, s.path->order, 2 * s.path->effects.count);
    EACH (item, s.path->effects) {
        Node *effect = *item;
        if (!effect || !effect->is_needed)
            continue;
        put_in_order(&s, effect);
        if (effect->side)
            schedule_path((Scheduler){s.arena, s.main, effect->side});
    }
}

void block_schedule(Arena *arena, const Machine *machine, Block *block) {
    drop_dead_sets(arena, machine, &block->main);
    EACH (path, block->paths)
        EACH (effect, (*path)->effects)
            if (*effect && (*effect)->kind != NODE_LOAD)
                mark_needed(*effect);
    schedule_path((Scheduler){arena, &block->main, &block->main});
}
