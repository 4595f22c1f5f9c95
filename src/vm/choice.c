#include "vm/choice.h"

static bool choose_function(const Tailor *t, const char *name) {
    const ProgramSymbol *symbol = program_find_symbol(t->program, text_of(name));
    Site *start =
        symbol && symbol->value < MEMORY_BYTES ? site_at(t->flow, (uint32_t)symbol->value) : NULL;
    if (!start) {
        Suggestion suggestion = {.wrong = text_of(name)};
        EACH (other, t->program->symbols)
            if (!symbol)
                suggestion_offer(&suggestion, text_of(other->name));
        diag_error(t->diags, (Span){0}, "`%s` is no label of bytecode%s", name,
                   suggestion_hint(t->arena, &suggestion));
        return false;
    }
    Sites sites = function_at(t->arena, t->flow, start);
    EACH (site, sites)
        (*site)->is_chosen = true;
    start->is_leader = start->is_landing = true;
    return true;
}

static void warn_of_data(const Tailor *t) {
    EACH (item, t->flow->sites) {
        const Site *site = *item;
        bool follows_data = site->index && item[-1]->is_data && item[-1]->next == site->address;
        if (site->is_chosen && site->is_data && !follows_data)
            diag_warning(t->diags, site->span,
                         "this stays interpreted, since the program reads or changes its bytes");
    }
}

// Behind the runtime, or else as much of the other area as the program leaves alone.
static uint32_t room_for_native_code(const Tailor *t) {
    const Abi *abi = t->flow->abi;
    uint32_t apart = 0, end = abi->runtime.start + abi->runtime.size;
    for (uint32_t at = abi->translated.start;
         apart < abi->translated.size && at < MEMORY_BYTES && !t->trial->touched[at] &&
         !image_find(t->program->images.items, at);
         at++)
        apart++;
    const Runtime *bare = runtime_assemble(t->arena, t->diags, abi, &t->plan);
    return MAX(apart, bare && bare->end < end ? end - bare->end : 0);
}

// Leaves the instructions that run least to the interpreter, until the others fit.
static void fit_choice_to_room(const Tailor *t) {
    uint32_t size = native_size(t), room = room_for_native_code(t);
    if (size <= room)
        return;
    size_t chosen = t->flow->sites.count;
    bool fits = false;
    for (uint64_t least = 1; chosen && !fits; least *= 2) {
        size_t before = chosen;
        chosen = 0;
        EACH (site, t->flow->sites)
            chosen += (*site)->is_chosen &= (*site)->runs >= least;
        fits = chosen < before && native_size(t) <= room;
    }
    diag_warning(t->diags, (Span){0},
                 "native code for all would take %u bytes, and there are %u; only the %zu of %zu "
                 "instructions that run most are translated",
                 size, room, chosen, t->flow->sites.count);
}

bool choose_sites(Tailor *t, const Strings *functions, bool has_traps) {
    bool is_good = true, takes_all = !functions->count && !has_traps;
    EACH (name, *functions)
        is_good &= choose_function(t, *name);
    if (has_traps && !functions->count)
        diag_warning(t->diags, (Span){0},
                     "the program stays interpreted, since native code would pass its instruction "
                     "trap; `--on-host=native:NAME` translates functions that may");
    EACH (site, t->flow->sites)
        (*site)->is_chosen |= takes_all;
    warn_of_data(t);
    if (takes_all)
        fit_choice_to_room(t);
    return is_good;
}
