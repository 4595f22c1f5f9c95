"""The assembler, the disassembler and the linker beside their peers."""
import hashlib
import re
import sys
from pathlib import Path

from figures import Figure, Figures, speed, speed_and_memory, times
from measure import BENCH, COREWRIGHT, GNU, Entrant, race, run
from mixes import mix

RV32 = ["-march=rv32im", "-mabi=ilp32", "-mno-relax"]
PLACES = ["-m", "elf32lriscv", "--no-relax", "-e", "0", "-Ttext=0x10000", "-Tdata=0x8000000"]
ROUNDS_BY_LINES = {100_000: 15, 1_000_000: 5}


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
    run(GNU + "ld", *PLACES, f"{stem}.o", "-o", f"{stem}.elf")
    for name in ".text", ".data":
        run(GNU + "objcopy", "-O", "binary", "-j", name, f"{stem}.elf", stem + name)
    return has_sections(lines, stem)


def gnu_as(lines: int) -> Entrant:
    return Entrant("GNU as", [GNU + "as", *RV32, "a.s", "-o", "gnu.o"],
                   lambda _: links_to_sections(lines, "gnu"))


def race_assemblers(title: str, entrants: list[Entrant], lines: int) -> Figures:
    what = f"{lines:,} lines of {title}"
    ours, *peers = race(f"Assembly of {what}", entrants, ROUNDS_BY_LINES[lines])
    yield from speed_and_memory(what, ours, min(peers, key=lambda peer: peer.seconds))


def rv32() -> Figures:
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


def mos6502() -> Figures:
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


def others() -> Figures:
    lines = 400_000
    generate("a.s", "rv32", lines)
    run(GNU + "as", *RV32, "a.s", "-o", "gnu.o")
    run(GNU + "ld", *PLACES, "gnu.o", "-o", "gnu.elf")
    rv32, *others = race(f"Assembly of {lines:,} lines for each of our machines", [
        Entrant("rv32im", [COREWRIGHT, "build", "-t", "rv32im", "a.s", "--section",
                           ".data=0x8000000", "-o", "ours.bin", "--range", "0x10000..0x7FFFFFF"],
                lambda _: Path("ours.bin").read_bytes() == sections_of("gnu.elf")[0]),
        assembling("ember", lines),
        assembling("eclair", lines),
    ], rounds=9)
    for other in others:
        yield Figure(f"{lines:,} lines for `{other.name}`: time / ours for RV32IM",
                     other.seconds / rv32.seconds, times(other, rv32), most=1.25)


def assembles_to(source: bytes, code: bytes) -> bool:
    Path("again.s").write_bytes(source)
    return run(COREWRIGHT, "build", "-t", "rv32im", "again.s", "-f", "bin", "-o", "-") == code


def lists_all_of(listing: bytes, code: bytes) -> bool:
    rows = re.findall(r"^ *[0-9a-f]+: ((?:[0-9a-f]{2} ?){4})\s+[a-z]", listing.decode(), re.M)
    return bytes.fromhex("".join(rows)) == code


def disassemble() -> Figures:
    for lines, rounds in ROUNDS_BY_LINES.items():
        generate("a.s", "rv32", lines)
        run(*gnu_as(lines).command)
        if not links_to_sections(lines, "gnu"):
            raise SystemExit("GNU as gave a wrong result")
        code = Path("gnu.text").read_bytes()
        what = f"{len(code) // 4:,} RV32IM instructions"
        ours, llvm = race(f"Disassembly of {what}", [
            Entrant("corewright", [COREWRIGHT, "disasm", "-t", "rv32im", "gnu.text", "-f", "bin"],
                    lambda output: assembles_to(output, code)),
            Entrant("llvm-objdump", ["llvm-objdump", "-d", "--mattr=+m", "gnu.elf"],
                    lambda output: lists_all_of(output, code)),
        ], rounds)
        yield speed(what, ours, llvm)


def sections_of(executable: str) -> list[bytes]:
    for name in ".text", ".data":
        run(GNU + "objcopy", "-O", "binary", "-j", name, executable, "only" + name)
    return [Path("only.text").read_bytes(), Path("only.data").read_bytes()]


def link() -> Figures:
    objects = [f"{seed}.o" for seed in range(1, 101)]
    for seed, name in enumerate(objects, 1):
        Path("a.s").write_bytes(run(sys.executable, BENCH / "gen-asm.py", "rv32", "10000",
                                    str(seed), "--units", str(len(objects))))
        run(GNU + "as", *RV32, "a.s", "-o", name)
    script = [*objects, *PLACES]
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
    yield from speed_and_memory("100 objects of 10,000 lines", ours, lld)
