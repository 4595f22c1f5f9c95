#include "cli/job.h"

#include <inttypes.h>

#include "cli/host/input.h"
#include "cli/host/library.h"
#include "cli/host/tools.h"
#include "driver/bundled.h"
#include "driver/target.h"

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
    const char *folder = options->debug_folder ? options->debug_folder : current_folder(cli->arena);
    return (BuildRequest){
        .options = options->assembly,
        .optimization = options->optimization,
        .macros = options->macros,
        .c_options = options->c_options,
        .tools = tools,
        .library = library_new(cli, tools),
        .removes_unused = options->removes_unused,
        .debug_folder = options->writes_debug_data ? folder : NULL,
    };
}

// Whatever has an unknown ending is assembled, which for these would only give odd errors.
static bool is_program(Cli *cli, const FileOptions *file) {
    static const char *const cpp_endings[] = {".cpp", ".cc", ".cxx"};
    if (!file->format && ends_with_any_case(file->path, ".jv"))
        return usage_error(cli, "`%s` is a JavaVerilog core, for `corewright jv` or `jv run`",
                           file->path);
    for (size_t i = 0; !file->format && i < COUNT(cpp_endings); i++)
        if (ends_with_any_case(file->path, cpp_endings[i]))
            return fail(cli, "`%s` is C++; the compiler takes C, Rust and SSL", file->path);
    return true;
}

static bool is_image(const FileOptions *output) {
    return output->format ? file_type_named(output->format).kind == FILE_IMAGE
                          : !output->path || image_format_for_path(output->path);
}

static bool only_assembles(const Options *options, const Files *programs) {
    bool holds =
        options->command == COMMAND_BUILD && !options->writes_all && is_image(&options->shared);
    EACH (file, *programs)
        holds &= is_generic_assembly(file->path);
    EACH (output, options->outputs)
        holds &= is_image(output);
    return holds;
}

static const Machine *machine_for(Cli *cli, const Options *options, const char *target,
                                  const Files *programs) {
    if (!target)
        return choose_for_programs(cli, programs);
    if (!target_is_path(target) && bundled_target_text(target) && only_assembles(options, programs))
        return bundled_load_for_assembly(cli->arena, &cli->diags, target);
    return choose_machine(cli, target, NULL);
}

// Otherwise every use of a label would be an error of its own.
static bool check_origin(Cli *cli, const Job *job) {
    const Memory *memory = job->machine->sections.items->memory;
    uint64_t last = MAX(memory_image_cells(memory) - 1, bit_mask(job->machine->pc_bits));
    return job->options->assembly.origin <= last ||
           usage_error(cli, "`--org` lies outside `%s`, whose addresses end at 0x%" PRIX64,
                       memory->cells.name, last);
}

bool job_prepare(Cli *cli, const Options *options, Job *job) {
    *job = (Job){options, .request = request_from(cli, options)};
    const char *target = options->target;
    Files programs = {0};
    EACH (file, options->operands) {
        if (!is_program(cli, file))
            return false;
        if (!ends_with_any_case(file->path, ".isa"))
            PUSH(cli->arena, programs, *file);
        else if (target)
            return usage_error(cli, "both `%s` and `%s` name the machine", target, file->path);
        else
            target = file->path;
    }
    if (!programs.count)
        return usage_error(cli, "`%s` is a description; give a program too", target);
    job->machine = machine_for(cli, options, target, &programs);
    if (!job->machine || !check_origin(cli, job))
        return false;
    const char *first = programs.items->path, *usual = bundled_target_for(first);
    job->is_machine_guessed =
        !target && is_generic_assembly(first) && usual && strcmp(usual, job->machine->name) == 0;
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

// An error within the source may only mean that it is for another machine.
static void mention_guess(Cli *cli, const Job *job) {
    if (!job->is_machine_guessed || !cli->diags.kept.count ||
        !cli->diags.kept.items->message.span.offset)
        return;
    show_diagnostics(cli);
    tell(cli, "by its ending, this was taken to be for `%s`; `-t` names another machine",
         job->machine->name);
}

bool job_build(Cli *cli, Job *job) {
    HostRequest hosting = job->options->on_host;
    CommandId command = job->options->command;
    hosting.is_run = command != COMMAND_BUILD && command != COMMAND_DISASM;
    job->settings = job->options->settings;
    take_variable_settings(cli->arena, job->machine, &job->settings, &hosting);
    job->build = build_hosted(cli->arena, &cli->diags, job->machine, &job->request, &hosting);
    if (!job->build) {
        mention_guess(cli, job);
        return false;
    }
    job->machine = job->build->machine;
    EACH (input, job->request.inputs)
        if (!job->build->has_image && describes_image(input))
            return usage_error(
                cli, "`%s` is no image, so options for reading an image do not apply", input->path);
    return true;
}

bool job_apply_settings(Cli *cli, const Job *job, Sim *sim) {
    EACH (setting, job->settings)
        cli->is_misused |= !sim_set_named(sim, &cli->diags, text_of(setting->name), setting->value);
    return !cli->is_misused;
}

const char *job_name(Cli *cli, const Job *job) {
    const char *name = path_file_name(job->request.inputs.items[0].path);
    return text_copy(cli->arena, path_without_ending(name));
}
