// `corewright rtl`
#include "cli/commands/rtl.h"

#include "cli/commands/commands.h"
#include "cli/host/input.h"
#include "cli/host/output.h"
#include "cli/job.h"
#include "driver/bundled.h"
#include "sim/rehearsal.h"

static const char *hardware_text(const char *name) {
    return bundled_text(bundled_hardware, name);
}

static bool add_pin(Cli *cli, const Core *core, const Machine *machine, const char *name,
                    CoreOptions *options) {
    const Register *reg = machine_find_register(machine, text_of(name));
    if (!reg || reg->is_hidden || !core->registers[reg->var.index])
        return usage_error(
            cli, "`--pin` takes a register that is in no file and not hidden, not `%s`", name);
    EACH (pin, options->pins)
        if (*pin == reg)
            return true;
    PUSH(cli->arena, options->pins, reg);
    return true;
}

System *system_for(Cli *cli, const Machine *machine, const Options *options) {
    const Core *core = core_build(cli->arena, &cli->diags, machine);
    if (!core)
        return NULL;
    CoreOptions *core_options =
        CLONE(cli->arena, CoreOptions, options->multiplies_in_parallel, options->memory_cells);
    EACH (name, options->pins)
        if (!add_pin(cli, core, machine, *name, core_options))
            return NULL;
    System *system = CLONE(cli->arena, System, cli->arena, &cli->diags, core, core_options,
                           .text_of = hardware_text);
    system_add_core(system);
    system_add_bench(system);
    return system;
}

// The operands are a program's files. The first may be the target instead.
static bool prepare(Cli *cli, const Options *given, Job *job) {
    Options *options = arena_copy(cli->arena, given, sizeof *given);
    const char *first = options->operands.count ? options->operands.items->path : NULL;
    bool is_program = first && !ends_with_any_case(first, ".isa") &&
                      path_without_ending(first).length < strlen(first);
    if (!options->target && first && !is_program) {
        options->target = options->operands.items++->path;
        options->operands.count--;
    }
    if (options->operands.count)
        return job_prepare(cli, options, job) && job_build(cli, job);
    job->machine = choose_described_machine(cli, options);
    return job->machine;
}

static void add_board(Cli *cli, System *system, const Program *program) {
    const Rehearsal *run =
        program ? rehearse(cli->arena, &cli->diags, system->core->machine, program) : NULL;
    system_add_board(system, program, run ? run->addresses : NULL);
    if (run && !run->is_complete && system->has_cut_memory && !cli->diags.errors)
        tell(cli,
             "the board's memories are cut short; they hold all that the program needs in its "
             "first %s instruction%s, without input, but later it may need a larger `--cells`",
             wide_decimal(cli->arena, run->instructions), plural(run->instructions));
}

bool command_rtl(Cli *cli, const Options *options) {
    Job job = {0};
    System *system = prepare(cli, options, &job) ? system_for(cli, job.machine, options) : NULL;
    if (!system)
        return false;
    const Program *program = job.build ? job.build->program : NULL;
    Writer image = writer_in_memory(cli->arena);
    write_bench_image(&image, job.machine, program, program_entry(job.machine, program),
                      &(RegisterValues){0});
    PUSH(cli->arena, system->files, (GeneratedFile){"program.image", writer_string(&image)});
    add_board(cli, system, program);
    const char *folder = output_or(options, text_join(cli->arena, system->core->name, "-rtl"));
    if (!cli->diags.errors && outputs_save_all(cli, folder, &system->files) &&
        !options->outputs.count)
        tell(cli, "the hardware is in `%s`", folder);
    return true;
}
