// What the features of a description mean when they run, against values worked out by hand.
#include "sim/core.h"
#include "sim_support.h"

#define SMALL                                                                                      \
    "machine small\n memory ram: 256 cells of 8 bits\n register A, N: 8\n"                         \
    "register PC: 8, program counter\n instruction \"hlt\" = 0x01 { halt(A) }\n"                   \
    "instruction \"add {n:u8}\" = 0x02, n { A += n }\n"                                            \
    "instruction \"out\" = 0x03 { print(A) }\n"                                                    \
    "instruction \"bump {at:u8}, {n:u8}\" = 0x10, at, n { ram[at] += n }\n"                        \
    "instruction \"again {n:u8}, {to:u8}\" = 0x11, n, to { N += 1; if N != n { PC = to } }\n"

#define PAGED(bits)                                                                                \
    "machine paged\n memory code: 256 cells of 8 bits\n memory ram: 4096 cells of 8 bits\n"        \
    "memory pages: 0x10000 cells of 4 bits\n register P: " bits "\n register A: 32\n"              \
    "register PC: 8, program counter in code\n"                                                    \
    "on reset { for i in 0..15 { pages[i] = i ^ 1; ram[256 * i + 9] = i } }\n"                     \
    "instruction \"walk {n:u16}, {to:u8}\" = 0x01, n[7:0], n[15:8], to {\n"                        \
    "A = 3 * A + ram[concat(pages[P >> 8], P[7:0])]; P += 1; PC = to\n"                            \
    "if P == n { print(A); halt } }"

typedef struct {
    const char *machine, *source;
    const char *output, *state; // all of the output; some lines of the state
} Case;

static const Case cases[] = {
    // The operand of the first `add` counts up: 0 + 1 + ... + 199 is 0x4DBC.
    {SMALL, "loop: add 0\n bump loop+1, 1\n again 200, loop\n out\n hlt", "188\n",
     "instructions=602\n"},
    // The first instruction is `add 3` and `double 3` by turns; A settles at -9.
    {SMALL "instruction \"flip {at:u8}\" = 0x04, at { ram[at] ^= 7 }\n"
           "instruction \"double {n:u8}\" = 0x05, n { A = 2 * A + n }",
     "loop: add 3\n flip loop\n again 200, loop\n out\n hlt", "247\n", "instructions=602\n"},
    // A warm loop turns what it had used as data into code.
    {SMALL,
     "loop: bump tail+1, 1\n again 100, loop\n tail: add 0\n out\n again 103, loop2\n hlt\n"
     "loop2: bump tail+1, 1\n again 0, tail",
     "100\n201\n", "stop=halt\n"},
    // The instruction after a jump runs before it takes effect.
    {SMALL "instruction \"jnz {to:u8}\" = 0x04, to { N += 1; if N != 70 { delayed PC = to } }",
     "loop: jnz loop\n add 3\n out\n hlt", "210\n", "instructions=142\n"},
    // A word at the last two cells and the first two.
    {"machine wrap\n memory code: 16 cells of 8 bits\n memory ram: 6 cells of 8 bits, big endian\n"
     "register A: 3 = 4\n register PC: 4, program counter\n instruction \"go\" = 0x00 {\n"
     "ram.u32[A] = 0x11223344; print(ram[5]); print(ram.u16[0]); print(ram.u24[A + 1]); halt }",
     "go", "34\n13124\n2241348\n", "instructions=1\n"},
    // A skip passes over an instruction of any length.
    {SMALL "instruction \"skip\" = 0x04 { skip }", "skip\n add 5\n skip\n out\n add 1\n out\n hlt",
     "1\n", "instructions=5\ncycles=5\n"},
    // The counter wraps within a page of 16, even inside an instruction.
    {SMALL "advance(at) => concat(at[7:4], at[3:0] + 1)\n on reset { PC = 0x1F; A = 2 }",
     ".org 0x10\n .cell 7\n out\n hlt\n .org 0x1F\n .cell 2", "9\n", "A=0x09\nN=0x00\nPC=0x13\n"},
    // A handler takes a step, but is no instruction.
    {SMALL "on illegal { N += 1; cycles += 10 }", ".cell 0, 0\n add 1\n hlt", "",
     "instructions=2\ncycles=22\nA=0x01\nN=0x02\n"},
    // A caught fault is an instruction; the third is declined, and keeps what it had changed.
    {SMALL "instruction \"bad\" = 0x04 { A += 1; fault oops; A = 9 }\n"
           "catch oops, illegal_instruction when N < 2 { N += 1; print(here); cycles += 5 }",
     "bad\n .cell 0\n bad", "0\n1\n", "stop=oops\ninstructions=2\ncycles=10\nA=0x02\n"},
    // An interrupt comes before the instruction at which its condition holds, also in a warm loop.
    {SMALL "on step { if A == 90 { fault interrupt } }\n catch interrupt { A = here; PC = 6 }",
     "loop: add 1\n again 0, loop\n hlt\n out\n hlt", "2\n", "instructions=182\ncycles=181\n"},
    {SMALL "on end_of_image { print(next); halt }", "add 1\n .cell 2", "3\n", "instructions=1\n"},
    {SMALL "instruction \"slow {n:u8}\" = 0x05, n cycles 4 { if n > 1 { cycles += n } }",
     "slow 1\n slow 9\n hlt", "", "instructions=3\ncycles=18\n"},
    {SMALL "instruction \"todo\" = 0x06", "add 1\n todo", "",
     "stop=no_semantics\ninstructions=1\n"},
    // The program counter can hold more than the memory does.
    {"machine short\n memory ram: 2 cells of 8 bits\n register PC: 8, program counter\n"
     "instruction \"nop\" = 0x00 {}",
     "nop", "", "stop=bad_address\ninstructions=2\ncycles=2\nPC=0x02\n"},
    // Fetching has an effect, once for each cell of an instruction.
    {"machine counting\n memory ram: 256 cells of 8 bits\n register N: 8\n"
     "view bus of ram { read 0..255 { N += 1; return ram[address] } }\n"
     "register PC: 8, program counter in bus\n instruction \"hlt\" = 0x01 { halt }\n"
     "instruction \"long\" = 0x02, 0x00, 0x00 {}",
     "long\n long\n hlt", "", "N=0x07\n"},
    // The same address holds other code once the bank has changed.
    {"machine banks\n memory rom: 256 cells of 8 bits\n register B: 1\n"
     "view bus: 128 cells of 8 bits { 0..127 => rom[concat(B, address)] }\n"
     "register PC: 7, program counter in bus\n instruction \"swap\" = 0x01 { B = !B; PC = 0 }\n"
     "instruction \"out {n:u8}\" = 0x02, n { print(n) }\n instruction \"hlt\" = 0x03 { halt }",
     "out 1\n swap\n .org 128\n out 2\n hlt", "1\n2\n", "instructions=4\n"},
    // A warm loop runs under 32 mappings; in two of the four pages that they name, it adds 2.
    {"machine paged\n memory rom: 64 cells of 8 bits\n register B: 5\n register A, N: 16\n"
     "view bus: 16 cells of 8 bits { 0..15 => rom[concat(B[1:0] ^ B[4:3], address)] }\n"
     "register PC: 4, program counter in bus\n instruction \"add {n:u8}\" = 0x02, n { A += n }\n"
     "instruction \"turn\" = 0x01 { N += 1; B = N[10:6]; PC = 0; if N == 4096 { print(A); halt } }",
     ".irp n, 1, 2, 2, 1\n add n\n turn\n .align 16\n .endr", "6144\n", "instructions=8192\n"},
    // A sum of 64 bits wraps round to a cell that is also read directly.
    {SMALL "register X: 64 = 0xFFFF_FFFF_FFFF_FFFD\n"
           "instruction \"put\" = 0x04 { A += ram[0x80]; ram[X + 0x83] = N; A += ram[0x80] }",
     "loop: put\n again 201, loop\n out\n hlt", "64\n", "instructions=404\n"},
    // A pointer of an odd width walks from page to page, through a table that swaps them in pairs.
    {PAGED("12"), "loop: walk 4000, loop", "2224577464\n", "instructions=4000\n"},
    {PAGED("24"), "loop: walk 4000, loop", "2224577464\n", "instructions=4000\n"},
};

static void test_cases(void **state) {
    Workspace *w = *state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        const Machine *machine = must_load(w, cases[i].machine);
        const Program *program = must_assemble(w, machine, cases[i].source);
        for (Way way = 0; way < WAY_COUNT; way++) {
            Run *run = start_run(w, machine, program, way, "", NULL);
            sim_run(run->sim, 100000);
            expect_equal(cases[i].source, writer_string(&run->output), cases[i].output);
            expect_within(cases[i].source, run_state(w, run), cases[i].state);
            sim_free(run->sim);
        }
    }
}

// Runs one step at a time, each as if nothing had been decoded or rewritten before.
static void run_uncached(Sim *sim, uint64_t steps) {
    while (steps--) {
        sim_run(sim, 1);
        decoded_reset(sim);
        for (size_t i = 0; i < sim->machine->memories.count; i++)
            if (sim->state.storages[i].marks)
                memset(sim->state.storages[i].marks, 0, sim->state.storages[i].cells.count);
    }
}

// Both engines share the decoded instructions, so comparing them cannot show a stale one.
static void test_decoded_instructions_are_never_stale(void **state) {
    static const char *const names[] = {"patchwork", "twelve", "banked"};
    enum { STEPS = 1500 };
    Workspace *w = *state;
    for (size_t i = 0; i < COUNT(names); i++) {
        const Machine *machine = load_test_machine(w, names[i]);
        for (uint64_t round = 0; round < (uint64_t)test_rounds(10); round++) {
            const Program *program =
                random_image(w->arena, machine, machine->code->cells.count, round);
            Run *cached = start_run(w, machine, program, INTERPRETED, "", NULL);
            Run *fresh = start_run(w, machine, program, INTERPRETED, "", NULL);
            sim_run(cached->sim, STEPS);
            run_uncached(fresh->sim, STEPS);
            expect_equal(names[i], run_state(w, cached), run_state(w, fresh));
            for (uint64_t at = 0; at < machine->code->cells.count; at++)
                assert_int_equal(sim_cell(cached->sim, machine->code, at),
                                 sim_cell(fresh->sim, machine->code, at));
            sim_free(cached->sim);
            sim_free(fresh->sim);
        }
    }
}

static void test_cells_set_from_outside_replace_translated_code(void **state) {
    Workspace *w = *state;
    const Machine *machine = must_load(w, "abcore16");
    const Program *program = must_assemble(w, machine, "loop:\n INC R0\n JMP loop");
    Run *run = start_run(w, machine, program, TRANSLATED_IF_WARM, "", NULL);
    for (uint64_t reg = 0; reg < 5; reg++) {
        sim_set_cell(run->sim, machine->code, 1, reg);
        sim_run(run->sim, 2000);
    }
    expect_within("", run_state(w, run), "R0=0x03E8\nR1=0x03E8\nR2=0x03E8\nR3=0x03E8\nR4=0x03E8\n");
    sim_free(run->sim);
}

// It runs through memory that it never loaded, decoding something new at each step.
static void test_wild_program_takes_bounded_memory(void **state) {
    Workspace *w = *state;
    const Machine *machine =
        must_load(w, "machine wild\n memory ram: 0x1_0000_0000 cells of 8 bits\n register A: 32\n"
                     "register PC: 32, program counter\n"
                     "instruction \"stir\" = 0x00 { for i in 1..200 { A = A * 3 + 1 } }");
    Run *run =
        start_run(w, machine, must_assemble(w, machine, "stir"), TRANSLATED_IF_WARM, "", NULL);
    uint32_t expected = 0;
    for (int i = 0; i < 4500 * 200; i++)
        expected = expected * 3 + 1;
    sim_run(run->sim, 4500);
    assert_int_equal(run_register(run, "A"), expected);
    assert_in_range(run->sim->decoded.by_address.count, 1, 4000);
    sim_free(run->sim);
}

// It is first translated in haste, and again in full once the run has paid for that.
static void test_large_program_that_runs_long(void **state) {
    enum { LOOPS = 400, BODY = 30, TURNS = 100, ROUNDS = 100 };
    Workspace *w = *state;
    const Machine *machine = must_load(
        w, "machine large\n memory ram: 0x10000 cells of 16 bits\n register A: 32\n"
           "register N, M: 16\n register PC: 16, program counter\n"
           "instruction \"stir {n:u16}\" = 0x0001, n { A += n }\n"
           "instruction \"inner {n:u16}, {to:u16}\" = 0x0002, n, to {\n"
           "N += 1; A *= 3; if N != n { PC = to } else { N = 0 } }\n"
           "instruction \"outer {n:u16}\" = 0x0003, n { M += 1; PC = 0; if M == n { halt } }");
    Writer source = writer_in_memory(w->arena);
    for (int loop = 0; loop < LOOPS; loop++)
        write_format(&source, "at%d:\n.rept %d\n stir %d\n.endr\n inner %d, at%d\n", loop, BODY,
                     loop, TURNS, loop);
    write_format(&source, " outer %d\n", ROUNDS);
    uint32_t expected = 0;
    for (uint32_t turn = 0; turn < ROUNDS * LOOPS * TURNS; turn++)
        expected = (expected + BODY * (turn / TURNS % LOOPS)) * 3;
    const Program *program = must_assemble(w, machine, writer_string(&source));
    Run *run = start_run(w, machine, program, TRANSLATED_IF_WARM, "", NULL);
    assert_int_equal(sim_run(run->sim, UINT64_MAX).reason, STOP_HALT);
    assert_int_equal(run_register(run, "A"), expected);
    assert_int_equal(sim_instructions(run->sim), ROUNDS * (LOOPS * TURNS * (BODY + 1) + 1));
    sim_free(run->sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_cases),
        WORKSPACE_TEST(test_decoded_instructions_are_never_stale),
        WORKSPACE_TEST(test_cells_set_from_outside_replace_translated_code),
        WORKSPACE_TEST(test_large_program_that_runs_long),
        WORKSPACE_TEST(test_wild_program_takes_bounded_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
