"""The simulator's benchmarks. Each yields whether its goals are met."""
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import (BENCH, COREWRIGHT, GNU, Command, Entrant, Result, at_least, at_most, prints,
                     race, run)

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


def race_qemu(title: str, file: str, output: str, rounds: int) -> list[Result]:
    return race(title, [Entrant("corewright", [COREWRIGHT, "run", file], prints(output)),
                        Entrant("qemu-riscv32", ["qemu-riscv32", file], prints(output))], rounds)


def rv32() -> Iterator[bool]:
    ratios = []
    for name, (_, _, large) in SIZES.items():
        file = compile_for_rv32(name, large)
        ours, qemu = race_qemu(f"{name}.c on RV32IM", file, large.output, rounds=1)
        ratios.append(qemu.seconds / ours.seconds)
        yield at_least("QEMU's time / ours", ratios[-1], 1.2)
    print("\nAll workloads on RV32IM")
    yield at_least("QEMU's time / ours, geometric mean", statistics.geometric_mean(ratios), 2)


def mos6502() -> Iterator[bool]:
    shutil.copytree(WORKLOADS, "c", dirs_exist_ok=True)  # cl65 leaves objects beside its sources
    translated, interpreted = [], []
    for name, (_, middle, _) in SIZES.items():
        run("cl65", "-t", "sim6502", "-Oirs", f"-DROUNDS={middle.rounds}", f"c/{name}.c",
            "c/put-stdio.c", "-o", "a.prg")
        ours: Command = [COREWRIGHT, "run", "a.prg"]
        jit, interp, sim65 = race(f"{name}.c on the 6502", [
            Entrant("corewright", ours, prints(middle.output)),
            Entrant("corewright --engine interp", [*ours, "--engine", "interp"],
                    prints(middle.output)),
            Entrant("sim65", ["sim65", "a.prg"], prints(middle.output)),
        ], rounds=1)
        translated.append(sim65.seconds / jit.seconds)
        interpreted.append(sim65.seconds / interp.seconds)
    print("\nAll workloads on the 6502, geometric means")
    yield at_least("sim65's time / ours", statistics.geometric_mean(translated), 20)
    yield at_least("sim65's time / our interpreter's", statistics.geometric_mean(interpreted), 1)


def link_many_copies(names: list[str], copies: int) -> str:
    """A program that calls `main` in each of many private copies of some workloads."""
    for name in names:
        Path("copy.c").write_text(
            f'#include "{name}.c"\n'
            'int (*const entry)(void) __attribute__((section("entries"))) = main;\n')
        run(*GCC, "-I", WORKLOADS, "-c", "copy.c", "-o", f"{name}.o")
        run(GNU + "objcopy", "-L", "main", "-L", "entry", f"{name}.o")
    Path("all.c").write_text("""
extern int (*const __start_entries[])(void), (*const __stop_entries[])(void);
int main(void) {
    for (int (*const *entry)(void) = __start_entries; entry < __stop_entries; entry++)
        (*entry)();
    return 0;
}
""")
    run(*GCC, START, "all.c", *[f"{name}.o" for name in names] * copies, "-o", "large.elf")
    return "large.elf"


def brief() -> Iterator[bool]:
    names, copies = ["sieve", "hash", "sort", "calls", "interp"], 70
    for title, file, output, rounds in [
        ("empty.c on RV32IM", compile_for_rv32("empty", EMPTY), EMPTY.output, 50),
        ("A large program that runs briefly", link_many_copies(names, copies),
         "".join(SIZES[name][0].output for name in names) * copies, 7),
    ]:
        ours, qemu = race_qemu(title, file, output, rounds)
        yield at_least("QEMU's time / ours", qemu.seconds / ours.seconds, 2)
        yield at_most("our memory / QEMU's", ours.megabytes / qemu.megabytes, 1)


def final_total() -> int:
    """What each program in rates/ works out."""
    state = total = 0
    for _ in range(50_000):
        state += 0x779
        total = (total ^ state) + (state << 3)
        total = (total if state << 3 & 0x1F8 else 2 * total) & 0xFFFF
    return total


def final_state(target: str) -> dict[str, str]:
    return dict(line.split("=") for line in Path(f"{target}.state").read_text().splitlines())


def rate_entrant(target: str, register: str) -> Entrant:
    return Entrant(target, [COREWRIGHT, "run", "-t", target, BENCH / "rates" / f"{target}.s",
                            "-D", "ROUNDS=600", "--state", f"{target}.state"],
                   lambda _: int(final_state(target)[register], 0) == final_total())


def rates() -> Iterator[bool]:
    registers = {"rv32im": "x11", "ember": "r2", "abcore16": "R2", "eclair": "b"}
    results = race("One loop in four assembly languages",
                   [rate_entrant(*pair) for pair in registers.items()], rounds=3)
    rate = {result.name: int(final_state(result.name)["instructions"]) / result.seconds
            for result in results}
    for target in registers:
        print(f"  {target:<36}{rate[target] / 1e6:10.0f} million instructions/s")
    for target, goal in ("ember", 0.5), ("abcore16", 0.5), ("eclair", 0.25):
        yield at_least(f"rate of {target} / of rv32im", rate[target] / rate["rv32im"], goal)
