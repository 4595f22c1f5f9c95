"""What breakpoints and history cost, and going back."""
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from figures import Figure, Figures, spread
from measure import BENCH, COREWRIGHT, Command, Entrant, instructions, race
from workloads import SIZES, compile_for_rv32

BILLION = 10**9
WITH_SCRIPT = ("sh", "-c", 'exec "$@" < script', "sh")
BACKWARDS = ("reverse-stepi", "reverse-next")


def programs() -> Iterator[tuple[str, Command]]:
    for target in "abcore16", "eclair", "ember", "rv32im":
        arguments: Command = ["-t", target, BENCH / "rates" / f"{target}.s", "-D", "ROUNDS=1300"]
        yield f"rates/{target}.s", arguments
    for name in "calls", "interp", "sieve", "sort", "tree":
        yield f"{name}.c on RV32IM", [compile_for_rv32(name, SIZES[name][-1])]


def continuing() -> Figures:
    Path("script").write_text("break\ncontinue\n")  # at the first instruction, which runs once
    shares = []
    for title, arguments in programs():
        plain, debugged = race(f"{title}, with a breakpoint and history", [
            Entrant("run", [COREWRIGHT, "run", *arguments], lambda output: True),
            Entrant("continue", [*WITH_SCRIPT, COREWRIGHT, "debug", *arguments],
                    lambda output: output.endswith(b"halted with status 0.\n"))], rounds=3)
        shares.append(plain.seconds / debugged.seconds)
    yield Figure("`continue` with a breakpoint and history: speed / `run`, at worst", min(shares),
                 spread(shares), least=0.5)


def seconds_to_go_back(arguments: Command, command: str) -> float:
    """The processor time of one command, at the end of the program."""
    with subprocess.Popen([COREWRIGHT, "debug", *arguments], text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        def count_after(line: str) -> int:
            assert process.stdin and process.stdout
            print(line, "print $instructions", sep="\n", file=process.stdin, flush=True)
            return int(next(text for text in process.stdout if text.startswith("$")).split()[-1])

        def seconds() -> float:
            return time.clock_gettime(~process.pid << 3 | 2)  # what clock_getcpuclockid gives

        end, start = count_after("continue"), seconds()
        if not BILLION < count_after(command) < end:
            raise SystemExit(f"{command} gave a wrong result")
        return seconds() - start


def going_back() -> Figures:
    millions = []
    for title, arguments in programs():
        count = instructions(*arguments)
        if count <= BILLION:
            continue
        plain, = race(f"{title}, back from instruction {count:,}",
                      [Entrant("run", [COREWRIGHT, "run", *arguments], lambda output: True)], 1)
        for command in BACKWARDS:
            seconds = statistics.median(seconds_to_go_back(arguments, command) for _ in range(3))
            millions.append(seconds / plain.seconds * count / 1e6)
    yield Figure("A step back after a billion instructions, as millions run, at worst",
                 max(millions), spread(millions), most=50)
