// What the simulator writes: states, dumps, fault reports, traces and logs.
#include "sim/record.h"
#include "sim/report.h"
#include "sim_support.h"

static Run *start(Workspace *w, const char *description, const char *source, Way way) {
    const Machine *machine = must_load(w, description);
    return start_run(w, machine, must_assemble(w, machine, source), way, "", NULL);
}

static const char *report(Workspace *w, Run *run) {
    Writer out = writer_in_memory(w->arena);
    sim_report_stop(run->sim, &w->diags);
    diags_write(&w->diags, &out, false);
    w->diags = (Diags){&w->sources}; // the next program starts with no errors
    sim_free(run->sim);
    return writer_string(&out);
}

static void test_fault_report(void **state) {
    static const char source[] = "start:\n INC R1\n LOADFR R0, R1, #0\n JMP start";
    for (Way way = 0; way < WAY_COUNT; way++) {
        Run *run = start(*state, "abcore16", source, way);
        assert_int_equal(stop_exit_status(sim_run(run->sim, NO_STEP_LIMIT)), 125);
        const char *text = report(*state, run);
        expect_within(
            source, text,
            ":3:2: error: fault `bad_address` at 0x0002 (start+2), after 24574 instructions: "
            "the access is past 0x1FFF, the end of `data` (0x2000)");
        expect_within(source, text, "the cells there are 04 00 01 00 00: LOADFR R0, R1, #0\n");
        expect_within(source, text, "0x0000 (start)  INC R1\n");
    }
}

static void test_other_reports(void **state) {
    static const struct {
        const char *description, *source, *expected;
    } cases[] = {
        {"abcore16", "NOP\n .cell 0xEE", "the cell there is EE\n"},
        {"abcore16", "JMP 0x500", "the program came there from here"},
        {"abcore16", "spin:\n JMP spin",
         "reached the step limit at 0x0000 (spin), after 100 instructions"},
        {"machine m\n memory ram: 2 cells of 8 bits\n register PC: 1, program counter\n"
         "instruction \"daa\" = 0x27",
         "daa",
         "fault `no_semantics` at 0x0, after 0 instructions: the description does not say what "
         "`daa` does"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        Run *run = start(*state, cases[i].description, cases[i].source, TRANSLATED_IF_WARM);
        sim_run(run->sim, 100);
        expect_within(cases[i].source, report(*state, run), cases[i].expected);
    }
}

static void test_state_and_dump(void **state) {
    Run *run =
        start(*state,
              "machine m\n memory ram: 4 cells of 12 bits\n register PC: 2, program counter\n"
              "register A: 9 = 0x1AB\n register T: 8, hidden\n flag C\n"
              "instruction \"go\" = 0x00F cycles 3 { ram[2] = 0xABC; put('>'); halt }",
              "go", TRANSLATED);
    sim_run(run->sim, NO_STEP_LIMIT);
    expect_equal("", run_state(*state, run),
                 "stop=halt\ninstructions=1\ncycles=3\nPC=0x1\nA=0x1AB\nC=0x0\n");
    sim_write_dump(run->sim, &run->output, run->machine->code, 0, 3);
    expect_equal("", writer_string(&run->output), ">\n00F 000 ABC\n");
    sim_free(run->sim);
}

static const char calling[] = "LOAD R0, #42\n CALL show\n HALT\n show:\n OUT R0\n JE 0\n RET";

static void test_trace(void **state) {
    Workspace *w = *state;
    Writer trace = writer_in_memory(w->arena);
    Run *run = start(w, "abcore16", calling, TRANSLATED);
    sim_start_trace(run->sim, &trace);
    sim_run(run->sim, NO_STEP_LIMIT);
    expect_equal(calling, writer_string(&trace),
                 "0000  01 00 2A 00     LOAD R0, #0x002A        R0=002A\n"
                 "0004  70 08 00        CALL 0x0008             PC=0008 SP=1FFF data[1FFF]=0007\n"
                 "0008  31 00           OUT R0                  out=002A\n"
                 "000A  53 00 00        JE 0x0000\n"
                 "000D  71              RET                     PC=0007 SP=2000\n"
                 "0007  FF              HALT                    stop=halt\n");
    sim_free(run->sim);
}

static const char *log_of(Workspace *w, const char *source, uint64_t max_steps) {
    Writer output = writer_in_memory(w->arena), steps = writer_in_memory(w->arena);
    Run *run = start(w, "abcore16", source, TRANSLATED_IF_WARM);
    sim_start_log(run->sim, &(LogOptions){&output, &steps, "demo", max_steps});
    sim_run(run->sim, 1000);
    sim_finish_log(run->sim);
    sim_free(run->sim);
    return arena_printf(w->arena, "%s%s", writer_string(&output), writer_string(&steps));
}

static void test_log(void **state) {
    static const char *const parts[] = {
        "--- SIMULATOR: MMIO OUTPUT ---\nSIM MMIO OUTPUT (0x00FFh): 42\n\n\n--- SIMULATOR: Sim",
        "Sim: Binary 'demo.bin' loaded (14B).\nPC=0000h SP=2000h Flags:[ZF=0 SF=0 CF=0 OF=0] | "
        "Op:0x01(LOAD) | Regs:[R0:0000, R1:0000, R2:0000, R3:0000, R4:0000, R5:0000, R6:0000, "
        "R7:0000]\n  LOAD R0, #0x002A: R0 = 0x002A, ZF = 0, SF = 0\nPC=0004h",
        "\n  CALL 0x0008: SP = 0x1FFF, data[0x1FFF] = 0x0007, jumps to 0x0008\n",
        "\n  OUT R0: prints 42\n",
        "\n  JE 0x0000: goes on\n",
        "\n  RET: reads data[0x1FFF], SP = 0x2000, jumps to 0x0007\n",
        "\n  HALT: halts\n--- Sim Finished (CPU HALTED cleanly) (6 cycles) ---\nFinal PC: "
        "0x0008h\n",
    };
    const char *log = log_of(*state, calling, 0);
    for (size_t i = 0; i < COUNT(parts); i++)
        expect_within(calling, log, parts[i]);

    log = log_of(*state, "POP R0", 0);
    expect_within("POP R0", log, "---\n// No MMIO output was generated.\n");
    expect_within("POP R0", log,
                  ": fault stack_underflow (the stack is empty)\n--- Sim Finished (CPU STOPPED)");
}

static void test_log_is_bounded(void **state) {
    const char *log = log_of(*state, "loop:\n OUT R0\n INC R0\n JMP loop", 2);
    expect_within("", log, "(0x00FFh): 1\n(The log leaves out all output after 2 lines.)\n\n");
    expect_within("", log,
                  "SF = 0\n(The log leaves out all steps after the first 2.)\n"
                  "--- Sim Finished (CPU STOPPED) (1000 cycles) ---\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_fault_report),
        WORKSPACE_TEST(test_other_reports),
        WORKSPACE_TEST(test_state_and_dump),
        WORKSPACE_TEST(test_trace),
        WORKSPACE_TEST(test_log),
        WORKSPACE_TEST(test_log_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
