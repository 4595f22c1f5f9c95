// Both engines give each operation of the IR its meaning, at every width. The
// semantics are put straight into a machine, past the loader.
#include <inttypes.h>

#include "sim_support.h"

enum { CASES = 24 };

static const int widths[] = {1, 2, 7, 8, 9, 12, 16, 17, 31, 32, 33, 47, 63, 64};

// An operation as it stands, which the builders might fold away.
static const IrExpr *unfolded(Arena *arena, IrOp op, int bits, const IrExpr *a, const IrExpr *b) {
    return CLONE(arena, IrExpr, .op = op, .bits = ir_ops[op].is_test ? 1 : bits,
                 .operands = {a, ir_ops[op].operand_count == 2 ? b : NULL});
}

static const IrVar *var_named(const Machine *machine, const char *name) {
    return &machine_find_register(machine, text_of(name))->var;
}

typedef struct {
    IrOp op;
    int bits, operand_bits;
    int constant; // which operand is one; -1: neither
} Trial;

static void expect_meaning(Workspace *w, const Machine *machine, Trial t, uint64_t *seed) {
    Arena *arena = w->arena;
    const Memory *data = machine->memories.items[1];
    uint64_t inputs[CASES][2], constant = random_value(seed, t.operand_bits);
    bool is_shift = t.op >= IR_SHL && t.op <= IR_ASHR;
    for (int i = 0; i < 2 * CASES; i++) {
        bool is_count = is_shift && i % 2 && random_below(seed, 4);
        uint64_t value = is_count ? random_below(seed, 70) & bit_mask(t.operand_bits)
                                  : random_value(seed, t.operand_bits);
        constant = i == t.constant ? value : constant;
        inputs[i / 2][i % 2] = i % 2 == t.constant ? constant : value;
    }
    const IrExpr *operands[2];
    for (int i = 0; i < 2; i++)
        operands[i] = i == t.constant
                          ? ir_const(arena, t.operand_bits, constant)
                          : ir_resize(arena, ir_var(arena, var_named(machine, i ? "B" : "A")),
                                      t.operand_bits, false);
    const IrExpr *result = unfolded(arena, t.op, t.bits, operands[0], operands[1]);
    IrFunction *semantics = (IrFunction *)machine->forms.items[1]->semantics;
    semantics->body.items[0].value = ir_resize(arena, result, 64, false);

    const Program *program = program_of_cells(arena, machine, (uint64_t[]){0, 1, 2}, 3);
    static const Way ways[] = {INTERPRETED, TRANSLATED, TRANSLATED_HASTILY};
    for (size_t n = 0; n < COUNT(ways); n++) {
        Way way = ways[n];
        Sim *sim = start_run(w, machine, program, way, "", NULL)->sim;
        for (int i = 0; i < 2 * CASES; i++)
            sim_set_cell(sim, data, (uint64_t)i, inputs[i / 2][i % 2]);
        assert_int_equal(sim_run(sim, NO_STEP_LIMIT).reason, STOP_HALT);
        for (int i = 0; i < CASES; i++) {
            uint64_t a = inputs[i][0], b = inputs[i][1],
                     actual = sim_cell(sim, data, 2 * (uint64_t)i);
            if (actual != ir_apply(t.op, result->bits, t.operand_bits, a, b))
                fail_msg("way %d: %s at %d bits of 0x%" PRIX64 " and 0x%" PRIX64
                         " is not 0x%" PRIX64,
                         way, ir_ops[t.op].name, t.operand_bits, a, b, actual);
        }
        sim_free(sim);
    }
}

static void test_each_operation(void **state) {
    Workspace *w = *state;
    const Machine *machine = must_load(
        w, "machine m\n memory code: 4 cells of 8 bits\n memory data: 256 cells of 64 bits\n"
           "register PC: 2, program counter\n register A, B, Y: 64\n register I: 8\n"
           "instruction \"get\" = 0x00 { A = data[I]; B = data[I + 1] }\n"
           "instruction \"work\" = 0x01 { Y = A }\n"
           "instruction \"put\" = 0x02 { data[I] = Y; I += 2; if I == 48 { halt }; PC = 0 }\n");
    uint64_t seed = 1;
    for (int round = 0; round < test_rounds(1); round++) {
        for (IrOp op = IR_NOT; op < IR_SELECT; op++) {
            for (size_t i = 0; i < COUNT(widths); i++) {
                int bits = widths[i];
                for (size_t j = 0; op >= IR_ZEXT && op <= IR_TRUNC && j < COUNT(widths); j++)
                    if (op == IR_TRUNC ? j > i : j < i)
                        expect_meaning(w, machine, (Trial){op, bits, widths[j], -1}, &seed);
                for (int k = -1; (op < IR_ZEXT || op > IR_TRUNC) && k < ir_ops[op].operand_count;
                     k++)
                    expect_meaning(w, machine, (Trial){op, bits, bits, k}, &seed);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_each_operation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
