#include "link/link.h"
#include "link/linker.h"

static void provide(Linker *l, Global *global, const char *name) {
    Provision provision;
    int memory;
    global->is_provided =
        provision_find(l->machine, name, &provision) &&
        provision_value(&provision, l->bounds.items, l->bounds.count, &global->value, &memory);
    if (global->is_provided && l->request->keeps_symbols)
        PUSH(l->result_arena, l->object->symbols,
             (ProgramSymbol){name, global->value, memory, true});
}

static void settle_globals(Linker *l, const Module *module) {
    for (size_t i = 0; i < module->unit->symbols.count; i++) {
        Global *global = module->globals[i];
        const UnitSymbol *symbol = &module->unit->symbols.items[i];
        if (global && global->symbol == symbol)
            global->value = symbol->section < 0
                                ? symbol->value
                                : address_in(&module->parts[symbol->section], symbol->value);
        else if (global && !global->module && !global->is_provided)
            provide(l, global, symbol->name);
    }
}

static void keep_symbols(Linker *l, const Module *module) {
    ProgramSymbols *kept = &l->object->symbols;
    for (uint32_t i = 0; i < module->unit->symbols.count; i++) {
        const UnitSymbol *symbol = &module->unit->symbols.items[i];
        const Global *global = module->globals[i];
        const Part *part = symbol->section < 0 ? NULL : &module->parts[symbol->section];
        if ((global && global->symbol != symbol) || !is_meant_for_people(symbol->name) ||
            (part && (!part->is_live || part->section->memory == NO_MEMORY)))
            continue;
        uint64_t value = symbol_address(module, i);
        RESERVE(l->result_arena, *kept, 1);
        kept->items[kept->count++] =
            (ProgramSymbol){symbol->name,
                            value,
                            part ? part->section->memory : NO_MEMORY,
                            global,
                            part ? address_in(part, symbol->value + symbol->size) - value : 0,
                            symbol->is_inner};
    }
}

static void keep_lines(Linker *l, const Module *module) {
    EACH (line, module->unit->lines) {
        const Part *part = &module->parts[line->section];
        if (part->is_live)
            PUSH(l->result_arena, l->object->lines,
                 (SourceLine){address_in(part, line->offset), line->count, part->section->memory,
                              line->span});
    }
}

static DebugAddress place_debug_address(const void *context, DebugAddress address) {
    const Part *part = &((const Module *)context)->parts[address.base];
    return part->is_live ? (DebugAddress){DEBUG_ABSOLUTE, address_in(part, address.offset)}
                         : (DebugAddress){DEBUG_DROPPED};
}

static void keep_debug_data(Linker *l, const Module *module) {
    DebugData data = module->unit->debug;
    debug_move(&data, place_debug_address, module);
    debug_join(l->result_arena, &l->object->debug, &data);
}

static void settle_entry(Linker *l) {
    const Module *module = l->entry_module;
    l->object->has_entry = module || l->entry_part;
    l->object->entry = module          ? symbol_address(module, l->entry_symbol)
                       : l->entry_part ? l->entry_part->address
                                       : 0;
    const Global *global = module ? module->globals[l->entry_symbol] : NULL;
    if (global && !global->module && !global->is_provided)
        diag_error(l->diags, (Span){0}, "`%s`, the entry that `%s` states, is not defined",
                   module->unit->symbols.items[l->entry_symbol].name, module->unit->path);
}

static void settle_symbols(Linker *l) {
    if (l->request->keeps_symbols)
        RESERVE(l->result_arena, l->object->symbols, l->named_symbols);
    EACH (module, l->modules) {
        if (!module->is_loaded)
            continue;
        settle_globals(l, module);
        if (l->request->keeps_symbols)
            keep_symbols(l, module);
        if (l->request->keeps_lines)
            keep_lines(l, module);
        keep_debug_data(l, module);
    }
    settle_entry(l);
}

const Object *link_units(Arena *arena, Diags *diags, const Machine *machine,
                         const LinkRequest *request) {
    size_t errors_before = diags->errors;
    Linker l = {arena_child(arena), arena, diags, machine, request, .object = NEW(arena, Object)};
    resolve_symbols(&l);
    find_entry(&l);
    group_parts(&l);
    if (diags->errors == errors_before) {
        mark_live_parts(&l);
        size_address_table(&l);
        place_parts(&l);
    }
    if (diags->errors == errors_before && layout_is_accepted(request->layout_check, l.object) &&
        link_check(l.arena, diags, machine, l.object)) {
        settle_symbols(&l);
        fill_sections(&l);
    }
    arena_free(l.arena);
    return diags->errors == errors_before ? l.object : NULL;
}
