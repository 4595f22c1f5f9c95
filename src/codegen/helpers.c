// Functions for what a machine has no instruction for. They are written in the
// IR and compiled like any other, and bear the span of their first use.
#include "codegen/compiler.h"

typedef struct {
    Arena *arena;
    IrFunction *function;
    int bits;
} Author;

static Author begin(Compiler *c, const char *name, int bits, Span span) {
    return (Author){c->arena, CLONE(c->arena, IrFunction, name, .span = span), bits};
}

static void say(const Author *a, IrBody *body, IrStmt statement) {
    statement.span = a->function->span;
    ir_append(a->arena, body, statement);
}

static const IrExpr *number(const Author *a, uint64_t value) {
    return ir_const(a->arena, a->bits, value);
}

static const IrExpr *apply(const Author *a, IrOp op, const IrVar *left, const IrExpr *right) {
    return ir_binary(a->arena, op, ir_var(a->arena, left), right);
}

static const IrVar *declare(const Author *a, const char *name, const IrExpr *value) {
    const IrVar *var = ir_add_local(a->arena, a->function, name, a->bits);
    say(a, &a->function->body, (IrStmt){IR_ASSIGN, .var = var, .value = value});
    return var;
}

static IrStmt add_to(const Author *a, const IrVar *var, const IrExpr *amount) {
    return (IrStmt){IR_ASSIGN, .var = var, .value = apply(a, IR_ADD, var, amount)};
}

static IrStmt when(const Author *a, const IrExpr *test, IrStmt statement) {
    IrStmt choice = {IR_IF, .value = test};
    say(a, &choice.body, statement);
    return choice;
}

// Long multiplication from the top bit down, which takes no shift but doubling.
const IrFunction *multiply_helper(Compiler *c, Span span) {
    if (c->multiplier)
        return c->multiplier;
    Author author = begin(c, "multiply", c->target->word_bits, span), *a = &author;
    const IrVar *x = ir_add_parameter(a->arena, a->function, "x", a->bits);
    const IrVar *y = ir_add_parameter(a->arena, a->function, "y", a->bits);
    const IrVar *product = declare(a, "product", number(a, 0));
    const IrVar *left = declare(a, "left", number(a, (uint64_t)a->bits));
    IrStmt loop = {IR_LOOP, .label = a->function->label_count++};
    say(a, &loop.body, add_to(a, product, ir_var(a->arena, product)));
    say(a, &loop.body,
        when(a, apply(a, IR_SLT, y, number(a, 0)), add_to(a, product, ir_var(a->arena, x))));
    say(a, &loop.body, add_to(a, y, ir_var(a->arena, y)));
    say(a, &loop.body, add_to(a, left, number(a, UINT64_MAX)));
    say(a, &loop.body,
        when(a, apply(a, IR_EQ, left, number(a, 0)), (IrStmt){IR_BREAK, .label = loop.label}));
    say(a, &a->function->body, loop);
    say(a, &a->function->body, (IrStmt){IR_RETURN, .value = ir_var(a->arena, product)});
    a->function->result_bits = a->bits;
    return c->multiplier = a->function;
}

static IrStmt put(const Author *a, const IrExpr *character) {
    return (IrStmt){IR_HOST, .value = ir_resize(a->arena, character, 8, false),
                    .service = IR_PUT_BYTE};
}

// Takes an unsigned number of `bits` in a word, and counts how often each power of ten goes into
// it.
const IrFunction *print_helper(Compiler *c, int bits, Span span) {
    if (c->printers[bits])
        return c->printers[bits];
    Author author = begin(c, "print", c->target->word_bits, span), *a = &author;
    IrBody *body = &a->function->body;
    const IrVar *whole = ir_add_parameter(a->arena, a->function, "whole", a->bits);
    const IrVar *rest = declare(a, "rest", ir_var(a->arena, whole));
    uint64_t power = 1;
    while (power <= bit_mask(bits) / 10)
        power *= 10;
    for (; power > 1; power /= 10) {
        const IrVar *digit = declare(a, "digit", number(a, '0'));
        IrStmt loop = {IR_LOOP, .label = a->function->label_count++};
        say(a, &loop.body,
            when(a, apply(a, IR_ULT, rest, number(a, power)),
                 (IrStmt){IR_BREAK, .label = loop.label}));
        say(a, &loop.body, add_to(a, rest, number(a, -power)));
        say(a, &loop.body, add_to(a, digit, number(a, 1)));
        say(a, body, loop);
        say(a, body,
            when(a, apply(a, IR_NE, rest, ir_var(a->arena, whole)),
                 put(a, ir_var(a->arena, digit))));
    }
    say(a, body, put(a, apply(a, IR_ADD, rest, number(a, '0'))));
    say(a, body, put(a, number(a, '\n')));
    return c->printers[bits] = a->function;
}
