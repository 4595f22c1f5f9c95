#include "codegen/accumulator/estate.h"

#include "codegen/target/pattern.h"

Estate estate_of(const Repertoire *r, SsaSymbol *others) {
    return (Estate){r, (int)MIN(r->virtual_words, INT16_MAX) / 2 * 2 + HOME_SPARE, others};
}

// The reserved homes lie last, so that the first argument is in the first virtual register.
Term address_of_home(const Estate *estate, int home) {
    const Repertoire *r = estate->r;
    home ^= r->is_pointer_big_endian && r->pointer_words == 2;
    if (home >= estate->fast_end)
        return (Term){TERM_NUMBER, .value = (home - estate->fast_end) * r->word_cells,
                      estate->others};
    int place =
        (home < HOME_ARGUMENTS ? estate->fast_end + home - HOME_SPARE : home) - HOME_ARGUMENTS;
    return number_term((int64_t)r->convention->virtuals.first + place * r->word_cells);
}

static bool fit_number(const Action *action, Term *number, int bits) {
    const Variant *variant = &action->variant;
    if (variant->field == NONE)
        return term_is(*number, 0);
    const Field *field = &variant->instruction.form->fields.items[variant->field];
    const OperandType *type = field->type;
    int64_t written;
    if (number->symbol)
        return field_operand_for(field, bit_mask(bits), &written) &&
               field_operand_for(field, bit_mask(bits) / 2, &written);
    uint64_t value = (uint64_t)number->value & bit_mask(bits),
             seen = value & bit_mask(type->value_bits);
    uint64_t extended = type->is_signed ? (uint64_t)sign_extend(seen, type->value_bits) : seen;
    return (extended & bit_mask(bits)) == value && field_operand_for(field, seen, &number->value);
}

// An address may need fewer bits than a word has.
bool fit_word(const Repertoire *r, const Action *action, Term *number) {
    int needed = MAX(r->machine->pc_bits, r->convention->memory->address_bits);
    const SsaSymbol *symbol = number->symbol;
    bool is_within = symbol && (!number->value ||
                                (symbol->data && (uint64_t)number->value < symbol->data->size));
    return fit_number(action, number, is_within ? MIN(needed, r->word_bits) : r->word_bits);
}

// A place in the memory for data needs only the bits that that has.
static bool fit_address(const Repertoire *r, const Action *action, Term *number) {
    int bits = r->pointer_words * r->word_bits;
    return fit_number(action, number,
                      number->symbol ? MIN(bits, r->convention->memory->address_bits) : bits);
}

Term whole_pointer(const Estate *estate, Term memory) {
    const Repertoire *r = estate->r;
    bool high_first = r->is_pointer_big_endian && r->pointer_words == 2;
    Term whole = address_of_home(estate, memory.homes[high_first ? POINTER_HIGH : POINTER_LOW]);
    whole.kind = TERM_MEMORY;
    whole.bits = (uint8_t)(r->pointer_words * r->word_bits);
    return whole;
}

// Whether the action's addressing mode can reach a home or memory, if the number fits.
static bool suits(const Repertoire *r, const Mode *mode, Term term) {
    if (term.kind == TERM_HOME)
        return mode->base == BASE_FIELD && mode->index == NONE && mode->bits == r->word_bits;
    if (term.kind != TERM_MEMORY || term.bits != mode->bits ||
        term.is_patched != (mode->base == BASE_THUNK))
        return false;
    bool has_pointer = term.homes[POINTER_LOW], has_index = term.homes[INDEX];
    bool needs_high = term.bits ? !data_takes_one_word(r) : r->pointer_words > 1;
    switch (mode->base) {
    case BASE_THUNK: return true;
    case BASE_FIELD:
        return !(has_pointer && (has_index || needs_high)) &&
               (mode->index != NONE) == (has_pointer || has_index);
    case BASE_INDIRECT: // its index takes an offset instead, if there is no other
        return has_pointer && !term.symbol && (uint64_t)term.value <= bit_mask(r->word_bits) &&
               has_index + (term.value != 0) <= (mode->index != NONE);
    default: return has_pointer && !has_index;
    }
}

// What the action's field must hold. It suits the term.
static bool find_number(const Estate *estate, const Action *action, Term term, Term *number) {
    if (action->mode.base == BASE_THUNK)
        return true;
    *number = term.kind == TERM_HOME               ? address_of_home(estate, term.homes[0])
              : action->mode.base == BASE_INDIRECT ? whole_pointer(estate, term)
                                                   : (Term){.value = term.value, term.symbol};
    number->kind = TERM_NUMBER;
    return fit_address(estate->r, action, number);
}

Term address_word(const Estate *estate, Term term, int shift) {
    term = term.kind == TERM_HOME ? address_of_home(estate, term.homes[0]) : term;
    if (term.symbol)
        return (Term){TERM_NUMBER, .shift = (uint8_t)shift, .value = term.value, term.symbol};
    return number_term((int64_t)((uint64_t)term.value >> shift & bit_mask(estate->r->word_bits)));
}

bool can_reach(const Estate *estate, const Action *action, Term term, Term *number) {
    const Repertoire *r = estate->r;
    if (takes_registers(r, term) && is_by_registers(r, &action->mode) &&
        action->mode.bits == (term.kind == TERM_HOME ? r->word_bits : term.bits)) {
        *number = number_term(0);
        return fit_address(estate->r, action, number);
    }
    return suits(estate->r, &action->mode, term) && find_number(estate, action, term, number);
}
