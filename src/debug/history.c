#include "debug/history.h"

#include "base/search.h"

enum {
    LEAST_INTERVAL = 1 << 22, // in steps
    STEPS_PER_BYTE = 4, // that a snapshot looks at, which keeps snapshots cheap beside running
    MAX_CHECKPOINTS = 512,
    // Who goes back is likely to go further, so a long way to a step leaves a checkpoint near it.
    LONG_WAY = 1 << 17,
    NEAR = 1 << 14,
    WAIT_STEPS = 61, // until it tries again for a snapshot that a waiting instruction held up
};

// How many checkpoints lie at or before a step.
static size_t count_up_to(const History *h, uint64_t step) {
    return COUNT_WHILE(i, h->checkpoints.count, h->checkpoints.items[i].step <= step);
}

static void drop(History *h, size_t index) {
    Checkpoint *at = &h->checkpoints.items[index];
    sim_drop_snapshot(h->sim, at->snapshot);
    memmove(at, at + 1, (--h->checkpoints.count - index) * sizeof *at);
}

// The one that leaves the smallest gap for its distance from the present; the first if all the
// others are needed.
static size_t least_missed(const History *h) {
    uint64_t now = sim_steps(h->sim);
    const Checkpoint *all = h->checkpoints.items;
    size_t best = 0;
    double least = 0;
    for (size_t i = 1; i + 1 < h->checkpoints.count; i++) {
        double distance = (double)(MAX(now, all[i].step) - MIN(now, all[i].step));
        double loss = (double)(all[i + 1].step - all[i - 1].step) / (distance + 1);
        if (!all[i].is_edit && (!best || loss < least)) {
            best = i;
            least = loss;
        }
    }
    return best;
}

static void keep_within_bounds(History *h) {
    while (h->checkpoints.count > 1 &&
           (h->checkpoints.count > MAX_CHECKPOINTS || history_bytes(h) > h->most_bytes)) {
        size_t index = least_missed(h);
        if (!index && sim_steps(h->sim) < h->last_step)
            return; // history does not lose its start while someone looks into it
        drop(h, index);
    }
}

static void add_checkpoint(History *h, bool is_edit) {
    Checkpoint added = {
        sim_take_snapshot(h->sim), sim_steps(h->sim), is_edit, h->bytes_read, h->polls,
        h->bytes_written};
    size_t index = count_up_to(h, added.step);
    RESERVE(h->arena, h->checkpoints, 1);
    Checkpoint *at = &h->checkpoints.items[index];
    memmove(at + 1, at, (h->checkpoints.count++ - index) * sizeof *at);
    *at = added;
    h->interval = MAX(LEAST_INTERVAL, STEPS_PER_BYTE * sim_snapshot_effort(h->sim));
    keep_within_bounds(h);
}

static void restore(History *h, const Checkpoint *checkpoint) {
    sim_restore(h->sim, checkpoint->snapshot);
    h->bytes_read = checkpoint->bytes_read;
    h->polls = checkpoint->polls;
    h->bytes_written = checkpoint->bytes_written;
}

// In the midst of a wait no snapshot can hold the edit, so history starts anew behind that.
void history_note_edit(History *h) {
    h->last_step = sim_steps(h->sim);
    while (h->checkpoints.count &&
           (LAST(h->checkpoints).step >= h->last_step || sim_is_waiting(h->sim)))
        drop(h, h->checkpoints.count - 1);
    history_cut_console(h);
    sim_resume(h->sim);
    if (!sim_is_waiting(h->sim))
        add_checkpoint(h, true);
}

Stop history_run(History *h, uint64_t until) {
    uint64_t now = sim_steps(h->sim);
    size_t count = count_up_to(h, now);
    uint64_t due = count ? h->checkpoints.items[count - 1].step + h->interval : now;
    uint64_t next = count < h->checkpoints.count ? h->checkpoints.items[count].step : UINT64_MAX;
    until = MIN(MIN(until, next), due > now ? due : now + WAIT_STEPS);
    Stop stop = sim_run(h->sim, until - now);
    now = sim_steps(h->sim);
    h->last_step = MAX(h->last_step, now);
    if (now == next && h->checkpoints.items[count].is_edit)
        restore(h, &h->checkpoints.items[count]);
    else if (now != next && now >= due && stop.reason <= STOP_TRAP && !sim_is_waiting(h->sim))
        add_checkpoint(h, false);
    return stop;
}

static void run_to(History *h, uint64_t step) {
    while (sim_steps(h->sim) < step && history_run(h, step).reason <= STOP_TRAP) {
    }
}

void history_go_to(History *h, uint64_t step) {
    size_t count = count_up_to(h, step);
    if (!count)
        return;
    const Checkpoint *nearest = &h->checkpoints.items[count - 1];
    uint64_t now = sim_steps(h->sim);
    if (now >= step || now < nearest->step || sim_stop(h->sim).reason > STOP_TRAP)
        restore(h, nearest);
    if (step - sim_steps(h->sim) > LONG_WAY) {
        run_to(h, step - NEAR);
        if (!sim_is_waiting(h->sim) && history_checkpoint_before(h, step - NEAR + 1) != step - NEAR)
            add_checkpoint(h, false);
    }
    run_to(h, step);
}

uint64_t history_first_step(const History *h) {
    return h->checkpoints.count ? h->checkpoints.items->step : sim_steps(h->sim);
}

uint64_t history_checkpoint_before(const History *h, uint64_t step) {
    size_t count = count_up_to(h, step - 1);
    return count ? h->checkpoints.items[count - 1].step : step - 1;
}

size_t history_bytes(const History *h) {
    return sim_snapshot_bytes(h->sim) + h->input.count * sizeof *h->input.items +
           h->poll_runs.count * sizeof(PollRun);
}
