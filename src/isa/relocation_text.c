// The text by which an object file defines a relocation of its own. It is a stored
// format, described in docs/linking.md.
#include <inttypes.h>

#include "isa/relocation.h"

enum { MAX_TEXT_DEPTH = 64, MAX_TEXT_NODES = 1024 };

// These words are stored, so they are not those of `ir_ops`, which may change.
static const char *const op_words[IR_OP_COUNT] = {
    [IR_CONST] = "const",
    [IR_VAR] = "var",
    [IR_NOT] = "not",
    [IR_NEG] = "neg",
    [IR_ZEXT] = "zext",
    [IR_SEXT] = "sext",
    [IR_TRUNC] = "trunc",
    [IR_ADD] = "add",
    [IR_SUB] = "sub",
    [IR_MUL] = "mul",
    [IR_UMULH] = "umulh",
    [IR_SMULH] = "smulh",
    [IR_UDIV] = "udiv",
    [IR_SDIV] = "sdiv",
    [IR_UREM] = "urem",
    [IR_SREM] = "srem",
    [IR_AND] = "and",
    [IR_OR] = "or",
    [IR_XOR] = "xor",
    [IR_SHL] = "shl",
    [IR_LSHR] = "lshr",
    [IR_ASHR] = "ashr",
    [IR_EQ] = "eq",
    [IR_NE] = "ne",
    [IR_ULT] = "ult",
    [IR_ULE] = "ule",
    [IR_SLT] = "slt",
    [IR_SLE] = "sle",
    [IR_ADD_OVERFLOWS] = "addo",
    [IR_SUB_OVERFLOWS] = "subo",
    [IR_SELECT] = "select",
};

static void write_number(Writer *out, Wide number) {
    write_string(out, number < 0 ? " -" : " ");
    write_unsigned(out, (uint64_t)MAX(number, -number));
}

static bool write_value(Writer *out, const IrExpr *e, int depth, int *nodes) {
    if (!op_words[e->op] || depth > MAX_TEXT_DEPTH || ++*nodes > MAX_TEXT_NODES)
        return false;
    write_char(out, ' ');
    write_string(out, op_words[e->op]);
    write_number(out, e->bits);
    if (e->op <= IR_VAR)
        write_number(out, e->op == IR_VAR ? (Wide)e->var->index : (Wide)e->value);
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        if (!write_value(out, e->operands[i], depth + 1, nodes))
            return false;
    return true;
}

const char *patch_to_text(Arena *arena, const Patch *patch) {
    const Field *field = &patch->form->fields.items[patch->field];
    const OperandType *type = field->type;
    const Wide facts[] = {patch->form->length, field->bits,  field->zero_bits,
                          type->min,           type->max,    type->value_bits,
                          type->is_signed,     type->wraps,  type->value_min,
                          type->value_max,     type->anchor, type->anchor_offset,
                          type->anchor_mask,   type->bias,   type->scale};
    Writer out = writer_in_memory(arena);
    write_string(&out, "field");
    for (size_t i = 0; i < COUNT(facts); i++)
        write_number(&out, facts[i]);
    EACH (piece, patch->form->pieces) {
        if (piece->field != patch->field)
            continue;
        const uint8_t numbers[] = {piece->field_shift, piece->cell, piece->cell_shift, piece->bits};
        write_string(&out, " piece");
        for (size_t i = 0; i < COUNT(numbers); i++)
            write_number(&out, numbers[i]);
    }
    bool is_sound = !type->table.count && write_value(&out, patch->value, 0, &(int){0});
    return is_sound ? writer_string(&out) : NULL;
}

typedef struct {
    Arena *arena;
    const char *at;
    bool has_failed;
    int nodes;
} Reader;

static Text next_word(const Reader *reader) {
    const char *start = reader->at + strspn(reader->at, " ");
    return (Text){start, strcspn(start, " ")};
}

static bool take_word(Reader *reader, const char *word) {
    Text next = next_word(reader);
    if (reader->has_failed || !word || !text_is(next, word))
        return false;
    reader->at = next.start + next.length;
    return true;
}

static Wide take_number(Reader *reader, Wide min, Wide max) {
    Text next = next_word(reader);
    Wide number = min;
    reader->has_failed |= !read_number(next, &number) || number < min || number > max;
    reader->at = next.start + next.length;
    return reader->has_failed ? min : number;
}

static bool has_sound_widths(const IrExpr *e) {
    const IrExpr *a = e->operands[0], *b = e->operands[1];
    switch (e->op) {
    case IR_ZEXT:
    case IR_SEXT: return a->bits < e->bits;
    case IR_TRUNC: return a->bits > e->bits;
    case IR_SELECT: return a->bits == 1 && b->bits == e->bits && e->operands[2]->bits == e->bits;
    case IR_NOT:
    case IR_NEG:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return a->bits == e->bits;
    default: return a->bits == b->bits && e->bits == (ir_ops[e->op].is_test ? 1 : a->bits);
    }
}

static const IrExpr *take_value(Reader *reader, int depth) {
    IrOp op = 0;
    while (op < IR_OP_COUNT && !take_word(reader, op_words[op]))
        op++;
    int bits = (int)take_number(reader, 1, IR_MAX_BITS);
    reader->has_failed |=
        op == IR_OP_COUNT || depth > MAX_TEXT_DEPTH || ++reader->nodes > MAX_TEXT_NODES;
    if (reader->has_failed || op == IR_CONST)
        return ir_const(reader->arena, bits, (uint64_t)take_number(reader, 0, bit_mask(bits)));
    if (op == IR_VAR)
        return patch_parameter(reader->arena, (int)take_number(reader, 0, PATCH_PARAMETERS - 1));
    IrExpr *e = CLONE(reader->arena, IrExpr, op, bits);
    for (int i = 0; i < ir_ops[op].operand_count; i++)
        e->operands[i] = take_value(reader, depth + 1);
    reader->has_failed |= !has_sound_widths(e);
    return e;
}

static Field take_field(Reader *reader) {
    OperandType *type = CLONE(reader->arena, OperandType, "field");
    Field field = {"field", type};
    type->bits = field.bits = (int)take_number(reader, 0, IR_MAX_BITS);
    field.zero_bits = (int)take_number(reader, 0, IR_MAX_BITS - 1);
    type->min = take_number(reader, INT64_MIN, UINT64_MAX);
    type->max = take_number(reader, type->min, UINT64_MAX);
    type->value_bits = (int)take_number(reader, 1, IR_MAX_BITS);
    type->is_signed = take_number(reader, 0, 1);
    type->wraps = take_number(reader, 0, 1);
    type->value_min = take_number(reader, INT64_MIN, UINT64_MAX);
    type->value_max = take_number(reader, type->value_min, UINT64_MAX);
    type->anchor = (Anchor)take_number(reader, ANCHOR_NONE, ANCHOR_NEXT);
    type->anchor_offset = (int64_t)take_number(reader, INT64_MIN, INT64_MAX);
    type->anchor_mask = (uint64_t)take_number(reader, 0, UINT64_MAX);
    type->bias = (int64_t)take_number(reader, INT64_MIN, INT64_MAX);
    type->scale = (int64_t)take_number(reader, INT32_MIN, INT32_MAX);
    reader->has_failed |= !type->scale;
    return field;
}

const Relocation *relocation_from_text(Arena *arena, const char *text, uint32_t number) {
    Reader reader = {arena, text};
    reader.has_failed = !take_word(&reader, "field");
    Form *form = CLONE(arena, Form, .length = (int)take_number(&reader, 1, MAX_FORM_CELLS));
    PUSH(arena, form->fields, take_field(&reader));
    while (take_word(&reader, "piece")) {
        Piece piece = {0, (uint8_t)take_number(&reader, 0, IR_MAX_BITS - 1)};
        piece.cell = (uint8_t)take_number(&reader, 0, form->length - 1);
        piece.cell_shift = (uint8_t)take_number(&reader, 0, IR_MAX_BITS - 1);
        piece.bits = (uint8_t)take_number(&reader, 1, IR_MAX_BITS - piece.cell_shift);
        PUSH(arena, form->pieces, piece);
    }
    Relocation *relocation = CLONE(arena, Relocation, .number = number, .length = form->length);
    PUSH(arena, relocation->patches, (Patch){0, form, 0, take_value(&reader, 0)});
    bool is_sound = !reader.has_failed && !next_word(&reader).length &&
                    LAST(relocation->patches).value->bits == IR_MAX_BITS;
    if (is_sound)
        LAST(relocation->patches) = patch_trimmed(arena, LAST(relocation->patches));
    return is_sound ? relocation : NULL;
}
