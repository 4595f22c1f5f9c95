#include "isa/provision.h"

#include "isa/convention.h"

enum { HEAP_ALIGNMENT = 16 };

const char *const bound_names[BOUND_NONE] = {"start", "end", "size", "load"};

// GNU ld's names for a section's bounds: `__start_NAME` and `__stop_NAME`.
static bool find_gnu_bound(const char *name, Provision *provision) {
    static const char *const prefixes[] = {[BOUND_START] = "__start_", [BOUND_END] = "__stop_"};
    for (Bound bound = BOUND_START; bound <= BOUND_END; bound++)
        if (strncmp(name, prefixes[bound], strlen(prefixes[bound])) == 0) {
            Text section = text_of(name + strlen(prefixes[bound]));
            *provision = (Provision){name, bound, section, section};
            return true;
        }
    return false;
}

bool provision_find(const Machine *machine, const char *name, Provision *provision) {
    EACH (described, machine->provisions)
        if (strcmp((*described)->name, name) == 0) {
            *provision = **described;
            return true;
        }
    const char *last_word = strrchr(name, '_');
    if (strncmp(name, "__", 2) != 0 || last_word <= name + 2)
        return false;
    Text section = text_between(name + 2, last_word);
    *provision = (Provision){name, 0, section, section,
                             .heap_of = text_is(section, "heap") ? machine->convention : NULL};
    while (provision->bound < BOUND_NONE &&
           !text_is_any_case(text_of(last_word + 1), bound_names[provision->bound]))
        provision->bound++;
    return provision->bound < BOUND_NONE || find_gnu_bound(name, provision);
}

// In a symbol, a section's name has no leading dot, and `_` for any other mark.
static bool spells(Text spelling, const char *section) {
    if (text_is(spelling, section))
        return true;
    section += *section == '.';
    for (size_t i = 0; i < spelling.length; i++)
        if (!section[i] ||
            to_lower(spelling.start[i]) != (is_name_char(section[i]) ? to_lower(section[i]) : '_'))
            return false;
    return !section[spelling.length];
}

bool provision_names(const Provision *provision, const char *section) {
    return provision->bound != BOUND_NONE &&
           (spells(provision->first, section) || spells(provision->last, section));
}

static bool covers(Text spelling, const SectionBounds *section) {
    return spells(spelling, section->name) ||
           (section->rule && spells(spelling, section->rule->name));
}

SectionBounds heap_bounds(const Convention *convention, const SectionBounds *sections,
                          size_t count) {
    int memory = convention->memory->cells.index;
    uint64_t start = convention->first_global, end = convention->last_global + 1;
    for (const SectionBounds *section = sections; section < sections + count; section++) {
        if (section->memory == memory && section->end <= end)
            start = MAX(start, section->end);
        uint64_t stored_end = section->load + section->end - section->start;
        if (section->load_memory == memory && stored_end <= end)
            start = MAX(start, stored_end);
    }
    start = MIN(round_up(start, HEAP_ALIGNMENT), end);
    return (SectionBounds){".heap", NULL, memory, memory, start, end, start};
}

bool provision_value(const Provision *provision, const SectionBounds *sections, size_t count,
                     uint64_t *value, int *memory) {
    const SectionBounds *first = NULL, *last = NULL;
    *value = (uint64_t)provision->offset;
    *memory = -1;
    if (provision->bound == BOUND_NONE)
        return true;
    for (const SectionBounds *section = sections; section < sections + count; section++) {
        first = !first && covers(provision->first, section) ? section : first;
        last = covers(provision->last, section) ? section : last;
    }
    SectionBounds heap;
    if (!first && provision->heap_of) {
        heap = heap_bounds(provision->heap_of, sections, count);
        first = last = &heap;
    }
    if (!first || !last)
        return false;
    const uint64_t values[] = {first->start, last->end, last->end - first->start, first->load};
    const int memories[] = {first->memory, last->memory, -1, first->load_memory};
    *value += values[provision->bound];
    *memory = memories[provision->bound];
    return true;
}
