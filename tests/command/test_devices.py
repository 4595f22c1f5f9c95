"""Devices, alarms, interrupts and waiting, and each device of the library."""
import os
import signal
import struct
import subprocess
import zlib

import pytest
from conftest import ROOT, TIMEOUT, read_state

each_engine = pytest.mark.parametrize("engine", ["jit", "interp"])

# Every instruction takes one cycle.
CPU = """\
machine cpu
memory rom: 256 cells of 16 bits
memory ram: 4096 cells of {bits} bits
register A: {bits}
register PC: 8, program counter
register back: 8
flag IE
instruction "hlt"         = 0x0000     {{ halt }}
instruction "nop"         = 0x0001     {{}}
instruction "out"         = 0x0002     {{ print(A) }}
instruction "time"        = 0x0003     {{ print(now) }}
instruction "ei"          = 0x0004     {{ IE = 1 }}
instruction "rti"         = 0x0005     {{ PC = back; IE = 1 }}
instruction "li {{n:u12}}"  = 0x1 n      {{ A = u{bits}(n) }}
instruction "ld {{a:ram}}"  = 0x2 a      {{ A = ram[a] }}
instruction "st {{a:ram}}"  = 0x3 a      {{ ram[a] = A }}
instruction "jmp {{to:u8}}" = 0x40 to    {{ PC = to }}
instruction "jb {{n:u4}}, {{to:u8}}" = 0x5 n to {{ if u16(A)[n] {{ PC = to }} }}
syntax {{
    separator "|"
}}
"""


def prepare(cw, declarations, program, bits=8):
    cw.write("cpu.isa", CPU.format(bits=bits) + declarations + "\n")
    cw.write("p.s", program)


def run(cw, declarations, program, *arguments, bits=8, **options):
    prepare(cw, declarations, program, bits)
    return cw.run("run", "p.s", *arguments, **options)


def numbers(result):
    return [int(line) for line in result.stdout.split()]


def interrupt_on(line):
    return (f"interrupt when IE && {line} {{ IE = 0; back = PC; PC = 1 }}\n"
            f'instruction "wai" = 0x0006 {{ wait until {line} }}\n')


@pytest.mark.parametrize("bits", [7, 8, 12, 36, 64])
def test_console_at_any_cell_width(cw, bits):
    result = run(cw, "attach console at ram[0xF00]",
                 "ld 0xF00 | st 0xF00 | st 0xF01 | st 0xF02 | ld 0xF02 | out | hlt",
                 bits=bits, input="A")
    assert result.stdout == "A65\n65\n"


def test_console_gives_ones_at_the_end(cw):
    assert numbers(run(cw, "attach console at ram[0]", "ld 0 | out | hlt", bits=36)) == [2**36 - 1]


@each_engine
def test_timer_interrupts_on_the_cycle(cw, engine):
    result = run(cw, "attach timer(period = 1000) at ram[16]\n" + interrupt_on("timer.irq"),
                 "jmp main | time | st 16 | rti\nmain: ei\nspin: nop | nop | jmp spin",
                 "--engine", engine, "--max-steps", 100_500, "--state", "s", status=124)
    assert numbers(result) == list(range(1000, 100_001, 1000))
    state = read_state(cw.text("s"))
    assert (state["instructions"], state["timer.count"]) == (100_400, 100)


def test_timers_have_their_own_state(cw):
    result = run(cw, "attach a: timer(period = 2) at ram[16]\n"
                     "attach b: timer(unit = 3) at ram[32], every 4",
                 "li 1 | st 36" + " | nop" * 10
                 + " | ld 18 | out | ld 40 | out | ld 33 | out | hlt")
    assert numbers(result) == [12 // 2, (14 - 1) // 3, 0]


def test_a_stopped_timer_stays_silent(cw):
    result = run(cw, "attach timer(period = 5) at ram[16]",
                 "st 17" + " | nop" * 10 + " | ld 16 | out | hlt")
    assert numbers(result) == [0]


def test_alarms_ring_in_order_and_see_their_own_time(cw):
    result = run(cw, "alarm a { print(now); a = now + 4 }\nalarm b { print(now + 100); b = 0 }\n"
                     "on reset { a = 1; b = 8 }\n"
                     'instruction "slow" = 0x0007 cycles 9 {}', "slow | hlt")
    assert numbers(result) == [1, 5, 108, 9, 109]


def test_waiting_skips_to_the_alarm(cw):
    result = run(cw, "attach timer(period = 4_000_000_000, unit = 1000)\n"
                 + interrupt_on("timer.irq"), "wai | time | hlt")
    assert numbers(result) == [4 * 10**12 + 1]


@pytest.mark.parametrize("devices, cause", [
    ("", "no alarm is set"), ("attach timer", "no alarm is set"),
    ("attach timer(period = 3)", "a million alarms"),
])
def test_an_endless_wait_is_a_fault(cw, devices, cause):
    result = run(cw, devices + "\nflag IRQ\n" + interrupt_on("IRQ"), "wai | hlt", status=125)
    assert cause in result.stderr


@each_engine
@pytest.mark.parametrize("devices, condition, time", [
    ("attach timer(period = 2)", "timer.count == 2_500_000", 5_000_000),
    ("attach timer(period = 2)\nflag UP\nalarm late { UP = 1 }\non reset { late = 5_000_001 }",
     "UP", 5_000_001),
    ("flag UP\nalarm poll { UP = now > 2_100_000; poll = now + 1 }\non reset { poll = 0 }",
     "UP", 2_100_001),
    ("flag UP\nregister n: 32\nalarm late { UP = 1 }\non reset { poll = 0 }\n"
     "alarm poll { n += 1; poll = now + 1; if n == 2_100_000 { late = now + 5 } }",
     "UP", 2_100_004),
    ("attach timer(period = 1000)", "now >= 2500", 2500),
    ("attach timer(period = 1000)", "timer.irq || now >= 2500", 1000),
    ("", "now > 4_000_000_000_000", 4_000_000_000_001),
    ("func since(start) { let time = now; return time - start }",
     "since(0) > 8 && since(7) >= 10_000_000_000", 10_000_000_007),
    ("", "s32(now) < 0", 2**31),
    ("", "u16(now + 9) < 9", 2**16 - 9),
    ("", "now / 1000 == 77 && now[2]", 77_004),
])
def test_a_wait_ends_on_its_cycle(cw, engine, devices, condition, time):
    wait = f'\ninstruction "wai" = 0x0006 {{ wait until {condition}; print(now) }}'
    result = run(cw, devices + wait, "wai | hlt", "--engine", engine, "--state", "s")
    assert numbers(result) == [time]
    assert read_state(cw.text("s"))["instructions"] == 2


def test_a_wait_for_a_time_that_has_passed_is_endless(cw):
    result = run(cw, 'instruction "wai" = 0x0006 { wait until now == 1 }', "nop | nop | wai",
                 status=125)
    assert "endless_wait" in result.stderr


@pytest.mark.parametrize("option", [["--engine", "jit"], ["--engine", "interp"], ["--profile"]])
def test_a_long_wait_takes_steps(cw, option):
    run(cw, 'attach timer(period = 3)\ninstruction "wai" = 0x0006 { wait until timer.count[31] }',
        "nop | wai", "--max-steps", 101, "--state", "s", *option, status=124)
    state = read_state(cw.text("s"))
    assert (state["instructions"], state["PC"], state["timer.count"]) == (1, 1, 100 * 256)


def test_an_alarm_that_outruns_its_period_is_a_fault(cw):
    result = run(cw, "alarm a { cycles += 2; a = now + 1 }\non reset { a = 0 }", "spin: jmp spin",
                 status=125)
    assert "alarms are due" in result.stderr


UART = "attach uart at ram[16]\n" + interrupt_on("uart.irq")
ECHO_BY_INTERRUPT = "jmp main | ld 16 | st 16 | rti\nmain: li 1 | st 18 | ei\nidle: wai | jmp idle"


@each_engine
def test_uart_polled(cw, engine):
    program = ("poll: ld 17 | jb 1, byte | jb 2, end | jmp poll\n"
               "byte: ld 17 | jb 0, send | jmp byte\nsend: ld 16 | st 16 | jmp poll\nend: hlt")
    text = "".join(map(str, range(200)))
    assert run(cw, UART, program, "--engine", engine, input=text).stdout == text


def test_uart_interrupts_until_nothing_can_come(cw):
    result = run(cw, UART, ECHO_BY_INTERRUPT, "--state", "s", input="hello", status=125)
    assert (result.stdout, read_state(cw.text("s"))["stop"]) == ("hello", "endless_wait")


def test_a_wait_for_input_goes_on_when_it_comes_and_yields_to_ctrl_c(cw):
    prepare(cw, UART, ECHO_BY_INTERRUPT)
    with cw.start("run", "p.s", stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                  stderr=subprocess.DEVNULL, bufsize=0) as process:
        for byte in b"a", b"b":
            process.stdin.write(byte)
            assert process.stdout.read(1) == byte
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 130


def test_uart_sends_while_input_is_silent(cw):
    reader, writer = os.pipe()
    result = run(cw, UART, "li 'x' | st 16\npoll: ld 17 | jb 0, end | jmp poll\nend: time | hlt",
                 stdin=reader)
    os.close(reader)
    os.close(writer)
    assert result.stdout == "x103\n"


def test_leds_show_changes(cw):
    result = run(cw, "attach leds(count = 4) at ram[9]", "li 0x15 | st 9 | st 9 | ld 9 | out | hlt")
    assert result.stdout == ".*.*\n5\n"


def first_pixel_and_size(png):
    """No PNG filter changes the first pixel."""
    assert png[:8] == b"\x89PNG\r\n\x1a\n"
    start = png.index(b"IDAT")
    return zlib.decompressobj().decompress(png[start + 4:])[1:4].hex(), struct.unpack(
        ">II", png[16:24])


@pytest.mark.parametrize("depth, pixel, colour", [
    (1, 1, "ffffff"), (4, 3, "333333"), (8, 0b111_010_01, "ff4855"), (12, 0xF80, "ff8800"),
    (16, 0x7E1, "00ff08"), (24, 0xABC, "000abc"),
])
def test_frame_buffer_colours(cw, depth, pixel, colour):
    run(cw, f"attach frame_buffer(width = 5, height = 3, depth = {depth}) at ram[0x100]",
        f"li {pixel} | st 0x100 | hlt", "--screen", "a.png", bits=24)
    assert first_pixel_and_size(cw.bytes("a.png")) == (colour, (5, 3))


def test_screens_are_chosen_by_name(cw):
    two = ("attach left: frame_buffer(width = 2, height = 2) at ram[0]\n"
           "attach right: frame_buffer(width = 3, height = 2) at ram[4]")
    program = "li 0xE0 | st 4 | st 9 | hlt"
    result = run(cw, two, program, "--screen", "left=l.png", "--screen", "right=r.png",
                 "--dump", "right.pixels:0:6")
    assert result.stdout == "E0 00 00 00 00 E0\n"
    assert first_pixel_and_size(cw.bytes("l.png")) == ("000000", (2, 2))
    assert first_pixel_and_size(cw.bytes("r.png")) == ("ff0000", (3, 2))
    assert "several pictures" in run(cw, two, program, "--screen", "x.png", status=2).stderr
    assert "no picture" in run(cw, "", program, "--screen", "x.png", status=2).stderr
    broken = run(cw, "picture 2 by 2 => ram[4095 + x]", program, "--screen", "x.png", status=1)
    assert "no colour at x = 1, y = 0" in broken.stderr
    assert "x.png" not in cw.names()


def test_parameters_can_be_places_and_signals(cw):
    result = run(cw, "device latch(output, signal) {\n    write 0 { output = signal }\n}\n"
                     "attach latch(output = A[7], signal = A == 3) at ram[0]",
                 "li 3 | st 0 | out | hlt")
    assert numbers(result) == [131]


def test_a_machine_s_names_do_not_disturb_a_device(cw):
    result = run(cw, "func put(n) { A = n }\nflag now\nconst count = 1\n"
                     "attach console at ram[0]\nattach timer(period = 2) at ram[8]",
                 "li 'k' | st 0 | nop | nop | ld 10 | out | hlt")
    assert result.stdout == "k2\n"


def test_a_device_out_of_reach_is_pointed_out(cw):
    assert "no instruction can reach" in run(cw, "attach console at ram[0xFF00]", "hlt").stderr


def test_words_reach_a_device_whole(cw):
    cw.write("m.isa", "machine m extends rv32im\nattach console at ram[0xFFFF0000], every 4\n")
    cw.write("p.s", "li t0, 0xFFFF0000\nli t1, 123456789\nsw t1, 4(t0)\nli a7, 93\necall\n")
    assert cw.run("run", "-t", "m.isa", "p.s").stdout == "123456789\n"


def test_compiled_code_prints_through_a_device(cw):
    cw.write("m.isa", 'machine m extends abcore16b\nremove "OUT"\n'
                      "attach console at bus[0x1900], every 2\n")
    cw.write("p.ssl", "print 1234;")
    assert cw.run("run", "-t", "m.isa", "p.ssl").stdout == "1234\n"


@pytest.mark.parametrize("declarations, message", [
    ("attach tmer", "no device is called `tmer`"),
    ("attach", "expected a device's name"),
    ("attach timer\nattach timer", "attached twice"),
    ("attach timer(rate = 3)", "no parameter `rate`; it has `period`, `unit`"),
    ("attach leds(count = 99)", "the device is attached here"),
    ("attach timer(1000)", "expected a parameter's name"),
    ("attach timer at ram[0]\nattach leds at ram[2]", "overlap"),
    ("attach timer at A[0]", "`A` is not a memory"),
    ("attach timer at ram[0xFFFF_FFFF_FFFF_FFFF]", "past the last address"),
    ("device d(n) {}\nattach d", "write `d(n = ...)`"),
    ("device d(n = n) { read 0 => n }\nattach d at ram[0]", "nested more than"),
    ('device d { section ".a" }\nattach d', "cannot stand in a device"),
    ("device d {\nattach d", "not closed"),
    ("alarm a { wait until A }", "only an instruction can wait"),
    ("const C = now", "only while the machine runs"),
    ("attach timer\ninterrupt when timer.irg {}", "did you mean `timer.irq`?"),
    ("interrupt when A {}\ninterrupt when IE {}", "declared twice"),
    ('timing 3 for "lod"', "no instruction has the mnemonic `lod`"),
])
def test_refused(cw, declarations, message):
    assert message in run(cw, declarations, "hlt", status=1).stderr


def test_the_library_is_not_listed_as_machines(cw):
    listed = {line.split()[0] for line in cw.run("targets").stdout.splitlines()}
    library = {path.stem for path in (ROOT / "targets" / "devices").iterdir()}
    assert "uart" in library and not listed & library


def test_the_manual_shows_devices_and_handlers(cw):
    prepare(cw, UART + "catch bad_address { PC = 77 }", "")
    page = cw.run("manual", "cpu.isa", "-o", "-").stdout
    chapter = page[page.index('<h2 id="devices">'):]
    assert all(text in chapter for text in ["A serial port", "bad_address", "interrupt"])
