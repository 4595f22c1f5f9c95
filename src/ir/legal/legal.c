// The passes of legalisation, in order, and their common tools.
#include "ir/legal/legalizer.h"

SsaValue *extend_low_bits(SsaBuilder *b, SsaValue *value, int bits, bool is_signed) {
    uint64_t spare = (uint64_t)(value->bits - bits);
    return is_signed
               ? ssa_with_constant(b, IR_ASHR, ssa_with_constant(b, IR_SHL, value, spare), spare)
               : ssa_with_constant(b, IR_AND, value, bit_mask(bits));
}

SsaAccess access_part(Legalizer *l, SsaAccess whole, int low, int bits, SsaValue **address) {
    int offset = (l->traits->is_big_endian ? whole.bits - low - bits : low) / l->module->cell_bits;
    int sum = offset | whole.alignment;
    *address = ssa_with_constant(l->b, IR_ADD, *address, (uint64_t)offset);
    return (SsaAccess){bits, whole.is_signed && low + bits == whole.bits, whole.is_volatile,
                       (uint16_t)(sum & -sum)};
}

// What a function has, so that passes with nothing to do need not run.
typedef struct {
    bool has_wide, has_narrow;
} Widths;

static void note_width(Widths *widths, int bits, int word) {
    widths->has_wide |= bits > word;
    widths->has_narrow |= bits && bits < word;
}

static Widths survey(const SsaFunction *function, int word) {
    Widths widths = {0};
    EACH (port, function->signature.parameters)
        note_width(&widths, port->bits, word);
    EACH (port, function->signature.results)
        note_width(&widths, port->bits, word);
    EACH_VALUE (item, function) {
        const SsaValue *value = *item;
        note_width(&widths, value->bits, word);
        for (int i = 0; i < value->operand_count; i++)
            note_width(&widths, value->operands[i]->bits, word);
        if (value->kind == SSA_CALL)
            EACH (port, value->signature->results)
                note_width(&widths, port->bits, word);
    }
    return widths;
}

// Whether even the masks and shifts that the other passes make need expanding.
static bool lacks_basics(const Legalizer *l) {
    return !can_do(l, IR_AND) || !can_do(l, IR_OR) || !can_do(l, IR_XOR) ||
           l->traits->lacks_right_shift || !has_access(l, l->module->cell_bits);
}

static void legalize_function(Legalizer *l, SsaFunction *function) {
    if (l->only_narrows && !survey(function, l->word).has_wide)
        return;
    l->b = &(SsaBuilder){function};
    l->scratch = arena_child(function->arena);
    ssa_tidy(function);
    if (l->only_narrows) {
        expand_operations(l);
    } else {
        lower_switches(l);
        expand_requests_and_operations(l);
    }
    Widths widths = survey(function, l->word);
    if (l->traits->keeps_whole_values) {
        ssa_tidy(function); // the first expansion may have made operations that need a second
        expand_operations(l);
    } else if (widths.has_wide) {
        split_wide_values(l);
        expand_operations(l);
    }
    if (!l->only_narrows && !l->traits->keeps_whole_values) {
        if (widths.has_wide || widths.has_narrow)
            widen_narrow_values(l);
        legalize_accesses(l);
        if (lacks_basics(l))
            expand_operations(l);
    }
    ssa_tidy(function);
    arena_free(l->scratch);
    l->b = NULL;
}

void ssa_narrow(SsaModule *module, int bits) {
    Traits traits = {bits};
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        traits.costs[op] = 1;
    Legalizer l = {module, &traits, bits, .only_narrows = true};
    EACH_FUNCTION (function, module)
        legalize_function(&l, function);
}

void ssa_legalize(SsaModule *module, const Traits *traits) {
    Legalizer l = {module, traits, traits->word_bits};
    EACH_FUNCTION (function, module)
        legalize_function(&l, function);
}
