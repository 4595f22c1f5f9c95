"""Ember, in both of its encodings, against the vectors in tests/vectors/ember."""
import random
import re

import pytest
from conftest import ROOT, read_state

VECTORS = ROOT / "tests" / "vectors" / "ember"
PROFILES = ["ember", "ember25"]
ENGINES = ["jit", "interp"]
HOT = 50  # turns after which a loop has been translated


def rows(name):
    return [line.split("\t") for line in (VECTORS / name).read_text().splitlines()]


def own_rows(profile, name):
    return rows(name if profile == "ember" else f"{profile}/{name}")


def assemble(cw, profile, source, *options):
    cw.write("p.s", source)
    cw.run("build", "-t", profile, "p.s", "-o", "p.bin", *options)
    return cw.bytes("p.bin")


def disassemble(cw, profile, image, origin):
    """Gives the source, having checked that it assembles to the image."""
    cw.write("image.bin", image)
    source = cw.run("disasm", "-t", profile, "image.bin", "--org", origin).stdout
    assert assemble(cw, profile, source, "--org", origin) == image
    return source


def run(cw, profile, source, *options, **expected):
    cw.write("p.s", source)
    result = cw.run("run", "-t", profile, "p.s", "--state", "state", *options, **expected)
    return result.stdout, read_state(cw.text("state"))


@pytest.mark.parametrize("profile", PROFILES)
def test_description_is_clean(cw, profile):
    assert cw.run("check", profile).stderr == ""


@pytest.mark.parametrize("profile", PROFILES)
def test_encodings(cw, profile):
    table = own_rows(profile, "encodings.tsv")
    image = assemble(cw, profile, "\n".join(row[0] for row in table), "--org", "0x800000")
    at = 0
    for line, cells, _ in table:
        expected = bytes.fromhex(cells)
        assert image[at:at + len(expected)] == expected, line
        at += len(expected)
    assert at == len(image)
    assert ".cell" not in disassemble(cw, profile, image, "0x800000")


@pytest.mark.parametrize("line", [row[0] for row in rows("errors.tsv")])
def test_errors(cw, line):
    cw.write("p.s", line)
    assert "p.s:1:" in cw.run("build", "-t", "ember", "p.s", status=1).stderr


@pytest.mark.parametrize("line", [
    "add.eq r1, r2, r3", "ldis r1, 1", "add.b r1, r2, 256", "add.sh r1, r2, 8192",
    "cmp.sb r1, -129", "ldi.b r1, -1", "ldi.h r1, .",
])
def test_errors_of_ember25(cw, line):
    cw.write("p.s", line)
    assert "p.s:1:" in cw.run("build", "-t", "ember25", "p.s", status=1).stderr


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("profile", PROFILES)
def test_operations(cw, profile, engine):
    table = rows("exec.tsv") + (rows("ember25/exec.tsv") if profile == "ember25" else [])
    source, data = ["ldi r8, $100000", "ldi r10, operands"], ["operands:"]
    for line, a, b, *_ in table:
        data.append(f".word ${a}, ${b}")
        source += [f"ldi r9, {HOT}", "1: ld r1, (r10)", "ld r2, (r10+4)", "ldi r3, $5a5aa5a5",
                   "mov cc, r0", line, "mov r4, cc", "st (r8), r3", "st (r8+4), r4",
                   "sub r9, r9, 1", "bra.ne 1b", "add r8, r8, 8", "add r10, r10, 8"]
    output, _ = run(cw, profile, "\n".join(source + ["ldi r1, 0", "halt"] + data),
                    "--engine", engine, "--dump", f"0x100000:{8 * len(table)}")
    results = bytes.fromhex(output)
    for i, (line, a, b, r3, cc, _) in enumerate(table):
        got = [int.from_bytes(results[at:at + 4], "little") for at in (8 * i, 8 * i + 4)]
        assert got == [int(r3, 16), int(cc, 16)], (line, a, b)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name, profile, size, instructions, status", rows("run/expected.tsv"))
def test_programs(cw, name, profile, size, instructions, status, engine):
    path = VECTORS / "run" / name
    given = path.with_suffix(".in")
    output, state = run(cw, profile, path.read_text(), "--engine", engine, status=int(status),
                        input=given.read_text() if given.exists() else "")
    assert output == path.with_suffix(".out").read_text()
    assert state["instructions"] == int(instructions)
    assert len(assemble(cw, profile, path.read_text())) == int(size)


def text_section(cw, name):
    dump = cw.tool("readelf", "-x", ".text", name).decode()
    return bytes.fromhex("".join(re.findall(r"^  0x\w{8} (.{35})", dump, re.MULTILINE)))


def symbols(cw, name):
    table = [line.split() for line in cw.tool("readelf", "-sW", name).decode().splitlines()]
    return {row[7]: (row[1], row[4].lower()) for row in table if len(row) == 8}


@pytest.mark.parametrize("name", ["example", "paired"])
def test_published_example(cw, name):
    def published(file):
        cells = bytearray.fromhex((VECTORS / "example" / file).read_text())
        if name == "paired":  # its last branch is the one that the original got wrong
            cells[0x46] = 0x7F
        return cells

    assert assemble(cw, "ember", (VECTORS / "example" / f"{name}.s").read_text()) == \
        published("linked.hex")
    cw.run("build", "-t", "ember", "-c", "p.s", "-o", "p.o")
    cw.run("build", "p.o", "-o", "p.elf")
    assert cw.bytes("p.o")[18:20] == (999).to_bytes(2, "little")
    assert text_section(cw, "p.o") == published("object.hex")
    assert text_section(cw, "p.elf") == published("linked.hex")

    relocations = rows("example/relocs.tsv")
    listed = cw.tool("readelf", "-rW", "p.o").decode()
    assert re.findall(r"^(\w{8})  \w{6}0(\d) .* (\w+) \+ (\w+)$", listed, re.MULTILINE) == \
        [(offset, number, symbol, addend) for offset, number, _, symbol, addend in relocations]
    assert re.findall(r"(R_EMBER\w+): (\w+)", cw.run("disasm", "p.o").stdout) == \
        [(kind, symbol) for _, _, kind, symbol, _ in relocations]
    unlinked, linked = symbols(cw, "p.o"), symbols(cw, "p.elf")
    for symbol, offset, address, binding in rows("example/symbols.tsv"):
        assert (unlinked[symbol], linked[symbol]) == ((offset, binding), (address, binding))


@pytest.mark.parametrize("profile, flags", [("ember", 0), ("ember25", 0x100)])
def test_a_linked_program_runs(cw, profile, flags):
    cw.run("build", "-t", profile, "-c", VECTORS / "run" / "hello.s", "-o", "p.o")
    cw.run("build", "p.o", "-o", "p.elf")
    assert int.from_bytes(cw.bytes("p.elf")[36:40], "little") == flags
    assert cw.run("run", "p.elf", status=7).stdout == "Hello from Ember\n"


@pytest.mark.parametrize("line", ["add r1, r2, other", "ld r1, (r2+other)", "ldis r1, other"])
def test_only_some_operands_wait_for_the_linker(cw, line):
    cw.write("p.s", line)
    assert "not an address" in cw.run("build", "-t", "ember", "-c", "p.s", status=1).stderr


def test_a_label_is_no_offset_in_one_piece_either(cw):
    cw.write("p.s", "x: ld r1, (r2+x)")
    assert "not an address" in cw.run("build", "-t", "ember", "p.s", status=1).stderr


def test_a_register_in_capitals_is_a_symbol(cw):
    source = ".set ZERO, 3\n.alias Count, r2\nLR: ADD.EQ r1, Count, ZERO\nbra LR\nbra lr"
    assert assemble(cw, "ember", source).hex(" ", 4) == "03408928 ffff7f10 00380010"


def test_a_mismatch_shows_the_forms(cw):
    cw.write("p.s", "ld r1, r2")
    assert "`ld{size} r, (r{offset})`" in cw.run("build", "-t", "ember", "p.s", status=1).stderr


def test_only_a_known_number_makes_a_short_ldi(cw):
    source = "EARLY = 5\nldi r1, EARLY\nldi r1, LATE\nldi r1, #end\nadd r1, r1, end - .\n" \
             "end: ldih r1, end\nLATE = 5"
    assert assemble(cw, "ember", source).hex(" ", 4) == \
        "05000864 05000864 00000c64 18100864 00000c64 04c00828 00000c64"


X, AR, AW = 0x40, 0x10000, 0x20000
FAULTS = [
    # The user's code, the fault that it is for a supervisor, `ucc`, and `upc`.
    ("ld r3, (r2)++", 0x1000000, "unmapped_read", X | AR, "after"),
    ("st --(r2), r3", 0xFFFF0004, "unmapped_write", X | AW, "after"),
    ("ld.h r3, (r2)++", 0x2001, "misaligned", X, "after"),
    ("bra r2", 0x2002, "misaligned", X, "0x2002"),
    ("mov pc, r2", 0x40100000, "unmapped_read", X | AR, "0x40100000"),
    ("divu r3, r2, 0", 1, "divide_by_zero", 0x10, "after"),
    (".word $fc000000", 0, "illegal_instruction", X, "after"),
]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("line, r2, fault, ucc, upc", FAULTS)
def test_faults(cw, line, r2, fault, ucc, upc, profile, engine):
    user = f"user: ldi r2, {r2}\nldi r3, 7\n{line}\nafter:"
    _, state = run(cw, profile, user, "--engine", engine, status=125)
    assert (state["stop"], state["r2"], state["r3"]) == (fault, r2, 7)
    supervisor = (f"ldi r9, {HOT}\n1: ldi r8, user\nmov upc, r8\nrtu\nsub r9, r9, 1\nbra.ne 1b\n"
                  f"ldi r8, {upc}\nhalt\n")
    _, state = run(cw, profile, supervisor + user, "--engine", engine)
    assert (state["ucc"], state["upc"]) == (ucc, state["r8"])
    assert (state["r2"], state["ur2"], state["ur3"]) == (0, r2, 7)


@pytest.mark.parametrize("engine", ENGINES)
def test_banks_and_console(cw, engine):
    output, state = run(cw, "ember", """
        ldi r2, $1ff
        mov c1, r2
        mov ucc, r2         ; only the flags
        mov usp, r2
        ldi r3, user
        mov upc, r3
        rtu
        mov r4, cc
        mov r5, c1
        ld r6, (r0-252)     ; the input has ended
        ldi r7, $40000000
        st (r7), r6
        ld.sb r7, (r7+3)
        halt
    user:
        mov r4, ucc         ; its own
        mov uc1, r4
        mov.b ur5, sp
        ld r6, (r0-252)
        st.h (r0-256), r6
        trap""", "--engine", engine, input="x")
    assert output == "x"
    assert [state[name] for name in ("r4", "r5", "r6", "r7", "r15")] == \
        [0, 0x1FF, 0xFFFFFFFF, 0xFFFFFFFF, 0x1000000]
    assert [state[name] for name in ("ur4", "uc1", "ur5", "ucc")] == [0x2F, 0x2F, 0xFF, 0x8F]


@pytest.mark.parametrize("profile", PROFILES)
def test_random_images_disassemble(cw, profile):
    generator = random.Random(1)
    # Sparse low bits make most words instructions in their usual form.
    words = [generator.getrandbits(31) & generator.choice([~0, ~0x3FF, ~0x7FFF, ~0x3FFFFFF])
             for _ in range(20000)]
    disassemble(cw, profile, b"".join(word.to_bytes(4, "little") for word in words), "0x1000")
