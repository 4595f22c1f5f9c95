#include "driver/compile.h"

#include "codegen/codegen.h"
#include "driver/outside.h"
#include "driver/snippets.h"
#include "isa/convention.h"
#include "isa/provision.h"

static SsaSymbol *find_shared(const SsaModule *module, const char *name) {
    return map_get(&module->shared, text_of(name));
}

static bool generate(Compilation *c, Ingredient *ingredient, CodegenOptions options) {
    options.path = ingredient->path;
    options.is_described = c->request->debug_folder != NULL;
    options.origin = c->machine->sections.items->address;
    if (c->request->options.has_origin)
        options.origin = c->request->options.origin;
    EACH (given, c->request->options.section_addresses)
        if (strcmp(given->name, c->machine->sections.items->name) == 0)
            options.origin = (uint64_t)given->value;
    if (!assemble_snippets(c->arena, c->diags, c->machine, &options))
        return false;
    ssa_prune(ingredient->module);
    c->code = codegen(c->arena, c->diags, c->machine, ingredient->module, &options);
    ingredient->source.code = c->code;
    return c->code;
}

bool is_only_a_part(const Compilation *c) {
    const SsaModule *module = c->ingredients->count == 1 ? c->ingredients->items->module : NULL;
    if (!module || module->entry)
        return false;
    const SsaSymbol *main = find_shared(module, "main"), *start = find_shared(module, "_start");
    return !(main && main->function) && !(start && start->function);
}

bool compile_part(Compilation *c, Ingredient *ingredient) {
    SsaModule *module = ingredient->module;
    SsaSymbol *start = find_shared(module, "_start");
    if (!module->entry) {
        EACH (symbol, module->symbols)
            (*symbol)->is_kept |= (*symbol)->linkage != SSA_PRIVATE && ssa_is_defined(*symbol);
        module->entry = start && start->function ? start : NULL;
    }
    return generate(c, ingredient, (CodegenOptions){.is_unit = true, .is_part = true});
}

static bool lists(const Strings *names, const char *name) {
    EACH (listed, *names)
        if (strcmp(*listed, name) == 0)
            return true;
    return false;
}

// Of two definitions a weak one gives way. Two strong ones stay, for the linker to name.
static void settle_rivals(Arena *arena, SsaModule *module, SharedNames *names) {
    EACH (name, names->defined) {
        SsaSymbol *symbol = find_shared(module, *name);
        if (symbol && symbol->linkage == SSA_WEAK)
            *symbol = (SsaSymbol){symbol->name, symbol->index, SSA_PUBLIC,
                                  .is_foreign_code = symbol->function || symbol->is_foreign_code};
        else if (symbol && ssa_is_defined(symbol))
            symbol->is_kept = true;
    }
    EACH (name, names->weak) {
        const SsaSymbol *symbol = find_shared(module, *name);
        Strings *side = symbol && ssa_is_defined(symbol) ? &names->wanted : &names->defined;
        PUSH(arena, *side, *name);
    }
    EACH (name, names->wanted) {
        SsaSymbol *symbol = find_shared(module, *name);
        if (symbol && ssa_is_defined(symbol))
            symbol->is_kept = true;
    }
}

static Ingredient *module_ingredient(const Compilation *c) {
    EACH (ingredient, *c->ingredients)
        if (ingredient->module)
            return ingredient;
    return NULL;
}

static bool has_definitions(const SsaModule *module) {
    EACH (symbol, module->symbols)
        if (ssa_is_defined(*symbol))
            return true;
    return false;
}

// A machine that knows no entry starts at the first instruction.
static Ingredient *move_to_front(Ingredients *all, Ingredient *ingredient) {
    Ingredient moved = *ingredient;
    memmove(all->items + 1, all->items, (size_t)(ingredient - all->items) * sizeof moved);
    all->items[0] = moved;
    return all->items;
}

static void move_to_back(Ingredients *all, Ingredient *ingredient) {
    Ingredient moved = *ingredient;
    memmove(ingredient, ingredient + 1, (size_t)(&LAST(*all) - ingredient) * sizeof moved);
    LAST(*all) = moved;
}

// Compilers give their functions sizes, and people do not.
static bool is_compiled_unit(const Unit *unit) {
    EACH (symbol, unit->symbols)
        if (symbol->size && symbol->section >= 0 && unit->sections.items[symbol->section].is_code)
            return true;
    return false;
}

static bool has_compiled_objects(const Compilation *c) {
    EACH (ingredient, *c->ingredients)
        if (ingredient->linked.unit && is_compiled_unit(ingredient->linked.unit))
            return true;
    return false;
}

// Adds an empty module, which the library may fill.
static Ingredient *add_library_module(Compilation *c) {
    if (!has_compiled_objects(c) || !c->request->library || !c->machine->convention ||
        !c->machine->pc)
        return NULL;
    Diags unheard = {c->diags->sources};
    SsaModule *module = codegen_new_module(c->arena, &unheard, c->machine, (Span){0});
    if (!module)
        return NULL;
    codegen_count_bytes(module, c->machine);
    module->goal = c->request->optimization;
    PUSH(c->arena, *c->ingredients, (Ingredient){"the C library", module});
    return &LAST(*c->ingredients);
}

static bool has_section(const SharedNames *names, const char *family) {
    EACH (name, names->sections)
        if (section_goes_with(*name, family))
            return true;
    return false;
}

static bool complete(Compilation *c, SsaModule *module, const SharedNames *names) {
    if (!c->request->library || module_is_ssl(module))
        return true;
    Outside outside = {names->defined, names->wanted, has_section(names, ".init_array"),
                       has_section(names, ".fini_array")};
    c->links |= outside.has_constructors || outside.has_destructors;
    if (!runtime_complete(module, c->diags, c->request->library, &outside))
        return false;
    if (module->entry || c->ingredients->count > 1)
        return true;
    diag_error(c->diags, (Span){0}, "the program has no `main`");
    diag_note(c->diags, (Span){0}, "`build -c` makes an object of a part of a program");
    return false;
}

bool compile_program(Compilation *c) {
    Ingredient *own = module_ingredient(c);
    bool is_only_library = !own;
    if (!own && !(own = add_library_module(c)))
        return true;
    SsaModule *module = own->module;
    SharedNames names = names_outside(c, module);
    settle_rivals(c->arena, module, &names);
    if (!complete(c, module, &names))
        return false;
    CodegenOptions options = {c->links, .has_others = c->ingredients->count > 1,
                              .has_start = lists(&names.defined, "_start")};
    EACH (name, names.defined)
        if (strncmp(*name, STORER_PREFIX, strlen(STORER_PREFIX)) == 0)
            PUSH(c->arena, options.storers, *name);
    if (is_only_library && !has_definitions(module) && !options.storers.count) {
        c->ingredients->count--;
        return true;
    }
    options.is_first = !c->links && module->entry;
    if (!generate(c, own, options))
        return false;
    c->uses_heap = find_shared(module, "__heap_start");
    if (module->entry)
        move_to_front(c->ingredients, own);
    else
        move_to_back(c->ingredients, own);
    return true;
}
