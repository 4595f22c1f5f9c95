// Directives that store numbers, text and files.
#include <math.h>
#include <stdlib.h>

#include "asm/assembler.h"

enum { WIDTH_CELL = -1, WIDTH_WORD = -2, WIDTH_IN_NAME = -3 };

static int cells_for(const Cells *cells, int bits) {
    return bits <= cells->bits ? 1 : (bits + cells->bits - 1) / cells->bits;
}

static void check_width(Assembler *as, int bits, Value value) {
    Wide least = sign_extend((uint64_t)1 << (bits - 1), bits);
    if (value.number < least || value.number > bit_mask(bits))
        asm_error(as, value.span, "%s does not fit in %d bit%s (%s..%s)",
                  wide_decimal(as->arena, value.number), bits, plural((uint64_t)bits),
                  wide_decimal(as->arena, least), wide_decimal(as->arena, bit_mask(bits)));
}

void store_datum(Assembler *as, Cells *cells, size_t first, CellOrder order, int bits,
                 Value value) {
    check_width(as, bits, value);
    int count = cells_for(cells, bits);
    uint64_t number = (uint64_t)value.number & bit_mask(bits);
    for (int i = 0; i < count; i++)
        cells_set(cells, first + (size_t)i,
                  number >> part_at(order, i, count) * cells->bits & bit_mask(cells->bits));
}

static void add_datum(Assembler *as, int bits, Value value) {
    OpenSection *section = as->section;
    uint64_t count = (uint64_t)cells_for(&section->cells, bits);
    size_t first;
    if (section->is_reserved && !value.number) // as compilers write `.word 0` in `.bss`
        add_known_gap(as, GAP_RESERVE, count, (GapCause){value.span});
    else if (claim_cells(as, count, value.span, &first))
        store_datum(as, &section->cells, first, section->memory->cells.order, bits, value);
}

void add_value(Assembler *as, int bits, TermRange terms, Span span) {
    Pending pending = {terms, current_spot(as), .is_data = true, .what = (uint32_t)bits};
    if (terms.count == 1 && term_is_number(&LAST(as->terms)))
        add_datum(as, bits, term_value(&as->terms.items[--as->terms.count]));
    else if (claim_cells(as, (uint64_t)cells_for(&as->section->cells, bits), span, &(size_t){0}))
        add_pending(as, pending);
}

static void add_expression(Assembler *as, int bits) {
    Span span = as->at->span;
    TermRange terms;
    if (take_expression(as, &terms))
        add_value(as, bits, terms, span);
}

static bool at_string(const Assembler *as) {
    const AsmToken *at = as->at;
    return at->kind == ASM_STRING ||
           (at->kind == ASM_CHARACTER && (at[1].kind == ASM_END || is_mark(at + 1, ',')));
}

static const Codes *take_codes(Assembler *as) {
    as->codes.count = 0;
    const char *problem = append_codes(as, as->at, true, &as->codes);
    if (problem)
        asm_error(as, as->at->span, "%s", problem);
    as->at++;
    return &as->codes;
}

static void add_string(Assembler *as, int bits, Span span) {
    const Codes *codes = take_codes(as);
    EACH (code, *codes)
        add_datum(as, bits, (Value){*code, span});
}

static int width_of(Assembler *as, int width) {
    int cell_bits = as->section->cells.bits;
    if (width == WIDTH_IN_NAME)
        return (int)strtol(as->at[-1].word->start + 2, NULL, 10);
    return width > 0 ? width : width == WIDTH_WORD && cell_bits <= 8 ? 16 : cell_bits;
}

static void run_data(Assembler *as, int width) {
    int bits = width_of(as, width);
    do {
        Span span = as->at->span;
        if (at_string(as))
            add_string(as, bits, span);
        else
            add_expression(as, bits);
    } while (!as->has_failed && take_mark(as, ','));
}

// Text takes a cell for each character, or as many as a byte needs.
static void run_text(Assembler *as, int is_terminated) {
    int cell_bits = as->section->cells.bits,
        bits = as->character_map.count ? cell_bits : MAX(cell_bits, 8);
    do {
        Span span = as->at->span;
        if (!at_string(as)) {
            asm_expected(as, as->at, "text in double quotes");
            return;
        }
        add_string(as, bits, span);
        if (is_terminated)
            add_datum(as, bits, (Value){0, span});
    } while (!as->has_failed && take_mark(as, ','));
}

static void run_pack(Assembler *as, int is_terminated) {
    const AsmToken *first = as->at;
    int cell_bits = as->section->cells.bits;
    int bits = (int)take_known(as, "the width of a character", 1, cell_bits);
    Codes codes = {0};
    for (bool is_first = true;
         !as->has_failed && (is_first ? asm_expect_mark(as, ',') : take_mark(as, ','));
         is_first = false) {
        Span span = as->at->span;
        if (!at_string(as)) {
            PUSH(as->arena, codes, (uint64_t)take_known(as, "a packed value", 0, bit_mask(bits)));
            continue;
        }
        const Codes *taken = take_codes(as);
        EACH (code, *taken) {
            check_width(as, bits, (Value){*code, span});
            PUSH(as->arena, codes, *code);
        }
    }
    if (is_terminated)
        PUSH(as->arena, codes, 0);
    size_t per_cell = (size_t)(cell_bits / bits);
    for (size_t start = 0; start < codes.count && !as->has_failed; start += per_cell) {
        Wide cell = 0;
        for (size_t i = start; i < start + per_cell; i++)
            cell = cell << bits | (i < codes.count ? codes.items[i] : 0);
        add_datum(as, cell_bits, (Value){cell, first->span});
    }
}

// The lexer knows no fractions, so the number is put together again from its tokens.
static const char *take_fraction(Assembler *as) {
    for (const AsmToken *first = as->at; as->at->kind != ASM_END && !is_mark(as->at, ',');
         as->at++) {
        Text written = sources_text(as->diags->sources, as->at->span);
        if (as->at > first && as->at->follows_blank && !as->at[-1].mark)
            break;
        if (as->at->kind == ASM_NUMBER && is_digit(*written.start)) // with its leading zeros
            write_text(&as->name, written);
        else
            token_write(&as->name, as->at);
    }
    const char *text = writer_string(&as->name);
    as->name.buffer.count = 0;
    return text;
}

static void run_float(Assembler *as, int bits) {
    do {
        const AsmToken *first = as->at;
        const char *text = take_fraction(as);
        char *end;
        union {
            float value;
            uint32_t bits;
        } narrow = {strtof(text, NULL)};
        union {
            double value;
            uint64_t bits;
        } wide = {strtod(text, &end)};
        Span span = span_until_here(as, first);
        if (*end || end == text)
            asm_error(as, span, "expected a number such as 1.5 or 2e-3");
        else if (isinf(bits == 32 ? narrow.value : wide.value) && !strcasestr(text, "inf"))
            asm_error(as, span, "this is too large for a float of %d bits", bits);
        add_datum(as, bits, (Value){bits == 32 ? narrow.bits : wide.bits, span});
    } while (!as->has_failed && take_mark(as, ','));
}

static void run_leb128(Assembler *as, int is_signed) {
    do {
        Span span = as->at->span;
        Wide rest = take_known(as, "the value", is_signed ? INT64_MIN : 0, UINT64_MAX);
        for (; rest < (is_signed ? -64 : 0) || rest > (is_signed ? 63 : 127); rest >>= 7)
            add_datum(as, 8, (Value){(rest & 0x7F) | 0x80, span});
        add_datum(as, 8, (Value){rest & 0x7F, span});
    } while (!as->has_failed && take_mark(as, ','));
}

// A cell takes as many bytes as it has in a binary image.
static void add_bytes(Assembler *as, const unsigned char *bytes, size_t size, Span span) {
    OpenSection *section = as->section;
    int cell_bits = section->cells.bits, count = (cell_bits + 7) / 8;
    size_t first;
    if (size % (size_t)count)
        asm_error(as, span, "these are %zu bytes, but each cell takes %d", size, count);
    if (as->has_failed || !size)
        return;
    if (cell_bits == 8) {
        if (claim_cells(as, size, span, &first))
            memcpy((char *)section->cells.data + first, bytes, size);
        return;
    }
    for (size_t at = 0; at < size && !as->has_failed; at += (size_t)count) {
        uint64_t cell = 0;
        for (int i = 0; i < count; i++)
            cell |= (uint64_t)bytes[at + (size_t)i]
                    << 8 * part_at(section->memory->cells.order, i, count);
        add_datum(as, cell_bits, (Value){cell, span});
    }
}

static void run_incbin(Assembler *as, int variant) {
    (void)variant;
    Span span = as->at->span;
    Arena *scratch = arena_child(as->arena);
    FileContents file =
        find_file(as, scratch, take_string(as, "a file's name"), span, &(const char *){0});
    size_t skipped = take_mark(as, ',')
                         ? (size_t)take_known(as, "the number of bytes to skip", 0, file.size)
                         : 0;
    size_t size = file.size - skipped;
    if (take_mark(as, ','))
        size = (size_t)take_known(as, "the number of bytes", 0, size);
    if (file.bytes)
        add_bytes(as, (const unsigned char *)file.bytes + skipped, size, span);
    arena_free(scratch);
}

const Directive sized_data_directive = {".dN", run_data, WIDTH_IN_NAME};

const Directive data_directives[] = {
    {".cell", run_data, WIDTH_CELL}, {".byte", run_data, 8},      {".word", run_data, WIDTH_WORD},
    {".float", run_float, 32},       {".double", run_float, 64},  {".uleb128", run_leb128, false},
    {".sleb128", run_leb128, true},  {".ascii", run_text, false}, {".asciz", run_text, true},
    {".pack", run_pack, false},      {".packz", run_pack, true},  {".charmap", run_charmap, false},
    {".remap", run_charmap, true},   {".incbin", run_incbin},     {0},
};
