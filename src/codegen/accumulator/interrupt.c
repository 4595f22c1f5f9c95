// An interrupt may come between any two instructions, even those that move the stack in software.
// So the wrapper of an interrupt function keeps the real and virtual registers in data of its own,
// and gives the function a stack of its own, on which all that it leads to have their frames.
#include "codegen/accumulator/backend.h"
#include "codegen/lacks.h"

enum { STACK_SHARE = 4, STACK_ALIGNMENT = 8 }; // it gets a quarter as much as the program has

typedef struct {
    Backend *backend;
    const Repertoire *r;
    Scribe s;
    Plan plan;
    SsaSymbol *saves;
    Term register_places[MAX_ACCUMULATORS];
    int saved_registers[MAX_ACCUMULATORS]; // in order
} Wrapper;

Handlers detach_handlers(Compiler *c) {
    Handlers handlers = {0};
    EACH_FUNCTION (function, c->module)
        if (function->is_interrupt)
            PUSH(c->arena, handlers, (Handler){function->symbol, function});
    EACH (handler, handlers) {
        SsaSymbol *wrapper = handler->wrapper;
        SsaSymbol *body =
            ssa_symbol(c->module, text_join(c->module->arena, wrapper->name, "_body"), SSA_PRIVATE);
        body->span = wrapper->span;
        body->section = wrapper->section;
        body->function = wrapper->function;
        body->function->symbol = body;
        wrapper->function = NULL;
    }
    return handlers;
}

static Term new_place(const Wrapper *w, int bits) {
    SsaData *data = w->saves->data;
    Term place = {TERM_MEMORY, (uint8_t)bits, .value = (int64_t)data->size, w->saves};
    data->size += (uint64_t)(bits / w->r->word_bits * w->r->word_cells);
    return place;
}

// False if storing it would change one that is not among the `saved`.
static bool save_register(Wrapper *w, int reg, unsigned saved) {
    Plan *plan = &w->plan;
    size_t first = plan->deeds->count;
    Op store = {JOB_COPY, w->register_places[reg], {TERM_REGISTER, .value = reg}};
    plan->known = (Knowledge){0};
    bool is_safe = plan_operation(plan, &store, NULL);
    for (size_t i = first; i < plan->deeds->count; i++) {
        Spot result = plan->deeds->items[i].action->result;
        is_safe &= result.kind != SPOT_REGISTER || saved >> result.value & 1;
    }
    plan->deeds->count = is_safe ? plan->deeds->count : first;
    return is_safe;
}

// One may have to go by way of another, which is then saved first.
static bool save_registers(Wrapper *w) {
    int count = w->r->register_count;
    for (int reg = 0; reg < count; reg++)
        w->register_places[reg] = new_place(w, w->r->register_bits[reg]);
    unsigned saved = 0;
    for (int i = 0; i < count; i++) {
        int reg = 0;
        while (reg < count && (saved >> reg & 1 || !save_register(w, reg, saved)))
            reg++;
        if (reg == count)
            return false;
        saved |= 1U << reg;
        w->saved_registers[i] = reg;
    }
    w->plan.known = (Knowledge){0};
    return true;
}

static bool restore_registers(Wrapper *w) {
    w->plan.locked = 0;
    for (int i = w->r->register_count; i--;) {
        int reg = w->saved_registers[i];
        if (!plan_load(&w->plan, reg, w->register_places[reg]))
            return false;
    }
    return true;
}

// Code outside the module may change any virtual register.
static Number changed_words(Wrapper *w, const CallGroup *group) {
    const Repertoire *r = w->r;
    VEC(Term) words = {0};
    int end = MAX(group->homes_end, group->takes_all ? w->backend->estate.fast_end : 0);
    for (int home = HOME_SPARE; home < end; home++)
        if (home >= HOME_ARGUMENTS || group->takes_all || group->reserved_homes >> home & 1)
            PUSH(w->s.arena, words, home_term(home));
    EACH (thunk, w->backend->skills.thunks)
        for (size_t i = 0; i < thunk->words.count; i++)
            PUSH(w->s.arena, words,
                 (Term){TERM_MEMORY, (uint8_t)r->word_bits,
                        .value = (int64_t)(thunk->address + i * (uint64_t)r->word_cells)});
    return (Number){words.items, (int)words.count};
}

static void switch_stacks(Wrapper *w) {
    const Convention *convention = w->backend->compiler->target->convention;
    uint64_t room = convention->virtuals.stack_end - convention->last_global - 1;
    SsaSymbol *stack = new_data(w->backend->compiler->module, "interrupt_stack");
    uint64_t size = round_up(room / STACK_SHARE, STACK_ALIGNMENT);
    *stack->data = (SsaData){size + 1, STACK_ALIGNMENT};
    add_copies(
        &w->s, stack_pointer(&w->s),
        add_pointer(&w->s, &(Address){0}, (Term){TERM_NUMBER, .value = (int64_t)size, stack}));
}

static bool call_body(Wrapper *w, const SsaFunction *body, const CallGroup *group) {
    Number words = changed_words(w, group), places = new_number(&w->s, words.count);
    for (int i = 0; i < words.count; i++)
        places.words[i] = new_place(w, w->r->word_bits);
    add_copies(&w->s, places, words);
    if (group->takes_all || group->reserved_homes >> HOME_STACK & 1)
        switch_stacks(w);
    add_op(&w->s, (Op){JOB_CALL, .x = {TERM_NUMBER, .symbol = body->symbol}});
    add_copies(&w->s, words, places);
    EACH (op, w->s.block->ops) {
        if (op->job == JOB_CALL) {
            PUSH(w->s.arena, *w->plan.deeds, (Deed){.op = op});
            w->plan.known = (Knowledge){0};
        } else if (!plan_operation(&w->plan, op, NULL)) {
            return false;
        }
    }
    return true;
}

// What the machine lacks for an interrupt function, or NULL.
static const char *lack_for(const Repertoire *r) {
    if (!r->convention->interrupt_return)
        return LACKS_INTERRUPT_RETURN;
    if (!r->interrupt_restores_flags)
        return "restores the flags as it returns from an interrupt";
    if (r->call_depth != ANY_DEPTH)
        return "calls by a stack in memory, as an interrupt function does";
    return NULL;
}

void add_wrapper(Backend *b, Handler handler) {
    Compiler *c = b->compiler;
    const CallGroup *group = group_of_function(&b->graph, handler.body);
    Span span = handler.wrapper->span;
    const char *lack = lack_for(b->r);
    if (lack)
        report_lack(c, span, lack);
    else if (group->takes_return_address)
        diag_error(c->diags, span,
                   "on this machine, an interrupt function cannot lead to `longjmp`");
    if (lack || group->takes_return_address)
        return;
    Routine *routine = add_empty_routine(c, ssa_define_function(c->module, handler.wrapper));
    BlockCode code = {0};
    Wrapper w = {b,
                 b->r,
                 new_scribe(&b->skills, routine->arena, HOME_ARGUMENTS),
                 {&b->estate, .arena = routine->arena, &code.deeds},
                 new_data(c->module, "interrupted")};
    w.saves->data->alignment = (uint64_t)(b->r->word_cells & -b->r->word_cells);
    w.s.span = span;
    start_op_block(&w.s, new_op_block(&w.s));
    if (!save_registers(&w) || !call_body(&w, handler.body, group) || !restore_registers(&w)) {
        report_lack(
            c, span,
            "stores each register at a fixed address, and one that loads it, for an interrupt");
        return;
    }
    Op keeping = {JOB_COPY, .span = span};
    Op back = {JOB_RETURN, .span = span, .form = b->r->convention->interrupt_return};
    EACH (deed, code.deeds)
        deed->op = deed->op ? deed->op : &keeping;
    PUSH(routine->arena, code.deeds, (Deed){.op = &back});
    fill_routine(b, routine, w.s.function, &code);
    lay_out(c, routine);
}
