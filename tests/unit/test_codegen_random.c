// Random programs in the SSA form print the same on a simulated machine as in the interpreter,
// whatever the convention.
#include "asm/asm.h"
#include "codegen/codegen.h"
#include "isa/convention.h"
#include "link/link.h"
#include "sim_support.h"
#include "ssa_interpreter.h"
#include "ssa_random.h"

enum { MOST_STEPS = 200000000 };

static const char *run_compiled(Workspace *w, const Machine *machine, const Machine *known,
                                SsaModule *module) {
    CodegenOptions options = {.is_first = true, .origin = machine->sections.items->address};
    AsmInput input = {.code = codegen(w->arena, &w->diags, known, module, &options)};
    const Object *object =
        input.code ? assemble(w->arena, &w->diags, machine, &input, 1, &(AsmOptions){0}) : NULL;
    if (!object)
        return take_messages(w);
    Run *run = start_run(w, machine, link_program(w->arena, &w->diags, machine, object),
                         INTERPRETED, "", NULL);
    Stop stop = sim_run(run->sim, MOST_STEPS);
    write_string(&run->output, stop_name(stop));
    sim_free(run->sim);
    return writer_string(&run->output);
}

// False if the program does not fit, or needs what the compiler does not know the machine to have.
static bool try_seed(Workspace *w, const Machine *machine, const Machine *known, int seed) {
    const IrArray *memory = &machine->convention->memory->cells;
    int word = machine->convention->registers.items[0]->var.bits;
    RandomSsaOptions options = {memory->bits, word, seed % 4 ? word : 2 * word,
                                .size = 2 + seed % 5};
    SsaModule *module = random_ssa(w->arena, (uint64_t)seed, options);
    module->goal = (SsaGoal)(seed % 3);
    const char *printed = interpret_ssa(w->arena, module, (InterpreterOptions){word}).output;
    const char *output = run_compiled(w, machine, known, module);
    if (strstr(output, "the program needs") || strstr(output, "stack_overflow") ||
        (known != machine && strstr(output, "needs an instruction")))
        return false;
    // Not every machine halts with a status.
    expect_equal(arena_printf(w->arena, "%s, seed %d", machine->name, seed), output,
                 arena_printf(w->arena, "%.*s", (int)(strrchr(printed, ' ') - printed), printed));
    return true;
}

static void try_machine(Workspace *w, const Machine *machine, int first_seed) {
    int rounds = test_rounds(8), fitting = 0;
    Arena *outer = w->arena;
    for (int seed = first_seed; seed < first_seed + rounds; seed++) {
        w->arena = arena_child(outer);
        fitting += try_seed(w, machine, machine, seed);
        arena_free(w->arena);
        w->arena = outer;
    }
    assert_true(fitting > rounds / 2);
}

// The same machine, but the compiler does not learn what some of its forms do.
static const Machine *with_forms_hidden(Arena *arena, const Machine *machine, uint64_t seed) {
    Machine *less = arena_copy(arena, machine, sizeof *machine);
    less->forms.items = arena_copy(arena, less->forms.items, less->forms.count * sizeof(Form *));
    uint64_t rarity = 5 + seed / 8 % 10;
    EACH (form, less->forms) {
        Form *hidden = arena_copy(arena, *form, sizeof **form);
        hidden->semantics = NULL;
        *form = random_next(&seed) % rarity ? *form : hidden;
    }
    return less;
}

static void a_machine_with_gaps_is_served_or_refused(void **state) {
    static const char *const others[] = {"compiler/delayed", "compiler/carrier", "compiler/broad",
                                         "compiler/triad", "compiler/masked"};
    Workspace *w = *state;
    const Machine *machines[3 + COUNT(others)] = {must_load(w, "rv32im"), must_load(w, "ember"),
                                                  must_load(w, "abcore16b")};
    for (size_t i = 0; i < COUNT(others); i++)
        machines[3 + i] = load_with_more(w, others[i], "");
    Arena *outer = w->arena;
    int rounds = test_rounds(40), served = 0;
    enum {
        FIRST_SEED = 640
    }; // in 657 only a late step of a slot's address reads the stack pointer
    for (int seed = FIRST_SEED; seed < FIRST_SEED + rounds; seed++) {
        const Machine *machine = machines[(size_t)seed % COUNT(machines)];
        w->arena = arena_child(outer);
        served += try_seed(w, machine, with_forms_hidden(w->arena, machine, (uint64_t)seed),
                           seed / (int)COUNT(machines));
        arena_free(w->arena);
        w->arena = outer;
    }
    assert_true(served > rounds / 5);
}

#define MACHINE_TEST(name, first_seed, machine)                                                    \
    static void name(void **state) {                                                               \
        Workspace *w = *state;                                                                     \
        try_machine(w, machine, first_seed);                                                       \
    }

MACHINE_TEST(on_rv32im, 0, must_load(w, "rv32im"))
MACHINE_TEST(on_ember, 1000, must_load(w, "ember"))
MACHINE_TEST(on_abcore16, 2000, must_load(w, "abcore16"))
MACHINE_TEST(on_abcore16b, 6000, must_load(w, "abcore16b"))
MACHINE_TEST(with_an_upward_stack, 3000,
             load_with_more(w, "compiler/spartan",
                            "instruction \"and {d:r}, {s:r}\" = 0x050 d s { set(d, d & s) }\n"
                            "instruction \"xor {d:r}, {s:r}\" = 0x060 d s { set(d, d ^ s) }\n"))
MACHINE_TEST(
    with_pinned_registers, 4000,
    load_with_more(w, "compiler/quirky",
                   "instruction \"and {d:r}, {s:source}\" = 0x13, 0b0 d s, s.tail { d &= s }\n"
                   "instruction \"xor {d:r}, {s:source}\" = 0x14, 0b0 d s, s.tail { d ^= s }\n"))
MACHINE_TEST(on_ember25, 7000, must_load(w, "ember25"))
MACHINE_TEST(on_the_abcore16_board, 8000, must_load(w, "abcore16-fpga"))
MACHINE_TEST(with_delay_slots, 9000, load_with_more(w, "compiler/delayed", ""))
MACHINE_TEST(with_a_carry, 10000, load_with_more(w, "compiler/carrier", ""))
MACHINE_TEST(with_64_bits, 11000, load_with_more(w, "compiler/broad", ""))
MACHINE_TEST(with_nand_alone, 12000, load_with_more(w, "compiler/nander", ""))
MACHINE_TEST(without_immediates, 13000, load_with_more(w, "compiler/masked", ""))
MACHINE_TEST(with_few_registers, 5000,
             must_load(w, "machine few extends rv32im\n"
                          "replace convention {\n"
                          "    registers a0, a1, a2, a7, s0, s1, s2\n"
                          "    arguments a0, a1\n"
                          "    results a0\n"
                          "    preserved s0, s1, s2\n"
                          "    stack pointer sp = 0x2000_0000\n"
                          "    link register ra\n"
                          "    globals in ram at 0x0100_0000..0x01FF_FFFF\n"
                          "}\n"))

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(on_rv32im),
        WORKSPACE_TEST(on_ember),
        WORKSPACE_TEST(on_abcore16),
        WORKSPACE_TEST(on_abcore16b),
        WORKSPACE_TEST(with_an_upward_stack),
        WORKSPACE_TEST(with_pinned_registers),
        WORKSPACE_TEST(on_ember25),
        WORKSPACE_TEST(on_the_abcore16_board),
        WORKSPACE_TEST(with_delay_slots),
        WORKSPACE_TEST(with_a_carry),
        WORKSPACE_TEST(with_64_bits),
        WORKSPACE_TEST(with_nand_alone),
        WORKSPACE_TEST(without_immediates),
        WORKSPACE_TEST(a_machine_with_gaps_is_served_or_refused),
        WORKSPACE_TEST(with_few_registers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
