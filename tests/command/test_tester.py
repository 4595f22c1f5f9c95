"""`corewright test` and `corewright new`."""
from xml.etree import ElementTree

import pytest
from conftest import TINY

PROGRAM = "in\nout\nsta result\nhlt\nresult: .cell 0, 7\n; test input: 254\n"


@pytest.mark.parametrize("comment", [
    "expect output: 254",
    'Expect output: "25"\n; expect output: "4\\n"',
    "expect A = 254, a == -2, A != 0, PC = result, exit = 0",
    "expect: instructions = 4, cycles <= 6, cycles > 5",
    "expect ram[result] = 0xFE 7, ram[result + 1] = 7, high = 0xF",
    "expect stop: step_limit\n; test steps: 3",
    "expect the result to be 3, as a person would write it",
])
def test_what_passes(tiny, comment):
    tiny.write("tiny.isa", TINY + "alias high = A[7:4]\n")
    tiny.write("t.s", f"{PROGRAM}; {comment}\n")
    assert tiny.run("test", "t.s").stdout == "ok   t.s\n1 passed, 0 failed\n"


@pytest.mark.parametrize("comment, message", [
    ("expect output: 25", 'line 1 of the output: expected "25\\n", but got "254\\n"'),
    ("expect output: 254\n; expect output: 1", 'line 2 of the output: expected "1\\n", but got no'),
    ('expect output: ""', "expected nothing more"),
    ("expect A = 3", "t.s:7:14: error: A is 254 (0xFE); expected 3"),
    ("expect cycles < 6", "cycles is 6 (0x6); expected < 6"),
    ("expect ram[result] = 254 8", "ram[0x6] is 7"),
    ("expect ram[256] = 0", "`ram` has no cell 256"),
    ("expect B = 1", "expected a register"),
    ("expect A = nowhere", "neither a number nor a symbol"),
    ("expect A = ", "expected a comparison"),
    ("expect stop: bad_address", "stopped with `halt`"),
    ("expect error: unknown", "this error was not reported"),
    ("expect outptu: 254", "expected `output:`"),
    ("expect output 254", "expected `output:`"),
    ("test stesp: 5", "expected `input:`"),
    ("test steps: 2", "`test steps: N` sets the limit"),
])
def test_what_fails(tiny, comment, message):
    tiny.write("t.s", f"{PROGRAM}; {comment}\n")
    stdout = tiny.run("test", "t.s", status=1).stdout
    assert stdout.startswith("FAIL t.s\n") and message in stdout


def test_expected_errors_are_tied_to_their_lines(tiny):
    tiny.write("a.s", "lda #300 ; expect error: 300\nnope\n; expect error: nope\n")
    tiny.write("b.s", "lda #300\nout ; expect error: 300\n")
    tiny.write("c.s", "lda #300 ; expect error: 300\nnope\n")
    lines = tiny.run("test", status=1).stdout.splitlines()
    assert [line for line in lines if line.endswith(".s")] == ["ok   a.s", "FAIL b.s", "FAIL c.s"]


def test_a_program_must_halt_cleanly(tiny):
    tiny.write("loop.s", "a: jmp a ; expect A = 0\n")
    tiny.write("status.s", "exit ; test set: A = 3\n; expect A = 3\n")
    stdout = tiny.run("test", "--max-steps", "5000", status=1).stdout
    assert "halted with status 3" in stdout and stdout.endswith("0 passed, 2 failed\n")


def test_a_folder_in_parallel_with_junit(tiny):
    for i in range(12):
        tiny.write(f"t/{i:02}.s", f"; test target: ../tiny.isa\r\nlda #{i}\r\nhlt ; expect A = {i}")
    tiny.write("t/<&>.ssl", 'print 1; // expect output: "\\x01]]><b>\\xFF"\n')
    tiny.write("t/notes.txt", "; expect A = 1\n")
    tiny.write("t/ok.sal", "HALT ; expect instructions = 1\n")
    tiny.run("build", "--all", "t/ok.sal")
    stdout = tiny.run("test", "-j", "4", "--junit", "out.xml", "t", status=1).stdout
    assert stdout.endswith("13 passed, 1 failed\n")
    suite = ElementTree.parse(tiny / "out.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("14", "1")
    [failed] = suite.findall("testcase[failure]")
    assert failed.get("name") == "t/<&>.ssl" and "]]><b>" in failed.find("failure").text


def test_finding_none_is_a_failure(tiny):
    assert "no tests were found" in tiny.run("test", status=1).stderr


def test_a_new_folder_works(cw):
    cw.run("new", "8-bit/")
    assert cw.names() == {"8-bit/8-bit.isa", "8-bit/hello.s", "8-bit/multiply_test.s"}
    assert cw.run("run", "8-bit/hello.s").stdout == "Hello from cpu_8_bit!\n"
    assert cw.run("test", "8-bit").stdout.endswith("1 passed, 0 failed\n")
    assert cw.run("check", "8-bit/8-bit.isa").stderr == ""


def test_new_replaces_nothing(cw):
    cw.write("cpu/hello.s", "mine")
    assert "already exists" in cw.run("new", "cpu", status=1).stderr
    assert (cw.names(), cw.text("cpu/hello.s")) == ({"cpu/hello.s"}, "mine")


def test_a_virtual_machine_s_test_knows_its_runtime(cw):
    cw.write("p.s", "; expect stop: stack_underflow\nret\n.word acheron\n")
    assert "1 passed" in cw.run("test", "-t", "acheron").stdout
