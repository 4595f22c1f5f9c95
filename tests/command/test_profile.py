"""`run --profile` and `--callgrind`, and the source lines of ELF files."""
import random
import re
import subprocess

import pytest
from conftest import ROOT

GNU = "riscv64-unknown-elf-"
WORKLOADS = ROOT / "bench" / "workloads"
COST = r"^ *(\d+) +[\d.]+% +(\d+) +[\d.]+%  "

CPU = """\
machine m
memory rom: 512 cells of 8 bits, banks of 16 at 0x10
memory ram: 256 cells of 8 bits
view bus: 256 cells of 8 bits {
    0x00..0x0F => rom[address]
    0x10..0x1F => rom[concat(BANK, address[3:0])]
}
register BANK: 5
register A, SP: 8
register PC: 8, program counter in bus
instruction "hlt"          = 0x00     { halt }
instruction "nop"          = 0x01     { }
instruction "ret"          = 0x02     cycles 2 { SP -= 1; PC = ram[SP] }
instruction "next"         = 0x03     { BANK += 1 }
instruction "bank {n:u8}"  = 0x10, n  { BANK = n[4:0] }
instruction "jmp {to:u8}"  = 0x20, to { PC = to }
instruction "jnz {to:u8}"  = 0x21, to { if BANK != 0 { PC = to } }
instruction "call {to:u8}" = 0x22, to cycles 5 { ram[SP] = next; SP += 1; PC = to }
"""

NESTED = """\
        .org $200
main:   ldx #3
@again: jsr outer
        dex
        bne @again
done:   jmp done
outer:  jsr inner
        jsr inner
        rts
inner:  nop
        rts
"""


class Profile:
    """The tables of a run, checked against `--stats`, the other engine and an unprofiled run."""

    def __init__(self, cw, *arguments, status=0, input=""):
        def run(*more):
            return cw.run("run", *arguments, "--stats", *more, status=status, input=input)
        plain = run()
        result = run("--profile", "--callgrind", "out.cg")
        other = run("--profile", "--callgrind", "other.cg", "--engine", "interp")
        assert (result.stderr, cw.text("out.cg")) == (other.stderr, cw.text("other.cg"))
        assert result.stdout == plain.stdout
        stats = re.search(r"instructions=(\d+)\ncycles=(\d+)\n", plain.stderr)
        assert stats[0] in result.stderr
        self.cw, self.text = cw, result.stderr
        self.total = int(stats[1]), int(stats[2])
        _, functions, lines, self.unused = result.stderr.rsplit("\n\n", 3)
        for table in functions, lines:
            rows = re.findall(COST, table, re.M)
            assert tuple(sum(int(row[i]) for row in rows) for i in (0, 1)) == self.total
        self.functions = {name: (int(count), int(cycles), int(calls)) for count, cycles, calls, name
                          in re.findall(COST + r" *(\d+)  (.*)", functions, re.M)}
        self.lines = {name: (int(count), int(cycles))
                      for count, cycles, name in re.findall(COST + r"(\S+)", lines, re.M)}

    def annotated(self, *options):
        """The cost of each function, as Valgrind reads the file."""
        text = self.cw.tool("callgrind_annotate", "--threshold=100", "--auto=no",
                            "--show-percs=no", *options, "out.cg").decode().replace(",", "")
        assert re.search(r"^ *%d +%d +PROGRAM TOTALS" % self.total, text, re.M)
        costs = {}
        for count, cycles, name in re.findall(r"^ *(\d+) +(\d+) +\S+?:(\S+)", text, re.M):
            before = costs.get(name, (0, 0))
            costs[name] = before[0] + int(count), before[1] + int(cycles)
        return costs


def test_functions_lines_and_calls_of_assembly(cw):
    cw.write("p.s", NESTED + ".entry main\n")
    profile = Profile(cw, "-t", "6502", "p.s", "--max-steps", 31, status=124)
    assert profile.functions == {"main": (10, 2 + 18 + 6 + 8, 0), "outer": (9, 54, 3),
                                 "inner": (12, 48, 6)}
    assert profile.lines["p.s:5"] == (3, 3 + 3 + 2)  # a branch costs more if it is taken
    assert "p.s:3  @again: jsr outer\n" in profile.text
    assert profile.annotated() == {name: row[:2] for name, row in profile.functions.items()}
    assert profile.annotated("--inclusive=yes") == {
        "main": profile.total, "outer": (21, 102), "inner": (12, 48)}


def test_forms_that_never_ran(tiny):
    assert Profile(tiny, "p.s").unused.startswith(
        "5 of 8 instruction forms never ran:\n  exit | in | putc | sta | jmp\n")
    tiny.write("q.s", ".org $200\nmain: ldx #1\n.entry main\n")
    names = re.split(r" \| |\n +", Profile(tiny, "-t", "6502", "q.s", "--max-steps", 1,
                                           status=124).unused)
    assert "ldy" in names and "ldx" not in names
    assert len([name for name in names if name.startswith("ldx ")]) == 4


FIBONACCI = """\
__attribute__((noinline)) int fib(int n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}
int main(void) {
    return fib(10) != 55;
}
"""


def compile_c(cw, text, *options):
    cw.write("p.c", text)
    cw.tool(GNU + "gcc", "-march=rv32im", "-mabi=ilp32", "-ffreestanding", "-nostdlib", "-g",
            *options, WORKLOADS / "start-rv32.s", "p.c", "-o", "p.elf")


@pytest.mark.parametrize("options", ["-gdwarf-4", "-gdwarf-5 -gz"])
def test_an_executable_against_qemu_and_addr2line(cw, options):
    compile_c(cw, FIBONACCI, *options.split())
    profile = Profile(cw, "p.elf")
    cw.tool("qemu-riscv32", "-singlestep", "-d", "exec,nochain", "-D", "steps", "p.elf")
    addresses = re.findall(r"\[\w+/(\w+)/", cw.text("steps"))
    places = cw.tool(GNU + "addr2line", "-s", "-e", "p.elf", *addresses).decode().splitlines()
    places = [place.split()[0] for place in places]
    assert {line: cost[0] for line, cost in profile.lines.items()} == {
        place: places.count(place) for place in set(places)}
    assert (profile.functions["fib"][2], profile.functions["main"][2]) == (177, 1)
    assert profile.annotated()["fib"] == profile.functions["fib"][:2]
    assert profile.annotated("--inclusive=yes")["main"][0] == (
        profile.functions["main"][0] + profile.functions["fib"][0])


def test_a_fault_in_an_executable_names_its_line(cw):
    compile_c(cw, "int main(void) {\n    int x = 1;\n    __builtin_trap();\n}\n")
    assert re.search(r"note: that is in \S*p\.c:3\n", cw.run("run", "p.elf", status=125).stderr)
    compile_c(cw, "void (*volatile f)(void) = (void *)0x40;\nint main(void) {\n    f();\n}\n")
    assert re.search(r"came there from \S*p\.c:3\n", cw.run("run", "p.elf", status=125).stderr)


def test_damaged_debug_data_costs_only_lines(cw):
    compile_c(cw, FIBONACCI)
    headers = cw.tool("readelf", "-SW", "p.elf").decode()
    start, size = (int(number, 16) for number in
                   re.search(r"\.debug_line +\w+ +\w+ (\w+) (\w+)", headers).groups())
    chance = random.Random(1)
    for _ in range(15):
        contents = bytearray(cw.bytes("p.elf"))
        for _ in range(4):
            contents[start + chance.randrange(size)] = chance.randrange(256)
        cw.write("bad.elf", bytes(contents))
        assert " 177  fib\n" in cw.run("run", "bad.elf", "--profile").stderr


def test_ssl_has_the_same_profile_by_way_of_elf(cw):
    source = ROOT / "examples" / "ssl" / "primes.ssl"
    direct = Profile(cw, source)
    assert "start" in direct.functions
    assert not [name for name in direct.functions if name.startswith("at_")]
    assert all(line.startswith("primes.ssl:") for line in direct.lines)
    cw.run("build", "-g", source, "-o", "p.elf")
    loaded = Profile(cw, "p.elf")
    assert (loaded.functions, loaded.lines) == (direct.functions, direct.lines)
    cw.run("build", "-c", source, "-o", "p.o")
    assert Profile(cw, "p.o").functions == direct.functions


def test_an_image_has_addresses_for_lines(tiny):
    tiny.run("build", "p.s")
    profile = Profile(tiny, "p.bin")
    assert profile.functions == {"(no label)": (3, 3, 0)}
    assert list(profile.lines) == ["0x00", "0x02", "0x03"]


def test_each_bank_has_its_own_functions_and_lines(cw):
    cw.write("m.isa", CPU)
    banks = range(1, 32)  # more than the simulator keeps apart, and all alike
    cw.write("p.s", "main: bank 1\n.more: call 0x10\nnext\njnz .more\nhlt\n"
             + "".join(f".bank {bank}\nin{bank}: ret\n" for bank in banks))
    profile = Profile(cw, "p.s")
    assert profile.functions == {"main": (95, 219, 0), **{f"in{n}": (1, 2, 1) for n in banks}}
    assert all(profile.lines[f"p.s:{5 + 2 * bank}"] == (1, 2) for bank in banks)


def test_a_fault_names_the_label_and_line_of_its_own_bank(cw):
    cw.write("m.isa", CPU)
    cw.write("p.s", "main: bank 2\njmp 0x10\n.bank 1\none: nop\nnop\nuno: hlt\n"
             ".bank 2\ntwo: next\n.bank 3\nthree: nop\nnop\n.cell 0xFF\n")
    report = cw.run("run", "p.s", status=125).stderr
    assert "p.s:12:" in report and "at 0x12 (three+2)" in report
    assert "0x10  (other cells are there by now)\n    0x11 (three+1)  nop" in report


def test_code_that_rewrites_itself(tiny):
    tiny.write("p.s", "start: lda #4\nspot: out\nsta spot\njmp start\n")
    profile = Profile(tiny, "p.s", "--max-steps", 4000, status=124)
    assert profile.lines == {"p.s:1": (1000, 1000), "p.s:2": (1000, 1000), "p.s:3": (1000, 3000),
                             "p.s:4": (1000, 1000)}
    assert "hlt | exit | in\n" in profile.unused


def test_an_instruction_that_faults_is_not_counted(tiny):
    tiny.write("p.s", "start: in\nin\n")
    assert Profile(tiny, "p.s", input="1\n", status=125).lines == {"p.s:1": (1, 1)}
    assert "profile: 0 instructions" in tiny.run("run", "p.s", "--profile", status=125).stderr


def test_calls_that_never_return(cw):
    cw.write("m.isa", CPU)
    cw.write("p.s", "main: call main\n")
    profile = Profile(cw, "p.s", "--max-steps", 200000, status=124)
    assert profile.functions == {"main": (200000, 1000000, 199999)}


def test_long_tables_are_cut_short_but_add_up(tiny):
    tiny.write("p.s", "".join(f"f{n}: lda #1\n" for n in range(50)) + "hlt\n")
    profile = Profile(tiny, "p.s")
    assert "(10 more)" in profile.text and len(profile.annotated()) == 50


def test_a_trace_is_the_same_with_a_profile(tiny):
    tiny.run("run", "p.s", "--trace", "plain")
    assert Profile(tiny, "p.s", "--trace", "profiled").functions == {"start": (3, 3, 0)}
    assert tiny.text("plain") == tiny.text("profiled")


def test_the_callgrind_file_is_an_ordinary_output(tiny):
    assert tiny.run("run", "p.s", "--callgrind", "out.cg").stderr == ""
    assert "summary: 3 3\n" in tiny.text("out.cg")
    tiny.run("run", "p.s", "--callgrind", "p.s", status=2, stdout=subprocess.DEVNULL)
    assert tiny.text("p.s").startswith("start:")


def inclusive_instructions(profile):
    return {name: cost[0] for name, cost in profile.annotated("--inclusive=yes").items()}


def test_a_link_register_and_a_return_by_moving_it(cw):
    cw.write("p.s", "main: brl f\nbrl f\nhalt\nf: mov r3, lr\nbrl g\nmov pc, r3\ng: nop\nret\n")
    assert inclusive_instructions(Profile(cw, "-t", "ember", "p.s")) == {
        "main": 13, "f": 10, "g": 4}


def test_a_return_address_kept_in_the_code(cw):
    profile = Profile(cw, ROOT / "examples" / "dozen" / "greet.s")
    assert profile.functions["emit"] == (38, 38, 8)
    assert inclusive_instructions(profile)["emit"] == 38 + 9  # it jumps to `done` at last


def test_delay_slots_belong_to_the_code_around_them(cw):
    cw.write("m.isa", "machine m\nmemory ram: 256 cells of 8 bits\n"
             "register L: 8\nregister PC: 8, program counter\n"
             'instruction "hlt" = 0x00 { halt }\ninstruction "nop" = 0x01 { }\n'
             'instruction "ret" = 0x02 { delayed PC = L }\n'
             'instruction "jmp {to:u8}" = 0x20, to { delayed PC = to }\n'
             'instruction "call {to:u8}" = 0x22, to { L = next + 1; delayed PC = to }\n')
    cw.write("p.s", "main: call f\nnop\njmp end\nnop\nf: ret\nnop\nend: hlt\n")
    profile = Profile(cw, "p.s")
    assert profile.functions == {"main": (4, 4, 0), "f": (2, 2, 1), "end": (1, 1, 0)}
    assert inclusive_instructions(profile) == {"main": 6, "f": 2, "end": 1}


def test_a_return_past_an_argument_and_out_of_two_calls(cw):
    cw.write("p.s", ".org $200\n.entry main\nmain: ldx #255\ntxs\njsr f\n.byte 2\n"
             "@end: jmp @end\n.proc f\ninc $1FE\nmore: jsr g\n.endscope\nnop\ng: pla\npla\nrts\n")
    profile = Profile(cw, "-t", "6502", "p.s", "--max-steps", 20, status=124)
    assert inclusive_instructions(profile) == {"main": 20, "f": 5, "g": 3}


def test_a_caught_fault_calls_its_handler(cw):
    cw.write("m.isa", CPU + 'instruction "trap" = 0x04 { fault trap }\n'
             "catch trap { ram[SP] = next; SP += 1; PC = 8; cycles += 7 }\n")
    cw.write("p.s", "main: trap\ntrap\nhlt\n.org 8\nhandler: nop\nret\n")
    profile = Profile(cw, "p.s")
    assert profile.functions == {"main": (3, 15, 0), "handler": (4, 6, 2)}
    assert inclusive_instructions(profile) == {"main": 7, "handler": 4}


def test_a_wait_and_an_interrupt_are_charged_to_the_waiting_code(cw):
    cw.write("m.isa", CPU + "attach timer(period = 50)\n"
             'instruction "wai" = 0x04 { wait until timer.irq }\n'
             "interrupt when timer.irq {\n"
             "    timer.irq = 0; ram[SP] = PC; SP += 1; PC = 8; cycles += 7\n}\n")
    cw.write("p.s", "main: wai\nhlt\n.org 8\nhandler: nop\nret\n")
    profile = Profile(cw, "p.s")
    assert profile.functions == {"main": (2, 50 + 2 + 7, 0), "handler": (2, 3, 1)}
    assert inclusive_instructions(profile) == {"main": 4, "handler": 2}
