#include "sim/jit/jit.h"

#include "sim/interpret.h"
#include "sim/jit/code_cache.h"
#include "sim/jit/pins.h"

enum {
    DEFAULT_CACHE_BYTES = 32 << 20,
    WARM_RUNS = 40, // interpreting so often costs about as much as translating
    MAX_DEPTH = 4,  // of blocks that start within an instruction, one from another
};

typedef struct {
    int site; // where it starts
    Decoded **instructions;
    size_t instruction_count;
    const uint16_t *uses;
} Translation;

// A place that translated code jumps to. Its number is also that of its link.
typedef struct {
    Point point;
    int number;
    const Translation *translation; // that starts here, or NULL
    // Only a site between instructions is shared. Any other belongs to one exit.
    const Translation *source;
    int steps, depth;
    bool is_linked;
    int chill;
} Site;

struct Jit {
    Sim *sim;
    const Host *host;
    BlockOptions block_options;
    CodeCache cache;
    Linkage linkage;
    PinProfile profile;
    bool is_refused; // the host does not run our code

    Arena *arena; // of all that follows; NULL while nothing is translated
    VEC(Site *) sites;
    AddressMap sites_by_address;
    VEC(Translation *) translations;
    size_t translated_steps;
};

static const Host *this_host(void) {
#ifdef __x86_64__
    return &x64_host;
#else
    return NULL;
#endif
}

static uint64_t least_cycles(const Machine *machine) {
    uint64_t least = UINT64_MAX;
    EACH (form, machine->forms)
        least = MIN(least, (*form)->cycles);
    return least;
}

Jit *jit_new(Sim *sim, const SimOptions *options) {
    const Host *host = this_host();
    CodeCache cache;
    size_t capacity = options->code_cache_bytes ? options->code_cache_bytes : DEFAULT_CACHE_BYTES;
    if (!host || !code_cache_open(&cache, capacity))
        return NULL;
    sim->decoded.first_chill = options->translates_at_once ? 0 : WARM_RUNS;
    return CLONE(sim->arena, Jit, sim, host,
                 {least_cycles(sim->machine), options->translates_at_once}, cache,
                 {sim->machine, &sim->state, .links = cache.links, .jumps = cache.jumps},
                 pin_profile_new(sim->arena, sim->machine, host->pin_count));
}

void jit_free(Jit *jit) {
    if (jit->arena)
        arena_free(jit->arena);
    code_cache_close(&jit->cache);
}

static void cache_jump(Jit *jit, uint64_t address, const void *code) {
    jit->cache.jumps->addresses[address % JUMP_CACHE_SIZE] = address;
    jit->cache.jumps->code[address % JUMP_CACHE_SIZE] = code;
}

// No address is looked up in an entry that holds its complement.
static void uncache_jump(Jit *jit, uint64_t address) {
    jit->cache.jumps->addresses[address % JUMP_CACHE_SIZE] = ~address;
}

static void unlink_translation(Jit *jit, const Translation *translation) {
    Site *site = jit->sites.items[translation->site];
    site->translation = NULL;
    jit->cache.links[site->number] = jit->linkage.leave;
    if (!site->point.op) {
        uncache_jump(jit, site->point.address);
        translation->instructions[0]->starts_block = false;
    }
}

void jit_forget(Jit *jit) {
    if (!jit->arena)
        return;
    EACH (translation, jit->translations)
        unlink_translation(jit, *translation);
    arena_free(jit->arena);
    jit->cache.size = 0;
    *jit = (Jit){jit->sim,     jit->host,    jit->block_options, jit->cache,
                 jit->linkage, jit->profile, jit->is_refused};
}

static bool is_stale(const Translation *translation) {
    for (size_t i = 0; i < translation->instruction_count; i++)
        if (translation->instructions[i]->is_stale)
            return true;
    return false;
}

// Other blocks may jump straight to this one, so it becomes a detour.
static bool retire(Jit *jit, const Translation *translation) {
    const char *origin = jit->cache.links[translation->site];
    Writer code = writer_in_memory(jit->arena);
    jit->host->write_detour(&code, origin, &jit->linkage, translation->site);
    unlink_translation(jit, translation);
    return code_cache_put(&jit->cache, origin, &code);
}

static void drop_outdated(Jit *jit) {
    DecodedCache *decoded = &jit->sim->decoded;
    bool is_sound = !decoded->has_code_in_data;
    for (size_t i = decoded->has_stale_translation ? jit->translations.count : 0;
         is_sound && i--;) {
        Translation **translation = &jit->translations.items[i];
        if (is_stale(*translation)) {
            is_sound = retire(jit, *translation);
            *translation = jit->translations.items[--jit->translations.count];
        }
    }
    if (!is_sound)
        jit_forget(jit);
    decoded->has_code_in_data = decoded->has_stale_translation = false;
}

static bool start_afresh(Jit *jit, Arena *scratch) {
    jit->arena = arena_child(jit->sim->arena);
    jit->linkage.pins = pin_profile_choice(&jit->profile);
    Writer code = writer_in_memory(scratch);
    jit->host->write_gateway(&code, code_cache_end(&jit->cache), &jit->linkage);
    uncache_jump(jit, 0); // no other address matches a zeroed entry
    jit->is_refused = !code_cache_put(&jit->cache, code_cache_end(&jit->cache), &code);
    return !jit->is_refused;
}

static Site *add_site(Jit *jit, Site site) {
    site.number = (int)jit->sites.count;
    jit->cache.links[site.number] = jit->linkage.leave;
    PUSH(jit->arena, jit->sites, arena_copy(jit->arena, &site, sizeof site));
    return LAST(jit->sites);
}

static Site *find_site(const Jit *jit, uint64_t address) {
    return address_map_get(&jit->sites_by_address, address);
}

static Site *site_at(Jit *jit, uint64_t address) {
    Site *site = find_site(jit, address);
    if (!site) {
        site = add_site(jit, (Site){{address}, .is_linked = true});
        address_map_put(jit->arena, &jit->sites_by_address, address, site);
    }
    return site;
}

static void number_exits(Jit *jit, Block *block, const Translation *translation, int depth) {
    EACH (item, block->paths) {
        Path *path = *item;
        if (path->exit == EXIT_WITHIN && depth == MAX_DEPTH)
            path->exit = EXIT_TO_INTERPRETER;
        if (path->exit == EXIT_TO_ADDRESS || path->exit == EXIT_TO_START)
            path->site = site_at(jit, path->to.address)->number;
        else if (path->exit != EXIT_COMPUTED)
            path->site =
                add_site(jit, (Site){path->to, .source = translation, .steps = path->steps,
                                     .depth = depth + 1, .is_linked = path->exit == EXIT_WITHIN,
                                     .chill = jit->sim->decoded.first_chill})
                    ->number;
    }
}

static Translation *keep_translation(Jit *jit, const Block *block, const Site *site) {
    size_t count = block->instructions.count, register_count = jit->sim->machine->registers.count;
    return CLONE(jit->arena, Translation, site->number,
                 arena_copy(jit->arena, block->instructions.items, count * sizeof(Decoded *)),
                 count, arena_copy(jit->arena, block->uses, register_count * sizeof *block->uses));
}

static void link_translation(Jit *jit, Translation *translation, const void *code) {
    Site *site = jit->sites.items[translation->site];
    site->translation = translation;
    jit->cache.links[site->number] = code;
    PUSH(jit->arena, jit->translations, translation);
    jit->translated_steps += translation->instruction_count;
    // The others are to start blocks only if they get warm by some other way.
    for (size_t i = 0; i < translation->instruction_count; i++) {
        Decoded *decoded = translation->instructions[i];
        decoded->is_translated = true;
        if (!site->point.op)
            decoded->chill =
                decoded == translation->instructions[0] ? 0 : jit->sim->decoded.first_chill;
    }
    if (!site->point.op)
        translation->instructions[0]->starts_block = true;
}

static bool add_block(Jit *jit, Arena *scratch, Block *block, Site *site) {
    if (jit->sites.count + block->paths.count >= MAX_SITES)
        return false;
    Translation *translation = keep_translation(jit, block, site);
    number_exits(jit, block, translation, site->depth);
    block_schedule(scratch, jit->sim->machine, block);
    const char *origin = code_cache_end(&jit->cache);
    Writer code = writer_in_memory(scratch);
    jit->host->write_block(&code, origin, &jit->linkage, block);
    if (!code_cache_put(&jit->cache, origin, &code))
        return false;
    link_translation(jit, translation, origin);
    return true;
}

// Translates from `site`, or if that is NULL from the instruction `decoded`. If the
// cache is full it is emptied, and the code must get warm again.
static void translate(Jit *jit, Site *site, Decoded *decoded) {
    Arena *scratch = arena_child(jit->sim->arena);
    Point start = site ? site->point : (Point){decoded->address};
    Block *block = block_build(scratch, jit->sim, start, jit->block_options);
    if (!jit->arena)
        pin_profile_sample(&jit->profile, block->uses, block->instructions.count);
    if ((!jit->arena && !start_afresh(jit, scratch)) ||
        !add_block(jit, scratch, block, site ? site : site_at(jit, start.address))) {
        jit_forget(jit);
        decoded->chill = WARM_RUNS;
    }
    arena_free(scratch);
}

// Does what translated code left undone at the exit that it took.
static void follow_exit(Jit *jit, Site *site, uint64_t steps) {
    Sim *sim = jit->sim;
    const Point *point = &site->point;
    if (!site->source || steps != (uint64_t)site->steps)
        sim->history_count = 0;
    for (int i = MAX(site->steps - HISTORY_LENGTH, 0); i < site->steps; i++)
        remember_step(sim, site->source->instructions[i]->address);
    if (!point->op || point->is_pc_known)
        sim->state.slots[sim->pc] = point->op ? point->pc : point->address;
    if (!point->op) {
        if (!site->is_linked)
            interpret(sim, sim->steps + 1);
        return;
    }
    interpret_rest(sim, point->decoded, point->op);
    if (site->is_linked && !site->translation && sim->is_running && !point->decoded->is_stale &&
        site->chill-- <= 0)
        translate(jit, site, point->decoded);
}

static void run_code(Jit *jit, const void *code, uint64_t budget) {
    Sim *sim = jit->sim;
    Departure departure = ((EnterFunction *)jit->linkage.enter)(code, (int64_t)budget);
    uint64_t steps = budget - (uint64_t)departure.budget;
    sim->steps += steps;
    sim->cycles += steps * jit->block_options.base_cycles;
    if (departure.site == COMPUTED_SITE)
        sim->history_count = 0;
    else
        follow_exit(jit, jit->sites.items[departure.site], steps);
}

// The code for the instruction that is next, or NULL.
static const void *find_code(Jit *jit, uint64_t address) {
    const JumpCache *jumps = jit->cache.jumps;
    size_t entry = address % JUMP_CACHE_SIZE;
    if (!jit->arena)
        return NULL;
    if (jumps->addresses[entry] == address)
        return jumps->code[entry];
    const Site *site = find_site(jit, address);
    if (!site || !site->translation)
        return NULL;
    cache_jump(jit, address, jit->cache.links[site->number]);
    return jumps->code[entry];
}

static void review_pins(Jit *jit) {
    const Site *site = find_site(jit, jit->sim->state.slots[jit->sim->pc]);
    if (!site || !site->translation)
        return;
    pin_profile_sample(&jit->profile, site->translation->uses,
                       site->translation->instruction_count);
    if (pin_profile_calls_for_change(&jit->profile, &jit->linkage.pins, jit->translated_steps))
        jit_forget(jit);
}

static void translate_or_interpret(Jit *jit, uint64_t address, uint64_t until) {
    Decoded *decoded = decoded_at(jit->sim, address);
    if (!decoded->chill && (!is_translatable(decoded) || jit->is_refused))
        decoded->chill = INT32_MAX;
    if (decoded->chill)
        interpret_from(jit->sim, decoded, until, true);
    else
        translate(jit, NULL, decoded);
}

void jit_run(Jit *jit, uint64_t until, uint64_t limit) {
    Sim *sim = jit->sim;
    review_pins(jit);
    while (sim->is_running && sim->steps < until && !decoded_is_full(sim)) {
        // A block that starts with any budget may run to its end, and an instruction more.
        if (limit - sim->steps <= MAX_BLOCK_STEPS) {
            interpret(sim, limit);
            return;
        }
        drop_outdated(jit);
        uint64_t address = sim->state.slots[sim->pc];
        const void *code = find_code(jit, address);
        if (code)
            run_code(jit, code, MIN(until, limit - MAX_BLOCK_STEPS - 1) - sim->steps);
        else
            translate_or_interpret(jit, address, until);
    }
}
