#include "cli/host/tools.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/host/rust.h"
#include "cli/host/system.h"

enum { STREAM_COUNT = 3 };

// Its standard streams are files in memory, so it never waits for us.
typedef struct {
    pid_t id; // 0: not started
    int streams[STREAM_COUNT];
    char *folder; // its own, if it asked for one
} Process;

static char *const *environment_with(Arena *arena, const char *variable) {
    if (!variable)
        return environ;
    Strings all = {0};
    PUSH(arena, all, variable);
    for (char **old = environ; *old; old++)
        if (strncmp(*old, variable, strcspn(variable, "=") + 1) != 0)
            PUSH(arena, all, *old);
    PUSH(arena, all, NULL);
    return (char *const *)all.items;
}

// Gives an error number, or 0.
static int spawn(Arena *arena, const ToolRun *run, Process *process) {
    for (int i = 0; i < STREAM_COUNT; i++)
        process->streams[i] = memfd_create("stream", MFD_CLOEXEC);
    if (process->streams[STREAM_COUNT - 1] < 0 ||
        (run->input.length && pwrite(process->streams[0], run->input.start, run->input.length, 0) !=
                                  (ssize_t)run->input.length))
        return errno ? errno : ENOSPC;
    Strings arguments = {0};
    add_all_arguments(arena, &arguments, &run->arguments);
    if (process->folder)
        add_arguments(arena, &arguments, run->folder_option, process->folder, NULL);
    PUSH(arena, arguments, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, process->streams[i], i);
    int error =
        posix_spawnp(&process->id, arguments.items[0], &actions, NULL,
                     (char *const *)arguments.items, environment_with(arena, run->variable));
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static Process start(Arena *arena, ToolRun *run) {
    Process process = {0, {-1, -1, -1}};
    if (run->folder_option && !(process.folder = mkdtemp(temporary_pattern(arena)))) {
        run->problem = text_join(arena, "there is no temporary folder: ", strerror(errno));
        return process;
    }
    int error = run->arguments.count ? spawn(arena, run, &process) : 0;
    run->is_missing = error == ENOENT;
    run->problem = error ? strerror(error) : NULL;
    return process;
}

static Text read_stream(Arena *arena, int stream) {
    off_t size = lseek(stream, 0, SEEK_END);
    char *bytes = arena_alloc(arena, (size_t)MAX(size, 0) + 1);
    ssize_t got = size > 0 ? pread(stream, bytes, (size_t)size, 0) : 0;
    return (Text){bytes, (size_t)MAX(got, 0)};
}

static void finish(Arena *arena, ToolRun *run, const Process *process) {
    int status = 0;
    while (process->id && waitpid(process->id, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        run->problem = strsignal(WTERMSIG(status));
    run->has_crashed = WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
    run->status = WEXITSTATUS(status);
    run->output = read_stream(arena, process->streams[STDOUT_FILENO]);
    run->messages = read_stream(arena, process->streams[STDERR_FILENO]);
    for (int i = 0; i < STREAM_COUNT; i++)
        close(process->streams[i]);
    if (process->folder)
        remove_folder(process->folder);
}

// Waiting for the oldest can idle a core, so twice as many are started as there are cores.
static void run_tools(Arena *arena, ToolRun *runs, size_t count) {
    Process *processes = NEW_ARRAY(arena, Process, count);
    size_t at_once = 2 * count_cores();
    for (size_t started = 0, finished = 0; finished < count; finished++) {
        for (; started < MIN(count, finished + at_once); started++)
            processes[started] = start(arena, &runs[started]);
        finish(arena, &runs[finished], &processes[finished]);
    }
}

static void show_messages(void *context, Text messages) {
    Cli *cli = context;
    write_text(&cli->err, messages);
    writer_flush(&cli->err);
}

// The two executables are built and installed side by side.
static const char *find_translator(Arena *arena) {
    char own[PATH_MAX] = "";
    return readlink("/proc/self/exe", own, sizeof own - 1) > 0
               ? path_beside(arena, own, "corewright-llvm")
               : "corewright-llvm";
}

const Tools *tools_new(Cli *cli) {
    return CLONE(cli->arena, Tools, run_tools, show_messages, cli,
                 setting_or("COREWRIGHT_CLANG", "clang-22"), find_translator(cli->arena),
                 add_rustc);
}
