"""The generated cores: their clocks beside the original abCore16's, and their size on an iCE40."""
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import BENCH, COREWRIGHT, at_least, at_most, run

PROGRAMS = sorted((BENCH.parent / "tests/vectors/abcore16/ssl").glob("*.ssl"))

# Revision A with the clocks of the original's core, which abcore16-fpga also has.
TIMED = """machine abcore16 extends abcore16
replace func branch(to) { jump(to); cycles += 1 }
"""


def original_timings() -> str:
    board = (BENCH.parent / "targets/abcore16-fpga.isa").read_text()
    later = r',\s*"(EI|DI|RETI|STORIB|STORB|LOADIB|LOADB|STORBFR|LOADBFR)"'
    return "".join(re.findall(r"^timing .*\n(?: .*\n)*", re.sub(later, "", board), re.M))


def stats(*arguments: str | Path) -> dict[str, int]:
    report = subprocess.run([COREWRIGHT, "run", "--stats", *arguments], check=True, text=True,
                            capture_output=True, stdin=subprocess.DEVNULL).stderr
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", report)}


def clocks() -> Iterator[bool]:
    Path("timed.isa").write_text(TIMED + original_timings())
    print("\nClocks of the SSL vectors: instructions, our core, the original's; RV32IM's a step")
    ratios = []
    for program in PROGRAMS:
        run(COREWRIGHT, "build", "-t", "abcore16", program, "-o", "p.elf")
        ours = stats("p.elf", "-t", "abcore16", "--engine", "rtl")
        theirs = stats("p.elf", "-t", "timed.isa")
        risc = stats(program, "-t", "rv32im", "--engine", "rtl")
        ratios.append(ours["cycles"] / theirs["cycles"])
        print(f"  {program.stem:<16}{ours['instructions']:8}{ours['cycles']:9}{theirs['cycles']:9}"
              f"{ratios[-1]:7.2f}{risc['cycles'] / risc['instructions']:7.2f}")
    yield at_most("our clocks / the original's, at worst", max(ratios), 0.5)


def place(target: str) -> float:
    """Gives the clock rate in MHz. The program only keeps the memories from being dropped."""
    run(COREWRIGHT, "rtl", target, PROGRAMS[0], "-o", target)
    report = run("make", "-s", "-C", target, "MHZ=12").decode()
    print(f"\n{target} on an iCE40 HX8K, with 4 KB in each memory\n{report}", end="")
    return float(re.findall(r"([\d.]+) MHz", report)[0])


def on_an_fpga() -> Iterator[bool]:
    yield at_least("MHz", place("abcore16"), 50)
    place("rv32im")
