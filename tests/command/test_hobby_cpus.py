"""C and SSL on CPUs of common shapes, described as their designers would, with no thought of how
the compiler works."""
import pytest
from conftest import LONG, ROOT
from random_ssl import TypedProgram, random_program

HOBBY = ROOT / "tests" / "machines" / "hobby"
WORKLOADS = ROOT / "bench" / "workloads"
LEVELS = ["-O2", "-Os", "-O0"]
each_cpu = pytest.mark.parametrize("cpu", sorted(HOBBY.glob("*.isa")), ids=lambda path: path.stem)


@each_cpu
def test_c(cw, cpu):
    checksum = (WORKLOADS / "expected.txt").read_text().split("\ncalls")[1].split()[1]
    result = cw.run("run", "-t", cpu, WORKLOADS / "calls.c", WORKLOADS / "put-stdio.c")
    assert result.stdout == checksum + "\n"
    for name in ["bytes", "calls", "control", "structs", "symbols"] if LONG else []:
        assert cw.run("run", "-t", cpu, ROOT / "tests" / "c" / f"{name}.c").stdout == ""


@each_cpu
def test_random_ssl(cw, cpu):
    for seed in range(60 if LONG else 3):
        text, expected = random_program(f"{cpu.stem} {seed}", TypedProgram, 2000)
        cw.write("p.ssl", text)
        assert cw.run("run", "-t", cpu, LEVELS[seed % 3], "p.ssl").stdout == expected, text


def test_a_constant_in_the_address_register_does_not_block_the_way_to_a_home(cw):
    result = cw.run("run", "-t", HOBBY / "hacked.isa", "-Os", ROOT / "tests" / "c" / "structs.c")
    assert result.stdout == ""


def test_skips_pass_over_a_jump_to_a_register(cw):
    text = (HOBBY / "halves.isa").read_text()
    for opcode, flag in enumerate("ZCN", 1):
        branch = f'"j{flag.lower()} {{s:R}}" = 0x0A{opcode} s {{ if {flag} {{ PC = s }} }}'
        assert branch in text
        text = text.replace(branch, f'"s{flag}" = 0x0A{opcode}0 {{ if {flag} {{ skip }} }}')
    cw.write("cpu.isa", text)
    program, expected = random_program("skips", TypedProgram, 2000)
    cw.write("p.ssl", program)
    assert cw.run("run", "cpu.isa", "p.ssl").stdout == expected


def test_a_label_cannot_be_loaded_between_a_comparison_and_its_branch(cw):
    cw.write("cpu.isa", (HOBBY / "halves.isa").read_text()
             .replace("{ d[15:8] = n }", "{ d[15:8] = n; Z = d == 0 }"))
    assert "no other register or flag changed" in cw.run("check", "cpu.isa").stdout


def test_a_stack_pointer_that_nothing_can_set_is_refused(cw):
    cw.write("cpu.isa", (HOBBY / "paired.isa").read_text()
             .replace("stack pointer SP", "stack pointer SP = 0xF800"))
    assert "loads the stack pointer with a number" in cw.run("check", "cpu.isa").stdout


def test_a_device_with_registers_of_its_own_does_not_hide_the_bus(cw):
    cw.write("cpu.isa", """machine cpu extends abcore16b
device odd {
    register file[4]: 16
    0..3 => file[address]
    write 4 { put(value[7:0]) }
}
attach odd at bus[0x1880], every 2
""")
    cw.write("p.c", "int main(void) { *(volatile int *)0x1888 = 'x'; }\n")
    assert cw.run("run", "cpu.isa", "p.c").stdout == "x"
