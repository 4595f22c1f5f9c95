// `corewright build`
#include "cli/commands/commands.h"
#include "cli/host/output.h"
#include "cli/plan.h"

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

// Each source is a job of its own. All are tried, so that all their errors show.
static bool build_objects(Cli *cli, const Job *job) {
    bool is_done = true;
    for (size_t i = 0; i < job->request.inputs.count && !cli->is_misused; i++) {
        Job part = *job;
        part.request.inputs.items += i;
        part.request.inputs.count = 1;
        is_done &= build_and_write(cli, part);
    }
    return is_done;
}

bool command_build(Cli *cli, const Options *options) {
    Job job;
    bool makes_several = options->stops_at_objects && !options->outputs.count;
    return job_prepare(cli, options, &job) &&
           (makes_several ? build_objects(cli, &job) : build_and_write(cli, job)) &&
           outputs_commit(cli);
}
