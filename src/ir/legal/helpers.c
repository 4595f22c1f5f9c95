// The helpers, written in the SSA form for any width. They are legalised like any function.
#include "ir/legal/author.h"

static SsaValue *word_of_count(const Author *a, int count) {
    return ssa_constant(a->b->function, a->l->word, (uint64_t)count);
}

// Goes round again with one taken from the first value, a count, unless that leaves 0.
static void count_down(Author *a, Meeting *round, SsaValue *second, SsaValue *third,
                       SsaValue *fourth) {
    SsaValue *left = with(a, IR_ADD, round->values[0], UINT64_MAX);
    GO_TO_IF(a, with(a, IR_NE, left, 0), round, left, second, third, fourth);
}

static void multiply_from_the_top(Author *a) {
    Meeting round = {0};
    ENTER(a, &round, word_of_count(a, a->bits), number(a, 0), a->y);
    SsaValue *y = round.values[2], *sum = twice(a, round.values[1]);
    sum = add_if(a, is_negative(a, y), sum, a->x);
    count_down(a, &round, sum, twice(a, y), NULL);
    give(a, sum, NULL);
}

// This stops as soon as the factor has no more bits.
static void multiply_from_the_bottom(Author *a) {
    Meeting round = {0};
    ENTER(a, &round, number(a, 0), a->x, a->y);
    SsaValue *x = round.values[1], *y = round.values[2];
    SsaValue *sum = add_if(a, with(a, IR_NE, with(a, IR_AND, y, 1), 0), round.values[0], x);
    x = twice(a, x);
    y = with(a, IR_LSHR, y, 1);
    GO_TO_IF(a, with(a, IR_NE, y, 0), &round, sum, x, y);
    give(a, sum, NULL);
}

static void write_multiply(Author *a) {
    if (can_do(a->l, IR_MUL))
        give(a, apply(a, IR_MUL, a->x, a->y), NULL);
    else if (a->l->traits->lacks_right_shift || !can_do(a->l, IR_AND))
        multiply_from_the_top(a);
    else
        multiply_from_the_bottom(a);
}

static void write_and(Author *a) {
    Meeting round = {0};
    ENTER(a, &round, word_of_count(a, a->bits), number(a, 0), a->x, a->y);
    SsaValue *x = round.values[2], *y = round.values[3], *both = twice(a, round.values[1]);
    SsaValue *has_first = is_negative(a, x);
    both = add_if(a, apply(a, IR_AND, has_first, is_negative(a, y)), both, number(a, 1));
    x = twice(a, x);
    count_down(a, &round, both, x, twice(a, y));
    give(a, both, NULL);
}

// From the four products of half words.
static void write_multiply_high(Author *a) {
    uint64_t half = (uint64_t)a->bits / 2, mask = bit_mask(a->bits / 2);
    SsaValue *x_low = with(a, IR_AND, a->x, mask), *y_low = with(a, IR_AND, a->y, mask);
    SsaValue *x_high = with(a, IR_LSHR, a->x, half), *y_high = with(a, IR_LSHR, a->y, half);
    SsaValue *first = with(a, IR_LSHR, apply(a, IR_MUL, x_low, y_low), half);
    first = apply(a, IR_ADD, first, apply(a, IR_MUL, x_high, y_low));
    SsaValue *second = apply(a, IR_MUL, x_low, y_high);
    second = with(a, IR_LSHR, apply(a, IR_ADD, second, with(a, IR_AND, first, mask)), half);
    SsaValue *high = apply(a, IR_ADD, second, apply(a, IR_MUL, x_high, y_high));
    give(a, apply(a, IR_ADD, high, with(a, IR_LSHR, first, half)), NULL);
}

static void divide_words_at_once(Author *a) {
    int word = a->l->word;
    SsaValue *upper = with(a, IR_LSHR, apply(a, IR_OR, a->x, a->y), (uint64_t)word);
    SsaBlock *otherwise = if_so(a, with(a, IR_EQ, upper, 0));
    SsaValue *x = ssa_resize(a->b, a->x, word, false), *y = ssa_resize(a->b, a->y, word, false);
    SsaValue *quotient = ssa_resize(a->b, apply(a, IR_UDIV, x, y), a->bits, false);
    give(a, quotient, ssa_resize(a->b, apply(a, IR_UREM, x, y), a->bits, false));
    a->b->block = otherwise;
}

// The dividend leaves a value at the top as the quotient enters it at the bottom.
static void divide_bit_by_bit(Author *a) {
    Meeting round = {0}, taken = {0};
    ENTER(a, &round, word_of_count(a, a->bits), a->x, number(a, 0));
    SsaValue *rest = twice(a, round.values[2]);
    rest = add_if(a, is_negative(a, round.values[1]), rest, number(a, 1));
    SsaValue *quotient = twice(a, round.values[1]);
    GO_TO_IF(a, apply(a, IR_ULT, rest, a->y), &taken, quotient, rest);
    quotient = with(a, IR_ADD, quotient, 1);
    ENTER(a, &taken, quotient, apply(a, IR_SUB, rest, a->y));
    count_down(a, &round, taken.values[0], taken.values[1], NULL);
    give(a, taken.values[0], taken.values[1]);
}

// The divisor is first shifted up to the dividend, so a small quotient takes few rounds.
static void divide_from_its_size(Author *a) {
    Meeting rising = {0}, round = {0}, taken = {0};
    ENTER(a, &rising, a->y);
    SsaValue *step = rising.values[0];
    GO_TO_IF(a, apply(a, IR_ULE, a->x, step), &round, number(a, 0), a->x, step);
    // With its top bit set, or as zero, it would not grow.
    GO_TO_IF(a, with(a, IR_SLE, step, 0), &round, number(a, 0), a->x, step);
    GO_TO(a, &rising, twice(a, step));

    a->b->block = round.block;
    SsaValue *quotient = twice(a, round.values[0]), *rest = round.values[1];
    step = round.values[2];
    GO_TO_IF(a, apply(a, IR_ULT, rest, step), &taken, quotient, rest);
    quotient = with(a, IR_ADD, quotient, 1);
    ENTER(a, &taken, quotient, apply(a, IR_SUB, rest, step));
    GO_TO_IF(a, apply(a, IR_NE, step, a->y), &round, taken.values[0], taken.values[1],
             with(a, IR_LSHR, step, 1));
    give(a, taken.values[0], taken.values[1]);
}

static void write_divide(Author *a) {
    bool is_for_speed = a->l->module->goal == SSA_FOR_SPEED && !a->l->traits->lacks_right_shift;
    if (is_for_speed && a->bits > a->l->word && can_do(a->l, IR_UDIV))
        divide_words_at_once(a);
    (is_for_speed ? divide_from_its_size : divide_bit_by_bit)(a);
}

static SsaValue *negate_if_negative(Author *a, SsaValue *value, SsaValue *sign) {
    Meeting after = {0};
    GO_TO_IF(a, unless(a, is_negative(a, sign)), &after, value);
    ENTER(a, &after, ssa_unary(a->b, IR_NEG, value));
    return after.values[0];
}

static void write_divide_signed(Author *a) {
    SsaValue *x = negate_if_negative(a, a->x, a->x), *y = negate_if_negative(a, a->y, a->y);
    SsaValue *quotient = apply(a, IR_UDIV, x, y), *rest = apply(a, IR_UREM, x, y);
    quotient = negate_if_negative(a, quotient, apply(a, IR_XOR, a->x, a->y));
    give(a, quotient, negate_if_negative(a, rest, a->x));
}

// Shifts by `stride` for as long as the count allows.
static void shift_in_strides(Author *a, IrOp op, uint64_t stride) {
    Meeting round = {0};
    ENTER(a, &round, a->x, a->y);
    a->x = round.values[0];
    a->y = round.values[1];
    SsaBlock *done =
        if_so(a, stride == 1 ? with(a, IR_NE, a->y, 0) : unless(a, with(a, IR_ULT, a->y, stride)));
    SsaValue *shifted = with(a, op, a->x, stride);
    GO_TO(a, &round, shifted, with(a, IR_ADD, a->y, -stride));
    a->b->block = done;
}

// Takes the bits that stay, from the top.
static void shift_right_by_doubling(Author *a, bool is_signed) {
    Meeting round = {0};
    SsaValue *start = number(a, 0);
    if (is_signed)
        start = add_if(a, is_negative(a, a->x), start, ssa_unary(a->b, IR_NOT, start));
    ENTER(a, &round, apply(a, IR_SUB, word_of_count(a, a->bits), a->y), start, a->x);
    SsaValue *x = round.values[2], *shifted = twice(a, round.values[1]);
    shifted = add_if(a, is_negative(a, x), shifted, number(a, 1));
    count_down(a, &round, shifted, twice(a, x), NULL);
    give(a, shifted, NULL);
}

static void write_shift(Author *a, IrOp op) {
    enum { SHORTEST_STRIDE = 8 };
    if (op != IR_SHL && a->l->traits->lacks_right_shift) {
        shift_right_by_doubling(a, op == IR_ASHR);
        return;
    }
    int stride = a->bits > a->l->word ? a->l->word : SHORTEST_STRIDE;
    if (a->bits > 2 * stride || (a->bits > stride && a->l->module->goal == SSA_FOR_SPEED))
        shift_in_strides(a, op, (uint64_t)stride);
    shift_in_strides(a, op, 1);
    give(a, a->x, NULL);
}

static void write_shift_left(Author *a) {
    write_shift(a, IR_SHL);
}

static void write_shift_right(Author *a) {
    write_shift(a, IR_LSHR);
}

static void write_shift_signed(Author *a) {
    write_shift(a, IR_ASHR);
}

static void put(const Author *a, SsaValue *character) {
    ssa_add(a->b, SSA_HOST, 0, ssa_resize(a->b, character, 8, false), NULL)->service = IR_PUT_BYTE;
}

static void write_print_digits(Author *a) {
    Meeting last = {0};
    SsaValue *tens = with(a, IR_UDIV, a->x, 10), *units = with(a, IR_UREM, a->x, 10);
    GO_TO_IF(a, with(a, IR_EQ, tens, 0), &last, NULL);
    call_helper(a->l, a->b, HELP_PRINT_DIGITS, a->bits, tens, NULL);
    ENTER(a, &last, NULL);
    put(a, with(a, IR_ADD, units, '0'));
    give(a, NULL, NULL);
}

static void write_print(Author *a) {
    call_helper(a->l, a->b, HELP_PRINT_DIGITS, a->bits, a->x, NULL);
    put(a, number(a, '\n'));
    give(a, NULL, NULL);
}

static void write_print_signed(Author *a) {
    Meeting size = {0};
    GO_TO_IF(a, unless(a, is_negative(a, a->x)), &size, a->x);
    put(a, number(a, '-'));
    ENTER(a, &size, ssa_unary(a->b, IR_NEG, a->x));
    a->x = size.values[0];
    write_print(a);
}

// Reads a line, and takes its digits and any minus sign.
static void write_input(Author *a) {
    enum { CHARACTER_BITS = 16 }; // a byte, or all ones
    Meeting round = {0}, done = {0};
    ENTER(a, &round, number(a, 0), number(a, 0));
    SsaValue *sum = round.values[0], *sign = round.values[1];
    SsaValue *character = ssa_add(a->b, SSA_HOST, CHARACTER_BITS, NULL, NULL);
    character->service = IR_GET_BYTE;
    GO_TO_IF(a, is_negative(a, character), &done, NULL);
    GO_TO_IF(a, with(a, IR_EQ, character, '\n'), &done, NULL);
    GO_TO_IF(a, with(a, IR_EQ, character, '-'), &round, sum, ssa_unary(a->b, IR_NOT, number(a, 0)));
    SsaValue *digit = with(a, IR_SUB, character, '0');
    GO_TO_IF(a, unless(a, with(a, IR_ULT, digit, 10)), &round, sum, sign);
    digit = ssa_resize(a->b, digit, a->bits, false);
    GO_TO(a, &round, apply(a, IR_ADD, with(a, IR_MUL, sum, 10), digit), sign);
    a->b->block = done.block;
    give(a, negate_if_negative(a, sum, sign), NULL);
}

static const struct {
    const char *name;
    void (*write)(Author *a);
    int result_count;
} helpers[] = {
    [HELP_MULTIPLY] = {"multiply", write_multiply, 1},
    [HELP_MULTIPLY_HIGH] = {"multiply_high", write_multiply_high, 1},
    [HELP_DIVIDE] = {"divide", write_divide, 2},
    [HELP_DIVIDE_SIGNED] = {"divide_signed", write_divide_signed, 2},
    [HELP_SHIFT_LEFT] = {"shift_left", write_shift_left, 1},
    [HELP_SHIFT_RIGHT] = {"shift_right", write_shift_right, 1},
    [HELP_SHIFT_SIGNED] = {"shift_signed", write_shift_signed, 1},
    [HELP_AND] = {"and", write_and, 1},
    [HELP_PRINT] = {"print", write_print},
    [HELP_PRINT_SIGNED] = {"print_signed", write_print_signed},
    [HELP_PRINT_DIGITS] = {"print_digits", write_print_digits},
    [HELP_INPUT] = {"input", write_input, 1},
};

// It bears the span of its first use, which is where to report what it lacks.
static SsaSymbol *helper_symbol(Legalizer *l, Helper helper, int bits, SsaSignature signature,
                                Span span) {
    const char *name = arena_printf(l->module->arena, "%s_%d", helpers[helper].name, bits);
    SsaSymbol *symbol = map_get(&l->helpers, text_of(name));
    if (symbol)
        return symbol;
    symbol = ssa_symbol(l->module, name, SSA_PRIVATE);
    symbol->span = span;
    map_put(l->module->arena, &l->helpers, text_of(name), symbol);
    SsaFunction *function = ssa_define_function(l->module, symbol);
    Author a = {l, &(SsaBuilder){function, ssa_new_block(function), span}, bits};
    EACH (port, signature.parameters)
        *(a.x ? &a.y : &a.x) = ssa_parameter(a.b, *port);
    EACH (port, signature.results)
        PUSH(function->arena, function->signature.results, *port);
    helpers[helper].write(&a);
    return symbol;
}

HelperResults call_helper(Legalizer *l, SsaBuilder *b, Helper helper, int bits, SsaValue *first,
                          SsaValue *second) {
    Arena *arena = b->function->arena;
    SsaValue *arguments[] = {first, second};
    SsaSignature *signature = NEW(arena, SsaSignature);
    for (size_t i = 0; i < COUNT(arguments) && arguments[i]; i++)
        PUSH(arena, signature->parameters, (SsaPort){arguments[i]->bits});
    for (int i = 0; i < helpers[helper].result_count; i++)
        PUSH(arena, signature->results, (SsaPort){bits});
    SsaSymbol *symbol = helper_symbol(l, helper, bits, *signature, b->span);
    HelperResults results = {0};
    int address_bits =
        l->only_narrows || l->traits->keeps_whole_values ? l->module->address_bits : l->word;
    ssa_call(b, ssa_address(b->function, address_bits, symbol, 0), signature, arguments,
             results.values);
    return results;
}
