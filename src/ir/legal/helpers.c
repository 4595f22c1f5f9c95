// The helpers, written in the SSA form for any width. They are legalised like any function.
#include "ir/legal/legalizer.h"

enum { MAX_CARRIED = 3 };

typedef struct {
    Legalizer *l;
    SsaBuilder *b;
    int bits;
    SsaValue *x, *y; // its parameters
} Author;

// A block where paths meet, each bringing its own `values`.
typedef struct {
    SsaBlock *block;
    SsaValue *values[MAX_CARRIED];
} Meeting;

static void go_to(Author *a, Meeting *meeting, SsaValue *const values[MAX_CARRIED]) {
    if (!meeting->block) {
        SsaBuilder there = {a->b->function, ssa_new_block(a->b->function), a->b->span};
        meeting->block = there.block;
        for (int i = 0; i < MAX_CARRIED && values[i]; i++)
            meeting->values[i] = ssa_phi(&there, values[i]->bits);
    }
    ssa_jump(a->b, meeting->block);
    for (int i = 0; i < MAX_CARRIED && values[i]; i++)
        meeting->values[i]->operands[meeting->values[i]->operand_count - 1] = values[i];
}

#define GO_TO(a, meeting, ...) go_to(a, meeting, (SsaValue *[MAX_CARRIED]){__VA_ARGS__})

// Goes on where the test holds, and gives the block where it does not.
static SsaBlock *if_so(Author *a, SsaValue *test) {
    SsaBlock *yes = ssa_new_block(a->b->function), *no = ssa_new_block(a->b->function);
    ssa_branch(a->b, test, yes, no);
    a->b->block = yes;
    return no;
}

#define GO_TO_IF(a, test, meeting, ...)                                                            \
    do {                                                                                           \
        SsaBlock *otherwise = if_so(a, test);                                                      \
        GO_TO(a, meeting, __VA_ARGS__);                                                            \
        (a)->b->block = otherwise;                                                                 \
    } while (0)

// Goes to a meeting, and on from there.
#define ENTER(a, meeting, ...) (GO_TO(a, meeting, __VA_ARGS__), (a)->b->block = (meeting)->block)

static SsaValue *number(const Author *a, uint64_t value) {
    return ssa_constant(a->b->function, a->bits, value);
}

static SsaValue *apply(const Author *a, IrOp op, SsaValue *left, SsaValue *right) {
    return ssa_binary(a->b, op, left, right);
}

static SsaValue *with(const Author *a, IrOp op, SsaValue *left, uint64_t right) {
    return ssa_with_constant(a->b, op, left, right);
}

static void give(const Author *a, SsaValue *first, SsaValue *second) {
    ssa_return(a->b, (SsaValue *[]){first, second});
}

static void write_multiply(Author *a) {
    if (can_do(a->l, IR_MUL)) {
        give(a, apply(a, IR_MUL, a->x, a->y), NULL);
        return;
    }
    Meeting round = {0}, added = {0};
    ENTER(a, &round, number(a, 0), a->x, a->y);
    SsaValue *sum = round.values[0], *x = round.values[1], *y = round.values[2];
    GO_TO_IF(a, with(a, IR_EQ, with(a, IR_AND, y, 1), 0), &added, sum);
    ENTER(a, &added, apply(a, IR_ADD, sum, x));
    x = with(a, IR_SHL, x, 1);
    y = with(a, IR_LSHR, y, 1);
    GO_TO_IF(a, with(a, IR_NE, y, 0), &round, added.values[0], x, y);
    give(a, added.values[0], NULL);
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

// The divisor is first shifted up to the dividend, so a small quotient takes few rounds.
static void write_divide(Author *a) {
    if (a->bits > a->l->word && can_do(a->l, IR_UDIV))
        divide_words_at_once(a);
    Meeting rising = {0}, round = {0}, taken = {0};
    ENTER(a, &rising, a->y);
    SsaValue *step = rising.values[0];
    GO_TO_IF(a, apply(a, IR_ULE, a->x, step), &round, number(a, 0), a->x, step);
    // With its top bit set, or as zero, it would not grow.
    GO_TO_IF(a, with(a, IR_SLE, step, 0), &round, number(a, 0), a->x, step);
    GO_TO(a, &rising, with(a, IR_SHL, step, 1));

    a->b->block = round.block;
    SsaValue *quotient = with(a, IR_SHL, round.values[0], 1), *rest = round.values[1];
    step = round.values[2];
    GO_TO_IF(a, apply(a, IR_ULT, rest, step), &taken, quotient, rest);
    quotient = with(a, IR_OR, quotient, 1);
    ENTER(a, &taken, quotient, apply(a, IR_SUB, rest, step));
    GO_TO_IF(a, apply(a, IR_NE, step, a->y), &round, taken.values[0], taken.values[1],
             with(a, IR_LSHR, step, 1));
    give(a, taken.values[0], taken.values[1]);
}

static SsaValue *negate_if_negative(Author *a, SsaValue *value, SsaValue *sign) {
    Meeting after = {0};
    GO_TO_IF(a, ssa_unary(a->b, IR_NOT, with(a, IR_SLT, sign, 0)), &after, value);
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
    SsaBlock *done = if_so(a, stride == 1 ? with(a, IR_NE, a->y, 0)
                                          : ssa_unary(a->b, IR_NOT, with(a, IR_ULT, a->y, stride)));
    SsaValue *shifted = with(a, op, a->x, stride);
    GO_TO(a, &round, shifted, with(a, IR_ADD, a->y, -stride));
    a->b->block = done;
}

static void write_shift(Author *a, IrOp op) {
    enum { SHORTEST_STRIDE = 8 };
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
    GO_TO_IF(a, ssa_unary(a->b, IR_NOT, with(a, IR_SLT, a->x, 0)), &size, a->x);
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
    GO_TO_IF(a, with(a, IR_SLT, character, 0), &done, NULL);
    GO_TO_IF(a, with(a, IR_EQ, character, '\n'), &done, NULL);
    GO_TO_IF(a, with(a, IR_EQ, character, '-'), &round, sum, ssa_unary(a->b, IR_NOT, number(a, 0)));
    SsaValue *digit = with(a, IR_SUB, character, '0');
    GO_TO_IF(a, ssa_unary(a->b, IR_NOT, with(a, IR_ULT, digit, 10)), &round, sum, sign);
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
    ssa_call(b, ssa_address(b->function, l->module->address_bits, symbol, 0), signature, arguments,
             results.values);
    return results;
}
