// Floating point: a number is its bits, and the library computes with them, under libgcc's names.
#include "llvm/translator.h"

typedef struct {
    int bits, fraction_bits;
    const char *mode;   // in the names of helpers
    const char *ending; // of the names of the maths functions
} Format;

static const Format single = {32, 23, "sf", "f"}, twofold = {64, 52, "df", ""};

static const Format *format_of(Translator *t, LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind)
        refuse(t, "floating point of %d bits is not supported; use %s", lane_bits(t, type),
               ends_with_any_case(t->path, ".rs") ? "`f32` or `f64`" : "`float` or `double`");
    return kind == LLVMFloatTypeKind ? &single : &twofold;
}

static uint64_t bias(const Format *format) {
    return bit_mask(format->bits - format->fraction_bits - 2);
}

static uint64_t infinity(const Format *format) {
    return (2 * bias(format) + 1) << format->fraction_bits;
}

static SsaValue *magnitude(Translator *t, SsaValue *x) {
    return apply(t, IR_AND, x, ssa_unary(t->b, IR_NOT, sign_bit(t, x->bits)));
}

static SsaValue *is_negative(Translator *t, SsaValue *x) {
    return with(t, IR_SLT, x, 0);
}

static SsaValue *is_nan(Translator *t, const Format *format, SsaValue *x) {
    return apply(t, IR_ULT, number(t, x->bits, infinity(format)), magnitude(t, x));
}

static SsaValue *negated_if(Translator *t, SsaValue *test, SsaValue *x) {
    return ssa_select(t->b, test, ssa_unary(t->b, IR_NEG, x), x);
}

static const char *helper(Translator *t, const char *before, const Format *format,
                          const char *after) {
    return arena_printf(t->scratch, "__%s%s%s", before, format->mode, after);
}

static SsaValue *arithmetic(Translator *t, const char *name, const Lane *lane) {
    return call_library(t, helper(t, name, format_of(t, lane->from), "3"), lane->x->bits, lane->x,
                        lane->y, NULL);
}

static const char *maths_name(Translator *t, const char *name, const Lane *lane) {
    return text_join(t->scratch, name, format_of(t, lane->from)->ending);
}

static SsaValue *to_wide_integer(Translator *t, const Format *format, SsaValue *x, int bits) {
    SsaValue *exponent = with(t, IR_LSHR, magnitude(t, x), (uint64_t)format->fraction_bits);
    SsaValue *whole = with(t, IR_OR, with(t, IR_AND, x, bit_mask(format->fraction_bits)),
                           (uint64_t)1 << format->fraction_bits);
    SsaValue *up = with(t, IR_SUB, exponent, bias(format) + (uint64_t)format->fraction_bits);
    SsaValue *small = resized(t, apply(t, IR_LSHR, whole, ssa_unary(t->b, IR_NEG, up)), bits);
    SsaValue *large = apply(t, IR_SHL, resized(t, whole, bits), resized(t, up, bits));
    whole = ssa_select(t->b, is_negative(t, up), small, large);
    whole = ssa_select(t->b, with(t, IR_ULT, exponent, bias(format)), number(t, bits, 0), whole);
    return negated_if(t, is_negative(t, x), whole);
}

static SsaValue *to_integer(Translator *t, const Lane *lane, bool is_signed) {
    const Format *format = format_of(t, lane->from);
    int bits = lane_bits(t, lane->to);
    if (bits > 64)
        return to_wide_integer(t, format, lane->x, bits);
    const char *name = helper(t, is_signed ? "fix" : "fixuns", format, bits > 32 ? "di" : "si");
    return resized(t, call_library(t, name, bits > 32 ? 64 : 32, lane->x, NULL), bits);
}

static SsaValue *to_integer_saturated(Translator *t, const Lane *lane, bool is_signed) {
    const Format *format = format_of(t, lane->from);
    int bits = lane_bits(t, lane->to);
    SsaValue *x = lane->x, *zero = number(t, bits, 0);
    uint64_t exponent = MIN(bias(format) + (uint64_t)(bits - is_signed), 2 * bias(format) + 1);
    SsaValue *fits = with(t, IR_ULT, magnitude(t, x), exponent << format->fraction_bits);
    SsaValue *least = is_signed ? sign_bit(t, bits) : zero;
    SsaValue *limit = ssa_select(t->b, is_negative(t, x), least, ssa_unary(t->b, IR_NOT, least));
    if (!is_signed)
        fits = apply(t, IR_AND, fits, ssa_unary(t->b, IR_NOT, is_negative(t, x)));
    limit = ssa_select(t->b, is_nan(t, format, x), zero, limit);
    return ssa_select(t->b, fits, to_integer(t, lane, is_signed), limit);
}

static SsaValue *from_integer(Translator *t, const Format *format, SsaValue *x, bool is_signed);

// Converts the top 64 bits, of which the last stands for all below, and then raises the exponent.
static SsaValue *from_wide_integer(Translator *t, const Format *format, SsaValue *x) {
    SsaValue *high = resized(t, with(t, IR_LSHR, x, 64), x->bits - 64);
    SsaValue *excess =
        apply(t, IR_SUB, number(t, t->address_bits, (uint64_t)high->bits), leading_zeros(t, high));
    SsaValue *count = resized(t, excess, x->bits), *top = apply(t, IR_LSHR, x, count);
    SsaValue *is_inexact = apply(t, IR_NE, apply(t, IR_SHL, top, count), x);
    top = apply(t, IR_OR, resized(t, top, 64), resized(t, is_inexact, 64));
    SsaValue *raise = with(t, IR_SHL, resized(t, excess, 64), (uint64_t)format->fraction_bits);
    SsaValue *sum = apply(t, IR_ADD, resized(t, from_integer(t, format, top, false), 64), raise);
    sum = ssa_select(t->b, with(t, IR_ULT, sum, infinity(format)), sum,
                     number(t, 64, infinity(format)));
    return resized(t, sum, format->bits);
}

static SsaValue *from_integer(Translator *t, const Format *format, SsaValue *x, bool is_signed) {
    if (x->bits > 64) {
        SsaValue *is_below = is_signed ? is_negative(t, x) : number(t, 1, 0);
        SsaValue *sign = with(t, IR_SHL, resized(t, is_below, format->bits), format->bits - 1U);
        return apply(t, IR_OR, from_wide_integer(t, format, negated_if(t, is_below, x)), sign);
    }
    const char *name =
        text_join(t->scratch, is_signed ? "float" : "floatun", x->bits > 32 ? "di" : "si");
    return call_library(t, helper(t, name, format, ""), format->bits,
                        ssa_resize(t->b, x, x->bits > 32 ? 64 : 32, is_signed), NULL);
}

static SsaValue *change_format(Translator *t, const char *name, const Lane *lane) {
    const Format *to = format_of(t, lane->to);
    return call_library(
        t, helper(t, name, format_of(t, lane->from), text_join(t->scratch, to->mode, "2")),
        to->bits, lane->x, NULL);
}

SsaValue *float_operation(Translator *t, LLVMOpcode opcode, const Lane *lane) {
    SsaValue *x = lane->x;
    switch (opcode) {
    case LLVMFNeg: return apply(t, IR_XOR, x, sign_bit(t, x->bits));
    case LLVMFAdd: return arithmetic(t, "add", lane);
    case LLVMFSub: return arithmetic(t, "sub", lane);
    case LLVMFMul: return arithmetic(t, "mul", lane);
    case LLVMFDiv: return arithmetic(t, "div", lane);
    case LLVMFRem: return call_library(t, maths_name(t, "fmod", lane), x->bits, x, lane->y, NULL);
    case LLVMFPToSI:
    case LLVMFPToUI: return to_integer(t, lane, opcode == LLVMFPToSI);
    case LLVMSIToFP:
    case LLVMUIToFP: return from_integer(t, format_of(t, lane->to), x, opcode == LLVMSIToFP);
    case LLVMFPExt: return change_format(t, "extend", lane);
    case LLVMFPTrunc: return change_format(t, "trunc", lane);
    default: refuse(t, "this instruction of LLVM's is not supported");
    }
}

static SsaValue *is_unordered(Translator *t, const Lane *lane) {
    const Format *format = format_of(t, lane->from);
    SsaValue *first = is_nan(t, format, lane->x);
    return lane->x == lane->y ? first : apply(t, IR_OR, first, is_nan(t, format, lane->y));
}

// A predicate has a bit for each outcome that satisfies it, so its opposite has the others.
SsaValue *float_comparison(Translator *t, LLVMRealPredicate predicate, const Lane *lane) {
    static const struct {
        const char *name;
        IrOp op;
        bool has_zero_first;
    } tests[] = {[LLVMRealOEQ] = {"eq", IR_EQ},        [LLVMRealOGT] = {"gt", IR_SLT, true},
                 [LLVMRealOGE] = {"ge", IR_SLE, true}, [LLVMRealOLT] = {"lt", IR_SLT},
                 [LLVMRealOLE] = {"le", IR_SLE},       [LLVMRealONE] = {"ne", IR_NE}};
    if (predicate == LLVMRealPredicateFalse)
        return number(t, 1, 0);
    if (predicate == LLVMRealUNO)
        return is_unordered(t, lane);
    if (predicate >= LLVMRealORD)
        return ssa_unary(t->b, IR_NOT,
                         float_comparison(t, LLVMRealPredicateTrue - predicate, lane));
    const char *name = helper(t, tests[predicate].name, format_of(t, lane->from), "2");
    SsaValue *order = call_library(t, name, t->address_bits, lane->x, lane->y, NULL);
    SsaValue *zero = number(t, order->bits, 0);
    SsaValue *holds = tests[predicate].has_zero_first ? apply(t, tests[predicate].op, zero, order)
                                                      : apply(t, tests[predicate].op, order, zero);
    return predicate == LLVMRealONE
               ? apply(t, IR_AND, holds, ssa_unary(t->b, IR_NOT, is_unordered(t, lane)))
               : holds;
}

// Each class is a range of magnitudes; all but the two kinds of NaN have a bit for each sign.
static SsaValue *is_in_classes(Translator *t, const Lane *lane) {
    const Format *format = format_of(t, lane->from);
    uint64_t normal = (uint64_t)1 << format->fraction_bits, top = infinity(format);
    const uint64_t starts[] = {0, 1, normal, top, top + 1, top + normal / 2, top + normal};
    static const int if_positive[] = {6, 7, 8, 9, 0, 1}, if_negative[] = {5, 4, 3, 2, 0, 1};
    SsaValue *size = magnitude(t, lane->x), *result = number(t, 1, 0);
    for (size_t i = 0; i < COUNT(if_positive); i++) {
        SsaValue *wanted = ssa_select(t->b, is_negative(t, lane->x),
                                      number(t, 1, lane->y->constant >> if_negative[i]),
                                      number(t, 1, lane->y->constant >> if_positive[i]));
        SsaValue *is_in =
            with(t, IR_ULT, with(t, IR_SUB, size, starts[i]), starts[i + 1] - starts[i]);
        result = apply(t, IR_OR, result, apply(t, IR_AND, is_in, wanted));
    }
    return result;
}

// Here -0 is less than +0. A NaN wins, or else it loses.
static SsaValue *extreme(Translator *t, const Lane *lane, bool is_least, bool nan_wins) {
    const Format *format = format_of(t, lane->from);
    SsaValue *x = lane->x, *y = lane->y;
    SsaValue *is_less =
        apply(t, IR_XOR, apply(t, IR_SLT, x, y), is_negative(t, apply(t, IR_AND, x, y)));
    SsaValue *result = ssa_select(t->b, is_less, is_least ? x : y, is_least ? y : x);
    result = ssa_select(t->b, is_nan(t, format, x), nan_wins ? x : y, result);
    return ssa_select(t->b, is_nan(t, format, y), nan_wins ? y : x, result);
}

// For functions that give a second result through a pointer.
static SsaValue *call_with_room(Translator *t, Lane *lane, int bits) {
    SsaAccess access = {bits, .alignment = (uint16_t)(bits / 8)};
    SsaValue *room = new_slot(t, access.alignment, access.alignment);
    SsaValue *first =
        call_library(t, maths_name(t, lane->name, lane), lane->x->bits, lane->x, room, NULL);
    lane->second_result = ssa_load(t->b, bits, room, access);
    return first;
}

// A power that `int` cannot hold has the same effect as the nearest that it can.
static SsaValue *as_int(Translator *t, SsaValue *x) {
    SsaValue *cut = ssa_resize(t->b, x, t->address_bits, true);
    if (x->bits <= t->address_bits)
        return cut;
    SsaValue *limit = resized(t, is_negative(t, x), cut->bits);
    limit = with(t, IR_ADD, limit, bit_mask(cut->bits - 1));
    return ssa_select(t->b, apply(t, IR_EQ, ssa_resize(t->b, cut, x->bits, true), x), cut, limit);
}

static bool is_among(const char *name, const char *words) {
    size_t length = strlen(name);
    for (const char *at = words; (at = strstr(at, name)); at++)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static SsaValue *by_maths_library(Translator *t, Lane *lane) {
    const char *name = lane->name;
    SsaValue *x = lane->x;
    if (is_among(name,
                 "sqrt sin cos tan asin acos atan atan2 sinh cosh tanh pow exp exp2 exp10 log "
                 "log2 log10 fma floor ceil trunc rint nearbyint round"))
        return call_library(t, maths_name(t, name, lane), x->bits, x, lane->y, lane->z, NULL);
    if (is_among(name, "lround llround lrint llrint")) {
        Lane whole = *lane;
        whole.x = call_library(t, maths_name(t, name + strspn(name, "l"), lane), x->bits, x, NULL);
        return to_integer(t, &whole, true);
    }
    if (is_among(name, "roundeven")) // the rounding mode cannot be changed
        return call_library(t, maths_name(t, "rint", lane), x->bits, x, NULL);
    if (is_among(name, "ldexp"))
        return call_library(t, maths_name(t, "scalbn", lane), x->bits, x, as_int(t, lane->y), NULL);
    if (is_among(name, "powi"))
        return call_library(t, helper(t, name, format_of(t, lane->from), "2"), x->bits, x,
                            as_int(t, lane->y), NULL);
    if (is_among(name, "frexp modf"))
        return call_with_room(t, lane, *name == 'f' ? t->address_bits : x->bits);
    if (!is_among(name, "sincos"))
        return NULL;
    lane->second_result = call_library(t, maths_name(t, "cos", lane), x->bits, x, NULL);
    return call_library(t, maths_name(t, "sin", lane), x->bits, x, NULL);
}

SsaValue *float_intrinsic(Translator *t, Lane *lane) {
    const char *name = lane->name;
    if (is_among(name, "fabs"))
        return magnitude(t, lane->x);
    if (is_among(name, "copysign")) {
        SsaValue *sign = apply(t, IR_AND, lane->y, sign_bit(t, lane->y->bits));
        return apply(t, IR_OR, magnitude(t, lane->x), sign);
    }
    if (is_among(name, "fadd fmul")) // the steps of reductions
        return arithmetic(t, name + 1, lane);
    if (is_among(name, "fmuladd"))
        return arithmetic(t, "add",
                          &(Lane){name, lane->from, .x = arithmetic(t, "mul", lane), .y = lane->z});
    if (is_among(name, "is.fpclass"))
        return is_in_classes(t, lane);
    if (is_among(name, "fptosi.sat fptoui.sat"))
        return to_integer_saturated(t, lane, strstr(name, "si"));
    if (is_among(name, "minnum maxnum minimumnum maximumnum fmin fmax"))
        return extreme(t, lane, strstr(name, "min"), false);
    if (is_among(name, "minimum maximum fminimum fmaximum"))
        return extreme(t, lane, strstr(name, "min"), true);
    return by_maths_library(t, lane);
}
