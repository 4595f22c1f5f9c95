// The playground's engine, called as its worker calls it. The page itself needs a browser, and is
// tried by tests/editor/playground.test.js.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "debug/debugger.h"
#include "playground/playground.h"

static const char tiny[] = "machine tiny\n"
                           "memory ram: 256 cells of 8 bits\n"
                           "register A: 8\n"
                           "register PC: 8, program counter\n"
                           "instruction \"hlt\" = 0x00 { halt }\n"
                           "instruction \"out\" = 0x01 { print(A) }\n"
                           "instruction \"in\" = 0x03 { A = input(8) }\n"
                           "/// Load \"A\".\n"
                           "instruction \"lda #{n:i8}\" = 0x10, n { A = n }\n";

// The answer must be JSON, and its member of that name, written as JSON, must hold `part`.
static void expect_member(const char *answer, const char *name, const char *part) {
    json_t *whole = json_loads(answer, JSON_DECODE_ANY, NULL);
    char text[4096] = {0};
    json_dumpb(name ? json_object_get(whole, name) : whole, text, sizeof text - 1,
               JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(whole);
    if (!strstr(text, part))
        fail_msg("expected %s in %s", part, answer);
}

static void test_errors_count_utf16_units(void **state) {
    (void)state;
    playground_set_texts(tiny, "p.s", "; \xF0\x9F\x98\x80\nlad #1\n");
    expect_member(playground_check(), "description", "[]");
    expect_member(playground_check(), "program", "\"from\":5,\"to\":8,\"severity\":\"error\"");
    expect_member(playground_load(""), "problem", "`lad`");
    expect_member(playground_move(MOVE_STEP, false), "problem", "no program is loaded");
}

static void test_hovers_completions_and_images(void **state) {
    (void)state;
    playground_set_texts(tiny, "p.s", "lda #42\nhlt\n");
    expect_member(playground_hover(false, 1), NULL, "Load \\\"A\\\".");
    expect_member(playground_complete(false, 9), "options", "\"label\":\"hlt\"");
    expect_member(playground_image("bin", 0), "hex", "\"102A00\"");
}

static void test_a_run_goes_both_ways(void **state) {
    (void)state;
    playground_set_texts(tiny, "p.s", "in\nout\nlda #7\nout\nhlt\n");
    expect_member(playground_load("5\n"), "line", "1");
    playground_add_breakpoint(3);
    expect_member(playground_move(MOVE_CONTINUE, false), "rest", "breakpoint");
    expect_member(playground_move(MOVE_CONTINUE, false), "output", "\"5\\n7\\n\"");
    expect_member(playground_move(MOVE_CONTINUE, true), "output", "\"5\\n\"");
    expect_member(playground_view(0, 2), "memory", "\"cells\":[\"10\",\"07\"");
}

// The page sends its texts again for each hover and completion.
static void test_a_run_outlives_the_texts(void **state) {
    (void)state;
    playground_set_texts(tiny, "p.s", "out\nhlt\n");
    playground_load("");
    playground_set_texts(tiny, "q.s", "");
    expect_member(playground_move(MOVE_STEP, false), "line", "2");
}

static void test_ssl_is_compiled_for_a_bundled_machine(void **state) {
    (void)state;
    playground_set_texts("machine mine extends abcore16\n", "p.ssl",
                         "func main() { print 6 * 7; }\n");
    playground_load("");
    expect_member(playground_move(MOVE_CONTINUE, false), "output", "\"42\\n\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_errors_count_utf16_units),
        cmocka_unit_test(test_hovers_completions_and_images),
        cmocka_unit_test(test_a_run_goes_both_ways),
        cmocka_unit_test(test_a_run_outlives_the_texts),
        cmocka_unit_test(test_ssl_is_compiled_for_a_bundled_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
