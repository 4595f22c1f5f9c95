"""`vm build` and `vm check`, and what a user changes in a virtual machine's description."""
import re
import subprocess
from itertools import product

import pytest

from conftest import LONG, ROOT
from random_semantics import random_description, random_uses
from test_acheron import (BENCHMARKS, FIGURES, SHOW_RESULTS, VECTORS, expected, long_only,
                          sample)

ACHERON = (ROOT / "targets/acheron.isa").read_text()
PRODUCTS = {"acheron.prg", "acheron.inc", "opdesc", "instruction-set.html", "labels", "runtime.s",
            "opcodes.isa"}
FEATURES = "exceptions, globals, traps, dataframes, absolute"

CA65_PROGRAM = """
        .include "acheron.inc"
        .org ${origin:X}
        .include "{source}"
begin:  ldx #$FF
        txs
        lda #$06
        sta gptr+1
        lda #$08
        sta dsptr+1
        lda #0
        sta gptr
        sta dsptr
        sta cstack
        jsr clear_rstack
        jsr enter
{show}
enter:  jsr acheron
        jump start
        .word begin
"""
LAYOUT = """MEMORY { ram: start = 0, size = $10000, file = %O; }
SEGMENTS { CODE: load = ram; }"""


def extend(cw, text, base="acheron"):
    cw.write("my.isa", f"machine my extends {base}\n{text}\n")


def removal_of_all_but(*kept):
    """So that `vm check` is quick."""
    names = [name for name in re.findall(r'^ *instruction "(\w+)', ACHERON, re.M)
             if name not in kept]
    return "remove " + ", ".join(f'"{name}"' for name in names) + "\n"


def opcodes(cw, target="my.isa"):
    cw.run("vm", "build", target, "-o", "out", "-Os")
    return {name: int(number, 16)
            for name, number in re.findall(r"^opcode_(\w+) = \$(\w+)", cw.text("out/acheron.inc"),
                                           re.M)}


def with_ca65(cw, source):
    cw.write("layout.cfg", LAYOUT)
    cw.tool("ca65", source, "-o", "p.o")
    cw.tool("ld65", "-C", "layout.cfg", "p.o", "-o", "p.bin")
    return cw.bytes("p.bin")


def test_products(cw):
    cw.run("vm", "build", "-t", "acheron", "-o", "bin", "-Os")
    assert cw.names() == {f"bin/{name}" for name in PRODUCTS}
    image = cw.bytes("bin/acheron.prg")
    assert image[:2] == b"\x00\x10" and len(image) - 2 <= 2064
    labels = cw.text("bin/labels")
    assert all(re.fullmatch(r"al [0-9A-F]{6} \.\w+", line) for line in labels.splitlines())
    assert "al 00008C .rptr\n" in labels and "al 000085 .rstackTop\n" in labels
    opdesc = cw.text("bin/opdesc")
    assert opdesc.count("\n (op ") == 115
    assert ' (op (opcode #x0c) (name "add") (category math) (operandtext "ra") (doc "Add' in opdesc
    assert ' (native (name "acheron") (calltype "jsr") (category flow) (doc "' in opdesc
    assert ' (zeropage (name "gptr") (category globals) (size 2) (doc "' in opdesc
    page = cw.text("bin/instruction-set.html")
    assert all(text in page for text in ["decloopi", "continueFromInstructionTrap", "currentCatch"])

    cw.run("vm", "build", "acheron", "-o", "raw", "-Os", "-f", "raw", "--line-ends", "crlf")
    assert cw.bytes("raw/acheron.bin") == image[2:]
    assert cw.bytes("raw/opdesc") == cw.bytes("bin/opdesc").replace(b"\n", b"\r\n")


@pytest.mark.parametrize("target, goal", sample(
    product(["acheron", "acheron-2012"], ["-O2", "-Os"]), ("acheron", "-O2")))
def test_ca65_makes_the_same_runtime_from_its_source(cw, target, goal):
    cw.run("vm", "build", target, "-o", ".", "-f", "raw", goal)
    assert with_ca65(cw, "runtime.s") == cw.bytes("acheron.bin")


@pytest.mark.parametrize("target, name", sample(
    [*product(["acheron"], FIGURES), *product(["acheron-2012"], BENCHMARKS)],
    ("acheron", "t09_branch"), ("acheron", "t13_native"), ("acheron-2012", "b5_crc")))
def test_program_from_ca65_runs_under_sim65(cw, target, name):
    cw.run("vm", "build", target, "-o", ".", "-f", "raw")
    source = VECTORS / ("2012" if target == "acheron-2012" else "") / f"{name}.s"
    cw.write("p.s", CA65_PROGRAM.format(origin=0x2000, source=source, show=SHOW_RESULTS))
    code = with_ca65(cw, "p.s")
    cw.run("build", "-t", target, source, "-o", "ours.bin")
    assert code.startswith(cw.bytes("ours.bin"))
    runtime = cw.bytes("acheron.bin").ljust(0x1000, b"\0")
    memory = (bytes(0xE00) + runtime + code).ljust(0x8000, b"\0")
    cw.write("p.sim65", b"sim65\2\0\0\0\2" + code[-2:] + memory)
    assert cw.tool("sim65", "p.sim65") == expected(name)


def test_ca65_keeps_cheap_labels_and_checks_ranges(cw):
    cw.run("vm", "build", "acheron", "-o", ".")
    body = ("regnames one, , three\nouter:\n@top: with three\naddi 0\nsubi -3\nsubic 300\n"
            "addic -1\nwith one+1\ncase 300, @top\nsetp g\ng:\n")
    cw.write("p.s", f'.include "acheron.inc"\n.org $2000\n{body}')
    cw.write("ours.s", body)
    cw.run("build", "-t", "acheron", "ours.s", "-o", "ours.bin")
    assert with_ca65(cw, "p.s") == cw.bytes("ours.bin")
    cw.write("p.s", '.include "acheron.inc"\nfar: .res 200\nba far\n')
    refusal = subprocess.run(["ca65", "p.s"], cwd=cw.path, capture_output=True, text=True)
    assert refusal.returncode and "p.s(3): Error: ba: `to` is out of range" in refusal.stderr


@pytest.mark.parametrize("target, count", sample(
    [("acheron", 113), ("acheron-2012", 92)], ("acheron-2012", 92)))
def test_check_passes(cw, target, count):
    report = cw.run("vm", "check", "-t", target).stdout
    assert report.count(f" {count} handlers agree") == 2
    assert set(report.splitlines()[-1].split(": ")[1].split(", ")) == {"native", "calln"}


@pytest.mark.parametrize("right, wrong, message", [
    ("inc 0,x / beq :+", "inc 0,x / bmi :+", r"after `incp`, the high byte of r\d is"),
    ("lsr cstack / jmp", "asl cstack / jmp", r"after `pushcc`, `cstack` is"),
    ("`pla / pla / jmp mainLoop0`", "`pla / pla / jmp mainLoop1`", r"next instruction's address"),
    ("sta (0,x) / next0", "sta (0,x) / : jmp :-", r"after `clrmb`, it never reaches"),
    ("lda #$7f / cmp 1,x", "lda #$7e / cmp 1,x", r"after `.*bpos"),
])
def test_check_catches_a_planted_fault(cw, right, wrong, message):
    assert right in ACHERON
    cw.write("my.isa", ACHERON.replace(right, wrong)
             + removal_of_all_but("incp", "pushcc", "dropp", "clrmb", "bpos"))
    errors = cw.run("vm", "check", "my.isa", status=1).stderr
    assert re.search(message, errors) and errors.count("error:") == 1 and wrong in errors


@long_only
def test_every_handler_can_be_compiled_from_its_semantics(cw):
    handler = r"\n\s+handler `(?!jmp (leave_bytecode|call_host))[^`]*`(\s+small\s+`[^`]*`)?"
    bare = re.sub(handler, "", ACHERON)
    cw.write("my.isa", bare + "replace const ACHERON_SIZE = 0x2000\n")
    assert "113 were compiled" in cw.run("vm", "check", "my.isa").stdout
    for mode in "interpret", "native":
        run = cw.run("run", "my.isa", VECTORS / "t07_except.s", f"--on-host={mode}",
                     "--dump", "0x400:256")
        assert bytes.fromhex(run.stdout) == expected("t07_except")


@long_only
def test_all_operations_compile(cw):
    extend(cw, removal_of_all_but() + """replace const ACHERON_SIZE = 0x3000
variable seed: 32
table squares: 16 = 0, 1, 4, 9, 16, 25, 36, 4900
operand scale = one of 1, 10, 100, 1000
instruction "sdiv {a:reg}" = opcode, a 0b0 {
    let d = signed(R(a)); let n = signed(P); P = n / d; H = n % d }
instruction "smax {a:reg}" = opcode, a 0b0 { P = signed(P) < signed(R(a)) ? R(a) : P }
instruction "high {a:reg}" = opcode, a 0b0 { P = mul_high(signed(P), signed(R(a))) }
instruction "addv {a:reg}" = opcode, a 0b0 {
    cpush(overflow(P, R(a))); cpush(sub_overflow(P, H)) }
instruction "shifts {a:reg}" = opcode, a 0b0 { let n = R(a); H = signed(P) >> n[4:0]; P <<= n }
instruction "square" = opcode { P = squares[P[2:0]] + parity(P) }
instruction "times {k:scale}" = opcode, 0b00_0000 k { P *= k }
instruction "random" = opcode { seed = seed * 1664525 + 1013904223; P = seed[27:12] }
instruction "ones" = opcode { let n: u16 = 0; for i in 0..15 { if P[i] { n += 1 } }; P = n }
func lowest(word) { let n: u8 = 0; repeat 16 { if word[n] { return n }; n += 1 }; return 99 }
instruction "lowest {a:reg}" = opcode, a 0b0 { assign(a, lowest(P)) }
instruction "clamp {n:s8}" = opcode, n {
    if P == 0 { done }; if signed(P) <= n { P = n }; H = 1 }
instruction "swap {a:reg}" = opcode, a 0b0 { let t = P; P = R(a); assign(a, t); cpush(P == H) }
instruction "either {a:reg}" = opcode, a 0b0 { if cpop() { select(a) }; P += 0x1FF }
instruction "bsr {to:near}" = opcode, to { if P[3] { push16(next); PC = to }; H = next }
""")
    assert "14 were compiled" in cw.run("vm", "check", "my.isa").stdout


def test_removing_an_instruction_renumbers_unless_pinned(cw):
    before = opcodes(cw, "acheron")
    cw.write("pins.isa", cw.text("out/opcodes.isa"))
    added = 'remove "flipc"\ninstruction "twice" = opcode { P <<= 1 }'
    extend(cw, added)
    after = opcodes(cw)
    assert (after["dropc"], after["incp2"], after["twice"]) == (3, 4, 0x72)
    extend(cw, f'include "pins.isa"\n{added}')
    del before["flipc"]
    assert opcodes(cw) == {**before, "twice": 0x73}


def test_features_switch_off(cw):
    extend(cw, f"remove {FEATURES}")
    assert len(opcodes(cw)) == 101
    assert len(cw.bytes("out/acheron.prg")) - 2 < 1800
    assert "rstackTop = $8A\n" in cw.text("out/acheron.inc")
    assert "Trap" not in cw.text("out/acheron.inc")
    for feature in sample(FEATURES.split(", "), "traps"):
        extend(cw, f"remove {feature}")
        cw.run("vm", "build", "my.isa", "-o", "out")


def test_a_runtime_that_outgrows_its_area_shares_its_dispatch(cw):
    extend(cw, "".join(f'instruction "x{n} {{a:reg}}" = opcode, a 0b0 {{ P = P * R(a) + {n} }}\n'
                       for n in range(4)))
    assert "one shared dispatch" in cw.run("vm", "build", "my.isa", "-o", "out").stderr
    cw.write("p.s", "grow 1\nwith r0\nsetp 5\nx3 r0\nstma $400\nnative\nrts\n")
    for mode in "interpret", "specialize", "native":
        run = cw.run("run", "my.isa", "p.s", f"--on-host={mode}", "--dump", "0x400:1")
        assert run.stdout == "1C\n"


def test_with_as_an_instruction_leaves_room_for_256_opcodes(cw):
    target = ROOT / "examples/acheron/byte.isa"
    extend(cw, removal_of_all_but("add"), f'"{target}"')
    assert " 2 handlers agree" in cw.run("vm", "check", "my.isa").stdout
    for mode in "interpret", "specialize", "native":
        run = cw.run("run", target, VECTORS / "t06_calls.s", f"--on-host={mode}",
                     "--dump", "0x400:256")
        assert bytes.fromhex(run.stdout) == expected("t06_calls")


def test_areas_move(cw):
    extend(cw, "replace const ZPSTACK = 0x41\nreplace const ZPTEMP = 0x10\n"
               "replace const ACHERON = 0xC000")
    for mode in "interpret", "specialize", "native":
        run = cw.run("run", "my.isa", VECTORS / "t12_window.s", "--org", "0x900",
                     f"--on-host={mode}", "--dump", "0x400:256")
        assert bytes.fromhex(run.stdout) == expected("t12_window")


@pytest.mark.parametrize("text, message", [
    ("".join(f'instruction "x{n}" = opcode {{}}\n' for n in range(14)),
     "too many opcodes: this one would be number 128, but there are only 128"),
    ("replace const ACHERON_SIZE = 0x800", r"takes \d+ bytes, which is \d+ more than the 2048 at"),
    ("replace const ACHERON = 0x1080", "`ACHERON` must start a page"),
    ("replace const ZPSTACK_SIZE = 10", "the variables take 11 bytes"),
    ("replace const ZPTEMP = 0x20", "overlap `ZPSTACK`"),
    ('instruction "out" = opcode { print(P) }', r"my.isa:2:13: error: this needs a `handler`"),
    ('instruction "x" = opcode {} handler `lda #1 / sat 0,x`', r"my.isa:2:47: error: .*`sat`"),
    ('instruction "me" = opcode { P = here }', "cannot be compiled from `here`"),
    ('pin "ret" = 0x10\npin "call" = 0x10', "pinned twice"),
    ('replace host z80', "no bundled description is called `z80`"),
    ("feature open {\n  const A = 1\n", "never closed"),
])
def test_bad_description(cw, text, message):
    extend(cw, text)
    assert re.search(message, cw.run("vm", "build", "my.isa", "-o", "out", status=1).stderr)
    assert cw.names() == {"my.isa"}


def test_bad_usage(cw):
    cw.write("p.s", "native\nrts\n")
    assert "no virtual machine" in cw.run("vm", "check", "6502", status=1).stderr
    assert "native:NAME" in cw.run("run", "-t", "acheron", "p.s", "--on-host=jit", status=2).stderr
    assert "only with `--on-host`" in cw.run("build", "-t", "acheron", "p.s", "--set", "gptr=1",
                                             status=2).stderr
    assert "vm build" in cw.run("vm", status=2).stderr
    cw.run("run", "-t", "acheron", "p.s", "--on-host=interpret", "--org", "0x1100", status=1)


@pytest.mark.parametrize("seed", range(150 if LONG else 1))
def test_random_semantics_mean_the_same_on_the_host(cw, seed):
    cw.write("my.isa", random_description(seed))
    cw.write("p.s", random_uses(seed))
    run = ["run", "my.isa", "p.s", "--dump", "0x400:128"]
    wanted = cw.run(*run).stdout
    for mode in "interpret", "native":
        assert cw.run(*run, f"--on-host={mode}").stdout == wanted, mode
