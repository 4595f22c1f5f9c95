"""SSL: its code against the original compiler's, and its build time against clang's."""
import csv
import random
import re
import statistics
from pathlib import Path

from figures import Figure, Figures, growth, speed, spread
from measure import COREWRIGHT, VECTORS, Entrant, instructions, race, run

ABCORE16 = VECTORS / "abcore16"
LINES = 10_000
CLANG = ["clang-22", "--target=riscv32", "-march=rv32im", "-O1", "-fwrapv", "-c"]


def against_the_original() -> Figures:
    print(f"\nSSL on abCore16, against the original compiler\n  {'':<20}bytes{'instructions':>21}")
    sizes, counts = [], []
    with open(ABCORE16 / "figures.tsv") as figures:
        rows = list(csv.DictReader(figures, delimiter="\t"))
    for row in rows:
        source = ABCORE16 / "ssl" / f"{row['name']}.ssl"
        if run(COREWRIGHT, "run", source) != source.with_suffix(".out").read_bytes():
            raise SystemExit(f"{source.name} gave a wrong result")
        size = len(run(COREWRIGHT, "build", source, "-f", "bin", "-o", "-"))
        count = instructions(source)
        sizes.append(size / int(row["code_bytes"]))
        counts.append(count / int(row["instructions"]))
        print(f"  {row['name']:<20}{size:5}{sizes[-1]:7.2f}{count:14}{counts[-1]:7.2f}")
    for what, ratios in ("SSL on abCore16: bytes", sizes), ("Executed instructions", counts):
        yield Figure(f"{what} / the original compiler", statistics.geometric_mean(ratios),
                     spread(ratios), most=0.42)


class Writer:
    """Writes what means the same in SSL and, with `short` for `int`, in C: only variables are
    compared, divided or shifted right, and only whole statements call."""

    def __init__(self, seed: int):
        self.random = random.Random(seed)
        self.lines = [f"int g{i} = {i * 7};" for i in range(20)]
        self.lines += [f"int t{i}[64];" for i in range(8)]
        self.callees: list[str] = []

    def variable(self) -> str:
        names: list[str] = [*"abxyzabxyz", f"g{self.random.randrange(20)}"]
        return self.random.choice(names)

    def element(self) -> str:
        return f"t{self.random.randrange(8)}[({self.variable()} + i) & 63]"

    def value(self, depth: int) -> str:
        number = self.random.randint(2, 99)
        if depth:
            return f"({self.value(depth - 1)} {self.random.choice('++--*&|^')} {self.value(0)})"
        return self.random.choice([
            self.variable(), self.variable(), self.variable(), self.element(), str(number),
            f"({self.variable()} {self.random.choice(['>>', '%'])} {number % 9 + 2})"])

    def test(self) -> str:
        return f"{self.variable()} {self.random.choice(['<', '>', '!=', '<='])} {self.value(0)}"

    def statement(self, depth: int, may_loop: bool) -> list[str]:
        kind = self.random.random() if depth else 1
        if kind < 0.15 and may_loop:
            return [f"for (i = 0; i < (b & 7) + {self.random.randint(1, 9)}; i++) {{",
                    *self.block(depth - 1, False), "}"]
        if kind < 0.27:
            return [f"if ({self.test()} && {self.test()}) {{",
                    *self.block(depth - 1, may_loop), "}"]
        if kind < 0.37:
            return [f"if ({self.test()}) {{", *self.block(depth - 1, may_loop), "} else {",
                    *self.block(depth - 1, may_loop), "}"]
        if kind < 0.4:
            return [f"switch ({self.variable()} & 7) {{",
                    *(f"case {case}: {self.statement(0, False)[0]} break;" for case in range(5)),
                    "}"]
        if kind < 0.5 and self.callees:
            return [f"z = {self.random.choice(self.callees)}({self.value(1)}, {self.variable()});"]
        target = self.element() if self.random.random() < 0.25 else self.variable()
        return [f"{target} {self.random.choice(['=', '+=', '^='])} "
                f"{self.value(self.random.randint(0, 2))};"]

    def block(self, depth: int, may_loop: bool, count: int = 2) -> list[str]:
        return ["    " + line for _ in range(count) for line in self.statement(depth, may_loop)]

    def program(self, lines: int) -> str:
        """The first tenth of the functions call nothing, and the rest call those."""
        names: list[str] = []
        while len(self.lines) + len(names) < lines - 4:
            self.callees = names[:lines // 300] if len(names) >= lines // 300 else []
            names.append(f"f{len(names)}")
            self.lines += [f"func {names[-1]}(int a, int b) {{",
                           "    int x = a + 1, y = b ^ a, z = b, i = 0;", *self.block(2, True, 7),
                           "    return x + y * 3 + z;", "}"]
        calls = [f"    sum = {name}(sum, sum + 1); sum += {name}(g0, sum);" for name in names]
        return "\n".join([*self.lines, "func main() {", "    int sum = 1;", *calls,
                          "    print sum;", "}", ""])


def write_twins(name: str, lines: int) -> bytes:
    """Gives what they print, by the host's gcc."""
    text = Writer(lines).program(lines)
    Path(f"{name}.ssl").write_text(text)
    text = text.replace("print sum", 'printf("%u\\n", sum & 65535)')
    text = re.sub(r"\bint\b", "short", text).replace("func main", "int main")
    Path(f"{name}.c").write_text("int printf(const char *, ...);\n" + text.replace("func", "short"))
    run("gcc", "-w", "-fwrapv", f"{name}.c", "-o", name)
    return run(f"./{name}")


def builder(title: str, command: list[str | Path], product: str, expected: bytes) -> Entrant:
    return Entrant(title, [*command, "-o", product],
                   lambda _: run(COREWRIGHT, "run", "-t", "rv32im", product) == expected)


def build_time() -> Figures:
    ours: list[str | Path] = [COREWRIGHT, "build", "-t", "rv32im"]
    expected = write_twins("twin", LINES)
    small, clang, large = race(f"{LINES:,} lines of SSL, and their twin in C, for RV32IM", [
        builder("corewright -O2, to an executable", [*ours, "twin.ssl"], "twin.elf", expected),
        builder("clang -O1", [*CLANG, "-w", "twin.c"], "twin.o", expected),
        builder("corewright, ten times the lines", [*ours, "large.ssl"], "large.elf",
                write_twins("large", 10 * LINES)),
    ], rounds=5)
    yield speed(f"{LINES:,} lines of SSL", small, clang)
    yield from growth(f"{LINES:,} lines of SSL", small, large)
