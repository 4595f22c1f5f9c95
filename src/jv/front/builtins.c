// The functions of CoreCommon. Those that need a table or a loop are in text/CoreCommon.jv.
#include "jv/front/lower.h"

typedef Value Builtin(Lowerer *l, const Node *call, Value *x);

static Instance *common_for(Front *f, const Type *type, Span at) {
    Instance **common = &f->common[type->bits > 32];
    if (!*common) {
        int depth = f->depth;
        int64_t fraction = type->bits / 2;
        f->depth = 0;
        *common = jv_instantiate(f, map_get(&f->classes, text_of("CoreCommon")), NULL,
                                 type->bits > 32 ? "dptx" : "fptx", &fraction, 1, at);
        jv_construct(f, *common);
        f->depth = depth;
    }
    return *common;
}

Value jv_call_common(Lowerer *l, const char *name, const Type *type, Value *raws, size_t count) {
    Instance *common = common_for(l->f, type, l->span);
    const Method *method =
        map_get(&common->class->methods, text_of(text_join(l->arena, name, "Raw")));
    for (size_t i = 0; i < count; i++) {
        raws[i].type = jv_integer(l->f, raws[i].type->bits, raws[i].type->is_signed);
        raws[i] = jv_cast(l, raws[i],
                          jv_resolve_type(l->f, &method->parameters.items[i].type, true), l->span);
    }
    Value result = jv_call_method(l, common, method, raws, l->span);
    return is_wrong(result)
               ? result
               : scalar(l, type, ir_resize(l->arena, result.leaves[0], type->bits, true));
}

static Value operate(Lowerer *l, const char *op, Value a, Value b, const Node *call) {
    return jv_binary(l, text_of(op), a, b, call->span);
}

static Value pick(Lowerer *l, Value test, Value yes, Value no) {
    return is_wrong(test) ? test : jv_select(l, test.leaves[0], yes, no);
}

static Value is_negative(Lowerer *l, Value x) {
    return scalar(l, l->f->boolean,
                  x.type->is_signed ? with(l, IR_SLT, x.leaves[0], 0) : number_of(l, 1, 0));
}

static Value absolute(Lowerer *l, const Node *call, Value *x) {
    if (x->type->kind == TYPE_IEEE)
        return jv_real(l, "fabs", x->type, x, 1);
    return pick(l, is_negative(l, *x), jv_unary(l, text_of("-"), *x, call->span), *x);
}

static Value extreme(Lowerer *l, const Node *call, Value *x) {
    return pick(l, operate(l, text_is(call->name, "min") ? "<" : ">", x[1], x[0], call), x[1],
                x[0]);
}

static Value whole_number(Lowerer *l, const Node *call, Value *x) {
    uint64_t one = (uint64_t)1 << x->type->fraction;
    const IrExpr *raw = x->leaves[0];
    if (text_is(call->name, "ceil"))
        raw = with(l, IR_ADD, raw, one - 1);
    if (text_is(call->name, "round") && one > 1)
        raw = apply(l, IR_SUB, with(l, IR_ADD, raw, one / 2),
                    ir_resize(l->arena, is_negative(l, *x).leaves[0], raw->bits, false));
    return scalar(l, x->type, with(l, IR_AND, raw, -one));
}

static Value by_recipe(Lowerer *l, const Node *call, Value *x) {
    return jv_call_common(l, text_copy(l->arena, call->name), x->type, x, call->items.count);
}

static Value recipe_of(Lowerer *l, const char *name, Value x) {
    return is_wrong(x) ? x : jv_call_common(l, name, x.type, &x, 1);
}

static Value tangent(Lowerer *l, const Node *call, Value *x) {
    Value sine = recipe_of(l, "sin", *x);
    return operate(l, "/", sine, recipe_of(l, "cos", *x), call);
}

static Value power(Lowerer *l, const Node *call, Value *x) {
    Value zero = jv_zero(l, x->type),
          result = recipe_of(l, "exp2", operate(l, "*", x[1], recipe_of(l, "log2", *x), call));
    return is_wrong(result) ? result : pick(l, operate(l, "<=", *x, zero, call), zero, result);
}

static Value modulus(Lowerer *l, const Node *call, Value *x) {
    return operate(l, "%", x[0], x[1], call);
}

static Value turn(Lowerer *l, const Node *call, Value *x) {
    return jv_call_common(l, text_copy(l->arena, call->name), l->f->fptx, x, 1);
}

static Value integer_root(Lowerer *l, const Node *call, Value *x) {
    (void)call;
    return recipe_of(l, "isqrt", pick(l, is_negative(l, *x), jv_zero(l, x->type), *x));
}

static Value saturate(Lowerer *l, const Node *call, Value *x) {
    int bits = (int)jv_constant_in(l, call->items.items[1], "E7", "the width", 1, 64);
    return jv_clamp(l, *x, jv_integer(l->f, bits, text_is(call->name, "sat")));
}

static Value raw_of(Lowerer *l, const Node *call, Value *x) {
    if (x->type->kind == TYPE_IEEE && !l->is_hardware && !is_constant(*x))
        return jv_wrong(l, "E6", call->span,
                        "`bits` takes fixed point; cast this to `fptx` or `dptx`");
    Value fixed = jv_cast(l, *x, jv_fixed_twin(l->f, x->type), call->span);
    return (Value){jv_integer(l->f, fixed.type->bits, true), fixed.leaves};
}

static Value from_raw(Lowerer *l, const Node *call, Value *x) {
    const Type *type = *call->name.start == 'f' ? l->f->fptx : l->f->dptx;
    return scalar(l, type, ir_resize(l->arena, x->leaves[0], type->bits, x->type->is_signed));
}

// Sums ever wider groups of bits, side by side.
static Value count_ones(Lowerer *l, const Node *call, Value *x) {
    (void)call;
    const IrExpr *sums = ir_resize(l->arena, x->leaves[0], x->type->bits <= 32 ? 32 : 64, false);
    for (int width = 1; width < x->type->bits; width *= 2) {
        uint64_t mask = UINT64_MAX / (bit_mask(width) + 2);
        sums = jv_once(l, apply(l, IR_ADD, with(l, IR_AND, sums, mask),
                                with(l, IR_AND, with(l, IR_LSHR, sums, (uint64_t)width), mask)));
    }
    sums = ir_resize(l->arena, sums, bits_needed((uint64_t)x->type->bits), false);
    return scalar(l, jv_integer(l->f, 32, true), ir_resize(l->arena, sums, 32, false));
}

// Looks for the highest bit that is set, in ever smaller halves.
static Value count_zeros(Lowerer *l, const Node *call, Value *x) {
    (void)call;
    const IrExpr *rest = x->leaves[0], *place = number_of(l, 32, 0);
    while (rest->bits > 1) {
        int half = 1 << (bits_needed((uint64_t)rest->bits - 1) - 1);
        const IrExpr *high = ir_slice(l->arena, rest, half, half),
                     *is_high = jv_once(l, ir_is_nonzero(l->arena, high));
        place = apply(
            l, IR_OR, place,
            ir_select(l->arena, is_high, number_of(l, 32, (uint64_t)half), number_of(l, 32, 0)));
        rest =
            jv_once(l, ir_select(l->arena, is_high, high, ir_resize(l->arena, rest, half, false)));
    }
    const IrExpr *length = apply(l, IR_ADD, place, ir_resize(l->arena, rest, 32, false));
    return scalar(l, jv_integer(l->f, 32, true),
                  apply(l, IR_SUB, number_of(l, 32, (uint64_t)x->type->bits), length));
}

typedef enum {
    TAKES_NUMBERS,  // promoted, and of one type
    TAKES_REALS,    // likewise, and an integer only where it can become a `double`
    TAKES_INTEGER,  // promoted
    TAKES_BITS,     // an integer as it is declared
    TAKES_FRACTION, // fixed point as it is declared
} Takes;

static const struct {
    const char *names[9];
    size_t count;
    Takes takes;
    Builtin *lower;
} builtins[] = {
    {{"abs", "fabs"}, 1, TAKES_NUMBERS, absolute},
    {{"min", "max"}, 2, TAKES_NUMBERS, extreme},
    {{"floor", "ceil", "round"}, 1, TAKES_NUMBERS, whole_number},
    {{"sqrt", "sin", "cos", "exp", "exp2", "log", "log2", "log10", "atan"},
     1,
     TAKES_REALS,
     by_recipe},
    {{"atan2"}, 2, TAKES_REALS, by_recipe},
    {{"tan"}, 1, TAKES_REALS, tangent},
    {{"pow"}, 2, TAKES_REALS, power},
    {{"fmod"}, 2, TAKES_REALS, modulus},
    {{"sinTurn", "cosTurn"}, 1, TAKES_INTEGER, turn},
    {{"isqrt"}, 1, TAKES_INTEGER, integer_root},
    {{"sat", "usat"}, 2, TAKES_INTEGER, saturate},
    {{"fptxBits", "dptxBits"}, 1, TAKES_INTEGER, from_raw},
    {{"popcount"}, 1, TAKES_BITS, count_ones},
    {{"clz"}, 1, TAKES_BITS, count_zeros},
    {{"bits"}, 1, TAKES_FRACTION, raw_of},
};

static Value take_argument(Lowerer *l, const Node *node, Takes takes) {
    Value x = jv_value(l, node);
    bool wants_integer = takes == TAKES_INTEGER || takes == TAKES_BITS;
    if (is_wrong(x))
        return x;
    if (type_is_wide(x.type))
        return jv_wrong(l, "E5", node->span,
                        "this function takes at most 64 bits, and is given a `%s`", x.type->name);
    if (!type_is_number(x.type) ||
        (takes >= TAKES_INTEGER && wants_integer != (x.type->kind == TYPE_INTEGER)))
        return jv_wrong(l, "E6", node->span, "this is a `%s`, where %s is needed", x.type->name,
                        wants_integer             ? "an integer"
                        : takes == TAKES_FRACTION ? "fixed point"
                                                  : "a number");
    return jv_keep_value(
        l, takes >= TAKES_BITS ? x : jv_cast(l, x, jv_promoted(l->f, x.type), node->span));
}

// False if it reported an error.
static bool take_arguments(Lowerer *l, const Node *call, Takes takes, Value x[2]) {
    size_t count = takes <= TAKES_REALS ? call->items.count : 1;
    x[0] = x[1] = take_argument(l, call->items.items[0], takes);
    if (count > 1)
        x[1] = take_argument(l, call->items.items[1], takes);
    if (is_wrong(x[0]) || (count > 1 && !jv_balance(l, &x[0], &x[1], call->span)))
        return false;
    if (takes != TAKES_REALS || x->type->kind != TYPE_INTEGER)
        return true;
    if (l->is_hardware && !(is_constant(x[0]) && is_constant(x[1]))) {
        jv_wrong(l, "E6", call->span,
                 "in hardware code `%.*s` takes fixed point; cast the integer, as in `(fptx) n`",
                 TEXT_ARGS(call->name));
        return false;
    }
    for (size_t i = 0; i < count; i++)
        x[i] = jv_cast(l, x[i], l->f->ieee[1], call->span);
    return true;
}

// COUNT(builtins) if there is none. It offers each name that it passes.
static size_t find_builtin(Text name, Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT(builtins); i++)
        for (size_t n = 0; n < COUNT(builtins->names) && builtins[i].names[n]; n++) {
            if (text_is(name, builtins[i].names[n]))
                return i;
            if (suggestion)
                suggestion_offer(suggestion, text_of(builtins[i].names[n]));
        }
    return COUNT(builtins);
}

void jv_suggest_builtin(Suggestion *suggestion) {
    find_builtin(suggestion->wrong, suggestion);
}

Value jv_call_builtin(Lowerer *l, const Node *call) {
    if (text_is(call->name, "vprint"))
        return jv_print(l, call);
    size_t i = find_builtin(call->name, NULL);
    if (i == COUNT(builtins))
        return (Value){0};
    Value x[2];
    if (!jv_takes(l, call, builtins[i].count) || !take_arguments(l, call, builtins[i].takes, x))
        return (Value){l->f->error};
    if (x->type->kind == TYPE_IEEE && jv_is_real_function(call->name, builtins[i].count))
        return jv_real(l, text_copy(l->arena, call->name), x->type, x, builtins[i].count);
    return builtins[i].lower(l, call, x);
}
