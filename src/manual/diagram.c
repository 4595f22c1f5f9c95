// The manual's drawings: the bits of an instruction, and the opcode map.
#include "manual/page.h"
#include "manual/usage.h"

static bool continues(FormBit higher, FormBit lower) {
    return higher.role == lower.role && higher.field == lower.field &&
           (higher.role != BIT_IS_FIELD || higher.bit == lower.bit + 1);
}

static FormBit bit_of(const Page *page, const Form *form, FormUnit unit, int bit) {
    return form_bit(form, unit_bit_place(page->machine, unit, bit));
}

static void write_field_label(const Page *page, const Field *field, int high, int low) {
    page_string(page, field->name);
    if (!low && high + 1 >= MIN(field->bits, field->type->bits))
        return;
    write_format(page->out, "<small>%d", high);
    if (low < high)
        write_format(page->out, ":%d", low);
    page_markup(page, "</small>");
}

// A box for the bits `high` to `low` of a unit, with their numbers above it.
static void write_box(const Page *page, const Form *form, FormUnit unit, int high, int low) {
    FormBit top = bit_of(page, form, unit, high);
    write_format(page->out, "<span style=\"--n:%d\"><span class=\"ruler\"><u>%d</u>",
                 high - low + 1, high);
    if (top.role == BIT_IS_FIXED && unit.count == 1 &&
        high - low + 1 == page->machine->code->cells.bits && high >= 3) {
        page_markup(page, "<b>");
        write_hex(page->out, form->fixed[unit.first], hex_digits(high + 1));
        page_markup(page, "</b>");
    }
    if (low < high)
        write_format(page->out, "<u>%d</u>", low);
    if (top.role == BIT_IS_FIELD) {
        write_format(page->out, "</span><span class=\"box c%d\">", top.field % COLOURS);
        write_field_label(page, &form->fields.items[top.field], top.bit, top.bit - (high - low));
    } else if (top.role == BIT_IS_IGNORED) {
        page_markup(page, "</span><span class=\"box ignored\" title=\"ignored\">");
    } else {
        page_markup(page, "</span><span class=\"box fixed\">");
        for (int i = high; i >= low; i--)
            write_char(page->out, (char)('0' + bit_of(page, form, unit, i).value));
    }
    page_markup(page, "</span></span>");
}

void page_diagram(const Page *page, const Form *form) {
    page_markup(page, "<div class=\"bits\">");
    for (FormUnit unit = {0}; form_next_unit(form, &unit);) {
        page_markup(page, "<span class=\"unit\">");
        for (int high = unit.count * page->machine->code->cells.bits - 1, low; high >= 0;
             high = low - 1) {
            low = high;
            while (low &&
                   continues(bit_of(page, form, unit, low), bit_of(page, form, unit, low - 1)))
                low--;
            write_box(page, form, unit, high, low);
        }
        page_markup(page, "</span>");
    }
    page_markup(page, "</div>");
}

// Which bits of an opcode choose the column, and which the row.
typedef struct {
    int low, bits;
} Axis;

enum { COMPUTES, LOADS, JUMPS, STORES }; // also their colours

static int character_of(const Page *page, const Form *form) {
    Usage usage = usage_of(page->arena, form);
    if (form->jumps || form->skips || form->has_delay_slot)
        return JUMPS;
    return usage.writes_memory ? STORES : usage.reads_memory ? LOADS : COMPUTES;
}

static void write_slot(const Page *page, const OpcodeMap *map, int opcode) {
    enum { MOST_SHOWN = 3 };
    const Forms *forms = &map->slots[opcode];
    if (!forms->count) {
        write_format(page->out, "<td class=\"free\">%0*X</td>", hex_digits(map->bits), opcode);
        return;
    }
    write_format(page->out, "<td class=\"c%d\">", character_of(page, forms->items[0]));
    Map shown = {0};
    EACH (item, *forms) {
        const Form *form = *item;
        if (map_get(&shown, text_of(form->mnemonic)))
            continue;
        map_put(page->arena, &shown, text_of(form->mnemonic), form);
        if (shown.count > MOST_SHOWN)
            continue;
        write_format(page->out, "<a href=\"#i%d\" title=\"", plain_form(form)->index);
        page_syntax(page, form, 0, false);
        page_markup(page, "\">");
        if (*form->mnemonic)
            page_string(page, form->mnemonic);
        else
            page_syntax(page, form, 0, false);
        page_markup(page, "</a>");
    }
    if (shown.count > MOST_SHOWN)
        write_format(page->out, "<small>+%zu</small>", shown.count - MOST_SHOWN);
    page_markup(page, "</td>");
}

static void write_axis_label(const Page *page, Axis axis, int value) {
    page_markup(page, "<th>");
    if (axis.bits == 4)
        write_hex(page->out, (uint64_t)value, 1);
    else if (axis.bits)
        write_binary(page->out, (uint64_t)value, axis.bits);
    page_markup(page, "</th>");
}

// An opcode in two parts gets an axis for each, the narrower one across.
static void choose_axes(const OpcodeMap *map, Axis *rows, Axis *columns) {
    enum { MOST_COLUMN_BITS = 4 };
    int run = 1;
    while (run < map->bits && map->positions[run] == map->positions[0] + run)
        run++;
    if (run < map->bits && run == MOST_COLUMN_BITS + 1) {
        *rows = (Axis){0, run};
        *columns = (Axis){run, map->bits - run};
    } else {
        *columns = (Axis){
            0, MIN(map->bits > MOST_COLUMN_BITS && run >= 3 ? run : map->bits, MOST_COLUMN_BITS)};
        *rows = (Axis){columns->bits, map->bits - columns->bits};
    }
}

void page_opcode_map(const Page *page, const OpcodeMap *map) {
    Axis rows, columns;
    choose_axes(map, &rows, &columns);
    write_format(page->out, "<p>%d of %d opcodes are free. Across: bits ", map->free_count,
                 1 << map->bits);
    opcode_write_positions(page->out, map, columns.low, columns.bits);
    page_markup(page, rows.bits ? "; down: bits " : "");
    opcode_write_positions(page->out, map, rows.low, rows.bits);
    page_markup(page, ".</p>\n<div class=\"wide\"><table class=\"map\"><tr><th></th>");
    for (int column = 0; column < 1 << columns.bits; column++)
        write_axis_label(page, columns, column);
    for (int row = 0; row < 1 << rows.bits; row++) {
        page_markup(page, "</tr>\n<tr>");
        write_axis_label(page, rows, row);
        for (int column = 0; column < 1 << columns.bits; column++)
            write_slot(page, map, row << rows.low | column << columns.low);
    }
    write_format(page->out,
                 "</tr></table></div>\n<p class=\"faint\"><var class=\"c%d\">jumps</var> <var "
                 "class=\"c%d\">writes memory</var> <var class=\"c%d\">reads memory</var> <var "
                 "class=\"c%d\">other</var></p>\n",
                 JUMPS, STORES, LOADS, COMPUTES);
}
