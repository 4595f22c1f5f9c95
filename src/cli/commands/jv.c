// `corewright jv`
#include "cli/commands/jv.h"

#include "cli/commands/commands.h"
#include "cli/host/input.h"
#include "cli/host/output.h"

JvOptions jv_options_of(const Options *options) {
    JvOptions core = options->jv.core;
    core.include_folders = options->assembly.include_folders;
    core.definitions = options->macros;
    return core;
}

bool jv_save_files(Cli *cli, const char *folder, const JvFiles *files) {
    if (*folder && !make_folder(cli, folder))
        return false;
    EACH (file, *files) {
        Writer *out = output_open(cli, path_in(cli->arena, folder, file->name));
        if (!out)
            return false;
        write_string(out, file->text);
        output_close(cli, out);
    }
    return outputs_commit(cli);
}

int command_jv(Cli *cli, const Options *options) {
    JvOptions core = jv_options_of(options);
    JvBuild build = {0};
    int kinds =
        JV_OUT_C | JV_OUT_JAVA | JV_OUT_HARDWARE | (options->jv.writes_opencl ? JV_OUT_OPENCL : 0);
    if (jv_build(cli->arena, &cli->diags, options->operands.items->path, &core, kinds, &build))
        jv_save_files(cli, options->outputs.count ? options->outputs.items->path : "",
                      &build.files);
    return STATUS_OK;
}
