"""The 6502 agrees with ca65 on bytes, and with sim65 and a model of the NMOS part on behaviour."""
import hashlib
import itertools
import random
import struct
import sys

import pytest
from conftest import LONG, ROOT, read_state

BENCH = ROOT / "bench"
each_engine = pytest.mark.parametrize("engine", ["jit", "interp"])

# The documented cycles of each mode. `+` adds one when the index carries into the next page.
READ = {"#B": "2", "B": "3", "B,x": "4", "W": "4", "W,x": "4+", "W,y": "4+",
        "(B,x)": "6", "(B),y": "5+"}
MODIFY = {"B": "5", "B,x": "6", "W": "6", "W,x": "7"}
TIMINGS = {
    "adc and cmp eor lda ora sbc": READ,
    "sta": {"B": "3", "B,x": "4", "W": "4", "W,x": "5", "W,y": "5", "(B,x)": "6", "(B),y": "6"},
    "asl lsr rol ror": {"a": "2", **MODIFY},
    "inc dec": MODIFY,
    "ldx": {"#B": "2", "B": "3", "B,y": "4", "W": "4", "W,y": "4+"},
    "ldy": {"#B": "2", "B": "3", "B,x": "4", "W": "4", "W,x": "4+"},
    "stx": {"B": "3", "B,y": "4", "W": "4"},
    "sty": {"B": "3", "B,x": "4", "W": "4"},
    "cpx cpy": {"#B": "2", "B": "3", "W": "4"},
    "bit": {"B": "3", "W": "4"},
    "clc cld cli clv sec sed sei dex dey inx iny nop tax tay tsx txa txs tya": {"": "2"},
    "pha php": {"": "3"},
    "pla plp": {"": "4"},
    "rti rts": {"": "6"},
    "brk": {"": "7"},
    "jmp": {"W": "3", "(W)": "5"},
    "jsr": {"W": "6"},
    "bpl bmi bvc bvs bcc bcs bne beq": {"*+B": "2"},
}
OPCODES = [(mnemonic, mode, cycles) for mnemonics, modes in TIMINGS.items()
           for mnemonic in mnemonics.split() for mode, cycles in modes.items()]

LAYOUT = """
MEMORY { ZP: start = 0, size = $100, file = ""; RAM: start = $200, size = $F000, file = %O; }
SEGMENTS {
    ZEROPAGE: load = ZP, type = zp;
    CODE: load = RAM; RODATA: load = RAM; DATA: load = RAM; BSS: load = RAM, type = bss;
}
"""

EVERYDAY = r"""
        .setcpu "6502"
        .export main
SCREEN  = $0400
PORT   := $D020
WIDTH   = 40
.define HEIGHT 25
turn    .set 0
turn    .set turn + 2

        .zeropage
pointer: .res 2
count:  .res 1

.macro  set16 place, value
        lda #<(value)
        sta place
        lda #>(value)
        sta place+1
.endmacro
.macro  inc16 place, carry
        .local done
        inc place
        bne done
    .ifblank carry
        inc place+1
    .else
        inc carry
    .endif
done:
.endmacro

        .segment "CODE"
.proc   main
        set16 pointer, SCREEN + WIDTH * (HEIGHT - 1)
        LDY #WIDTH-1
@loop:  lda message,y
        sta (pointer),Y
        dey
        bpl @loop
        inc16 pointer
        inc16 buffer, count
:       dex
        beq :+
        bcc :++
        bne :-
:       asl
:       ror a
done:   jsr clear
        jmp done
.endproc

.proc   clear
        lda a:count
        sta z:count
        ldx a:pointer,y
        lda count,y
@loop:  lda 3*(1+2)
        lda #'A' | %10000000
        ldx #.lobyte(table)
        ldy #>table+1
        lda #<-1
        bne @loop
        beq *+4
done:   jmp (table)
.endproc

        .rodata
message: .asciiz "back\slash; no comment"
table:  .addr main, clear-1, clear::done
        .lobytes main, clear
        .hibytes main, clear
    .repeat 4, i
        .byte i * i + turn, 1 << i
    .endrepeat
        .data
        .word $1234, * - table, 17 .mod 5, 6 & 3 + 1
        .dbyt $1234
        .dword $12345678
        .res 3, $EA
    .if WIDTH > 32 .and (.not HEIGHT = 24) && (!HEIGHT - 25)
        .byte "wide", 0
    .elseif WIDTH <> 32
        .byte "odd"
    .endif
    .ifdef PORT
        sta PORT
    .endif
    .if .defined(MISSING) .or .def(WIDTH)
        .byte ^$123456
    .endif
        .assert WIDTH = 40, error, "the width is wrong"
        .bss
buffer: .res 256
"""


def spell(mnemonic, mode, byte, word):
    return f"{mnemonic} " + mode.replace("B", str(byte)).replace("W", str(word))


def assemble(cw, source):
    """The bytes from $200, on which ca65 must agree."""
    cw.write("a.s", source)
    cw.write("a.cfg", LAYOUT)
    cw.tool("ca65", "a.s", "-o", "a.o")
    cw.tool("ld65", "-C", "a.cfg", "a.o", "-o", "ca65.bin")
    cw.run("build", "-t", "6502", "a.s", "-o", "a.bin")
    assert cw.bytes("a.bin").hex(" ").split() == cw.bytes("ca65.bin").hex(" ").split()
    return cw.bytes("a.bin")


def test_every_opcode_gives_the_bytes_of_ca65(cw):
    lines = [f"{spell(mnemonic, mode, byte, word)}\n.res ({4 * n + 4} - (* - start)), 0\n"
             for n, ((byte, word), (mnemonic, mode, _)) in enumerate(
                 itertools.product([(0, 256), (129, 0xFFFE)], OPCODES))]
    assert len(set(assemble(cw, "start:\n" + "".join(lines))[::4])) == 151


def test_no_other_opcode_exists(cw):
    assert "105 of 256 free" in cw.run("check", "6502").stdout


def test_everyday_syntax_gives_the_bytes_of_ca65(cw):
    assert b"wide" in assemble(cw, EVERYDAY)


@pytest.mark.parametrize("lines", [100, 5000] + [100_000, 1_000_000] * LONG)
def test_generated_source(cw, lines):
    cw.write("a.s", cw.tool(sys.executable, BENCH / "gen-asm.py", "6502", str(lines), "1"))
    cw.run("build", "-t", "6502", "a.s", "-o", "a.bin")
    for what, name in ("source", "a.s"), ("image", "a.bin"):
        data = cw.bytes(name)
        row = f"6502 {lines} 1 {what} {len(data)} {hashlib.sha256(data).hexdigest()}\n"
        assert row in (BENCH / "expected-asm.txt").read_text()


def run(cw, engine, start, count):
    """Runs a.s, and gives its cycles and some memory."""
    result = cw.run("run", "-t", "6502", "a.s", "--engine", engine, "--state", "state",
                    "--dump", f"{start}:{count}")
    return read_state(cw.text("state"))["cycles"], bytes.fromhex(result.stdout)


# The memory of a random program: three pages of data, then its final pages 0 and 1 and registers.
DATA = 0x2000
COPY = DATA + 0x300
COMPARED = 0x505
C_STACK_POINTER = 0xF0  # through which sim65's `write` takes its arguments

# sim65 2.19 gets `rol abs,x` wrong, and `brk` would end our run.
NOT_COMPARED = [("rol", "W,x"), ("brk", "")]


def random_step(generator, mnemonic, mode):
    """One instruction, and what keeps it in the data, in binary mode and off a page's end."""
    byte, word = generator.randrange(255), generator.randrange(DATA, DATA + 0x100)
    line = spell(mnemonic, mode, byte, word)
    pointer = generator.randrange(255)
    by_mode = {
        "*+B": f".res (<* > 250) * 5, $EA\n{mnemonic} :+\neor #{byte}\n:",
        "(B),y": f"pha\nlda #>{DATA}\nsta {byte + 1}\npla\n{line}",
        "(B,x)": f"ldx #>{DATA}\nstx {pointer + 1}\nldx #{(pointer - byte) % 256}\n{line}",
        "(W)": f"ldx #<(:+)\nstx {word & ~1}\nldx #>(:+)\nstx {word | 1}\n"
               f"jmp ({word & ~1})\niny\n:",
    }
    by_mnemonic = {
        "sed": "sed\nphp\ncld",
        "plp": "plp\nphp\ncld",
        "jmp": "jmp :+\ninx\n:",
        "jsr": "jsr :+\niny\n:",
        "rts": "lda #>((:+) - 1)\npha\nlda #<((:+) - 1)\npha\nrts\ninx\n:",
        "rti": f"lda #>(:+)\npha\nlda #<(:+)\npha\nlda #{byte & ~8}\npha\nrti\ninx\n:",
    }
    return by_mode.get(mode) or by_mnemonic.get(mnemonic, line)


def random_program(generator, opcodes):
    """The opcodes in random order, in a loop that runs often enough to be translated.

    Every other one is followed by a call that mixes the flags and A into memory.
    """
    body = "".join(f"{random_step(generator, *opcode)}\n" + "jsr mix\n" * generator.randrange(2)
                   for opcode in generator.sample(opcodes, len(opcodes)))
    return f"""
        .org $200
        ldx #0
        txs
fill:   lda data,x
        sta 0,x
        lda data+256,x
        sta $100,x
        inx
        bne fill
        tay
        lda #0
        pha
        plp
again:  {body}
        .res (<* > 240) * 15, $EA
        dec rounds
        beq finish
        jmp again
finish: sta {COPY + 0x200}
        stx {COPY + 0x201}
        sty {COPY + 0x202}
        php
        pla
        sta {COPY + 0x203}
        tsx
        stx {COPY + 0x204}
        ldx #0
        .res (<* > 230) * 25, $EA
copy:   lda 0,x
        sta {COPY},x
        lda $100,x
        sta {COPY + 256},x
        inx
        bne copy
        dex
        txs
        lda #<arguments
        sta {C_STACK_POINTER}
        lda #>arguments
        sta {C_STACK_POINTER + 1}
        lda #<{COMPARED}
        ldx #>{COMPARED}
        jsr $FFF7       ; sim65's `write`
        lda #0
        jmp $FFF9
mix:    php
        pha
        php
        adc sums
        rol
        sta sums
        pla
        adc sums+1
        rol
        sta sums+1
        pla
        plp
        rts
rounds: .byte 100
arguments: .word data, 1
        .res {DATA} - *
data:   .byte {", ".join(str(byte) for byte in generator.randbytes(0x200))}
sums:   .res {COMPARED - 0x200}
"""


def under_sim65(cw, code):
    cw.write("a.prg", b"sim65" + struct.pack("<BBBHH", 2, 0, C_STACK_POINTER, 0x200, 0x200) + code)
    output = cw.tool("sim65", "-c", "a.prg")
    # It does not count the 3 cycles of the jump to its exit.
    return int(output[COMPARED:].split()[0]) + 3, output[:COMPARED]


@pytest.mark.parametrize("seed", range(200 if LONG else 6))
def test_random_programs_agree_with_sim65(cw, seed):
    opcodes = [row[:2] for row in OPCODES if row[:2] not in NOT_COMPARED]
    expected = under_sim65(cw, assemble(cw, random_program(random.Random(seed), opcodes)))
    for engine in "jit", "interp":
        assert run(cw, engine, DATA, COMPARED) == expected


def add_case(cw, name, start, source, expectation):
    """A file for `corewright test`, in which one instruction runs."""
    cw.write(f"{name}.s", f"; test set: {start}\n; test steps: 1\n; expect stop: step_limit\n"
                          f"; expect {expectation}\n{source}\n")


def check_cases(cw):
    count = len(cw.names())
    assert f"\n{count} passed, 0 failed" in cw.run("test", "-t", "6502").stdout


def test_documented_cycles(cw):
    """The base address is $30F0, so an index of $10 is the first to carry."""
    for n, (mnemonic, mode, cycles) in enumerate(OPCODES):
        for index in (0x0F, 0x10) if mode != "*+B" else ():
            expected = int(cycles[0]) + (cycles.endswith("+") and index == 0x10)
            add_case(cw, f"{mnemonic}_{n}_{index}", f"X = {index}, Y = {index}",
                     spell(mnemonic, mode, 0x80, 0x30F0)
                     + "\n.origin $80\n.word $30F0\n.origin $FFFE\n.word $1000",
                     f"cycles = {expected}")
    check_cases(cw)


def test_branch_cycles(cw):
    """The page that counts is that of the next instruction."""
    branches = zip("bpl bmi bvc bvs bcc bcs bne beq".split(), "NNVVCCZZ", [0, 1] * 4)
    journeys = [(0x2FD, 0x2F0, 3), (0x2FD, 0x300, 4), (0x2FE, 0x310, 3), (0x2FE, 0x2FE, 4)]
    for (mnemonic, flag, taken), (start, to, cycles) in itertools.product(branches, journeys):
        source = f".org {start}\n{mnemonic} {to}"
        name = f"{mnemonic}_{start}_{to}"
        add_case(cw, name, f"{flag} = {taken}", source, f"cycles = {cycles}, PC = {to}")
        add_case(cw, name + "_not", f"{flag} = {1 - taken}", source,
                 f"cycles = 2, PC = {start + 2}")
    check_cases(cw)


def test_what_sim65_cannot_judge(cw):
    split_pointer = "\n.origin 0\n.byte $30\n.origin $FF\n.byte 1, $40\n.origin $3001\n.byte 7, 8"
    add_case(cw, "wrap_x", "X = $0F", "lda ($F0,x)" + split_pointer, "A = 7")
    add_case(cw, "wrap_y", "Y = 1", "lda ($FF),y" + split_pointer, "A = 8")
    add_case(cw, "wrap_jump", "A = 0", "jmp ($00FF)" + split_pointer, "PC = $3001")
    add_case(cw, "rol", "X = 2, C = 1", "rol $3000,x\n.origin $3002\n.byte $C0",
             "PC = $203, C = 1, N = 1, Z = 0\n; expect ram[$3002] = $81")
    add_case(cw, "brk", "I = 0, D = 1, C = 1", "brk\n.origin $FFFE\n.word $1234",
             "PC = $1234, I = 1, D = 1, S = $FA\n; expect ram[$1FB] = $39 2 2")
    check_cases(cw)


def test_reset_vector(cw):
    cw.write("a.s", 'brk\nreset: inc 0\nbrk\n.segment "VECTORS"\n.addr 0, reset, 0\n')
    assert run(cw, "jit", 0, 1) == (5 + 7, b"\1")


def signed(byte):
    return byte - 256 * (byte > 127)


def flags(negative, overflow, zero, carry):
    """As `php` stores them, in decimal mode with interrupts off."""
    return negative << 7 | overflow << 6 | 0x3C | zero << 1 | carry


def decimal_add(a, b, carry):
    """Digit by digit. N and V are latched before the upper digit is corrected."""
    low = a % 16 + b % 16 + carry
    high = a // 16 + b // 16 + (low > 9)
    signed_high = signed(a) // 16 + signed(b) // 16 + (low > 9)
    result = (high + 6 * (high > 9)) % 16 * 16 + (low + 6 * (low > 9)) % 16
    return result, flags(high % 16 > 7, not -8 <= signed_high <= 7, (a + b + carry) % 256 == 0,
                         high > 9)


def decimal_subtract(a, b, carry):
    """Digit by digit, with the flags of the binary difference."""
    low = a % 16 - b % 16 - (1 - carry)
    high = a // 16 - b // 16 - (low < 0)
    result = (high - 6 * (high < 0)) % 16 * 16 + (low - 6 * (low < 0)) % 16
    binary = a - b - (1 - carry)
    overflows = not -128 <= signed(a) - signed(b) - (1 - carry) <= 127
    return result, flags(binary % 256 > 127, overflows, binary % 256 == 0, binary >= 0)


def test_the_model_does_decimal_arithmetic():
    for a, b, carry in itertools.product(range(100), range(100), (0, 1)):
        operands = int(str(a), 16), int(str(b), 16), carry
        assert decimal_add(*operands)[0] == int(str((a + b + carry) % 100), 16)
        assert decimal_subtract(*operands)[0] == int(str((a - b - 1 + carry) % 100), 16)


@each_engine
@pytest.mark.parametrize("carry", [0, 1])
@pytest.mark.parametrize("mnemonic, model", [("adc", decimal_add), ("sbc", decimal_subtract)])
def test_decimal_mode_for_all_operands(cw, engine, mnemonic, model, carry):
    """Each run leaves the results for 64 values of A, and then their flags."""
    for first in range(0, 256, 64):
        cw.write("a.s", f"""
            sed
            ldx #{first}
            ldy #0
    next:   sty 0
            txa
            {"sec" if carry else "clc"}
            {mnemonic} 0
    result: sta $4000,y
            php
            pla
    status: sta $8000,y
            iny
            bne next
            inx
            inc result+2
            inc status+2
            lda result+2
            bpl next
            brk
            """)
        memory = run(cw, engine, 0x4000, 0x8000)[1]
        operands = itertools.product(range(first, first + 64), range(256))
        wrong = [(a, b) for (a, b), outcome in zip(operands, zip(memory, memory[0x4000:]))
                 if outcome != model(a, b, carry)]
        assert (len(memory), wrong[:5]) == (0x8000, [])
