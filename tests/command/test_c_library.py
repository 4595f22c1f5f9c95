"""The C library as programs see it, and its cache."""
import os
import subprocess

import pytest

from conftest import LONG, ROOT, long_only

SIXTEEN = ROOT / "tests" / "machines" / "sixteen.isa"
EIGHT_KB = "eight_kb.isa"
SWEEPS = ROOT / "tests" / "runtime"
HEADERS = "".join(f"#include <{name}.h>\n" for name in (
    "assert", "complex", "ctype", "errno", "inttypes", "math", "signal", "stdarg", "stdio",
    "stdlib", "string", "time"))
HELLO = 'int main(void) { printf("hello %d\\n", 1); }'

# These print the same with the host's compiler and library. The first ones fit in 8 KB.
SMALL = {
    "hello": HELLO,
    "widths": r'int main(void) { printf("[%08lx|%-5d|%3s|%c]\n", 0xbeef1234UL, -12, "a", 66); }',
    "details": r'int main(void) { printf("%zu %hhd %+.3d %#o\n", sizeof(char), 200, 7, 8); }',
    "long_long": r'int main(void) { printf("%lld %" PRIx64 "\n", -5000000000LL, UINT64_MAX); }',
    "buffer": r"""
        int main(void) {
            char text[6];
            int length = snprintf(text, sizeof text, "%s=%u", "abc", 12345U);
            fprintf(stdout, "%s %d\n", text, length);
        }""",
    "input": r"""
        int main(void) {
            char line[8];
            ungetc(toupper(getchar()), stdin);
            while (fgets(line, sizeof line, stdin))
                fputs(line, stdout), putchar('|');
            return !feof(stdin);
        }""",
    "scan": r"""
        int main(void) {
            char word[8], digits[16];
            long number;
            int count = scanf("%7s %3ld%[0-9]", word, &number, digits);
            printf("%d %s %ld %d%c", count, word, number, atoi(digits + 5), getchar());
        }""",
    "sort": r"""
        static int compare(const void *a, const void *b) { return memcmp(a, b, 3); }
        int main(void) {
            for (volatile int count = 0; count < 12; count++) {
                char text[] = "thequickbrownfoxjumpsoverthelazydog";
                qsort(text, count, 3, compare);
                puts(text);
            }
        }""",
    "order": r"""
        __attribute__((constructor(200))) static void second(void) { puts("second"); }
        __attribute__((constructor(101))) static void first(void) { puts("first"); }
        __attribute__((destructor)) static void last(void) { puts("last"); }
        static void leaving(void) { puts("leaving"); }
        __attribute__((weak)) void absent(void);
        int main(void) { atexit(leaving); puts(absent ? "present" : "absent"); }""",
    "heap": r"""
        int main(void) {
            char *volatile first = strdup("abc"), *volatile second = malloc(100);
            memset(second, 1, 100);
            puts(first);
            free(first);
        }""",
}
LARGE = {
    "floats": r"""
        volatile double x = 2;
        int main(void) {
            printf("%f %.17g %e %a %.3Lf\n", sqrt(x), 1 / (x + 1), x * 1e300, x, x / 3.0L);
            printf("%.9f %.5f %.9f %g\n", sin(x), powf(x, 0.3f), log(x), cimag((x + I) / (x - I)));
        }""",
    "unknown_format": r"""
        static void say(const char *format, ...) {
            va_list values;
            va_start(values, format);
            vprintf(format, values);
        }
        int main(void) { say("%5.1f %llu\n", 2.25, 1ULL << 40); }""",
    "streams": r"""
        int main(void) {
            char word[8], *text;
            long long big;
            double real;
            size_t size;
            int count = scanf("%7s %lld %lf", word, &big, &real);
            FILE *memory = open_memstream(&text, &size);
            fprintf(memory, "%d %s %lld %g", count, word, big, real);
            fclose(memory);
            printf("%s, %s, and no line feed", text, fopen("nothing", "r") ? "" : strerror(errno));
        }""",
    "own_function": r"""
        int ferror(FILE *stream) { return 7; }
        int main(void) { printf("%d\n", ferror(stdout)); }""",
}
INPUT = "word 12345678901 2.5e-3\nrest"


def run_c(cw, target, source, *options, **expectations):
    cw.write(EIGHT_KB, """machine eight_kb extends abcore16b
        instruction "PUTC {s:reg}" = 0x7E, s { put(s[7:0]) }
        instruction "GETC {d:reg}" = 0x7F, d { d = u16(get()) }""")
    cw.write("p.c", HEADERS + source + "\n")
    return cw.run("run", "-t", target, "p.c", *options, **expectations)


def code_bytes(cw, source):
    return int(run_c(cw, "rv32im", source, "--stats").stderr.split("code_bytes=")[1].split()[0])


@pytest.mark.parametrize("target, name", [
    *((target, name) for target in ("rv32im", "ember") for name in SMALL | LARGE),
    *((EIGHT_KB, name) for name in SMALL)])
def test_prints_what_the_host_prints(cw, target, name):
    ours = run_c(cw, target, (SMALL | LARGE)[name], input=INPUT).stdout
    cw.tool("gcc", "-w", "p.c", "-lm", "-o", "host")
    assert ours == subprocess.check_output([cw / "host"], cwd=cw.path, input=INPUT, text=True)


@pytest.mark.parametrize("source, status, output", [
    ("void main(void) {}", 0, ""),
    ("int main(int count, char **words) { return 3 + count + !!words[0]; }", 3, ""),
    ("int main(void) { assert(!getchar()); }", 134, 'assertion "!getchar()" failed'),
    ("void on(int n) { _Exit(n); } int main(void) { signal(SIGABRT, on); abort(); }", 6, ""),
    ("int main(void) { return time(NULL) == -1 ? 4 : 5; }", 4, "")])
def test_a_program_ends_with_its_status(cw, source, status, output):
    assert output in run_c(cw, "rv32im", source, status=status).stdout


@pytest.mark.parametrize("target", ["rv32im", "ember", EIGHT_KB])
def test_the_heap_ends_before_the_stack(cw, target):
    assert run_c(cw, target, """
        int main(void) {
            volatile int mark = 1234, count = 0;
            for (size_t size = SIZE_MAX / 4; size > 16; size /= 2)
                for (volatile char *block; (block = malloc(size)); count++)
                    block[0] = block[size - 1] = 1;
            puts(mark == 1234 && count && errno == ENOMEM ? "full" : "wrong");
        }""").stdout == "full\n"


@pytest.mark.parametrize("real, expression", [
    ("float", "a + b - (long)a"), ("float", "a * b / (unsigned long)(b > a ? 3 : 70000)"),
    ("double", "a - b"), ("double", "a * b"), ("double", "a / b")])
def test_floating_point_with_16_bit_int(cw, real, expression):
    ours = run_c(cw, EIGHT_KB, f"""
        volatile {real} numbers[] = {{0.1, -1234567.89, 3e-41, 1.0 / 3}};
        int main(void) {{
            for (volatile int i = 0; i < 16; i++) {{
                {real} a = numbers[i & 3], b = numbers[i >> 2], result = {expression};
                for (volatile unsigned at = 0; at < sizeof result * 2; at++)
                    putchar('a' + (((unsigned char *)&result)[at / 2] >> at % 2 * 4 & 15));
            }}
        }}""").stdout
    cw.tool("gcc", "p.c", "-o", "host")
    assert ours == cw.tool("./host").decode()


def test_streams_use_a_programs_own_write(cw):
    assert run_c(cw, "rv32im", """
        void __corewright_put(int byte);
        int _write(int file, const char *bytes, size_t count) {
            for (size_t i = 0; i < count; i++)
                __corewright_put(toupper(bytes[i]));
            return count;
        }""" + HELLO).stdout == "HELLO 1\n"


def test_a_program_pays_only_for_what_it_uses(cw):
    assert code_bytes(cw, "int main(void) {}") <= 48
    assert code_bytes(cw, HELLO) < 1000 < code_bytes(cw, HELLO.replace('%d\\n", 1', '%f", 1.0'))


def on_host(cw, source, *options):
    cw.tool("gcc", *options, source, "-lm", "-o", "host")
    return subprocess.check_output([cw / "host"], env={"TZ": "UTC"}, text=True)


@pytest.mark.parametrize("name, options", [
    ("math", "-DEXACT"), ("math", "-DEXACT -DSINGLE"), ("library", "-DPART=1"),
    *(("library", f"-DPART={part}") for part in (2, 3, 4) if LONG)])
def test_newlib_with_16_bit_int_agrees_with_the_host(cw, name, options):
    arguments = [SWEEPS / f"sweep_{name}.c", *options.split()]
    assert cw.run("run", "-t", SIXTEEN, *arguments).stdout == on_host(cw, *arguments)


@pytest.mark.skipif(not LONG, reason="compiles most of libm twice")
@pytest.mark.parametrize("real", ["SINGLE", "DOUBLE"])
def test_maths_does_not_depend_on_the_width_of_int(cw, real):
    narrow, wide = (cw.run("run", "-t", target, f"-D{real}", SWEEPS / "sweep_math.c").stdout
                    for target in (SIXTEEN, "rv32im"))
    assert narrow == wide


@long_only
def test_every_member_compiles_and_finds_what_it_needs(cw):
    lines = (ROOT / "runtime" / "members.txt").read_text().splitlines()
    names = {line.split()[-1] for line in lines if not line.startswith("#")}
    names = sorted(name for name in names if not name.startswith(("_start", "__corewright")))
    cw.write("p.c", "".join(f'extern char s{i} __asm__("{name}");\nvoid *volatile p{i} = &s{i};\n'
                            for i, name in enumerate(names))
             + f"int main(void) {{ return {' | '.join(f'!p{i}' for i in range(len(names)))}; }}")
    assert cw.start("run", "-t", "rv32im", "p.c").wait() == 0


def test_builds_share_an_empty_cache_and_leave_it_whole(cw):
    cw.write("p.c", HEADERS + HELLO)
    environment = os.environ | {"COREWRIGHT_CACHE": str(cw / "cache")}
    builds = [cw.start("run", "-t", "rv32im", "p.c", env=environment, stdout=subprocess.PIPE)
              for _ in range(3)]
    assert [build.communicate()[0] for build in builds] == [b"hello 1\n"] * 3
    members = {path: path.stat().st_mtime_ns for path in (cw / "cache").rglob("*.ssa")}
    assert 0 < len(members) < 10
    assert cw.run("run", "-t", "ember", "p.c", env=environment).stdout == "hello 1\n"
    assert all(path.stat().st_mtime_ns == time for path, time in members.items())


def test_a_tool_that_outlives_its_build_keeps_the_cache_locked(cw):
    cw.write("p.c", HEADERS + HELLO)
    cw.write("bin/tar", "#!/bin/sh\necho > started\nread line < go\n").chmod(0o755)
    os.mkfifo(cw / "started")
    os.mkfifo(cw / "go")
    environment = os.environ | {"COREWRIGHT_CACHE": str(cw / "cache"),
                                "PATH": f"{cw / 'bin'}:{os.environ['PATH']}"}
    with cw.start("run", "-t", "rv32im", "p.c", env=environment) as build:
        cw.text("started")
        build.kill()
    is_locked = subprocess.run(["flock", "--nonblock", cw / "cache", "true"]).returncode == 1
    cw.write("go", "\n")
    assert is_locked
    assert all(path.suffix == ".draft" for path in (cw / "cache").iterdir())


def test_a_missing_newlib_is_named_with_its_package(cw):
    environment = os.environ | {"COREWRIGHT_CACHE": str(cw / "cache"),
                                "COREWRIGHT_NEWLIB": str(cw / "none.tar.xz")}
    assert "newlib-source" in run_c(cw, "rv32im", HELLO, status=1, env=environment).stderr
