// Says why an instruction cannot be encoded, with the value and the limit.
#include <inttypes.h>

#include "isa/instruction.h"

static const char *explain_table(Arena *arena, const OperandType *type, Wide value) {
    enum { MOST_SHOWN = 16 };
    Writer out = writer_in_memory(arena);
    write_format(&out, "%s is not one of ", wide_decimal(arena, value));
    for (size_t i = 0; i < MIN(type->table.count, MOST_SHOWN); i++)
        write_format(&out, "%s%s", i ? ", " : "", wide_decimal(arena, type->table.items[i]));
    write_string(&out, type->table.count > MOST_SHOWN ? ", ..." : "");
    return writer_string(&out);
}

static const char *explain_range(Arena *arena, const OperandType *type, Wide value, Wide min,
                                 Wide max) {
    const char *shown = wide_decimal(arena, value);
    const char *range =
        arena_printf(arena, "%s..%s", wide_decimal(arena, min), wide_decimal(arena, max));
    if (type->memory)
        return arena_printf(arena, "%s is not an address in `%s` (%s)", shown,
                            type->memory->cells.name, range);
    int bits = bits_needed((uint64_t)max) + (type->is_signed && max > 0);
    bool fills_bits =
        max == (Wide)bit_mask(bits - type->is_signed) && (!min || min == -((Wide)1 << (bits - 1)));
    if (fills_bits)
        return arena_printf(arena, "%s does not fit in %d bit%s (%s)", shown, bits,
                            plural((uint64_t)bits), range);
    return arena_printf(arena, "%s is out of range (%s)", shown, range);
}

static const char *explain_reach(Arena *arena, const Field *field, Wide value, Position at) {
    const OperandType *type = field->type;
    Wide offset = field_offset(field, value, at);
    Wide a = type->scale * type->min,
         b = type->scale * (type->max & ~(Wide)bit_mask(field->zero_bits));
    Wide lowest = MIN(a, b), highest = MAX(a, b), base = value - offset;
    if (!type->anchor)
        return explain_range(arena, type, value, base + lowest, base + highest);
    if (type->anchor_mask != UINT64_MAX)
        return arena_printf(
            arena, "target 0x%" PRIX64 " is outside this page (0x%" PRIX64 "..0x%" PRIX64 ")",
            (uint64_t)value, (uint64_t)(base + lowest), (uint64_t)(base + highest));
    Wide distance = offset + type->bias, limit = (offset > highest ? highest : lowest) + type->bias;
    const char *cells =
        arena_printf(arena, "target is %s cell%s %s", wide_decimal(arena, MAX(distance, -distance)),
                     plural((uint64_t)MAX(distance, -distance)), distance < 0 ? "back" : "ahead");
    if ((offset > highest) != (distance >= 0) || (limit < 0) != (distance < 0))
        return arena_printf(arena, "%s; the reach is %s..%s", cells,
                            wide_decimal(arena, lowest + type->bias),
                            wide_decimal(arena, highest + type->bias));
    return arena_printf(arena, "%s; the limit is %s", cells,
                        wide_decimal(arena, MAX(limit, -limit)));
}

static const char *explain_alignment(Arena *arena, const Field *field, Wide value, Position at) {
    const OperandType *type = field->type;
    if (type->kind != OPERAND_NUMBER || type->table.count)
        return "this instruction cannot take that operand";
    const char *step =
        wide_decimal(arena, MAX(type->scale, -type->scale) * ((Wide)1 << field->zero_bits));
    if (type->anchor)
        return arena_printf(arena, "the distance to the target, %s, is not a multiple of %s",
                            wide_decimal(arena, field_offset(field, value, at)), step);
    if (type->bias)
        return arena_printf(arena, "%s is not %" PRId64 " plus a multiple of %s",
                            wide_decimal(arena, value), type->bias, step);
    return arena_printf(arena, "%s is not a multiple of %s", wide_decimal(arena, value), step);
}

const char *verdict_explain(Arena *arena, Verdict verdict, const Instruction *instruction,
                            Position at) {
    if (verdict.fit == FIT_CARVED)
        return arena_printf(arena, "there is no such instruction: its encoding belongs to `%s`",
                            verdict.other->mnemonic);
    if (verdict.fit == FIT_CONDITION)
        return "these operands do not meet the instruction's `when` condition";
    const Field *field = &instruction->form->fields.items[verdict.field];
    const OperandType *type = field->type;
    Wide value = instruction->operands[verdict.field];
    if (verdict.fit == FIT_MISALIGNED)
        return explain_alignment(arena, field, value, at);
    if (type->table.count)
        return explain_table(arena, type, value);
    if (value < type->value_min || value > type->value_max)
        return explain_range(arena, type, value, type->anchor ? 0 : type->value_min,
                             type->value_max);
    return explain_reach(arena, field, value, at);
}
