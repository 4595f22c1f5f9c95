#include "debug/core.h"

Debugger *debugger_new(Arena *arena, Diags *diags, const Machine *machine, const Program *program,
                       const DebuggerOptions *options) {
    Debugger *d = CLONE(arena, Debugger, arena, machine, *options);
    d->history.arena = arena;
    d->history.most_bytes = options->history_bytes ? options->history_bytes : DEFAULT_HISTORY_BYTES;
    const SimOptions *sim_options =
        CLONE(arena, SimOptions, options->engine, history_console(&d->history, options->console),
              .is_debugged = true);
    d->sim = d->history.sim = sim_new(arena, diags, machine, program, sim_options);
    if (!d->sim)
        return NULL;
    d->atlas = atlas_new(arena, diags->sources, machine, program);
    d->rest_arena = arena_child(arena);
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

bool debugger_restart(Debugger *d) {
    if (history_first_step(&d->history) > 0)
        return false;
    history_go_to(&d->history, 0);
    d->history.input.count = 0;
    debugger_note_edit(d);
    return true;
}

void debugger_pause(Debugger *d) {
    d->is_pause_requested = true;
}

HistoryExtent debugger_history(const Debugger *d) {
    const History *h = &d->history;
    return (HistoryExtent){history_first_step(h), sim_steps(d->sim), h->last_step, history_bytes(h),
                           h->most_bytes};
}
