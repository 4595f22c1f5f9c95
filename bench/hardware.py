"""The generated cores: their clocks beside the original abCore16's, and their size on an iCE40."""
import re
import statistics
from pathlib import Path

from figures import Figure, Figures, spread
from measure import BENCH, COREWRIGHT, VECTORS, run, stats

PROGRAMS = sorted(VECTORS.glob("abcore16/ssl/*.ssl"))

# Revision A with the clocks of the original's core, which abcore16-fpga also has.
TIMED = """machine abcore16 extends abcore16
replace func branch(to) { jump(to); cycles += 1 }
"""


def original_timings() -> str:
    board = (BENCH.parent / "targets/abcore16-fpga.isa").read_text()
    later = r',\s*"(EI|DI|RETI|STORIB|STORB|LOADIB|LOADB|STORBFR|LOADBFR)"'
    return "".join(re.findall(r"^timing .*\n(?: .*\n)*", re.sub(later, "", board), re.M))


def clocks() -> Figures:
    Path("timed.isa").write_text(TIMED + original_timings())
    ratios: list[float] = []
    steps: dict[str, list[float]] = {"abCore16": [], "RV32IM": []}
    for program in PROGRAMS:
        run(COREWRIGHT, "build", "-t", "abcore16", program, "-o", "p.elf")
        ours = stats("p.elf", "-t", "abcore16", "--engine", "rtl")
        theirs = stats("p.elf", "-t", "timed.isa")
        risc = stats(program, "-t", "rv32im", "--engine", "rtl")
        ratios.append(ours["cycles"] / theirs["cycles"])
        for clocks, counts in zip(steps.values(), (ours, risc)):
            clocks.append(counts["cycles"] / counts["instructions"])
    yield Figure("The SSL vectors on our abCore16 core: clocks / the original's, at worst",
                 max(ratios), spread(ratios), most=0.5)
    for name, clocks in steps.items():
        yield Figure(f"Clocks an instruction on {name}", statistics.geometric_mean(clocks),
                     spread(clocks))


def place(target: str) -> tuple[float, str]:
    """Gives the clock rate in MHz and the size. The program only keeps the memories from being
    dropped."""
    run(COREWRIGHT, "rtl", target, VECTORS / "abcore16/ssl/gcd.ssl", "-o", target)
    report = run("make", "-s", "-C", target, "MHZ=12").decode()
    print(f"\n{target} on an iCE40 HX8K, with 4 KB in each memory\n{report}", end="")
    luts = int(re.findall(r"SB_LUT4 +(\d+)", Path(target, "synthesis.log").read_text())[-1])
    blocks = re.findall(r"ICESTORM_RAM: +(\d+)", report)[0]
    return float(re.findall(r"([\d.]+) MHz", report)[0]), f"{luts:,} LUTs, {blocks} block RAMs"


def on_an_fpga() -> Figures:
    yield Figure("abCore16 on an iCE40 HX8K, in MHz", *place("abcore16"), least=50)
    yield Figure("RV32IM likewise", *place("rv32im"))
