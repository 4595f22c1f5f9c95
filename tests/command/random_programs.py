"""Random programs for any machine, from what its disassembler makes of random cells."""
import random
import re
import subprocess
from collections import defaultdict

from conftest import COREWRIGHT, TIMEOUT


def write_cells(cw, name, cells):
    cw.write(name, "".join(f"{cell:X}\n" for cell in cells))


def noise(cw, target, bits, draw):
    """Texts, mnemonics and cells. Small numbers are drawn often, since some encodings have room for
    nothing else."""
    write_cells(cw, "noise.mem", (draw.getrandbits(draw.choice([3, bits, bits]))
                                  for _ in range(200)))
    listing = cw.run("disasm", "-t", target, "-f", "readmemh", "noise.mem").stdout
    return re.findall(r"^\s+(([^.\s]\S*).*?) +\S+ [0-9A-F]+  ([0-9A-F ]+)$", listing, re.M)


def attempt(cw, *arguments):
    return subprocess.run([COREWRIGHT, *map(str, arguments)], cwd=cw.path, input=b"7\n" * 999,
                          capture_output=True, timeout=TIMEOUT)


def first_to_go(cw, target, program):
    """The instruction after which the run stops or leaves the straight way, or None."""
    write_cells(cw, "random.mem", (cell for instruction in program for cell in instruction))
    trace = attempt(cw, "run", "-t", target, "-f", "readmemh", "random.mem", "--trace", "-",
                    "--max-steps", len(program), "--engine", "interp").stdout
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
        for _, mnemonic, cells in noise(cw, target, bits, draw):
            pool[mnemonic].append([int(cell, 16) for cell in cells.split()])
    program = [draw.choice(pool[mnemonic]) for mnemonic in draw.choices(sorted(pool), k=length)]
    while (index := first_to_go(cw, target, program)) is not None:
        del program[index]
    return len(program)


def write_aimed(cw, lines):
    """Each line has a label, and a `@` in it stands for that of another, by its distance."""
    cw.write("random.s", "".join(
        f"at{i}: {text.replace('@', f'at{(i + distance) % len(lines)}')}\n"
        for i, (text, distance) in enumerate(lines)))


def follow(cw, target, lines):
    """The lines that cannot be assembled, or else the one at which the run stops or gets lost; and
    the lines that jumped."""
    write_aimed(cw, lines)
    built = attempt(cw, "build", "-t", target, "random.s", "-f", "symbols", "-o", "-")
    if built.returncode:
        return {int(n) - 1 for n in re.findall(rb"random.s:(\d+):\d+: error", built.stderr)}, set()
    line_at = {int(address, 16): int(n) for n, address in
               re.findall(rb"at(\d+) *= \W?(?:0x)?([0-9A-F]+)", built.stdout)}
    trace = attempt(cw, "run", "-t", target, "random.s", "--trace", "-", "--engine", "interp",
                    "--max-steps", len(lines)).stdout
    line, jumps = 0, set()
    for address, rest in re.findall(rb"\b([0-9A-F]+)  [0-9A-F]{2}(.*)", trace):
        before, line = line, line_at.get(int(address, 16))
        if line is None or b" stop=" in rest:
            return ({before if line is None else line} - {len(lines) - 1}), jumps
        jumps |= {before} if line > before + 1 else set()
    return set(), jumps


def write_jumping_program(cw, target, bits, seed, length):
    """Leaves `random.s`, in which every last operand that can be is a label, mostly a little ahead.
    Gives how many of its lines jump over others."""
    draw = random.Random(seed)
    pool = defaultdict(list)
    for _ in range(length // 4):
        for text, mnemonic, _ in noise(cw, target, bits, draw):
            pool[mnemonic].append(re.sub(r"(?<= )(\.[+-]\d+|L_\w+|(0x|\$)\w+)$", "@", text))
    aimed = sorted(name for name, texts in pool.items() if any("@" in text for text in texts))
    names = draw.choices(sorted(pool), k=length) + draw.choices(aimed, k=length)
    draw.shuffle(names)
    lines = [(draw.choice(pool[name]), draw.choice([2, 2, 3])) for name in names]
    while True:
        culprits, jumps = follow(cw, target, lines)
        if not culprits:
            return len(jumps)
        lines = [line for i, line in enumerate(lines) if i not in culprits]
