// Declarations of a host machine, and of the code that runs on it.
#include "isa/hosting.h"

#include "isa/load/loader.h"

void build_host(Parser *p, Declaration *declaration) {
    Loader *loader = p->loader;
    if (loader->is_host) {
        fail_at(p, declaration->keyword->span, "a host cannot have a host of its own");
        return;
    }
    const Token *name = peek(p);
    const Source *source = expect_description(p, false, &(const char *){0});
    const Machine *host = source ? load_host(loader, source) : NULL;
    if (!host)
        return;
    if (host->code->cells.bits != loader->machine->code->cells.bits)
        fail_at(p, name->span, "the host's cells have %d bits, and this machine's %d",
                host->code->cells.bits, loader->machine->code->cells.bits);
    loader->hosting->machine = host;
    loader->hosting->span = name->span;
    loader->machine->hosting = loader->hosting;
}

HostCode parse_host_code(Parser *p) {
    HostCode code = {string_inside_span(expect_string(p, "assembly for the host"))};
    code.small = accept_words(p, "small")
                     ? string_inside_span(expect_string(p, "assembly for the host"))
                     : code.fast;
    return code;
}

void build_routine(Parser *p, Declaration *declaration) {
    static const char *const uses[] = {[ROUTINE_CORE] = ", core",
                                       [ROUTINE_LAST] = ", last",
                                       [ROUTINE_JSR] = ", jsr",
                                       [ROUTINE_JMP] = ", jmp"};
    HostRoutine routine = {text_copy(p->arena, expect_name(p, "a name")->text), declaration->doc,
                           .category = declaration->category};
    for (RoutineUse use = ROUTINE_CORE; use < COUNT(uses) && !routine.use; use++)
        if (accept_words(p, uses[use]))
            routine.use = use;
    routine.code = parse_host_code(p);
    PUSH(p->arena, p->loader->hosting->routines, routine);
}

void complete_hosting(Loader *loader) {
    if (!loader->machine->hosting)
        return;
    Map features = {0};
    EACH (item, loader->declarations) {
        Declaration *declaration = *item;
        if (declaration->is_removed || declaration->is_member || !declaration->name)
            continue;
        Text name = declaration->name->text;
        const Symbol *symbol =
            declaration->kind->naming >= NAMED_SYMBOL ? symbol_of(loader, declaration) : NULL;
        if (symbol && symbol->kind == SYMBOL_CONST) {
            declaration->is_used = true; // by host code, for all that we know
            PUSH(loader->arena, loader->hosting->constants,
                 (Constant){symbol->name, symbol->number});
        } else if (declaration->kind->build == build_feature && !map_get(&features, name)) {
            map_put(loader->scratch, &features, name, declaration);
            PUSH(loader->arena, loader->hosting->constants,
                 (Constant){arena_printf(loader->arena, "FEATURE_%.*s", TEXT_ARGS(name)), 1});
        }
    }
}
