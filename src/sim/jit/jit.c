#include "sim/jit/jit.h"

#include "sim/interpret.h"
#include "sim/jit/draft.h"
#include "sim/jit/pins.h"
#include "sim/jit/translations.h"

enum {
    DEFAULT_CACHE_BYTES = 32 << 20,
    // Translating takes a good part of the time if fewer steps have run for each translated one.
    // Past the first few, it is then done sooner and in haste, and again once the run has paid for
    // it.
    STEPS_THAT_PAY = 4096,
    FIRST_TRANSLATED_STEPS = 8192,
    LARGE_PROGRAM_CELLS = 1 << 17, // which gets no such start
    DRAFTED_PER_TRANSLATED = 4,    // steps that take the same time
    // In haste, how often code runs before it gets a draft, or if that cannot be, a block.
    DRAFT_RUNS = 12,
    NEIGHBOUR_RUNS = 3, // if a new draft leads to it
    HASTY_RUNS = 40,
    MAX_MISMATCHES = 1000,
    MAX_MISSES = 50, // of a guess, until it counts as wrong
};

struct Jit {
    Sim *sim;
    BlockOptions block_options;
    Translations translations;
    PinProfile profile;
    uint64_t translated_steps; // in the whole run
    uint64_t first_steps;      // that may be translated at leisure
    bool has_hasty_blocks, is_always_hasty;
    Draft *draft;             // NULL until there has been one
    VEC(uint64_t) neighbours; // addresses that new drafts lead to
};

static const Host *this_host(void) {
#ifdef __x86_64__
    return &x64_host;
#else
    return NULL;
#endif
}

// These are counted for each step once translated code is left, so not if it reads the clock.
static uint64_t least_cycles(const Machine *machine) {
    uint64_t least = machine->reads_clock ? 0 : UINT64_MAX;
    EACH (form, machine->forms)
        least = MIN(least, (*form)->cycles);
    return least;
}

static bool is_large(const Sim *sim) {
    size_t code = (size_t)sim->machine->code->cells.index;
    return code < sim->program->images.count &&
           image_size(&sim->program->images.items[code]) > LARGE_PROGRAM_CELLS;
}

Jit *jit_new(Sim *sim, const SimOptions *options) {
    const Host *host = this_host();
    CodeCache cache;
    size_t capacity = options->code_cache_bytes ? options->code_cache_bytes : DEFAULT_CACHE_BYTES;
    if (!host || !code_cache_open(&cache, sim->arena, capacity))
        return NULL;
    sim->decoded.first_chill = options->translates_at_once ? 0 : WARM_RUNS;
    Linkage linkage = {sim->machine, &sim->state, .jumps = cache.jumps,
                       MIN(sim->decoded.by_address.alignment_bits, 3)};
    BlockOptions block_options = {least_cycles(sim->machine), options->translates_at_once};
    for (Slot slot = 0; (size_t)slot < sim->machine->registers.count; slot++)
        if (is_flag_slot(sim->machine, slot))
            PUSH(sim->arena, block_options.flags, slot);
    return CLONE(sim->arena, Jit, sim, block_options,
                 {host, cache, linkage, arena_child(sim->arena)},
                 pin_profile_new(sim->arena, sim->machine, host->pin_count),
                 .first_steps = is_large(sim) ? 0 : FIRST_TRANSLATED_STEPS,
                 .is_always_hasty = options->is_always_hasty);
}

void jit_free(Jit *jit) {
    jit_forget(jit);
    arena_free(jit->translations.arena);
    code_cache_close(&jit->translations.cache);
}

void jit_forget(Jit *jit) {
    translations_end(&jit->translations);
}

static void choose_pace(Jit *jit) {
    uint64_t paid_for = jit->first_steps + jit->sim->steps / STEPS_THAT_PAY;
    bool is_hasty = jit->is_always_hasty || jit->translated_steps >= paid_for;
    jit->block_options.is_hasty = is_hasty;
    jit->has_hasty_blocks |= is_hasty;
    if (!jit->block_options.decodes_ahead)
        jit->sim->decoded.first_chill = is_hasty ? DRAFT_RUNS : WARM_RUNS;
}

// The code runs in the interpreter again first, which then knows its branches better.
static void review_haste(Jit *jit) {
    if (!jit->has_hasty_blocks || jit->sim->steps / STEPS_THAT_PAY <= 2 * jit->translated_steps)
        return;
    jit->has_hasty_blocks = false;
    choose_pace(jit);
    EACH (translation, jit->translations.list)
        (*translation)->instructions[0]->chill = WARM_RUNS;
    translations_end(&jit->translations);
}

// If the cache is full it is emptied, and the code must get warm again.
static bool install(Jit *jit, Arena *scratch, Block *block, Site *site) {
    Translations *t = &jit->translations;
    Decoded *first = block->instructions.items[0];
    if (!t->is_begun) {
        pin_profile_sample(&jit->profile, block->uses, block->instructions.count);
        translations_begin(t, pin_profile_choice(&jit->profile));
    }
    // The others are to start blocks only if they get warm by some other way.
    EACH (decoded, block->instructions)
        if (*decoded != first)
            (*decoded)->chill = jit->sim->decoded.first_chill;
    if (translations_add(t, scratch, block, site))
        return true;
    translations_end(t);
    jit->neighbours.count = 0;
    first->chill = WARM_RUNS;
    return false;
}

// Translates from `site`, or if that is NULL from the instruction `first`.
static void add_block(Jit *jit, Site *site, Decoded *first) {
    Sim *sim = jit->sim;
    Arena *scratch = arena_child(sim->arena);
    Point start = site ? site->point : (Point){first->address};
    choose_pace(jit);
    Block *block = block_build(scratch, sim, start, jit->block_options);
    block_schedule(scratch, sim->machine, block);
    jit->translated_steps += block->instructions.count;
    install(jit, scratch, block, site);
    arena_free(scratch);
}

static void add_draft(Jit *jit, Decoded *first) {
    Sim *sim = jit->sim;
    jit->draft = jit->draft ? jit->draft : draft_new(sim->arena, sim->machine);
    Block *block = draft_build(jit->draft, sim, first, &jit->block_options);
    first->needs_block = !block;
    first->chill = block || jit->block_options.decodes_ahead ? 0 : HASTY_RUNS - DRAFT_RUNS;
    if (!block || !install(jit, NULL, block, NULL))
        return;
    jit->translated_steps += block->instructions.count / DRAFTED_PER_TRANSLATED + 1;
    EACH (path, block->paths)
        if ((*path)->exit == EXIT_TO_ADDRESS)
            PUSH(sim->arena, jit->neighbours, (*path)->to.address);
}

// Code that runs together is drafted together, and so published in one go.
static void add_drafts(Jit *jit, Decoded *first) {
    add_draft(jit, first);
    while (jit->neighbours.count) {
        Decoded *next = decoded_find(jit->sim, jit->neighbours.items[--jit->neighbours.count]);
        if (next && !next->starts_block && !next->needs_block &&
            next->chill + NEIGHBOUR_RUNS <= jit->sim->decoded.first_chill &&
            !translations_find(&jit->translations, next->address))
            add_draft(jit, next);
    }
}

// Of a block that starts within an instruction, the past is that of the one exit which leads there.
static const Site *first_exit_within(const Translations *t, const Site *site) {
    while (site && site->source && !site->steps && t->sites.items[site->source->site]->point.op)
        site = t->sites.items[site->source->site];
    return site;
}

static void recall_history(Sim *sim, const Site *site, uint64_t steps) {
    int known = site ? site->steps : 0;
    if (steps != (uint64_t)known)
        sim->history_count = 0; // other steps ran, and left no record
    for (int i = MAX(known - HISTORY_LENGTH, 0); i < known; i++)
        remember_step(sim, site->source->instructions[i]);
}

// An instruction no longer has the cells that it was translated from. If it keeps
// being so, the block makes way for one with the new instruction.
static void note_mismatch(Sim *sim, Site *site) {
    if (++site->runs >= MAX_MISMATCHES)
        decoded_make_stale(sim, site->source->instructions[site->steps]);
}

// Does what translated code left undone at the exit that it took.
static void follow_exit(Jit *jit, Site *site) {
    Sim *sim = jit->sim;
    const Point *point = &site->point;
    if (!point->op) {
        sim->state.slots[sim->pc] = point->address;
        if (!site->is_linked) {
            note_mismatch(sim, site);
            interpret(sim, sim->steps + 1);
        }
        return;
    }
    if (site->is_wrong_guess && ++site->runs == MAX_MISSES) {
        decoded_details(sim, point->decoded)->wrong_guesses++;
        translations_drop(&jit->translations, site->source);
    }
    if (point->is_pc_known)
        sim->state.slots[sim->pc] = point->pc;
    interpret_rest(sim, point->decoded, point->op);
    if (site->is_linked && !site->translation && sim->is_running && !point->decoded->is_stale &&
        site->runs++ >= (jit->block_options.decodes_ahead ? 0 : WARM_RUNS))
        add_block(jit, site, point->decoded);
}

static void run_code(Jit *jit, const void *code, uint64_t budget) {
    Sim *sim = jit->sim;
    const Translations *t = &jit->translations;
    Departure departure = ((EnterFunction *)t->linkage.enter)(code, (int64_t)budget);
    Site *site = departure.site == COMPUTED_SITE ? NULL : t->sites.items[departure.site];
    uint64_t steps = budget - (uint64_t)departure.budget;
    sim->steps += steps;
    *sim->cycles += steps * jit->block_options.base_cycles;
    recall_history(sim, first_exit_within(t, site), steps);
    if (site)
        follow_exit(jit, site);
}

static void review_pins(Jit *jit) {
    Translations *t = &jit->translations;
    const Translation *running = translations_find(t, jit->sim->state.slots[jit->sim->pc]);
    if (!running)
        return;
    pin_profile_sample(&jit->profile, running->uses, running->instruction_count);
    if (pin_profile_calls_for_change(&jit->profile, &t->linkage.pins, t->instruction_count))
        translations_end(t);
}

static void drop_outdated(Jit *jit) {
    DecodedCache *decoded = &jit->sim->decoded;
    if (decoded->has_code_in_data)
        translations_end(&jit->translations);
    if (decoded->has_stale_translation)
        translations_drop_stale(&jit->translations);
    decoded->has_code_in_data = decoded->has_stale_translation = false;
}

static void translate_or_interpret(Jit *jit, uint64_t address, uint64_t until) {
    Decoded *decoded = decoded_at(jit->sim, address);
    if (!decoded->chill && !is_translatable(jit->sim, decoded))
        decoded->chill = INT16_MAX;
    if (decoded->chill) {
        decoded->chill--;
        interpret_from(jit->sim, decoded, until);
        return;
    }
    choose_pace(jit);
    if (jit->block_options.is_hasty && !decoded->needs_block)
        add_drafts(jit, decoded);
    else
        add_block(jit, NULL, decoded);
}

void jit_run(Jit *jit, uint64_t until, uint64_t limit) {
    Sim *sim = jit->sim;
    if (limit - sim->steps > MAX_BLOCK_STEPS)
        translations_leave_parent(&jit->translations);
    review_haste(jit);
    review_pins(jit);
    while (sim->is_running && !sim->suspension.decoded && sim->steps < until &&
           !decoded_is_full(sim)) {
        // A block that starts with any budget may run to its end, and an instruction more.
        if (limit - sim->steps <= MAX_BLOCK_STEPS) {
            interpret(sim, limit);
            continue;
        }
        drop_outdated(jit);
        translations_publish(&jit->translations);
        uint64_t address = sim->state.slots[sim->pc];
        const void *code = translations_find_code(&jit->translations, address);
        if (code)
            run_code(jit, code, MIN(until, limit - MAX_BLOCK_STEPS - 1) - sim->steps);
        else
            translate_or_interpret(jit, address, until);
    }
}
