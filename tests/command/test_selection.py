"""The compiler uses what a machine is good at."""
import re

import pytest
from conftest import ROOT

MACHINES = ROOT / "tests" / "machines" / "compiler"
SUM = "int f(int *p, int *end) { int s = 0; do s += *p++; while (p != end); return s; }"
SWITCH = ("void g(int); void h(void); void f(int x) { switch (x) {" + "".join(
    f"case {i}: {'h();' * (i % 3)} g({i * i}); break;" for i in range(8)) + "} h(); }")


@pytest.mark.parametrize("machine, source, wanted, unwanted", [
    ("rv32im", "extern int g; int f(void) { return g; }", r"lui .*\n\s*lw ", "addi"),
    ("rv32im", "int f(int a, int b) { return a == b; }", "sltiu", "beq|bne"),
    ("rv32im", "int f(int a, int n) { return a << (n & 31); }", "sll ", "and"),
    ("rv32im", "unsigned f(unsigned a) { return a / 10; }", "mulhu|divu", "jal "),
    ("rv32im", SWITCH, r"lw .*\n\s*jalr zero", "beq"),
    ("ember", "unsigned f(unsigned a, unsigned b) { return a < b ? a : b; }", r"\.n?c ", r"bra\."),
    ("ember", "void g(void); void f(int a, int b) { if (a & b) g(); }", r"and .*\n\s*bra\.",
     "sub r0"),
    ("ember", SUM, r"\)\+\+", r"add .*\$0004"),
    ("carrier", "long f(long a, long b) { return a + b; }", "adc", "jn?c"),
    ("carrier", "int f(int a, int b) { return a == b; }", "setz", "jn?z"),
    ("carrier", SUM, r"\]\+", "add .*#0x0002"),
    ("delayed", "int f(int a, int b) { return a + b; }", r"jr r31\n\s*add r2, r[45], r[45]", "nor"),
    ("delayed", "int f(int a, int b) { return a * b; }", r"mult[^$]*mflo", "jal"),
    ("abcore16-fpga", "int f(void) { return *(volatile int *)0x181E; }", "LOADI", "LOADM"),
])
def test_the_instructions_chosen(cw, machine, source, wanted, unwanted):
    path = MACHINES / f"{machine}.isa"
    cw.write("f.c", source)
    text = cw.run("build", "-t", path if path.exists() else machine, "-c", "-S", "f.c",
                  "-o", "-").stdout
    code = "\n".join(line for line in text.splitlines() if not re.match(r"\s*[;#]", line))
    assert re.search(wanted, code) and not re.search(unwanted, code), code
