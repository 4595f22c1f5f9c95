"""JavaVerilog as people write it: everyday cores, Java's habits, and names with other meanings."""
import binascii
import hashlib
import random
import struct

import pytest
from conftest import ROOT
from test_jv import LONG, run, stream_core

EVERYDAY = ROOT / "tests" / "command" / "jv" / "everyday"
PLATFORMS = "c,java,icarus" if LONG else "c,icarus"
INPUT_BITS = {"Adpcm": 16, "Cordic": 32, "Goertzel": 16, "Lms": 29, "Resample": 64, "Sobel": 8,
              "Viterbi": 2}


def signed_samples(bits, count):
    chance = random.Random(bits)
    return [chance.getrandbits(bits) - 2**(bits - 1) for _ in range(count)]


def everyday(cw, core, samples):
    return run(cw, EVERYDAY / f"{core}.jv", "--on", PLATFORMS, "--stalls", 3, "--bursts", 9,
               samples=samples).samples


@pytest.mark.parametrize("core", INPUT_BITS if LONG else ["Adpcm", "Resample"])
def test_an_everyday_core_is_the_same_everywhere(cw, core):
    assert len(set(everyday(cw, core, signed_samples(INPUT_BITS[core], 48)))) > 1


def test_sha_256(cw):
    block = b"abc\x80".ljust(63, b"\0") + bytes([24])
    digest = struct.pack(">8I", *everyday(cw, "Sha", struct.unpack(">16I", block)))
    assert digest == hashlib.sha256(b"abc").digest()


def test_a_frame_of_hdlc(cw):
    def mirrored(number, bits):
        return int(f"{number:0{bits}b}"[::-1], 2)
    payload = b"a~b}c"
    crc = mirrored(binascii.crc_hqx(bytes(mirrored(b, 8) for b in payload), 0xFFFF), 16) ^ 0xFFFF
    escaped = (payload + struct.pack("<H", crc)).replace(b"}", b"}]").replace(b"~", b"}^")
    assert bytes(n % 256 for n in everyday(cw, "Hdlc", payload)) == b"~" + escaped + b"~"


def test_a_sort(cw):
    samples = signed_samples(12, 12) * 2
    assert everyday(cw, "Sorter", samples) == sorted(set(samples))


def test_arrays_in_structs_are_given_by_reference(cw):
    cw.write("T.jv", """class S extends DataTypes { byte tag; int[][] m = new int[2][2]; }
        """ + stream_core("""
        S field; S[] many = new S[20];
        int bump(int[] v) { v[1] += 10; return v[0] + v[1] + field.m[0][1]; }
        int both(int[] a, int[][] b) { a[0] = 7; return b[1][0]; }
        int twice(S s) { bump(s.m[0]); return bump(s.m[0]); }
        S made(int n) { S s; s.m[1][0] = n; return s; }""", """
        S own;
        int one = isb.read();
        osb.write(bump(field.m[0]));
        osb.write(own.m[1][1] + bump(own.m[one]) + own.m[1][1]);
        osb.write(both(own.m[1], own.m));
        bump(many[one].m[one]); bump(many[one + 19].m[0]); bump(own.m[one + 1]);
        osb.write(many[1].m[1][1] + many[0].m[0][1]);
        osb.write(twice(own) + own.m[0][1]);
        osb.write(bump(made(5).m[1]));"""))
    assert run(cw, "T.jv", "--on", PLATFORMS, samples=[1]).samples == [20, 30, 7, 10, 30, 25]


def test_the_habits_of_java(cw):
    cw.write("T.jv", """class Util extends Component {
          static int LANES = 2;
          static double[] HALVES = new double[] {0.5, 1.5};
          static float half(int i) { return HALVES[i]; }
          static int scaled(int n) { int k; for (k = 0; k < LANES; k++) n *= 3; return n; }
        }""" + stream_core("""
        static int N = 0, Q = N == 0 ? 4 : 8 / N;
        int list[] = {1, 2}, plain = 3, grid[][];
        Cx32 sum; // jvc.accum=2
        public void open() {
          int a = 1;
          final int b = a + 1, size = max(Q, 2);
          grid = new int[size][1];
          plain += b;
        }""", """
        int x = isb.read(), k;
        if (N > 0 && list[N - 1] > x[N - 1:0]) osb.write(isb.past(N - 1));
        for (k = 0; k < 5; k++) { // jvc.unroll = Util.LANES
          sum.re += k;
          this.sum.im -= list[k & 1];
        }
        osb.write(sum.re); osb.write(sum.im); osb.write(plain + grid.length);
        osb.write((int) (100 * (Util.half(x) + Util.HALVES[x - 1])));
        osb.write(Util.scaled(this.abs(-x)) + (int) (sqrt(16) + pow(2, 3)));"""))
    assert run(cw, "T.jv", "--on", PLATFORMS, samples=[1]).samples == [10, -7, 9, 200, 21]


@pytest.mark.parametrize("more, code", [
    ("class U extends Component { int f() { return nope; } }", "E3"),
    ("class U extends Component { int[] a; U(int n) { a = new int[n]; if (n) a[0] = 1; } }", "E6"),
    ("class U extends Component { void f(int[][] a) { a.length = 2; } }", "E10"),
    ("class U extends Component { int[] a; U(int n) { a = new int[n]; a[99] = 1; } }", None),
    ("class U extends Component { float x; int f() { return bits(x); } }", None),
    ("class U extends Core { static int FLOW = STREAM;"
     " public void process(Stream<int> a, Stream<int> b) { a.write(1); } }", "E10"),
])
def test_a_class_that_nothing_uses_is_checked_whatever_its_sizes(cw, more, code):
    cw.write("T.jv", stream_core("", "") + more)
    result = cw.run("jv", "T.jv", "-o", "out", status=1 if code else 0)
    assert f"error {code}: " in result.stderr if code else not result.stderr


@pytest.mark.parametrize("name", ["bench", "register", "exit", "table"])
def test_a_core_may_have_a_name_that_the_tools_use(cw, name):
    cw.write(f"{name}.jv", stream_core(
        "static int _ = 1; input clk = new input(); public Pair wire;",
        "wire.register = isb.read(); osb.write(clk.time(wire.register) + _);", name=name)
        + "class input extends Component { int reg; int time(int n) { reg += n; return reg; } }"
        + "class Pair extends DataTypes { int register, logic; }")
    assert run(cw, f"{name}.jv", "--on", PLATFORMS, "-o", "out", samples=[4]).samples == [5]
    cw.tool("verilator", "--lint-only", f"out/{name}.sv")


@pytest.mark.skipif(not LONG, reason="it is slow to compile")
def test_thousands_of_scalars_fit_java(cw):
    fields = "".join(f"public long a{n} = {n + 1};\n" for n in range(6000))
    cw.write("T.jv", stream_core(fields, "osb.write(a5999 + a4321);"))
    cw.write("p", "set.a4321=10\nget.a5998=5999\n")
    assert run(cw, "T.jv", "--on", "java", "--params", "p", samples=[0]).samples == [6010]
