"""JavaVerilog: the generated C against C that was written directly, and the compiler's own time."""
import re
import statistics
from pathlib import Path

from figures import Figure, Figures, spread
from measure import BENCH, COREWRIGHT, VECTORS, Entrant, race, run

CORES = VECTORS / "javaverilog"
ROUNDS = 5


def translation(core: str) -> list[str | Path]:
    sizes = re.findall(r"^new=(.*)", (CORES / core / "params.txt").read_text(), re.M)
    return [COREWRIGHT, "jv", CORES / core / f"{core}.jv", *(f"--new={n}" for n in sizes)]


def nanoseconds() -> list[float]:
    """The baseline's FIR and CRC, then ours. Each of our programs checks its own output."""
    output = run("./baseline", "time") + run("./Fir16") + run("./CrcCheck")
    return [float(number) for number in re.findall(rb"([\d.]+) ns", output)]


def against_the_baseline() -> Figures:
    for flags, fir_goal in (["-O2"], 3), (["-O3"], 1), (["-O3", "-march=native"], 1):
        run("gcc", *flags, CORES / "baseline" / "baseline.c", "-o", "baseline")
        for core, choice in ("Fir16", "-DFIR"), ("CrcCheck", "-DCRC"):
            run(*translation(core))
            run("gcc", *flags, choice, "-I.", BENCH / "jv-time.c", f"{core}.c", "-lm", "-o", core)
        times = [statistics.median(each) for each in zip(*(nanoseconds() for _ in range(ROUNDS)))]
        for core, theirs, ours, goal in zip(("Fir16", "CrcCheck"), times, times[2:], (fir_goal, 1)):
            yield Figure(f"The C of `{core}` at `{' '.join(flags)}`: speed / the baseline",
                         theirs / ours, f"{ours:.2f} and {theirs:.2f} ns a sample", least=goal)


def compile_time() -> Figures:
    shares = []
    for core in sorted(path.parent.name for path in CORES.glob("*/params.txt")):
        ours, gcc = race(f"Compiling {core}", [
            Entrant("corewright jv, to all its files", translation(core),
                    lambda _: Path(f"{core}.sv").exists()),
            Entrant("gcc -O2 -c, on that C", ["gcc", "-O2", "-c", f"{core}.c"],
                    lambda _: Path(f"{core}.o").exists()),
        ], ROUNDS)
        shares.append(ours.seconds / gcc.seconds)
    yield Figure("A core to all its files: time / gcc on its C, at worst", max(shares),
                 spread(shares), most=0.1)
