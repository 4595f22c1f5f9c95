// The symbols of a module.
#include "ir/ssa.h"

SsaModule *ssa_new_module(Arena *arena, int cell_bits, int address_bits) {
    return CLONE(arena, SsaModule, arena, cell_bits, address_bits);
}

SsaSymbol *ssa_symbol(SsaModule *module, const char *name, SsaLinkage linkage) {
    SsaSymbol *symbol = linkage == SSA_PRIVATE ? NULL : map_get(&module->shared, text_of(name));
    if (symbol)
        return symbol;
    symbol = CLONE(module->arena, SsaSymbol, name, (int)module->symbols.count, linkage);
    PUSH(module->arena, module->symbols, symbol);
    if (linkage != SSA_PRIVATE)
        map_put(module->arena, &module->shared, text_of(name), symbol);
    return symbol;
}

SsaFunction *ssa_define_function(SsaModule *module, SsaSymbol *symbol) {
    return symbol->function = CLONE(module->arena, SsaFunction, module->arena, symbol);
}

typedef struct {
    Arena *arena;
    bool *is_needed; // by index
    VEC(SsaSymbol *) pending;
} Search;

static void need(Search *s, SsaSymbol *symbol) {
    if (s->is_needed[symbol->index])
        return;
    s->is_needed[symbol->index] = true;
    PUSH(s->arena, s->pending, symbol);
}

static void follow(Search *s, SsaSymbol **reference) {
    while ((*reference)->alias)
        *reference = (*reference)->alias;
    need(s, *reference);
}

static void follow_references(Search *s, SsaSymbol *symbol) {
    if (symbol->alias)
        follow(s, &symbol->alias);
    if (symbol->data)
        EACH (datum, symbol->data->initial)
            if (datum->symbol)
                follow(s, &datum->symbol);
    if (!symbol->function)
        return;
    EACH_VALUE (value, symbol->function)
        for (int i = 0; i < (*value)->operand_count; i++)
            if ((*value)->operands[i]->kind == SSA_ADDRESS)
                follow(s, &(*value)->operands[i]->symbol);
}

void ssa_prune(SsaModule *module) {
    Arena *scratch = arena_child(module->arena);
    Search s = {scratch, NEW_ARRAY(scratch, bool, module->symbols.count)};
    if (module->entry)
        follow(&s, &module->entry);
    if (module->initializer)
        need(&s, module->initializer);
    EACH (symbol, module->symbols)
        if ((*symbol)->is_kept)
            need(&s, *symbol);
    while (s.pending.count)
        follow_references(&s, s.pending.items[--s.pending.count]);

    size_t kept = 0;
    module->shared = (Map){0};
    EACH (item, module->symbols) {
        SsaSymbol *symbol = *item;
        if (!s.is_needed[symbol->index])
            continue;
        symbol->index = (int)kept;
        module->symbols.items[kept++] = symbol;
        if (symbol->linkage != SSA_PRIVATE)
            map_put(module->arena, &module->shared, text_of(symbol->name), symbol);
    }
    module->symbols.count = kept;
    arena_free(scratch);
}
