// The SSL front end: each mistake gives its message, and no others follow from it.
#include "support.h"

#include "lang/ssl.h"
#include "lang/ssl/tree.h"

static const char *messages_for(Workspace *w, const char *text) {
    const IrModule *module =
        ssl_translate(w->arena, &w->diags, sources_add(&w->sources, "p.ssl", text));
    const char *messages = take_messages(w);
    assert_int_equal(module == NULL, *messages != 0);
    return messages;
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
    {"print 8 / -2;", "1:9: SSL has no `/`"},
    {"var i; func f() { i++; }", "1:20: SSL has no `++`"},
    {"print 1 & 2;", "1:9: SSL has no `&`; did you mean `&&`?"},
    {"print \"a; b\";", "1:7: SSL has no text"},
    {"/* a; b */ print 1;", "1:1: SSL has no `/* */` comments"},
    {"#define N 3\nprint 1;", "1:1: SSL has no `#` lines"},
    {"print 1;\n  #include \"a.h\"\nprint 1;", "2:3: SSL has no `#` lines"},
    {"print #1;", "1:7: unexpected `#`"},
    {"func f(a) { func g() { print a; } g(); print a; }",
     "1:13: a function cannot be inside another"},
    {"func f(i) { fro (i = 0; i < 2; i = i + 1) { } }", "1:13: no statement starts with `fro`"},
    {"print caf\xC3\xA9;", "1:10: unexpected `\xC3\xA9`"},
    {"print 65536;", "1:7: 65536 does not fit in 16 bits (0..65535)"},
    {"print 0x10;", "1:7: `0x10` is not a number"},
    {"var a = 1\nprint a;", "1:10: expected `;`"},
    {"var a = (1 + ;\nprint a;", "1:14: expected an expression, not `;`"},
    {"var a, b; print a + b;", "1:6: each variable needs a `var` of its own"},
    {"var t[2] = {1, 2}; print t[0];", "1:10: expected `;`, not `=`"},
    {"var t[0]; print t[0];", "1:7: an array needs at least one element"},
    {"var n; var t[n]; print t[0];", "1:14: expected the number of elements, not `n`"},
    {"var if;", "1:5: expected a name for the variable, not `if`"},
    {"int x = 1; print x;", "1:1: no statement starts with `int`; did you mean `var`?"},
    {"void f() { } f();", "1:1: no statement starts with `void`; did you mean `func`?"},
    {"pritn 1;", "1:1: no statement starts with `pritn`; did you mean `print`?"},
    {"func f() { whlie (1) { } }", "1:12: no statement starts with `whlie`; did you mean `while`?"},
    {"func f(a) { if (a = 1) { } else { } }", "1:19: an assignment is not a value"},
    {"func f(a) { if (a) print a; }", "1:20: expected a body in `{ }`, not `print`"},
    {"func f(a) { if (a) print a; } print a; }", "1:20: expected a body in `{ }`"},
    {"func f(a) { if (a) {\nfunc g() { f(1); }", "1:20: this `{` is not closed before the next"},
    {"func f(a) { } print a; return a; }", "1:34: this `}` closes nothing"},
    {"func f(int c) { return c; } f(1);", "1:8: a parameter is just a name"},
    {"func f(a; b) { return b; } f(1, 2);", "1:9: expected `,` or `)`, not `;`"},
    {"func f() { for (var i = 0, i < 2; i = i + 1) { print i; } }", "1:26: expected `;`, not `,`"},
    {"func f() { else { } }", "1:12: this `else` follows no `if`"},
    {"func f() { while (1) { break; } }", "1:24: unknown variable `break`; SSL has no such"},
    {"1 = 2;", "1:1: only a variable or an array element can be assigned"},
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
    {"func f() { var t[2]; t[0] = 1; }", "1:12: arrays are global"},
    {"var t[2]; t = 1;", "1:11: `t` is an array"},
    {"var x; x[0] = 1;", "1:8: `x` is not an array"},
    {"func f(a) { } f(1, 2);", "1:15: `f` takes 1 argument, not 2"},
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
                         "    print a % 2;\n"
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
    static const char *const pairs[][2] = {
        {"(", ")"}, {"-", ""}, {"t[", "]"}, {"f(", ")"}, {"{", "}"}};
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

static void test_any_run_of_tokens_is_answered(void **state) {
    static const char *const others[] = {"a", "f", "main", "1", "\n", "$"};
    Workspace *w = *state;
    uint64_t seed = 1;
    for (int round = 0; round < test_rounds(2000); round++) {
        Writer text = writer_in_memory(w->arena);
        write_string(&text, round % 2 ? "var a; func f(b) {" : "");
        for (uint64_t count = random_below(&seed, 16); count; count--) {
            uint64_t kind = SSL_FIRST_KEYWORD + random_below(&seed, SSL_TOKEN_COUNT + 8);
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
        WORKSPACE_TEST(test_any_run_of_tokens_is_answered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
