// The decoder as logic. It follows instruction_decode, from the same statement of each form's bits.
#include <stdlib.h>

#include "hdl/cpu/builder.h"
#include "isa/decoder.h"

enum { MOST_TRIED_BITS = 10 }; // a field this narrow is worked out value by value

static const IrExpr *has_opcode(Builder *b, const Form *form, const IrExpr *const *cells,
                                int count) {
    const IrExpr *all = number(b, 1, 1);
    for (int i = 0; i < count; i++)
        if (form->mask[i])
            all = binary(b, IR_AND, all,
                         with_number(b, IR_EQ, with_number(b, IR_AND, cells[i], form->mask[i]),
                                     form->fixed[i]));
    return all;
}

// Clears `*is_valid` where a bit beyond the field is set, or two pieces with the same bits
// disagree.
static const IrExpr *stored_field(Builder *b, const Form *form, int field,
                                  const IrExpr *const *cells, const IrExpr **is_valid) {
    int bits = MAX(form->fields.items[field].bits, 1), room = bits;
    EACH (piece, form->pieces)
        room = piece->field == field ? MAX(room, piece->field_shift + piece->bits) : room;
    const IrExpr *stored = number(b, room, 0);
    EACH (piece, form->pieces)
        if (piece->field == field)
            stored =
                placed(b, stored, bits_of(b, cells[piece->cell], piece->cell_shift, piece->bits),
                       piece->field_shift);
    EACH (piece, form->pieces)
        if (piece->field == field && form->repeats_bits)
            *is_valid = binary(
                b, IR_AND, *is_valid,
                binary(b, IR_EQ, bits_of(b, cells[piece->cell], piece->cell_shift, piece->bits),
                       bits_of(b, stored, piece->field_shift, piece->bits)));
    if (room > bits)
        *is_valid = binary(b, IR_AND, *is_valid,
                           with_number(b, IR_EQ, bits_of(b, stored, bits, room - bits), 0));
    return bits_of(b, stored, 0, bits);
}

static const IrExpr *tried_field(Builder *b, const Field *field, const IrExpr *stored,
                                 bool gives_validity) {
    uint64_t count = 1ULL << field->bits;
    const IrExpr **values = NEW_ARRAY(b->arena, const IrExpr *, count);
    for (uint64_t i = 0; i < count; i++) {
        Wide value = 0;
        bool is_valid = field_recover(field, i, (Position){0}, &value);
        values[i] = gives_validity ? number(b, 1, is_valid)
                                   : number(b, field->type->value_bits, (uint64_t)value);
    }
    return chosen(b, stored, values, count);
}

static const IrExpr *is_valid_field(Builder *b, const Field *field, const IrExpr *stored) {
    const OperandType *type = field->type;
    if (field->bits <= MOST_TRIED_BITS && !type->anchor)
        return tried_field(b, field, stored, true);
    uint64_t named = 0;
    EACH (name, type->names)
        named |= 1ULL << name->code % 64;
    if (type->kind == OPERAND_SET)
        return binary(b, IR_AND, with_number(b, IR_NE, stored, 0),
                      with_number(b, IR_EQ, with_number(b, IR_AND, stored, ~named), 0));
    if (type->max - type->min >= bit_mask(field->bits))
        return number(b, 1, 1);
    return with_number(b, IR_ULE, with_number(b, IR_SUB, stored, (uint64_t)type->min),
                       (uint64_t)(type->max - type->min));
}

static const IrExpr *times(Builder *b, const IrExpr *x, uint64_t factor) {
    const IrExpr *sum = number(b, x->bits, 0);
    for (int bit = 0; bit < x->bits; bit++)
        if (factor >> bit & 1)
            sum = binary(b, IR_ADD, sum, binary(b, IR_SHL, x, number(b, 8, (uint64_t)bit)));
    return sum;
}

static const IrExpr *field_value(Builder *b, const Field *field, const IrExpr *stored,
                                 const IrExpr *const *addresses) {
    const OperandType *type = field->type;
    int bits = type->value_bits;
    if (type->table.count)
        return tried_field(b, field, stored, false);
    const IrExpr *steps = resized(b, stored, bits, type->min != 0);
    if (type->min && type->min != -((Wide)1 << (stored->bits - 1))) {
        steps = resized(b, with_number(b, IR_SUB, stored, (uint64_t)type->min), bits, false);
        steps = with_number(b, IR_ADD, steps, (uint64_t)type->min);
    }
    if (type->kind != OPERAND_NUMBER)
        return steps;
    const IrExpr *base = number(b, bits, 0);
    if (type->anchor) {
        base = addresses[type->anchor == ANCHOR_HERE ? PARAMETER_HERE : PARAMETER_NEXT];
        base = with_number(b, IR_ADD, resized(b, base, bits, false), (uint64_t)type->anchor_offset);
        base = with_number(b, IR_AND, base, type->anchor_mask);
    }
    return binary(b, type->scale < 0 ? IR_SUB : IR_ADD,
                  with_number(b, IR_ADD, base, (uint64_t)type->bias),
                  times(b, steps, (uint64_t)llabs(type->scale)));
}

// Fills in the arguments, and gives whether the cells are an instance of the form.
static const IrExpr *match(Builder *b, Candidate *c, const IrExpr *const *cells,
                           const IrExpr *here) {
    const Form *form = c->form;
    const IrExpr *matches = has_opcode(b, form, cells, form->length);
    c->arguments[PARAMETER_HERE] = here;
    c->arguments[PARAMETER_NEXT] = address_after(b, here, number(b, 8, (uint64_t)form->length));
    for (int i = 0; i < (int)form->fields.count; i++) {
        const Field *field = &form->fields.items[i];
        const IrExpr *stored = stored_field(b, form, i, cells, &matches);
        const IrExpr *is_valid = is_valid_field(b, field, stored);
        label(b, is_valid, "has_valid_", field->name);
        matches = binary(b, IR_AND, matches, is_valid);
        c->arguments[PARAMETER_FIELDS + i] = field_value(b, field, stored, c->arguments);
    }
    return form->condition ? binary(b, IR_AND, matches, applied(b, form->condition, c->arguments))
                           : matches;
}

// Settles a form against those that could have the same cells.
static void settle(Builder *b, Decoding *decoding, size_t index, const IrExpr *const *matches,
                   const IrExpr *const *cells) {
    Candidate *c = &decoding->candidates.items[index];
    const IrExpr *opcode = has_opcode(b, c->form, cells, c->form->length);
    const IrExpr *outbid = number(b, 1, 0), *is_unrivalled = number(b, 1, !c->form->condition);
    Forms rivals = form_rivals(b->arena, b->machine, c->form);
    EACH (item, rivals) {
        const Form *rival = *item;
        int i = rival->index;
        bool is_earlier = forms_by_specificity(&rival, &c->form) < 0;
        const IrExpr *stands = is_earlier && !rival->condition
                                   ? has_opcode(b, rival, cells, rival->length)
                                   : matches[i];
        is_unrivalled = binary(b, IR_AND, is_unrivalled, inverse(b, stands));
        outbid = is_earlier ? binary(b, IR_OR, outbid, matches[i]) : outbid;
    }
    c->wins = binary(b, IR_AND, matches[index], inverse(b, outbid));
    c->claims = ir_is_const(is_unrivalled, 1)
                    ? opcode
                    : binary(b, IR_OR, c->wins, binary(b, IR_AND, opcode, is_unrivalled));
}

Decoding decode(Builder *b, const IrExpr *const *cells, const IrExpr *here) {
    const char *prefix =
        signal_of(cells[0]->var)->kind == SIGNAL_INPUT ? "arriving_is_" : "looks_like_";
    const Machine *machine = b->machine;
    Decoding decoding = {.is_claimed = number(b, 1, 0), .is_won = number(b, 1, 0)};
    const IrExpr **matches = NEW_ARRAY(b->arena, const IrExpr *, machine->forms.count);
    for (size_t i = 0; i < machine->forms.count; i++) {
        PUSH(b->arena, decoding.candidates, (Candidate){machine->forms.items[i]});
        matches[i] = match(b, &LAST(decoding.candidates), cells, here);
    }
    const IrExpr *has_length[MAX_FORM_CELLS + 1] = {0};
    for (size_t i = 0; i < machine->forms.count; i++) {
        settle(b, &decoding, i, matches, cells);
        const Candidate *c = &decoding.candidates.items[i];
        label(b, c->claims, prefix, c->form->mnemonic);
        const IrExpr **same = &has_length[c->form->length];
        *same = *same ? binary(b, IR_OR, *same, c->claims) : c->claims;
        decoding.is_claimed = binary(b, IR_OR, decoding.is_claimed, c->claims);
        decoding.is_won = binary(b, IR_OR, decoding.is_won, c->wins);
    }
    int bits = bits_needed((uint64_t)machine->longest_form);
    decoding.length = number(b, bits, (uint64_t)machine->shortest_form);
    for (int length = machine->shortest_form + 1; length <= machine->longest_form; length++)
        if (has_length[length])
            decoding.length =
                choice(b, has_length[length], number(b, bits, (uint64_t)length), decoding.length);
    return decoding;
}

const IrExpr *wants_more(Builder *b, const IrExpr *const *cells, const IrExpr *count) {
    const Machine *machine = b->machine;
    const IrExpr *wants[MAX_FORM_CELLS + 1];
    for (int known = 0; known <= machine->longest_form; known++) {
        wants[known] = number(b, 1, known < machine->shortest_form);
        EACH (form, machine->forms)
            if ((*form)->length > known)
                wants[known] = binary(b, IR_OR, wants[known], has_opcode(b, *form, cells, known));
    }
    return chosen(b, count, wants, (uint64_t)machine->longest_form + 1);
}
