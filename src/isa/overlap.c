// Finds out whether two forms whose fixed bits agree can really have the same
// cells. Ranges, holes and conditions may keep them apart, so it looks for a sample.
#include "isa/decoder.h"
#include "isa/dialect.h"

enum { SAMPLES = 512 };

static bool is_more_specific(const Form *a, const Form *b) {
    bool fixes_more = a->condition && !b->condition;
    for (int i = 0; i < MAX(a->length, b->length); i++) {
        uint64_t a_mask = i < a->length ? a->mask[i] : 0, b_mask = i < b->length ? b->mask[i] : 0;
        if (b_mask & ~a_mask)
            return false;
        fixes_more |= a_mask != b_mask;
    }
    return fixes_more;
}

static const Piece *only_piece(const Form *form, const Field *field) {
    const Piece *only = NULL;
    EACH (piece, form->pieces) {
        if (piece->field != field - form->fields.items)
            continue;
        if (only)
            return NULL;
        only = piece;
    }
    const OperandType *type = field->type;
    bool is_plain =
        only && !only->field_shift && type->min >= 0 && type->max <= bit_mask(only->bits);
    return is_plain ? only : NULL;
}

// The usual way to share an opcode, which needs no samples: operands in the same bits take ranges
// that do not meet.
static bool have_ranges_apart(const Form *a, const Form *b) {
    EACH (x, a->fields)
        EACH (y, b->fields) {
            if (x->type->min <= y->type->max && y->type->min <= x->type->max)
                continue;
            const Piece *p = only_piece(a, x), *q = only_piece(b, y);
            if (p && q && p->cell == q->cell && p->cell_shift == q->cell_shift &&
                p->bits == q->bits)
                return true;
        }
    return false;
}

static uint64_t sample_stored(const Field *field, uint64_t *seed) {
    const OperandType *type = field->type;
    uint64_t choice = random_next(seed), any = random_next(seed);
    if (type->kind == OPERAND_NAME)
        return type->names.items[any % type->names.count].code;
    Wide stored = choice % 4 == 0   ? type->min
                  : choice % 4 == 1 ? type->max
                                    : type->min + any % (type->max - type->min + 1);
    return (uint64_t)stored & bit_mask(field->bits);
}

static void fill_sample(const Form *const pair[2], uint64_t *seed, uint64_t *cells) {
    for (int which = 0; which < 2; which++)
        for (size_t i = 0; i < pair[which]->fields.count; i++)
            if (!which || random_next(seed) % 4)
                form_place_field(pair[which], (int)i,
                                 sample_stored(&pair[which]->fields.items[i], seed), cells);
}

static bool matches(const Machine *machine, const Form *form, const uint64_t *cells) {
    return form_matches(form, cells, position_at(machine, 0, form->length), &(Instruction){0});
}

static bool is_ambiguous(const Machine *machine, const Forms *leaf, const Form *a, const Form *b,
                         uint64_t *cells) {
    for (int i = 0; i < a->length; i++)
        cells[i] = (cells[i] & ~a->mask[i]) | a->fixed[i];
    for (int i = 0; i < b->length; i++)
        cells[i] = (cells[i] & ~b->mask[i]) | b->fixed[i];
    if (!matches(machine, a, cells) || !matches(machine, b, cells))
        return false;
    EACH (third, *leaf)
        if (is_more_specific(*third, a) && is_more_specific(*third, b) &&
            matches(machine, *third, cells))
            return false;
    return true;
}

static const char *syntax_of(Arena *arena, const Machine *machine, const Form *form) {
    Writer out = writer_in_memory(arena);
    form_write_syntax(&out, machine->dialects.items[0], form, 0);
    return writer_string(&out);
}

static void report_overlap(Arena *arena, Diags *diags, const Machine *machine, const Form *a,
                           const Form *b, const uint64_t *cells) {
    const Form *first = a->index < b->index ? a : b, *second = first == a ? b : a;
    Writer sample = writer_in_memory(arena);
    for (int i = 0; i < MAX(a->length, b->length); i++) {
        write_string(&sample, i ? " " : "");
        write_hex(&sample, cells[i], hex_digits(machine->code->cells.bits));
    }
    diag_error(diags, second->span, "`%s` and `%s` overlap: %s would be both",
               syntax_of(arena, machine, second), syntax_of(arena, machine, first),
               writer_string(&sample));
    if (first->span.offset != second->span.offset)
        diag_note(diags, first->span, "the other one is here");
    diag_note(diags, (Span){0},
              "a second name for one instruction is written `\"a\" | \"b\"`, or as a `pseudo`");
    if (a->choices.count || b->choices.count)
        diag_note(diags, (Span){0},
                  "a condition such as `when index(a) != 6` leaves out alternatives of a class");
}

void settle_overlap(Arena *arena, Diags *diags, const Machine *machine, const Forms *leaf,
                    const Form *specific, const Form *general) {
    if (is_more_specific(specific, general)) {
        Form *carved_from = (Form *)general;
        EACH (known, carved_from->carved)
            if (*known == specific)
                return;
        PUSH(arena, carved_from->carved, specific);
        return;
    }
    if (have_ranges_apart(specific, general))
        return;
    uint64_t cells[MAX_FORM_CELLS] = {0}, seed = 0;
    for (int i = 0; i < SAMPLES && !diags_are_full(diags); i++) {
        if (is_ambiguous(machine, leaf, specific, general, cells)) {
            report_overlap(arena, diags, machine, specific, general, cells);
            return;
        }
        const Form *const pair[2] = {i % 2 ? specific : general, i % 2 ? general : specific};
        fill_sample(pair, &seed, cells);
    }
}
