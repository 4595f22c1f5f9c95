// `corewright build`
#include "cli/commands/commands.h"
#include "cli/host/output.h"
#include "cli/plan.h"
#include "driver/foreign.h"

static bool plan_outputs(Cli *cli, const Job *job, Plan *plan) {
    const Options *options = job->options;
    if (options->writes_all)
        return plan_add_by_products(cli, job, false, plan);
    EACH (output, options->outputs)
        if (!plan_add_output(cli, job, output, plan))
            return false;
    return options->outputs.count || plan_add_output(cli, job, &options->shared, plan);
}

static bool build_and_write(Cli *cli, Job job) {
    Plan plan = {0};
    if (!plan_outputs(cli, &job, &plan) || !plan_build(cli, &job, &plan))
        return false;
    if (job.settings.count)
        return usage_error(cli, "`build` can set only a `variable`, and `%s` is none",
                           job.settings.items->name);
    EACH (file, plan.files)
        if (job.build->runtime_bytes && file->type.layout.format == &prg_format)
            tell(cli, "start `%s` with SYS %u", file->path,
                 (unsigned)program_find_symbol(job.build->program, text_of("run_program"))->value);
    return plan_write(cli, &job, &plan);
}

static Job job_for(const Job *whole, BuildInput *input) {
    Job part = *whole;
    part.request.inputs = (BuildInputs){input, 1, 1};
    return part;
}

// Each source is a job of its own, but those for clang or rustc share one, so that these run side
// by side. All are tried, so that all their errors show.
static bool build_objects(Cli *cli, const Job *job) {
    const Options *options = job->options;
    bool is_done = true,
         may_share = !options->shared.format && !options->stops_at_assembly && !options->writes_all;
    Job shared = *job;
    Plan plan = {0};
    shared.request.inputs = (BuildInputs){0};
    EACH (input, job->request.inputs) {
        Job part = job_for(job, input);
        if (!may_share || !foreign_language(input->path)) {
            is_done &= build_and_write(cli, part);
        } else if (plan_outputs(cli, &part, &plan)) {
            LAST(plan.files).unit = shared.request.inputs.count;
            PUSH(cli->arena, shared.request.inputs, *input);
        }
        if (cli->is_misused)
            return false;
    }
    return (!plan.files.count ||
            (plan_build(cli, &shared, &plan) && plan_write(cli, &shared, &plan))) &&
           is_done;
}

bool command_build(Cli *cli, const Options *options) {
    Job job;
    bool makes_several = options->stops_at_objects && !options->outputs.count;
    return job_prepare(cli, options, &job) &&
           (makes_several ? build_objects(cli, &job) : build_and_write(cli, job)) &&
           outputs_commit(cli);
}
