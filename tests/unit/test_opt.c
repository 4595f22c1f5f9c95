// What the optimiser makes of small programs. test_opt_random.c checks that it keeps their meaning.
#include "ir/legal/legal.h"
#include "ir/opt/opt.h"
#include "ir/ssa/text.h"
#include "ssa_machines.h"
#include "support.h"

static const char DATA[] = "module cells 8 addresses 32\n"
                           "extern @outside\n"
                           "data &a 400 align 4 {\n}\n"
                           "data &b 400 align 4 {\n}\n"
                           "data &g 4 align 4 {\n 0 7:32\n}\n"
                           "function @keep kept () (32 32) {\nb0:\n"
                           " %0:32 = host input\n %1:32 = add %0 &a\n %2:32 = add %0 &b\n"
                           " store 32 align 4 %0 %1\n store 32 align 4 %0 %2\n"
                           " host print %0\n"
                           " %3:32 = load 32 align 4 &a+8\n %4:32 = load 32 align 4 &b+8\n"
                           " return %3 %4\n}\n";

// Each is the body of `f`, which code outside calls with %0 and %1, and may go on to define more
// functions. Semicolons end lines. Then come what `f` must have, and what it must not.
static const struct {
    const char *name, *body, *has, *lacks;
} cases[] = {
    {"constants meet", "%2:32 = add %0 3:32; %3:32 = add %2 %1; %4:32 = sub %3 3:32; return %4",
     "add %0 %1", " 3:32"},
    {"a value is computed once",
     "%2:32 = mul %0 %1; %3:32 = mul %1 %0; %4:32 = xor %2 %3; return %4", "return 0", "mul"},
    {"a constant passes round a loop",
     "jump b1; b1 from b0 b3:; %2:32 = phi 1:32 %4; %3:1 = eq %2 1:32; branch %3 b3 b2;"
     "b2 from b1:; jump b3; b3 from b1 b2:; %4:32 = phi %2 2:32; %5:32 = host input;"
     "%6:1 = eq %5 0:32; branch %6 b4 b1; b4 from b3:; return %4",
     "return 1", "phi"},
    {"a test implies another",
     "%2:1 = slt %0 %1; branch %2 b1 b2; b1 from b0:; %3:1 = eq %0 %1; %4:32 = zext %3; return %4;"
     "b2 from b0:; return 5:32",
     "return 0", "eq"},
    {"a signed test of small numbers is unsigned",
     "%2:32 = and %0 255:32; %3:32 = lshr %1 1:32; %4:1 = slt %2 %3; %5:32 = zext %4; return %5",
     "ult", "slt"},
    {"a narrow counter that cannot wrap is not masked",
     "jump b1; b1 from b0 b1:; %2:16 = phi 0:16 %3; host print %2; %3:16 = add %2 3:16;"
     "%4:1 = ult %3 100:16; branch %4 b1 b2; b2 from b1:; return %0",
     "add", "and"},
    {"a mask that a store ignores goes",
     "%2:32 = and %0 65535:32; %3:32 = add %2 %1; store 16 align 2 %3 %1; return %1", "add %0 %1",
     "and"},
    {"a wide value's unused half goes",
     "%2:64 = zext %0; %3:64 = sext %1; %4:64 = add %2 %3; %5:32 = trunc %4; return %5", "add",
     "ult"},
    {"a store reaches a load past another array",
     "%2:32 = add %0 &a; %3:32 = add %1 &b; store 32 align 4 %0 %2; store 32 align 4 %1 %3;"
     "%4:32 = load 32 align 4 %2; return %4",
     "return %0", "load"},
    {"but not past a pointer",
     "%2:32 = add %0 &a; store 32 align 4 %0 %2; store 32 align 4 %1 %1;"
     "%3:32 = load 32 align 4 %2; return %3",
     "load", "return %0"},
    {"an overwritten store goes", "store 32 align 4 5:32 %0; store 32 align 4 6:32 %0; return %1",
     " 6:32", " 5:32"},
    {"a volatile one stays",
     "store 32 align 4 volatile 5:32 %0; store 32 align 4 volatile 6:32 %0; return %1",
     "volatile 5:32", NULL},
    {"a global that is never stored is a constant", "%2:32 = load 32 align 4 &g; return %2",
     "return 7", "load"},
    {"a global stays out of memory in a loop",
     "jump b1; b1 from b0 b1:; %2:32 = load 32 align 4 &g; %3:32 = mul %2 %0;"
     "store 32 align 4 %3 &g; %4:1 = ult %3 %1; branch %4 b1 b2; b2 from b1:; return %3",
     "b2 from b1:\n  store", NULL},
    {"an edge that decides a branch skips it",
     "%2:1 = ult %0 %1; branch %2 b1 b2; b1 from b0:; host print %0; jump b2; b2 from b0 b1:;"
     "%3:32 = phi 0:32 1:32; %4:1 = eq %3 0:32; branch %4 b3 b4; b3 from b2:; return %0;"
     "b4 from b2:; return %1",
     "host print %0\n  return %1", "phi"},
    {"a counter that only counts goes down to zero",
     "jump b1; b1 from b0 b2:; %2:32 = phi 0:32 %4; %3:1 = slt %2 10:32; branch %3 b2 b3;"
     "b2 from b1:; host print %0; %4:32 = add %2 1:32; jump b1; b3 from b1:; return %0",
     "4294967295:32", "slt"},
    {"a subscript becomes a pointer",
     "jump b1; b1 from b0 b2:; %2:32 = phi 0:32 %6; %3:1 = slt %2 %1; branch %3 b2 b3;"
     "b2 from b1:; %4:32 = shl %2 2:32; %5:32 = add %4 %0; store 32 align 4 %0 %5;"
     "%6:32 = add %2 1:32; jump b1; b3 from b1:; return %0",
     " 4:32", " 1:32"},
    {"recursion that gathers a product is a loop",
     "%2:1 = eq %0 0:32; branch %2 b1 b2; b1 from b0:; return 1:32; b2 from b0:;"
     "%3:32 = sub %0 1:32; %4 = call (32 32) (32) @f %3 %1; %5:32 = result 0 %4;"
     "%6:32 = mul %5 %0; return %6",
     "phi", "call"},
    {"a small function is inlined",
     "%2 = call (32) (32) &h %0; %3:32 = result 0 %2; %4 = call (32) (32) &h %3;"
     "%5:32 = result 0 %4; return %5; }; function &h (32) (32) {; b0:; %0:32 = parameter 0;"
     "%1:32 = add %0 4:32; return %1",
     "add %0 8:32", "call"},
    {"needless arguments and results go",
     "%2 = call (32 32 32) (32) &h %0 9:32 %1; return %0; };"
     "function &h (32 32 32) (32) never_inline {; b0:; %0:32 = parameter 0; %1:32 = parameter 1;"
     "%2:32 = parameter 2; %3:32 = add %0 %1; host print %3; return %3",
     "call (32) () &h:32 %0\n", " 9:32"},
    {"a call that does nothing goes",
     "%2 = call (32) (32) &h %0; return %0; }; function &h (32) (32) never_inline {; b0:;"
     "%0:32 = parameter 0; return %0",
     "return", "call"},
};

static const char *optimised(Workspace *w, const char *body, SsaGoal goal) {
    char *text = arena_printf(w->arena,
                              "%sfunction @f kept (32 32) (32) {;b0:;%%0:32 = parameter 0;"
                              "%%1:32 = parameter 1;%s;};",
                              DATA, body);
    for (char *at = text; (at = strchr(at, ';'));)
        *at = '\n';
    SsaModule *module = ssa_new_module(w->arena, 0, 0);
    ssa_read(module, &w->diags, "case", text_of(text));
    expect_equal(body, take_messages(w), "");
    module->goal = goal;
    Traits traits = {32, 16, .access_widths = UINT64_MAX, .greatest_offset = 2047,
                     .served_bits = {[IR_PRINT_UNSIGNED] = 32, [IR_INPUT_NUMBER] = 32}};
    for (IrOp op = IR_NOT; op < IR_OP_COUNT; op++) {
        traits.costs[op] = op == IR_SLT || op == IR_SLE ? 3 : 1;
        traits.immediates[op].least = -2048;
        traits.immediates[op].greatest = 2047;
    }
    ssa_optimize(module, &traits);
    ssa_legalize(module, &traits);
    EACH_FUNCTION (function, module)
        ssa_polish(module, function, &traits);
    expect_legal(w->arena, body, module, &traits);
    Writer out = writer_in_memory(w->arena);
    ssa_write_function(&out, ssa_symbol(module, "f", SSA_PUBLIC)->function);
    return writer_string(&out);
}

static void each_kind_of_waste_goes(void **state) {
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *result = optimised(*state, cases[i].body, SSA_FOR_SPEED);
        expect_within(cases[i].name, result, cases[i].has);
        if (cases[i].lacks && strstr(result, cases[i].lacks))
            fail_msg("%s: `%s` is left in\n%s", cases[i].name, cases[i].lacks, result);
    }
}

static void nothing_goes_from_a_program_as_written(void **state) {
    expect_within(cases[0].name, optimised(*state, cases[0].body, SSA_AS_WRITTEN), "sub %3 3:32");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(each_kind_of_waste_goes),
        WORKSPACE_TEST(nothing_goes_from_a_program_as_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
