#include "cli/commands/testimony.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands/rtl.h"
#include "cli/host/cache.h"
#include "cli/host/input.h"
#include "cli/host/output.h"
#include "cli/host/tools.h"

static bool read_line(void *context, Text *line) {
    return next_line(&((Testimony *)context)->lines, line);
}

static void answer(void *context, uint64_t value) {
    const Testimony *t = context;
    char text[32];
    send(fileno(t->lines.file), text, (size_t)snprintf(text, sizeof text, "%" PRIx64 "\n", value),
         MSG_NOSIGNAL);
}

Testimony *testimony_of_file(Cli *cli, const char *path) {
    FILE *file = fopen(path, "re");
    if (!file) {
        fail(cli, "cannot read `%s`: %s", path, strerror(errno));
        return NULL;
    }
    remember_open_file(cli, fileno(file), path);
    Testimony *t = NEW(cli->arena, Testimony);
    *t = (Testimony){{"the trace", path, t, read_line}, {file}};
    return t;
}

// A core, compiled by Verilator or Icarus.
typedef struct {
    Cli *cli;
    const System *system;
    bool uses_icarus, makes_waves;
} Model;

static Strings compiler_arguments(const Model *model, const char *folder) {
    Arena *arena = model->cli->arena;
    Strings arguments = {0};
    if (model->uses_icarus)
        add_arguments(arena, &arguments, "iverilog", "-g2012", "-o",
                      text_join(arena, folder, "/bench"), NULL);
    else
        add_arguments(arena, &arguments, "verilator", "--cc", "--exe", "--build", "-j", "0", "-O3",
                      "-Wno-fatal", "--x-initial", "0", "--prefix", "Vbench", "--top-module",
                      text_join(arena, model->system->core->name, "_bench"), "--Mdir", folder, "-o",
                      "bench", "-MAKEFLAGS", "OPT_FAST=-O1 OPT_GLOBAL=-O1",
                      model->makes_waves ? "--trace" : NULL, NULL);
    EACH (file, model->system->files)
        if (!model->uses_icarus || ends_with_any_case(file->name, ".sv"))
            PUSH(arena, arguments, arena_printf(arena, "%s/%s", folder, file->name));
    return arguments;
}

static bool compile_model(void *context, const char *folder) {
    const Model *model = context;
    Cli *cli = model->cli;
    EACH (file, model->system->files)
        if (!cache_write(cli, &cli->diags, arena_printf(cli->arena, "%s/%s", folder, file->name),
                         text_of(file->text)))
            return false;
    cache_show_progress(cli, "compiling the core");
    ToolRun run = {compiler_arguments(model, folder)};
    tools_new(cli)->run(cli->arena, &run, 1);
    cache_show_progress(cli, NULL);
    const char *tool = run.arguments.items[0];
    if (run.is_missing)
        return fail(cli, "this engine needs `%s`, which is not installed; Debian's package is `%s`",
                    tool, tool);
    return tool_has_succeeded(&run) ||
           fail(cli, "`%s` could not compile the core%s: %s", tool,
                model->uses_icarus ? "" : " (it needs the packages `make` and `g++`)",
                run.problem ? run.problem : run.messages.start);
}

static const char *model_path(Model *model) {
    Arena *arena = model->cli->arena;
    uint64_t key =
        key_with_program(arena, model->makes_waves, model->uses_icarus ? "iverilog" : "verilator");
    EACH (file, model->system->files)
        key = key_with_text(key, file->text);
    const char *name =
        arena_printf(arena, "%s-%016" PRIx64, model->uses_icarus ? "icarus" : "verilator", key);
    const char *folder = cache_entry(model->cli, &model->cli->diags, name, compile_model, model);
    return folder ? text_join(arena, folder, "/bench") : NULL;
}

// The bench reads its image from a file that has no name, and talks through one socket.
static bool start_bench(Cli *cli, Testimony *t, Strings *arguments, Text image) {
    int ends[2], file = memfd_create("image", 0);
    if (file < 0 || write(file, image.start, image.length) != (ssize_t)image.length ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return fail(cli, "cannot start the core: %s", strerror(errno));
    PUSH(cli->arena, *arguments, arena_printf(cli->arena, "+image=/dev/fd/%d", file));
    PUSH(cli->arena, *arguments, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawnattr_t attributes; // Ctrl-C is for the run to deal with
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int error = posix_spawnp(&t->process, arguments->items[0], &actions, &attributes,
                             (char *const *)arguments->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(file);
    close(ends[1]);
    t->lines.file = fdopen(ends[0], "r");
    return !error || fail(cli, "cannot start `%s`: %s", arguments->items[0], strerror(error));
}

// Icarus announces its waves among the lines.
static bool read_bench_line(void *context, Text *line) {
    bool has_line = read_line(context, line);
    return has_line && strncmp(line->start, "VCD info", strlen("VCD info")) == 0
               ? read_line(context, line)
               : has_line;
}

static Writer *open_waves(Cli *cli, const char *path) {
    Writer *waves = output_open(cli, path);
    if (waves != &cli->out && waves != &cli->err)
        return waves;
    usage_error(cli, "`--vcd` needs a file of its own, not `%s`", path);
    return NULL;
}

Testimony *testimony_of_core(Cli *cli, const Job *job, uint64_t entry,
                             const RegisterValues *settings) {
    Arena *arena = cli->arena;
    const Options *options = job->options;
    Testimony *t = NEW(arena, Testimony);
    if (options->wave_path && !(t->waves = open_waves(cli, options->wave_path)))
        return NULL;
    Model model = {cli, system_for(cli, job->machine, options),
                   options->core_engine == CORE_IN_ICARUS, options->wave_path};
    const char *path = model.system ? model_path(&model) : NULL;
    if (!path)
        return NULL;
    Strings arguments = {0};
    if (model.uses_icarus)
        add_arguments(arena, &arguments, "vvp", "-n", NULL);
    add_arguments(arena, &arguments, path, "+lock_step",
                  arena_printf(arena, "+waits=%" PRIu64, options->wait_states), NULL);
    if (options->has_step_limit)
        PUSH(arena, arguments,
             arena_printf(arena, "+steps=%" PRIu64, MIN(options->step_limit, INT64_MAX)));
    if (t->waves)
        PUSH(arena, arguments, text_join(arena, "+vcd=", output_path_for_child(cli, t->waves)));
    Writer image = writer_in_memory(arena);
    write_bench_image(&image, job->machine, job->build->program, entry, settings);
    t->witness = (Witness){"the core", NULL, t, read_bench_line, answer};
    return start_bench(cli, t, &arguments, text_of(writer_string(&image))) ? t : NULL;
}

// A bench that is still running ends as it next writes.
bool testimony_close(Cli *cli, Testimony *t) {
    fclose(t->lines.file);
    free(t->lines.buffer);
    while (t->process && waitpid(t->process, NULL, 0) < 0 && errno == EINTR)
        continue;
    if (!t->waves)
        return true;
    output_close(cli, t->waves);
    return outputs_commit(cli);
}
