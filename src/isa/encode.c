// From operand values to stored bits and cells, and back.
#include "isa/instruction.h"

static Wide base_of(const OperandType *type, Position at) {
    if (!type->anchor)
        return type->bias;
    uint64_t anchor = type->anchor == ANCHOR_HERE ? at.here : at.next;
    return (Wide)((anchor + (uint64_t)type->anchor_offset) & type->anchor_mask) + type->bias;
}

Wide field_offset(const Field *field, Wide value, Position at) {
    const OperandType *type = field->type;
    Wide offset = value - base_of(type, at);
    if (!type->wraps)
        return offset;
    Wide lowest = type->scale * (type->scale > 0 ? type->min : type->max);
    Wide highest = type->scale * (type->scale > 0 ? type->max : type->min);
    if (offset >= lowest && offset <= highest)
        return offset;
    Wide wrapped = lowest + ((uint64_t)(offset - lowest) & bit_mask(type->value_bits));
    return wrapped <= highest ? wrapped : offset;
}

static Fit store_number(const Field *field, Wide value, Position at, uint64_t *stored) {
    const OperandType *type = field->type;
    if (value < type->value_min || value > type->value_max)
        return FIT_OUT_OF_RANGE;
    if (type->table.count) {
        for (*stored = 0; *stored < type->table.count; ++*stored)
            if (type->table.items[*stored] == value)
                return FIT_OK;
        return FIT_OUT_OF_RANGE;
    }
    if (!type->anchor && !type->bias && type->scale == 1 && value >= type->min &&
        value <= type->max)
        return FIT_OK; // stored as it is
    Wide offset = field_offset(field, value, at);
    Wide steps = offset;
    if (type->scale != 1) // 64-bit division is much the faster
        steps = offset > INT64_MIN && offset <= INT64_MAX ? (int64_t)offset / type->scale
                                                          : offset / type->scale;
    *stored = (uint64_t)steps;
    if (steps < type->min || steps > type->max)
        return FIT_OUT_OF_RANGE;
    return steps * type->scale == offset ? FIT_OK : FIT_MISALIGNED;
}

Fit field_store(const Field *field, Wide value, Position at, uint64_t *stored) {
    *stored = (uint64_t)value;
    Fit fit = field->type->kind == OPERAND_NUMBER ? store_number(field, value, at, stored) : FIT_OK;
    if (fit == FIT_OK && field->zero_bits && *stored & bit_mask(field->zero_bits))
        return FIT_MISALIGNED;
    *stored &= bit_mask(field->bits);
    return fit;
}

static bool is_named(const OperandType *type, uint64_t code) {
    if (type->registers)
        return type->registers->variables[code] != NULL;
    uint64_t named = 0;
    EACH (name, type->names) {
        if (type->kind == OPERAND_NAME && name->code == code)
            return true;
        named |= (uint64_t)1 << name->code % 64;
    }
    return type->kind == OPERAND_SET && code && !(code & ~named);
}

bool field_recover(const Field *field, uint64_t stored, Position at, Wide *value) {
    const OperandType *type = field->type;
    uint64_t mask = bit_mask(field->bits);
    Wide steps = type->min + ((stored - (uint64_t)type->min) & mask);
    if (stored > mask || steps > type->max)
        return false;
    if (type->kind != OPERAND_NUMBER) {
        *value = steps;
        return is_named(type, (uint64_t)steps);
    }
    *value = type->table.count ? type->table.items[(size_t)steps]
                               : base_of(type, at) + type->scale * steps;
    if (type->wraps && type->is_signed)
        *value = sign_extend((uint64_t)*value, type->value_bits);
    else if (type->wraps)
        *value = (uint64_t)*value & bit_mask(type->value_bits);
    return *value >= type->value_min && *value <= type->value_max;
}

void instruction_arguments(const Instruction *instruction, Position at,
                           uint64_t arguments[MAX_PARAMETERS]) {
    const Form *form = instruction->form;
    arguments[PARAMETER_HERE] = at.here;
    arguments[PARAMETER_NEXT] = at.next;
    for (size_t i = 0; i < form->fields.count; i++)
        arguments[PARAMETER_FIELDS + i] =
            (uint64_t)instruction->operands[i] & bit_mask(form->fields.items[i].type->value_bits);
}

static bool meets_condition(const Instruction *instruction, Position at) {
    uint64_t arguments[MAX_PARAMETERS];
    instruction_arguments(instruction, at, arguments);
    return ir_evaluate(instruction->form->condition, arguments);
}

static uint64_t piece_of_field(const Piece *piece, uint64_t stored) {
    return (stored >> piece->field_shift & UINT64_MAX >> (64 - piece->bits)) << piece->cell_shift;
}

void form_place_field(const Form *form, int field, uint64_t stored, uint64_t *cells) {
    EACH (piece, form->pieces)
        if (piece->field == field)
            cells[piece->cell] = (cells[piece->cell] & ~piece_of_field(piece, UINT64_MAX)) |
                                 piece_of_field(piece, stored);
}

bool form_matches(const Form *form, const uint64_t *cells, Position at, Instruction *instruction) {
    if (!form_has_opcode(form, cells, form->length))
        return false;
    uint64_t stored[MAX_FIELDS] = {0};
    EACH (piece, form->pieces)
        stored[piece->field] |= (cells[piece->cell] >> piece->cell_shift & bit_mask(piece->bits))
                                << piece->field_shift;
    if (form->repeats_bits)
        EACH (piece, form->pieces)
            if ((cells[piece->cell] & piece_of_field(piece, UINT64_MAX)) !=
                piece_of_field(piece, stored[piece->field]))
                return false;
    instruction->form = form;
    for (size_t i = 0; i < form->fields.count; i++)
        if (!field_recover(&form->fields.items[i], stored[i], at, &instruction->operands[i]))
            return false;
    return !form->condition || meets_condition(instruction, at);
}

Verdict instruction_encode(const Instruction *instruction, Position at, uint64_t *cells) {
    const Form *form = instruction->form;
    uint64_t stored[MAX_FIELDS];
    for (size_t i = 0; i < form->fields.count; i++) {
        Fit fit = field_store(&form->fields.items[i], instruction->operands[i], at, &stored[i]);
        if (fit != FIT_OK)
            return (Verdict){fit, (int)i};
    }
    if (form->condition && !meets_condition(instruction, at))
        return (Verdict){FIT_CONDITION, -1};
    for (int i = 0; i < form->length; i++)
        cells[i] = form->fixed[i];
    EACH (piece, form->pieces)
        cells[piece->cell] |= piece_of_field(piece, stored[piece->field]);
    EACH (other, form->carved) {
        Instruction taken;
        if ((*other)->length <= form->length && form_matches(*other, cells, at, &taken))
            return (Verdict){FIT_CARVED, -1, *other};
    }
    return (Verdict){FIT_OK, -1};
}
