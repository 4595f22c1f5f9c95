// Fetching. Where the cell at an address depends on nothing but the address, a prefetcher reads
// whole instructions. Otherwise the states run the machine's `fetch`, cell by cell.
#include "hdl/cpu/builder.h"

const IrExpr *address_after(Builder *b, const IrExpr *address, const IrExpr *count) {
    const Machine *machine = b->machine;
    if (!machine->advance)
        return binary(b, IR_ADD, address, resized(b, count, address->bits, false));
    const IrExpr *steps[MAX_FORM_CELLS + 1] = {address};
    for (int i = 1; i <= machine->longest_form; i++)
        steps[i] = applied(b, LAST(machine->advance->body).value, &steps[i - 1]);
    return chosen(b, count, steps, (uint64_t)machine->longest_form + 1);
}

// Follows a `fetch` that only faults at some addresses, and drops high bits of the others.
typedef struct {
    Builder *builder;
    const IrExpr *address, *cell; // the latter stands for what is loaded
    const IrExpr **locals, **breaks;
    const IrExpr *faults;
    int index_bits;
    bool is_plain;
} Route;

static const IrExpr *follow_load(Route *route, const IrExpr *e, const IrExpr *subscript) {
    Builder *b = route->builder;
    int bits = subscript ? bits_needed(ir_upper_bound(subscript)) : 0;
    bool is_low_part =
        subscript && bits <= route->address->bits &&
        (subscript == resized(b, bits_of(b, route->address, 0, bits), subscript->bits, false) ||
         subscript == with_number(b, IR_AND, route->address, bit_mask(bits)));
    if (!is_low_part || e->array != &b->machine->code->cells ||
        (route->index_bits && route->index_bits != bits))
        return NULL;
    route->index_bits = bits;
    return route->cell;
}

// NULL if it depends on more than the address.
static const IrExpr *follow_expr(Route *route, const IrExpr *e) {
    if (e->op == IR_VAR)
        return e->var->storage == IR_PARAMETER ? route->address
               : e->var->storage == IR_LOCAL   ? route->locals[e->var->index]
                                               : NULL;
    if (e->op == IR_LOAD)
        return follow_load(route, e, follow_expr(route, e->operands[0]));
    const IrExpr *operands[3] = {0};
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        if (!(operands[i] = follow_expr(route, e->operands[i])) || operands[i] == route->cell)
            return NULL;
    return intern(route->builder, ir_rebuild(route->builder->arena, e, operands));
}

// Gives the condition under which control runs off the end.
static const IrExpr *follow(Route *route, const IrBody *body, const IrExpr *guard) {
    Builder *b = route->builder;
    const IrExpr *never = number(b, 1, 0);
    for (const IrStmt *s = body->items; route->is_plain && s < body->items + body->count; s++) {
        const IrExpr *value = s->value && s->kind != IR_FAULT ? follow_expr(route, s->value) : NULL;
        if (s->kind == IR_ASSIGN && value && s->var->storage == IR_LOCAL) {
            const IrExpr **local = &route->locals[s->var->index];
            route->is_plain = !*local || *local == value;
            *local = value;
        } else if (s->kind == IR_IF && value && value != route->cell) {
            const IrExpr *taken = follow(route, &s->body, binary(b, IR_AND, guard, value));
            guard = binary(b, IR_AND, guard, inverse(b, value));
            guard = binary(b, IR_OR, taken, follow(route, &s->otherwise, guard));
        } else if (s->kind == IR_BLOCK) {
            route->breaks[s->label] = never;
            guard = follow(route, &s->body, guard);
            guard = binary(b, IR_OR, guard, route->breaks[s->label]);
        } else if (s->kind == IR_BREAK || s->kind == IR_FAULT) {
            const IrExpr **sum = s->kind == IR_BREAK ? &route->breaks[s->label] : &route->faults;
            *sum = binary(b, IR_OR, *sum, guard);
            return never;
        } else {
            route->is_plain = s->kind == IR_RETURN && value == route->cell;
            return never;
        }
    }
    return guard;
}

static Route route_of(Builder *b, const IrExpr *address) {
    const IrFunction *fetch = b->machine->fetch;
    Route route = {b, address, new_temporary(b, b->machine->code->cells.bits)->value,
                   .faults = number(b, 1, 0), .is_plain = !b->machine->advance};
    if (!fetch) {
        route.index_bits = address->bits;
        return route;
    }
    route.locals = NEW_ARRAY(b->arena, const IrExpr *, fetch->locals.count);
    route.breaks = NEW_ARRAY(b->arena, const IrExpr *, fetch->label_count);
    follow(&route, &fetch->body, number(b, 1, 1));
    route.is_plain &= route.index_bits != 0;
    return route;
}

bool can_prefetch(Builder *b) {
    return route_of(b, new_temporary(b, b->machine->pc_bits)->value).is_plain;
}

// Whether the cell `offset` after `index` is within the memory, and within the program if that
// matters.
static const IrExpr *is_within(Builder *b, const IrExpr *index, int offset) {
    const Core *core = b->core;
    uint64_t count = b->machine->code->cells.count;
    if (b->machine->events[EVENT_END_OF_IMAGE]) {
        const IrExpr *end = core->image_end->value, *wide = resized(b, index, end->bits, false);
        const IrExpr *left = binary(b, IR_SUB, end, wide);
        const IrExpr *is_before =
            binary(b, IR_ULT, wide, resized(b, core->image_start->value, end->bits, false));
        const IrExpr *is_outside = binary(b, IR_OR, is_before, binary(b, IR_ULT, end, wide));
        return inverse(
            b, binary(b, IR_OR, is_outside, with_number(b, IR_ULE, left, (uint64_t)offset)));
    }
    if (count > bit_mask(index->bits))
        return number(b, 1, 1);
    return with_number(b, IR_ULT, index, count - MIN(count, (uint64_t)offset));
}

static const IrExpr *count_available(Builder *b, const IrExpr *address, int bits) {
    int longest = b->machine->longest_form, index_bits = route_of(b, address).index_bits;
    const IrExpr *index = bits_of(b, address, 0, index_bits);
    const IrExpr *count = number(b, bits, (uint64_t)longest);
    for (int i = longest; i--;) {
        const IrExpr *faults = route_of(b, with_number(b, IR_ADD, address, (uint64_t)i)).faults;
        const IrExpr *is_good = binary(b, IR_AND, inverse(b, faults), is_within(b, index, i));
        if (b->wraps_early)
            is_good = binary(b, IR_AND, is_good,
                             with_number(b, IR_ULE, index, bit_mask(index_bits) - (uint64_t)i));
        count = choice(b, is_good, count, number(b, bits, (uint64_t)i));
    }
    return count;
}

void build_prefetcher(Builder *b) {
    const Machine *machine = b->machine;
    Prefetcher *p = &b->core->prefetcher;
    int count_bits = bits_needed((uint64_t)machine->longest_form);
    const IrExpr *arriving[MAX_FORM_CELLS];
    for (int i = 0; i < machine->longest_form; i++) {
        int bits = machine->code->cells.bits;
        p->window[i] = add_signal(b, SIGNAL_RESULT, arena_printf(b->arena, "window%d", i), bits);
        p->arriving[i] = add_signal(b, SIGNAL_INPUT, arena_printf(b->arena, "arriving%d", i), bits);
        arriving[i] = p->arriving[i]->value;
    }
    p->address = add_signal(b, SIGNAL_RESULT, "arriving_from", machine->pc_bits);
    p->is_ready = add_signal(b, SIGNAL_INPUT, "window_is_ready", 1);
    p->take = add_signal(b, SIGNAL_STROBE, "takes_window", 1);
    p->jump = add_signal(b, SIGNAL_STROBE, "jumps", 1);
    p->index_bits = route_of(b, p->address->value).index_bits;
    b->wraps_early = machine->longest_form > 1 && p->index_bits < machine->code->address_bits;
    const IrExpr *values[] = {decode(b, arriving, p->address->value).length,
                              count_available(b, p->address->value, count_bits)};
    const IrExpr **homes[] = {&p->length, &p->available};
    static const char *const names[] = {"window_length", "window_available"};
    for (size_t i = 0; i < COUNT(values); i++) {
        *homes[i] = values[i];
        if (values[i]->op == IR_CONST)
            continue;
        const Signal *signal = add_signal(b, SIGNAL_RESULT, names[i], count_bits);
        PUSH(b->arena, p->measures, (Transfer){signal, values[i]});
        *homes[i] = signal->value;
    }
}

// Gives the threads in which the cell cannot be read.
static Threads fetch_cell(Builder *b, const IrExpr *address, const Signal *cell) {
    const Machine *machine = b->machine;
    if (machine->fetch)
        return run_function(b, machine->fetch, &address, cell, true);
    Threads failed = fork_on(b, is_within(b, address, 0));
    set(b, cell, read_array(b, &machine->code->cells, cell->var.bits, address));
    return failed;
}

void fetch_slowly(Builder *b, const IrExpr *address) {
    const Signal *at = new_temporary(b, address->bits), *count = b->available;
    const Signal *cell = new_temporary(b, b->machine->code->cells.bits);
    set(b, at, address);
    set_number(b, count, 0);
    CoreState *head = start_loop(b);
    Threads finished = fork_on(b, wants_more(b, b->cells, count->value));
    Threads failed = fetch_cell(b, at->value, cell);
    EACH (thread, b->threads)
        for (int i = 0; i < b->machine->longest_form; i++)
            set_in(b, thread, signal_of(b->cells[i]->var),
                   choice(b, with_number(b, IR_EQ, count->value, (uint64_t)i),
                          value_in(thread, cell->value), b->cells[i]));
    set(b, count, with_number(b, IR_ADD, count->value, 1));
    set(b, at, address_after(b, at->value, number(b, 1, 1)));
    go_to(b, head);
    b->threads = finished;
    join(b, failed);
}

void fetch_in_earnest(Builder *b, const IrExpr *count) {
    const Signal *at = new_temporary(b, b->machine->pc_bits), *left = new_temporary(b, count->bits);
    set(b, at, b->core->here->value);
    set(b, left, count);
    CoreState *head = start_loop(b);
    Threads finished = fork_on(b, with_number(b, IR_NE, left->value, 0));
    run_function(b, b->machine->fetch, &at->value, new_temporary(b, b->machine->code->cells.bits),
                 false);
    set(b, left, with_number(b, IR_SUB, left->value, 1));
    set(b, at, address_after(b, at->value, number(b, 1, 1)));
    go_to(b, head);
    b->threads = finished;
}
