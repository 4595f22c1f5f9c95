"""A source of any language, as people save it, builds what the clean one does."""
import os
import re

import pytest
from conftest import ROOT

# The sample, its command, and how a comment starts.
LANGUAGES = {
    "description": ("starter/starter.isa", "build -t starter.isa program.s -o out/p.bin", "//"),
    "assembly": ("starter/hello.s", "build -t machine.isa hello.s -o out/p.bin", ";"),
    "ssl": ("examples/ssl/collatz.ssl", "build collatz.ssl -o out/p.bin", "//"),
    "c": ("examples/wren/squares.c", "build -t ember squares.c -o out/p.bin", "//"),
    "javaverilog": ("tests/vectors/javaverilog/Fir16/Fir16.jv", "jv Fir16.jv -o out", "//"),
}


def indented_with(blank):
    return lambda text, mark: re.sub(r"(?m)^ +", blank, text).encode()


HABITS = {
    "windows": lambda text, mark: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old_mac": lambda text, mark: text.replace("\n", "\r").encode(),
    "no_last_newline": lambda text, mark: f"{text}{mark} the end".encode(),
    "trailing_blanks": lambda text, mark: text.replace("\n", " \t\n").encode(),
    "page_break": lambda text, mark: text.replace("\n\n", "\n\f\n").encode(),
    "tabs": indented_with("\t"),
    "from_a_web_page": indented_with("\u00a0 \u00a0 "),
    "accents": lambda text, mark: f"{text}{mark} Größe, µs, 日本語\n".encode(),
    "accents_in_latin_1": lambda text, mark: f"{text}{mark} Größe, café\n".encode("latin-1"),
}


def build(cw, language, save, status=0):
    sample, line, mark = LANGUAGES[language]
    cw.write("machine.isa", (ROOT / "starter/starter.isa").read_text())
    cw.write("program.s", (ROOT / "starter/hello.s").read_text())
    cw.write((ROOT / sample).name, save((ROOT / sample).read_text(), mark))
    (cw / "out").mkdir(exist_ok=True)
    messages = cw.run(*line.split(), status=status).stderr
    return messages, {path.name: path.read_bytes() for path in (cw / "out").iterdir()}


@pytest.mark.parametrize("language", LANGUAGES)
def test_habits_change_nothing(cw, language):
    _, clean = build(cw, language, lambda text, mark: text)
    assert clean
    assert [name for name, habit in HABITS.items() if build(cw, language, habit)[1] != clean] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_utf_16_is_named(cw, language):
    messages, files = build(cw, language, lambda text, mark: text.encode("utf-16"), status=1)
    assert "UTF-16" in messages and not files


@pytest.mark.parametrize("marks", [b"\xff\xfe", b"\xef\xbb\xbf", b"\xef\xbb\xbf\xff\xfe"])
def test_stray_byte_order_marks_are_errors(cw, marks):
    cw.write("p.ssa", b"\xef\xbb\xbf" + marks)
    assert "p.ssa:1:1" in cw.run("build", "-t", "rv32im", "p.ssa", status=1).stderr
    core = ROOT / LANGUAGES["javaverilog"][0]
    for definition in marks + b"X", b"PIPE=" + marks:
        assert "error" in cw.run("jv", core, "-D", os.fsdecode(definition), status=1).stderr


# Other text that commands read: a clean sample or the command that makes one, and its use.
DATA = {
    "intel": ("build p.s -f ihex -o data", "run data -f ihex"),
    "motorola": ("build p.s -f srec -o data", "run data -f srec"),
    "readmemh": ("build p.s -f readmemh -o data", "run data -f readmemh"),
    "readmemb": ("build p.s -f readmemb -o data", "run data -f readmemb"),
    "logisim": ("build p.s -f logisim -o data", "run data"),
    "logisim3": ("build p.s -f logisim3 -o data", "run data"),
    "trace": ("run p.s --trace data", "run p.s --check-trace data"),
    "test": (b"; expect output: 42\n; expect A = 42\nlda #42\nout\nhlt\n", "test data"),
    "script": (b"break *2\nrun\nprint A\n", "debug p.s"),
    "numbers": (b"1\n2\n", "run echo.s"),
}
LINE_HABITS = [HABITS["windows"], HABITS["old_mac"], HABITS["trailing_blanks"],
               lambda text, mark: text.rstrip().encode()]


@pytest.mark.parametrize("kind", DATA)
def test_habits_change_nothing_in_data(tiny, kind):
    def result():
        with (tiny / "data").open() as data:
            done = tiny.run(*line.split(), stdin=data)
        return done.stdout + done.stderr

    sample, line = DATA[kind]
    tiny.write("echo.s", "in\nout\nin\nout\nhlt\n")
    tiny.write("data", sample) if isinstance(sample, bytes) else tiny.run(*sample.split())
    text, clean = tiny.text("data"), result()
    assert "2" in clean or "1 passed" in clean
    for habit in LINE_HABITS:
        tiny.write("data", habit(text, None))
        assert result() == clean


def test_an_empty_program_is_pointed_out(tiny):
    for name in "empty.s", "empty.mem":
        tiny.write(name, "")
        assert f"`{name}` puts nothing in memory" in tiny.run("run", name).stderr


def test_the_end_mark_of_dos(cw):
    def save(text, mark):
        return text + "\x1a"
    for language in LANGUAGES:
        assert build(cw, language, lambda text, mark: text) == build(cw, language, save)
    cw.write("old.h", "int x;\n\x1a")
    cw.write("p.c", '#include "old.h"\n')
    assert "Ctrl-Z" in cw.run("build", "-t", "ember", "-c", "p.c", status=1).stderr


@pytest.mark.parametrize("line, character", [
    ("größe: hlt", "U+00F6"), ("jmp größe", "U+00F6"), ("lda #−1", "U+2212"),
    (".ascii “a”", "U+201C"),
])
def test_a_character_from_a_word_processor_is_named(tiny, line, character):
    tiny.write("p.s", line)
    assert character in tiny.run("build", "p.s", status=1).stderr
