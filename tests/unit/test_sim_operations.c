// Both engines give each operation of the IR its meaning, at every width, alone and in
// random semantics. The semantics are put straight into a machine, past the loader.
#include <inttypes.h>

#include "sim_support.h"

enum { CASES = 24, FORMS = 16 };

static const int widths[] = {1, 2, 7, 8, 9, 12, 16, 17, 31, 32, 33, 47, 63, 64};

static IrStmt assignment(const IrVar *var, const IrExpr *value) {
    return (IrStmt){IR_ASSIGN, .var = var, .value = value};
}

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
    semantics->body.items[0] =
        assignment(var_named(machine, "Y"), ir_resize(arena, result, 64, false));

    const Program *program = program_of_cells(arena, machine, (uint64_t[]){0, 1, 2}, 3);
    for (Way way = INTERPRETED; way <= TRANSLATED; way++) {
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

typedef struct {
    Arena *arena;
    const Machine *machine;
    uint64_t seed;
    IrFunction *function;
    IrVars variables; // that can be read here
} Inventor;

static uint64_t roll(Inventor *v, uint64_t limit) {
    return random_below(&v->seed, limit);
}

static int any_width(Inventor *v) {
    return roll(v, 2) ? 8 << roll(v, 4) : widths[roll(v, COUNT(widths))];
}

static const IrExpr *invent_expr(Inventor *v, int bits, int depth);

static const IrArray *any_memory(Inventor *v) {
    return &v->machine->memories.items[1 + roll(v, v->machine->memories.count - 1)]->cells;
}

static int any_access_bits(Inventor *v, const IrArray *memory) {
    return memory->bits * (1 + (int)roll(v, (uint64_t)(64 / memory->bits)));
}

static const IrExpr *invent_test(Inventor *v, int depth) {
    int bits = any_width(v);
    const IrExpr *a = invent_expr(v, bits, depth);
    return ir_binary(v->arena, IR_EQ + (int)roll(v, IR_SELECT - IR_EQ), a,
                     invent_expr(v, bits, depth));
}

static const IrExpr *invent_operation(Inventor *v, int bits, int depth) {
    static const IrOp common[] = {IR_ADD, IR_SUB, IR_AND, IR_OR, IR_XOR, IR_SHL, IR_LSHR};
    IrOp op =
        roll(v, 3) ? common[roll(v, COUNT(common))] : (IrOp)(IR_ADD + roll(v, IR_EQ - IR_ADD));
    const IrExpr *a = invent_expr(v, bits, depth);
    return ir_binary(v->arena, op, a,
                     invent_expr(v, op >= IR_SHL ? 1 + (int)roll(v, 7) : bits, depth));
}

static const IrExpr *invent_rotation(Inventor *v, int bits, int depth) {
    const IrExpr *a = invent_expr(v, bits, depth);
    uint64_t count = roll(v, (uint64_t)bits);
    return ir_binary(
        v->arena, IR_OR, ir_binary(v->arena, IR_SHL, a, ir_const(v->arena, 8, count)),
        ir_binary(v->arena, IR_LSHR, a, ir_const(v->arena, 8, (uint64_t)bits - count)));
}

static const IrExpr *invent_expr(Inventor *v, int bits, int depth) {
    Arena *arena = v->arena;
    const IrExpr *e = NULL;
    switch (roll(v, depth ? 14 : 3)) {
    case 0: return ir_const(arena, bits, random_value(&v->seed, bits));
    case 1:
    case 2: e = ir_var(arena, v->variables.items[roll(v, v->variables.count)]); break;
    case 3: e = invent_test(v, depth - 1); break;
    case 4: e = invent_expr(v, any_width(v), depth - 1); break;
    case 5: return ir_unary(arena, roll(v, 2) ? IR_NOT : IR_NEG, invent_expr(v, bits, depth - 1));
    case 6: {
        const IrExpr *test = invent_expr(v, 1, depth - 1), *yes = invent_expr(v, bits, depth - 1);
        return ir_select(arena, test, yes, invent_expr(v, bits, depth - 1));
    }
    case 7: {
        const IrArray *memory = any_memory(v);
        int access_bits = any_access_bits(v, memory);
        e = ir_load(arena, memory, access_bits, invent_expr(v, 5, depth - 1));
        break;
    }
    case 8: return invent_rotation(v, bits, depth - 1);
    default: return invent_operation(v, bits, depth - 1);
    }
    return ir_resize(arena, e, bits, roll(v, 4) == 0);
}

static IrBody invent_body(Inventor *v, int depth);

static IrStmt invent_statement(Inventor *v, int depth) {
    const Machine *machine = v->machine;
    switch (roll(v, depth ? 12 : 10)) {
    case 0: {
        const IrArray *memory = any_memory(v);
        const IrExpr *value = invent_expr(v, any_access_bits(v, memory), 2);
        return (IrStmt){IR_STORE, .value = value, .array = memory,
                        .subscript = invent_expr(v, 5, 1)};
    }
    case 1: {
        const IrExpr *value = invent_expr(v, any_width(v), 2);
        PUSH(v->arena, v->variables, ir_add_local(v->arena, v->function, "t", value->bits));
        return assignment(LAST(v->variables), value);
    }
    case 2:
        if (roll(v, 2) && depth < 2)
            return assignment(&machine->pc->var, invent_expr(v, machine->pc_bits, 1));
        return (IrStmt){IR_HOST, .value = invent_expr(v, 8, 1), .service = IR_PUT_BYTE};
    case 10:
    case 11: {
        IrStmt choice = {IR_IF, .is_rare = !roll(v, 4), .value = invent_expr(v, 1, 2)};
        choice.body = invent_body(v, depth - 1);
        choice.otherwise = roll(v, 2) ? invent_body(v, depth - 1) : (IrBody){0};
        return choice;
    }
    default: {
        const IrVar *var = v->variables.items[roll(v, v->variables.count)];
        return assignment(var, invent_expr(v, var->bits, (int)roll(v, 4)));
    }
    }
}

static IrBody invent_body(Inventor *v, int depth) {
    IrBody body = {0};
    size_t visible = v->variables.count;
    for (uint64_t count = 1 + roll(v, 2 + (uint64_t)depth); count--;) {
        IrStmt statement = invent_statement(v, depth);
        if (statement.kind != IR_HOST || !roll(v, 4))
            ir_append(v->arena, &body, statement);
    }
    v->variables.count = visible;
    return body;
}

static const Machine *blank_machine(Workspace *w) {
    Writer text = writer_in_memory(w->arena);
    write_string(&text,
                 "machine blank\n memory code: 64 cells of 4 bits\n"
                 "memory a: 32 cells of 8 bits\n memory b: 32 cells of 8 bits, big endian\n"
                 "memory c: 32 cells of 16 bits\n memory d: 32 cells of 9 bits, mixed endian\n"
                 "register PC: 6, program counter\n flag F, G, H\n register B[3]: 8\n"
                 "register W[3]: 16\n register D[3]: 32\n register Q[2]: 64\n"
                 "register T: 12\n register U: 33\n");
    for (int i = 0; i < FORMS; i++)
        write_format(&text, "instruction \"op%d\" = 0x%X {}\n", i, i);
    return must_load(w, writer_string(&text));
}

static void test_random_semantics(void **state) {
    Workspace *w = *state;
    const Machine *machine = blank_machine(w);
    for (int round = 0; round < test_rounds(60); round++) {
        Inventor v = {arena_child(w->arena), machine, (uint64_t)round};
        EACH (reg, machine->registers)
            if (*reg != machine->pc && !(*reg)->is_hidden)
                PUSH(v.arena, v.variables, &(*reg)->var);
        EACH (form, machine->forms) {
            v.function = (IrFunction *)(*form)->semantics;
            v.function->locals = (IrVars){0};
            v.function->body = invent_body(&v, 2);
        }
        uint64_t cells[64];
        for (size_t i = 0; i < COUNT(cells); i++)
            cells[i] = roll(&v, FORMS);
        const Program *program = program_of_cells(v.arena, machine, cells, COUNT(cells));
        assert_true(expect_same_in_all_ways(w, machine, program, (uint64_t)round, 2000) >= 2000);
        arena_free(v.arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_each_operation),
        WORKSPACE_TEST(test_random_semantics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
