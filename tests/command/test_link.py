"""The linker, on machines that only Corewright knows."""
import re

import pytest
from conftest import ROOT, TINY

BOARD = TINY + """
section ".text" at 0
section ".rodata", align 4
section ".data" at 0x80, stored after ".rodata"
section ".bss", reserved
section ".vectors" at 0xFE
provide "stack" = end of ".bss" + 16
provide "port" = 0xF0
operand near(offset: s4) = here + offset
instruction "bra {to:near}" = 0x3 to { PC = to }
"""


def example(name):
    return ROOT / "examples" / name / f"{name}.isa"


# No instruction here gets shorter when its operand is known.
SPLIT_PROGRAMS = {
    "abcore16": ("abcore16", ".sal", [
        "start: LOAD R0, #table\nCALL Show\nLOADM R0, value\nCALL show\nHALT\n",
        "show: OUT R0\nJMPZ R0, start\nRET\ntable: .d16 start, show + 1\n"
        ".memory data\n.cell 1, 2\nvalue: .cell 77, table\n"]),
    "6502": ("6502", ".s", [
        ".export start\n.import show, text\n.byte 1, 2\nstart: lda #<text\nldx #>text\n"
        "bne show\njsr show\n.segment \"RODATA\"\n.word show\n"
        ".segment \"VECTORS\"\n.word 0, start\n",
        ".export show, text\n.import start\nshow: lda text+1,x\nsta count\nbeq start\nrts\n"
        ".segment \"RODATA\"\ntext: .byte \"hi\", >start\n.segment \"BSS\"\ncount: .res 2\n"]),
    "loaf8": (example("loaf8"), ".s", [
        "start: lda total\nadd table,x\nlda (ptr)\njmp more\n",
        "more: out\njc start\nhlt\ntable: .cell 3, 20\nptr: .cell table+1\ntotal: .cell 9\n"]),
    "dozen": (example("dozen"), ".s", [
        "start: ld @ptr\ncall emit\nhlt\nptr: .cell msg+1\n",
        "emit: .cell 0\nputc\njmp @emit\njmp start\nmsg: .text \"HI\"\n"]),
    "pile16": (example("pile16"), ".s", [
        "start: call show\nhalt\n.space data\nfirst: .word second, 5\n",
        "show: call start\nret\n.space data\nsecond: .word first+1, show\n"]),
}


@pytest.fixture
def board(cw):
    cw.write("board.isa", BOARD)
    return cw


def objects(cw, **sources):
    for name, text in sources.items():
        cw.write(f"{name}.s", text)
    cw.run("build", "-c", *(f"{name}.s" for name in sources))
    return [f"{name}.o" for name in sources]


def symbols(cw, *arguments):
    text = cw.run("build", *arguments, "-f", "symbols", "-o", "-").stdout
    return {name: int(value, 0) for name, value in re.findall(r"(\S+) = (\S+)", text)}


def images(cw, stem, *arguments):
    cw.run("build", *arguments, "-o", f"{stem}.srec")
    return {path.suffixes[0]: path.read_text().splitlines()[1:]
            for path in cw.path.glob(f"{stem}.*srec")}


@pytest.mark.parametrize("name", SPLIT_PROGRAMS)
def test_a_split_program_gives_the_cells_of_one_piece(cw, name):
    target, ending, texts = SPLIT_PROGRAMS[name]
    sources = [cw.write(f"{n}{ending}", text) for n, text in enumerate(texts)]
    whole = images(cw, "whole", "-t", target, *sources)
    cw.run("build", "-t", target, "-c", "-g", *sources)
    assert images(cw, "linked", "-t", target, "0.o", "1.o") == whole
    assert images(cw, "mixed", "-t", target, sources[0], "1.o") == whole
    for inputs in sources, ["0.o", "1.o"]:
        cw.run("build", "-t", target, "-g", *inputs, "-o", "p.elf")
        assert images(cw, "loaded", "-t", target, "p.elf") == whole
        assert b"No errors" in cw.tool("llvm-dwarfdump", "--verify", "p.elf")
    cw.tool("readelf", "-a", "0.o", "1.o", "p.elf")


LAYOUT = {
    "a": """start: jmp __data_load
        .cell __data_start, __data_end, __data_size, __bss_start, __bss_size, stack, port
        .section .text.late\nlate: hlt
        .section .data.more\n.align 2\nmore: .cell 7
        .section .bss\nzeros: .res 3
        .section .vectors\n.cell late\n""",
    "b": """next: out\n.section .rodata\nfixed: .cell 1\n.section .data\nvalue: .cell 5
        .section .bss\nrest: .res 2\n.section other\nextra: .cell 9\n""",
}


@pytest.mark.parametrize("options", [[], ["--org", "0x20"], ["--section", ".data=0x90"],
                                     ["--section", ".text.late=0x40"]])
def test_sections_lie_where_the_assembler_puts_them(board, options):
    linked = objects(board, **LAYOUT)
    assert symbols(board, *linked, *options) == symbols(board, "a.s", "b.s", *options)
    board.run("build", *linked, *options, "-o", "linked.bin")
    board.run("build", "a.s", "b.s", *options, "-o", "whole.bin")
    assert board.bytes("linked.bin") == board.bytes("whole.bin")


def test_start_up_code_is_told_what_to_copy_and_clear(board):
    assert symbols(board, *objects(board, **LAYOUT)) == {
        "start": 0, "next": 9, "late": 10, "fixed": 12, "__data_load": 13,
        "value": 0x80, "more": 0x82, "zeros": 0x84, "rest": 0x87, "extra": 0x83,
        "__data_start": 0x80, "__data_end": 0x84, "__data_size": 4, "__bss_start": 0x84,
        "__bss_size": 5, "stack": 0x99, "port": 0xF0}
    board.run("build", "a.o", "b.o", "-o", "p.elf")
    board.run("build", "p.elf", "-o", "p.bin")
    assert board.bytes("p.bin")[12:16] == bytes([1, 5, 0, 7])


def test_a_new_section_follows_the_data_and_not_the_vectors(cw):
    cw.write("a.s", 'nop\n.segment "MINE"\nmine: .res 9, 1\n.data\n.byte 1\n')
    cw.run("build", "-t", "6502", "-c", "a.s")
    for file in "a.s", "a.o":
        assert symbols(cw, "-t", "6502", file)["mine"] == 0x202


def test_constructors_are_in_the_order_of_their_priorities(board):
    linked = objects(
        board,
        a=".cell __init_array_start, __stop_init_array\n.section .init_array.00200\n.cell 8\n"
          ".section .init_array\n.cell 9\n",
        b=".section .init_array.00101\n.cell 7\n")
    for inputs in [*linked, "--gc-sections"], ["a.s", "b.s"]:
        board.run("build", *inputs, "-o", "p.bin")
        image = board.bytes("p.bin")
        assert (list(image[:2]), list(image[-3:])) == ([0x80, 0x83], [7, 8, 9])


def test_a_pseudo_instruction_keeps_its_range_when_linked(cw):
    cw.write("board.isa", BOARD + """
instruction "nib {n:u4}" = 0xF n {}
pseudo "put {n:u4}" = "nib {n[3:0]}"
pseudo "put {n:u8}" = "nib {n[3:0]}", "nib {n[7:4]}"
pseudo "six {n:u6}" = "nib {n[3:0]}", "nib {n[5:4]}"
""")
    objects(cw, a="put far\nsix near\n", b="far = 0x5A\nnear = 0x21\n", c="six far\n")
    cw.run("build", "a.o", "b.o", "-o", "p.bin")
    assert cw.bytes("p.bin") == bytes([0xFA, 0xF5, 0xF1, 0xF2])
    assert "`far` does not fit" in cw.run("build", "c.o", "b.o", status=1).stderr


def test_a_label_less_an_import_is_relative_to_the_place(board):
    linked = objects(board, a="x: hlt\n", b="hlt\n.cell end - x, end + 2 - (x + 1)\nend:\n")
    board.run("build", *linked, "-o", "p.bin")
    assert board.bytes("p.bin")[2:] == bytes([4, 5])


def test_alignment_may_not_move_the_start_of_the_program(board):
    linked = objects(board, a="hlt\n.align 16\n.cell 1\n")
    assert ("`.text` starts at 0x4, but `a.o` aligns it to 16 cells"
            in board.run("build", *linked, "--org", "4", status=1).stderr)


def test_a_program_may_define_a_provided_symbol(board):
    assert symbols(board, *objects(board, a="jmp port\n", b="port: hlt\n"))["port"] == 2


def test_weak_symbols_give_way_or_are_zero(board):
    weak, strong = objects(board, a=".weak hook, none\n.cell hook, none\nhook: hlt\n",
                           b="hook: out\n")
    for inputs, cells in ([weak], [2, 0, 0]), ([weak, strong], [3, 0, 0, 1]):
        board.run("build", *inputs, "-o", "p.bin")
        assert board.bytes("p.bin") == bytes(cells)


def test_constants_keep_their_sign(board):
    board.run("build", *objects(board, a="lda #minus\n.cell big >> 36\n",
                                b="minus = -2\nbig = 5 << 36\n"), "-o", "p.bin")
    assert board.bytes("p.bin") == bytes([0x10, 0xFE, 5])


def test_archives_give_members_on_demand_in_any_order(board):
    main, *members = objects(
        board, main=".weak unused\njmp first\n.cell unused\n", second="second: hlt\n",
        a_member_with_a_long_name="first: jmp second\n", unused="unused: jmp nowhere\n",
        again="second: out\n")
    board.write("odd.txt", "odd")
    board.tool("ar", "rc", "lib.a", "odd.txt", *members)
    assert symbols(board, main, "lib.a") == {"second": 3, "first": 4}
    assert symbols(board, "lib.a", main) == {"second": 0, "first": 1}
    assert "lib.a(a_member_with_a_long_name.o)" in board.run(
        "build", main, "lib.a", "-f", "map", "-o", "-").stdout


def test_unused_sections_are_removed(board):
    linked = objects(board, a="""start: jmp used\n.cell __table_start
        .section .text.used\nused: hlt\n.section .text.dead\ndead: jmp nowhere
        .section .text.isr\nisr: hlt\n.section .vectors\n.cell isr
        .section table\nrow: .cell 1\n.section .bss\nidle: .res 1\n""", b="lost: jmp dead\n")
    kept = {"start", "used", "isr", "row", "__table_start"}
    assert set(symbols(board, *linked, "--gc-sections")) == kept
    assert set(symbols(board, "a.s", "b.s", "--gc-sections")) == kept
    assert "`nowhere` is not defined" in board.run("build", *linked, status=1).stderr


@pytest.mark.parametrize("entry", [".entry there\nhlt\n", ".entry 3\nhlt\n"])
def test_an_object_states_the_entry(board, entry):
    linked = objects(board, a=entry, b="hlt\nhlt\nthere: lda #7\nout\nhlt\n")
    board.run("build", *linked, "-o", "p.elf")
    assert board.run("run", *linked).stdout == board.run("run", "p.elf").stdout == "7\n"


@pytest.mark.parametrize("sources, messages", [
    ({"a": "f: jmp helpr\njmp helpr\n", "b": "hlt\ng: jmp helpr\nhelper: hlt\n"},
     ["`helpr` is not defined; did you mean `helper`?", "`a.o` at .text+0x0, after `f`",
      "`a.o` at .text+0x2", "`b.o` at .text+0x1, after `g`"]),
    ({"a": "f: hlt\n", "b": "hlt\nf: hlt\n", "c": "f: hlt\n"},
     ["`f` is defined more than once", "`a.o` at .text+0x0", "`b.o` at .text+0x1", "`c.o`"]),
    ({"a": "bra far\n", "b": ".fill 20\nfar: hlt\n"}, ["`a.o` at .text+0x0", "`far`", "21", "7"]),
    ({"a": ".fill 100\n", "b": ".fill 30\n.section .data\n.fill 4\n"},
     ["(130 cells)", "overlaps", "by 2 cells"]),
    ({"a": ".section .vectors\n.d16 1\n", "b": ".section .vectors\n.d16 1\n"},
     ["`ram` holds 256 cells; the program needs 258"]),
    ({"a": ".entry 1\n", "b": ".entry 2\n"}, ["both `a.o` and `b.o` state the entry"]),
    ({"a": ".entry gone\n"}, ["`gone`, the entry that `a.o` states, is not defined"]),
])
def test_errors_name_places_and_sizes(board, sources, messages):
    errors = board.run("build", *objects(board, **sources), "-o", "p.elf", status=1).stderr
    assert [message for message in messages if message not in errors] == [], errors
    assert "p.elf" not in board.names()


def test_errors_in_a_source_among_objects_show_its_lines(board):
    linked = objects(board, b="hlt\n")
    board.write("a.s", "hlt\njmp gone\nhlt\njmp gone\n")
    errors = board.run("run", "a.s", *linked, status=1).stderr
    assert "a.s:2:" in errors and "a.s:4:" in errors


@pytest.mark.parametrize("arguments, message", [
    ("-c a.s b.s -o x.o", "an object holds one source"),
    ("-c a.s -o a.map", "needs addresses"),
    ("a.s -o a.o -o a.bin", "needs addresses"),
    ("-c a.s --org 4", "for linking"),
    ("b.o -o c.o", "no input is a source"),
])
def test_misuse(board, arguments, message):
    objects(board, a="hlt\n", b="hlt\n")
    assert message in board.run("build", *arguments.split(), status=2).stderr
