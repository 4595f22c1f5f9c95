// Gives each operation its stage, as early as it can be, and each pipelined loop the least
// interval.
#include "jv/hardware/graph.h"

enum { NEVER = 1 << 20 }; // the interval of passes that do not overlap
enum { FEW_ACCESSES = 32 };

typedef struct {
    Graph *g;
    Region *region;
    Ops accesses; // to RAMs
    int interval;
    int least;         // that the last attempt has shown to be needed
    const char *limit; // and why
    int walks;
} Scheduler;

static void need(Scheduler *s, int interval, const char *limit) {
    if (interval <= s->least)
        return;
    s->least = interval;
    s->limit = limit;
}

// ---- Ports

static bool lie_in_different_banks(const Op *a, const Op *b, int banks) {
    uint64_t gap;
    int bits;
    return banks > 1 && graph_address_gap(a, b, &gap, &bits) &&
           gap & bit_mask(bits) & (uint64_t)(banks - 1);
}

static bool use_one_port(const Op *a, const Op *b) {
    return a->kind == b->kind && a->memory == b->memory;
}

static bool can_share_a_clock(const Op *a, const Op *b) {
    return guards_exclude(a->guard, b->guard) ||
           (a->memory && lie_in_different_banks(a, b, a->memory->banks));
}

static bool is_ram_access(const Op *op) {
    return op->memory && !is_read_only(op->memory->variable);
}

// Splits each RAM that the lanes of an unrolled loop use side by side.
static void choose_banks(const Region *region) {
    int lanes = region->loop ? region->loop->unroll : 0;
    if (!is_power_of_two((uint64_t)lanes))
        return;
    EACH (a, region->ops)
        for (Op **b = a + 1; is_ram_access(*a) && (*a)->memory->banks < lanes &&
                             b < region->ops.items + region->ops.count;
             b++)
            if (use_one_port(*a, *b) && lie_in_different_banks(*a, *b, lanes))
                (*a)->memory->banks = lanes;
}

// How many uses of its port there are from this one on, of which no two can share a clock.
static int uses_of_port(const Scheduler *s, Op **first) {
    Ops rivals = {0};
    for (Op **op = first; op < s->region->ops.items + s->region->ops.count; op++) {
        bool is_rival = use_one_port(*first, *op);
        for (size_t i = 0; i < rivals.count && is_rival; i++)
            is_rival = !can_share_a_clock(rivals.items[i], *op);
        if (is_rival) {
            (*op)->mark = -1;
            PUSH(s->g->arena, rivals, *op);
        }
    }
    return (int)rivals.count;
}

static const char *port_name(const Scheduler *s, const Op *op) {
    if (!op->memory)
        return op->kind == OP_READ ? "the input stream" : "the output stream";
    const char *name = op->memory->variable->name;
    return arena_printf(s->g->arena, "the %s port of `%.*s`",
                        op->kind == OP_LOAD ? "read" : "write", (int)strcspn(name, "["), name);
}

static void count_calls(Scheduler *s) {
    EACH (first, s->region->calls) {
        int uses = 1;
        const Call *last = first;
        for (const Call *call = first + 1; call <= &LAST(s->region->calls); call++)
            if (call->object == first->object && guard_implies(call->guard, last->guard)) {
                last = call;
                uses++;
            }
        if (uses > s->least)
            need(s, uses, arena_printf(s->g->arena, "the inner object `%s`", first->object->name));
    }
}

static const char *line_of(const Scheduler *s, const Op *op) {
    return jv_source_line(s->g->arena, s->g->program, op->result.var.span);
}

static void count_uses(Scheduler *s) {
    EACH (item, s->region->ops) {
        const Op *op = *item;
        if (op->kind == OP_TASK)
            need(s, op->clocks + 1, text_join(s->g->arena, "the task at ", line_of(s, op)));
        if (!op->mark && (op->kind == OP_READ || op->kind == OP_WRITE || is_ram_access(op)))
            need(s, uses_of_port(s, item), port_name(s, op));
    }
    count_calls(s);
}

// ---- Dependences

// The lines of the operations that made this one so late, in order.
static const char *lines_behind(Scheduler *s, const char *what, Op *op) {
    Strings lines = {0};
    Map seen = {0};
    for (s->walks++; op && op->mark != s->walks; op = op->cause ? op->cause->from : NULL) {
        const char *line = line_of(s, op);
        op->mark = s->walks;
        if (!*line || map_get(&seen, text_of(line)))
            continue;
        map_put(s->g->arena, &seen, text_of(line), line);
        PUSH(s->g->arena, lines, line);
    }
    Writer out = writer_in_memory(s->g->arena);
    write_string(&out, what);
    for (size_t i = lines.count; i--;)
        write_format(&out, " %s%s", lines.items[i], i ? "," : "");
    return writer_string(&out);
}

static void blame_cycle(Scheduler *s, Op *start) {
    int clocks = 0, passes = 0;
    const Op *op = start;
    do {
        clocks += op->cause->clocks;
        passes += op->cause->passes;
        op = op->cause->from;
    } while (op != start);
    need(s, MAX(s->interval + 1, (clocks + passes - 1) / MAX(passes, 1)),
         lines_behind(s, "the cycle through", start));
}

// Whether the causes run in a circle, which shows that the stages would grow without end.
static bool finds_cycle(Scheduler *s) {
    int first_walk = s->walks + 1;
    EACH (start, s->region->ops) {
        Op *op = *start;
        for (s->walks++; op && op->mark < first_walk; op = op->cause ? op->cause->from : NULL)
            op->mark = s->walks;
        if (op && op->mark == s->walks) {
            blame_cycle(s, op);
            return true;
        }
    }
    return false;
}

static bool follow_edges(const Scheduler *s) {
    bool has_moved = false;
    EACH (op, s->region->ops)
        EACH (edge, (*op)->edges) {
            int stage = edge->from->stage + edge->clocks - edge->passes * s->interval;
            if (stage <= (*op)->stage)
                continue;
            (*op)->stage = stage;
            (*op)->cause = edge;
            has_moved = true;
        }
    return has_moved;
}

static bool settle(Scheduler *s) {
    while (follow_edges(s))
        if (finds_cycle(s))
            return false;
    return true;
}

// ---- Placing

// Moves one of two accesses, if they want their port on the same clock. Gives that one.
static Op *part_pair(const Scheduler *s, Op *earlier, Op *later) {
    if (!use_one_port(earlier, later) || (earlier->stage - later->stage) % s->interval)
        return NULL;
    bool can_share = can_share_a_clock(earlier, later);
    if (can_share && earlier->stage == later->stage)
        return NULL;
    Op *moved = can_share && earlier->stage < later->stage ? earlier : later;
    moved->stage = can_share ? MAX(earlier->stage, later->stage) : later->stage + 1;
    moved->cause = NULL;
    return moved;
}

// One move may part other pairs too, so a few accesses are moved one at a time. NULL if none moved.
static Op *part_rivals(const Scheduler *s) {
    Op *last = NULL;
    EACH (later, s->accesses)
        for (Op **earlier = s->accesses.items; earlier < later; earlier++) {
            Op *moved = part_pair(s, *earlier, *later);
            if (moved && s->accesses.count <= FEW_ACCESSES)
                return moved;
            last = moved ? moved : last;
        }
    return last;
}

static bool knows_exit_in_time(Scheduler *s) {
    EACH (exit, s->region->exits)
        if (exit->target == s->region && exit->op->stage > s->interval) {
            need(s, s->interval + 1, lines_behind(s, "the exit test, which waits for", exit->op));
            return false;
        }
    return true;
}

static bool attempt(Scheduler *s, int interval) {
    size_t count = s->accesses.count, moves = 0,
           most_moves = count <= FEW_ACCESSES ? 16 + 4 * count * count : 64;
    s->interval = interval;
    EACH (op, s->region->ops) {
        (*op)->stage = 0;
        (*op)->cause = NULL;
    }
    while (settle(s)) {
        const Op *moved = part_rivals(s);
        if (!moved)
            return knows_exit_in_time(s);
        if (++moves > most_moves && interval < NEVER) {
            need(s, interval + 1 + interval / FEW_ACCESSES, port_name(s, moved));
            break;
        }
    }
    return false;
}

static void pipeline(Scheduler *s) {
    const Loop *loop = s->region->loop;
    int asked = loop ? loop->clocks_per : 0;
    count_uses(s);
    while (!attempt(s, s->least))
        ;
    if (asked > s->least && attempt(s, asked))
        s->limit = "`jvc.clocksPer`";
    else if (asked && asked != s->least)
        jv_report(s->g->diags, "E18", loop->span,
                  "this loop needs at least %d clocks a pass, not %d, because of %s", s->least,
                  asked, s->limit);
}

// A step whose variable is committed in the same clock needs no register besides the home.
static void share_registers(const Region *region) {
    EACH (item, region->ops) {
        const Op *op = *item;
        Op *wire = op->kind == OP_COMMIT && op->value->op == IR_VAR ? op_of(op->value) : NULL;
        if (wire && wire->kind == OP_WIRE && wire->stage == op->stage && wire->is_step &&
            wire->guard == op->guard)
            wire->commit = *item;
    }
}

static void schedule_region(Graph *g, Region *region) {
    Scheduler s = {g, region, .least = 1};
    if (!graph_add_edges(g, region))
        return;
    EACH (op, region->ops)
        if (is_ram_access(*op)) {
            (*op)->memory->is_fast |= region_is_fast(region);
            PUSH(g->arena, s.accesses, *op);
        }
    if (region->is_pipelined)
        pipeline(&s);
    else
        attempt(&s, NEVER);
    region->depth = region->is_pipelined ? s.interval : 1;
    EACH (op, region->ops)
        if ((*op)->kind >= OP_COMMIT)
            region->depth = MAX(region->depth, (*op)->stage + 1);
    region->interval = region->is_pipelined ? s.interval : region->depth;
    region->limit = s.limit;
    share_registers(region);
}

void graph_schedule(Graph *g) {
    EACH (core, g->cores)
        EACH (region, (*core)->regions)
            choose_banks(*region);
    EACH (core, g->cores)
        EACH (region, (*core)->regions)
            schedule_region(g, *region);
}
