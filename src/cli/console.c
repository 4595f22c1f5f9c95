#include "cli/console.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

static Sim *volatile running;
static volatile sig_atomic_t is_interrupted;

typedef struct {
    unsigned char bytes[4096];
    size_t next, count;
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
        if (!wait_for_input())
            return CONSOLE_INTERRUPTED;
        ssize_t got = read(STDIN_FILENO, buffer->bytes, sizeof buffer->bytes);
        if (got <= 0)
            return CONSOLE_END;
        buffer->next = 0;
        buffer->count = (size_t)got;
    }
    return buffer->bytes[buffer->next++];
}

Console standard_console(Cli *cli) {
    return (Console){&cli->out, read_input, NEW(cli->arena, InputBuffer),
                     isatty(STDIN_FILENO) ? &cli->err : NULL};
}

static void on_interrupt(int signal_number) {
    (void)signal_number;
    is_interrupted = true;
    sim_request_stop(running);
}

Stop run_interruptibly(Sim *sim, uint64_t steps) {
    running = sim;
    is_interrupted = false;
    // A second Ctrl-C ends the process, should it be stuck on a pipe that nobody reads.
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND}, before;
    sigaction(SIGINT, &action, &before);
    Stop stop = sim_run(sim, steps);
    sigaction(SIGINT, &before, NULL);
    return stop;
}
