#include "cli/console.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

typedef struct {
    unsigned char bytes[4096];
    size_t next, count;
} InputBuffer;

static int read_input(void *context) {
    InputBuffer *buffer = context;
    if (buffer->next == buffer->count) {
        ssize_t got = read(STDIN_FILENO, buffer->bytes, sizeof buffer->bytes);
        if (got <= 0)
            return got < 0 && errno == EINTR ? CONSOLE_INTERRUPTED : CONSOLE_END;
        buffer->next = 0;
        buffer->count = (size_t)got;
    }
    return buffer->bytes[buffer->next++];
}

Console standard_console(Cli *cli) {
    return (Console){&cli->out, read_input, NEW(cli->arena, InputBuffer),
                     isatty(STDIN_FILENO) ? &cli->err : NULL};
}

static Sim *volatile running;

static void on_interrupt(int signal_number) {
    (void)signal_number;
    sim_request_stop(running);
}

Stop run_interruptibly(Sim *sim, uint64_t steps) {
    running = sim;
    // A second Ctrl-C ends the process, should it be stuck on a pipe that nobody reads.
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND}, before;
    sigaction(SIGINT, &action, &before);
    Stop stop = sim_run(sim, steps);
    sigaction(SIGINT, &before, NULL);
    return stop;
}
