#include "object/dwarf.h"

#include <stdlib.h>

#include "base/writer.h"

// The numbers of the DWARF 4 standard, section 7.
enum {
    VERSION = 4,
    ADDRESS_BYTES = 4,
    TAG_LABEL = 0x0A,
    TAG_COMPILE_UNIT = 0x11,
    AT_NAME = 0x03,
    AT_STMT_LIST = 0x10,
    AT_LOW_PC = 0x11,
    AT_LANGUAGE = 0x13,
    AT_COMP_DIR = 0x1B,
    AT_PRODUCER = 0x25,
    AT_RANGES = 0x55,
    FORM_ADDR = 0x01,
    FORM_DATA2 = 0x05,
    FORM_STRING = 0x08,
    FORM_SEC_OFFSET = 0x17,
    LANG_C89 = 0x0001,
    LANG_ASSEMBLY = 0x8001,
    LNS_COPY = 1,
    LNS_ADVANCE_PC = 2,
    LNS_ADVANCE_LINE = 3,
    LNS_SET_FILE = 4,
    LNE_END_SEQUENCE = 1,
    LNE_SET_ADDRESS = 2,
};

enum { LINE_BASE = -3, LINE_RANGE = 12, OPCODE_BASE = 13 };
enum { ABBREVIATION_UNIT = 1, ABBREVIATION_LABEL };

typedef enum { ABBREV, INFO, LINE, RANGES } Part;

static const char *const part_names[DWARF_SECTIONS] = {".debug_abbrev", ".debug_info",
                                                       ".debug_line", ".debug_ranges"};

typedef VEC(UnitLine) Lines;

typedef struct {
    Arena *arena;
    const DwarfOptions *options;
    Unit *unit;
    bool is_placed; // every address is absolute, so there are no fixups
    int first_part; // among the unit's sections
    uint32_t *section_symbols;
    Writer parts[DWARF_SECTIONS];
    Lines lines;
    Strings files;
    Map file_numbers;
} Dwarf;

static void store_number(const Dwarf *d, char *at, uint64_t value, int size) {
    for (int i = 0; i < size; i++)
        at[d->options->is_big_endian ? size - 1 - i : i] = (char)(value >> 8 * i);
}

static void put_number(Dwarf *d, Part part, uint64_t value, int size) {
    store_number(d, writer_claim(&d->parts[part], (size_t)size), value, size);
}

static void put_string(Dwarf *d, Part part, const char *string) {
    write_text(&d->parts[part], (Text){string, strlen(string) + 1});
}

// Signed LEB128. A number that is not negative also reads the same as an unsigned one.
static void put_leb(Dwarf *d, Part part, int64_t value) {
    for (; value < -64 || value > 63; value >>= 7)
        put_number(d, part, (uint64_t)value | 0x80, 1);
    put_number(d, part, (uint64_t)value & 0x7F, 1);
}

static void put_address(Dwarf *d, Part part, int section, uint64_t offset) {
    Unit *unit = d->unit;
    if (!d->is_placed) {
        uint32_t *symbol = &d->section_symbols[section];
        if (!*symbol) {
            *symbol = (uint32_t)unit->symbols.count;
            PUSH(d->arena, unit->symbols, (UnitSymbol){"", .section = section});
        }
        PUSH(d->arena, unit->sections.items[d->first_part + (int)part].fixups,
             (Fixup){(uint32_t)d->parts[part].buffer.count, d->options->address_relocation, *symbol,
                     (int64_t)offset});
    }
    put_number(d, part, d->is_placed ? MIN(offset, UINT32_MAX) : 0, ADDRESS_BYTES);
}

// Completes the length at `start`, which counts all that follows it.
static void store_length(Dwarf *d, Part part, size_t start) {
    Writer *out = &d->parts[part];
    store_number(d, out->buffer.items + start, out->buffer.count - start - 4, 4);
}

static bool is_in_code(const Dwarf *d, int section) {
    return section >= 0 && d->unit->sections.items[section].memory == d->options->code_memory;
}

static int file_number(Dwarf *d, const Source *source) {
    const int *number = map_get(&d->file_numbers, text_of(source->path));
    if (!number) {
        PUSH(d->arena, d->files, source->path);
        number = CLONE(d->arena, int, (int)d->files.count);
        map_put(d->arena, &d->file_numbers, text_of(source->path), number);
    }
    return *number;
}

static bool adjoins(const UnitLine *line) {
    return line->section == line[-1].section &&
           line->offset == (uint64_t)line[-1].offset + line[-1].count;
}

static void put_row(Dwarf *d, int64_t cells, int64_t lines) {
    int64_t special = lines - LINE_BASE + LINE_RANGE * cells + OPCODE_BASE;
    if (lines >= LINE_BASE && lines < LINE_BASE + LINE_RANGE && special <= UINT8_MAX) {
        put_number(d, LINE, (uint64_t)special, 1);
        return;
    }
    put_number(d, LINE, LNS_ADVANCE_PC, 1);
    put_leb(d, LINE, cells);
    put_number(d, LINE, LNS_ADVANCE_LINE, 1);
    put_leb(d, LINE, lines);
    put_number(d, LINE, LNS_COPY, 1);
}

static void put_extended(Dwarf *d, int opcode, int operand_bytes) {
    put_number(d, LINE, 0, 1);
    put_leb(d, LINE, 1 + operand_bytes);
    put_number(d, LINE, (uint64_t)opcode, 1);
}

// Covers the lines from `first` that follow each other in memory, and gives their end.
static const UnitLine *put_sequence(Dwarf *d, const UnitLine *first) {
    const UnitLine *line = first;
    int file = 1, number = 1;
    int64_t cells = 0;
    put_extended(d, LNE_SET_ADDRESS, ADDRESS_BYTES);
    put_address(d, LINE, first->section, first->offset);
    do {
        Location where = sources_locate(d->options->sources, line->span);
        int new_file = where.source ? file_number(d, where.source) : file;
        if (new_file != file) {
            put_number(d, LINE, LNS_SET_FILE, 1);
            put_leb(d, LINE, new_file);
        }
        if (line == first || new_file != file || where.line != number) {
            put_row(d, cells, where.line - number);
            cells = 0;
        }
        file = new_file;
        number = where.line;
        cells += line->count;
    } while (++line <= &LAST(d->lines) && adjoins(line));
    put_number(d, LINE, LNS_ADVANCE_PC, 1);
    put_leb(d, LINE, cells);
    put_extended(d, LNE_END_SEQUENCE, 0);
    return line;
}

static void put_line_table(Dwarf *d) {
    static const char parameters[] = {1, 1, 1, LINE_BASE, LINE_RANGE, OPCODE_BASE},
                      operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    Writer *out = &d->parts[LINE];
    file_number(d, &(Source){d->options->path});
    EACH (line, d->lines)
        if (line->span.offset)
            file_number(d, sources_find(d->options->sources, line->span));
    put_number(d, LINE, 0, 4);
    put_number(d, LINE, VERSION, 2);
    size_t header_length = out->buffer.count;
    put_number(d, LINE, 0, 4);
    write_text(out, (Text){parameters, sizeof parameters});
    write_text(out, (Text){operand_counts, sizeof operand_counts});
    put_number(d, LINE, 0, 1); // no folders
    EACH (path, d->files) {
        put_string(d, LINE, *path);
        put_number(d, LINE, 0, 3); // its folder, time and size
    }
    put_number(d, LINE, 0, 1);
    store_length(d, LINE, header_length);
    for (const UnitLine *line = d->lines.items; line && line <= &LAST(d->lines);)
        line = put_sequence(d, line);
    store_length(d, LINE, 0);
}

static int by_place(const void *left, const void *right) {
    const UnitLine *a = left, *b = right;
    if (a->section != b->section)
        return a->section - b->section;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// Banks run at the same addresses, but ranges must not overlap.
static void put_ranges(Dwarf *d) {
    if (d->lines.count)
        qsort(d->lines.items, d->lines.count, sizeof *d->lines.items, by_place);
    for (const UnitLine *line = d->lines.items; line && line <= &LAST(d->lines);) {
        int section = line->section;
        uint64_t start = line->offset, end = start;
        for (; line <= &LAST(d->lines) && line->section == section && line->offset <= end; line++)
            end = MAX(end, (uint64_t)line->offset + line->count);
        put_address(d, RANGES, section, start);
        put_address(d, RANGES, section, end);
    }
    put_number(d, RANGES, 0, 2 * ADDRESS_BYTES);
}

static void put_abbreviations(Dwarf *d) {
    // clang-format off
    static const char table[] = {
        ABBREVIATION_UNIT, TAG_COMPILE_UNIT, true,
        AT_PRODUCER, FORM_STRING,  AT_LANGUAGE, FORM_DATA2,  AT_NAME, FORM_STRING,
        AT_COMP_DIR, FORM_STRING,  AT_LOW_PC, FORM_ADDR,     AT_RANGES, FORM_SEC_OFFSET,
        AT_STMT_LIST, FORM_SEC_OFFSET,  0, 0,
        ABBREVIATION_LABEL, TAG_LABEL, false,
        AT_NAME, FORM_STRING,  AT_LOW_PC, FORM_ADDR,  0, 0,
        0};
    // clang-format on
    write_text(&d->parts[ABBREV], (Text){table, sizeof table});
}

static void put_compile_unit(Dwarf *d) {
    put_number(d, INFO, 0, 4);
    put_number(d, INFO, VERSION, 2);
    put_address(d, INFO, d->first_part + ABBREV, 0);
    put_number(d, INFO, ADDRESS_BYTES, 1);
    put_leb(d, INFO, ABBREVIATION_UNIT);
    put_string(d, INFO, "Corewright " COREWRIGHT_VERSION);
    put_number(d, INFO, d->options->is_assembly ? LANG_ASSEMBLY : LANG_C89, 2);
    put_string(d, INFO, d->options->path);
    put_string(d, INFO, d->options->folder);
    put_number(d, INFO, 0, ADDRESS_BYTES); // what the ranges count from
    put_address(d, INFO, d->first_part + RANGES, 0);
    put_address(d, INFO, d->first_part + LINE, 0);
    for (size_t i = 0; i < d->unit->symbols.count; i++) {
        UnitSymbol label = d->unit->symbols.items[i];
        if (!is_in_code(d, label.section) || !is_meant_for_people(label.name))
            continue;
        put_leb(d, INFO, ABBREVIATION_LABEL);
        put_string(d, INFO, label.name);
        put_address(d, INFO, label.section, label.value);
    }
    put_number(d, INFO, 0, 1);
    store_length(d, INFO, 0);
}

static void add_parts(Arena *arena, const DwarfOptions *options, Unit *unit, bool is_placed) {
    Dwarf d = {arena,
               options,
               unit,
               is_placed,
               (int)unit->sections.count,
               NEW_ARRAY(arena, uint32_t, unit->sections.count + DWARF_SECTIONS)};
    for (int part = 0; part < DWARF_SECTIONS; part++) {
        d.parts[part] = writer_in_memory(arena);
        PUSH(arena, unit->sections, (UnitSection){part_names[part], NO_MEMORY, .alignment = 1});
    }
    EACH (line, unit->lines)
        if (is_in_code(&d, line->section))
            PUSH(arena, d.lines, *line);
    put_abbreviations(&d);
    put_compile_unit(&d);
    put_line_table(&d);
    put_ranges(&d);
    for (int part = 0; part < DWARF_SECTIONS; part++) {
        UnitSection *section = &unit->sections.items[d.first_part + part];
        section->size = d.parts[part].buffer.count;
        section->cells = (Cells){8, section->size, section->size, d.parts[part].buffer.items};
    }
}

void dwarf_add_to_unit(Arena *arena, const DwarfOptions *options, Unit *unit) {
    add_parts(arena, options, unit, false);
}

// A placed program is like a unit whose one section is all of the code memory.
void dwarf_add_to_object(Arena *arena, const DwarfOptions *options, Object *object) {
    Unit unit = {0};
    PUSH(arena, unit.sections, (UnitSection){.memory = options->code_memory});
    EACH (line, object->lines)
        if (line->memory == options->code_memory)
            PUSH(arena, unit.lines,
                 (UnitLine){0, (uint32_t)line->address, line->count, line->span});
    EACH (symbol, object->symbols)
        if (symbol->memory == options->code_memory)
            PUSH(arena, unit.symbols, (UnitSymbol){symbol->name, symbol->value});
    add_parts(arena, options, &unit, true);
    EACH (section, unit.sections)
        if (section->memory == NO_MEMORY)
            PUSH(arena, object->sections, (Section){section->name, NO_MEMORY, section->cells});
}
