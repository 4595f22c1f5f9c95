#include "vm/translate/flow.h"

#include "vm/runtime.h"

enum { RTS = 0x60, MOST_PREDICTIONS = 12, LONGEST_HOST_INSTRUCTION = 3 };

static const uint8_t *flat_bytes(Arena *arena, const Image *image) {
    uint8_t *bytes = arena_alloc(arena, MEMORY_BYTES + 2);
    EACH (segment, image->segments)
        if (segment_end(segment) <= MEMORY_BYTES)
            memcpy(bytes + segment->address, segment->cells.data, segment->cells.count);
    return bytes;
}

static void find_sites(Arena *arena, Flow *flow, const Program *program, const uint8_t *bytes) {
    EACH (line, program->lines) {
        uint64_t end = MIN(line->address + line->count, MEMORY_BYTES);
        for (uint32_t at = (uint32_t)line->address;
             line->is_bytecode && !line->bank_shift && at < end;) {
            Site *site = read_site(arena, flow->abi, bytes, at);
            if (!site)
                break;
            site->span = line->span;
            for (int i = 0; i < site->form->length; i++)
                flow->at[at++] = site;
        }
    }
    for (uint32_t address = 0; address < MEMORY_BYTES; address++)
        if (site_at(flow, address)) {
            flow->at[address]->index = flow->sites.count;
            PUSH(arena, flow->sites, flow->at[address]);
        }
}

static void name_sites(Arena *arena, const Flow *flow, const Program *program) {
    EACH (symbol, program->symbols) {
        Site *site = symbol->memory != NO_MEMORY && symbol->value < MEMORY_BYTES
                         ? site_at(flow, (uint32_t)symbol->value)
                         : NULL;
        if (site && is_plain_name(symbol->name))
            site->owner = text_join(arena, "native_", symbol->name);
    }
    const char *latest = "native";
    EACH (site, flow->sites)
        latest = (*site)->owner = (*site)->owner ? (*site)->owner : latest;
}

static Site *reach(Flow *flow, const Site *from, uint32_t address) {
    Site *site = site_at(flow, address);
    if (site)
        site->is_reached = true;
    else if (!flow->escape)
        flow->escape = from;
    return site;
}

static void connect_site(Flow *flow, Site *site) {
    EACH (address, site->targets) {
        Site *target = reach(flow, site, *address);
        if (target) {
            target->is_leader = true;
            target->is_entered |= site->is_call || *address <= site->address;
        }
    }
    if (site->goes_on && !site->is_opaque)
        reach(flow, site, site->next);
    Site *next = site_at(flow, site->next);
    if (next && site->is_call)
        next->is_entered = true;
    if (next && (!site->goes_on || !site->is_translatable))
        next->is_leader = true;
}

// Any two bytes may be an address: in an operand, in a table, or in 6502 code.
static void find_addresses(const Flow *flow, const Program *program, const uint8_t *bytes) {
    EACH (line, program->lines) {
        uint64_t end = MIN(line->address + line->count, MEMORY_BYTES);
        for (uint64_t at = line->address; at + 1 < end; at++) {
            uint32_t address = bytes[at] + PAGE * bytes[at + 1];
            Site *named = flow->at[address];
            if (!named || (flow->at[at] && (flow->at[at]->targets.count || at + 2 < end)))
                continue;
            named->is_landing |= named->address == address;
            named->is_data |= named->address != address && !line->is_bytecode &&
                              line->count == LONGEST_HOST_INSTRUCTION && at > line->address;
        }
    }
}

// Whether its source names a label of bytecode, and not just a number that may equal an address.
static bool names_bytecode(Arena *arena, const Flow *flow, const Program *program, Text source) {
    Map words = {0};
    collect_words(arena, source, &words);
    EACH (symbol, program->symbols)
        if (symbol->memory != NO_MEMORY && symbol->value < MEMORY_BYTES &&
            flow->at[symbol->value] && map_get(&words, text_of(symbol->name)))
            return true;
    return false;
}

// The address of bytecode in a register is a pointer to data, unless a computed jump may be its
// use. The pointer is taken to reach as far as the next label.
static void find_pointers(Arena *arena, const Flow *flow, const Program *program,
                          const Sources *sources) {
    bool has_computed_jump = false;
    EACH (site, flow->sites)
        has_computed_jump |= (*site)->is_computed && !(*site)->is_return;
    EACH (site, flow->sites)
        EACH (s, (*site)->body) {
            if (s->kind != IR_STORE || s->value->op != IR_CONST || (*site)->is_call)
                continue;
            uint32_t address = (uint32_t)(s->value->value % MEMORY_BYTES);
            Site *named = s->value->bits > 8 ? flow->at[address] : NULL;
            if (!named || (has_computed_jump && named->address == address) ||
                !names_bytecode(arena, flow, program, sources_text(sources, (*site)->span)))
                continue;
            for (const char *owner = named->owner; named && named->owner == owner;
                 named = site_at(flow, named->next))
                named->is_data = true;
        }
}

static void add_unseen(Arena *arena, Sites *found, bool *is_seen, Site *site) {
    if (site && !is_seen[site->index]) {
        is_seen[site->index] = true;
        PUSH(arena, *found, site);
    }
}

Sites function_at(Arena *arena, const Flow *flow, Site *start) {
    bool *is_seen = NEW_ARRAY(arena, bool, flow->sites.count);
    Sites found = {0};
    add_unseen(arena, &found, is_seen, start);
    for (size_t i = 0; i < found.count; i++) {
        const Site *site = found.items[i];
        if (site->goes_on || site->is_call)
            add_unseen(arena, &found, is_seen, site_at(flow, site->next));
        for (size_t j = 0; j < site->targets.count && !site->is_call; j++)
            add_unseen(arena, &found, is_seen, site_at(flow, site->targets.items[j]));
    }
    return found;
}

// An `rts` of the outermost code ends the program, unless that code is also called.
static void find_ends_and_returns(Arena *arena, const Flow *flow, const uint8_t *bytes) {
    Sites outermost = function_at(arena, flow, site_at(flow, flow->entry));
    EACH (site, outermost)
        (*site)->ends_program =
            (*site)->is_opaque && !flow->at[(*site)->next] && bytes[(*site)->next] == RTS;
    EACH (call, flow->sites) {
        Site *after = site_at(flow, (*call)->next);
        if (!(*call)->is_call || !(*call)->targets.count || !after)
            continue;
        Arena *scratch = arena_child(arena);
        Sites callee = function_at(scratch, flow, site_at(flow, (*call)->targets.items[0]));
        EACH (site, callee) {
            (*site)->ends_program = false;
            if ((*site)->is_return && (*site)->returns_to.count < MOST_PREDICTIONS)
                PUSH(arena, (*site)->returns_to, after);
        }
        arena_free(scratch);
    }
}

static Live find_live(const Flow *flow, Site *site) {
    if (site->is_opaque || site->is_data)
        return site->ends_program ? LIVE_SELECTION : LIVE_ALL;
    Live after = site->is_return ? flow->live_at_landings : site->is_computed ? LIVE_ALL : 0;
    if (site->goes_on)
        after |= live_at(flow, site->next);
    EACH (target, site->targets)
        after |= live_at(flow, *target);
    site->live_after = after;
    return site->body.count
               ? live_before(flow->abi, site->body.items, &LAST(site->body) + 1, after, after)
               : after;
}

static void find_liveness(Flow *flow) {
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = flow->sites.count; i--;) {
            Site *site = flow->sites.items[i];
            Live live = find_live(flow, site);
            has_grown |= live != site->live;
            site->live = live;
            flow->live_at_landings |= site->is_landing ? live : 0;
        }
    }
}

Flow *flow_of(Arena *arena, const Abi *abi, const Program *program, const Sources *sources,
              const bool *touched) {
    const uint8_t *bytes = flat_bytes(arena, program->images.items);
    Flow *flow = CLONE(arena, Flow, abi, .at = NEW_ARRAY(arena, Site *, MEMORY_BYTES),
                       (uint32_t)program->entry);
    find_sites(arena, flow, program, bytes);
    name_sites(arena, flow, program);
    find_addresses(flow, program, bytes);
    for (uint32_t address = 0; address < MEMORY_BYTES; address++)
        if (touched[address] && flow->at[address])
            flow->at[address]->is_data = true;
    find_pointers(arena, flow, program, sources);
    EACH (site, flow->sites)
        mark_references(flow, *site);
    EACH (site, flow->sites) {
        (*site)->is_translatable &= !(*site)->is_data;
        connect_site(flow, *site);
    }
    EACH (item, flow->sites) {
        Site *site = *item, *next = site_at(flow, site->next);
        site->is_landing |= !site->is_reached && site->address != flow->entry;
        site->is_leader |= site->is_landing || site->address == flow->entry;
        if (next && site->is_call)
            next->is_landing = true;
    }
    flow->live_at_landings = flow->escape ? LIVE_ALL : 0;
    find_ends_and_returns(arena, flow, bytes);
    find_liveness(flow);
    return flow;
}
