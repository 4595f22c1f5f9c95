// Lays out a form's encoding bit by bit, and derives its mask and pieces from that.
#include "isa/load/pattern.h"

enum { BIT_ZERO = -1, BIT_ONE = -2, BIT_IGNORED = -3, MAX_FORM_BITS = MAX_FORM_CELLS * 64 };

typedef struct {
    int8_t field; // or one of the above
    uint8_t index;
} Bit;

typedef struct {
    Loader *loader;
    Form *form;
    int cell_bits;
    bool has_failed;
    Bit *row; // the units so far, each with its most significant bit first
    int length, unit_start;
    int unit_count;
    Bit *cells; // the same bits by cell, the least significant first
} Layout;

static void refuse(Layout *layout, Span at, const char *format, ...) PRINTF_LIKE(3, 4);

static void refuse(Layout *layout, Span at, const char *format, ...) {
    if (layout->has_failed)
        return;
    layout->has_failed = true;
    va_list values;
    va_start(values, format);
    diag_report(layout->loader->diags, SEVERITY_ERROR, at, format, values);
    va_end(values);
    EACH (choice, layout->form->choices)
        diag_note(layout->loader->diags, *choice, "with this alternative");
}

static void add_bit(Layout *layout, int field, int index) {
    if (layout->length == MAX_FORM_CELLS * layout->cell_bits)
        refuse(layout, layout->form->span, "an instruction has at most %d cells", MAX_FORM_CELLS);
    else
        layout->row[layout->length++] = (Bit){(int8_t)field, (uint8_t)index};
}

static void close_unit(Layout *layout, CellOrder order, Span span) {
    int bits = layout->length - layout->unit_start, cell_bits = layout->cell_bits;
    if (bits % cell_bits)
        refuse(layout, span, "these are %d bits, but a cell has %d: add %d or take away %d", bits,
               cell_bits, cell_bits - bits % cell_bits, bits % cell_bits);
    int count = bits / cell_bits;
    for (int i = 0; i < count; i++) {
        const Bit *lowest = &layout->row[layout->length - 1 - part_at(order, i, count) * cell_bits];
        for (int bit = 0; bit < cell_bits; bit++)
            layout->cells[layout->unit_start + i * cell_bits + bit] = lowest[-bit];
    }
    if (count)
        layout->form->unit_ends |= (uint64_t)1 << (layout->length / cell_bits - 1);
    layout->unit_start = layout->length;
    layout->unit_count++;
}

static void add_item(Layout *layout, const Instance *instance, const EncodingItem *item);

// The first and last units of a class's fragment join the unit that names it.
static void add_fragment(Layout *layout, const Instance *instance, const Fragment *fragment) {
    CellOrder usual = layout->loader->machine->code->cells.order;
    EACH (unit, fragment->units) {
        if (unit->has_order)
            close_unit(layout, usual, unit->span);
        EACH (item, unit->items)
            add_item(layout, instance, item);
        if (unit->has_order || unit != &LAST(fragment->units))
            close_unit(layout, unit->has_order ? unit->order : usual, unit->span);
    }
}

static const Fragment *find_fragment(const Pattern *pattern, Text name) {
    EACH (fragment, pattern->fragments)
        if (text_equal(fragment->name, name))
            return fragment;
    return NULL;
}

static bool some_alternative_has(const OperandClass *operand_class, Text name) {
    EACH (variant, operand_class->variants)
        if (find_fragment((*variant)->pattern, name) || find_slot((*variant)->pattern, name) >= 0)
            return true;
    return false;
}

// Bits above the type's own belong to the field too, so that a decoder finds a bad operand there.
static void add_field(Layout *layout, int field, const EncodingItem *item) {
    int bits = layout->form->fields.items[field].type->bits;
    for (int index = item->is_sliced ? bits : MAX(bits, item->width); index--;)
        add_bit(layout, field, index);
}

// Adds what the item's path names, from its name number `step` on.
static void add_path(Layout *layout, const Instance *instance, const EncodingItem *item,
                     size_t step) {
    const Token *name = item->path + 2 * step;
    int slot = find_slot(instance->pattern, name->text);
    const Instance *chosen = instance->fillings[slot].chosen;
    bool is_last = step + 1 == item->path_length;
    if (!chosen) {
        if (!is_last)
            refuse(layout, item->span, "`%.*s` has a type, not a class, so it has no parts",
                   TEXT_ARGS(name->text));
        add_field(layout, instance->fillings[slot].field, item);
        return;
    }
    const OperandClass *operand_class = instance->pattern->slots.items[slot].operand_class;
    Text member = is_last ? text_of("") : name[2].text;
    const Fragment *fragment = find_fragment(chosen->pattern, member);
    if (fragment && step + 2 >= item->path_length)
        add_fragment(layout, chosen, fragment);
    else if (find_slot(chosen->pattern, member) >= 0)
        add_path(layout, chosen, item, step + 1);
    else if (!some_alternative_has(operand_class, member))
        refuse(layout, item->span, "no alternative of `%s` has %s%.*s%s", operand_class->name,
               is_last ? "bits without a name" : "bits called `", TEXT_ARGS(member),
               is_last ? "" : "`");
}

static void slice_item(Layout *layout, const EncodingItem *item, int start) {
    int bits = layout->length - start, kept = item->high - item->low + 1;
    if (item->high >= bits) {
        refuse(layout, item->span, "this has only %d bit%s", bits, plural((uint64_t)bits));
        return;
    }
    Bit *row = layout->row + start;
    memmove(row, row + bits - 1 - item->high, (size_t)kept * sizeof *row);
    layout->length = start + kept;
}

static void widen_item(Layout *layout, const EncodingItem *item, int start) {
    int bits = layout->length - start;
    if (bits > item->width)
        refuse(layout, item->span, "this has %d bits, not %d; for the low ones write `[%d:0]`",
               bits, item->width, item->width - 1);
    for (int i = bits; i < item->width && !layout->has_failed; i++) {
        add_bit(layout, BIT_ZERO, 0);
        Bit *row = layout->row + start;
        memmove(row + 1, row, (size_t)(layout->length - start - 1) * sizeof *row);
        *row = (Bit){BIT_ZERO};
    }
}

static void add_item(Layout *layout, const Instance *instance, const EncodingItem *item) {
    for (int i = item->bits; i--;)
        add_bit(layout,
                item->ignored >> i & 1 ? BIT_IGNORED
                : item->value >> i & 1 ? BIT_ONE
                                       : BIT_ZERO,
                0);
    layout->form->ignored_bits += item->is_called_ignored ? item->bits : 0;
    if (!item->path || layout->has_failed)
        return;
    int start = layout->length, unit_count = layout->unit_count;
    add_path(layout, instance, item, 0);
    if ((item->is_sliced || item->width) && layout->unit_count != unit_count)
        refuse(layout, item->span, "this has several units, so it cannot be cut or widened");
    if (item->is_sliced && !layout->has_failed)
        slice_item(layout, item, start);
    if (item->width && !layout->has_failed)
        widen_item(layout, item, start);
}

static bool continues(const Piece *earlier, Piece piece) {
    return earlier->field == piece.field && earlier->cell == piece.cell &&
           earlier->cell_shift + earlier->bits == piece.cell_shift &&
           earlier->field_shift + earlier->bits == piece.field_shift;
}

static void add_to_pieces(Arena *arena, Form *form, Bit bit, int cell, int position) {
    Piece piece = {(uint8_t)bit.field, bit.index, (uint8_t)cell, (uint8_t)position, 1};
    if (form->pieces.count && continues(&LAST(form->pieces), piece))
        LAST(form->pieces).bits++;
    else
        PUSH(arena, form->pieces, piece);
}

static void collect_bits(const Layout *layout, uint64_t stored[MAX_FIELDS]) {
    Arena *arena = layout->loader->arena;
    Form *form = layout->form;
    form->length = layout->length / layout->cell_bits;
    uint64_t *mask = NEW_ARRAY(arena, uint64_t, 2 * form->length), *fixed = mask + form->length;
    for (int i = 0; i < layout->length; i++) {
        Bit bit = layout->cells[i];
        int cell = i / layout->cell_bits, position = i % layout->cell_bits;
        mask[cell] |= (uint64_t)(bit.field == BIT_ZERO || bit.field == BIT_ONE) << position;
        fixed[cell] |= (uint64_t)(bit.field == BIT_ONE) << position;
        if (bit.field < 0)
            continue;
        form->repeats_bits |= stored[bit.field] >> bit.index & 1;
        stored[bit.field] |= (uint64_t)1 << bit.index;
        add_to_pieces(arena, form, bit, cell, position);
    }
    form->mask = mask;
    form->fixed = fixed;
}

static void check_field(Layout *layout, Field *field, uint64_t stored) {
    const OperandType *type = field->type;
    stored &= bit_mask(type->bits);
    if (!stored) {
        field->bits = 0;
        if (type->min != type->max)
            refuse(layout, field->span, "`%s` never reaches the encoding", field->name);
        return;
    }
    field->zero_bits = __builtin_ctzll(stored);
    field->bits = bits_needed(stored);
    uint64_t missing = ~stored & bit_mask(field->bits) & ~bit_mask(field->zero_bits);
    if (type->max - type->min > bit_mask(field->bits))
        missing |= bit_mask(type->bits) & ~bit_mask(field->bits);
    if (missing)
        refuse(layout, field->span, "bit %d of `%s` never reaches the encoding",
               bits_needed(missing) - 1, field->name);
}

bool lay_out_encoding(Loader *loader, Form *form, const Instance *instance) {
    const IrArray *code = &loader->machine->code->cells;
    Bit row[MAX_FORM_BITS], cells[MAX_FORM_BITS];
    Layout layout = {loader, form, code->bits, .row = row, .cells = cells};
    const Fragment *whole = &instance->pattern->fragments.items[0];
    add_fragment(&layout, instance, whole);
    close_unit(&layout, code->order, LAST(whole->units).span);
    if (!layout.length)
        refuse(&layout, form->span, "this instruction has no bits");
    if (layout.has_failed)
        return false;
    uint64_t stored[MAX_FIELDS] = {0};
    collect_bits(&layout, stored);
    for (size_t i = 0; i < form->fields.count; i++)
        check_field(&layout, &form->fields.items[i], stored[i]);
    return !layout.has_failed;
}
