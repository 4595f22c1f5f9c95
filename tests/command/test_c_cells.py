"""C on machines whose cells are wider than a byte."""
import re
from string import Template

import pytest

from conftest import LONG, ROOT

MACHINES = ROOT / "tests" / "machines"
PROGRAMS = sorted((ROOT / "tests" / "c").glob("*.c"))
LEVELS = ["-O2", "-Os", "-O0"]

# Bits in a cell and in a register, cells, order; then the bytes in an `int` and in a cell.
SHAPES = {
    "16": (16, 16, 1 << 15, "little", 2, 2),
    "16-full": (16, 16, 1 << 16, "little", 2, 1),
    "18": (18, 18, 1 << 15, "little", 2, 2),
    "24": (24, 24, 1 << 20, "little", 4, 2),
    "32": (32, 32, 1 << 20, "little", 4, 4),
    "12-in-24": (12, 24, 1 << 16, "little", 2, 1),
    "16-in-32": (16, 32, 1 << 20, "big", 4, 2),
    "12": (12, 12, 1 << 12, "little", 2, 1),
}


def describe(cw, shape):
    cell, word, cells, order, *_ = SHAPES[shape]
    pc = min(word, 16)
    return cw.write("wordy.isa", Template((MACHINES / "wordy.isa.in").read_text()).substitute(
        cell=cell, word=word, cells=cells, order=order, pc=pc, code_cells=1 << pc,
        padding=48 - word, view=f".u{word}" if word > cell else ""))


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape != "12"])
def test_the_features_of_c(cw, shape):
    machine = describe(cw, shape)
    quick = [(ROOT / "tests" / "c" / f"{name}.c", level)
             for name, level in (("bytes", "-O2"), ("stack", "-O0"))]
    for program, level in [(p, level) for p in PROGRAMS for level in LEVELS] if LONG else quick:
        assert cw.run("run", "-t", machine, level, program).stdout == ""


@pytest.mark.parametrize("shape", SHAPES)
def test_bytes_fill_a_cell_from_its_low_end(cw, shape):
    *_, int_bytes, cell_bytes = SHAPES[shape]
    cw.write("p.c", f"""
        #include <corewright.h>
        #include <stdint.h>
        #include <stdio.h>
        _Alignas(4) char text[] = "ABCD";
        int main(void) {{
            uintptr_t cell = (uintptr_t)text / {cell_bytes};
            printf("%d %lx ", (int)sizeof(int), __corewright_load_cell(cell));
            __corewright_store_cell(cell, 'a');
            puts(text);
        }}""")
    result = cw.run("run", "-t", describe(cw, shape), "-Os", "p.c")
    text = "aBCD" if cell_bytes == 1 else "a"
    assert result.stdout == f"{int_bytes} {'44434241'[-2 * cell_bytes:]} {text}\n"


def test_on_an_accumulator_machine(cw):
    cw.write("p.c", """
        #include <stdio.h>
        const char *volatile words[] = {"two", "one"};
        volatile int large = 0x4142;
        int main(void) {
            putchar(large >> 8);
            puts(words[large & 1]);
        }""")
    result = cw.run("run", "-t", MACHINES / "accumulator" / "twelve.isa", "-Os", "p.c")
    assert result.stdout == "Atwo\n"


def test_two_bytes_to_a_cell_on_an_accumulator_machine(cw):
    text = (MACHINES / "accumulator" / "twelve.isa").read_text()
    for old, new in [("4096 cells of 12", "32768 cells of 16"), (": 12", ": 16"), ("u12", "u16"),
                     (":11 ", ":15 "), ("= 0xFFF", "= 0x7FFF"), ("0xF00..0xF7F", "0x7000..0x707F"),
                     ("0xEFF", "0x6FFF")]:
        text = text.replace(old, new)
    cw.write("wider.isa", re.sub(r"= 0x(\d{3})\b", r"= 0x0\1", text))
    assert cw.run("run", "-t", "wider.isa", "-Os", ROOT / "tests" / "c" / "bytes.c").stdout == ""


def test_printf_on_abcore16(cw):
    """It can only print numbers, so each byte comes as one."""
    cw.write("p.c", """
        #include <corewright.h>
        #include <stdio.h>
        int putchar(int byte) { __corewright_print(byte); return byte; }
        int main(void) { printf("%5s|%-4d|%lx|%c", "ab", -12, 0x12345678L, 'z'); }""")
    for level in LEVELS:
        numbers = cw.run("run", "-t", "abcore16", level, "p.c").stdout.split()
        assert bytes(map(int, numbers)) == b"   ab|-12 |12345678|z"


def test_named_words_cost_no_shift(cw):
    cw.write("p.c", """
        int total, table[100];
        void add(int count, int place) {
            volatile int own[4] = {0};
            for (int i = 0; i < count; i++)
                total += table[i] + own[place];
        }""")
    cw.run("build", "-t", "abcore16", "-c", "-S", "p.c", "-o", "p.sal")
    assert "LOADFR" in cw.text("p.sal") and not re.search("SH[LR]", cw.text("p.sal"))


@pytest.mark.parametrize("apart", [False, True], ids=["together", "objects"])
def test_pointers_between_c_and_assembly(cw, apart):
    cw.write("main.c", """
        #include <corewright.h>
        extern int *volatile second, (*volatile callback)(int *);
        int main(void) { __corewright_print(callback(second)); }""")
    cw.write("data.c", """
        int fetch(int *), numbers[] = {7, 8};
        int *volatile second = numbers + 1, (*volatile callback)(int *) = fetch;""")
    cw.write("fetch.sal", ".global fetch\nfetch: SHR R0, #1\nLOADI R0, R0\nRET\n")
    if apart:
        cw.run("build", "-t", "abcore16", "-c", "data.c", "-o", "data.o")
    inputs = ["fetch.sal", "main.c", "data.o" if apart else "data.c"]
    assert cw.run("run", "-t", "abcore16", *inputs).stdout == "8\n"


def test_a_pointer_into_the_middle_of_a_device_is_refused(cw):
    cw.write("p.c", "int main(void) {\n *(volatile int *)ADDRESS = 5; }")
    assert cw.run("run", "-t", "abcore16", "-DADDRESS=0x1FE", "p.c").stdout == "5\n"
    errors = cw.run("run", "-t", "abcore16", "-DADDRESS=0xFF", "p.c", status=1).stderr
    assert "p.c:2" in errors and "__corewright_store_cell" in errors


def test_constants_beyond_the_reach_of_pointers_are_refused(cw):
    text = re.sub(r"memory rom.*", "", describe(cw, "16").read_text())
    cw.write("one.isa", text.replace("to:rom", "to:ram").replace("32768 cells", "65536 cells")
             .replace("r2 = 32768 - 16", "r2 = 0x1000").replace("0x40..32768", "0x400..0x800"))
    cw.write("p.c", """
        const char large[600] = {[599] = 7};
        int main(void) { return large[*(volatile int[]){599}]; }""")
    cw.run("run", "-t", "one.isa", "--org", "0x7000", "p.c", status=7)
    for origin in ("0x7F00", "0x9000"):
        errors = cw.run("run", "-t", "one.isa", "--org", origin, "p.c", status=1).stderr
        assert "C's pointers end" in errors


def test_debug_data_places_variables_by_cells(cw):
    cw.write("p.c", "char first = 1; long second = 2; int main(void) { return first + second; }")
    cw.run("build", "-t", "abcore16", "-g", "-O0", "p.c", "-o", "p.elf")
    entries = cw.tool("readelf", "--debug-dump=info", "p.elf").decode()
    assert re.findall(r"DW_OP_addr: (\w+)", entries) == ["1000", "1001"]


def test_cells_of_a_byte_are_reached_in_the_same_way(cw):
    cw.write("p.c", """
        #include <corewright.h>
        int main(void) {
            __corewright_store_cell(0xC000, 0x109);
            return __corewright_load_cell(0xC000) + __corewright_load_cell(0xC001);
        }""")
    cw.run("run", "-t", MACHINES / "sixteen.isa", "p.c", status=9)


def test_cells_of_less_than_a_byte_are_refused(cw):
    cw.write("narrow.isa", (MACHINES / "sixteen.isa").read_text()
             .replace("of 8 bits", "of 4 bits").replace("s[7:0]", "s[3:0]"))
    cw.write("p.c", "int main(void) {}")
    assert "cells of at least 8 bits" in cw.run("run", "-t", "narrow.isa", "p.c", status=1).stderr
