// Every pass of the optimiser keeps the meaning of random programs, alone and with the others.
#include "ir/legal/legal.h"
#include "ir/opt/opt.h"
#include "ir/opt/pass.h"
#include "ssa_interpreter.h"
#include "ssa_machines.h"
#include "ssa_random.h"
#include "support.h"

typedef struct {
    Arena *arena;
    const char *name;
    SsaModule *module;
    Traits traits;
    Interpretation original;
} Trial;

static Interpretation interpret(const Trial *t) {
    return interpret_ssa(t->arena, t->module,
                         (InterpreterOptions){t->traits.word_bits, t->traits.is_big_endian});
}

static Trial start_trial(Workspace *w, int seed) {
    Arena *arena = arena_child(w->arena);
    RandomSsaOptions options = {seed % 5 ? 8 : 16, seed % 2 ? 32 : 16, seed % 7 == 3 ? 128 : 64};
    Traits traits = random_traits((uint64_t)seed, options.cell_bits, options.address_bits);
    if (seed % 3 || !traits.costs[IR_AND] ||
        traits.lacks_right_shift) // wide values take them too long
        options.widest = options.address_bits;
    Trial t = {arena, arena_printf(arena, "seed %d", seed),
               random_ssa(arena, (uint64_t)seed, options), traits};
    t.module->goal = seed % 11 == 1 ? SSA_FOR_SIZE : SSA_FOR_SPEED;
    t.original = interpret(&t);
    return t;
}

static uint64_t expect_unchanged(const Trial *t, const char *step) {
    const char *name = arena_printf(t->arena, "%s, after %s", t->name, step);
    expect_sound(t->arena, name, t->module);
    Interpretation now = interpret(t);
    expect_equal(name, now.output, t->original.output);
    return now.steps;
}

static bool inline_and_offer(Optimizer *o) {
    if (opt_inline_calls(o))
        ssa_tidy(o->function);
    opt_offer_for_inlining(o);
    return false;
}

#define PASS(name)                                                                                 \
    { #name, name }
static const struct {
    const char *name;
    Pass *pass;
} passes[] = {
    PASS(opt_simplify),
    PASS(opt_clean_flow),
    PASS(opt_add_preheaders),
    PASS(opt_thread_jumps),
    PASS(opt_split_tests),
    PASS(opt_promote_slots),
    PASS(opt_forward_memory),
    PASS(opt_use_ranges),
    PASS(opt_drop_unused_bits),
    PASS(opt_rotate_loops),
    PASS(opt_hoist),
    PASS(opt_sink),
    PASS(opt_loop_tail_calls),
    PASS(opt_localize_globals),
    PASS(opt_promote_in_loops),
    PASS(inline_and_offer),
    PASS(opt_preset_globals),
    PASS(opt_reduce_products),
    PASS(opt_reduce_counters),
    PASS(opt_localize),
};

static void apply(const Trial *t, size_t index) {
    Optimizer o = {t->module, &t->traits, .survey = survey_program(t->arena, t->module)};
    size_t count = o.survey->functions.count;
    for (size_t i = 0; i < count; i++) {
        bool callers_first = passes[index].pass == opt_use_ranges;
        o.function = o.survey->functions.items[callers_first ? count - 1 - i : i];
        opt_run(&o, passes[index].pass);
        if (index % 2) // only large functions get this of themselves
            ssa_compact(o.function);
    }
    expect_unchanged(t, passes[index].name);
}

static void passes_work_in_any_order(void **state) {
    enum { CLEANING_PASSES = 3, LEGAL_ONLY_PASSES = 2 };
    for (int seed = 0; seed < test_rounds(40); seed++) {
        Trial t = start_trial(*state, seed);
        uint64_t random = (uint64_t)seed;
        for (int i = 0; i < 24; i++)
            apply(&t, random_below(&random,
                                   i % 2 ? CLEANING_PASSES : COUNT(passes) - LEGAL_ONLY_PASSES));
        opt_trim_signatures(t.module, survey_program(t.arena, t.module));
        expect_unchanged(&t, "opt_trim_signatures");
        if (seed % 3) {
            ssa_legalize(t.module, &t.traits);
            for (size_t i = 0; i < CLEANING_PASSES; i++)
                apply(&t, i);
            for (size_t i = COUNT(passes) - LEGAL_ONLY_PASSES; i < COUNT(passes); i++)
                apply(&t, i);
        }
        arena_free(t.arena);
    }
}

static void whole_optimiser_keeps_meaning_and_saves_work(void **state) {
    uint64_t before = 0, after = 0;
    for (int seed = 0; seed < test_rounds(100); seed++) {
        Trial t = start_trial(*state, seed);
        ssa_optimize(t.module, &t.traits);
        before += t.original.steps;
        after += expect_unchanged(&t, "ssa_optimize");
        ssa_legalize(t.module, &t.traits);
        expect_unchanged(&t, "ssa_legalize");
        EACH_FUNCTION (function, t.module)
            ssa_polish(t.module, function, &t.traits);
        expect_unchanged(&t, "ssa_polish");
        expect_legal(t.arena, t.name, t.module, &t.traits);
        arena_free(t.arena);
    }
    assert_true(after < before * 9 / 10);
}

static int64_t random_member(uint64_t *seed, int bits, Range *range) {
    int64_t member = sign_extend(random_value(seed, bits), bits);
    uint64_t reach = bit_mask((int)random_below(seed, (uint64_t)bits + 1));
    *range = range_between(bits, (Wide)member - (random_next(seed) & reach),
                           (Wide)member + (random_next(seed) & reach));
    return member;
}

static bool holds(Range range, int bits, uint64_t number) {
    return range_equals(range, range_union(range, range_between(bits, number, number)));
}

static void ranges_hold_every_result(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < test_rounds(100000); round++) {
        int from = (int[]){1, 3, 8, 16, 63, 64}[random_below(&seed, 6)];
        IrOp op = (IrOp)(IR_NOT + random_below(&seed, IR_SELECT - IR_NOT));
        int bits = ir_ops[op].is_test               ? 1
                   : op == IR_TRUNC                 ? (from + 1) / 2
                   : op == IR_ZEXT || op == IR_SEXT ? 64
                                                    : from;
        Range a, b;
        uint64_t x = (uint64_t)random_member(&seed, from, &a) & bit_mask(from);
        uint64_t y = (uint64_t)random_member(&seed, from, &b) & bit_mask(from);
        if (ir_ops[op].operand_count == 1)
            b = a, y = x;
        Orders orders = range_orders(range_between(from, x, x), range_between(from, y, y)) |
                        (Orders)random_below(&seed, ANY_ORDER + 1);
        if (!holds(range_of_operation(op, bits, from, a, b, orders), bits,
                   ir_apply(op, bits, from, x, y)) ||
            !holds(range_assuming(a, orders, b), from, x) ||
            !holds(range_assuming(b, orders_mirrored(orders), a), from, y))
            fail_msg("round %d: %s of %d bits", round, ir_ops[op].name, from);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_hold_every_result),
        WORKSPACE_TEST(passes_work_in_any_order),
        WORKSPACE_TEST(whole_optimiser_keeps_meaning_and_saves_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
