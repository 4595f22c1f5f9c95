"""Input past a limit of docs/limits.md is refused quickly, in little memory, and by name."""
import resource
from pathlib import Path

import pytest
from conftest import COREWRIGHT, LONG, TINY

MANY = 20000
IS_SANITIZED = b"__asan_init" in Path(COREWRIGHT).read_bytes()
SECONDS, BYTES = 40 if IS_SANITIZED else 10, 1 << 30


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    if not IS_SANITIZED:  # which reserves terabytes of addresses
        resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))


def chain(pattern, count=MANY):
    """Lines in which {0} is a number, and {1} the next."""
    return "".join(pattern.format(i, i + 1) + "\n" for i in range(count))


def nest(opening, middle, closing, depth=MANY):
    return opening * depth + middle + closing * depth


def semantics(body, declarations=""):
    return f'{TINY}{declarations}instruction "x" = 0x30 {{ {body} }}\n'


def core(body, members=""):
    return (f"public class P extends Core {{ static int FLOW = STREAM; {members}\n"
            f"public void process(Stream<int> a, Stream<int> b) {{ int x; {body} }} }}")


FUNCTIONS = "func f0(x) => x + A\n"

# By a name with the file's ending: what the message holds, and the file.
REFUSED = {
    "brackets.isa": ("256 deep", semantics("A = " + nest("(", "1", ")"))),
    "sum.isa": ("256 deep", semantics("A = A" + " + A" * MANY)),
    "blocks.isa": ("256 deep", semantics(nest("if A { ", "", "}"))),
    "calls.isa": ("512 deep",
                  semantics("A = f999(A)", FUNCTIONS + chain("func f{1}(x) => f{0}(x)", 999))),
    "variables.isa": ("1024 variables", semantics("let t0 = A\n" + chain("let t{1} = t{0} + A"))),
    "turns.isa": ("4096 times", semantics("for i in 0..4096 { }")),
    "constants.isa": ("64 declarations", TINY + chain("const c{0} = c{1}", 99) + "const c99 = 1\n"),
    "registers.isa": ("65536 registers", TINY + chain("register r{0}_[4096]: 8", 5000)),
    "forms.isa": ("20000 forms",
                  TINY + "operand o {\n" + chain('"k{0}" = {0}:8', 256) + "}\n"
                  'instruction "x {a:o}, {b:o}, {c:o}" = 0x30, a, b, c { }\n'),
    "brackets.s": ("256 deep", ".byte " + nest("(", "1", ")")),
    "operand.s": ("256 deep", "li a0, " + "-" * MANY + "1"),
    "conditions.s": ("4096 deep", nest(".if 1\n", "", ".endif\n")),
    "recursion.s": ("256 deep", ".macro m\nm\nm\n.endm\nm"),
    "turns.s": ("16777216", ".rept 16777217\n.endr"),
    "tokens.s": ("50000000 tokens", ".rept 16000000\n.rept 16000000\n.endr\n.endr"),
    "line.s": ("1048576 in a line", ".macro m a\nm \\a\\a\n.endm\nm x"),
    "cells.s": ("268435455 cells", ".rept 1000\n.fill 16000000\n.endr"),
    "sections.s": ("268435455 cells", chain(".section .part{0}\n.fill 16000000, 1, 1", 1000)),
    "brackets.ssl": ("1000 levels", "print " + nest("(", "1", ")") + ";"),
    "blocks.ssl": ("1000 levels", nest("if (1) {", "", "}")),
    "macros.ssl": ("200", "#define M0 1\n" + chain("#define M{1} M{0}", 300) + "print M300;"),
    "tokens.ssl": ("2000000 tokens",
                   "#define M0 1\n" + chain("#define M{1} M{0} + M{0}", 60) + "print M60;"),
    "sum.c": ("thousands deep", "volatile int x; int main(void) { return " + "~" * 200000 + "x; }"),
    "data.c": ("does not fit",
               "char b[2000000000]; volatile int x; int main(void) { b[x] = 1; return b[x]; }"),
    "brackets.jv": ("1000 deep", core("x = " + nest("(", "1", ")") + ";")),
    "choices.jv": ("1000 deep", core("if (x == 1) x = 2; else " * MANY + "x = 1;")),
    "statics.jv": ("100 deep",
                   core("x = s0;", chain("static int s{0} = s{1};", 200) + "static int s200 = 1;")),
    "writes.jv": ("2048 uses", core("b.write(x);" * 3000)),
    "array.jv": ("1048576 elements", core("", "int[][] t = new int[1000000][1000000];")),
}

# These do millions of steps before they are refused, which takes long under the sanitizers.
REFUSED_LATE = {
    "doubling.isa": ("4000000 operations", semantics(
        "A = f40(A)", FUNCTIONS + chain("func f{1}(x) => f{0}(x) ^ f{0}(x + 1)", 40))),
    "loops.isa": ("4000000 operations", semantics(nest("for i in 0..4000 { ", "A += 1", "}", 3))),
    "doubling.s": ("50000000 tokens",
                   ".macro m0\n.endm\n" + chain(".macro m{1}\nm{0}\nm{0}\n.endm", 60) + "m60"),
    "bodies.s": ("5000000 tokens", nest(".rept 1\n", "", ".endr\n", 100000)),
    "constructor.jv": ("100000000 steps", core("", "public P() { for (;;) { } }")),
}

ACCEPTED = {
    "brackets.isa": semantics("A = " + nest("(", "1", ")", 200)),
    "variables.isa": semantics("let t0 = A\n" + chain("let t{1} = t{0} + A", 1023)),
    "registers.isa": TINY + chain("register r{0}_[4096]: 8", 15),
    "brackets.s": ".byte " + nest("(", "1", ")", 250),
    "symbols.s": chain("s{0} = s{1}") + f"s{MANY} = 1\n.byte s0",
    "waiting.s": "c0 = end\n" + chain("c{1} = c{0} + 1\n.res c{1} - c{0}", 60000) + "end: nop",
    "bases.s": ".base 0x20000\n" * 300000 + "nop",
    "fill.s": ".fill 0x200000, 1, 0xFF",
    "brackets.ssl": "print " + nest("(", "1", ")", 990) + ";",
    "sum.ssl": "int x; print x" + " + x" * MANY + ";",
    "brackets.jv": core("x = " + nest("(", "1", ")", 300) + ";"),
    "steps.jv": core("x = a.read();" + "x = x * 3 + 1; if (x == 5) x = 1;" * 10000 + "b.write(x);"),
}


def build(cw, name, text, status):
    path = "P" + Path(name).suffix
    cw.write(path, text)
    cw.write("p.s", "hlt\n")
    line = {"P.isa": "build -t P.isa p.s -o p.bin", "P.jv": "jv P.jv"}.get(
        path, f"build -t rv32im {path} -o p.bin")
    return cw.run(*line.split(), status=status, preexec_fn=cap)


CASES = REFUSED | (REFUSED_LATE if LONG or not IS_SANITIZED else {})


@pytest.mark.parametrize("name", CASES)
def test_past_a_limit(cw, name):
    message, text = CASES[name]
    assert message in build(cw, name, text, status=1).stderr
    assert len(cw.names()) == 2


@pytest.mark.parametrize("name", ACCEPTED)
def test_within_the_limits(cw, name):
    build(cw, name, ACCEPTED[name], status=0)
    assert len(cw.names()) > 2


def test_a_file_that_is_embedded_in_part_is_not_kept(cw):
    cw.write("big", b"x" * 8_000_000)
    build(cw, "parts.s", '.incbin "big", 0, 1\n' * 150, status=0)
    assert cw.bytes("p.bin") == b"x" * 150
