// Random programs give the same state on both engines, at random step limits.
#include "sim_support.h"

enum { STEPS = 4000, MAX_INSTRUCTIONS = 60 };

static void expect_rounds_agree(Workspace *w, const char *name, size_t count, int quick_rounds) {
    const Machine *machine = load_test_machine(w, name);
    uint64_t rounds = (uint64_t)test_rounds(quick_rounds), instructions = 0;
    for (uint64_t seed = 0; seed < rounds; seed++)
        instructions += expect_same_in_all_ways(
            w, machine, random_image(w->arena, machine, count, seed), seed, STEPS);
    assert_true(instructions > rounds * STEPS / 4); // or the test shows little
}

static void expect_random_images_agree(Workspace *w, const char *name, size_t count) {
    expect_rounds_agree(w, name, count, 16);
}

static void test_code_among_data(void **state) {
    expect_random_images_agree(*state, "patchwork", 512);
}

static void test_odd_cells_and_skips(void **state) {
    expect_random_images_agree(*state, "twelve", 200);
}

static void test_register_files_and_loops(void **state) {
    expect_random_images_agree(*state, "stacker", 256);
}

static void test_delay_slots_and_large_memory(void **state) {
    expect_random_images_agree(*state, "slotted", 512);
}

static void test_fetch_through_a_view(void **state) {
    expect_random_images_agree(*state, "banked", 256);
}

static void test_data_behind_a_page_table(void **state) {
    expect_random_images_agree(*state, "paged", 256);
}

static void test_short_instructions_at_many_widths(void **state) {
    expect_random_images_agree(*state, "brisk", 256);
}

static void test_alarms_and_interrupts(void **state) {
    expect_rounds_agree(*state, "wired", 256, 3);
}

// Jumps go to the start of an instruction, and most addresses are valid.
static Wide random_operand(uint64_t *seed, const Field *field, const uint64_t *starts, int count) {
    if (field->is_target)
        return starts[random_below(seed, (uint64_t)count)];
    int bits = random_below(seed, 8) ? MIN(field->bits, 9) : field->bits;
    for (Wide value = 0;;)
        if (field_recover(field, random_value(seed, bits), (Position){0}, &value))
            return value;
}

static const Form *random_form(uint64_t *seed, const Machine *machine) {
    static const char *const deadly[] = {"HALT",   "RET",    "POP", "MOVTOSP",
                                         "LOADFR", "STORFR", "INP"};
    const Form *form = machine->forms.items[random_below(seed, machine->forms.count)];
    for (size_t i = 0; i < COUNT(deadly); i++)
        if (strcmp(form->mnemonic, deadly[i]) == 0 && random_below(seed, 6))
            return random_form(seed, machine);
    return form;
}

static const Program *random_sequence(Arena *arena, const Machine *machine, uint64_t seed) {
    const Form *forms[MAX_INSTRUCTIONS];
    uint64_t starts[MAX_INSTRUCTIONS + 1] = {0};
    int count = 2 + (int)random_below(&seed, MAX_INSTRUCTIONS - 1);
    for (int i = 0; i < count; i++) {
        do
            forms[i] = random_form(&seed, machine);
        while (i == count - 1 && strcmp(forms[i]->mnemonic, "JMP") != 0);
        starts[i + 1] = starts[i] + (uint64_t)forms[i]->length;
    }
    uint64_t *cells = NEW_ARRAY(arena, uint64_t, starts[count]);
    for (int i = 0; i < count; i++) {
        Instruction instruction = {forms[i]};
        for (size_t j = 0; j < forms[i]->fields.count; j++)
            instruction.operands[j] =
                random_operand(&seed, &forms[i]->fields.items[j], starts, count);
        Position at = {starts[i], starts[i + 1]};
        assert_int_equal(instruction_encode(&instruction, at, cells + starts[i]).fit, FIT_OK);
    }
    return program_of_cells(arena, machine, cells, starts[count]);
}

static void expect_sequences_agree(Workspace *w, const char *description, int quick_rounds) {
    const Machine *machine = must_load(w, description);
    uint64_t rounds = (uint64_t)test_rounds(quick_rounds), instructions = 0;
    for (uint64_t seed = 0; seed < rounds; seed++)
        instructions += expect_same_in_all_ways(
            w, machine, random_sequence(w->arena, machine, seed), seed, STEPS);
    assert_true(instructions > rounds * STEPS / 4);
}

static void test_abcore16_sequences(void **state) {
    expect_sequences_agree(*state, "abcore16", 40);
}

static void test_later_abcore16_sequences(void **state) {
    expect_sequences_agree(*state,
                           "machine b extends abcore16b\nremove \"RETI\", convention\n"
                           "alarm ask { board.IRR = 1; board.IMR = 1; board.update() }\n"
                           "on reset { ask = 1000 }",
                           8);
    expect_sequences_agree(*state,
                           "machine board extends abcore16-fpga\n"
                           "on reset { bus.u16[0x180C] = 400; bus.u16[0x1808] = 7 }\n"
                           "on step { if here == 0 { bus.u16[0x1806] = 0 } }",
                           8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_abcore16_sequences),
        WORKSPACE_TEST(test_code_among_data),
        WORKSPACE_TEST(test_odd_cells_and_skips),
        WORKSPACE_TEST(test_register_files_and_loops),
        WORKSPACE_TEST(test_delay_slots_and_large_memory),
        WORKSPACE_TEST(test_short_instructions_at_many_widths),
        WORKSPACE_TEST(test_alarms_and_interrupts),
        WORKSPACE_TEST(test_later_abcore16_sequences),
        WORKSPACE_TEST(test_fetch_through_a_view),
        WORKSPACE_TEST(test_data_behind_a_page_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
