// Prints expressions.
#include <assert.h>

#include "jv/software/printer.h"

static const Bounds zero_or_one = {0, 1};

static Code any_value(Printer *p, const IrExpr *e, int bits);

// What a variable or a call of that type gives.
static Code stored(Printer *p, const char *text, const Type *type) {
    p->has_reals |= type->kind == TYPE_IEEE;
    if (type->kind == TYPE_IEEE)
        return (Code){text, LEVEL_ATOM, type->bits == 64 ? NATIVE_DOUBLE : NATIVE_FLOAT};
    if (type->kind == TYPE_BOOLEAN)
        return (Code){text, LEVEL_ATOM, NATIVE_TRUTH, zero_or_one};
    int bits = jv_storage_bits(p, type);
    bool is_unsigned = !is_java(p) && !type->is_signed && bits >= 32;
    return (Code){text, LEVEL_ATOM, (bits == 64 ? NATIVE_LONG : NATIVE_INT) + is_unsigned,
                  jv_bounds(type->bits, type->is_signed || (is_java(p) && type->bits == 64))};
}

static Type type_kept(Printer *p, const JvVariable *v) {
    return jv_home(p, v)->is_loose ? (Type){TYPE_INTEGER, .bits = 64} : *v->type;
}

const char *jv_place(Printer *p, const JvVariable *v, const IrExpr *subscript) {
    const Home *home = jv_home(p, v);
    if (!subscript)
        return text_join(p->arena, home->before, home->after);
    Code index = jv_number(p, subscript, 32);
    index = jv_exact(p, index, 32, index.bounds.low < 0);
    if (code_is_constant(index) && (index.bounds.low < 0 || index.bounds.low >= v->array.count))
        index = jv_literal(p, 0, false); // under a guard that never holds
    return arena_printf(p->arena, "%s[%s]%s", home->before,
                        (is_java(p) ? jv_as_native(p, index, NATIVE_INT) : index).text,
                        home->after);
}

static Code variable(Printer *p, const JvVariable *v, int bits) {
    const Home *home = jv_home(p, v);
    if (home->folded)
        return home->folded->kind == IR_CALL ? jv_call_code(p, home->folded)
                                             : any_value(p, home->folded->value, bits);
    Type type = type_kept(p, v);
    Code code = stored(p, jv_place(p, v, NULL), &type);
    Range range = home->values ? *home->values : v->range;
    if (code.native >= NATIVE_TRUTH || home->is_loose || range_is_empty(range))
        return code;
    Interval known = range_signed_bounds(range);
    if (known.low >= code.bounds.low)
        code.bounds = (Bounds){known.low, known.high};
    return code_is_constant(code) ? jv_literal(p, code.bounds.low, false) : code;
}

static Code as_number(Printer *p, Code code) {
    if (code.native == NATIVE_TRUTH)
        return jv_chosen(p, code, jv_literal(p, 1, false), jv_literal(p, 0, false), 1);
    if (code.native > NATIVE_TRUTH)
        return jv_helped(p, code.native == NATIVE_FLOAT ? "float_bits" : "double_bits", code, NULL,
                         true);
    return code;
}

Code jv_number(Printer *p, const IrExpr *e, int bits) {
    return as_number(p, any_value(p, e, MIN(bits, e->bits)));
}

static Code exact(Printer *p, const IrExpr *e, bool is_signed) {
    return jv_exact(p, jv_number(p, e, e->bits), e->bits, is_signed);
}

// ---- Conditions

static Code comparison(Printer *p, const IrExpr *e, bool is_negated) {
    static const char *const marks[][2][2] = {
        // As it is, then negated; each also with its operands exchanged.
        {{"==", "=="}, {"!=", "!="}}, {{"!=", "!="}, {"==", "=="}}, {{"<", ">"}, {">=", "<="}},
        {{"<=", ">="}, {">", "<"}},   {{"<", ">"}, {">=", "<="}},   {{"<=", ">="}, {">", "<"}},
    };
    int bits = e->operands[0]->bits;
    Code a = jv_number(p, e->operands[0], bits), b = jv_number(p, e->operands[1], bits);
    bool is_signed = e->op <= IR_NE ? a.bounds.low < 0 : e->op >= IR_SLT;
    a = jv_exact(p, a, bits, is_signed);
    b = jv_exact(p, b, bits, is_signed);
    if (e->op > IR_NE && !is_signed && MIN(a.bounds.low, b.bounds.low) < 0) {
        a = jv_helped(p, "compare_unsigned", a, &b, true);
        b = jv_literal(p, 0, false);
    }
    // A loop's test is the opposite of its way out, whose counter stands on the right.
    bool exchanges = code_is_constant(a) || (is_negated && e->op > IR_NE && !code_is_constant(b) &&
                                             (e->op == IR_SLE || e->op == IR_ULE));
    return jv_compared(p, exchanges ? b : a, marks[e->op - IR_EQ][is_negated][exchanges],
                       exchanges ? a : b);
}

static Code connective(Printer *p, const IrExpr *e, bool is_negated) {
    bool is_or = (e->op == IR_OR) != is_negated;
    Code a = jv_test(p, e->operands[0], is_negated), b = jv_test(p, e->operands[1], is_negated);
    if (code_is_constant(a))
        return a.bounds.low == is_or ? a : b;
    if (code_is_constant(b))
        return b.bounds.low == is_or ? b : a;
    return jv_infix(p, a, is_or ? "||" : "&&", b, NATIVE_TRUTH, zero_or_one);
}

Code jv_test(Printer *p, const IrExpr *e, bool is_negated) {
    const IrStmt *folded = e->op == IR_VAR ? jv_home(p, variable_of(e->var))->folded : NULL;
    if (folded && folded->kind == IR_ASSIGN)
        return jv_test(p, folded->value, is_negated);
    if (e->op == IR_NOT)
        return jv_test(p, e->operands[0], !is_negated);
    if (e->op == IR_AND || e->op == IR_OR)
        return connective(p, e, is_negated);
    if (e->op >= IR_EQ && e->op <= IR_SLE)
        return comparison(p, e, is_negated);
    if (e->op == IR_SELECT)
        return jv_chosen(p, jv_test(p, e->operands[0], false),
                         jv_test(p, e->operands[1], is_negated),
                         jv_test(p, e->operands[2], is_negated), 1);
    Code code = any_value(p, e, 1);
    if (code.native != NATIVE_TRUTH)
        return jv_compared(p, jv_exact(p, code, 1, false),
                           is_negated ? "==" : "!=", jv_literal(p, 0, false));
    return is_negated ? jv_prefixed(p, "!", code, NATIVE_TRUTH, zero_or_one) : code;
}

// ---- Numbers

static Code bitwise(Printer *p, const IrExpr *e, int bits) {
    Code a = jv_number(p, e->operands[0], bits), b = jv_number(p, e->operands[1], bits);
    if (code_is_constant(b)) {
        b = b.bounds.low < 0 && a.bounds.low >= 0 ? jv_exact(p, b, e->bits, false) : b;
        b = jv_literal(p, b.bounds.low, b.bounds.low > 0);
    }
    return jv_bitwise(p, a, e->op, b, bits);
}

static Code high_product(Printer *p, const IrExpr *e) {
    bool is_signed = e->op == IR_SMULH;
    Code b = exact(p, e->operands[1], is_signed);
    assert(e->bits == 64);
    return jv_helped(p, is_signed ? "high_signed" : "high_product",
                     exact(p, e->operands[0], is_signed), &b, is_signed);
}

static Code operation(Printer *p, const IrExpr *e, int bits) {
    const IrExpr *a = e->operands[0], *b = e->operands[1];
    bool is_signed = e->op == IR_SEXT || e->op == IR_SDIV || e->op == IR_SREM || e->op == IR_ASHR;
    Code code;
    switch (e->op) {
    case IR_ZEXT:
    case IR_SEXT: return bits <= a->bits ? jv_number(p, a, bits) : exact(p, a, is_signed);
    case IR_TRUNC: return jv_number(p, a, bits);
    case IR_NOT: code = jv_number(p, a, bits); return jv_bitwise(p, code, IR_NOT, code, bits);
    case IR_NEG:
        return jv_arithmetic(p, jv_literal(p, 0, false), IR_NEG, jv_number(p, a, bits), bits);
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
        code = jv_number(p, a, bits);
        return jv_arithmetic(p, code, e->op, jv_number(p, b, bits), bits);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return bitwise(p, e, bits);
    case IR_UMULH:
    case IR_SMULH: return high_product(p, e);
    case IR_SHL:
        code = jv_number(p, a, bits);
        return jv_shifted_left(p, code, exact(p, b, false), bits);
    case IR_LSHR:
    case IR_ASHR:
        code = exact(p, a, is_signed);
        return jv_shifted_right(p, code, exact(p, b, false), is_signed);
    default:
        assert(e->op >= IR_UDIV && e->op <= IR_SREM);
        code = exact(p, a, is_signed);
        return jv_divided(p, code, e->op, exact(p, b, is_signed));
    }
}

static Code any_value(Printer *p, const IrExpr *e, int bits) {
    if (e->op == IR_CONST)
        return jv_literal(p, e->bits == 1 ? (Wide)e->value : sign_extend(e->value, e->bits), false);
    if (e->op == IR_VAR)
        return variable(p, variable_of(e->var), bits);
    if (e->op == IR_LOAD) {
        const JvVariable *array = variable_of_array(e->array);
        return stored(p, jv_place(p, array, e->operands[0]), array->type);
    }
    if (ir_ops[e->op].is_test ||
        (e->bits == 1 && (e->op == IR_NOT || e->op == IR_AND || e->op == IR_OR)))
        return jv_test(p, e, false);
    if (e->op != IR_SELECT)
        return operation(p, e, bits);
    Code test = jv_test(p, e->operands[0], false), yes = jv_number(p, e->operands[1], bits);
    Code no = jv_number(p, e->operands[2], bits);
    if (code_is_constant(yes) && !code_is_constant(no) && no.bounds.low >= 0 && e->bits < 32)
        yes = jv_exact(p, yes, e->bits, false);
    return jv_chosen(p, test, yes, no, bits);
}

// ---- Values of a declared type

static Code real(Printer *p, const IrExpr *e, const Type *type) {
    const IrStmt *folded = e->op == IR_VAR ? jv_home(p, variable_of(e->var))->folded : NULL;
    p->has_reals = true;
    if (folded && folded->kind == IR_ASSIGN)
        return real(p, folded->value, type);
    if (e->op == IR_CONST)
        return jv_real_literal(p, type, e->value);
    if (e->op == IR_SELECT) {
        Code test = jv_test(p, e->operands[0], false), yes = real(p, e->operands[1], type);
        return jv_chosen(p, test, yes, real(p, e->operands[2], type), e->bits);
    }
    Code code = any_value(p, e, e->bits);
    if (code.native > NATIVE_TRUTH)
        return code;
    return stored(p, jv_helped(p, jv_storage(p, type), as_number(p, code), NULL, true).text, type);
}

static Code narrowed(Printer *p, Code code, const Type *type) {
    int bits = jv_storage_bits(p, type);
    // C's own conversion keeps the low bits, but compilers warn if they can work those out.
    bool loses_bits = bits < (code.native >= NATIVE_LONG ? 64 : 32);
    bool may_be_known = code_is_constant(code) || code.level >= LEVEL_BITS ||
                        (loses_bits && strpbrk(code.text, "*<&|?"));
    if (!is_java(p) && bits == type->bits && !may_be_known)
        return code;
    code = jv_exact(p, code, type->bits, type->is_signed);
    const char *cast = arena_printf(p->arena, "(%s)", jv_storage(p, type));
    bool is_cast = code.level == LEVEL_UNARY && strncmp(code.text, cast, strlen(cast)) == 0;
    if (!is_java(p) || bits == 64 || is_cast || (bits == 32 && code.native == NATIVE_INT))
        return code;
    return jv_prefixed(p, cast, code, NATIVE_INT, code.bounds);
}

Code jv_typed(Printer *p, const IrExpr *e, const Type *type) {
    return type->kind == TYPE_IEEE      ? real(p, e, type)
           : type->kind == TYPE_BOOLEAN ? jv_test(p, e, false)
                                        : narrowed(p, jv_number(p, e, type->bits), type);
}

static Code batch_access(Printer *p, const IrStmt *call) {
    const Routine *callee = routine_of(call->callee);
    const Type *element = callee->channel->element;
    if (callee->kind == ROUTINE_WRITE && p->batch_writes == 1)
        return (Code){text_join(
            p->arena, "jv_made[jv_pass] = ", jv_typed(p, call->arguments[0], element).text)};
    if (callee->kind == ROUTINE_WRITE)
        return (Code){arena_printf(p->arena, "jv_made[%d * jv_pass + %d] = %s", p->batch_writes,
                                   p->batch_written++,
                                   jv_typed(p, call->arguments[0], element).text)};
    const char *age = callee->kind == ROUTINE_PAST ? exact(p, call->arguments[0], true).text : "0";
    return stored(p, arena_printf(p->arena, "JV_PAST(jv_first, jv_pass, %s)", age), element);
}

Code jv_call_code(Printer *p, const IrStmt *call) {
    const Routine *callee = routine_of(call->callee);
    if (callee->kind == ROUTINE_REAL)
        return jv_real_call(p, call);
    if (callee->channel && p->batch_writes)
        return batch_access(p, call);
    Writer out = writer_in_memory(p->arena);
    write_format(&out, "%s(%s",
                 callee->channel ? text_join(p->arena, jv_channel_name(p, callee->channel),
                                             jv_channel_verb(callee))
                                 : jv_routine_name(p, callee),
                 is_java(p) ? "" : "self");
    for (size_t i = 0; i < call->callee->parameters.count; i++)
        write_format(
            &out, "%s%s", i || !is_java(p) ? ", " : "",
            jv_typed(p, call->arguments[i], variable_of(call->callee->parameters.items[i])->type)
                .text);
    write_char(&out, ')');
    return callee->result ? stored(p, writer_string(&out), callee->result)
                          : (Code){writer_string(&out)};
}

const char *jv_assignment(Printer *p, const JvVariable *v, const IrExpr *subscript,
                          const IrExpr *value) {
    Type type = type_kept(p, v);
    const char *place = jv_place(p, v, subscript), *text = jv_typed(p, value, &type).text;
    size_t length = strlen(place);
    const char *rest = strncmp(text, place, length) == 0 ? text + length : "";
    if (strcmp(rest, " + 1") == 0 || strcmp(rest, " - 1") == 0)
        return text_join(p->arena, place, rest[1] == '+' ? "++" : "--");
    jv_home(p, v)->printed_writes++;
    return arena_printf(p->arena, "%s = %s", place, text);
}
