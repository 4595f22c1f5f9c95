// Integer arithmetic on printed expressions. Each operation is done in a type that holds its
// result, or else in one that wraps round, so that C never overflows.
#include <inttypes.h>

#include "jv/software/printer.h"

static int width_of(Native native) {
    return native >= NATIVE_LONG ? 64 : 32;
}

static bool is_unsigned(Native native) {
    return native == NATIVE_UINT || native == NATIVE_ULONG;
}

static Bounds all_of(Native native) {
    return jv_bounds(width_of(native), !is_unsigned(native));
}

static bool lies_in(Bounds inner, Bounds outer) {
    return inner.low >= outer.low && inner.high <= outer.high;
}

static bool holds(Native native, Bounds bounds) {
    return lies_in(bounds, all_of(native));
}

static Bounds joined(Bounds a, Bounds b) {
    return (Bounds){MIN(a.low, b.low), MAX(a.high, b.high)};
}

static Bounds kept_in(Native native, Bounds bounds) {
    return holds(native, bounds) ? bounds : all_of(native);
}

static Native wrapping(const Printer *p, int width) {
    if (is_java(p))
        return width == 64 ? NATIVE_LONG : NATIVE_INT;
    return width == 64 ? NATIVE_ULONG : NATIVE_UINT;
}

static Wide low_bits(Wide value, int bits, bool is_signed) {
    return is_signed ? (Wide)sign_extend((uint64_t)value, bits)
                     : (Wide)((uint64_t)value & bit_mask(bits));
}

static Code literal_in(const Printer *p, Wide value, Native native, bool is_hex) {
    static const char *const c_forms[] = {"%s", "%su", "INT64_C(%s)", "UINT64_C(%s)"};
    value = low_bits(value, width_of(native), !is_unsigned(native));
    bool is_least = value < 0 && value == all_of(native).low && !is_java(p);
    uint64_t size = (uint64_t)(value < 0 ? -value : value) - is_least;
    const char *digits =
        arena_printf(p->arena, is_hex && size > 9 ? "0x%" PRIX64 : "%" PRIu64, size);
    const char *text = is_java(p) ? text_join(p->arena, digits, native == NATIVE_LONG ? "L" : "")
                                  : arena_printf(p->arena, c_forms[native], digits);
    if (value < 0)
        text = arena_printf(p->arena, is_least ? "(-%s - 1)" : "-%s", text);
    return (Code){text, value < 0 && !is_least ? LEVEL_UNARY : LEVEL_ATOM, native, {value, value}};
}

Code jv_literal(const Printer *p, Wide value, bool is_hex) {
    if (is_java(p))
        value = low_bits(value, 64, true);
    Native native = NATIVE_INT;
    while (!holds(native, (Bounds){value, value}) || (is_java(p) && is_unsigned(native)))
        native++;
    return literal_in(p, value, native, is_hex);
}

Code jv_truth_literal(const Printer *p, bool is_true) {
    const char *text = is_java(p) ? is_true ? "true" : "false" : is_true ? "1" : "0";
    return (Code){text, LEVEL_ATOM, NATIVE_TRUTH, {is_true, is_true}};
}

const char *jv_operand(const Printer *p, Code code, Level loosest) {
    return code.level > loosest ? arena_printf(p->arena, "(%s)", code.text) : code.text;
}

Code jv_prefixed(const Printer *p, const char *prefix, Code operand, Native native, Bounds bounds) {
    Level loosest = *prefix == *operand.text && *prefix == '-' ? LEVEL_ATOM : LEVEL_UNARY;
    return (Code){text_join(p->arena, prefix, jv_operand(p, operand, loosest)), LEVEL_UNARY, native,
                  bounds};
}

static Level level_of(const char *mark) {
    bool is_doubled = mark[0] == mark[1];
    return strchr("*/%", *mark)         ? LEVEL_PRODUCT
           : strchr("+-", *mark)        ? LEVEL_SUM
           : strchr("&|^", *mark)       ? is_doubled ? LEVEL_LOGIC : LEVEL_BITS
           : is_doubled && *mark != '=' ? LEVEL_SHIFT
                                        : LEVEL_COMPARISON;
}

// It has the parentheses that compilers ask for, too.
Code jv_infix(const Printer *p, Code a, const char *mark, Code b, Native native, Bounds bounds) {
    if (native < NATIVE_TRUTH && bounds.low == bounds.high)
        return jv_literal(p, bounds.low, false);
    Level level = level_of(mark);
    Level right = level == LEVEL_SUM          ? LEVEL_PRODUCT
                  : level == LEVEL_COMPARISON ? LEVEL_SUM
                  : level == LEVEL_LOGIC      ? LEVEL_COMPARISON
                                              : LEVEL_UNARY;
    bool chains =
        level <= LEVEL_SUM || (level >= LEVEL_BITS && a.mark && strcmp(a.mark, mark) == 0);
    return (Code){arena_printf(p->arena, "%s %s %s", jv_operand(p, a, chains ? level : right), mark,
                               jv_operand(p, b, right)),
                  level, native, bounds, mark};
}

Code jv_as_native(const Printer *p, Code code, Native native) {
    static const char *const c_casts[] = {"(int32_t)", "(uint32_t)", "(int64_t)", "(uint64_t)"};
    if (code.native == native)
        return code;
    if (code_is_constant(code))
        return literal_in(p, code.bounds.low, native, strstr(code.text, "0x"));
    return jv_prefixed(p, is_java(p) ? native == NATIVE_INT ? "(int)" : "(long)" : c_casts[native],
                       code, native, kept_in(native, code.bounds));
}

Code jv_helped(const Printer *p, const char *helper, Code a, const Code *b, bool is_signed) {
    Native native = is_signed ? NATIVE_LONG : wrapping(p, 64);
    return (Code){
        arena_printf(p->arena, "jv_%s(%s%s%s)", helper, a.text, b ? ", " : "", b ? b->text : ""),
        LEVEL_ATOM, native, all_of(native)};
}

static Code sign_extended(const Printer *p, Code code, int bits) {
    if (bits == 32 || bits == 64)
        return jv_as_native(p, code, bits == 32 ? NATIVE_INT : NATIVE_LONG);
    if (bits == 8 || bits == 16)
        return jv_prefixed(p,
                           is_java(p)  ? bits == 8 ? "(byte)" : "(short)"
                           : bits == 8 ? "(int8_t)"
                                       : "(int16_t)",
                           code, NATIVE_INT, jv_bounds(bits, true));
    return (Code){
        arena_printf(p->arena, "jv_%s(%s, %d)", bits < 32 ? "int" : "long", code.text, bits),
        LEVEL_ATOM, bits < 32 ? NATIVE_INT : NATIVE_LONG, jv_bounds(bits, true)};
}

Code jv_exact(const Printer *p, Code code, int bits, bool is_signed) {
    is_signed |= bits == 64 && is_java(p);
    if (lies_in(code.bounds, jv_bounds(bits, is_signed)))
        return code;
    if (code_is_constant(code))
        return jv_literal(p, low_bits(code.bounds.low, bits, is_signed), bits >= 32 && !is_signed);
    if (is_signed)
        return sign_extended(p, code, bits);
    if (!is_java(p) && (bits == 32 || bits == 64))
        return jv_as_native(p, code, wrapping(p, bits));
    return jv_bitwise(p, code, IR_AND, jv_literal(p, bit_mask(bits), true), bits);
}

// A type for an operation whose operands and result lie in `all`.
static Native native_for(const Printer *p, Code a, Code b, Bounds all, int bits) {
    Native usual = MAX(a.native, b.native);
    if (holds(usual, all))
        return usual;
    if (holds(NATIVE_INT, all))
        return NATIVE_INT;
    if (bits <= 32 && width_of(usual) == 32)
        return wrapping(p, 32);
    return holds(NATIVE_LONG, all) ? NATIVE_LONG : wrapping(p, 64);
}

static Code computed(const Printer *p, Code a, const char *mark, Code b, Bounds result, int bits) {
    Native native = native_for(p, a, b, joined(result, joined(a.bounds, b.bounds)), bits);
    if (b.native > native)
        b = jv_as_native(p, b, native);
    if (MAX(a.native, b.native) != native)
        a = jv_as_native(p, a, native);
    return jv_infix(p, a, mark, b, native, kept_in(native, result));
}

// Far beyond 64 bits, it only matters that they are beyond.
static Bounds product_of(Bounds a, Bounds b) {
    Wide ends[] = {a.low, a.high}, factors[] = {b.low, b.high}, far = (Wide)1 << 100;
    Bounds result = {far, -far};
    for (int i = 0; i < 4; i++) {
        Wide product;
        if (__builtin_mul_overflow(ends[i / 2], factors[i % 2], &product))
            return (Bounds){-far, far};
        result = joined(result, (Bounds){product, product});
    }
    return result;
}

Code jv_arithmetic(const Printer *p, Code a, IrOp op, Code b, int bits) {
    Bounds x = a.bounds, y = b.bounds;
    if (op == IR_MUL)
        return computed(p, a, "*", b, product_of(x, y), bits);
    if (op == IR_ADD && code_is_constant(b) && y.low < 0 && y.low > INT32_MIN)
        return jv_arithmetic(p, a, IR_SUB, jv_literal(p, -y.low, false), bits);
    if (op == IR_ADD)
        return computed(p, a, "+", b, (Bounds){x.low + y.low, x.high + y.high}, bits);
    Bounds result = {x.low - y.high, x.high - y.low};
    if (op == IR_SUB || code_is_constant(b))
        return computed(p, a, "-", b, result, bits);
    Native native = native_for(p, a, b, joined(result, y), bits);
    return jv_prefixed(p, "-", jv_as_native(p, b, native), native, kept_in(native, result));
}

Code jv_bitwise(const Printer *p, Code a, IrOp op, Code b, int bits) {
    Bounds both = joined(a.bounds, b.bounds);
    if (code_is_constant(a) && code_is_constant(b))
        return jv_literal(
            p, (int64_t)ir_apply(op, 64, 64, (uint64_t)a.bounds.low, (uint64_t)b.bounds.low), true);
    if (op == IR_NOT) {
        a = a.native == NATIVE_UINT && bits > 32 ? jv_as_native(p, a, NATIVE_LONG) : a;
        return jv_prefixed(p, "~", a, a.native,
                           kept_in(a.native, (Bounds){~a.bounds.high, ~a.bounds.low}));
    }
    Wide most = bit_mask(bits_needed((uint64_t)MAX(both.high, ~both.low)));
    Bounds result = {both.low < 0 ? ~most : 0, most};
    for (int i = 0; i < 2 && op == IR_AND; i++) {
        Bounds mask = i ? a.bounds : b.bounds;
        result = mask.low < 0 ? result : (Bounds){0, MIN(result.high, mask.high)};
    }
    Code code = computed(p, a, op == IR_AND ? "&" : op == IR_OR ? "|" : "^", b, result, bits);
    if (code_is_constant(a) || code_is_constant(b)) {
        uint64_t mask = (uint64_t)(code_is_constant(a) ? a : b).bounds.low,
                 all = bit_mask(width_of(code.native));
        code.ones = op == IR_OR ? mask & all : 0;
        code.zeros = op == IR_AND ? ~mask & all : 0;
    }
    return code;
}

static bool may_shift_all_out(Code count) {
    return !lies_in(count.bounds, (Bounds){0, 63});
}

Code jv_shifted_left(const Printer *p, Code a, Code count, int bits) {
    if (may_shift_all_out(count))
        return jv_helped(p, "shift_left", a, &count, false);
    Bounds result = product_of(
        a.bounds, (Bounds){(Wide)1 << (int)count.bounds.low, (Wide)1 << (int)count.bounds.high});
    bool is_narrow = width_of(a.native) == 32 && count.bounds.high < 32 &&
                     (bits <= 32 || holds(NATIVE_INT, result));
    Native plain = is_narrow ? NATIVE_INT : NATIVE_LONG;
    bool is_safe = result.low >= 0 && holds(plain, result) && !is_unsigned(a.native);
    Native native = is_safe ? plain : wrapping(p, width_of(plain));
    Code shifted =
        jv_infix(p, jv_as_native(p, a, native), "<<", count, native, kept_in(native, result));
    if (holds(native, result) || !holds(plain, result))
        return shifted;
    shifted = jv_as_native(p, shifted, plain);
    shifted.bounds = result;
    return shifted;
}

Code jv_shifted_right(const Printer *p, Code a, Code count, bool is_signed) {
    bool lacks_type = !is_signed && a.bounds.low < 0;
    if (may_shift_all_out(count))
        return jv_helped(p, is_signed ? "shift_signed" : "shift_right", a, &count, is_signed);
    if (count.bounds.high >= width_of(a.native) || lacks_type)
        a = jv_as_native(p, a, NATIVE_LONG);
    Bounds x = lacks_type ? jv_bounds(64, false) : a.bounds;
    int least = (int)count.bounds.low, most = (int)count.bounds.high;
    Bounds result = {MIN(x.low >> least, x.low >> most), MAX(x.high >> least, x.high >> most)};
    return jv_infix(p, a, lacks_type ? ">>>" : ">>", count, a.native, kept_in(a.native, result));
}

Code jv_divided(const Printer *p, Code a, IrOp op, Code b) {
    bool is_quotient = op == IR_UDIV || op == IR_SDIV;
    Bounds both = joined(a.bounds, b.bounds);
    if ((op == IR_UDIV || op == IR_UREM) && !lies_in(both, (Bounds){0, INT64_MAX}))
        return jv_helped(p, is_quotient ? "divide_unsigned" : "remainder_unsigned", a, &b, false);
    Bounds result = joined(a.bounds, (Bounds){0, 0});
    if (b.bounds.low > 0 && !is_quotient)
        result = (Bounds){MAX(result.low, 1 - b.bounds.high), MIN(result.high, b.bounds.high - 1)};
    if (b.bounds.low > 0)
        return computed(p, a, is_quotient ? "/" : "%", b, result, 64);
    Code code = jv_helped(p, is_quotient ? "divide" : "remainder", a, &b, true);
    code.bounds = kept_in(NATIVE_LONG, is_quotient && b.bounds.low < 0
                                           ? joined(result, (Bounds){-result.high, -result.low})
                                           : result);
    return code_is_constant(code) ? jv_literal(p, code.bounds.low, false) : code;
}

// Compilers warn where a comparison or a choice mixes signed and unsigned operands.
static Native balance(const Printer *p, Code *a, Code *b, int bits) {
    Native native = native_for(p, *a, *b, joined(a->bounds, b->bounds), bits);
    for (int i = 0; i < 2; i++) {
        Code *code = i ? b : a, *other = i ? a : b;
        bool is_plain = is_unsigned(code->native) == is_unsigned(native) ||
                        (code_is_constant(*code) && code->bounds.low >= 0);
        if (!is_plain || code->native > native ||
            (code->native < native && other->native != native))
            *code = jv_as_native(p, *code, native);
    }
    return native;
}

static bool differs_by_mask(Code masked, Code other) {
    uint64_t bits = (uint64_t)other.bounds.low;
    return code_is_constant(other) && (masked.ones & ~bits || masked.zeros & bits);
}

// One that has only one answer becomes that, since compilers warn of it.
Code jv_compared(const Printer *p, Code a, const char *mark, Code b) {
    bool is_same = strcmp(a.text, b.text) == 0, is_unequal = *mark == '!';
    bool may_be[] = {!is_same && a.bounds.low < b.bounds.high,
                     a.bounds.low <= b.bounds.high && b.bounds.low <= a.bounds.high &&
                         !differs_by_mask(a, b) && !differs_by_mask(b, a),
                     !is_same && a.bounds.high > b.bounds.low};
    bool holds_if[] = {is_unequal || *mark == '<', !is_unequal && mark[1],
                       is_unequal || *mark == '>'};
    bool may_give[2] = {false, false};
    for (size_t i = 0; i < COUNT(may_be); i++)
        may_give[holds_if[i]] |= may_be[i];
    if (may_give[false] != may_give[true])
        return jv_truth_literal(p, may_give[true]);
    balance(p, &a, &b, 64);
    return jv_infix(p, a, mark, b, NATIVE_TRUTH, (Bounds){0, 1});
}

Code jv_chosen(const Printer *p, Code test, Code yes, Code no, int bits) {
    if (code_is_constant(test) || strcmp(yes.text, no.text) == 0)
        return test.bounds.low ? yes : no;
    Bounds bounds = joined(yes.bounds, no.bounds);
    Native native = yes.native < NATIVE_TRUTH ? balance(p, &yes, &no, bits) : yes.native;
    if (native < NATIVE_TRUTH && bounds.low == bounds.high)
        return yes;
    return (Code){arena_printf(p->arena, "%s ? %s : %s", jv_operand(p, test, LEVEL_LOGIC),
                               jv_operand(p, yes, LEVEL_LOGIC), no.text),
                  LEVEL_CHOICE, native, native < NATIVE_TRUTH ? kept_in(native, bounds) : bounds};
}
