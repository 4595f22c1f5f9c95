"""How good the compiler's code is, beside that of clang's own back end."""
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

from figures import Figure, Figures, spread
from measure import COREWRIGHT, GNU, instructions, run
from workloads import GCC, SIZES, START, WORKLOADS

GOAL = 1.15
CLANG = ["clang-22", "--target=riscv32-none-elf", "-march=rv32im", "-mabi=ilp32", "-O2",
         "-nostdlibinc"]


@dataclass
class Cost:
    instructions: int
    size: int


def size_of(executable: str) -> int:
    """Of its code and constants."""
    listing = run(GNU + "size", "-A", executable).decode()
    return sum(map(int, re.findall(r"^\.(?:text|s?rodata)\S*\s+(\d+)", listing, re.M)))


def link(name: str, *inputs: str | Path) -> str:
    run(*GCC, START, *inputs, "memory.o", "-Wl,--gc-sections", "-o", f"{name}.elf")
    return f"{name}.elf"


def measure(name: str, output: str, overhead: int) -> Cost:
    executable = link(name, f"{name}.o")
    if run("qemu-riscv32", executable).decode() != output:
        raise SystemExit(f"{executable} gave a wrong result")
    return Cost(instructions(executable), size_of(executable) - overhead)


def prepare() -> int:
    """Makes the library that both sides share, and gives the size of the start-up code."""
    run(*CLANG, "-fno-builtin", "-ffunction-sections", "-c", WORKLOADS / "memory.c")
    return size_of(link("bare", "-Wl,--defsym=main=put"))


def rv32() -> Figures:
    overhead = prepare()
    counts, sizes = [], []
    for name, (_, middle, _) in SIZES.items():
        source = [f"-DROUNDS={middle.rounds}", "-c", str(WORKLOADS / f"{name}.c"), "-o"]
        run(COREWRIGHT, "build", "-t", "rv32im", *source, "ours.o")
        run(*CLANG, *source, "clang.o")
        ours, clang = (measure(side, middle.output, overhead) for side in ("ours", "clang"))
        print(f"\n{name}.c compiled for RV32IM")
        for side, cost in ("corewright", ours), ("clang", clang):
            print(f"  {side:<36}{cost.instructions:10} instructions{cost.size:7} bytes")
        counts.append(ours.instructions / clang.instructions)
        sizes.append(ours.size / clang.size)
    for what, ratios in ("executed instructions", counts), ("bytes", sizes):
        yield Figure(f"The workloads compiled for RV32IM: {what} / clang",
                     statistics.geometric_mean(ratios), spread(ratios), most=GOAL)
        yield Figure("The worst of them", max(ratios), most=GOAL)
