"""C, and LLVM's files: the language, calls to and from assembly, and what is refused."""
import os
import random
import shutil
import subprocess

import pytest

from conftest import COREWRIGHT, LONG, ROOT

SIXTEEN = ROOT / "tests" / "machines" / "sixteen.isa"
PROGRAMS = sorted((ROOT / "tests" / "c").glob("*.c"))
SETTINGS = ([(target, level) for target in ("rv32im", "ember", "ember25", SIXTEEN)
             for level in ("-O2", "-Os", "-O0")] if LONG
            else [("rv32im", "-O0"), ("ember", "-O2"), (SIXTEEN, "-O2"), (SIXTEEN, "-O0")])
CLANG = ["clang-22", "--target=riscv32", "-O1", "-emit-llvm"]
SQUARE = "int square(int x) { return x * x; }\n"
CALLER = "int square(int); int main(void) { return square(7); }\n"


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_a_feature_works_as_on_the_host(cw, program):
    cw.tool("gcc", "-funsigned-char", program, "-lm", "-latomic", "-o", "native")
    assert cw.tool("./native") == b""
    for target, level in SETTINGS:
        result = cw.run("run", "-t", target, level, program)
        assert (result.stdout, result.stderr) == ("", "")


@pytest.mark.parametrize("machine", [SIXTEEN, SIXTEEN.parent / "compiler" / "triad.isa"],
                         ids=["16", "32"])
def test_data_is_little_endian_on_a_big_endian_machine(cw, machine):
    cw.write("big.isa", machine.read_text().replace("of 8 bits", "of 8 bits, big endian"))
    cw.write("p.c", """
        #include <stdio.h>
        volatile union { long whole; char bytes[4]; } given = {0x11223344};
        char text[9];
        const char *volatile names[] = {"one", text + 1};
        int main(void) {
            __builtin_memcpy(text, "abcd", 4);
            given.bytes[1]++;
            printf("%x %lx %s %s %lld", given.bytes[0], given.whole, names[0], names[1], -5LL);
        }""")
    assert cw.run("run", "-t", "big.isa", "p.c").stdout == "44 11223444 one bcd -5"
    for program in PROGRAMS if LONG else PROGRAMS[:1]:
        assert cw.run("run", "-t", "big.isa", program).stdout == ""


def with_registers(preserved):
    """A machine with that many preserved registers of 64 bits."""
    return f"""machine roomy
        memory ram: 0x100_0000 cells of 8 bits
        register x[64]: 64
        register PC: 24, program counter
        operand alu(a, b) {{
            "add" = 0x0 => a + b
            "sub" = 0x1 => a - b
            "and" = 0x2 => a & b
            "or" = 0x3 => a | b
            "shl" = 0x4 => a << b
            "shr" = 0x5 => a >> b
            "sar" = 0x6 => signed(a) >> b
        }}
        instruction "{{f:alu}} {{d:x}}, {{a:x}}, {{b:x}}" = 0x01, 0b00 f d a b {{ d = f(a, b) }}
        instruction "li {{d:x}}, {{n:u64}}" = 0x02, 0b00 d n {{ d = n }}
        instruction "mov {{d:x}}, {{a:x}}" = 0x03, 0x0 d a {{ d = a }}
        instruction "lb {{d:x}}, {{a:x}}" = 0x04, 0x0 d a {{ d = ram[u24(a)] }}
        instruction "ld {{d:x}}, {{a:x}}" = 0x04, 0x1 d a {{ d = ram.u64[u24(a)] }}
        instruction "sb {{d:x}}, {{a:x}}" = 0x05, 0x0 d a {{ ram[u24(a)] = u8(d) }}
        instruction "sd {{d:x}}, {{a:x}}" = 0x05, 0x1 d a {{ ram.u64[u24(a)] = d }}
        instruction "blt {{a:x}}, {{b:x}}, {{t:u24}}" = 0x06, 0x0 a b t {{ if a < b {{ PC = t }} }}
        instruction "beq {{a:x}}, {{b:x}}, {{t:u24}}" = 0x07, 0x0 a b t {{ if a == b {{ PC = t }} }}
        instruction "b {{to:u24}}" = 0x08, to {{ PC = to }}
        instruction "bl {{to:u24}}" = 0x09, to {{ x62 = next; PC = to }}
        instruction "br {{a:x}}" = 0x0A, 0b00 a {{ PC = a[23:0] }}
        instruction "exit {{a:x}}" = 0x0B, 0b00 a {{ halt(a[7:0]) }}
        convention {{
            registers x0..x60
            preserved x8..x{7 + preserved}
            stack pointer x63 = 0x80_0000
            link register x62
            globals in ram at 0x40_0000..0x6F_FFFF
        }}"""


def test_a_jmp_buf_holds_wide_registers_or_is_refused(cw):
    cw.write("p.c", """
        #include <setjmp.h>
        struct { volatile int before; jmp_buf buffer; volatile int after; } kept = {20, {0}, 22};
        int main(void) {
            if (!setjmp(kept.buffer)) longjmp(kept.buffer, 1);
            return kept.before + kept.after;
        }""")
    cw.run("run", "-t", cw.write("roomy.isa", with_registers(37)), "p.c", status=42)
    errors = cw.run("run", "-t", cw.write("roomy.isa", with_registers(38)), "p.c", status=1).stderr
    assert errors.count("has room for 39 words, but `setjmp` must keep 40") == 1


def test_the_examples(cw):
    examples = ROOT / "examples" / "c"
    assert cw.run("run", "-t", SIXTEEN, examples / "hello.c").stdout.endswith(" 16 bits\n")
    words = cw.run("run", "-t", "ember", examples / "words.c", input="To be, or not to be: to")
    assert words.stdout.split()[:6] == ["to", "3", "42.9%", "be", "2", "28.6%"]


def test_sources_share_names_unless_they_are_static(cw):
    cw.write("a.c", """
        static int own(void) { return 1; }
        __attribute__((weak)) int usual(void) { return 50; }
        int other(void);
        int main(void) { return own() + other() + usual(); }""")
    cw.write("b.c", """
        __attribute__((noinline)) static int own(void) { return *(volatile int[]){2}; }
        int usual(void) { return 4; }
        int other(void) { return own(); }""")
    cw.run("run", "-t", "ember", "a.c", "b.c", status=7)
    cw.run("run", "-t", "ember", "-O0", "b.c", "a.c", status=7)


def test_macros_and_folders_of_headers(cw):
    cw.write("include/part.h", "#define PART 30\n")
    cw.write("p.c", "#include <part.h>\nint main(void) { return PART + GIVEN + __COREWRIGHT__; }")
    cw.run("run", "-t", "ember", "-I", "include", "-D", "GIVEN=(5*2)", "p.c", status=41)


def test_a_header_is_not_overwritten(cw):
    cw.write("rom.h", "#define SIZE 1\n")
    cw.write("p.c", '#include "rom.h"\nint main(void) { return SIZE; }')
    errors = cw.run("build", "-t", "ember", "p.c", "-o", "rom.h", status=1).stderr
    assert errors.startswith("error: will not write `rom.h`")
    assert cw.text("rom.h") == "#define SIZE 1\n"


def test_a_source_as_people_save_it(cw):
    cw.write("-P.C", b"\xef\xbb\xbf// caf\xe9\r\nint main(void)\r\n{\r\n\treturn 3;\r\n}")
    cw.run("run", "-t", "ember", "--", "-P.C", status=3)


def test_only_what_is_used_or_marked_so_is_kept(cw):
    cw.write("p.c", """
        __attribute__((used, section(".banner"))) static const char wanted[] = "kept text";
        const char unwanted[] = "dropped text";
        int main(void) { return 0; }""")
    cw.run("build", "-t", "rv32im", "p.c", "-o", "p.elf")
    banner = cw.tool("riscv64-unknown-elf-readelf", "-p", ".banner", "p.elf")
    assert b"kept text" in banner and b"dropped text" not in cw.bytes("p.elf")


def test_variables_that_live_apart_share_the_stack(cw):
    cases = "".join(f"case {i}: {{ char room[5000]; use(room, {i}); break; }}\n" for i in range(20))
    cw.write("p.c", """
        int total;
        __attribute__((noinline)) void use(volatile char *room, int i) { total += room[4999] = i; }
        int main(void) { for (volatile int i = 0; i < 20; i++) switch (i) {%s} return total; }
        """ % cases)
    cw.run("run", "-t", SIXTEEN, "p.c", status=190)


@pytest.mark.parametrize("barrier, status", [
    ('__asm__ volatile("" ::: "memory")', 0), ("__atomic_signal_fence(__ATOMIC_SEQ_CST)", 0),
    ('__asm__ volatile("")', 124)])
def test_no_access_moves_across_a_barrier(cw, barrier, status):
    clock = "cells of 8 bits { read 0xC000 { clock += 1; return clock } }\nregister clock: 8"
    cw.write("counting.isa", SIXTEEN.read_text().replace("cells of 8 bits", clock))
    cw.write("ticks.s", "ticks = 0xC000\n")
    cw.write("p.c", "extern char ticks; int main(void) { do %s; while (ticks < 5); }" % barrier)
    cw.run("run", "-t", "counting.isa", "--max-steps=1000", "p.c", "ticks.s", status=status)


@pytest.mark.parametrize("target", ["ember", "abcore16b"])
@pytest.mark.parametrize("storage", ["static", "auto"])
@pytest.mark.parametrize("member", ["first", "second"])
def test_a_pointer_into_a_packed_structure(cw, target, storage, member):
    cw.write("p.c", f"""
        #include <corewright.h>
        #pragma pack(1)
        struct Record {{ long first; char gap; long second; }};
        #pragma pack()
        char before = 1;
        long *volatile pointer;
        int main(void) {{
            {storage} struct Record records[2] = {{{{1, 2, 3}}, {{4, 5, 6}}}};
            pointer = &records[0].{member};
            *pointer += 0x10000;
            __corewright_print(records[0].{member} >> 16);
            __corewright_print(records[0].gap + *(volatile char *)&before);
        }}""")
    assert cw.run("run", "-t", target, "p.c").stdout == "1\n3\n"


@pytest.mark.parametrize("target", ["6502", "eclair", "abcore16b"])
def test_variables_stay_aligned_below_an_odd_array(cw, target):
    cw.write("p.c", """
        #include <corewright.h>
        void *volatile seen;
        static unsigned low_bit(void *address) { return seen = address, (unsigned)seen & 1; }
        __attribute__((noinline)) static unsigned deeper(void) {
            int fixed;
            __builtin_prefetch(&fixed);
            return low_bit(&fixed);
        }
        int main(void) {
            for (volatile int count = 1; count < 3; count++) {
                char bytes[count];
                seen = bytes;
                __corewright_print(deeper());
                int words[count];
                __corewright_print(low_bit(words));
            }
        }""")
    assert cw.run("run", "-t", target, "p.c").stdout == "0\n" * 4


def test_address_zero_is_memory(cw):
    cw.write("p.c", """
        __attribute__((noinline)) int add(char *at) { *at += 5; return at ? 0 : *at; }
        int main(void) { return add(0); }""")
    cw.run("run", "-t", SIXTEEN, "p.c", status=5)


ASSEMBLY = {
    "rv32im": """
        .globl relay, tally
relay:  addi sp, sp, -16
        sw ra, 12(sp)
        addi a0, a0, 1
        call combine
        lw ra, 12(sp)
        addi sp, sp, 16
        ret
        .data
tally:  .word 100
""",
    "ember": """
        .globl relay, tally
relay:  add r1, r1, 1
        bra combine
        .data
tally:  .word 100
"""}


@pytest.mark.parametrize("target", ASSEMBLY)
@pytest.mark.parametrize("as_objects", [False, True])
def test_calls_to_and_from_assembly(cw, target, as_objects):
    cw.write("relay.s", ASSEMBLY[target])
    cw.write("p.c", """
        extern int tally;
        int relay(int a, int b);
        int combine(int a, int b) { return a * 10 + b + tally; }
        int main(void) { return relay(2, 4); }""")
    inputs = ["p.c", "relay.s"]
    if as_objects:
        cw.run("build", "-t", target, "-c", "p.c", "-o", "p.o")
        cw.run("build", "-t", target, "-c", "relay.s", "-o", "relay.o")
        inputs = ["p.o", "relay.o"]
    cw.run("run", "-t", target, *inputs, status=134)


def test_an_interrupt_function_and_the_header_of_the_machine(cw):
    cw.write("p.c", """
        #include <abcore16_defs.h>
        #include <corewright.h>
        #define AT(address) (*(volatile unsigned *)(address))
        static volatile unsigned ticks, seed = 3;
        __interrupt static void tick(void) {
            ticks += seed * 7;
            AT(ADDRESS_PIC_IRR) = 0;
        }
        int main(void) {
            AT(IVT_START_ADDR) = (unsigned)tick;
            AT(ADDRESS_PIC_IMR) = 1;
            __enable_interrupts();
            unsigned sum = 0;
            for (unsigned i = seed; i; i--) {
                AT(ADDRESS_PIC_IRR) = 1;
                sum += i;
            }
            __corewright_print(ticks * 100 + sum);
        }""")
    assert cw.run("run", "-t", "abcore16b", "p.c").stdout == "6306\n"


def test_a_profile_has_the_lines_of_the_source(cw):
    cw.write("p.c", "volatile int n;\nint main(void) {\n    while (n < 500)\n        n++;\n}\n")
    assert "p.c:4" in cw.run("run", "-t", "ember", "--profile", "p.c").stderr


@pytest.mark.parametrize("name, option", [("square.ll", "-S"), ("square.bc", "-c")])
def test_ir_from_another_front_end(cw, name, option):
    cw.write("square.c", SQUARE)
    cw.write("p.c", CALLER)
    cw.tool(*CLANG, option, "square.c", "-o", name)
    cw.run("run", "-t", "ember", "p.c", name, status=49)
    assert "for the target `msp430`" in cw.run("run", "-t", SIXTEEN, "p.c", name, status=1).stderr


def test_ir_by_hand_needs_no_target(cw):
    cw.write("p.ll", "\ufeff; Gr\u00f6\u00dfe\r\ndefine i32 @main() {\r\n\tret i32 9\r\n}")
    cw.run("run", "-t", "ember", "p.ll", status=9)


@pytest.mark.parametrize("text, message", [
    ("define i32 @main() {\n  ret i32 %b\n}", "p.ll:2:11: error: use of undefined value '%b'"),
    ("define i32 @main() {\n%a = add i32 %a, 1\nret i32 %a\n}", "`p.ll` is not valid LLVM IR"),
    ('target datalayout = "E-p:32:32"', "is for big-endian 32-bit addresses"),
    ("define i32 @main(i2000 %a) { ret i32 0 }", "in `main`: this number has 2000 bits"),
    ("define void @f(<vscale x 2 x i8> %a) { ret void }", "type `<vscale x 2 x i8>`"),
    ("define void @f([99999 x i8] %a) { ret void }", "must be kept in memory"),
    ("define i64 @f() { %r = call i64 @llvm.readcyclecounter()\nret i64 %r }",
     "needs `llvm.readcyclecounter`"),
    ("@a = global i8 0\n@b = global i8 ptrtoint (ptr @a to i8)", "in `b`: an initial value"),
    ("define void @f() personality ptr @f { invoke void @f() to label %a unwind label %b\n"
     "a: ret void\nb: %p = landingpad i8 cleanup\nret void }", "exceptions are not supported"),
    ('target triple = "i386"\ndefine void @f(ptr %a, ...) { call void @llvm.va_start(ptr %a)\n'
     "ret void }", "a variadic function must be compiled for `riscv32` or `msp430`"),
])
def test_bad_ir(cw, text, message):
    cw.write("p.ll", text)
    assert message in cw.run("run", "-t", "ember", "p.ll", status=1).stderr


def test_damaged_bitcode_is_translated_or_named(cw):
    cw.write("p.c", SQUARE + CALLER)
    cw.tool(*CLANG, "-g", "-c", "p.c", "-o", "good.bc")
    good, dice = cw.bytes("good.bc"), random.Random(1)
    cw.write("p.bc", good[:len(good) // 8 * 4])
    assert "`p.bc` is damaged" in cw.run("run", "-t", "ember", "p.bc", status=1).stderr
    # LLVM believes a damaged length, and the sanitizer must let that allocation fail.
    environment = os.environ | {"ASAN_OPTIONS": "exitcode=99:allocator_may_return_null=1"}
    for _ in range(3000 if LONG else 60):
        damaged = bytearray(good)
        damaged[dice.randrange(4, len(good))] ^= 1 << dice.randrange(8)
        cw.write("p.bc", bytes(damaged))
        result = subprocess.run([f"{COREWRIGHT}-llvm", "--address-bits=32", cw / "p.bc"],
                                capture_output=True, timeout=60, env=environment)
        assert result.returncode == 0 or (result.returncode == 1 and b"error: " in result.stderr)


@pytest.mark.parametrize("line, message", [
    ('int f(void) { __asm__("nop"); return 0; }', "2:15: error: inline assembly is not supported"),
    ('int f(void) { asm goto("j %l0" :::: l); return 1; l: return 0; }', "2:15: error: inline"),
    ('asm("start: nop");', "2:6: error: assembly outside a function is not supported"),
    ("_Thread_local int n; int f(void) { return n; }", "2:43: error: `n` is thread-local"),
    ("#include <pthread.h>", "threads are not supported"),
    ("#include <threads.h>", "threads are not supported"),
    ("void *f(void) { return __builtin_return_address(0); }", "2:24: error: `__builtin_return"),
    ("int f(_Float16 *x) { return *x; }", "2:29: error: floating point of 16 bits is not "
     "supported; use `float` or `double`"),
    ("int f(void) { return missing; }", "2:22: error: use of undeclared identifier"),
    ("int g(void); int main(void) { return g(); }", "2:38: error: `g` is not defined"),
])
def test_a_refusal_names_its_line(cw, line, message):
    cw.write("p.c", f"// caf\u00e9\n{line}\n")
    errors = cw.run("build", "-t", "ember", "p.c", "-o", "p.elf", status=1).stderr
    assert message in errors and "p.c:2" in errors
    assert cw.names() == {"p.c"}


def test_frames_with_short_addresses(cw):
    cw.write("p.c", "int main(void) { return __builtin_frame_address(0) ? 7 : 1; }")
    cw.run("run", "-t", "6502", "p.c", status=7)
    cw.write("p.c", "void *f(void) { return __builtin_return_address(0); }")
    assert "is not supported" in cw.run("build", "-t", "6502", "-c", "p.c", status=1).stderr


def test_a_missing_tool_is_named_with_its_package(cw):
    cw.write("p.c", SQUARE + CALLER)
    without_clang = os.environ | {"COREWRIGHT_CLANG": str(cw / "no-clang")}
    errors = cw.run("run", "-t", "ember", "p.c", status=1, env=without_clang).stderr
    assert "`no-clang` is needed" in errors and "`clang-22`" in errors
    alone = shutil.copy(COREWRIGHT, cw / "corewright")
    result = subprocess.run([alone, "run", "-t", "ember", cw / "p.c"], capture_output=True)
    assert result.returncode == 1
    assert b"`corewright-llvm` is needed" in result.stderr and b"`llvm-22-dev`" in result.stderr
