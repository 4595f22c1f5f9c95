"""For RV32IM, our objects and our linker work with those of GNU and LLVM, and under QEMU."""
import re
import sys
from itertools import cycle, product

import pytest
from conftest import LONG, ROOT

WORKLOADS = ROOT / "bench" / "workloads"
START = WORKLOADS / "start-rv32.s"
GNU = "riscv64-unknown-elf-"
GCC = [GNU + "gcc", "-march=rv32im", "-mabi=ilp32", "-ffreestanding", "-nostdlib", "-O2"]
LD = [GNU + "ld", "-m", "elf32lriscv", "--no-warn-rwx-segments"]
LLVM_MC = ["llvm-mc", "-triple=riscv32", "-filetype=obj"]
ROWS = [line.split() for line in (WORKLOADS / "expected.txt").read_text().splitlines()]
CHECKSUMS = {row[0]: row[2] + "\n" for row in ROWS if row[1] == "1" and row[0] != "empty"}
each_workload = pytest.mark.parametrize("name", CHECKSUMS)


def check_runs(cw, output):
    assert cw.tool("qemu-riscv32", "p.elf").decode() == output
    assert cw.run("run", "p.elf").stdout == output


@pytest.mark.parametrize("name, rounds, checksum, count", [
    row[:4] for row in ROWS if row[3].isdigit() and int(row[3]) < 30_000_000])
def test_instruction_count(cw, name, rounds, checksum, count):
    if cw.tool(GNU + "gcc", "-dumpfullversion") != b"12.2.0\n":
        pytest.skip("the counts are those of gcc 12.2.0's code")
    cw.tool(*GCC, "-Wl,--no-warn-rwx-segments", f"-DROUNDS={rounds}", START,
            WORKLOADS / f"{name}.c", "-o", "p.elf")
    for engine in "jit", "interp":
        assert cw.run("run", "p.elf", "--engine", engine, "--state", "s").stdout == checksum + "\n"
        assert f"\ninstructions={count}\n" in cw.text("s")


def section(cw, executable, name):
    cw.tool(GNU + "objcopy", "-O", "binary", "-j", name, executable, "section")
    return cw.bytes("section")


GCC_OPTIONS = [
    "", "-mno-relax", "-mcmodel=medany -mexplicit-relocs -fcommon", "-g -falign-functions=32",
    "-g -gz -ffunction-sections -fdata-sections -fasynchronous-unwind-tables"]


@pytest.mark.parametrize("name, options", product(CHECKSUMS, GCC_OPTIONS)
                         if LONG else zip(CHECKSUMS, cycle(GCC_OPTIONS)))
def test_we_link_objects_of_gcc(cw, name, options):
    cw.tool(*GCC, *options.split(), "-c", START, WORKLOADS / f"{name}.c")
    removal = ["--gc-sections"] * ("sections" in options)
    cw.run("build", "start-rv32.o", f"{name}.o", *removal, "-o", "p.elf")
    check_runs(cw, CHECKSUMS[name])
    cw.tool("readelf", "-a", "--debug-dump", "p.elf")
    if "-g" in options:
        # LLVM 14 objects to a call that gcc describes within inlined code, whoever links it.
        assert name in ("calls", "tree") or (
            b"No errors" in cw.tool("llvm-dwarfdump", "--verify", "p.elf"))
        cw.tool(*LD, "start-rv32.o", f"{name}.o", "-o", "gnu.elf")
        assert line_of_main(cw, "p.elf") == line_of_main(cw, "gnu.elf") != b"??:0\n"


def line_of_main(cw, executable):
    address = re.findall(r"(\w+) T main", cw.tool(GNU + "nm", executable).decode())[0]
    return cw.tool(GNU + "addr2line", "-e", executable, address)


@each_workload
@pytest.mark.parametrize("features", ["+m", "+m,+relax"])
def test_we_link_objects_of_llvm(cw, name, features):
    cw.tool(*GCC, "-S", "-mno-riscv-attribute", WORKLOADS / f"{name}.c")
    cw.tool(*LLVM_MC, f"-mattr={features}", START, "-o", "start.o")
    cw.tool(*LLVM_MC, f"-mattr={features}", f"{name}.s", "-o", "main.o")
    cw.run("build", "main.o", "start.o", "-o", "p.elf")
    check_runs(cw, CHECKSUMS[name])


@each_workload
def test_both_linkers_take_our_objects(cw, name):
    cw.tool(*GCC, "-S", "-mcmodel=medany", WORKLOADS / f"{name}.c")
    cw.run("build", "-t", "rv32im", "-g", START, "-o", "start.o")
    cw.run("build", "-t", "rv32im", "-g", "-c", f"{name}.s")
    cw.tool(*LD, "start.o", f"{name}.o", "-o", "p.elf")
    check_runs(cw, CHECKSUMS[name])
    assert b"No errors" in cw.tool("llvm-dwarfdump", "--verify", "p.elf")
    line = line_of_main(cw, "p.elf")
    assert f"{name}.s:".encode() in line
    for inputs in ["start.o", f"{name}.o"], ["-t", "rv32im", "-g", START, f"{name}.s"]:
        cw.run("build", *inputs, "-o", "p.elf")
        check_runs(cw, CHECKSUMS[name])
        assert line_of_main(cw, "p.elf") == line


SYMBOLS = """
void put(int);
int n[3] = {1, 2, 3}, unset;
volatile int k = 5;
volatile long long wide = 3LL << 32;
static short own[9];
extern int absent __attribute__((weak));
int other_name(int) __attribute__((alias("choose")));
__attribute__((noinline)) int choose(int x) {
    switch (x) {
    case 0: return k;
    case 1: return 7 * k;
    case 2: own[k - 4] = 3; return 9;
    case 3: return n[2];
    case 4: k = 2;
    case 5: return wide >> 32;
    default: return 0;
    }
}
int main(void) {
    for (int i = 0; i < 8; i++)
        unset += other_name(i);
    put(unset + own[1] + (&absent ? 100 : 0));
    return 0;
}
"""
CLANG = ["clang-22", "--target=riscv32", "-march=rv32im", "-O2"]


@pytest.mark.parametrize("compiler, options", [
    (GCC, "-mcmodel=medany -mexplicit-relocs"), (GCC, "-fPIC -mexplicit-relocs -g"),
    (CLANG, "-mcmodel=medany -g"), (CLANG, "-fPIC"), (CLANG, "-g")])
def test_code_that_is_relative_or_indirect(cw, compiler, options):
    cw.write("a.c", SYMBOLS)
    cw.tool(*compiler, *options.split(), "-S", "a.c")
    cw.tool(*compiler, *options.split(), "-c", "a.c", "-o", "theirs.o")
    cw.run("build", "-t", "rv32im", START, "-o", "start.o")
    cw.run("build", "-t", "rv32im", "-c", "a.s")
    for inputs in ["a.s", START], ["a.o", "start.o"], ["theirs.o", "start.o", "--gc-sections"]:
        cw.run("build", "-t", "rv32im", *inputs, "-o", "p.elf")
        check_runs(cw, "0000003d\n")
    # This never ends on gcc's debug data for such code, whoever links it.
    assert compiler is GCC or b"No errors" in cw.tool("llvm-dwarfdump-22", "--verify", "p.elf")
    cw.tool(*LD, "start.o", "a.o", "-o", "p.elf")
    check_runs(cw, "0000003d\n")


def test_a_difference_in_leb128(cw):
    cw.write("a.s", "a: call a\n.space 192\nb: ret\n.data\n.uleb128 b - a\n.byte 7\n")
    cw.tool(*CLANG, "-Qunused-arguments", "-c", "a.s")
    assert b"R_RISCV_SUB_ULEB128" in cw.tool("llvm-readelf-22", "-r", "a.o")
    cw.run("build", "a.o", "-o", "p.elf")
    assert section(cw, "p.elf", ".data") == bytes([200, 1, 7])


PAIRS = """
        j 2f
1:      lw a1, %pcrel_lo(2f)(a0)
        sw a1, %pcrel_lo(2f + 4)(a0)
        ret
2:      auipc a0, %pcrel_hi(datum + 8)
        j 1b
.Lnear: auipc a0, %pcrel_hi(end)
        .balign 16
        addi a0, a0, %pcrel_lo(.Lnear)
        .space 3004
end:    ret
        .data
        .space 0x900
datum:  .word 1, 2, 3, 4
"""


def test_halves_of_a_distance_give_the_cells_of_gnu(cw):
    cw.write("a.s", PAIRS)
    cw.tool(*GCC, "-mno-relax", "-c", "a.s", "-o", "gnu.o")
    cw.run("build", "-t", "rv32im", "-c", "a.s")
    texts = []
    for name in "gnu.o", "a.o":
        cw.tool(*LD, "--no-relax", "-e", "0", "-Ttext=0x10000", "-Tdata=0x8000000", name,
                "-o", "p.elf")
        texts.append(section(cw, "p.elf", ".text"))
    for name in "a.s", "a.o", "gnu.o":
        cw.run("build", "-t", "rv32im", name, "--section", ".data=0x8000000", "-o", "p.elf")
        texts.append(section(cw, "p.elf", ".text"))
    assert len({text[:3044] for text in texts}) == 1 and len(texts[0]) >= 3044


@pytest.mark.parametrize("line, message", [
    ("a: addi a0, a0, %pcrel_lo(a)", "takes the label of the line that has the other part"),
    ("addi a0, a0, %pcrel_lo(nowhere)", "`nowhere` is not defined"),
    ("addi a0, a0, %pcrel_lo(4)", "takes a label"),
    ("x = %pcrel_lo(1f)\n1: auipc a0, %pcrel_hi(x)", "in terms of itself"),
])
@pytest.mark.parametrize("output", ["a.o", "a.bin"])
def test_a_half_without_its_partner(cw, line, message, output):
    cw.write("a.s", line)
    assert message in cw.run("build", "-t", "rv32im", "a.s", "-o", output, status=1).stderr


def test_the_distance_to_a_weak_label_follows_its_replacement(cw):
    cw.write("a.s", ".weak f\n.word f - .\nf: .word 0\n")
    cw.write("b.s", ".globl f\nf: .word 1\n")
    cw.run("build", "-t", "rv32im", "-c", "a.s", "b.s")
    for inputs in ["a.s", "b.s"], ["a.o", "b.o"]:
        cw.run("build", "-t", "rv32im", *inputs, "-o", "p.bin")
        assert cw.bytes("p.bin")[0] == 8


def test_our_start_up_code_sets_the_global_pointer_that_gnu_ld_uses(cw):
    cw.write("main.c", "void put(int); int n[3] = {1, 2, 3}; volatile int k = 5;\n"
                       "int main(void) { put(k + n[1]); return 0; }\n")
    cw.tool(*GCC, "-c", "main.c")
    cw.run("build", "-t", "rv32im", START, "-o", "start.o")
    cw.tool(*LD, "main.o", "start.o", "-o", "p.elf")
    check_runs(cw, "00000007\n")


def test_libgcc_gives_only_what_is_needed(cw):
    cw.write("main.c", "void put(int); volatile long long n = 1LL << 40, k = 3 << 20;\n"
                       "int main(void) { put(n / k); return 0; }\n")
    cw.tool(*GCC, "-c", "main.c")
    library = cw.tool(*GCC, "-print-libgcc-file-name").decode().strip()
    cw.run("build", library, START, "main.o", "-o", "p.elf", "-o", "p.sym")
    check_runs(cw, "00055555\n")
    assert "__divdi3" in cw.text("p.sym") and "__muldf3" not in cw.text("p.sym")


@pytest.mark.parametrize("assembler", ["gnu", "ours"])
def test_generated_units_link_to_the_cells_of_gnu_ld(cw, assembler):
    objects = ["1.o", "2.o", "3.o"]
    for name in objects:
        cw.write("a.s", cw.tool(sys.executable, ROOT / "bench" / "gen-asm.py", "rv32", "1500",
                                name[0], "--units", "3"))
        if assembler == "gnu":
            cw.tool(GNU + "as", "-march=rv32im", "-mabi=ilp32", "a.s", "-o", name)
        else:
            cw.run("build", "-t", "rv32im", "a.s", "-o", name)
    cw.tool(*LD, "--no-relax", "-e", "0", "-Ttext=0x10000", "-Tdata=0x8000000", *objects,
            "-o", "gnu.elf")
    cw.run("build", *objects, "--section", ".data=0x8000000", "-o", "p.elf")
    for name in ".text", ".data":
        assert section(cw, "p.elf", name) == section(cw, "gnu.elf", name) != b""


def test_alignment_keeps_just_the_padding_that_it_needs(cw):
    cw.write("a.s", "nop\n.balign 16\na: j b\nnop\nnop\nnop\n.balign 16\nb: .word b - a, a\n"
                    ".balign 32\nc: lla a0, b\nj a\n")
    cw.tool(*GCC, "-c", "a.s")
    assert b"R_RISCV_ALIGN" in cw.tool("readelf", "-r", "a.o")
    cw.run("build", "a.o", "-o", "p.elf")
    cw.run("build", "-t", "rv32im", "a.s", "-o", "whole.bin")
    assert section(cw, "p.elf", ".text").startswith(cw.bytes("whole.bin"))


def test_code_may_call_a_number_in_the_upper_half(cw):
    cw.write("a.s", "call 0x80000040\nj 0x80000100\ncall 0xFFFFFF00\n")
    cw.run("build", "-t", "rv32im", "-c", "a.s")
    cw.run("build", "-t", "rv32im", "a.s", "--org", "0x80000000", "-o", "whole.bin")
    cw.run("build", "a.o", "--org", "0x80000000", "-o", "linked.bin")
    cw.tool(*LD, "-e", "0", "-Ttext=0x80000000", "a.o", "-o", "gnu.elf")
    assert cw.bytes("linked.bin") == cw.bytes("whole.bin") == section(cw, "gnu.elf", ".text")


def test_common_symbols_share_the_largest_size_unless_one_is_defined(cw):
    cw.write("a.s", ".comm pad, 1, 1\n.comm shared, 4, 4\n.comm given, 4, 4\n.comm last, 1, 1\n")
    cw.write("b.s", ".comm shared, 100, 64\n.data\n.globl given\ngiven: .word 1\n")
    cw.tool(*GCC, "-c", "a.s", "b.s")
    cw.run("build", "a.o", "b.o", "-o", "p.elf")
    symbols = cw.tool(GNU + "nm", "-S", "p.elf").decode()
    assert re.search(r"[048c]0 00000064 B shared", symbols) and " D given" in symbols


def test_disassembly_of_an_executable_of_gcc_assembles_to_its_code(cw):
    cw.tool(*GCC, START, WORKLOADS / "calls.c", "-o", "gnu.elf")
    source = cw.run("disasm", "gnu.elf").stdout
    assert "main:" in source
    cw.write("again.s", source)
    cw.run("build", "-t", "rv32im", "again.s", "-o", "again.bin")
    assert section(cw, "gnu.elf", ".text") in cw.bytes("again.bin")


@pytest.mark.parametrize("options, message", [
    ("-march=rv32imc", "ELF flags 0x1, but `rv32im` has 0x0"),
    ("-march=rv64im -mabi=lp64", "64-bit"),
    ("-D_=__thread", "relocation 29 is not in the `elf` block"),
])
def test_objects_for_other_variants_are_refused(cw, options, message):
    cw.write("a.c", "_ int n; int get(void) { return n; }\n")
    cw.tool(*GCC, *([] if "-D" in options else ["-D_="]), *options.split(), "-c", "a.c")
    assert message in cw.run("build", "a.o", status=1).stderr
