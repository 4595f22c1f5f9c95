// Random semantics, put straight into a machine, mean the same to both engines as to a
// plain walk over their IR.
#include "sim_support.h"

enum { FORMS = 16, CODE_CELLS = 64, DATA_CELLS = 32, MAX_VARIABLES = 256, STEPS = 2000 };

static IrStmt assignment(const IrVar *var, const IrExpr *value) {
    return (IrStmt){IR_ASSIGN, .var = var, .value = value};
}

typedef struct {
    Arena *arena;
    const Machine *machine;
    uint64_t seed;
    IrFunction *function;
    IrVars variables; // that can be read here
    int blocks;       // that enclose this place; each has its depth as its label
} Inventor;

static uint64_t roll(Inventor *v, uint64_t limit) {
    return random_below(&v->seed, limit);
}

static int any_width(Inventor *v) {
    return roll(v, 2) ? 8 << roll(v, 4) : 1 + (int)roll(v, IR_MAX_BITS);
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
    switch (roll(v, depth ? 13 : 10)) {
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
    case 3:
        if (v->blocks && depth < 2)
            return (IrStmt){IR_BREAK, .label = (int)roll(v, (uint64_t)v->blocks)};
        return invent_statement(v, depth);
    case 12: {
        IrStmt block = {IR_BLOCK, .label = v->blocks++};
        block.body = invent_body(v, depth - (int)roll(v, 2));
        v->blocks--;
        return block;
    }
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

typedef struct {
    uint64_t registers[MAX_VARIABLES], locals[MAX_VARIABLES], cells[MAX_MEMORIES][DATA_CELLS];
} Model;

static uint64_t *variable_in(Model *m, const IrVar *var) {
    assert_in_range(var->index, 0, MAX_VARIABLES - 1);
    return var->storage == IR_GLOBAL ? &m->registers[var->index] : &m->locals[var->index];
}

static uint64_t *cell_in(Model *m, const IrArray *memory, uint64_t address, int offset) {
    return &m->cells[memory->index][(address + (uint64_t)offset) % DATA_CELLS];
}

static uint64_t value_of(Model *m, const IrExpr *e) {
    uint64_t operands[3] = {0}, loaded = 0;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        operands[i] = value_of(m, e->operands[i]);
    switch (e->op) {
    case IR_CONST: return e->value;
    case IR_VAR: return *variable_in(m, e->var);
    case IR_SELECT: return operands[operands[0] ? 1 : 2];
    case IR_LOAD:
        for (int i = 0, count = e->bits / e->array->bits; i < count; i++)
            loaded |= *cell_in(m, e->array, operands[0], i)
                      << part_at(e->array->order, i, count) * e->array->bits;
        return loaded;
    default: return ir_apply(e->op, e->bits, e->operands[0]->bits, operands[0], operands[1]);
    }
}

static void store(Model *m, const IrArray *memory, uint64_t address, int bits, uint64_t value) {
    for (int i = 0, count = bits / memory->bits; i < count; i++)
        *cell_in(m, memory, address, i) =
            value >> part_at(memory->order, i, count) * memory->bits & bit_mask(memory->bits);
}

// Returns the label that a `break` goes to, or -1.
static int walk(Model *m, const IrBody *body) {
    EACH (s, *body) {
        uint64_t value = s->value ? value_of(m, s->value) : 0;
        int label = -1;
        switch (s->kind) {
        case IR_ASSIGN: *variable_in(m, s->var) = value; break;
        case IR_STORE:
            if (s->value)
                store(m, s->array, value_of(m, s->subscript), s->value->bits, value);
            break;
        case IR_IF: label = walk(m, value ? &s->body : &s->otherwise); break;
        case IR_BLOCK: label = walk(m, &s->body); break;
        case IR_BREAK: return s->label;
        default: break;
        }
        if (label >= 0 && (s->kind != IR_BLOCK || label != s->label))
            return label;
    }
    return -1;
}

static void expect_as_walked(Workspace *w, const Machine *machine, const Program *program,
                             uint64_t seed) {
    Sim *sim = start_run(w, machine, program, INTERPRETED, "", NULL)->sim;
    Model *m = NEW(w->arena, Model);
    EACH (reg, machine->registers)
        sim_set_register(sim, *reg,
                         *variable_in(m, &(*reg)->var) = random_value(&seed, (*reg)->var.bits));
    uint64_t *pc = variable_in(m, &machine->pc->var);
    for (int step = 0; step < 200; step++) {
        const Form *form = machine->forms.items[sim_cell(sim, machine->code, *pc)];
        *pc = (*pc + 1) % CODE_CELLS;
        walk(m, &form->semantics->body);
        *variable_in(m, &machine->clock->var) += form->cycles;
        sim_run(sim, 1);
        EACH (reg, machine->registers)
            assert_int_equal(sim_register(sim, *reg), *variable_in(m, &(*reg)->var));
    }
    for (size_t i = 1; i < machine->memories.count; i++)
        for (uint64_t at = 0; at < DATA_CELLS; at++)
            assert_int_equal(sim_cell(sim, machine->memories.items[i], at), m->cells[i][at]);
    sim_free(sim);
}

static void test_random_semantics(void **state) {
    Workspace *w = *state;
    const Machine *machine = blank_machine(w);
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(60); seed++) {
        Inventor v = {arena_child(w->arena), machine, seed};
        EACH (reg, machine->registers)
            if (*reg != machine->pc && !(*reg)->is_hidden)
                PUSH(v.arena, v.variables, &(*reg)->var);
        EACH (form, machine->forms) {
            v.function = (IrFunction *)(*form)->semantics;
            v.function->locals = (IrVars){0};
            v.function->body = invent_body(&v, 2);
        }
        const Program *program = random_image(v.arena, machine, CODE_CELLS, seed);
        expect_as_walked(w, machine, program, seed);
        assert_true(expect_same_in_all_ways(w, machine, program, seed, STEPS) >= STEPS);
        arena_free(v.arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {WORKSPACE_TEST(test_random_semantics)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
