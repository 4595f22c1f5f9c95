"""The programs of the outside C suites, and what other compilers and simulators make of them.

All of it is kept in build/c-suites, so only the first run pays for it.
"""
import functools
import re
import subprocess
import tempfile
from pathlib import Path

from runtime_index import (CACHE, RV32, appearing, digest, header_flags, newlib_members, unpacked)

SUPPORT = Path(__file__).resolve().parents[1] / "runtime" / "suites"
GCC = "/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz"
CSMITH_HEADERS = ["-I", SUPPORT, "-I", "/usr/include/csmith"]

# Most of the torture tests are older than C99.
OLD_C = [f"-Wno-error={name}" for name in (
    "implicit-function-declaration", "implicit-int", "int-conversion", "return-mismatch",
    "incompatible-pointer-types", "incompatible-function-pointer-types")]

# Csmith's usual programs take four times as long to compile, so only every tenth is one.
QUICK = "--max-funcs 4 --max-block-depth 4 --max-array-len-per-dim 6".split()
SMALL = ("--no-bitfields --max-funcs 3 --max-block-depth 3 --max-block-size 3 --max-array-dim 2 "
         "--max-array-len-per-dim 4 --max-expr-complexity 6 --max-struct-fields 4").split()


def output_of(*command, seconds=20):
    """What it printed, or None if it failed or took more of the processor's time than that."""
    result = subprocess.run(["prlimit", f"--cpu={seconds}", "--core=0", *command], errors="replace",
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT)
    return None if result.returncode else result.stdout


@functools.cache
def support_digest():
    return digest([path.read_bytes() for path in sorted(SUPPORT.glob("*.[ch]"))])


def remembered(run, source, *options):
    """`run` takes a source, a spare path and options. It gives the program's output, or None."""
    path = CACHE / "verdicts" / digest(run.__name__, source.read_bytes(), options, support_digest())
    if not path.exists():
        with appearing(path) as draft:
            output = run(source, draft.with_suffix(".elf"), *options)
            draft.write_text("" if output is None else f"={output}")
    verdict = path.read_text()
    return verdict[1:] if verdict else None


@functools.cache
def libgcc():
    return output_of("riscv64-unknown-elf-gcc", "-march=rv32im", "-mabi=ilp32",
                     "-print-libgcc-file-name").strip()


def made(name, make):
    path = CACHE / support_digest() / name
    if not path.exists():
        with appearing(path) as draft:
            subprocess.run(make(draft), check=True)
    return path


def rv32_start(*options):
    return made(f"start{len(options)}.o",
                lambda path: [*RV32, *options, "-c", SUPPORT / "judge_rv32.c", "-o", path])


def rv32_newlib():
    return made("libc.a", lambda path: ["riscv64-unknown-elf-ar", "rcs", path,
                                        *(member for _, _, member in newlib_members())])


def run_in_qemu(source, program, options, libraries, seconds):
    compiled = program.with_suffix(".o")
    if output_of(*RV32, *header_flags(), *options, "-c", source, "-o", compiled) is None:
        return None
    if output_of("ld.lld-22", compiled, *libraries, libgcc(), "-o", program) is None:
        return None
    return output_of("qemu-riscv32", program, seconds=seconds)


def run_with_newlib(source, program, *options):
    return run_in_qemu(source, program, options, [rv32_start("-DWITH_NEWLIB"), rv32_newlib()],
                       seconds=10)


def run_with_32_bit_int(source, program, *options):
    return run_in_qemu(source, program, [*CSMITH_HEADERS, *options], [rv32_start()], seconds=1)


def run_with_16_bit_int(source, program, *options):
    chip = "atmega1284p"
    if output_of("avr-gcc", f"-mmcu={chip}", "-w", *CSMITH_HEADERS, *options, source,
                 SUPPORT / "judge_avr.c", "-o", program) is None:
        return None
    log = output_of("simavr", "-m", chip, "-f", "16000000", program, seconds=1)
    found = re.search(r"([0-9a-f]{8})\.", log or "")  # it shows a line feed as a dot
    return found and found[1] + "\n"


def torture_sources():
    folder = unpacked("torture", GCC, 4, "*/gcc.c-torture/execute/*")
    return sorted((folder / "execute").glob("*.c"))


def judge_torture(source):
    """No test passes by skipping itself on RISC-V, or by running off its end into `_exit`."""
    return remembered(run_with_newlib, source, "-O2", "-U__riscv", "-mllvm", "-trap-unreachable",
                      *OLD_C)


def csmith_source(seed, int_bits):
    options = ["--seed", str(seed), "--no-argc", "--concise"]
    if int_bits == 16:
        options += SMALL + (["--no-longlong", "--no-math64"] if seed % 4 else [])
    elif seed % 10:
        options += QUICK
    path = CACHE / "csmith" / f"{seed}-{digest(options)[:6]}.c"
    if not path.exists():
        with appearing(path) as draft, tempfile.TemporaryDirectory() as folder:
            draft.write_bytes(subprocess.check_output(["csmith", *options], cwd=folder))
    return path


def judge_csmith(source, int_bits, *options):
    run = {16: run_with_16_bit_int, 32: run_with_32_bit_int}[int_bits]
    return remembered(run, source, *options)


def shifts_too_far(source):
    """Csmith's guards allow shifts by up to 31, even if `int` has 16 bits."""
    return not judge_csmith(source, 16, "-fsanitize=shift", "-fsanitize-undefined-trap-on-error")


def points_into_packed_structure(source):
    """Clang warns of it for the attribute, but not for the pragma that csmith writes, nor for a
    member of an array's element."""
    text = re.sub(r"#pragma pack\(1\)\s*struct", "struct __attribute__((packed))",
                  source.read_text())
    members = set(re.findall(r"&(g_\d+(?:\[\w+\])+)((?:\.f\d+)+)", text))
    elements = [(re.sub(r"\[\w+\]", "[0]", array), member) for array, member in members]
    uses = "".join(f"{{ __typeof__({element}) *e = 0; __typeof__({element}{member}) *p; "
                   f"p = &e->{member[1:]}; }}" for element, member in elements)
    text += f"void point_at_members(void) {{ {uses} }}"
    result = subprocess.run(["clang-22", "-fsyntax-only", *CSMITH_HEADERS, "-xc", "-"], input=text,
                            capture_output=True, text=True)
    return "-Waddress-of-packed-member" in result.stderr
