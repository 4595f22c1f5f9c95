"""How good the compiler's code for the 6502 is, beside cc65's. sim65 counts the cycles of both."""
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import COREWRIGHT, at_most, run
from simulate import SIZES, WORKLOADS, Size


@dataclass
class Figures:
    cycles: int
    size: int


def measure(name: str, size: Size, *compiler: str | Path) -> Figures:
    run(*compiler, f"-DROUNDS={size.rounds}", f"c/{name}.c", "c/put-stdio.c", "-o", "a.sim65")
    checksum, cycles, _ = run("sim65", "-c", "a.sim65").decode().split()
    if checksum != size.output.strip():
        raise SystemExit(f"{name}.c gave a wrong result from {compiler[0]}")
    return Figures(int(cycles), Path("a.sim65").stat().st_size)


def against_cc65() -> Iterator[bool]:
    shutil.copytree(WORKLOADS, "c", dirs_exist_ok=True)  # cl65 leaves objects beside its sources
    cycles, sizes = [], []
    for name, (_, middle, _) in SIZES.items():
        fast, small = (measure(name, middle, COREWRIGHT, "build", "-t", "6502", level)
                       for level in ("-O2", "-Os"))
        theirs = measure(name, middle, "cl65", "-t", "sim6502", "-Oirs")
        print(f"\n{name}.c compiled for the 6502")
        for side, figures in ("corewright", fast), ("corewright -Os", small), ("cl65", theirs):
            print(f"  {side:<36}{figures.cycles:10} cycles{figures.size:7} bytes")
        cycles.append(fast.cycles / theirs.cycles)
        sizes.append(small.size / theirs.size)
    print("\nAll workloads compiled for the 6502")
    yield at_most("our cycles / cl65's, geometric mean", statistics.geometric_mean(cycles), 0.5)
    yield at_most("our bytes at -Os / cl65's, at worst", max(sizes), 1)
