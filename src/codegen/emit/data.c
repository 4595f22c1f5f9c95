// Gives globals and arrays their addresses.
#include <inttypes.h>

#include "codegen/compiler.h"

void place_data(Compiler *c) {
    const Convention *convention = c->target->convention;
    uint64_t last = MIN(convention->last_global, bit_mask(c->target->word_bits));
    const SsaSymbol *first_outside = NULL;
    c->addresses = NEW_ARRAY(c->arena, uint64_t, c->module->symbols.count);
    c->data_end = convention->first_global;
    EACH (symbol, c->module->symbols) {
        const SsaData *data = (*symbol)->data;
        if (!data)
            continue;
        c->addresses[(*symbol)->index] = round_up(c->data_end, data->alignment);
        c->data_end = c->addresses[(*symbol)->index] + data->size;
        if (c->data_end - 1 > last && !first_outside)
            first_outside = *symbol;
    }
    if (!first_outside)
        return;
    diag_error(
        c->diags, first_outside->span,
        "this does not fit: `%s` has %" PRIu64 " cells for globals, and the program needs %" PRIu64,
        convention->memory->cells.name, convention->last_global - convention->first_global + 1,
        c->data_end - convention->first_global);
    diag_note(c->diags, convention->span, "the convention says where globals go");
}

bool known_address(const Compiler *c, const SsaSymbol *symbol, uint64_t *address) {
    *address = c->addresses[symbol->index];
    return symbol->data;
}
