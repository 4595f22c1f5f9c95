// Tells how two subscripts stand to each other, in one pass or in different ones.
#include "jv/hardware/graph.h"

enum { MOST_TERMS = 6, MOST_WORK = 200, MOST_PASSES = 256 };

// A constant plus multiples of expressions, modulo 2 to the `bits`.
typedef struct {
    struct {
        const IrExpr *e;
        uint64_t factor;
    } terms[MOST_TERMS];
    int count, bits, work;
    uint64_t constant;
} Sum;

static void add_term(Sum *sum, const IrExpr *e, uint64_t factor) {
    for (int i = 0; i < sum->count; i++)
        if (ir_equal(sum->terms[i].e, e)) {
            sum->terms[i].factor += factor;
            return;
        }
    if (sum->count == MOST_TERMS) {
        sum->bits = 0;
        return;
    }
    sum->terms[sum->count].e = e;
    sum->terms[sum->count++].factor = factor;
}

static void add(Sum *sum, const IrExpr *e, uint64_t factor) {
    const IrExpr *a = e->operands[0], *b = e->operands[1];
    bool has_constant = b && b->op == IR_CONST;
    if (e->op != IR_CONST)
        sum->bits = ++sum->work > MOST_WORK ? 0 : MIN(sum->bits, e->bits);
    if (!sum->bits)
        return;
    if (e->op == IR_CONST) {
        sum->bits = MIN(sum->bits, e->bits);
        sum->constant += factor * e->value;
    } else if (e->op == IR_VAR && (op_of(e)->kind == OP_WIRE || op_of(e)->kind == OP_STEP)) {
        add(sum, op_of(e)->value, factor);
    } else if (e->op >= IR_NEG && e->op <= IR_TRUNC) {
        add(sum, a, e->op == IR_NEG ? -factor : factor);
    } else if (e->op == IR_ADD || e->op == IR_SUB) {
        add(sum, a, factor);
        add(sum, b, e->op == IR_SUB ? -factor : factor);
    } else if (has_constant && (e->op == IR_MUL || (e->op == IR_SHL && b->value < 64))) {
        add(sum, a, e->op == IR_MUL ? factor * b->value : factor << b->value);
    } else if (has_constant && e->op == IR_AND && is_power_of_two(b->value + 1)) {
        sum->bits = MIN(sum->bits, bits_needed(b->value));
        add(sum, a, factor);
    } else {
        add_term(sum, e, factor);
    }
}

static bool is_constant(const Sum *sum) {
    for (int i = 0; i < sum->count; i++)
        if (sum->terms[i].factor & bit_mask(sum->bits))
            return false;
    return sum->bits;
}

static Sum difference(const IrExpr *a, const IrExpr *b, int bits) {
    Sum sum = {.bits = bits};
    add(&sum, a, 1);
    add(&sum, b, UINT64_MAX);
    return sum;
}

bool graph_address_gap(const Op *a, const Op *b, uint64_t *gap, int *bits) {
    Sum sum = difference(a->address, b->address, IR_MAX_BITS);
    *gap = sum.constant & bit_mask(sum.bits);
    *bits = sum.bits;
    return is_constant(&sum);
}

// Adds how much a term grows from each pass to the next. False if that is not known.
static bool add_growth(Sum *growth, const IrExpr *e, uint64_t factor) {
    if (e->op != IR_VAR || op_of(e)->kind != OP_ENTRY)
        return false;
    const Op *entry = op_of(e);
    EACH (exit, entry->region->exits) {
        const IrExpr *next = path_change(&exit->path, entry->home);
        if (exit->target != entry->region || !next)
            continue;
        Sum step = difference(next, e, growth->bits);
        growth->bits = step.bits;
        growth->constant += factor * step.constant;
        return is_constant(&step);
    }
    return true;
}

int graph_passes_to_collision(const Op *earlier, const Op *later) {
    Sum address = {.bits = IR_MAX_BITS}, growth;
    uint64_t gap;
    int bits, passes = 1;
    add(&address, later->address, 1);
    if (!graph_address_gap(later, earlier, &gap, &bits))
        return 1;
    growth = (Sum){.bits = MIN(bits, address.bits)};
    for (int i = 0; i < address.count; i++)
        if (!add_growth(&growth, address.terms[i].e, address.terms[i].factor))
            return 1;
    while (passes < MOST_PASSES &&
           (gap + (uint64_t)passes * growth.constant) & bit_mask(growth.bits))
        passes++;
    return passes;
}
