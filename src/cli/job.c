#include "cli/job.h"

#include <errno.h>
#include <unistd.h>

#include "cli/host/input.h"
#include "cli/host/library.h"
#include "cli/host/tools.h"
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

// Of several .isa files, some may be only parts for the others to include.
static Strings descriptions_in(Cli *cli, const char *folder) {
    Strings all = list_folder(cli->arena, folder, ".isa"), whole = {0};
    if (all.count < 2)
        return all;
    EACH (path, all)
        if (description_is_whole(peek_at_file(cli->arena, *path)))
            PUSH(cli->arena, whole, *path);
    return whole;
}

const Machine *choose_machine(Cli *cli, const char *target, const char *source) {
    if (target)
        return load_named(cli, target);
    if (source && strcmp(source, "-") != 0 && access(source, F_OK) != 0) {
        fail(cli, "cannot read `%s`: %s", source, strerror(errno));
        return NULL;
    }
    Strings local = descriptions_in(cli, source ? path_beside(cli->arena, source, "") : "");
    size_t earlier_errors = cli->diags.errors;
    const Machine *machine = target_load_for(cli->arena, &cli->diags, &local, source);
    if (!machine && cli->diags.errors == earlier_errors)
        report_no_target(cli, source, &local);
    return machine;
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

// The first file among the programs that says whose it is decides.
static const Machine *choose_for_programs(Cli *cli, const Files *programs) {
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
        arena_free(scratch);
        if (format)
            return choose_by_header(cli, file->path, format);
        if (owner.name || owner.number)
            return choose_owner(cli, file->path, owner);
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

const Memory *memory_named(Cli *cli, const Machine *machine, const char *name) {
    const Memory *found = machine_find_memory(machine, text_of(name));
    if (found)
        return found;
    Strings names = {0};
    EACH (memory, machine->memories)
        PUSH(cli->arena, names, (*memory)->cells.name);
    unknown_name(cli, "memory", name, &names);
    return NULL;
}

bool find_file_type(Cli *cli, const char *name, FileType *type) {
    *type = file_type_named(name);
    if (type->kind != FILE_UNKNOWN)
        return true;
    Strings names = file_type_names(cli->arena);
    return unknown_name(cli, "format", name, &names);
}

static bool add_input(Cli *cli, Job *job, const FileOptions *file) {
    BuildInput input = {file->path, file->layout};
    FileType type = {0};
    if (file->format && !find_file_type(cli, file->format, &type))
        return false;
    if (file->format && !file_type_is_elf(&type) &&
        (type.kind != FILE_IMAGE || !type.layout.format->read))
        return usage_error(cli, "the format `%s` is only written", file->format);
    input.layout.format = type.layout.format;
    if (file->memory && !(input.memory = memory_named(cli, job->machine, file->memory)))
        return false;
    PUSH(cli->arena, job->request.inputs, input);
    return true;
}

BuildRequest request_from(Cli *cli, const Options *options) {
    const Tools *tools = tools_new(cli);
    return (BuildRequest){
        .options = options->assembly,
        .optimization = options->optimization,
        .macros = options->macros,
        .tools = tools,
        .library = library_new(cli, tools),
        .removes_unused = options->removes_unused,
        .debug_folder = options->writes_debug_data ? current_folder(cli->arena) : NULL,
    };
}

bool job_prepare(Cli *cli, const Options *options, Job *job) {
    *job = (Job){options, .request = request_from(cli, options)};
    const char *target = options->target;
    Files programs = {0};
    EACH (file, options->operands) {
        if (!ends_with_any_case(file->path, ".isa"))
            PUSH(cli->arena, programs, *file);
        else if (target)
            return usage_error(cli, "both `%s` and `%s` name the machine", target, file->path);
        else
            target = file->path;
    }
    if (!programs.count)
        return usage_error(cli, "`%s` is a description; give a program too", target);
    job->machine = target ? load_named(cli, target) : choose_for_programs(cli, &programs);
    if (!job->machine)
        return false;
    EACH (file, programs)
        if (!add_input(cli, job, file))
            return false;
    return true;
}

static bool describes_image(const BuildInput *input) {
    const Layout *layout = &input->layout;
    return input->memory || layout->has_range || layout->word_bits || layout->has_order ||
           layout->is_relative;
}

// On its host, a virtual machine's variables are set by the code that starts the program.
static const Build *build_for_runtime(Cli *cli, Job *job) {
    HostRequest request = job->options->on_host;
    CommandId command = job->options->command;
    request.is_run = command != COMMAND_BUILD && command != COMMAND_DISASM;
    job->settings = (NamedValues){0};
    EACH (setting, job->options->settings) {
        bool is_variable = request.mode && find_variable_named(job->machine, setting->name);
        PUSH(cli->arena, *(is_variable ? &request.settings : &job->settings), *setting);
    }
    return build_hosted(cli->arena, &cli->diags, job->machine, &job->request, &request);
}

bool job_build(Cli *cli, Job *job) {
    job->settings = job->options->settings;
    job->build = job->machine->hosting || job->options->on_host.mode
                     ? build_for_runtime(cli, job)
                     : build_program(cli->arena, &cli->diags, job->machine, &job->request);
    if (!job->build)
        return false;
    job->machine = job->build->machine;
    EACH (input, job->request.inputs)
        if (!job->build->has_image && describes_image(input))
            return usage_error(
                cli, "`%s` is no image, so options for reading an image do not apply", input->path);
    return true;
}

const char *job_name(Cli *cli, const Job *job) {
    const char *name = path_file_name(job->request.inputs.items[0].path);
    return text_copy(cli->arena, path_without_ending(name));
}
