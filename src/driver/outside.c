#include "driver/outside.h"

typedef struct {
    const Unit *unit;
    bool is_taken;
} Offer;

typedef struct {
    Arena *arena;
    SharedNames names;
    Map offers, defined; // by name
} Survey;

static bool is_shared_definition(const UnitSymbol *symbol) {
    return symbol->binding != BINDING_LOCAL && symbol->section != IN_NO_SECTION;
}

static void add_unit(Survey *s, const Unit *unit) {
    EACH (section, unit->sections)
        PUSH(s->arena, s->names.sections, section->name);
    EACH (symbol, unit->symbols) {
        if (symbol->binding == BINDING_LOCAL)
            continue;
        bool gives_way = symbol->binding == BINDING_WEAK || symbol->section == IN_COMMON;
        Strings *names = !is_shared_definition(symbol) ? &s->names.wanted
                         : gives_way                   ? &s->names.weak
                                                       : &s->names.defined;
        PUSH(s->arena, *names, symbol->name);
        if (is_shared_definition(symbol))
            map_put(s->arena, &s->defined, text_of(symbol->name), symbol);
    }
}

static void add_offers(Survey *s, const Unit *unit) {
    Offer *offer = CLONE(s->arena, Offer, unit);
    EACH (symbol, unit->symbols)
        if (is_shared_definition(symbol) && !map_get(&s->offers, text_of(symbol->name)))
            map_put(s->arena, &s->offers, text_of(symbol->name), offer);
}

static void take_offer(Survey *s, const SsaModule *module, const char *name) {
    Offer *offer = map_get(&s->offers, text_of(name));
    const SsaSymbol *own = map_get(&module->shared, text_of(name));
    if (!offer || offer->is_taken || map_get(&s->defined, text_of(name)) ||
        (own && ssa_is_defined(own)))
        return;
    offer->is_taken = true;
    add_unit(s, offer->unit);
}

SharedNames names_outside(const Compilation *c, const SsaModule *module) {
    Survey s = {c->arena};
    EACH (ingredient, *c->ingredients)
        if (ingredient->source.source)
            list_shared_names(c->arena, c->diags->sources, c->machine, ingredient->source.source,
                              &c->request->options, &s.names);
    EACH (name, s.names.defined)
        map_put(s.arena, &s.defined, text_of(*name), *name);
    EACH (ingredient, *c->ingredients)
        if (ingredient->linked.unit)
            (ingredient->linked.is_optional ? add_offers : add_unit)(&s, ingredient->linked.unit);
    take_offer(&s, module, "_start");
    take_offer(&s, module, "main");
    EACH (symbol, module->symbols)
        if ((*symbol)->linkage == SSA_PUBLIC)
            take_offer(&s, module, (*symbol)->name);
    for (size_t i = 0; i < s.names.wanted.count; i++)
        take_offer(&s, module, s.names.wanted.items[i]);
    return s.names;
}
