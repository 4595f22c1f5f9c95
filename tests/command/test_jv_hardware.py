"""JavaVerilog's hardware: its bits under stalls, its clocks, its form, and its control bus."""
import os
import re
import shutil

import pytest
from conftest import LONG, ROOT
from random_schedules import Tangle

VECTORS = ROOT / "tests" / "vectors" / "javaverilog"
CORES = sorted(path.parent.name for path in VECTORS.glob("*/params.txt"))
OWN = ROOT / "tests" / "command" / "jv"
SIMULATORS = "icarus,verilator" if LONG else "icarus"


def parameter(core, key):
    return re.findall(rf"^{key}=(.*)", (VECTORS / core / "params.txt").read_text(), re.M)


def simulate(cw, source, samples, *options, on="icarus"):
    return cw.run("jv", "run", source, "--on", on, *options, input=samples,
                  env={**os.environ, "CFLAGS": "-O0"}, timeout=600)


def run_vector(cw, core, *options, **more):
    """Checks the output, and gives the standard error."""
    folder = VECTORS / core
    expected = folder / ("exact.txt" if (folder / "exact.txt").exists() else "expected.txt")
    result = simulate(cw, folder / f"{core}.jv", (folder / "input.txt").read_text(), "--params",
                      folder / "params.txt", *options, **more)
    assert result.stdout == expected.read_text()
    return result.stderr


def translate(cw, core):
    sizes = [f"--new={sizes}" for sizes in parameter(core, "new")]
    cw.run("jv", VECTORS / core / f"{core}.jv", "-o", ".", *sizes)
    return cw.text(f"{core}.sv")


def stream_core(members, body):
    return ("public class T extends Core { static int FLOW = STREAM;\n" + members +
            "\npublic void process(Stream<int> isb, Stream<int> osb) { int x, y, k;\n" + body +
            "\n} }\n")


# ---- The vectors

@pytest.mark.parametrize("core", CORES)
def test_a_vector_holds_under_stalls_and_passes_lint(cw, core):
    run_vector(cw, core, "--stalls", 1, "--bursts", 11, "-o", ".", on=SIMULATORS)
    cw.tool("verilator", "--lint-only", f"{core}.sv")


def test_the_top_bit_of_a_narrow_word_leaves_no_constant_comparison(cw):
    cw.write("Wide.jv", """
public class Wide extends Core {
    static int FLOW = STREAM;
    static uint130 P = ((uint130) 1 << 127) - 1;
    uint130[] past = new uint130[20];
    int130 acc = -7;
    uint5 at;
    public void process(Stream<uint64> isb, Stream<uint64> osb) {
        uint64 x;
        uint130 a, b;
        uint260 t;
        while (isb.more()) { // jvc.clocksPer=12
            x = isb.read();
            a = acc[126:0] + x;
            b = past[at] | 3;
            t = (uint260) a * b;
            t = (t & P) + (t >> 127);
            t = (t & P) + (t >> 127);
            acc = t >= P ? t - P : t;
            past[at] = acc;
            at = (at + 7) % 20;
            osb.write(acc[63:0]);
        }
    }
}
""")
    cw.run("jv", "Wide.jv", "-o", ".")
    cw.tool("verilator", "--lint-only", "Wide.sv")


@pytest.mark.parametrize("core", CORES if LONG else ["FrontEnd"])
@pytest.mark.parametrize("setting", ["PIPE=0", "IBW=256", "OBW=1024"])
def test_a_vector_holds_with_other_settings(cw, core, setting):
    run_vector(cw, core, "-D", setting, "--stalls", 2, "--bursts", 23, on=SIMULATORS)


@pytest.mark.parametrize("core", [core for core in CORES if parameter(core, "clocks")])
def test_a_vector_takes_no_more_clocks_than_it_may(cw, core):
    clocks = int(re.search(r"clocks=(\d+)", run_vector(cw, core, "--stats"))[1])
    samples = len((VECTORS / core / "input.txt").read_text().split())
    assert samples <= clocks <= int(parameter(core, "clocks")[0]) * samples + 200


@pytest.mark.parametrize("core", CORES if LONG else ["Echo", "LowPass"])
def test_yosys_finds_no_latch_and_no_loop(cw, core):
    translate(cw, core)
    cw.tool("yosys", "-q", "-p", f"read_verilog -sv {core}.sv; hierarchy -top {core}; proc; "
            "flatten; check -assert; select -assert-none t:$dlatch t:$adlatch t:$sr")


def test_the_layout_has_a_module_for_each_class_and_a_generate_loop_for_lanes(cw):
    text = translate(cw, "CicDecim")
    for module, instances in ("CicDecim_Integrator", 3), ("CicDecim_Comb", 3), ("CicDecim", 0):
        [body] = re.findall(rf"^module {module} \(.*?^endmodule", text, re.M | re.S)
        assert re.findall(r"^  // (\w+)$", body, re.M) == ["Declarations", "Sequencer", "Execution"]
        assert len(re.findall(rf"^  {module} \w+ \(", text, re.M)) == instances
    text = translate(cw, "Fir16")
    assert "for (genvar lane = 0; lane < 16;" in text
    assert "if (enable) sum <= " in text and "localparam signed [31:0] TAPS = 32'd16;" in text


# ---- Scheduling

@pytest.mark.parametrize("seed", range(400 if LONG else 6))
def test_a_random_schedule_gives_what_the_c_does(cw, seed):
    core = Tangle(seed)
    cw.write("Tangle.jv", core.source())
    simulate(cw, "Tangle.jv", core.input(), "--stalls", seed, "--bursts", 25, "-o", ".",
             on="c,icarus")
    cw.tool("verilator", "--lint-only", "Tangle.sv")


MEMBERS = "int n, y1, y2; public int a = 3, b = 5; int[] ram = new int[64];"
INTERVALS = [
    ("n += a * x;", 1),
    ("if (n == 9) n = 0; else n++;", 1),
    ("n += x; if (x < 0) n = 0;", 1),
    ("n++; if (n == 9) n = 0;", 2),
    ("n = ram[n & 63] ^ x;", 2),
    ("k = a * y1 + b * y2; y = x - k; y2 = y1; y1 = y; n = y;", 3),
    ("osb.write(1); osb.write(2); osb.write(3); osb.write(4);", 5),
    ("if (x > 0) { osb.write(1); osb.write(2); } else { osb.write(3); osb.write(4); }", 3),
    ("n = ram[x & 63] + ram[y1 & 63]; y1++;", 2),
    ("n = ram[y1 & 63]; y = n * 3; ram[y1 + 4 & 63] = y + x; y1++;", 1),
    ("n = ram[y1 & 63]; y = n * 3; ram[y1 + 1 & 63] = y + x; y1++;", 4),
    ("n = x; if (x == 77) break;", 1),
    ("n = x + isb.read();", 2),
    ("n = (uint8) x / a;", 9),
]


@pytest.mark.parametrize("body, interval", INTERVALS)
def test_a_loop_reaches_the_least_interval_and_refuses_less(cw, body, interval):
    def write(directive):
        cw.write("T.jv", stream_core(MEMBERS, f"while (isb.more()) {{ // {directive}\n"
                                              f"x = isb.read(); {body} osb.write(n); }}"))
    write("")
    cw.run("jv", "T.jv", "-o", ".")
    assert f"T.jv:4: pipelined, {interval} clock" in cw.text("T.rpt")
    if interval > 1 and "/" not in body:
        write(f"jvc.clocksPer={interval - 1}")
        assert f"E18: this loop needs at least {interval} clocks a pass" in cw.run(
            "jv", "T.jv", "-o", ".", status=1).stderr


@pytest.mark.parametrize("listed", ["function 1", "task 2", "task 6", "task auto"])
@pytest.mark.parametrize("directive", ["", "jvc.clocksPer=3"] if LONG else ["jvc.clocksPer=3"])
def test_the_list_of_tasks_changes_no_result(cw, listed, directive):
    cw.write("CoreFunctions.lst", "".join(f"{name} {listed}\n" for name in ("div", "isqrt", "exp")))
    cw.write("T.jv", stream_core("", f"""while (isb.more()) {{ // {directive}
        x = isb.read();
        osb.write(x / (x >> 20));
        osb.write(isqrt(x) + x % (int9) x);
        osb.write(bits(exp(fptxBits(x >> 12))) + x / 7 + x % -16);
    }}"""))
    samples = [0, 1, -1, -2**31, 2**31 - 1, 512, -1048576]
    samples += [n**7 % 2**32 - 2**31 for n in range(30)]
    simulate(cw, "T.jv", "\n".join(map(str, samples)), "--stalls", 4, on="c,icarus")


@pytest.mark.parametrize("body, words", [
    ("for (k = 0; k < 4; k++) // jvc.clk2x\n osb.write(k);", "cannot use a stream"),
    ("for (k = 0; k < 4; k++) // jvc.clk2x\n n += n / k;", "cannot use a task"),
    ("for (k = 0; k < 4; k++) // jvc.clk2x\n while (n > k) n--;", "cannot use the 2x clock"),
    ("for (k = 0; k < 4; k++) // jvc.pipe\n while (n > k) n--;", "cannot be pipelined"),
])
def test_a_directive_that_its_loop_does_not_allow(cw, body, words):
    cw.write("T.jv", stream_core("public int n;", body))
    assert re.search(f"E17: .*{words}", cw.run("jv", "T.jv", "-o", "out", status=1).stderr)
    assert cw.names() == {"T.jv"}


@pytest.mark.parametrize("core", ["Chain", "Corners"])
@pytest.mark.parametrize("pipe", [1, 0] if LONG else [1])
def test_what_the_vectors_leave_out_gives_what_the_c_does(cw, core, pipe):
    samples = "".join(f"{n**5 % 2000 - 1000}\n" for n in range(90))
    result = simulate(cw, OWN / f"{core}.jv", samples, "--stalls", 6, "--bursts", 26, "-D",
                      f"PIPE={pipe}", "-o", ".", on=f"c,{SIMULATORS}")
    assert len(set(result.stdout.split())) > 20
    cw.tool("verilator", "--lint-only", f"{core}.sv")


def test_vprint_prints_in_a_simulation(cw):
    cw.write("T.jv", stream_core("static boolean VERBOSE = true;", r"""
        while (isb.more()) {
          x = isb.read();
          vprint("\"%d\" %x %f 5%%\n", x, (uint12) x, x * (fptx) 0.25);
        }"""))
    printed = simulate(cw, "T.jv", "-3\n10\n").stderr
    assert '"-3" ffd -0.750000 5%\n"10" 00a 2.500000 5%\n' in printed


# ---- The ports

def test_the_bus_and_the_streams_while_a_call_runs(cw):
    for name in "Live.jv", "live_bench.sv":
        shutil.copy(OWN / name, cw.path)
    cw.run("jv", "Live.jv", "-o", ".")
    cw.tool("iverilog", "-g2012", "-o", "bench", "live_bench.sv", "Live.sv")
    assert cw.tool("vvp", "-n", "bench") == b"all held\n"
