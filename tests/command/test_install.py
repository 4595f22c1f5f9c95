"""What `cmake --install` leaves works by itself, also after it is moved."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import COREWRIGHT, LONG, ROOT

BUILD = Path(COREWRIGHT).parent
IS_SANITIZED = "COREWRIGHT_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()
LINK_FLAGS = "-fsanitize=address,undefined" if IS_SANITIZED else ""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "first"], check=True,
                   capture_output=True)
    return (folder / "first").rename(folder / "moved")


def shell(prefix, folder, script, status=0):
    settings = next(prefix.rglob("corewright.pc")).parent
    result = subprocess.run(
        ["bash", "-c", script], cwd=folder, text=True, capture_output=True, timeout=300,
        env=os.environ | {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "LDFLAGS": LINK_FLAGS,
                          "PKG_CONFIG_PATH": settings, "LD_LIBRARY_PATH": settings.parent})
    assert result.returncode == status, result.stderr
    return result.stdout


def test_the_command_runs_ssl_and_c(prefix):
    examples = prefix / "share" / "doc" / "corewright" / "examples"
    assert shell(prefix, examples, "corewright run ssl/primes.ssl").startswith("2\n3\n5\n")
    assert "32 bits" in shell(prefix, examples, "corewright run -t ember c/hello.c")


def test_the_library_shows_only_its_header(prefix):
    header = (prefix / "include" / "corewright" / "corewright.h").read_text()
    listing = shell(prefix, prefix, "nm -D --defined-only $(find . -name libcorewright.so)")
    shown = {name for name in re.findall(r" T (\w+)", listing) if not name.startswith("_")}
    assert shown == set(re.findall(r"\b(cw_\w+)\(", header))


def test_the_example_of_the_manual(prefix, tmp_path):
    page = (ROOT / "docs" / "library.md").read_text()
    (tmp_path / "lamps.c").write_text(re.search(r"```c\n(.*?)```", page, re.S)[1])
    command = re.search(r"```sh\n(.*)\n```", page)[1]
    assert shell(prefix, tmp_path, f"{command} $LDFLAGS && ./a.out") == "lamps: 2A\nX is 42\n"


@pytest.mark.skipif(not LONG, reason="Verilator builds slowly")
def test_the_golden_model(prefix, tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "golden", tmp_path / "golden")
    assert shell(prefix, folder, "make -s") == "50 instructions agree\n"
    found = shell(prefix, folder, "make -s FAULTY=1", 2)
    assert found == "instruction 23 differs: `add #0x10` at 0x02\n"


def test_the_man_page_has_every_command_and_option(prefix):
    page = (prefix / "share" / "man" / "man1" / "corewright.1").read_text().replace("\\-", "-")
    commands = re.findall(r"^  (\w+(?: \w+)?)  ", shell(prefix, prefix, "corewright --help"), re.M)
    assert "run" in commands
    for command in commands:
        section = page.split(f".SS {command}\n")[1].split("\n.S")[0]
        options = re.findall(r"--[\w-]+", shell(prefix, prefix, f"corewright {command} --help"))
        assert set(options) <= set(re.findall(r"--[\w-]+", section)), command


COMPLETIONS = [
    ("di", "disasm"), ("vm ch", "check"), ("run --max", "--max-steps"), ("build -f sr", "srec"),
    ("vm build --line", "--line-ends"), ("run -t eclair-", "eclair-errata"),
    ("run -t min", "mine.isa"), ("run --engine ic", "icarus"), ("run --engine=ic", "icarus"),
    ("jv run --par", "--params"), ("jv Fi", "Fir.jv"),
]

# Types a line and a tab at a real prompt. The function that the line then calls shows the result.
AT_A_ZSH_PROMPT = """
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=($1 \\$fpath); bindkey -e; autoload compinit; compinit -u -D"
zpty -w shell 'show() { print "<<${@[-1]#*=}>>" }'
shift
for typed; do
    zpty -w shell "corewright $typed"$'\\t\\C-a'"show "
    zpty -r shell line $'*<<[^$]*>>\\r\\n' && print -r -- "${${line##*<<}%>>*}"
done
"""


@pytest.fixture
def project(cw):
    cw.write("mine.isa", "")
    cw.write("Fir.jv", "")
    return cw


def test_completion_in_zsh(prefix, project):
    project.write("type.zsh", AT_A_ZSH_PROMPT)
    lines = " ".join(f"'{typed}'" for typed, _ in COMPLETIONS)
    functions = prefix / "share/zsh/site-functions"
    shown = shell(prefix, project.path, f"zsh -f type.zsh {functions} {lines}")
    assert shown.split() == [offered for _, offered in COMPLETIONS]


@pytest.mark.parametrize("typed, offered", COMPLETIONS)
def test_completion_in_bash(prefix, project, typed, offered):
    words = typed.replace("=", " = ")
    script = (f". {prefix}/share/bash-completion/completions/corewright; "
              f"COMP_WORDS=(corewright {words}); COMP_CWORD={len(words.split())}; "
              '_corewright; echo "${COMPREPLY[@]}"')
    assert shell(prefix, project.path, script) == offered + "\n"
