// Legalisation keeps a program's meaning and its own promises, on machines of every ability.
#include "ir/legal/legal.h"
#include "ir/ssa/builder.h"
#include "ir/ssa/text.h"
#include "ssa_interpreter.h"
#include "ssa_machines.h"
#include "ssa_random.h"
#include "support.h"

static const char *written(Arena *arena, const SsaModule *module) {
    Writer text = writer_in_memory(arena);
    ssa_write_module(&text, module, NULL);
    return writer_string(&text);
}

static void test_random_programs(void **state) {
    Workspace *w = *state;
    for (int seed = 0; seed < test_rounds(60); seed++) {
        Arena *arena = arena_child(w->arena);
        const char *name = arena_printf(arena, "seed %d", seed);
        RandomSsaOptions options = {seed % 5 ? 8 : 16, seed % 2 ? 32 : 16,
                                    seed % 6 == 3 ? 128 : 64};
        Traits traits = random_traits((uint64_t)seed, options.cell_bits,
                                      options.address_bits << (seed % 7 == 0));
        options.word_bits = traits.word_bits;
        InterpreterOptions machine = {traits.word_bits, traits.is_big_endian};
        SsaModule *module = random_ssa(arena, (uint64_t)seed, options);
        module->goal = seed % 4 == 1 ? SSA_FOR_SIZE : SSA_FOR_SPEED;
        const char *expected = interpret_ssa(arena, module, machine).output;
        if (!traits.is_big_endian)
            ssa_narrow(module, IR_MAX_BITS);
        ssa_legalize(module, &traits);
        expect_legal(arena, name, module, &traits);
        expect_equal(name, interpret_ssa(arena, module, machine).output, expected);

        if (traits.word_bits == options.address_bits) { // as a text's addresses must be
            SsaModule *copy = ssa_new_module(arena, 0, 0);
            ssa_read(copy, &w->diags, name, text_of(written(arena, module)));
            expect_equal(name, take_messages(w), "");
            expect_equal(name, interpret_ssa(arena, copy, machine).output, expected);
        }
        arena_free(arena);
    }
}

// Prints `op` of each edge value, which comes through memory, and the constant.
static SsaModule *by_constant(Arena *arena, IrOp op, int bits, uint64_t constant) {
    SsaModule *module = ssa_new_module(arena, 8, 32);
    SsaFunction *function =
        ssa_define_function(module, module->entry = ssa_symbol(module, "start", SSA_PRIVATE));
    SsaBuilder b = {function, ssa_new_block(function)};
    SsaValue *cell = ssa_slot_address(function, 32, ssa_new_slot(function, 4, 4), 0);
    SsaAccess access = {bits, .alignment = 4};
    uint64_t top = bit_mask(bits), half = top / 2;
    uint64_t last = top - top % constant, last_signed = half - half % constant;
    uint64_t edges[] = {
        0,    1,        constant - 1, constant,        -constant,        top,          half,
        last, last - 1, last_signed,  last_signed - 1, -last_signed + 1, -last_signed, half + 1};
    for (size_t i = 0; i < COUNT(edges) - (constant == top); i++) {
        ssa_store(&b, ssa_constant(function, bits, edges[i]), cell, access);
        SsaValue *result = ssa_with_constant(&b, op, ssa_load(&b, bits, cell, access), constant);
        ssa_add(&b, SSA_HOST, 0, result, NULL)->service = IR_PRINT_UNSIGNED;
    }
    ssa_add(&b, SSA_HALT, 0, ssa_constant(function, 8, 0), NULL);
    return module;
}

static void test_constant_factors_and_divisors(void **state) {
    static const IrOp ops[] = {IR_MUL, IR_UDIV, IR_SDIV, IR_UREM, IR_SREM};
    Workspace *w = *state;
    Traits traits = {32, 8, .access_widths = UINT64_MAX, .served_bits = {32}};
    for (IrOp op = IR_NOT; op < IR_OP_COUNT; op++)
        traits.costs[op] = op >= IR_UDIV && op <= IR_SREM ? 0 : op == IR_MUL ? 30 : 1;
    uint64_t seed = 1;
    for (int round = 0; round < test_rounds(600); round++) {
        Arena *arena = arena_child(w->arena);
        int bits = 8 << round % 3;
        uint64_t constant = random_next(&seed) >> (32 + random_next(&seed) % 32);
        constant = MAX((round % 4 ? constant : -constant) & bit_mask(bits), 1);
        SsaModule *module = by_constant(arena, ops[round % COUNT(ops)], bits, constant);
        const char *expected = interpret_ssa(arena, module, (InterpreterOptions){0}).output;
        expect_within("the program", expected, "halt 0");
        ssa_legalize(module, &traits);
        expect_equal(written(arena, module),
                     interpret_ssa(arena, module, (InterpreterOptions){0}).output, expected);
        arena_free(arena);
    }
}

// Whatever is done to a file, it is read or refused; and what is read can be legalised.
static void test_damaged_text(void **state) {
    Workspace *w = *state;
    Traits traits = random_traits(3, 8, 32);
    const char *text =
        written(w->arena, random_ssa(w->arena, 5, (RandomSsaOptions){8, 32, 64, .size = 2}));
    uint64_t seed = 1;
    int refused = 0;
    for (int round = 0; round < test_rounds(150); round++) {
        Arena *arena = arena_child(w->arena);
        char *damaged = text_copy(arena, text_of(text));
        damaged[random_next(&seed) % strlen(text)] = "0123456789 \nb%:"[random_next(&seed) % 15];
        SsaModule *module = ssa_new_module(arena, 8, 32);
        if (ssa_read(module, &w->diags, "damaged", text_of(damaged))) {
            ssa_legalize(module, &traits);
        } else {
            expect_within(damaged, take_messages(w), ": ");
            assert_string_equal(LAST(w->sources.files)->text.start, damaged);
            refused++;
        }
        arena_free(arena);
    }
    assert_true(refused > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_random_programs),
        WORKSPACE_TEST(test_constant_factors_and_divisors),
        WORKSPACE_TEST(test_damaged_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
