// The stages of the back end, in order.
#include "codegen/accumulator/accumulator.h"

#include "codegen/accumulator/backend.h"
#include "ir/opt/opt.h"

int pointer_bits_of(const Machine *machine) {
    return pointer_words_of(machine) * machine->convention->virtuals.word_bits;
}

static bool can_reach_with(const Repertoire *r, Term memory) {
    memory.kind = TERM_MEMORY;
    memory.bits = (uint8_t)r->word_bits;
    return can_plan(r, &(Op){JOB_COPY, home_term(HOME_ARGUMENTS), memory}, 1);
}

static Traits traits_of_backend(const Backend *b) {
    enum { USUAL_COST = 4, LIVE_VALUES = 24 };
    const Repertoire *r = b->r;
    Term home = home_term(HOME_ARGUMENTS), one = number_term(1);
    Traits traits = {r->word_bits, LIVE_VALUES, b->compiler->module->order == ORDER_BIG,
                     .lacks_right_shift = !can_do_job(r, JOB_SHR, one, FLAG_KEPT) &&
                                          !can_do_job(r, JOB_SAR, one, FLAG_KEPT),
                     .keeps_whole_values = true};
    for (IrOp op = IR_NOT; op < IR_OP_COUNT; op++) {
        bool is_done = ir_is_bitwise(op)
                           ? can_do_job(r, (Job)(JOB_AND + op - IR_AND), home, FLAG_KEPT)
                           : op < IR_MUL || op > IR_ASHR;
        traits.costs[op] = is_done ? USUAL_COST + (op == IR_SLT || op == IR_SLE) : 0;
        traits.immediates[op].least = INT64_MIN;
        traits.immediates[op].greatest = INT64_MAX;
    }
    if (can_reach_with(r, (Term){.homes = {1, r->pointer_words > 1}, .value = INT8_MAX}))
        traits.greatest_offset = INT8_MAX;
    traits.served_bits[IR_PRINT_UNSIGNED] = r->actions[JOB_PRINT].count ? r->word_bits : 0;
    traits.served_bits[IR_INPUT_NUMBER] = r->actions[JOB_INPUT].count ? r->word_bits : 0;
    return traits;
}

Backend *accumulator_open(Compiler *c, const Machine *machine) {
    Repertoire *r =
        repertoire_of(c->arena, machine, c->module->goal, &c->options->snippets[TEXT_START]);
    Backend *b = CLONE(c->arena, Backend, c, r, skills_of(r, c->module));
    c->target = target_of_repertoire(b);
    c->traits = traits_of_backend(b);
    return b;
}

SsaSymbol *new_data(SsaModule *module, const char *name) {
    SsaSymbol *symbol = ssa_symbol(module, name, SSA_PRIVATE);
    symbol->data = CLONE(module->arena, SsaData, .alignment = 1);
    return symbol;
}

Routine *add_empty_routine(Compiler *c, SsaFunction *function) {
    Routine *routine = CLONE(c->arena, Routine, function, arena_child(c->arena),
                             .is_entry = function->symbol == c->module->entry);
    PUSH(c->arena, c->routines, routine);
    return routine;
}

static Routine *add_own_routine(Backend *b, const char *name) {
    SsaModule *module = b->compiler->module;
    return add_empty_routine(b->compiler,
                             ssa_define_function(module, ssa_symbol(module, name, SSA_PRIVATE)));
}

static unsigned reserved_homes_in(const OpFunction *ops, const BlockCode *code) {
    unsigned homes = 0;
    for (size_t i = 0; i < ops->blocks.count; i++)
        EACH (deed, code[i].deeds)
            if (deed->written.kind == TERM_HOME && deed->written.homes[0] < HOME_ARGUMENTS)
                homes |= 1U << deed->written.homes[0];
    return homes;
}

// Gives a bit for each reserved home that it writes.
static unsigned finish_routine(Backend *b, Routine *routine, OpFunction *ops) {
    Compiler *c = b->compiler;
    const Op *failed;
    const BlockCode *code = plan_op_blocks(ops, &b->estate, &failed);
    if (!code) {
        report_lack(c, failed->span, describe_op(c->arena, b->r, failed));
        return 0;
    }
    fill_routine(b, routine, ops, code);
    lay_out(c, routine);
    return reserved_homes_in(ops, code);
}

// To the address that `prepare_jump` was given.
static void end_with_jump(Backend *b, Routine *routine) {
    const Thunk *thunk = thunk_for(&b->skills, 0, false);
    Scribe s = new_scribe(&b->skills, routine->arena, HOME_ARGUMENTS);
    start_op_block(&s, new_op_block(&s));
    add_op(&s, (Op){JOB_RETURN, .x = thunk ? number_term((int64_t)thunk->address) : (Term){0},
                    .is_jump = true});
    finish_routine(b, routine, s.function);
}

SsaSymbol *routine_of_text(Backend *b, ConventionText text) {
    if (b->routines[text] || !b->r->convention->texts[text].length)
        return b->routines[text];
    Routine *routine = add_own_routine(b, text_meanings[text].label);
    PUSH(b->compiler->arena, routine->code, text_step(b->compiler, text));
    if (!b->r->call_depth && text != TEXT_HALT)
        end_with_jump(b, routine);
    return b->routines[text] = routine->function->symbol;
}

Term prepare_jump(Backend *b, Scribe *s, Number address, bool may_be_inline) {
    const Thunk *thunk = thunk_for(&b->skills, 0, false);
    if (thunk) {
        add_patch(s, thunk, &thunk->operand, address);
        return number_term((int64_t)thunk->address);
    }
    Op jump = jump_through_callee(b->r);
    if (!can_plan(b->r, &jump, 1))
        report_lack(b->compiler, s->span, describe_op(b->r->arena, b->r, &jump));
    add_copies(s, homes_from(s, HOME_CALLEE, address.count), address);
    if (may_be_inline)
        return (Term){0};
    if (!b->jumper) {
        Routine *routine = add_own_routine(b, "jump_to_callee");
        end_with_jump(b, routine);
        b->jumper = routine->function->symbol;
    }
    return (Term){TERM_NUMBER, .symbol = b->jumper};
}

// Such code knows nothing of the homes that lie among our globals.
static bool has_outside(const Compiler *c) {
    return c->options->is_part || c->options->has_others;
}

// Gives the number above its last home.
static int compile_function(Backend *b, Routine *routine, uint64_t *slots_end) {
    Compiler *c = b->compiler;
    if (routine->is_entry)
        add_prelude(b, routine);
    Scribe s = lower_to_ops(b, routine->arena, routine->function, slots_end);
    if (has_outside(c) && s.function->first_free > b->estate.fast_end)
        diag_error(c->diags, routine->function->symbol->span,
                   "the arguments here need %d more virtual registers than the convention has",
                   s.function->first_free - b->estate.fast_end);
    prune_ops(s.function);
    if (routine->function->calls_setjmp)
        save_round_setjmps(&s, c->diags);
    CallGroup *group = group_of_function(&b->graph, routine->function);
    if (save_round_calls(&s,
                         !routine->is_entry && group->is_cyclic && !group->takes_return_address))
        prune_ops(s.function);
    if (c->module->goal != SSA_AS_WRITTEN)
        gather_ops(&s);
    int homes_end = assign_homes(s.function, &b->estate);
    take_shortcuts(&s, &b->estate);
    group->reserved_homes |= finish_routine(b, routine, s.function);
    arena_free(routine->arena);
    return homes_end;
}

// Each function of a group starts where its callees outside the group end.
static void compile_group(Backend *b, CallGroup *group, Routine *const *routine_of) {
    EACH (index, group->callees) {
        const CallGroup *callee = &b->graph.groups.items[*index];
        group->homes_end = MAX(group->homes_end, callee->homes_end);
        group->slots_end = MAX(group->slots_end, callee->slots_end);
        group->reserved_homes |= callee->reserved_homes;
    }
    EACH (function, group->functions) {
        int end = compile_function(b, routine_of[(*function)->symbol->index], &group->slots_end);
        group->homes_end = MAX(group->homes_end, end);
    }
}

// Thunks and the convention's routines take the machine's own calls, if it has any.
static void plan_calls_of(Backend *b) {
    Compiler *c = b->compiler;
    const Span *texts = b->r->convention->texts;
    bool has_leaves = b->skills.thunks.count || texts[TEXT_PUT].length || texts[TEXT_GET].length;
    b->graph = call_graph_of(c->arena, c->module, has_outside(c));
    choose_calls(&b->graph, has_leaves, b->r->call_depth);
    EACH_FUNCTION (function, c->module)
        if (has_outside(c) && b->r->call_depth == ANY_DEPTH &&
            group_of_function(&b->graph, function)->unwinds) {
            diag_error(c->diags, function->symbol->span,
                       "`%s` leads to `longjmp`, which on this machine needs the whole program "
                       "as sources, without objects or assembly",
                       function->symbol->name);
            return;
        }
}

void accumulator_compile(Backend *b) {
    Compiler *c = b->compiler;
    SsaModule *module = c->module;
    Handlers handlers = detach_handlers(c);
    Routine **routine_of = NEW_ARRAY(c->arena, Routine *, module->symbols.count);
    if (module->entry)
        routine_of[module->entry->index] = add_empty_routine(c, module->entry->function);
    EACH_FUNCTION (function, module) {
        ssa_polish(module, function, &c->traits);
        ssa_split_critical_edges(function);
        if (function->symbol != module->entry)
            routine_of[function->symbol->index] = add_empty_routine(c, function);
    }
    plan_calls_of(b);
    b->frames = new_data(module, "static_frames");
    b->estate = estate_of(b->r, new_data(module, "more_registers"));
    int homes_end = 0;
    EACH (group, b->graph.groups) {
        compile_group(b, group, routine_of);
        homes_end = MAX(homes_end, group->homes_end);
    }
    EACH (handler, handlers)
        add_wrapper(b, *handler);
    b->estate.others->data->size =
        round_up((uint64_t)MAX(homes_end - b->estate.fast_end, 0), 2) * (uint64_t)b->r->word_cells;
    b->estate.others->data->alignment = 2 * (uint64_t)(b->r->word_cells & -b->r->word_cells);
}
