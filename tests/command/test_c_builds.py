"""A C program is the same whichever way its parts are built and joined."""
import re

import pytest

from conftest import ROOT

TARGETS = ["rv32im", "ember", "board.isa"]
BOARD = 'machine board extends abcore16b\ninstruction "PUT {s:reg}" = 0xEE, s { put(u8(s)) }\n'
GCC = ["riscv64-unknown-elf-gcc", "-march=rv32im", "-mabi=ilp32", "-O2", "-ffreestanding"]

MAIN = """\
int putchar(int);
extern int table[], *second;
extern const char *const words[];
int mix(int, long), never_called(void);
static int own = 3;
__attribute__((weak)) int hook(void) { return 'w'; }
int main(void) {
    for (const char *at = words[1]; *at; at++)
        putchar(*at);
    putchar('0' + *second + own++);
    putchar('0' + mix(own, 700000));
    putchar('0' + table[0]);
    putchar(hook());
    putchar('\\n');
    return 0;
}
"""

PART = """\
int table[] = {1, 2, 3, 4}, *second = &table[1];
const char *const words[] = {"no", "yes"};
static volatile int own = 100;
int hook(void) { return 's'; }
int never_called(void) { return 0x5A5A + own; }
int mix(int kind, long wide) {
    switch (kind) {
    case 0: return table[3];
    case 1: return own;
    case 2: return *second + 1;
    case 3: return own * 3;
    case 4: return wide / own / 1000;
    case 5: return table[own];
    }
    return 0;
}
"""
OUTPUT = "yes571s\n"


@pytest.fixture
def parts(cw):
    cw.write("main.c", MAIN)
    cw.write("part.c", PART)
    cw.write("board.isa", BOARD)
    return cw


@pytest.mark.parametrize("target", TARGETS)
def test_sources_objects_and_archives(parts, target):
    parts.run("build", "-t", target, "-c", "main.c", "part.c")
    parts.tool("llvm-ar", "rc", "part.a", "part.o")
    for inputs in ("main.c part.c", "main.o part.o", "part.o main.c", "main.o part.c",
                   "main.c part.a", "--gc-sections part.o main.o", "--gc-sections main.c part.c"):
        assert parts.run("run", "-t", target, *inputs.split()).stdout == OUTPUT, inputs


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_assembly_gives_the_same_image(parts, target, level):
    parts.run("build", "-t", target, level, "main.c", "part.c", "-o", "direct.hex")
    parts.run("build", "-t", target, level, "-S", "main.c", "part.c", "-o", "all.s")
    parts.run("build", "-t", target, "all.s", "-o", "again.hex")
    assert parts.text("again.hex") == parts.text("direct.hex")
    assert parts.run("run", "-t", target, "again.hex").stdout == OUTPUT


@pytest.mark.parametrize("target", TARGETS)
def test_assembly_of_a_part(parts, target):
    parts.run("build", "-t", target, "-S", "part.c", "-o", "part.s")
    assert parts.run("run", "-t", target, "main.c", "part.s").stdout == OUTPUT
    parts.run("build", "-t", target, "-c", "part.s")
    assert parts.run("run", "-t", target, "main.c", "part.o").stdout == OUTPUT


@pytest.mark.parametrize("theirs", ["main", "part", "main part"])
def test_with_objects_of_gcc_in_qemu(parts, theirs):
    parts.tool(*GCC, "-c", *(f"{name}.c" for name in theirs.split()))
    inputs = [name + (".o" if name in theirs else ".c") for name in ("main", "part")]
    parts.run("build", "-t", "rv32im", *inputs, "-o", "p.elf")
    assert parts.tool("qemu-riscv32", "p.elf").decode() == OUTPUT


def test_objects_that_are_made_together_are_those_made_alone(parts):
    parts.write("more.s", "more: .word 1\n")
    sources, objects = ["main.c", "more.s", "part.c"], ["main.o", "more.o", "part.o"]
    parts.run("build", "-t", "ember", "-g", "-c", *sources)
    together = [parts.bytes(name) for name in objects]
    for source in sources:
        parts.run("build", "-t", "ember", "-g", "-c", source)
    assert [parts.bytes(name) for name in objects] == together


def test_unused_code_is_dropped(parts):
    parts.run("build", "-t", "ember", "main.c", "part.c", "-o", "p.sym")
    assert "main" in parts.text("p.sym") and "never_called" not in parts.text("p.sym")


def constructor(priority, letter):
    return f"""int putchar(int);
        __attribute__((constructor({priority}))) static void up(void) {{ putchar('{letter}'); }}
        __attribute__((destructor({priority})))
        static void down(void) {{ putchar('{priority % 10}'); }}
        """


@pytest.mark.parametrize("inputs", [
    "m.c a.c b.c", "m.o a.o b.o", "m.c b.o a.c", "m.c a.s b.c", "--gc-sections m.c gcc.o b.o"])
def test_constructors(cw, inputs):
    cw.write("m.c", constructor(302, "b") + "int main(void) { putchar('-'); }")
    cw.write("a.c", constructor(201, "a"))
    cw.write("b.c", constructor(403, "c"))
    cw.run("build", "-t", "rv32im", "-c", "m.c", "a.c", "b.c")
    cw.run("build", "-t", "rv32im", "-c", "-S", "a.c", "-o", "a.s")
    cw.tool(*GCC, "-c", "a.c", "-o", "gcc.o")
    assert cw.run("run", "-t", "rv32im", *inputs.split()).stdout == "abc-321"


@pytest.mark.parametrize("target", ["board.isa", "eclair"])
def test_constructors_where_images_hold_no_variables(parts, target):
    parts.write("m.c", constructor(302, "b") + "int main(void) { putchar('-'); }")
    assert parts.run("run", "-t", target, "m.c").stdout == "b-2"
    assert "constructor" in parts.run("build", "-t", target, "-c", "m.c", status=1).stderr


@pytest.mark.parametrize("target", ["rv32im", "abcore16b"])
def test_ssl_with_assembly_and_objects(cw, target):
    cw.write("p.ssl", "int row[] = {4, 5};\nfunc main() { row[1] = row[0] + 2; print row[1]; }\n")
    cw.write("more.s", "more: .word 1\n")
    cw.run("build", "-t", target, "-c", "p.ssl", "more.s")
    for inputs in "more.s p.ssl", "p.o more.s", "more.o p.ssl", "--gc-sections p.o more.o":
        assert cw.run("run", "-t", target, *inputs.split()).stdout == "6\n", inputs


@pytest.mark.parametrize("inputs", ["big.c", "big.c other.o"])
@pytest.mark.parametrize("program", [
    "volatile char room[20000]; int main(void) { return room[19999]; }",
    "volatile int x; int main(void) {" + " x += x >> 1;" * 500 + " }"], ids=["data", "code"])
def test_a_program_that_does_not_fit_says_by_how_much(cw, program, inputs):
    cw.write("big.c", program)
    cw.write("other.c", "int other;")
    cw.run("build", "-t", "abcore16b", "-c", "other.c")
    errors = cw.run("build", "-t", "abcore16b", *inputs.split(), "-o", "p.bin", status=1).stderr
    assert re.search(r"\d+ too many|runs \d+ cells past", errors), errors
    assert "p.bin" not in cw.names()


@pytest.mark.parametrize("target", ["6502", "eclair"])
@pytest.mark.parametrize("source", ["big.c", "big.o"])
def test_data_past_the_last_address_is_one_error(cw, target, source):
    cw.write("big.c", "volatile char a[30000] = {1}, b[30000] = {1}, c[30000] = {1};\n"
                      "int main(void) { return a[1] + b[1] + c[29999]; }")
    cw.run("build", "-t", target, "-c", "big.c")
    errors = cw.run("build", "-t", target, source, "-o", "p.bin", status=1).stderr
    assert re.fullmatch(r"error: the program does not fit: .* runs \d+ cells past .*\n", errors)


def test_code_may_pass_the_number_in_a_stack_pointer_that_is_an_offset(cw):
    cw.write("p.ssl", "var x = 1;\nfunc main() {" + " x = x + x + 1;" * 500 + " print x; }")
    machine = ROOT / "tests" / "machines" / "compiler" / "quirky.isa"
    cw.run("build", "-t", machine, "-O0", "p.ssl", "-o", "p.bin")
    assert cw.run("run", "-t", machine, "p.bin").stdout == "65535\n"
    assert len(cw.bytes("p.bin")) > 0x1000


@pytest.mark.parametrize("inputs", ["main.c", "main.o"])
def test_an_undefined_name_is_shown(parts, inputs):
    parts.run("build", "-t", "rv32im", "-c", "main.c")
    errors = parts.run("run", "-t", "rv32im", inputs, status=1).stderr
    assert "`mix`" in errors and ("main.c:" if inputs == "main.c" else "main.o") in errors


def test_the_tester_takes_c(cw):
    head = "#include <stdio.h>\n// test target: ember\n// expect output: 42\n"
    cw.write("good.c", head + 'int main(void) { printf("%d\\n", 42); }\n')
    assert "1 passed" in cw.run("test").stdout
    cw.write("bad.c", head + 'int main(void) { puts("41"); }\n')
    result = cw.run("test", status=1)
    assert "bad.c" in result.stdout + result.stderr and "1 passed" in result.stdout
