"""How the assembler's time grows with sources that are hard for it."""
import struct
from collections.abc import Callable
from pathlib import Path

from figures import Figures, growth
from measure import BENCH, COREWRIGHT, Entrant, race


def chain(lines: int, step: int) -> tuple[str, bytes]:
    """Jumps that each just reach over a neighbour, until one at the end grows and so do all."""
    targets = [n + step if 0 <= n + step <= lines else lines * (step < 0) for n in range(lines)]
    source = "".join(f"l{n}: jmp l{to}\n" for n, to in enumerate(targets)) + f"l{lines}:\n"
    return source, b"".join(struct.pack("<BI", 1, 5 * to) for to in targets)


def macros(lines: int) -> tuple[str, bytes]:
    """Each line uses a macro with a label of its own, a repetition and a further macro."""
    source = """
.macro put value
    .if value & 1
        .byte value & 255
    .else
        .byte 0
    .endif
.endm
.macro row first
.top:
    .rept 2, i
        put first + i
    .endr
    .byte . - .top
.endm
""" + "".join(f"row {n}\n" for n in range(lines))
    rows = ([value % 256 * (value % 2) for value in (n, n + 1)] + [2] for n in range(lines))
    return source, b"".join(map(bytes, rows))


def scaled(name: str, lines: int, source: str, image: bytes) -> Entrant:
    Path(name).write_text(source)
    return Entrant(f"{lines:,} lines",
                   [COREWRIGHT, "build", BENCH / "chain.isa", name, "-f", "bin", "-o", "-"],
                   lambda output: output == image)


def of_sources() -> Figures:
    cases: list[tuple[str, int, Callable[[int], tuple[str, bytes]]]] = [
        ("A chain of forward jumps", 100_000, lambda lines: chain(lines, 2)),
        ("A chain of backward jumps", 100_000, lambda lines: chain(lines, -1)),
        ("Nested macros", 30_000, macros),
    ]
    for title, size, make in cases:
        entrants = [scaled(f"{lines}.s", lines, *make(lines)) for lines in (size, 10 * size)]
        yield from growth(title, *race(title, entrants, rounds=5))
