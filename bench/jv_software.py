"""JavaVerilog: the generated C against C that was written directly, and the compiler's own time."""
import re
import statistics
from collections.abc import Iterator
from pathlib import Path

from measure import BENCH, COREWRIGHT, Entrant, at_least, at_most, race, run

VECTORS = BENCH.parent / "tests" / "vectors" / "javaverilog"
ROUNDS = 5


def translation(core: str) -> list[str | Path]:
    sizes = re.findall(r"^new=(.*)", (VECTORS / core / "params.txt").read_text(), re.M)
    return [COREWRIGHT, "jv", VECTORS / core / f"{core}.jv", *(f"--new={n}" for n in sizes)]


def nanoseconds() -> list[float]:
    """The baseline's FIR and CRC, then ours. Each of our programs checks its own output."""
    output = run("./baseline", "time") + run("./Fir16") + run("./CrcCheck")
    return [float(number) for number in re.findall(rb"([\d.]+) ns", output)]


def against_the_baseline() -> Iterator[bool]:
    for flags, fir_goal in (["-O2"], 3), (["-O3"], 1), (["-O3", "-march=native"], 1):
        run("gcc", *flags, VECTORS / "baseline" / "baseline.c", "-o", "baseline")
        for core, choice in ("Fir16", "-DFIR"), ("CrcCheck", "-DCRC"):
            run(*translation(core))
            run("gcc", *flags, choice, "-I.", BENCH / "jv-time.c", f"{core}.c", "-lm", "-o", core)
        times = [statistics.median(each) for each in zip(*(nanoseconds() for _ in range(ROUNDS)))]
        print(f"\nGenerated C at {' '.join(flags)}, in ns a sample\n  {'':<24}baseline      ours")
        for i, (name, goal) in enumerate([("FIR", fir_goal), ("CRC", 1)]):
            print(f"  {name:<24}{times[i]:8.2f}{times[i + 2]:10.2f}")
            yield at_least("the baseline's time / ours", times[i] / times[i + 2], goal)


def compile_time() -> Iterator[bool]:
    for core in sorted(path.parent.name for path in VECTORS.glob("*/params.txt")):
        ours, gcc = race(f"Compiling {core}", [
            Entrant("corewright jv, to all its files", translation(core),
                    lambda _: Path(f"{core}.sv").exists()),
            Entrant("gcc -O2 -c, on that C", ["gcc", "-O2", "-c", f"{core}.c"],
                    lambda _: Path(f"{core}.o").exists()),
        ], ROUNDS)
        yield at_most("our time / gcc's", ours.seconds / gcc.seconds, 0.1)
