// The list of breakpoints, the traps that they set in the simulator, and their hits.
#include "debug/expression.h"
#include "debug/watch.h"

const Breakpoints *debugger_breakpoints(const Debugger *d) {
    return &d->breakpoints;
}

// ---- Traps

static bool is_trapped_by(const Breakpoint *b, uint64_t address) {
    EACH (spot, b->spots)
        if (spot->address == address)
            return true;
    return b->watch && b->watch->is_local && b->watch->exit == address;
}

void trap_code(Debugger *d, uint64_t address) {
    sim_trap_code(d->sim, address, true);
}

void untrap_code(Debugger *d, uint64_t address) {
    EACH (b, d->breakpoints)
        if ((*b)->is_enabled && is_trapped_by(*b, address))
            return;
    sim_trap_code(d->sim, address, false);
}

static void trap_cells(Debugger *d, const Watch *watch, bool is_on) {
    EACH (run, watch->footprint.runs)
        for (uint64_t i = 0; i < run->count; i++)
            sim_trap_store(d->sim, run->memory, run->first + i, is_on);
}

static void set_traps(Debugger *d, const Breakpoint *b, bool is_on) {
    EACH (spot, b->spots)
        sim_trap_code(d->sim, spot->address, is_on);
    if (b->watch && b->watch->is_local)
        sim_trap_code(d->sim, b->watch->exit, is_on);
    if (b->watch)
        trap_cells(d, b->watch, is_on);
}

static bool note_load(void *context, const Memory *memory, uint64_t address, int count) {
    Debugger *d = context;
    bool is_hit = false;
    EACH (b, d->breakpoints) {
        Watch *watch = (*b)->is_enabled ? (*b)->watch : NULL;
        if (watch && watch_wants_reads(watch) &&
            watch_covers(watch, (CellRun){memory, address, (uint64_t)count}))
            is_hit = watch->was_read = true;
    }
    return is_hit;
}

static void trap_loads(Debugger *d, bool is_on) {
    bool is_wanted = false;
    EACH (b, d->breakpoints)
        is_wanted |= (*b)->is_enabled && (*b)->watch && watch_wants_reads((*b)->watch);
    sim_watch_loads(d->sim, is_on && is_wanted ? note_load : NULL, d);
}

// Several may share a trap.
static void set_enabled_traps(Debugger *d) {
    EACH (b, d->breakpoints)
        if ((*b)->is_enabled)
            set_traps(d, *b, true);
}

// Gives the watch as it was, whose arena is to be freed.
static Watch look_again(Debugger *d, Watch *watch) {
    Watch old = watch_renew(d, watch);
    watch->was_read = false;
    if (watch_has_moved(watch, &old)) {
        trap_cells(d, &old, false);
        set_enabled_traps(d);
    }
    return old;
}

void arm_breakpoints(Debugger *d, bool is_on) {
    forget_moment(d);
    EACH (b, d->breakpoints) {
        if ((*b)->is_enabled && (*b)->watch && is_on)
            arena_free(look_again(d, (*b)->watch).arena);
        if ((*b)->is_enabled)
            set_traps(d, *b, is_on);
    }
    trap_loads(d, is_on);
}

bool needs_single_steps(const Debugger *d) {
    EACH (b, d->breakpoints)
        if ((*b)->is_enabled && (*b)->watch && watch_has_registers((*b)->watch))
            return true;
    return false;
}

// ---- The list

static Breakpoint *add(Debugger *d, Breakpoint *b) {
    b->number = b->kind == BREAK_ON_STORE ? 0 : ++d->last_number;
    PUSH(d->arena, d->breakpoints, b);
    debugger_enable(d, b, true);
    return b;
}

Breakpoint *debugger_break(Debugger *d, Spots spots) {
    UNSHARE(d->arena, spots);
    return add(d, CLONE(d->arena, Breakpoint, .spots = spots));
}

Breakpoint *debugger_watch(Debugger *d, BreakKind kind, const char *expression, const Frame *frame,
                           const char **problem) {
    Watch *watch = watch_new(d, kind, expression, frame, problem);
    return watch ? add(d, CLONE(d->arena, Breakpoint, .kind = kind, .watch = watch,
                                .expression = watch->expression))
                 : NULL;
}

const char *debugger_set_condition(Debugger *d, Breakpoint *b, const char *condition) {
    Frame frame = b->watch ? b->watch->frame : frame_at(d, *b->spots.items);
    Evaluation e = {d, d->rest_arena, &frame, .is_read_only = true, .is_dry = true};
    if (*condition)
        value_is_true(&e, value_of_text(&e, condition));
    if (!e.problem)
        b->condition = *condition ? text_copy(d->arena, text_of(condition)) : NULL;
    return e.problem;
}

void debugger_enable(Debugger *d, Breakpoint *b, bool is_enabled) {
    b->is_enabled = is_enabled;
    set_traps(d, b, is_enabled);
    if (!is_enabled)
        set_enabled_traps(d);
}

void debugger_delete(Debugger *d, Breakpoint *b) {
    size_t kept = 0;
    debugger_enable(d, b, false);
    b->is_deleted = true;
    EACH (other, d->breakpoints)
        if (*other != b)
            d->breakpoints.items[kept++] = *other;
    d->breakpoints.count = kept;
}

// ---- Hits

// A condition that has no value counts as true, and `rest` says why.
static bool holds(Debugger *d, const Breakpoint *b, Rest *rest) {
    if (!b->condition)
        return true;
    const Frame *frame = b->watch ? watch_frame(d, b->watch) : debugger_frame(d, 0);
    Evaluation e = {d, d->moment.arena, frame, .is_read_only = true};
    bool is_true = value_is_true(&e, value_of_text(&e, b->condition));
    rest->problem = e.problem ? text_copy(d->rest_arena, text_of(e.problem)) : NULL;
    return is_true || e.problem;
}

// `stored` has no memory if nothing was.
static bool is_hit(const Watch *watch, const Watch *old, CellRun stored) {
    bool has_changed = watch->fingerprint != old->fingerprint;
    switch (watch->kind) {
    case BREAK_ON_READ: return old->was_read;
    case BREAK_ON_ACCESS: return old->was_read || has_changed || watch_covers(old, stored);
    case BREAK_ON_STORE: return has_changed || watch_covers(old, stored);
    default: return has_changed;
    }
}

static Rest check_watch(Debugger *d, Breakpoint *b, CellRun stored) {
    Watch *watch = b->watch, old = look_again(d, watch);
    Rest rest = {REST_BREAKPOINT, b};
    // Outside its frame, a local's cells are another's.
    bool is_gone = watch->is_local && sim_call_depth(d->sim) < watch->frame.depth;
    if (is_hit(watch, &old, stored) && !is_gone && holds(d, b, &rest)) {
        rest.before = text_copy(d->rest_arena, text_of(old.text));
        rest.after = text_copy(d->rest_arena, text_of(watch->text));
    } else {
        rest = (Rest){0};
    }
    arena_free(old.arena);
    return rest;
}

Rest check_watches(Debugger *d, Direction direction) {
    CellRun stored = {.count = 1};
    bool has_stored = sim_trapped_store(d->sim, &stored.memory, &stored.first);
    Rest first = {0};
    EACH (b, d->breakpoints) {
        const Watch *watch = (*b)->is_enabled ? (*b)->watch : NULL;
        if (watch && watch->is_local && direction == FORWARDS &&
            sim_call_depth(d->sim) < watch->frame.depth)
            return (Rest){REST_OUT_OF_SCOPE, *b};
        if (!watch || !(has_stored || watch->was_read || watch_is_stirred(d, watch)))
            continue;
        Rest rest = check_watch(d, *b, stored);
        first = first.kind ? first : rest;
    }
    return first;
}

Rest check_code(Debugger *d) {
    uint64_t address = current_address(d);
    if (!sim_traps_code(d->sim, address) || sim_is_waiting(d->sim))
        return (Rest){0};
    uint64_t place = code_place(d, address);
    EACH (b, d->breakpoints) {
        Rest rest = {REST_BREAKPOINT, *b};
        EACH (spot, (*b)->spots)
            if ((*b)->is_enabled && spot->address == address && spot->place == place &&
                holds(d, *b, &rest))
                return rest;
    }
    return (Rest){0};
}

bool count_hit(Debugger *d, const Rest *rest) {
    Breakpoint *b = (Breakpoint *)rest->breakpoint;
    b->hits += rest->kind == REST_BREAKPOINT;
    if (rest->kind == REST_BREAKPOINT && b->hits_to_ignore) {
        b->hits_to_ignore--;
        return false;
    }
    if (b->is_temporary || rest->kind == REST_OUT_OF_SCOPE)
        debugger_delete(d, b);
    return true;
}
