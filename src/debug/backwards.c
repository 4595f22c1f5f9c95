// Going back is done by going further back, to a checkpoint, and running forwards with open eyes.
// A move first finds the step that it aims at, and then the latest breakpoint on the way there.
#include "debug/core.h"

enum { TRAIL_STEPS = 4096 };

// ---- The aim

// Where the program stood before a step.
typedef struct {
    uint64_t address, depth;
    const Row *row;
    bool is_waiting;
} Footstep;

typedef struct {
    Debugger *d;
    uint64_t step, first_step;
    Footstep *trail; // for `count` steps from `start`
    uint64_t start, count;
} Walk;

static Footstep present(const Debugger *d) {
    uint64_t address = current_address(d);
    return (Footstep){address, sim_call_depth(d->sim), row_at(d, address), sim_is_waiting(d->sim)};
}

static Footstep footstep_at(Walk *w, uint64_t step) {
    if (step - w->start < w->count)
        return w->trail[step - w->start];
    History *h = &w->d->history;
    w->start = step - MIN(step - w->first_step, TRAIL_STEPS - 1);
    history_go_to(h, w->start);
    for (w->count = 0;; history_go_to(h, w->start + w->count)) {
        w->trail[w->count++] = present(w->d);
        if (w->start + w->count > step)
            break;
    }
    is_to_pause(w->d, (uint64_t)TRAIL_STEPS * TRAIL_STEPS);
    return w->trail[w->count - 1];
}

static bool can_go_back(const Walk *w) {
    return w->step > w->first_step && !w->d->is_pause_requested;
}

// The last step in that stretch at which the program stood at an address with so many calls open.
static bool find_visit(Debugger *d, uint64_t start, uint64_t end, Footstep wanted, uint64_t *step) {
    bool is_found = false;
    for (history_go_to(&d->history, start); sim_steps(d->sim) < end;
         history_run(&d->history, end)) {
        if (current_address(d) == wanted.address && sim_call_depth(d->sim) == wanted.depth) {
            *step = sim_steps(d->sim);
            is_found = true;
        }
    }
    return is_found;
}

// Goes back to the instruction that made the call with that number, which is open.
static void walk_to_call(Walk *w, uint64_t number) {
    Debugger *d = w->d;
    for (; can_go_back(w) && w->step - w->start < w->count; w->step--)
        if (footstep_at(w, w->step).depth <= number)
            return;
    history_go_to(&d->history, w->step);
    if (sim_call_depth(d->sim) <= number)
        return;
    Footstep call = {sim_open_call(d->sim, number).site, number};
    sim_trap_code(d->sim, call.address, true);
    while (can_go_back(w)) {
        uint64_t end = w->step;
        w->step = history_checkpoint_before(&d->history, end);
        if (find_visit(d, w->step, end, call, &w->step))
            break;
        is_to_pause(d, end - w->step);
    }
    sim_trap_code(d->sim, call.address, false);
}

// Goes back one instruction, and further to the call if that ends one which is not to be entered.
static Footstep walk_back(Walk *w, uint64_t depth, bool enters_calls, bool needs_line) {
    Footstep at;
    do
        at = footstep_at(w, --w->step);
    while (at.is_waiting && can_go_back(w));
    if (at.depth > depth && !(enters_calls && (at.row || !needs_line)))
        walk_to_call(w, depth);
    return footstep_at(w, w->step);
}

static bool is_in_body(const Debugger *d, Footstep at) {
    const DebugRoutine *routine = atlas_routine_at(&d->atlas, at.address);
    return at.row && !(routine && at.address - routine->start.offset < routine->body_start);
}

static bool starts_line_of_assembly(const Debugger *d, Footstep at) {
    const DebugRoutine *routine = atlas_routine_at(&d->atlas, at.address);
    return !is_compiled_routine(routine) && at.address == at.row->start.address;
}

// To where the line began that ran before the present.
static void walk_line(Walk *w, Footstep at, bool enters_calls) {
    do
        at = walk_back(w, at.depth, enters_calls, true);
    while (!is_in_body(w->d, at) && can_go_back(w));
    while (can_go_back(w) && !starts_line_of_assembly(w->d, at)) {
        uint64_t step = w->step;
        Footstep before = walk_back(w, at.depth, enters_calls, true);
        bool is_same = is_in_body(w->d, before) && is_same_line(before.row->line, at.row->line);
        bool is_returned_to =
            before.depth > at.depth && before.row && at.address != at.row->start.address;
        if (!is_returned_to && !(is_same && before.depth == at.depth)) {
            w->step = step;
            return;
        }
        at = before;
    }
}

static uint64_t find_aim(Debugger *d, Move move, const Frame *frame) {
    Walk w = {d, sim_steps(d->sim), history_first_step(&d->history)};
    bool enters_calls = move == MOVE_STEP || move == MOVE_STEP_INSTRUCTION;
    if (move == MOVE_CONTINUE || (move == MOVE_FINISH && !frame->depth))
        return w.first_step;
    w.trail = NEW_ARRAY(d->rest_arena, Footstep, TRAIL_STEPS);
    Footstep at = present(d);
    if (move == MOVE_FINISH || (!enters_calls && frame->depth < at.depth)) {
        walk_to_call(&w, frame->depth - (move == MOVE_FINISH));
        if (move == MOVE_FINISH || !can_go_back(&w))
            return w.step;
        at = footstep_at(&w, w.step);
    }
    if ((move == MOVE_STEP || move == MOVE_NEXT) && d->atlas.rows.count)
        walk_line(&w, at, enters_calls);
    else
        walk_back(&w, at.depth, enters_calls, false);
    return w.step;
}

// ---- Breakpoints on the way

typedef struct {
    uint64_t step;
    Rest rest;
} Hit;

// Only the last hit counts, so the texts of the others are given back.
static void keep_hit(Debugger *d, Hit *last, uint64_t step, Rest rest) {
    Arena *arena = arena_child(d->arena);
    const char **texts[] = {&rest.before, &rest.after, &rest.problem};
    for (size_t i = 0; i < COUNT(texts); i++)
        *texts[i] = *texts[i] ? text_copy(arena, text_of(*texts[i])) : NULL;
    arena_free(d->rest_arena);
    d->rest_arena = arena;
    *last = (Hit){step, rest};
}

static Hit last_hit_between(Debugger *d, uint64_t start, uint64_t end) {
    Hit last = {0};
    arm_breakpoints(d, false);
    history_go_to(&d->history, start);
    arm_breakpoints(d, true);
    while (sim_steps(d->sim) < end) {
        uint64_t step = sim_steps(d->sim);
        Rest rest = check_code(d);
        if (rest.kind)
            keep_hit(d, &last, step, rest);
        history_run(&d->history, needs_single_steps(d) ? step + 1 : end);
        forget_moment(d);
        rest = check_watches(d, BACKWARDS);
        if (rest.kind)
            keep_hit(d, &last, sim_steps(d->sim) - 1, rest);
        if (is_to_pause(d, sim_steps(d->sim) - step))
            return (Hit){end, {REST_PAUSED}};
    }
    return last;
}

static bool has_enabled_breakpoints(const Debugger *d) {
    EACH (b, d->breakpoints)
        if ((*b)->is_enabled)
            return true;
    return false;
}

// The stretches grow, since a hit is likely to be near, and the way there full of others.
static Hit last_hit_after(Debugger *d, uint64_t aim, uint64_t end) {
    for (uint64_t length = TRAIL_STEPS; end > aim && has_enabled_breakpoints(d);) {
        aim = MAX(aim, history_first_step(&d->history));
        uint64_t start = MAX(aim, end - MIN(end, length));
        start = MAX(start, history_checkpoint_before(&d->history, end));
        Hit hit = last_hit_between(d, start, end);
        if (hit.rest.kind == REST_PAUSED || (hit.rest.kind && count_hit(d, &hit.rest)))
            return hit;
        end = hit.rest.kind ? hit.step : start;
        length = MIN(length * 8, UINT32_MAX);
    }
    return (Hit){aim};
}

Rest move_backwards(Debugger *d, Move move, const Frame *frame) {
    uint64_t now = sim_steps(d->sim);
    if (now == history_first_step(&d->history))
        return (Rest){REST_HISTORY_START};
    arm_breakpoints(d, false);
    uint64_t aim = find_aim(d, move, frame);
    Hit hit = d->is_pause_requested ? (Hit){aim, {REST_PAUSED}} : last_hit_after(d, aim, now);
    hit.step = MAX(hit.step, history_first_step(&d->history));
    arm_breakpoints(d, false);
    history_go_to(&d->history, hit.step);
    arm_breakpoints(d, true);
    bool is_short = move == MOVE_CONTINUE || move == MOVE_FINISH || !row_at(d, current_address(d));
    if (!hit.rest.kind && hit.step == history_first_step(&d->history) && is_short)
        hit.rest.kind = REST_HISTORY_START;
    return hit.rest;
}
