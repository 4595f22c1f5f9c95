// The interpreter and the random programs that judge the passes.
#include "ir/ssa/text.h"
#include "ssa_interpreter.h"
#include "ssa_random.h"
#include "support.h"

static void random_programs_are_sound_and_halt(void **state) {
    Workspace *w = *state;
    for (int seed = 0; seed < test_rounds(40); seed++) {
        Arena *arena = arena_child(w->arena);
        RandomSsaOptions options = {seed % 3 ? 8 : 16, seed % 2 ? 32 : 16, seed % 4 ? 64 : 128};
        SsaModule *module = random_ssa(arena, (uint64_t)seed, options);
        EACH_FUNCTION (function, module) {
            const char *problem = ssa_check(arena, module, function);
            expect_equal(arena_printf(arena, "seed %d", seed), problem ? problem : "", "");
        }
        expect_within(arena_printf(arena, "seed %d", seed),
                      interpret_ssa(arena, module, (InterpreterOptions){0}).output, "halt 0");
        arena_free(arena);
    }
}

static void programs_mean_what_the_form_says(void **state) {
    static const struct {
        const char *body, *output;
    } cases[] = {
        {"%0:16 = sdiv 65529:16 2:16\n host print_signed %0", "-3\nhalt 0"},
        {"%0:16 = udiv 1:16 0:16\n host print %0", "fault: division by zero"},
        {"%0:128 = not 0:128\n %1:128 = umulh %0 %0\n %2:8 = trunc %1\n host print %2",
         "254\nhalt 0"},
        {"store 16 align 2 33026:16 &g\n %0:16 = load 8 align 1 signed &g+1\n host print %0",
         "65409\nhalt 0"},
        {"store 16 align 2 1:16 &g+1", "fault: an access is not aligned as it says"},
    };
    Workspace *w = *state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *text = arena_printf(w->arena,
                                        "module cells 8 addresses 16\ndata &g 4 align 2 {\n}\n"
                                        "function &start entry () () {\nb0:\n%s\nhalt 0:8\n}\n",
                                        cases[i].body);
        SsaModule *module = ssa_new_module(w->arena, 0, 0);
        ssa_read(module, &w->diags, "case", text_of(text));
        expect_equal(text, take_messages(w), "");
        expect_equal(text, interpret_ssa(w->arena, module, (InterpreterOptions){0}).output,
                     cases[i].output);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(random_programs_are_sound_and_halt),
        WORKSPACE_TEST(programs_mean_what_the_form_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
