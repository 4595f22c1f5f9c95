"""The command line: help, mistakes, and which machine is meant."""
import re

import pytest
from conftest import ROOT, TINY


def test_help_and_version(cw):
    overview = cw.run("--help").stdout
    assert overview == cw.run(status=2).stderr
    assert cw.run("--version").stdout.startswith("corewright 0.")
    assert cw.run("help").stdout == cw.run("vm", "-h").stdout == overview
    manual = (ROOT / "docs/commands.md").read_text()
    commands = re.findall(r"^  (\w+(?: \w+)?)  ", overview, re.M)
    assert {"run", "vm build", "targets"} <= set(commands)
    for command in commands:
        page = cw.run(*command.split(), "--help").stdout
        assert page.startswith(f"usage: corewright {command} ")
        assert page == cw.run("help", *command.split()).stdout
        assert re.search(rf"`(corewright )?{command}\b", manual)
        rows = [line for line in page.splitlines() if line.startswith("  -")]
        assert [row for row in rows if "  " not in row.strip()] == []
        names = re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", "\n".join(row[:32] for row in rows))
        assert [name for name in names if not re.search(rf"`{name}(?![a-z-])", manual)] == []


def test_targets(cw):
    listed = dict(line.split(None, 1) for line in cw.run("targets").stdout.splitlines())
    assert set(listed) == {path.stem for path in ROOT.glob("targets/*.isa")}
    assert "teaching CPU" in listed["abcore16"]


@pytest.mark.parametrize("line, message", [
    ("biuld p.s", "did you mean `build`?"),
    ("run", "expected `corewright run FILE...`"),
    ("run p.s --stat", "did you mean `--stats`?"),
    ("build p.s -org 5", "did you mean `--org`?"),
    ("run p.s --wave x", "unknown option `--wave`"),
    ("run p.s --vcd x", "need `--engine rtl`"),
    ("build p.s --stats", "does not take `--stats`"),
    ("run p.s --stats=1", "takes no value"),
    ("run p.s --max-steps", "needs a value"),
    ("run p.s --max-steps -1", "takes a whole number, such as 4096 or 0x1000, not `-1`"),
    ("test -j 0", "takes a number from 1 to 1024, not `0`"),
    ("test --engine rtl", "takes jit|interp, not `rtl`"),
    ("p.s", "as in `corewright run p.s`"),
    ("-t tiny run p.s", "the command comes before `-t`"),
    ("vm bild", "did you mean `vm build`?"),
    ("check p.s", "`p.s` is a program"),
    ("run Core.jv", "`jv run`"),
    ("run p.s -lm", "is always there"),
    ("run p.s -Wl,-s", "a warning of clang's"),
    ("run p.s -D X=y", "for assembly"),
    ("run p.s -D 1=2", "not `1=2`"),
    ("run --trace p.s", "`p.s` is named as a source"),
    ("run --state p.s other.s", "`p.s` is named as a source"),
    ("test --junit p.s", "`p.s` is named as a source"),
    ("manual -o tiny.pdf", "HTML"),
    ("rtl -o -", "names a folder"),
    ("vm build acheron -o -", "names a folder"),
    ("highlight -o p.s", "named as a source"),
    ("run p.s --org 256", "end at 0xFF"),
    ("new .", "give a name"),
    ("run p.s --engine fast", "takes jit|interp|rtl|icarus, not `fast`"),
    ("run p.s -t abcor16", "did you mean `abcore16`?"),
    ("run p.s -o x.bin", "the folder of `--all`"),
    ("run p.s --set B=1", "`B`"),
    ("run p.s --dump 255:2", "ends at 0xFF"),
    ("run p.s --dump rom:0:1", "did you mean `ram`?"),
    ("run p.s --range 1..", "`p.s` is no image"),
    ("run tiny.isa", "give a program too"),
    ("build p.s -f ihx", "did you mean `ihex`?"),
    ("build p.s -o x.exe", "names no format"),
    ("build p.s -o x.bin -o ./x.bin", "two outputs"),
    ("build p.s -f ihex -o a -f srec -o b", "put each `-f` after the file"),
    ("build p.s --lane 0:7", "not `0:7`"),
    ("build p.s -S -o x.s", "nothing was compiled"),
    ("build p.s -o - --split 2", "several files"),
    ("targets x", "one argument too many"),
])
def test_mistakes(tiny, line, message):
    result = tiny.run(*line.split(), status=2)
    assert message in result.stderr
    assert (result.stdout, tiny.names()) == ("", {"tiny.isa", "p.s"})


def test_files_that_cannot_be_read(tiny):
    (tiny / "folder.s").mkdir()
    for line, message in [("missing.s", "`missing.s`: No such file"), ("folder.s", "directory"),
                          ("p.s -t missing.isa", "`missing.isa`: No such file")]:
        assert message in tiny.run("run", *line.split(), status=1).stderr


def test_ways_to_name_the_machine(tiny):
    tiny.write("other.isa", TINY.replace("print(A)", "print(A + 1)"))
    assert "one of other.isa, tiny.isa" in tiny.run("run", "p.s", status=2).stderr
    for line in "-t other.isa p.s", "-tother p.s", "other.isa p.s", "--target=./other.isa -- p.s":
        assert tiny.run("run", *line.split()).stdout == "43\n"


def test_a_lone_description_wins_what_it_can_take(tiny):
    tiny.write("part.isa", "// for a machine to include\nconst N = 1\n")
    tiny.write("p.asm", tiny.text("p.s"))
    assert tiny.run("run", "p.asm").stdout == "42\n"
    tiny.write("p.sal", "LOAD R0, #1\nOUT R0\nHALT\n")
    tiny.write("p.ssl", "print 2;")
    assert tiny.run("run", "p.sal").stdout + tiny.run("run", "p.ssl").stdout == "1\n2\n"


def test_a_lone_extension_takes_the_endings_of_its_base(cw):
    cw.write("sub/mine.isa", 'machine mine extends abcore16\n'
             'replace instruction "HALT" = 0xFF { put("bye"); halt }\n')
    cw.write("sub/p.sal", "HALT\n")
    assert cw.run("run", "sub/p.sal").stdout == "bye"


def test_no_machine(cw):
    cw.write("p.x", "")
    assert "which machine is `p.x` for?" in cw.run("run", "p.x", status=2).stderr


def test_cpp_is_not_taken_for_assembly(cw):
    cw.write("p.cpp", "int main() {}")
    assert "is C++" in cw.run("run", "-t", "ember", "p.cpp", status=1).stderr


def test_a_folder_is_no_description(cw):
    cw.write("old.isa/notes", "")
    cw.write("p.ssl", "print 2;")
    assert cw.run("run", "p.ssl").stdout == "2\n"


@pytest.mark.parametrize("name", ["cpu", "cpu/", "cpu.isa"])
def test_new_takes_a_name_however_it_is_typed(cw, name):
    cw.run("new", name)
    assert cw.run("run", "cpu/hello.s").stdout == "Hello from cpu!\n"


def test_rtl_finds_the_machine_of_a_program(tiny):
    tiny.run("rtl", "p.s", "-o", "found")
    tiny.run("rtl", "tiny", "p.s", "-o", "named")
    assert tiny.text("found/program.image") == tiny.text("named/program.image")


def test_the_options_of_a_c_compiler(cw):
    cw.write("p.c", "int main(void) { int unused; return __STDC_VERSION__ / 100 % 100; }")
    line = ["run", "-t", "ember", "-g", "-Og", "p.c"]
    assert "unused" in cw.run(*line, "-std=c99", "-Wall", status=99).stderr
    assert cw.run(*line, "--std", "c11", status=11).stderr == ""
    cw.run(*line, "-Wall", "-Werror", status=1)


@pytest.mark.parametrize("files", ["p.c p.ssl", "p.ssl p.c"])
def test_ssl_does_not_mix_with_c(cw, files):
    cw.write("p.c", "int main(void) { }")
    cw.write("p.ssl", "print 2;")
    errors = cw.run("run", "-t", "ember", *files.split(), status=1).stderr
    assert "`{}` and `{}` cannot make one program".format(*files.split()) in errors


def test_a_machine_that_was_guessed_is_named(cw):
    cw.write("p.asm", "lda #1\n")
    assert "taken to be for `abcore16`" in cw.run("run", "p.asm", status=1).stderr
    assert "taken to be" not in cw.run("run", "-t", "abcore16", "p.asm", status=1).stderr


def test_editors_may_ask_for_standard_streams(cw):
    assert cw.run("dap", "--stdio").stderr == ""
