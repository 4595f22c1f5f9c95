"""What the benchmarks find, and the one table of it."""
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import Result

LINEAR = 12  # times the cost for ten times the size, with room for caches
HEADING = "| Benchmark | What | Figure | Goal | From |\n|---|---|--:|--:|---|\n"


@dataclass
class Figure:
    what: str
    value: float
    basis: str = ""  # the readings that it comes from
    least: float = -math.inf
    most: float = math.inf

    @property
    def goal(self) -> str:
        return (f"≥ {self.least:,}" if math.isfinite(self.least) else
                f"≤ {self.most:,}" if math.isfinite(self.most) else "")

    @property
    def is_met(self) -> bool:
        return self.least <= self.value <= self.most


Figures = Iterator[Figure]


def rounded(value: float) -> str:
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"


def times(*results: Result) -> str:
    return " and ".join(rounded(result.seconds * 1000) for result in results) + " ms"


def sizes(*results: Result) -> str:
    return " and ".join(f"{result.megabytes:.1f}" for result in results) + " MB"


def spread(values: list[float]) -> str:
    return f"{len(values)} from {rounded(min(values))} to {rounded(max(values))}"


def speed(what: str, ours: Result, peer: Result) -> Figure:
    return Figure(f"{what}: speed / {peer.name}", peer.seconds / ours.seconds, times(ours, peer),
                  least=2)


def speed_and_memory(what: str, ours: Result, peer: Result) -> Figures:
    yield speed(what, ours, peer)
    yield Figure(f"{what}: memory / {peer.name}", ours.megabytes / peer.megabytes,
                 sizes(ours, peer), most=1)


def growth(what: str, small: Result, large: Result) -> Figures:
    yield Figure(f"{what}: time at ten times the size", large.seconds / small.seconds,
                 times(small, large), most=LINEAR)
    yield Figure(f"{what}: memory likewise", large.megabytes / small.megabytes,
                 sizes(small, large), most=LINEAR)


def table(found: dict[str, list[Figure]]) -> str:
    rows = HEADING
    for name, figures in found.items():
        for i, figure in enumerate(figures):
            value = rounded(figure.value)
            cells = ["" if i else f"`{name}`", figure.what,
                     value if figure.is_met else f"**{value}, missed**", figure.goal, figure.basis]
            rows += f"| {' | '.join(cells)} |\n"
    return rows


def replace_table(page: Path, rows: str) -> None:
    before, after = re.split(re.escape(HEADING) + r"(?:\|.*\n)*", page.read_text())
    page.write_text(before + rows + after)
