// The public library, through its header alone.
#include "corewright/corewright.h"
#include "support.h"

typedef struct {
    uint64_t cells[4];
    unsigned bits; // of the last store
    char output[32];
    const char *input;
} World;

static uint64_t read_cell(void *context, uint64_t offset) {
    return ((World *)context)->cells[offset] + 1;
}

static void write_cell(void *context, uint64_t offset, uint64_t value, unsigned bits) {
    ((World *)context)->cells[offset] = value;
    ((World *)context)->bits = bits;
}

static int get_byte(void *context) {
    World *world = context;
    return *world->input ? *world->input++ : -1;
}

static void put_bytes(void *context, const char *bytes, size_t size) {
    World *world = context;
    memcpy(world->output + strlen(world->output), bytes, size);
}

static uint64_t must_get(CwModel *model, const char *name) {
    uint64_t value = 0;
    assert_true(cw_get(model, name, &value));
    return value;
}

static void test_steps_and_state(void **state) {
    (void)state;
    CwModel *model = cw_new();
    uint64_t value = 0;
    assert_true(cw_describe(model, "6502") &&
                cw_assemble(model, "lda #1\nadc cell\nsta cell\nbrk\ncell: .byte 5\n"));
    assert_int_equal(cw_step(model, 1), CW_RUNNING);
    assert_int_equal(must_get(model, "a"), 1);
    assert_true(cw_set(model, "A", 30) && cw_symbol(model, "cell", &value) &&
                cw_write(model, "ram", value, 12));
    assert_int_equal(cw_step(model, 100), CW_HALTED);
    assert_true(cw_read(model, NULL, value, &value));
    assert_int_equal(value, 42);
    assert_int_equal(cw_instructions(model), 4);
    assert_int_equal(cw_cycles(model), 2 + 4 + 4 + 7);
    assert_true(cw_assemble(model, "brk\n"));
    assert_int_equal(must_get(model, "A") + cw_instructions(model), 0);
    assert_string_equal(cw_error(model), "");
    cw_free(model);
}

// The loop runs often enough to be translated.
static void test_devices(void **state) {
    (void)state;
    World first = {0}, second = {0};
    CwModel *model = cw_new();
    assert_true(cw_describe(model, "rv32im") &&
                cw_attach(model, "ram", 0x2000, 4, (CwDevice){read_cell, write_cell, &first}) &&
                cw_attach(model, "ram", 0x3000, 4, (CwDevice){NULL, write_cell, &second}));
    assert_true(cw_assemble(model,
                            "li s0, 0x2000\nli s1, 0x3000\nli t1, 5000\nloop: lw t0, 0(s0)\nsw t0, "
                            "0(s0)\nbne t0, t1, loop\n"
                            "sb t0, 3(s1)\nlw a0, 0(s1)\naddi a0, a0, 7\nli a7, 93\necall\n"));
    assert_int_equal(cw_step(model, 100000), CW_HALTED);
    assert_int_equal(first.cells[0], 5000);
    assert_int_equal(second.cells[3], 5000 & 0xFF);
    assert_int_equal(first.bits, 32);
    assert_int_equal(second.bits, 8);
    assert_int_equal(cw_exit_status(model), 7);
    assert_false(cw_set(model, "zero", 1));
    assert_int_equal(must_get(model, "zero"), 0);
    cw_free(model);
}

static void test_console_and_files(void **state) {
    (void)state;
    World world = {.input = "hi"};
    CwModel *model = cw_new();
    cw_set_console(model, (CwConsole){get_byte, put_bytes, &world});
    assert_true(cw_describe(model, "examples/wren/wren.isa") &&
                cw_assemble(model, "in\nout\nin\nout\nin\nhalt\n"));
    assert_int_equal(cw_step(model, 100), CW_HALTED);
    assert_int_equal(cw_exit_status(model), 0xFF);
    assert_true(cw_describe(model, "abcore16") && cw_load(model, "examples/ssl/primes.ssl"));
    while (strlen(world.output) < strlen("hi2\n3\n"))
        assert_int_equal(cw_step(model, 1), CW_RUNNING);
    assert_string_equal(world.output, "hi2\n3\n");
    cw_free(model);
}

static void test_reset_and_names(void **state) {
    (void)state;
    CwModel *model = cw_new();
    uint64_t cell = 0;
    assert_null(cw_register_name(model, 0));
    assert_true(cw_describe(model, "starter/starter.isa") &&
                cw_assemble(model, "li r1, 9\nst r1, [r1]\nhalt\n"));
    char names[64] = "";
    for (size_t i = 0; cw_register_name(model, i); i++)
        memcpy(names + strlen(names), cw_register_name(model, i),
               strlen(cw_register_name(model, i)));
    assert_string_equal(names, "R0R1R2R3PCSPZC");
    assert_string_equal(cw_disassemble(model, 2), "st R1, [R1]");
    assert_string_equal(cw_disassemble(model, 256), "?");
    for (int run = 0; run < 2; run++) {
        assert_true(cw_read(model, NULL, 9, &cell));
        assert_int_equal(cell + must_get(model, "R1") + cw_cycles(model), 0);
        assert_int_equal(cw_step(model, 9), CW_HALTED);
        assert_int_equal(cw_step(model, 9), CW_HALTED);
        assert_int_equal(cw_instructions(model), 3);
        assert_true(cw_reset(model));
    }
    cw_free(model);
}

// A bench for random instructions stores each just before it runs.
static void test_code_written_while_running(void **state) {
    (void)state;
    CwModel *model = cw_new();
    assert_true(cw_describe(model, "6502") && cw_assemble(model, ""));
    for (uint64_t i = 0; i < 2000; i++) {
        assert_true(cw_write(model, NULL, 0x300, 0xA9) && cw_write(model, NULL, 0x301, i / 500) &&
                    cw_set(model, "PC", 0x300));
        assert_int_equal(cw_step(model, 1), CW_RUNNING);
        assert_int_equal(must_get(model, "A"), i / 500);
    }
    cw_free(model);
}

static void test_a_failure_changes_nothing(void **state) {
    (void)state;
    World world = {0};
    CwModel *model = cw_new();
    assert_true(cw_describe(model, "6502") &&
                cw_attach(model, NULL, 0xD000, 1, (CwDevice){NULL, write_cell, &world}) &&
                cw_assemble(model, "ldx #7\nstx $D000\nbrk\n"));
    cw_step(model, 1);
    assert_false(cw_describe(model, "none.isa") || cw_assemble(model, "nonsense") ||
                 cw_attach(model, "rom", 0, 1, (CwDevice){0}) || cw_set(model, "X", 256));
    assert_int_equal(cw_step(model, 9), CW_HALTED);
    assert_int_equal(world.cells[0], 7);
    cw_free(model);
}

static void test_what_needs_other_stages(void **state) {
    (void)state;
    CwModel *model = cw_new();
    assert_true(cw_describe(model, "examples/fir/fir.isa") &&
                cw_load(model, "examples/fir/filter.ssl"));
    assert_int_equal(cw_step(model, 100000), CW_HALTED);
    assert_true(cw_describe(model, "acheron") &&
                cw_load(model, "tests/vectors/acheron/t13_native.s"));
    cw_free(model);
}

#define EXPECT_REFUSAL(model, call, message)                                                       \
    (assert_false(call), expect_within(#call, cw_error(model), message))

static void test_refusals(void **state) {
    (void)state;
    CwModel *m = cw_new();
    uint64_t value;
    EXPECT_REFUSAL(m, cw_assemble(m, "nop"), "no machine yet");
    EXPECT_REFUSAL(m, cw_describe(m, "z80"), "no bundled machine is named `z80`");
    EXPECT_REFUSAL(m, cw_describe(m, "none.isa"), "cannot read `none.isa`");
    assert_true(cw_describe(m, "6502"));
    EXPECT_REFUSAL(m, cw_step(m, 1) != CW_FAULTED, "no program yet");
    EXPECT_REFUSAL(m, cw_attach(m, "rom", 0, 1, (CwDevice){0}), "`rom`");
    EXPECT_REFUSAL(m, cw_attach(m, "ram[0]\nregister", 0, 1, (CwDevice){0}), "only letters");
    EXPECT_REFUSAL(m, cw_assemble(m, "nop\nlad #1\n"), "<source>.s:2:1: error");
    EXPECT_REFUSAL(m, cw_load(m, "examples/c/hello.c"), "starts no compiler");
    assert_true(cw_assemble(m, "nop\n.byte 2\n"));
    EXPECT_REFUSAL(m, cw_get(m, "Q", &value), "no register `Q`");
    EXPECT_REFUSAL(m, cw_set(m, "A", 256), "does not fit");
    EXPECT_REFUSAL(m, cw_read(m, NULL, 0x10000, &value), "outside `ram`");
    EXPECT_REFUSAL(m, cw_write(m, NULL, 0, 256), "does not fit a cell");
    EXPECT_REFUSAL(m, cw_step(m, 2) != CW_FAULTED, "illegal_instruction");
    cw_free(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_steps_and_state),
        cmocka_unit_test(test_devices),
        cmocka_unit_test(test_console_and_files),
        cmocka_unit_test(test_reset_and_names),
        cmocka_unit_test(test_code_written_while_running),
        cmocka_unit_test(test_a_failure_changes_nothing),
        cmocka_unit_test(test_what_needs_other_stages),
        cmocka_unit_test(test_refusals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
