"""The C of runtime/, compiled for the host and judged by its processor and C library."""
import pytest

import runtime_index
from conftest import LONG, ROOT


@pytest.mark.parametrize("check, rounds", [
    ("floats", 300_000), ("floats -DDOUBLE", 300_000), ("helpers", 100_000), ("formats", 10_000),
    ("scans", 50_000), ("reals", 2_000)])
def test_agrees_with_the_host(cw, check, rounds):
    name, *options = check.split()
    cw.tool("gcc", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", *options,
            f"-DROUNDS={rounds * (50 if LONG else 1)}", "-I", ROOT / "runtime",
            ROOT / "tests" / "runtime" / f"check_{name}.c", "-lm", "-o", "check")
    assert cw.tool("./check") == b""


def test_the_index_lists_what_the_members_define():
    lines = (ROOT / "runtime" / "members.txt").read_text().splitlines(keepends=True)
    own = [line for line in lines if line.startswith("runtime/")]
    assert own == list(runtime_index.index_lines(runtime_index.own_members()))
    if LONG:
        assert "".join(lines) == runtime_index.index_text()
