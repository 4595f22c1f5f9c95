// Loading descriptions: encodings, their inverses, and what is said about mistakes.
#include "support.h"

#include "driver/bundled.h"
#include "isa/instruction.h"

static const char START[] =
    "machine m\nmemory ram: 256 cells of 8 bits\nregister A: 8\nregister W: 16\n"
    "register R[4]: 8\nregister PC: 8, program counter\n";

static const char *messages_for(Workspace *w, const char *text) {
    machine_load(w->arena, &w->diags, sources_add(&w->sources, "test.isa", text),
                 bundled_target_text);
    return take_messages(w);
}

typedef struct {
    const char *text, *message;
} Mistake;

static void expect_messages(Workspace *w, const Mistake *cases, size_t count) {
    for (const Mistake *mistake = cases; mistake < cases + count; mistake++) {
        const char *messages = messages_for(w, text_join(w->arena, START, mistake->text));
        expect_within(mistake->text, messages, mistake->message);
        expect_equal(mistake->text, strchr(messages, '\n'), "\n"); // and nothing that follows
    }
}

static void test_mistakes_in_declarations(void **state) {
    static const Mistake cases[] = {
        {"instructoin \"a\" = 0x00",
         "7:1: `instructoin` does not start a declaration; did you mean `instruction`?"},
        {"instruction \"a\" = 0x0",
         "7:19: these are 4 bits, but a cell has 8: add 4 or take away 4"},
        {"instruction \"a\" = 5", "7:19: this has no width"},
        {"instruction \"a {n}\" = n", "7:17: this operand needs a type, as in `{n:u8}`"},
        {"instruction \"a {n:u8\" = n", "7:16: this `{` is never closed"},
        {"instruction \"a {n:u8}\" = 0x00", "7:17: `n` never reaches the encoding"},
        {"instruction \"a {n:u8}\" = 0x0 n[3:0]", "7:17: bit 7 of `n` never reaches the encoding"},
        {"instruction \"a {n:u8}\" = n[8:1]", "7:26: this has only 8 bits"},
        {"instruction \"a {num:u8}\" = nun", "7:28: unknown operand `nun`; did you mean `num`?"},
        {"instruction \"a {n:u4}\" = 0x1 n\ninstruction \"b {n:u4}\" = n 0x2",
         "8:13: `b u4` and `a u4` overlap: 12 would be both"},
        {"const a = b\nconst b = a", "8:11: `a` is defined in terms of itself"},
        {"operand o(n: u4) = n * n", "7:20: the assembler cannot invert this"},
        {"operand o = one of A, W", "7:20: `W` has 16 bits, not 8"},
        {"operand o { \"x\" = 0x0 }\ninstruction \"a {v:o}\" = 0x0 v.mode",
         "8:29: no alternative of `o` has bits called `mode`"},
        {"instruction \"a {n:1..16}\" = 0x0 (n - 1):4", "7:34: an encoding holds operands as"},
        {"instruction \"a\" = 0b1111_----", "7:26: a bit that does not matter is written `?`"},
        {"operand o { \"x\" = 0x0\n \"y\" = 0x1 => A }\n"
         "instruction \"a {v:o}\" = 0x0 v { A = v }",
         "9:37: an alternative of this operand has no meaning"},
        {"instruction \"a\" = 0x00 {} cycles 2", "7:27: this goes before the `{`"},
        {"hardwire A = 0\nhardwire A = 1", "8:10: `A` is declared twice"},
        {"view v of ram { read 0..9 => 1; read 5 => 2 }", "7:33: this line never applies"},
        {"syntax { rename \"ld\" to \"load\" }", "7:17: no instruction has this mnemonic"},
        {"func f(x, x) {}", "7:11: `x` is named twice"},
        {"register next: 8", "7:10: `next` is a word of the language"},
        {"register X: u8", "7:13: state has a width, but no sign; write `8`"},
        {"register X: 8 bits", "7:15: a width is in bits already"},
        {"register X[4]: 8, named a3..a0", "7:25: expected a run whose numbers count up"},
        {"operand o = R, hex", "7:14: a type of names takes nothing more"},
        {"operand o = u8, separated by \" \"", "7:17: expected `decimal`"},
        {"instruction \"add\" = 0x00\ntiming 2 for \"ad\"",
         "8:14: no instruction has the mnemonic"},
        {"syntax { comment \";\"; comment \"#\" }",
         "7:23: this block already has a line `comment`"},
        {"device d { read => 0 }\nattach d at ram[0]", "7:17: expected the number of the device's"},
        {"register A: 4", "7:10: `A` is declared twice"},
        {"remove \"daa\"", "7:8: nothing above is called \"daa\""},
        {"syntax { hex \"$\" }", "7:14: expected a mark and `_` for the digits"},
    };
    expect_messages(*state, cases, COUNT(cases));
}

static void test_mistakes_in_semantics(void **state) {
    static const Mistake cases[] = {
        {"instruction \"a\" = 0x00 { A = W }", "7:30: this has 16 bits, but only 8 fit"},
        {"instruction \"a\" = 0x00 { A = 256 }", "7:30: 256 does not fit in the 8 bits"},
        {"instruction \"a {n:u8}\" = n { n = 1 }",
         "7:30: this is a value, which cannot be assigned"},
        {"func f(x) => f(x)\ninstruction \"a\" = 0x00 { A = f(1) }",
         "7:14: a function cannot call itself"},
        {"instruction \"a\" = 0x00 { let sum: u9 = A + A }",
         "7:40: this wraps at 8 bits before it is widened to 9"},
        {"instruction \"a\" = 0x00 { W = A * A }", "7:30: this wraps at 8 bits"},
        {"instruction \"a\" = 0x00 { while A { A -= 1 } }", "7:26: an instruction must end"},
        {"instruction \"a\" = 0x00 { W += A * A }", "7:31: this wraps at 8 bits before"},
        {"instruction \"a\" = 0x00 { W = W + A * 2 }", "7:34: this wraps at 8 bits before"},
        {"func f(x: u16) {}\ninstruction \"a\" = 0x00 { f(A + 1) }", "8:28: this wraps at 8 bits"},
        {"instruction \"a\" = 0x00 { A = A + R0 > 255 }", "7:30: this has wrapped at 8 bits"},
        {"instruction \"a\" = 0x00 { A = 0 > A - R0 }", "7:34: this has wrapped at 8 bits"},
        {"instruction \"a\" = 0x00 { A = (A + R0) >> 8 }", "7:31: this has wrapped at 8 bits"},
        {"instruction \"a\" = 0x00 { A = 0 < A < 1 }", "7:36: comparisons do not chain"},
        {"instruction \"a\" = 0x00 { W = i8(A) }", "7:30: only an operand can have either sign"},
        {"instruction \"a\" = 0x00 { W = ram.i8[A] }", "7:30: only an operand can have either"},
        {"instruction \"a\" = 0x00 { let t = A + R0; A = t > 255 }", "7:46: this has wrapped"},
        {"instruction \"a\" = 0x00 { let t = A - R0; A = t >= 0 }", "7:46: this has wrapped"},
        {"instruction \"a\" = 0x00 { let t = A - R0; A = t < 0 || t > 255 }",
         "7:55: this has wrapped"},
        {"instruction \"a\" = 0x00 { let t = A + R0; A = t > 255 || R1 > 9 }",
         "7:46: this has wrapped"},
        {"func f(x) => x < 0\ninstruction \"a\" = 0x00 { A = f(A - R0) }",
         "7:14: this has wrapped"},
    };
    expect_messages(*state, cases, COUNT(cases));
}

static void test_a_map_of_addresses_may_reach_their_ends(void **state) {
    Workspace *w = *state;
    const char *text = "func region(a) {\n"
                       "    if a >= 0 && a <= 0x3F { return 0b00 }\n"
                       "    if a < 0x80 || a > 0xFF { return 0b01 }\n"
                       "    if 0xC0 <= a && a <= 0xFF { return 0b10 }\n"
                       "    if a <= 0xFF { return 0b11 }\n"
                       "    return 0b00\n"
                       "}\n"
                       "instruction \"a\" = 0x00 { A = region(A + R0) }";
    assert_string_equal(messages_for(w, text_join(w->arena, START, text)), "");
}

static void test_independent_mistakes_come_in_one_run(void **state) {
    Workspace *w = *state;
    const char *text =
        "instruction \"a\" = 0x0\ninstruction \"b\" = 0x01 { B = 1 }\nregister X 8\n";
    expect_equal(text, messages_for(w, text_join(w->arena, START, text)),
                 "9:12: expected `:`, not `8`\n"
                 "7:19: these are 4 bits, but a cell has 8: add 4 or take away 4\n"
                 "8:26: unknown name `B`\n");
}

static void test_ranges_and_conditions_keep_forms_apart(void **state) {
    Workspace *w = *state;
    const Machine *machine = must_load(
        w, text_join(w->arena, START,
                     "instruction \"low {n:0..9}\" = 0x1 n\n"
                     "instruction \"high {n:10..15}\" = 0x1 n\n"
                     "instruction \"mov {d:R}, {s:R}\" = 0x2 d s\n"
                     "instruction \"test {d:R}, {s:R}\" = 0x2 d s when index(d) == index(s)\n"));
    static const struct {
        uint64_t cell;
        const char *mnemonic;
    } cases[] = {{0x19, "low"}, {0x1A, "high"}, {0x21, "mov"}, {0x25, "test"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        Instruction instruction;
        assert_int_equal(instruction_decode(machine, &cases[i].cell, 1, 0, &instruction), DECODED);
        assert_string_equal(instruction.form->mnemonic, cases[i].mnemonic);
    }
}

static void test_extending_replaces_and_removes(void **state) {
    Workspace *w = *state;
    const Machine *machine = must_load(w, "machine rev2 extends abcore16\nremove \"MUL\"\n"
                                          "replace const STACK_BASE = 0x1F80\n"
                                          "replace instruction \"NOP\" = 0x12 {}\n");
    Instruction instruction;
    assert_int_equal(machine->forms.count, 45);
    assert_int_equal(machine_find_register(machine, text_of("sp"))->var.initial, 0x1F80);
    assert_int_equal(instruction_decode(machine, &(uint64_t){0x12}, 1, 0, &instruction), DECODED);
    assert_string_equal(instruction.form->mnemonic, "NOP");
    assert_int_equal(instruction_decode(machine, &(uint64_t){0x00}, 1, 0, &instruction),
                     DECODE_ILLEGAL);
}

static void test_encoding_inverts_decoding(void **state) {
    Workspace *w = *state;
    uint64_t seed = 1;
    for (const BundledFile *target = bundled_targets; target->name; target++) {
        const Machine *machine = must_load(w, target->name);
        int decoded = 0;
        for (int round = 0; round < test_rounds(3000); round++) {
            const Form *form = machine->forms.items[random_below(&seed, machine->forms.count)];
            uint64_t cells[MAX_FORM_CELLS], again[MAX_FORM_CELLS],
                address = random_value(&seed, machine->pc_bits);
            for (int i = 0; i < form->length; i++)
                cells[i] = (random_value(&seed, machine->code->cells.bits) & ~form->mask[i]) |
                           form->fixed[i];
            Instruction instruction;
            if (instruction_decode(machine, cells, form->length, address, &instruction) !=
                    DECODED ||
                instruction.form != form)
                continue;
            Position at = position_at(machine, address, form->length);
            assert_int_equal(instruction_encode(&instruction, at, again).fit, FIT_OK);
            EACH (piece, form->pieces)
                assert_int_equal((cells[piece->cell] ^ again[piece->cell]) >> piece->cell_shift &
                                     bit_mask(piece->bits),
                                 0);
            decoded++;
        }
        assert_true(decoded > 500);
    }
}

// A description with a stretch cut out or repeated loads or gets a message, and never crashes.
static void test_damaged_descriptions_are_survived(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (const BundledFile *target = bundled_targets; target->name; target++)
        for (int round = 0; round < test_rounds(25); round++) {
            void *fresh;
            workspace_open(&fresh);
            Workspace *w = fresh;
            size_t size = strlen(target->text), cut = random_below(&seed, size - 40) + 20;
            const char *text = arena_printf(w->arena, "%.*s%s", (int)cut, target->text,
                                            target->text + cut + random_below(&seed, 30) - 15);
            const Source *source = sources_add(&w->sources, "test.isa", text);
            bool is_loaded = machine_load(w->arena, &w->diags, source, bundled_target_text) != NULL;
            assert_int_equal(is_loaded, w->diags.errors == 0);
            workspace_close(&fresh);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_mistakes_in_declarations),
        WORKSPACE_TEST(test_mistakes_in_semantics),
        WORKSPACE_TEST(test_a_map_of_addresses_may_reach_their_ends),
        WORKSPACE_TEST(test_independent_mistakes_come_in_one_run),
        WORKSPACE_TEST(test_ranges_and_conditions_keep_forms_apart),
        WORKSPACE_TEST(test_extending_replaces_and_removes),
        WORKSPACE_TEST(test_encoding_inverts_decoding),
        cmocka_unit_test(test_damaged_descriptions_are_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
