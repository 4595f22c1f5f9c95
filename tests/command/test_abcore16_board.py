"""Revision B's interrupts, and the board's clocks and devices."""
import pytest
from conftest import read_state

B, BOARD = "abcore16b", "abcore16-fpga"
IRR, IMR, ISR, EOI = range(0x1800, 0x1808, 2)
CTRL, PRESCALE, RELOAD_L, RELOAD_H, COUNT_L, COUNT_H, STATUS = range(0x1808, 0x1816, 2)
UART_CTRL, UART_STATUS, TX_DATA, RX_DATA, LED = range(0x1818, 0x1822, 2)


def put(address, value):
    """Takes 14 clocks, and stores at the 7th."""
    return f"LOAD R7, #{value}\nSTORE R7, {address}\n"


def show(address):
    """Takes 12 clocks, and reads at the first."""
    return f"LOADM R7, {address}\nOUT R7\n"


def run(cw, target, program, *arguments, **options):
    cw.write("p.sal", program)
    result = cw.run("run", "-t", target, "p.sal", "--state", "s", *arguments, **options)
    return result.stdout, read_state(cw.text("s"))


@pytest.mark.parametrize("program, clocks", [
    ("NOP", 3), ("LOADFR R0, R1, #0", 9), ("SHL R0, #1", 7), ("SHR R0, #1", 6), ("JE a\na:", 6),
    ("JNE a\na:", 7), ("JMPZ R0, a\na:", 8), ("JMPN R0, a\na:", 7), ("INP R0", 5),
    (".cell 0xEE", 3),
])
def test_clocks(cw, program, clocks):
    assert run(cw, BOARD, program + "\nHALT")[1]["cycles"] == clocks + 2


@pytest.mark.parametrize("target, expected", [(B, (0, 1, 0)), (BOARD, (1, 0, 6))])
def test_loads_and_shifts_differ(cw, target, expected):
    assert run(cw, target, "CMP R0, R0\nLOAD R1, #3\nHALT")[1]["ZF"] == expected[0]
    state = run(cw, target, "LOAD R1, #3\nSHL R1, #33\nDEC R0\nSHL R0, #0\nHALT")[1]
    assert (state["CF"], state["R1"]) == expected[1:]


@pytest.mark.parametrize("engine", ["jit", "interp"])
@pytest.mark.parametrize("program, expected", [
    ("LOAD R0, #0xFFFE\nMOVTOSP R0\nMOVFRSP R1\nPOP R2", {"R1": 0x3FFE, "SP": 0}),
    ("JMP 0xE003", {"PC": 0x2004}),
    ("LOAD R0, #0xC007\nPUSH R0\nRET", {"PC": 8}),
    ("LOAD R0, #0x2105\nSTORIB R0, R0\nLOADB R1, 0x105\nLOADBFR R2, R0, #0x4000",
     {"R1": 5, "R2": 5}),
    (".cell 0x01, 0xE3, 7, 0", {"R3": 7}),
    ("INC R0\n.cell 0x01, 8, 7, 0, 0x80, 1, 8", {"R0": 1, "R1": 0}),
    ("INC R5\n.cell 0x01, 29, 0x34, 0x52, 0x80, 5, 29", {"SP": 0x1234, "R5": 0}),
])
def test_the_board_checks_nothing(cw, engine, program, expected):
    state = run(cw, BOARD, program + "\nHALT", "--engine", engine)[1]
    assert {name: state[name] for name in expected} == expected


def test_the_board_runs_past_its_image_and_round(cw):
    state = run(cw, BOARD, "INC R0", "--max-steps", 2 * 8191 + 1, status=124)[1]
    assert (state["R0"], state["PC"]) == (3, 2)


def test_revision_b_interrupts_on_the_stack(cw):
    output, state = run(cw, B, put(2 + 2 * 3, "handler") + put(IMR, 0x28) + put(IRR, 0x2A)
                        + "DEC R0\nEI\nback: HALT\nhandler:\n" + show(0x1FFE) + show(0x1FFC)
                        + put(ISR, 0x28) + show(IRR) + "RETI")
    assert output.split() == ["27", "6", "2"]
    assert (state["instructions"], state["SP"], state["IE"]) == (18, 0x1FFE, 1)
    assert (state["ZF"], state["SF"], state["CF"]) == (0, 1, 1)


def test_revision_b_stack_limits(cw):
    state = run(cw, B, "a: PUSH R0\nJMP a", status=125)[1]
    assert (state["stop"], state["instructions"]) == ("stack_overflow", 2 * 257)
    assert run(cw, B, "RET", status=125)[1]["stop"] == "stack_underflow"


def test_the_timer_counts_clocks(cw):
    output, _ = run(cw, BOARD, put(RELOAD_L, 5) + put(RELOAD_H, 1) + put(CTRL, 3) + show(COUNT_L)
                    + show(COUNT_H) + put(CTRL, 0) + show(COUNT_L) + show(COUNT_L) + "HALT")
    assert [int(n) for n in output.split()] == [0x10005 - 7, 0, 0x10005 - 38, 0x10005 - 38]


def test_the_timer_s_status(cw):
    output, _ = run(cw, BOARD, put(CTRL, 1) + put(STATUS, 1) + show(STATUS) + put(CTRL, 0)
                    + put(STATUS, 1) + show(STATUS) + put(RELOAD_L, 65535) + put(RELOAD_H, 65535)
                    + put(CTRL, 3) + put(STATUS, 2) + show(STATUS) + show(IRR) + "HALT")
    assert output.split() == ["5", "0", "6", "0"]


@pytest.mark.parametrize("engine", ["jit", "interp"])
def test_the_timer_interrupts_at_its_period(cw, engine):
    _, state = run(cw, BOARD, put(2, "tick") + put(PRESCALE, 9) + put(RELOAD_L, 99) + put(CTRL, 15)
                   + "LOAD R1, #200\nEI\nspin: CMP R0, R1\nJNE spin\nHALT\n"
                   + "tick: INC R0\nSTORE R2, 0x1806\nRETI", "--engine", engine)
    assert (state["R0"], state["SP"], state["pic.ISR"]) == (200, 0x1FFE, 0)
    assert 0 < state["cycles"] - (49 + 200 * 1000) < 60


def test_the_uart_echoes_by_interrupt(cw):
    text = "The quick brown fox jumps over the lazy dog."
    output, state = run(cw, BOARD, put(4, "receive") + put(IMR, 0xFFFD) + f"""
        LOAD R1, #{RX_DATA}\nLOAD R2, #'.'\nLOAD R3, #1\nEI
        spin: CMP R0, R2\nJNE spin\nHALT
        receive: LOADM R0, {RX_DATA}\nLOADI R0, R1\nSTORE R0, {TX_DATA}
        STORE R3, {UART_CTRL}\nSTORE R3, {EOI}\nRETI""", input=text)
    assert output == text
    assert state["cycles"] // 4340 == len(text)


def test_the_uart_s_fifos_fill(cw):
    cw.write("in", "0123456789abcdefghij")
    with open(cw / "in") as file:
        output, state = run(
            cw, BOARD, show(UART_STATUS) + "a: DEC R0\nJNE a\n" + put(UART_CTRL, 2)
            + put(TX_DATA, ord("x")) + put(UART_CTRL, 1) * 20 + show(UART_STATUS) + put(LED, 0x1F)
            + show(LED) + show(0x1816) + show(0x18FE) + "HALT", stdin=file)
    assert output.split() == ["1", "x" * 16 + "10", "15", "0", "0"]
    assert state["uart.waiting"] == 16


def test_c_has_standard_streams_on_revision_b(cw):
    cw.write("p.c", """#include <stdio.h>
int main(void) { for (int c; (c = getchar()) != EOF;) printf("%d ", c); }""")
    assert cw.run("run", "-t", B, "p.c", input="a\n").stdout == "97 10 "
