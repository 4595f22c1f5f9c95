// `corewright disasm`
#include "cli/commands/commands.h"
#include "cli/host/output.h"
#include "cli/plan.h"

bool command_disasm(Cli *cli, const Options *options) {
    Job job;
    Plan plan = {0};
    PUSH(cli->arena, plan.files, (PlannedFile){output_or(options, "-"), {FILE_DISASSEMBLY}});
    if (!job_prepare(cli, options, &job))
        return false;
    job.request.goal = GOAL_AS_GIVEN;
    return plan_build(cli, &job, &plan) && plan_write(cli, &job, &plan) && outputs_commit(cli);
}
