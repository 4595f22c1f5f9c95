#include "debug/core.h"
#include "debug/expression.h"
#include "debug/format.h"

enum { MAX_WATCHED_CELLS = 1 << 20 };

struct Watch {
    Frame frame;   // in which its names are looked up, without registers
    bool is_local; // it ends with that frame,
    Spot exit;     // when the program comes here
    Value place;   // if it has a type, it is watched in place of the expression
    Arena *arena;  // of what follows
    Footprint footprint;
    uint64_t fingerprint;
    const char *text;
};

const Breakpoints *debugger_breakpoints(const Debugger *d) {
    return &d->breakpoints;
}

// ---- Traps

static bool is_trapped_by(const Breakpoint *b, uint64_t address) {
    EACH (spot, b->spots)
        if (spot->address == address)
            return true;
    return b->watch && b->watch->is_local && b->watch->exit.address == address;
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
        sim_trap_code(d->sim, b->watch->exit.address, is_on);
    if (b->watch)
        trap_cells(d, b->watch, is_on);
}

// Several may share a trap.
static void set_enabled_traps(Debugger *d) {
    EACH (b, d->breakpoints)
        if ((*b)->is_enabled)
            set_traps(d, *b, true);
}

// ---- Watched values

// Variables in registers need the frame as it is now.
static const Frame *frame_of(Debugger *d, const Watch *watch) {
    const Frame *frame = debugger_frame(d, 0);
    if (!watch->is_local)
        return frame->routine == watch->frame.routine || !watch->frame.routine ? frame
                                                                               : &watch->frame;
    for (size_t i = 1; frame && frame->depth > watch->frame.depth; i++)
        frame = debugger_frame(d, i);
    return frame && frame->routine == watch->frame.routine && watch->footprint.has_registers
               ? frame
               : &watch->frame;
}

static bool has_same_cells(const Footprint *a, const Footprint *b) {
    return a->runs.count == b->runs.count &&
           (!a->runs.count ||
            memcmp(a->runs.items, b->runs.items, a->runs.count * sizeof(CellRun)) == 0);
}

static Value watched_value(Evaluation *e, const char *expression) {
    Value value = value_of_text(e, expression);
    return value.is_label ? labelled_cells(e, value) : value;
}

// Takes the value as it now is. Gives why there is none, or NULL.
static const char *look_again(Debugger *d, Breakpoint *b) {
    Watch *watch = b->watch, old = *watch;
    const Frame *frame = frame_of(d, watch);
    watch->arena = arena_child(d->arena);
    watch->footprint = (Footprint){0};
    Evaluation e = {d, watch->arena, frame, .footprint = &watch->footprint, .is_read_only = true};
    Value value = watch->place.type ? watch->place : watched_value(&e, b->expression);
    watch->fingerprint = e.problem ? 0 : value_fingerprint(&e, value, MAX_WATCHED_CELLS);
    e.footprint = NULL;
    watch->text = e.problem ? "<unreadable>" : value_text(&e, value, 0);
    if (!has_same_cells(&old.footprint, &watch->footprint)) {
        trap_cells(d, &old, false);
        set_enabled_traps(d);
    }
    if (old.arena)
        arena_free(old.arena);
    return e.problem;
}

void arm_breakpoints(Debugger *d, bool is_on) {
    forget_moment(d);
    EACH (b, d->breakpoints) {
        if ((*b)->is_enabled && (*b)->watch && is_on)
            look_again(d, *b);
        if ((*b)->is_enabled)
            set_traps(d, *b, is_on);
    }
}

bool needs_single_steps(const Debugger *d) {
    EACH (b, d->breakpoints)
        if ((*b)->is_enabled && (*b)->watch && (*b)->watch->footprint.has_registers)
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
    Watch *watch = CLONE(d->arena, Watch, *frame);
    watch->frame.registers = NULL;
    watch->frame.is_lost = NULL;
    Footprint first = {0};
    Evaluation e = {d, d->rest_arena, frame, .footprint = &first, .is_read_only = true};
    Value value = watched_value(&e, expression);
    if (!e.problem)
        value_fingerprint(&e, value, MAX_WATCHED_CELLS);
    *problem = e.problem || first.runs.count || first.has_registers
                   ? e.problem
                   : arena_printf(e.arena, "`%s` is a constant, and cannot be watched", expression);
    if (*problem)
        return NULL;
    if (kind != BREAK_ON_CHANGE && value.home == HOME_MEMORY)
        watch->place = value_lasting(d->arena, value_pinned(&e, value));
    watch->footprint.has_registers = first.has_registers;
    watch->is_local = first.has_locals && frame->depth && !watch->place.type;
    if (watch->is_local)
        watch->exit.address = sim_open_call(d->sim, frame->depth - 1).return_address;
    Breakpoint *b = CLONE(d->arena, Breakpoint, .kind = kind, .watch = watch,
                          .expression = text_copy(d->arena, text_of(expression)));
    look_again(d, b);
    return add(d, b);
}

const char *debugger_set_condition(Debugger *d, Breakpoint *b, const char *condition) {
    Frame frame = b->watch ? b->watch->frame : frame_at(d, b->spots.items->address);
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
    const Frame *frame = b->watch ? frame_of(d, b->watch) : debugger_frame(d, 0);
    Evaluation e = {d, d->moment.arena, frame, .is_read_only = true};
    bool is_true = value_is_true(&e, value_of_text(&e, b->condition));
    rest->problem = e.problem ? text_copy(d->rest_arena, text_of(e.problem)) : NULL;
    return is_true || e.problem;
}

static bool was_stored_to(const Debugger *d, const Watch *watch) {
    const Memory *memory;
    uint64_t address;
    if (sim_trapped_store(d->sim, &memory, &address))
        EACH (run, watch->footprint.runs)
            if (run->memory == memory && address - run->first < run->count)
                return true;
    return false;
}

static Rest check_watch(Debugger *d, Breakpoint *b) {
    Watch *watch = b->watch;
    char before[MAX_VALUE_TEXT + 1] = {0};
    strncat(before, watch->text, MAX_VALUE_TEXT);
    uint64_t fingerprint = watch->fingerprint;
    bool is_hit = b->kind == BREAK_ON_STORE && was_stored_to(d, watch);
    look_again(d, b);
    Rest rest = {REST_BREAKPOINT, b};
    if (!(is_hit || fingerprint != watch->fingerprint) || !holds(d, b, &rest))
        return (Rest){0};
    if (watch->is_local && sim_call_depth(d->sim) < watch->frame.depth)
        return (Rest){0}; // the cells were another's then
    rest.before = text_copy(d->rest_arena, text_of(before));
    rest.after = text_copy(d->rest_arena, text_of(watch->text));
    return rest;
}

Rest check_watches(Debugger *d, Direction direction) {
    const Memory *memory;
    uint64_t address;
    bool has_stored = sim_trapped_store(d->sim, &memory, &address);
    Rest first = {0};
    EACH (b, d->breakpoints) {
        const Watch *watch = (*b)->is_enabled ? (*b)->watch : NULL;
        if (watch && watch->is_local && direction == FORWARDS &&
            sim_call_depth(d->sim) < watch->frame.depth)
            return (Rest){REST_OUT_OF_SCOPE, *b};
        if (!watch || !(has_stored || watch->footprint.has_registers))
            continue;
        Rest rest = check_watch(d, *b);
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
