// Prints IEEE arithmetic.
#include <math.h>
#include <stdlib.h>

#include "jv/software/printer.h"

static Native native_of(const Type *type) {
    return type->bits == 64 ? NATIVE_DOUBLE : NATIVE_FLOAT;
}

static Code called(const Printer *p, const char *function, const char *arguments, Native native) {
    return (Code){arena_printf(p->arena, "%s(%s)", function, arguments), LEVEL_ATOM, native};
}

Code jv_real_literal(const Printer *p, const Type *type, uint64_t leaf) {
    bool is_float = type->bits == 32;
    double number = jv_real_of(type, leaf);
    if (!isfinite(number))
        return (Code){isnan(number) ? "(0.0 / 0.0)"
                      : number < 0  ? "(-1.0 / 0.0)"
                                    : "(1.0 / 0.0)",
                      LEVEL_ATOM, native_of(type)};
    const char *digits;
    int precision = 6;
    do
        digits = arena_printf(p->arena, "%.*g", precision++, number);
    while ((is_float ? strtof(digits, NULL) : strtod(digits, NULL)) != number);
    return (Code){arena_printf(p->arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0",
                               is_float ? "f" : ""),
                  *digits == '-' ? LEVEL_UNARY : LEVEL_ATOM, native_of(type)};
}

static Code converted(Printer *p, const IrExpr *e, const Type *from, const Type *to) {
    const char *name = jv_storage(p, to);
    Code code = from->kind == TYPE_IEEE
                    ? jv_typed(p, e, from)
                    : jv_exact(p, jv_number(p, e, e->bits), e->bits, from->is_signed);
    if (to->kind != TYPE_IEEE) {
        code = called(p, to->bits == 64 ? "jv_to_long" : "jv_to_int", code.text,
                      to->bits == 64 ? NATIVE_LONG : NATIVE_INT);
        code.bounds = jv_bounds(to->bits, true);
        return code;
    }
    if (from->kind != TYPE_IEEE && !from->is_signed && code.bounds.low < 0)
        return called(p, text_join(p->arena, "jv_unsigned_", name), code.text, native_of(to));
    return jv_prefixed(p, arena_printf(p->arena, "(%s)", name), code, native_of(to), (Bounds){0});
}

static const char *library_name(const Printer *p, const char *name) {
    if (!is_java(p))
        return name;
    bool is_missing = strstr(" round exp2 log2 fmod ", arena_printf(p->arena, " %s ", name));
    return is_missing ? text_join(p->arena, "jv_", name)
                      : arena_printf(p->arena, "%s.%s", jv_java_class(&p->holes, "Math"),
                                     strcmp(name, "fabs") ? name : "abs");
}

Code jv_real_call(Printer *p, const IrStmt *call) {
    const Routine *routine = routine_of(call->callee);
    const IrVars *parameters = &call->callee->parameters;
    const Type *type = variable_of(parameters->items[0])->type;
    const char *name = routine->text;
    p->has_reals = true;
    if (strcmp(name, "convert") == 0)
        return converted(p, call->arguments[0], type, routine->result);
    Code a = jv_typed(p, call->arguments[0], type);
    Code b = parameters->count > 1 ? jv_typed(p, call->arguments[1], type) : a;
    if (strcmp(name, "negate") == 0)
        return jv_prefixed(p, "-", a, a.native, a.bounds);
    if (!is_name_start(*name))
        return jv_infix(p, a, name, b, strchr("<=", *name) ? NATIVE_TRUTH : a.native,
                        (Bounds){0, 1});
    Code result =
        called(p, library_name(p, name),
               parameters->count > 1 ? arena_printf(p->arena, "%s, %s", a.text, b.text) : a.text,
               a.native);
    return a.native == NATIVE_FLOAT ? jv_prefixed(p, "(float)", result, a.native, a.bounds)
                                    : result;
}
