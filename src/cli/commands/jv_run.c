// `corewright jv run`
#include <errno.h>
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "cli/commands/jv.h"
#include "cli/host/console.h"
#include "cli/host/input.h"
#include "cli/host/output.h"
#include "cli/host/system.h"
#include "cli/host/tools.h"
#include "jv/run/platforms.h"
#include "jv/run/script.h"

typedef struct {
    const JvPlatform *platform;
    JvStep steps[JV_STEPS];
    JvAnswer answer;
} Trial;

typedef struct {
    Cli *cli;
    const Options *options;
    VEC(Trial) trials;
    JvParams params;
    JvBuild build;
    JvScript script;
} Run;

// ---- Preparing

static bool add_platform(Run *run, const char *name) {
    Strings names = {0};
    size_t before = run->trials.count;
    for (JvPlatformId id = 0; id < JV_PLATFORM_COUNT; id++) {
        PUSH(run->cli->arena, names, jv_platforms[id].name);
        if (strcmp(name, LAST(names)) == 0 || (strcmp(name, "all") == 0 && id != JV_ON_OPENCL))
            PUSH(run->cli->arena, run->trials, (Trial){&jv_platforms[id]});
    }
    PUSH(run->cli->arena, names, "all");
    return run->trials.count > before || unknown_name(run->cli, "platform", name, &names);
}

// Gives the JvOutputKinds that they need; 0 after an error.
static int choose_platforms(Run *run) {
    const JvRequest *request = &run->options->jv;
    int kinds = 0;
    char *names =
        text_copy(run->cli->arena, text_of(request->platforms ? request->platforms : "c"));
    for (const char *name; (name = strsep(&names, ","));)
        if (!add_platform(run, name))
            return 0;
    EACH (trial, run->trials) {
        kinds |= trial->platform->outputs;
        for (const Trial *earlier = run->trials.items; earlier < trial; earlier++)
            if (earlier->platform == trial->platform)
                return usage_error(run->cli, "`--on` names %s twice", trial->platform->name);
    }
    if (!(kinds & JV_OUT_HARDWARE) && (run->options->wave_path || request->has_stalls))
        return usage_error(run->cli, "`%s` needs `--on verilator` or `--on icarus`",
                           run->options->wave_path ? "--vcd" : "--stalls");
    return kinds;
}

static bool compile(Run *run, int kinds) {
    Cli *cli = run->cli;
    const char *path = run->options->jv.params_path;
    const Source *source = path ? diags_load_source(&cli->diags, path, (Span){0}, NULL) : NULL;
    if (path && !(source && jv_read_params(cli->arena, &cli->diags, source, &run->params)))
        return false;
    JvOptions core = jv_options_of(run->options);
    for (size_t i = 0;
         !run->options->jv.core.arguments.count && i < run->params.arguments.values.count; i++) {
        Wide number;
        if (!jv_word_number(&cli->diags, run->params.arguments.values.items[i], INT64_MIN,
                            INT64_MAX, &number))
            return false;
        PUSH(cli->arena, core.arguments, (int64_t)number);
    }
    return jv_build(cli->arena, &cli->diags, run->options->operands.items->path, &core, kinds,
                    &run->build);
}

static bool read_raw_samples(Cli *cli, size_t lane, JvSamples *samples) {
    FileContents file = read_file(cli, cli->arena, "-");
    if (!file.bytes)
        return fail(cli, "cannot read the samples: %s", file.problem);
    if (file.size % lane)
        return fail(cli, "the input has %zu bytes, and each sample takes %zu", file.size, lane);
    for (size_t at = 0; at < file.size; at += lane) {
        uint64_t sample = 0;
        for (size_t i = lane; i--;)
            sample = sample << 8 | (uint8_t)file.bytes[at + i];
        PUSH(cli->arena, *samples, (int64_t)sample);
    }
    return true;
}

static bool write_script(Run *run) {
    Cli *cli = run->cli;
    const JvRequest *request = &run->options->jv;
    const Type *element = run->build.software->top->input->element;
    const Source *source =
        request->is_raw ? NULL : diags_load_source(&cli->diags, "-", (Span){0}, NULL);
    JvSamples input = {0};
    return (request->is_raw
                ? read_raw_samples(cli, (size_t)lane_bits(element) / 8, &input)
                : source && jv_read_samples(cli->arena, &cli->diags, source, element, &input)) &&
           jv_write_script(cli->arena, &cli->diags, run->build.software, &run->params, &input,
                           request->longest_burst, &run->script);
}

static void plan(Run *run, const char *folder) {
    Arena *arena = run->cli->arena;
    const JvRequest *request = &run->options->jv;
    JvRunSetup setup = {folder, .has_stalls = request->has_stalls, run->options->shows_stats,
                        run->options->wave_path, request->stall_seed};
    char *rest = text_copy(arena, text_of(setting_or("CFLAGS", "")));
    for (const char *flag; (flag = strsep(&rest, " "));)
        if (*flag)
            PUSH(arena, setup.c_flags, flag);
    EACH (trial, run->trials) {
        jv_add_runner(arena, trial->platform, &run->build);
        trial->platform->plan(arena, run->build.hardware, &setup, trial->steps);
        setup.records_waves &= !(trial->platform->outputs & JV_OUT_HARDWARE); // only the first
    }
}

// ---- Running

static bool has_worked(Run *run, const Trial *trial, int step, const ToolRun *tool) {
    Cli *cli = run->cli;
    bool is_run = step == JV_STEPS - 1, has_succeeded = tool_has_succeeded(tool);
    // What a core prints is the same everywhere, but only a simulator counts clocks.
    bool is_shown =
        is_run && (trial == run->trials.items ||
                   (run->options->shows_stats && trial->platform->outputs & JV_OUT_HARDWARE));
    const char *messages = tool->messages.start;
    if (strncmp(messages, "VCD info:", strlen("VCD info:")) == 0) // Icarus names our own copy
        messages = strchr(messages, '\n') + 1;
    if (is_shown || !has_succeeded)
        write_string(&cli->err, messages);
    if (has_succeeded)
        return true;
    const char *program = tool->arguments.items[0], *packages = trial->steps[step].packages;
    if (tool->is_missing && packages)
        return fail(cli, "`--on %s` needs `%s`, which is not installed; on Debian, install %s",
                    trial->platform->name, program, packages);
    if (is_run)
        return fail(cli, "the run on %s failed%s%s", trial->platform->name,
                    tool->problem ? ": " : "", tool->problem ? tool->problem : "");
    return fail(cli, "`%s` could not build the core for %s; on Debian that takes %s", program,
                trial->platform->name, packages);
}

// The steps from `first` up to `end` of all platforms, side by side.
static bool take_steps(Run *run, int first, int end) {
    Arena *arena = run->cli->arena;
    VEC(ToolRun) tools = {0};
    EACH (trial, run->trials)
        for (int step = first; step < end; step++)
            PUSH(arena, tools,
                 (ToolRun){trial->steps[step].command,
                           .input = end == JV_STEPS ? run->script.text : (Text){0}});
    tools_new(run->cli)->run(arena, tools.items, tools.count);
    if (was_interrupted())
        return false;
    EACH (tool, tools) {
        int place = (int)(tool - tools.items);
        Trial *trial = &run->trials.items[place / (end - first)];
        if (!has_worked(run, trial, first + place % (end - first), tool))
            return false;
        if (end == JV_STEPS)
            trial->answer = jv_read_answer(arena, &run->script, tool->output.start);
    }
    return true;
}

// They are most wanted when the run has failed.
static void save_waves(Cli *cli, const char *folder, const char *path) {
    FileContents waves = peek_at_bytes(cli->arena, path_in(cli->arena, folder, "waves.vcd"));
    if (waves.bytes && output_save(cli, path, (Text){waves.bytes, waves.size}))
        outputs_commit(cli);
}

static bool run_in(Run *run, const char *folder) {
    Cli *cli = run->cli;
    plan(run, absolute_path(cli->arena, folder));
    if (!outputs_save_all(cli, folder, &run->build.files) || !take_steps(run, 0, JV_STEPS - 1))
        return false;
    bool has_run = take_steps(run, JV_STEPS - 1, JV_STEPS);
    if (run->options->wave_path)
        save_waves(cli, folder, run->options->wave_path);
    return has_run;
}

// ---- The results

// SIZE_MAX if there is none.
static size_t first_difference(const JvSamples *a, const JvSamples *b) {
    size_t i = 0;
    while (i < a->count && i < b->count && a->items[i] == b->items[i])
        i++;
    return i == a->count && i == b->count ? SIZE_MAX : i;
}

static const char *value_at(Arena *arena, const JvSamples *values, size_t i, const Type *type) {
    return i < values->count ? jv_value_text(arena, type, values->items[i]) : "missing";
}

static bool agrees(Run *run, const Trial *one, const Trial *other) {
    Arena *arena = run->cli->arena;
    const JvSamples *a = &one->answer.samples, *b = &other->answer.samples;
    const Type *type = run->build.software->top->output->element;
    size_t i = first_difference(a, b);
    const char *what = arena_printf(arena, "output sample %zu", i + 1);
    if (i == SIZE_MAX) {
        i = first_difference(a = &one->answer.lengths, b = &other->answer.lengths);
        what = arena_printf(arena, "the length of output block %zu", i + 1);
    }
    if (i == SIZE_MAX) {
        i = first_difference(a = &one->answer.readings, b = &other->answer.readings);
        if (i == SIZE_MAX)
            return true;
        what = arena_printf(arena, "`%s`", run->script.readings.items[i].name);
        type = run->script.readings.items[i].type;
    }
    return fail(run->cli, "%s is %s on %s, but %s on %s", what, value_at(arena, a, i, type),
                one->platform->name, value_at(arena, b, i, type), other->platform->name);
}

static void show_answer(Run *run, const JvAnswer *answer) {
    Cli *cli = run->cli;
    const Type *element = run->build.software->top->output->element;
    EACH (sample, answer->samples) {
        for (int bit = 0; run->options->jv.is_raw && bit < lane_bits(element); bit += 8)
            write_char(&cli->out, (char)(*sample >> bit));
        if (run->options->jv.is_raw)
            continue;
        if (element->is_signed)
            write_signed(&cli->out, *sample);
        else
            write_unsigned(&cli->out, (uint64_t)*sample);
        write_char(&cli->out, '\n');
    }
    writer_flush(&cli->out);
    for (size_t i = 0; i < answer->readings.count; i++) {
        const JvReading *reading = &run->script.readings.items[i];
        if (!reading->expected)
            write_format(&cli->err, "%s=%s\n", reading->name,
                         value_at(cli->arena, &answer->readings, i, reading->type));
    }
}

static void conclude(Run *run) {
    const Trial *first = run->trials.items;
    bool do_agree = true;
    for (size_t i = 1; i < run->trials.count; i++)
        do_agree &= agrees(run, first, &first[i]);
    if (!do_agree)
        return;
    writer_flush(&run->cli->err);
    show_answer(run, &first->answer);
    jv_check_answer(&run->cli->diags, &run->params, &run->script, &first->answer,
                    first->platform->name);
}

// The folder goes before anything is printed, as a closed pipe would end the process.
static bool run_in_temporary_folder(Run *run) {
    catch_interrupts();
    const char *folder = mkdtemp(temporary_pattern(run->cli->arena));
    if (!folder)
        return fail(run->cli, "there is no temporary folder: %s", strerror(errno));
    bool has_run = run_in(run, folder);
    remove_folder(folder);
    return has_run;
}

bool command_jv_run(Cli *cli, const Options *options) {
    Run run = {cli, options};
    int kinds = choose_platforms(&run);
    if (!kinds || !compile(&run, kinds) || !write_script(&run))
        return false;
    show_diagnostics(cli);
    const char *kept = output_or(options, NULL);
    bool has_run = kept ? run_in(&run, kept) : run_in_temporary_folder(&run);
    if (has_run)
        conclude(&run);
    if (was_interrupted())
        cli->status = STATUS_INTERRUPTED;
    return has_run || was_interrupted();
}
