#include "cli/commands/debuggee.h"

#include "cli/host/input.h"
#include "cli/job.h"

static int read_text(void *context) {
    Text *rest = context;
    if (!rest->length)
        return CONSOLE_END;
    rest->length--;
    return (unsigned char)*rest->start++;
}

static bool take_input(Cli *cli, const char *path, Console *console) {
    FileContents file = read_file(cli, cli->arena, path);
    if (!file.bytes)
        return fail(cli, "cannot read `%s`: %s", path, file.problem);
    *console =
        (Console){console->output, read_text, CLONE(cli->arena, Text, file.bytes, file.size)};
    return true;
}

Debugger *load_debuggee(Cli *cli, const Options *options, DebuggerOptions wanted) {
    Job *job = NEW(cli->arena, Job);
    if ((options->input_path && !take_input(cli, options->input_path, &wanted.console)) ||
        !job_prepare(cli, options, job))
        return NULL;
    job->request.options.keeps_symbols = job->request.options.keeps_lines = true;
    job->request.debug_folder = current_folder(cli->arena);
    if (!options->has_optimization)
        job->request.optimization = SSA_AS_WRITTEN;
    if (!job_build(cli, job))
        return NULL;
    wanted.engine = options->engine;
    wanted.history_bytes = options->history_megabytes << 20;
    Debugger *d = debugger_new(cli->arena, &cli->diags, job->machine, job->build->program, &wanted);
    if (!d)
        return NULL;
    bool is_set = job_apply_settings(cli, job, debugger_sim(d));
    debugger_note_edit(d);
    if (is_set)
        return d;
    debugger_free(d);
    return NULL;
}
