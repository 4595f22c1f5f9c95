#include "ir/opt/linear.h"

SsaValue *step_of(const Loops *loops, const Loop *loop, const SsaValue *value) {
    if (value->kind != SSA_PHI || value->block != loop->header)
        return NULL;
    const SsaValue *next = value->operands[ssa_predecessor_index(loop->header, loop->latch)];
    return ssa_is_operation(next, IR_ADD) && next->operands[0] == value &&
                   next->operands[1]->kind == SSA_CONSTANT &&
                   loops->innermost[next->block->index] == loop
               ? next->operands[1]
               : NULL;
}

SsaValue *add_loop_counter(SsaFunction *function, const Loop *loop, SsaValue *start,
                           SsaValue *step) {
    int way_in = ssa_predecessor_index(loop->header, loop->preheader);
    SsaValue *phi = ssa_new_value(function, SSA_PHI, start->bits, 2);
    opt_place_phi(function, loop->header, phi);
    Insertion end = opt_open(function, loop->latch);
    phi->operands[way_in] = start;
    phi->operands[!way_in] = ssa_binary(&end.b, IR_ADD, phi, step);
    opt_close(&end);
    return phi;
}

Linears new_linears(const Optimizer *o, const Loops *loops) {
    int count = o->function->value_count;
    return (Linears){o, loops, NULL, count, NEW_ARRAY(o->arena, Linear *, count)};
}

Linear *linear_of(const Linears *l, const SsaValue *value) {
    Linear *linear =
        ssa_is_placeless(value) || value->id >= l->value_count ? NULL : l->linears[value->id];
    return linear && linear->counter->block == l->loop->header ? linear : NULL;
}

static bool add_term(const Linears *l, Linear *linear, SsaValue *value, uint64_t factor) {
    if (value->kind == SSA_CONSTANT) {
        linear->offset += factor * value->constant;
        return true;
    }
    if (factor == 1 && !linear->address && opt_is_free_offset(l->o, value)) {
        linear->address = value;
        return true;
    }
    if (linear->term_count == MOST_TERMS || value->kind == SSA_UNDEFINED ||
        !is_invariant(l->loops, l->loop, value))
        return false;
    if (ssa_is_address(value) && value->offset) {
        linear->offset += factor * (uint64_t)value->offset;
        value = ssa_copy_value(l->o->function, value);
        value->offset = 0;
    }
    linear->terms[linear->term_count++] = (Term){value, factor};
    linear->cost += l->o->traits->costs[IR_ADD];
    return true;
}

static bool multiply(Linear *linear, uint64_t factor, int cost) {
    linear->scale *= factor;
    linear->offset *= factor;
    for (int i = 0; i < linear->term_count; i++)
        linear->terms[i].factor *= factor;
    linear->cost += cost;
    return !linear->address;
}

static bool add_linear(const Linears *l, Linear *sum, const Linear *other, uint64_t factor) {
    int cost = sum->cost + other->cost + l->o->traits->costs[IR_ADD];
    bool fits = sum->counter == other->counter &&
                (!other->address || add_term(l, sum, other->address, factor));
    for (int i = 0; fits && i < other->term_count; i++)
        fits = add_term(l, sum, other->terms[i].value, other->terms[i].factor * factor);
    sum->scale += other->scale * factor;
    sum->offset += other->offset * factor;
    sum->cost = cost;
    return fits;
}

static bool derive(const Linears *l, const SsaValue *value, Linear *result) {
    if (value->kind != SSA_OPERATION || value->operand_count != 2 || value->bits == 1)
        return false;
    const int *costs = l->o->traits->costs;
    const Linear *left = linear_of(l, value->operands[0]),
                 *right = linear_of(l, value->operands[1]);
    if (!left && !right)
        return false;
    *result = *(left ? left : right);
    result->linear_uses = result->address_uses = 0;
    uint64_t constant, sign = value->op == IR_SUB ? UINT64_MAX : 1;
    if (has_constant(value, IR_MUL, &constant))
        return multiply(result, constant, costs[IR_MUL]);
    if (has_constant(value, IR_SHL, &constant) && constant < (uint64_t)value->bits)
        return multiply(result, (uint64_t)1 << constant, MAX(costs[IR_SHL], costs[IR_ADD]));
    if (value->op != IR_ADD && value->op != IR_SUB)
        return false;
    if (!left)
        return (sign == 1 || multiply(result, sign, 0)) &&
               add_term(l, result, value->operands[0], 1);
    return right ? add_linear(l, result, right, sign)
                 : add_term(l, result, value->operands[1], sign);
}

SsaValues find_linears(Linears *l, const Loop *loop) {
    l->loop = loop;
    Arena *arena = l->o->arena;
    SsaValues found = {0};
    EACH (block, l->loop->own)
        EACH (item, (*block)->values) {
            SsaValue *value = *item;
            Linear linear = {value, 1};
            bool is_counter = step_of(l->loops, loop, value);
            if (ssa_is_access(value) && linear_of(l, ssa_address_of(value)))
                linear_of(l, ssa_address_of(value))->address_uses++;
            if (value->id >= l->value_count || (!is_counter && !derive(l, value, &linear)))
                continue;
            for (int i = 0; !is_counter && i < 2; i++)
                if (linear_of(l, value->operands[i]))
                    linear_of(l, value->operands[i])->linear_uses++;
            l->linears[value->id] = arena_copy(arena, &linear, sizeof linear);
            PUSH(arena, found, value);
        }
    return found;
}
