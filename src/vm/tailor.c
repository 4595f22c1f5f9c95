#include "vm/tailor.h"

#include <stdlib.h>

#include "vm/guard.h"
#include "vm/translate/translate.h"

enum {
    LONGEST_RUN = 12,      // instructions
    LEAST_SHARE = 400,     // a run saves at least one dispatch in so many
    SMALL_RUNTIME = 1000,  // bytes, with `-Os`
    COMBINED_BYTES = 1024, // otherwise, for all the runs
    EXIT_BYTES = 16,       // what they share, with their temporaries
};

void drop_unused_handlers(Tailor *tailor) {
    const Flow *flow = tailor->flow;
    bool is_open = flow->escape;
    EACH (site, flow->sites)
        is_open |= (*site)->is_data;
    if (is_open)
        return;
    memset(tailor->plan.drops, true, sizeof tailor->plan.drops);
    EACH (site, flow->sites)
        tailor->plan.drops[plain_form((*site)->form)->fixed[0]] = false;
}

// The first from `opcode` on, or `opcode_room`.
static int free_opcode(const Tailor *tailor, int opcode) {
    const Abi *abi = tailor->flow->abi;
    while (opcode < abi->opcode_room &&
           (tailor->plan.added[opcode] ||
            (abi->forms[opcode] && !tailor->plan.drops[abi->forms[opcode]->fixed[0]])))
        opcode++;
    return opcode;
}

static void add_patch(Tailor *tailor, const Site *site, int opcode) {
    PUSH(tailor->arena, tailor->patches, (Patch){site->address, (uint8_t)opcode});
}

typedef struct {
    Translation translation;
    uint64_t saved; // dispatches
} Run;

static int by_worth(const void *left, const void *right) {
    const Run *a = left, *b = right;
    uint64_t worth_a = a->saved * b->translation.size, worth_b = b->saved * a->translation.size;
    return worth_a != worth_b ? (worth_a < worth_b ? 1 : -1)
                              : strcmp(a->translation.text, b->translation.text);
}

// A run goes past the start of another, which is then also in it.
static size_t run_length(const Flow *flow, const Site *first) {
    size_t length = 1;
    for (const Site *site = first; site->goes_on && length < LONGEST_RUN; length++) {
        site = site_at(flow, site->next);
        if (!site || !site->is_translatable || 4 * site->runs < first->runs)
            break;
    }
    return first->is_translatable ? length : 1;
}

static uint32_t room_for_runs(const Tailor *tailor) {
    if (!tailor->plan.is_small)
        return COMBINED_BYTES;
    const Runtime *bare =
        runtime_assemble(tailor->arena, tailor->diags, tailor->flow->abi, &tailor->plan);
    return bare && bare->size + EXIT_BYTES < SMALL_RUNTIME ? SMALL_RUNTIME - EXIT_BYTES - bare->size
                                                           : 0;
}

void add_combined_instructions(Tailor *tailor) {
    const Flow *flow = tailor->flow;
    uint64_t total = 0;
    EACH (site, flow->sites)
        total += (*site)->runs;
    VEC(Run) runs = {0};
    for (size_t i = 0, covered_end = 0; i < flow->sites.count; i++) {
        const Site *first = flow->sites.items[i];
        if (i < covered_end && !first->is_leader)
            continue;
        size_t length = run_length(flow, first);
        covered_end = i + length;
        uint64_t saved = 0;
        for (uint64_t later = 1, passes = first->runs; later < length; later++) {
            passes = MIN(passes, flow->sites.items[i + later]->runs);
            saved += passes;
        }
        if (saved * LEAST_SHARE > total && first->runs > 1)
            PUSH(tailor->arena, runs,
                 (Run){translate_run(tailor->arena, flow, first, length), saved});
    }
    if (!runs.count)
        return;
    qsort(runs.items, runs.count, sizeof *runs.items, by_worth);
    Writer text = writer_in_memory(tailor->arena);
    write_exit(&text);
    uint32_t room = room_for_runs(tailor);
    EACH (run, runs) {
        int opcode = free_opcode(tailor, 0);
        if (run->translation.size > room || opcode == flow->abi->opcode_room)
            continue;
        room -= run->translation.size;
        write_string(&text, run->translation.text);
        tailor->plan.added[opcode] = run->translation.entries.items->label;
        add_patch(tailor, run->translation.entries.items->site, opcode);
    }
    tailor->plan.translated = tailor->patches.count ? writer_string(&text) : NULL;
}

// Entries that share an opcode are told apart by the low byte of their address.
typedef struct {
    int opcode;
    VEC(Entry) entries;
} Door;

static bool can_share(const Door *door, const Entry *entry) {
    EACH (other, door->entries)
        if (other->site->address % PAGE == entry->site->address % PAGE)
            return false;
    return true;
}

static const char *write_door(Tailor *tailor, const Door *door, Writer *out) {
    if (door->entries.count < 2)
        return door->entries.count ? door->entries.items->label : NULL;
    const char *label = arena_printf(tailor->arena, "door_%02X", door->opcode);
    write_format(out, "%s:\n\t\ttya\n\t\tclc\n\t\tadc iptr\n", label);
    EACH (entry, door->entries) {
        if (entry != &LAST(door->entries))
            write_format(out, "\t\tcmp #$%02X\n\t\tbne *+5\n", (entry->site->address + 1) % PAGE);
        write_format(out, "\t\tjmp %s\n", entry->label);
    }
    return label;
}

uint32_t native_size(const Tailor *tailor) {
    enum { SHARED_BYTES = 96, DOOR_BYTES = 11 };
    Arena *scratch = arena_child(tailor->arena);
    Translation translation = translate_program(scratch, tailor->flow);
    arena_free(scratch);
    return SHARED_BYTES + translation.size + DOOR_BYTES * (uint32_t)translation.entries.count;
}

void add_native_code(Tailor *tailor) {
    Arena *arena = tailor->arena;
    Translation translation = translate_program(arena, tailor->flow);
    VEC(Door) doors = {0};
    for (int opcode = 0; (opcode = free_opcode(tailor, opcode)) < tailor->flow->abi->opcode_room;)
        PUSH(arena, doors, (Door){opcode++});
    if (translation.entries.count && !doors.count)
        diag_warning(
            tailor->diags, (Span){0},
            "the program stays interpreted: it leaves no opcode free to enter native code");
    if (!translation.entries.count || !doors.count)
        return;
    size_t turn = 0;
    EACH (entry, translation.entries)
        for (size_t tries = 0; tries < doors.count; tries++) {
            Door *door = &doors.items[turn++ % doors.count];
            if (can_share(door, entry)) {
                PUSH(arena, door->entries, *entry);
                add_patch(tailor, entry->site, door->opcode);
                break;
            }
        }
    Writer text = writer_in_memory(arena);
    write_exit(&text);
    write_string(&text, translation.text);
    EACH (door, doors)
        tailor->plan.added[door->opcode] = write_door(tailor, door, &text);
    tailor->plan.translated = writer_string(&text);
}

const uint64_t *tailor_bans(const Tailor *tailor, const Runtime *runtime) {
    const Flow *flow = tailor->flow;
    uint64_t *bans = NEW_ARRAY(tailor->arena, uint64_t, MEMORY_BYTES);
    for (uint32_t address = 0; address < MEMORY_BYTES; address++)
        if (flow->at[address] && !flow->at[address]->is_data)
            bans[address] = NO_WRITES;
        else if (area_holds(runtime->translated, address))
            bans[address] = NO_POINTER_WRITES;
    EACH (patch, tailor->patches)
        bans[patch->address] |= NO_READS;
    bans[flow->abi->rptr] = bans[flow->abi->pptr] = bans[flow->abi->cstack] =
        NO_TRANSLATED_POINTERS;
    return bans;
}
