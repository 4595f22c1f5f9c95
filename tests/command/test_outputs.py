"""An output appears whole or not at all, and never in the place of an input."""
import os
import resource
import signal
import subprocess

import pytest
from conftest import ROOT, TIMEOUT

CODE = bytes.fromhex("10 2a 01 00")


# Each command that writes, and one of its files.
WRITERS = {
    "build p.s -o out.hex -o out.lst": "out.hex",
    "build p.s -o out.elf": "out.elf",
    "build -c p.s": "p.o",
    "build p.s --all -o a/b": "a/b/p.hex",
    "run p.s --all -o a/b": "a/b/p.hex",
    "run p.s --state state": "state",
    "run p.s --trace trace": "trace",
    "run p.s --callgrind costs": "costs",
    "disasm p.s -o back.s": "back.s",
    "test t.s --junit results.xml": "results.xml",
    "manual": "tiny.html",
    "highlight": "tiny.tmLanguage.json",
    "rtl -o a/b": "a/b/tiny_core.sv",
    "microcode loaf8/cpu.isa -o rom.bin": "rom.bin",
    "vm build acheron -o a/b": "a/b/opdesc",
    "jv Volume.jv -o a/b": "a/b/Volume.c",
    "new a/b": None,
}


def contents(cw):
    """Folders count too."""
    return {str(path.relative_to(cw.path)): path.is_file() and path.read_bytes()
            for path in cw.path.rglob("*")}


def limit(kind, most):
    return lambda: resource.setrlimit(kind, (most, most))


@pytest.mark.parametrize("line", [
    "build p.s -f bin -o p.s",
    "build p.s -f bin -o sub/../p.s",
    "build p.s -o soft.bin",
    "build p.s -o hard.bin",
    "build p.s -o fine.bin -o tiny.isa -f ihex",
    "build main.s -o sub/part.inc -f bin",
    "build main.s -o font.bin",
    "build font.bin",
    "disasm p.s -o p.s",
    "run main.s --state font.bin",
    "run p.s --check-trace font.bin --trace font.bin",
    "run main.s --trace sub/part.inc",
    "manual -o soft",
    "highlight -o soft",
    "test main.s --junit sub/part.inc",
])
def test_no_input_is_replaced(tiny, line):
    tiny.write("main.s", '.include "sub/part.inc"\n.incbin "font.bin"\n')
    tiny.write("sub/part.inc", "hlt\n")
    tiny.write("font.bin", b"\1\2")
    (tiny / "soft.bin").symlink_to("p.s")
    (tiny / "soft").symlink_to("tiny.isa")
    os.link(tiny / "p.s", tiny / "hard.bin")
    before = contents(tiny)
    assert "will not write" in tiny.run(*line.split(), status=1).stderr
    assert contents(tiny) == before


def test_an_error_leaves_the_old_files(tiny):
    tiny.write("bad.s", "out\nnonsense\n")
    tiny.write("a.bin", "old")
    before = contents(tiny)
    tiny.run("build", "bad.s", "-o", "a.bin", "-o", "a.lst", status=1)
    tiny.run("build", "p.s", "-o", "a.bin", "-o", "no/folder.bin", status=1)
    assert contents(tiny) == before


def test_a_file_that_cannot_grow_leaves_the_old_files(tiny):
    tiny.write("big.bin", "old")
    before = contents(tiny)
    result = tiny.run(
        "build", "p.s", "-o", "small.bin", "-o", "big.bin", "--depth", "1M", status=1,
        preexec_fn=limit(resource.RLIMIT_FSIZE, 1000))
    assert "cannot write `big.bin`: File too large" in result.stderr
    assert contents(tiny) == before


@pytest.fixture
def samples(tiny):
    """Adds what the other commands need."""
    tiny.write("t.s", "hlt ; expect A = 0\n")
    tiny.write("Volume.jv", (ROOT / "examples/jv/Volume.jv").read_text())
    tiny.write("loaf8/cpu.isa", (ROOT / "examples/loaf8/loaf8.isa").read_text())


@pytest.mark.parametrize("line", WRITERS)
def test_a_full_disk_changes_nothing(tiny, samples, line):
    for old in None, WRITERS[line]:
        if old:
            tiny.write(old, "Corewright wrote this")
        before = contents(tiny)
        result = tiny.run(*line.split(), status=1, preexec_fn=limit(resource.RLIMIT_FSIZE, 8))
        assert "File too large" in result.stderr
        assert contents(tiny) == before
    tiny.run(*line.split())
    assert not old or tiny.bytes(old) != b"Corewright wrote this"


@pytest.mark.parametrize("line", [
    "build p.s -o -", "disasm p.s", "check", "targets", "manual -o -", "highlight -o -", "new cpu",
    "microcode loaf8/cpu.isa", "test t.s", "debug p.s", "--help"])
def test_every_command_notices_a_full_standard_output(tiny, samples, line):
    with open("/dev/full", "w") as full:
        result = tiny.run(*line.split(), input="run\n", stdout=full, status=1)
    assert "cannot write to standard output" in result.stderr


def test_more_files_than_may_be_open(tiny):
    sources = [tiny.write(f"p{i}.s", "hlt\n").name for i in range(300)]
    tiny.write("bad.s", "nonsense\n")
    before = contents(tiny)
    tiny.run("build", "-c", *sources, "bad.s", status=1)
    assert contents(tiny) == before
    tiny.run("build", "-c", *sources, preexec_fn=limit(resource.RLIMIT_NOFILE, 256))
    assert set(contents(tiny)) - set(before) == {f"p{i}.o" for i in range(300)}


def test_an_array_does_not_replace_a_c_source(tiny):
    tiny.write("main.c", "int main(void) { }\n")
    assert "will not write" in tiny.run("build", "-o", "main.c", "p.s", status=1).stderr
    assert tiny.text("main.c") == "int main(void) { }\n"
    for _ in range(2):
        tiny.run("build", "-o", "rom.c", "p.s")


@pytest.mark.parametrize("line, name", [
    ("jv Volume.jv", "Volume.c"), ("jv Volume.jv", "Volume.sv"), ("rtl -o .", "tiny_core.sv"),
    ("rtl -o .", "tiny_top.sv"), ("rtl -o .", "tiny_bench.sv"), ("rtl -o .", "bench.cpp"),
    ("rtl -o .", "Makefile"), ("vm build acheron -o .", "runtime.s"),
    ("vm build acheron -o .", "acheron.inc"), ("vm build acheron -o .", "opcodes.isa")])
def test_a_file_that_is_not_ours_is_not_replaced(tiny, samples, line, name):
    tiny.write(name, "// mine, to go with Corewright\n")
    before = contents(tiny)
    assert "will not replace" in tiny.run(*line.split(), status=1).stderr
    assert contents(tiny) == before
    (tiny / name).unlink()
    for _ in range(2):
        tiny.run(*line.split())


def test_a_closed_pipe_leaves_no_temporary_folder(cw):
    (cw / "tmp").mkdir()
    with cw.start("jv", "run", ROOT / "examples/jv/Volume.jv", stdin=subprocess.PIPE,
                  stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": cw / "tmp"}) as process:
        process.stdout.close()
        process.stdin.write(b"1 2 3\n")
    assert process.returncode == -signal.SIGPIPE
    assert contents(cw) == {"tmp": False}


def test_ctrl_c_leaves_no_temporary_folder(cw):
    (cw / "tmp").mkdir()
    os.mkfifo(cw / "started")
    cw.write("bin/gcc", "#!/bin/sh\necho > started\nexec sleep 60\n").chmod(0o755)
    environment = os.environ | {"TMPDIR": cw / "tmp", "PATH": f"{cw / 'bin'}:{os.environ['PATH']}"}
    with cw.start("jv", "run", ROOT / "examples/jv/Volume.jv", stdin=subprocess.DEVNULL,
                  env=environment, start_new_session=True) as process:
        cw.text("started")
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(TIMEOUT) == 130
    assert list((cw / "tmp").iterdir()) == []


def test_lost_standard_output_is_an_error(tiny):
    with tiny.write("out", "").open() as read_only:
        result = tiny.run("run", "p.s", stdout=read_only, status=1)
    assert "cannot write to standard output" in result.stderr


@pytest.mark.parametrize("path", ["/dev/full", "trace"])
def test_a_lost_trace_ends_an_endless_run(tiny, path):
    tiny.write("loop.s", "again: jmp again\n")
    before = contents(tiny)
    result = tiny.run(
        "run", "loop.s", "--trace", path, status=1,
        preexec_fn=limit(resource.RLIMIT_FSIZE, 1000))
    assert f"cannot write `{path}`" in result.stderr
    assert contents(tiny) == before


@pytest.mark.parametrize("ignores_signal", [False, True])
def test_a_closed_pipe_ends_an_endless_run(tiny, ignores_signal):
    tiny.write("loop.s", "again: out\njmp again\n")
    before = contents(tiny)
    with tiny.start("run", "loop.s", stdout=subprocess.PIPE,
                    restore_signals=not ignores_signal) as process:
        assert process.stdout.readline() == b"0\n"
        process.stdout.close()
        assert process.wait(TIMEOUT) == (1 if ignores_signal else -signal.SIGPIPE)
    assert contents(tiny) == before


def test_no_file_takes_the_place_of_a_closed_stream(tiny):
    tiny.run("run", "p.s", "--trace", "clean")
    tiny.run("run", "p.s", "--trace", "trace", status=1, preexec_fn=lambda: os.close(1))
    assert tiny.text("trace") == tiny.text("clean")


def test_a_kill_leaves_the_old_file(tiny):
    tiny.write("loop.s", "out\nin\n")
    tiny.write("trace", "old")
    before = contents(tiny)
    with tiny.start("run", "loop.s", "--trace", "trace", stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"0\n"
        process.kill()
    after = contents(tiny)
    assert {name: after[name] for name in after if not name.startswith(".")} == before


def test_links_and_permissions_stay(tiny):
    tiny.write("real/rom.bin", "old").chmod(0o640)
    (tiny / "a.bin").symlink_to("real/rom.bin")
    (tiny / "b.bin").symlink_to("real/new.bin")
    tiny.run("build", "p.s", "-o", "a.bin", "-o", "b.bin")
    assert tiny.bytes("real/rom.bin") == tiny.bytes("real/new.bin") == CODE
    assert (tiny / "a.bin").is_symlink() and (tiny / "b.bin").is_symlink()
    assert (tiny / "real/rom.bin").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("path", ["-", "/dev/stdout"])
def test_standard_output(tiny, path):
    assert tiny.run("build", "p.s", "-o", path).stdout == CODE.decode()
    with tiny.write("log", "first\n").open("a") as log:
        tiny.run("build", "p.s", "-o", path, stdout=log)
    assert tiny.bytes("log") == b"first\n" + CODE


def test_a_named_pipe(tiny):
    os.mkfifo(tiny / "pipe")
    with tiny.start("build", "p.s", "-o", "pipe") as process:
        assert tiny.bytes("pipe") == CODE
        assert process.wait(TIMEOUT) == 0
    assert (tiny / "pipe").is_fifo()


def test_a_filter(tiny):
    assert tiny.run("build", "-", "-f", "readmemh", input="out\nhlt").stdout == "01\n00\n"
