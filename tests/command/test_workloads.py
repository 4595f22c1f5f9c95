"""The benchmarks' C programs give the checksums that other compilers and machines gave."""
import random

import pytest
from conftest import LONG, ROOT

WORKLOADS = ROOT / "bench" / "workloads"
ROWS = [line.split() for line in (WORKLOADS / "expected.txt").read_text().splitlines()[1:]]
CHECKSUMS = {name: checksum for name, rounds, checksum, *_ in ROWS if rounds == "1"}
NAMES = (list(CHECKSUMS) if LONG
         else ["sieve", "hash", "sort", "calls", "interp"])


@pytest.mark.parametrize("name", NAMES)
def test_on_rv32im_and_in_qemu(cw, name):
    cw.run("build", "-t", "rv32im", WORKLOADS / f"{name}.c", WORKLOADS / "put-stdio.c",
           "-o", "p.elf")
    (cw / "p.elf").chmod(0o755)
    assert cw.run("run", "p.elf").stdout == CHECKSUMS[name] + "\n"
    assert cw.tool("qemu-riscv32", "p.elf").decode() == CHECKSUMS[name] + "\n"


@pytest.mark.parametrize("machine", ["ember", "ember25"])
@pytest.mark.parametrize("name", NAMES)
def test_on_ember(cw, machine, name):
    result = cw.run("run", "-t", machine, WORKLOADS / f"{name}.c", WORKLOADS / "put-stdio.c")
    assert result.stdout == CHECKSUMS[name] + "\n"


def run_on_abcore16(cw, machine, name, *options, status=0):
    """It can only print numbers, so `put` is written by hand: the high word, then the low."""
    cw.write("put.sal", ".global put\nput: OUT R1\nOUT R0\nRET\n")
    return cw.run("run", "-t", machine, *options, WORKLOADS / f"{name}.c", "put.sal", status=status)


@pytest.mark.parametrize("name", ["calls", "interp", "hash"])
def test_on_abcore16b(cw, name):
    high, low = map(int, run_on_abcore16(cw, "abcore16b", name).stdout.split())
    assert f"{high:04x}{low:04x}" == CHECKSUMS[name]


def test_sort_has_too_much_data_for_abcore16b(cw):
    errors = run_on_abcore16(cw, "abcore16b", "sort", status=1).stderr
    assert "needs 6001, which is 1905 too many" in errors  # its arrays and the exit status


@pytest.mark.parametrize("name", NAMES)
def test_on_the_word_addressed_abcore16(cw, name):
    if name in ("sieve", "pack"):
        errors = run_on_abcore16(cw, "abcore16", name, status=1).stderr
        assert "has 3840 cells for globals" in errors
        return
    for level in ("-O2", "-Os", "-O0"):
        high, low = map(int, run_on_abcore16(cw, "abcore16", name, level).stdout.split())
        assert f"{high:04x}{low:04x}" == CHECKSUMS[name]


@pytest.mark.parametrize("passes, steps", [(1, 10**9), (3, 10**9), (3, 1_234_567)])
def test_a_large_program_outgrows_the_first_cache(cw, passes, steps):
    """Its loops get drafts, are dropped, and with more passes come back."""
    draw = random.Random(1)
    lines = [f"_start: li s1, {passes}", "again:"]
    for _ in range(4000):
        a, b, c = (f"x{draw.randrange(10, 28)}" for _ in range(3))
        lines += [f"li s0, {draw.choice([1, 5, 30])}", f"1: addi {a}, {b}, {draw.randrange(2000)}",
                  *[f"xor {c}, {c}, {a}", f"sw {c}, -8(sp)", f"lb {b}, -7(sp)", f"blt {a}, {c}, 2f",
                    f"mul {a}, {a}, {c}", "2:"] * 3, "addi s0, s0, -1", "bnez s0, 1b"]
    cw.write("p.s", "\n".join([*lines, "addi s1, s1, -1", "beqz s1, 3f", "j again",
                               "3: li a0, 0", "li a7, 93", "ecall"]))
    cw.run("build", "-t", "rv32im", "p.s", "-o", "p.elf")
    for engine in "jit", "interp":
        cw.run("run", "p.elf", "--engine", engine, "--max-steps", steps, "--state", engine,
               status=0 if steps == 10**9 else 124)
    assert cw.text("jit") == cw.text("interp")
