// The order of the passes.
#include "ir/opt/opt.h"

#include "ir/opt/loops.h"

enum { MOST_ROUNDS = 3 };

static void clean(const Optimizer *o) {
    opt_run(o, opt_simplify);
    for (int round = 0; round < MOST_ROUNDS && opt_run(o, opt_clean_flow); round++)
        if (!opt_run(o, opt_simplify))
            break;
}

static bool run_and_clean(const Optimizer *o, Pass *pass) {
    bool has_changed = opt_run(o, pass);
    if (has_changed)
        clean(o);
    return has_changed;
}

// After a second return from `setjmp`, control comes along an edge that the form does not show.
static bool can_optimize(const SsaModule *module, const SsaFunction *function) {
    return module->goal != SSA_AS_WRITTEN && !function->calls_setjmp;
}

static void prepare(const Optimizer *o) {
    opt_run(o, opt_promote_slots);
    clean(o);
}

static void absorb_callees(const Optimizer *o) {
    if (opt_run(o, opt_inline_calls))
        prepare(o);
    run_and_clean(o, opt_forward_memory);
    run_and_clean(o, opt_loop_tail_calls);
    run_and_clean(o, opt_thread_jumps);
    opt_offer_for_inlining(o);
}

// No pass that copies or drops calls comes before the ranges, which count them.
static void refine(const Optimizer *o) {
    opt_run(o, opt_localize_globals);
    opt_run(o, opt_use_ranges);
    clean(o);
    opt_run(o, opt_add_preheaders);
    if (opt_run(o, opt_rotate_loops)) {
        clean(o);
        opt_run(o, opt_add_preheaders);
    }
    opt_run(o, opt_promote_in_loops);
    opt_run(o, opt_hoist);
    opt_run(o, opt_reduce_products);
    run_and_clean(o, opt_forward_memory);
    if (!run_and_clean(o, opt_thread_jumps))
        opt_run(o, opt_clean_flow);
}

typedef enum { CALLEES_FIRST, CALLERS_FIRST } Direction;

static void sweep(SsaModule *module, const Traits *traits, void (*step)(const Optimizer *),
                  Direction direction) {
    Arena *scratch = arena_child(module->arena);
    Optimizer o = {module, traits, .survey = survey_program(scratch, module)};
    size_t count = o.survey->functions.count;
    o.function = module->entry ? module->entry->function : NULL;
    if (o.function && can_optimize(module, o.function))
        opt_run(&o, opt_preset_globals);
    for (size_t i = 0; i < count; i++) {
        o.function = o.survey->functions.items[direction == CALLEES_FIRST ? i : count - 1 - i];
        if (can_optimize(module, o.function))
            step(&o);
    }
    arena_free(scratch);
    ssa_prune(module);
}

static void trim_signatures(SsaModule *module) {
    Arena *scratch = arena_child(module->arena);
    opt_trim_signatures(module, survey_program(scratch, module));
    arena_free(scratch);
}

void ssa_optimize(SsaModule *module, const Traits *traits) {
    EACH_FUNCTION (function, module) {
        ssa_tidy(function);
        if (can_optimize(module, function))
            prepare(&(Optimizer){module, traits, function});
    }
    if (module->goal == SSA_AS_WRITTEN)
        return;
    ssa_prune(module);
    sweep(module, traits, absorb_callees, CALLEES_FIRST);
    trim_signatures(module);
    sweep(module, traits, refine, CALLERS_FIRST);
}

static bool set_loop_depths(Optimizer *o) {
    Loops loops = has_cycle(o->function) ? find_loops(o) : (Loops){0};
    EACH (block, o->function->blocks) {
        const Loop *loop = loops.innermost ? loops.innermost[(*block)->index] : NULL;
        (*block)->loop_depth = loop ? loop->depth : 0;
    }
    return false;
}

static void polish_loops(const Optimizer *o) {
    opt_run(o, opt_add_preheaders);
    opt_run(o, opt_hoist);
    if (opt_run(o, opt_reduce_counters)) {
        opt_run(o, opt_simplify);
        opt_run(o, opt_hoist);
    }
}

static bool drop_barriers(Optimizer *o) {
    const SsaSymbol *barrier = map_get(&o->module->shared, text_of(SSA_BARRIER_NAME));
    bool has_changed = false;
    EACH_VALUE (value, o->function)
        if (barrier && (*value)->kind == SSA_CALL && ssa_callee(*value) == barrier &&
            !(*value)->signature->results.count) {
            (*value)->replacement = (*value)->operands[0];
            has_changed = true;
        }
    return has_changed;
}

void ssa_polish(const SsaModule *module, SsaFunction *function, const Traits *traits) {
    Optimizer o = {module, traits, function, .is_legal = true};
    ssa_tidy(function);
    if (can_optimize(module, function)) {
        clean(&o);
        opt_run(&o, opt_split_tests);
        bool has_changed = opt_run(&o, opt_use_ranges);
        if (opt_run(&o, opt_drop_unused_bits) || has_changed)
            clean(&o);
        run_and_clean(&o, opt_thread_jumps);
        polish_loops(&o);
        opt_run(&o, opt_sink);
        opt_run(&o, opt_localize);
        opt_run(&o, opt_clean_flow);
    }
    opt_run(&o, drop_barriers);
    opt_run(&o, set_loop_depths);
}
