"""C and SSL on machines with virtual registers: the bundled ones, and others with less."""
import subprocess

import pytest
from conftest import LONG, ROOT, TIMEOUT, VECTORS
from random_ssl import TypedProgram, random_program

WORKLOADS = ROOT / "bench" / "workloads"
CHECKSUMS = {row[0]: row[2] + "\n" for row in
             map(str.split, (WORKLOADS / "expected.txt").read_text().splitlines()) if row[1] == "1"}
WREN = ROOT / "examples" / "wren" / "wren.isa"
BARE, FAR, PAIRS, TWELVE, LINKER, HIDDEN, CALLLESS, SKIPPER, INDIRECT = (
    ROOT / "tests" / "machines" / "accumulator" / f"{name}.isa"
    for name in ("bare", "far", "pairs", "twelve", "linker", "hidden", "callless", "skipper",
                 "indirect"))
INVENTED = [WREN, BARE, FAR, PAIRS]
STACKLESS = [LINKER, HIDDEN, CALLLESS, INDIRECT]
LEVELS = ["-O2", "-Os", "-O0"]

MIXTURE = r"""
#include <stdarg.h>
#include <stdio.h>
static unsigned deep(unsigned n, unsigned *outer) {
    unsigned here = n;
    return n ? deep(n - 1, &here) * 3 ^ *outer : *outer;
}
static long total(int count, ...) {
    va_list rest;
    long sum = 0;
    va_start(rest, count);
    while (count--) sum += va_arg(rest, long);
    va_end(rest);
    return sum;
}
static int twice(int x) { return 2 * x; }
static int (*volatile through)(int) = twice;
static const char *const words[] = {"Zero", "az@[AZ"};
static volatile int one = 1;
int main(void) {
    unsigned start = 1;
    char room[one + 3];
    room[one] = (char)getchar();
    printf("%u %ld %d %s %c\n", deep(300, &start) & 0xFFFF, total(2, 70000L, -1L), through(-21),
           words[one], room[one]);
    for (int c; (c = getchar()) != EOF;) putchar(c);
    return 3;
}
"""

JUMPS = r"""
#include <setjmp.h>
#include <stdio.h>
static jmp_buf outer;
static volatile int seven = 7;
static int dive(int n, jmp_buf to, int value) {
    if (!n) longjmp(to, value);
    return putchar('a' + dive(n - 1, to, value));
}
static int (*volatile through)(int, jmp_buf, int) = dive;
static void nested(int depth) {
    jmp_buf inner;
    int kept = seven * depth;
    if (setjmp(inner)) { putchar('A' + kept); longjmp(outer, 300); }
    if (depth < 3) nested(depth + 1);
    through(5, inner, 0);
}
int main(void) {
    int kept = seven + 1;
    for (volatile int i = 0; i < 500; i++)
        if (!setjmp(outer)) dive(3, outer, i);
    switch (setjmp(outer)) {
    case 0: nested(1); break;
    case 300: putchar('0' + kept);
    }
    return 0;
}
"""


def deep(n, outer):
    return (deep(n - 1, n) * 3 ^ outer) & 0xFFFF if n else outer


MIXED = f"{deep(300, 1)} 69999 -42 az@[AZ Q\nEcho me\n"


def named(value):
    return getattr(value, "stem", value)


def workload(name):
    return WORKLOADS / f"{name}.c", WORKLOADS / "put-stdio.c"


def sim65(cw, file, status=0, input=""):
    result = subprocess.run(["sim65", file], cwd=cw.path, input=input, text=True,
                            capture_output=True, timeout=TIMEOUT)
    assert result.returncode == status
    return result.stdout


@pytest.mark.parametrize("name", CHECKSUMS)
def test_workloads_under_sim65(cw, name):
    for level in LEVELS if LONG else LEVELS[:1]:
        cw.run("build", "-t", "6502", level, *workload(name), "-f", "sim65", "-o", "a")
        assert sim65(cw, "a") == CHECKSUMS[name]


@pytest.mark.parametrize("target", ["eclair-errata", *(["eclair", *INVENTED] if LONG else [])],
                         ids=named)
@pytest.mark.parametrize("name", CHECKSUMS)
def test_workloads(cw, target, name):
    assert cw.run("run", "-t", target, *workload(name)).stdout == CHECKSUMS[name]


@pytest.mark.parametrize("target", ["6502", "eclair-errata", *INVENTED, *STACKLESS], ids=named)
def test_recursion_unnamed_arguments_and_pointers(cw, target):
    cw.write("p.c", MIXTURE)
    for level in LEVELS if LONG else LEVELS[:1]:
        result = cw.run("run", "-t", target, level, "p.c", input="QEcho me\n", status=3)
        assert result.stdout == MIXED


@pytest.mark.parametrize("target", ["eclair-errata", *INVENTED, *STACKLESS, TWELVE, SKIPPER],
                         ids=named)
def test_ssl_vectors(cw, target):
    programs = sorted(VECTORS.glob("ssl/*.ssl"))
    for program in programs if LONG else programs[::3 if target == "eclair-errata" else 8]:
        result = cw.run("run", "-t", target, program)
        assert result.stdout == program.with_suffix(".out").read_text(), program.name


def test_ssl_vectors_under_sim65(cw):
    for program in VECTORS.glob("ssl*/*.ssl"):
        cw.run("build", "-t", "6502", program, "-o", "a.sim65")
        assert sim65(cw, "a.sim65") == program.with_suffix(".out").read_text(), program.name


@pytest.mark.parametrize("target", [*INVENTED, *STACKLESS], ids=named)
def test_random_ssl(cw, target):
    for seed in range(100 if LONG else 2):
        text, expected = random_program(f"{target.stem} {seed}", TypedProgram, 2000)
        cw.write("p.ssl", text)
        assert cw.run("run", "-t", target, LEVELS[seed % 3], "p.ssl").stdout == expected, text


@pytest.mark.parametrize("globals_at", ["0x1000", "0x80_0000"])
@pytest.mark.parametrize("level", LEVELS)
def test_ssl_points_at_a_recursive_local_in_a_large_memory(cw, globals_at, level):
    cw.write("m.isa", FAR.read_text().replace("at 0x1000..", f"at {globals_at}.."))
    cw.write("p.ssl", """func add(int *to, amount) { *to += amount; }
        func down(depth) { int own = 1; add(&own, depth); if (depth) down(depth - 1); print own; }
        func main() { down(2); }""")
    assert cw.run("run", "-t", "m.isa", level, "p.ssl").stdout == "1\n2\n3\n"


def test_sim65_reads_input_and_gives_the_status(cw):
    cw.write("p.c", MIXTURE)
    cw.run("build", "-t", "6502", "p.c", "-o", "p.sim65")
    assert sim65(cw, "p.sim65", status=3, input="QEcho me\n") == MIXED


def test_a_commodore_64_program(cw):
    cw.write("p.c", MIXTURE)
    cw.run("build", "-t", "6502", "p.c", "-o", "p.prg")
    assert cw.bytes("p.prg").startswith(b"\x01\x08\x0b\x08\x0a\x00\x9e2061\0\0\0")
    result = cw.run("run", "-t", "6502", "p.prg", "--dump", "2:4", input="QEcho me\n", status=3)
    assert result.stdout == MIXED + "00 00 00 00\n"  # the zero page is as it was


def test_an_assembled_prg_stays_where_its_source_says(cw):
    cw.write("p.s", "rts\n")
    cw.run("build", "-t", "6502", "p.s", "-o", "p.prg")
    assert cw.bytes("p.prg") == b"\x00\x02\x60"


@pytest.mark.parametrize("name", ["hash", "pack"])
def test_eclair_code_needs_no_erratum_and_no_undefined_flag(cw, name):
    cw.write("other.isa", 'machine other extends eclair-errata\nreplace const UNDEFINED = 1\n')
    cw.run("build", "-t", "eclair", *workload(name), "-o", "p.bin")
    assert cw.run("run", "other.isa", "p.bin").stdout == CHECKSUMS[name]


@pytest.mark.parametrize("target", ["6502", "eclair"])
def test_objects_call_each_other(cw, target):
    cw.write("a.c", "int putchar(int), odd(int);\n"
             "int even(int n) { int c = 'a' + n; n = n ? odd(n - 1) : 0; putchar(c); return n; }\n"
             "int main(void) { return even(4); }\n")
    cw.write("b.c", "int putchar(int), even(int);\n"
             "int odd(int n) { int c = 'A' + n; n = even(n - 1); putchar(c); return n; }\n")
    cw.run("build", "-t", target, "-c", "a.c", "b.c")
    assert cw.run("run", "-t", target, "a.o", "b.o").stdout == "aBcDe"


def test_calls_to_and_from_assembly(cw):
    cw.write("p.c", "int swap(int);\nint less(char a, int b) { return b - a; }\n"
             "int main(void) { volatile int x = 0x2F00; int y = x; return swap(y) + (y >> 12); }\n")
    cw.write("q.s", ".export swap\nswap: lda $03\nsta $04\nlda $02\nsta $05\nlda #7\nsta $02\n"
             "sta $06\nsta $07\njmp less\n")
    cw.run("run", "-t", "6502", "p.c", "q.s", status=0x2F - 7 + 2)


def test_assembly_output_gives_the_same_image(cw):
    cw.run("build", "-t", "6502", *workload("calls"), "-S", "-o", "p.s")
    cw.run("build", "-t", "6502", *workload("calls"), "-o", "a.bin")
    cw.run("build", "-t", "6502", "p.s", "-o", "b.bin")
    assert cw.bytes("a.bin") == cw.bytes("b.bin")


def without(cw, *mnemonics):
    lines = BARE.read_text().splitlines(keepends=True)
    cw.write("less.isa", "".join(line for line in lines
                                 if not any(f'"{name}' in line for name in mnemonics)))


def test_all_that_a_cpu_lacks_is_listed(cw):
    without(cw, "and", "jz", "not", "jmp")
    cw.write("p.c", "int main(void) { return 0; }\n")
    verdict = cw.run("check", "less.isa").stdout
    errors = cw.run("run", "less.isa", "p.c", status=1).stderr
    for lack in ("AND of two", "if a result is zero", "subtracts",
                 "loads 8 bits from an address that lies in", "jumps to an address"):
        assert lack in verdict and lack in errors


def test_ssl_needs_only_what_it_uses(cw):
    without(cw, "out")
    cw.write("p.ssl", "var x = 2;\n")
    cw.run("run", "less.isa", "p.ssl")
    cw.write("p.ssl", "var x = 2;\nprint x;\n")
    assert "p.ssl:2:1: error: " in cw.run("run", "less.isa", "p.ssl", status=1).stderr


@pytest.mark.parametrize("target", ["6502", "eclair-errata", WREN, *STACKLESS, SKIPPER], ids=named)
def test_setjmp(cw, target):
    cw.write("p.c", JUMPS)
    for level in LEVELS if LONG else LEVELS[:1]:
        assert cw.run("run", "-t", target, level, "p.c").stdout == "V8"


def test_longjmp_is_refused_where_assembly_could_leave_addresses_on_the_stack(cw):
    cw.write("p.c", JUMPS)
    cw.write("q.s", "rts\n")
    assert "leads to `longjmp`" in cw.run("run", "-t", "6502", "p.c", "q.s", status=1).stderr


def test_addresses_of_data_may_be_shorter_than_those_of_code(cw):
    cw.write("cpu.isa", HIDDEN.read_text().replace(" a  ", " a:12")
             .replace("4096 cells of 8 bits", "256 cells of 8 bits { write 0xFF { put(value) } }")
             .replace("ram[concat(HIGH, LOW)[11:0]]", "ram[LOW]").replace("0xFFF", "0xFE")
             .replace("0xC00", "64"))
    cw.write("p.c", 'int putchar(int);\nchar text[] = "abc";\n'
             "void back(char *p) { if (*p) back(p + 1), putchar(*p); }\n"
             "int main(void) { back(text); }\n")
    assert cw.run("run", "cpu.isa", "-O0", "p.c").stdout == "cba"


def test_constants_that_neither_code_nor_image_can_hold_are_refused(cw):
    cw.write("cpu.isa", HIDDEN.read_text().replace('{n:i8}"     = 0x01 n', '{n:u4}" = 0x010 n'))
    cw.write("p.ssl", "print 99;\n")
    assert "loads any word as a constant" in cw.run("check", "cpu.isa").stdout
    assert "loads any word as a constant" in cw.run("run", "cpu.isa", "p.ssl", status=1).stderr


def test_code_that_outgrows_the_memory_is_told_by_how_much(cw):
    cw.write("p.c", "volatile long x;\nint main(void) {" + "x += 77777;" * 400 + "}\n")
    assert "too many" in cw.run("run", "-t", SKIPPER, "p.c", status=1).stderr


def test_a_test_of_an_address(cw):
    cw.write("p.c", "__attribute__((weak)) extern int absent;\n"
             "int main(void) { return &absent ? 1 : 7; }\n")
    cw.run("run", "-t", HIDDEN, "p.c", status=7)


def test_calls_nest_deeper_than_a_hidden_stack(cw):
    cw.write("p.c", "int putchar(int);\nvoid f0(void) {}\n" + "".join(
        f"void f{i + 1}(void) {{ f{i}(); putchar('{i}'); }}\n" for i in range(9))
        + "int main(void) { f9(); }\n")
    assert cw.run("run", "-t", HIDDEN, "-O0", "p.c").stdout == "012345678"
    cw.run("build", "-t", HIDDEN, "-O0", "-S", "p.c", "-o", "p.s")
    assert "call f0" in cw.text("p.s") and "jmp f9" in cw.text("p.s")


def test_a_conditional_call_or_return_is_not_taken_for_a_plain_one(cw):
    conditional = "".join(
        f'instruction "c{name} {{to:ram}}" = 0xC{i}, to '
        f'{{ if {test} {{ SP -= 2; ram.u16[SP] = next; PC = to }} }}\n'
        f'instruction "r{name}" = 0xD{i} {{ if {test} {{ PC = ram.u16[SP]; SP += 2 }} }}\n'
        for i, (name, test) in enumerate([("z", "Z"), ("nz", "!Z"), ("c", "C"), ("nc", "!C")]))
    cw.write("cpu.isa", WREN.read_text().replace("instruction", conditional + "instruction", 1))
    cw.write("p.ssl", "print 12345;\n")
    assert cw.run("run", "cpu.isa", "p.ssl", "--max-steps", 100000).stdout == "12345\n"


@pytest.mark.parametrize("old, new, message", [
    ("0x00..0xFF", "0x00..0x07", "need at least 16 cells"),
    ("0x00..0xFF", "0x00..0x1FF", "cannot lie among the globals"),
    ("registers A\n", "registers A, PC\n", "`PC` is not free"),
    ("registers A\n", "registers A\navoid \"nop\"\n", "no instruction has the mnemonic `nop`"),
    ("registers A\n", "registers A\nresults A\n", "no real register can be given a role"),
    ("registers A\n", "registers A\nstack size 0xF000\n", "which has only 61184 cells"),
    ("registers A\n", "registers A\ncode for start \"lad #1\"\n", "`lad`"),
    ("registers A\n", "registers A\ncode for start `out\n.org 0x300\nout`\n", "cannot change its"),
])
def test_a_bad_convention(cw, old, new, message):
    cw.write("bad.isa", WREN.read_text().replace(old, new))
    assert message in cw.run("check", "bad.isa", status=1).stderr


TICKING = """machine ticking extends 6502
register countdown: 16, hidden
on step { countdown += !I }
interrupt when countdown > 36 && !I {
    countdown = 0
    push_address(PC); push_flags(); I = 1
    PC = ram.u16[0xFFFE]
}
"""
INTERRUPTED = r"""
#include <corewright.h>
#include <stdio.h>
static volatile unsigned ticks, mistakes;
__attribute__((noinline)) static long work(int depth, long x) {
    volatile long kept[2] = {x, x * 3};
    return depth ? work(depth - 1, x + 1) + kept[depth & 1] : x;
}
__attribute__((noinline)) static int leaf(int x) {
    volatile int kept[2] = {x, 1};
    return kept[0] + kept[1];
}
__interrupt static void tick(void) {
    static volatile int two = 2;
    mistakes += work(two, 100) != 505 || leaf(two) != 3;
    ticks++;
}
int main(void) {
    long sum = 0;
    *(void (*volatile *)(void))0xFFFE = tick;
    __enable_interrupts();
    for (int i = 0; i < 100; i++) sum += work(9, i) + leaf(i);
    __disable_interrupts();
    *(void (*volatile *)(void))0xFFFE = 0; // the console needs that
    unsigned seen = ticks;
    printf("%ld %u %d", sum, mistakes, seen > 40);
    return ticks != seen;
}
"""


@pytest.mark.parametrize("level", LEVELS)
def test_an_interrupt_may_come_at_any_instruction(cw, level):
    def work(depth, x):
        return work(depth - 1, x + 1) + x * (3 if depth % 2 else 1) if depth else x
    cw.write("cpu.isa", TICKING)
    cw.write("p.c", INTERRUPTED)
    expected = sum(work(9, i) + i + 1 for i in range(100))
    assert cw.run("run", "cpu.isa", level, "p.c").stdout == f"{expected} 0 1"


def test_an_interrupt_needs_a_way_back_that_restores_the_flags(cw):
    cw.write("p.c", "__interrupt void tick(void) {}\nint main(void) {}\n")
    assert "interrupts end with" in cw.run("run", "-t", WREN, "p.c", status=1).stderr
    cw.write("cpu.isa", WREN.read_text() + 'convention { interrupts end with "ret" }\n')
    assert "restores the flags" in cw.run("run", "cpu.isa", "p.c", status=1).stderr
