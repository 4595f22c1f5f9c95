#include "debug/watch.h"

#include "debug/expression.h"
#include "debug/format.h"

enum { MAX_WATCHED_CELLS = 1 << 20 };

// Registers are those of the frame that it belongs to, or else of the innermost.
const Frame *watch_frame(Debugger *d, const Watch *watch) {
    const Frame *frame = debugger_frame(d, 0);
    if (!watch->is_local) {
        if (frame->routine == watch->frame.routine || !watch->frame.routine)
            return frame;
        Frame *both = arena_copy(d->moment.arena, &watch->frame, sizeof *both);
        both->registers = frame->registers;
        return both;
    }
    for (size_t i = 1; frame && frame->depth > watch->frame.depth; i++)
        frame = debugger_frame(d, i);
    return frame && frame->routine == watch->frame.routine && watch_has_registers(watch)
               ? frame
               : &watch->frame;
}

static Value watched_value(Evaluation *e, const char *expression) {
    Value value = value_of_text(e, expression);
    return value.is_label ? labelled_cells(e, value) : value;
}

Watch watch_renew(Debugger *d, Watch *watch) {
    Watch old = *watch;
    const Frame *frame = watch_frame(d, watch);
    watch->arena = arena_child(d->arena);
    watch->footprint = (Footprint){0};
    Evaluation e = {d, watch->arena, frame, .footprint = &watch->footprint, .is_read_only = true};
    Value value = watch->place.type ? watch->place : watched_value(&e, watch->expression);
    watch->fingerprint = e.problem ? 0 : value_fingerprint(&e, value, MAX_WATCHED_CELLS);
    e.footprint = NULL;
    watch->text = e.problem ? "<unreadable>" : value_text(&e, value, 0);
    return old;
}

static const char *why_unwatchable(Evaluation *e, const Watch *watch, Value value) {
    if (e->problem)
        return e->problem;
    if (!watch->footprint.runs.count && !watch_has_registers(watch))
        return arena_printf(e->arena, "`%s` is a constant, and cannot be watched",
                            watch->expression);
    if (watch_wants_reads(watch) && value.home != HOME_MEMORY)
        return arena_printf(e->arena, "`%s` does not lie in memory, so its reads cannot be seen",
                            watch->expression);
    return NULL;
}

Watch *watch_new(Debugger *d, BreakKind kind, const char *expression, const Frame *frame,
                 const char **problem) {
    Watch *watch = CLONE(d->arena, Watch, kind, text_copy(d->arena, text_of(expression)), *frame);
    watch->frame.registers = NULL;
    watch->frame.is_lost = NULL;
    Evaluation e = {d, d->rest_arena, frame, .footprint = &watch->footprint, .is_read_only = true};
    Value value = watched_value(&e, expression);
    if (!e.problem)
        value_fingerprint(&e, value, MAX_WATCHED_CELLS);
    if ((*problem = why_unwatchable(&e, watch, value)))
        return NULL;
    if (kind != BREAK_ON_CHANGE && value.home == HOME_MEMORY)
        watch->place = value_lasting(d->arena, value_pinned(&e, value));
    watch->is_local = watch->footprint.has_locals && frame->depth &&
                      (!watch->place.type || watch_wants_reads(watch));
    if (watch->is_local)
        watch->exit = sim_open_call(d->sim, frame->depth - 1).return_address;
    watch_renew(d, watch);
    return watch;
}

// A local's register may go to another variable, or be saved by a callee.
bool watch_is_stirred(const Debugger *d, const Watch *watch) {
    const Footprint *footprint = &watch->footprint;
    EACH (reading, footprint->registers)
        if (footprint->has_locals || sim_register(d->sim, reading->reg) != reading->value)
            return true;
    return footprint->is_restless;
}

bool watch_covers(const Watch *watch, CellRun cells) {
    EACH (run, watch->footprint.runs)
        if (run->memory == cells.memory && cells.first < run->first + run->count &&
            run->first < cells.first + cells.count)
            return true;
    return false;
}

bool watch_has_moved(const Watch *watch, const Watch *old) {
    const Footprint *a = &watch->footprint, *b = &old->footprint;
    return a->runs.count != b->runs.count ||
           (a->runs.count &&
            memcmp(a->runs.items, b->runs.items, a->runs.count * sizeof(CellRun)) != 0);
}
