// JavaVerilog's front end by itself: constants, diagnostics, the map, and damaged sources.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "jv/front.h"
#include "support.h"

static FileContents read_core(void *context, Arena *arena, const char *path) {
    if (strcmp(path, "T.jv") != 0)
        return (FileContents){.problem = "there is no such file"};
    return (FileContents){text_copy(arena, text_of(context)), strlen(context), NULL, path};
}

static const JvProgram *translate(Workspace *w, const char *text) {
    w->sources = (Sources){w->arena, read_core, (void *)text};
    w->diags = (Diags){&w->sources};
    return jv_translate(w->arena, &w->diags, "T.jv", &(JvOptions){0});
}

// A core with those members, and that body for its `process`.
static const char *core_with(Workspace *w, const char *members, const char *body) {
    return arena_printf(w->arena,
                        "public class T extends Core { static int FLOW = STREAM;\n%s\n"
                        "public void process(Stream<int> a, Stream<int> b) {\n%s\n} }",
                        members, body);
}

// ---- The recipes, in exact arithmetic

static Wide look(double (*g)(double), Wide u) {
    int i = (int)(u >> 24);
    Wide low = llround(ldexp(g(i / 256.0), 24)), high = llround(ldexp(g((i + 1) / 256.0), 24));
    return low + ((high - low) * (u >> 8 & 0xFFFF) >> 16);
}

static Wide scale(Wide r, int s) {
    return s >= 0 ? r * ((Wide)1 << s) : (r + ((Wide)1 << (-s - 1))) >> -s;
}

static double quarter_sine(double t) {
    return sin(t * M_PI / 2);
}

static double log2_above_one(double t) {
    return log2(1 + t);
}

static Wide sine(Wide x, int f) {
    uint32_t p = (uint32_t)(x * 683565276 >> f), u = p >> 30 & 1 ? ~(p << 2) : p << 2;
    Wide r = scale(look(quarter_sine, u), f - 24);
    return p >> 31 ? -r : r;
}

static Wide exponential(Wide x, int f) {
    Wide z = x * 6196328019 >> f, n = z >> 32, most = bit_mask(2 * f - 1);
    return n >= f - 1 ? most : n < -f - 2 ? 0 : scale(look(exp2, (uint32_t)z), (int)n + f - 24);
}

static Wide logarithm(Wide x, int f) {
    if (x <= 0)
        return -(Wide)bit_mask(2 * f - 1) - 1;
    int e = bits_needed((uint64_t)x) - 1;
    return scale(((Wide)(e - f) * (1 << 24) + look(log2_above_one, (uint32_t)(x << 32 >> e))) *
                         11629080 >>
                     24,
                 f - 24);
}

static Wide angle(Wide y, Wide x, int f) {
    Wide a = x < 0 ? -x : x, b = y < 0 ? -y : y;
    Wide larger = MAX(a, b);
    if (!larger)
        return 0;
    Wide r = look(atan, MIN((Wide)UINT32_MAX, (MIN(a, b) << 32) / larger));
    r = b > a ? 26353589 - r : r;
    r = scale(x < 0 ? 52707179 - r : r, f - 24);
    return y < 0 ? -r : r;
}

static Wide root(Wide n) {
    Wide r = n > 0 ? (Wide)sqrtl((long double)n) + 1 : 0;
    while (r && r * r > n)
        r--;
    return r;
}

static void test_the_functions_follow_their_recipes(void **state) {
    Workspace *w = *state;
    uint64_t seed = 9;
    for (int round = 0; round < test_rounds(60); round++) {
        int f = round % 2 ? 16 : 32;
        Wide one = (Wide)1 << f, x = sign_extend(random_value(&seed, 2 * f), 2 * f) >>
                                     random_below(&seed, 2 * (uint64_t)f);
        Wide y = sign_extend(random_value(&seed, 2 * f), 2 * f) >> random_below(&seed, (uint64_t)f);
        const char *type = f == 16 ? "fptx" : "dptx";
        const char *members = arena_printf(
            w->arena,
            "static %s X = %sBits(0x%" PRIx64 "L), Y = %sBits(0x%" PRIx64
            "L), A = sin(X), B = exp(X), "
            "C = log(X), D = atan2(Y, X), G = sqrt(X), H = X / (Y == 0 ? 1 : Y), I = X * Y;",
            type, type, (uint64_t)x, type, (uint64_t)y);
        const Wide expected[] = {x,
                                 y,
                                 sine(x, f),
                                 exponential(x, f),
                                 logarithm(x, f),
                                 angle(y, x, f),
                                 root(x * one),
                                 y ? x * one / y : x,
                                 x * y >> f};
        const JvProgram *program = translate(w, core_with(w, members, ""));
        assert_non_null(program);
        for (size_t i = 0; i < COUNT(expected); i++)
            if (program->statics.items[i + 1].leaves[0] !=
                ((uint64_t)expected[i] & bit_mask(2 * f)))
                fail_msg("%s is wrong in: %s", program->statics.items[i + 1].name, members);
    }
}

static const char *wide_literal(Workspace *w, UnsignedWide value) {
    return arena_printf(w->arena,
                        "(uint128) (uint64) 0x%" PRIx64 "L << 64 | (uint64) 0x%" PRIx64 "L",
                        (uint64_t)(value >> 64), (uint64_t)value);
}

// The constructor works on variables, so this is the code that would run, and not the folder.
static void test_wide_integers(void **state) {
    Workspace *w = *state;
    uint64_t seed = 5;
    for (int round = 0; round < test_rounds(60); round++) {
        UnsignedWide x = (UnsignedWide)random_value(&seed, 64) << 64 | random_value(&seed, 64);
        UnsignedWide y = (UnsignedWide)random_value(&seed, 64) << 64 | random_value(&seed, 64),
                     field = 0x1F;
        int n = (int)random_below(&seed, 140), at = n - 6;
        const char *members = arena_printf(
            w->arena,
            "uint128 sum, rest, product, left, right, sign, less, part, changed;\n"
            "T() { uint128 x = %s, y = %s; int n = %d; sum = x + y; rest = x - y; product = x * y; "
            "left = x << n;"
            " right = x >> n; sign = (int128) x >> n; less = (int128) x < (int128) y ? 1 : 0;"
            " part = x[n - 6 +: 5]; x[n - 6 +: 5] = 31; changed = x; }",
            wide_literal(w, x), wide_literal(w, y), n);
        const UnsignedWide expected[] = {x + y,
                                         x - y,
                                         x * y,
                                         n < 128 ? x << n : 0,
                                         n < 128 ? x >> n : 0,
                                         (UnsignedWide)((Wide)x >> MIN(n, 127)),
                                         (Wide)x < (Wide)y,
                                         field & (at < 0     ? x << -at
                                                  : at < 128 ? x >> at
                                                             : 0),
                                         x | (at < 0     ? field >> -at
                                              : at < 128 ? field << at
                                                         : 0)};
        const JvProgram *program = translate(w, core_with(w, members, ""));
        assert_non_null(program);
        for (size_t i = 0; i < 2 * COUNT(expected); i++)
            if (program->settings.items[i].variable->initial[0] !=
                (uint64_t)(expected[i / 2] >> i % 2 * 64))
                fail_msg("%s is wrong in: %s", program->settings.items[i].variable->name, members);
    }
}

// Each is the body of a constructor, which leaves 42 in `r`.
static void test_statements(void **state) {
    static const char *const bodies[] = {
        "switch (n + 2) { case 1: r = 1; case 2: r += 40; default: r += 2; break; case 3: r = 3; }",
        "switch (n + 9) { case 1: break; default: r = 40; case 2: r += 2; break; case 3: r = 3; }",
        "switch (n + 3) { default: r = 1; break; case 3: r = 40; case 4: r += 2; }",
        "for (;; n++) { if (n == 7) break; switch (n) { case 0: continue; } r += 2 * n; }",
        "do { n++; if (n < 3) continue; r += 6 * n; } while (n < 4);",
        "r = 20; r = r + bump() + r;",
        "r = 40; r += bump() + 1;",
        "m[n][bump()] = 41; r = m[0][1] + r;",
        "m[n][n + 3] = 1; m[n - 1][0] = 1; r = 42 + m[1][0] + m[n + 2][n];",
        "m[1][2] = 42; r = last(m[n + 1]) + last(m[n + 2]);",
        "p.v[n + 1] = 42; p.v[n + 2] = 1; r = p.v[n + 1] + p.v[n - 1] + p.v[0];",
        "p = (P) 0x012A; p = swapped(p); r = p.v[0] + (int) p - 0x2A01;",
        "r = n != 0 && bump() > 0 ? 1 : n == 0 || bump() > 0 ? r + 42 : 2;",
        "r = -1; r[31:6] = 0; r[n +: 3] = 2; r[n + 4] = 0;",
        "for (n = 127; n != 131; n++) r += m[0][n - 128] + (n == 130 ? 42 : 0);",
        "r = (int) (fptx) -1.5 + (int) round(42.5 + n) + (int) (n / 0.0 * 0);",
    };
    Workspace *w = *state;
    for (size_t i = 0; i < COUNT(bodies); i++) {
        const char *members =
            arena_printf(w->arena,
                         "int r; int[][] m = new int[2][3]; P p;\nint bump() { r++; return 1; }\n"
                         "int last(int[] row) { return row[row.length - 1]; }\n"
                         "P swapped(P x) { P y; y.v[0] = x.v[1]; y.v[1] = x.v[0]; return y; }\nT() "
                         "{ int n; %s }",
                         bodies[i]);
        const JvProgram *program =
            translate(w, text_join(w->arena, core_with(w, members, ""),
                                   "class P extends DataTypes { byte[] v = new byte[2]; }"));
        if (!program || program->settings.items->variable->initial[0] != 42)
            fail_msg("%s gives %s", bodies[i],
                     program ? wide_decimal(w->arena, program->settings.items->variable->initial[0])
                             : take_messages(w));
    }
}

static void test_diagnostics(void **state) {
    static const struct {
        const char *code, *members, *body;
    } cases[] = {
        {"E1", "", "break;"},
        {"E1", "int x = 08;", ""},
        {"E2", "int f() { return 0; } int f(int x) { return x; }", ""},
        {"E2", "", "int[] local;"},
        {"E2", "T inner = new T();", ""},
        {"E3", "", "switch (a.read()) { case 1: case 1: }"},
        {"E6", "int f(int x) { if (x > 0) return 1; }", ""},
        {"E6", "", "b.write((int) sqrt(a.read()));"},
        {"E6", "", "vprint(\"%d\", a.read());"},
        {"E7", "static int Q = 1 / 0;", ""},
        {"E7", "int x = 2147483648;", ""},
        {"E7", "int[] x = new int[0];", ""},
        {"E9", "static int P = Q, Q = P;", ""},
        {"E9", "final int n;", ""},
        {"E10", "", "a.write(1);"},
        {"E11", "public int[] x; public void open() { x = new int[2]; }", ""},
        {"E17", "int x; // jvc.pipe", ""},
        {"E17", "", "int s, i; for (i = 0; i < 4; i++) // jvc.unroll=2\n s += s; // jvc.accum=2"},
        {"E17", "int s; // jvc.accum=2",
         "int i; for (i = 0; i < 4; i++) // jvc.unroll=2\n s += this.s;"},
        {"E19", "int x, y; public void close() { y = x; }", "x++;"},
        {"E19", "void processX() {} public void open() { processX(); }", ""},
        {"W4", "", "int sum; while (a.more()) { sum += a.read(); b.write(sum); }"},
    };
    Workspace *w = *state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *text = core_with(w, cases[i].members, cases[i].body);
        assert_int_equal(translate(w, text) != NULL, *cases[i].code == 'W');
        expect_equal(text, w->diags.kept.count == 1 ? w->diags.kept.items->code : take_messages(w),
                     cases[i].code);
    }
}

static void test_an_editor_gets_the_faults_of_a_part(void **state) {
    Workspace *w = *state;
    for (int is_wrong = 0; is_wrong <= 1; is_wrong++) {
        char *text = arena_printf(w->arena,
                                  "public class T extends Component { int[] a; T(int n) { a = new "
                                  "int[n]; } int f() { return %s[20]; } }",
                                  is_wrong ? "b" : "a");
        w->sources = (Sources){w->arena, read_core, text};
        w->diags = (Diags){&w->sources};
        assert_null(jv_translate(w->arena, &w->diags, "T.jv", &(JvOptions){.may_be_part = true}));
        assert_int_equal(w->diags.errors, is_wrong);
    }
}

static void test_the_map(void **state) {
    Workspace *w = *state;
    const char *members = "public Cx16[] c = new Cx16[2]; uint96 wide; int18 step; int unused; "
                          "int[] ram = new int[17];\n"
                          "public void open() { step = 1; }";
    const JvProgram *program =
        translate(w, core_with(w, members, "wide += step; c[a.read()].re = ram[a.read()];"));
    expect_equal(
        members, program->map,
        "16 1 - int16 c[0].im\n17 1 rw int16 c[0].re\n18 1 - int16 c[1].im\n19 1 rw int16 c[1].re\n"
        "20 3 - uint96 wide\n23 1 w int18 step\n24 1 - int32 unused\n25 17 w int32[17] ram\n");
}

static void test_deep_nesting_is_refused(void **state) {
    static const char *const pieces[] = {"(", "-", "1 + ", "a.past(", "1 > 0 ? 1 : "};
    Workspace *w = *state;
    for (size_t i = 0; i < COUNT(pieces); i++) {
        Writer body = writer_in_memory(w->arena);
        for (int n = 0; n < 5000; n++)
            write_format(&body, "%s%s ", n ? "" : "b.write(", pieces[i]);
        assert_null(
            translate(w, core_with(w, "", text_join(w->arena, writer_string(&body), "1);"))));
        expect_within(pieces[i], take_messages(w), "more than 1000 deep");
    }
}

static char *read_vector(Workspace *w, const char *name) {
    enum { LONGEST = 4096 };
    FILE *file =
        fopen(arena_printf(w->arena, "tests/vectors/javaverilog/%s/%s.jv", name, name), "r");
    char *text = arena_alloc(w->arena, LONGEST);
    assert_true(file && fread(text, 1, LONGEST - 1, file));
    fclose(file);
    for (char *at = text; (at = strstr(at, name)); at += strlen(name))
        memset(at, ' ', strlen(name)), *at = 'T';
    return text;
}

static const char *word_at(const char *text, size_t place, const char **end) {
    while (place && is_name_char(text[place]) && is_name_char(text[place - 1]))
        place--;
    for (*end = text + place + 1; is_name_char(**end) && is_name_char(text[place]);)
        ++*end;
    return text + place;
}

static void test_a_slip_gives_a_program_or_an_error(void **state) {
    static const char *const names[] = {"CicDecim", "CrcCheck", "Dot4",       "Fft16",    "Fir16",
                                        "Limiter",  "Polar",    "SyncSearch", "UdpParser"};
    Workspace *w = *state;
    uint64_t seed = 1;
    for (int round = 0; round < test_rounds(900); round++) {
        Workspace own = {arena_child(w->arena)};
        const char *text = read_vector(&own, names[(size_t)round % COUNT(names)]), *end, *other_end;
        for (int slip = 0; slip <= round % 2; slip++) {
            const char *word = word_at(text, random_below(&seed, strlen(text)), &end);
            const char *other = word_at(text, random_below(&seed, strlen(text)), &other_end);
            text = arena_printf(own.arena, "%.*s%.*s%s", (int)(word - text), text,
                                (int)(other_end - other), other, end);
        }
        const JvProgram *program = translate(&own, text);
        assert_int_equal(program != NULL, !own.diags.errors);
        arena_free(own.arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_the_functions_follow_their_recipes),
        WORKSPACE_TEST(test_wide_integers),
        WORKSPACE_TEST(test_statements),
        WORKSPACE_TEST(test_diagnostics),
        WORKSPACE_TEST(test_an_editor_gets_the_faults_of_a_part),
        WORKSPACE_TEST(test_the_map),
        WORKSPACE_TEST(test_deep_nesting_is_refused),
        WORKSPACE_TEST(test_a_slip_gives_a_program_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
