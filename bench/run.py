"""Measures Corewright beside its peers. Each benchmark yields whether its goals are met."""
import argparse
import hashlib
import os
import re
import struct
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import accumulator
import acheron
import code_quality
import compile_speed
import debugging
import hardware
import jv_hardware
import jv_software
import live_errors
import simulate
import ssl_build
from measure import BENCH, COREWRIGHT, GNU, LINEAR, Entrant, at_least, at_most, prints, race, run
from simulate import WORKLOADS
from mixes import mix

RV32 = ["-march=rv32im", "-mabi=ilp32", "-mno-relax"]
ROUNDS_BY_LINES = {100_000: 15, 1_000_000: 5}


def instructions(*arguments: str | Path) -> int:
    run(COREWRIGHT, "run", *arguments, "--state", "state")
    return int(re.findall(r"^instructions=(\d+)", Path("state").read_text(), re.M)[0])


def sieve() -> Iterator[bool]:
    rows = [line.split() for line in (WORKLOADS / "expected.txt").read_text().splitlines()]
    _, rounds, checksum, *_ = [row for row in rows if row[0] == "sieve"][-1]
    gcc = [GNU + "gcc", *RV32, "-O2", "-ffreestanding", "-nostdlib", f"-DROUNDS={rounds}"]
    sources = [str(WORKLOADS / "start-rv32.s"), "sieve.s"]
    run(*gcc, "-S", WORKLOADS / "sieve.c")
    run(*gcc, "-Wl,--no-relax", *sources, "-o", "sieve.elf")
    ours, _, qemu = results = race("Simulation of a sieve", [
        Entrant("corewright, sieve.ssl on abCore16", [COREWRIGHT, "run", BENCH / "sieve.ssl"],
                prints("528\n")),
        Entrant("corewright, sieve.c on RV32IM", [COREWRIGHT, "run", "-t", "rv32im", *sources],
                prints(checksum + "\n")),
        Entrant("qemu-riscv32, sieve.c", ["qemu-riscv32", "sieve.elf"], prints(checksum + "\n")),
    ], rounds=5)
    # The tests show that we count the same instructions as QEMU.
    ssl_count, c_count = instructions(BENCH / "sieve.ssl"), instructions("-t", "rv32im", *sources)
    for result, count in zip(results, (ssl_count, c_count, c_count)):
        print(f"  {result.name:<36}{count / result.seconds / 1e6:10.0f} million instructions/s")
    yield at_least("abCore16's rate / QEMU's",
                   (ssl_count / ours.seconds) / (c_count / qemu.seconds), 0.5)


def startup() -> Iterator[bool]:
    Path("empty.c").write_text("int main(void) { return 0; }\n")
    run("gcc", "-O2", "empty.c", "-o", "empty")
    ours, empty = race("From a small SSL source to its output", [
        Entrant("corewright", [COREWRIGHT, "run", BENCH / "small.ssl"],
                prints("3\n8\n21\n34\n55\n89\n210\n")),
        Entrant("an empty process", ["./empty"], prints("")),
    ], rounds=300)
    yield at_most("our time / its time", ours.seconds / empty.seconds, 6)
    yield at_most("our memory in MB", ours.megabytes, 10)


def generate(name: str, isa: str, lines: int, *options: str) -> None:
    Path(name).write_bytes(run(sys.executable, BENCH / "gen-asm.py", isa, str(lines), "1",
                               *options))


def is_expected(isa: str, lines: int, what: str, name: str) -> bool:
    data = Path(name).read_bytes()
    row = f"{isa} {lines} 1 {what} {len(data)} {hashlib.sha256(data).hexdigest()}\n"
    return row in (BENCH / "expected-asm.txt").read_text()


def has_sections(lines: int, stem: str) -> bool:
    return all(is_expected("rv32", lines, name, stem + name) for name in (".text", ".data"))


def links_to_sections(lines: int, stem: str) -> bool:
    run(GNU + "ld", "-m", "elf32lriscv", "--no-relax", "-e", "0", "-Ttext=0x10000",
        "-Tdata=0x8000000", f"{stem}.o", "-o", f"{stem}.elf")
    for name in ".text", ".data":
        run(GNU + "objcopy", "-O", "binary", "-j", name, f"{stem}.elf", stem + name)
    return has_sections(lines, stem)


def gnu_as(lines: int) -> Entrant:
    return Entrant("GNU as", [GNU + "as", *RV32, "a.s", "-o", "gnu.o"],
                   lambda _: links_to_sections(lines, "gnu"))


def race_assemblers(title: str, entrants: list[Entrant], lines: int) -> Iterator[bool]:
    ours, *peers = race(f"Assembly of {lines:,} lines of {title}", entrants, ROUNDS_BY_LINES[lines])
    best = min(peers, key=lambda peer: peer.seconds)
    yield at_least(f"time of {best.name} / ours", best.seconds / ours.seconds, 2)
    yield at_most(f"our memory / that of {best.name}", ours.megabytes / best.megabytes, 1)


def assemble_rv32() -> Iterator[bool]:
    """We write finished images. The peers write objects, and their linking is not timed."""
    for lines in ROUNDS_BY_LINES:
        generate("a.s", "rv32", lines)
        yield from race_assemblers("RV32IM", [
            Entrant("corewright",
                    [COREWRIGHT, "build", "-t", "rv32im", "a.s", "--section", ".data=0x8000000",
                     "-f", "bin", "-o", "ours.text", "--range", "0x10000..0x7FFFFFF",
                     "-o", "ours.data", "--range", "0x8000000.."],
                    lambda _: has_sections(lines, "ours")),
            gnu_as(lines),
            Entrant("llvm-mc",
                    ["llvm-mc", "-triple=riscv32", "-mattr=+m", "-filetype=obj", "a.s", "-o",
                     "llvm.o"],
                    lambda _: links_to_sections(lines, "llvm")),
        ], lines)


def assemble_6502() -> Iterator[bool]:
    for lines in ROUNDS_BY_LINES:
        generate("a.s", "6502", lines)
        generate("tass.s", "6502", lines, "--syntax", "64tass")
        yield from race_assemblers("6502", [
            Entrant("corewright", [COREWRIGHT, "build", "-t", "6502", "a.s", "-o", "ours.bin"],
                    lambda _: is_expected("6502", lines, "image", "ours.bin")),
            Entrant("64tass", ["64tass", "-q", "-Wno-wrap-pc", "--flat", "tass.s", "-o", "t.bin"],
                    lambda _: is_expected("6502", lines, "image", "t.bin")),
        ], lines)


def assembling(machine: str, lines: int) -> Entrant:
    source, code = mix(machine, lines)
    Path(f"{machine}.s").write_text(source)
    return Entrant(machine, [COREWRIGHT, "build", "-t", machine, f"{machine}.s", "-o", "ours.bin"],
                   lambda _: Path("ours.bin").read_bytes() == code)


def assemble_others() -> Iterator[bool]:
    lines = 400_000
    generate("a.s", "rv32", lines)
    run(GNU + "as", *RV32, "a.s", "-o", "gnu.o")
    run(GNU + "ld", "-m", "elf32lriscv", "--no-relax", "-e", "0", "-Ttext=0x10000",
        "-Tdata=0x8000000", "gnu.o", "-o", "gnu.elf")
    rv32, *others = race(f"Assembly of {lines:,} lines for each of our machines", [
        Entrant("rv32im", [COREWRIGHT, "build", "-t", "rv32im", "a.s", "--section",
                           ".data=0x8000000", "-o", "ours.bin", "--range", "0x10000..0x7FFFFFF"],
                lambda _: Path("ours.bin").read_bytes() == sections_of("gnu.elf")[0]),
        assembling("ember", lines),
        assembling("eclair", lines),
    ], rounds=9)
    for other in others:
        yield at_most(f"time of {other.name} / rv32im", other.seconds / rv32.seconds, 1.25)


def assembles_to(source: bytes, code: bytes) -> bool:
    Path("again.s").write_bytes(source)
    return run(COREWRIGHT, "build", "-t", "rv32im", "again.s", "-f", "bin", "-o", "-") == code


def lists_all_of(listing: bytes, code: bytes) -> bool:
    rows = re.findall(r"^ *[0-9a-f]+: ((?:[0-9a-f]{2} ?){4})\s+[a-z]", listing.decode(), re.M)
    return bytes.fromhex("".join(rows)) == code


def disassemble() -> Iterator[bool]:
    for lines, rounds in ROUNDS_BY_LINES.items():
        generate("a.s", "rv32", lines)
        run(*gnu_as(lines).command)
        if not links_to_sections(lines, "gnu"):
            raise SystemExit("GNU as gave a wrong result")
        code = Path("gnu.text").read_bytes()
        ours, llvm = race(f"Disassembly of {len(code) // 4:,} RV32IM instructions", [
            Entrant("corewright", [COREWRIGHT, "disasm", "-t", "rv32im", "gnu.text", "-f", "bin"],
                    lambda output: assembles_to(output, code)),
            Entrant("llvm-objdump", ["llvm-objdump", "-d", "--mattr=+m", "gnu.elf"],
                    lambda output: lists_all_of(output, code)),
        ], rounds)
        yield at_least("time of llvm-objdump / ours", llvm.seconds / ours.seconds, 2)


def sections_of(executable: str) -> list[bytes]:
    for name in ".text", ".data":
        run(GNU + "objcopy", "-O", "binary", "-j", name, executable, "only" + name)
    return [Path("only.text").read_bytes(), Path("only.data").read_bytes()]


def link() -> Iterator[bool]:
    objects = [f"{seed}.o" for seed in range(1, 101)]
    for seed, name in enumerate(objects, 1):
        Path("a.s").write_bytes(run(sys.executable, BENCH / "gen-asm.py", "rv32", "10000",
                                    str(seed), "--units", str(len(objects))))
        run(GNU + "as", *RV32, "a.s", "-o", name)
    script = [*objects, "-m", "elf32lriscv", "--no-relax", "-e", "0", "-Ttext=0x10000",
              "-Tdata=0x8000000"]
    run(GNU + "ld", *script, "-o", "gnu.elf")
    expected = sections_of("gnu.elf")
    ours, lld, _ = race("Linking 100 objects of 10,000 lines", [
        Entrant("corewright", [COREWRIGHT, "build", *objects, "--section", ".data=0x8000000",
                               "-o", "ours.elf"], lambda _: sections_of("ours.elf") == expected),
        Entrant("lld", ["ld.lld", "--threads=1", *script, "-o", "lld.elf"],
                lambda _: sections_of("lld.elf") == expected),
        Entrant("GNU ld", [GNU + "ld", *script, "-o", "gnu.elf"],
                lambda _: sections_of("gnu.elf") == expected),
    ], rounds=15)
    yield at_least("time of lld / ours", lld.seconds / ours.seconds, 2)
    yield at_most("our memory / that of lld", ours.megabytes / lld.megabytes, 1)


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


def scaling() -> Iterator[bool]:
    cases: list[tuple[str, int, Callable[[int], tuple[str, bytes]]]] = [
        ("A chain of forward jumps", 100_000, lambda lines: chain(lines, 2)),
        ("A chain of backward jumps", 100_000, lambda lines: chain(lines, -1)),
        ("Nested macros", 30_000, macros),
    ]
    for title, size, make in cases:
        entrants = [scaled(f"{lines}.s", lines, *make(lines)) for lines in (size, 10 * size)]
        small, large = race(title, entrants, rounds=5)
        yield at_most("growth of time", large.seconds / small.seconds, LINEAR)
        yield at_most("growth of memory", large.megabytes / small.megabytes, LINEAR)


BENCHMARKS = {
    "sieve": sieve,
    "sim-rv32": simulate.rv32,
    "sim-6502": simulate.mos6502,
    "sim-brief": simulate.brief,
    "sim-rates": simulate.rates,
    "code-rv32": code_quality.rv32,
    "code-6502": accumulator.against_cc65,
    "acheron": acheron.against_the_original,
    "rtl-clocks": hardware.clocks,
    "rtl-fpga": hardware.on_an_fpga,
    "ssl-code": ssl_build.against_the_original,
    "ssl-build": ssl_build.build_time,
    "compile-ir": compile_speed.from_ir,
    "jv-c": jv_software.against_the_baseline,
    "jv-hardware": jv_hardware.against_baselines,
    "jv-compile": jv_software.compile_time,
    "startup": startup,
    "asm-rv32": assemble_rv32,
    "asm-6502": assemble_6502,
    "asm-others": assemble_others,
    "disasm": disassemble,
    "link": link,
    "debug-continue": debugging.continuing,
    "debug-back": debugging.going_back,
    "lsp": live_errors.after_a_key,
    "scaling": scaling,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    for name in names:
        if name not in BENCHMARKS:
            parser.error(f"there is no benchmark {name}; choose from {', '.join(BENCHMARKS)}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        goals = [is_met for name in names for is_met in BENCHMARKS[name]()]
    print(f"\n{sum(goals)} of {len(goals)} goals met")
    return 0 if all(goals) else 1


if __name__ == "__main__":
    sys.exit(main())
