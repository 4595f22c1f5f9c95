// `corewright test`
#include <pthread.h>
#include <stdatomic.h>

#include "cli/commands/commands.h"
#include "cli/commands/test_report.h"
#include "cli/host/input.h"
#include "cli/host/output.h"
#include "cli/host/system.h"
#include "cli/job.h"
#include "driver/target.h"
#include "driver/trial.h"

typedef struct {
    const Options *options;
    TestResults results;
    Map descriptions; // the paths of those in each folder that has tests
    atomic_size_t next;
    Cli *cli; // learns of every file that a test reads, under the lock
    pthread_mutex_t lock;
} Suite;

// Listings and logs repeat a program's comments, so only sources count.
static bool is_test(Cli *cli, const char *path, const Strings *descriptions) {
    Arena *scratch = arena_child(cli->arena);
    bool is_source = is_generic_assembly(path) || is_compiled(path) || bundled_target_for(path);
    EACH (description, *descriptions)
        is_source |= description_claims(*description, path);
    const char *text = is_source ? peek_at_file(scratch, path) : "";
    bool expects = has_expectations(text) && !is_listing(text);
    arena_free(scratch);
    return expects;
}

// `descriptions` are the texts that may give source files other endings.
static void add_folder(Suite *suite, const char *folder, Strings descriptions) {
    Cli *cli = suite->cli;
    Strings paths = list_folder(cli->arena, folder, ""), known = {0};
    EACH (text, descriptions)
        PUSH(cli->arena, known, *text);
    EACH (path, paths)
        if (ends_with_any_case(*path, ".isa"))
            PUSH(cli->arena, known, peek_at_file(cli->arena, *path));
    EACH (path, paths) {
        struct stat status;
        if (lstat(*path, &status) == 0 && S_ISDIR(status.st_mode)) // a link could lead in a circle
            add_folder(suite, *path, known);
        else if (is_test(cli, *path, &known))
            PUSH(cli->arena, suite->results, (TestResult){*path});
    }
}

static void find_tests(Suite *suite) {
    Cli *cli = suite->cli;
    const Options *options = suite->options;
    Strings descriptions = {0};
    if (options->target && target_is_path(options->target))
        PUSH(cli->arena, descriptions, peek_at_file(cli->arena, options->target));
    if (!options->operands.count)
        add_folder(suite, "", descriptions);
    EACH (operand, options->operands) {
        if (is_folder(operand->path))
            add_folder(suite, operand->path, descriptions);
        else
            PUSH(cli->arena, suite->results, (TestResult){operand->path});
    }
}

static Text folder_of(const char *path) {
    return text_between(path, path_file_name(path));
}

// Once for each folder, since one may hold thousands of tests.
static void find_descriptions(Suite *suite) {
    Arena *arena = suite->cli->arena;
    EACH (result, suite->results) {
        Text folder = folder_of(result->path);
        if (map_get(&suite->descriptions, folder))
            continue;
        Strings paths = descriptions_in(suite->cli, text_copy(arena, folder));
        map_put(arena, &suite->descriptions, folder, arena_copy(arena, &paths, sizeof paths));
    }
}

static const Build *build_test(Arena *arena, Diags *diags, const Trial *trial,
                               const BuildRequest *request) {
    HostRequest hosting = *(const HostRequest *)trial->context;
    hosting.is_run = true;
    take_variable_settings(arena, trial->machine, &trial->expected->settings, &hosting);
    return build_hosted(arena, diags, trial->machine, request, &hosting);
}

static bool run_test(Cli *cli, const Suite *suite, const char *path) {
    const Options *options = suite->options;
    const Source *source = diags_load_source(&cli->diags, path, (Span){0}, NULL);
    if (!source)
        return false;
    Expectations expected = expectations_read(cli->arena, &cli->diags, source);
    const char *target = options->target;
    if (expected.target.length) {
        target = text_copy(cli->arena, expected.target);
        target = target_is_path(target) ? path_beside(cli->arena, path, target) : target;
    }
    if (cli->diags.errors)
        return false;
    const Machine *machine =
        target ? choose_machine(cli, target, NULL)
               : choose_among(cli, map_get(&suite->descriptions, folder_of(path)), path);
    Trial trial = {machine,
                   source,
                   &expected,
                   request_from(cli, options),
                   options->engine,
                   .step_limit = options->has_step_limit ? options->step_limit : DEFAULT_TEST_STEPS,
                   .build = build_test,
                   .context = &options->on_host};
    return machine && trial_run(cli->arena, &cli->diags, &trial);
}

static void *work(void *context) {
    Suite *suite = context;
    for (size_t i; (i = atomic_fetch_add(&suite->next, 1)) < suite->results.count;) {
        TestResult *result = &suite->results.items[i];
        Cli *cli = cli_new();
        cli->err = writer_in_memory(cli->arena);
        double start = seconds_now();
        result->has_passed = run_test(cli, suite, result->path);
        result->seconds = seconds_now() - start;
        diags_write(&cli->diags, &cli->err, false);
        pthread_mutex_lock(&suite->lock);
        result->messages = text_copy(suite->cli->arena,
                                     text_of(result->has_passed ? "" : writer_string(&cli->err)));
        remember_inputs_of(suite->cli, cli);
        pthread_mutex_unlock(&suite->lock);
        cli_free(cli);
    }
    return NULL;
}

static void run_in_parallel(Suite *suite) {
    size_t jobs = suite->options->jobs ? suite->options->jobs : count_cores(), started = 0;
    jobs = MIN(jobs, suite->results.count);
    pthread_t *threads = NEW_ARRAY(suite->cli->arena, pthread_t, jobs);
    while (started + 1 < jobs && pthread_create(&threads[started], NULL, work, suite) == 0)
        started++;
    work(suite);
    while (started)
        pthread_join(threads[--started], NULL);
}

bool command_test(Cli *cli, const Options *options) {
    if (options->target && !choose_machine(cli, options->target, NULL))
        return false;
    Suite suite = {options, .cli = cli, .lock = PTHREAD_MUTEX_INITIALIZER};
    find_tests(&suite);
    if (!suite.results.count)
        return fail(
            cli,
            "no tests were found; a test is a program with a comment such as `expect output: 42`");
    find_descriptions(&suite);
    run_in_parallel(&suite);
    Writer *junit = options->junit_path ? output_open(cli, options->junit_path) : NULL;
    write_test_report(junit == &cli->out ? &cli->err : &cli->out, &suite.results);
    if (junit) {
        write_junit(junit, &suite.results);
        output_close(cli, junit);
        outputs_commit(cli);
    }
    return !count_failures(&suite.results);
}
