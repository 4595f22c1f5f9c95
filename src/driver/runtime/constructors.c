#include "driver/runtime/constructors.h"

#include <stdlib.h>

#include "ir/ssa/builder.h"

// A section's name ends in its priority.
static int compare_entries(const void *a, const void *b) {
    const SsaSymbol *first = *(SsaSymbol *const *)a, *second = *(SsaSymbol *const *)b;
    int order = strcmp(first->section, second->section);
    return order ? order : first->index - second->index;
}

static void gather(SsaModule *module, const char *section, const char *name, bool is_backward) {
    static const SsaSignature takes_nothing = {0};
    VEC(SsaSymbol *) entries = {0};
    EACH (item, module->symbols) {
        SsaSymbol *symbol = *item;
        if (symbol->data && symbol->section && !strncmp(symbol->section, section, strlen(section)))
            PUSH(module->arena, entries, symbol);
    }
    if (!entries.count)
        return;
    qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
    SsaFunction *function = ssa_define_function(module, ssa_symbol(module, name, SSA_PUBLIC));
    SsaBuilder b = {function, ssa_new_block(function)};
    for (size_t i = 0; i < entries.count; i++) {
        SsaSymbol *entry = entries.items[is_backward ? entries.count - 1 - i : i];
        entry->is_kept = false;
        EACH (datum, entry->data->initial)
            if (datum->symbol)
                ssa_call(&b, ssa_address(function, module->address_bits, datum->symbol, 0),
                         &takes_nothing, NULL, NULL);
    }
    ssa_return(&b, NULL);
    ssa_tidy(function);
}

void gather_constructors(SsaModule *module) {
    gather(module, ".init_array", "__corewright_construct", false);
    gather(module, ".fini_array", "__corewright_destruct", true);
}
