// Promotions, casts, and the conversions that need none.
#include <math.h>

#include "jv/front/lower.h"

const Type *jv_promoted(Front *f, const Type *type) {
    if (type->kind == TYPE_FIXED)
        return type->fraction <= 16 && type->bits - type->fraction <= 16 ? f->fptx : f->dptx;
    int needed = type->bits + !type->is_signed;
    return type->kind != TYPE_INTEGER || needed > 64 ? type
                                                     : jv_integer(f, needed <= 32 ? 32 : 64, true);
}

const Type *jv_fixed_twin(const Front *f, const Type *type) {
    return type->kind != TYPE_IEEE ? type : type == f->ieee[0] ? f->fptx : f->dptx;
}

Value jv_zero(Lowerer *l, const Type *type) {
    Value zero = {type, NEW_ARRAY(l->arena, const IrExpr *, type->leaf_count)};
    for (int i = 0; i < type->leaf_count; i++)
        zero.leaves[i] = number_of(l, jv_leaf_type(l->f, type, i)->bits, 0);
    return zero;
}

static Value resized(Lowerer *l, Value value, const Type *type) {
    return (Value){type, jv_resize(l, bits_of(value), type->bits, value.type->is_signed).limbs};
}

Value jv_clamp(Lowerer *l, Value value, const Type *type) {
    value = resized(l, value, jv_promoted(l->f, value.type));
    const IrExpr *x = jv_once(l, value.leaves[0]),
                 *result = ir_resize(l->arena, x, type->bits, value.type->is_signed);
    Bounds all = jv_bounds(type->bits, type->is_signed);
    Wide most = all.high, least = all.low;
    Interval known = range_signed_bounds(jv_range_of(x));
    if (value.type->is_signed ? known.high > most : most < UINT64_MAX)
        result = ir_select(l->arena,
                           apply(l, value.type->is_signed ? IR_SLT : IR_ULT,
                                 number_of(l, x->bits, (uint64_t)most), x),
                           number_of(l, type->bits, (uint64_t)most), result);
    if (value.type->is_signed && known.low < least)
        result = ir_select(l->arena, with(l, IR_SLT, x, (uint64_t)least),
                           number_of(l, type->bits, (uint64_t)least), result);
    return scalar(l, type, result);
}

// ---- Structs. The first member lies in the highest bits.

// ORs its bits into `packed`, below bit `top`.
static void pack(Lowerer *l, const Type *type, const IrExpr *const *leaves, Bits packed, int top) {
    for (int i = 0; i < jv_part_count(type); top -= jv_part(type, i++).type->bits)
        pack(l, jv_part(type, i).type, leaves + jv_part(type, i).first_leaf, packed, top);
    for (int i = 0; type_is_scalar(type) && i < type->leaf_count; i++) {
        int low = top - type->bits + i * JV_LIMB_BITS, within = low % JV_LIMB_BITS;
        bool straddles = within + leaves[i]->bits > JV_LIMB_BITS;
        const IrExpr *leaf = straddles ? jv_once(l, leaves[i]) : leaves[i],
                     **limb = &packed.limbs[low / JV_LIMB_BITS];
        limb[0] = apply(
            l, IR_OR, limb[0],
            with(l, IR_SHL, ir_resize(l->arena, leaf, limb[0]->bits, false), (uint64_t)within));
        if (straddles)
            limb[1] =
                apply(l, IR_OR, limb[1],
                      ir_resize(l->arena, with(l, IR_LSHR, leaf, (uint64_t)(JV_LIMB_BITS - within)),
                                limb[1]->bits, false));
    }
}

static void unpack(Lowerer *l, const Type *type, const IrExpr **leaves, Bits packed, int top) {
    for (int i = 0; i < jv_part_count(type); top -= jv_part(type, i++).type->bits)
        unpack(l, jv_part(type, i).type, leaves + jv_part(type, i).first_leaf, packed, top);
    if (type_is_scalar(type))
        memcpy(leaves, jv_slice(l, packed, top - type->bits, type->bits).limbs,
               sizeof *leaves * (size_t)type->leaf_count);
}

static Value cast_struct(Lowerer *l, Value value, const Type *type) {
    if (value.type->kind == TYPE_STRUCT) {
        Bits packed = jv_zero_bits(l, value.type->bits);
        pack(l, value.type, value.leaves, packed, packed.bits);
        return (Value){type, jv_resize(l, packed, type->bits, false).limbs};
    }
    Value packed = jv_keep_value(l, resized(l, value, jv_integer(l->f, type->bits, false))),
          result = jv_zero(l, type);
    unpack(l, type, result.leaves, bits_of(packed), type->bits);
    return result;
}

// ---- Numbers

static Value to_ieee(Lowerer *l, Value value, const Type *type) {
    int fraction = value.type->kind == TYPE_FIXED ? value.type->fraction : 0;
    if (value.type->kind == TYPE_FIXED)
        value.type = jv_integer(l->f, value.type->bits, true);
    if (value.type->kind == TYPE_INTEGER)
        value = resized(l, value, jv_promoted(l->f, value.type));
    value = jv_real(l, "convert", type, &value, 1);
    return fraction ? jv_real(l, "/", type,
                              (Value[]){value, jv_real_constant(l, type, ldexp(1, fraction))}, 2)
                    : value;
}

static Value from_ieee(Lowerer *l, Value value, const Type *type) {
    const Type *wide = l->f->ieee[1];
    if (type->kind == TYPE_INTEGER) {
        const Type *whole = jv_integer(l->f, jv_promoted(l->f, type)->bits, true);
        return resized(l, jv_real(l, "convert", whole, &value, 1), type);
    }
    value = value.type == wide ? value : to_ieee(l, value, wide);
    value = jv_real(l, "*", wide,
                    (Value[]){value, jv_real_constant(l, wide, ldexp(1, type->fraction))}, 2);
    value = jv_real(l, "round", wide, &value, 1);
    value = jv_real(l, "convert", jv_integer(l->f, 64, true), &value, 1);
    return (Value){type, jv_clamp(l, value, jv_integer(l->f, type->bits, true)).leaves};
}

// Between integers and fixed point, where an integer has no fraction bits.
static Value move_point(Lowerer *l, Value value, const Type *type) {
    int gain = type->fraction - value.type->fraction;
    if (gain >= 0)
        return (Value){type, jv_shift(l, IR_SHL, bits_of(resized(l, value, type)),
                                      number_of(l, 32, (uint64_t)gain))
                                 .limbs};
    const IrExpr *raw =
        ir_resize(l->arena, value.leaves[0], value.type->bits <= 32 ? 32 : 64, true);
    if (type->kind == TYPE_INTEGER) // toward zero
        raw = apply(l, IR_SDIV, ir_resize(l->arena, raw, -gain >= 31 ? 64 : raw->bits, true),
                    number_of(l, -gain >= 31 ? 64 : raw->bits, (uint64_t)1 << -gain));
    else
        raw = with(l, IR_ASHR, raw, (uint64_t)-gain);
    return scalar(l, type, ir_resize(l->arena, raw, type->bits, true));
}

Value jv_cast(Lowerer *l, Value value, const Type *type, Span at) {
    const Type *from = value.type;
    if (is_wrong(value) || type->kind == TYPE_ERROR)
        return (Value){l->f->error};
    if (type_is_value(type) && jv_same_type(from, type))
        return (Value){type, value.leaves};
    if ((from->kind == TYPE_STRUCT && type->kind == TYPE_INTEGER) ||
        (from->kind == TYPE_INTEGER && type->kind == TYPE_STRUCT))
        return cast_struct(l, value, type);
    if (!type_is_number(from) || !type_is_number(type))
        return jv_wrong(l, "E6", at, "this is %s `%s`, where `%s` is needed%s",
                        from->kind == TYPE_VOID ? "of type" : "a", from->name, type->name,
                        type->kind == TYPE_BOOLEAN && type_is_number(from)
                            ? "; compare it, as in `x != 0`"
                        : from->kind == TYPE_BOOLEAN && type_is_number(type) ? "; write `b ? 1 : 0`"
                                                                             : "");
    if (from->kind == TYPE_INTEGER && type->kind == TYPE_INTEGER) {
        if (value.may_overflow && type->bits > 32 && !l->class->is_bundled)
            jv_report(l->f->diags, "W1", at,
                      "this is worked out in 32 bits, where it may overflow, and only then "
                      "widened; cast an operand to `long`");
        return resized(l, value, type);
    }
    if (type_is_wide(from) || type_is_wide(type))
        return jv_wrong(l, "E5", at,
                        "an integer of more than 64 bits cannot become a real number, or be made "
                        "of one; go by way of `long`");
    return type->kind == TYPE_IEEE   ? to_ieee(l, value, type)
           : from->kind == TYPE_IEEE ? from_ieee(l, value, type)
                                     : move_point(l, value, type);
}

static bool constant_fits(Lowerer *l, Value value, const Type *type) {
    if (type->kind == TYPE_INTEGER) {
        for (int is_signed = 0; is_signed <= 1 && type->bits < value.type->bits; is_signed++) {
            Bits back = jv_resize(l, bits_of(resized(l, value, type)), value.type->bits, is_signed);
            bool is_negative = jv_slice(l, back, back.bits - 1, 1).limbs[0]->value;
            if (jv_compare(l, IR_EQ, back, bits_of(value))->value &&
                (!is_negative || value.type->is_signed))
                return true;
        }
        return type->bits >= value.type->bits;
    }
    if (type->kind != TYPE_FIXED || type_is_wide(value.type))
        return true;
    const Type *wide = l->f->ieee[1];
    double raw =
        ldexp(jv_real_of(wide, jv_cast(l, value, wide, l->span).leaves[0]->value), type->fraction);
    raw = value.type->kind == TYPE_FIXED ? floor(raw) : round(raw);
    return raw >= -ldexp(1, type->bits - 1) &&
           (raw < ldexp(1, type->bits - 1) || jv_same_type(value.type, type));
}

Value jv_convert(Lowerer *l, Value value, const Type *type, Span at) {
    const Type *from = value.type;
    bool needs_cast =
        from->kind != type->kind &&
        (type->kind == TYPE_STRUCT
             ? from->kind == TYPE_INTEGER
             : type->kind == TYPE_INTEGER && (type_is_number(from) || from->kind == TYPE_STRUCT));
    if (needs_cast)
        return jv_wrong(l, "E6", at, "a `%s` becomes a `%s` only by a cast: `(%s)`", from->name,
                        type->name, type->name);
    if (type_is_number(from) && is_constant(value) && !constant_fits(l, value, type))
        return jv_wrong(l, "E7", at, "this constant does not fit `%s`%s", type->name,
                        type->kind == TYPE_INTEGER ? "; a cast would keep its low bits" : "");
    Value result = jv_cast(l, value, type, at);
    if (from->kind == TYPE_IEEE && type->kind == TYPE_FIXED && is_constant(value) &&
        jv_real_of(from, value.leaves[0]->value) != 0 && ir_is_const(result.leaves[0], 0))
        jv_report(l->f->diags, "W3", at, "this is too small for `%s`, and becomes 0", type->name);
    return result;
}
