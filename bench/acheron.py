"""The Acheron kit against the 2019 runtime with its defects repaired, in 6502 cycles."""
import csv
import random
import statistics
import subprocess
from pathlib import Path

from figures import Figure, Figures, spread
from measure import COREWRIGHT, VECTORS, run

ACHERON = VECTORS / "acheron"
GOALS = {"interpret": 1.2, "specialize": 1.8, "native": 5.0}
PAIRS = 200


def table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((ACHERON / name).read_text().splitlines(), delimiter="\t"))


def stats(source: Path, expected: bytes, *options: str) -> dict[str, int]:
    """What `--stats` reports, once the results are checked."""
    done = subprocess.run([COREWRIGHT, "run", "-t", "acheron", source, *options, "--stats",
                           "--dump", f"0x400:{len(expected)}"], check=True, capture_output=True)
    if bytes.fromhex(done.stdout.decode()) != expected:
        raise SystemExit(f"{source.name} gave a wrong result with {' '.join(options)}")
    return {name: int(value)
            for name, value in (line.split("=") for line in done.stderr.decode().split())}


def benchmarks(*options: str) -> list[tuple[float, int]]:
    """For each, its speed against the original and its runtime's size. Our start-up counts."""
    print(f"\nAcheron with {' '.join(options)}")
    results = []
    for row in table("figures.tsv"):
        if row["kind"] == "bench":
            expected = bytes.fromhex((ACHERON / f"{row['name']}.expect").read_text())
            ours = stats(ACHERON / f"{row['name']}.s", expected, *options)
            results.append((int(row["cycles_6502"]) / ours["cycles"], ours["runtime_bytes"]))
            print(f"  {row['name']:<12}{ours['cycles']:>10,} cycles{results[-1][0]:7.2f} times"
                  f"{ours['runtime_bytes']:>7} bytes of runtime")
    return results


def operation_cycles(mnemonic: str) -> float:
    """The mean over random operands, less that of a program with `noop` in its place."""
    draw = random.Random(1)
    cycles = {}
    operands = [(draw.randrange(65536), draw.randrange(1, 1 << draw.randint(1, 16)),
                 draw.randrange(65536)) for _ in range(PAIRS)]
    for line in f"{mnemonic} r2", "noop":
        source, total = "start: grow 4\n", 0
        for p, a, high in operands:
            high %= a
            source += f"with r2\nsetp {a}\nwith r1\nsetp {high}\nwith r0\nsetp {p}\n{line}\n"
            source += "with r3\nxorr r0\nxorr r1\n"
            whole = {"mul": p * a, "mac": p * a + high, "div": p // a + (p % a << 16),
                     "ldiv": (high << 16 | p) // a + ((high << 16 | p) % a << 16)}[mnemonic]
            total ^= p ^ high if line == "noop" else whole & 0xFFFF ^ whole >> 16
        Path("operation.s").write_text(source + "stma $400\nnative\nrts\n")
        cycles[line] = stats(Path("operation.s"), total.to_bytes(2, "little"),
                             "--on-host=interpret")["cycles"]
    noop = 22  # a bare dispatch
    return (cycles[f"{mnemonic} r2"] - cycles["noop"]) / PAIRS + noop


def against_the_original() -> Figures:
    for mode, goal in GOALS.items():
        ratios = [ratio for ratio, _ in benchmarks(f"--on-host={mode}")]
        yield Figure(f"`{mode}`: speed / the repaired 2019 runtime",
                     statistics.geometric_mean(ratios), spread(ratios), least=goal)
    for row in table("opcodes.tsv"):
        if row["name"] in ("mul", "mac", "div", "ldiv"):
            middle = statistics.mean(map(int, row["cycles_6502"].split("-")))
            ours = operation_cycles(row["name"])
            yield Figure(f"`{row['name']}`: speed / the middle of that one's range", middle / ours,
                         f"{ours:,.0f} and {middle:,.0f} cycles", least=1.5)
    ratios = [ratio for ratio, _ in benchmarks("--on-host=interpret", "-Os")]
    run(COREWRIGHT, "vm", "build", "acheron", "-Os", "-f", "raw", "-o", "kit")
    yield Figure("Bytes of the whole runtime at `-Os`", Path("kit/acheron.bin").stat().st_size,
                 f"at {statistics.geometric_mean(ratios):.2f} of that one's speed", most=2064)
    sizes = [float(size) for _, size in benchmarks("--on-host=specialize", "-Os")]
    yield Figure("The same when specialised, at worst", max(sizes), spread(sizes), most=1023)
