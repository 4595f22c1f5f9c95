// The methods of streams, and the window of past samples.
#include "jv/hardware/builder.h"

// A shift register; or a ring in a RAM, which a reset cannot clear and so has a count.
typedef struct {
    JvVariable *samples;
    Home *head, *count;
} Window;

static Home *cleared_home(Builder *b, const char *name, int bits) {
    const Type *type = CLONE(b->arena, Type, TYPE_INTEGER, "", bits);
    return graph_home(b->g, build_new_variable(b, name, type, ROLE_FIELD), 0);
}

static Window *window_of(Builder *b, const Channel *channel) {
    Window *window = map_get_pointer(&b->windows, channel);
    if (window)
        return window;
    window =
        CLONE(b->arena, Window, build_new_variable(b, "window[]", channel->element, ROLE_FIELD));
    uint64_t count = (uint64_t)channel->window;
    if (map_get_pointer(b->rams, channel)) {
        window->head = cleared_home(b, "window_head", bits_needed(count - 1));
        window->count = cleared_home(b, "window_count", bits_needed(count));
        count = 1U << bits_needed(count - 1);
    }
    window->samples->array = (IrArray){"window", IR_MEMORY, channel->element->bits, count};
    map_put_pointer(b->arena, &b->windows, channel, window);
    return window;
}

static const IrExpr *plus(Builder *b, const IrExpr *e, uint64_t addend) {
    return ir_binary(b->arena, IR_ADD, e, ir_const(b->arena, e->bits, addend));
}

static void remember(Builder *b, const Channel *channel, const IrExpr *sample) {
    Window *window = window_of(b, channel);
    if (window->head) {
        const IrExpr *head = build_get(b, window->head), *count = build_get(b, window->count);
        const IrExpr *is_full = ir_binary(
            b->arena, IR_EQ, count, ir_const(b->arena, count->bits, (uint64_t)channel->window));
        build_store(b, window->samples, head, sample);
        build_assign(b, window->head, plus(b, head, 1));
        build_assign(b, window->count, ir_select(b->arena, is_full, count, plus(b, count, 1)));
        return;
    }
    // The register that a sample moves into is its step, however many reads a pass has.
    for (uint64_t i = (uint64_t)channel->window; i--;)
        build_assign(b, graph_home(b->g, window->samples, i),
                     i ? graph_early(build_get(b, graph_home(b->g, window->samples, i - 1)))
                       : sample);
}

static const IrExpr *past(Builder *b, const Channel *channel, const IrExpr *age) {
    Window *window = window_of(b, channel);
    const IrExpr *zero = ir_const(b->arena, channel->element->bits, 0);
    if (!window->head && age->op != IR_CONST && channel->window > JV_MOST_REGISTERS) {
        map_put_pointer(b->arena, b->rams, channel, channel);
        b->must_restart = true;
        return zero;
    }
    if (!window->head)
        return build_load(b, window->samples, age);
    const IrExpr *head = build_get(b, window->head),
                 *count = ir_resize(b->arena, build_get(b, window->count), age->bits, false);
    const IrExpr *at = ir_binary(b->arena, IR_SUB, plus(b, head, UINT64_MAX),
                                 ir_resize(b->arena, age, head->bits, false));
    return ir_select(b->arena, ir_binary(b->arena, IR_ULT, age, count),
                     build_load(b, window->samples, at), zero);
}

static bool is_known_to_have_more(const Builder *b) {
    for (const Guard *guard = b->path.guard; guard && b->more; guard = guard->parent)
        if (guard->test && op_of(guard->test) == b->more && guard->outcome)
            return true;
    return false;
}

static const IrExpr *more(Builder *b) {
    const IrExpr *result = build_op(b, (Op){.kind = OP_MORE}, "more", 1);
    b->more = op_of(result);
    return result;
}

static const IrExpr *read_sample(Builder *b, const Channel *channel) {
    int bits = channel->element->bits;
    const IrExpr *exists = is_known_to_have_more(b) ? ir_const(b->arena, 1, 1) : more(b),
                 *sample = build_op(b, (Op){.kind = OP_READ}, "sample", bits);
    b->more = NULL;
    if (channel->window) {
        Path ended = build_branch(b, exists);
        remember(b, channel, sample);
        build_join(b, &(Paths){&ended, 1});
    }
    return ir_select(b->arena, exists, sample, ir_const(b->arena, bits, 0));
}

const IrExpr *build_channel_call(Builder *b, const Routine *routine, const IrExpr *argument) {
    if (b->loop && b->loop->uses_clk2x)
        jv_report(b->g->diags, "E17", b->span,
                  "a loop with `jvc.clk2x` cannot use a stream; do this before or after it");
    switch (routine->kind) {
    case ROUTINE_MORE: return more(b);
    case ROUTINE_READ: return read_sample(b, routine->channel);
    case ROUTINE_PAST: return past(b, routine->channel, argument);
    default: build_op(b, (Op){.kind = OP_WRITE, .value = argument}, NULL, 0); return NULL;
    }
}
