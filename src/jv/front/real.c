// IEEE arithmetic: folded where it can be, and else left to the host's language.
#include <math.h>

#include "jv/front/lower.h"

static const struct {
    const char *name;
    double (*of_one)(double), (*of_two)(double, double);
} library[] = {
    {"fabs", fabs},       {"floor", floor}, {"ceil", ceil},         {"round", round},
    {"sqrt", sqrt},       {"sin", sin},     {"cos", cos},           {"tan", tan},
    {"exp", exp},         {"exp2", exp2},   {"log", log},           {"log2", log2},
    {"log10", log10},     {"atan", atan},   {"atan2", NULL, atan2}, {"pow", NULL, pow},
    {"fmod", NULL, fmod},
};

bool jv_is_real_function(Text name, size_t arguments) {
    for (size_t i = 0; i < COUNT(library); i++)
        if (text_is(name, library[i].name))
            return arguments == (library[i].of_one ? 1 : 2);
    return false;
}

static uint64_t leaf_of(const Type *type, long double number) {
    if (type->kind == TYPE_IEEE)
        return jv_leaf_of_real(type, number);
    long double limit = ldexpl(1, type->bits - 1);
    uint64_t most = bit_mask(type->bits - 1);
    return isnan(number)      ? 0
           : number >= limit  ? most
           : number <= -limit ? most + 1
                              : (uint64_t)(int64_t)number & bit_mask(type->bits);
}

// A long double holds every integer exactly, so that it is rounded only once.
static long double number_in(const Type *type, uint64_t leaf) {
    return type->kind == TYPE_IEEE ? jv_real_of(type, leaf)
                                   : (long double)jv_integer_of(type, leaf);
}

uint64_t jv_apply_real(const Routine *routine, const uint64_t *arguments) {
    const IrVars *parameters = &routine->function.parameters;
    const Type *type = variable_of(parameters->items[0])->type;
    const char *name = routine->text;
    if (strcmp(name, "convert") == 0)
        return leaf_of(routine->result, number_in(type, arguments[0]));
    double a = jv_real_of(type, arguments[0]),
           b = jv_real_of(type, arguments[parameters->count - 1]);
    switch (*name) {
    case '<': return name[1] ? a <= b : a < b;
    case '=': return a == b;
    case '+': return leaf_of(type, a + b);
    case '-': return leaf_of(type, a - b);
    case '*': return leaf_of(type, a * b);
    case '/': return leaf_of(type, a / b);
    default: break;
    }
    for (size_t i = 0; i < COUNT(library); i++)
        if (strcmp(name, library[i].name) == 0)
            return leaf_of(type,
                           library[i].of_one ? library[i].of_one(a) : library[i].of_two(a, b));
    return leaf_of(type, -a);
}

Value jv_real(Lowerer *l, const char *operation, const Type *result, const Value *operands,
              size_t count) {
    const Value *last = &operands[count - 1];
    const IrExpr *leaves[] = {operands->leaves[0], last->leaves[0]};
    Routine *routine =
        jv_intrinsic(l, ROUTINE_REAL, result, (const Type *[]){operands->type, last->type}, count);
    routine->text = operation;
    if (is_constant(*operands) && is_constant(*last))
        return scalar(
            l, result,
            number_of(l, result->bits,
                      jv_apply_real(routine, (uint64_t[]){leaves[0]->value, leaves[1]->value})));
    return scalar(l, result, jv_call_routine(l, routine, leaves));
}

Value jv_real_constant(Lowerer *l, const Type *type, double number) {
    return scalar(l, type, number_of(l, type->bits, leaf_of(type, number)));
}
