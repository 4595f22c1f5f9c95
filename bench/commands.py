"""The commands and the library's calls that have no peer: their times, and how those grow."""
import re
import statistics
from collections.abc import Callable
from pathlib import Path

from figures import LINEAR, Figure, Figures, sizes, times
from measure import BENCH, COREWRIGHT, Command, Entrant, prints, race, run

HEAD = """\
machine many
memory ram: 65536 cells of 16 bits
register A, B: 16
register PC: 16, program counter
instruction "out" = 0xFFFE { print(A) }
instruction "hlt" = 0xFFFF { halt }
"""
MICROCODE = """\
microcode {
    address opcode[11:0], step[0:0]
    signal LOAD = 0, ADD = 1, END = 2
    end = END
    otherwise = END
    "out", "hlt" = _
"""


def write_machine(count: int) -> str:
    """A description of so many instructions and a program with each. Gives what that prints."""
    a = b = 0
    forms, rows = [], []
    for n in range(count):
        forms.append(f'/// Mixes in {n}.\ninstruction "mix{n} #{{x:u16}}" = 0x{n:04X}, x '
                     f"{{ B = A ^ {n}; A = B + (x << {n % 8}) }}\n")
        rows.append(f'"mix{n}" = {"LOAD; ADD" if n % 3 else "ADD"}\n')
        b = a ^ n
        a = b + (n << n % 8) & 0xFFFF
    Path(f"{count}.isa").write_text(HEAD + "".join(forms) + MICROCODE + "".join(rows) + "}\n")
    Path(f"{count}.s").write_text("".join(f"mix{n} #{n}\n" for n in range(count)) + "out\nhlt\n")
    run(COREWRIGHT, "build", "-t", f"{count}.isa", f"{count}.s", "-o", f"{count}.bin")
    return f"{a}\n"


def entrants_for(count: int) -> dict[str, Entrant]:
    result, isa, last = write_machine(count), f"{count}.isa", f"mix{count - 1}".encode()

    def names_all(output: bytes) -> bool:
        return last in output

    cases: list[tuple[Command, Callable[[bytes], bool]]] = [
        (["run", "-t", isa, f"{count}.s"], prints(result)),
        (["disasm", "-t", isa, f"{count}.bin"], names_all),
        (["check", isa], lambda output: f"{count + 2} " in output.decode().replace(",", "")),
        (["manual", isa, "-o", "-"], names_all),
        (["microcode", isa], names_all),
        (["rtl", isa, "-o", f"{count}"],
         lambda _: last in Path(f"{count}/many_core.sv").read_bytes()),
    ]
    return {str(words[0]): Entrant(f"{count:,} instructions", [COREWRIGHT, *words], is_right)
            for words, is_right in cases}


def on_large_descriptions() -> Figures:
    smaller, larger = entrants_for(300), entrants_for(3000)
    for command in smaller:
        small, large = race(command, [smaller[command], larger[command]], rounds=5)
        yield Figure(f"`{command}`: time for 3,000 instructions / for 300",
                     large.seconds / small.seconds,
                     f"{times(small, large)}; {sizes(small, large)}", most=LINEAR)


def through_the_library() -> Figures:
    folder = COREWRIGHT.parent
    run("gcc", "-O2", BENCH / "library-time.c", f"-I{BENCH.parent / 'include'}", f"-L{folder}",
        f"-Wl,-rpath,{folder}", "-lcorewright", "-o", "time-calls")
    runs = [dict(re.findall(r"(.*): (.*)", run("./time-calls").decode())) for _ in range(3)]
    for what in runs[0]:
        yield Figure(f"{what}, in ns", statistics.median(float(each[what]) for each in runs))
