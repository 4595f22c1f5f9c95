"""Control ROMs, judged by the words and checksums that Loaf-8's specification lists."""
import pytest
from conftest import ROOT

LOAF8 = ROOT / "examples" / "loaf8" / "loaf8.isa"

SMALL = """\
machine small
memory ram: 16 cells of 8 bits
register PC: 4, program counter
instruction "hlt"         = 0x00   { halt }
instruction "ld {a:u4}"   = 0x1 a  {}
microcode {
    address step[1:0], opcode[7:4]
    signal CO = 0, RO = 1, MI = 2, /II = 3
    exclusive CO, RO
    field alu[5:4] = _, ADD, SUB
    fetch = CO MI; RO II
    "hlt" = _
    "ld" = RO alu=SUB; MI
}
"""


def words(cw, target):
    cw.run("microcode", target, "-o", "rom.mem", "-f", "readmemh")
    return [word.upper() for word in cw.text("rom.mem").split()]


def test_loaf8_has_the_listed_checksums(cw):
    cw.run("microcode", LOAF8, "-o", "low.bin", "--lane", "7:0", "-o", "high.bin", "--lane", "15:8")
    assert cw.tool("cksum", "low.bin", "high.bin") == (
        b"507287216 8192 low.bin\n3766079236 8192 high.bin\n")


def test_loaf8_has_the_listed_words(cw):
    rom = words(cw, LOAF8)
    assert rom[0x0190:0x0198] == "2181 2292 2191 2882 2187 2882 2405 2080".split()
    assert rom[0x0388:0x038C] == "2181 2292 2010 2080".split()
    assert rom[0x1388:0x138C] == "2181 2292 2181 6002".split()


def test_microcode_follows_its_opcode(cw):
    cw.write("moved.isa", LOAF8.read_text().replace("= 0x3 0b00 v", "= 0x9 0b00 v"))
    rom, moved = words(cw, LOAF8), words(cw, "moved.isa")
    assert moved[0x92 * 8:0x93 * 8] == rom[0x32 * 8:0x33 * 8]
    assert moved[0x32 * 8:0x33 * 8] == rom[0x01 * 8:0x02 * 8]


def test_any_arrangement_of_the_address(cw):
    cw.write("small.isa", SMALL)
    assert words(cw, "small.isa")[1::16] == ["0D", "02", "2A", "0C"]


def test_steps_are_the_cycles(cw):
    cw.write("small.isa", SMALL)
    cw.write("p.s", "ld 1\nhlt\n")
    assert "cycles=7\n" in cw.run("run", "p.s", "--stats").stderr


@pytest.mark.parametrize("old, new, message", [
    ("RO alu=SUB", "RO CO", ":13:15: error: `RO` and `CO` cannot be in one step"),
    ("RO alu=SUB", "ADD SUB", "`ADD` and `SUB` cannot be in one step"),
    ("SUB; MI", "SUB; MI; MI", "`ld` takes 5 steps, and a step counter of 2 bits has only 4"),
    ("SUB; MI", "SUB; MII", "no signal or sequence is called `MII`"),
    ('    "hlt" = _\n', "", "`hlt` has no microcode"),
    ("MI = 2", "MI = 1", "bit 1 of the control word is taken"),
    ("0x1 a ", "0x1 a cycles 2", "is said to take 2 cycles, but its microcode has 4 steps"),
    ("opcode[7:4]", "opcode[7:5]", "sees the same opcode"),
    ('"hlt" = _', 'sequence s = s\n    "hlt" = s', "nested more than 8 deep")])
def test_mistakes(cw, old, new, message):
    cw.write("small.isa", SMALL.replace(old, new))
    assert message in cw.run("microcode", "small.isa", "-o", "rom.bin", status=1).stderr
    assert not (cw / "rom.bin").exists()
