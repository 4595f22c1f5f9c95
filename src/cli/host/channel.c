#include "cli/host/channel.h"

#include <poll.h>
#include <unistd.h>

static size_t read_some(void *context, char *bytes, size_t room) {
    (void)context;
    ssize_t count = read(STDIN_FILENO, bytes, room);
    return count > 0 ? (size_t)count : 0;
}

static bool is_ready(void *context) {
    (void)context;
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) > 0;
}

Rpc standard_rpc(Cli *cli) {
    return (Rpc){cli->arena, read_some, is_ready, NULL, &cli->out};
}
