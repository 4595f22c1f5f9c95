// The SSA form: phis stand only where values meet, and what is dead is gone.
#include "support.h"

#include "ir/ssa/build.h"
#include "ir/ssa/text.h"
#include "lang/ssl.h"

static const struct {
    const char *source, *expected;
} cases[] = {
    {"func f(a) { var unused = a * a; var b = a; return b + 1; }",
     "b0:\n  %0:16 = parameter 0\n  %1:16 = add %0 1:16\n  return %1\n"},
    {"func f(a, b) { if (a) { b = 1; } return a + b; }",
     "b0:\n  %0:16 = parameter 0\n  %1:16 = parameter 1\n  %2:1 = eq %0 0:16\n  branch %2 b1 b2\n"
     "b1 from b0:\n  jump b3\n"
     "b2 from b0:\n  jump b3\n"
     "b3 from b1 b2:\n  %3:16 = phi %1 1:16\n  %4:16 = add %0 %3\n  return %4\n"},
    {"func f(n) { var idle = 0; while (n) { idle = idle + 1; n = n - 1; } return n; }",
     "b0:\n  %0:16 = parameter 0\n  jump b1\n"
     "b1 from b0 b4:\n  %1:16 = phi %0 %3\n  %2:1 = eq %1 0:16\n  branch %2 b2 b4\n"
     "b2 from b1:\n  jump b3\n"
     "b3 from b2:\n  return %1\n"
     "b4 from b1:\n  %3:16 = add %1 65535:16\n  jump b1\n"},
    {"func f() { var x; while (1) { print x; } print 2; }",
     "b0:\n  jump b1\n"
     "b1 from b0 b1:\n  host print 0:16\n  jump b1\n"},
};

static void test_functions(void **state) {
    Workspace *w = *state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        const Source *source = sources_add(&w->sources, "p.ssl", cases[i].source);
        SsaModule *module = ssa_new_module(w->arena, 16, 16);
        ssa_build(module, ssl_translate(w->arena, &w->diags, source));
        Writer text = writer_in_memory(w->arena);
        ssa_write_function(&text, module->symbols.items[module->symbols.count - 2]->function);
        expect_equal(cases[i].source, writer_string(&text), cases[i].expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {WORKSPACE_TEST(test_functions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
