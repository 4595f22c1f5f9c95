#include "cli/plan.h"

#include "cli/host/input.h"
#include "cli/host/output.h"
#include "driver/target.h"
#include "isa/convention.h"

// Options on the command line come before what the description says of that ending.
static bool apply_options(Cli *cli, const Job *job, const FileOptions *options, FileType *type) {
    Layout described = type->layout;
    type->layout = options->layout;
    type->layout.format = described.format;
    if (!type->layout.depth)
        type->layout.depth = described.depth;
    if (type->layout.fill_kind == FILL_DEFAULT) {
        type->layout.fill_kind = described.fill_kind;
        type->layout.fill = described.fill;
    }
    return !options->memory || (type->memory = memory_named(cli, job->machine, options->memory));
}

static const char *ending_for(Cli *cli, const Job *job, const FileType *type) {
    EACH (product, job->machine->products->files)
        if (type->kind == FILE_IMAGE && product->memory == job->machine->code &&
            strcmp(product->kind, file_type_name(type)) == 0)
            return product->ending;
    return file_type_ending(cli->arena, job->machine, type);
}

static const char *beside_source(Cli *cli, const Job *job, const char *ending) {
    const char *source = job->request.inputs.items[0].path;
    return strcmp(source, "-") == 0
               ? source
               : arena_printf(cli->arena, "%.*s%s", TEXT_ARGS(path_without_ending(source)), ending);
}

static bool has_ending(const char *path) {
    return path_without_ending(path).length < strlen(path);
}

// With `-c`, that is what a file holds unless it is named as something else.
static bool wants_object(const Job *job, const char *path, const char *format) {
    if (format)
        return file_type_named(format).kind == FILE_EXECUTABLE;
    FileType type = path ? file_type_of_output(job->machine, path) : (FileType){0};
    return type.kind == FILE_UNKNOWN || type.kind == FILE_EXECUTABLE;
}

bool plan_add_output(Cli *cli, const Job *job, const FileOptions *output, Plan *plan) {
    const char *path = output->path, *format = output->format;
    if (!format && job->options->stops_at_assembly)
        format = "assembly";
    if (job->options->stops_at_objects && wants_object(job, path, format))
        format = "object";
    if (!format && (!path || !has_ending(path)))
        format = "bin";
    FileType type = {0};
    if (format && !find_file_type(cli, format, &type))
        return false;
    if (!path)
        path = beside_source(cli, job, ending_for(cli, job, &type));
    FileType by_ending = file_type_of_output(job->machine, path);
    if (!format || (by_ending.kind == type.kind && by_ending.layout.format == type.layout.format))
        type = by_ending;
    if (type.kind == FILE_UNKNOWN) {
        Strings names = file_type_names(cli->arena);
        return usage_error(cli, "the ending of `%s` names no format; give `-f` with one of %s",
                           path, join_names(cli->arena, &names));
    }
    if (type.kind == FILE_LOG)
        return usage_error(
            cli, "`%s` would be a log, which only `run --all` writes; give `-f` for another format",
            path);
    if (!apply_options(cli, job, output, &type))
        return false;
    PUSH(cli->arena, plan->files, (PlannedFile){path, type});
    return true;
}

static bool report_unknown_kind(Cli *cli, const Product *product) {
    Strings names = file_type_names(cli->arena);
    diag_error(&cli->diags, product->span, "unknown kind of file `%s`; expected one of %s",
               product->kind, join_names(cli->arena, &names));
    return false;
}

bool plan_add_by_products(Cli *cli, const Job *job, bool has_log, Plan *plan) {
    const Options *options = job->options;
    const FileOptions *given = options->outputs.count ? options->outputs.items : &options->shared;
    plan->folder = given->path;
    if (!has_log && (given->format || options->stops_at_assembly))
        return usage_error(
            cli, "`--all` writes the formats that the description lists; it takes no `-f` or `-S`");
    if (strcmp(job->request.inputs.items[0].path, "-") == 0 ||
        (plan->folder && strcmp(plan->folder, "-") == 0))
        return usage_error(cli, "`--all` names its files after the source and puts them in a "
                                "folder, so neither can be `-`");
    size_t count;
    const Product *products = machine_by_products(job->machine, &count);
    for (const Product *product = products; product < products + count; product++) {
        FileType type = file_type_of_product(job->machine, product);
        if (type.kind == FILE_UNKNOWN)
            return report_unknown_kind(cli, product);
        if (!has_log && !apply_options(cli, job, given, &type))
            return false;
        const char *path = beside_source(cli, job, product->ending);
        if (plan->folder)
            path = path_in(cli->arena, plan->folder, path_file_name(path));
        if (has_log || type.kind != FILE_LOG)
            PUSH(cli->arena, plan->files, (PlannedFile){path, type, .is_by_product = true});
    }
    return true;
}

static bool check_object_plan(Cli *cli, const Job *job, const Plan *plan) {
    const BuildRequest *request = &job->request;
    if (request->inputs.count > LAST(plan->files).unit + 1)
        return usage_error(cli, "an object holds one source; `-c` without `-o` makes one for each");
    if (request->options.has_origin || request->options.section_addresses.count ||
        request->removes_unused)
        return usage_error(cli, "`--org`, `--section` and `--gc-sections` are for linking; "
                                "an object has no addresses yet");
    EACH (file, plan->files) {
        FileKind kind = file->type.kind;
        if (kind == FILE_IMAGE || kind == FILE_SYMBOLS || kind == FILE_MAP ||
            kind == FILE_EXECUTABLE)
            return usage_error(cli, "`%s` needs addresses, which an object does not have yet",
                               file->path);
    }
    return true;
}

static bool compiles(const BuildRequest *request) {
    EACH (input, request->inputs)
        if (is_compiled(input->path))
            return true;
    return false;
}

// A format may bring its own convention, since its loader has other places and host calls.
static void adopt_convention(Cli *cli, Job *job, const ImageFormat *format) {
    const Convention *convention = job->machine->convention;
    while (convention && !(convention->format && strcmp(convention->format, format->name) == 0))
        convention = convention->variant;
    if (!convention || !compiles(&job->request))
        return;
    Machine *machine = arena_copy(cli->arena, job->machine, sizeof *machine);
    machine->convention = convention;
    job->machine = machine;
    AsmOptions *options = &job->request.options;
    options->origin = options->has_origin ? options->origin : convention->origin;
    options->has_origin |= convention->has_origin;
}

bool plan_build(Cli *cli, Job *job, const Plan *plan) {
    AsmOptions *options = &job->request.options;
    if (job->options->stops_at_objects)
        job->request.goal = GOAL_UNITS;
    job->request.takes_part =
        plan->files.count == 1 && plan->files.items->type.kind == FILE_ASSEMBLY;
    EACH (file, plan->files) {
        FileKind kind = file->type.kind;
        if (kind == FILE_IMAGE)
            adopt_convention(cli, job, file->type.layout.format);
        options->keeps_symbols |=
            kind == FILE_SYMBOLS || kind == FILE_MAP || kind == FILE_EXECUTABLE;
        job->request.keeps_debug_data |= kind == FILE_EXECUTABLE;
        job->request.goal = kind == FILE_OBJECT ? GOAL_UNITS : job->request.goal;
        if (file->type.kind == FILE_LISTING && !options->listing &&
            !(options->listing = spool_open(cli)))
            return false;
    }
    return (job->request.goal != GOAL_UNITS || check_object_plan(cli, job, plan)) &&
           job_build(cli, job);
}
