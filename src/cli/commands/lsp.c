// `corewright lsp`
#include "editor/lsp/lsp.h"

#include <inttypes.h>

#include "cli/commands/commands.h"
#include "cli/host/cache.h"
#include "cli/host/channel.h"
#include "cli/host/input.h"
#include "driver/target.h"

typedef struct {
    Cli *cli;
    const Source *source;
} Exposure;

static bool write_exposed(void *context, const char *draft) {
    const Exposure *exposure = context;
    return cache_write(exposure->cli, &exposure->cli->diags, draft, exposure->source->text);
}

static const char *expose(Arena *arena, const Source *bundled) {
    Cli *cli = cli_new(); // so that a long session gathers nothing
    const char *name =
        arena_printf(arena, "bundled/%016" PRIx64 "/%s", key_with_text(0, bundled->text.start),
                     path_file_name(bundled->path));
    const char *path =
        cache_entry(cli, &cli->diags, name, write_exposed, &(Exposure){cli, bundled});
    path = path ? text_copy(arena, text_of(path)) : NULL;
    cli_free(cli);
    return path;
}

bool command_lsp(Cli *cli, const Options *options) {
    const char *target = options->target;
    LspHost host = {{peek_at_bytes, list_folder},
                    expose,
                    {target && target_is_path(target) ? absolute_path(cli->arena, target) : target,
                     .definitions = options->macros}};
    EACH (folder, options->assembly.include_folders)
        PUSH(cli->arena, host.settings.include_folders, absolute_path(cli->arena, *folder));
    Rpc rpc = standard_rpc(cli);
    return lsp_serve(cli->arena, &rpc, &host);
}
