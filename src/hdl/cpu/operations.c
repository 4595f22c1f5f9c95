// Arithmetic: on logic of its own, or on one of the units that all states share.
#include "hdl/cpu/builder.h"

enum {
    ADDER_HEADROOM = 1, // the most that may come before the adder
    NARROW_BITS = 8,    // up to this, an adder is cheaper than the way to the shared one
};

static int delay_of(const Builder *b, const IrExpr *atom) {
    int delay = 0;
    EACH (thread, b->threads)
        delay = MAX(delay, atom ? logic_of(value_in(thread, atom))->delay : 0);
    return delay;
}

static const IrExpr *result_in(Builder *b, const Thread *thread, IrOp op, int bits,
                               const IrExpr *const atoms[3]) {
    const IrExpr *values[3] = {0};
    for (int i = 0; i < ir_ops[op].operand_count; i++)
        values[i] = value_in(thread, atoms[i]);
    return intern(b, ir_rebuild(b->arena, &(IrExpr){op, bits}, values));
}

static const IrExpr *on_own_logic(Builder *b, IrOp op, int bits, const IrExpr *x, const IrExpr *y,
                                  const IrExpr *z) {
    const IrExpr *atoms[3] = {x, y, z};
    int before = MAX(delay_of(b, x), MAX(delay_of(b, y), delay_of(b, z))), after = 0;
    EACH (thread, b->threads)
        after = MAX(after, logic_of(result_in(b, thread, op, bits, atoms))->delay);
    if (after > MAX_DELAY && before)
        cut(b);
    const Signal *result = new_temporary(b, bits);
    EACH (thread, b->threads)
        set_in(b, thread, result, result_in(b, thread, op, bits, atoms));
    return result->value;
}

const IrExpr *kept(Builder *b, const IrExpr *x) {
    const Signal *copy = new_temporary(b, x->bits);
    set(b, copy, x);
    return copy->value;
}

const IrExpr *widened(Builder *b, const IrExpr *x, int bits, bool is_signed) {
    IrOp op = bits < x->bits ? IR_TRUNC : is_signed ? IR_SEXT : IR_ZEXT;
    return bits == x->bits ? x : on_own_logic(b, op, bits, x, NULL, NULL);
}

static const IrExpr *slice(Builder *b, const IrExpr *x, int low, int bits) {
    const IrExpr *count = number(b, 8, (uint64_t)low);
    return widened(b, on_own_logic(b, IR_LSHR, x->bits, x, count, NULL), bits, false);
}

// The constant that an atom is in all threads, or NULL.
static const IrExpr *constant_of(const Builder *b, const IrExpr *atom) {
    const IrExpr *constant = NULL;
    EACH (thread, b->threads) {
        const IrExpr *value = value_in(thread, atom);
        if (value->op != IR_CONST || (constant && value != constant))
            return NULL;
        constant = value;
    }
    return constant;
}

// The adder's inputs belong to a state, not to a thread, since a guard may depend on the sum.
static bool adder_is_free(Builder *b, const Transfer inputs[3]) {
    EACH (thread, b->threads) {
        for (int i = 0; i < 3; i++) {
            const IrExpr *value = value_in(thread, inputs[i].value);
            const IrExpr *taken = transfer_to(&thread->state->transfers, inputs[i].signal);
            if (taken ? taken != value : logic_of(value)->delay > ADDER_HEADROOM)
                return false;
        }
    }
    return true;
}

static bool is_from_file(const Builder *b, const IrExpr *atom) {
    EACH (file, b->core->files)
        for (int port = 0; port < READ_PORTS; port++)
            if (value_in(b->threads.items, atom) == (*file)->ports[port].value->value)
                return true;
    return false;
}

// False if the operation is better done on logic of its own.
static bool take_adder(Builder *b, const IrExpr *x, const IrExpr *y, bool subtracts) {
    const CoreUnit *adder = &b->core->adder;
    if (x->bits <= NARROW_BITS || x->bits > adder->bits || constant_of(b, x))
        return false;
    Transfer inputs[3] = {{adder->a, widened(b, x, adder->bits, false)},
                          {adder->b, widened(b, y, adder->bits, false)},
                          {adder->mode, number(b, 1, subtracts)}};
    bool is_free = adder_is_free(b, inputs);
    if (constant_of(b, y) && (!is_free || !is_from_file(b, x)))
        return false;
    if (!is_free)
        cut(b);
    EACH (thread, b->threads)
        if (!thread->state->transfers.count)
            for (int i = 0; i < 3; i++)
                PUSH(b->arena, thread->state->transfers,
                     (Transfer){inputs[i].signal, value_in(thread, inputs[i].value)});
    return true;
}

static const IrExpr *atom_of(Builder *b, const IrExpr *value) {
    const Signal *copy = new_temporary(b, value->bits);
    EACH (thread, b->threads)
        set_in(b, thread, copy, value);
    return copy->value;
}

// What the adder, which has been given operands of `bits` bits, says of an operation.
static const IrExpr *adder_result(Builder *b, IrOp op, int bits) {
    const CoreUnit *adder = &b->core->adder;
    const IrExpr *sum = adder->result->value, *carry = bits_of(b, sum, bits, 1);
    const IrExpr *sign = bits_of(b, adder->a->value, bits - 1, 1);
    const IrExpr *signs_differ = binary(b, IR_XOR, sign, bits_of(b, adder->b->value, bits - 1, 1));
    const IrExpr *flips = binary(b, IR_XOR, sign, bits_of(b, sum, bits - 1, 1));
    switch (op) {
    case IR_ULT: return atom_of(b, carry);
    case IR_SLT: return atom_of(b, binary(b, IR_XOR, signs_differ, carry));
    case IR_ADD_OVERFLOWS: return atom_of(b, binary(b, IR_AND, inverse(b, signs_differ), flips));
    case IR_SUB_OVERFLOWS: return atom_of(b, binary(b, IR_AND, signs_differ, flips));
    default: return atom_of(b, bits_of(b, sum, 0, bits));
    }
}

const IrExpr *carry_of(Builder *b, const IrExpr *x, const IrExpr *y) {
    if (b->threads.count && take_adder(b, x, y, false))
        return adder_result(b, IR_ULT, x->bits);
    return operate(b, IR_ULT, 1, operate(b, IR_ADD, x->bits, x, y, NULL), x, NULL);
}

static const IrExpr *shift(Builder *b, IrOp op, const IrExpr *x, const IrExpr *count) {
    const CoreUnit *unit = &b->core->shifter;
    int count_bits = unit->b->var.bits;
    if (count->bits > count_bits) {
        const IrExpr *most = number(b, count->bits, bit_mask(count_bits - 1));
        const IrExpr *high = operate(b, IR_AND, count->bits, count, inverse(b, most), NULL);
        const IrExpr *is_large = operate(b, IR_NE, 1, high, number(b, count->bits, 0), NULL);
        count = operate(b, IR_SELECT, count_bits, is_large, number(b, count_bits, UINT64_MAX),
                        widened(b, count, count_bits, false));
    }
    count = widened(b, count, count_bits, false);
    const IrExpr *wide = widened(b, x, unit->bits, op == IR_ASHR);
    if (MAX(delay_of(b, wide), delay_of(b, count)) > MAX_DELAY / 2)
        cut(b);
    set(b, unit->a, wide);
    set(b, unit->b, count);
    set_number(b, unit->mode, op == IR_SHL);
    set_number(b, unit->is_signed, op == IR_ASHR);
    cut(b);
    return widened(b, kept(b, unit->result->value), x->bits, false);
}

static void run_unit(Builder *b, const CoreUnit *unit, const IrExpr *x, const IrExpr *y,
                     bool is_signed) {
    x = widened(b, x, unit->bits, is_signed);
    y = widened(b, y, unit->bits, is_signed);
    set(b, unit->a, x);
    set(b, unit->b, y);
    if (unit->is_signed)
        set_number(b, unit->is_signed, is_signed);
    set_number(b, unit->start, 1);
    cut(b);
    wait_for(b, inverse(b, unit->is_busy->value));
}

// Stands for the lowest `bits` bits of a factor, if those are a file's port; else NULL. A port
// keeps its value until it reads again.
static const IrExpr *factor_key(Builder *b, const Thread *thread, const IrExpr *atom, int bits) {
    const IrExpr *value = value_in(thread, atom);
    value = value->op == IR_ZEXT || value->op == IR_SEXT ? value->operands[0] : value;
    for (size_t i = 0; i < b->core->files.count * READ_PORTS; i++)
        if (value == b->core->files.items[i / READ_PORTS]->ports[i % READ_PORTS].value->value &&
            bits <= value->bits)
            return number(b, IR_MAX_BITS, i);
    return NULL;
}

// Semantics often want a product twice: whole for the flags, and its low half as the result.
static bool has_product(Builder *b, const IrExpr *const factors[2]) {
    EACH (thread, b->threads) {
        for (int i = 0; i < 2; i++) {
            const IrExpr *key = factor_key(b, thread, factors[i], factors[i]->bits);
            if (!key || key != transfer_to(&thread->transfers, b->factors[i]))
                return false;
        }
    }
    return true;
}

static void note_factors(Builder *b, const IrExpr *const factors[2]) {
    EACH (thread, b->threads) {
        for (int i = 0; i < 2; i++) {
            const IrExpr *key = factor_key(b, thread, factors[i], 1);
            forget(&thread->transfers, b->factors[i]);
            if (key)
                set_in(b, thread, b->factors[i], key);
        }
    }
}

static const IrExpr *in_full(Builder *b, IrOp op, const IrExpr *x, const IrExpr *y) {
    return operate(b, op, IR_MAX_BITS, x, y, NULL);
}

static const IrExpr *half_of(Builder *b, const IrExpr *x, int half) {
    return widened(b, slice(b, x, half * IR_MAX_BITS / 2, IR_MAX_BITS / 2), IR_MAX_BITS, false);
}

// By halves, since the whole product is wider than a value can be. With the first factor moved to
// the top, the upper word of the product is what is wanted.
static const IrExpr *high_product(Builder *b, const IrExpr *x, const IrExpr *y, bool is_signed) {
    int bits = x->bits;
    const IrExpr *factors[2] = {in_full(b, IR_SHL, widened(b, x, IR_MAX_BITS, false),
                                        number(b, 8, (uint64_t)(IR_MAX_BITS - bits))),
                                widened(b, y, IR_MAX_BITS, is_signed)};
    const IrExpr *zero = number(b, IR_MAX_BITS, 0), *sum = zero;
    for (int i = 0; i < 2; i++) {
        const IrExpr *part = half_of(b, factors[0], i);
        const IrExpr *low = in_full(b, IR_ADD, in_full(b, IR_MUL, part, half_of(b, factors[1], 0)),
                                    half_of(b, sum, 0));
        const IrExpr *carried = in_full(b, IR_ADD, half_of(b, low, 1), half_of(b, sum, 1));
        sum = in_full(b, IR_ADD, in_full(b, IR_MUL, part, half_of(b, factors[1], 1)), carried);
    }
    for (int i = 0; is_signed && i < 2; i++)
        sum = in_full(b, IR_SUB, sum,
                      operate(b, IR_SELECT, IR_MAX_BITS, slice(b, factors[i], IR_MAX_BITS - 1, 1),
                              factors[!i], zero));
    return widened(b, sum, bits, false);
}

static const IrExpr *multiply(Builder *b, IrOp op, const IrExpr *x, const IrExpr *y) {
    const CoreUnit *unit = &b->core->multiplier;
    const IrExpr *factor = constant_of(b, y);
    if (op == IR_MUL && factor && is_power_of_two(factor->value))
        return on_own_logic(b, IR_SHL, x->bits, x,
                            number(b, 8, (uint64_t)bits_needed(factor->value) - 1), NULL);
    if (op != IR_MUL && 2 * x->bits > IR_MAX_BITS)
        return high_product(b, x, y, op == IR_SMULH);
    const IrExpr *factors[2] = {x, y};
    if (op != IR_MUL || !has_product(b, factors)) {
        note_factors(b, factors);
        run_unit(b, unit, x, y, op == IR_SMULH);
    }
    return slice(b, unit->result->value, op == IR_MUL ? 0 : x->bits, x->bits);
}

static const IrExpr *divide(Builder *b, IrOp op, const IrExpr *x, const IrExpr *y) {
    const CoreUnit *unit = &b->core->divider;
    bool is_quotient = op == IR_UDIV || op == IR_SDIV;
    run_unit(b, unit, x, y, op == IR_SDIV || op == IR_SREM);
    return slice(b, (is_quotient ? unit->result : unit->remainder)->value, 0, x->bits);
}

const IrExpr *operate(Builder *b, IrOp op, int bits, const IrExpr *x, const IrExpr *y,
                      const IrExpr *z) {
    if (!b->threads.count || (y && constant_of(b, x) && constant_of(b, y)))
        return on_own_logic(b, op, bits, x, y, z);
    switch (op) {
    case IR_ULE:
    case IR_SLE: {
        const IrExpr *is_greater = operate(b, op == IR_ULE ? IR_ULT : IR_SLT, 1, y, x, NULL);
        return on_own_logic(b, IR_NOT, 1, is_greater, NULL, NULL);
    }
    case IR_ADD:
    case IR_SUB:
    case IR_ULT:
    case IR_SLT:
    case IR_ADD_OVERFLOWS:
    case IR_SUB_OVERFLOWS: {
        bool adds = op == IR_ADD || op == IR_ADD_OVERFLOWS;
        if ((adds || !constant_of(b, y)) && take_adder(b, x, y, !adds))
            return adder_result(b, op, x->bits);
        break;
    }
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        if (!constant_of(b, y) && bits <= b->core->shifter.bits)
            return shift(b, op, x, y);
        break;
    case IR_MUL:
    case IR_UMULH:
    case IR_SMULH: return multiply(b, op, x, y);
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return divide(b, op, x, y);
    default: break;
    }
    return on_own_logic(b, op, bits, x, y, z);
}
