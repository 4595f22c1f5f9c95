"""On every machine that we have, random images disassemble to source that gives the same cells."""
import random
import re

import pytest
from conftest import LONG, ROOT

SEEDS = range(30 if LONG else 2)
MOST_CELLS = 4096
DESCRIPTIONS = sorted(path for folder in ("targets", "examples", "starter", "tests/machines")
                      for path in (ROOT / folder).rglob("*.isa")
                      if re.search("^machine ", path.read_text(), re.M))


def code_memory(cw, description):
    """The number of cells and their width, from a program's map."""
    cw.write("one.s", ".cell 0\n")
    report = cw.run("build", description, "one.s", "-f", "map", "-o", "-").stdout
    return map(int, re.search(r"(\d+) cells of (\d+) bit", report).groups())


def random_cells(generator, count, bits):
    """Few even draws would be instructions on a sparse machine, so many are small or extreme."""
    kinds = [lambda: generator.getrandbits(bits)] * 4 + [
        lambda: generator.getrandbits(min(bits, 3)),
        lambda: generator.getrandbits(bits) & generator.getrandbits(bits),
        lambda: generator.choice([0, 0, (1 << bits) - 1])]
    return [generator.choice(kinds)() for _ in range(count)]


@pytest.mark.parametrize("description", DESCRIPTIONS, ids=lambda path: path.stem)
def test_random_images(cw, description):
    size, bits = code_memory(cw, description)
    count = min(size, MOST_CELLS)
    instructions = 0
    for seed in SEEDS:
        # Every other image lies at the top of memory, where relative addresses wrap.
        start = (size - count) * (seed % 2)
        cells = random_cells(random.Random(seed), count, bits)
        cw.write("a.mem", f"@{start:x}\n" + "".join(f"{cell:x}\n" for cell in cells))
        cw.run("disasm", description, "a.mem", "--range", "0..", "-o", "a.s")
        text = cw.run("build", description, "a.s", "-f", "readmemh", "--range", f"{start}..",
                      "-o", "-").stdout
        assert [int(word, 16) for word in text.split()] == cells, f"seed {seed}"
        instructions += len(re.findall(r"^\s+[^.\s]", cw.text("a.s"), re.M))
    assert instructions > 0
