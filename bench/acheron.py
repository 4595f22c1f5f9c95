"""The Acheron kit against the 2019 runtime with its defects repaired, in 6502 cycles."""
import csv
import math
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import BENCH, COREWRIGHT, at_least, at_most, run

VECTORS = BENCH.parent / "tests/vectors/acheron"
GOALS = {"interpret": 1.2, "specialize": 1.8, "native": 5.0}
PAIRS = 200


def table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((VECTORS / name).read_text().splitlines(), delimiter="\t"))


def figures(source: Path, expected: bytes, *options: str) -> dict[str, int]:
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
            expected = bytes.fromhex((VECTORS / f"{row['name']}.expect").read_text())
            ours = figures(VECTORS / f"{row['name']}.s", expected, *options)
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
        cycles[line] = figures(Path("operation.s"), total.to_bytes(2, "little"),
                               "--on-host=interpret")["cycles"]
    noop = 22  # a bare dispatch
    return (cycles[f"{mnemonic} r2"] - cycles["noop"]) / PAIRS + noop


def against_the_original() -> Iterator[bool]:
    for mode, goal in GOALS.items():
        ratios = [ratio for ratio, _ in benchmarks(f"--on-host={mode}")]
        yield at_least("its cycles / ours, geometric mean",
                       math.prod(ratios) ** (1 / len(ratios)), goal)
    yield at_most("the largest runtime",
                  max(size for _, size in benchmarks("--on-host=specialize", "-Os")), 1023)
    print("\nAcheron's whole runtime, with -Os")
    run(COREWRIGHT, "vm", "build", "acheron", "-Os", "-f", "raw", "-o", "kit")
    yield at_most("bytes", Path("kit/acheron.bin").stat().st_size, 2064)

    print("\nMultiplication and division, against the middle of the original's range")
    for row in table("opcodes.tsv"):
        if row["name"] in ("mul", "mac", "div", "ldiv"):
            least, most = map(int, row["cycles_6502"].split("-"))
            ours = operation_cycles(row["name"])
            yield at_least(f"{row['name']}: {(least + most) / 2:.0f} cycles / our {ours:.0f}",
                           (least + most) / 2 / ours, 1.5)
