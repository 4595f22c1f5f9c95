"""Our ELF files and their DWARF are sound, and files that are not are refused."""
import random
import re
import struct
import subprocess

import pytest
from conftest import COREWRIGHT, LONG, ROOT, TIMEOUT, TINY

DAMAGE_ROUNDS = 1500 if LONG else 40

HARVARD = """\
machine harvard
memory rom: 1024 cells of 12 bits, big endian
memory ram: 64 cells of 36 bits
register PC: 10, program counter
instruction "hlt"          = 0x000      { halt }
instruction "out {a:ram}"  = 0x1 0b00 a { print(ram[a]) }
instruction "jmp {to:rom}" = 0b01 to    { PC = to }
"""
MAIN = "start: jmp show\n.res 2\n.memory ram\n.cell 1\n"
SHOW = '\nshow: out value\n.include "end.s"\n.memory ram\nvalue: .cell 0x987654321\n'


@pytest.fixture
def harvard(cw):
    for name, text in {"h.isa": HARVARD, "a.s": MAIN, "b.s": SHOW, "end.s": "\n\n\nhlt\n"}.items():
        cw.write(name, text)
    cw.run("build", "-g", "-c", "a.s", "b.s")
    return cw


def lines_at(cw, executable, addresses):
    output = cw.tool("llvm-addr2line", "-s", "-e", executable, *map(hex, addresses))
    assert cw.tool("addr2line", "-s", "-e", executable, *map(hex, addresses)) == output
    return output.decode().split()


@pytest.mark.parametrize("inputs", ["a.o b.o", "a.s b.s", "a.s b.o"])
def test_cells_that_are_not_octets_in_two_memories(harvard, inputs):
    harvard.run("build", "-g", *inputs.split(), "-o", "p.elf")
    assert harvard.run("run", "p.elf", "--dump", "value:1").stdout == "40926266145\n987654321\n"
    harvard.tool("readelf", "-a", "a.o", "b.o", "p.elf")
    harvard.tool("readelf", "--debug-dump", "p.elf")
    assert b"No errors" in harvard.tool("llvm-dwarfdump", "--verify", "p.elf")
    assert lines_at(harvard, "p.elf", [0, 3, 4]) == ["a.s:1", "b.s:2", "end.s:4"]
    data = harvard.bytes("p.elf")
    count, = struct.unpack_from(">H", data, 44)
    segments = [struct.unpack_from(">8I", data, 52 + 32 * n) for n in range(count)]
    assert [(flags >> 28, data[at:at + size].hex()) for _, at, _, _, size, _, flags, _ in segments
            ] == [(0, "04030000000001010000"), (1, "00000000000000010000000987654321")]


def test_lines_of_ssl(cw):
    cw.write("p.ssl", "func main() {\n    print 1;\n\n    print 2;\n}\n")
    cw.run("build", "-g", "p.ssl", "-o", "whole.elf", "-o", "p.bin")
    cw.run("build", "-g", "-c", "p.ssl")
    cw.run("build", "p.o", "-o", "linked.elf")
    found = []
    for name in "whole.elf", "linked.elf":
        assert cw.run("run", name).stdout == "1\n2\n"
        assert b"No errors" in cw.tool("llvm-dwarfdump", "--verify", name)
        table = cw.tool("readelf", "--debug-dump=decodedline", name).decode()
        rows = re.findall(r"^p.ssl +(\d+) ", table, re.M)
        assert "3" not in rows and rows.index("2") < rows.index("4")
        found.append(rows)
    assert found[0] == found[1]


def test_lines_of_removed_code_claim_no_address(tiny):
    tiny.write("p.s", "jmp used\n.section ram.dead\nout\nout\nout\nout\n"
                      ".section ram.used\nused: hlt\n")
    tiny.run("build", "-g", "--gc-sections", "p.s", "-o", "p.elf")
    assert b"No errors" in tiny.tool("llvm-dwarfdump", "--verify", "p.elf")
    assert lines_at(tiny, "p.elf", [0, 1, 2]) == ["p.s:1", "p.s:1", "p.s:8"]


def test_banks_keep_their_places(cw):
    cw.write("m.isa", "machine m\nmemory rom: 256 cells of 8 bits, banks of 64 at 0x40\n"
                      'instruction "jmp {to:u8}" = 0x20, to\n')
    cw.write("p.s", ".bank 0\na: jmp b\n.bank 2\nb: jmp a\n")
    cw.run("build", "-g", "p.s", "-o", "p.elf", "-o", "whole.bin")
    cw.run("build", "p.elf", "-o", "loaded.bin")
    assert cw.bytes("loaded.bin") == cw.bytes("whole.bin")
    cw.tool("readelf", "-a", "p.elf")
    assert b"No errors" in cw.tool("llvm-dwarfdump", "--verify", "p.elf")


def test_an_empty_program(tiny):
    tiny.write("p.s", "")
    tiny.run("build", "-c", "-g", "p.s")
    tiny.run("build", "p.o", "-o", "p.elf")
    tiny.tool("readelf", "-a", "p.o", "p.elf")
    assert tiny.run("build", "p.elf", "-f", "bin", "-o", "-").stdout == ""


def test_disassembly_of_an_object_shows_its_relocations(harvard):
    assert re.search(r"10-bit field: show", harvard.run("disasm", "a.o").stdout)


def test_the_header_chooses_the_machine(harvard):
    harvard.write("a.isa", TINY)
    assert harvard.run("run", "a.s", "b.o").stdout == "40926266145\n"
    harvard.write("c.sal", "HALT\n")
    harvard.run("build", "-t", "abcore16", "c.sal", "-o", "c.elf")
    harvard.run("run", "c.elf")
    harvard.write("apart/a.o", harvard.bytes("a.o"))
    assert "machine `harvard`; give `-t`" in harvard.run("run", "apart/a.o", status=2).stderr


def test_objects_of_another_machine_are_refused(harvard):
    assert "`a.o` is for the machine `harvard`, not `6502`" in harvard.run(
        "build", "-t", "6502", "a.o", status=1).stderr
    harvard.write("h.isa", HARVARD.replace("36 bits", "32 bits"))
    assert "with 36-bit cells" in harvard.run("build", "a.o", status=1).stderr
    harvard.write("h.isa", HARVARD + "elf { machine 77 }\n")
    assert "is for ELF machine 0" in harvard.run("build", "a.o", status=1).stderr


def test_a_later_format_is_refused(harvard):
    harvard.write("a.o", harvard.bytes("a.o").replace(b"corewright 1", b"corewright 2"))
    assert "later Corewright" in harvard.run("build", "a.o", status=1).stderr


@pytest.mark.parametrize("name", ["a.o", "a.elf"])
def test_a_later_format_is_refused_when_nothing_names_its_machine(cw, name):
    cw.write("a.s", "lda #1\n")
    cw.run("build", "-t", "6502", "a.s", "-o", name)
    cw.write(name, cw.bytes(name).replace(b"corewright 1", b"corewright 2"))
    assert f"`{name}` has format 2, which needs a later" in cw.run("run", name, status=1).stderr


def test_an_executable_of_many_segments(cw):
    cw.write("a.s", "".join(f".org {0x10000 + i * 0x2000}\n.byte {i % 256}\n.res 2\n"
                            for i in range(500)))
    cw.run("build", "-t", "rv32im", "a.s", "-o", "a.elf", "-o", "a.hex")
    cw.run("build", "a.elf", "-o", "again.hex")
    assert [line for line in cw.text("again.hex").split() if line[7:9] != "05"] == \
        cw.text("a.hex").split()


def test_files_of_format_1_still_link():
    folder = ROOT / "tests" / "vectors" / "objects"
    for inputs in ["a.o", "b.o"], ["p.elf"]:
        result = subprocess.run([COREWRIGHT, "run", *inputs], cwd=folder, capture_output=True,
                                timeout=TIMEOUT)
        assert result.stdout == b"40926266145\n"


def test_addends_may_lie_in_the_cells(cw):
    cw.write("m.isa", "machine m\nmemory ram: 65536 cells of 8 bits\n"
                      "elf { machine 3; relocation 1 R_386_32: data 32 }\n")
    cw.write("a.s", ".data\n.byte 1, 2\nhere: .long here + 0x300, here - 1\n")
    cw.tool("llvm-mc", "-triple=i386", "-filetype=obj", "a.s", "-o", "a.o")
    assert b".rel.data" in cw.tool("readelf", "-r", "a.o")
    cw.run("build", "a.o", "-o", "p.bin")
    assert cw.bytes("p.bin") == struct.pack("<BBII", 1, 2, 0x302, 1)


@pytest.fixture
def samples(harvard):
    """Commands, each with the file that is to be damaged at its end."""
    harvard.run("build", "a.o", "b.o", "-o", "p.elf")
    harvard.tool("ar", "rc", "lib.a", "b.o")
    harvard.write("r.s", "f: lla a0, d\n.balign 16\ncall f\n.data\nd: .word f\n.comm c, 4\n")
    harvard.tool("riscv64-unknown-elf-as", "-march=rv32im", "-mabi=ilp32", "-g", "r.s", "-o", "r.o")
    link = ["build", "-o", "out.elf", "-o", "out.map"]
    return [[*link, "-t", "h.isa", "a.o", "b.o"], [*link, "-t", "h.isa", "a.o", "lib.a"],
            [*link, "-t", "h.isa", "p.elf"], [*link, "-t", "rv32im", "--gc-sections", "r.o"],
            ["disasm", "a.o"]]


def test_files_that_are_cut_short_are_refused(harvard, samples):
    for *command, name in samples[:4]:
        data = harvard.bytes(name)
        for size in 3, 20, 60, len(data) // 2, len(data) - 2:
            harvard.write("cut" + name, data[:size])
            assert "cut" + name in harvard.run(*command, "cut" + name, status=1).stderr


def test_damage_never_crashes(harvard, samples):
    generator = random.Random(1)
    refusals = 0
    for *command, name in samples * DAMAGE_ROUNDS:
        data = bytearray(harvard.bytes(name))
        for _ in range(generator.choice([1, 2, 8])):
            data[generator.randrange(len(data))] = generator.choice(
                [0, 1, 2, 0x7F, 0x80, 0xFF, generator.randrange(256)])
        harvard.write("bad" + name, bytes(data))
        result = subprocess.run([COREWRIGHT, *command, "bad" + name], cwd=harvard.path,
                                capture_output=True, timeout=TIMEOUT)
        assert result.returncode in (0, 1, 2), result.stderr.decode(errors="replace")
        assert result.returncode == 0 or b"error: " in result.stderr
        refusals += result.returncode != 0
    assert refusals > DAMAGE_ROUNDS
