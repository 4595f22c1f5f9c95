// `corewright disasm`
#include "cli/commands/commands.h"
#include "cli/host/output.h"
#include "cli/plan.h"

int command_disasm(Cli *cli, const Options *options) {
    const char *path = options->outputs.count ? options->outputs.items[0].path : "-";
    Job job;
    Plan plan = {0};
    PUSH(cli->arena, plan.files, (PlannedFile){path, {FILE_DISASSEMBLY}});
    if (!job_prepare(cli, options, &job))
        return STATUS_BAD_INPUT;
    job.request.goal = GOAL_AS_GIVEN;
    bool is_done =
        plan_build(cli, &job, &plan) && plan_write(cli, &job, &plan) && outputs_commit(cli);
    return is_done ? STATUS_OK : STATUS_BAD_INPUT;
}
