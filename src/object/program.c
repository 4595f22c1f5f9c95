#include "object/program.h"

const ProgramSymbol *program_find_symbol(const Program *program, Text name) {
    const ProgramSymbol *found = NULL;
    EACH (symbol, program->symbols) {
        if (text_is(name, symbol->name))
            return symbol;
        if (text_is_any_case(name, symbol->name))
            found = symbol;
    }
    return found;
}

const ProgramSymbol *program_label_before(const Program *program, int memory, uint64_t address,
                                          uint32_t bank_shift) {
    const ProgramSymbol *best = NULL;
    EACH (symbol, program->symbols)
        if (symbol->memory == memory && symbol->bank_shift == bank_shift &&
            symbol->value <= address && (!best || symbol->value > best->value))
            best = symbol;
    return best && best->size && address - best->value > best->size ? NULL : best;
}

Span program_source_at(const Program *program, int memory, uint64_t address, uint32_t bank_shift) {
    EACH (line, program->lines)
        if (line->memory == memory && line->bank_shift == bank_shift &&
            address - line->address < line->count)
            return line->span;
    return (Span){0};
}

uint64_t preset_value(const Presets *presets, const char *name) {
    EACH (preset, *presets)
        if (strcmp(preset->name, name) == 0)
            return preset->value;
    return 0;
}
