// Replaces the operations that a machine lacks, or does better another way, by simpler ones
// and by calls of helpers. Values keep their widths.
#include "ir/legal/legalizer.h"

typedef struct {
    Legalizer *l;
    // The last division by a helper, whose other result is often wanted next.
    const SsaValue *division;
    const SsaBlock *division_block;
    HelperResults divided;
} Expander;

static bool is_signed_division(IrOp op) {
    return op == IR_SDIV || op == IR_SREM;
}

// Helpers take whole words.
static SsaValue *in_words(Legalizer *l, SsaValue *value, bool is_signed) {
    return ssa_resize(l->b, value, words_in(l, value->bits) * l->word, is_signed);
}

static SsaValue *by_helper(Legalizer *l, Helper helper, SsaValue *a, SsaValue *b, bool is_signed) {
    SsaValue *whole = in_words(l, a, is_signed);
    return ssa_resize(l->b, call_helper(l, l->b, helper, whole->bits, whole, b).values[0], a->bits,
                      false);
}

static bool is_helper(const Legalizer *l) {
    const SsaSymbol *symbol = l->b->function->symbol;
    return map_get(&l->helpers, text_of(symbol->name)) == symbol;
}

// NULL if the product is to stay as it is.
static SsaValue *expand_product(Legalizer *l, SsaValue *a, SsaValue *b) {
    SsaValue *product = b->kind == SSA_CONSTANT ? multiply_by_constant(l, a, b->constant) : NULL;
    bool is_short = words_in(l, a->bits) <= 2 || l->only_narrows || is_helper(l);
    if (product || (can_do(l, IR_MUL) && is_short))
        return product;
    return by_helper(l, HELP_MULTIPLY, a, in_words(l, b, false), false);
}

static SsaValue *multiply(Legalizer *l, SsaValue *a, SsaValue *b) {
    SsaValue *product = expand_product(l, a, b);
    return product ? product : ssa_binary(l->b, IR_MUL, a, b);
}

// What an unsigned high product has too much of if `negative` is.
static SsaValue *excess(SsaBuilder *b, SsaValue *negative, SsaValue *other) {
    SsaValue *sign = ssa_with_constant(b, IR_ASHR, negative, (uint64_t)negative->bits - 1);
    return ssa_binary(b, IR_AND, sign, other);
}

static SsaValue *expand_high_product(Legalizer *l, IrOp op, SsaValue *x, SsaValue *y) {
    SsaBuilder *b = l->b;
    int bits = x->bits;
    if (bits != l->word || bits % 2 || !can_do(l, IR_MUL)) {
        SsaValue *wide_x = ssa_resize(b, x, 2 * bits, op == IR_SMULH);
        SsaValue *product = multiply(l, wide_x, ssa_resize(b, y, 2 * bits, op == IR_SMULH));
        return ssa_resize(b, ssa_with_constant(b, IR_LSHR, product, (uint64_t)bits), bits, false);
    }
    if (can_do(l, op))
        return NULL;
    SsaValue *high = can_do(l, IR_UMULH) ? ssa_binary(b, IR_UMULH, x, y)
                                         : by_helper(l, HELP_MULTIPLY_HIGH, x, y, false);
    if (op == IR_UMULH)
        return high;
    high = ssa_binary(b, IR_SUB, high, excess(b, x, y));
    return ssa_binary(b, IR_SUB, high, excess(b, y, x));
}

static bool repeats_division(const Expander *e, const SsaValue *value) {
    const SsaValue *last = e->division;
    return last && e->division_block == e->l->b->block &&
           is_signed_division(last->op) == is_signed_division(value->op) &&
           ssa_same(last->operands[0], value->operands[0]) &&
           ssa_same(last->operands[1], value->operands[1]);
}

static SsaValue *expand_division(Expander *e, SsaValue *value) {
    Legalizer *l = e->l;
    SsaValue *x = value->operands[0], *y = value->operands[1];
    bool is_signed = is_signed_division(value->op), fits = value->bits <= l->word;
    IrOp division = is_signed ? IR_SDIV : IR_UDIV;
    SsaValue *result =
        y->kind == SSA_CONSTANT ? divide_by_constant(l, value->op, x, y->constant) : NULL;
    if (result || (fits && can_do(l, value->op)))
        return result;
    if (fits && can_do(l, division) && can_do(l, IR_MUL))
        return ssa_binary(l->b, IR_SUB, x, multiply(l, ssa_binary(l->b, division, x, y), y));
    if (!repeats_division(e, value)) {
        x = in_words(l, x, is_signed);
        e->division = value;
        e->division_block = l->b->block;
        e->divided = call_helper(l, l->b, is_signed ? HELP_DIVIDE_SIGNED : HELP_DIVIDE, x->bits, x,
                                 in_words(l, y, is_signed));
    }
    return ssa_resize(l->b, e->divided.values[value->op != division], value->bits, false);
}

static SsaValue *expand_shift(Legalizer *l, IrOp op, SsaValue *x, SsaValue *count) {
    int words = words_in(l, x->bits);
    bool has_parts = words == 1 || (can_do(l, IR_SHL) && can_do(l, IR_LSHR) &&
                                    is_power_of_two((uint64_t)l->word));
    if (count->kind == SSA_CONSTANT ? op == IR_SHL || !l->traits->lacks_right_shift
                                    : can_do(l, op) && has_parts && (words <= 2 || l->only_narrows))
        return NULL;
    return by_helper(l, (Helper)(HELP_SHIFT_LEFT + op - IR_SHL), x,
                     ssa_resize(l->b, count, l->word, false), op == IR_ASHR);
}

// x + y counts twice the bits that both have.
static SsaValue *expand_bitwise(Legalizer *l, IrOp op, SsaValue *x, SsaValue *y) {
    SsaBuilder *b = l->b;
    if (can_do(l, op) ||
        (l->traits->keeps_whole_values ? x->bits == 1 && op != IR_XOR : x->bits != l->word))
        return NULL;
    SsaValue *both;
    if (can_do(l, IR_AND)) {
        both = ssa_binary(b, IR_AND, x, y);
    } else if (can_do(l, IR_OR)) {
        both = ssa_binary(b, IR_OR, x, y);
        both = ssa_binary(b, IR_SUB, ssa_binary(b, IR_ADD, x, y), both);
    } else if (y->kind == SSA_CONSTANT && is_power_of_two(y->constant + 1) &&
               !l->traits->lacks_right_shift) {
        uint64_t spare = (uint64_t)(x->bits - bits_needed(y->constant));
        both = ssa_with_constant(b, IR_LSHR, ssa_with_constant(b, IR_SHL, x, spare), spare);
    } else {
        both = by_helper(l, HELP_AND, x, in_words(l, y, false), false);
    }
    if (op == IR_AND)
        return both;
    both = ssa_with_constant(b, IR_SHL, both, op == IR_XOR);
    return ssa_binary(b, IR_SUB, ssa_binary(b, IR_ADD, x, y), both);
}

static SsaValue *expand_overflow(SsaBuilder *b, IrOp op, SsaValue *x, SsaValue *y) {
    SsaValue *result = ssa_binary(b, op == IR_ADD_OVERFLOWS ? IR_ADD : IR_SUB, x, y);
    SsaValue *changed = ssa_binary(b, IR_XOR, x, result);
    SsaValue *other = ssa_binary(b, IR_XOR, y, op == IR_ADD_OVERFLOWS ? result : x);
    return ssa_with_constant(b, IR_SLT, ssa_binary(b, IR_AND, changed, other), 0);
}

static SsaValue *expand_operation(Expander *e, SsaValue *value) {
    Legalizer *l = e->l;
    if (value->operand_count != 2)
        return NULL;
    SsaValue *x = value->operands[0], *y = value->operands[1];
    if (l->only_narrows && x->bits <= l->word)
        return NULL;
    switch (value->op) {
    case IR_MUL: return x->kind == SSA_CONSTANT ? expand_product(l, y, x) : expand_product(l, x, y);
    case IR_UMULH:
    case IR_SMULH: return expand_high_product(l, value->op, x, y);
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return expand_division(e, value);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return expand_bitwise(l, value->op, x, y);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return expand_shift(l, value->op, x, y);
    case IR_ADD_OVERFLOWS:
    case IR_SUB_OVERFLOWS: return expand_overflow(l->b, value->op, x, y);
    default: return NULL;
    }
}

// Whether a helper has taken over a request to print or read a number.
static bool expand_request(Legalizer *l, SsaValue *request) {
    IrService service = request->service;
    const int *served = l->traits->served_bits;
    if (service == IR_INPUT_NUMBER && served[service] < request->bits) {
        SsaValue *number =
            call_helper(l, l->b, HELP_INPUT, words_in(l, request->bits) * l->word, NULL, NULL)
                .values[0];
        request->replacement = ssa_resize(l->b, number, request->bits, false);
        return true;
    }
    if (service > IR_PRINT_SIGNED || served[service] >= request->operands[0]->bits)
        return false;
    SsaValue *number = in_words(l, request->operands[0], service == IR_PRINT_SIGNED);
    call_helper(l, l->b, service == IR_PRINT_SIGNED ? HELP_PRINT_SIGNED : HELP_PRINT, number->bits,
                number, NULL);
    return true;
}

static void expand(void *pass, SsaValue *value) {
    Expander *e = pass;
    if (value->kind == SSA_OPERATION)
        value->replacement = expand_operation(e, value);
    if (!value->replacement)
        ssa_append(e->l->b, value);
}

static void expand_with_requests(void *pass, SsaValue *value) {
    if (value->kind != SSA_HOST || !expand_request(((Expander *)pass)->l, value))
        expand(pass, value);
}

void expand_requests_and_operations(Legalizer *l) {
    ssa_rewrite_values(l->b, expand_with_requests, &(Expander){l});
}

void expand_operations(Legalizer *l) {
    ssa_rewrite_values(l->b, expand, &(Expander){l});
}
