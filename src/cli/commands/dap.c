// `corewright dap`
#include "editor/dap/dap.h"

#include <errno.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/commands/debuggee.h"
#include "cli/host/channel.h"
#include "cli/host/input.h"

// Standard input belongs to the editor.
static bool names_only_files(Cli *cli, const Options *options) {
    bool names_input = options->input_path && strcmp(options->input_path, "-") == 0;
    EACH (file, options->operands)
        names_input |= strcmp(file->path, "-") == 0;
    return (options->operands.count && !names_input) ||
           usage_error(cli, "expected the names of files");
}

// A launch that fails leaves nothing behind, so that the next reads the files again.
static Debugger *launch_program(void *context, Launch *launch, Writer *messages) {
    Cli **kept = context, *cli = cli_new();
    Options *options = NEW(cli->arena, Options);
    Strings words = {0};
    EACH (word, launch->arguments)
        PUSH(cli->arena, words, *word);
    PUSH(cli->arena, words, NULL);
    Debugger *d = NULL;
    if (launch->folder && chdir(launch->folder) != 0)
        fail(cli, "cannot go to `%s`: %s", launch->folder, strerror(errno));
    else if (options_read(cli, COMMAND_DEBUG, (char **)words.items, options) &&
             names_only_files(cli, options))
        d = load_debuggee(cli, options, launch->options);
    diags_write(&cli->diags, messages, false);
    launch->folder = d ? current_folder(cli->arena) : NULL;
    if (d)
        *kept = cli;
    else
        cli_free(cli);
    return d;
}

bool command_dap(Cli *cli, const Options *options) {
    (void)options;
    Rpc rpc = standard_rpc(cli);
    Cli *launched = NULL;
    dap_serve(cli->arena, &rpc, launch_program, &launched);
    if (launched)
        cli_free(launched);
    return true;
}
