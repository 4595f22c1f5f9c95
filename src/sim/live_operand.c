#include "sim/live_operand.h"

// The operand as `base + scale * stored`.
typedef struct {
    uint64_t base, scale;
    bool is_signed;
} Line;

// The stored values at both ends of the signed and of the unsigned range tell
// whether every one of them is valid and lies on the line.
static bool follows_line(const Field *field, Position at, uint64_t stored_mask, Line line) {
    uint64_t sign = (uint64_t)1 << (field->bits - 1);
    uint64_t probes[] = {stored_mask & -stored_mask, stored_mask & ~sign, sign, stored_mask};
    for (size_t i = 0; i < COUNT(probes); i++) {
        uint64_t stored =
            line.is_signed ? (uint64_t)sign_extend(probes[i], field->bits) : probes[i];
        Wide value = 0;
        if (!field_recover(field, probes[i], at, &value) ||
            ((uint64_t)value ^ (line.base + line.scale * stored)) &
                bit_mask(field->type->value_bits))
            return false;
    }
    return true;
}

static bool find_line(const Field *field, Position at, Line *line) {
    const OperandType *type = field->type;
    uint64_t stored_mask = bit_mask(field->bits) & ~bit_mask(field->zero_bits);
    Wide base = 0;
    if (type->kind != OPERAND_NUMBER || type->table.count || !field_recover(field, 0, at, &base))
        return false;
    *line = (Line){(uint64_t)base, (uint64_t)type->scale};
    line->is_signed = !follows_line(field, at, stored_mask, *line);
    return follows_line(field, at, stored_mask, *line);
}

static const IrExpr *gather_pieces(Arena *arena, const Reading *reading, int field) {
    const Form *form = reading->instruction.form;
    int bits = form->fields.items[field].bits;
    const IrExpr *stored = ir_const(arena, bits, 0);
    EACH (piece, form->pieces) {
        const CodeCell *cell = &reading->cells[piece->cell];
        if (piece->field != field)
            continue;
        if (!cell->storage || piece->field_shift + piece->bits > bits)
            return NULL;
        const IrArray *memory = cell->storage->array;
        const IrExpr *part = ir_load(arena, memory, memory->bits, ir_const(arena, 64, cell->index));
        part = ir_resize(arena, ir_slice(arena, part, piece->cell_shift, piece->bits), bits, false);
        part = ir_binary(arena, IR_SHL, part, ir_const(arena, 8, piece->field_shift));
        stored = ir_binary(arena, IR_OR, stored, part);
    }
    return stored;
}

const IrExpr *live_operand(Arena *arena, const Machine *machine, const Reading *reading, int field,
                           uint64_t *masks) {
    const Form *form = reading->instruction.form;
    Position at = position_at(machine, reading->cells[0].address, form->length);
    Line line;
    if (form->condition || form->carved.count || form->repeats_bits ||
        !find_line(&form->fields.items[field], at, &line))
        return NULL;
    const IrExpr *value = gather_pieces(arena, reading, field);
    if (!value)
        return NULL;
    EACH (piece, form->pieces)
        if (piece->field == field)
            masks[piece->cell] |= bit_mask(piece->bits) << piece->cell_shift;
    int bits = form->semantics->parameters.items[PARAMETER_FIELDS + field]->bits;
    value = ir_resize(arena, value, bits, line.is_signed);
    value = ir_binary(arena, IR_MUL, value, ir_const(arena, bits, line.scale));
    return ir_binary(arena, IR_ADD, value, ir_const(arena, bits, line.base));
}
