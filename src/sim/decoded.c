#include "sim/core.h"
#include "sim/probe.h"

enum {
    FIRST_CACHE_BYTES = 3 << 20,
    MAX_CACHE_BYTES = 48 << 20,
    MAX_VARIANTS = 16, // at one address
};

_Static_assert(MAX_CACHE_BYTES / sizeof(uint64_t) < MAX_CONSTANTS, "constants count as cached");

static unsigned alignment_bits(const Machine *machine) {
    unsigned lengths = 0;
    EACH (form, machine->forms)
        lengths |= (unsigned)(*form)->length;
    return lengths ? (unsigned)__builtin_ctz(lengths) : 0;
}

void decoded_reset(Sim *sim) {
    DecodedCache *cache = &sim->decoded;
    if (cache->arena) {
        arena_reset(cache->arena);
        sim->history_count = 0;
        sim->state.constant_count = cache->kept_constants;
    }
    *cache = (DecodedCache){.arena = cache->arena ? cache->arena : arena_child(sim->arena),
                            .by_address.alignment_bits = alignment_bits(sim->machine),
                            .nothing.is_stale = true,
                            .kept_constants = sim->state.constant_count,
                            .capacity = MAX(cache->capacity, FIRST_CACHE_BYTES),
                            .first_chill = cache->first_chill};
    cache->sharing = (Sharing){cache->arena, sim->machine};
    PUSH(cache->arena, cache->details, (Details){0});
}

bool decoded_is_full(const Sim *sim) {
    return sim->decoded.size + address_map_bytes(&sim->decoded.by_address) +
               address_map_bytes(&sim->decoded.watchers) +
               (size_t)sim->state.constant_count * sizeof(uint64_t) >
           sim->decoded.capacity;
}

// Much of a large program may run only for a while. It is cheaper to use that memory again than to
// take more, until code that has been dropped is seen to come back.
bool decoded_enlarge(Sim *sim) {
    DecodedCache *cache = &sim->decoded;
    if (cache->capacity == MAX_CACHE_BYTES || cache->new_cells > cache->cells / 8 * 7)
        return false;
    cache->capacity = MIN(2 * cache->capacity, MAX_CACHE_BYTES);
    return true;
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
    decode_into(sim, decoded, has_many_variants(cache, latest));
    decoded->is_trap = sim->traps.code.count && sim_traps_code(sim, address);
    decoded->is_plain =
        !decoded->details && !decoded->is_event && !decoded->is_trap && !decoded->is_stale;
    if (latest)
        decoded_details(sim, decoded)->variant = latest;
    cache->size += sizeof *decoded;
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
