// `corewright jv`
#include "cli/commands/jv.h"

#include "cli/commands/commands.h"
#include "cli/host/output.h"

JvOptions jv_options_of(const Options *options) {
    JvOptions core = options->jv.core;
    core.include_folders = options->assembly.include_folders;
    core.definitions = options->macros;
    return core;
}

bool command_jv(Cli *cli, const Options *options) {
    JvOptions core = jv_options_of(options);
    JvBuild build = {0};
    int kinds =
        JV_OUT_C | JV_OUT_JAVA | JV_OUT_HARDWARE | (options->jv.writes_opencl ? JV_OUT_OPENCL : 0);
    return jv_build(cli->arena, &cli->diags, options->operands.items->path, &core, kinds, &build) &&
           outputs_save_all(cli, output_or(options, ""), &build.files);
}
