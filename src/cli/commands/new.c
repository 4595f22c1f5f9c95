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
    if (!out)
        return false;
    write_renamed(out, file->text, machine_name(cli->arena, name));
    output_close(cli, out);
    return true;
}

// `new cpu/` and `new cpu.isa` mean `new cpu`.
static const char *folder_named(Arena *arena, const char *given) {
    Text name = ends_with_any_case(given, ".isa") ? path_without_ending(given) : text_of(given);
    while (name.length && name.start[name.length - 1] == '/')
        name.length--;
    return text_copy(arena, name);
}

bool command_new(Cli *cli, const Options *options) {
    const char *folder = folder_named(cli->arena, options->operands.items->path);
    if (strchr(".-", *path_file_name(folder)))
        return usage_error(cli,
                           "give a name for the CPU and its folder, as in `corewright new my_cpu`");
    if (access(folder, F_OK) == 0 &&
        (!is_folder(folder) || list_folder(cli->arena, folder, "").count))
        return fail(cli, "`%s` already exists; choose another name", folder);
    bool is_made = output_folder(cli, folder);
    for (const BundledFile *file = starter_files; is_made && file->name; file++)
        is_made = add_file(cli, folder, file);
    if (!is_made || !outputs_commit(cli))
        return false;
    write_format(&cli->out,
                 "Made `%s`, with a CPU, a program and a test. In it, try:\n\n"
                 "    corewright run hello.s\n    corewright test\n    corewright check\n    "
                 "corewright manual\n",
                 folder);
    return true;
}
