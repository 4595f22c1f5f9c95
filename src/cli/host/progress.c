#include "cli/host/progress.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/host/output.h"
#include "cli/host/system.h"
#include "sim/report.h"

// In seconds.
static const double FIRST_DELAY = 1, INTERVAL = 0.25, LEG_TIME = 0.02;

enum { SHORTEST_LEG = 1 << 16, USUAL_COLUMNS = 80 };

// Stands between a writer and its drain.
typedef struct {
    Progress *progress;
    Writer *writer;
    Drain *drain;
    void *context;
    bool is_relayed; // through a pipe, by a program that may be slow to show it
} Tap;

struct Progress {
    Cli *cli;
    Writer screen, line;
    VEC(Tap *) taps;
    bool is_input_typed;
    size_t shown;       // columns; the cursor is at the first
    bool has_open_line; // the cursor is after something that is not ours
    double due;
    double sampled_at;
    uint64_t sampled_instructions;
};

// Blanks and carriage returns work on any terminal.
static void show(Progress *p, Text text) {
    if (!text.length && !p->shown)
        return;
    write_char(&p->screen, '\r');
    uint64_t start = writer_position(&p->screen);
    write_text(&p->screen, text);
    write_padding(&p->screen, start + p->shown);
    write_char(&p->screen, '\r');
    writer_flush(&p->screen);
    p->shown = text.length;
}

static void hide(Progress *p) {
    show(p, (Text){0});
}

static bool drain_after_hiding(void *context, const char *bytes, size_t size) {
    const Tap *tap = context;
    Progress *p = tap->progress;
    hide(p);
    bool is_written = tap->drain(tap->context, bytes, size);
    p->has_open_line = bytes[size - 1] != '\n';
    if (tap->is_relayed)
        p->due = seconds_now() + FIRST_DELAY;
    return is_written;
}

static void add_tap(Progress *p, Writer *writer, bool is_relayed) {
    Tap *tap = CLONE(p->cli->arena, Tap, p, writer, writer->drain, writer->context, is_relayed);
    writer->drain = drain_after_hiding;
    writer->context = tap;
    PUSH(p->cli->arena, p->taps, tap);
}

static void add_taps(Progress *p) {
    struct stat output = {0};
    fstat(STDOUT_FILENO, &output);
    bool is_piped = S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode);
    if (is_piped || isatty(STDOUT_FILENO))
        add_tap(p, &p->cli->out, is_piped);
    add_tap(p, &p->cli->err, false);
}

static void remove_taps(Progress *p) {
    EACH (tap, p->taps) {
        (*tap)->writer->drain = (*tap)->drain;
        (*tap)->writer->context = (*tap)->context;
    }
    p->taps.count = 0;
}

static void write_quantity(Writer *out, double value) {
    static const char *const units[] = {"", " thousand", " million", " billion", " trillion"};
    size_t unit = 0;
    for (; value >= 1000 && unit + 1 < COUNT(units); unit++)
        value /= 1000;
    write_format(out, "%.*f%s", unit ? 1 : 0, value, units[unit]);
}

static bool is_in_background(void) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

// A line that wrapped could not be taken back.
static void draw(Progress *p, Sim *sim, double rate) {
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    size_t room = (window.ws_col ? window.ws_col : USUAL_COLUMNS) - 1U;
    p->line.buffer.count = 0;
    write_quantity(&p->line, (double)sim_instructions(sim));
    write_string(&p->line, " instructions, ");
    write_quantity(&p->line, rate);
    write_string(&p->line, "/s, at ");
    sim_write_address(sim, &p->line, sim_stop(sim).address);
    EACH (c, p->line.buffer)
        if (*c < ' ' || *c > '~')
            *c = '?';
    p->shown = MIN(p->shown, room);
    show(p, (Text){p->line.buffer.items, MIN(p->line.buffer.count, room)});
}

static void update(Progress *p, Sim *sim, double now) {
    if (now - p->sampled_at < INTERVAL)
        return;
    uint64_t instructions = sim_instructions(sim);
    if (now >= p->due && !p->has_open_line && !is_in_background())
        draw(p, sim, (double)(instructions - p->sampled_instructions) / (now - p->sampled_at));
    p->sampled_at = now;
    p->sampled_instructions = instructions;
}

Progress *progress_new(Cli *cli) {
    if (!isatty(STDERR_FILENO))
        return NULL;
    return CLONE(cli->arena, Progress, cli, stream_writer(cli->arena, STDERR_FILENO),
                 writer_in_memory(cli->arena), .is_input_typed = isatty(STDIN_FILENO));
}

// The run is made in legs, each long enough that looking at the clock costs nothing.
Stop run_with_progress(Progress *p, Sim *sim, uint64_t steps) {
    if (!p)
        return sim_run(sim, steps);
    add_taps(p);
    double before = p->sampled_at = seconds_now();
    p->due = before + FIRST_DELAY;
    uint64_t leg = SHORTEST_LEG;
    Stop stop;
    while ((stop = sim_run(sim, MIN(leg, steps))).reason == STOP_STEP_LIMIT && steps > leg) {
        double now = seconds_now();
        steps -= leg;
        leg = now - before < LEG_TIME ? 2 * leg : MAX(leg / 2, SHORTEST_LEG);
        before = now;
        update(p, sim, now);
    }
    hide(p);
    remove_taps(p);
    return stop;
}

void progress_await_input(Progress *p) {
    if (p && p->is_input_typed)
        hide(p);
}

// The terminal has echoed it.
void progress_note_input(Progress *p, Text input) {
    if (!p || !p->is_input_typed)
        return;
    if (input.length)
        p->has_open_line = input.start[input.length - 1] != '\n';
    p->due = seconds_now() + FIRST_DELAY;
}
