#include "debug/core.h"
#include "debug/virtuals.h"

Debugger *debugger_new(Arena *arena, Diags *diags, const Machine *machine, const Program *program,
                       const DebuggerOptions *options) {
    Debugger *d = CLONE(arena, Debugger, arena, machine, *options);
    d->atlas = atlas_new(arena, diags->sources, machine, program);
    d->history.arena = arena;
    d->history.most_bytes = options->history_bytes ? options->history_bytes : DEFAULT_HISTORY_BYTES;
    const SimOptions *sim_options =
        CLONE(arena, SimOptions, options->engine, history_console(&d->history, options->console),
              .is_debugged = true, .stack_pointer = stack_pointer_at_calls(&d->atlas));
    d->sim = d->history.sim = sim_new(arena, diags, machine, program, sim_options);
    if (!d->sim)
        return NULL;
    d->rest_arena = arena_child(arena);
    d->first_step = sim_steps(d->sim);
    writer_flush(&d->history.output);
    history_note_edit(&d->history);
    return d;
}

void debugger_free(Debugger *d) {
    sim_free(d->sim);
}

const Machine *debugger_machine(const Debugger *d) {
    return d->machine;
}

Sim *debugger_sim(const Debugger *d) {
    return d->sim;
}

void debugger_note_edit(Debugger *d) {
    if (!debugger_has_halted(d)) // else nothing follows that could depend on it
        history_note_edit(&d->history);
    forget_moment(d);
}

bool debugger_has_halted(const Debugger *d) {
    return sim_stop(d->sim).reason == STOP_HALT;
}

uint64_t current_address(const Debugger *d) {
    return debugger_has_halted(d) ? sim_stop(d->sim).address : sim_register(d->sim, d->machine->pc);
}

bool debugger_ends_open_line(Debugger *d) {
    bool is_open = d->history.has_open_line;
    d->history.has_open_line = false;
    return is_open;
}

Rest debugger_move(Debugger *d, Move move, Direction direction, size_t frame) {
    const Frame *chosen = debugger_frame(d, frame);
    Frame copy = *(chosen ? chosen : debugger_frame(d, 0));
    arena_free(d->rest_arena);
    d->rest_arena = arena_child(d->arena);
    d->is_pause_requested = false;
    arm_breakpoints(d, true);
    Rest rest = (direction == FORWARDS ? move_forwards : move_backwards)(d, move, &copy);
    forget_moment(d);
    return rest;
}

static bool has_watches(const Debugger *d) {
    EACH (b, d->breakpoints)
        if ((*b)->watch)
            return true;
    return false;
}

Rest debugger_start(Debugger *d) {
    Rest rest = check_code(d);
    if (rest.kind && count_hit(d, &rest))
        return rest;
    // Start-up code may map other cells to the addresses of variables.
    rest = d->machine->fetch && has_watches(d) ? debugger_run_to_main(d) : (Rest){0};
    return rest.kind ? rest : debugger_move(d, MOVE_CONTINUE, FORWARDS, 0);
}

static Rest run_to(Debugger *d, Spots spots, Move move, size_t frame) {
    Breakpoint *goal = debugger_break(d, spots);
    d->last_number--;
    Rest rest = debugger_move(d, move, FORWARDS, frame);
    debugger_delete(d, goal);
    return rest.breakpoint == goal ? (Rest){REST_ARRIVED} : rest;
}

Rest debugger_run_to(Debugger *d, Spots spots, size_t frame) {
    return run_to(d, spots, debugger_frame(d, frame + 1) ? MOVE_FINISH : MOVE_CONTINUE, frame);
}

Rest debugger_run_to_main(Debugger *d) {
    Text name = text_of("main");
    Spots spots = atlas_routine_named(&d->atlas, name)
                      ? debugger_find_function(d, d->rest_arena, name)
                      : (Spots){0};
    return spots.count && spots.items->address != current_address(d)
               ? run_to(d, spots, MOVE_CONTINUE, 0)
               : (Rest){0};
}

Rest debugger_find_writer(Debugger *d, const char *expression, size_t frame, const char **problem) {
    uint64_t now = sim_steps(d->sim);
    Breakpoints others = d->breakpoints;
    Rest rest = {0};
    arm_breakpoints(d, false);
    d->breakpoints = (Breakpoints){0};
    Breakpoint *b =
        debugger_watch(d, BREAK_ON_STORE, expression, debugger_frame(d, frame), problem);
    if (b) {
        rest = debugger_move(d, MOVE_CONTINUE, BACKWARDS, 0);
        debugger_delete(d, b);
    }
    if (b && rest.kind != REST_BREAKPOINT)
        history_go_to(&d->history, now);
    d->breakpoints = others;
    arm_breakpoints(d, true);
    return rest;
}

bool debugger_restart(Debugger *d) {
    if (history_first_step(&d->history) > d->first_step)
        return false;
    history_go_to(&d->history, d->first_step);
    if (d->options.console.prompts) // a person may want to type something else
        d->history.input.count = 0;
    debugger_note_edit(d);
    return true;
}

void debugger_pause(Debugger *d) {
    d->is_pause_requested = true;
}

HistoryExtent debugger_history(const Debugger *d) {
    const History *h = &d->history;
    return (HistoryExtent){history_first_step(h), sim_steps(d->sim), h->last_step,
                           history_bytes(h),      h->most_bytes,     h->bytes_written};
}
