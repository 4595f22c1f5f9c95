// Finds instructions that the assembler can never choose. Of those that fit a line it takes the
// shortest and then the first, so one that takes no other lines than an earlier one of its length
// is dead.
#include "manual/shadows.h"

#include "isa/dialect.h"

enum { MOST_RIVALS = 64 }; // with one spelling; more would take quadratic time

typedef struct {
    const Form *form;
    const Spelling *spelling;
} Rival;

typedef VEC(Rival) Rivals;

// The same for spellings that only the operands' types tell apart.
static Text shape_of(Arena *arena, const Dialect *dialect, const Form *form,
                     const Spelling *spelling) {
    Writer out = writer_in_memory(arena);
    write_unsigned(&out, (uint64_t)form->length);
    EACH (part, *spelling) {
        write_char(&out, '\n');
        for (const char *at = part->text; *at; at++)
            if (*at != ' ' || (at > part->text && is_name_char(at[-1]) && is_name_char(at[1])))
                write_char(&out, dialect->mnemonics_match_case ? *at : to_lower(*at));
    }
    return text_of(writer_string(&out));
}

static bool is_plain_number(const Field *field) {
    const OperandType *type = field->type;
    return type->kind == OPERAND_NUMBER && !type->anchor && type->scale == 1 &&
           !type->table.count && !field->zero_bits &&
           type->max - type->min >= (type->wraps ? bit_mask(type->value_bits) : 0);
}

// True only if `wide` surely takes all that `narrow` does.
static bool takes_all_of(const Field *wide, const Field *narrow) {
    const OperandType *a = wide->type, *b = narrow->type;
    if (a == b)
        return wide->zero_bits <= narrow->zero_bits;
    return is_plain_number(wide) && b->kind == OPERAND_NUMBER &&
           (a->takes == TAKES_ANY || a->takes == b->takes) && a->value_min <= b->value_min &&
           a->value_max >= b->value_max;
}

static bool hides(Rival earlier, Rival later) {
    for (size_t i = 0; i + 1 < later.spelling->count; i++)
        if (!takes_all_of(&earlier.form->fields.items[earlier.spelling->items[i].field],
                          &later.form->fields.items[later.spelling->items[i].field]))
            return false;
    return earlier.form != later.form;
}

// Gives the form that takes this spelling's lines, if any. Else later ones will meet this one.
static const Form *enter_spelling(Arena *arena, Map *shapes, Text shape, Rival own) {
    Rivals *rivals = map_get(shapes, shape);
    if (!rivals)
        map_put(arena, shapes, shape, rivals = NEW(arena, Rivals));
    EACH (rival, *rivals)
        if (hides(*rival, own))
            return rival->form;
    if (!own.form->condition && !own.form->carved.count && rivals->count < MOST_RIVALS)
        PUSH(arena, *rivals, own);
    return NULL;
}

const Form **find_shadows(Arena *arena, const Machine *machine) {
    const Form **shadows = NEW_ARRAY(arena, const Form *, machine->forms.count);
    Map shapes = {0};
    EACH (item, machine->forms) {
        const Form *form = *item;
        bool is_reached = false;
        EACH (spelling, form->spellings) {
            Text shape = shape_of(arena, machine->dialects.items[0], form, spelling);
            shadows[form->index] = enter_spelling(arena, &shapes, shape, (Rival){form, spelling});
            is_reached |= !shadows[form->index];
        }
        if (is_reached)
            shadows[form->index] = NULL;
    }
    return shadows;
}
