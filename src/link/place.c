// Gives each live part its address, by the rules that the assembler follows.
#include <inttypes.h>

#include "base/search.h"
#include "isa/convention.h"
#include "link/linker.h"

enum { LONGEST_PADDING = 4096 }; // between parts; a longer gap is left unset

typedef struct {
    Linker *l;
    uint64_t ends[MAX_MEMORIES];
    uint64_t *stored_ends; // for each of the description's sections: where it ends in the image
    size_t output;         // the section of the object that is being filled
} Placer;

uint64_t address_after_cuts(const Part *part, uint64_t offset) {
    size_t passed = COUNT_WHILE(i, part->cuts.count, part->cuts.items[i].offset < offset);
    if (!passed)
        return part->address + offset;
    const Cut *cut = &part->cuts.items[passed - 1];
    return part->address + MAX(offset, cut->offset + cut->count) - cut->total;
}

static void cut_padding(Linker *l, Part *part) {
    uint64_t total = 0, done = 0;
    EACH (fixup, part->section->fixups) {
        const Relocation *relocation = relocation_of(part, fixup);
        if (!relocation || relocation->kind != RELOCATION_ALIGNMENT || !fixup->addend)
            continue;
        uint64_t padding = (uint64_t)fixup->addend, start = part->address + fixup->offset - total;
        if (fixup->offset < done || padding > part->section->cells.count - fixup->offset) {
            report_at(l, part, fixup->offset, "the padding of `%s` is damaged", relocation->name);
            return;
        }
        uint64_t alignment = (uint64_t)1 << bits_needed(padding);
        uint64_t needed = round_up(start, alignment) - start;
        done = fixup->offset + padding;
        if (needed > padding)
            report_at(l, part, fixup->offset,
                      "aligning to %" PRIu64 " takes %" PRIu64 " cells, but there are %" PRIu64,
                      alignment, needed, padding);
        else if (needed < padding)
            PUSH(l->arena, part->cuts,
                 (Cut){fixup->offset + needed, padding - needed, total += padding - needed});
    }
}

// Gives the index of the first cell. The section's cells are only counted so far.
static size_t extend(Linker *l, Section *section, uint64_t address, uint64_t count,
                     bool is_reserved) {
    Extent last = section->extents.count ? LAST(section->extents) : (Extent){0};
    uint64_t padding = address - last.address - last.count;
    bool continues = last.count && last.is_reserved == is_reserved && padding <= LONGEST_PADDING;
    size_t first_cell = section->cells.count + (continues && !is_reserved ? padding : 0);
    if (continues)
        LAST(section->extents).count += padding + count;
    else
        PUSH(l->result_arena, section->extents, (Extent){address, count, first_cell, is_reserved});
    section->cells.count = first_cell + (is_reserved ? 0 : count);
    return first_cell;
}

static uint64_t place_part(Placer *p, const Group *group, Part *part, uint64_t address) {
    Linker *l = p->l;
    Section *section = &l->object->sections.items[p->output];
    Section *running = section + section->is_stored;
    part->address = part->section->size ? round_up(address, part->section->alignment) : address;
    part->output = p->output;
    cut_padding(l, part);
    uint64_t end = address_in(part, part->section->size), count = end - part->address;
    if (!count)
        return end;
    section->is_code |= part->section->is_code;
    part->first_cell = extend(l, section, part->address + section->displacement, count,
                              part->section->is_reserved || group->rule->is_reserved);
    if (section->is_stored)
        extend(l, running, part->address, count, true);
    PUSH(l->result_arena, running->contributions,
         (Contribution){group->name, part->module->unit->path, part->address, count});
    return end;
}

static uint64_t alignment_of(const Group *group, bool *is_empty) {
    uint64_t alignment = group->rule->alignment;
    *is_empty = true;
    for (const Part *part = group->first; part; part = part->next)
        if (part->is_live && part->section->size) {
            *is_empty = false;
            alignment = MAX(alignment, part->section->alignment);
        }
    return alignment;
}

// The rule whose end in the image the sections of `rule` move on.
static const SectionRule *host_of(const Machine *machine, const SectionRule *rule) {
    EACH (host, machine->sections)
        if (rule->stored_in && strcmp(host->name, rule->stored_in) == 0)
            return host;
    return rule;
}

static void open_section(Placer *p, const Group *group, int load_memory, uint64_t displacement) {
    Linker *l = p->l;
    Cells cells = {group->rule->memory->cells.bits};
    bool is_stored = group->rule->stored_in != NULL;
    p->output = l->object->sections.count;
    PUSH(l->result_arena, l->object->sections,
         (Section){group->name, load_memory, cells, .displacement = displacement,
                   .is_stored = is_stored});
    if (is_stored)
        PUSH(l->result_arena, l->object->sections, (Section){group->name, group->memory, cells});
}

// Without an entry, the program starts at a fixed address, so alignment must not move it away.
static void check_start(Linker *l, const Group *group, uint64_t start) {
    const Part *part = group->first;
    while (part && !(part->is_live && part->section->size))
        part = part->next;
    if (part && part->address != start && !l->entry_module && !l->entry_part)
        diag_error(l->diags, (Span){0},
                   "`%s` starts at 0x%" PRIX64 ", but `%s` aligns it to %" PRIu64
                   " cells; put what is aligned in a section of its own, or state an `.entry`",
                   group->name, start, part->module->unit->path, part->section->alignment);
}

static void place_group(Placer *p, const Group *group) {
    Linker *l = p->l;
    const SectionRule *rule = group->rule, *host = host_of(l->machine, rule);
    uint64_t *end = &p->ends[group->memory];
    uint64_t *stored_end = &p->stored_ends[host - l->machine->sections.items];
    bool is_empty, is_own = strcmp(group->name, rule->name) == 0;
    uint64_t alignment = alignment_of(group, &is_empty), displacement = 0;
    uint64_t start = group->has_address ? group->address : round_up(*end, is_empty ? 1 : alignment);
    if (group->gives_way && *end > start && *end <= l->machine->convention->last_global)
        start = round_up(*end, alignment);
    bool follows = !is_own && !group->has_address;
    const Section *open = follows ? &l->object->sections.items[p->output] : NULL;
    if (rule->stored_in)
        displacement = open ? open->displacement : round_up(*stored_end, alignment) - start;
    if (!open || !section_goes_with(group->name, open->name))
        open_section(p, group, host->memory->cells.index, displacement);
    *end = start;
    for (Part *part = group->first; part; part = part->next)
        if (part->is_live)
            *end = place_part(p, group, part, *end);
    if (group == *l->groups.items)
        check_start(l, group, start);
    *stored_end = *end + displacement;
    PUSH(l->arena, l->bounds,
         (SectionBounds){group->name, is_own || follows ? rule : NULL, group->memory,
                         host->memory->cells.index, start, *end, start + displacement});
}

// Debug data is joined without padding, and its addresses count from its own start.
static void place_debug_group(Linker *l, const Group *group) {
    Section section = {group->name, NO_MEMORY, {8}};
    for (Part *part = group->first; part; part = part->next) {
        part->address = part->first_cell = section.cells.count;
        part->output = l->object->sections.count;
        section.cells.count += part->section->cells.count;
    }
    PUSH(l->result_arena, l->object->sections, section);
}

void place_parts(Linker *l) {
    Placer p = {l, .stored_ends = NEW_ARRAY(l->arena, uint64_t, l->machine->sections.count)};
    EACH (rule, l->machine->sections)
        EACH (group, l->groups)
            if ((*group)->rule == rule)
                place_group(&p, *group);
    EACH (group, l->groups)
        if (!(*group)->rule && l->request->keeps_debug_data)
            place_debug_group(l, *group);
}
