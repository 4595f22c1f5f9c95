// `corewright new`
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/host/input.h"
#include "cli/host/output.h"
#include "driver/bundled.h"

// The name as a description can write it.
static const char *machine_name(Arena *arena, const char *name) {
    char *word = arena_printf(arena, "%s%s", is_name_start(*name) ? "" : "cpu_", name);
    for (char *at = word; *at; at++)
        *at = is_name_char(*at) ? *at : '_';
    return word;
}

static void write_renamed(Writer *out, const char *text, const char *name) {
    static const char placeholder[] = "starter";
    for (const char *at; (at = strstr(text, placeholder)); text = at + strlen(placeholder))
        write_format(out, "%.*s%s", TEXT_ARGS(text_between(text, at)), name);
    write_string(out, text);
}

static bool add_file(Cli *cli, const char *folder, const BundledFile *file) {
    const char *name = path_file_name(folder);
    bool is_description = strcmp(file->name, "starter") == 0;
    const char *path =
        arena_printf(cli->arena, "%s/%s%s", folder, is_description ? name : file->name,
                     is_description ? ".isa" : ".s");
    Writer *out = output_open(cli, path);
    if (out) {
        write_renamed(out, file->text, machine_name(cli->arena, name));
        output_close(cli, out);
    }
    return out != NULL;
}

int command_new(Cli *cli, const Options *options) {
    Text given = text_of(options->operands.items[0].path);
    while (given.length && given.start[given.length - 1] == '/')
        given.length--;
    const char *folder = text_copy(cli->arena, given);
    if (!*path_file_name(folder) || *path_file_name(folder) == '.') {
        usage_error(cli, "give a name for the CPU and its folder, as in `corewright new my_cpu`");
        return STATUS_BAD_USAGE;
    }
    if (access(folder, F_OK) == 0 &&
        (!is_folder(folder) || list_folder(cli->arena, folder, "").count)) {
        fail(cli, "`%s` already exists; choose another name", folder);
        return STATUS_BAD_INPUT;
    }
    bool is_made = make_folder(cli, folder);
    for (const BundledFile *file = starter_files; is_made && file->name; file++)
        is_made = add_file(cli, folder, file);
    if (!is_made || !outputs_commit(cli))
        return STATUS_BAD_INPUT;
    write_format(&cli->out,
                 "Made `%s`, with a CPU, a program and a test. In it, try:\n\n"
                 "    corewright run hello.s\n    corewright test\n    corewright check\n    "
                 "corewright manual\n",
                 folder);
    return STATUS_OK;
}
