// What each operator means for each kind of operand.
#include "jv/front/lower.h"

static const Type *common_type(Lowerer *l, Value a, Value b) {
    Front *f = l->f;
    const Type *x = jv_promoted(f, a.type), *y = jv_promoted(f, b.type);
    if (x->kind > y->kind)
        return common_type(l, b, a);
    if (x->kind == y->kind)
        return x->bits > y->bits || (x->bits == y->bits && !x->is_signed) ? x : y;
    if (y->kind == TYPE_FIXED)
        return y;
    if (x->kind == TYPE_FIXED)
        return is_constant(b) ? x : f->ieee[1];
    return is_fixed_here(l) && !is_constant(a) ? jv_fixed_twin(f, y) : y;
}

bool jv_balance(Lowerer *l, Value *a, Value *b, Span at) {
    if (is_wrong(*a) || is_wrong(*b))
        return false;
    if (!type_is_number(a->type) || !type_is_number(b->type)) {
        jv_wrong(l, "E6", at, "this needs two numbers, and has a `%s` and a `%s`", a->type->name,
                 b->type->name);
        return false;
    }
    const Type *type = common_type(l, *a, *b);
    *a = (a->type->kind == type->kind ? jv_cast : jv_convert)(l, *a, type, at);
    *b = (b->type->kind == type->kind ? jv_cast : jv_convert)(l, *b, type, at);
    return !is_wrong(*a) && !is_wrong(*b);
}

Value jv_select(Lowerer *l, const IrExpr *test, Value yes, Value no) {
    Value result = jv_zero(l, yes.type);
    test = yes.type->leaf_count > 1 ? jv_once(l, test) : test;
    for (int i = 0; i < yes.type->leaf_count; i++)
        result.leaves[i] = ir_select(l->arena, test, yes.leaves[i], no.leaves[i]);
    return result;
}

Value jv_unary(Lowerer *l, Text op, Value a, Span at) {
    char mark = *op.start;
    if (is_wrong(a))
        return a;
    if (mark == '!'   ? a.type->kind != TYPE_BOOLEAN
        : mark == '~' ? a.type->kind != TYPE_INTEGER
                      : !type_is_number(a.type))
        return jv_wrong(l, "E6", at, "`%c` does not take a `%s`%s", mark, a.type->name,
                        a.type->kind == TYPE_FIXED && mark == '~' ? "; use `bits()`" : "");
    a = jv_cast(l, a, jv_promoted(l->f, a.type), at);
    if (mark == '+' || a.type->kind == TYPE_IEEE)
        return mark == '+' ? a : jv_real(l, "negate", a.type, &a, 1);
    return (Value){a.type,
                   (mark == '-' ? jv_combine(l, IR_SUB, jv_zero_bits(l, a.type->bits), bits_of(a))
                                : jv_invert(l, bits_of(a)))
                       .limbs};
}

// Division is the unsigned one, which the signed one follows.
static IrOp operation_of(char mark) {
    static const IrOp ops[] = {IR_ADD, IR_SUB, IR_MUL, IR_AND, IR_OR, IR_XOR, IR_UDIV, IR_UREM};
    static const char marks[] = "+-*&|^/%";
    return ops[strchr(marks, mark) - marks];
}

// ---- Comparisons

static bool is_comparison(Text op) {
    return op.length == 1 ? *op.start == '<' || *op.start == '>' : op.start[1] == '=';
}

// Whether a comparison of an integer with a constant is decided by its type alone.
static bool is_decided(Text op, const Type *type, Value constant, bool is_on_left) {
    if (type->kind != TYPE_INTEGER || constant.type->kind != TYPE_INTEGER || type->bits >= 64 ||
        !constant.type->is_signed || type_is_wide(constant.type))
        return false;
    Bounds all = jv_bounds(type->bits, type->is_signed);
    Wide k = jv_integer_of(constant.type, constant.leaves[0]->value);
    // As in `x < k` or `x >= k`.
    bool asks_if_below = ((*op.start == '<') == (op.length == 1)) != is_on_left;
    bool is_order = *op.start == '<' || *op.start == '>';
    return k < all.low || k > all.high || (is_order && k == (asks_if_below ? all.low : all.high));
}

// Of two numbers of one type.
static const IrExpr *test_of(Lowerer *l, Text op, Value a, Value b) {
    if (*op.start == '>')
        return test_of(l, text_of(op.length == 1 ? "<" : "<="), b, a);
    if (text_is(op, "!="))
        return ir_unary(l->arena, IR_NOT, test_of(l, text_of("=="), a, b));
    if (a.type->kind == TYPE_IEEE)
        return jv_real(l, text_copy(l->arena, op), l->f->boolean, (Value[]){a, b}, 2).leaves[0];
    if (text_is(op, "<="))
        return ir_unary(l->arena, IR_NOT, test_of(l, text_of("<"), b, a));
    IrOp less = a.type->is_signed ? IR_SLT : IR_ULT;
    return jv_compare(l, text_is(op, "<") ? less : IR_EQ, bits_of(a), bits_of(b));
}

static Value compare_numbers(Lowerer *l, Text op, Value a, Value b, Span at) {
    const Type *a_type = a.type, *b_type = b.type;
    bool warns =
        is_constant(a) != is_constant(b) && !l->class->is_bundled &&
        (is_constant(a) ? is_decided(op, b_type, a, true) : is_decided(op, a_type, b, false));
    if (!jv_balance(l, &a, &b, at))
        return (Value){l->f->error};
    if (warns)
        jv_report(l->f->diags, "W2", at, "this comparison has the same answer for every `%s`",
                  (is_constant(a) ? b_type : a_type)->name);

    return scalar(l, l->f->boolean, test_of(l, op, a, b));
}

// Booleans and structs.
static Value combine_others(Lowerer *l, Text op, Value a, Value b, Span at) {
    bool is_equality = text_is(op, "==") || text_is(op, "!="),
         is_logic = op.length == 1 && strchr("&|^", *op.start);
    if (!jv_same_type(a.type, b.type) || !type_is_value(a.type) ||
        !(is_equality || (is_logic && a.type->kind == TYPE_BOOLEAN)))
        return jv_wrong(l, "E6", at, "`%.*s` does not take a `%s` and a `%s`", TEXT_ARGS(op),
                        a.type->name, b.type->name);
    if (is_logic)
        return scalar(l, a.type, apply(l, operation_of(*op.start), a.leaves[0], b.leaves[0]));
    const IrExpr *same = NULL;
    for (int i = 0; i < a.type->leaf_count; i++)
        same = both(l, i % 64 || !i ? same : jv_once(l, same),
                    apply(l, IR_EQ, a.leaves[i], b.leaves[i]));
    return scalar(l, l->f->boolean, *op.start == '!' ? ir_unary(l->arena, IR_NOT, same) : same);
}

// ---- Arithmetic

static bool may_overflow(IrOp op, const IrExpr *a, const IrExpr *b) {
    Interval x = range_signed_bounds(jv_range_of(a)), y = range_signed_bounds(jv_range_of(b));
    if (op == IR_SHL)
        y = (Interval){1, (int64_t)1 << MIN(MAX(y.high, 0), 31)};
    const int64_t corners[] = {x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high};
    for (size_t i = 0; i < COUNT(corners); i++)
        if (corners[i] != (int32_t)corners[i])
            return a->op != IR_CONST || b->op != IR_CONST;
    return false;
}

static Value shift(Lowerer *l, Text op, Value a, Value count, Span at) {
    enum { WIDE_COUNT_BITS = 13 };
    a = jv_cast(l, a, jv_promoted(l->f, l->is_hardware ? jv_fixed_twin(l->f, a.type) : a.type), at);
    if (count.type->kind != TYPE_INTEGER || a.type->kind == TYPE_IEEE ||
        (a.type->kind == TYPE_FIXED && op.length == 3))
        return jv_wrong(l, "E6", at, "`%.*s` does not take a `%s` and a `%s`", TEXT_ARGS(op),
                        a.type->name, count.type->name);
    if (type_is_wide(count.type))
        return jv_wrong(l, "E5", at, "a shift's count has at most 64 bits");
    const IrExpr *places = ir_resize(l->arena, count.leaves[0], 32, count.type->is_signed);
    uint64_t mask = type_is_wide(a.type) ? bit_mask(WIDE_COUNT_BITS) : (uint64_t)a.type->bits - 1;
    if (range_unsigned_greatest(jv_range_of(places), 32) > mask)
        places = with(l, IR_AND, places, mask);
    IrOp kind = *op.start == '<' ? IR_SHL : op.length == 2 && a.type->is_signed ? IR_ASHR : IR_LSHR;
    return (Value){a.type, jv_shift(l, kind, bits_of(a), places).limbs,
                   .may_overflow = kind == IR_SHL && a.type->kind == TYPE_INTEGER &&
                                   a.type->bits == 32 && may_overflow(kind, a.leaves[0], places)};
}

static const IrExpr *divide(Lowerer *l, IrOp op, const IrExpr *a, const IrExpr *b, Span at) {
    if (ir_is_const(b, 0) && !l->method && !l->is_dead)
        jv_wrong(l, "E7", at, "this divides by zero");
    if (l->f->options->checks) {
        b = jv_once(l, b);
        jv_check(l, ir_is_nonzero(l->arena, b), "division by zero");
    }
    return apply(l, op, a, b);
}

static Value integer_arithmetic(Lowerer *l, char mark, Value a, Value b, Span at) {
    IrOp op = operation_of(mark);
    if (op != IR_UDIV && op != IR_UREM)
        return (Value){a.type, jv_combine(l, op, bits_of(a), bits_of(b)).limbs,
                       .may_overflow = op == IR_MUL && a.type->bits == 32 &&
                                       may_overflow(op, a.leaves[0], b.leaves[0])};
    if (type_is_wide(a.type))
        return jv_wrong(l, "E5", at, "`%c` takes integers of at most 64 bits, and this is a `%s`",
                        mark, a.type->name);
    return scalar(l, a.type,
                  divide(l, (IrOp)(op + a.type->is_signed), a.leaves[0], b.leaves[0], at));
}

static const IrExpr *in_long(const Lowerer *l, Value value) {
    return ir_resize(l->arena, value.leaves[0], 64, value.type->is_signed);
}

// A product or a quotient of fixed point by an integer is that of the raw.
static Value scale(Lowerer *l, char mark, Value fixed, Value n, Span at) {
    fixed = jv_cast(l, fixed, jv_promoted(l->f, fixed.type), at);
    int bits = fixed.type->bits;
    if (mark == '*')
        return scalar(l, fixed.type,
                      apply(l, IR_MUL, fixed.leaves[0],
                            ir_resize(l->arena, n.leaves[0], bits, n.type->is_signed)));
    int wide = MAX(bits, jv_promoted(l->f, n.type)->bits);
    const IrExpr *raw = ir_resize(l->arena, fixed.leaves[0], wide, true),
                 *divisor = ir_resize(l->arena, n.leaves[0], wide, n.type->is_signed);
    if (n.type->is_signed || n.type->bits < 64)
        return scalar(l, fixed.type,
                      ir_resize(l->arena, divide(l, IR_SDIV, raw, divisor, at), bits, true));
    const IrExpr *is_negative = jv_once(l, with(l, IR_SLT, raw = jv_once(l, raw), 0));
    const IrExpr *size =
        jv_once(l, divide(l, IR_UDIV,
                          ir_select(l->arena, is_negative, ir_unary(l->arena, IR_NEG, raw), raw),
                          divisor, at));
    return scalar(
        l, fixed.type,
        ir_resize(l->arena,
                  ir_select(l->arena, is_negative, ir_unary(l->arena, IR_NEG, size), size), bits,
                  true));
}

static Value fixed_arithmetic(Lowerer *l, char mark, Value a, Value b, Span at) {
    uint64_t fraction = (uint64_t)a.type->fraction;
    if (mark != '*' && mark != '/')
        return integer_arithmetic(l, mark, a, b, at);
    if (a.type == l->f->fptx) {
        const IrExpr *raw =
            mark == '*'
                ? with(l, IR_ASHR, apply(l, IR_MUL, in_long(l, a), in_long(l, b)), fraction)
                : divide(l, IR_SDIV, with(l, IR_SHL, in_long(l, a), fraction), in_long(l, b), at);
        return scalar(l, a.type, ir_resize(l->arena, raw, a.type->bits, true));
    }
    const IrExpr *x = jv_once(l, a.leaves[0]), *y = jv_once(l, b.leaves[0]);
    if (mark == '*')
        return scalar(l, a.type,
                      apply(l, IR_OR, with(l, IR_SHL, apply(l, IR_SMULH, x, y), 64 - fraction),
                            with(l, IR_LSHR, apply(l, IR_MUL, x, y), fraction)));
    divide(l, IR_SDIV, x, y, at); // for its checks
    return jv_call_common(l, "div", a.type, (Value[]){scalar(l, a.type, x), scalar(l, a.type, y)},
                          2);
}

Value jv_binary(Lowerer *l, Text op, Value a, Value b, Span at) {
    char mark = *op.start;
    if (is_wrong(a) || is_wrong(b))
        return (Value){l->f->error};
    if (!type_is_number(a.type) || !type_is_number(b.type))
        return combine_others(l, op, a, b, at);
    if (is_comparison(op))
        return compare_numbers(l, op, a, b, at);
    if (mark == '<' || mark == '>')
        return shift(l, op, a, b, at);
    if (strchr("&|^", mark) && (a.type->kind != TYPE_INTEGER || b.type->kind != TYPE_INTEGER))
        return jv_wrong(l, "E6", at,
                        "`%c` takes integers or booleans; `bits()` gives the raw of fixed point",
                        mark);
    if (mark == '*' && a.type->kind == TYPE_INTEGER && b.type->kind == TYPE_FIXED)
        return jv_binary(l, op, b, a, at);
    if ((mark == '*' || mark == '/') && a.type->kind == TYPE_FIXED &&
        b.type->kind == TYPE_INTEGER && !type_is_wide(b.type))
        return scale(l, mark, a, b, at);
    bool had_overflow = (a.may_overflow || b.may_overflow) && (mark == '+' || mark == '-');
    if (!jv_balance(l, &a, &b, at))
        return (Value){l->f->error};
    if (a.type->kind == TYPE_IEEE)
        return jv_real(l, mark == '%' ? "fmod" : text_copy(l->arena, op), a.type, (Value[]){a, b},
                       2);
    Value result =
        (a.type->kind == TYPE_FIXED ? fixed_arithmetic : integer_arithmetic)(l, mark, a, b, at);
    result.may_overflow = result.type->kind == TYPE_INTEGER &&
                          (result.may_overflow || (had_overflow && result.type->bits == 32));
    return result;
}
