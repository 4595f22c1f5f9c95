"""How good the compiler's code is, beside that of clang's own back end."""
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import COREWRIGHT, GNU, at_most, run
from simulate import GCC, SIZES, START, WORKLOADS

GOAL = 1.15
CLANG = ["clang-22", "--target=riscv32-none-elf", "-march=rv32im", "-mabi=ilp32", "-O2",
         "-nostdlibinc"]


@dataclass
class Figures:
    instructions: int
    size: int


def size_of(executable: str) -> int:
    """Of its code and constants."""
    listing = run(GNU + "size", "-A", executable).decode()
    return sum(map(int, re.findall(r"^\.(?:text|s?rodata)\S*\s+(\d+)", listing, re.M)))


def link(name: str, *inputs: str | Path) -> str:
    run(*GCC, START, *inputs, "memory.o", "-Wl,--gc-sections", "-o", f"{name}.elf")
    return f"{name}.elf"


def measure(name: str, output: str, overhead: int) -> Figures:
    executable = link(name, f"{name}.o")
    if run("qemu-riscv32", executable).decode() != output:
        raise SystemExit(f"{executable} gave a wrong result")
    run(COREWRIGHT, "run", executable, "--state", "state")
    count = re.findall(r"^instructions=(\d+)", Path("state").read_text(), re.M)[0]
    return Figures(int(count), size_of(executable) - overhead)


def prepare() -> int:
    """Makes the library that both sides share, and gives the size of the start-up code."""
    run(*CLANG, "-fno-builtin", "-ffunction-sections", "-c", WORKLOADS / "memory.c")
    return size_of(link("bare", "-Wl,--defsym=main=put"))


def rv32() -> Iterator[bool]:
    overhead = prepare()
    counts, sizes = [], []
    for name, (_, middle, _) in SIZES.items():
        source = [f"-DROUNDS={middle.rounds}", "-c", str(WORKLOADS / f"{name}.c"), "-o"]
        run(COREWRIGHT, "build", "-t", "rv32im", *source, "ours.o")
        run(*CLANG, *source, "clang.o")
        ours, clang = (measure(side, middle.output, overhead) for side in ("ours", "clang"))
        print(f"\n{name}.c compiled for RV32IM")
        for side, figures in ("corewright", ours), ("clang", clang):
            print(f"  {side:<36}{figures.instructions:10} instructions{figures.size:7} bytes")
        counts.append(ours.instructions / clang.instructions)
        sizes.append(ours.size / clang.size)
        yield at_most("our instructions / clang's", counts[-1], GOAL)
        yield at_most("our bytes / clang's", sizes[-1], GOAL)
    print("\nAll workloads compiled for RV32IM")
    yield at_most("instructions, geometric mean", statistics.geometric_mean(counts), GOAL)
    yield at_most("bytes, geometric mean", statistics.geometric_mean(sizes), GOAL)
