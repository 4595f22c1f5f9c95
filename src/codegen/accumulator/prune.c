// Drops the operations whose results nothing needs, and the blocks that that leaves empty.
#include "codegen/accumulator/backend.h"

static OpBlock *past_empty(OpBlock *block) {
    enum { MOST_HOPS = 16 }; // an empty loop has no end
    for (int i = 0; i < MOST_HOPS && block && !block->ops.count && block->next[0]; i++)
        block = block->next[0];
    return block;
}

// True if a question no longer matters.
static bool skip_empty_blocks(OpFunction *function) {
    bool has_changed = false;
    for (size_t i = function->blocks.count; i--;) {
        OpBlock *block = function->blocks.items[i];
        block->next[0] = past_empty(block->next[0]);
        block->next[1] = past_empty(block->next[1]);
        if (!block->next[1] || block->next[1] != block->next[0])
            continue;
        block->next[1] = NULL;
        LAST(block->ops).asks = FLAG_KEPT;
        has_changed = true;
    }
    return has_changed;
}

void relink_op_blocks(OpFunction *function) {
    EACH (block, function->blocks)
        (*block)->previous.count = 0;
    size_t kept = 0;
    EACH (item, function->blocks) {
        OpBlock *block = *item;
        if (kept && !block->previous.count)
            continue;
        block->index = (int)kept;
        function->blocks.items[kept++] = block;
        for (int i = 0; i < 2 && block->next[i]; i++)
            PUSH(function->arena, block->next[i]->previous, block);
    }
    function->blocks.count = kept;
}

typedef VEC(Op *) OpList;

// By home: whether anything with an effect depends on it. Unlike liveness, this sees through a
// loop that only feeds itself.
static bool *find_useful(Arena *arena, const OpFunction *function) {
    bool *is_useful = NEW_ARRAY(arena, bool, function->siblings.count);
    OpList *writers = NEW_ARRAY(arena, OpList, function->siblings.count), pending = {0};
    EACH (block, function->blocks)
        EACH (op, (*block)->ops) {
            if (op_has_effect(op))
                PUSH(arena, pending, op);
            else if (op->to.kind == TERM_HOME)
                PUSH(arena, writers[op->to.homes[0]], op);
        }
    while (pending.count) {
        Op *op = pending.items[--pending.count];
        if (op->carries_in)
            PUSH(arena, pending, op - 1);
        EACH_HOME (home, home_read, op) {
            for (size_t i = 0; i < writers[home].count && !is_useful[home]; i++)
                PUSH(arena, pending, writers[home].items[i]);
            is_useful[home] = true;
        }
    }
    return is_useful;
}

static void prune_block(OpBlock *block, HomeSet *live, const bool *is_useful) {
    Ops *ops = &block->ops;
    size_t first = ops->count;
    for (size_t i = ops->count; i--;) {
        Op op = ops->items[i];
        int home = op.to.kind == TERM_HOME ? op.to.homes[0] : 0;
        if (home >= HOME_ARGUMENTS && !(live->places[home] && is_useful[home]))
            op.to = (Term){0};
        op.carries_out &= first < ops->count && ops->items[first].carries_in;
        if (!op.to.kind && !op.carries_out && !op_has_effect(&op))
            continue;
        home_set_step_back(live, &op);
        ops->items[--first] = op;
    }
    ops->items += ops->count ? first : 0;
    ops->count -= first;
    ops->capacity = ops->count;
}

static size_t count_ops(const OpFunction *function) {
    size_t count = 0;
    EACH (block, function->blocks)
        count += (*block)->ops.count;
    return count;
}

void prune_ops(OpFunction *function) {
    enum { MOST_ROUNDS = 3 };
    skip_empty_blocks(function);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        relink_op_blocks(function);
        Arena *scratch = arena_child(function->arena);
        size_t before = count_ops(function);
        const bool *is_useful = find_useful(scratch, function);
        const Homes *live_out = homes_live_out(scratch, function);
        HomeSet live = home_set_new(scratch, function);
        EACH (block, function->blocks) {
            home_set_assign(&live, &live_out[(*block)->index]);
            prune_block(*block, &live, is_useful);
        }
        arena_free(scratch);
        if (!skip_empty_blocks(function) && count_ops(function) == before)
            break;
    }
    relink_op_blocks(function);
}
