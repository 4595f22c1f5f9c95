"""The example CPUs give the cells, output and counts that were worked out from their tables."""
import pytest
from conftest import ROOT, read_state

OUTPUT = {
    "loaf8": "3\n23\n63\n163\n40\n20\n110\n",
    "dozen": "HI 12!\n7773\n7177\n",
    "pile16": "720\n3392\n-16684\n",
}
STATE = {
    "loaf8": dict(instructions=44, cycles=187, A=110, X=4, C=0, Z=0, PC=0x20),
    "dozen": dict(instructions=74, A=0xE7F, L=1, PC=0x158),
    "pile16": dict(instructions=69, DSP=0, RSP=0, PC=0x201),
}
CODE_MEMORY = {"loaf8": "ram", "dozen": "core", "pile16": "code"}
each_cpu = pytest.mark.parametrize("cpu", OUTPUT)


def description(cpu):
    return ROOT / "examples" / cpu / f"{cpu}.isa"


def read_listing(cw, cpu):
    """Saves the listing's source as a.s, and gives its cells by memory and address."""
    listing = (ROOT / "tests" / "vectors" / "examples" / f"{cpu}.lst").read_text()
    rows = [line.split("|", 1) for line in listing.splitlines()]
    cw.write("a.s", "".join(source + "\n" for _, source in rows))
    memory, cells = CODE_MEMORY[cpu], {}
    for numbers, source in rows:
        if source.split()[0] == ".space":
            memory = source.split()[1]
        if numbers.strip():
            address, *values = (int(number, 16) for number in numbers.split())
            cells.setdefault(memory, {}).update(enumerate(values, address))
    return cells


def assembled(cw, cpu, source, memory):
    text = cw.run("build", description(cpu), source, "--memory", memory, "--fill", "none",
                  "-f", "readmemh", "-o", "-").stdout
    address, cells = 0, {}
    for word in text.split():
        if word.startswith("@"):
            address = int(word[1:], 16)
        else:
            cells[address] = int(word, 16)
            address += 1
    return cells


@each_cpu
def test_cells_also_after_disassembly(cw, cpu):
    expected = read_listing(cw, cpu)
    cw.run("disasm", description(cpu), "a.s", "-o", "b.s")
    for source in "a.s", "b.s":
        assert {memory: assembled(cw, cpu, source, memory) for memory in expected} == expected


@each_cpu
@pytest.mark.parametrize("engine", ["jit", "interp"])
def test_output_and_state(cw, cpu, engine):
    read_listing(cw, cpu)
    result = cw.run("run", description(cpu), "a.s", "--engine", engine, "--state", "state")
    assert result.stdout == OUTPUT[cpu]
    state = read_state(cw.text("state"))
    assert {name: state[name] for name in STATE[cpu]} == STATE[cpu]


def test_dozen_leaves_its_pointer_at_the_last_cell(cw):
    read_listing(cw, "dozen")
    result = cw.run("run", description("dozen"), "a.s", "--dump", "2:1")
    assert int(result.stdout.split()[-1], 16) == 0x15B


@pytest.mark.parametrize("cpu, bad, good", [
    ("loaf8", "sta #1", "sta 1"),
    ("loaf8", "lda #256", "lda #255"),
    ("loaf8", "jmp 256", "jmp 255"),
    ("dozen", "jmp 0x180", "jmp 0x17F"),
    ("dozen", "ldi 128", "ldi 127"),
    ("dozen", '.text "a"', '.text "A"'),
    ("pile16", "rep 16 dup", "rep 15 dup"),
    ("pile16", "call 0x4000", "call 0x3FFF"),
    ("pile16", "lit 65536", "lit 65535"),
])
def test_rejected_line(cw, cpu, bad, good):
    origin = f".org {0x140 if cpu == 'dozen' else 0}\n"
    cw.write("a.s", origin + bad)
    assert "a.s:2:" in cw.run("build", description(cpu), "a.s", status=1).stderr
    assert cw.names() == {"a.s"}
    cw.write("a.s", origin + good)
    cw.run("build", description(cpu), "a.s")


@each_cpu
def test_example_program(cw, cpu):
    assert "1 passed, 0 failed" in cw.run("test", description(cpu).parent).stdout
