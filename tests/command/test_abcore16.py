"""The corners of SAL and `.ab` that the vectors leave out."""
import pytest


@pytest.mark.parametrize("name, source, code", [
    ("p.sal", "LOAD R0 #100\nLOADFR R1 R2 #-4", "01 00 64 00 04 01 02 fc ff"),
    ("p.sal", "LOAD R0, #010\nLOAD R0, #+1_000", "01 00 0a 00 01 00 e8 03"),
    ("p.sal", "NOP\nr1:\nJMPZ R1, R1\nLOAD R1, #R1", "00 51 01 01 00 01 01 01 00"),
    ("p.ab", "L_AND R1R2R3\nSET R15\nLOADFR R1R2-0x4", "26 01 02 03 01 01 05 00 04 01 02 fc ff"),
    ("p.ab", "NOP\nprint:\nset:\nJMP PRINT\nJMPZ R0set", "00 50 01 00 51 00 01 00"),
])
def test_accepted(cw, name, source, code):
    cw.write(name, source)
    cw.run("build", name)
    assert cw.bytes("p.bin") == bytes.fromhex(code)


@pytest.mark.parametrize("name, source, message", [
    ("p.sal", "STORE R10", "1:7: error: expected a register"),
    ("p.sal", "LOAD R0 5", "1:9: error: expected `#`"),
    ("p.sal", "LOAD R0, #-1", "1:11: error: -1 does not fit"),
    ("p.sal", "LOADFR R0, R1, #0xFFFF", "1:17: error: 65535 does not fit"),
    ("p.sal", "add:", "1:1: error: `add` is an instruction"),
    ("p.ab", "LOADFR R1 R10 -4", "1:11: error: expected a register"),
    ("p.ab", "SET R12 +3", "1:5: error: expected a register"),
    ("p.ab", "SET R1 010", "leading zero"),
])
def test_refused(cw, name, source, message):
    cw.write(name, source)
    assert message in cw.run("build", name, status=1).stderr
    assert cw.names() == {name}


def test_a_listing_is_not_taken_for_its_source(cw):
    cw.write("p.ssl", "print 1;")
    cw.run("run", "--all", "p.ssl")
    assert cw.run("run", "p.asm", status=1).stderr == (
        "error: `p.asm` is a listing; give the source that it was made from\n")
