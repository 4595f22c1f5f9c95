"""What is built depends on the sources alone: not on the folder, clock, locale or cache."""
import os
import shutil

import pytest
from conftest import LONG, ROOT, Folder

SOURCES = ["starter/starter.isa", "starter/hello.s", "examples/ssl/primes.ssl",
           "examples/c/words.c", "examples/loaf8/loaf8.isa",
           "tests/vectors/javaverilog/Fir16/Fir16.jv"]
# glibc fills fresh memory with this byte, which shows any use of it.
ELSEWHERE = {"TZ": "Asia/Tokyo", "LC_ALL": "C", "USER": "another", "MALLOC_PERTURB_": "165"}


def build_in(path, line, environment, time):
    (path / "out").mkdir(parents=True)
    for source in SOURCES:
        os.utime(shutil.copy(ROOT / source, path), (time, time))
    Folder(path).run(*line.split(), env=os.environ | environment)
    return {file.name: file.read_bytes() for file in (path / "out").iterdir()}


@pytest.mark.parametrize("line", [
    "build -t starter.isa hello.s --all -o out",
    "run primes.ssl --all -o out",
    "build -t rv32im -g --debug-folder . primes.ssl -o out/p.elf",
    "build -t rv32im -g --debug-folder . -c words.c -o out/p.o",
    "build -t ember words.c -o out/p.elf",
    "build -t ember -g --debug-folder . words.c -o out/p.elf -o out/p.map -o out/p.lst",
    "manual ember -o out/ember.html",
    "highlight ember -o out/ember.json",
    "microcode loaf8.isa -o out/rom.hex -o out/table.txt",
    "disasm -t starter.isa hello.s -o out/back.s",
    "vm build acheron -o out",
    "rtl starter.isa -o out",
    "jv Fir16.jv -o out",
])
def test_two_builds_give_the_same_bytes(tmp_path, line):
    cache = {"COREWRIGHT_CACHE": str(tmp_path / "cache")} if LONG else {}
    first = build_in(tmp_path / "here", line, {}, 0)
    shutil.rmtree(tmp_path / "here")
    second = build_in(tmp_path / "far/away (2)", line, ELSEWHERE | cache, 10**9)
    assert first and first.keys() == second.keys()
    assert [name for name in first if first[name] != second[name]] == []


def test_debug_data_names_the_folder(cw):
    cw.write("p.s", "nop\n")
    for options, folder in ([], cw.path), (["--debug-folder", "/src/game"], "/src/game"):
        cw.run("build", "-t", "rv32im", "-g", "-c", "p.s", *options)
        assert f'DW_AT_comp_dir\t("{folder}")' in cw.tool("llvm-dwarfdump", "p.o").decode()
