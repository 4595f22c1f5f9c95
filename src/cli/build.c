// `corewright build`
#include "cli/commands.h"
#include "cli/output.h"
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

int command_build(Cli *cli, const Options *options) {
    Job job;
    Plan plan = {0};
    bool is_done = job_prepare(cli, options, &job) && plan_outputs(cli, &job, &plan) &&
                   plan_build(cli, &job, &plan) && plan_write(cli, &job, &plan) &&
                   outputs_commit(cli);
    return is_done ? STATUS_OK : STATUS_BAD_INPUT;
}
