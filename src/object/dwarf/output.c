#include "object/dwarf/output.h"

void dwarf_store(DwarfOutput *d, DwarfPart part, size_t at, uint64_t value, int size) {
    char *octets = d->parts[part].buffer.items + at;
    for (int i = 0; i < size; i++)
        octets[d->options->is_big_endian ? size - 1 - i : i] = (char)(value >> 8 * i);
}

void dwarf_number(DwarfOutput *d, DwarfPart part, uint64_t value, int size) {
    writer_claim(&d->parts[part], (size_t)size);
    dwarf_store(d, part, part_size(d, part) - (size_t)size, value, size);
}

void dwarf_string(DwarfOutput *d, DwarfPart part, const char *string) {
    write_text(&d->parts[part], (Text){string, strlen(string) + 1});
}

void write_leb(Writer *out, int64_t value) {
    for (; value < -64 || value > 63; value >>= 7)
        write_char(out, (char)(value | 0x80));
    write_char(out, (char)(value & 0x7F));
}

void dwarf_address(DwarfOutput *d, DwarfPart part, DebugAddress address) {
    if (d->is_placed || address.base < 0) {
        dwarf_number(d, part, MIN(address.offset, UINT32_MAX), ADDRESS_BYTES);
        return;
    }
    Unit *unit = d->unit;
    uint32_t *symbol = &d->section_symbols[address.base];
    if (!*symbol) {
        *symbol = (uint32_t)unit->symbols.count;
        PUSH(d->arena, unit->symbols, (UnitSymbol){"", .section = address.base});
    }
    PUSH(d->arena, unit->sections.items[d->first_part + (int)part].fixups,
         (Fixup){(uint32_t)part_size(d, part), d->options->address_relocation, *symbol,
                 (int64_t)address.offset});
    dwarf_number(d, part, 0, ADDRESS_BYTES);
}

size_t dwarf_open_length(DwarfOutput *d, DwarfPart part) {
    dwarf_number(d, part, 0, 4);
    return part_size(d, part);
}

void dwarf_close_length(DwarfOutput *d, DwarfPart part, size_t start) {
    dwarf_store(d, part, start - 4, part_size(d, part) - start, 4);
}
