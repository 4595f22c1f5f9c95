"""How good the compiler's code for the 6502 is, beside cc65's. sim65 counts the cycles of both."""
import statistics
from dataclasses import dataclass
from pathlib import Path

from figures import Figure, Figures, spread
from measure import COREWRIGHT, run
from workloads import SIZES, Size, copy_for_cl65


@dataclass
class Cost:
    cycles: int
    size: int


def measure(name: str, size: Size, *compiler: str | Path) -> Cost:
    run(*compiler, f"-DROUNDS={size.rounds}", *copy_for_cl65(name), "-o", "a.sim65")
    checksum, cycles, _ = run("sim65", "-c", "a.sim65").decode().split()
    if checksum != size.output.strip():
        raise SystemExit(f"{name}.c gave a wrong result from {compiler[0]}")
    return Cost(int(cycles), Path("a.sim65").stat().st_size)


def against_cc65() -> Figures:
    cycles, sizes = [], []
    for name, (_, middle, _) in SIZES.items():
        fast, small = (measure(name, middle, COREWRIGHT, "build", "-t", "6502", level)
                       for level in ("-O2", "-Os"))
        theirs = measure(name, middle, "cl65", "-t", "sim6502", "-Oirs")
        print(f"\n{name}.c compiled for the 6502")
        for side, cost in ("corewright", fast), ("corewright -Os", small), ("cl65", theirs):
            print(f"  {side:<36}{cost.cycles:10} cycles{cost.size:7} bytes")
        cycles.append(fast.cycles / theirs.cycles)
        sizes.append(small.size / theirs.size)
    yield Figure("The workloads compiled for the 6502: cycles / cl65",
                 statistics.geometric_mean(cycles), spread(cycles), most=0.5)
    yield Figure("Bytes at `-Os` / cl65, at worst", max(sizes), spread(sizes), most=1)
