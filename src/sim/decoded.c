#include "sim/core.h"
#include "sim/live_operand.h"
#include "sim/probe.h"

enum {
    MAX_CACHE_BYTES = 48 << 20,
    MAX_VARIANTS = 16, // at one address
    SCRATCH_USES = 8,  // instructions for which one scratch arena serves
};

_Static_assert(MAX_CACHE_BYTES / sizeof(uint64_t) < MAX_CONSTANTS, "constants count as cached");

static const IrFault bad_fetch = {"bad_address", "no instruction can be fetched from this address"};

static unsigned alignment_bits(const Machine *machine) {
    unsigned lengths = 0;
    EACH (form, machine->forms)
        lengths |= (unsigned)(*form)->length;
    return lengths ? (unsigned)__builtin_ctz(lengths) : 0;
}

void decoded_reset(Sim *sim) {
    DecodedCache *cache = &sim->decoded;
    if (cache->arena) {
        arena_free(cache->arena);
        sim->history_count = 0;
        sim->state.constant_count = cache->kept_constants;
    }
    *cache = (DecodedCache){.arena = arena_child(sim->arena),
                            .by_address.alignment_bits = alignment_bits(sim->machine),
                            .nothing.is_stale = true,
                            .kept_constants = sim->state.constant_count,
                            .first_chill = cache->first_chill};
    PUSH(cache->arena, cache->details, (Details){0});
}

bool decoded_is_full(const Sim *sim) {
    return sim->decoded.size + address_map_bytes(&sim->decoded.by_address) +
               address_map_bytes(&sim->decoded.watchers) +
               (size_t)sim->state.constant_count * sizeof(uint64_t) >
           MAX_CACHE_BYTES;
}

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
    RoutineBuilder builder;
    Checks checks;
    bool is_crowded; // the address has had so many premises that it is better fetched each time
} Decoding;

static void read_with_places(const Decoding *d, uint64_t address, Reading *reading) {
    read_instruction(d->sim, address, reading);
    if (d->sim->machine->fetch && !d->is_crowded)
        find_places(d->sim, reading);
}

static bool is_volatile_cell(const CodeCell *cell) {
    return cell->storage && is_volatile(cell->storage->marks[cell->index]);
}

// Sees to it that the instruction is not run once its cells differ, but for `live_masks`.
static void depend_on(Decoding *d, const Reading *reading, const uint64_t *live_masks) {
    for (int i = 0; i < reading->premise_count; i++)
        PUSH(d->sim->decoded.arena, d->checks, reading->premises[i]);
    for (int i = 0; i < reading->extent; i++) {
        const CodeCell *cell = &reading->cells[i];
        uint64_t mask = bit_mask(d->sim->machine->code->cells.bits);
        mask &= live_masks ? ~live_masks[i] : mask;
        if (cell->storage && !is_volatile_cell(cell))
            watch_cell(d->sim, d->decoded, cell);
        else if (mask)
            PUSH(d->sim->decoded.arena, d->checks, (CellCheck){*cell, mask});
    }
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
        const IrExpr *address = ir_const(d->builder.scratch, fetch->parameters.items[0]->bits,
                                         reading->cells[i].address);
        routine_add(&d->builder, fetch, &address, true);
    }
}

static void fill_arguments(Decoding *d, const IrFunction *function, const uint64_t *values,
                           const IrExpr **arguments) {
    for (size_t i = 0; i < function->parameters.count; i++)
        if (!arguments[i])
            arguments[i] =
                ir_const(d->builder.scratch, function->parameters.items[i]->bits, values[i]);
}

static void add_function(Decoding *d, const IrFunction *function, const uint64_t *values,
                         const IrExpr **arguments) {
    fill_arguments(d, function, values, arguments);
    routine_add(&d->builder, function, arguments, false);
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
    routine_add_fault(&d->builder, &bad_fetch,
                      ir_const(d->builder.scratch, d->sim->machine->pc_bits, reading->next));
}

static void add_missing_semantics(Decoding *d, const Reading *reading) {
    Arena *arena = d->sim->decoded.arena;
    const char *message = arena_printf(arena, "the description does not say what `%s` does",
                                       reading->instruction.form->mnemonic);
    depend_on(d, reading, NULL);
    routine_add_fault(&d->builder, CLONE(arena, IrFault, "no_semantics", message), NULL);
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
                live_operand(d->builder.scratch, d->sim->machine, reading, i, live_masks);
    depend_on(d, reading, live_masks);
    d->builder.cycles = form->cycles;
    d->builder.keeps_branches = form->has_delay_slot;
    fill_arguments(d, form->semantics, values, arguments);
    if (may_change_calls(d->sim, form))
        calls_add_semantics(d->sim, &d->builder, &reading->instruction, at, arguments);
    else
        routine_add(&d->builder, form->semantics, arguments, false);
}

static void add_step_handler(Decoding *d, const Reading *reading) {
    uint64_t values[MAX_PARAMETERS] = {d->decoded->address, reading->next, reading->next};
    const IrFunction *handler = d->sim->machine->events[EVENT_STEP];
    if (d->sim->machine->ring_alarms)
        routine_add_alarms(&d->builder, d->sim->machine);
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

static Routine **find_shared(const Decoding *d, const Reading *reading) {
    Sim *sim = d->sim;
    if (reading->status != DECODED || !reading->instruction.form->semantics ||
        sim->fetcher.has_effects || may_change_calls(sim, reading->instruction.form))
        return NULL;
    for (int i = 0; i < reading->length; i++)
        if (is_volatile_cell(&reading->cells[i]))
            return NULL;
    return shared_routine(sim->decoded.arena, &sim->decoded.sharing, sim->machine, reading);
}

static Routine *make_routine(Decoding *d, const Reading *reading) {
    DecodedCache *cache = &d->sim->decoded;
    Routine **shared = find_shared(d, reading);
    if (shared && *shared) {
        depend_on(d, reading, NULL);
        return *shared;
    }
    d->builder = (RoutineBuilder){scratch_arena(cache), &d->sim->state, d->sim->pc};
    add_reading(d, reading);
    Routine *routine = routine_finish(&d->builder, cache->arena);
    cache->size += routine_bytes(routine);
    if (shared && is_worth_sharing(routine))
        *shared = routine;
    return routine;
}

static bool has_many_variants(const DecodedCache *cache, const Decoded *latest) {
    int count = 0;
    for (int i = 0; latest && i < MAX_VARIANTS; latest = details_of(cache, latest)->variant, i++)
        count += !latest->is_stale && details_of(cache, latest)->has_premises;
    return count == MAX_VARIANTS;
}

Details *decoded_details(Sim *sim, Decoded *decoded) {
    DecodedCache *cache = &sim->decoded;
    if (!decoded->details) {
        decoded->details = (uint32_t)cache->details.count;
        PUSH(cache->arena, cache->details, (Details){0});
        cache->size += sizeof(Details);
    }
    return &cache->details.items[decoded->details];
}

void decoded_make_stale(Sim *sim, Decoded *decoded) {
    decoded->is_stale = true;
    decoded->is_plain = false;
    sim->decoded.has_stale_translation |= decoded->is_translated;
}

// `latest` is what was at the address before, or NULL.
static Decoded *decode(Sim *sim, uint64_t address, Decoded *latest) {
    DecodedCache *cache = &sim->decoded;
    Decoded *decoded = NEW(cache->arena, Decoded);
    *decoded = (Decoded){address, .followers = {&cache->nothing, &cache->nothing},
                         .chill = cache->first_chill};
    Decoding d = {sim, decoded, .is_crowded = has_many_variants(cache, latest)};
    Reading reading;
    read_with_places(&d, address, &reading);
    decoded->next = reading.next;
    decoded->routine = make_routine(&d, &reading);
    decoded->is_trap = sim->traps.code.count && sim_traps_code(sim, address);
    decoded->is_plain =
        !d.checks.count && !decoded->is_event && !decoded->is_trap && !decoded->is_stale;
    if (d.checks.count || latest)
        *decoded_details(sim, decoded) =
            (Details){d.checks, reading.premise_count > 0, .variant = latest};
    cache->size += sizeof *decoded + 2 * d.checks.capacity * sizeof(CellCheck);
    return decoded;
}

static bool passes_checks(Sim *sim, const Decoded *decoded) {
    Checks checks = details_of(&sim->decoded, decoded)->checks;
    EACH (check, checks) {
        CodeCell now = check->cell;
        if (check->reg)
            now.value = sim->state.slots[check->reg->var.index];
        else if (now.storage)
            now.value = cells_get(&now.storage->cells, now.index);
        else if (peek_cell(sim, &now) != CELL_READ)
            return false;
        if ((now.value ^ check->cell.value) & check->mask)
            return false;
    }
    return true;
}

bool decoded_is_current(Sim *sim, const Decoded *decoded) {
    return decoded->is_plain || (!decoded->is_stale && passes_checks(sim, decoded));
}

static Decoded *current_variant(Sim *sim, Decoded *decoded) {
    for (int i = 0; decoded && i < MAX_VARIANTS;
         decoded = details_of(&sim->decoded, decoded)->variant, i++)
        if (decoded_is_current(sim, decoded))
            return decoded;
    return NULL;
}

Decoded *decoded_find(Sim *sim, uint64_t address) {
    return current_variant(sim, address_map_get(&sim->decoded.by_address, address));
}

Decoded *decoded_at(Sim *sim, uint64_t address) {
    DecodedCache *cache = &sim->decoded;
    void **latest = address_map_place(cache->arena, &cache->by_address, address);
    Decoded *decoded = current_variant(sim, *latest);
    return decoded ? decoded : (*latest = decode(sim, address, *latest));
}

Decoded *decoded_after(Sim *sim, Decoded *before, uint64_t address) {
    Decoded **follower = &before->followers[address != before->next], *known = *follower;
    if (known->address == address && decoded_is_current(sim, known))
        return known;
    return decoded_is_full(sim) ? NULL : (*follower = decoded_at(sim, address));
}
