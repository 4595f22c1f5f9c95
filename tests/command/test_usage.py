"""The command line: help, mistakes, and which machine is meant."""
import pytest
from conftest import ROOT, TINY

COMMANDS = "run build disasm test new check manual targets".split()


def test_help_and_version(cw):
    overview = cw.run("--help").stdout
    assert overview == cw.run(status=2).stderr
    assert cw.run("--version").stdout.startswith("corewright 0.")
    manual = (ROOT / "docs/commands.md").read_text() + (ROOT / "docs/formats.md").read_text()
    for command in COMMANDS:
        assert f"\n  {command} " in overview
        words = cw.run(command, "--help").stdout.split()
        assert words[:3] == ["usage:", "corewright", command]
        assert [word for word in words if word.startswith("--") and word not in manual] == []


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
    ("run p.s --max-steps -1", "takes N, not `-1`"),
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
