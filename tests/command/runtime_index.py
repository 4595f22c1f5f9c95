"""Writes runtime/members.txt, which says where each symbol of the C library is defined.

Run it after adding a function to runtime/: python3 tests/command/runtime_index.py
It compiles all of newlib with clang's own RV32 back end, which takes a minute the first time.
The judges of c_suites.py link with the same objects.
"""
import functools
import hashlib
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

RUNTIME = Path(__file__).resolve().parents[2] / "runtime"
NEWLIB = "/usr/src/newlib/newlib-3.3.0.tar.xz"
CACHE = RUNTIME.parent / "build" / "c-suites"

RV32 = ["clang-22", "--target=riscv32", "-march=rv32im", "-Xclang", "-mlong-double-64", "-w"]
# As in src/driver/runtime/library.c.
MEMBER_FLAGS = ["-std=gnu11", "-fno-builtin", "-ffp-contract=off", "-D_COMPILING_NEWLIB"]

FOLDERS = [
    *(f"libc/{name}" for name in (
        "ctype", "errno", "locale", "misc", "reent", "search", "signal", "stdio", "stdlib",
        "string", "syscalls", "time")),
    *(f"libm/{name}" for name in ("common", "complex", "math"))]

# These need a system that is not there, are other forms of what is listed, or are no sources.
LEFT_OUT = [
    "*64r.c", "nano-vf*", "mallocr.c", "arc4random*", "hash*.c", "ndbm.c", "misc/*init.c",
    "misc/fini.c", "lock.c", "__dprintf.c", "execr.c", "sysexecve.c", "sysfork.c", "syswait.c",
    "lctype.c", "lmessages.c", "lmonetary.c", "cxa_*", "on_exit*", "quick_exit.c",
    "hcreate*", "rpmatch.c", "mtrim.c", "valloc.c", "nl_langinfo.c", "towctrans*.c"]

STRING, INTEGER = "-DSTRING_ONLY", "-DINTEGER_ONLY"
VARIANTS = {
    **dict.fromkeys(["vfprintf.c", "vfwprintf.c", "vfscanf.c", "vfwscanf.c"],
                    [[], [STRING], [INTEGER], [STRING, INTEGER]]),
    "nano-mallocr.c": [
        ["-DINTERNAL_NEWLIB", *(f"-DDEFINE_{name}" for name in names.split())]
        for names in ("MALLOC", "FREE", "CALLOC", "REALLOC", "MEMALIGN", "MALLOC_USABLE_SIZE",
                      "MALLINFO", "MALLOC_STATS")]}

HEADING = """\
# Each member of the C library: its source, its options, and the symbols that it defines.
# Corewright's own come first, and win over newlib's. tests/command/runtime_index.py writes this.
"""


@contextmanager
def appearing(path):
    """Gives a path to fill, which takes the name `path` only when it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        yield draft
        if not path.exists():
            draft.rename(path)


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def unpacked(name, archive, strip, *patterns):
    folder = CACHE / name
    if not folder.exists():
        with appearing(folder) as draft:
            draft.mkdir()
            subprocess.run(["tar", "xf", archive, "-C", draft, f"--strip-components={strip}",
                            "--wildcards", *patterns], check=True)
    return folder


def newlib():
    return unpacked("newlib", NEWLIB, 2, "*/newlib/libc/include",
                    *(f"*/newlib/{folder}" for folder in FOLDERS))


def header_flags():
    return ["-nostdlibinc", "-isystem", RUNTIME / "include", "-isystem", newlib() / "libc/include"]


@functools.cache
def configuration():
    return digest([path.read_bytes() for path in sorted((RUNTIME / "include").rglob("*.h"))])


def compile_member(source, options):
    key = digest(source.read_bytes(), options, configuration())
    path = CACHE / "members" / f"{source.stem}-{key}.o"
    if not path.exists():
        with appearing(path) as draft:
            folders = ["-iquote", newlib() / "libm/common", "-I", source.parent]
            subprocess.run([*RV32, *MEMBER_FLAGS, *header_flags(), *folders, *options, "-c", source,
                            "-o", draft], check=True)
    return path


def newlib_members():
    """The name, options and object of each."""
    for folder in FOLDERS:
        for source in sorted((newlib() / folder).glob("*.c")):
            if not any(map(source.match, LEFT_OUT)):
                for options in VARIANTS.get(source.name, [[]]):
                    yield f"{folder}/{source.name}", options, compile_member(source, options)


def own_members():
    chosen_by_driver = [f"-DWITH_{name}" for name in (
        "WIDTHS", "DETAILS", "LONG", "LONG_LONG", "FLOATS")]
    for source in sorted(RUNTIME.glob("*/*.c")):
        yield str(source.relative_to(RUNTIME.parent)), [], compile_member(source, chosen_by_driver)


def index_lines(members):
    for name, options, path in members:
        listing = subprocess.check_output(
            ["riscv64-unknown-elf-nm", "--extern-only", "--defined-only", "-j", path], text=True)
        if listing:
            yield " ".join([name, *options, *sorted(listing.split())]) + "\n"


def index_text():
    return HEADING + "".join(index_lines([*own_members(), *newlib_members()]))


if __name__ == "__main__":
    (RUNTIME / "members.txt").write_text(index_text())
