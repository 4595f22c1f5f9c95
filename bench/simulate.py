"""The simulator beside QEMU and sim65."""
import statistics
from pathlib import Path

from figures import Figure, Figures, speed_and_memory, spread, times
from measure import (BENCH, COREWRIGHT, GNU, Command, Entrant, Result, instructions, prints, race,
                     run)
from workloads import EMPTY, GCC, SIZES, START, WORKLOADS, compile_for_rv32, copy_for_cl65


def rates_text(*rates: float) -> str:
    return " and ".join(f"{rate / 1e6:,.0f}" for rate in rates) + " million/s"


def sieve() -> Figures:
    large = SIZES["sieve"][-1]
    file = compile_for_rv32("sieve", large)
    ours, qemu = race("Simulation of a sieve", [
        Entrant("corewright, sieve.ssl on abCore16", [COREWRIGHT, "run", BENCH / "sieve.ssl"],
                prints("528\n")),
        Entrant("qemu-riscv32, sieve.c", ["qemu-riscv32", file], prints(large.output)),
    ], rounds=5)
    # The tests show that we count the same instructions as QEMU.
    rate = instructions(BENCH / "sieve.ssl") / ours.seconds
    its_rate = instructions(file) / qemu.seconds
    yield Figure("An SSL sieve on abCore16: instructions a second / QEMU's on a C sieve",
                 rate / its_rate, rates_text(rate, its_rate), least=0.5)


def startup() -> Figures:
    Path("empty.c").write_text("int main(void) { return 0; }\n")
    run("gcc", "-O2", "empty.c", "-o", "empty")
    ours, empty = race("From a small SSL source to its output", [
        Entrant("corewright", [COREWRIGHT, "run", BENCH / "small.ssl"],
                prints("3\n8\n21\n34\n55\n89\n210\n")),
        Entrant("an empty process", ["./empty"], prints("")),
    ], rounds=300)
    yield Figure("A small SSL program, from source to output: time / an empty process",
                 ours.seconds / empty.seconds, times(ours, empty), most=6)
    yield Figure("Its memory, in MB", ours.megabytes, most=10)


def race_qemu(title: str, file: str, output: str, rounds: int) -> list[Result]:
    return race(title, [Entrant("corewright", [COREWRIGHT, "run", file], prints(output)),
                        Entrant("QEMU", ["qemu-riscv32", file], prints(output))], rounds)


def rv32() -> Figures:
    ratios = {}
    for name, (_, _, large) in SIZES.items():
        file = compile_for_rv32(name, large)
        ours, qemu = race_qemu(f"{name}.c on RV32IM", file, large.output, rounds=3)
        ratios[name] = qemu.seconds / ours.seconds
    yield Figure("The workloads on RV32IM: speed / QEMU",
                 statistics.geometric_mean(ratios.values()), spread(list(ratios.values())), least=2)
    slowest = min(ratios, key=lambda name: ratios[name])
    yield Figure("The slowest of them", ratios[slowest], f"`{slowest}.c`", least=1.2)


def mos6502() -> Figures:
    translated, interpreted = [], []
    for name, (_, middle, _) in SIZES.items():
        run("cl65", "-t", "sim6502", "-Oirs", f"-DROUNDS={middle.rounds}", *copy_for_cl65(name),
            "-o", "a.prg")
        ours: Command = [COREWRIGHT, "run", "a.prg"]
        jit, interp, sim65 = race(f"{name}.c on the 6502", [
            Entrant("corewright", ours, prints(middle.output)),
            Entrant("corewright --engine interp", [*ours, "--engine", "interp"],
                    prints(middle.output)),
            Entrant("sim65", ["sim65", "a.prg"], prints(middle.output)),
        ], rounds=3)
        translated.append(sim65.seconds / jit.seconds)
        interpreted.append(sim65.seconds / interp.seconds)
    yield Figure("The workloads on the 6502: speed / sim65", statistics.geometric_mean(translated),
                 spread(translated), least=20)
    yield Figure("The same with `--engine interp`", statistics.geometric_mean(interpreted),
                 spread(interpreted), least=1)


def link_many_copies(names: list[str], copies: int) -> str:
    """A program that calls `main` in each of many private copies of some workloads."""
    for name in names:
        Path("copy.c").write_text(
            f'#include "{name}.c"\n'
            'int (*const entry)(void) __attribute__((section("entries"))) = main;\n')
        run(*GCC, "-I", WORKLOADS, "-c", "copy.c", "-o", f"{name}.o")
        run(GNU + "objcopy", "-L", "main", "-L", "entry", f"{name}.o")
    Path("all.c").write_text("""
extern int (*const __start_entries[])(void), (*const __stop_entries[])(void);
int main(void) {
    for (int (*const *entry)(void) = __start_entries; entry < __stop_entries; entry++)
        (*entry)();
    return 0;
}
""")
    run(*GCC, START, "all.c", *[f"{name}.o" for name in names] * copies, "-o", "large.elf")
    return "large.elf"


def brief() -> Figures:
    names, copies = ["sieve", "hash", "sort", "calls", "interp"], 70
    for title, file, output, rounds in [
        ("`empty.c` on RV32IM", compile_for_rv32("empty", EMPTY), EMPTY.output, 50),
        ("A large program that runs briefly", link_many_copies(names, copies),
         "".join(SIZES[name][0].output for name in names) * copies, 7),
    ]:
        yield from speed_and_memory(title, *race_qemu(title, file, output, rounds))


def final_total() -> int:
    """What each program in rates/ works out."""
    state = total = 0
    for _ in range(50_000):
        state += 0x779
        total = (total ^ state) + (state << 3)
        total = (total if state << 3 & 0x1F8 else 2 * total) & 0xFFFF
    return total


def final_state(target: str) -> dict[str, str]:
    return dict(line.split("=") for line in Path(f"{target}.state").read_text().splitlines())


def rate_entrant(target: str, register: str) -> Entrant:
    return Entrant(target, [COREWRIGHT, "run", "-t", target, BENCH / "rates" / f"{target}.s",
                            "-D", "ROUNDS=600", "--state", f"{target}.state"],
                   lambda _: int(final_state(target)[register], 0) == final_total())


def rates() -> Figures:
    registers = {"rv32im": "x11", "ember": "r2", "abcore16": "R2", "eclair": "b"}
    results = race("One loop in four assembly languages",
                   [rate_entrant(*pair) for pair in registers.items()], rounds=3)
    rate = {result.name: int(final_state(result.name)["instructions"]) / result.seconds
            for result in results}
    for target, goal in ("ember", 0.5), ("abcore16", 0.5), ("eclair", 0.25):
        yield Figure(f"One loop on `{target}`: instructions a second / ours on RV32IM",
                     rate[target] / rate["rv32im"], rates_text(rate[target], rate["rv32im"]),
                     least=goal)
