// The assembly language: what lines give, and what is said about bad ones.
#include "support.h"

#include "asm/disasm.h"

static const char TOY[] = "machine toy\n"
                          "memory rom: 65536 cells of 8 bits\n"
                          "memory ram: 256 cells of 16 bits, big endian\n"
                          "register r[8]: 8\n"
                          "register PC: 16, program counter\n"
                          "operand near(d: s8) = next + d\n"
                          "operand list = any of r\n"
                          "operand cond = one of \"eq\", \"ne\", \"cs\" | \"hs\"\n"
                          "operand size = one of 1, 2, 4, 8\n"
                          "operand thirds(d: s8) = here + 3 * d\n"
                          "operand low = one of r0..r3\n"
                          "instruction \"nop\" = 0x00 {}\n"
                          "instruction \"lda #{n:i8}\" = 0x01, n\n"
                          "instruction \"lda {a:u8}\" = 0x02, a\n"
                          "instruction \"lda {a:u16}\" | \"lda.w {a}\" = 0x03, a\n"
                          "instruction \"lda ({a:u8})\" = 0x04, a\n"
                          "instruction \"lda ({a:r})\" = 0x05, a:8\n"
                          "instruction \"lda {n:s8}+{a:r}\" = 0x06, a:8, n\n"
                          "instruction \"jmp {to:near}\" = 0x07, to { PC = to }\n"
                          "instruction \"jmp {to:rom}\" = 0x08, to { PC = to }\n"
                          "instruction \"jz {to:near}\" = 0x09, to { PC = to }\n"
                          "instruction \"jnz {to:near}\" = 0x0A, to { PC = to }\n"
                          "instruction \"push {{{s:list}}}\" = 0x0B, s\n"
                          "instruction \"b{c:cond} {to:thirds}\" = 0x1 c:4, to\n"
                          "instruction \"{d:r} = {a:r} + {n:u8}\" = 0b11 d a, n\n"
                          "instruction \"if {a:u8} < {b:u8} goto {to:u8}\" = 0x0C, a, b, to\n"
                          "instruction \"scale {n:size}\" = 0x2 n:4\n"
                          "instruction \"2*\" = 0x0D\n"
                          "instruction \"mov {d:r}, {s:r}\" = 0b01 d s\n"
                          "instruction \"halt\" = 0b01 0o00\n"
                          "instruction \"sel p{n:u3}\" = 0x3 0b0 n\n"
                          "instruction \"inc {d:low}\" = 0x3 0b10 d\n"
                          "instruction \"inc {d:r}\" = 0x0E, d:8\n"
                          "instruction \"later {to:rom}\" = 0x0F, big(to) { delayed PC = to }\n"
                          "instruction \"skip\" = 0x80 { skip }\n"
                          "instruction \"idle\" = 0x9?\n"
                          "pseudo \"jz {to:rom}\" = \"jnz {next}\", \"jmp {to}\"\n"
                          "pseudo \"twice {d:low}\" = \"inc {d}\", \"mov {d}, r7\"\n";

typedef struct {
    const char *source, *expected;
} Case;

// The cells in hex, with `@ADDRESS` where they do not follow on and `|` between memories.
static const char *dump(Workspace *w, const Program *program) {
    Writer out = writer_in_memory(w->arena);
    EACH (image, program->images) {
        write_string(&out, image > program->images.items && image->segments.count ? " |" : "");
        EACH (segment, image->segments) {
            if (segment->address)
                write_format(&out, " @%X", (unsigned)segment->address);
            for (size_t i = 0; i < segment->cells.count; i++) {
                write_char(&out, ' ');
                write_hex(&out, cells_get(&segment->cells, i), hex_digits(image->cell_bits));
            }
        }
    }
    return writer_string(&out) + (out.buffer.count > 0);
}

static void expect_cells(Workspace *w, const char *description, const Case *cases, size_t count) {
    const Machine *machine = must_load(w, description);
    for (const Case *c = cases; c < cases + count; c++)
        expect_equal(c->source, dump(w, must_assemble(w, machine, c->source)), c->expected);
}

static void expect_errors(Workspace *w, const char *description, const Case *cases, size_t count) {
    const Machine *machine = must_load(w, description);
    for (const Case *c = cases; c < cases + count; c++) {
        assert_null(try_assemble(w, machine, c->source));
        expect_equal(c->source, take_messages(w), text_join(w->arena, c->expected, "\n"));
    }
}

static void test_syntax(void **state) {
    static const Case cases[] = {
        {"lda #5\nlda 5\nlda 0x500\nlda.w 5", "01 05 02 05 03 00 05 03 05 00"},
        {"lda (5)\nlda (2+3)*4\nlda (2)+(3)", "04 05 02 14 02 05"},
        {"LDA (R1)\nlda 1+2+r3\nlda -1 + r0", "05 01 06 03 03 06 00 FF"},
        {"r1 = r2 + 4\nif 1+1 < 3 goto 4\n2*", "CA 04 0C 02 03 04 0D"},
        {"push {r0, r2-r4}\npush {r4, r0}", "0B 1D 0B 11"},
        {"beq 9\nbhs . - 3\nbcs .", "10 03 12 FF 12 00"},
        {"scale 8\nsel p5\nidle", "23 35 90"},
        {"inc r1\ninc r5\ntwice r2", "39 0E 05 3A 57"},
        {"later 0x1234\nnop", "0F 12 34 00"},
        {"later 0\n.byte 0\nlater 0\n.org 8\njmp 8", "0F 00 00 00 0F 00 00 @8 07 FE"},
        {".force 3 lda 5\n.force 3 jmp .", "03 05 00 08 03 00"},
        {".byte $FF, 0xff, 0FFh, %1010, 0b11, 0o17, 1_0, 010, 'A', '\\n', 7%4",
         "FF FF FF 0A 03 0F 0A 0A 41 0A 03"},
        {".byte 1+2*3, (1+2)*3, 1<<4|1, 6&3==2, -1, ~0, !5, 7/2, 2>1&&1>=2",
         "07 09 11 01 FF FF 00 03 00"},
        {".d64 (1 << 100) >> 37", "00 00 00 00 00 00 00 80"},
        {"nop\r\n\tnop ; caf\xC3\xA9\r\n\xC2\xA0nop // it's", "00 00 00"},
    };
    expect_cells(*state, TOY, cases, COUNT(cases));
}

static const char CLASSIC[] =
    "machine classic\n"
    "memory ram: 4096 cells of 8 bits\n"
    "register A, B, H, L: 8\n"
    "register PC: 12 = 0x200, program counter\n"
    "operand r = one of A, B, H, L\n"
    "operand m { \"{x:r}\" = 0b0 x => x\n \"(hl)\" = 0b110 => ram[concat(H, L)] }\n"
    "operand cond = one of \"eq\", \"ne\"\n"
    "operand dollar = one of \"$0\"..\"$31\"\n"
    "instruction \"ld {d:m}, {s:m}\" = 0b01 d s when index(d) != 6 || index(s) != 6\n"
    "instruction \"halt\" = 0x76\n"
    "instruction \"ld a, ({n:u16})\" = 0x3A, n\n"
    "instruction \"ld {d:r}, {n:i8}\" = 0b000001 d, n\n"
    "instruction \"ld {d:r}, (ix+{n:s8})\" = 0xDD, d:8, n\n"
    "instruction \"ld {d:r}, (fp-{n:u8})\" = 0xFD, d:8, n\n"
    "instruction \"{d:r} <- {n:u8}\" = 0b000010 d, n\n"
    "instruction \"b{c:cond} p{n:u3}\" = 0x1 c n\n"
    "instruction \"mv {a:dollar}\" = 0b100 a\n"
    "instruction \"mv {n:u8}\" = 0x20, n\n"
    "instruction \"clr ${d:r}\" = 0b000011 d\n"
    "pseudo \"after {c:cond}, {n:0..6}\" = \"b{c} p{n + 1}\"\n"
    "pseudo \"wipe ${d:r}\" = \"clr ${d}\"\n"
    "syntax { labels need no colon\n hex \"0x_\", \"$_\", \"h'_'\" }\n";

static void test_classic_syntax(void **state) {
    static const Case cases[] = {
        {"ld a, (hl)\nld (hl), b\nhalt", "@200 46 71 76"},
        {"hl = 1\nix = 2\nld a, (hl)\nld a, (ix+1)", "@200 46 DD 00 01"},
        {"ld a, (5)\nld b, (5)", "@200 3A 05 00 05 05"},
        {"ld a, (ix-2+1)", "@200 DD 00 FF"},
        {"ld b, (fp-4+1)\nld b, (fp-9-(2+1)-2*2)", "@200 FD 01 03 FD 01 10"},
        {"ld b, (fp-n+1)\nn = 4\nb <- 4+1", "@200 FD 01 03 09 05"},
        {"after ne, 2", "@200 1B"},
        {"mv $10\nmv 10\nmv 16\nclr $a\nwipe $b", "@200 8A 20 0A 20 10 0C 0D"},
        {"mv h'1F'\nmv \"a\"", "@200 20 1F 20 61"},
        {"top halt\nn .equ 1\nend\nlist .byte end-top, list-top+n", "@200 76 01 02"},
    };
    static const Case mistakes[] = {
        {"ld b, eq\nld h, eq", "1:7: no form takes `eq` here, and no label has that name\n"
                               "2:7: no form takes `eq` here, and no label has that name"},
        {"ld b, (ix)", "1:8: no form takes `ix` here, and no label has that name"},
        {" hlat", "1:2: unknown instruction `hlat`; did you mean `halt`?"},
    };
    expect_cells(*state, CLASSIC, cases, COUNT(cases));
    expect_errors(*state, CLASSIC, mistakes, COUNT(mistakes));
}

static void test_symbols(void **state) {
    static const Case cases[] = {
        {"len = end - msg\nlda #len\nmsg: .ascii \"abc\"\nend:", "01 03 61 62 63"},
        {"a = b + 1\n.equ b, c\nc := 4\nlda a", "02 05"},
        {"f: nop\n.x: nop\ng: nop\n.x: .byte .x, f.x", "00 00 00 03 01"},
        {"1: .byte 1f, 1b\n1: .byte 1b, 1f\n1:", "02 00 02 04"},
        {": .byte :+, :-, :++\n: nop\n:", "03 00 04 00"},
        {".set n, 1\n.byte n\n.set n, n + end\n.byte n\n.set n, 9\n.byte n\nend:", "01 04 09"},
        {"x: nop\n.proc p\n.byte x, y\nx: nop\n.endscope\ny: .byte p::x, x, p",
         "00 03 04 00 03 00 01"},
        {"r1: jmp r1\nlda (r1)", "07 FE 05 01"},
        {".alias count, r1\ninc count\n.alias count = r2\ninc count", "39 3A"},
        {".weak w\n.byte w", "00"},
    };
    expect_cells(*state, TOY, cases, COUNT(cases));
}

static void test_placement(void **state) {
    static const Case cases[] = {
        {"nop\n.org 0x10\nnop\n.res 3\n.byte .", "00 @10 00 @14 14"},
        {".org 8\nnop\n.org 4\nnop", "@4 00 @8 00"},
        {"nop\n.align 4, 7\n.fill 2, 9\n.p2align 3", "00 07 07 07 09 09 00 00"},
        {"nop\n.phase 0x80\nx: .byte x, stored(x)\n.dephase\n.byte .", "00 80 01 03"},
        {".memory ram\n.org 2\nv: .word 1\n.d32 0x11223344\n.memory rom\nlda v",
         "02 02 | @2 0001 1122 3344"},
        {"nop\n.section .debug, \"\"\n.uleb128 x\n.section rom\nnop\n.section .debug\n.byte 1",
         "00 00"},
        {".section b\nx: .byte 1\n.section rom\nlda x", "02 02 01"},
        {".fill b - a, 1\na: lda far\nb:\nfar = 300", "01 01 01 03 2C 01"},
        {"jmp far\n.res 127\nfar: nop", "07 7F @81 00"},
        {"jmp far\n.res 128\nfar: nop", "08 83 00 @83 00"},
        {"jz far\n.res 200\nfar: nop", "0A 03 08 CD 00 @CD 00"},
    };
    expect_cells(*state, TOY, cases, COUNT(cases));
}

static void test_banks_and_stored_sections(void **state) {
    static const Case cases[] = {
        {".bank 3\n.org 0x8010\nx: .word x\n.bank 0\n.byte bank(x)\n.bank 3\n.byte 7",
         "03 @C010 10 80 07"},
        {".byte 1, 2\n.section .data\nv: .byte 3\n.section .text\n.word v, stored(v)",
         "01 02 00 F0 06 00 03"},
    };
    static const Case errors[] = {
        {".bank 1\n.fill 0x4001", "1:7: `rom bank 1` holds 16384 cells; the program needs 16385"},
        {".bank 4", "1:7: the bank must be 0..3, not 4"},
    };
    const char *description =
        "machine b\nmemory rom: 65536 cells of 8 bits, banks of 0x4000 at 0x8000\n"
        "section \".text\"\nsection \".data\" at 0xF000, stored after \".text\"\n";
    expect_cells(*state, description, cases, COUNT(cases));
    expect_errors(*state, description, errors, COUNT(errors));
}

static void test_a_pair_is_assembled_once(void **state) {
    static const Case cases[] = {
        {"li 0x1234\n; between\nhi 0x1234", "01 34 02 12"},
        {"li x\nhi x\nx:", "01 04 02 00"},
        {"li 5\nhi 5", "01 05 02 00"},
        {"li 0x1234\nhi 0x1235", "01 34 02 12 02 12"},
        {"li 0x1234\nx: hi 0x1234", "01 34 02 12 02 12"},
    };
    expect_cells(*state,
                 "machine p\nmemory m: 64 cells of 8 bits\noperand small = u8, constant\n"
                 "instruction \"li {n:small}\" = 0x01, n\ninstruction \"top {n:u8}\" = 0x02, n\n"
                 "pseudo \"hi {n:u16}\" = \"top {n[15:8]}\"\n"
                 "pseudo \"li {n:u16}\" = \"li {n[7:0]}\", \"hi {n}\"\npair \"li\" with \"hi\"",
                 cases, COUNT(cases));
}

static void test_text_on_odd_cells(void **state) {
    static const Case twelve[] = {
        {".cell \"Hi\", -1\n.d24 0x123456", "048 069 FFF 456 123"},
        {".charmap \"01\", 0x3F, 0x06\n.asciz \"10\\x07\"\n.cell '1'", "006 03F 007 000 006"},
        {".charmap 'A', 'Z', 1\n.charmap '\xC3\xA9', 40\n.pack 6, \"HI\xC3\xA9\"", "209 A00"},
    };
    expect_cells(*state, "machine t\nmemory m: 64 cells of 12 bits", twelve, COUNT(twelve));
    static const Case four[] = {{".byte 0x89\n.ascii \"A\"\n.cell 3", "8 9 4 1 3"}};
    expect_cells(*state, "machine f\nmemory m: 64 cells of 4 bits, big endian", four, COUNT(four));
    static const Case mixed[] = {{".d32 0x11223344", "22 11 44 33"}};
    expect_cells(*state, "machine x\nmemory m: 64 cells of 8 bits, mixed endian", mixed,
                 COUNT(mixed));
}

static void test_macros_and_conditionals(void **state) {
    static const Case cases[] = {
        {".macro wait n=2\n.spin: lda #n\njmp .spin\n.endm\nwait\nwait 3",
         "01 02 07 FC 01 03 07 FC"},
        {".macro go to\n.x: jmp to\n.endm\nf: nop\n.x: nop\ngo .x", "00 00 07 FD"},
        {".macro m name, n\n\\name\\()_\\n: .byte \\n, n\n.endm\nn = 9\nm a, 1\n.byte a_1",
         "01 09 00"},
        {".macro m\n.local x\nx: .byte x\nl\\@: .byte l\\@\n.endm\nm\nm", "00 01 02 03"},
        {".rept 4, i\n.cell i*i\n.endr\n.rept 0\nbad\n.endr", "00 01 04 09"},
        {".irp x, r1, r2\ninc \\x\n.endr", "39 3A"},
        {".macro down n\n.if n\n.byte n\ndown n-1\n.endif\n.endm\ndown 3", "03 02 01"},
        {".macro m a, rest:vararg\n.ifb a\n.exitm\n.endif\n.byte a\nm rest\n.endm\nm 1, 2, 3",
         "01 02 03"},
        {".macro p s\npush s\n.endm\np {r0, r1}", "0B 03"},
        {"B = 2\n.if B == 1\n\"\n.if 1\nx\n.endif\n.elseif B == 2\nnop\n.else\ny\n.endif", "00"},
        {".ifdef a\nbad\n.endif\na: .if defined(a) && !defined(b)\nnop\n.endif\n.end\nbad", "00"},
        {"lda far\na: nop\nb: .if b - a == 1\nnop\n.endif\nfar:", "02 04 00 00"},
    };
    expect_cells(*state, TOY, cases, COUNT(cases));
}

static void test_errors_in_instructions(void **state) {
    static const Case cases[] = {
        {"ldaa 1", "1:1: unknown instruction `ldaa`; did you mean `lda`?"},
        {"mov r0, r9", "1:9: expected a register `r0`..`r7`, not `r9`"},
        {"mov r0 r1", "1:8: expected `,`, not `r1`"},
        {"lda #300", "1:6: 300 does not fit in 8 bits (-128..255)"},
        {"lda (300)", "1:6: 300 does not fit in 8 bits (0..255)"},
        {"lda 70000", "1:5: 70000 does not fit in 16 bits (0..65535)"},
        {"jnz far\n.res 131\nfar:", "1:5: target is 131 cells ahead; the limit is 127"},
        {"beq 10", "1:5: the distance to the target, 10, is not a multiple of 3"},
        {"scale 3", "1:7: 3 is not one of 1, 2, 4, 8"},
        {"mov r0, r0", "1:1: there is no such instruction: its encoding belongs to `halt`"},
        {"lda #1 +", "1:9: expected a value"},
        {"lda #12x", "1:6: this is not a number of up to 64 bits"},
        {"later 0\njmp 0", "2:1: a jump cannot stand in the delay slot of `later`"},
        {"skip\ntwice r0", "2:1: this is several instructions, but `skip` skips only one"},
        {".force 4 lda 1", "1:10: this has no form of 4 cells, only of 2 or 3"},
        {"loop lda 1", "1:1: unknown instruction `loop`; a label ends with `:`"},
        {"nope\nlda #256\njmp nowhere\njmp nowhere",
         "1:1: unknown instruction `nope`; did you mean `nop`?\n"
         "2:6: 256 does not fit in 8 bits (-128..255)\n3:5: `nowhere` is not defined"},
    };
    expect_errors(*state, TOY, cases, COUNT(cases));
}

static void test_errors_in_directives(void **state) {
    static const Case cases[] = {
        {"start: jmp strat", "1:12: `strat` is not defined; did you mean `start`?"},
        {"a: nop\na: nop", "2:1: `a` is defined twice"},
        {"a = b\nb = c + 1\nc = a\nlda a",
         "1:1: `a` is defined in terms of itself: a -> b -> c -> a"},
        {"a = 1 +\nlda a", "1:8: expected a value"},
        {"jmp 1f", "1:5: there is no label `1:` below this line"},
        {".byte 1 / (2 - 2)", "1:7: this divides by zero"},
        {".ascii \"abc", "1:8: this string is never closed"},
        {".charmap 'a', 1\n.ascii \"b\"",
         "2:8: `b` is not in the character map; add it with `.charmap`"},
        {".if later\n.endif\nlater = 1",
         "1:5: a condition must be known at its line, but `later` is not defined above"},
        {".float 1.5x", "1:8: expected a number such as 1.5 or 2e-3"},
        {".float 1e39", "1:8: this is too large for a float of 32 bits"},
        {"a = b + later\n.res a\nb = a\nlater:",
         "1:1: `a` is defined in terms of itself: a -> b -> a"},
        {".if 1", "1:1: this has no `.endif`"},
        {".macro m", "1:8: this has no `.endm`"},
        {".macro m a\n.endm\nm 1, 2", "3:4: `m` takes 1 argument"},
        {".assert end < 1, \"too long\"\nnop\nend:", "1:9: too long"},
        {".macro m\nm\nm\n.endm\nm", "2:1: macros and files are nested more than 256 deep here; "
                                     "does one use itself without end?"},
        {".rept 1 << 40\n.endr",
         "1:7: the number of repetitions must be 0..16777216, not 1099511627776"},
        {".fill 4000000000", "1:1: `rom` holds 65536 cells; this alone needs 4000000000"},
        {".res x + 1\nx:",
         "1:1: this depends on addresses that it moves itself, so they never settle"},
        {".org 65535\nlda 1", "1:1: `rom` holds 65536 cells; the program needs 65537"},
    };
    expect_errors(*state, TOY, cases, COUNT(cases));

    // What `.` stood for at its first use would be wrong at the second.
    Workspace *w = *state;
    const Machine *machine =
        must_load(w, text_join(w->arena, TOY, "pseudo \"stay\" = \"jmp .\"\n"));
    assert_null(try_assemble(w, machine, "stay\nstay"));
    assert_non_null(strstr(take_messages(w), "has its own address in `{here}`"));
}

static void test_a_label_knows_its_memory(void **state) {
    Workspace *w = *state;
    const char *source = ".memory ram\ncounter: .res 1\n.memory rom\njmp counter + 1";
    must_assemble(w, must_load(w, TOY), source);
    expect_equal(source, take_messages(w),
                 "4:5: this is an address in `ram`, but the instruction takes one in `rom`\n");
}

// Each jump is pushed out of range by the growth of its neighbour.
static void test_chains_of_growth(void **state) {
    enum { JUMPS = 400 };
    Workspace *w = *state;
    const Machine *machine = must_load(w, TOY);
    for (int is_forward = 0; is_forward < 2; is_forward++) {
        Writer source = writer_in_memory(w->arena);
        write_string(&source, is_forward ? "" : "l0: .fill 3\n");
        for (int i = 0; i < JUMPS; i++)
            if (is_forward)
                write_format(&source, "jmp l%d\nl%d: .fill 125\n", i + 1, i);
            else
                write_format(&source, ".fill 124\nl%d: jmp l%d\n", i + 1, i);
        write_format(&source, is_forward ? ".fill 3\nl%d:" : "", JUMPS);
        const Cells *cells =
            &must_assemble(w, machine, writer_string(&source))->images.items->segments.items->cells;
        int long_jumps = 0;
        for (size_t i = 0; i < cells->count; i++)
            if (cells_get(cells, i)) {
                long_jumps += cells_get(cells, i) == 0x08;
                i += cells_get(cells, i) == 0x08 ? 2 : 1;
            }
        assert_int_equal(long_jumps, JUMPS);
    }
}

static void test_disassembly_forces_long_forms(void **state) {
    Workspace *w = *state;
    const Machine *machine = must_load(w, TOY);
    const char *source = "top: lda.w 5\n.force 3 jmp top\njz top\n.byte 0x95, 0x81";
    Writer out = writer_in_memory(w->arena);
    disassemble(w->arena, machine, machine->dialects.items[0], must_assemble(w, machine, source),
                &out);
    expect_equal(source, writer_string(&out),
                 "; top:\nL_0000:\n"
                 "        lda.w 0x0005                    ; 0000  03 05 00\n"
                 "        .force 3 jmp L_0000             ; 0003  08 00 00\n"
                 "        jz L_0000                       ; 0006  09 F8\n"
                 "        .cell 0x95                      ; 0008  idle\n"
                 "        .cell 0x81                      ; 0009\n");
}

// Shuffled scraps of assembly give cells or messages, and never a crash.
static void test_scraps_are_survived(void **state) {
    static const char *const scraps[] = {
        "\n",        "\n",      "\n",        "\n",          " ",         " ",         ",",
        ":",         "=",       "(",         ")",           "+",         "-",         "/",
        "\\",        "@",       "{",         "}",           "\"",        "'",         "#",
        ".",         "a",       "b",         ".l",          "1",         "1f",        "1b",
        "300",       "r1",      "lda ",      "jmp ",        "jz ",       "push ",     "twice ",
        "later ",    "skip",    "m ",        "::",          ".macro m ", ".endm",     ".rept ",
        ".endr",     ".irp ",   ".if ",      ".else",       ".endif",    ".org ",     ".res ",
        ".fill ",    ".align ", ".phase ",   ".dephase",    ".byte ",    ".ascii ",   ".pack ",
        ".charmap ", ".set ",   ".section ", ".memory ram", ".proc ",    ".endscope", ".local ",
        ".exitm",    ".force ", ".assert ",  ".entry ",     ".common ",  "bank(",     "a:",
        "b:",        "a = ",    ".base "};
    Workspace *w = *state;
    const Machine *machine = must_load(w, TOY);
    uint64_t seed = 1;
    for (int round = 0; round < test_rounds(600); round++) {
        Writer source = writer_in_memory(w->arena);
        for (uint64_t count = random_below(&seed, 24); count--;)
            write_string(&source, scraps[random_below(&seed, COUNT(scraps))]);
        bool is_built = try_assemble(w, machine, writer_string(&source)) != NULL;
        assert_int_equal(is_built, w->diags.errors == 0);
        take_messages(w);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_syntax),
        WORKSPACE_TEST(test_classic_syntax),
        WORKSPACE_TEST(test_symbols),
        WORKSPACE_TEST(test_placement),
        WORKSPACE_TEST(test_banks_and_stored_sections),
        WORKSPACE_TEST(test_a_pair_is_assembled_once),
        WORKSPACE_TEST(test_text_on_odd_cells),
        WORKSPACE_TEST(test_macros_and_conditionals),
        WORKSPACE_TEST(test_errors_in_instructions),
        WORKSPACE_TEST(test_errors_in_directives),
        WORKSPACE_TEST(test_a_label_knows_its_memory),
        WORKSPACE_TEST(test_chains_of_growth),
        WORKSPACE_TEST(test_disassembly_forces_long_forms),
        WORKSPACE_TEST(test_scraps_are_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
