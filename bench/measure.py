"""Times commands side by side."""
import os
import re
import statistics
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
COREWRIGHT = Path(os.environ.get("COREWRIGHT", BENCH.parent / "build" / "corewright")).resolve()
VECTORS = BENCH.parent / "tests" / "vectors"
GNU = "riscv64-unknown-elf-"

Command = Sequence[str | Path]


@dataclass
class Entrant:
    name: str
    command: Command
    is_right: Callable[[bytes], bool]  # given its standard output, after it has run


@dataclass
class Result:
    name: str
    seconds: float
    megabytes: float


def run(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def stats(*arguments: str | Path) -> dict[str, int]:
    report = subprocess.run([COREWRIGHT, "run", "--stats", *arguments], check=True, text=True,
                            capture_output=True, stdin=subprocess.DEVNULL).stderr
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", report)}


def instructions(*arguments: str | Path) -> int:
    return stats(*arguments)["instructions"]


def prints(expected: str) -> Callable[[bytes], bool]:
    return lambda output: output.decode() == expected


def peak_megabytes(entrant: Entrant) -> float:
    """Also checks the result. GNU time starts it, since a child of ours inherits our peak."""
    output = run("time", "-f", "%M", "-o", "peak", *entrant.command)
    if not entrant.is_right(output):
        raise SystemExit(f"{entrant.name} gave a wrong result")
    return int(Path("peak").read_text()) * 1024 / 1e6


def cpu_seconds(entrant: Entrant) -> float:
    arguments = [str(argument) for argument in entrant.command]
    with open("output", "wb") as output:
        child = os.posix_spawnp(arguments[0], arguments, os.environ,
                                file_actions=[(os.POSIX_SPAWN_DUP2, output.fileno(), 1)])
    _, status, usage = os.wait4(child, 0)
    if status:
        raise SystemExit(f"{entrant.name} failed")
    return float(usage.ru_utime + usage.ru_stime)


def race(title: str, entrants: Sequence[Entrant], rounds: int) -> list[Result]:
    """The entrants take turns, so that a busy moment does not fall on one alone."""
    print(f"\n{title}", flush=True)
    peaks = [peak_megabytes(entrant) for entrant in entrants]
    times = zip(*([cpu_seconds(entrant) for entrant in entrants] for _ in range(rounds)))
    results = [Result(entrant.name, statistics.median(seconds), peak)
               for entrant, seconds, peak in zip(entrants, times, peaks)]
    for result in results:
        print(f"  {result.name:<36}{result.seconds * 1000:10.2f} ms{result.megabytes:9.1f} MB")
    return results
