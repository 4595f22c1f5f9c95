#include "cli/machine.h"

#include <errno.h>
#include <unistd.h>

#include "cli/host/input.h"
#include "driver/bundled.h"
#include "driver/objects.h"
#include "driver/target.h"

static const Machine *load_named(Cli *cli, const char *target) {
    if (target_is_path(target) || bundled_target_text(target))
        return target_load(cli->arena, &cli->diags, target);
    Strings names = list_folder(cli->arena, "", ".isa");
    EACH (name, names)
        if (text_is(path_without_ending(*name), target))
            return target_load(cli->arena, &cli->diags, *name);
    if (ends_as_source(target)) {
        usage_error(cli,
                    "`%s` is a program, but a machine is wanted: an .isa file, or a name from "
                    "`corewright targets`",
                    target);
        return NULL;
    }
    for (const BundledFile *file = bundled_targets; file->name; file++)
        PUSH(cli->arena, names, file->name);
    unknown_name(cli, "target", target, &names);
    return NULL;
}

static void report_no_target(Cli *cli, const char *source, const Strings *local) {
    const char *wanted =
        source ? arena_printf(cli->arena, "which machine is `%s` for? Give `-t`", source)
               : "which machine? Name it";
    if (local->count)
        usage_error(cli, "%s with one of %s", wanted, join_names(cli->arena, local));
    else
        usage_error(cli, "%s with an .isa file, or with a name from `corewright targets`", wanted);
}

// Some .isa files may be only parts for others to include. A lone one is taken even so, since
// loading it will say what it lacks.
Strings descriptions_in(Cli *cli, const char *folder) {
    Strings all = list_folder(cli->arena, folder, ".isa"), whole = {0};
    EACH (path, all)
        if (all.count == 1 ? !is_folder(*path)
                           : description_is_whole(peek_at_file(cli->arena, *path)))
            PUSH(cli->arena, whole, *path);
    return whole;
}

const Machine *choose_among(Cli *cli, const Strings *local, const char *source) {
    size_t earlier_errors = cli->diags.errors;
    const Machine *machine = target_load_for(cli->arena, &cli->diags, local, source);
    if (!machine && cli->diags.errors == earlier_errors)
        report_no_target(cli, source, local);
    return machine;
}

const Machine *choose_machine(Cli *cli, const char *target, const char *source) {
    if (target)
        return load_named(cli, target);
    if (source && strcmp(source, "-") != 0 && access(source, F_OK) != 0) {
        fail(cli, "cannot read `%s`: %s", source, strerror(errno));
        return NULL;
    }
    Strings local = descriptions_in(cli, source ? path_beside(cli->arena, source, "") : "");
    return choose_among(cli, &local, source);
}

// A lone description may own the file by way of one that it extends, so it is loaded to see.
static const Machine *choose_owner(Cli *cli, const char *path, ElfOwner owner) {
    Strings local = descriptions_in(cli, path_beside(cli->arena, path, ""));
    const char *bundled = bundled_owner(owner);
    EACH (description, local) {
        if (local.count > 1 && !description_owns(peek_at_file(cli->arena, *description), owner))
            continue;
        const Machine *machine = target_load(cli->arena, &cli->diags, *description);
        if (!machine || !bundled || machine_owns(machine, owner))
            return machine;
    }
    if (bundled)
        return target_load(cli->arena, &cli->diags, bundled);
    usage_error(cli, "`%s` is for %s; give `-t` with its .isa file", path,
                owner.name ? arena_printf(cli->arena, "the machine `%s`", owner.name)
                           : arena_printf(cli->arena, "ELF machine %d", (int)owner.number));
    return NULL;
}

// A lone description gets a file with a header if it has a use for that. Otherwise the file counts
// as having its format's ending.
static const Machine *choose_by_header(Cli *cli, const char *path, const ImageFormat *format) {
    Strings local = descriptions_in(cli, path_beside(cli->arena, path, ""));
    if (local.count == 1) {
        const Machine *machine = target_load(cli->arena, &cli->diags, local.items[0]);
        if (!machine || machine_find_register(machine, text_of(format->first_preset)))
            return machine;
    }
    return choose_machine(cli, bundled_target_for(format->endings[0]), path);
}

const Machine *choose_for_programs(Cli *cli, const Files *programs) {
    EACH (file, *programs) {
        const ImageFormat *named = image_format_for_path(file->path);
        if (is_generic_assembly(file->path) || is_compiled(file->path) ||
            (named ? !named->is_binary : bundled_target_for(file->path) != NULL))
            continue;
        Arena *scratch = arena_child(cli->arena);
        FileContents contents = peek_at_bytes(scratch, file->path);
        const ImageFormat *format = contents.bytes ? image_format_by_header(contents.bytes) : NULL;
        ElfOwner owner = named ? (ElfOwner){0} : elf_owner(scratch, contents);
        owner.name = owner.name ? text_copy(cli->arena, text_of(owner.name)) : NULL;
        if (owner.problem && !owner.name && !owner.number)
            diag_error(&cli->diags, (Span){0}, "`%s` %s", file->path, owner.problem);
        arena_free(scratch);
        if (format)
            return choose_by_header(cli, file->path, format);
        if (owner.name || owner.number)
            return choose_owner(cli, file->path, owner);
        if (owner.problem)
            return NULL;
    }
    return choose_machine(cli, NULL, programs->items[0].path);
}

const Machine *choose_described_machine(Cli *cli, const Options *options) {
    if (!options->operands.count)
        return choose_machine(cli, options->target, NULL);
    if (!options->target)
        return choose_machine(cli, options->operands.items[0].path, NULL);
    usage_error(cli, "both `%s` and `%s` name the machine", options->target,
                options->operands.items[0].path);
    return NULL;
}
