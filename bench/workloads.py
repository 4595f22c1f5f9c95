"""The C programs of workloads/, and their sizes."""
import shutil
from dataclasses import dataclass

from measure import BENCH, GNU, run

WORKLOADS = BENCH / "workloads"
START = WORKLOADS / "start-rv32.s"
GCC = [GNU + "gcc", "-march=rv32im", "-mabi=ilp32", "-O2", "-ffreestanding", "-nostdlib",
       "-Wl,--no-warn-rwx-segments"]


@dataclass
class Size:
    rounds: str
    output: str


def sizes_of_workloads() -> dict[str, list[Size]]:
    """Each has a small, a middle and a large size."""
    sizes: dict[str, list[Size]] = {}
    for line in (WORKLOADS / "expected.txt").read_text().splitlines()[1:]:
        name, rounds, checksum, *_ = line.split()
        sizes.setdefault(name, []).append(Size(rounds, checksum + "\n"))
    return sizes


SIZES = sizes_of_workloads()
EMPTY = SIZES.pop("empty")[0]


def compile_for_rv32(name: str, size: Size) -> str:
    run(*GCC, f"-DROUNDS={size.rounds}", START, WORKLOADS / f"{name}.c", "-o", f"{name}.elf")
    return f"{name}.elf"


def copy_for_cl65(name: str) -> list[str]:
    """Gives the sources of a workload. cl65 leaves its objects beside them."""
    shutil.copytree(WORKLOADS, "c", dirs_exist_ok=True)
    return [f"c/{name}.c", "c/put-stdio.c"]
