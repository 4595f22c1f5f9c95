// Sorts the parts into groups by name, and finds each group's rule as the assembler does.
#include <stdlib.h>

#include "isa/convention.h"
#include "isa/section_rule.h"
#include "link/linker.h"

static const SectionRule *rule_for(const Machine *machine, const UnitSection *section) {
    const SectionRule *named = section_rule_named(machine, section->name);
    return named && named->memory->cells.index == section->memory
               ? named
               : section_rule_for_others(machine, section->memory);
}

static void append_part(Group *group, Part *part) {
    *(group->last ? &group->last->next : &group->first) = part;
    group->last = part;
    part->next = NULL;
}

static int by_priority(const void *left, const void *right) {
    const Part *a = *(Part *const *)left, *b = *(Part *const *)right;
    uint64_t first = section_priority(a->section->name),
             second = section_priority(b->section->name);
    if (first != second)
        return first < second ? -1 : 1;
    return a->module != b->module ? (a->module > b->module) - (a->module < b->module)
                                  : (a > b) - (a < b);
}

static void sort_table(Linker *l, Group *table) {
    VEC(Part *) parts = {0};
    for (Part *part = table->first; part; part = part->next)
        PUSH(l->arena, parts, part);
    if (parts.count)
        qsort(parts.items, parts.count, sizeof *parts.items, by_priority);
    table->first = table->last = NULL;
    EACH (part, parts)
        append_part(table, *part);
}

static Group *add_group(Linker *l, Group group) {
    Group *added = arena_copy(l->arena, &group, sizeof group);
    PUSH(l->arena, l->groups, added);
    map_put(l->arena, &l->groups_by_name, text_of(group.name), added);
    return added;
}

static bool is_blank(const UnitSection *section) {
    for (size_t i = 0; i < section->cells.count; i++)
        if (cells_get(&section->cells, i))
            return false;
    return !section->fixups.count;
}

static const char *memory_name(const Linker *l, int memory) {
    return memory == NO_MEMORY ? "(none)" : l->machine->memories.items[memory]->cells.name;
}

// Code that knows the addresses of its globals puts the first in their section's name.
static void place_globals(const Machine *machine, Group *group) {
    const Convention *convention = machine->convention;
    static const char prefix[] = GLOBALS_SECTION ".";
    const char *own = strstr(group->name, prefix);
    if (own && read_digits(text_of(own + strlen(prefix)), 10, &group->address)) {
        group->has_address = group->is_kept = true;
    } else if (convention && strcmp(group->name, GLOBALS_SECTION) == 0) {
        group->has_address = true;
        group->address = convention->first_global;
        group->gives_way = convention->memory == machine->code;
    }
}

static void add_part(Linker *l, Part *part) {
    const UnitSection *section = part->section;
    const char *path = part->module->unit->path;
    const char *table = section_table(section->name), *name = table ? table : section->name;
    Group *group = map_get(&l->groups_by_name, text_of(name));
    if (!group) {
        group = add_group(l, (Group){name, section->memory, rule_for(l->machine, section)});
        place_globals(l->machine, group);
    }
    if (group->memory != section->memory)
        diag_error(l->diags, (Span){0}, "`%s` has `%s` in the memory `%s`, but it lies in `%s`",
                   path, section->name, memory_name(l, section->memory),
                   memory_name(l, group->memory));
    else if (group->rule && group->rule->is_reserved && !is_blank(section))
        diag_error(l->diags, (Span){0}, "`%s` only reserves cells, but `%s` stores some in it",
                   section->name, path);
    append_part(group, part);
}

static void apply_address(Linker *l, const SectionAddress *given) {
    Group *group = map_get(&l->groups_by_name, text_of(given->name));
    if (group && group->rule) {
        group->has_address = true;
        group->address = given->address;
        return;
    }
    Suggestion suggestion = {.wrong = text_of(given->name)};
    map_suggest(&l->groups_by_name, &suggestion);
    diag_error(l->diags, (Span){0}, "there is no section `%s` to place%s", given->name,
               suggestion_hint(l->arena, &suggestion));
}

void group_parts(Linker *l) {
    size_t count = 0;
    EACH (module, l->modules)
        count += module->is_loaded ? module->unit->sections.count : 0;
    map_expect(l->arena, &l->groups_by_name, count);
    EACH (rule, l->machine->sections)
        add_group(l, (Group){rule->name, rule->memory->cells.index, rule, rule->has_address,
                             rule->address});
    EACH (module, l->modules)
        EACH_PART (part, module)
            add_part(l, part);
    EACH (group, l->groups)
        if (section_table((*group)->name))
            sort_table(l, *group);
    EACH (given, l->request->addresses)
        apply_address(l, given);
}
