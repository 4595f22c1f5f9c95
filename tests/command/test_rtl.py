"""The generated cores, in lock step with the simulator and before the tools that take them."""
import json
import os
import re
import subprocess

import pytest
from conftest import COREWRIGHT, LONG, ROOT, TIMEOUT, VECTORS, long_only
from random_programs import write_jumping_program, write_random_program

ENGINE = "rtl" if LONG else "icarus"
EXAMPLES = ROOT / "examples"
GCD = VECTORS / "ssl" / "gcd.ssl"


def example(name):
    return EXAMPLES / name / f"{name}.isa"


# Each CPU, with the bits of its code's cells and a program.
CPUS = {
    "abcore16": ("abcore16", 8, GCD),
    "abcore16-fpga": ("abcore16-fpga", 8, VECTORS / "rev_b" / "bytes.sal"),
    "ember": ("ember", 8, VECTORS.parent / "ember" / "run" / "modes.s"),
    "eclair": ("eclair", 8, VECTORS.parent / "eclair" / "call_recursive.s"),
    "rv32im": ("rv32im", 8, GCD),
    "loaf8": (example("loaf8"), 8, EXAMPLES / "loaf8" / "sum.s"),
    "dozen": (example("dozen"), 12, EXAMPLES / "dozen" / "greet.s"),
    "pile16": (example("pile16"), 16, EXAMPLES / "pile16" / "factorial.s"),
    "ticker": (example("ticker"), 8, EXAMPLES / "ticker" / "chase.s"),
}


MACHINES = ROOT / "tests" / "machines"
ODD_MACHINES = sorted(MACHINES.glob("*.isa"))
COMPILED_FOR = ["6502", "abcore16b", "ember25", example("wren"), *sorted(MACHINES.glob("*/*.isa"))]


def vectors():
    ssl = sorted((VECTORS / "ssl").glob("*.ssl"))
    sal = sorted((VECTORS / "sal").glob("*.sal"))
    if not LONG:
        return [("abcore16", path) for path in sal]
    groups = {"abcore16": sal + ssl, "rv32im": ssl,
              "abcore16-fpga": sal + ssl + sorted((VECTORS / "rev_b").glob("*.sal")),
              "ember": ssl + sorted((VECTORS.parent / "ember" / "run").glob("*.s")),
              "eclair": ssl + sorted((VECTORS.parent / "eclair").glob("*.s"))}
    return [(target, path) for target, paths in groups.items() for path in paths]


@pytest.fixture(autouse=True)
def shared_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cores"))


def outcome(cw, *arguments):
    result = subprocess.run([COREWRIGHT, "run", *map(str, arguments), "--state", "state"],
                            cwd=cw.path, input=b"7\n" * 999, capture_output=True,
                            timeout=10 * TIMEOUT)
    assert b"goes wrong" not in result.stderr, result.stderr.decode()
    return result.returncode, result.stdout, result.stderr, cw.text("state")


def assert_in_lock_step(cw, *arguments, options=(), engine=ENGINE,
                        steps=200_000 if LONG else 300):
    arguments += ("--max-steps", steps)
    assert outcome(cw, *arguments, "--engine", engine, *options) == outcome(cw, *arguments)


@pytest.mark.parametrize("waits", [0, 2] if LONG else [1])
@pytest.mark.parametrize("cpu", CPUS)
def test_a_program_with_wait_states(cw, cpu, waits):
    target, _, program = CPUS[cpu]
    assert_in_lock_step(cw, "-t", target, program, options=["--wait-states", waits])


@pytest.mark.parametrize("target, path", vectors(), ids=lambda x: getattr(x, "stem", x))
def test_vectors(cw, target, path):
    assert_in_lock_step(cw, "-t", target, path)


@pytest.mark.parametrize("seed", range(10 if LONG else 1))
@pytest.mark.parametrize("cpu", CPUS)
def test_random_programs(cw, cpu, seed):
    target, bits, _ = CPUS[cpu]
    count = write_random_program(cw, target, bits, seed, 100 if LONG else 40)
    assert count >= 10
    assert_in_lock_step(cw, "-t", target, "-f", "readmemh", "random.mem", steps=count + 20)


@pytest.mark.parametrize("seed", range(10 if LONG else 1))
@pytest.mark.parametrize("cpu", CPUS)
def test_random_programs_with_jumps(cw, cpu, seed):
    target, bits, _ = CPUS[cpu]
    jumps = write_jumping_program(cw, target, bits, seed, 30)
    assert jumps >= 2 or seed  # which shows that they are made at all
    assert_in_lock_step(cw, "-t", target, "random.s", steps=120)


def test_output_under_a_condition_is_written_once(cw):
    assert_in_lock_step(cw, "-t", "ember", GCD)


@long_only
@pytest.mark.parametrize("target", COMPILED_FOR, ids=lambda x: getattr(x, "stem", x))
def test_other_machines(cw, target):
    assert_in_lock_step(cw, "-t", target, GCD, engine="icarus", steps=1000)


@pytest.mark.parametrize("seed", range(5) if LONG else [0])
@pytest.mark.parametrize("target", ODD_MACHINES, ids=lambda path: path.stem)
def test_noise_on_machines_with_odd_features(cw, target, seed):
    bits = int(re.search(r"cells of (\d+) bits", target.read_text())[1])
    count = write_random_program(cw, target, bits, seed, 40)
    assert_in_lock_step(cw, "-t", target, "-f", "readmemh", "random.mem", engine="icarus",
                        steps=count + 50)


def test_interrupts_follow_a_setting(cw):
    program = VECTORS.parent / "eclair" / "branches.s"
    assert_in_lock_step(cw, "-t", "eclair", program, "--set", "irq=4", "--set", "flags=1")


def test_a_store_reaches_the_next_instruction(tiny):
    tiny.write("p.s", "lda #1\nsta here\nhere: hlt\nhlt\n")
    assert tiny.run("run", "p.s", "--engine", "icarus").stdout == "1\n"


def test_the_parallel_multiplier_takes_fewer_clocks(cw):
    cw.write("p.sal", "LOAD R0, #300\nMUL R0, R0\nOUT R0\nHALT\n")
    clocks = [int(re.search(r"cycles=(\d+)", cw.run(
        "run", "p.sal", "--engine", "icarus", "--stats", "--multiplier", kind).stderr)[1])
        for kind in ("parallel", "serial")]
    assert clocks[0] < clocks[1]


def test_waves(tiny):
    tiny.run("run", "p.s", "--engine", ENGINE, "--vcd", "p.vcd")
    assert re.search(r"\$var \w+ +8 \S+ A ", tiny.text("p.vcd"))
    assert "b00101010 " in tiny.text("p.vcd") or "b101010 " in tiny.text("p.vcd")


@pytest.mark.parametrize("path, status, message", [
    ("p.s", 2, "is named as a source"), ("none/p.vcd", 1, "cannot write"), ("-", 2, "of its own")])
def test_waves_with_no_place_to_go(tiny, path, status, message):
    source = tiny.text("p.s")
    assert message in tiny.run("run", "p.s", "--engine", ENGINE, "--vcd", path,
                               status=status).stderr
    assert tiny.text("p.s") == source


def test_a_pin_named_twice_is_one_port(tiny):
    tiny.run("rtl", "tiny.isa", "--pin", "A", "--pin", "a", "-o", ".")
    assert len(re.findall(r"output .* pin_A\b", tiny.text("tiny_top.sv"))) == 1


def make(cw, *targets):
    return subprocess.run(["make", "-s", "-C", "hw", *targets], cwd=cw.path, capture_output=True,
                          text=True, check=True, timeout=20 * TIMEOUT)


@pytest.mark.parametrize("cpu", CPUS if LONG else ["abcore16", "pile16"])
def test_lint_has_no_warning(cw, cpu):
    cw.run("rtl", CPUS[cpu][0], "-o", "hw")
    assert make(cw, "lint").stderr == ""


@long_only
@pytest.mark.parametrize("cpu", CPUS)
def test_synthesis_gives_no_latch_and_nothing_that_stalls_the_router(cw, cpu):
    cw.run("rtl", CPUS[cpu][0], "-o", "hw")
    name = cpu.replace("-", "_")
    make(cw, name + ".json")
    assert "Latch inferred" not in cw.text("hw/synthesis.log")
    cells = json.loads(cw.text(f"hw/{name}.json"))["modules"][name + "_top"]["cells"].values()
    carries = [cell["connections"] for cell in cells if cell["type"] == "SB_CARRY"]
    assert carries
    assert not [ports for ports in carries
                if ports["I0"] == ports["I1"] and ports["I0"] not in (["0"], ["1"])]


def test_a_planted_fault_is_found_at_its_instruction(cw):
    target, _, program = CPUS["loaf8"]
    cw.run("rtl", target, program, "-o", "hw")
    assert make(cw, "run").stdout.split() == "3 23 63 163 40 20 110".split()
    check = ("run", program, "--check-trace", "hw/run.trace")
    assert "all 44 steps" in cw.run(*check).stderr
    core, count = re.subn(r"\bX \+ 8'[dh]0?1\b", "X + 8'd2", cw.text("hw/loaf8_core.sv"))
    assert count == 1
    cw.write("hw/loaf8_core.sv", core)
    make(cw, "loaf8.vvp")
    cw.tool("vvp", "-n", "hw/loaf8.vvp", "+image=hw/program.image", "+trace=hw/run.trace",
            "+steps=50")
    report = cw.run(*check, status=1).stderr
    assert "step 7: `inx`" in report and "X is 0x2, and should be 0x1" in report
    assert re.search(r"sum\.s:\d+:", report)


LISTENER = """
module listener;
  logic clk = 0, uart_rx = 1, uart_tx, is_over;
  logic [7:0] got;
  logic [9:0] frame;
  tiny_top #(.CLOCK_HZ(8), .BAUD(1)) top (.*);
  always #1 clk = ~clk;
  task send(input logic [7:0] c);
    frame = {1'b1, c, 1'b0};
    for (int i = 0; i < 10; i++) begin uart_rx = frame[i]; #16; end
  endtask
  initial begin #300 send("2"); send("0"); send("9"); send(10); #4000 $finish(0); end
  always @(negedge uart_tx) begin
    #8 for (int i = 0; i < 8; i++) #16 got[i] = uart_tx;
    $write("%c", got);
  end
endmodule
"""


def test_the_top_level_talks_through_its_uart(tiny):
    tiny.write("p.s", "in\nout\nlda #0\nout\nlda #'!'\nputc\nhlt\n")
    tiny.run("rtl", "tiny.isa", "p.s", "-o", ".")
    tiny.write("listener.sv", LISTENER)
    tiny.tool("iverilog", "-g2012", "-o", "top", "listener.sv", "tiny_top.sv", "tiny_core.sv")
    assert tiny.tool("vvp", "-n", "top") == b"209\n0\n!"


@pytest.mark.parametrize("trace", [
    "0 A=2A\n2\n3\n",
    "\ufeff# from a logic analyser\r\n_,Address,a\r\n0.1,0x00,0x2a\r\n0.2,0x02,-",
    "address A _\n0 2A # a remark\nout=2a\n2 PC=3 2A\n",
    "complete\n0 A=2a PC=2\nout=2a\n2 PC=3\n3 PC=4 stop=halt\n"])
def test_traces_that_agree(tiny, trace):
    tiny.write("t", trace)
    assert "steps of the trace agree" in tiny.run("run", "p.s", "--check-trace", "t").stderr


@pytest.mark.parametrize("trace, has_values", [("0 A = 55\n", False), ("0 A=2A\n", True)])
def test_a_trace_in_which_no_value_was_found_says_so(tiny, trace, has_values):
    tiny.write("t", trace)
    report = tiny.run("run", "p.s", "--check-trace", "t").stderr
    assert ("only addresses were checked" not in report) == has_values


def test_our_own_trace_agrees(cw):
    cw.run("run", GCD, "--trace", "t")
    assert "agree" in cw.run("run", GCD, "--check-trace", "t").stderr


@pytest.mark.parametrize("trace, message", [
    ("0 A=2B\n", "p.s:1:1: error: the trace goes wrong at step 1"),
    ("0\n3\n", "its address is 0x3, and should be 0x2"),
    ("0 ram[10]=1\n", "it stores 0x1 in `ram[10]`"),
    ("complete\n0 PC=2\n", "A is 0x0, and should be 0x2A"),
    ("address,A\n0,2A,7\n", "t:2: `7` is in no column"),
    ("address,PC,A\n0,,2\n", "t:2: the heading has 3 columns, but this line has 2"),
    ("0 B=1\n", "t:1: the machine has no register `B`"),
    ("0\n2 A=xx\n", "t:2: `xx` is no hexadecimal number"),
    ("0\n2\n3\n4\n", "t:4: the trace goes on"),
    ("", "the trace has no steps")])
def test_traces_that_do_not(tiny, trace, message):
    tiny.write("t", trace)
    assert message in tiny.run("run", "p.s", "--check-trace", "t", status=1).stderr


@pytest.mark.parametrize("bits", [33, 64])
def test_high_halves_of_wide_products(tiny, bits):
    tiny.write("wide.isa", f'''machine wide extends "tiny.isa"
register V: {bits} = 0x1_F00D_FACE
register W: {bits} = {(1 << bits) - 0x1234_5677}
instruction "mix" = 0x30 {{
    V = V * W ^ mul_high(V, W)
    W = mul_high(signed(V), signed(W)) - V
}}''')
    tiny.write("p.s", "mix\n" * 6 + "hlt\n")
    assert_in_lock_step(tiny, "-t", "wide.isa", "p.s", engine="icarus")


def test_what_cannot_be_hardware_is_named_with_its_line(tiny):
    tiny.write("long.isa", 'machine long extends "tiny.isa"\ninstruction "x" = 0x30 {\n'
               + "A = ram[A];" * 2000 + "\n}\n")
    report = tiny.run("rtl", "long.isa", status=1).stderr
    assert "long.isa:3:" in report and "cannot be hardware" in report


def test_a_machine_without_a_program_counter_is_refused(cw):
    cw.write("bare.isa", "machine bare\nmemory rom: 4 cells of 8 bits\n")
    report = cw.run("rtl", "bare.isa", status=1).stderr
    assert "bare.isa:1:" in report and "cannot be hardware" in report
    assert cw.names() == {"bare.isa"}


def test_a_missing_tool_is_named_with_its_package(tiny):
    result = tiny.run("run", "p.s", "--engine", "rtl", status=1, env={**os.environ, "PATH": ""})
    assert "Debian's package is `verilator`" in result.stderr


def test_a_program_that_the_board_cannot_hold_is_refused(cw):
    assert "--cells" in cw.run("rtl", "abcore16", GCD, "--cells", 16, status=1).stderr


DEEP = """
_start: li a0, {}
push:   addi sp, sp, -4
        sw a0, 0(sp)
        addi a0, a0, -1
        bnez a0, push
        {}
"""
EXIT = "li a7, 93\necall"


@pytest.mark.parametrize("words, depth", [(1000, 4096), (1020, 8192), (3000, 16384)])
def test_the_board_grows_until_the_stack_misses_the_code(cw, words, depth):
    cw.write("p.s", DEEP.format(words, EXIT))
    assert cw.run("rtl", "rv32im", "p.s", "-o", "hw").stderr == ""
    assert f".DEPTH({depth})" in cw.text("hw/rv32im_top.sv")


@pytest.mark.parametrize("words, options", [(1020, ["--cells", 4096]), (5000, [])])
def test_a_stack_that_would_meet_the_code_is_refused(cw, words, options):
    cw.write("p.s", DEEP.format(words, EXIT))
    report = cw.run("rtl", "rv32im", "p.s", "-o", "hw", *options, status=1).stderr
    assert re.search(r"0x100\w\w and 0x7FFF\w+ would be one cell.*stack", report)
    assert cw.names() == {"p.s"}


def test_a_run_that_was_not_checked_to_its_end_says_so(cw):
    cw.write("p.s", DEEP.format(10, "stay: j stay"))
    assert "first 2000000 instructions" in cw.run("rtl", "rv32im", "p.s", "-o", "hw").stderr


def test_wires_are_named_for_what_they_carry(cw):
    cw.run("rtl", "rv32im", "-o", "hw")
    wires = re.findall(r"assign (\w+)", cw.text("hw/rv32im_core.sv"))
    assert {"pc_plus_4", "starts_add", "field_d"} <= set(wires)
    assert sum("_part" in wire for wire in wires) < len(wires) / 8
