// Assembling for a linker: what is settled at once, and what becomes a fixup.
#include "support.h"

#include "asm/disasm.h"
#include "asm/relocatable.h"

static const Unit *try_unit(Workspace *w, const Machine *machine, const char *source,
                            Writer *listing) {
    AsmInput input = {sources_add(&w->sources, "test.s", source)};
    return assemble_unit(w->arena, &w->diags, machine, input, &(AsmOptions){.listing = listing});
}

// The size of the first section, and then each of its fixups.
static const char *summarise(Workspace *w, const Machine *machine, const char *source) {
    const Unit *unit = try_unit(w, machine, source, NULL);
    if (!unit)
        return take_messages(w);
    Writer out = writer_in_memory(w->arena);
    write_unsigned(&out, unit->sections.items->size);
    EACH (fixup, unit->sections.items->fixups)
        write_format(&out, "; %u %s", fixup->offset,
                     describe_fixup(w->arena, unit, fixup,
                                    unit_relocations(w->arena, machine, unit)[fixup->type]));
    return writer_string(&out);
}

static void test_published_relocations(void **state) {
    static const char *const cases[][2] = {
        {"a: beq a0, a1, a\ncall a\nla a0, a\n.word . - a", "24"},
        {"call f", "8; 0 R_RISCV_CALL: f"},
        {"nop\nla a0, x + 4", "12; 4 R_RISCV_PCREL_HI20: x+4; 8 R_RISCV_PCREL_LO12_I: .L.2"},
        {"sw a0, x, t0", "8; 0 R_RISCV_PCREL_HI20: x; 4 R_RISCV_PCREL_LO12_S: .L.2"},
        {"x: lui a0, %hi(x)\nlw a0, %lo(x)(a0)\nsb a0, %lo(x-1)(a0)",
         "12; 0 R_RISCV_HI20: x; 4 R_RISCV_LO12_I: x; 8 R_RISCV_LO12_S: x-1"},
        {"beqz a0, f", "8; 4 R_RISCV_JAL: f"},
        {"j 0x1000", "4; 0 R_RISCV_JAL: 4096"},
        {".weak w\nw: j w", "4; 0 R_RISCV_JAL: w"},
        {"y = x + 8\n.word y, x - .", "8; 0 R_RISCV_32: x+8; 4 R_RISCV_32_PCREL: x"},
        {"a: beqz a0, b\n.zero 5000\nb: .org 5020\n.half b - a", "5022"},
        {".word x - y",
         "1:7: the linker can complete a value from one address, but this needs two\n"},
        {".zero x", "1:7: this needs an address or a symbol that only the linker will know\n"},
        {"j 1f", "1:3: there is no label `1:` below this line\n"},
        {"a = b\nb = a\n.word a", "2:1: `b` is defined in terms of itself: b -> a -> b\n"},
    };
    Workspace *w = *state;
    const Machine *machine = must_load(w, "rv32im");
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_equal(cases[i][0], summarise(w, machine, cases[i][0]), cases[i][1]);
}

static void test_relocations_of_ember(void **state) {
    const char *source = "a: bra a\nbrl.ne f\nldi r1, a + 4\nldi r1, 5\n.word a, f - .";
    static const char *const names[] = {"ember", "ember25"};
    for (size_t i = 0; i < COUNT(names); i++)
        expect_equal(names[i], summarise(*state, must_load(*state, names[i]), source),
                     "28; 4 R_EMBER_BRANCH: f; 8 R_EMBER_LDI_LABEL_ADDR_LO: a+4; 12 "
                     "R_EMBER_LDI_LABEL_ADDR_HI: a+4; 20 R_EMBER_32: a; 24 R_EMBER_32_PCREL: f");
}

static void test_derived_relocations(void **state) {
    static const char *const cases[][2] = {
        {"a: bne a\nlda 5", "4"},
        {"a: lda a", "3; 0 16-bit field: a"},
        {"bne far", "2; 0 relative 8-bit field: far"},
        {"lda #>(table + 1)", "2; 0 8-bit field = zext64(trunc8(lshr(target, 8))): table+1"},
        {"a: .res 200\nbne a", "2:5: target is 202 cells back; the limit is 128\n"},
    };
    Workspace *w = *state;
    const Machine *machine = must_load(w, "6502");
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_equal(cases[i][0], summarise(w, machine, cases[i][0]), cases[i][1]);
}

static void test_a_relocation_gives_distance_and_limit(void **state) {
    Workspace *w = *state;
    const Machine *machine = must_load(w, "6502");
    const Unit *unit = try_unit(w, machine, "bne far", NULL);
    const Relocation *branch =
        unit_relocations(w->arena, machine, unit)[unit->sections.items->fixups.items->type];
    uint64_t cells[] = {0xD0, 0};
    assert_null(relocation_apply(w->arena, machine, branch, 0x1000, 0x1010, cells));
    assert_int_equal(cells[1], 0xEE);
    assert_string_equal(relocation_apply(w->arena, machine, branch, 0x1100, 0x1000, cells),
                        "target is 254 cells ahead; the limit is 127");
}

static void test_damaged_relocation_text_is_refused_or_harmless(void **state) {
    Workspace *w = *state;
    const Machine *machine = must_load(w, "6502");
    const char *text = try_unit(w, machine, "lda #>(x * 3 / 2)", NULL)->relocations.items->text;
    uint64_t seed = 1, cells[MAX_RELOCATION_CELLS] = {0};
    int refused = 0;
    for (int round = 0; round < test_rounds(2000); round++) {
        char *damaged = text_copy(w->arena, text_of(text));
        damaged[random_below(&seed, strlen(text))] = "0169- x"[random_below(&seed, 8)];
        const Relocation *relocation = relocation_from_text(w->arena, damaged, 1);
        if (relocation)
            relocation_apply(w->arena, machine, relocation, random_next(&seed), 0, cells);
        refused += !relocation;
    }
    assert_true(refused > 500);
}

static void test_listing_and_disassembly_show_fixups(void **state) {
    Workspace *w = *state;
    const Machine *machine = must_load(w, "rv32im");
    const char *source = "main: j f\n.data\n.word main";
    Writer listing = writer_in_memory(w->arena), text = writer_in_memory(w->arena);
    disassemble_unit(w->arena, machine, machine->dialects.items[0],
                     try_unit(w, machine, source, &listing), &text);
    expect_within(source, writer_string(&listing),
                  "| main: j f\n                            |   fixup at 0: R_RISCV_JAL: f\n");
    expect_within(source, writer_string(&text), "# main:\n");
    expect_within(source, writer_string(&text),
                  "6F 00 00 00\n                                        # R_RISCV_JAL: f\n");
    expect_within(source, writer_string(&text), "# R_RISCV_32: main\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_published_relocations),
        WORKSPACE_TEST(test_relocations_of_ember),
        WORKSPACE_TEST(test_derived_relocations),
        WORKSPACE_TEST(test_a_relocation_gives_distance_and_limit),
        WORKSPACE_TEST(test_damaged_relocation_text_is_refused_or_harmless),
        WORKSPACE_TEST(test_listing_and_disassembly_show_fixups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
