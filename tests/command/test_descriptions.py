"""Descriptions as newcomers write them: what they mean, and the notes under a message."""
import random

import pytest
from conftest import ROOT, TINY


def test_a_class_of_only_bits_means_them(tiny):
    tiny.write("tiny.isa", TINY + """
register R[4]: 8
operand step { "" = 0b01\n ", twice" = 0b10 }
instruction "up {r:R}{s:step}" = 0x4 r s { A = 100 + 4 * index(r) + s }
""")
    tiny.write("a.s", "up r3\nout\nup r2, twice\nout\nhlt\n")
    assert tiny.run("run", "a.s").stdout == "113\n110\n"


def test_a_program_starts_where_the_counter_resets(tiny):
    tiny.write("tiny.isa", TINY.replace("PC: 8,", "PC: 8 = 0x80,"))
    tiny.write("a.s", "first: lda #first\nout\nhlt\n")
    tiny.run("build", "a.s")
    assert [tiny.run("run", name).stdout for name in ("a.s", "a.bin")] == ["128\n"] * 2


def test_padding_is_not_taken_for_the_opcode(tiny):
    tiny.write("tiny.isa", """machine wide
memory ram: 256 cells of 24 bits
instruction "a {n:u6}" = 1:6 n 0:12
instruction "b {n:u6}" = 2:6 n 0:12
instruction "c {n:u18}" = 3:6 n
instruction "stop" = 0xFFFFFF
""")
    assert "opcodes in bits 23:18, 11:10:" in tiny.run("check").stdout


@pytest.mark.parametrize("addition, line, note", [
    ('instruction "imm ${n:i8}" = 0x30, n', "imm $5", "`$` starts a number here"),
    ('instruction "inc;jmp" = 0x30', "inc;jmp", "`;` starts a comment here"),
    ('operand r = one of A\ninstruction "clr {x:r}" = 0x3 x:4', "jmp a",
     "the form of `jmp` is `jmp ram`"),
    ("operand cc = one of eq, ne", "hlt", "goes in double quotes"),
    ('instruction "x" = 0x30 { for i in 0..A { put(i) } }', "hlt", "use `repeat`"),
    ("", "table .byte 1", "a label ends with `:`"),
])
def test_notes(tiny, addition, line, note):
    tiny.write("tiny.isa", TINY + addition)
    tiny.write("a.s", line)
    assert note in tiny.run("build", "a.s", status=1).stderr


def test_a_further_block_goes_on_from_the_first(cw):
    cw.write("m.isa", 'machine m extends rv32im\nsyntax gnu { directive ".word" = ".d16" }\n')
    cw.write("a.s", ".word 0x1122 # still a comment\n.short 3\n")
    cw.run("build", "a.s")
    assert cw.bytes("a.bin") == bytes([0x22, 0x11, 3, 0])


def test_replace_drops_all_earlier_blocks(cw):
    cw.write("m.isa", 'machine m extends rv32im\nreplace syntax gnu { comment "!" }\n')
    cw.write("a.s", ".byte $11 ! hex with a dollar is the default\n")
    cw.run("build", "a.s")
    assert cw.bytes("a.bin") == b"\x11"


def test_concat_reads_from_left_to_right(tiny):
    tiny.write("tiny.isa", TINY + """
func bump() { A += 1; return A }
instruction "both" = 0x30 { print(concat(A, bump(), bump())) }
""")
    tiny.write("a.s", "lda #1\nboth\nhlt\n")
    assert tiny.run("run", "a.s").stdout == f"{0x010203}\n"


def test_a_pseudo_instruction_passes_a_suffix_on(tiny):
    tiny.write("tiny.isa", TINY + """
operand size = one of "", ".b" | ".byte", _, ".w"
instruction "show{s:size} {n:u8}" = 0b0011_00 s, n { print(10 * n + s) }
pseudo "two{s:size}" = "show{s} 1", "show{s} {s + 2}"
""")
    tiny.write("a.s", "two\ntwo.byte\ntwo.w\nhlt\n")
    assert tiny.run("run", "a.s").stdout.split() == ["10", "20", "11", "31", "13", "53"]


@pytest.mark.parametrize("addition, is_dead", [
    ('instruction "OUT" = 0x30 {}', True),
    ('instruction "lda  # {n:u4}" = 0x30, n:8 {}', True),
    ('operand o { "x" = 0b0; "x" = 0b1 }\ninstruction "a {v:o}" = 0b0011_000 v {}', True),
    ('instruction "out" | "out2" = 0x30 {}', False),
    ('instruction "out" = 0x30, 0x00 {}', False),  # `.force 2` reaches it
    ('instruction "a {n:0..9}" = 0x3 n {}\ninstruction "a {n:u4}" = 0x4 n {}', False),
    ('instruction "a {n:u4}" = 0x3 n when n != 2 {}\ninstruction "a {n:u4}" = 0x4 n {}', False),
    ('instruction "a {n:u4}" = 0x3 n {}\ninstruction "b" = 0x32 {}\n'
     'instruction "a {n:u4}" = 0x4 n {}', False),
])
def test_check_finds_an_instruction_that_is_never_chosen(tiny, addition, is_dead):
    tiny.write("tiny.isa", TINY + addition)
    assert ("the assembler never chooses" in tiny.run("check").stderr) == is_dead


def test_sequences_that_multiply_are_refused(tiny):
    lines = "".join(f"    sequence s{i + 1} ={f' s{i}' * 40}\n" for i in range(6))
    tiny.write("tiny.isa", TINY + "microcode {\n    address opcode[7:0], step[0]\n"
               "    signal GO = 0\n    sequence s0 = GO\n" + lines + "    otherwise = s6\n}")
    assert "the microcode passes" in tiny.run("check", status=1).stderr


@pytest.mark.parametrize("target", sorted(path.stem for path in (ROOT / "targets").glob("*.isa")))
def test_a_bundled_target_assembles_as_its_file_does(cw, target):
    """Only the first may leave the semantics out."""
    path = ROOT / "targets" / f"{target}.isa"
    cw.write("noise.bin", random.Random(1).randbytes(4000))
    cw.write("a.s", cw.run("disasm", "-t", path, "noise.bin").stdout)
    cw.run("build", "-t", target, "a.s", "-o", "bundled.bin")
    cw.run("build", "-t", path, "a.s", "-o", "file.bin")
    assert cw.bytes("bundled.bin") == cw.bytes("file.bin")
