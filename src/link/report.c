#include "link/report.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/search.h"
#include "link/placement.h"

static int compare_symbols(const void *left, const void *right) {
    const ProgramSymbol *a = left, *b = right;
    if (a->memory != b->memory)
        return (unsigned)a->memory < (unsigned)b->memory ? -1 : 1; // NO_MEMORY goes last
    if (a->memory != NO_MEMORY && a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return strcmp(a->name, b->name);
}

static ProgramSymbols sorted(Arena *scratch, ProgramSymbols symbols) {
    UNSHARE(scratch, symbols);
    if (symbols.count)
        qsort(symbols.items, symbols.count, sizeof *symbols.items, compare_symbols);
    return symbols;
}

void write_symbols(Arena *scratch, const Machine *machine, const Program *program, Writer *out) {
    ProgramSymbols symbols = sorted(scratch, program->symbols);
    EACH (symbol, symbols) {
        const Memory *memory =
            symbol->memory == NO_MEMORY ? NULL : machine->memories.items[symbol->memory];
        if (symbol == symbols.items || symbol->memory != symbol[-1].memory) {
            write_string(out, memory ? "; labels in " : "; constants");
            write_format(out, "%s\n", memory ? memory->cells.name : "");
        }
        bool is_negative = !memory && (int64_t)symbol->value < 0;
        write_string(out, symbol->name);
        write_string(out, is_negative ? " = -0x" : " = 0x");
        write_hex(out, is_negative ? -symbol->value : symbol->value,
                  memory ? hex_digits(memory->address_bits) : 1);
        write_char(out, '\n');
    }
}

static void write_row(Writer *out, const Memory *memory, uint64_t first, uint64_t end,
                      const char *name, const char *remark) {
    int digits = hex_digits(bits_needed(memory->cells.count - 1));
    if (first < end)
        write_format(out, "  0x%0*" PRIX64 "..0x%0*" PRIX64 " %10" PRIu64 "  %s%s\n", digits, first,
                     digits, end - 1, end - first, name, remark);
}

// The first label at or after that address.
static size_t first_label(const ProgramSymbols *symbols, int memory, uint64_t address) {
    const ProgramSymbol key = {"", address, memory};
    return COUNT_WHILE(i, symbols->count, compare_symbols(&symbols->items[i], &key) < 0);
}

// Lists what each unit gave to a section, with its labels.
static void write_contributions(Writer *out, const Memory *memory, const Section *section,
                                const ProgramSymbols *symbols) {
    int digits = hex_digits(bits_needed(memory->cells.count - 1));
    EACH (part, section->contributions) {
        uint64_t end = part->address + part->count;
        write_format(out, "  %*s0x%0*" PRIX64 " %10" PRIu64 "    %s of %s\n", digits + 4, "",
                     digits, part->address, part->count, part->name, part->path);
        end = part == &LAST(section->contributions) ? end + 1 : part[1].address;
        for (size_t i = first_label(symbols, section->memory, part->address),
                    last = first_label(symbols, section->memory, end);
             i < last; i++)
            write_format(out, "  %*s0x%0*" PRIX64 "%17s%s\n", digits + 4, "", digits,
                         symbols->items[i].value, "", symbols->items[i].name);
    }
}

static void write_memory_map(Writer *out, const Memory *memory, const Placements *placements,
                             const ProgramSymbols *symbols) {
    uint64_t used = 0, address = 0, count = memory->cells.count;
    EACH (placement, *placements)
        used += placement->extent->count;
    if (placements->count) // overlays may lie past the end
        count = MAX(count, (uint64_t)placement_end(&LAST(*placements)));
    write_format(out, "%s: %" PRIu64 " cells of %d bits, %" PRIu64 " used, %" PRIu64 " free\n",
                 memory->cells.name, count, memory->cells.bits, used, count - used);
    EACH (placement, *placements) {
        const Extent *extent = placement->extent;
        write_row(out, memory, address, extent->address, "(free)", "");
        address = extent->address + extent->count;
        write_row(out, memory, extent->address, address, placement->section->name,
                  extent->is_reserved ? " (reserved)" : "");
        if (extent == &LAST(placement->section->extents))
            write_contributions(out, memory, placement->section, symbols);
    }
    write_row(out, memory, address, count, "(free)", "");
}

void write_map(Arena *scratch, const Machine *machine, const Object *object, Writer *out) {
    ProgramSymbols symbols = sorted(scratch, object->symbols);
    for (size_t i = 0; i < machine->memories.count; i++) {
        Placements placements = placements_in(scratch, object, (int)i);
        write_string(out, i ? "\n" : "");
        write_memory_map(out, machine->memories.items[i], &placements, &symbols);
    }
}
