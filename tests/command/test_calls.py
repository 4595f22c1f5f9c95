"""Compiled functions keep to the convention: with gcc's code, deep frames, jumps and interrupts."""
import pytest
from conftest import ROOT

WORKLOADS = ROOT / "bench" / "workloads"
GCC = ["riscv64-unknown-elf-gcc", "-march=rv32im", "-mabi=ilp32", "-O2", "-ffreestanding",
       "-nostdlib", "-Wl,--no-warn-rwx-segments"]
each_level = pytest.mark.parametrize("level", ["0", "s", "2"])
each_machine = pytest.mark.parametrize("machine", ["rv32im", "ember", "writing.isa"])

WRITING = """machine writing extends abcore16b
instruction "PUTC {s:reg}" = 0x7F, s { put(s[7:0]) }
"""

SHARED = """
#include <stdarg.h>
typedef long long wide;
typedef struct { int a, b; } Pair;
typedef struct { int v[5]; } Big;
typedef struct { char c; short s; } Small;
wide split(int, int, int, int, int, int, int, wide, int, wide);
Pair swap(char, Pair, Small);
Big twice(Big, signed char, unsigned short);
wide sum(const char *, ...);
int fold(int (*)(int, int), int);
int misalignment(void);
"""
CALLEES = """
wide split(int a, int b, int c, int d, int e, int f, int g, wide h, int i, wide j) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + h + 9 * i - j;
}
Pair swap(char c, Pair p, Small s) { return (Pair){p.b + c + s.c, p.a + s.s}; }
Big twice(Big big, signed char c, unsigned short u) {
    for (int i = 0; i < 5; i++) big.v[i] += big.v[i] + c + u;
    return big;
}
wide sum(const char *kinds, ...) {
    va_list list;
    wide total = 0;
    va_start(list, kinds);
    for (; *kinds; kinds++)
        total = total * 3 + (*kinds == 'w' ? va_arg(list, wide) : va_arg(list, int));
    va_end(list);
    return total;
}
int fold(int (*f)(int, int), int n) {
    int a = 1, b = 2, c = 3, d = 4, e = 5, g = 6, h = 7, j = 8, k = 9, l = 10, m = 11, o = 12;
    for (int i = 0; i < n; i++)
        a += f(b, i), b ^= c + a, c += d ^ b, d -= e + c, e ^= g + d, g += h ^ e, h -= j + g,
        j ^= k + h, k += l ^ j, l -= m + k, m ^= o + l, o += a ^ m;
    return a + b + c + d + e + g + h + j + k + l + m + o;
}
int misalignment(void) {
    _Alignas(16) char room[16];
    char *volatile address = room;
    return (unsigned long)address % 16;
}
"""
CALLER = """
void put(unsigned);
static void put_wide(wide w) { put(w >> 32); put(w); }
static int mix(int a, int b) { return a * 7 + b + misalignment(); }
int main(void) {
    put_wide(split(1, 2, 3, 4, 5, 6, 7, 0x123456789, 9, -0x987654321));
    Pair p = swap(3, (Pair){10, 20}, (Small){4, -500});
    put(p.a); put(p.b);
    Big given = {{1, 2, 3, 4, 5}}, big = twice(given, -3, 65000);
    put(big.v[0]); put(big.v[4]); put(given.v[4]);
    put_wide(sum("wiwiiwiww", 1LL << 40, 2, -3LL, 4, 5, 6LL << 33, 7, 8LL, -9LL));
    put(fold(mix, 5));
    return 0;
}
"""


@each_level
def test_we_call_gcc_and_gcc_calls_us(cw, level):
    for name, text in ("caller", CALLER), ("callees", CALLEES):
        cw.write(f"{name}.c", SHARED + text)
        cw.tool(*GCC, "-fwrapv", "-c", f"{name}.c", "-o", f"gcc_{name}.o")
        cw.run("build", "-t", "rv32im", "-O", level, "-c", f"{name}.c", "-o", f"our_{name}.o")

    def output(caller, callees):
        cw.tool(*GCC, WORKLOADS / "start-rv32.s", f"{caller}_caller.o", f"{callees}_callees.o",
                WORKLOADS / "memory.c", "-fno-tree-loop-distribute-patterns", "-o", "p.elf")
        return cw.tool("qemu-riscv32", "p.elf")
    expected = output("gcc", "gcc")
    assert len(expected.split()) == 10
    assert output("our", "gcc") == output("gcc", "our") == expected


def run_c(cw, machine, level, text):
    """`main` gives 0 if all is well, and else the number of the check that failed."""
    cw.write("writing.isa", WRITING)
    cw.write("p.c", "#include <stdio.h>\n#define KEEP __attribute__((noinline))\n" + text
             + "int main(void) { putchar('0' + check()); return 0; }\n")
    return cw.run("run", "-t", machine, "-O", level, "p.c", "--max-steps", 20_000_000).stdout


GROWING_FRAMES = """
#include <stdint.h>
volatile int three = 3;
KEEP int many(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l,
              int m, int n, int o, int p, int q) {
    return a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + 2 * q;
}
int (*volatile pointer)(int, int, int, int, int, int, int, int, int, int, int, int, int, int, int,
                        int, int) = many;
KEEP int grow(int depth) {
    int total = 0;
    for (int n = 1; n <= three; n++) {
        volatile int items[n];
        for (int i = 0; i < n; i++) items[i] = i + 1;
        total += pointer(n, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, n) - 3 * n;
        total += depth ? grow(depth - 1) : 0;
        for (int i = 0; i < n; i++) total += items[i];
    }
    return total;
}
KEEP int is_aligned(void) {
    _Alignas(64) char room[3];
    char *volatile address = room;
    return (uintptr_t)address % 64 == 0;
}
int check(void) { return grow(1) != 40 ? 1 : !is_aligned() ? 2 : 0; }
"""
JUMPS = """
#include <setjmp.h>
jmp_buf back;
volatile int seed = 5;
KEEP int dive(int depth, int value) {
    int a = seed * 3, b = seed + depth;
    if (!depth) longjmp(back, value);
    return dive(depth - 1, value) ^ (a * b + seed);
}
KEEP int rounds(void) {
    int steady = seed * 11, other = seed + 100;
    volatile int sum = 0, round = 0;
    switch (setjmp(back)) {
    case 0: sum += 1000; break;
    case 1: sum += steady; break;
    case 7: sum += other; break;
    }
    round += 1;
    if (round < 3) dive(3, round == 1 ? 0 : 7);
    return sum;
}
int check(void) {
    int a = seed + 1, b = seed * 9;
    return rounds() != 1160 ? 1 : a * seed + b != 75 ? 2 : 0;
}
"""
FAR_FRAME = """
volatile int one = 1;
KEEP void touch(volatile char *cell) { *cell += 1; }
KEEP int far(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l,
             int m, int n, int o, int p, int q) {
    volatile char first[70000], second[5000];
    first[0] = a, first[69999] = q, second[4999] = p;
    touch(first + 69999), touch(second + 4999);
    return first[0] + first[69999] + second[4999]
        + one * a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q;
}
int check(void) {
    return far(one, one, one, one, one, one, one, one, one, one, one, one, one, one, one, 2 * one,
               3 * one) != 28;
}
"""
THREADED = """
typedef int Handler(int, char *);
Handler *volatile next;
KEEP char *depth(void) { char here; char *volatile address = &here; return address; }
int step(int n, char *first) {
    char *now = depth();
    if (!n) return now != first;
    return next(n - 1, first ? first : now);
}
int check(void) { next = step; return next(5, 0); }
"""
TAIL_CALLS = """
KEEP int is_odd(unsigned long n);
KEEP int is_even(unsigned long n) { return n ? is_odd(n - 1) : 1; }
KEEP int is_odd(unsigned long n) { return n ? is_even(n - 1) : 0; }
volatile unsigned long deep = 100001;
int check(void) { return is_even(deep); }
"""


@each_machine
@each_level
@pytest.mark.parametrize("text", [GROWING_FRAMES, JUMPS], ids=["growing", "setjmp"])
def test_frames(cw, machine, level, text):
    assert run_c(cw, machine, level, text) == "0"


@each_level
@pytest.mark.parametrize("machine", ["rv32im", "ember"])
def test_far_frames(cw, machine, level):
    assert run_c(cw, machine, level, FAR_FRAME) == "0"


def test_tail_calls_take_no_stack(cw):
    assert run_c(cw, "writing.isa", "2", TAIL_CALLS) == "0"


@pytest.mark.parametrize("machine", ["rv32im", "ember"])
def test_tail_calls_through_pointers(cw, machine):
    assert run_c(cw, machine, "2", THREADED) == "0"


# An interrupt comes after every 37th instruction of the program, and so at each place in turn.
TICKING = WRITING + """
register ticks: 8
register resume: 16
flag is_busy
on step { ticks += u8(!is_busy) }
interrupt tick when ticks >= 37 && data.u16[0x10] != 0 {
    ticks = 0; is_busy = 1; resume = PC; PC = data.u16[0x10]
}
instruction "BACK" = 0x7E { is_busy = 0; PC = resume }
replace convention {
    registers R
    stack pointer SP
    interrupts end with "BACK"
    globals in data at 0x0800..0x17FF
}
"""
FLAG_KEEPERS = """
instruction "PUSHF" = 0x7C { push(concat(OF, CF, SF, ZF)) }
instruction "POPF" = 0x7D { concat(OF, CF, SF, ZF) = pop()[3:0] }
"""
INTERRUPTED = """
volatile unsigned count, rounds = 300;
volatile unsigned long noise;
KEEP unsigned long stir(unsigned long n) { return n * 69069 + (n >> 7) + 1; }
__interrupt void handler(void) { count += 1; if (count & 1) noise = stir(noise); }
KEEP unsigned work(void) {
    unsigned a = 1, b = 2, c = 3, d = 4, e = 5;
    for (unsigned i = 0; i < rounds; i++) {
        a += b ^ i, b += c < a ? d : e, c -= a, d ^= c + b;
        if (d > e) e += a;
    }
    return a + b + c + d + e;
}
int check(void) {
    unsigned calm = work();
    *(volatile unsigned *)0x10 = (unsigned)handler;
    return work() != calm ? 1 : count < 100 ? 2 : 0;
}
"""


@each_level
def test_interrupts_keep_registers_and_flags(cw, level):
    cw.write("ticking.isa", TICKING + FLAG_KEEPERS)
    assert run_c(cw, "ticking.isa", level, INTERRUPTED) == "0"


@pytest.mark.parametrize("description, lack", [
    (TICKING, "pushes the flags and one that pops them"),
    (TICKING.replace('interrupts end with "BACK"', ""), "returns from an interrupt"),
], ids=["flags", "return"])
def test_what_interrupts_lack_is_named(cw, description, lack):
    cw.write("ticking.isa", description)
    cw.write("p.c", "#define KEEP\n" + INTERRUPTED + "int main(void) { return check(); }")
    assert lack in cw.run("run", "-t", "ticking.isa", "p.c", status=1).stderr
