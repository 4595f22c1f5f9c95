#include "driver/runtime/constructors.h"

#include <stdlib.h>

#include "ir/ssa/builder.h"

static const SsaSignature takes_nothing = {0};

// A section's name ends in its priority.
static int compare_entries(const void *a, const void *b) {
    const SsaSymbol *first = *(SsaSymbol *const *)a, *second = *(SsaSymbol *const *)b;
    int order = strcmp(first->section, second->section);
    return order ? order : first->index - second->index;
}

static void gather(SsaModule *module, const char *section, const char *name, bool is_backward) {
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

static SsaValue *bound_of(SsaModule *module, SsaFunction *function, const char *section,
                          const char *bound) {
    const char *name = arena_printf(module->arena, "__%s_%s", section + 1, bound);
    return ssa_address(function, module->address_bits, ssa_symbol(module, name, SSA_PUBLIC), 0);
}

static void walk(SsaModule *module, const char *section, const char *name, bool is_backward) {
    SsaFunction *function = ssa_define_function(module, ssa_symbol(module, name, SSA_PUBLIC));
    SsaBuilder b = {function, ssa_new_block(function)};
    SsaBlock *test = ssa_new_block(function), *body = ssa_new_block(function),
             *done = ssa_new_block(function);
    SsaValue *start = bound_of(module, function, section, "start"),
             *end = bound_of(module, function, section, "end");
    int bits = module->address_bits;
    uint64_t size = (uint64_t)MAX(bits / module->cell_bits, 1);
    ssa_jump(&b, test);
    b.block = test;
    SsaValue *at = ssa_phi(&b, bits);
    ssa_branch(&b, ssa_binary(&b, IR_NE, at, is_backward ? start : end), body, done);
    b.block = body;
    SsaValue *next = ssa_with_constant(&b, IR_ADD, at, is_backward ? -size : size);
    SsaAccess entry = {bits, .alignment = (uint16_t)size};
    ssa_call(&b, ssa_load(&b, bits, is_backward ? next : at, entry), &takes_nothing, NULL, NULL);
    ssa_jump(&b, test);
    at->operands[0] = is_backward ? end : start;
    at->operands[1] = next;
    b.block = done;
    ssa_return(&b, NULL);
    ssa_tidy(function);
}

void gather_constructors(SsaModule *module, const Outside *outside) {
    (outside->has_constructors ? walk : gather)(module, ".init_array", "__corewright_construct",
                                                false);
    (outside->has_destructors ? walk : gather)(module, ".fini_array", "__corewright_destruct",
                                               true);
}
