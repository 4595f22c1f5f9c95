"""A C program does the same by way of an executable, an object or assembly, on every machine."""
import re

import pytest
from conftest import ROOT

BUNDLED = ["6502", "abcore16", "abcore16b", "eclair", "ember", "rv32im"]
OWN = [*sorted(ROOT.glob("tests/machines/hobby/*.isa")), ROOT / "examples/wren/wren.isa"]
SKIPPING = (ROOT / "tests/machines/hobby/skipping.isa").read_text()
ROUTES = {"p.elf": [], "p.o": ["-c"], "p.s": ["-S"]}

STEPS_TO_ONE = """
#include <stdlib.h>
volatile unsigned char seed = 7;
unsigned char steps;
__attribute__((noinline)) unsigned next(unsigned n) { return n & 1 ? n + n + n + 1 : n >> 1; }
int main(void) {
    for (unsigned n = seed; n != 1; n = next(n))
        steps++;
    exit(steps);
}
"""


def ends_with(cw, target, program, status):
    cw.write("p.c", program)
    for product, options in ROUTES.items():
        cw.run("build", "-t", target, *options, "p.c", "-o", product)
    for file in "p.c", *ROUTES:
        cw.run("run", "-t", target, file, "--max-steps", 1_000_000, status=status)


@pytest.mark.parametrize("target", BUNDLED + OWN, ids=lambda target: getattr(target, "stem", None))
def test_the_status_comes_out(cw, target):
    ends_with(cw, target, STEPS_TO_ONE, 16)


def test_the_far_half_of_a_large_array(cw):
    ends_with(cw, "6502", """
        volatile char big[40000];
        __attribute__((noinline)) void step(volatile char *p) { ++*p; }
        int main(void) { big[39000u] = 5; step(big + 39000u); return big[39000u]; }
        """, 6)


def test_a_call_whose_reach_no_linker_could_check_is_refused(cw):
    near = 'instruction "jsr {n:u6}" = n 0x020:10 { SP -= 1; ram[SP] = next; PC += s6(n) }'
    cw.write("cpu.isa", re.sub('instruction "jsr.*', near, SKIPPING))
    cw.write("p.c", "void g(void); int f(void) { g(); return 1; }")
    errors = cw.run("build", "-t", "cpu.isa", "-c", "p.c", status=1).stderr
    assert "another section or object" in errors
