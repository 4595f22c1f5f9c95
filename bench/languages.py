"""What C and Rust cost besides our compiler: the other tools' time, and the library's bytes."""
from pathlib import Path

from figures import Figure, Figures, times
from measure import BENCH, COREWRIGHT, Entrant, race, run, stats

EXAMPLES = BENCH.parent / "examples"
STATEMENTS = ["puts(s)", 'printf("%d", i)', 'printf("%f", d)', 'scanf("%d", &i)',
              'scanf("%f", &f)', "s = malloc(i); free(s)", "f = f * f / f + i"]
PROGRAM = """\
#include <stdio.h>
#include <stdlib.h>
char *volatile s = "";
volatile int i = 1;
volatile float f = 1;
volatile double d;
int main(void) {{ {}; }}
"""


def running(example: str) -> Entrant:
    command: list[str | Path] = [COREWRIGHT, "run", "-t", "ember", EXAMPLES / example]
    first = run(*command)  # which fills the cache
    return Entrant(example, command, lambda output: output == first)


def from_source_to_output() -> Figures:
    Path("empty.c").write_text("int main(void) { return 0; }\n")
    c, clang, rust = race("C and Rust on Ember, with a full cache", [
        running("c/hello.c"),
        Entrant("clang alone", ["clang-22", "-c", "-emit-llvm", "empty.c"],
                lambda _: Path("empty.bc").exists()),
        running("rust/planets.rs")], rounds=9)
    yield Figure("`hello.c` on Ember, from source to output: time / clang on an empty file",
                 c.seconds / clang.seconds, times(c, clang))
    yield Figure("`planets.rs` likewise, in ms", rust.seconds * 1000)


def library_sizes() -> Figures:
    for statement in STATEMENTS:
        Path("one.c").write_text(PROGRAM.format(statement))
        rv32, mos6502 = (stats("-t", target, "one.c")["code_bytes"]
                         for target in ("rv32im", "6502"))
        yield Figure(f"Bytes of a program with `{statement}`", rv32, f"{mos6502:,} on the 6502")
