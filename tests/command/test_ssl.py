"""SSL is one language on every bundled target that has a convention."""
import random
import re
import subprocess

import pytest
from conftest import LONG, ROOT, TIMEOUT, VECTORS
from random_ssl import Program, TypedProgram, UntypedProgram, random_program

TARGETS = ["abcore16", "abcore16b", "abcore16-fpga", "rv32im", "ember", "ember25", "6502", "eclair"]
ROUNDS = 300 if LONG else 1
LONGEST = 2500  # characters, so that the code fits in 8 KB
each_target = pytest.mark.parametrize("target", TARGETS)


def lines(*numbers):
    return "".join(f"{number & 0xFFFF}\n" for number in numbers)


def output(cw, text, *options, input=""):
    cw.write("p.ssl", text)
    return cw.run("run", "p.ssl", "--max-steps", 50_000_000, *options, input=input).stdout


@each_target
def test_vectors(cw, target):
    programs = sorted(VECTORS.glob("ssl*/*.ssl"))
    assert len(programs) == 14
    for program in programs:
        result = cw.run("run", "-t", target, program)
        assert result.stdout == program.with_suffix(".out").read_text(), program.name


@each_target
@pytest.mark.parametrize("kind", [Program, UntypedProgram, TypedProgram])
def test_random_programs(cw, target, kind):
    for seed in range(ROUNDS):
        text, expected = random_program(f"{target} {seed}", kind, LONGEST)
        for level in "-O0", "-O2", "-Os":
            assert output(cw, text, "-t", target, level) == expected, f"{level}\n{text}"


def test_a_slip_in_a_program_is_answered(cw):
    for seed in range(ROUNDS * 10):
        tokens = re.findall(r"\w+|\n|[^\w\n]", random_program(seed, TypedProgram, LONGEST)[0])
        choose = random.Random(seed)
        for _ in range(choose.randint(1, 3)):
            tokens[choose.randrange(len(tokens))] = choose.choice(["", choose.choice(tokens)])
        cw.write("p.ssl", "".join(tokens))
        with cw.start("build", "p.ssl", "-o", "p.bin", stderr=subprocess.PIPE) as build:
            messages = build.communicate(timeout=TIMEOUT)[1]
        assert build.returncode == bool(re.search(rb"p.ssl:\d+:\d+: error", messages)), messages


POINTERS = """
char *names[] = {"one", "three", "one"};
int table[5] = {5, 6, 7};
char odd;
int after = 0x1234;
func swap(int *a, int *b) { int kept = *a; *a = *b; *b = kept; }
func length(char text[]) { char *at = text; while (*at) at++; return at - text; }
func set(to, value) { *to = value; }
func main() {
    int x = 1, y = 2, *p = table, **handle = &p, own[40] = {9};
    char word[] = "ab", c = 255;
    swap(&x, &y); print x * 10 + y;
    swap(&own[0], own + 39); print own[39] + own[20];
    print length(names[1]); print names[0] == names[2];
    (*handle)++; print *p; print p[-1]; print &table[4] - p;
    set(&x, 300); c += x; print c; print ++c;
    odd = 0x1FF; print odd; print after;
    word[1]++; print word; print_string(word + 1); print_char('A'); print_newline();
}
"""


@each_target
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_pointers(cw, target, level):
    assert output(cw, POINTERS, "-t", target, level) == lines(
        21, 9, 5, 1, 6, 5, 3, 43, 44, 255, 0x1234, 97, 99, 99, 65, 10)


@each_target
def test_division_and_shifts_at_the_edges(cw, target):
    cases = [("-7 / 2", -3), ("-7 % 2", -1), ("7 % -2", 1), ("5 / 0", 0), ("5 % 0", 5),
             ("32768 / -1", 32768), ("32768 % -1", 0), ("9 / -1", -9), ("1 << 15", 32768),
             ("1 << 16", 0), ("1 << -1", 0), ("-8 >> 1", -4), ("-8 >> 99", -1),
             ("-8 >>> 1", 32764), ("-8 >>> 32", 0)]
    text = "int a, b;" + "".join(
        "print {0} {1} {2}; a = {0}; b = {2}; print a {1} b;".format(*case.split())
        for case, _ in cases)
    assert output(cw, text, "-t", target, "-O0") == lines(*(n for _, n in cases for _ in "12"))


@pytest.mark.parametrize("target", ["rv32im", "ember"])
def test_data_may_fill_most_of_the_64_kib(cw, target):
    text = """int big[25000];
        func main() { int n = 0; for (int *p = big; p < big + 25000; p++) *p = n++;
                      print n; print big[24999]; }"""
    assert output(cw, text, "-t", target) == lines(25000, 24999)


@pytest.mark.parametrize("target", ["abcore16", "abcore16b", "rv32im", "ember"])
def test_input(cw, target):
    assert output(cw, "var a = input(); print a - input();", "-t", target,
                  input="65535\n7\n") == lines(65528)


@pytest.mark.parametrize("target", ["rv32im", "ember"])
def test_bytes_in_and_out(cw, target):
    text = """func main() { put_string("é:");
        for (int c = get_char(); c != -1; c = get_char()) put_char(c ^ 32); }"""
    assert output(cw, text, "-t", target, input="abC") == "é:ABc"


TRACED = "func t(n) { print n; return n; } "
MEANINGS = [
    # Programs of revision A, which the later ones would read otherwise.
    ("var int = 3; var p = 4; int * p; print int * p;", [12]),
    ("var break; func main() { for (var i = 0; i < 2; i = i + 1) { break; print i; } }", [0, 1]),
    ("func switch(case, default) { return case - default; } print switch(5, 2);", [3]),
    ("var Do[2]; func continue(char, interrupt) { do[char] = interrupt; } continue(1, 7);"
     "print do[1];", [7]),
    ("var a = 5; var b = 2; print a--b; print --a; print a---b; print a;", [7, 5, 3, 5]),
    ("func input() { return 4; } func print_char(a, b) { print b; } print_char(0, input());", [4]),
    # And one of revision B.
    ("int var = 2; int do; char *continue; do = var; print do;", [2]),
    ("var a = 5; print --a; a--; print a; print 5--2;", [4, 3, 7]),
    (TRACED + "int a[3]; a[t(1)] = t(2); a[t(1)] += t(3); print a[1];", [2, 1, 1, 3, 5]),
    (TRACED + "int x = t(0) && t(1); print t(2) || t(3);", [0, 2, 1]),
    (TRACED + "var x = t(0) && t(1); x %= 2; print t(0) ? t(4) : t(5);", [0, 1, 0, 5, 5]),
    ("func f() { print late[0]; return 1; } var x = f(); var late[] = {7}; f();", [0, 7]),
    ("func main() { if (1) if (0) print 1; else print 2; }", [2]),
    ("func main() { for (int i = 0, j = 4; i < j; i++, j--) switch (i) {"
     " default: print 9; case 'a': continue; case 0: print j; } }", [4, 9]),
    ("int t[1 ? 2 : 3], u[(1 && 0) + 8 / 4]; print u - t;", [2]),
    ("print 0xFf + 0B11 + '\\0' + '\\'' + '\"'; /* a // b\n */ print \"//\";", [331, 47, 47]),
    ("#define N 3 // three\n#define n 4\nprint N * n; print \"N\";", [12, 78]),
    ("var N = 1; print N;\n#define N N + 1\nprint N;", [1, 2]),
    ("#define ADD(a, b) \\\n ((a) + (b))\n#define F ADD\nprint F(ADD(1, 2),\n(3) * 2);", [9]),
    ("#define ONE() 1\n#define TWO (2)\nvar ONE = 5; print ONE() + TWO + ONE;", [8]),
    ("#define PRINT(x) print x + 1\n#define UNUSED 1.5 $\n#define NEG -1\nPRINT(3 -NEG);", [5]),
    ("#define A\n#ifdef A\n #ifndef A\nit's $\n #else\nprint 1;\n #endif\n#else\nprint 2;\n#endif",
     [1]),
    ("#ifdef A\n#ifdef A\n#else\nprint 1;\n#endif\n#include \"none\"\n#endif\nprint 2;", [2]),
]


@pytest.mark.parametrize("text, printed", MEANINGS)
def test_meaning(cw, text, printed):
    assert output(cw, text) == lines(*printed)


def test_macros_from_options(cw):
    text = "#ifndef N\n#define N 1\n#endif\nprint N;\n#ifdef LOUD\nprint LOUD;\n#endif\n"
    assert output(cw, text) == lines(1)
    assert output(cw, text, "-D", "N=2 * 'a'", "-DLOUD") == lines(194, 1)


def test_included_files(cw):
    cw.write("lib/a.h", '\ufeff#include "b.h"\r\n#include "../p.ssl"\r\nprint B;')
    cw.write("lib/b.h", "#define B 2\nprint 1;\n")
    cw.write("far/c.h", "print 3;\n")
    text = ('#include "lib\\a.h"\n#include "./lib/b.h"\n#include "c.h"\n'
            '#ifdef B\n#include "c.h"\n#endif\n')
    assert output(cw, text, "-I", "far") == lines(1, 2, 3, 3)
    assert "p.ssl:3:10: error: cannot read `c.h`" in cw.run("run", "p.ssl", status=1).stderr
    cw.write("far/c.h", "\nprint d;\n")
    assert "c.h:2:7: error: unknown" in cw.run("run", "p.ssl", "-I", "far", status=1).stderr


def test_a_file_that_includes_itself_for_ever(cw):
    cw.write("p.ssl", '#ifndef X\n#include "p.ssl"\n#include "p.ssl"\n#endif\n')
    assert "the limit is 64 levels" in cw.run("run", "p.ssl", status=1).stderr


def test_an_included_file_is_not_overwritten(cw):
    cw.write("a.h", "print 1;\n")
    cw.write("p.ssl", '#include "a.h"\n')
    cw.run("build", "p.ssl", "-f", "bin", "-o", "a.h", status=1)
    assert cw.text("a.h") == "print 1;\n"


def test_names_come_from_the_description(cw):
    cw.write("m.isa", 'machine m extends abcore16b\nprovide "PORT" = 0x1234\n')
    text = ('#include "abcore16_defs.h"\n#ifdef PORT\n'
            "print PORT; print ADDRESS_PIC_IRQ; print ADDRESS_SYSTEM_CTRL;\n#endif\n")
    assert output(cw, text, "-t", "m.isa") == lines(0x1234, 0x1800, 0x1822)
    assert output(cw, "var port = 1; print port; print IVT_START_ADDR;", "-t", "m.isa") == "1\n2\n"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_timer_interrupts_the_board(cw, level):
    result = cw.run("run", "-t", "abcore16-fpga", level, ROOT / "examples" / "ssl" / "blink.ssl",
                    "-D", "TICKS=3", "--state", "state", "--max-steps", 1_000_000)
    assert result.stdout == "tick 1\ntick 2\ntick 3\n"
    assert "leds.lit=0x3\n" in cw.text("state")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_interrupts_disturb_nothing(cw, level):
    text = """
        int count, noise = 1;
        func stir(n) { return n ? noise * 5 / (n + 2) + stir(n - 1) : 7; }
        interrupt func tick() { count++; noise = stir(2); mmio_write(ADDRESS_PIC_EOI, 0); }
        func main() {
            mmio_write(IVT_START_ADDR, &tick);
            mmio_write(ADDRESS_TIMER_RELOAD_L, 9001);
            mmio_write(ADDRESS_TIMER_CTRL, 7);
            enable_interrupts();
            int a = 1, b = 2, own[4] = {0};
            for (int i = 0; i < 9000; i++) { own[i & 3] += a < b; a = a * 3 + b; b ^= a; }
            print own[0] + own[1] + own[2] + own[3]; print a; print count > 50;
        }"""
    a, b, less = 1, 2, 0
    for _ in range(9000):
        less += a ^ 0x8000 < b ^ 0x8000
        a = (a * 3 + b) & 0xFFFF
        b ^= a
    assert output(cw, text, "-t", "abcore16-fpga", level) == lines(less, a, 1)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_reading_the_boards_uart_takes_the_byte(cw, level):
    text = """
        int uart = 0;
        func main() {
            for (int i = 0; i < 4; i++) {
                while (!(mmio_read(ADDRESS_UART_STATUS) & 2)) { }
                print i & 1 ? mmio_read(ADDRESS_UART_RX_DATA) : mmio_read(uart + 6);
                mmio_write(ADDRESS_UART_CTRL, 2);
            }
        }
        uart = ADDRESS_UART_CTRL;"""
    assert output(cw, text, "-t", "abcore16-fpga", level, input="abcd") == lines(*b"abcd")
