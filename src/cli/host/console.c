#include "cli/host/console.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

// So that `echo hi | corewright run` does not depend on which of the two starts first.
enum { PIPE_START_MILLISECONDS = 250 };

static Sim *volatile running;
static volatile sig_atomic_t is_interrupted;

typedef struct {
    Progress *progress;
    unsigned char bytes[4096];
    size_t next, count;
    bool was_polled;
} InputBuffer;

// The signal is held back until the wait has begun, so that it cannot slip in just before.
static bool wait_for_input(void) {
    sigset_t interrupt, before;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, &before);
    if (!is_interrupted)
        ppoll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, NULL, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return !is_interrupted;
}

static int read_input(void *context) {
    InputBuffer *buffer = context;
    if (buffer->next == buffer->count) {
        progress_await_input(buffer->progress);
        if (!wait_for_input())
            return CONSOLE_INTERRUPTED;
        ssize_t got = read(STDIN_FILENO, buffer->bytes, sizeof buffer->bytes);
        progress_note_input(buffer->progress, (Text){(char *)buffer->bytes, (size_t)MAX(got, 0)});
        if (got <= 0)
            return CONSOLE_END;
        buffer->next = 0;
        buffer->count = (size_t)got;
    }
    return buffer->bytes[buffer->next++];
}

static bool is_input_ready(void *context, bool waits) {
    InputBuffer *buffer = context;
    if (buffer->next < buffer->count)
        return true;
    int patience = buffer->was_polled || isatty(STDIN_FILENO) ? 0 : PIPE_START_MILLISECONDS;
    buffer->was_polled = true;
    if (waits)
        progress_await_input(buffer->progress);
    return waits ? wait_for_input() : poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, patience) > 0;
}

Console standard_console(Cli *cli, Progress *progress) {
    return (Console){&cli->out, read_input, CLONE(cli->arena, InputBuffer, progress),
                     isatty(STDIN_FILENO) ? &cli->err : NULL, is_input_ready};
}

static void on_interrupt(int signal_number) {
    (void)signal_number;
    is_interrupted = true;
    if (running)
        sim_request_stop(running);
}

// The second is for a process that is stuck, as on a pipe that nobody reads.
void catch_interrupts(void) {
    is_interrupted = false;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND},
              NULL);
}

bool was_interrupted(void) {
    return is_interrupted;
}

Stop run_interruptibly(Sim *sim, uint64_t steps, Progress *progress) {
    running = sim;
    struct sigaction before;
    sigaction(SIGINT, NULL, &before);
    catch_interrupts();
    Stop stop = run_with_progress(progress, sim, steps);
    sigaction(SIGINT, &before, NULL);
    return stop;
}
