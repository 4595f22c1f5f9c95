#include "sim/jit/translations.h"

enum {
    MAX_DEPTH = 4, // bounds the tree of blocks for an instruction with many branches
    MAX_SITES = 1 << 20,
};

// No address is looked up in an entry that holds its complement.
static void uncache_jump(Translations *t, uint64_t address) {
    t->cache.jumps->addresses[jump_entry(address, t->linkage.alignment_bits)] = ~address;
}

static Writer *empty_writer(Translations *t) {
    t->code.buffer.count = 0;
    return &t->code;
}

static void set_pins(Translations *t, Pins pins) {
    size_t count = t->linkage.machine->registers.count;
    t->linkage.pins = pins;
    t->linkage.host_registers = memset(arena_alloc(t->arena, count), NO_REGISTER, count);
    for (int i = 0; i < pins.count; i++)
        t->linkage.host_registers[pins.slots[i]] = (int8_t)t->host->pin_registers[i];
}

void translations_begin(Translations *t, Pins pins) {
    t->is_begun = true;
    t->code = writer_in_memory(t->arena);
    set_pins(t, pins);
    t->sites_by_address.alignment_bits = t->linkage.alignment_bits;
    uncache_jump(t, 0); // no other address matches a zeroed entry
    t->host->write_gateway(&t->code, t->cache.code, &t->linkage);
    code_cache_put(&t->cache, t->cache.code, &t->code);
}

static void unlink_translation(Translations *t, const Translation *translation) {
    Site *site = t->sites.items[translation->site];
    site->translation = NULL;
    if (!site->point.op) {
        uncache_jump(t, site->point.address);
        translation->instructions[0]->starts_block = false;
    }
}

void translations_end(Translations *t) {
    EACH (translation, t->list)
        unlink_translation(t, *translation);
    arena_reset(t->arena);
    code_cache_clear(&t->cache);
    *t = (Translations){t->host, t->cache, t->linkage, t->arena};
}

static Site *add_site(Translations *t, Site site) {
    site.number = (int)t->sites.count;
    PUSH(t->arena, t->sites, arena_copy(t->arena, &site, sizeof site));
    return LAST(t->sites);
}

static Site *site_at(Translations *t, uint64_t address) {
    void **site = address_map_place(t->arena, &t->sites_by_address, address);
    if (!*site)
        *site = add_site(t, (Site){{address}, .is_linked = true});
    return *site;
}

static void number_exit(Translations *t, Path *path, const Translation *source, int depth) {
    if (path->exit == EXIT_WITHIN && depth == MAX_DEPTH)
        path->exit = EXIT_TO_INTERPRETER;
    Site own = {path->to,
                .is_linked = path->exit == EXIT_WITHIN,
                .is_wrong_guess = path->is_wrong_guess,
                .source = source,
                .steps = path->steps,
                .depth = depth + 1};
    if (path->exit == EXIT_TO_ADDRESS || path->exit == EXIT_TO_START)
        path->site = site_at(t, path->to.address)->number;
    else if (path->exit != EXIT_COMPUTED)
        path->site = add_site(t, own)->number;
}

static Translation *describe(Translations *t, const Block *block, const Site *site) {
    size_t count = block->instructions.count, register_count = t->linkage.machine->registers.count;
    return CLONE(t->arena, Translation, site->number, code_cache_end(&t->cache),
                 arena_copy(t->arena, block->instructions.items, count * sizeof(Decoded *)), count,
                 arena_copy(t->arena, block->uses, register_count * sizeof *block->uses));
}

static bool is_dropped(const Translations *t, const Translation *translation) {
    return t->sites.items[translation->site]->translation != translation;
}

static void aim_link(Translations *t, const Link *link, const Site *site) {
    t->host->write_link(empty_writer(t), link->code,
                        site->translation ? site->translation->code : NULL);
    code_cache_put(&t->cache, link->code, &t->code);
}

static void aim_links(Translations *t, Site *site) {
    for (Link **link = &site->links; *link;) {
        if (is_dropped(t, (*link)->source)) {
            *link = (*link)->next;
        } else {
            aim_link(t, *link, site);
            link = &(*link)->next;
        }
    }
}

static void add_link(Translations *t, const Translation *source, const Path *path) {
    Site *site = t->sites.items[path->site];
    site->links = CLONE(t->arena, Link, path->link, source, site->links);
    if (site->translation)
        aim_link(t, site->links, site);
}

static void link_translation(Translations *t, Translation *translation, const Block *block) {
    Site *site = t->sites.items[translation->site];
    site->translation = translation;
    aim_links(t, site);
    EACH (path, block->paths)
        if ((*path)->link)
            add_link(t, translation, *path);
    PUSH(t->arena, t->list, translation);
    t->instruction_count += translation->instruction_count;
    for (size_t i = 0; i < translation->instruction_count; i++)
        translation->instructions[i]->is_translated = true;
    if (!site->point.op)
        translation->instructions[0]->starts_block = true;
}

bool translations_add(Translations *t, Arena *scratch, Block *block, Site *site) {
    if (t->sites.count + block->paths.count >= MAX_SITES)
        return false;
    if (!site)
        site = site_at(t, block->instructions.items[0]->address);
    Translation *translation = describe(t, block, site);
    EACH (path, block->paths)
        number_exit(t, *path, translation, site->depth);
    const char *origin = translation->code;
    if (block->draft)
        t->host->write_draft(empty_writer(t), origin, &t->linkage, block->draft);
    else
        t->host->write_block(empty_writer(t), scratch, origin, &t->linkage, block);
    if (!code_cache_put(&t->cache, origin, &t->code))
        return false;
    link_translation(t, translation, block);
    return true;
}

static bool is_stale(const Translation *translation) {
    for (size_t i = 0; i < translation->instruction_count; i++)
        if (translation->instructions[i]->is_stale)
            return true;
    return false;
}

void translations_drop(Translations *t, const Translation *translation) {
    if (is_dropped(t, translation))
        return;
    unlink_translation(t, translation);
    aim_links(t, t->sites.items[translation->site]);
}

void translations_drop_stale(Translations *t) {
    for (size_t i = t->list.count; i--;) {
        const Translation *translation = t->list.items[i];
        if (!is_stale(translation))
            continue;
        t->list.items[i] = t->list.items[--t->list.count];
        translations_drop(t, translation);
    }
}

void translations_publish(Translations *t) {
    if (!t->cache.edits.count || code_cache_publish(&t->cache))
        return;
    EACH (translation, t->list) // so that the run goes on, if the host keeps refusing
        (*translation)->instructions[0]->chill = INT16_MAX;
    translations_end(t);
}

void translations_leave_parent(Translations *t) {
    if (!code_cache_is_inherited(&t->cache))
        return;
    translations_end(t);
    code_cache_renew(&t->cache);
}

const Translation *translations_find(const Translations *t, uint64_t address) {
    const Site *site = address_map_get(&t->sites_by_address, address);
    return site ? site->translation : NULL;
}

// It also fills the cache through which translated code makes computed jumps.
const void *translations_find_code(Translations *t, uint64_t address) {
    JumpCache *jumps = t->cache.jumps;
    size_t entry = jump_entry(address, t->linkage.alignment_bits);
    if (!t->list.count)
        return NULL;
    if (jumps->addresses[entry] != address) {
        const Translation *translation = translations_find(t, address);
        if (!translation)
            return NULL;
        jumps->addresses[entry] = address;
        jumps->code[entry] = translation->code;
    }
    return jumps->code[entry];
}
