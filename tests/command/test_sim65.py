"""The files and hooks of cc65's simulator, with sim65 as the judge."""
import shutil
import struct

import pytest
from conftest import ROOT

WORKLOADS = ROOT / "bench" / "workloads"
ROWS = [line.split() for line in (WORKLOADS / "expected.txt").read_text().splitlines()]
CL65 = ["cl65", "-t", "sim6502", "-Oirs"]
EXIT_WITH_7 = bytes.fromhex("A907 4CF9FF")


def header(version=2, cpu=0, sp=0, load=0x200, entry=0x200):
    return b"sim65" + struct.pack("<BBBHH", version, cpu, sp, load, entry)


@pytest.mark.parametrize("name, checksum", [(row[0], row[2]) for row in ROWS if row[1] == "1"])
def test_workload(cw, name, checksum):
    shutil.copytree(WORKLOADS, cw.path, dirs_exist_ok=True)
    cw.tool(*CL65, f"{name}.c", "put-stdio.c", "-o", "a.prg")
    assert cw.tool("sim65", "a.prg").decode() == checksum + "\n"
    for engine in "jit", "interp":
        result = cw.run("run", "a.prg", "--engine", engine, "--state", engine)
        assert result.stdout == checksum + "\n"
    assert cw.text("jit") == cw.text("interp")


def test_console_arguments_and_status(cw):
    cw.write("a.c", r"""
#include <stdio.h>
int main(int argc, char **argv) {
    int byte;
    while ((byte = getchar()) != EOF)
        putchar(byte == '\n' ? '|' : byte);
    printf("%d %d %d", argc, argv[argc] == NULL, fopen("a.c", "r") == NULL);
    return 42;
}
""")
    cw.tool(*CL65, "a.c")
    assert cw.run("run", "a", input="one\ntwo", status=42).stdout == "one|two0 1 1"


def test_written_file_runs_under_sim65(cw):
    cw.write("a.s", """
text:   .byte "hi", 10
stack:  .word text, 1
        ldx #$FF
        txs
        lda #<stack
        sta 0
        lda #>stack
        sta 1
        lda #3
        ldx #0
        jsr $FFF7
        lda #0
        jmp $FFF9
""")
    cw.run("build", "-t", "6502", "a.s", "-f", "sim65", "-o", "a.prg")
    assert cw.bytes("a.prg").startswith(header(entry=0x207))
    assert cw.tool("sim65", "a.prg") == b"hi\n"
    assert cw.run("run", "a.prg").stdout == "hi\n"
    assert cw.run("run", "-t", "6502", "a.s").stdout == "hi\n"
    assert cw.run("run", "-t", "6502", "a.s", "--set", "sim65_version=2").stdout == "hi\n"


def test_header_survives_conversion(cw):
    cw.write("a.prg", header(sp=0x80, entry=0x202) + EXIT_WITH_7)
    cw.run("build", "a.prg", "-o", "b.sim65")
    assert cw.bytes("b.sim65") == cw.bytes("a.prg")
    assert "lda #" in cw.run("disasm", "a.prg").stdout


def test_choice_of_machine(tiny):
    tiny.write("a.bin", header() + EXIT_WITH_7)
    tiny.run("run", "a.bin", status=7)
    tiny.write("tiny.isa", 'machine mine extends 6502\nreplace const EXIT_HOOK = 0xFFF8\n')
    tiny.run("run", "a.bin", status=0)


@pytest.mark.parametrize("contents, status, message", [
    (header()[:9], 1, "header of 12 bytes"),
    (header(version=3), 1, "version 3"),
    (header(load=0xFFFE) + EXIT_WITH_7, 1, "holds 65536 cells"),
    (header(cpu=1) + EXIT_WITH_7, 125, "65C02"),
])
def test_bad_file(cw, contents, status, message):
    cw.write("a.prg", contents)
    assert message in cw.run("run", "a.prg", status=status).stderr
