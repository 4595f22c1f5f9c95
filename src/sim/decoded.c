#include "sim/core.h"
#include "sim/live_operand.h"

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
                            .kept_constants = sim->state.constant_count,
                            .first_chill = cache->first_chill};
}

bool decoded_is_full(const Sim *sim) {
    return sim->decoded.size + address_map_bytes(&sim->decoded.by_address) +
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
    Arena *scratch;
    Decoded *decoded;
    RoutineBuilder builder;
    VEC(CellCheck) checks;
    Watcher watcher;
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

static void watch(Decoding *d, const CodeCell *cell) {
    uint8_t *mark = &cell->storage->marks[cell->index];
    d->sim->decoded.has_code_in_data |= (*mark & MARK_DATA) != 0;
    *mark = (*mark & ~MARK_DATA) | MARK_CODE;
    d->watcher.first = d->watcher.first ? MIN(d->watcher.first, mark) : mark;
    d->watcher.last = d->watcher.last ? MAX(d->watcher.last, mark) : mark;
}

// Sees to it that the instruction is not run once its cells differ, but for `live_masks`.
static void depend_on(Decoding *d, const Reading *reading, const uint64_t *live_masks) {
    for (int i = 0; i < reading->premise_count; i++)
        PUSH(d->scratch, d->checks, reading->premises[i]);
    for (int i = 0; i < reading->extent; i++) {
        const CodeCell *cell = &reading->cells[i];
        uint64_t mask = bit_mask(d->sim->machine->code->cells.bits);
        mask &= live_masks ? ~live_masks[i] : mask;
        if (cell->storage && !is_volatile_cell(cell))
            watch(d, cell);
        else if (mask)
            PUSH(d->scratch, d->checks, (CellCheck){*cell, mask});
    }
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
        const IrExpr *address =
            ir_const(d->scratch, fetch->parameters.items[0]->bits, reading->cells[i].address);
        routine_add(&d->builder, fetch, &address, true);
    }
}

static void add_function(Decoding *d, const IrFunction *function, const uint64_t *values,
                         const IrExpr **arguments) {
    for (size_t i = 0; i < function->parameters.count; i++)
        if (!arguments[i])
            arguments[i] = ir_const(d->scratch, function->parameters.items[i]->bits, values[i]);
    routine_add(&d->builder, function, arguments, false);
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
                      ir_const(d->scratch, d->sim->machine->pc_bits, reading->next));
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
    instruction_arguments(&reading->instruction, (Position){d->decoded->address, reading->next},
                          values);
    if (form->skips) {
        Reading skipped;
        read_with_places(d, reading->next, &skipped);
        depend_on(d, &skipped, NULL);
        values[PARAMETER_AFTER_NEXT] = skipped.next;
    }
    for (int i = 0; i < (int)form->fields.count; i++)
        if (is_rewritten(reading, i))
            arguments[PARAMETER_FIELDS + i] =
                live_operand(d->scratch, d->sim->machine, reading, i, live_masks);
    depend_on(d, reading, live_masks);
    d->decoded->cycles = form->cycles;
    d->builder.keeps_branches = form->has_delay_slot;
    add_function(d, form->semantics, values, arguments);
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

static Routine *find_shared(const Decoding *d, const Reading *reading) {
    Sim *sim = d->sim;
    if (reading->status != DECODED || !reading->instruction.form->semantics ||
        sim->fetcher.has_effects)
        return NULL;
    for (int i = 0; i < reading->length; i++)
        if (is_volatile_cell(&reading->cells[i]))
            return NULL;
    return shared_routine(sim->decoded.arena, &sim->decoded.sharing, sim->machine, reading);
}

static Routine make_routine(Decoding *d, const Reading *reading) {
    DecodedCache *cache = &d->sim->decoded;
    Routine *shared = find_shared(d, reading);
    if (shared && shared->ops) {
        depend_on(d, reading, NULL);
        d->decoded->cycles = reading->instruction.form->cycles;
        return *shared;
    }
    add_reading(d, reading);
    Routine routine = routine_finish(&d->builder, cache->arena);
    cache->size += (size_t)routine.op_count * sizeof(Op);
    if (shared && is_worth_sharing(&routine))
        *shared = routine;
    return routine;
}

static bool has_many_variants(const Decoded *latest) {
    int count = 0;
    for (int i = 0; latest && i < MAX_VARIANTS; latest = latest->variant, i++)
        count += !latest->is_stale && latest->has_premises;
    return count == MAX_VARIANTS;
}

static Decoded *decode(Sim *sim, uint64_t address) {
    DecodedCache *cache = &sim->decoded;
    Arena *scratch = scratch_arena(cache);
    Decoded *decoded = CLONE(cache->arena, Decoded, address, .chill = cache->first_chill);
    Decoding d = {sim,
                  scratch,
                  decoded,
                  {scratch, &sim->state, sim->pc},
                  .watcher.decoded = decoded,
                  .is_crowded = has_many_variants(address_map_get(&cache->by_address, address))};
    Reading reading;
    read_with_places(&d, address, &reading);
    decoded->next = reading.next;
    decoded->has_premises = reading.premise_count > 0;
    decoded->routine = make_routine(&d, &reading);
    size_t checks_size = d.checks.count * sizeof(CellCheck);
    decoded->check_count = (uint8_t)d.checks.count;
    if (checks_size)
        decoded->checks = arena_copy(cache->arena, d.checks.items, checks_size);
    if (d.watcher.first)
        PUSH(cache->arena, cache->watchers, d.watcher);
    cache->size += sizeof *decoded + checks_size + 2 * sizeof(Watcher);
    return decoded;
}

static bool passes_checks(Sim *sim, const Decoded *decoded) {
    for (int i = 0; i < decoded->check_count; i++) {
        const CellCheck *check = &decoded->checks[i];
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
    return !decoded->is_stale && passes_checks(sim, decoded);
}

Decoded *decoded_find(Sim *sim, uint64_t address) {
    Decoded *decoded = address_map_get(&sim->decoded.by_address, address);
    for (int i = 0; decoded && i < MAX_VARIANTS; decoded = decoded->variant, i++)
        if (decoded_is_current(sim, decoded))
            return decoded;
    return NULL;
}

Decoded *decoded_at(Sim *sim, uint64_t address) {
    DecodedCache *cache = &sim->decoded;
    Decoded *decoded = decoded_find(sim, address);
    if (decoded)
        return decoded;
    decoded = decode(sim, address);
    decoded->variant = address_map_put(cache->arena, &cache->by_address, address, decoded);
    return decoded;
}

Decoded *decoded_after(Sim *sim, Decoded *before, uint64_t address) {
    Decoded **follower = &before->followers[address != before->next], *known = *follower;
    if (known && known->address == address && decoded_is_current(sim, known))
        return known;
    return *follower = decoded_is_full(sim) ? NULL : decoded_at(sim, address);
}

// A cell comes here at most VOLATILE_REWRITES times, so a plain search will do.
static void forget_code_at(DecodedCache *cache, const uint8_t *mark) {
    for (size_t i = cache->watchers.count; i--;) {
        Watcher *watcher = &cache->watchers.items[i];
        if (watcher->first <= mark && mark <= watcher->last) {
            watcher->decoded->is_stale = true;
            cache->has_stale_translation |= watcher->decoded->is_translated;
            *watcher = cache->watchers.items[--cache->watchers.count];
        }
    }
}

void note_marked_store(Sim *sim, Storage *storage, uint64_t index) {
    uint8_t *mark = &storage->marks[index];
    if (*mark & MARK_MIRRORED)
        cells_set(&storage->cells, storage->cells.count + index, cells_get(&storage->cells, index));
    if (*mark & MARK_CODE) {
        *mark = (*mark & ~MARK_CODE) + 1;
        forget_code_at(&sim->decoded, mark);
    }
}
