// Chooses the units to link, and the one definition of each name that they share.
#include "isa/dialect.h"
#include "link/linker.h"

typedef enum { UNDEFINED, WEAK, COMMON, STRONG } Strength;

typedef struct {
    Linker *l;
    VEC(Module *) loaded;
    VEC(Global *) duplicates;
} Resolver;

static Text key_for(const Linker *l, const char *name) {
    bool ignores_case = l->machine->dialects.items[0]->labels_ignore_case;
    return text_of(ignores_case ? text_lower(l->arena, text_of(name)) : name);
}

Global *find_global(const Linker *l, const char *name) {
    return map_get(&l->globals, key_for(l, name));
}

static Global *global_for(Linker *l, const char *name) {
    Text key = key_for(l, name);
    Global *global = map_get(&l->globals, key);
    if (!global)
        map_put(l->arena, &l->globals, key, global = NEW(l->arena, Global));
    return global;
}

static Strength strength_of(const UnitSymbol *symbol) {
    return !symbol || symbol->section == IN_NO_SECTION ? UNDEFINED
           : symbol->section == IN_COMMON              ? COMMON
           : symbol->binding == BINDING_WEAK           ? WEAK
                                                       : STRONG;
}

static bool are_equal_constants(const UnitSymbol *a, const UnitSymbol *b) {
    return a->section == IN_ABSOLUTE && b->section == IN_ABSOLUTE && a->value == b->value;
}

static void add_symbol(Resolver *r, Module *module, const UnitSymbol *symbol, Global *global) {
    Strength strength = strength_of(symbol);
    if (strength == UNDEFINED) {
        global->is_needed |= symbol->binding != BINDING_WEAK;
        return;
    }
    Strength known = strength_of(global->symbol);
    if (strength == STRONG && known == STRONG && !are_equal_constants(symbol, global->symbol))
        PUSH(r->l->arena, r->duplicates, global);
    if (strength == COMMON && known == COMMON) {
        global->symbol =
            CLONE(r->l->arena, UnitSymbol, symbol->name, MAX(symbol->value, global->symbol->value),
                  MAX(symbol->size, global->symbol->size), IN_COMMON, BINDING_GLOBAL);
    } else if (strength > known) {
        global->module = module;
        global->symbol = symbol;
        global->part = symbol->section < 0 ? NULL : &module->parts[symbol->section];
    }
}

static void add_own_relocations(Linker *l, Module *module) {
    const ElfFacts *elf = l->machine->elf;
    module->relocations = elf->relocations;
    if (!module->unit->relocations.count)
        return;
    const Relocation **all = arena_copy(l->arena, elf->relocations, sizeof elf->relocations);
    module->relocations = all;
    EACH (own, module->unit->relocations)
        if (!(all[own->type] = relocation_from_text(l->arena, own->text, own->type)))
            diag_error(l->diags, (Span){0}, "`%s` is damaged: its relocation %d makes no sense",
                       module->unit->path, (int)own->type);
}

static void load(Resolver *r, Module *module) {
    Linker *l = r->l;
    const Unit *unit = module->unit;
    PUSH(l->arena, r->loaded, module);
    module->is_loaded = true;
    module->parts = NEW_ARRAY(l->arena, Part, unit->sections.count);
    module->globals = NEW_ARRAY(l->arena, Global *, unit->symbols.count);
    for (size_t i = 0; i < unit->sections.count; i++)
        module->parts[i] = (Part){&unit->sections.items[i], module};
    for (size_t i = 0; i < unit->symbols.count; i++) {
        const UnitSymbol *symbol = &unit->symbols.items[i];
        l->named_symbols += is_meant_for_people(symbol->name) && symbol->section != IN_NO_SECTION;
        if (symbol->binding == BINDING_LOCAL)
            continue;
        module->globals[i] = global_for(l, symbol->name);
        add_symbol(r, module, symbol, module->globals[i]);
    }
    add_own_relocations(l, module);
}

static void make_offers(Linker *l) {
    EACH (module, l->modules) {
        if (module->is_loaded)
            continue;
        EACH (symbol, module->unit->symbols)
            if (symbol->binding != BINDING_LOCAL && strength_of(symbol) != UNDEFINED) {
                Global *global = global_for(l, symbol->name);
                global->offer = global->offer ? global->offer : module;
            }
    }
}

static void take_offer(Resolver *r, const Global *global) {
    if (global && !global->module && global->offer && !global->offer->is_loaded)
        load(r, global->offer);
}

// Archives serve every unit, whatever their order.
static void take_offers(Resolver *r) {
    const char *entry = r->l->machine->entry_symbol;
    take_offer(r, entry ? find_global(r->l, entry) : NULL);
    for (size_t next = 0; next < r->loaded.count; next++) {
        const Module *module = r->loaded.items[next];
        for (size_t i = 0; i < module->unit->symbols.count; i++)
            if (module->globals[i] && module->globals[i]->is_needed)
                take_offer(r, module->globals[i]);
    }
}

// `.bss`, or else the first section that is reserved, or else a new one.
static UnitSection common_section(const Machine *machine) {
    const SectionRule *best = NULL;
    EACH (rule, machine->sections)
        if (rule->is_reserved &&
            (!best || text_is_any_case(text_of(rule->name + (*rule->name == '.')), "bss")))
            best = rule;
    const Memory *memory = best ? best->memory : LAST(machine->memories);
    return (UnitSection){
        best ? best->name : ".bss", memory->cells.index, {memory->cells.bits}, .is_reserved = true};
}

// The linker's own unit defines each common symbol in a section of its own.
static void make_own_unit(Resolver *r) {
    Linker *l = r->l;
    Unit *own = &l->own_unit;
    EACH (module, r->loaded)
        for (size_t i = 0; i < (*module)->unit->symbols.count; i++) {
            Global *global = (*module)->globals[i];
            if (!global || global->module != *module || global->symbol->section != IN_COMMON)
                continue;
            UnitSection section = common_section(l->machine);
            section.size = global->symbol->size;
            section.alignment = MAX(global->symbol->value, 1);
            PUSH(l->arena, own->symbols,
                 (UnitSymbol){global->symbol->name, 0, global->symbol->size,
                              (int)own->sections.count, BINDING_GLOBAL});
            PUSH(l->arena, own->sections, section);
            global->module = &LAST(l->modules);
        }
    open_address_table(l);
    load(r, &LAST(l->modules));
}

void resolve_symbols(Linker *l) {
    Resolver r = {l};
    l->own_unit.path = "(the linker)";
    size_t definitions = 0;
    EACH (input, l->request->inputs) {
        PUSH(l->arena, l->modules, (Module){input->unit});
        EACH (symbol, input->unit->symbols)
            definitions += symbol->binding != BINDING_LOCAL && symbol->section != IN_NO_SECTION;
    }
    map_expect(l->arena, &l->globals, definitions);
    PUSH(l->arena, l->modules, (Module){&l->own_unit});
    for (size_t i = 0; i < l->request->inputs.count; i++)
        if (!l->request->inputs.items[i].is_optional)
            load(&r, &l->modules.items[i]);
    make_offers(l);
    take_offers(&r);
    EACH (global, r.duplicates)
        report_duplicate(l, *global);
    make_own_unit(&r);
}

Part *defining_part(const Module *module, uint32_t symbol) {
    const Global *global = module->globals[symbol];
    if (global)
        return global->part;
    int section = module->unit->symbols.items[symbol].section;
    return section < 0 ? NULL : &module->parts[section];
}
