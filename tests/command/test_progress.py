"""The progress line of a long run, on a pseudo-terminal."""
import os
import pty
import re
import select
import signal
import subprocess
import termios
import time

import pytest
from conftest import TIMEOUT

PROGRESS = rb"\r[\d.]+ \w+ instructions, [\d.]+ \w+/s, at 0x\w+ \(spin[+\d]*\) *\r"


class Terminal:
    """A run with all its streams on a terminal."""

    def __init__(self, cw, *arguments, columns=80, **streams):
        self.master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (24, columns))
        streams = {"stdin": slave, "stdout": slave, "stderr": slave, **streams}
        self.process = cw.start("run", *arguments, **streams)
        os.close(slave)
        self.bytes = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        os.close(self.master)

    def read(self, seconds=TIMEOUT, until=None):
        """Reads until the time is up, the run ends, or what is new matches the pattern."""
        start, end = len(self.bytes), time.monotonic() + seconds
        while not (until and re.search(until, self.bytes[start:])):
            if not select.select([self.master], [], [], max(0, end - time.monotonic()))[0]:
                break
            try:
                self.bytes += os.read(self.master, 4096)
            except OSError:
                break
        assert not until or re.search(until, self.bytes[start:]), self.bytes

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        self.read()
        assert self.process.wait() == 130

    def screen(self):
        rows = []
        for line in self.bytes.decode().split("\n"):
            row = ""
            for stroke in line.split("\r"):
                row = stroke + row[len(stroke):]
            rows.append(row.rstrip())
        return rows


@pytest.fixture
def spinner(tiny):
    tiny.write("p.s", "lda #42\nout\nspin: jmp spin\n")
    return tiny


def test_it_appears_after_a_second_and_is_cleared(spinner):
    started = time.monotonic()
    with Terminal(spinner, "p.s") as terminal:
        terminal.read(until=PROGRESS)
        assert time.monotonic() - started >= 1
        terminal.interrupt()
        assert terminal.screen()[0] == "42"
        assert "interrupted at" in terminal.screen()[1] and "/s" not in "".join(terminal.screen())


def test_it_gives_way_to_output_and_prompts(tiny):
    """The time between prompts doubles until it is long enough, however fast the host is."""
    tiny.write("tiny.isa", tiny.text("tiny.isa") + "register N: 64\nregister M: 64 = 0x1000000\n"
               'instruction "loop {to:ram}" = 0x21, to { N += 1; if N[21:0] != 0 { PC = to } }\n'
               'instruction "ask" = 0x22 { if N == M { M += M; A = input(8) } }\n')
    tiny.write("p.s", "lda #7\nspin: loop spin\nout\nask\njmp spin\n")
    with Terminal(tiny, "p.s", "--engine", "interp") as terminal:
        while not re.search(PROGRESS + rb".*\r7\r\n.*255\): $", terminal.bytes, re.S):
            if terminal.bytes.endswith(b"255): "):
                os.write(terminal.master, b"7\n")
            terminal.read(until=rb"255\): $")
        assert set(terminal.screen()) <= {"7", "input (0..255): 7", "input (0..255):"}


def test_it_leaves_an_unfinished_line_alone(tiny):
    tiny.write("p.s", "lda #65\nputc\nspin: jmp spin\n")
    with Terminal(tiny, "p.s") as terminal:
        terminal.read(until=b"A")
        terminal.read(1.5)
        assert terminal.bytes == b"A"


def test_it_fits_the_window_and_stays_off_standard_output(spinner):
    with Terminal(spinner, "p.s", columns=30, stdout=subprocess.PIPE) as terminal:
        terminal.read(until=rb"\r[^\r]+\r")
        assert len(terminal.bytes.split(b"\r")[1]) == 29
        terminal.interrupt()
        assert terminal.process.stdout.read() == b"42\n"


def test_there_is_none_unless_standard_error_is_a_terminal(spinner):
    with Terminal(spinner, "p.s", stderr=subprocess.PIPE) as terminal:
        terminal.read(until=b"42")
        terminal.read(1.5)
        terminal.interrupt()
        assert terminal.bytes == b"42\r\n" and b"\r" not in terminal.process.stderr.read()


@pytest.mark.parametrize("steps", [65536, 65537, 1000003])
def test_a_step_limit_stays_exact(spinner, steps):
    with Terminal(spinner, "p.s", "--max-steps", steps, "--stats") as terminal:
        terminal.read()
        assert terminal.process.wait() == 124 and f"instructions={steps}" in terminal.screen()
