"""`corewright jv` and `jv run`: the vectors and random cores on every platform, and the commands.

The hardware's own tests, with stalls, other buses and counts of clocks, are in test_jv_hardware.py.
"""
import os
import re
import shutil
import struct
import zlib

import pytest
from conftest import LONG, ROOT
from random_jv import Core

VECTORS = ROOT / "tests" / "vectors" / "javaverilog"
CORES = sorted(path.parent.name for path in VECTORS.glob("*/params.txt"))
STRICT = "-O0 -Wall -Wextra -Werror -fsanitize=undefined -fno-sanitize-recover=all"
ALL = "all" if LONG else "c,java,icarus"
SOFTWARE = "c,java" if LONG else "c"


def run(cw, source, *options, samples=(), flags=STRICT, status=0):
    """Compiles the C strictly, and gives the result with its output as `samples`."""
    result = cw.run("jv", "run", source, *options, input="".join(f"{n}\n" for n in samples),
                    env={**os.environ, "CFLAGS": flags}, status=status, timeout=600)
    result.samples = [int(line) for line in result.stdout.splitlines()]
    return result


def numbers(path):
    return [int(line) for line in path.read_text().split()]


def holds(cw, core, *options, **more):
    folder = VECTORS / core
    expected = folder / ("exact.txt" if (folder / "exact.txt").exists() else "expected.txt")
    result = run(cw, folder / f"{core}.jv", "--params", folder / "params.txt", *options,
                 samples=numbers(folder / "input.txt"), **more)
    return result.samples == numbers(expected)


def stream_core(members, body, element="int", name="T"):
    return (f"public class {name} extends Core {{ static int FLOW = STREAM;\n{members}\n"
            f"public void process(Stream<{element}> isb, Stream<long> osb) {{\n{body}\n}} }}\n")


def sizes_of(core):
    params = (VECTORS / core / "params.txt").read_text()
    return [f"--new={sizes}" for sizes in re.findall(r"^new=(.*)", params, re.M)]


# ---- The vectors

@pytest.mark.parametrize("core", CORES)
def test_a_vector_holds(cw, core):
    assert holds(cw, core, "--on", "all,opencl" if LONG else "c", "--bursts", 7)


@pytest.mark.parametrize("core", CORES if LONG else ["Fir16", "Biquad"])
def test_the_optimised_c_holds(cw, core):
    assert holds(cw, core, flags="-O3 -march=native -Wall -Wextra -Werror")


def test_the_outputs_are_c89_java_6_and_opencl_1_2(cw):
    for core in CORES:
        cw.run("jv", VECTORS / core / f"{core}.jv", "--opencl", "-o", "out", *sizes_of(core))
    assert cw.names() == {f"out/{core}.{ending}" for core in CORES
                          for ending in "c h java sv map rpt cl".split()}

    def files(ending):
        return [f"out/{core}.{ending}" for core in CORES]
    cw.write("all.c", "".join(f'#include "{header}"\n' for header in files("h")))
    cw.tool("gcc", "-std=c89", "-pedantic", "-Wall", "-Wextra", "-fsyntax-only", "all.c",
            *files("c"))
    cw.tool("clang-22", "-cl-std=CL1.2", "-fsyntax-only", "-x", "cl",
            *files("cl")[:None if LONG else 3])
    cw.tool("javac", "--release", "7", "-Xlint:-options", "-d", "classes", *files("java"))


def expression_cases():
    lines = (VECTORS / "expressions.txt").read_text().splitlines()
    return [line.split("\t") for line in lines]


def at_run_time(expression):
    """Adds a zero that only the host knows to each integer literal that need not be constant."""
    def hidden(match):
        return match[0] if match["kept"] else f"({match[0]} + zero)"
    return re.sub(r"(?P<kept>\[[^]]*\]|\d+\.\d+|, \d+\)$|\b[a-zA-Z]\w*)|'.'|\d\w*", hidden,
                  expression)


@pytest.mark.parametrize("is_folded", [True, False])
def test_the_expressions_hold(cw, is_folded):
    body, expected = "", []
    for text, kind, value in expression_cases():
        text = text if is_folded else at_run_time(text)
        form = "({}) ? 1 : 0" if kind == "boolean" else "bits({})" if "ptx" in kind else "{}"
        body += f"osb.write((long) ({form.format(text)}));\n"
        expected.append((int(value) + 2**63) % 2**64 - 2**63)
    cw.write("T.jv", stream_core("public int zero;", body))
    assert run(cw, "T.jv", "--on", "c" if is_folded and not LONG else ALL).samples == expected


def test_the_errors_are_found_and_nothing_is_written(cw):
    for number, line in enumerate((VECTORS / "errors.txt").read_text().splitlines()):
        code, core, old, new = line.split("\t")
        source = shutil.copytree(VECTORS / core, cw / str(number)) / f"{core}.jv"
        source.write_text(source.read_text().replace(old, new))
        result = cw.run("jv", source, "-o", f"out{number}", *sizes_of(core), status=code[0] == "E")
        assert re.search(rf"\.jv:\d+:\d+: (error|warning) {code}: ", result.stderr), line
        assert (cw / f"out{number}").exists() == (code[0] == "W")


@pytest.mark.parametrize("seed", range(100 if LONG else 5))
def test_a_random_core_gives_what_python_works_out(cw, seed):
    core = Core(seed)
    cw.write("Random.jv", core.source())
    platforms = (ALL if seed % 5 == 0 else "c,java,icarus") if LONG or seed == 0 else "c"
    stalls = ["--stalls", seed] * (platforms != "c")
    result = run(cw, "Random.jv", "--on", platforms, "--bursts", 9, *stalls, samples=core.samples)
    assert result.samples == core.output()


@pytest.mark.parametrize("seed", [322, 480, 546, 614])
def test_gcc_does_not_warn_of_bits_that_it_can_work_out(cw, seed):
    core = Core(seed)
    cw.write("Random.jv", core.source())
    assert run(cw, "Random.jv", samples=core.samples).samples == core.output()


# ---- What the vectors leave out

@pytest.mark.parametrize("flags", [STRICT, "-O3 -march=native"])
@pytest.mark.parametrize("test", ["", "if (isb.past(0) != 77)"])
def test_a_window_lasts_over_batches_and_bursts(cw, test, flags):
    cw.write("T.jv", stream_core("static int WINDOW = 1500;", f"""
        while (isb.more()) {{ isb.read(); {test} osb.write(isb.past(1499) - isb.past(1)); }}""",
                                 "int13"))
    samples = [n * 37 % 8192 - 4096 for n in range(6000)]
    padded = [0] * 1499 + samples
    assert run(cw, "T.jv", "--bursts", 2500, samples=samples, flags=flags).samples == [
        padded[i] - padded[i + 1498] for i, n in enumerate(samples) if n != 77 or not test]


def test_sums_that_are_added_in_pairs_hold_at_their_extremes(cw):
    cw.write("T.jv", stream_core("static int WINDOW = 8;", """
        int35 odd; long whole; int k;
        while (isb.more()) {
          isb.read();
          for (k = 2; k < 8; k++) odd += isb.past(k) * isb.past(7 - k);
          for (k = 0; k <= 3; k++) whole += (uint16) isb.past(k) * (uint15) (k - 4);
          osb.write(odd); osb.write(whole + k);
        }""", "short"))
    samples = [-32768] * 9 + [32767] * 4 + [-1] * 9
    window, odd, whole, expected = [0] * 8, 0, 0, []
    for sample in samples:
        window = [sample, *window[:-1]]
        odd += sum(window[k] * window[7 - k] for k in range(2, 8))
        whole += sum(window[k] % 2**16 * (2**15 + k - 4) for k in range(4))
        expected += [(odd + 2**34) % 2**35 - 2**34, whole + 4]
    assert run(cw, "T.jv", "-o", "out", samples=samples).samples == expected
    assert cw.text("out/T.c").count("JV_ROLLED for") == 2


CHECKSUMS = [  # a pass, and whether C may run it in groups
    ("a = t[(a ^ x[i]) & 255] ^ a >>> 8;", True),
    ("k = w[39:32] ^ x[i]; w = w << 8 ^ t[k & 255] ^ (long) i * i; y[i & 3] = x[i];", True),
    ("a ^= x[i]; a = ~t[a[7:0]] ^ a >> 4; if (x[i] > 0) k++;", True),
    ("a = t[(a ^ x[i]) & 255] ^ a >>> 8; y[i & 3] = a;", False),
    ("a = t[k & 255] ^ a >>> 8 ^ x[i]; k = a;", False),
    ("a = t[(a ^ x[i]) & 255] + (a >>> 8);", False),
    ("a = odd[(a ^ x[i]) & 255] ^ a >>> 8;", False),
    ("a = t[a & 255] ^ a >>> 8 ^ i; if (x[i] > 99) a = 1;", False),
    ("a = t[a & 255] ^ a >>> 8 ^ i; look();", False),
]


def test_a_checksum_runs_in_groups_only_if_it_is_linear(cw):
    loops = "".join(f"for (i = 0; i < x[0]; i++) {{ {body} }}\n y[{4 + n}] = a ^ w ^ k + i;\n"
                    for n, (body, _) in enumerate(CHECKSUMS))
    cw.write("T.jv", f"""public class T extends Core {{
          static int FLOW = ARRAY, ISIZE = 40, OSIZE = {4 + len(CHECKSUMS)};
          int[] t = new int[256], odd = new int[256];
          int a = -1, k;
          T() {{
            int i, bit, c;
            for (i = 0; i < 256; i++) {{
              for (c = i, bit = 0; bit < 8; bit++) c = c >>> 1 ^ -(c & 1) & 0xEDB88320;
              t[i] = c ^ 5;
              odd[i] = i == 255 ? 0 : c;
            }}
          }}
          void look() {{ k += a; }}
          public void process(byte[] x, long[] y) {{ int i; int40 w = -3;\n{loops} }}
        }}""")
    samples = [n if i == 0 else (n * 7 + i**5) % 256 - 128
               for n in (-1, 8, 9, 17, 40) for i in range(40)]
    # With checks, the loops stay as they are written.
    assert run(cw, "T.jv", "-o", "out", samples=samples).samples == run(
        cw, "T.jv", "--check", samples=samples).samples
    assert cw.text("out/T.c").count("jv_before =") == sum(is_linear for _, is_linear in CHECKSUMS)


@pytest.mark.parametrize("settings", ["WINDOW = 0", "WINDOW = 2, AUTOLOCAL = 1"])
def test_a_checksum_of_a_stream_runs_in_groups(cw, settings):
    table = ", ".join(f"{zlib.crc32(bytes([n])) ^ zlib.crc32(bytes(1))}L" for n in range(256))
    cw.write("T.jv", stream_core(
        f"static int {settings}; static uint32[] TABLE = {{{table}}}; uint32 crc = ~0;", """
        while (isb.more()) crc = TABLE[crc[7:0] ^ isb.read()] ^ crc >> 8;
        osb.write((uint32) ~crc);""", "uint8"))
    cw.write("p", "blocks=0,8,9,16,67\n")
    samples = bytes(n**3 % 251 for n in range(100))
    assert run(cw, "T.jv", "--params", "p", "-o", "out", samples=samples).samples == [
        zlib.crc32(samples[:end]) for end in (0, 8, 17, 33, 100)]
    assert "jv_before =" in cw.text("out/T.c")


@pytest.mark.skipif(not LONG, reason="it is slow to compile")
def test_a_method_that_is_too_long_for_java_is_cut_up(cw):
    cw.write("T.jv", stream_core("""
        uint4096 w = 3;
        long square(int n) {
          int i;
          boolean is_odd;
          for (i = 0; i < 9; i++) { w = w * w + n; is_odd ^= w[0] == 1; if (i == n) break; }
          return is_odd ? w[2000 +: 32] : w[4000 +: 33];
        }""", "while (isb.more()) osb.write(square(isb.read()));"))
    w, expected = 3, []
    for n in 20, 2, 3:
        is_odd = 0
        for _ in range(min(9, n + 1)):
            w = (w * w + n) % 2**4096
            is_odd ^= w & 1
        expected.append((w >> 2000) % 2**32 if is_odd else (w >> 4000) % 2**33)
    assert run(cw, "T.jv", "--on", "java", samples=[20, 2, 3]).samples == expected


def test_samples_that_were_not_read_do_not_reach_the_window(cw):
    cw.write("T.jv", stream_core("static int WINDOW = 2;", "isb.read(); osb.write(isb.past(1));"))
    cw.write("p", "blocks=3,0,2,1\n")
    assert run(cw, "T.jv", "--params", "p", "--on", SOFTWARE,
               samples=range(1, 7)).samples == [0, 0, 1, 4]


def test_reserved_names_long_tables_reals_and_printing(cw):
    cw.write("T.jv", "class Pair extends DataTypes { int signed, EOF; }\n" + stream_core("""
        static boolean VERBOSE = true;
        static int new_ = 1, process_ = 2;
        public int register = 3, self = 4, jv_input = 5, _Bool = 6;
        Pair union;
        int24[] memset = new int24[9000];  // jvc.ROM
        float ratio;
        T() { int i; for (i = 0; i < 9000; i++) memset[i] = i * i - 9; }
        public void open() {
          double sin = register, Math = log2(sin + 5);
          float round_ = (uint64) -register;
          ratio = 1 / (float) sin;
          self = (int) round(-Math - 0.5) + (int) (round_ / 1e18) + (int) (sin % 2);
          vprint("%f %f ??/ \\"%%\\"\\n", ratio, -exp2(sin));
        }""", """
        int errno = isb.read(), int32_t = 1, global = 2;
        Pair NULL;
        NULL.signed = errno;
        union = NULL;
        vprint("%d %x %f %d\\n", (uint64) -errno, (int10) -errno, (fptx) errno / 3, errno > 0);
        osb.write(memset[union.signed] + int32_t + global + jv_input + _Bool + union.EOF);
        osb.write(self);"""))
    for platform in "c", "java":
        result = run(cw, "T.jv", "--on", platform, samples=[2001])
        assert result.samples == [2001**2 - 9 + 14, -4 + 18 + 1]
        assert result.stderr == (
            f'0.333333 -8.000000 ??/ "%"\n{2**64 - 2001} 02f 667.000000 1\n')


def test_each_way_to_write_a_counted_loop_can_be_unrolled(cw):
    loops = {"i = 0; i < n; i = i + 2": range(0, 7, 2), "i = 1; 8 >= i; i = 3 + i": range(1, 9, 3),
             "i = n; 0 < i; i = i - 1": range(7, 0, -1), "i = 0; i + 1 < n; i += 2": range(0, 6, 2),
             "i = 0; i * i <= n; i++": range(3), "i = 0; 6 != i; ++i": range(6)}
    body = "".join(f"s = 0; for ({head}) // jvc.unroll=2\n s += i * i;\n"
                   "osb.write(s); osb.write(i);\n" for head in loops)
    cw.write("T.jv", stream_core("", f"int i, s, n = isb.read();\n{body}"))
    assert run(cw, "T.jv", "--on", "c,icarus", samples=[7]).samples == [
        n for r in loops.values() for n in (sum(i * i for i in r), r[-1] + r.step)]


def test_a_field_may_count_a_loop(cw):
    cw.write("T.jv", stream_core("int k, s; void add() { s += k; } void skip() { k++; }", """
        for (k = 0; k < 5; k++) // jvc.unroll=2
            add();
        osb.write(s); osb.write(k); k = isb.read(); add(); osb.write(s);
        for (k = 0; k < 5; k++) { osb.write(k); skip(); }
        for (k = 1; k < 4; k++) // jvc.unroll=4
            osb.write(k);
        osb.write(k);"""))
    assert run(cw, "T.jv", "--on", "c,icarus", samples=[-99]).samples == [
        10, 5, -89, 0, 2, 4, 1, 2, 3, 4]


def test_hexadecimal_reals(cw):
    cw.write("T.jv", stream_core("", "osb.write((int) (0x1.8p3 + 0X.4P+4f) + 0x1e+2);"))
    assert run(cw, "T.jv", samples=[0]).samples == [12 + 4 + 30 + 2]


@pytest.mark.parametrize("member", ["S s;", "int a = 1;"])
def test_a_struct_that_nothing_uses_is_checked(cw, member):
    cw.write("T.jv", stream_core("", "") + f"class S extends DataTypes {{ {member} }}")
    assert "error E12" in cw.run("jv", "T.jv", "-o", "out", status=1).stderr


def test_only_a_static_method_is_called_on_a_class(cw):
    cw.write("T.jv", stream_core("", "osb.write(C.one());")
             + "class C extends Component { int one() { return 1; } }")
    assert "make a field of the class `C`" in cw.run("jv", "T.jv", "-o", "out", status=1).stderr


def test_the_name_of_a_core(cw):
    for name in "Double", "Stream":
        cw.write(f"{name}.jv", stream_core("", "osb.write(2 * isb.read());", name=name))
    assert run(cw, "Double.jv", "--on", SOFTWARE, samples=[4]).samples == [8]
    assert "E3: `Stream` has another meaning in the generated Java" in cw.run(
        "jv", "Stream.jv", status=1).stderr


def test_autolocal_fields_are_seen_by_calls_and_after_each_return(cw):
    cw.write("T.jv", stream_core(
        "static int AUTOLOCAL = 1; public int own, shared; void bump() { shared += 10; }",
        "own++; shared++; bump(); if (!isb.more()) return; osb.write(own * 100 + shared);"))
    cw.write("p", "blocks=0,1\nget.own=2\nget.shared=22\n")
    assert run(cw, "T.jv", "--params", "p", "-o", "out", samples=[0]).samples == [222]
    assert "int32_t own = self->own;" in cw.text("out/T.c")


def test_ieee_changes_the_software_and_a_difference_is_shown(cw):
    cw.write("T.jv", stream_core("public float step = 0.00001f;",
                                 "while (isb.more()) osb.write((int) (isb.read() * step));"))
    assert run(cw, "T.jv", samples=[0, 30000 << 16]).samples == [0, 30000]
    assert run(cw, "T.jv", "--ieee", "--on", SOFTWARE, samples=[30000 << 16]).samples == [19660]
    result = run(cw, "T.jv", "--ieee", "--on", "c,icarus", samples=[0, 30000 << 16], status=1)
    assert result.stderr == "error: output sample 2 is 19660 on c, but 30000 on icarus\n"
    assert not result.stdout


@pytest.mark.parametrize("platform", SOFTWARE.split(","))
def test_checks_name_their_line(cw, platform):
    cw.write("T.jv", stream_core("int[] a = new int[2];", "int n = isb.read();\n"
                                 "osb.write(6 / n);\nosb.write(a[n]);"))
    for samples, cause in ([], "4: read past"), ([0], "5: division"), ([2], "6: index outside"):
        result = run(cw, "T.jv", "--check", "--on", platform, samples=samples, status=1)
        assert result.stderr.startswith(f"T.jv:{cause}")
    assert run(cw, "T.jv", "--check", "--on", platform, samples=[1]).samples == [6, 0]


@pytest.mark.parametrize("flow, block", [("BUFFER", "Buffer<short>"), ("ARRAY", "short[]")])
def test_a_master_of_blocks(cw, flow, block):
    head = f"extends Core {{ static int FLOW = {flow}, ISIZE = 3, OSIZE = 3;"
    step = ("y.put(i, x.get(2 - i) * 2); y.setLength(3);" if flow == "BUFFER"
            else "y[i] = x[2 - i] * 2;")
    cw.write("T.jv", f"""
        class Turn {head}
          public void process({block} x, {block} y) {{
            int i;
            for (i = 0; i < 3; i++) {{ {step} }}
          }}
        }}
        public class T {head}
          static int MC = 1;
          Turn a = new Turn(), b = new Turn();
          {block} link = new {"Buffer<short>(3)" if flow == "BUFFER" else "short[3]"};
          public void open() {{ a.open(); b.open(); }}
          public void process({block} x, {block} y) {{ a.process(x, link); b.process(link, y); }}
        }}""")
    assert run(cw, "T.jv", "--on", "all,opencl" if LONG else "c,icarus",
               samples=[1, 2, 3, 4]).samples == [4, 8, 12, 16, 0, 0]


# ---- The host's calls

@pytest.fixture
def host(cw):
    shutil.copytree(ROOT / "tests" / "command" / "jv_host", cw.path, dirs_exist_ok=True)
    cw.run("jv", "Host.jv", "--new", "4")
    return cw


def test_the_c_api_and_its_driver(host):
    host.tool("gcc", *STRICT.split(), "-fsanitize=address", "-x", "c", "calls.c.in", "Host.c",
              f"-DCRC_OF_MAP={zlib.crc32(host.bytes('Host.map'))}", "-lm", "-o", "calls")
    host.tool("./calls")


def test_the_java_api(host):
    host.tool("javac", "Calls.java", "Host.java")
    host.tool("java", "-ea", "Calls")


# ---- The commands

@pytest.fixture
def gain(cw):
    shutil.copytree(VECTORS / "Gain", cw.path, dirs_exist_ok=True)
    return cw


def test_the_same_source_gives_the_same_bytes(gain):
    gain.run("jv", "Gain.jv", "-o", "one")
    gain.write("Gain.jv", b"\xef\xbb\xbf" + gain.bytes("Gain.jv").replace(b"\n", b"\r\n"))
    gain.run("jv", gain / "Gain.jv", "-o", "two")
    for path in (gain / "one").iterdir():
        assert path.read_bytes() == gain.bytes(f"two/{path.name}")


@pytest.mark.parametrize("ending", ["c", "h", "java", "sv", "cl"])
def test_a_source_that_corewright_did_not_write_is_kept(cw, ending):
    cw.write("T.jv", "package a.b;\n" + stream_core("", ""))
    cw.write(f"T.{ending}", "// mine\n")
    assert "will not replace" in cw.run("jv", "T.jv", "--opencl", status=1).stderr
    assert cw.text(f"T.{ending}") == "// mine\n"


def test_raw_samples_waves_and_readings(gain):
    gain.write("in", struct.pack("<3h", 100, -200, 30000))
    gain.write("p", "\ufeff# twice as loud\r\n set.gain = 2\r\nget.clipped")
    with open(gain / "in") as samples, open(gain / "out", "wb") as output:
        result = gain.run("jv", "run", "Gain.jv", "--raw", "--params", "p", "--on", "icarus",
                          "--vcd", "w.vcd", "--stats", stdin=samples, stdout=output)
    assert struct.unpack("<3h", gain.bytes("out")) == (200, -400, 32767)
    assert re.fullmatch(r"clocks=\d+\nclipped=1\n", result.stderr)
    assert "m_axis_tdata" in gain.text("w.vcd")


@pytest.mark.parametrize("params, samples, message", [
    ("set.gian=1", [], "p:1:5: error: `Gain` has no public variable `gian`; did you mean `gain`?"),
    ("set.gain=40000", [], "p:1:10: error: a `fptx` cannot hold this"),
    ("set.gain=1,2", [], "this holds 1 value, and the line gives 2"),
    ("set.clipped=0.5", [], "expected a whole number from -2147483648 to 4294967295"),
    ("gain=1", [], "p:1:1: error: expected `new`, `set.NAME`"),
    ("blocks=1,5", [1, 2], "these lengths do not add up to the input's 2"),
    ("get.clipped=3", [1], "p:1:13: error: on c, `clipped` is 0"),
    ("outblocks=2", [1], "on c, this block has the length 1"),
    ("", [1, 0.5], ":2:1: error: expected a whole number from -32768 to 65535"),
])
def test_bad_params_and_samples(gain, params, samples, message):
    gain.write("p", params)
    assert message in run(gain, "Gain.jv", "--params", "p", samples=samples, status=1).stderr


def test_a_missing_tool_is_named_with_its_package(gain):
    result = gain.run("jv", "run", "Gain.jv", "--on", "java", env={"PATH": "."}, status=1)
    assert "needs `javac`" in result.stderr and "default-jdk-headless" in result.stderr
    assert "did you mean `icarus`" in run(gain, "Gain.jv", "--on", "icaurs", status=2).stderr
    assert "needs `--on verilator`" in run(gain, "Gain.jv", "--vcd", "w", status=2).stderr
