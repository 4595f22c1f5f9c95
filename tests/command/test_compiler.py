"""SSL programs mean the same on every machine, whatever its instructions are called."""
import csv
import os
import re
import statistics

import pytest
from conftest import LONG, ROOT, VECTORS, read_state
from random_ssl import TypedProgram, random_program

OTHER_MACHINES = sorted((ROOT / "tests" / "machines" / "compiler").glob("*.isa"))
PROGRAMS = sorted(VECTORS.glob("ssl*/*.ssl"))
ROUNDS = 1000 if LONG else 10
each_machine = pytest.mark.parametrize("machine", ["abcore16", *OTHER_MACHINES],
                                       ids=lambda machine: os.path.basename(machine))


def lines(*numbers):
    return "".join(f"{number & 0xFFFF}\n" for number in numbers)


def output(cw, text, machine="abcore16"):
    cw.write("p.ssl", text)
    return cw.run("run", "-t", machine, "p.ssl", "--max-steps", 50_000_000).stdout


def check_vectors(cw, machine):
    assert len(PROGRAMS) == 14
    for program in PROGRAMS:
        result = cw.run("run", "-t", machine, program)
        assert result.stdout == program.with_suffix(".out").read_text(), program.name


@pytest.mark.parametrize("machine", OTHER_MACHINES, ids=lambda path: path.name)
def test_vectors_on_other_machines(cw, machine):
    check_vectors(cw, machine)


def disguised_abcore16():
    """The description with every opcode and mnemonic changed."""
    text = (ROOT / "targets" / "abcore16.isa").read_text().split("/// SAL,")[0]
    text, opcodes = re.subn(r'(?<=") += 0x([0-9A-F]{2})\b',
                            lambda m: f" = 0x{(int(m[1], 16) * 37 + 11) % 256:02X}", text)
    text, mnemonics = re.subn(r'(?<=instruction ")\w+', lambda m: "z" + m[0][::-1], text)
    assert (opcodes, mnemonics) == (46, 39)
    return text


def test_opcodes_and_mnemonics_do_not_matter(cw):
    cw.write("other.isa", disguised_abcore16())
    check_vectors(cw, "other.isa")
    cw.run("build", "-t", "abcore16", PROGRAMS[0], "-o", "a.bin")
    cw.run("build", "-t", "other.isa", PROGRAMS[0], "-o", "b.bin")
    assert cw.bytes("a.bin") != cw.bytes("b.bin")
    assert len(cw.bytes("a.bin")) == len(cw.bytes("b.bin"))


@pytest.mark.parametrize("removed", [
    ["MUL"], ["MUL", "SHL"], ["SUB"], ["SUB", "NOT"], ["CMP"], ["JO", "JNO"], ["PUSH", "POP"],
    ["JO", "JNO", "JC", "JNC"], ["LOADFR", "STORFR"], ["OUT"], ["L_AND", "L_OR", "L_NOT"],
], ids="-".join)
def test_abcore16_does_without(cw, removed):
    cw.write("less.isa", "machine less extends abcore16\n"
             + "".join(f'remove "{mnemonic}"\n' for mnemonic in removed if mnemonic[0] != "J")
             + "replace operand condition {\n" + "".join(
                 f'"{name}" = {0x53 + i:#x} => {test}\n' for i, (name, test) in enumerate(
                     zip("E NE S NS C NC O NO".split(), "ZF !ZF SF !SF CF !CF OF !OF".split()))
                 if "J" + name not in removed) + "}\n")
    for seed in range(3):
        text, expected = random_program(f"{removed} {seed}")
        assert output(cw, text, "less.isa") == expected, text


@each_machine
def test_random_programs(cw, machine):
    for seed in range(ROUNDS):
        text, expected = random_program(f"{os.path.basename(machine)} {seed}")
        assert output(cw, text, machine) == expected, text


@each_machine
def test_random_programs_with_pointers(cw, machine):
    for seed in range(ROUNDS // 5):
        text, expected = random_program(f"{os.path.basename(machine)} {seed}", TypedProgram, 1200)
        assert output(cw, text, machine) == expected, text


@each_machine
def test_comparisons_at_the_edges(cw, machine):
    edges = [0, 1, 2, 127, 32766, 32767, -32768, -32767, -2, -1]
    marks = ["<", "<=", ">", ">=", "==", "!="]

    def code(a, b):
        return sum(bit << i for i, bit in enumerate([a < b, a <= b, a > b, a >= b, a == b, a != b]))

    def tests(a, b):
        return "r = 0;" + "".join(f"if ({a} {mark} {b}) {{ r = r + {1 << i}; }}"
                                  for i, mark in enumerate(marks)) + "print r;"
    text = "func pair(a, b) { var r;" + tests("a", "b") + "} func each(a) { var r;" + "".join(
        f"pair(a, {k & 0xFFFF});" + tests("a", k & 0xFFFF) + tests(k & 0xFFFF, "a") for k in edges)
    text += "}" + "".join(f"each({a & 0xFFFF});" for a in edges)
    assert output(cw, text, machine) == lines(
        *(n for a in edges for k in edges for n in (code(a, k), code(a, k), code(k, a))))


@each_machine
def test_assembly_text_gives_the_same_cells(cw, machine):
    cw.write("p.ssl", random_program(7)[0] + "func halt() { } func r0() { } func start() { }"
             "halt(); r0(); start();")
    cw.run("build", "-t", machine, "p.ssl", "-o", "a.bin")
    cw.run("build", "-t", machine, "p.ssl", "-S", "-o", "p.s")
    cw.run("build", "-t", machine, "p.s", "-o", "b.bin")
    assert cw.bytes("a.bin") == cw.bytes("b.bin")


TRACED = "func t(n) { print n; return n; } "
MEANINGS = [
    ("print 010; print -1; print 3 > 2 > 1; print 5 - -2; print 65535 < 0;", [10, -1, 0, 7, 1]),
    ("VAR Count = 2; FUNC Main() { Print COUNT; }", [2]),
    ("func main() { print g; } print 1; var g = f(); func f() { print g; return 7; }", [1, 0, 7]),
    ("var f = 1; func f(f) { return f + 1; } print f(f);", [2]),
    ("var x = 5; func main() { print x; { var x = 6; } print x; }", [5, 6]),
    ("func main() { for (var i = 0; i < 3; i = i + 1) { var j = i; } print i + j; }", [5]),
    ("func main() { var i = 0; for (;;) { i = i + 1; if (i == 3) { print i; return; } } }", [3]),
    (TRACED + "func f(a, b, c) { print a - b - c; } f(t(9), t(2), t(3));", [3, 2, 9, 4]),
    (TRACED + "var a[3]; a[t(1)] = t(2) - t(3); print a[1];", [1, 2, 3, -1]),
    (TRACED + "func main() { if (t(0) && t(1) || !(t(2) || t(3))) { print 9; } }", [0, 2]),
    (TRACED + "print t(0) && t(1); print t(2) || t(3);", [0, 1, 0, 2, 3, 1]),
    ("var g = 1; func up() { g = g + 1; return g; } print g + up() + g;", [5]),
    ("var g; func up() { g = 1; return 0; } func f(a, b) { print b; } f(up(), g);", [0]),
    ("func main() { var a = 1; var b = 2; for (var i = 0; i < 3; i = i + 1) {"
     " var t = a; a = b; b = t; } print a; print b; }", [2, 1]),
    ("// nothing", []),
]


@pytest.mark.parametrize("text, printed", MEANINGS)
def test_meaning(cw, text, printed):
    assert output(cw, text) == lines(*printed)


def test_files_as_people_save_them(cw):
    clean = "var t[2];\nfunc main() {\n    t[1] = 6 * 7; // the answer\n    print t[1];\n}\n"
    saved = "\ufeff" + (clean.replace("    t", "\tt").replace("    ", "\u00a0\u00a0 ")
                        .replace("answer", "r\u00e9ponse").replace("\n", "\r\n").rstrip())
    for name, text in [("clean", clean), ("saved", saved)]:
        cw.write(f"{name}.ssl", text)
        cw.run("build", f"{name}.ssl", "-o", f"{name}.bin")
    assert cw.bytes("clean.bin") == cw.bytes("saved.bin")
    assert cw.run("run", "saved.ssl").stdout == "42\n"


LONG = 3000
LARGE_PROGRAMS = {
    "sum": ("var g = 3; print " + " + ".join(["g"] * LONG) + ";", 3 * LONG),
    "conditions": ("var g = 1; func main() { if (" + " && ".join(["g"] * LONG) + ") { print 1; } }",
                   1),
    "else if": (f"var g = {LONG - 1}; func main() {{" + " else ".join(
        f"if (g == {i}) {{ print {i}; }}" for i in range(LONG)) + "}", LONG - 1),
    "parentheses": ("var g = 1; print " + "g + (" * 900 + "g" + ")" * 900 + ";", 901),
    "arguments": ("var g = 1; func f(" + ", ".join(f"a{i}" for i in range(100)) + ") { return "
                  + " - ".join(f"a{i}" for i in range(100)) + "; } print f("
                  + ", ".join(f"g * {i}" for i in range(100)) + ");", -4950),
}


@pytest.mark.parametrize("name", LARGE_PROGRAMS)
def test_large_programs(cw, name):
    text, result = LARGE_PROGRAMS[name]
    assert output(cw, text) == lines(result)


@pytest.mark.parametrize("locals_count", [0, 1, 3, 7, 8, 12, 20])
def test_recursion_goes_as_deep_as_the_originals(cw, locals_count):
    """Its frame has the argument, the locals, the return address and a frame pointer."""
    depth = (256 - 2) // (locals_count + 3) - 1
    names = [f"v{i}" for i in range(locals_count)]
    text = ("func f(n) {" + "".join(f"var {name} = n * {i};" for i, name in enumerate(names, 2))
            + "if (n == 0) { return 0; } return f(n - 1)" + "".join(f" + {name}" for name in names)
            + f" + n; }} func main() {{ print f({depth}); }}")
    assert output(cw, text) == lines(sum(range(depth + 1)) * sum(range(locals_count + 2)))


def test_a_full_stack_is_a_fault_at_its_source_line(cw):
    cw.write("p.ssl", "func f(n) {\n    return n - f(n + 1);\n}\nf(0);\n")
    assert re.search(r"p\.ssl:2:.*stack is full", cw.run("run", "p.ssl", status=125).stderr)


@pytest.mark.parametrize("figure", ["code_bytes", "instructions"])
def test_code_is_smaller_and_faster_than_the_originals(cw, figure):
    with open(VECTORS / "figures.tsv") as figures:
        rows = list(csv.DictReader(figures, delimiter="\t"))
    assert len(rows) == 11
    runs = [cw.run("run", "--stats", VECTORS / "ssl" / f"{row['name']}.ssl") for row in rows]
    shares = [read_state(run.stderr)[figure] / int(row[figure]) for run, row in zip(runs, rows)]
    assert max(shares) <= 0.6
    assert statistics.geometric_mean(shares) <= 0.42


@pytest.mark.parametrize("name, printed", [
    ("primes", [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47]),
    ("pascal", [1, 8, 28, 56, 70, 56, 28, 8, 1]),
    ("collatz", [97, 118]),
])
def test_examples(cw, name, printed):
    assert cw.run("run", ROOT / "examples" / "ssl" / f"{name}.ssl").stdout == lines(*printed)


def test_very_many_long_lives(cw):
    """So many that the allocator stops following each through every block."""
    count, total = 1500, 0
    text = "var g; func step() { g = g * 5 + 3; return g; } func all() { var s = 0;"
    text += "".join(f"var v{i} = step(); if (v{i} < 0) {{ print v{i // 2}; }}"
                    for i in range(count))
    text += "".join(f"s = s * 3 + v{i};" for i in range(count)) + "return s; } print all();"
    values, printed = [], []
    for i in range(count):
        values.append(((values or [0])[-1] * 5 + 3) & 0xFFFF)
        printed += [values[i // 2]] * (values[i] >> 15)
        total = total * 3 + values[i]
    assert output(cw, text, "rv32im") == lines(*printed, total)


def verdict(cw, machine):
    return cw.run("check", machine).stdout.partition("\nC: ")[2]


@pytest.mark.parametrize("machine, answer", [
    ("rv32im", "yes\n"), ("ember", "yes\n"), ("ember25", "yes\n"), ("carrier", "yes\n"),
    ("abcore16-fpga", "yes\n"),
    ("abcore16b", "yes\n"),
    ("abcore16", "yes, but without standard streams, for nothing does `put` or `get`\n"),
    ("triad", "yes, but without standard input, for nothing does `get`\n"),
    ("broad", "yes\n"),
    ("delayed", "yes\n"),
])
def test_check_says_whether_c_compiles(cw, machine, answer):
    paths = {path.stem: path for path in OTHER_MACHINES}
    assert verdict(cw, paths.get(machine, machine)) == answer


def test_check_lists_all_that_c_lacks(cw):
    text = (ROOT / "tests" / "machines" / "compiler" / "carrier.isa").read_text()
    cw.write("less.isa", re.sub(r'instruction "(ret|stop|getsp|jmp).*\n', "", text))
    *lacks, other_way = verdict(cw, "less.isa").splitlines()[1:]
    assert "or else a convention with `virtual registers`" in other_way
    assert sorted(lacks) == [
        "  - an instruction that " + what for what in [
            "copies the stack pointer to a register",
            "jumps to a label, whatever the flags and registers hold",
            "pops the return address and jumps to it",
            "stops it with `halt`, itself or by storing to a device"]]


MULTIPLY = """
    mov R2, R0
    mov R0, #0
more:
    lsr R1
    jnc 2
    add R0, R2
    add R2, R2
    cmp R1, #0
    jz 3
    jmp more
    ret"""


def with_code(cw, what, code):
    text = (ROOT / "tests" / "machines" / "compiler" / "carrier.isa").read_text()
    cw.write("given.isa", text.replace("convention {", f"convention {{\ncode for {what} `{code}`"))
    return "given.isa"


def test_a_convention_gives_code(cw):
    machine = with_code(cw, "multiply", MULTIPLY)
    assert verdict(cw, machine) == "yes\n"
    for seed in range(5):
        text, expected = random_program(seed)
        assert output(cw, text, machine) == expected, text
    text = "func f(a) { if (a < 2) { return 1; } return a * f(a - 1); } print f(7);"
    assert output(cw, text, machine) == lines(5040)
    assert "lsr R1" in cw.run("build", "-t", machine, "p.ssl", "-S", "-o", "-").stdout


def test_code_for_the_start_runs_first(cw):
    machine = with_code(cw, "start", "mov R0, #'>'\nstb R0, [0xFFFE]")
    assert output(cw, "print 1;", machine) == ">1\n"


@pytest.mark.parametrize("what, code, message", [
    ("multiply", MULTIPLY.replace("lsr R1", "and R1, #255\nlsr R1"),
     r"gives 0x\w+ for 0x\w+ and 0x\w+, where 0x\w+ is right"),
    ("multiply", MULTIPLY.replace("R2", "R5"), "changes `R5`, which is `preserved`"),
    ("multiply", "pop R2\npush R2\npush R2\n" + MULTIPLY, "does not leave the stack pointer"),
    ("signed divide", "stop", "does not return"),
    ("put", "stb R1, [0xFFFE]\nret", "does not write the bytes"),
    ("get", "ld R0, [0xFFFC]\nand R0, #127\nret", "does not give the bytes"),
    ("get", "ldb R0, [0xFFFC]\nret", "does not give all ones at the end"),
    ("halt", "here: jmp here", "does not stop the machine"),
])
def test_check_holds_code_to_its_meaning(cw, what, code, message):
    errors = cw.run("check", with_code(cw, what, code), status=1).stderr
    assert re.search(f"given.isa:.*the code for `{what}` {message}", errors)
