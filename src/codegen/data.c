// Gives globals and arrays their addresses.
#include <inttypes.h>

#include "codegen/select.h"

static Access find_access(Compiler *c, int bits) {
    Selector s = selector_for(c, &(Routine){.arena = c->arena});
    const IrExpr *address = tree_register(&s, FIRST_VIRTUAL),
                 *value = tree_register(&s, FIRST_VIRTUAL + 1);
    for (int width = bits; width <= c->target->word_bits; width++) {
        if (!match_store(&s, address, value, width).rule)
            continue;
        Access access = {width,
                         match_value(&s, tree_load(&s, address, width, false), FIRST_VIRTUAL).rule,
                         match_value(&s, tree_load(&s, address, width, true), FIRST_VIRTUAL).rule};
        if (access.can_zero_extend || access.can_sign_extend)
            return access;
    }
    return (Access){0};
}

Access access_for(Compiler *c, int bits, Span needed_at) {
    Access *access = &c->accesses[bits];
    if (!access->bits)
        *access = find_access(c, bits);
    if (!access->bits) {
        if (fits_word(c, bits, needed_at))
            report_lack(c, needed_at,
                        arena_printf(c->arena,
                                     "loads, and one that stores, %d bits of `%s` at an address "
                                     "in a register",
                                     bits, c->target->convention->memory->cells.name));
        *access = (Access){c->target->word_bits, true, true};
    }
    return *access;
}

typedef struct {
    Compiler *compiler;
    uint64_t next;
    Span first_outside;
    bool overflows;
} Placer;

static uint64_t place(Placer *p, int bits, uint64_t count, Span span) {
    const Target *target = p->compiler->target;
    uint64_t size = cells_for(target, access_for(p->compiler, bits, span).bits);
    uint64_t address = round_up(p->next, size);
    uint64_t last = MIN(target->convention->last_global, bit_mask(target->word_bits));
    p->next = address + size * count;
    if (p->next - 1 > last && !p->overflows) {
        p->overflows = true;
        p->first_outside = span;
    }
    return address;
}

// They lie in the order of their declarations, where someone who dumps memory looks for them.
void place_data(Compiler *c) {
    const IrModule *module = c->module;
    const Convention *convention = c->target->convention;
    c->global_addresses = NEW_ARRAY(c->arena, uint64_t, module->globals.count);
    c->array_addresses = NEW_ARRAY(c->arena, uint64_t, module->arrays.count);
    Placer p = {c, convention->first_global};
    for (size_t g = 0, a = 0; g < module->globals.count || a < module->arrays.count;) {
        const IrVar *global = g < module->globals.count ? module->globals.items[g] : NULL;
        const IrArray *array = a < module->arrays.count ? module->arrays.items[a] : NULL;
        if (global && (!array || global->span.offset < array->span.offset))
            c->global_addresses[g++] = place(&p, global->bits, 1, global->span);
        else if (array)
            c->array_addresses[a++] = place(&p, array->bits, array->count, array->span);
    }
    c->data_end = p.next;
    if (!p.overflows)
        return;
    diag_error(
        c->diags, p.first_outside,
        "this does not fit: `%s` has %" PRIu64 " cells for globals, and the program needs %" PRIu64,
        convention->memory->cells.name, convention->last_global - convention->first_global + 1,
        p.next - convention->first_global);
    diag_note(c->diags, convention->span, "the convention says where globals go");
}
