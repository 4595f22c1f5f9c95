// The listing: each statement with its address and cells, and then the symbols.
#include <stdlib.h>

#include "asm/assembler.h"

enum { CELL_COLUMNS = 17, MOST_ROWS = 8 };

typedef struct {
    Assembler *as;
    Writer *out;
    int digit_bits, address_digits, cell_columns;
} Lister;

static int digits_for(const Lister *lister, int bits) {
    return (bits + lister->digit_bits - 1) / lister->digit_bits;
}

static void write_number(const Lister *lister, uint64_t value, int digits) {
    (lister->digit_bits == 1   ? write_binary
     : lister->digit_bits == 3 ? write_octal
                               : write_hex)(lister->out, value, digits);
}

// Gives the number of cells that fitted.
static size_t write_cells(const Lister *lister, uint64_t address, const Cells *cells, size_t first,
                          size_t count) {
    int digits = digits_for(lister, cells->bits);
    count = MIN(count, (size_t)((lister->cell_columns + 1) / (digits + 1)));
    write_number(lister, address, lister->address_digits);
    write_char(lister->out, ' ');
    for (size_t i = 0; i < count; i++) {
        write_char(lister->out, ' ');
        write_number(lister, cells_get(cells, first + i), digits);
    }
    return count;
}

static void write_row(const Lister *lister, const Row *row, Text text) {
    const Assembler *as = lister->as;
    Writer *out = lister->out;
    const Cells *cells = &as->sections.items[row->start.section].cells;
    size_t first, count = row_cells(as, row, &first), shown = 0;
    uint64_t address = spot_address(as, count ? row->start : row->end),
             start = writer_position(out);
    if (count || row->shows_address)
        shown = write_cells(lister, address, cells, first, count);
    write_padding(out, start + (uint64_t)(lister->address_digits + 2 + lister->cell_columns));
    write_string(out, row->depth ? " +" : " |");
    if (text.length)
        write_format(out, " %*s%.*s", 2 * MIN(row->depth, 8), "", TEXT_ARGS(text));
    write_char(out, '\n');
    for (int rows = 1; shown < count; rows++) {
        if (rows == MOST_ROWS && count - shown > 64) {
            write_format(out, "%*s  and %zu more cells\n", lister->address_digits, "",
                         count - shown);
            break;
        }
        shown += write_cells(lister, address + shown, cells, first + shown, count - shown);
        write_char(out, '\n');
    }
}

// `next` is how far the listing has come in each section's fixups.
static void write_fixups(const Lister *lister, const Row *row, size_t *next) {
    const OpenSection *section = &lister->as->sections.items[row->start.section];
    uint64_t end = spot_address(lister->as, row->start) + row_cells(lister->as, row, &(size_t){0});
    for (next += row->start.section; *next < section->listed_fixups.count; ++*next) {
        const ListedFixup *fixup = &section->listed_fixups.items[*next];
        if (fixup->offset >= end)
            return;
        write_format(lister->out, "%*s |   fixup at ",
                     lister->address_digits + 2 + lister->cell_columns, "");
        write_number(lister, fixup->offset, 1);
        write_format(lister->out, ": %s\n", fixup->text);
    }
}

static int by_name(const void *left, const void *right) {
    const Symbol *a = *(Symbol *const *)left, *b = *(Symbol *const *)right;
    int order = strcmp(a->name->start, b->name->start);
    return order ? order : (a->span.offset > b->span.offset) - (a->span.offset < b->span.offset);
}

static void write_symbols(const Lister *lister) {
    Assembler *as = lister->as;
    if (as->symbols.count)
        qsort(as->symbols.items, as->symbols.count, sizeof *as->symbols.items, by_name);
    const char *heading = "\nSymbols\n";
    EACH (symbol, as->symbols) {
        if (!is_listed(*symbol))
            continue;
        Wide value = symbol_value(as, *symbol, (Span){0}).number;
        write_format(lister->out, "%s%s", heading, value < 0 ? "-" : "");
        write_number(lister, (uint64_t)MAX(value, -value), lister->address_digits);
        write_format(lister->out, "  %s\n", (*symbol)->name->start);
        heading = "";
    }
}

void write_listing(Assembler *as) {
    int base = as->options->listing_base;
    Lister lister = {as, as->options->listing,
                     base == 2   ? 1
                     : base == 8 ? 3
                                 : 4,
                     .cell_columns = CELL_COLUMNS};
    EACH (memory, as->machine->memories) {
        lister.address_digits =
            MAX(lister.address_digits, digits_for(&lister, (*memory)->address_bits));
        lister.cell_columns = MAX(lister.cell_columns, digits_for(&lister, (*memory)->cells.bits));
    }
    const char *last_line = NULL;
    size_t *next_fixups = NEW_ARRAY(as->arena, size_t, as->sections.count);
    EACH (row, as->rows) {
        Text text = row->text ? text_of(row->text)
                              : sources_locate(as->diags->sources, row->span).line_text;
        bool is_repeat = !row->text && text.start == last_line; // a further statement of one line
        last_line = row->text ? last_line : text.start;
        if (!is_repeat || row_cells(as, row, &(size_t){0}))
            write_row(&lister, row, is_repeat ? text_of("") : text);
        write_fixups(&lister, row, next_fixups);
    }
    write_symbols(&lister);
}
