// `corewright run`
#include <inttypes.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/commands/screens.h"
#include "cli/commands/testimony.h"
#include "cli/host/console.h"
#include "cli/host/input.h"
#include "cli/host/output.h"
#include "cli/plan.h"
#include "sim/profile.h"
#include "sim/record.h"
#include "sim/report.h"

typedef struct {
    const Memory *memory;
    uint64_t address, count;
} DumpedCells;

typedef struct {
    Cli *cli;
    const Options *options;
    Job job;
    Plan plan;
    Sim *sim;
    VEC(DumpedCells) dumps;
    Writer *trace, *state, *log_steps, *callgrind;
    Profile *profile;
    Progress *progress;
    Screens screens;
    Testimony *testimony;
    Check *check;
    uint64_t entry;          // as it was before the reset
    RegisterValues settings; // how the registers differ from those after a reset
} Run;

static bool add_dump(Run *run, const Dump *dump) {
    Cli *cli = run->cli;
    const Machine *machine = run->job.machine;
    const Memory *memory = machine->code;
    Wide address;
    if (!read_number(text_of(dump->address), &address)) {
        const ProgramSymbol *symbol =
            program_find_symbol(run->job.build->program, text_of(dump->address));
        if (!symbol)
            return usage_error(cli, "`--dump`: `%s` is neither a number nor a label",
                               dump->address);
        address = symbol->value;
        memory = symbol->memory == NO_MEMORY ? memory : machine->memories.items[symbol->memory];
    }
    if (dump->memory && !(memory = memory_named(cli, machine, dump->memory)))
        return false;
    if (address < 0 || address + dump->count > memory->cells.count)
        return usage_error(cli, "`--dump` reaches outside `%s`, which ends at 0x%" PRIX64,
                           memory->cells.name, memory->cells.count - 1);
    PUSH(cli->arena, run->dumps, (DumpedCells){memory, (uint64_t)address, dump->count});
    return true;
}

// Hardware that runs beside the simulator needs the same start.
static bool apply_settings(Run *run) {
    Cli *cli = run->cli;
    const Machine *machine = run->job.machine;
    const Program *program = run->job.build->program;
    uint64_t *before = NEW_ARRAY(cli->arena, uint64_t, machine->registers.count);
    EACH (reg, machine->registers)
        before[(*reg)->var.index] = sim_register(run->sim, *reg);
    if (!job_apply_settings(cli, &run->job, run->sim))
        return false;
    run->entry = program_entry(machine, program);
    EACH (reg, machine->registers) {
        uint64_t value = sim_register(run->sim, *reg);
        if (value == before[(*reg)->var.index] &&
            !preset_value(&program->presets, (*reg)->var.name))
            continue;
        PUSH(cli->arena, run->settings, (RegisterValue){*reg, value});
        run->entry = *reg == machine->pc ? value : run->entry;
    }
    return true;
}

static bool start_check(Run *run) {
    Cli *cli = run->cli;
    const Options *options = run->options;
    if (!options->checked_path && !options->core_engine)
        return true;
    run->testimony = options->checked_path
                         ? testimony_of_file(cli, options->checked_path)
                         : testimony_of_core(cli, &run->job, run->entry, &run->settings);
    if (run->testimony)
        run->check = sim_start_check(run->sim, &cli->diags, &run->testimony->witness);
    return run->check;
}

// On many machines, empty memory would halt at once, and so look like success.
static void warn_if_empty(Cli *cli, const Job *job) {
    EACH (image, job->build->program->images)
        if (image->segments.count)
            return;
    diag_warning(&cli->diags, (Span){0}, "`%s` puts nothing in memory",
                 job->request.inputs.items->path);
}

static bool load(Run *run) {
    Cli *cli = run->cli;
    const Options *options = run->options;
    if (options->outputs.count && !options->writes_all)
        return usage_error(
            cli, "for `run`, `-o` names the folder of `--all`; `build` writes single files");
    if (!job_prepare(cli, options, &run->job) ||
        (options->writes_all && !plan_add_by_products(cli, &run->job, true, &run->plan)))
        return false;
    AsmOptions *assembly = &run->job.request.options;
    assembly->keeps_symbols = assembly->keeps_lines = true; // for a fault
    if (!plan_build(cli, &run->job, &run->plan))
        return false;
    warn_if_empty(cli, &run->job);
    EACH (dump, options->dumps)
        if (!add_dump(run, dump))
            return false;
    if (!options->trace_path || !is_stream(options->trace_path)) // else it may be on the terminal
        run->progress = progress_new(cli);
    if (!screens_choose(cli, run->job.machine, &options->screens, &run->screens))
        return false;
    const SimOptions *sim_options =
        CLONE(cli->arena, SimOptions, options->engine, standard_console(cli, run->progress));
    run->sim =
        sim_new(cli->arena, &cli->diags, run->job.machine, run->job.build->program, sim_options);
    return run->sim && apply_settings(run) && start_check(run);
}

// What does not depend on the run is committed before it, since it may never end.
static bool start_files(Run *run) {
    Cli *cli = run->cli;
    const Options *options = run->options;
    remember_open_file(cli, STDIN_FILENO, "standard input");
    if (!plan_write(cli, &run->job, &run->plan) ||
        (options->trace_path && !(run->trace = output_open(cli, options->trace_path))) ||
        (options->state_path && !(run->state = output_open(cli, options->state_path))) ||
        (options->callgrind_path &&
         !(run->callgrind = output_open(cli, options->callgrind_path))) ||
        !screens_open(cli, &run->screens) || (run->plan.log && !(run->log_steps = spool_open(cli))))
        return false;
    if (options->shows_profile || run->callgrind)
        run->profile = sim_start_profile(run->sim, &cli->sources);
    if (run->trace)
        sim_start_trace(run->sim, run->trace);
    if (run->plan.log)
        sim_start_log(run->sim, CLONE(cli->arena, LogOptions, run->plan.log, run->log_steps,
                                      job_name(cli, &run->job)));
    return outputs_commit(cli);
}

static bool finish_files(Run *run) {
    Cli *cli = run->cli;
    if (run->trace)
        output_close(cli, run->trace);
    if (run->state) {
        sim_write_state(run->sim, run->state);
        output_close(cli, run->state);
    }
    if (run->profile)
        profile_finish(run->profile);
    if (run->callgrind) {
        profile_write_callgrind(run->profile, current_folder(cli->arena), run->callgrind);
        output_close(cli, run->callgrind);
    }
    if (!screens_write(cli, run->sim, &run->screens))
        return false;
    if (run->plan.log) {
        sim_finish_log(run->sim);
        if (!spool_copy(cli, run->log_steps, run->plan.log))
            return false;
        output_close(cli, run->plan.log);
    }
    return outputs_commit(cli);
}

static void write_stats(const Run *run) {
    const Image *code = &run->job.build->program->images.items[run->job.machine->code->cells.index];
    write_format(&run->cli->err,
                 "instructions=%" PRIu64 "\ncycles=%" PRIu64 "\ncode_bytes=%" PRIu64 "\n",
                 sim_instructions(run->sim),
                 run->options->core_engine ? check_clocks(run->check) : sim_cycles(run->sim),
                 (image_size(code) * (uint64_t)code->cell_bits + 7) / 8);
    if (run->job.build->runtime_bytes)
        write_format(&run->cli->err, "runtime_bytes=%u\n", run->job.build->runtime_bytes);
}

static bool simulate(Run *run) {
    Cli *cli = run->cli;
    const Options *options = run->options;
    show_diagnostics(cli);
    Stop stop = run_interruptibly(
        run->sim, options->has_step_limit ? options->step_limit : NO_STEP_LIMIT, run->progress);
    bool is_written = finish_files(run);
    EACH (dump, run->dumps)
        sim_write_dump(run->sim, &cli->out, dump->memory, dump->address, dump->count);
    writer_flush(&cli->out);
    bool agrees = !run->check || check_finish(run->check);
    bool is_cut_off = run->check && check_has_ended_run(run->check);
    if (agrees && options->checked_path)
        tell(cli, "all %" PRIu64 " steps of the trace agree%s", check_steps(run->check),
             check_has_seen_values(run->check)
                 ? ""
                 : ", but only addresses were checked; a value is written `NAME=VALUE`");
    if (stop.reason != STOP_OUTPUT_LOST && !is_cut_off) // cli_finish can also say why
        sim_report_stop(run->sim, &cli->diags);
    show_diagnostics(cli);
    if (options->shows_profile)
        profile_write_tables(run->profile, &cli->err);
    if (options->shows_stats)
        write_stats(run);
    cli->status = is_cut_off ? STATUS_OK : stop_exit_status(stop);
    return is_written && agrees;
}

bool command_run(Cli *cli, const Options *options) {
    Run run = {cli, options};
    bool is_done = load(&run) && start_files(&run) && simulate(&run);
    if (run.testimony)
        is_done &= testimony_close(cli, run.testimony);
    if (run.sim)
        sim_free(run.sim);
    return is_done;
}
