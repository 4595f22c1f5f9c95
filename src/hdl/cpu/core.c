// The order of a core's work: reset, then for each step the fetch, the alarms and interrupts, the
// decoder, and the semantics of what that finds.
#include "hdl/cpu/builder.h"

static void name_routine(Builder *b, const char *name, Span origin) {
    b->routine = name;
    b->origin = origin;
    b->next_port = 0;
    b->first_state = b->core->states.count;
}

static CoreState *begin_routine(Builder *b, const char *name, Span origin) {
    name_routine(b, name, origin);
    CoreState *state = add_state(b);
    begin_at(b, state);
    return state;
}

static const Signal *program_counter(const Builder *b) {
    return b->core->registers[b->machine->pc->var.index];
}

static void run_event(Builder *b, Event event) {
    const IrExpr *addresses[] = {b->core->here->value, b->next->value, b->next->value};
    if (b->machine->events[event])
        run_function(b, b->machine->events[event], addresses, NULL, false);
}

static void write_initial(Builder *b, const RegisterFile *file, const IrExpr *index,
                          uint64_t value) {
    set_number(b, file->write, 1);
    set(b, file->index, index);
    set_number(b, file->value, value);
}

// A file may be a block RAM, which has no reset.
static void clear_file(Builder *b, const RegisterFile *file) {
    const Signal *index = new_temporary(b, file->index->var.bits);
    set_number(b, index, 0);
    CoreState *head = start_loop(b);
    write_initial(b, file, index->value, 0);
    Threads finished = fork_on(b, with_number(b, IR_NE, index->value, file->array->count - 1));
    set(b, index, with_number(b, IR_ADD, index->value, 1));
    go_to(b, head);
    b->threads = finished;
    for (uint64_t i = 0; i < file->array->count; i++) {
        if (!file->array->variables[i]->initial)
            continue;
        cut(b);
        write_initial(b, file, number(b, index->var.bits, i), file->array->variables[i]->initial);
    }
}

static void build_reset(Builder *b, CoreState *first) {
    name_routine(b, first->name, first->span);
    begin_at(b, first);
    EACH (file, b->core->files)
        clear_file(b, *file);
    write_register(b, &b->machine->pc->var, b->core->entry->value);
    set(b, b->core->here, b->core->entry->value);
    set(b, b->next, b->core->entry->value);
    cut(b);
    run_event(b, EVENT_RESET);
    retire(b);
}

// The reads of register files that the decoder starts, so that a form begins with its operands.
typedef struct {
    Builder *builder;
    const IrExpr *const *arguments;
    struct {
        const RegisterFile *file;
        const IrExpr *index;
    } reads[4 * READ_PORTS];
    size_t count;
} EarlyReads;

static void note_early_read(void *context, const IrExpr *e) {
    EarlyReads *early = context;
    Builder *b = early->builder;
    uint64_t first = 0;
    const RegisterFile *file = NULL;
    const IrExpr *index = NULL;
    if (e->op == IR_VAR && e->var->storage == IR_GLOBAL && !e->var->is_fixed &&
        (file = core_file_of(b->core, e->var, &first)))
        index = number(b, file->index->var.bits, first);
    const IrExpr *subscript = e->op == IR_LOAD ? e->operands[0] : NULL;
    while (subscript && (subscript->op == IR_ZEXT || subscript->op == IR_TRUNC))
        subscript = subscript->operands[0];
    if (subscript && subscript->op == IR_VAR && subscript->var->storage == IR_PARAMETER &&
        (file = file_of_array(b->core, e->array, &first)))
        index = with_number(
            b, IR_ADD,
            resized(b, applied(b, e->operands[0], early->arguments), file->index->var.bits, false),
            first);
    int ports = 0;
    for (size_t i = 0; index && i < early->count; i++) {
        ports += early->reads[i].file == file;
        index = early->reads[i].file == file && early->reads[i].index == index ? NULL : index;
    }
    if (index && ports < READ_PORTS && early->count < COUNT(early->reads)) {
        early->reads[early->count].file = file;
        early->reads[early->count++].index = index;
    }
}

// `exit` is the decoder's, and the threads are in the form's first state.
static void read_early(Builder *b, const Form *form, const IrExpr *const *arguments, Exit *exit) {
    EarlyReads early = {b, arguments};
    visit_body(&form->semantics->body, &(Visitor){b->arena, &early, note_early_read});
    Map operands = {0};
    EACH (transfer, exit->transfers)
        map_put_pointer(b->arena, &operands, transfer->signal->value, transfer->value);
    EACH (file, b->core->files) {
        int port = 0;
        for (size_t i = 0; i < early.count; i++) {
            if (early.reads[i].file != *file)
                continue;
            const IrExpr *index = early.reads[i].index;
            PUSH(b->arena, exit->transfers,
                 (Transfer){(*file)->ports[port].index, replaced(b, index, &operands)});
            set(b, (*file)->ports[port++].holds, index);
        }
        b->next_port = MAX(b->next_port, port);
    }
}

static const IrExpr *find_after_next(Builder *b) {
    const Machine *machine = b->machine;
    const IrExpr *length = number(b, 8, (uint64_t)machine->longest_form);
    if (machine->shortest_form != machine->longest_form) {
        fetch_slowly(b, b->next->value);
        length = decode(b, b->cells, b->next->value).length;
    }
    return kept(b, address_after(b, b->next->value, length));
}

static Exit build_form(Builder *b, const Candidate *c) {
    const Form *form = c->form;
    Exit exit = {c->wins, .target = begin_routine(b, form->mnemonic, form->span),
                 .hint = c->claims};
    if (!form->semantics) {
        raise_fault(b, "no_semantics");
        return exit;
    }
    const IrExpr *arguments[MAX_PARAMETERS] = {b->core->here->value, b->next->value,
                                               b->next->value};
    for (size_t i = PARAMETER_FIELDS; i < PARAMETER_FIELDS + form->fields.count; i++) {
        const Signal *operand = add_signal(b, SIGNAL_OPERAND, NULL, c->arguments[i]->bits);
        PUSH(b->arena, exit.transfers, (Transfer){operand, c->arguments[i]});
        label(b, c->arguments[i], "field_", form->fields.items[i - PARAMETER_FIELDS].name);
        arguments[i] = operand->value;
    }
    read_early(b, form, arguments, &exit);
    if (form->skips)
        arguments[PARAMETER_AFTER_NEXT] = find_after_next(b);
    run_function(b, form->semantics, arguments, NULL, false);
    if (b->spent)
        set_number(b, b->spent, form->cycles);
    retire(b);
    return exit;
}

static Exit build_event(Builder *b, const IrExpr *guard, Event event, const char *name) {
    Exit exit = {guard, .target = begin_routine(b, name, (Span){0})};
    run_event(b, event);
    retire(b);
    return exit;
}

// The instruction runs into cells that cannot be read.
static Exit build_cut_short(Builder *b, const IrExpr *guard) {
    const Machine *machine = b->machine;
    Exit exit = {guard, .target = begin_routine(b, "cut_short", (Span){0})};
    const Signal *count = add_signal(b, SIGNAL_OPERAND, NULL, b->decoded_available->bits);
    PUSH(b->arena, exit.transfers, (Transfer){count, b->decoded_available});
    const IrExpr *here = b->core->here->value;
    const IrExpr *next =
        machine->events[EVENT_END_OF_IMAGE] ? address_after(b, here, count->value) : here;
    set(b, b->next, next);
    write_register(b, &machine->pc->var, next);
    if (machine->fetch)
        fetch_in_earnest(b, with_number(b, IR_ADD, resized(b, count->value, 8, false), 1));
    else
        cut(b);
    if (!machine->events[EVENT_END_OF_IMAGE])
        raise_fault(b, "bad_address");
    run_event(b, EVENT_END_OF_IMAGE);
    retire(b);
    return exit;
}

static void add_dispatch(Builder *b, const Thread *from, const IrExpr *when, Exit exit) {
    exit.guard = binary(b, IR_AND, binary(b, IR_AND, guard_of(b, from->path), when), exit.guard);
    EACH (transfer, from->transfers)
        PUSH(b->arena, exit.transfers, *transfer);
    label(b, exit.guard, "starts_", exit.target->name);
    PUSH(b->arena, from->state->exits, exit);
}

static const IrExpr *is_cut_short(Builder *b, const Decoding *decoding, const IrExpr *const *cells,
                                  const IrExpr *length) {
    const IrExpr *available = b->decoded_available;
    const IrExpr *is_open =
        binary(b, IR_AND, inverse(b, decoding->is_claimed), wants_more(b, cells, available));
    return available->op == IR_CONST
               ? number(b, 1, 0)
               : binary(b, IR_OR, binary(b, IR_ULT, available, length), is_open);
}

// There is one thread, and its clock does nothing else that takes long.
static void dispatch(Builder *b, const IrExpr *const *cells, const IrExpr *here,
                     const IrExpr *length) {
    Thread from = b->threads.items[0];
    EACH (file, b->core->files)
        for (int port = 0; port < READ_PORTS; port++)
            PUSH(b->arena, from.state->transfers,
                 (Transfer){(*file)->ports[port].read, number(b, 1, 1)});
    Decoding decoding = decode(b, cells, here);
    const IrExpr *is_short = is_cut_short(b, &decoding, cells, length), *always = number(b, 1, 1);
    const IrExpr *fits = inverse(b, binary(b, IR_ULT, b->decoded_available, length));
    fits = ir_is_const(is_short, 0) ? always : fits;
    label(b, fits, "", "is_whole");
    label(b, decoding.is_claimed, "", "has_opcode");
    EACH (candidate, decoding.candidates) {
        label(b, candidate->wins, "is_", candidate->form->mnemonic);
        add_dispatch(b, &from, fits, build_form(b, candidate));
    }
    const IrExpr *is_bad = binary(b, IR_AND, decoding.is_claimed, inverse(b, decoding.is_won));
    if (decoding.is_claimed != decoding.is_won)
        add_dispatch(b, &from, fits, build_event(b, is_bad, EVENT_BAD_OPERAND, "bad_operand"));
    add_dispatch(b, &from, inverse(b, is_short),
                 build_event(b, inverse(b, decoding.is_claimed), EVENT_ILLEGAL, "illegal"));
    if (!ir_is_const(is_short, 0))
        add_dispatch(b, &from, always, build_cut_short(b, is_short));
}

static void step_on(Builder *b, const IrExpr *here, const IrExpr *length) {
    set(b, b->next, address_after(b, here, length));
    set(b, program_counter(b), b->next->value);
}

static void begin_step(Builder *b) {
    const Prefetcher *p = &b->core->prefetcher;
    const IrExpr *may_start = inverse(b, b->core->pause->value);
    name_routine(b, b->start->name, b->start->span);
    begin_at(b, b->start);
    may_start = p->bus ? binary(b, IR_AND, p->is_ready->value, may_start) : may_start;
    label(b, may_start, "", "may_start");
    wait_for(b, may_start);
    set(b, b->core->here, program_counter(b)->value);
    if (!p->bus)
        return;
    set_number(b, p->take, 1);
    step_on(b, program_counter(b)->value, p->length);
}

static void build_direct_step(Builder *b) {
    const Prefetcher *p = &b->core->prefetcher;
    const IrExpr *window[MAX_FORM_CELLS];
    for (int i = 0; i < b->machine->longest_form; i++)
        window[i] = p->window[i]->value;
    begin_step(b);
    b->decoded_available = p->available;
    dispatch(b, window, program_counter(b)->value, p->length);
}

static void gather_cells(Builder *b) {
    const Prefetcher *p = &b->core->prefetcher;
    const IrExpr *here = b->core->here->value;
    Threads whole = {0};
    if (p->bus) {
        for (int i = 0; i < b->machine->longest_form; i++)
            set(b, signal_of(b->cells[i]->var), p->window[i]->value);
        set(b, b->available, p->available);
        if (!b->wraps_early)
            return;
        whole = fork_on(b, with_number(b, IR_NE, p->available, (uint64_t)b->machine->longest_form));
    }
    fetch_slowly(b, here);
    step_on(b, here, decode(b, b->cells, here).length);
    if (p->bus)
        set_number(b, p->jump, 1);
    join(b, whole);
}

static void ring_alarms(Builder *b) {
    const Machine *machine = b->machine;
    if (!machine->ring_alarms)
        return;
    Threads others = fork_on(b, operate(b, IR_ULE, 1, read_register(b, &machine->deadline->var),
                                        read_register(b, &machine->clock->var), NULL));
    name_routine(b, "alarm", (Span){0});
    cut(b);
    run_function(b, machine->ring_alarms, NULL, NULL, false);
    name_routine(b, "step", (Span){0});
    join(b, others);
    cut(b);
}

// With more to do than to decode, the instruction waits in registers of its own.
static void build_staged_step(Builder *b) {
    const Machine *machine = b->machine;
    const IrExpr *here = b->core->here->value;
    begin_step(b);
    if (b->spent) {
        const IrExpr *clock = read_register(b, &machine->clock->var);
        write_register(b, &machine->clock->var,
                       binary(b, IR_ADD, clock, resized(b, b->spent->value, clock->bits, false)));
        set_number(b, b->spent, 0);
    }
    name_routine(b, "fetch", (Span){0});
    gather_cells(b);
    name_routine(b, "step", (Span){0});
    ring_alarms(b);
    run_event(b, EVENT_STEP);
    name_routine(b, "decode", (Span){0});
    cut(b);
    const IrExpr *length = decode(b, b->cells, here).length;
    const Prefetcher *p = &b->core->prefetcher;
    b->decoded_available =
        p->bus && p->available->op == IR_CONST ? p->available : b->available->value;
    if (machine->fetch && ir_body_has_effects(&machine->fetch->body)) {
        Threads short_ones = fork_on(b, binary(b, IR_ULE, length, b->available->value));
        fetch_in_earnest(b, length);
        join(b, short_ones);
        cut(b);
    }
    if (b->threads.count)
        dispatch(b, b->cells, here, length);
}

static void build_step(Builder *b) {
    const Machine *machine = b->machine;
    for (int i = 0; i < machine->longest_form; i++)
        b->cells[i] = add_signal(b, SIGNAL_REGISTER, arena_printf(b->arena, "cell%d", i),
                                 machine->code->cells.bits)
                          ->value;
    b->available =
        add_signal(b, SIGNAL_REGISTER, "cell_count", bits_needed((uint64_t)machine->longest_form));
    if (b->core->prefetcher.bus && !b->wraps_early && !b->spent && !machine->events[EVENT_STEP])
        build_direct_step(b);
    else
        build_staged_step(b);
}

const Core *core_build(Arena *arena, Diags *diags, const Machine *machine) {
    if (!machine->pc) {
        diag_error(diags, machine->span,
                   "`%s` cannot be hardware: none of its registers is the `program counter`",
                   machine->name);
        return NULL;
    }
    size_t errors = diags->errors;
    Builder *b = CLONE(arena, Builder, arena, diags, machine, CLONE(arena, Core, machine));
    reserve_names(b);
    PUSH(arena, b->core->stops, "halt");
    declare_signals(b, can_prefetch(b));
    if (b->core->prefetcher.bus)
        build_prefetcher(b);
    CoreState *reset = begin_routine(b, "reset", (Span){0});
    b->start = begin_routine(b, "start", (Span){0});
    b->stop = begin_routine(b, "stop", (Span){0});
    go_to(b, b->stop);
    build_reset(b, reset);
    build_step(b);
    if (diags->errors > errors)
        return NULL;
    tidy_core(b);
    return b->core;
}
