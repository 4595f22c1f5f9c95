// Makes the routine for what is at an address, and notes which cells it depends on.
#include "sim/core.h"
#include "sim/live_operand.h"

enum {
    SCRATCH_USES = 8, // instructions for which one scratch arena serves
    LOOKAHEAD = 3,    // instructions that take about as long as a load from far memory
};

static const IrFault bad_fetch = {"bad_address", "no instruction can be fetched from this address"};

static Arena *scratch_arena(DecodedCache *cache) {
    if (cache->scratch_uses++ % SCRATCH_USES == 0) {
        if (cache->scratch)
            arena_free(cache->scratch);
        cache->scratch = arena_child(cache->arena);
    }
    return cache->scratch;
}

// One instruction on its way into the cache.
typedef struct {
    Sim *sim;
    Decoded *decoded;
    bool finds_places;
    RoutineBuilder *builder;
} Decoding;

static void read_with_places(const Decoding *d, uint64_t address, Reading *reading) {
    read_instruction(d->sim, address, reading);
    if (d->finds_places)
        find_places(d->sim, reading);
}

static bool is_volatile_cell(const CodeCell *cell) {
    return cell->storage && is_volatile(cell->storage->marks[cell->index]);
}

static void add_check(Decoding *d, CellCheck check) {
    Details *details = decoded_details(d->sim, d->decoded);
    PUSH(d->sim->decoded.arena, details->checks, check);
    d->sim->decoded.size += 2 * sizeof check;
}

// Sees to it that the instruction is not run once its cells differ, but for `live_masks`.
static void depend_on(Decoding *d, const Reading *reading, const uint64_t *live_masks) {
    for (int i = 0; i < reading->premise_count; i++)
        add_check(d, reading->premises[i]);
    for (int i = 0; i < reading->extent; i++) {
        const CodeCell *cell = &reading->cells[i];
        if (cell->storage && !is_volatile_cell(cell)) {
            watch_cell(d->sim, d->decoded, cell);
            continue;
        }
        uint64_t mask =
            bit_mask(d->sim->machine->code->cells.bits) & ~(live_masks ? live_masks[i] : 0);
        if (mask)
            add_check(d, (CellCheck){*cell, mask});
    }
    d->sim->decoded.cells += (size_t)reading->extent;
    d->decoded->extent += (uint8_t)reading->extent;
    // Behind a view, the cell that is out of reach may be within reach the next time.
    d->decoded->is_stale |= reading->status == DECODE_TRUNCATED && d->sim->machine->fetch;
}

static bool is_rewritten(const Reading *reading, int field) {
    EACH (piece, reading->instruction.form->pieces)
        if (piece->field == field && is_volatile_cell(&reading->cells[piece->cell]))
            return true;
    return false;
}

static void add_fetches(Decoding *d, const Reading *reading, int count) {
    const IrFunction *fetch = d->sim->machine->fetch;
    for (int i = 0; fetch && i < count; i++) {
        const IrExpr *address = ir_const(d->builder->scratch, fetch->parameters.items[0]->bits,
                                         reading->cells[i].address);
        routine_add(d->builder, fetch, &address, true);
    }
}

static void fill_arguments(Decoding *d, const IrFunction *function, const uint64_t *values,
                           const IrExpr **arguments) {
    for (size_t i = 0; i < function->parameters.count; i++)
        if (!arguments[i])
            arguments[i] =
                ir_const(d->builder->scratch, function->parameters.items[i]->bits, values[i]);
}

static void add_function(Decoding *d, const IrFunction *function, const uint64_t *values,
                         const IrExpr **arguments) {
    fill_arguments(d, function, values, arguments);
    routine_add(d->builder, function, arguments, false);
}

static bool may_change_calls(const Sim *sim, const Form *form) {
    return sim->calls.depth && form->jumps;
}

static void add_event(Decoding *d, const Reading *reading, Event event) {
    uint64_t values[MAX_PARAMETERS] = {d->decoded->address, reading->next, reading->next};
    const IrExpr *arguments[MAX_PARAMETERS] = {0};
    Reading skipped;
    read_with_places(d, reading->next, &skipped);
    values[PARAMETER_AFTER_NEXT] = skipped.next;
    depend_on(d, reading, NULL);
    depend_on(d, &skipped, NULL);
    d->decoded->is_event = true;
    add_function(d, d->sim->machine->events[event], values, arguments);
}

static void add_failed_fetch(Decoding *d, const Reading *reading) {
    depend_on(d, reading, NULL);
    d->decoded->is_event = true;
    d->decoded->next = d->decoded->address;
    add_fetches(d, reading, reading->length + 1);
    routine_add_fault(d->builder, &bad_fetch,
                      ir_const(d->builder->scratch, d->sim->machine->pc_bits, reading->next));
}

static void add_missing_semantics(Decoding *d, const Reading *reading) {
    Arena *arena = d->sim->decoded.arena;
    const char *message = arena_printf(arena, "the description does not say what `%s` does",
                                       reading->instruction.form->mnemonic);
    depend_on(d, reading, NULL);
    routine_add_fault(d->builder, CLONE(arena, IrFault, "no_semantics", message), NULL);
}

static void add_instruction(Decoding *d, const Reading *reading) {
    const Form *form = reading->instruction.form;
    uint64_t values[MAX_PARAMETERS] = {0}, live_masks[MAX_FORM_CELLS] = {0};
    const IrExpr *arguments[MAX_PARAMETERS] = {0};
    Position at = {d->decoded->address, reading->next};
    instruction_arguments(&reading->instruction, at, values);
    if (form->skips) {
        Reading skipped;
        read_with_places(d, reading->next, &skipped);
        depend_on(d, &skipped, NULL);
        values[PARAMETER_AFTER_NEXT] = skipped.next;
    }
    for (int i = 0; i < (int)form->fields.count; i++)
        if (is_rewritten(reading, i))
            arguments[PARAMETER_FIELDS + i] =
                live_operand(d->builder->scratch, d->sim->machine, reading, i, live_masks);
    depend_on(d, reading, live_masks);
    d->builder->cycles = form->cycles;
    d->builder->keeps_branches = form->has_delay_slot;
    fill_arguments(d, form->semantics, values, arguments);
    if (may_change_calls(d->sim, form))
        calls_add_semantics(d->sim, d->builder, &reading->instruction, at, arguments);
    else
        routine_add(d->builder, form->semantics, arguments, false);
}

static void add_step_handler(Decoding *d, const Reading *reading) {
    uint64_t values[MAX_PARAMETERS] = {d->decoded->address, reading->next, reading->next};
    const IrFunction *handler = d->sim->machine->events[EVENT_STEP];
    if (d->sim->machine->ring_alarms)
        routine_add_alarms(d->builder, d->sim->machine);
    if (handler)
        add_function(d, handler, values, (const IrExpr *[MAX_PARAMETERS]){0});
}

static void add_reading(Decoding *d, const Reading *reading) {
    add_step_handler(d, reading);
    if (reading->status == DECODE_TRUNCATED && reading->obstacle == CELL_UNREADABLE) {
        add_failed_fetch(d, reading);
        return;
    }
    if (d->sim->fetcher.has_effects)
        add_fetches(d, reading, reading->length);
    if (reading->status == DECODE_TRUNCATED)
        add_event(d, reading, EVENT_END_OF_IMAGE);
    else if (reading->status != DECODED)
        add_event(d, reading,
                  reading->status == DECODE_ILLEGAL ? EVENT_ILLEGAL : EVENT_BAD_OPERAND);
    else if (!reading->instruction.form->semantics)
        add_missing_semantics(d, reading);
    else
        add_instruction(d, reading);
}

static void begin_routine(Decoding *d, RoutineBuilder *builder) {
    *builder = (RoutineBuilder){scratch_arena(&d->sim->decoded), &d->sim->state, d->sim->pc};
    d->builder = builder;
}

static Routine *finish_routine(Decoding *d) {
    Routine *routine = routine_finish(d->builder, d->sim->decoded.arena);
    d->sim->decoded.size += routine_bytes(routine);
    d->builder = NULL;
    return routine;
}

static bool has_volatile_cell(const Reading *reading) {
    for (int i = 0; i < reading->length; i++)
        if (is_volatile_cell(&reading->cells[i]))
            return true;
    return false;
}

// Specialises the semantics by all but the instruction's address. NULL if that is no use.
static const SharedRoutine *share(Decoding *d, const Reading *reading) {
    Sim *sim = d->sim;
    const Form *form = reading->instruction.form;
    if (reading->status != DECODED || !form->semantics || sim->fetcher.has_effects ||
        may_change_calls(sim, form) || !sharing_admits(&sim->decoded.sharing, reading))
        return NULL;
    RoutineBuilder builder;
    begin_routine(d, &builder);
    add_step_handler(d, reading);
    uint64_t values[MAX_PARAMETERS] = {0};
    const IrExpr *arguments[MAX_PARAMETERS] = {0};
    instruction_arguments(&reading->instruction, (Position){0}, values);
    fill_arguments(d, form->semantics, values, arguments);
    for (uint32_t open = parameters_of_place(form); open; open &= open - 1)
        arguments[__builtin_ctz(open)] = NULL;
    builder.cycles = form->cycles;
    builder.keeps_branches = form->has_delay_slot;
    routine_add(&builder, form->semantics, arguments, false);
    return sharing_add(&sim->decoded.sharing, reading, finish_routine(d), builder.first_parameter);
}

static Routine *use_shared(Decoding *d, const Reading *reading, const SharedRoutine *shared) {
    DecodedCache *cache = &d->sim->decoded;
    depend_on(d, reading, NULL);
    if (!shared->is_stencil)
        return shared->routine;
    cache->size += routine_bytes(shared->routine);
    return fill_stencil(cache->arena, &d->sim->state, shared, reading);
}

static Routine *make_routine(Decoding *d, const Reading *reading) {
    RoutineBuilder builder;
    begin_routine(d, &builder);
    add_reading(d, reading);
    return finish_routine(d);
}

// Decodes the cells, unless a shared routine tells enough about them. Gives that routine, or NULL.
static const SharedRoutine *recognize(Sim *sim, Reading *r) {
    const SharedRoutine *shared =
        sharing_find(&sim->decoded.sharing, &(Cells){64, .data = r->values}, 0, r->count);
    uint64_t address = r->cells[0].address;
    if (!shared ||
        (shared->is_stencil &&
         !form_matches(shared->form, r->values, position_at(sim->machine, address, shared->length),
                       &r->instruction))) {
        reading_decode(sim->machine, r);
        return NULL;
    }
    r->status = DECODED;
    r->length = r->extent = shared->length;
    r->next = r->cells[r->length].address;
    return shared;
}

// The usual case, in a fraction of the time: cells that lie at their address, and are known.
static bool recognize_plainly(Sim *sim, Decoded *decoded) {
    Sharing *sharing = &sim->decoded.sharing;
    uint64_t address = decoded->address;
    int count = sim->machine->longest_form;
    Storage *code = plain_storage(sim, address, (LOOKAHEAD + 1) * count);
    if (!code)
        return false;
    sharing_expect(sharing, &code->cells, address + LOOKAHEAD * (uint64_t)count, count);
    const SharedRoutine *shared = sharing_find(sharing, &code->cells, address, count);
    if (!shared || shared->is_stencil || !watch_run(sim, code->marks + address, shared->length))
        return false;
    decoded->routine = shared->routine;
    decoded->extent = shared->length;
    decoded->next = address + shared->length;
    return true;
}

void decode_into(Sim *sim, Decoded *decoded, bool is_crowded) {
    if (recognize_plainly(sim, decoded))
        return;
    Decoding d = {sim, decoded, sim->machine->fetch && !is_crowded};
    Reading reading;
    read_cells(sim, decoded->address, &reading);
    const SharedRoutine *shared = recognize(sim, &reading);
    if (d.finds_places)
        find_places(sim, &reading);
    decoded->next = reading.next;
    if (has_volatile_cell(&reading)) {
        reading_decode(sim->machine, &reading);
        shared = NULL;
    } else if (!shared) {
        shared = share(&d, &reading);
    }
    decoded->routine = shared ? use_shared(&d, &reading, shared) : make_routine(&d, &reading);
    if (reading.premise_count)
        decoded_details(sim, decoded)->has_premises = true;
}
