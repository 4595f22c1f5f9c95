"""What `cmake --install` leaves works by itself, also after it is moved."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import COREWRIGHT, ROOT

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


@pytest.mark.skipif("COREWRIGHT_LONG" not in os.environ, reason="Verilator builds slowly")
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


@pytest.mark.parametrize("typed, offered", [
    ("di", "disasm"), ("vm ch", "check"), ("run --max", "--max-steps"), ("build -f sr", "srec"),
    ("vm build --line", "--line-ends"), ("run -t eclair-", "eclair-errata"),
])
def test_completion_in_bash(prefix, typed, offered):
    script = (f". share/bash-completion/completions/corewright; COMP_WORDS=(corewright {typed}); "
              f'COMP_CWORD={len(typed.split())}; _corewright; echo "${{COMPREPLY[@]}}"')
    assert shell(prefix, prefix, script) == offered + "\n"
