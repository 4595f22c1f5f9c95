#include "manual/word.h"

bool form_next_unit(const Form *form, FormUnit *unit) {
    unit->first += unit->count;
    if (unit->first >= form->length)
        return false;
    unit->count = __builtin_ctzll(form->unit_ends >> unit->first) + 1;
    return true;
}

BitPlace unit_bit_place(const Machine *machine, FormUnit unit, int bit) {
    const IrArray *code = &machine->code->cells;
    int offset = 0;
    while (part_at(code->order, offset, unit.count) != bit / code->bits)
        offset++;
    return (BitPlace){unit.first + offset, bit % code->bits};
}

FormBit form_bit(const Form *form, BitPlace place) {
    if (form->mask[place.cell] >> place.shift & 1)
        return (FormBit){BIT_IS_FIXED, (int)(form->fixed[place.cell] >> place.shift & 1)};
    EACH (piece, form->pieces) {
        int offset = place.shift - piece->cell_shift;
        if (piece->cell == place.cell && offset >= 0 && offset < piece->bits)
            return (FormBit){BIT_IS_FIELD, .field = piece->field,
                             .bit = piece->field_shift + offset};
    }
    return (FormBit){BIT_IS_IGNORED};
}

void form_write_pattern(Writer *out, const Machine *machine, const Form *form) {
    for (FormUnit unit = {0}; form_next_unit(form, &unit);) {
        write_string(out, unit.first ? ", " : "");
        for (int i = unit.count * machine->code->cells.bits; i--;) {
            FormBit bit = form_bit(form, unit_bit_place(machine, unit, i));
            if (bit.role == BIT_IS_FIELD)
                write_char(out, form->fields.items[bit.field].name[0]);
            else
                write_char(out, bit.role == BIT_IS_FIXED ? (char)('0' + bit.value) : '?');
            write_string(out, i && i % 4 == 0 ? " " : "");
        }
    }
}
