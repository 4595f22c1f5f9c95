"""`corewright run`: its options, its by-products, the terminal, and how it ends."""
import os
import pty
import select
import signal
import subprocess

import pytest
from conftest import TIMEOUT, read_state

SSL = "func main() { var a = 6; print a * 7; }\n"
SAL = "LOAD R0, #42\nOUT R0\nHALT\n"
SAL_BYTES = bytes.fromhex("01 00 2a 00 31 00 ff")


def test_a_plain_run_writes_no_file(tiny):
    result = tiny.run("run", "p.s")
    assert (result.stdout, result.stderr, tiny.names()) == ("42\n", "", {"tiny.isa", "p.s"})


def test_reports(tiny):
    tiny.write("q.s", "putc\nsta result\nhlt\nresult: .cell 0, 0xAB\n")
    result = tiny.run("run", "q.s", "--set", "a=0x41", "--stats", "--state=state",
                      "--trace", "trace", "--dump", "ram:0:2", "--dump", "result:2")
    assert result.stdout == "A\n04 11\n41 AB\n"
    assert result.stderr == "instructions=3\ncycles=5\ncode_bytes=6\n"
    assert read_state(tiny.text("state")) == dict(stop="halt", instructions=3, cycles=5, A=65, PC=4)
    assert ["putc" in line for line in tiny.text("trace").splitlines()] == [True, False, False]


def test_exit_statuses(tiny):
    tiny.write("exit.s", "lda #7\nexit\n")
    assert tiny.run("run", "exit.s", status=7).stderr == ""
    tiny.write("loop.s", "a: jmp a\n")
    tiny.run("run", "loop.s", "--max-steps", "1_000", "--state", "state", status=124)
    assert read_state(tiny.text("state"))["instructions"] == 1000
    tiny.write("bad.s", "lda #300\n")
    assert "bad.s:1:6: error:" in tiny.run("run", "bad.s", status=1).stderr


def test_a_fault_names_its_cause_address_and_line(cw):
    cw.write("p.sal", "NOP\nhere:\n    POP R1\n")
    stderr = cw.run("run", "p.sal", status=125).stderr
    assert all(part in stderr for part in ("p.sal:3:5: error:", "stack_underflow", "0x0001"))


def test_definitions_includes_and_origin(tiny):
    tiny.write("lib/show.s", "lda #N + start\nout\n")
    tiny.write("q.s", 'start: .include "show.s"\nhlt\n')
    assert tiny.run("run", "q.s", "-Ilib", "-DN=2", "--org", "0x10").stdout == "18\n"


@pytest.mark.parametrize("name", ["p.bin", "p.hex", "p.srec", "p.mem", "p.logisim", "p.prg"])
@pytest.mark.parametrize("origin", [[], ["--org", "0x40"]])
def test_what_is_built_runs(tiny, name, origin):
    tiny.write("p.s", "jmp on\n.cell 0xFF\non: lda #42\nout\nhlt\n")
    tiny.run("build", "p.s", "-o", name, *origin)
    assert tiny.run("run", name, *origin).stdout == "42\n"


def test_an_image_for_a_second_memory(cw):
    cw.write("p.sal", "LOADM R0, 0x21\nOUT R0\nHALT\n")
    cw.write("table.hex", "0001 1234\n")
    result = cw.run("run", "p.sal", "table.hex", "--memory", "data", "--range", "0x20..")
    assert result.stdout == "4660\n"


def test_all_writes_the_descriptions_files(cw):
    cw.write("src/p.ssl", SSL)
    assert cw.run("run", "--all", "src/p.ssl").stdout == "42\n"
    endings = ".ssl .bin .hex .coe .asm _from_ply.sal _disassembled.sal .txt".split()
    assert cw.names() == {"src/p" + ending for ending in endings}
    code = cw.bytes("src/p.bin")
    assert cw.text("src/p.hex") == "".join(f"{byte:02x}\n" for byte in code)
    assert cw.text("src/p.coe").endswith(
        "=\n" + ",\n".join(f"{byte:02x}" for byte in code.ljust(8192, b"\0")) + ";\n")
    for source in "src/p_from_ply.sal", "src/p_disassembled.sal":
        cw.run("build", source, "-o", "again.bin")
        assert cw.bytes("again.bin") == code


def test_the_log_has_the_output_and_then_the_steps(cw):
    cw.write("p.sal", SAL)
    cw.run("run", "--all", "p.sal", "-o", "out/deep")
    log = cw.text("out/deep/p.txt")
    assert log.startswith("--- SIMULATOR: MMIO OUTPUT ---\nSIM MMIO OUTPUT (0x00FFh): 42\n\n\n"
                          "--- SIMULATOR: Simulation Log ---\n")
    assert "Binary 'p.bin' loaded (7B)" in log and log.count("\nPC=") == 3
    assert log.endswith("Final Flags: ZF=0 SF=0 CF=0 OF=0\n")


def test_all_without_a_files_block(tiny):
    tiny.run("run", "--all", "p.s")
    endings = ".s .bin .hex .lst .sym .map _disassembled.s .log".split()
    assert tiny.names() == {"tiny.isa", *("p" + ending for ending in endings)}


def test_all_gives_way_to_inputs(cw):
    cw.write("p.asm", SAL)
    assert "the listing goes to `p.lst`" in cw.run("run", "--all", "p.asm").stderr
    assert cw.text("p.asm") == SAL and "OUT R0" in cw.text("p.lst")
    assert "`p.bin` is an input" in cw.run("run", "--all", "-t", "abcore16", "p.bin").stderr
    assert cw.bytes("p.bin") == SAL_BYTES


def test_all_keeps_the_file_on_standard_input(cw):
    cw.write("p.sal", "INP R0\nOUT R0\nHALT\n")
    with cw.write("p.txt", "5\n").open() as numbers:
        assert cw.run("run", "--all", "p.sal", stdin=numbers).stdout == "5\n"
    assert cw.text("p.txt") == "5\n" and "Sim Finished" in cw.text("p.log")


def test_all_keeps_a_source_that_has_the_name_of_the_listing(cw):
    cw.write("p.ssl", SSL)
    cw.write("p.asm", SAL)
    cw.run("run", "--all", "p.ssl")
    assert cw.text("p.asm") == SAL and "p.lst" in cw.names()
    (cw / "p.lst").rename(cw / "p.asm")
    cw.run("run", "--all", "p.ssl")
    assert "p.lst" not in cw.names()


def read_until(descriptor, ending):
    seen = b""
    while not seen.endswith(ending):
        assert select.select([descriptor], [], [], TIMEOUT)[0], seen
        piece = os.read(descriptor, 1000)
        assert piece, seen
        seen += piece
    return seen


def test_a_terminal_is_prompted_and_asked_again(tiny):
    tiny.write("q.s", "in\nout\nhlt\n")
    keyboard, terminal = pty.openpty()
    with tiny.start("run", "q.s", stdin=terminal, stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE) as process:
        for answer in b"many\n", b"256\n", b"255\n":
            read_until(process.stderr.fileno(), b": ")
            os.write(keyboard, answer)
        assert (process.communicate(timeout=TIMEOUT)[0], process.returncode) == (b"255\n", 0)
    os.close(keyboard)
    os.close(terminal)


def test_piped_input_is_not_asked_for_again(tiny):
    tiny.write("q.s", "in\nout\nhlt\n")
    assert tiny.run("run", "q.s", input="7\r\n").stderr == ""
    assert "bad_input" in tiny.run("run", "q.s", input="many\n7\n", status=125).stderr


@pytest.mark.parametrize("waiting", ["jmp wait", "in"])
def test_ctrl_c_stops_and_says_where(tiny, waiting):
    tiny.write("q.s", f"out\nwait: {waiting}\n")
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with tiny.start("run", "q.s", "--state", "state", **pipes) as process:
        read_until(process.stdout.fileno(), b"0\n")
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 130
        assert b"q.s:2:" in process.stderr.read()
    assert read_state(tiny.text("state"))["stop"] == "interrupted"


def as_people_save(text):
    yield text.replace("\n", "\r\n").encode()
    yield text.replace("\n", "\r").encode()
    yield text.encode("utf-8-sig").rstrip()
    yield ("// größe\n" + text.replace("\n", " \t\n\u00a0\t")).encode()
    yield ("// größe\n" + text).encode("latin-1")


@pytest.mark.parametrize("name, text", [
    ("p.ssl", SSL), ("P.SAL", SAL.lower()), ("p.ab", "SET R0 42\nPRINT R0\nHALT\n")])
def test_sources_as_people_save_them(cw, name, text):
    for contents in as_people_save(text):
        cw.write(name, contents)
        assert cw.run("run", name).stdout == "42\n"
    cw.write(name, text.encode("utf-16"))
    assert "save it as UTF-8" in cw.run("run", name, status=1).stderr


def test_descriptions_as_people_save_them(tiny):
    for contents in as_people_save(tiny.text("tiny.isa")):
        tiny.write("tiny.isa", contents)
        assert tiny.run("run", "p.s").stdout == "42\n"
