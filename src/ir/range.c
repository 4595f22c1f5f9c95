#include "ir/range.h"

static const Interval nothing = {INT64_MAX, INT64_MIN};

Range range_empty(void) {
    return (Range){{nothing, nothing}};
}

Range range_full(int bits) {
    int64_t greatest = (int64_t)bit_mask(bits - 1);
    return (Range){{{0, greatest}, {-greatest - 1, -1}}};
}

static void widen(Interval *interval, int64_t low, int64_t high) {
    if (low <= high)
        *interval = (Interval){MIN(interval->low, low), MAX(interval->high, high)};
}

static void add_signed(Range *range, int64_t low, int64_t high) {
    widen(&range->halves[NOT_NEGATIVE], MAX(low, 0), high);
    widen(&range->halves[NEGATIVE], low, MIN(high, -1));
}

static void add_wrapped(Range *range, int bits, Wide low, Wide high) {
    int64_t first = sign_extend((uint64_t)low, bits), last = sign_extend((uint64_t)high, bits);
    int64_t greatest = (int64_t)bit_mask(bits - 1);
    if (low > high)
        return;
    if ((UnsignedWide)high - (UnsignedWide)low >= bit_mask(bits)) {
        *range = range_full(bits);
    } else if (first <= last) {
        add_signed(range, first, last);
    } else {
        add_signed(range, first, greatest);
        add_signed(range, -greatest - 1, last);
    }
}

Range range_between(int bits, Wide low, Wide high) {
    Range range = range_empty();
    add_wrapped(&range, bits, low, high);
    return range;
}

bool range_equals(Range a, Range b) {
    return a.halves[0].low == b.halves[0].low && a.halves[0].high == b.halves[0].high &&
           a.halves[1].low == b.halves[1].low && a.halves[1].high == b.halves[1].high;
}

Interval range_signed_bounds(Range range) {
    return (Interval){MIN(range.halves[0].low, range.halves[1].low),
                      MAX(range.halves[0].high, range.halves[1].high)};
}

bool range_is_single(Range range, int64_t *number) {
    Interval bounds = range_signed_bounds(range);
    *number = bounds.low;
    return bounds.low == bounds.high;
}

Range range_union(Range a, Range b) {
    for (int half = 0; half < 2; half++)
        widen(&a.halves[half], b.halves[half].low, b.halves[half].high);
    return a;
}

uint64_t range_unsigned_least(Range range, int bits) {
    return (uint64_t)range.halves[interval_is_empty(range.halves[NOT_NEGATIVE])].low &
           bit_mask(bits);
}

uint64_t range_unsigned_greatest(Range range, int bits) {
    return (uint64_t)range.halves[!range_is_natural(range)].high & bit_mask(bits);
}

Orders orders_of_test(IrOp op) {
    switch (op) {
    case IR_EQ: return IS_EQUAL;
    case IR_NE: return ANY_ORDER & ~IS_EQUAL;
    case IR_ULT: return IS_LESS | IS_ONLY_NOT_NEGATIVE;
    case IR_ULE: return IS_LESS | IS_ONLY_NOT_NEGATIVE | IS_EQUAL;
    case IR_SLT: return IS_LESS | IS_ONLY_NEGATIVE;
    default: return IS_LESS | IS_ONLY_NEGATIVE | IS_EQUAL;
    }
}

Orders orders_mirrored(Orders orders) {
    return (orders & IS_EQUAL) | (orders & (IS_LESS | IS_ONLY_NEGATIVE)) << 1 |
           (orders & (IS_GREATER | IS_ONLY_NOT_NEGATIVE)) >> 1;
}

// Of numbers from these halves, which differ.
static Orders order_across(int half) {
    return half == NEGATIVE ? IS_ONLY_NEGATIVE : IS_ONLY_NOT_NEGATIVE;
}

Orders range_orders(Range a, Range b) {
    Orders orders = 0;
    for (int half = 0; half < 2; half++) {
        Interval x = a.halves[half], y = b.halves[half];
        if (!interval_is_empty(x) && !interval_is_empty(b.halves[!half]))
            orders |= order_across(half);
        if (!interval_is_empty(x) && !interval_is_empty(y))
            orders |= (x.low < y.high ? IS_LESS : 0) | (x.high > y.low ? IS_GREATER : 0) |
                      (x.low <= y.high && y.low <= x.high ? IS_EQUAL : 0);
    }
    return orders;
}

Range range_assuming(Range a, Orders orders, Range b) {
    Range result = range_empty();
    for (int half = 0; half < 2; half++) {
        Interval x = a.halves[half], y = b.halves[half], *kept = &result.halves[half];
        if (orders & order_across(half) && !interval_is_empty(b.halves[!half]))
            *kept = x;
        if (interval_is_empty(y))
            continue;
        if (orders & IS_EQUAL)
            widen(kept, MAX(x.low, y.low), MIN(x.high, y.high));
        if (orders & IS_LESS && x.low < y.high)
            widen(kept, x.low, MIN(x.high, y.high - 1));
        if (orders & IS_GREATER && x.high > y.low)
            widen(kept, MAX(x.low, y.low + 1), x.high);
    }
    return result;
}

// An operation on numbers whose signs are known.
typedef struct {
    IrOp op;
    int bits, operand_bits;
    Interval x, y;
    Orders orders;
} Case;

typedef struct {
    Wide low, high;
} Extent;

static Extent as_unsigned(Interval interval, int bits) {
    return (Extent){(uint64_t)interval.low & bit_mask(bits),
                    (uint64_t)interval.high & bit_mask(bits)};
}

static Extent around(Wide a, Wide b, Wide c, Wide d) {
    return (Extent){MIN(MIN(a, b), MIN(c, d)), MAX(MAX(a, b), MAX(c, d))};
}

// All ones, up to the highest bit that tells a member from its sign.
static int64_t varying_bits(Interval interval) {
    int64_t widest = interval.low < 0 ? ~interval.low : interval.high;
    return widest ? (int64_t)bit_mask(bits_needed((uint64_t)widest)) : 0;
}

static Extent bitwise(IrOp op, Interval x, Interval y) {
    int64_t ones = varying_bits(x) | varying_bits(y);
    if (x.low < 0 && y.low >= 0) {
        Interval other = x;
        x = y;
        y = other;
    }
    bool is_mixed = x.low >= 0 && y.low < 0, are_negative = x.low < 0;
    if (op == IR_AND)
        return (Extent){are_negative ? ~ones : 0, is_mixed ? x.high : MIN(x.high, y.high)};
    if (op == IR_OR)
        return (Extent){is_mixed ? y.low : MAX(x.low, y.low), y.low < 0 ? -1 : ones};
    return is_mixed ? (Extent){~ones, -1} : (Extent){0, ones};
}

static Extent difference(const Case *c) {
    Extent extent = {(Wide)c->x.low - c->y.high, (Wide)c->x.high - c->y.low};
    if ((c->x.low < 0) != (c->y.low < 0))
        return extent;
    if (!(c->orders & IS_LESS))
        extent.low = MAX(extent.low, !(c->orders & IS_EQUAL));
    if (!(c->orders & IS_GREATER))
        extent.high = MIN(extent.high, -!(c->orders & IS_EQUAL));
    return extent;
}

static Extent shifted(const Case *c) {
    Interval x = c->x, count = c->y;
    if (count.low < 0 || count.high >= MIN(c->bits, 63))
        return count.low == 63 && count.high == 63 && c->bits == 64 && c->op == IR_LSHR
                   ? (Extent){x.low < 0, x.low < 0}
                   : (Extent){0, UINT64_MAX};
    Extent from = c->op == IR_LSHR ? as_unsigned(x, c->bits) : (Extent){x.low, x.high};
    if (c->op != IR_SHL)
        return around(from.low >> count.low, from.low >> count.high, from.high >> count.low,
                      from.high >> count.high);
    Wide least = (Wide)1 << count.low, most = (Wide)1 << count.high;
    return around(from.low * least, from.low * most, from.high * least, from.high * most);
}

// A machine that does not fault may give anything for a division by zero.
static Extent divided(const Case *c) {
    Extent x = as_unsigned(c->x, c->bits), y = as_unsigned(c->y, c->bits);
    bool is_signed = c->op == IR_SDIV || c->op == IR_SREM;
    if (!y.low || (is_signed && c->y.low < 0))
        return (Extent){0, UINT64_MAX};
    if (is_signed)
        x = (Extent){c->x.low, c->x.high};
    if (c->op == IR_UDIV || c->op == IR_SDIV)
        return around(x.low / y.low, x.low / y.high, x.high / y.low, x.high / y.high);
    return x.low < 0 ? (Extent){MAX(x.low, 1 - y.high), 0} : (Extent){0, MIN(x.high, y.high - 1)};
}

static Extent extent_of(const Case *c) {
    Interval x = c->x, y = c->y;
    switch (c->op) {
    case IR_NOT: return (Extent){~x.high, ~x.low};
    case IR_NEG: return (Extent){-(Wide)x.high, -(Wide)x.low};
    case IR_ZEXT: return as_unsigned(x, c->operand_bits);
    case IR_SEXT:
    case IR_TRUNC: return (Extent){x.low, x.high};
    case IR_ADD: return (Extent){(Wide)x.low + y.low, (Wide)x.high + y.high};
    case IR_SUB: return difference(c);
    case IR_MUL:
        return around((Wide)x.low * y.low, (Wide)x.low * y.high, (Wide)x.high * y.low,
                      (Wide)x.high * y.high);
    case IR_UMULH:
        return (Extent){0,
                        ir_apply(IR_UMULH, c->bits, c->bits, (uint64_t)as_unsigned(x, c->bits).high,
                                 (uint64_t)as_unsigned(y, c->bits).high)};
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return divided(c);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return bitwise(c->op, x, y);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shifted(c);
    default: return (Extent){0, UINT64_MAX};
    }
}

static Range range_of_test(IrOp op, Orders possible) {
    Orders holding = orders_of_test(op);
    return range_between(1, !(possible & ~holding), (possible & holding) != 0);
}

Range range_of_operation(IrOp op, int bits, int operand_bits, Range a, Range b, Orders orders) {
    if (ir_is_comparison(op))
        return range_of_test(op, orders & range_orders(a, b));
    int64_t x, y;
    uint64_t mask = bit_mask(operand_bits);
    if (range_is_single(a, &x) && range_is_single(b, &y) && (!ir_is_division(op) || y) &&
        (!ir_is_shift(op) || ((uint64_t)y & mask) < (uint64_t)bits)) {
        Wide result = ir_apply(op, bits, operand_bits, (uint64_t)x & mask, (uint64_t)y & mask);
        return range_between(bits, result, result);
    }
    Range result = range_empty();
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) {
            Case c = {op, bits, operand_bits, a.halves[i], b.halves[j], orders};
            if (interval_is_empty(c.x) || interval_is_empty(c.y) ||
                (i != j && (ir_ops[op].operand_count == 1 || !(orders & order_across(i)))))
                continue;
            Extent extent = extent_of(&c);
            add_wrapped(&result, bits, extent.low, extent.high);
        }
    return result;
}

Range range_of_expression(const IrExpr *e, Range first, Range second) {
    int bits = e->operands[0]->bits;
    if (ir_is_shift(e->op)) {
        int count_bits = e->operands[1]->bits;
        uint64_t most = range_unsigned_greatest(second, count_bits);
        Interval x = range_signed_bounds(first);
        bool shrinks = e->op == IR_ASHR || (e->op == IR_LSHR && x.low >= 0);
        uint64_t least = MIN(range_unsigned_least(second, count_bits), 63);
        if (shrinks && most >= (uint64_t)bits - 1)
            return range_between(bits, MIN(x.low >> least, 0), MAX(x.high >> least, 0));
        if (most >= (uint64_t)bits)
            return range_full(bits);
        second = range_between(bits, range_unsigned_least(second, count_bits), most);
    }
    if (ir_is_division(e->op) && !range_unsigned_least(second, bits))
        return range_full(e->bits);
    Range range = range_of_operation(e->op, e->bits, bits, first, second, ANY_ORDER);
    return range_is_empty(range) ? range_full(e->bits) : range;
}
