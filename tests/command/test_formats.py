"""Image files: their exact text, what other tools make of them, and reading them back."""
import random

import pytest


def machine(bits, count, order="big"):
    return (f"machine m\nmemory rom: {count} cells of {bits} bits, {order} endian\n"
            f'instruction "nop" = 0:{bits}\n')


@pytest.fixture
def twelve(cw):
    """Eight words of 12 bits, of which three are set."""
    cw.write("m.isa", machine(12, 8))
    cw.write("cw.s", ".cell 0x123, 0xABC\n.org 6\n.cell 0xFFF\n")
    return cw


def written(cw, options, source="cw.s"):
    cw.run("build", source, "-o", "cw", *options.split())
    return cw.bytes("cw")


@pytest.mark.parametrize("options, expected", [
    ("", "01 23 0A BC 00 00 00 00 00 00 00 00 0F FF"),
    ("--depth 8", "01 23 0A BC 00 00 00 00 00 00 00 00 0F FF 00 00"),
    ("--endian little --range 0..1", "23 01 BC 0A"),
    ("--range 5.. --fill ones", "0F FF 0F FF"),
    ("--depth 8 --lane 7:0", "23 BC 00 00 00 00 FF 00"),
    ("--depth 8 --lane 11:8", "01 0A 00 00 00 00 0F 00"),
    ("--depth 8 --lane 11:8 --fill 0xFF", "01 0A FF FF FF FF 0F FF"),
    ("--lane 0/2", "01 23 00 00 00 00 0F FF"),
    ("--width 4 --range 0..1", "01 02 03 0A 0B 0C"),
    ("--width 24 --fill 0x777555", "12 3A BC 77 75 55 77 75 55 FF F5 55"),
    ("-f packed", "12 3A BC 00 00 00 00 00 00 FF F0"),
    ("-f packed --endian little --range 0..1", "23 C1 AB"),
    ("-f prg --range 6..", "06 00 0F FF"),
])
def test_bytes(twelve, options, expected):
    assert written(twelve, options) == bytes.fromhex(expected)


@pytest.mark.parametrize("options, expected", [
    ("-f ihex", ":0400000001230ABC12|:02000C000FFFE4|:00000001FF"),
    ("-f ihex --range 6.. --relative", ":020000000FFFF0|:00000001FF"),
    ("-f ihex_words", ":020000000123DA|:020001000ABC37|:020006000FFFEA|:00000001FF"),
    ("-f srec", "S0050000637720|S107000001230ABC0E|S105000C0FFFE0|S5030002FA|S9030000FC"),
    ("-f readmemh", "123|abc|000|000|000|000|fff"),
    ("-f readmemh --fill none", "123|abc|@6|fff"),
    ("-f readmemb --fill none", "000100100011|101010111100|@6|111111111111"),
    ("-f coe --depth 8", "memory_initialization_radix=16;|memory_initialization_vector=|"
                         "123,|abc,|000,|000,|000,|000,|fff,|000;"),
    ("-f mif --depth 8", "DEPTH = 8;|WIDTH = 12;|ADDRESS_RADIX = HEX;|DATA_RADIX = HEX;|"
                         "CONTENT BEGIN|0 : 123;|1 : ABC;|2 : 000;|3 : 000;|4 : 000;|5 : 000;|"
                         "6 : FFF;|7 : 000;|END;"),
    ("-f mif --depth 8 --lane 7:0", "DEPTH = 8;|WIDTH = 8;|ADDRESS_RADIX = HEX;|DATA_RADIX = HEX;|"
                                    "CONTENT BEGIN|0 : 23;|1 : BC;|[2..5] : 00;|6 : FF;|7 : 00;|"
                                    "END;"),
    ("-f logisim", "v2.0 raw|123 abc 4*0 fff"),
    ("-f logisim3", "v3.0 hex words addressed|0: 123 abc|6: fff"),
    ("-f vhdl", 'library ieee;|use ieee.std_logic_1164.all;||package rom_cw is|'
                '    type words is array (0 to 6) of std_logic_vector(11 downto 0);|'
                '    constant contents : words := (|        0 => x"123",|        1 => x"ABC",|'
                '        6 => x"FFF",|        others => x"000"|    );|end package;'),
    ("-f map", "rom: 8 cells of 12 bits, 3 used, 5 free|  0x0..0x1          2  rom|"
               "  0x2..0x5          4  (free)|  0x6..0x6          1  rom|"
               "  0x7..0x7          1  (free)"),
])
def test_text(twelve, options, expected):
    assert written(twelve, options).decode() == expected.replace("|", "\n") + "\n"


def test_a_hex_record_never_crosses_64_kib(cw):
    cw.write("m.isa", machine(8, 1 << 20))
    cw.write("cw.s", ".org 0x1FFFE\n.cell 0x01, 0x23, 0x0A, 0xBC, 0x0F, 0xFF\n")
    assert written(cw, "-f ihex").decode().split() == [
        ":020000040001F9", ":02FFFE000123DD", ":020000040002F8", ":040000000ABC0FFF28",
        ":00000001FF"]


def test_several_files_lanes_and_chips(cw):
    cw.write("m.isa", machine(8, 256))
    cw.write("a.s", "n = -2\n.cell 0x11, 0x22\nb: .cell 0x33, 0x44\n")
    cw.run("build", "a.s", "--fill", "ones", "-o", "even.bin", "--lane", "0/2", "-o", "odd.bin",
           "--lane", "1/2", "-o", "chip.bin", "--split", "3", "-o", "a.sym")
    assert [cw.bytes(name + ".bin").hex() for name in ("even", "odd", "chip.0", "chip.1")] == [
        "1133", "2244", "112233", "44ffff"]
    assert cw.text("a.sym") == "; labels in rom\nb = 0x02\n; constants\nn = -0x2\n"


def test_a_banked_chip_is_written_from_its_start(cw):
    cw.write("m.isa", machine(8, 64).replace("endian", "endian, banks of 16 at 32")
             + 'section ".text" at 32\n')
    cw.write("cw.s", ".bank 3\nhere: .cell here\n")
    assert written(cw, "") == bytes(48) + bytes([32])


def test_no_memory_is_dropped(cw):
    cw.write("m.isa", machine(16, 256) + "memory ram: 256 cells of 8 bits\n")
    cw.write("a.s", ".cell 0x1234\n.section ram\n.org 2\n.cell 7\n")
    assert "`a.ram.bin`" in cw.run("build", "a.s").stderr
    assert (cw.bytes("a.bin").hex(), cw.bytes("a.ram.bin").hex()) == ("1234", "000007")
    cw.run("build", "a.s", "-o", "only.bin", "--memory", "ram")
    assert {name for name in cw.names() if "only" in name} == {"only.bin"}


@pytest.mark.parametrize("options, message", [
    ("--depth 4", "its depth is 4 words; the program needs 7"),
    ("--width 8", "no multiple or divisor of the 12-bit cells"),
    ("--lane 12:8", "a word has no bit 12"),
    ("--range 8..", "`rom` ends at 0x7"),
    ("-f coe --fill 0x1000", "does not fit in a word of 12 bits"),
    ("--fill none", "cannot leave words out"),
    ("--depth 1k --split 1", "1024 files; the limit is 256"),
])
def test_impossible_layouts(twelve, options, message):
    before = twelve.names()
    assert message in twelve.run("build", "cw.s", "-o", "x", *options.split(), status=1).stderr
    assert twelve.names() == before


def test_a_huge_gap(cw):
    cw.write("m.isa", machine(8, 1 << 32))
    cw.write("cw.s", ".cell 1\n.org 0xFFFFFFFF\n.cell 2\n")
    for name in "bin", "coe", "c":
        assert "`--range`" in cw.run("build", "cw.s", "-f", name, status=1).stderr
    for name in "ihex", "srec", "readmemh", "logisim", "logisim3", "mif", "vhdl":
        assert len(written(cw, "-f " + name)) < 400
    assert written(cw, "--range 0xFFFFFFFF..") == b"\2"


def random_program(cw, bits, count=70000):
    """Writes a program of scattered cells, and gives what the memory then holds."""
    generator = random.Random(bits)
    cw.write("m.isa", machine(bits, count))
    cells, source = [], ""
    for start in 3, 100, count - 4500:
        run = [generator.getrandbits(bits) for _ in range(generator.randrange(40, 90))]
        cells += [0] * (start - len(cells)) + run
        source += f".org {start}\n.cell {', '.join(map(str, run))}\n"
    cw.write("cw.s", source)
    return cells


def as_bytes(cells, bits, order="big"):
    return b"".join(cell.to_bytes((bits + 7) // 8, order) for cell in cells)


@pytest.mark.parametrize("bits", [8, 12, 24])
def test_srecord_reads_ours(cw, bits):
    cells = random_program(cw, bits, 50000 if bits > 8 else 70000)
    cw.run("build", "cw.s", "-o", "a.hex", "-o", "a.srec", "-o", "a.mif")
    for name, kind, order in ("a.hex", "-intel", "big"), ("a.srec", "-motorola", "big"), \
            ("a.mif", "-mif", "little"):
        assert cw.tool("srec_cat", name, kind, "-o", "-", "-binary") == as_bytes(cells, bits, order)


def test_we_read_srecords(cw):
    cells = random_program(cw, 24)
    cw.write("a.bin", as_bytes(cells, 24))
    for name, options in ("a.hex", ["-intel"]), ("a.srec", ["-motorola"]), \
            ("b.hex", ["-intel", "-address-length=3"]):
        cw.tool("srec_cat", "a.bin", "-binary", "-o", name, *options)
        assert written(cw, "", name) == cw.bytes("a.bin")


@pytest.mark.parametrize("task", ["readmemh", "readmemb"])
@pytest.mark.parametrize("fill", ["0", "none"])
def test_icarus_loads_ours(cw, task, fill):
    cells = random_program(cw, 13, 5000)
    written(cw, f"-f {task} --fill {fill}")
    cw.write("t.v", f"""module t; reg [12:0] m [0:{len(cells) - 1}]; integer i; initial begin
        for (i = 0; i < {len(cells)}; i = i + 1) m[i] = {'0' if fill == 'none' else "'bx"};
        ${task}("cw", m);
        for (i = 0; i < {len(cells)}; i = i + 1) $display("%0d", m[i]);
        end endmodule""")
    cw.tool("iverilog", "-g2005-sv", "-o", "t", "t.v")
    assert cw.tool("vvp", "t").decode().split() == list(map(str, cells))


def test_the_c_array_compiles_whatever_its_name(twelve):
    twelve.run("build", "cw.s", "-o", "1 --int.h")
    twelve.write("t.c", '#include "1 --int.h"\nint main(void) { return rom_1_int[6] != 0xFFF; }')
    twelve.tool("cc", "-Wall", "t.c", "-o", "t")
    twelve.tool("./t")


@pytest.mark.parametrize("name, text, message", [
    ("a.hex", ":0400000001230ABC13\n:00000001FF\n", "a.hex:1:18: error: the checksum is 13, but"),
    ("a.hex", ":04000000012G0ABC12\n:00000001FF\n", "a.hex:1:13: error: `G` is not a hex digit"),
    ("a.hex", ":0400000001230A\n", "a.hex:1:2: error: the record has 14 hex digits"),
    ("a.hex", ":0400000001230ABC12\n", "a.hex:1:1: error: the end record"),
    ("a.hex", ":00000001FF\n:00000001FF\n", "a.hex:2:1: error: this comes after the end record"),
    ("a.hex", ":020000000123DA\n:020001000ABC37\n:00000001FF\n", "give `-f ihex_words`"),
    ("a.hex", ":020000000123DA\n:020000000123DA\n:00000001FF\n", "a.hex:2:1: error: `a.hex` at"),
    ("a.srec", "S105000C0FFFE0\nS5030002FA\n", "a.srec:2:1: error: this counts 2 data records"),
    ("a.srec", "S105000C0FFFE0\n", "is it cut short?"),
    ("a.mem", "123\n  1000\n", "a.mem:2:3: error: 0x1000 does not fit in a word of 12 bits"),
    ("a.mem", "@8 1", "a.mem:1:4: error: `rom` holds 8 cells; the image needs 9"),
    ("a.mem", "1 /* 2", "a.mem:1:3: error: this comment is not closed"),
    ("a.txt", "v2.0 raw\n99999999999*1\n", "a.txt:2:1: error: `rom` holds 8 cells"),
    ("a.txt", "v3.0 hex bytes plain\n", "a.txt:1:1: error: expected `v2.0 raw`"),
    ("a.bin", "\1\2\3", "the data stops after 1 of the 2 bytes of a word"),
    ("a.coe", "", "the format `coe` is only written"),
])
def test_damaged_images(twelve, name, text, message):
    twelve.write(name, text)
    stderr = twelve.run("disasm", name, status=1).stderr
    assert message in stderr and stderr.count("error:") == 1


@pytest.mark.parametrize("name, text", [
    ("a.HEX", "\ufeff:0400000001230abc12\r\n\r\n  :02000C000FFFE4 \r\n:00000001FF"),
    ("a.hex", ":02000C000FFFE4\n:0100000001FE\n:03000100230ABC13\n:00000001FF\n\x1a"),
    ("a.hex", "// größe\r\n123 A_BC/* two\nlines */xxx\t@006 fff"),
    ("a.hex", "v2.0 raw\r\n# for Digital\r\n0x123\r\nABC 4*0 fff # end"),
    ("rom", "v3.0 hex words addressed\n0: 123 abc  remark\n6 fff\n"),
    ("rom", "v3.0 hex words plain\n123 abc 000 000\n000 000 fff\n"),
])
def test_images_as_people_save_them(twelve, name, text):
    twelve.write(name, text)
    assert written(twelve, "", name) == written(twelve, "")
