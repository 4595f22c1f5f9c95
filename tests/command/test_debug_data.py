"""gdb finds the variables and the callers of compiled code, and `-g` changes none of it."""
import itertools
import re
import subprocess
import time

import pytest

from conftest import TIMEOUT

TYPES = """\
typedef struct node { int key; struct node *next; } Node;
enum colour { RED, GREEN = 5, BLUE = -2 };
struct flags { unsigned low : 3; int wide : 11; _Bool last : 1; };
union word { unsigned whole; unsigned char bytes[4]; };
struct big { long long parts[3]; };
int leaf(Node *list, struct big wide, double ratio, enum colour colour);
"""

LEAF = """\
#include "types.h"
int counter = 7;
static const char *const names[] = {"one", "two"};
short grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
__attribute__((noinline))
int leaf(Node *list, struct big wide, double ratio, enum colour colour) {
    static volatile int calls = 40;
    struct flags flags = {5, -300, 1};
    union word word = {0x04030201};
    int shadow = 1;
    calls++;
    for (int i = 0; i < 2; i++) {
        int shadow = 20 + i;
        counter += shadow + grid[i][2] + *names[i];
    }
    return shadow + flags.wide + word.bytes[1] + list->key + wide.parts[1] + (ratio > 1) + colour;
}
"""

MAIN = """\
#include <stdlib.h>
#include "types.h"
int (*volatile chosen)(const void *, const void *);
volatile int sink;
__attribute__((noinline)) int descend(int depth) {
    volatile char large[5000];
    volatile char *room = __builtin_alloca(depth + 1);
    Node second = {22, 0}, first = {11, &second};
    large[4999] = room[0] = depth;
    if (depth)
        return sink = descend(depth - 1) + large[4999];
    return sink = leaf(&first, (struct big){{1, -2, 1LL << 40}}, 2.5, BLUE);
}
static int compare(const void *a, const void *b) { return descend(2) * 0 + *(int *)a - *(int *)b; }
int main(void) {
    int pair[] = {9, 8};
    chosen = compare;
    qsort(pair, 2, sizeof *pair, chosen);
    return pair[0] - 8;
}
"""

SSL = """\
int total = 1000;
char letters[] = "abc";
func add(int n, char *text) {
    int twice = n + n;
    int row[3] = {4, 5, 6};
    if (n) {
        return add(n - 1, text + 1) + 1;
    }
    total = total + twice + row[1] + *text;
    return total;
}
func main() {
    print add(2, letters);
}
"""

RUST = """\
#![no_std]
#![no_main]
struct Point { x: i32, y: i16 }
fn scale(point: &Point, factor: i32) -> i32 {
    let scaled = [point.x * factor, point.y as i32 * factor];
    let sum = scaled[0] + scaled[1];
    sum + 10
}
#[unsafe(no_mangle)]
extern "C" fn main() -> i32 { scale(&Point { x: 3, y: -4 }, 10) }
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
"""

DISTANCES = """\
#include <corewright.h>
long global = 5;
int main(void) {
    char first[10];
    long second;
    __corewright_print((unsigned short)((unsigned)&second - (unsigned)first));
    __corewright_print((unsigned short)(unsigned)&global);
}
"""


@pytest.fixture
def sources(cw):
    for name, text in {"types.h": TYPES, "leaf.c": LEAF, "main.c": MAIN, "p.ssl": SSL}.items():
        cw.write(name, text)
    return cw


def verify(cw, name):
    assert b"No errors" in cw.tool("llvm-dwarfdump", "--verify", name)
    cw.tool("readelf", "--debug-dump=info,frames-interp,decodedline,Ranges", name)


def debug(cw, *commands):
    """What gdb says to each command, about `p.elf` in QEMU. Addresses become `A`."""
    verify(cw, "p.elf")
    script = "".join(f"echo ====\\n\n{command}\n" for command in commands)
    cw.write("commands", "set width 0\ntarget remote socket\n" + script)
    qemu = subprocess.Popen(["qemu-riscv32", "-g", "socket", "p.elf"], cwd=cw.path)
    try:
        deadline = time.monotonic() + TIMEOUT
        while not (cw / "socket").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        output = subprocess.run(
            ["gdb-multiarch", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-x",
             "commands", "p.elf"], cwd=cw.path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            text=True, timeout=TIMEOUT).stdout
    finally:
        qemu.kill()
        qemu.wait()
    answers = re.sub(r"0x[0-9a-f]{4,}", "A", re.sub(r"\$\d+ = ", "", output)).split("====\n")[1:]
    assert len(answers) == len(commands), output
    return [answer.strip() for answer in answers]


def callers(backtrace):
    return re.findall(r"^#\d+ +(?:A in )?(\S+) \(", backtrace, re.M)


@pytest.mark.parametrize("inputs", ["main.c leaf.c", "main.o leaf.o", "main.c leaf.o"])
def test_variables_of_c(sources, inputs):
    sources.run("build", "-t", "rv32im", "-g", "-O0", "-c", "main.c", "leaf.c")
    sources.run("build", "-t", "rv32im", "-g", "-O0", *inputs.split(), "-o", "p.elf")
    expected = {
        "info args":
            "list = A\nwide = {parts = {1, -2, 1099511627776}}\nratio = 2.5\ncolour = BLUE",
        "print *list->next": "{key = 22, next = 0x0}",
        "whatis list": "type = Node *",
        "print grid": "{{1, 2, 3}, {4, 5, 6}}",
        "output names[1][0]": "116 't'",
        "print chosen": "(int (* volatile)(const void *, const void *)) A <compare>",
        "advance 14": None,
        "print {shadow, i, calls, counter}": "{20, 0, 41, 7}",
        "print flags": "{low = 5, wide = -300, last = true}",
        "print word": '{whole = 67305985, bytes = "\\001\\002\\003\\004"}',
        "advance 16": None,
        "print shadow": "1",
        "frame 2": "#2  A in descend (depth=1) at main.c:11\n11\t" + MAIN.splitlines()[10],
        "print {large[4999], *room}": '"\\001\\001"',
        "print first.next->key": "22",
    }
    answers = debug(sources, "break leaf", "continue", "backtrace", *expected, "frame 0", "finish")
    assert "leaf.c, line 8" in answers[0]
    assert callers(answers[2]) == ["leaf"] + 3 * ["descend"] + ["compare", "qsort", "main"]
    for (command, wanted), answer in zip(expected.items(), answers[3:]):
        assert wanted in (None, answer), command
    assert answers[-1].endswith("Value returned is -289")


def test_optimised_variables_are_right_or_absent(sources):
    sources.run("build", "-t", "rv32im", "-g", "main.c", "leaf.c", "-o", "p.elf")
    answers = debug(sources, "break leaf", "continue", "backtrace", "print ratio", "print calls",
                    "frame 1", "print second.key")
    assert callers(answers[2])[:5] == ["leaf"] + 3 * ["descend"] + ["compare"]
    assert answers[3:5] == ["<optimized out>", "40"]
    assert answers[6] == "22"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_each_instruction_has_a_way_to_the_outermost_frame(sources, level):
    sources.run("build", "-t", "rv32im", "-g", level, "main.c", "leaf.c", "-o", "p.elf")
    sources.write("walk", "set $back = $ra\nwhile $pc != $back\nstepi\nbacktrace -1\nend\n")
    walk = debug(sources, "tbreak *compare", "continue", "source walk")[2]
    assert len(callers(walk)) > 100 and set(callers(walk)) == {"main"} and "stopped" not in walk


@pytest.mark.parametrize("inputs", ["p.ssl", "p.o"])
def test_variables_of_ssl(sources, inputs):
    sources.run("build", "-t", "rv32im", "-g", "-O0", "-c", "p.ssl")
    sources.run("build", "-t", "rv32im", "-g", "-O0", inputs, "-o", "p.elf")
    answers = debug(sources, "break add", "continue", "print n", "delete", "break 10", "continue",
                    "backtrace", "print total", "print letters", "up 2", "info locals")
    assert "line 4" in answers[0] and answers[2] == "2"
    assert callers(answers[6]) == 3 * ["add"] + ["main"]
    assert answers[7] == "1104"
    assert answers[8] == '"abc"' and answers[10] == "twice = 4\nrow = {4, 5, 6}"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("target, inputs", [
    ("rv32im", "main.c leaf.c"), ("ember", "main.c leaf.c"), ("abcore16", "p.ssl"),
    ("6502", "p.ssl")])
def test_the_code_is_the_same(sources, target, inputs, level):
    arguments = "build", "-t", target, level, *inputs.split()
    sources.run(*arguments, "-o", "plain.hex")
    sources.run(*arguments, "-g", "-o", "described.hex", "-o", "p.elf")
    assert sources.bytes("plain.hex") == sources.bytes("described.hex")
    verify(sources, "p.elf")


def test_rust(cw):
    cw.write("p.rs", RUST)
    cw.run("build", "-t", "rv32im", "-g", "-O0", "p.rs", "-o", "p.elf")
    answers = debug(cw, "break p.rs:7", "continue", "print *point", "print scaled", "backtrace")
    assert answers[2].endswith("{x: 3, y: -4}") and answers[3] == "[30, -40]"
    assert callers(answers[4])[:2] == ["scale", "main"]


@pytest.mark.parametrize("target", ["ember", "abcore16b", "6502"])
def test_places_on_machines_without_a_debugger(cw, target):
    """The program prints the distances between its variables, which DWARF must agree with."""
    cw.write("p.c", DISTANCES)
    cw.run("build", "-t", target, "-g", "-O0", "p.c", "-o", "p.elf")
    verify(cw, "p.elf")
    entries = cw.tool("readelf", "--debug-dump=info", "p.elf").decode()
    places = {name: int(number, 16 if kind == "addr" else 10) for name, kind, number in re.findall(
        r"DW_AT_name +: (\w+)\n(?:.*DW_AT.*\n)*?.*DW_OP_(fbreg|addr): ([-\w]+)", entries)}
    distances = [places["second"] - places["first"], places["global"]]
    assert cw.run("run", "p.elf").stdout.split() == [str(n % 65536) for n in distances]


@pytest.mark.parametrize("target", ["ember", "abcore16b"])
def test_frames_on_machines_without_a_debugger(cw, target):
    """A frame is as large as the distance between two of them."""
    cw.write("p.c", """#include <corewright.h>
        void nest(char *outer) {
            char room[50];
            if (outer) __corewright_print(outer - room); else nest(room);
        }
        int main(void) { nest(0); }""")
    cw.run("build", "-t", target, "-g", "-O0", "p.c", "-o", "p.elf")
    table = cw.tool("readelf", "--debug-dump=frames-interp", "p.elf").decode()
    rows = re.findall(r"^[0-9a-f]{8} r\d+\+(\d+) +(.*)", table, re.M)
    size, saves = max(rows, key=lambda row: (int(row[0]), row[1].count("c-")))
    assert cw.run("run", "p.elf").stdout == size + "\n"
    # The return address is the first word. Revision B's stack pointer points at a free one.
    assert {"ember": "c-4", "abcore16b": "c+0"}[target] in saves.split()


SSA_HEAD = "module cells 8 addresses 32\n"
SSA_MAIN = "function @main () (32) {\nb0:\n  return 0:32\n}\n"


def test_more_shapes_of_entry_than_one_octet_can_number(cw):
    kinds = "signed pointer typedef const volatile array function enum struct union unknown".split()
    shapes = list(itertools.product(kinds, ["~", "t"], ["4", str(2 ** 63)], ["", "#0"],
                                    ["", "incomplete"], ["", "{\n m #0 0\n ~ #0 -1\n n 8:3\n}"]))
    heads = itertools.product(["variable", "parameter"], ["~", "v"], ["", "#0"],
                              ["", "!=p.ssa:1:1"])
    cw.write("p.ssa", SSA_HEAD + "unit c p.c {\n" + "".join(" ".join(head) + "\n" for head in heads)
             + "".join(f"variable v{n} #{n}\n" for n in range(len(shapes))) + "}\n"
             + "".join(f"type #{n} {kind} {name} {' '.join(rest)}\n"
                       for n, (kind, name, *rest) in enumerate(shapes)) + SSA_MAIN)
    cw.run("build", "-t", "rv32im", "-g", "p.ssa", "-o", "p.elf")
    entries = cw.tool("readelf", "--debug-dump=info", "p.elf").decode()
    assert "Abbrev Number: 128" in entries
    assert entries.count("DW_TAG_variable") == len(shapes) + 8


@pytest.mark.parametrize("text, cause", [
    ("unit go p.go {\n}\n", "2:6: error: expected `c` or `rust`"),
    ("type #0 class t 4\n", "expected a kind of type"),
    ("data @x 4 ^0 {\n}\n", "no unit has declared this number"),
    ("unit c p.c {\nfunction f {\n" + "scope {\n" * 300, "nested too deeply"),
], ids=["language", "kind", "number", "depth"])
def test_bad_debug_data_is_refused(cw, text, cause):
    cw.write("p.ssa", SSA_HEAD + text + SSA_MAIN)
    assert cause in cw.run("build", "-t", "rv32im", "-g", "p.ssa", status=1).stderr
