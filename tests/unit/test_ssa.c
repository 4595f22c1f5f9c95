// The SSA form: phis stand only where values meet, and what is dead is gone.
#include "support.h"

#include "ir/ssa.h"
#include "lang/ssl.h"

static const struct {
    const char *source, *expected;
} cases[] = {
    {"func f(a) { var unused = a * a; var b = a; return b + 1; }",
     "b0:\n  v0 = parameter 0\n  v3 = add v0 1\n  return v3\n"},
    {"func f(a, b) { if (a) { b = 1; } return a + b; }",
     "b0:\n  v0 = parameter 0\n  v1 = parameter 1\n  v3 = eq v0 0\n  branch v3 b1 b2\n"
     "b1:\n  jump b3\n"
     "b2:\n  jump b3\n"
     "b3:\n  v8 = phi v1 1\n  v10 = add v0 v8\n  return v10\n"},
    {"func f(n) { var idle = 0; while (n) { idle = idle + 1; n = n - 1; } return n; }",
     "b0:\n  v0 = parameter 0\n  jump b1\n"
     "b1:\n  v4 = phi v0 v10\n  v6 = eq v4 0\n  branch v6 b2 b3\n"
     "b2:\n  jump b4\n"
     "b3:\n  v10 = add v4 65535\n  jump b1\n"
     "b4:\n  return v4\n"},
    {"var g; func f() { return g + f(); }",
     "b0:\n  v0 = load g\n  v1 = call f\n  v3 = add v0 v1\n  return v3\n"},
    {"func f() { var x; while (1) { print x; } print 2; }", "b0:\n  jump b1\n"
                                                            "b1:\n  host 0\n  jump b1\n"},
};

static void test_functions(void **state) {
    Workspace *w = *state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        const Source *source = sources_add(&w->sources, "p.ssl", cases[i].source);
        const IrModule *module = ssl_translate(w->arena, &w->diags, source);
        Writer text = writer_in_memory(w->arena);
        ssa_write(&text, ssa_build(w->arena, module->functions.items[0]));
        expect_equal(cases[i].source, writer_string(&text), cases[i].expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {WORKSPACE_TEST(test_functions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
