// Loops: their counters, unrolling and accumulators, and which of them are pipelined.
#include "jv/hardware/builder.h"

typedef struct {
    Builder *b;
    const IrStmt *statement;
    const Loop *loop;
    int lanes;
    Lane *each;       // NULL if the loop is neither unrolled nor on the 2x clock
    Home ***partials; // by accumulator and lane; NULL for one whose lanes form a chain
} Unrolling;

// ---- Accumulators

static bool calls_a_method(const IrStmt *statement, const void *context) {
    (void)context;
    const Routine *callee = callee_of(statement);
    return callee && callee->kind == ROUTINE_METHOD && !callee->is_common;
}

static void split_accumulators(Unrolling *u) {
    Builder *b = u->b;
    u->partials = NEW_ARRAY(b->arena, Home **, u->loop->accumulators.count + 1);
    for (size_t i = 0; i < u->loop->accumulators.count; i++) {
        const JvVariable *v = u->loop->accumulators.items[i];
        if (u->lanes < 2 ||
            (v->role == ROLE_FIELD && jv_any_statement(&u->statement->body, calls_a_method, NULL)))
            continue; // a method might look at it
        u->partials[i] = NEW_ARRAY(b->arena, Home *, u->lanes);
        for (int lane = 0; lane < u->lanes; lane++) {
            u->partials[i][lane] = build_new_home(b, v->name, v->type);
            u->partials[i][lane]->lane = &u->each[lane];
            build_set(b, u->partials[i][lane],
                      ir_const(b->arena, v->var.bits,
                               u->loop->joins.items[i] == IR_AND ? UINT64_MAX : 0));
        }
    }
}

// Lets each accumulator stand for the lane's partial result; and, done again, for itself.
static void swap_accumulators(const Unrolling *u, int lane) {
    for (size_t i = 0; i < u->loop->accumulators.count; i++) {
        if (!u->partials[i])
            continue;
        const JvVariable *v = u->loop->accumulators.items[i];
        Home *own = graph_home(u->b->g, v, 0);
        graph_storage(u->b->g, v)->homes[0] = u->partials[i][lane];
        u->partials[i][lane] = own;
    }
}

static const IrExpr *tree_of(Builder *b, const char *name, IrOp op, Home **partials, int count) {
    if (count == 1)
        return build_get(b, partials[0]);
    const IrExpr *left = tree_of(b, name, op, partials, count / 2),
                 *right = tree_of(b, name, op, partials + count / 2, count - count / 2);
    return build_step(b, name, ir_binary(b->arena, op, left, right));
}

static void join_accumulators(const Unrolling *u) {
    Builder *b = u->b;
    b->span = u->loop->span;
    for (size_t i = 0; i < u->loop->accumulators.count && b->path.region; i++) {
        if (!u->partials[i])
            continue;
        Home *home = graph_home(b->g, u->loop->accumulators.items[i], 0);
        IrOp op = u->loop->joins.items[i];
        const IrExpr *total =
            tree_of(b, text_join(b->arena, home->name, "_tree"), op, u->partials[i], u->lanes);
        build_assign(b, home, ir_binary(b->arena, op, build_get(b, home), total));
    }
}

// ---- Passes

// The counter, `steps` steps after `start`, in no more bits than its values need.
static const IrExpr *counted(Builder *b, const Loop *loop, const IrExpr *start, int steps) {
    int bits = start->bits;
    const IrExpr *next = ir_binary(b->arena, IR_ADD, start,
                                   ir_const(b->arena, bits, (uint64_t)(loop->stride * steps)));
    Interval values = range_signed_bounds(loop->values);
    Wide low = (Wide)values.low + MIN(loop->stride, 0),
         high = (Wide)values.high + MAX(loop->stride, 0), size = MAX(high, ~low);
    int needed = size > INT64_MAX ? bits : bits_needed((uint64_t)size) + (low < 0);
    if (needed < bits && next->op != IR_CONST)
        next = ir_resize(b->arena, ir_resize(b->arena, next, needed, false), bits, low < 0);
    return build_wire(b, loop->counter->name, next);
}

static void run_lanes(const Unrolling *u, bool needs_tests) {
    Builder *b = u->b;
    const Loop *loop = u->loop;
    const IrBody *body = &u->statement->body;
    Lane *outer = b->lane;
    if (!loop->counter) {
        b->lane = u->each ? u->each : outer;
        build_statements(b, body, 0, body->count);
        b->lane = outer;
        return;
    }
    Home *counter = graph_home(b->g, loop->counter, 0);
    const Region *region = b->path.region;
    const IrExpr *start = build_get(b, counter);
    // The lanes of a whole number of passes are never masked.
    bool masks = needs_tests && (loop->trip_count < 0 || loop->trip_count % u->lanes);
    for (int lane = 0; lane < u->lanes && b->path.region; lane++) {
        b->lane = u->each ? &u->each[lane] : outer;
        swap_accumulators(u, lane);
        build_statements(b, body, (lane ? masks : needs_tests) ? 0 : loop->test_length,
                         body->count - loop->step_length);
        swap_accumulators(u, lane);
        b->lane = outer;
        if (b->path.region)
            build_set(b, counter,
                      b->path.region == region || start->op == IR_CONST
                          ? counted(b, loop, start, lane + 1)
                          : counted(b, loop, build_get(b, counter), 1));
    }
}

static bool wants_pipeline(const Builder *b, const Loop *loop) {
    int pipe = b->owner->pipe;
    return loop->is_piped || pipe > 0 ||
           (pipe < 0 && (b->core->instance->flow == FLOW_STREAM || loop->counter));
}

static void check_directives(Builder *b, const Loop *loop, const Region *head, bool is_innermost) {
    if (!is_innermost && (loop->is_piped || loop->uses_clk2x))
        jv_report(
            b->g->diags, "E17", loop->span,
            "this loop holds another, or calls a method that has one, so it cannot %s; unroll "
            "the inner loop fully, or move the directive to it",
            loop->is_piped ? "be pipelined" : "use the 2x clock");
    else if (loop->uses_clk2x && head->has_task)
        jv_report(b->g->diags, "E17", loop->span,
                  "a loop with `jvc.clk2x` cannot use a task, such as a division");
}

static const char *name_of(const Builder *b, const Loop *loop) {
    return arena_printf(b->arena, "loop%d",
                        sources_locate(b->g->program->sources, loop->span).line);
}

static void repeat(const Unrolling *u) {
    Builder *b = u->b;
    const Loop *loop = u->loop, *outer = b->loop;
    size_t first = b->core->regions.count, note = b->g->loops.count;
    Region *head = build_region(b, name_of(b, loop));
    PUSH(b->arena, b->g->loops, (LoopNote){loop, head, u->lanes});
    b->loop = loop;
    run_lanes(u, true);
    b->loop = outer;
    bool is_innermost = b->core->regions.count == first + 1;
    b->g->loops.items[note].is_innermost = is_innermost;
    head->loop = is_innermost ? loop : NULL;
    head->is_pipelined = is_innermost && b->path.region && wants_pipeline(b, loop);
    check_directives(b, loop, head, is_innermost);
    build_exit(b, build_leave(b), head);
    for (size_t i = first; i < b->core->regions.count; i++)
        b->core->regions.items[i]->is_closed = true;
    build_join(b, &b->frame->breaks[u->statement->label]);
}

static void add_lanes(Unrolling *u) {
    Builder *b = u->b;
    const char *name = text_join(b->arena, name_of(b, u->loop), "_lane");
    u->each = NEW_ARRAY(b->arena, Lane, u->lanes + 1);
    for (int i = 0; i < u->lanes; i++) {
        u->each[i] = (Lane){b->owner, name, i};
        PUSH(b->arena, b->g->lanes, &u->each[i]);
    }
}

void build_loop(Builder *b, const IrStmt *statement, const Loop *loop) {
    bool vanishes = loop->unroll && loop->trip_count >= 0 && loop->trip_count <= loop->unroll;
    Unrolling u = {b, statement, loop, vanishes ? (int)loop->trip_count : MAX(loop->unroll, 1)};
    if (loop->unroll || loop->uses_clk2x)
        add_lanes(&u);
    split_accumulators(&u);
    if (vanishes) {
        PUSH(b->arena, b->g->loops, (LoopNote){loop, NULL, u.lanes});
        run_lanes(&u, false);
    } else {
        repeat(&u);
    }
    join_accumulators(&u);
}
