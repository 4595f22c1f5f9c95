"""How fast LLVM IR becomes an object, beside llc, and how that grows with the program."""
import random
from pathlib import Path

from code_quality import CLANG, link, prepare
from figures import Figures, growth, speed
from measure import COREWRIGHT, Entrant, Result, race, run
from workloads import WORKLOADS

LOCALS = "abcdefgh"
STATEMENTS_IN_A_FUNCTION = 20

HEAD = """\
#include "bench.h"
struct record { unsigned key; unsigned short count; unsigned char kind; struct record *next; };
struct record records[16];
unsigned table[64];
unsigned char bytes[256];
__attribute__((noinline)) unsigned stir(unsigned x, unsigned y) { return table[y & 63] += x; }
"""

# x, y and z are locals, n is a number and s a shift.
STATEMENTS = [
    "{x} += {y} * {n} + ({z} >> {s});",
    "{x} ^= ({y} << {s} | {z} >> 3) - {n};",
    "{x} += {y} / ({z} % 13 + 1);",
    "{x} -= (int){y} < (int){z} ? {y} : {z} + {n};",
    "table[{y} & 63] += {x} ^ {n};",
    "{x} += bytes[{y} & 255]++ + table[{s}];",
    "{x} += stir({y}, {z} + {n});",
    "{x} += (unsigned)((unsigned long long){y} * {z} >> {s});",
    "if ({y} % 256 < {n} % 256) {{ {x} += stir({z}, {s}); }} else {{ bytes[{s}] = {x}; {z}++; }}",
    "if ({y} & 1 << {s} && {z} > {x}) {{ records[{y} & 15].count += {z}; {x} ^= {n}; }}",
    "for (unsigned i = {y} & 7; i < ({z} & 31); i++) {x} += table[i] ^ bytes[i + {s}];",
    "for (struct record *r = &records[{y} & 15]; r; r = r->next) {x} += r->key += r->kind;",
    "switch ({y} & 7) {{ case 0: {x}++; break; case 1: table[{s}] = {z}; break; case 2: case 5: "
    "{x} += bytes[{s}]; break; case 3: {z} ^= {n}; break; case 6: {x} = stir({x}, 1); }}",
]


def function(generator: random.Random, number: int, statements: int) -> str:
    lines = [f"__attribute__((noinline)) unsigned work{number}(unsigned seed) {{"]
    lines += [f"unsigned {name} = seed * {2 * i + 3} + table[{i}];"
              for i, name in enumerate(LOCALS)]
    for _ in range(statements):
        x, y, z = generator.sample(LOCALS, 3)
        lines.append(generator.choice(STATEMENTS).format(
            x=x, y=y, z=z, n=generator.randrange(1, 1 << generator.choice([4, 10, 24])),
            s=generator.randrange(1, 30)))
    return "\n".join([*lines, f"return {' ^ '.join(LOCALS)};", "}\n"])


def program(functions: int, statements: int) -> str:
    generator = random.Random(functions)
    names = ", ".join(f"work{n}" for n in range(functions))
    return HEAD + "".join(function(generator, n, statements) for n in range(functions)) + f"""
unsigned (*works[])(unsigned) = {{{names}}};
int main(void) {{
    unsigned sum = 1;
    for (int i = 0; i < 15; i++)
        records[i] = (struct record){{i, i, i, &records[i + 1]}};
    for (int i = 0; i < {functions}; i++)
        sum += works[i](sum);
    put(sum);
    return 0;
}}
"""


def entrants_for(name: str, source: str, is_huge: bool = False) -> list[Entrant]:
    """Ours and llc's. All of clang's passes would take minutes on a huge function."""
    Path(f"{name}.c").write_text(source)
    options = ["-DROUNDS=1", f"-I{WORKLOADS}", f"{name}.c"]
    held_back = ["-Xclang", "-disable-llvm-passes"] if is_huge else []
    run(*CLANG, *options, *held_back, "-c", "-emit-llvm", "-o", f"{name}.bc")
    if is_huge:
        run("opt-22", "-passes=mem2reg,early-cse", f"{name}.bc", "-o", f"{name}.bc")
    run("gcc", *options, WORKLOADS / "put-stdio.c", "-o", "native")
    expected = run("./native")

    def is_right(_: bytes) -> bool:
        return run("qemu-riscv32", link("result", "result.o")) == expected

    return [Entrant(title, [*command, f"{name}.bc", "-o", "result.o"], is_right)
            for title, command in [("corewright", [str(COREWRIGHT), "build", "-t", "rv32im", "-c"]),
                                   ("llc", ["llc-22", "-O2", "-filetype=obj"])]]


def race_llc(what: str, functions: int, statements: int) -> list[Result]:
    entrants = entrants_for("generated", program(functions, statements), is_huge=functions == 1)
    return race(f"{what}, from IR to an object", entrants, rounds=5)


def from_ir() -> Figures:
    prepare()
    entrants = entrants_for("sort", (WORKLOADS / "sort.c").read_text())
    yield speed("`sort.c`, from IR to an object", *race("sort.c", entrants, rounds=15))
    for title, shapes in [
        ("{0:,} functions", [(100, STATEMENTS_IN_A_FUNCTION), (1000, STATEMENTS_IN_A_FUNCTION)]),
        ("One function of {1:,} statements", [(1, 1000), (1, 10_000)]),
    ]:
        races = [race_llc(title.format(*shape), *shape) for shape in shapes]
        for shape, results in zip(shapes, races):
            yield speed(title.format(*shape), *results)
        yield from growth(title.format(*shapes[0]), *(ours for ours, _ in races))
