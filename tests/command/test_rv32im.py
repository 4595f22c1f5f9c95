"""RV32IM agrees with the GNU assembler on bytes, and with QEMU on what they do."""
import hashlib
import itertools
import random
import re
import shutil
import struct
import sys

import pytest
from conftest import LONG, ROOT, read_state

BENCH = ROOT / "bench"
WORKLOADS = BENCH / "workloads"
START = WORKLOADS / "start-rv32.s"
GNU = "riscv64-unknown-elf-"
ARCHITECTURE = ["-march=rv32im_zifencei", "-mabi=ilp32", "-mno-relax"]
GCC = [GNU + "gcc", "-march=rv32im", "-mabi=ilp32", "-ffreestanding", "-nostdlib"]
each_engine = pytest.mark.parametrize("engine", ["jit", "interp"])

REGISTERS = [f"x{n}" for n in range(32)] + """zero ra sp gp tp fp t0 t1 t2 t3 t4 t5 t6
    a0 a1 a2 a3 a4 a5 a6 a7 s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11""".split()
ARITHMETIC = "add sub sll slt sltu xor srl sra or and mul mulh mulhsu mulhu div divu rem remu"
IMMEDIATE = "addi slti sltiu xori ori andi"
SHIFTS = "slli srli srai"
LOADS = "lb lh lw lbu lhu"
STORES = "sb sh sw"
BRANCHES = "beq bne blt bge bltu bgeu"
EDGES = [0, 1, 2, 31, 32, 33, 0x7FF, 0x800, 0xFFF, 0x1000, 0x12345678, 0x7FFFF800, 0x7FFFFFFF,
         0x80000000, 0x80000001, 0xFFFFF7FF, 0xFFFFF800, 0xFFFFFFFE, 0xFFFFFFFF]

# Mnemonics, and their operands. A capital letter stands for a random operand of `OPERANDS`.
FORMS = [
    (ARITHMETIC + " sgt sgtu", ["R, R, R"]),
    (IMMEDIATE + " add slt sltu xor or and", ["R, R, I", "R, R, %lo(D)"]),
    (SHIFTS + " sll srl sra", ["R, R, S"]),
    ("lui auipc", ["R, U", "R, %hi(W)"]),
    ("lui", ["R, %hi(D)"]),
    (LOADS + " " + STORES, ["R, I(R)", "R, (R)", "R, %lo(D)(R)"]),
    (LOADS, ["R, D"]),
    (STORES, ["R, D, R"]),
    (BRANCHES + " bgt ble bgtu bleu", ["R, R, L"]),
    ("beqz bnez bltz bgez bgtz blez jal call", ["R, L"]),
    ("j jal call tail", ["L"]),
    ("call tail", ["top@plt"]),
    ("jump", ["L, R"]),
    ("jalr", ["R, I(R)", "R, R, I", "R, R", "R, (R)"]),
    ("jr jalr", ["R", "I(R)", "(R)", "R, I"]),
    ("mv move not neg seqz snez sltz sgtz zext.b zext.h sext.b sext.h", ["R, R"]),
    ("li la lla", ["N, W", "N, I"]),
    ("la lla", ["R, D", "R, L"]),
    ("fence", ["F, F"]),
    ("nop ret fence fence.i fence.tso ecall ebreak scall sbreak unimp", [""]),
]
OPERANDS = {
    "R": REGISTERS,
    "N": [name for name in REGISTERS if name not in ("x0", "zero")],
    "I": [-2048, -1, 0, 1, 2047, *range(-2000, 2000, 397)],
    "S": range(32),
    "U": [0, 1, 0x7FFFF, 0x80000, 0xFFFFF, 0xABCDE],
    "W": [*map(hex, EDGES), -1, -2048, -2049, -4096, -0x80000000],
    "D": ["datum", "datum+2047", "datum+2048", "datum-4"],
    "L": ["top", "bottom", "1b", "1f", "."],
    "F": ["r", "w", "rw", "io", "ow", "iorw"],
}

DIRECTIVES = r"""
        .equ SIZE, 3 * 4 + 010          # octal
        .set count, 1
        .set count, count + 1
        .macro twice op, register=a0
        \op \register, \register, count; \op \register, \register, SIZE
        .endm
        .text
first:  twice addi
        twice xori, t0 /* a block
                          comment */
        .balign 16
        .rept 2
        li a0, 'A' | 1 << 8 + 1
        .endr
        .irp register, s0, s1
        sw \register, 0(sp)
        .endr
        .if SIZE > 16 && count == 2
        ret
        .else
        nop
        .endif
        .p2align 3
.Llast: la a0, text
        .section .data, "aw", @progbits
        .byte 1, -1, 0b101, 'z'
        .half 0x1234, -2
        .align 2
        .word first, .Llast - first, -7 / 2, -7 % 2, ~5, 1 + 2 & 2
        .dword 0x123456789ABCDEF0
text:   .string "tab\t, quote \", # ; \\ \101\0", "second"
        .ascii "\303\251\n"
        .zero 3
        .space 2, 0xEE
        .fill 2, 2, 0x1234
        .balign 8, 0xAA
        .float 1.5, -2e-3, 0.1, 1e-010, 3, .25, 1.05e+08
        .double 1e300, -0.0, 2.5E-09
        .irp n, 0, 63, 64, 127, 128, 624485
        .uleb128 \n; .sleb128 \n; .sleb128 -1 - \n
        .endr
        .balign 64, 0xBB, 2
        .p2align 2,,3
        .irp name, a0, a1
        .ifc \name, a1; .byte 1; .else; .byte 2; .endif
        .ifnc \name, a1; .byte 3; .endif
        .endr
        .ifeq 2 - 2; .byte 4; .endif
        .section .comment, ""
        .byte 9
        unloaded = 5
        .previous
        .byte unloaded
        .4byte . - text, .Lend - .Lzeros
        .bss
.Lzeros: .word 0, 0
        .zero 3
        .byte 0
.Lend:
"""


def rows(path):
    return [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]


def gnu_sections(cw):
    cw.tool(GNU + "as", *ARCHITECTURE, "a.s", "-o", "a.o")
    cw.tool(GNU + "ld", "-m", "elf32lriscv", "--no-relax", "-e", "0", "-Ttext=0x10000",
            "-Tdata=0x8000000", "a.o", "-o", "a.elf")
    for name in "text", "data":
        cw.tool(GNU + "objcopy", "-O", "binary", "-j", "." + name, "a.elf", name + ".gnu")
    return cw.bytes("text.gnu"), cw.bytes("data.gnu")


def our_sections(cw):
    cw.run("build", "-t", "rv32im", "a.s", "--section", ".data=0x8000000",
           "-o", "text.bin", "--range", "0x10000..0x7FFFFFF",
           "-o", "data.bin", "--range", "0x8000000..")
    return cw.bytes("text.bin"), cw.bytes("data.bin")


def assert_same_as_gnu(cw, source):
    cw.write("a.s", source)
    for ours, theirs in zip(our_sections(cw), gnu_sections(cw)):
        assert ours.hex(" ", -4).split() == theirs.hex(" ", -4).split()


@pytest.mark.parametrize("seed", range(20 if LONG else 1))
def test_every_form_gives_the_bytes_of_gnu_as(cw, seed):
    """Branches to the ends are out of reach, and must go round a jump."""
    pick = random.Random(seed).choice
    lines = [f"1: {mnemonic} " + re.sub("[A-Z]", lambda m: str(pick(OPERANDS[m[0]])), shape)
             for mnemonics, shapes in FORMS for mnemonic in mnemonics.split()
             for shape in shapes for _ in range(12)]
    lines += [f"li a0, {value}" for value in OPERANDS["W"]]
    assert_same_as_gnu(cw, "\n".join(["top: .space 4100", *lines, "1: .space 4100", "bottom: ret",
                                      ".data", "datum: .word 1\n"]))


def test_directives_give_the_bytes_of_gnu_as(cw):
    assert_same_as_gnu(cw, DIRECTIVES)


@pytest.mark.parametrize("lines", [100, 5000] + [100_000, 1_000_000] * LONG)
def test_generated_source(cw, lines):
    source = cw.tool(sys.executable, BENCH / "gen-asm.py", "rv32", str(lines), "1")
    cw.write("a.s", source)
    parts = zip(["source", ".text", ".data"], [source, *our_sections(cw)])
    expected = {row[3]: row[5] for row in rows(BENCH / "expected-asm.txt")
                if row[:2] == ["rv32", str(lines)]}
    assert {name: hashlib.sha256(part).hexdigest() for name, part in parts} == expected


def run_assembly(cw, engine, *sources):
    output = cw.run("run", "-t", "rv32im", *sources, "--engine", engine, "--state", "state").stdout
    return output, read_state(cw.text("state"))["instructions"]


def instructions_under_qemu(cw, *sources):
    """Relaxation is off, since GNU ld would otherwise shorten calls and loads of addresses."""
    cw.tool(*GCC, "-mno-relax", "-Wl,--no-relax", *sources, "-o", "a.elf")
    # QEMU 8.1 renamed the option, and each version ignores the other's variable.
    cw.tool("env", "QEMU_SINGLESTEP=1", "QEMU_ONE_INSN_PER_TB=1",
            "qemu-riscv32", "-d", "exec,nochain", "-D", "steps", "a.elf")
    return cw.bytes("steps").count(b"Trace ")


def workloads():
    table = rows(WORKLOADS / "expected.txt")
    return [row[:3] for row in table if row[1] == "1" or (LONG and row[4] != "-")]


@pytest.mark.parametrize("level", ["-O0", "-O2", "-Os"])
@pytest.mark.parametrize("name, rounds, checksum", workloads())
def test_compiled_workload(cw, name, rounds, checksum, level):
    cw.tool(*GCC, level, f"-DROUNDS={rounds}", "-S", WORKLOADS / f"{name}.c", "-o", "a.s")
    output, count = run_assembly(cw, "jit", START, "a.s")
    assert output == checksum + "\n"
    assert run_assembly(cw, "interp", START, "a.s") == (output, count)
    if rounds == "1" and (LONG or level == "-O2"):
        assert count == instructions_under_qemu(cw, START, "a.s")


MODULE = r"""
#include "bench.h"
static uint32_t total = SEED;
static uint8_t seen[40];
static const char *const words[] = {"", "caf\303\251 # ; \"/*\"", "\377\n"};
static const int16_t steps[] = {-3, 700, -32768};
extern uint32_t shared;
static __attribute__((noinline)) uint32_t step(uint32_t n) {
    static uint32_t calls;
    switch (n % 7) {
    case 0: return ++calls * SEED;
    case 1: return words[n % 3][0];
    case 2: return steps[n % 3];
    case 3: return seen[n % 40]++ + shared;
    case 4: return (uint64_t)n * 0x87654321u >> 32;
    case 5: return (int32_t)-n / SEED;
    }
    return shared++;
}
uint32_t NAME(uint32_t n) { return MIX(total, step(n)); }
"""
MAIN = """
#include "bench.h"
uint32_t shared, one(uint32_t), two(uint32_t);
static uint32_t total;
__attribute__((weak)) uint32_t two(uint32_t n) { return n; }
int main(void) {
    for (uint32_t n = 0; n < 300; n++) { MIX(total, one(n)); MIX(total, two(n + 3)); }
    put(total);
    return 0;
}
"""


@pytest.mark.parametrize("options", ["-O0", "-O2", "-Os", "-O2 -g", "-O2 -mcmodel=medany",
                                     "-O1 -fcommon",
                                     "-O3 -ffunction-sections -fdata-sections"])
def test_files_keep_their_own_statics(cw, options):
    shutil.copy(WORKLOADS / "bench.h", cw.path)
    cw.write("one.c", "#define NAME one\n#define SEED 3\n" + MODULE)
    cw.write("two.c", "#define NAME two\n#define SEED 5\n" + MODULE)
    cw.write("main.c", MAIN)
    cw.tool(*GCC, *options.split(), "-S", "main.c", "one.c", "two.c")
    sources = [START, "main.s", "one.s", "two.s"]
    cw.tool(*GCC, *sources, "-o", "a.elf")
    expected = cw.tool("qemu-riscv32", "a.elf").decode()
    for engine in "jit", "interp":
        assert run_assembly(cw, engine, *sources)[0] == expected


def operations():
    """Code that makes a0 from a1 and a2, with s3 pointing at eight spare bytes."""
    yield from (f"{op} a0, a1, a2" for op in ARITHMETIC.split())
    yield from (f"{op} a0, a1, zero" for op in ARITHMETIC.split())
    yield from (f"li a3, -1; {op} a0, a1, a3" for op in ARITHMETIC.split())
    yield from (f"{op} a0, a1, {n}" for op in IMMEDIATE.split() for n in (-2048, -1, 0, 2047))
    yield from (f"{op} a0, a1, {n}" for op in SHIFTS.split() for n in (0, 1, 31))
    yield from (f"li a0, 1; {op} a1, a2, 1f; li a0, 0; 1:" for op in BRANCHES.split())
    yield from (f"sw a1, 0(s3); sw a2, 4(s3); {store} a2, 1(s3); {load} a0, {offset}(s3)"
                for store in STORES.split() for load in LOADS.split() for offset in (0, 3))
    yield "add zero, a1, a2; mv a0, zero"
    yield "la a0, 1f + 1; jalr a0, 0(a0); 2: nop; 1: la a3, 2b; sub a0, a0, a3"


@each_engine
def test_edge_cases_agree_with_qemu(cw, engine):
    """Each operation is the body of a loop, so that it is also translated."""
    cases = list(operations())
    pairs = list(itertools.product(EDGES, repeat=2))
    loops = "".join(f"""
        la s0, pairs
     3: lw a1, 0(s0); lw a2, 4(s0); {case}
        sw a0, 0(s2); addi s2, s2, 4; addi s0, s0, 8; bne s0, s1, 3b
        li a0, 1; la a1, results; sub a2, s2, a1; mv s2, a1; li a7, 64; ecall""" for case in cases)
    cw.write("a.s", f"""
        .globl _start
_start: la s1, results; mv s2, s1; la s3, spare
        {loops}
        li a0, 0; li a7, 93; ecall
        .data
spare:  .zero 8
pairs:  .word {", ".join(f"{a}, {b}" for a, b in pairs)}
results: .zero {4 * len(pairs)}
""")
    cw.tool(*GCC, "-Wl,--no-relax", "a.s", "-o", "a.elf")
    with open(cw / "output", "wb") as output:
        cw.run("run", "-t", "rv32im", "a.s", "--engine", engine, stdout=output)
    layout = f"<{len(cases) * len(pairs)}I"
    results = zip(itertools.product(cases, pairs), struct.unpack(layout, cw.bytes("output")),
                  struct.unpack(layout, cw.tool("qemu-riscv32", "a.elf")))
    assert [(case, ours, theirs) for case, ours, theirs in results if ours != theirs][:5] == []


def test_console_and_exit_status(cw):
    cw.write("a.s", """
        addi a1, sp, -64; li a0, 0; li a2, 64; li a7, 63; ecall
        mv a2, a0; li a0, 1; li a7, 64; ecall
        li a7, 93; ecall""")
    assert cw.run("run", "-t", "rv32im", "a.s", input="echo\n", status=5).stdout == "echo\n"


def test_other_system_calls_are_faults(cw):
    cw.write("a.s", "li a0, 3; li a7, 64; ecall")
    cw.run("run", "-t", "rv32im", "a.s", "--state", "state", status=125)
    assert read_state(cw.text("state"))["stop"] == "bad_system_call"


def test_an_instruction_of_open_length_in_a_reserved_section(cw):
    cw.write("p.s", ".bss\nbnez s1, on\non:\n")
    result = cw.run("build", "-t", "rv32im", "p.s", "-o", "p.bin", status=1)
    assert "p.s:2:1: error: `.bss` only reserves cells" in result.stderr
