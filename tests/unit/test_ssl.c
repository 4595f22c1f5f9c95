// The SSL front end: each mistake gives its message, and no others follow from it.
#include "support.h"

#include "isa/convention.h"
#include "lang/ssl.h"
#include "lang/ssl/tree.h"

// What translates is a sound module.
static const char *messages_for(Workspace *w, const char *text) {
    static const Form form;
    static const Convention convention = {.interrupt_return = &form, .stack_size = 100};
    static const Machine machine = {"m", .convention = &convention};
    SsaModule *module = ssa_new_module(w->arena, 8, 32);
    bool is_translated = ssl_translate(module, &w->diags, sources_add(&w->sources, "p.ssl", text),
                                       &(SslOptions){&machine});
    assert_int_equal(is_translated, !w->diags.errors);
    EACH_FUNCTION (function, module) {
        const char *flaw = is_translated ? ssa_check(w->arena, module, function) : NULL;
        if (flaw)
            fail_msg("%s\n%s", text, flaw);
    }
    return take_messages(w);
}

static size_t count_lines(const char *text) {
    size_t count = 0;
    for (const char *at = text; *at; at++)
        count += *at != '\n' && (at == text || at[-1] == '\n');
    return count;
}

static const struct {
    const char *source, *message;
} mistakes[] = {
    {"print #1;", "1:7: unexpected `#`"},
    {"func f(a) { func g() { print a; } g(); print a; }",
     "1:13: a function cannot be inside another"},
    {"func f(i) { fro (i = 0; i < 2; i = i + 1) { } }", "1:13: no statement starts with `fro`"},
    {"print caf\xC3\xA9;", "1:10: unexpected `\xC3\xA9`"},
    {"var a = 1\nprint a;", "1:10: expected `;`"},
    {"var a = (1 + ;\nprint a;", "1:14: expected an expression, not `;`"},
    {"var t[0]; print t[0];", "1:7: an array needs at least one element"},
    {"var if;", "1:5: expected a name for the variable, not `if`"},
    {"void f() { } f();", "1:1: no statement starts with `void`; did you mean `func`?"},
    {"pritn 1;", "1:1: no statement starts with `pritn`; did you mean `print`?"},
    {"func f() { whlie (1) { } }", "1:12: no statement starts with `whlie`; did you mean `while`?"},
    {"func f(a) { if (a = 1) { } else { } }", "1:19: an assignment is not a value"},
    {"func f(a) { if (a) {\nfunc g() { f(1); }", "1:20: this `{` is not closed before the next"},
    {"func f(a) { } print a; return a; }", "1:34: this `}` closes nothing"},
    {"func f(a; b) { return b; } f(1, 2);", "1:9: expected `,` or `)`, not `;`"},
    {"func f() { else { } }", "1:12: this `else` follows no `if`"},
    {"if (1) { print 1; }", "1:1: this statement can only be inside a function"},
    {"return;", "1:1: this statement can only be inside a function"},
    {"var total; print totl + totl;", "1:18: unknown variable `totl`; did you mean `total`?"},
    {"func square(x) { } sqare(1); sqare(2);", "1:20: unknown function `sqare`; did you mean"},
    {"func f() { } print f;", "1:20: unknown variable `f`; to call the function"},
    {"print late; var late;", "1:7: `late` is not declared yet"},
    {"func f() { print x; var x; }", "1:18: unknown variable `x`"},
    {"var a; var A;", "1:12: `A` is declared twice; names ignore case"},
    {"func f() { } func f() { }", "1:19: `f` is declared twice"},
    {"func f(i) { { var i; } }", "1:19: `i` is declared twice; a local lasts to the end"},
    {"var t[2]; t = 1;", "1:11: `t` is an array"},
    {"var x; x[0] = 1;", "1:8: `x` is not an array"},
    {"func f(a) { } f(1, 2);", "1:15: `f` takes 1 argument, not 2"},
    {"print 65536;", "1:7: `65536` does not fit in 16 bits (0..65535)"},
    {"print 0x1G;", "1:7: `0x1G` is not a number"},
    {"var t[70000];", "1:7: `70000` does not fit"},
    {"print 1; /* a; b", "1:10: this comment has no `*/`"},
    {"print \"a;\nprint 1;", "1:7: the line ends before the closing `\"`"},
    {"print \"a\\q\";", "1:9: there is no such escape"},
    {"print 'ab';", "1:7: single quotes take one ASCII character"},
    {"1 = 2;", "1:3: `=` needs a variable, an array element or `*pointer`"},
    {"var a; print (a + 1)++;", "1:21: `++` needs a variable"},
    {"print &3;", "1:7: `&` needs a variable"},
    {"var a, b; a = b = 1;", "1:17: an assignment is not a value"},
    {"var n; var t[n]; print t[0];", "1:14: the number of elements must be a constant"},
    {"var t[N];", "1:7: unknown variable `N`"},
    {"int t[];", "1:1: an array needs at least one element"},
    {"int t[2][2]; t[1][1] = 0;", "1:9: an array has one dimension"},
    {"int t[2] = {1, 2, 3};", "1:12: these are 3 values, and the array has room for 2"},
    {"int t[] = {1 2}; print t[0];", "1:14: expected `,` or `}`, not `2`"},
    {"int t[2] = {{1}, {2}};", "1:13: expected an expression, not `{`"},
    {"int t[3] = \"ab\";", "1:12: an array takes a list"},
    {"int x = {1};", "1:9: only an array takes a list"},
    {"var t[2]; print t;", "1:17: `t` is an array"},
    {"func f() { int t[51]; }",
     "1:12: this array takes 102 cells, and the stack has no more than 100"},
    {"var *p;", "1:5: a pointer needs a type"},
    {"unsigned int x; print x;", "1:1: SSL has no `unsigned`"},
    {"int main() { return 0; }", "1:1: a function starts with `func`"},
    {"func f(long c) { return c; } f(1);", "1:8: `long` is no type"},
    {"print (char)300;", "1:8: SSL has no casts"},
    {"int *p; char *q; print p - q;", "1:26: these pointers have different types"},
    {"int *p; print p + p;", "1:17: two pointers cannot be added"},
    {"print 1 / 0;", "1:9: this divides by zero"},
    {"var i; print --i;", "1:14: in a program of revision A, these are two minus signs"},
    {"func f(a) print a; }", "1:11: expected a body in `{ }`, not `print`"},
    {"func f(a) { if (a) }", "1:20: expected a statement"},
    {"func f() { break; }", "1:12: this `break` is in no loop or `switch`"},
    {"func f(a) { switch (a) { case 1: continue; } }", "1:34: this `continue` is in no loop"},
    {"func f(a) { switch (a) { case 2: case 1 + 1: } }",
     "1:34: this `switch` already has a `case` for 2"},
    {"func f(a) { switch (a) { default: default: } }",
     "1:35: this `switch` already has a `default`"},
    {"func f(a) { switch (a) { case a: } }", "1:31: a `case` must be a constant"},
    {"func f(a) { case 1: print a; }", "1:13: this label must stand directly in a `switch`"},
    {"func f(a) { do { } until (a); }", "1:20: expected `while`, not `until`"},
    {"func f(switch) { switch (1) { } }", "1:18: `switch` is no keyword in this program"},
    {"interrupt func h(a) { }", "1:18: an interrupt function takes no parameters"},
    {"interrupt func h() { return 1; }", "1:22: an interrupt function returns no value"},
    {"interrupt func h() { } h();", "1:24: `h` is an interrupt function"},
    {"enable_interrupts();", "1:1: for this, the convention of `m` needs a line"},
    {"mmio_write(1);", "1:1: `mmio_write` takes 2 arguments, not 1"},
    {"mmio_raed(1);", "1:1: unknown function `mmio_raed`; did you mean `mmio_read`?"},
    {"print 1;\n  #include \"a.h\"\nprint a;", "2:12: cannot read `a.h`"},
    {"#include <a.h>", "1:10: `#include` needs a file's name in double quotes"},
    {"#undef N", "1:1: SSL has only `#include`, `#define`"},
    {"# a remark\nprint 1;", "1:1: SSL has only"},
    {"#define", "1:2: `#define` needs a name"},
    {"#define F(a, a) a", "1:14: a macro's parameters are different names"},
    {"#define F(a) a\nprint F(1, 2);", "2:7: the macro `F` takes 1 argument, not 2"},
    {"#define F(a) a\nprint F(1;", "2:8: this `(` is not closed"},
    {"#define N 1\n#define N 2", "2:9: this changes the macro `N`"},
    {"#define N N + 1\nprint N;", "2:7: unknown variable `N`"},
    {"#ifdef A\nprint 1;", "1:2: this has no `#endif` in its file"},
    {"#endif", "1:2: this `#endif` belongs to no `#ifdef`"},
    {"#ifdef A\n#else\n#else\n#endif", "3:2: this `#else` belongs to no"},
    {"#ifdef A B\n#endif", "1:10: `#ifdef` takes no more on its line"},
    {"struct s { int x; };", "1:1: SSL has no `struct`"},
    {"func f() { goto end; }", "1:12: SSL has no `goto`"},
    {"long x; print x;", "1:1: no statement starts with `long`; did you mean `int`?"},
    {"#define N (1 +)\nprint N;", "2:7: expected an expression, not this macro's `)`"},
    {"func main(a) { }", "1:11: `main` takes no parameters"},
};

static void test_one_mistake_gives_one_message(void **state) {
    for (size_t i = 0; i < COUNT(mistakes); i++) {
        const char *messages = messages_for(*state, mistakes[i].source);
        expect_within(mistakes[i].source, messages, mistakes[i].message);
        if (count_lines(messages) != 1)
            fail_msg("%s\n%s", mistakes[i].source, messages);
    }
}

static void test_independent_mistakes_come_in_one_run(void **state) {
    const char *source = "var t[0];\n"
                         "while (1) { }\n"
                         "func f(a) {\n"
                         "    print a $ 2;\n"
                         "    if (a +) { print b; }\n"
                         "    return f()\n"
                         "}\n";
    assert_int_equal(count_lines(messages_for(*state, source)), 7);
}

static const char *nested(Workspace *w, const char *open, const char *close, int depth) {
    Writer text = writer_in_memory(w->arena);
    write_string(&text, *open == '{' ? "func f() " : "var t[1]; func f(x) { } print ");
    for (int i = 0; i < depth; i++)
        write_string(&text, open);
    write_string(&text, *open == '{' ? "" : "1");
    for (int i = 0; i < depth; i++)
        write_string(&text, close);
    write_char(&text, ';');
    return writer_string(&text);
}

static void test_nesting_has_a_stated_limit(void **state) {
    static const char *const pairs[][2] = {{"(", ")"},  {"~", ""},   {"1 ? 2 : ", ""},
                                           {"t[", "]"}, {"f(", ")"}, {"{", "}"}};
    for (size_t i = 0; i < COUNT(pairs); i++) {
        const char *open = pairs[i][0], *close = pairs[i][1];
        expect_equal(open, messages_for(*state, nested(*state, open, close, SSL_MAX_NESTING - 2)),
                     "");
        const char *messages =
            messages_for(*state, nested(*state, open, close, 20 * SSL_MAX_NESTING));
        expect_within(open, messages, "nested too deeply; the limit is 1000 levels");
        assert_int_equal(count_lines(messages), 1);
    }
}

static void test_macros_have_stated_limits(void **state) {
    Workspace *w = *state;
    for (int doubles = 0; doubles < 2; doubles++) {
        Writer text = writer_in_memory(w->arena);
        for (int i = 0; i < (doubles ? 40 : 300); i++)
            write_format(&text, "#define M%d M%d %s%d\n", i, i + 1, doubles ? "+ M" : "+ ", i + 1);
        write_string(&text, "print M0;");
        const char *messages = messages_for(w, writer_string(&text));
        expect_within("macros", messages,
                      doubles ? "the limit is 2000000 tokens" : "the limit is 200 levels");
        assert_int_equal(count_lines(messages), 1);
    }
}

static void test_any_run_of_tokens_is_answered(void **state) {
    static const char *const others[] = {"a",     "f",  "main",       "1",         "\n",        "$",
                                         "\"s\"", "+=", "\n#define ", "\n#ifdef ", "\n#endif\n"};
    Workspace *w = *state;
    uint64_t seed = 1;
    for (int round = 0; round < test_rounds(2000); round++) {
        Writer text = writer_in_memory(w->arena);
        write_string(&text, round % 2 ? "var a; func f(b) {" : "");
        for (uint64_t count = random_below(&seed, 16); count; count--) {
            uint64_t kind = SSL_FIRST_KEYWORD + random_below(&seed, SSL_TOKEN_COUNT + 16);
            write_format(&text, "%s ",
                         kind < SSL_TOKEN_COUNT ? ssl_spellings[kind]
                                                : others[kind % COUNT(others)]);
        }
        messages_for(w, writer_string(&text));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_one_mistake_gives_one_message),
        WORKSPACE_TEST(test_independent_mistakes_come_in_one_run),
        WORKSPACE_TEST(test_nesting_has_a_stated_limit),
        WORKSPACE_TEST(test_macros_have_stated_limits),
        WORKSPACE_TEST(test_any_run_of_tokens_is_answered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
