"""ECLair, with and without its errata, against the vectors in tests/vectors/eclair."""
import random
import re

import pytest
from conftest import ROOT, read_state

VECTORS = ROOT / "tests" / "vectors" / "eclair"
TARGETS = ["eclair", "eclair-errata"]
ENGINES = ["jit", "interp"]
PROGRAMS = sorted(path.stem for path in VECTORS.glob("*.s"))
TRACED = ["pc", "a", "b", "c", "d", "sp", "dp", "flags"]

# Maps ROM at 0, RAM at 0x8000 and the devices at 0xFC00, and turns paging on.
START = """
    ldi a, 0x8000; ldi d, 0; wrpte
    ldi a, 0xC400; ldi d, 0x8000; wrpte
    ldi a, 0xDC00; ldi d, 0xFC00; wrpte
    ldi flags, 4; ldi sp, 0x8200; ldi dp, 0
"""


def vector(name, ending):
    return (VECTORS / f"{name}.{ending}").read_text()


def observed_state(name):
    return dict(line.split("=") for line in vector(name, "state").splitlines())


def runs():
    """Each program, on each target on which the hardware's results must hold."""
    targets = {None: TARGETS, "erratum-push": TARGETS[1:], "erratum-call": TARGETS[1:],
               "faults": [], "wrcse": []}
    return [(name, target) for name in PROGRAMS
            for target in targets[observed_state(name).get("needs")]]


def assemble(cw, source):
    cw.write("p.s", source)
    cw.run("build", "-t", "eclair", "p.s", "-o", "p.bin")
    return cw.bytes("p.bin")


def disassemble(cw, image):
    """Gives the source, having checked that it assembles to the image."""
    cw.write("image.bin", image)
    source = cw.run("disasm", "-t", "eclair", "image.bin").stdout
    assert assemble(cw, source) == image
    return source


def run(cw, source, *options, target="eclair", **expected):
    cw.write("p.s", source)
    result = cw.run("run", "-t", target, "p.s", "--state", "state", *options, **expected)
    return result, read_state(cw.text("state"))


def run_vector(cw, name, target, *options, **expected):
    irq = observed_state(name).get("irq", "0")
    return run(cw, vector(name, "s"), "--set", f"irq=0x{irq}", *options, target=target, **expected)


def expect_line(state, line):
    """Compares a line of an observed trace, but for its cycle."""
    actual = [f"{state[name]:0{2 if name == 'flags' else 4}x}" for name in TRACED]
    actual.append("{z}{co}{e}".format(**state))
    assert re.fullmatch(line.split(" ", 1)[1].replace("x", "."), " ".join(actual)), line


@pytest.mark.parametrize("target", TARGETS)
def test_description_is_clean(cw, target):
    result = cw.run("check", target)
    assert result.stderr == ""
    assert f"{256 - 199} of 256 free" in result.stdout


def test_encodings(cw):
    table = [line.split("\t") for line in vector("encodings", "tsv").splitlines()]
    image = assemble(cw, "\n".join(line for line, _ in table))
    assert image == bytes.fromhex(" ".join(cells for _, cells in table))
    lines = [line.split("//")[0].strip() for line in disassemble(cw, image).splitlines()
             if line.startswith(" ")]
    assert len(lines) == len(table)
    for ours, (original, _) in zip(lines, table):
        if original.startswith(("jmp", "call")):  # we name their targets
            assert ours.split()[0] == original.split()[0]
        else:
            assert ours == original.replace("pop pc", "ret")


@pytest.mark.parametrize("name", PROGRAMS)
def test_bytes(cw, name):
    assert assemble(cw, vector(name, "s")) == bytes.fromhex(vector(name, "bytes"))


@pytest.mark.parametrize("name, target", runs())
def test_final_state(cw, name, target):
    observed = observed_state(name)
    ram = bytearray(0x1000)
    for key, value in observed.items():
        if key.startswith("mem"):
            ram[int(key[4:-1], 16) - 0x100000] = int(value, 16)
    pages = [int(observed.get(f"pte[{i:03x}]", "0"), 16) for i in range(4096)]
    for engine in ENGINES:
        result, state = run_vector(cw, name, target, "--engine", engine,
                                   "--dump", f"0x100000:{len(ram)}")
        assert bytes.fromhex(result.stdout) == ram
        assert [state["instructions"], state["cycles"]] == \
            [int(observed["fetches"]), int(observed["cycles"])]
        for register in observed.keys() & {*TRACED, "ptb", "z", "co", "e"}:
            assert state[register] == int(observed[register], 16), register
    result, _ = run_vector(cw, name, target, "--dump", "page_table:0:4096")
    assert [int(entry, 16) for entry in result.stdout.split()] == pages


@pytest.mark.parametrize("name, target", runs())
def test_trace(cw, name, target):
    observed = vector(name, "trace").splitlines()
    run_vector(cw, name, target, "--trace", "trace")
    steps = cw.text("trace").splitlines()
    assert len(steps) == len(observed)
    state = dict.fromkeys([*TRACED, "z", "co", "e"], 0)
    for step, line in zip(steps, observed):
        expect_line({**state, "pc": int(step[:4], 16)}, line)
        for register, value in re.findall(r" (\w+)=([0-9A-F]+)", step):
            state[register] = int(value, 16)
    # Our trace has no cycles, so those are compared at some step limits.
    for count in random.Random(name).sample(range(1, len(observed)), 2):
        _, state = run_vector(cw, name, target, "--max-steps", count, status=124)
        expect_line(state, observed[count])
        assert state["cycles"] == int(observed[count].split()[0])


def test_without_the_errata_push_and_call_do_what_they_should(cw):
    result, _ = run_vector(cw, "erratum_push", "eclair", "--dump", "0x100400:10")
    assert result.stdout.split() == "12 34 56 78 56 78 12 34 00 00".split()
    source = START + "jmp edge\n.org 0xFE\nedge: call sub\nsub: pop a; halt"
    assert [run(cw, source, target=target)[1]["a"] for target in TARGETS] == [0x101, 0x001]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("line, cause", [
    ("ld al, 0x8400", "not present (0x8400)"), ("st a, 0x83FF", "not present (0x8400)"),
    ("call 0x8400", "not present (0x8400)"), ("st al, 0x8801", "not writable (0x8801)"),
])
def test_page_faults(cw, line, cause, engine):
    pages = "ldi a, 0x4401; ldi d, 0x8400; wrpte; ldi a, 0x8402; ldi d, 0x8800; wrpte\n"
    result, state = run(cw, START + pages + line, "--engine", engine, status=125)
    assert state["stop"] == "page_fault"
    assert cause in result.stderr


def test_what_is_not_simulated_says_so(cw):
    _, state = run(cw, vector("fault_write", "s"), status=125)
    assert state["stop"] == "page_fault"
    result, state = run(cw, vector("ext_wrcse", "s"), "--dump", "control_store:0x28:1", status=125)
    assert (state["stop"], result.stdout) == ("redefined_opcode", "00000F00FC000700\n")
    assert "(0x28)" in result.stderr
    _, state = run(cw, "ldi dp, 0xB1; wrcse; ei; cir", status=125)
    assert (state["stop"], state["instructions"]) == ("redefined_opcode", 3)
    assert run(cw, ".byte 0x28", status=125)[1]["stop"] == "illegal_instruction"


@pytest.mark.parametrize("engine", ENGINES)
def test_console(cw, engine):
    result, _ = run(cw, START + """
        ldi b, 0
    loop:
        ld a, 0xFC00        // the byte, and whether the input has ended
        cmp al, bl; jmpne done
        st ah, 0xFC00; st ah, 0xFC02
        jmp loop
    done: halt""", "--engine", engine, input="echo\0" * 50)
    assert result.stdout == "echo\0" * 50


@pytest.mark.parametrize("engine", ENGINES)
def test_warm_code_follows_the_page_table(cw, engine):
    """Calls one virtual address while it is mapped to each of two pages, in both modes."""
    _, state = run(cw, START + """
        ldi c, 0
        ldi flags, 2; ldi ptb, 5
        ldi a, 0x8000; ldi d, 0; wrpte
        ldi a, 0xC400; ldi d, 0x8000; wrpte
        ldi a, 0x8002; ldi d, 0x400; wrpte
        ldi flags, 4
        .rept 3
        ldi a, 0x8001; ldi d, 0x400; wrpte; call often
        ldi a, 0x8002; ldi d, 0x400; wrpte; call often
        .endr
        ldi a, 0x8001; ldi d, 0x400; wrpte; call often
        ldi flags, 6; call often
        ldi flags, 4; call often
        halt
    often:
        ldi d, 100
    1:  call 0x400
        ldi b, 1; sub d, b; jmpnz 1b
        ret
        .org 0x400; ldi b, 1; add c, b; ret
        .org 0x800; ldi b, 100; add c, b; ret""", "--engine", engine)
    assert state["c"] == 5 * 100 + 4 * 100 * 100


def test_a_pointer_walks_across_scattered_pages(cw):
    frames = [(7 * page) % 16 for page in range(16)]
    mappings = "".join(f"ldi a, {0xC400 + frame}; ldi d, {0x8000 + 1024 * page}; wrpte\n"
                       for page, frame in enumerate(frames))
    cw.write("p.s", START + mappings + """
        ldi a, 1; ldi sp, 0x8001; ldi c, 8000
        up: push c; sub c, a; jmpnz up
        ldi c, 8000; ldi d, 0
        down: pop b; add d, b; sub c, a; jmpnz down
        halt""")
    for engine in ENGINES:
        cw.run("run", "-t", "eclair", "p.s", "--engine", engine, "--state", engine)
    assert cw.text("jit") == cw.text("interp")
    assert read_state(cw.text("jit"))["d"] == sum(range(8001)) % 0x10000


def test_a_label_is_a_target_and_a_number_a_distance(cw):
    source = """N = 2
        top: jmp top; jmpz end; jmp N; jmp end - top; jmp LATE; jmp .+4
        end: LATE = -3"""
    assert assemble(cw, source).hex(" ", 3) == "45fffd 80000c 450002 450012 45fffd 450001"


def test_objects_link(cw):
    cw.write("a.s", START + "call far; jmp 1; halt; jmp done")
    cw.write("b.s", """.globl far, done
        far: ldi al, v & 0xFF; ldi ah, v >> 8; st a, v; ret
        done: ld b, v; ld c, pointer; halt
        .data; pointer: .short v + 1
        .bss; .res 2; v: .res 2""")
    for name in "ab":
        cw.run("build", "-t", "eclair", "-c", f"{name}.s")
    cw.run("build", "a.o", "b.o", "-o", "p.elf")
    assert cw.bytes("p.elf")[18:20] == (0x3419).to_bytes(2, "big")
    state = read_state(cw.run("run", "p.elf", "--state", "-").stdout)
    assert (state["b"], state["c"]) == (0x8002, 0x8003)


@pytest.mark.parametrize("line", [
    "add al, bh", "push sp", "ldi a, -1", "ldi al, 256", "jmp 0xFFFF", "jmp -32769", "ldi pc, 1",
    "add A, B",
])
def test_errors(cw, line):
    cw.write("p.s", line)
    assert "p.s:1:" in cw.run("build", "-t", "eclair", "p.s", status=1).stderr


def test_random_images_disassemble(cw):
    disassemble(cw, random.Random(1).randbytes(0x10000))


def test_an_executable_runs_on_the_machine_with_errata(cw):
    cw.write("p.s", "ldi a, 5\nhalt\n")
    cw.run("build", "-t", "eclair", "p.s", "-o", "p.elf")
    assert "instructions=2" in cw.run("run", "-t", "eclair-errata", "p.elf", "--stats").stderr
