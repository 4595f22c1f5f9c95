// Finds where the program starts, and which parts it needs from there.
#include "link/linker.h"

static bool find_stated_entry(Linker *l) {
    EACH (module, l->modules) {
        if (!module->is_loaded || !module->unit->has_entry)
            continue;
        if (l->entry_module)
            diag_error(l->diags, (Span){0}, "both `%s` and `%s` state the entry",
                       l->entry_module->unit->path, module->unit->path);
        l->entry_module = module;
        l->entry_symbol = module->unit->entry_symbol;
    }
    return l->entry_module;
}

// As in a program that is assembled in one piece, the label need not be global.
static bool find_entry_label(Linker *l, const char *name) {
    const Global *global = find_global(l, name);
    if (global && global->module) {
        l->entry_module = global->module;
        l->entry_symbol = (uint32_t)(global->symbol - global->module->unit->symbols.items);
        return true;
    }
    EACH (module, l->modules)
        for (uint32_t i = 0; module->is_loaded && i < module->unit->symbols.count; i++) {
            const UnitSymbol *symbol = &module->unit->symbols.items[i];
            if (symbol->section >= 0 && *symbol->name == *name && strcmp(symbol->name, name) == 0) {
                l->entry_module = module;
                l->entry_symbol = i;
                return true;
            }
        }
    return false;
}

static void find_first_instruction(Linker *l) {
    EACH (module, l->modules) {
        if (module->is_loaded && module->unit->first_instruction) {
            l->entry_module = module;
            l->entry_symbol = module->unit->first_instruction;
            return;
        }
        EACH_PART (part, module)
            if (!module->unit->knows_first_instruction && part->section->is_code &&
                part->section->size) {
                l->entry_part = part;
                return;
            }
    }
}

void find_entry(Linker *l) {
    const Machine *machine = l->machine;
    if (!find_stated_entry(l) &&
        !(machine->entry_symbol && find_entry_label(l, machine->entry_symbol)) &&
        machine->starts_at_first_instruction)
        find_first_instruction(l);
}

typedef struct {
    Linker *l;
    VEC(Part *) marked;
} Marker;

static void mark(Marker *m, Part *part) {
    if (part && !part->is_live) {
        part->is_live = true;
        PUSH(m->l->arena, m->marked, part);
    }
}

static void mark_group(Marker *m, const Group *group) {
    for (Part *part = group->first; part; part = part->next)
        mark(m, part);
}

// A program reaches a table such as `.init_array` only through its bounds.
static void mark_bounded(Marker *m, const char *name) {
    const Linker *l = m->l;
    Provision provision;
    if (provision_find(l->machine, name, &provision))
        EACH (group, l->groups)
            if ((*group)->rule && !section_goes_with((*group)->name, (*group)->rule->name) &&
                provision_names(&provision, (*group)->name))
                mark_group(m, *group);
}

// The hardware may refer to what has a fixed address: the start of the code, or vectors.
static void mark_roots(Marker *m) {
    Linker *l = m->l;
    mark(m, l->entry_module ? defining_part(l->entry_module, l->entry_symbol) : l->entry_part);
    EACH (item, l->groups) {
        const Group *group = *item;
        bool is_first = group->rule == l->machine->sections.items;
        bool needs_start = is_first && !l->entry_module && !m->marked.count;
        for (Part *part = group->first; part && group->rule; part = part->next) {
            if (part->section->is_kept || group->is_kept || (needs_start && part->section->size) ||
                (group->has_address && item > l->groups.items && !group->rule->is_reserved))
                mark(m, part);
            needs_start &= !part->section->size;
        }
    }
}

void mark_live_parts(Linker *l) {
    EACH (module, l->modules)
        EACH_PART (part, module)
            part->is_live = part->section->memory == NO_MEMORY ? l->request->keeps_debug_data
                                                               : !l->request->removes_unused;
    if (!l->request->removes_unused)
        return;
    Marker m = {l};
    mark_roots(&m);
    // Breadth first: the next part is then known early, so cache misses overlap.
    for (size_t next = 0; next < m.marked.count; next++) {
        const Part *part = m.marked.items[next];
        const Module *module = part->module;
        EACH (fixup, part->section->fixups) {
            const Global *global = module->globals[fixup->symbol];
            Part *target = defining_part(module, fixup->symbol);
            if (global && !global->module)
                mark_bounded(&m, module->unit->symbols.items[fixup->symbol].name);
            else if (target && !target->is_live && target->section->memory != NO_MEMORY)
                mark(&m, target);
        }
    }
}
