#include <inttypes.h>

#include "debug/core.h"

enum {
    WORK_BETWEEN_ASKS = 1 << 21, // in steps of translated code
    WORK_OF_A_STOP = 256,
    MAX_SINGLE_STEPS = 2000, // in one line, until traps at the others take over
};

bool is_to_pause(Debugger *d, uint64_t steps) {
    d->work += steps + WORK_OF_A_STOP;
    if (d->work >= WORK_BETWEEN_ASKS && d->options.wants_pause) {
        d->work = 0;
        if (d->options.wants_pause(d->options.context))
            d->is_pause_requested = true;
    }
    return d->is_pause_requested;
}

static Rest rest_at_fault(Debugger *d, Stop stop) {
    Writer out = writer_in_memory(d->rest_arena);
    write_format(&out, "fault `%s`", stop.fault->name);
    if (stop.fault->message)
        write_format(&out, ": %s", stop.fault->message);
    if (stop.has_detail)
        write_format(&out, " (0x%" PRIX64 ")", stop.detail);
    history_go_to(&d->history, sim_steps(d->sim));
    return (Rest){REST_FAULTED, .problem = writer_string(&out), stop_exit_status(stop)};
}

// Takes at least one step unless the program comes to rest, and at most so many.
static Rest advance(Debugger *d, uint64_t steps) {
    uint64_t start = sim_steps(d->sim);
    steps = needs_single_steps(d) ? 1 : MIN(steps, WORK_BETWEEN_ASKS);
    Stop stop = history_run(&d->history, start + steps);
    forget_moment(d);
    if (stop.reason == STOP_FAULT)
        return rest_at_fault(d, stop);
    if (stop.reason == STOP_HALT)
        return (Rest){REST_HALTED, .exit_status = stop_exit_status(stop)};
    if (stop.reason == STOP_INTERRUPTED || stop.reason == STOP_OUTPUT_LOST)
        return (Rest){REST_PAUSED};
    Rest rest = check_watches(d, FORWARDS);
    if (rest.kind && count_hit(d, &rest))
        return rest;
    rest = check_code(d);
    if (rest.kind && count_hit(d, &rest))
        return rest;
    return (Rest){is_to_pause(d, sim_steps(d->sim) - start) ? REST_PAUSED : REST_ARRIVED};
}

// Runs until no more than `depth` calls are open. A jump may also leave that one with others.
static Rest return_to(Debugger *d, uint64_t depth) {
    enum { MAX_TRAPS = 16 };
    uint64_t addresses[MAX_TRAPS], count = MIN(depth + 1, MAX_TRAPS);
    for (uint64_t i = 0; i < count; i++)
        trap_code(d, addresses[i] = sim_open_call(d->sim, depth - i).return_address);
    Rest rest = {0};
    while (!rest.kind && sim_call_depth(d->sim) > depth)
        rest = advance(d, NO_STEP_LIMIT);
    for (uint64_t i = 0; i < count; i++)
        untrap_code(d, addresses[i]);
    return rest;
}

static Rest step_instruction(Debugger *d) {
    Rest rest = advance(d, 1);
    while (!rest.kind && sim_is_waiting(d->sim))
        rest = advance(d, 1);
    return rest;
}

static Rest next_instruction(Debugger *d) {
    uint64_t depth = sim_call_depth(d->sim);
    Rest rest = step_instruction(d);
    return !rest.kind && sim_call_depth(d->sim) > depth ? return_to(d, depth) : rest;
}

// ---- Lines

typedef struct {
    Debugger *d;
    bool enters_calls;
    Line line;
    uint64_t depth;
    const DebugRoutine *routine;
} Stepping;

static bool is_in_prologue(const Debugger *d) {
    const DebugRoutine *routine = atlas_routine_at(&d->atlas, current_address(d));
    return is_compiled_routine(routine) &&
           current_address(d) - routine->start.offset < routine->body_start;
}

// In the midst of a line, as after a return, it goes on to the next. In assembly, a jump to its
// own line is a step too.
static bool has_arrived(Stepping *s) {
    uint64_t address = current_address(s->d), depth = sim_call_depth(s->d->sim);
    const Row *row = row_at(s->d, address);
    const DebugRoutine *routine = atlas_routine_at(&s->d->atlas, address);
    bool is_elsewhere = row && (!is_same_line(row->line, s->line) || depth != s->depth);
    s->depth = depth;
    s->routine = routine;
    if (!row || is_in_prologue(s->d)) {
        s->line = (Line){0};
        return false;
    }
    s->line = row->line;
    return row->start.address == address && (is_elsewhere || !is_compiled_routine(routine));
}

static void trap_other_lines(const Stepping *s, void set(Debugger *, uint64_t)) {
    EACH (row, s->d->atlas.rows)
        if (!is_same_line(row->line, s->line) &&
            (s->enters_calls || row->start.address - s->routine->start.offset < s->routine->size))
            set(s->d, row->start.address);
}

// For a loop within one line. It ends with the first step that is not of that line and frame.
static Rest run_through_line(const Stepping *s) {
    Debugger *d = s->d;
    uint64_t exit = s->depth ? sim_open_call(d->sim, s->depth - 1).return_address : 0;
    trap_other_lines(s, trap_code);
    trap_code(d, exit);
    Rest rest;
    do {
        rest = advance(d, NO_STEP_LIMIT);
    } while (!rest.kind && !(sim_traps_code(d->sim, current_address(d)) &&
                             (s->enters_calls || sim_call_depth(d->sim) <= s->depth)));
    trap_other_lines(s, untrap_code);
    untrap_code(d, exit);
    return rest;
}

// With a delay slot, one more instruction of the caller runs.
static bool is_jump_pending(const Debugger *d) {
    return d->machine->delay_pending && sim_register(d->sim, d->machine->delay_pending);
}

static Rest step_in_line(const Stepping *s) {
    Debugger *d = s->d;
    Rest rest = step_instruction(d);
    if (!rest.kind && sim_call_depth(d->sim) != s->depth && is_jump_pending(d))
        rest = step_instruction(d);
    bool is_called = !rest.kind && sim_call_depth(d->sim) > s->depth;
    return is_called && !(s->enters_calls && row_at(d, current_address(d))) ? return_to(d, s->depth)
                                                                            : rest;
}

static Rest step_line(Debugger *d, bool enters_calls) {
    uint64_t address = current_address(d);
    Stepping s = {d, enters_calls, debugger_line_at(d, address), sim_call_depth(d->sim),
                  atlas_routine_at(&d->atlas, address)};
    s.enters_calls |= !s.line.path && !s.depth; // start-up code leads to the program by a call
    for (int count = 1;; count++) {
        bool is_long = count % MAX_SINGLE_STEPS == 0 && is_compiled_routine(s.routine);
        Rest rest = is_long ? run_through_line(&s) : step_in_line(&s);
        if (rest.kind || has_arrived(&s))
            return rest;
    }
}

Rest move_forwards(Debugger *d, Move move, const Frame *frame) {
    bool leaves_callees =
        move != MOVE_STEP && move != MOVE_STEP_INSTRUCTION && move != MOVE_CONTINUE;
    Rest rest = {0};
    if (debugger_has_halted(d))
        return (Rest){REST_HALTED, .exit_status = stop_exit_status(sim_stop(d->sim))};
    if (move == MOVE_FINISH && frame->depth)
        return return_to(d, frame->depth - 1);
    if (leaves_callees && frame->depth < sim_call_depth(d->sim) &&
        (rest = return_to(d, frame->depth)).kind)
        return rest;
    if ((move == MOVE_STEP || move == MOVE_NEXT) && d->atlas.rows.count)
        return step_line(d, move == MOVE_STEP);
    if (move != MOVE_CONTINUE && move != MOVE_FINISH)
        return leaves_callees ? next_instruction(d) : step_instruction(d);
    while (!rest.kind)
        rest = advance(d, NO_STEP_LIMIT);
    return rest;
}
