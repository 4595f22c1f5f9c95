// A compile unit's line table.
#include "object/dwarf/output.h"

enum { LINE_BASE = -3, LINE_RANGE = 12, OPCODE_BASE = 13 };

int dwarf_file_number(DwarfOutput *d, DwarfUnit *unit, const char *path) {
    const int *number = map_get(&unit->file_numbers, text_of(path));
    if (!number) {
        PUSH(d->arena, unit->files, path);
        number = CLONE(d->arena, int, (int)unit->files.count);
        map_put(d->arena, &unit->file_numbers, text_of(path), number);
    }
    return *number;
}

static bool adjoins(const DwarfRow *row) {
    const UnitLine *before = &row[-1].line;
    return row->line.section == before->section &&
           row->line.offset == (uint64_t)before->offset + before->count;
}

static void put_opcode(DwarfOutput *d, int opcode, int64_t operand) {
    dwarf_number(d, LINE, (uint64_t)opcode, 1);
    dwarf_leb(d, LINE, operand);
}

static void put_row(DwarfOutput *d, int64_t cells, int64_t lines) {
    int64_t special = lines - LINE_BASE + LINE_RANGE * cells + OPCODE_BASE;
    if (lines >= LINE_BASE && lines < LINE_BASE + LINE_RANGE && special <= UINT8_MAX) {
        dwarf_number(d, LINE, (uint64_t)special, 1);
        return;
    }
    put_opcode(d, DW_LNS_advance_pc, cells);
    put_opcode(d, DW_LNS_advance_line, lines);
    dwarf_number(d, LINE, DW_LNS_copy, 1);
}

static void put_extended(DwarfOutput *d, int opcode, int operand_bytes) {
    put_opcode(d, 0, 1 + operand_bytes);
    dwarf_number(d, LINE, (uint64_t)opcode, 1);
}

// Covers the rows from `first` that follow each other in memory, and gives their end.
static const DwarfRow *put_sequence(DwarfOutput *d, DwarfUnit *unit, const DwarfRow *first) {
    const DwarfRow *row = first;
    int file = 1, number = 1;
    int64_t cells = 0;
    put_extended(d, DW_LNE_set_address, ADDRESS_BYTES);
    dwarf_address(d, LINE, (DebugAddress){first->line.section, first->line.offset});
    do {
        Location where = sources_locate(d->options->sources, row->line.span);
        int new_file = where.source ? dwarf_file_number(d, unit, where.source->path) : file;
        if (new_file != file)
            put_opcode(d, DW_LNS_set_file, new_file);
        if (row->starts_body)
            dwarf_number(d, LINE, DW_LNS_set_prologue_end, 1);
        if (row == first || row->starts_routine || row->starts_body || new_file != file ||
            where.line != number) {
            put_row(d, cells, where.line - number);
            cells = 0;
        }
        file = new_file;
        number = where.line;
        cells += row->line.count;
    } while (++row <= &LAST(unit->rows) && adjoins(row));
    put_opcode(d, DW_LNS_advance_pc, cells);
    put_extended(d, DW_LNE_end_sequence, 0);
    return row;
}

void dwarf_put_lines(DwarfOutput *d, DwarfUnit *unit) {
    static const char parameters[] = {1, 1, 1, LINE_BASE, LINE_RANGE, OPCODE_BASE},
                      operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    EACH (row, unit->rows)
        if (row->line.span.offset)
            dwarf_file_number(d, unit, sources_find(d->options->sources, row->line.span)->path);
    size_t table = dwarf_open_length(d, LINE);
    dwarf_number(d, LINE, DWARF_VERSION, 2);
    size_t header = dwarf_open_length(d, LINE);
    write_text(&d->parts[LINE], (Text){parameters, sizeof parameters});
    write_text(&d->parts[LINE], (Text){operand_counts, sizeof operand_counts});
    dwarf_number(d, LINE, 0, 1); // no folders
    EACH (path, unit->files) {
        dwarf_string(d, LINE, *path);
        dwarf_number(d, LINE, 0, 3); // its folder, time and size
    }
    dwarf_number(d, LINE, 0, 1);
    dwarf_close_length(d, LINE, header);
    for (const DwarfRow *row = unit->rows.items; row && row <= &LAST(unit->rows);)
        row = put_sequence(d, unit, row);
    dwarf_close_length(d, LINE, table);
}
