// A core's expressions and signals.
#include "hdl/cpu/builder.h"

static int own_delay(const IrExpr *e) {
    int bits = e->operands[0]->bits;
    bool has_constant = e->operands[1] && e->operands[1]->op == IR_CONST;
    switch (e->op) {
    case IR_NOT:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_TRUNC: return 0;
    case IR_AND:
    case IR_OR:
    case IR_XOR: return !has_constant && bits > 1;
    case IR_SELECT: return 1;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return has_constant ? 0 : bits_needed((uint64_t)bits - 1);
    case IR_EQ:
    case IR_NE: return 1 + (bits > 4) + (bits > 16);
    default: return 1 + (bits > 4) + bits / 16;
    }
}

static void assess(Logic *logic) {
    const IrExpr *e = &logic->expr;
    logic->is_stable = e->op != IR_VAR || signal_of(e->var)->kind == SIGNAL_OPERAND;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++) {
        const Logic *operand = logic_of(e->operands[i]);
        logic->delay = MAX(logic->delay, operand->delay + own_delay(e));
        logic->depth = MAX(logic->depth, operand->depth + 1);
        logic->is_stable &= operand->is_stable;
    }
}

const IrExpr *intern(Builder *b, const IrExpr *e) {
    const IrExpr *known = shapes_find(&b->logic, e);
    if (known)
        return known;
    IrExpr shape = *e;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        shape.operands[i] = intern(b, e->operands[i]);
    known = shapes_find(&b->logic, &shape);
    if (known)
        return known;
    Logic *logic = CLONE(b->arena, Logic, shape);
    assess(logic);
    shapes_add(b->arena, &b->logic, &logic->expr);
    return &logic->expr;
}

const IrExpr *number(Builder *b, int bits, uint64_t value) {
    return intern(b, ir_const(b->arena, bits, value & bit_mask(bits)));
}

const IrExpr *binary(Builder *b, IrOp op, const IrExpr *x, const IrExpr *y) {
    if (x == y && (op == IR_AND || op == IR_OR))
        return x;
    return intern(b, ir_binary(b->arena, op, x, y));
}

const IrExpr *with_number(Builder *b, IrOp op, const IrExpr *x, uint64_t value) {
    return binary(b, op, x, number(b, x->bits, value));
}

const IrExpr *inverse(Builder *b, const IrExpr *x) {
    return intern(b, ir_unary(b->arena, IR_NOT, x));
}

const IrExpr *choice(Builder *b, const IrExpr *test, const IrExpr *yes, const IrExpr *no) {
    if (yes->bits == 1 && yes != no && (no->op == IR_CONST || yes->op == IR_CONST))
        return no->op == IR_CONST ? (no->value ? binary(b, IR_OR, inverse(b, test), yes)
                                               : binary(b, IR_AND, test, yes))
                                  : choice(b, inverse(b, test), no, yes);
    return yes == no ? yes : intern(b, ir_select(b->arena, test, yes, no));
}

const IrExpr *resized(Builder *b, const IrExpr *x, int bits, bool is_signed) {
    return intern(b, ir_resize(b->arena, x, bits, is_signed));
}

const IrExpr *bits_of(Builder *b, const IrExpr *x, int low, int bits) {
    return intern(b, ir_slice(b->arena, x, low, bits));
}

const IrExpr *placed(Builder *b, const IrExpr *whole, const IrExpr *part, int low) {
    const IrExpr *wide = resized(b, part, whole->bits, false);
    return binary(b, IR_OR, whole, binary(b, IR_SHL, wide, number(b, 8, (uint64_t)low)));
}

const IrExpr *chosen(Builder *b, const IrExpr *index, const IrExpr *const *values, uint64_t count) {
    count = index->bits < 64 ? MIN(count, 1ULL << index->bits) : count;
    if (count == 1)
        return values[0];
    int bit = bits_needed(count - 1) - 1;
    uint64_t half = 1ULL << bit;
    const IrExpr *low = chosen(b, index, values, half);
    const IrExpr *high = chosen(b, index, values + half, count - half);
    return low && high ? choice(b, bits_of(b, index, bit, 1), high, low) : low ? low : high;
}

const IrExpr *applied(Builder *b, const IrExpr *e, const IrExpr *const *arguments) {
    if (e->op == IR_VAR)
        return arguments[e->var->index];
    const IrExpr *operands[3] = {0};
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        operands[i] = applied(b, e->operands[i], arguments);
    if (e->op != IR_LOAD)
        return intern(b, ir_rebuild(b->arena, e, operands));
    const IrExpr **values = NEW_ARRAY(b->arena, const IrExpr *, e->array->count);
    for (uint64_t i = 0; i < e->array->count; i++)
        values[i] = number(b, e->bits, e->array->values[i]);
    return chosen(b, operands[0], values, e->array->count);
}

const IrExpr *replaced(Builder *b, const IrExpr *e, Map *replacements) {
    const IrExpr *result = map_get_pointer(replacements, e);
    if (result)
        return result;
    const IrExpr *operands[3] = {0};
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        operands[i] = replaced(b, e->operands[i], replacements);
    result = intern(b, ir_rebuild(b->arena, e, operands));
    map_put_pointer(b->arena, replacements, e, result);
    return result;
}

static Signal *new_signal(Builder *b, SignalKind kind, const char *name, int bits) {
    Signal *signal = CLONE(b->arena, Signal, {name, bits, IR_GLOBAL}, kind);
    signal->value = intern(b, &(IrExpr){IR_VAR, bits, .var = &signal->var});
    return signal;
}

Signal *add_signal(Builder *b, SignalKind kind, const char *name, int bits) {
    if (kind == SIGNAL_NOTE || !name)
        return new_signal(b, kind, name, bits);
    Signal *signal = new_signal(b, kind, unique_name(b, name), bits);
    PUSH(b->arena, b->core->signals, signal);
    return signal;
}

Signal *add_port(Builder *b, SignalKind kind, const char *name, int bits, const char *doc) {
    return as_port(add_signal(b, kind, name, bits), doc);
}

void set_delay(const Signal *signal, int delay) {
    ((Logic *)signal->value)->delay = delay;
}

Signal *as_port(Signal *signal, const char *doc) {
    signal->direction = signal->kind == SIGNAL_INPUT ? PORT_IN : PORT_OUT;
    signal->doc = doc;
    return signal;
}

const Signal *new_temporary(Builder *b, int bits) {
    return add_signal(b, SIGNAL_TEMPORARY, NULL, bits);
}
