// A quotient, a high product or a shift can be written in many ways, with guards and wider
// intermediate values. So these are known by their results.
#include "codegen/target/pattern.h"

enum { MOST_SAMPLES = 40 };

typedef struct {
    const IrExpr *pattern;
    const IrExpr *operands[2];
    InputSet status; // that it reads
    int count;
    uint64_t samples[MOST_SAMPLES];
} Recognizer;

static void add_sample(Recognizer *r, uint64_t value) {
    if (r->count < MOST_SAMPLES)
        r->samples[r->count++] = value & bit_mask(r->pattern->bits);
}

// The pattern's own constants are where it may behave oddly.
static void survey(Recognizer *r, const IrExpr *e) {
    if (e->op == IR_CONST)
        add_sample(r, e->value);
    if (e->op == IR_VAR && e->var->index < INPUT_STATUS)
        r->operands[r->operands[0] && r->operands[0]->var->index != e->var->index] = e;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        survey(r, e->operands[i]);
}

static bool is_defined(IrOp op, int bits, uint64_t a, uint64_t b) {
    bool overflows = a == (uint64_t)1 << (bits - 1) && b == bit_mask(bits);
    return !ir_is_division(op) || (b && !(overflows && (op == IR_SDIV || op == IR_SREM)));
}

// A shift is tried with each count below the width; `wraps` adds the others, to be taken modulo it.
static bool agrees(const Recognizer *r, IrOp op, int first, bool wraps) {
    int bits = r->pattern->bits;
    bool has_counts = ir_is_shift(op) && !wraps;
    uint64_t inputs[INPUT_COUNT];
    for (int i = 0; i < r->count; i++)
        for (int j = has_counts ? bits : r->count; j--;) {
            uint64_t a = r->samples[i], b = has_counts ? (uint64_t)j : r->samples[r->count - 1 - j];
            inputs[r->operands[first]->var->index] = a;
            inputs[r->operands[!first]->var->index] = b;
            for (InputSet rest = r->status; rest; rest &= rest - 1) // which must not matter
                inputs[__builtin_ctzll(rest)] = (uint64_t)(i + j) & 1;
            if (is_defined(op, bits, a, b) &&
                ir_evaluate(r->pattern, inputs) !=
                    ir_apply(op, bits, bits, a, wraps ? b % (uint64_t)bits : b))
                return false;
        }
    return true;
}

static bool is_on_two_registers(const Rule *rule, const IrExpr *pattern) {
    InputSet inputs = pattern_inputs(pattern) & ~ANY_STATUS;
    return !(inputs & ~register_inputs(rule)) && __builtin_popcountll(inputs) == 2;
}

static bool is_plain(const IrExpr *e) {
    e = e->op == IR_ZEXT && e->operands[0]->bits == 1 ? e->operands[0] : e;
    return ir_ops[e->op].operand_count == 2 && e->operands[0]->op == IR_VAR &&
           e->operands[1]->op == IR_VAR;
}

static void choose_samples(Recognizer *r) {
    int bits = r->pattern->bits;
    uint64_t sign = (uint64_t)1 << (bits - 1);
    uint64_t edges[] = {0x9E3779B97F4A7C15,
                        0x2545F4914F6CDD1D,
                        0x9E3779B97F4A7C15 >> (64 - bits),
                        0x59,
                        0,
                        1,
                        sign - 1,
                        sign,
                        (uint64_t)-7,
                        (uint64_t)-1};
    for (size_t i = 0; i < COUNT(edges); i++)
        add_sample(r, edges[i]);
    survey(r, r->pattern);
}

static bool shifts_by(const Recognizer *r, IrOp op, int count) {
    uint64_t inputs[INPUT_COUNT];
    for (int i = 0; i < r->count; i++) {
        uint64_t a = inputs[r->operands[0]->var->index] = r->samples[i];
        if (ir_evaluate(r->pattern, inputs) !=
            ir_apply(op, r->pattern->bits, r->pattern->bits, a, (uint64_t)count))
            return false;
    }
    return true;
}

// Such as `concat(d[15], d[15:1])`.
static const IrExpr *recognize_shift(const Target *target, const IrExpr *pattern) {
    Recognizer r = {pattern};
    choose_samples(&r);
    for (IrOp op = IR_SHL; op <= IR_ASHR && r.count < MOST_SAMPLES; op++)
        for (int count = 1; count < pattern->bits; count++)
            if (shifts_by(&r, op, count))
                return ir_binary(target->arena, op, r.operands[0],
                                 ir_const(target->arena, pattern->bits, (uint64_t)count));
    return NULL;
}

const IrExpr *pattern_recognize(const Target *target, const Rule *rule, const IrExpr *pattern) {
    InputSet inputs = pattern_inputs(pattern);
    bool is_joined = pattern->op == IR_OR || pattern->op == IR_SEXT || pattern->op == IR_ZEXT;
    if (is_joined && is_power_of_two(inputs) && inputs & register_inputs(rule))
        return recognize_shift(target, pattern);
    if (!is_on_two_registers(rule, pattern))
        return NULL;
    Recognizer r = {pattern, .status = pattern_inputs(pattern) & ANY_STATUS};
    if (is_plain(pattern))
        return pattern;
    int bits = pattern->bits;
    choose_samples(&r);
    for (IrOp op = IR_ADD; op <= IR_SLE && r.count < MOST_SAMPLES; op++)
        for (int first = 0; first < 2; first++) {
            if (!agrees(&r, op, first, false))
                continue;
            Arena *arena = target->arena;
            const IrExpr *b = r.operands[!first];
            if (ir_is_shift(op) && is_power_of_two((uint64_t)bits) && agrees(&r, op, first, true))
                b = ir_binary(arena, IR_AND, b, ir_const(arena, bits, (uint64_t)bits - 1));
            return ir_resize(arena, ir_binary(arena, op, r.operands[first], b), bits, false);
        }
    return NULL;
}
