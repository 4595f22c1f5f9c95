// The back end: what it makes of a convention, and what it tells a machine that lacks something.
#include "support.h"

#include "codegen/codegen.h"
#include "lang/ssl.h"

static const char STATE[] = "machine m\n"
                            "memory ram: 4096 cells of 16 bits\n"
                            "register R[4]: 16\n"
                            "register SP: 16 = 0x1000\n"
                            "register PC: 16, program counter\n"
                            "register W: 8\n"
                            "register T: 16\n";

static const char CONVENTION[] =
    "convention { registers R; stack pointer SP; globals in ram at 0x800..0x8FF }\n";

// Each is needed; `lack` is what its absence is called.
static const struct {
    const char *instruction, *lack;
} needs[] = {
    {"\"mov {d:R}, {s:R}\" = 0x010 d s { d = s }", "copies any register to any other"},
    {"\"li {d:R}, {n:u16}\" = 0x020 d:4, n { d = n }", "loads a small number into a register"},
    {"\"ld {d:R}, {a:R}\" = 0x030 d a { d = ram[a] }", "loads a register from an address"},
    {"\"st {s:R}, {a:R}\" = 0x040 s a { ram[a] = s }", "stores a register at an address"},
    {"\"add {d:R}, {s:R}\" = 0x050 d s { d += s }", "adds two registers"},
    {"\"neg {d:R}\" = 0x060 d:4 { d = -d }", "subtracts, negates or inverts a register"},
    {"\"jz {s:R}, {to:u16}\" = 0x070 s:4, to { if s == 0 { PC = to } }",
     "branches on whether a register is zero"},
    {"\"jn {s:R}, {to:u16}\" = 0x080 s:4, to { if s[15] { PC = to } }",
     "branches on which of two registers is less"},
    {"\"jmp {to:u16}\" = 0x0900, to { PC = to }", "jumps to a label, whatever"},
    {"\"call {to:u16}\" = 0x0A00, to { SP -= 1; ram[SP] = next; PC = to }",
     "pushes the return address and jumps"},
    {"\"ret\" = 0x0B00 { PC = ram[SP]; SP += 1 }", "pops the return address and jumps"},
    {"\"out {s:R}\" = 0x0C0 s:4 { print(s) }", "prints a register with `print` or `put`"},
    {"\"hlt\" = 0x0D00 { halt }", "stops it with `halt`"},
    {"\"getsp {d:R}\" = 0x0E0 d:4 { d = SP }", "copies the stack pointer to a register"},
    {"\"setsp {s:R}\" = 0x0F0 s:4 { SP = s }", "copies a register to the stack pointer"},
};

static const char PROGRAM[] = "var g;\n"
                              "func f(a) { while (a < g) { if (g == 0) { g = a - g; } } }\n"
                              "f(7);\n"
                              "print g + g;\n";

static const Machine *machine_without(Workspace *w, size_t left_out, const char *more) {
    Writer text = writer_in_memory(w->arena);
    write_string(&text, STATE);
    for (size_t i = 0; i < COUNT(needs); i++)
        if (i != left_out)
            write_format(&text, "instruction %s\n", needs[i].instruction);
    write_string(&text, more);
    return must_load(w, writer_string(&text));
}

static const Code *compile(Workspace *w, const Machine *machine, const char *program) {
    const Source *source = sources_add(&w->sources, "p.ssl", program);
    SsaModule *module = codegen_new_module(w->arena, &w->diags, machine, (Span){source->base});
    if (!module)
        return NULL;
    module->goal = SSA_AS_WRITTEN; // so that the program needs all that it says
    assert_true(ssl_translate(module, &w->diags, source, &(SslOptions){machine}));
    return codegen(w->arena, &w->diags, machine, module, &(CodegenOptions){.is_first = true});
}

static const char *refusal(Workspace *w, const Machine *machine, const char *program) {
    assert_null(compile(w, machine, program));
    return take_messages(w);
}

static void test_each_lack_is_named(void **state) {
    Workspace *w = *state;
    assert_non_null(compile(w, machine_without(w, SIZE_MAX, CONVENTION), PROGRAM));
    for (size_t i = 0; i < COUNT(needs); i++)
        expect_within(needs[i].instruction, refusal(w, machine_without(w, i, CONVENTION), PROGRAM),
                      needs[i].lack);
}

static void test_only_what_a_program_uses_is_needed(void **state) {
    Workspace *w = *state;
    assert_non_null(compile(w, machine_without(w, 9, CONVENTION), "func unused() { } print 1;"));
}

// These do their job on some numbers only, and must not be taken for the real thing.
static void test_near_misses_are_not_used(void **state) {
    static const struct {
        size_t replaced;
        const char *instruction;
    } cases[] = {
        {4, "\"add {d:R}, {s:R}\" = 0x050 d s { d = u16(u8(d + s)) }"},
        {4, "\"adc {d:R}, {s:R}\" = 0x050 d s { d += s + W[0] }"},
        {4, "\"add {d:R}, {s:R}\" = 0x050 d s { if overflow(d, s) { fault trap }; d += s }"},
        {6, "\"jz {s:R}, {to:u16}\" = 0x070 s:4, to { if s & 0xFDFF == 0 { PC = to } }"},
        {7, "\"jn {s:R}, {to:u16}\" = 0x080 s:4, to { if s[15] && W[0] { PC = to } }"},
        {11, "\"out {s:R}\" = 0x0C0 s:4 { print(signed(s)) }"},
        {11, "\"out {s:R}\" = 0x0C0 s:4 { if W[0] { print(s) } }"},
        {12, "\"hlt\" = 0x0D00 { halt(1) }"},
    };
    Workspace *w = *state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *more =
            arena_printf(w->arena, "instruction %s\n%s", cases[i].instruction, CONVENTION);
        const Machine *machine = machine_without(w, cases[i].replaced, more);
        expect_within(cases[i].instruction, refusal(w, machine, PROGRAM),
                      needs[cases[i].replaced].lack);
    }
}

static void test_what_does_not_fit_says_by_how_much(void **state) {
    Workspace *w = *state;
    expect_within(
        "globals", refusal(w, must_load(w, "abcore16"), "var a[3840];\nvar b;"),
        "2:1: this does not fit: `data` has 3840 cells for globals, and the program needs 3841");
    const Machine *cramped = machine_without(
        w, SIZE_MAX, "convention { registers R; stack pointer SP; globals in ram at 4..9 }");
    expect_within("code", refusal(w, cramped, "var g; print 1; print 2;"),
                  "`ram` holds 4 cells of code before the globals; the program needs 7");
}

static void test_a_machine_needs_a_convention(void **state) {
    Workspace *w = *state;
    expect_within("none", refusal(w, machine_without(w, SIZE_MAX, ""), PROGRAM),
                  "needs a `convention` block");
}

#define USUAL "registers R; stack pointer SP; globals in ram at 0..9; "

static void test_mistakes_in_a_convention(void **state) {
    static const struct {
        const char *lines, *message;
    } cases[] = {
        {"registers R; globals in ram at 0..9", "needs a line such as `stack pointer SP`"},
        {"registers R; stack pointer SP", "needs a line such as `globals in"},
        {"registers R0, R1, SP; stack pointer SP; globals in ram at 0..9", "at least 3 registers"},
        {"registers R, W; stack pointer SP; globals in ram at 0..9", "must have one width"},
        {"registers R3..R0", "a run whose numbers count up"},
        {"registers Q", "unknown register `Q`"},
        {"stack pointer T", "say where the stack starts"},
        {"stack pointer PC", "`PC` cannot hold"},
        {"globals in ram at 9..0x1000", "the last address must be 9..4095, not 4096"},
        {"heap pointer T", "expected `registers`, `stack pointer`"},
        {"stack alignment 12", "must be a power of two"},
        {"interrupts end with \"rti\"", "no instruction has the mnemonic `rti`"},
        {USUAL "arguments R0, T", "`T` is in `arguments`, so it must be one of the `registers`"},
        {USUAL "results R1, R1", "`R1` is in `results` twice"},
        {USUAL "arguments R1; preserved R1", "`R1` cannot be both"},
        {USUAL "preserved R", "not all of the `registers`"},
        {USUAL "frame pointer R0", "carry no argument or result"},
        {USUAL "unnamed arguments in registers", "needs a `link register`"},
    };
    Workspace *w = *state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *text = arena_printf(w->arena, "%sconvention { %s }", STATE, cases[i].lines);
        assert_null(
            machine_load(w->arena, &w->diags, sources_add(&w->sources, "m.isa", text), NULL));
        expect_within(cases[i].lines, take_messages(w), cases[i].message);
    }
}

static void test_every_line_has_its_source(void **state) {
    Workspace *w = *state;
    const Code *code = compile(w, machine_without(w, SIZE_MAX, CONVENTION), PROGRAM);
    int prints = 0;
    EACH (line, code->lines) {
        if (line->kind != CODE_INSTRUCTION)
            continue;
        Location at = sources_locate(&w->sources, line->span);
        assert_non_null(at.source);
        assert_string_equal(at.source->path, "p.ssl");
        if (line->kind == CODE_INSTRUCTION && strcmp(line->form->mnemonic, "out") == 0)
            prints += at.line == 4;
    }
    assert_int_equal(prints, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_each_lack_is_named),
        WORKSPACE_TEST(test_only_what_a_program_uses_is_needed),
        WORKSPACE_TEST(test_near_misses_are_not_used),
        WORKSPACE_TEST(test_what_does_not_fit_says_by_how_much),
        WORKSPACE_TEST(test_a_machine_needs_a_convention),
        WORKSPACE_TEST(test_mistakes_in_a_convention),
        WORKSPACE_TEST(test_every_line_has_its_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
