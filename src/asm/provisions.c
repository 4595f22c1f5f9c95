// Gives a program in one piece the symbols that a linker would provide.
#include "asm/assembler.h"

static bool value_of(Assembler *as, const Provided *provided, uint64_t *value) {
    int memory;
    bool exists =
        provision_value(&provided->provision, as->bounds.items, as->bounds.count, value, &memory);
    provided->symbol->memory = (int8_t)memory;
    return exists;
}

void record_bounds(Assembler *as, const OpenSection *section, uint64_t end) {
    const Gap *start = section->gaps.items;
    const Memory *home = section->home ? section->home : section->memory;
    bool is_apart = section->has_address && strcmp(section->name, section->rule->name) != 0;
    const char *table = section_table(section->name);
    PUSH(as->arena, as->bounds,
         (SectionBounds){table ? table : section->name, is_apart ? NULL : section->rule,
                         section->memory->cells.index, home->cells.index, start->address, end,
                         start->address + start->displacement});
}

void provide_symbols(Assembler *as) {
    EACH (section, as->sections)
        record_bounds(as, section, 0);
    EACH (symbol, as->symbols) {
        Provided provided = {*symbol};
        if ((*symbol)->state == SYMBOL_UNDEFINED && (*symbol)->name &&
            provision_find(as->machine, (*symbol)->name->start, &provided.provision) &&
            value_of(as, &provided, &(uint64_t){0})) {
            (*symbol)->state = SYMBOL_NUMBER;
            PUSH(as->arena, as->provided, provided);
        }
    }
}

bool update_provided_symbols(Assembler *as) {
    bool has_changed = false;
    EACH (provided, as->provided) {
        uint64_t value;
        value_of(as, provided, &value);
        has_changed |= provided->symbol->number != (int64_t)value;
        provided->symbol->number = (int64_t)value;
    }
    return has_changed;
}
