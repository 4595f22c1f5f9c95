"""Random programs for any machine, from what its disassembler makes of random cells."""
import random
import re
import subprocess
from collections import defaultdict

from conftest import COREWRIGHT, TIMEOUT


def write_cells(cw, name, cells):
    cw.write(name, "".join(f"{cell:X}\n" for cell in cells))


def instructions_by_mnemonic(cw, target, bits, draw):
    """Small numbers are drawn often, since some encodings have room for nothing else."""
    write_cells(cw, "noise.mem", (draw.getrandbits(draw.choice([3, bits, bits]))
                                  for _ in range(200)))
    listing = cw.run("disasm", "-t", target, "-f", "readmemh", "noise.mem").stdout
    found = defaultdict(list)
    for mnemonic, cells in re.findall(r"^\s+([^.\s]\S*).*  ([0-9A-F ]+)$", listing, re.M):
        found[mnemonic].append([int(cell, 16) for cell in cells.split()])
    return found


def first_to_go(cw, target, program):
    """The instruction after which the run stops or leaves the straight way, or None."""
    write_cells(cw, "random.mem", (cell for instruction in program for cell in instruction))
    trace = subprocess.run(
        [COREWRIGHT, "run", "-t", target, "-f", "readmemh", "random.mem", "--trace", "-",
         "--max-steps", str(len(program)), "--engine", "interp"],
        cwd=cw.path, input=b"7\n" * 999, capture_output=True, timeout=TIMEOUT).stdout
    steps = re.findall(rb"\b([0-9A-F]+)  [0-9A-F]{2}.*", trace)
    lines = [line for line in trace.splitlines() if re.search(rb"[0-9A-F]  [0-9A-F]{2}", line)]
    for index, line in enumerate(lines[:len(program) - 1]):
        if b" caught=interrupt" in line:  # which is no instruction's doing
            return None
        if re.search(rb" (stop|pc|caught)=", line, re.I):
            return index
    return None if len(steps) >= len(program) - 1 else max(len(steps) - 1, 0)


def write_random_program(cw, target, bits, seed, length):
    """Leaves `random.mem`, which runs straight until any interrupt, and gives its length."""
    draw = random.Random(seed)
    pool = defaultdict(list)
    for _ in range(length // 2):
        for mnemonic, found in instructions_by_mnemonic(cw, target, bits, draw).items():
            pool[mnemonic] += found
    program = [draw.choice(pool[mnemonic]) for mnemonic in draw.choices(sorted(pool), k=length)]
    while (index := first_to_go(cw, target, program)) is not None:
        del program[index]
    return len(program)
