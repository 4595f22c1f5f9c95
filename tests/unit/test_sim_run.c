// Running, stopping and the console, on both engines.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/core.h"
#include "sim/report.h"
#include "sim_support.h"

static Run *start_abcore16(Workspace *w, const char *source, Way way, const char *input,
                           Writer *prompts) {
    const Machine *machine = must_load(w, "abcore16");
    return start_run(w, machine, must_assemble(w, machine, source), way, input, prompts);
}

static const char counting[] = "loop:\n INC R0\n JMP loop";

static void test_step_limit_is_exact_and_resumable(void **state) {
    for (Way way = 0; way < WAY_COUNT; way++) {
        Run *run = start_abcore16(*state, counting, way, "", NULL);
        uint64_t total = 0;
        for (uint64_t steps = 0; steps < 200000; steps += 1 + steps / 8) {
            Stop stop = sim_run(run->sim, steps);
            total += steps;
            assert_int_equal(stop_exit_status(stop), 124);
            assert_int_equal(stop.address, total % 2 * 2);
            assert_int_equal(sim_instructions(run->sim), total);
            assert_int_equal(run_register(run, "R0"), (total + 1) / 2 % 65536);
        }
        sim_free(run->sim);
    }
}

static void test_halt_is_final(void **state) {
    Run *run = start_abcore16(*state, "HALT\n INC R0", TRANSLATED, "", NULL);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(sim_run(run->sim, NO_STEP_LIMIT).reason, STOP_HALT);
        expect_within("", run_state(*state, run),
                      "stop=halt\ninstructions=1\ncycles=1\nPC=0x0001\n");
    }
    sim_free(run->sim);
}

static Sim *alarmed;

static void on_alarm(int signal) {
    (void)signal;
    sim_request_stop(alarmed);
}

static void test_signal_stops_between_instructions(void **state) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    for (Way way = INTERPRETED; way <= TRANSLATED; way++) {
        Run *run = start_abcore16(*state, counting, way, "", NULL);
        alarmed = run->sim;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL);
        assert_int_equal(sim_run(run->sim, NO_STEP_LIMIT).reason, STOP_INTERRUPTED);
        assert_int_equal(run_register(run, "R0"), (sim_instructions(run->sim) + 1) / 2 % 65536);
        assert_int_equal(sim_run(run->sim, 10).reason, STOP_STEP_LIMIT);
        sim_free(run->sim);
    }
}

static const char echo[] = "loop:\n INP R0\n OUT R0\n JMP loop";

static void test_input(void **state) {
    static const struct {
        const char *input, *output, *stop;
    } cases[] = {
        {"1\n65535\n", "1\n65535\n", "end_of_input"},
        {"\xEF\xBB\xBF 7\t\r\n+08\r\n9", "7\n8\n9\n", "end_of_input"},
        {"1\n65536\n2\n", "1\n", "bad_input"},
        {"-1\n", "", "bad_input"},
        {"\n", "", "bad_input"},
        {"1 2\n", "", "bad_input"},
        {"0x10\n", "", "bad_input"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        for (Way way = INTERPRETED; way <= TRANSLATED; way++) {
            Run *run = start_abcore16(*state, echo, way, cases[i].input, NULL);
            expect_equal(cases[i].input, stop_name(sim_run(run->sim, NO_STEP_LIMIT)),
                         cases[i].stop);
            expect_equal(cases[i].input, writer_string(&run->output), cases[i].output);
            sim_free(run->sim);
        }
    }
}

static void test_bad_input_is_shown_with_the_range(void **state) {
    Run *run = start_abcore16(*state, echo, INTERPRETED, " 65536\r\n", NULL);
    assert_string_equal(sim_run(run->sim, NO_STEP_LIMIT).fault->message,
                        "the input `65536` is not a decimal number in 0..65535");
    sim_free(run->sim);
}

static void test_a_person_is_asked_again(void **state) {
    Workspace *w = *state;
    Writer prompts = writer_in_memory(w->arena);
    Run *run = start_abcore16(w, "INP R0\n HALT", TRANSLATED, "ten\n10\n", &prompts);
    assert_int_equal(sim_run(run->sim, NO_STEP_LIMIT).reason, STOP_HALT);
    assert_int_equal(run_register(run, "R0"), 10);
    expect_equal("", writer_string(&prompts),
                 "input (0..65535): That is not a decimal number in range.\ninput (0..65535): ");
    sim_free(run->sim);
}

static void test_interrupted_input_goes_on(void **state) {
    for (Way way = INTERPRETED; way <= TRANSLATED; way++) {
        Run *run = start_abcore16(*state, "NOP\n INP R0\n HALT", way, "12\00334\n", NULL);
        assert_int_equal(sim_run(run->sim, NO_STEP_LIMIT).reason, STOP_INTERRUPTED);
        expect_within("", run_state(*state, run), "instructions=1\ncycles=1\nPC=0x0001\n");
        assert_int_equal(sim_run(run->sim, NO_STEP_LIMIT).reason, STOP_HALT);
        assert_int_equal(run_register(run, "R0"), 1234);
        sim_free(run->sim);
    }
}

static bool refuse(void *context, const char *bytes, size_t size) {
    (void)context, (void)bytes, (void)size;
    return false;
}

static bool accept(void *context, const char *bytes, size_t size) {
    return !refuse(context, bytes, size);
}

static void test_lost_output_stops_the_run(void **state) {
    Workspace *w = *state;
    Run *run = start_abcore16(w, "loop:\n OUT R0\n JMP loop", TRANSLATED, "", NULL);
    run->output = writer_streaming(w->arena, refuse, NULL);
    assert_int_equal(sim_run(run->sim, NO_STEP_LIMIT).reason, STOP_OUTPUT_LOST);
    sim_free(run->sim);
}

static int give_drained_count(void *context) {
    const Writer *output = context;
    return (int)output->drained;
}

static void test_output_is_flushed_before_input(void **state) {
    Workspace *w = *state;
    const Machine *machine =
        must_load(w, "machine m\n memory ram: 2 cells of 8 bits\n register PC: 1, program counter\n"
                     "instruction \"ask\" = 0x00 { put(\"name? \"); halt(get()[7:0]) }");
    Writer output = writer_streaming(w->arena, accept, NULL);
    SimOptions options = {.console = {&output, give_drained_count, &output}};
    Sim *sim = sim_new(w->arena, &w->diags, machine, must_assemble(w, machine, "ask"), &options);
    assert_int_equal(stop_exit_status(sim_run(sim, 1)), 6);
    sim_free(sim);
}

static void test_setting_by_name(void **state) {
    Workspace *w = *state;
    const Machine *machine = load_test_machine(w, "patchwork");
    Run *run = start_run(w, machine, must_assemble(w, machine, "hlt"), INTERPRETED, "", NULL);
    assert_true(sim_set_named(run->sim, &w->diags, text_of("s"), -2));
    assert_true(sim_set_named(run->sim, &w->diags, text_of("AX"), 0x1234));
    assert_true(sim_set_named(run->sim, &w->diags, text_of("V"), 1));
    assert_false(sim_set_named(run->sim, &w->diags, text_of("A"), 256));
    expect_within("", take_messages(w), "256 does not fit in `A`, which has 8 bits (-128..255)");
    assert_false(sim_set_named(run->sim, &w->diags, text_of("PCC"), 0));
    expect_within("", take_messages(w), "`patchwork` has no register `PCC`; did you mean `PC`?");
    expect_within("", run_state(w, run), "A=0x12\nX=0x34\nS=0xFE\nP=0x40\n");
    sim_free(run->sim);
}

static void test_machine_without_program_counter(void **state) {
    Workspace *w = *state;
    const Machine *machine = must_load(w, "machine m\n memory ram: 2 cells of 8 bits");
    assert_null(sim_new(w->arena, &w->diags, machine, &(Program){0}, &(SimOptions){0}));
    expect_within("", take_messages(w), "none of its registers is the `program counter`");
}

static int count_mappings(const char *permissions) {
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    for (char line[512]; fgets(line, sizeof line, maps);)
        count += strstr(line, permissions) != NULL;
    fclose(maps);
    return count;
}

static void test_code_is_translated_and_not_writable(void **state) {
#if !defined(__x86_64__) || !defined(__linux__)
    skip();
#endif
    int files = count_mappings("memfd:");
    Run *run = start_abcore16(*state, counting, TRANSLATED_IF_WARM, "", NULL);
    sim_run(run->sim, 1000);
    assert_true(decoded_at(run->sim, sim_stop(run->sim).address)->is_translated);
    assert_int_equal(count_mappings(" r-xs "), 1);
    assert_int_equal(count_mappings("memfd:"), files + 1); // so no other mapping writes to it
    assert_int_equal(count_mappings(" rwx"), 0);
    sim_free(run->sim);
}

// The child translates other code, which must not land on the parent's.
static void test_fork_keeps_code_apart(void **state) {
    Run *run =
        start_abcore16(*state, "a:\n INC R0\n JMP a\nb:\n INC R1\n JMP b", TRANSLATED, "", NULL);
    sim_run(run->sim, 1000);
    pid_t child = fork();
    if (!child) {
        run->sim->decoded.has_code_in_data = true; // which drops all translations
        sim_set_register(run->sim, run->machine->pc, 5);
        sim_run(run->sim, 1000);
        _exit(run_register(run, "R1") != 500);
    }
    int status = 1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    sim_run(run->sim, 1000);
    assert_int_equal(run_register(run, "R0"), 1000);
    assert_int_equal(run_register(run, "R1"), 0);
    sim_free(run->sim);
}

static void test_code_takes_no_standard_stream(void **state) {
    int input = dup(STDIN_FILENO);
    const Machine *machine = must_load(*state, "abcore16");
    const Program *program = must_assemble(*state, machine, counting);
    close(STDIN_FILENO);
    Run *run = start_run(*state, machine, program, TRANSLATED, "", NULL);
    bool is_taken = fcntl(STDIN_FILENO, F_GETFD) >= 0;
    dup2(input, STDIN_FILENO);
    close(input);
    assert_false(is_taken);
    sim_free(run->sim);
}

// Going past it would end the process.
static void test_code_keeps_to_the_limit_on_files(void **state) {
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){16, usual.rlim_max});
    Run *run = start_abcore16(*state, counting, TRANSLATED, "", NULL);
    sim_run(run->sim, 1000);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(run_register(run, "R0"), 500);
    sim_free(run->sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_step_limit_is_exact_and_resumable),
        WORKSPACE_TEST(test_halt_is_final),
        WORKSPACE_TEST(test_signal_stops_between_instructions),
        WORKSPACE_TEST(test_input),
        WORKSPACE_TEST(test_bad_input_is_shown_with_the_range),
        WORKSPACE_TEST(test_a_person_is_asked_again),
        WORKSPACE_TEST(test_interrupted_input_goes_on),
        WORKSPACE_TEST(test_lost_output_stops_the_run),
        WORKSPACE_TEST(test_output_is_flushed_before_input),
        WORKSPACE_TEST(test_setting_by_name),
        WORKSPACE_TEST(test_machine_without_program_counter),
        WORKSPACE_TEST(test_code_is_translated_and_not_writable),
        WORKSPACE_TEST(test_code_takes_no_standard_stream),
        WORKSPACE_TEST(test_code_keeps_to_the_limit_on_files),
        WORKSPACE_TEST(test_fork_keeps_code_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
