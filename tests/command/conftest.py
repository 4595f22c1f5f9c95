"""What the command tests share. They drive the executable that $COREWRIGHT names.

test_docs.py runs the examples in README.md and docs/, each page in an empty folder.
A page that mentions examples/ or targets/ finds a copy there.

- A block opened with "```asm file=NAME" (any language) is saved as NAME. With
  "append=NAME" it is added to that file.
- Every "```isa" block that starts with `machine` must load.
- In a "```console" block, each line after "$ " is run by the shell. The lines below it are
  its standard output and error together, where "..." stands for any text. It must succeed
  unless those lines hold "error:". A `cd` lasts to the end of the page.
- Commands that are only shown go in a "```sh" block.
"""
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
VECTORS = ROOT / "tests" / "vectors" / "abcore16"
COREWRIGHT = os.path.abspath(os.environ.get("COREWRIGHT", ROOT / "build" / "corewright"))
LONG = "COREWRIGHT_LONG" in os.environ
TIMEOUT = 600 if LONG else 60
long_only = pytest.mark.skipif(not LONG, reason="takes minutes")

# A sanitizer's finding must not look like one of our own exit statuses.
os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "exitcode=99"

TINY = """\
machine tiny
memory ram: 256 cells of 8 bits
register A: 8
register PC: 8, program counter
instruction "hlt"          = 0x00     { halt }
instruction "out"          = 0x01     { print(A) }
instruction "exit"         = 0x02     { halt(A) }
instruction "in"           = 0x03     { A = input(8) }
instruction "putc"         = 0x04     { put(A) }
instruction "lda #{n:i8}"  = 0x10, n  { A = n }
instruction "sta {a:ram}"  = 0x11, a  cycles 3 { ram[a] = A }
instruction "jmp {to:ram}" = 0x20, to { PC = to }
"""


class Folder:
    """A temporary folder, and the command run in it."""

    def __init__(self, path):
        self.path = path

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, contents):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def text(self, name):
        return (self.path / name).read_text()

    def bytes(self, name):
        return (self.path / name).read_bytes()

    def names(self):
        """Every file below the folder, hidden ones too."""
        return {str(p.relative_to(self.path)) for p in self.path.rglob("*") if not p.is_dir()}

    def run(self, *arguments, status=0, input="", **options):
        """Runs corewright and checks its exit status. The result has `stdout` and `stderr`."""
        if "stdin" not in options:
            options["input"] = input
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("timeout", TIMEOUT)
        result = subprocess.run(
            [COREWRIGHT, *map(str, arguments)], cwd=self.path, stderr=subprocess.PIPE,
            encoding="utf-8", errors="replace", **options)
        assert result.returncode == status, result.stderr + (result.stdout or "")
        return result

    def start(self, *arguments, **options):
        return subprocess.Popen([COREWRIGHT, *map(str, arguments)], cwd=self.path, **options)

    def tool(self, *arguments):
        """Runs another program, which must succeed without complaint, and gives its output."""
        result = subprocess.run(arguments, cwd=self.path, capture_output=True, timeout=TIMEOUT)
        assert (result.returncode, result.stderr) == (0, b"")
        return result.stdout


@pytest.fixture
def cw(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def tiny(cw):
    """A folder with a small CPU, and `p.s`, which prints 42."""
    cw.write("tiny.isa", TINY)
    cw.write("p.s", "start: lda #42\nout\nhlt\n")
    return cw


def read_state(text):
    """The `name=value` lines of `--state`, with numbers as numbers."""
    pairs = (line.split("=") for line in text.splitlines())
    return {name: value if name == "stop" else int(value, 0) for name, value in pairs}
