"""`corewright debug`, driven by scripts and through a terminal."""
import os
import pty
import random
import re
import select
import shutil
import subprocess

import pytest
from conftest import ROOT, TIMEOUT, TINY, read_state

TOUR = ROOT / "tests" / "vectors" / "debug" / "tour.c"
WORKLOADS = ROOT / "bench" / "workloads"

SSL = """\
var total;
var squares[6];
func square(n) {
    var result;
    result = n * n;
    return result;
}
func main() {
    var i;
    for (i = 0; i < 6; i = i + 1) {
        squares[i] = square(i);
        total = total + squares[i];
    }
    print total;
}
"""


def debug(cw, script, *arguments, status=0):
    """The script's commands are separated by `;`."""
    result = cw.run("debug", *arguments, input=script.replace(";", "\n"), status=status)
    return result.stdout + result.stderr


def assert_in_order(text, *parts):
    at = 0
    for part in parts:
        assert part in text[at:], f"{part!r} is missing after {at}:\n{text}"
        at = text.index(part, at) + len(part)


def results(text):
    return re.findall(r"^\$\d+ = (.*)", text, re.M)


def functions(text):
    return re.findall(r"^#\d+ +(?:0x\w+ in )?(\S+)", text, re.M)


@pytest.fixture
def tour(cw):
    shutil.copy(TOUR, cw.path)
    return cw


# ---- Compiled programs

@pytest.mark.parametrize("form", ["source", "elf"])
def test_ssl_on_abcore16(cw, form):
    cw.write("p.ssl", SSL)
    cw.run("build", "p.ssl", "-O0", "-g", "-o", "p.elf")
    out = debug(cw, "b square if n == 3;r;bt;n;p result;up;p I;finish;down;finish;d;watch total;c;"
                    "d;u 14;p squares;who squares[2];p i;c",
                "p.ssl" if form == "source" else "p.elf", status=1)
    assert_in_order(out, "Breakpoint 1, square (n=3) at", "5\t    result = n * n;", "in main () at",
                    "p.ssl:11", "Value returned is $3 = 9", "Old value = 5\nNew value = 14",
                    "squares[2] went from 0 to 4 here", "11\t", "55\n", "halted with status 0",
                    "<stdin>:8: error: this is the outermost frame")
    assert results(out) == ["9", "3", "{0, 1, 4, 9, 16, 25}", "2"]


@pytest.mark.parametrize("target, form", [("ember", "source"), ("ember", "elf"),
                                          ("rv32im", "source"), ("rv32im", "elf")])
def test_stepping_through_c(tour, target, form):
    if form == "elf":
        tour.run("build", "-t", target, "tour.c", "-O0", "-g", "-o", "tour.elf")
    out = debug(tour, "start;n 3;s;fin;b 9 if n == 1;ignore 1 1;c;bt;d;fin;info locals;n;rn;rs;"
                      "reverse-finish;up 2;until 20;n;p table[19];rn;p table[19];n;n;rs;c",
                "-t", target, "tour.c" if form == "source" else "tour.elf", status=1)
    assert_in_order(out, "main () at", "14\t", "17\t", "factorial (n=0)", "returned is $1 = 1",
                    "factorial (n=1)", "#1  0x", "factorial (n=2)", "#2  0x", "main ()", "rest = ",
                    "11\t", "10\t", "20\t", "21\t", "20\t", "21\t", "34 hello\n", "22\t", "21\t",
                    "halted with status 3", "no frame further out")
    assert results(out) == ["30000", "0"]
    assert out.count("34 hello") == 1


EXPRESSIONS = {
    "first": r'\{key = 1, flag = 1, next = 0x\w+ <second>, name = "one", colour = GREEN\}',
    "first.next->flag": "5", "first.next->colour == BLUE": "1", "word": r'0x.* "hello"',
    "word[1]": "101 'e'", "table": r"\{1, 1, 2, 6, 24, 0 <repeats 15 times>\}",
    "*(table + 3) * -2": "-12", "&table[4] - table": "4", "table[1]@3": r"\{1, 2, 6\}",
    "/x total": "0x22", "/t 5": "101", "ratio * 3": "4.5", "-7 / 2": "-3", "-1 < 1u": "0",
    "(unsigned char)300": "44 ','", "sizeof(struct node) == sizeof first": "1",
    "0 && 1 / 0": "0", "total > 9 ? 'a' : 'b'": "97 'a'", "1 + 2 * 3 << 1 | 1": "15",
    "((struct node *)&second)->name": '"two"', "second.flag = 10": "2", "second.key": "2",
    "total += 8": "42", "$ + 1": "43", "factorial": r"\{int \(int\)\} 0x\w+ <factorial>",
}


@pytest.mark.parametrize("target", ["ember", "6502", "eclair", "abcore16"])
def test_expressions_on_every_layout(tour, target):
    tour.write("tour.c", re.sub(r"printf\(.*\)", "total += *word", TOUR.read_text()))
    script = "b 20;r;" + ";".join("p " + text for text in EXPRESSIONS)
    found = results(debug(tour, script, "-t", target, "tour.c"))
    assert len(found) == len(EXPRESSIONS)
    for (text, pattern), value in zip(EXPRESSIONS.items(), found):
        assert re.fullmatch(pattern, value), (text, value)


@pytest.mark.parametrize("target", ["6502", "eclair"])
def test_callers_without_frame_information(tour, target):
    out = debug(tour, "b 9;ignore 1 4;r;bt;d;up 4;p i;n;watch table[19];c", "-t", target, "tour.c")
    assert functions(out) == ["factorial"] * 4 + ["main"] * 2
    assert_in_order(out, "$1 = 4", "18\t", "Old value = 0\nNew value = 1")


@pytest.mark.parametrize("target", ["6502", "eclair"])
def test_a_recursive_function_has_its_locals_with_virtual_registers(tour, target):
    out = debug(tour, "b factorial if n == 4;r;d;b 9;c;bt;d;up;set var n = 7;down;fin;fin;n;"
                      "p rest;up;p n", "-t", target, "tour.c")
    assert_in_order(out, "#0  factorial (n=1)", "(n=2)", "(n=3)", "(n=4)", "main ()",
                    "returned is $1 = 1", "returned is $2 = 7")
    assert results(out) == ["7", "4"]


def test_a_variable_out_of_scope_is_not_taken_for_a_flag(tour):
    out = debug(tour, "start;p n;p $n < 2", "-t", "ember", "tour.c", status=1)
    assert "there is no `n` here; the register is `$n`" in out
    assert results(out) == ["1"]


def test_a_watch_on_a_local_ends_with_its_frame(tour):
    out = debug(tour, "b 10 if n == 2;r;d;watch rest;c;c;i b", "-t", "ember", "tour.c")
    assert_in_order(out, "New value = 1\nfactorial (n=2)", "Watchpoint 2 is deleted", "main ()",
                    "No breakpoints")


def test_a_watch_on_a_register_holds_in_other_functions(tour):
    out = debug(tour, "start;watch $s11;c;who $sp", "-t", "rv32im", "tour.c")
    assert "halted with status 3" in out and "unreadable" not in out


@pytest.mark.parametrize("target, engine", [("rv32im", "jit"), ("ember", "interp")])
def test_watches_on_reads(tour, target, engine):
    out = debug(tour, "start;rwatch table[3];c;p i;d;awatch table[4];c;c;rc;rc;i b;rwatch $pc",
                "-t", target, "tour.c", "--engine", engine, status=1)
    assert_in_order(out, "Read watchpoint 1: table[3]\nValue = 6\n", "18\t", "$1 = 3",
                    "Old value = 0\nNew value = 24\n", "Value = 24\n", "18\t", "Value = 24\n",
                    "18\t", "New value = 24\n", "17\t", "hit 4 times", "does not lie in memory")


def test_rust(cw):
    out = debug(cw, "b Point::sum;r;bt;p *self;fin;u 39;p text;p NAME;p slice;p slice[1];p pair;"
                    "p pair.1;p TOTAL;who TOTAL;p total", "-t", "rv32im", TOUR.with_suffix(".rs"))
    assert functions(out) == ["sum", "main"]
    assert "Value returned is $2 = -1" in out and "TOTAL went from 7 to 34" in out
    assert results(out) == ["{x = 3, y = -4, colour = Green}", '"abc"', '"hello"', "{2, 3}", "3",
                            "(1, true, 233 '\\351')", "true", "34", "27"]


@pytest.mark.parametrize("form", ["tour.rs", "tour.elf"])
def test_enums_of_rust_show_their_variants(cw, form):
    shutil.copy(TOUR.with_suffix(".rs"), cw.path)
    if form == "tour.elf":
        cw.run("build", "-t", "rv32im", "tour.rs", "-O0", "-g", "-o", form)
    out = debug(cw, "b 39;r;p shapes;p shapes[2].h;p maybe;p none", "-t", "rv32im", form)
    assert results(out) == ["{Dot, Circle(2), Rect {w = 3, h = 5}}", "5", "Some(5)", "None"]


@pytest.mark.parametrize("level", ["-O0", "-O1"])
def test_files_from_gcc(tour, level):
    tour.write("tour.c", TOUR.read_text().replace("#include <stdio.h>", "#define printf(...)"))
    subprocess.run(["riscv64-unknown-elf-gcc", "-march=rv32im", "-mabi=ilp32", level, "-g", "-w",
                    "-nostdlib", "-Wl,--no-warn-rwx-segments", WORKLOADS / "start-rv32.s", "tour.c",
                    "-lgcc", "-o", "tour.elf"], cwd=tour.path, check=True)
    out = debug(tour, "b factorial if n == 4;r;d;b 9;b factorial if n == 1;c;bt;f 4;p i;p total;"
                      "p *first.next;who table[3];p i", "tour.elf")
    assert_in_order(out, "#0  factorial (n=1)", "(n=2)", "(n=3)", "(n=4)", "main ()", "tour.c:17",
                    "table[3] went from 0 to 6")
    total = "10" if level == "-O0" else "<optimised out>"
    second = '{key = 2, flag = 5, next = 0x0, name = "two", colour = BLUE}'
    assert results(out) == ["4", total, second, "3"]


def test_damaged_dwarf_does_no_harm(tour):
    tour.run("build", "-t", "rv32im", "tour.c", "-O0", "-g", "-o", "tour.elf")
    sound = tour.bytes("tour.elf")
    start, chance = sound.index(b"Corewright "), random.Random(1)
    for _ in range(12):
        damaged = bytearray(sound)
        for _ in range(6):
            damaged[start + chance.randrange(1000)] = chance.randrange(256)
        tour.write("bad.elf", bytes(damaged))
        with tour.start("debug", "bad.elf", stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL) as process:
            process.communicate(b"b factorial\nr\nbt full\np first\nptype first\nn\nl\n", TIMEOUT)
        assert process.returncode in (0, 1)


# ---- Assembly

def test_assembly_on_ember(cw):
    cw.write("p.s", "start: ldi r1, 3\nagain: brl twice\n sub r1, r1, 1\n bra.ne again\n halt\n"
                    "twice: add r2, r2, 2\n ret\n")
    out = debug(cw, "n;n;p $r2;b twice;c;bt;i r r1;fin;d;watch $r2 if $r2 == 6;c;rsi;x/2i twice",
                "-t", "ember", "p.s")
    assert functions(out) == ["twice", "again"]
    assert_in_order(out, "3\t sub", "$1 = 2", "r1          0x00000002", "Old value = 4",
                    "=> 0x", "<twice>:\tadd r2, r2")


def test_a_huge_array_is_cut_short(cw):
    cw.write("p.s", "start: nop\n")
    out = debug(cw, "p *(uint32_t *)0x1000000@0x10000000", "-t", "rv32im", "p.s")
    assert results(out) == ["{0 <repeats 262144 times>...}"]


def test_a_deep_frame_keeps_its_number_apart(cw):
    cw.write("p.s", "start: call start\n")
    out = debug(cw, "si 102;f 100", "-t", "abcore16", "p.s")
    assert "#100 0x" in out


def test_a_constant_comes_before_a_flag_of_its_name(cw):
    cw.write("p.s", "N = 3\nstart: ldi r1, N + 1\n halt\n")
    assert results(debug(cw, "n;p N;p $N;p r1", "-t", "ember", "p.s")) == ["3", "0", "4"]


def test_assembly_on_eclair_behind_its_page_table(cw):
    out = debug(cw, "b keep;ignore 1 2;r;bt;p *(uint16_t *)0x8000;d;who *(uint16_t *)0x8000;"
                    "p $a;p physical[0x100000] * 256 + physical[0x100001];fin;p $c",
                "-t", "eclair", ROOT / "bench" / "rates" / "eclair.s", "-D", "ROUNDS=1")
    assert functions(out) == ["keep", "turn"]
    assert results(out) == [str(3 * 0x779), str(3 * 0x779), str(2 * 0x779), "49998"]


def test_assembly_on_acheron(cw):
    cw.write("p.s", "start: grow 2\n with r0\n setp 12\n call square\n stma $0400\n native\n rts\n"
                    "square: mgrow 2\n movep r0\n mul r2\n movep r2\n retm\n")
    out = debug(cw, "b 10;r;bt;p $r2;set $r2 = 5;fin;p $P;watch ram[0x400];c;rc;rc;p r2;i r",
                "-t", "acheron", "p.s")
    assert functions(out) == ["square", "start"]
    assert results(out) == ["12", "60", "5"]
    assert_in_order(out, "New value = 60", "5\t stma", "Breakpoint 1", "cstack")
    out = debug(cw, "b square;rwatch square;c",
                "-t", "acheron", "p.s", "--on-host=interpret", status=1)
    assert_in_order(out, "Read watchpoint 1: square\nValue", "runtime.s", "that is bytecode")


def test_an_interrupt_is_a_frame(cw):
    out = debug(cw, "b tick;r;bt;fin;d;c", ROOT / "examples" / "ticker" / "chase.s")
    assert functions(out) == ["tick", "sleep"]
    assert_in_order(out, "sleep ()", "lda TIMER_COUNT", "!\n", "halted")


def test_who_wrote_a_named_cell_even_the_same_value(tiny):
    tiny.write("p.s", "COUNT = 99\nlda #5\nsta COUNT\nsta COUNT\nhlt\n")
    assert_in_order(debug(tiny, "c;who COUNT;who COUNT;who COUNT", "p.s"), "from 5 to 5", "4\tsta",
                    "from 0 to 5", "3\tsta", "Nothing has written COUNT")


def test_who_stays_where_it_is_if_nothing_wrote(tiny):
    out = debug(tiny, "si 2;who ram[99];p $instructions;c;who ram[99];p $instructions", "p.s")
    assert out.count("Nothing has written") == 2 and results(out) == ["2", "3"]


def test_each_bank_has_its_own_labels_lines_and_breakpoints(cw):
    cw.write("p.s", "main: bank 1\ncall 0x20\nbank 2\ncall 0x20\nhlt\n"
                    "fixed: bank 3\nnop\nbank 2\nret\n.bank 1\none: nop\nret\n"
                    ".bank 2\ntwo: call fixed\nret\n.bank 3\nthree: next\nnext\n")
    out = debug(cw, "b two;b three + 1;b 7;r;c;bt;up;disas;x/i one;x/2xb three;rc;rs",
                TOUR.with_name("banks.isa"), "p.s")
    assert functions(out) == ["fixed", "two", "main", "two"]
    assert_in_order(out, "<two>: p.s:14", "<three+1>: p.s:18", "Breakpoint 1, two ()",
                    "<two>:\tcall fixed\n=> 0x022 <two+2>:\tret", "<one>:\tnop",
                    "<three>:\t0x03\t0x03", "Breakpoint 1, two ()", "4\tcall 0x20")


def test_delay_slots(tiny):
    tiny.write("tiny.isa", TINY + 'register L: 8\ninstruction "ret" = 0x30 { delayed PC = L }\n'
               'instruction "call {to:u8}" = 0x31, to { L = next + 1; delayed PC = to }\n')
    tiny.write("p.s", "main: call f\nout\nhlt\nf: lda #1\nret\nlda #2\n")
    out = debug(tiny, "n;p $A;starti;s;bt;fin;p $A", "p.s")
    assert (results(out), functions(out)) == (["2", "2"], ["f", "main"])
    assert out.count("3\thlt") == 2


def test_an_image_has_only_instructions(tiny):
    tiny.run("build", "p.s", "-o", "p.bin")
    out = debug(tiny, "s;p $A;b *3;c;l", "p.bin", status=1)
    assert_in_order(out, "=> 0x02:\tout", "$1 = 42", "42\n", "=> 0x03:\thlt", "no source is known")


def test_a_fault_can_be_mended(tiny):
    tiny.write("p.s", "lda #7\nbad: .byte 0xEE\nhlt\n")
    assert_in_order(debug(tiny, "c;c;set *bad = 1;c", "p.s"), "fault `illegal_instruction`",
                    "2\tbad", "fault `illegal_instruction`", "7\nThe program has halted")


def test_commands_and_displays(tiny):
    tiny.write("p.s", "top: in\nsta 99\njmp top\n")
    tiny.write("numbers", "4\n5\n6\n")
    out = debug(tiny, "b 3;commands;silent;p ram[99];c;end;display/x $A;r",
                "p.s", "--input", "numbers")
    assert results(out) == ["4", "5", "6"]
    assert_in_order(out, "end_of_input", "1: /x $A = 0x6")


# ---- History

def test_input_is_read_again_and_output_is_not_repeated(tiny):
    tiny.write("p.s", "in\nout\nin\nout\nhlt\n")
    tiny.write("numbers", "11\n22\n")
    out = debug(tiny, "c;rc;si 3;p $A;c", "p.s", "--input", "numbers")
    assert re.findall(r"^\d+$", out, re.M) == ["11", "22"]
    assert results(out) == ["22"]


def test_an_edit_is_part_of_history(tiny):
    out = debug(tiny, "si;set $A = 9;c;rc;si;p $A;c;rc;si;set $A = 8;c", "p.s")
    assert re.findall(r"^\d+$", out, re.M) == ["9", "8"]
    assert results(out) == ["9"]


@pytest.mark.parametrize("engine", ["jit", "interp"])
@pytest.mark.parametrize("target", ["abcore16", "eclair", "ember", "rv32im"])
def test_going_back_gives_the_state_that_run_stops_in(cw, target, engine):
    program = ["-t", target, ROOT / "bench" / "rates" / f"{target}.s", "-D", "ROUNDS=100"]
    chance = random.Random(target)
    script = "b step;ignore 1 300000;c;" + "".join(
        f"{command};p $instructions;i r;echo ----\\n;" for command in (
            f"ignore 1 {chance.randrange(40)};rc", "d;rsi 5", "reverse-finish", "rni 9",
            f"b step;ignore 2 {chance.randrange(999)};c", "d;rn"))
    stops = debug(cw, script, *program, "--engine", engine).split("----\n")[:-1]
    assert len({results(stop)[0] for stop in stops}) == 6
    for stop in stops:
        cw.run("run", *program, "--max-steps", results(stop)[0], "--state", "state", status=124)
        state = read_state(cw.text("state"))
        rows = re.findall(r"^(\w+) .*?(0x\w+)  ", stop, re.M)
        shown = {name: int(value, 0) for name, value in rows if name in state}
        assert len(shown) > 4 and shown == {name: state[name] for name in shown}


def test_history_stays_within_its_bound(cw):
    cw.write("p.c", "unsigned cells[100000];\nint main(void) {\n"
                    " for (unsigned round = 1; round <= 60; round++)\n"
                    "  for (int i = 0; i < 100000; i++)\n   cells[i] += round;\n return 0;\n}\n")
    out = debug(cw, "b 6;r;i history;who cells[7];p round;who cells[7];p cells[99999]",
                "-t", "rv32im", "p.c", "--history", "2")
    assert 400 < int(re.search(r"in (\d+) of 2048 KB", out)[1]) <= 2048
    assert results(out) == ["60", str(sum(range(59)))]


# ---- Mistakes, and the terminal

@pytest.mark.parametrize("line, message", [
    ("brek 3", "did you mean `break`?"), ("re", "may be any of"), ("b 99", "no code at line 99"),
    ("b other.s:1", "no code comes from a file `other.s`"), ("b strat", "did you mean `start`?"),
    ("b start if nothing", "there is no `nothing`"), ("p 1 +", "expected a value at the end"),
    ("p 1 / 0", "division by zero"), ("p $B", "has no register `B`"), ("x/2 256", "outside `ram`"),
    ("p " + "(" * 5000, "nested too deeply"), ("watch 5", "is a constant"),
    ("b start if $A = 1", "did you mean `==`?"), ("p 1 = 2", "cannot be set"),
    ("d 4", "no breakpoint 4"), ("p/q 1", "no format"),
], ids=lambda text: text[:20])
def test_a_mistake_is_named_and_the_script_goes_on(tiny, line, message):
    result = tiny.run("debug", "p.s", input=f"\ufeff# fine\r\n{line}\r\nP 6 * 7", status=1)
    assert result.stderr.startswith("<stdin>:2: error: ") and message in result.stderr
    assert result.stdout == "$1 = 42\n"


def test_jumbled_commands_do_no_harm(tour):
    commands = ("b p x x/3s x/2i who watch display ptype l disas set u f up s n rs rn rsi fin "
                "rwatch reverse-finish rc d condition bt i").split()
    words = ("first table word total n 0 1 17 -1 0xFFFFFFFF * & -> . next [ ] ( ) @ , = + / ? : if "
             "$sp $pc $ struct node char sizeof main factorial ratio ' ram").split()
    chance = random.Random(2)
    lines = (" ".join([chance.choice(commands), *chance.choices(words[:9] * 3 + words, k=count)])
             for count in chance.choices(range(4), k=1500))
    takes_long = re.compile(r"(r?[sn]i?|rc) .*(0xF|\$|[a-z]{3})")
    script = "\n".join(line for line in lines if not takes_long.match(line))
    assert "$1 = " in debug(tour, "start\n" + script, "-t", "ember", "tour.c", status=1)


def test_a_person_at_a_terminal(tiny):
    tiny.write("p.s", "in\nout\nforever: jmp forever\n")
    keyboard, terminal = pty.openpty()
    process = tiny.start("debug", "p.s", stdin=terminal, stdout=terminal, stderr=terminal,
                         start_new_session=True, env={**os.environ, "TERM": "xterm"})

    def press(keys, *awaited):
        os.write(keyboard, keys)
        screen = b""
        while not re.search(b".*".join(map(re.escape, awaited)), screen, re.S):
            assert select.select([keyboard], [], [], TIMEOUT)[0], screen
            screen += os.read(keyboard, 4096)

    try:
        press(b"", b"(cw) ")
        press(b"tbr\tfor\t\n", b"breakpoint 1 at 0x02 <forever>", b"(cw) ")
        press(b"s\n", b"input (0..255): ")
        press(b"77\n", b"2\tout", b"(cw) ")
        press(b"\n", b"77", b"breakpoint 1, forever", b"(cw) ")
        press(b"c\n", b"c\r\n")
        while select.select([keyboard], [], [], 1)[0]:
            os.read(keyboard, 4096)
        process.send_signal(2)
        press(b"", b"Interrupted", b"(cw) ")
        press(b"p 5 + 5\n", b"$1 = 10", b"(cw) ")
        press(b"\x1b[A0\n", b"$2 = 55", b"(cw) ")
        press(b"\x04")
        assert process.wait(TIMEOUT) == 0
    finally:
        process.kill()
        os.close(keyboard)
        os.close(terminal)
