// Moving the program, and saying where it came to rest.
#include <inttypes.h>

#include "debug/shell/commands.h"

// Enough to tell whether a move has left a frame.
typedef struct {
    uint64_t depth;
    const DebugRoutine *routine;
    Line line;
    uint64_t pc;
} Standpoint;

static Standpoint standpoint(const Frame *frame) {
    return (Standpoint){frame->depth, frame->routine, frame->line, frame->pc};
}

static void write_hit(Shell *s, const Rest *rest) {
    const Breakpoint *b = rest->breakpoint;
    if (rest->problem)
        write_format(s->out, "The condition of breakpoint %d has no value: %s\n", b->number,
                     rest->problem);
    if (!b->watch)
        write_format(s->out, "%s %d, ", title_of(b), b->number);
    else if (b->kind >= BREAK_ON_READ && strcmp(rest->before, rest->after) == 0)
        write_format(s->out, "%s %d: %s\nValue = %s\n", title_of(b), b->number, b->expression,
                     rest->after);
    else if (b->number)
        write_format(s->out, "%s %d: %s\nOld value = %s\nNew value = %s\n", title_of(b), b->number,
                     b->expression, rest->before, rest->after);
    else
        write_format(s->out, "%s went from %s to %s here:\n", b->expression, rest->before,
                     rest->after);
}

static void write_cause(Shell *s, const Rest *rest) {
    switch (rest->kind) {
    case REST_ARRIVED: break;
    case REST_BREAKPOINT: write_hit(s, rest); break;
    case REST_OUT_OF_SCOPE:
        write_format(s->out, "Watchpoint %d is deleted, as its frame has gone.\n",
                     rest->breakpoint->number);
        break;
    case REST_PAUSED: write_string(s->out, "Interrupted.\n"); break;
    case REST_HALTED:
        write_format(s->out, "The program has halted with status %d.\n", rest->exit_status);
        break;
    case REST_FAULTED: write_format(s->out, "The machine stopped with %s\n", rest->problem); break;
    case REST_HISTORY_START: write_string(s->out, "This is the start of history.\n"); break;
    }
}

static void report(Shell *s, const Rest *rest, Standpoint from, bool shows_instruction) {
    Standpoint to = standpoint(debugger_frame(s->d, s->frame = 0));
    s->listed = (Line){0};
    s->due = rest->kind == REST_BREAKPOINT ? rest->breakpoint->commands : (Strings){0};
    if (debugger_ends_open_line(s->d))
        write_char(s->out, '\n');
    if (s->due.count && strcmp(*s->due.items, "silent") == 0)
        return;
    write_cause(s, rest);
    if (rest->kind == REST_HALTED)
        return;
    bool has_left =
        to.depth != from.depth || to.routine != from.routine || to.line.path != from.line.path;
    write_place(s, rest->kind || has_left, shows_instruction || rest->kind == REST_FAULTED);
    write_displays(s);
}

static bool can_run(Shell *s) {
    return !debugger_has_halted(s->d) ||
           shell_fail(s, "the program has halted; go backwards, or `run` it again");
}

static void write_returned(Shell *s, const DebugRoutine *routine) {
    Evaluation e = evaluation_in(s, selected_frame(s));
    Value value = value_returned(&e, routine);
    if (!value.type)
        return;
    write_string(s->out, "Value returned is ");
    write_result(s, &e, value, 0);
}

void do_move(Shell *s, const char *arguments, int variant) {
    Move move = variant & ~IN_REVERSE;
    Direction direction = variant & IN_REVERSE ? BACKWARDS : FORWARDS;
    Standpoint from = standpoint(selected_frame(s));
    int64_t count = 1;
    if (!read_count(s, arguments, &count) || (direction == FORWARDS && !can_run(s)))
        return;
    if (move == MOVE_FINISH && !debugger_frame(s->d, s->frame + 1)) {
        shell_fail(s, "this is the outermost frame");
        return;
    }
    Rest rest = {0};
    for (RestKind passed = move == MOVE_CONTINUE ? REST_BREAKPOINT : REST_ARRIVED; count-- > 0;
         s->frame = 0)
        if ((rest = debugger_move(s->d, move, direction, s->frame)).kind != passed)
            break;
    report(s, &rest, from, move == MOVE_STEP_INSTRUCTION || move == MOVE_NEXT_INSTRUCTION);
    if (move == MOVE_FINISH && direction == FORWARDS && !rest.kind)
        write_returned(s, from.routine);
}

void do_run(Shell *s, const char *arguments, int variant) {
    (void)arguments;
    if (!debugger_restart(s->d)) {
        shell_fail(s, "history no longer reaches the start; give more with `--history`");
        return;
    }
    Rest rest = variant == TO_END    ? debugger_start(s->d)
                : variant == TO_MAIN ? debugger_run_to_main(s->d)
                                     : (Rest){0};
    report(s, &rest, (Standpoint){UINT64_MAX}, false);
}

void do_until(Shell *s, const char *arguments, int variant) {
    (void)variant;
    Standpoint from = standpoint(selected_frame(s));
    Spots spots = read_location(s, arguments);
    if (s->problem || !can_run(s))
        return;
    Rest rest = *arguments ? debugger_run_to(s->d, spots, s->frame)
                           : debugger_move(s->d, MOVE_NEXT, FORWARDS, s->frame);
    for (const Frame *at;
         !*arguments && !rest.kind && (at = debugger_frame(s->d, 0))->depth == from.depth &&
         (at->line.path ? at->line.number <= from.line.number : at->pc <= from.pc);)
        rest = debugger_move(s->d, MOVE_NEXT, FORWARDS, 0);
    report(s, &rest, from, false);
}

void do_who(Shell *s, const char *arguments, int variant) {
    (void)variant;
    const char *problem = NULL;
    Rest rest = debugger_find_writer(s->d, arguments, s->frame, &problem);
    if (problem)
        shell_fail(s, "%s", problem);
    else if (rest.kind == REST_HISTORY_START)
        write_format(s->out, "Nothing has written %s since the start of history.\n", arguments);
    else
        report(s, &rest, (Standpoint){0}, true);
}

void show_history(Shell *s, const char *arguments, int variant) {
    (void)arguments, (void)variant;
    HistoryExtent h = debugger_history(s->d);
    const Sim *sim = debugger_sim(s->d);
    write_format(s->out, "%" PRIu64 " instructions have taken %" PRIu64 " cycles.\n",
                 sim_instructions(sim), sim_cycles(sim));
    write_format(s->out,
                 "This is step %" PRIu64 ". History has steps %" PRIu64 " to %" PRIu64
                 ", in %zu of %zu KB.\n",
                 h.step, h.first_step, h.last_step, h.bytes >> 10, h.most_bytes >> 10);
}
