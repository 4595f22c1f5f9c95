// Finds which bits of each value anything depends on, and drops the work that gives only others:
// above all the masks and extensions that keep a narrow value in a word.
#include "ir/opt/pass.h"

static uint64_t up_to_highest(uint64_t bits) {
    return bit_mask(bits_needed(bits));
}

static uint64_t demand_of_shift(const SsaValue *shift, uint64_t wanted) {
    uint64_t count, all = bit_mask(shift->bits);
    if (!has_constant(shift, shift->op, &count) || count >= (uint64_t)shift->bits)
        return shift->op == IR_SHL ? up_to_highest(wanted) : all;
    if (shift->op == IR_SHL)
        return wanted >> count;
    bool copies_sign = shift->op == IR_ASHR && wanted & ~(all >> count);
    return wanted << count | (copies_sign ? all ^ all >> 1 : 0);
}

static uint64_t demand_of_operation(const SsaValue *value, int index, uint64_t wanted) {
    uint64_t constant, all = bit_mask(value->operands[index]->bits);
    switch (value->op) {
    case IR_NOT:
    case IR_ZEXT:
    case IR_TRUNC:
    case IR_XOR: return wanted;
    case IR_SEXT: return wanted | (wanted > all ? all ^ all >> 1 : 0);
    case IR_NEG:
    case IR_ADD:
    case IR_SUB:
    case IR_MUL: return up_to_highest(wanted);
    case IR_AND: return has_constant(value, IR_AND, &constant) ? wanted & constant : wanted;
    case IR_OR: return has_constant(value, IR_OR, &constant) ? wanted & ~constant : wanted;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return index ? all : demand_of_shift(value, wanted);
    case IR_SELECT: return index ? wanted : all;
    default: return all;
    }
}

static uint64_t demand_of_port(SsaPort port) {
    return port.significant_bits && port.extension == SSA_ANY_BITS ? bit_mask(port.significant_bits)
                                                                   : UINT64_MAX;
}

// A value wider than IR_MAX_BITS is wanted whole or not at all.
static uint64_t demand_of(const SsaFunction *function, const SsaValue *user, int index,
                          uint64_t wanted) {
    if (MAX(user->bits, user->operands[index]->bits) > IR_MAX_BITS)
        return UINT64_MAX;
    switch (user->kind) {
    case SSA_PHI: return wanted;
    case SSA_OPERATION: return demand_of_operation(user, index, wanted);
    case SSA_STORE: return index ? UINT64_MAX : bit_mask(user->access.bits);
    case SSA_CALL:
        return index ? demand_of_port(user->signature->parameters.items[index - 1]) : UINT64_MAX;
    case SSA_RETURN: return demand_of_port(function->signature.results.items[index]);
    default: return UINT64_MAX;
    }
}

static bool passes_demand_on(const SsaValue *value) {
    return value->kind == SSA_OPERATION || value->kind == SSA_PHI;
}

static uint64_t *find_demands(const Optimizer *o) {
    uint64_t *demands = NEW_ARRAY(o->arena, uint64_t, o->function->value_count);
    bool *is_pending = NEW_ARRAY(o->arena, bool, o->function->value_count);
    SsaValues pending = {0};
    EACH_VALUE (item, o->function) {
        PUSH(o->arena, pending, *item);
        is_pending[(*item)->id] = true;
    }
    while (pending.count) {
        const SsaValue *user = pending.items[--pending.count];
        is_pending[user->id] = false;
        if (passes_demand_on(user) && !demands[user->id])
            continue;
        for (int i = 0; i < user->operand_count; i++) {
            SsaValue *operand = user->operands[i];
            if (!passes_demand_on(operand))
                continue;
            uint64_t wanted =
                demand_of(o->function, user, i, demands[user->id]) & bit_mask(operand->bits);
            if (!(wanted & ~demands[operand->id]))
                continue;
            demands[operand->id] |= wanted;
            if (!is_pending[operand->id])
                PUSH(o->arena, pending, operand);
            is_pending[operand->id] = true;
        }
    }
    return demands;
}

// A value with the same wanted bits, or NULL.
static SsaValue *plainer(SsaFunction *function, const SsaValue *value, uint64_t wanted) {
    uint64_t constant, inner;
    if (!wanted)
        return ssa_constant(function, value->bits, 0);
    if (value->kind == SSA_PHI)
        return NULL;
    SsaValue *first = value->operands[0];
    if (has_constant(value, IR_AND, &constant))
        return wanted & ~constant ? NULL : first;
    if (has_constant(value, IR_OR, &constant) || has_constant(value, IR_XOR, &constant))
        return wanted & constant ? NULL : first;
    if (has_constant(value, IR_ADD, &constant))
        return up_to_highest(wanted) & constant ? NULL : first;
    if ((has_constant(value, IR_LSHR, &constant) || has_constant(value, IR_ASHR, &constant)) &&
        has_constant(first, IR_SHL, &inner) && inner == constant && inner < (uint64_t)value->bits)
        return wanted > bit_mask(value->bits) >> inner ? NULL : first->operands[0];
    if ((value->op == IR_ZEXT || value->op == IR_SEXT) && ssa_is_operation(first, IR_TRUNC) &&
        first->operands[0]->bits == value->bits)
        return wanted > bit_mask(first->bits) ? NULL : first->operands[0];
    return NULL;
}

// A constant's unwanted high bits become copies of the highest wanted one, which makes it small.
static bool shorten_constant(SsaFunction *function, SsaValue *value, uint64_t wanted) {
    uint64_t constant;
    if (!has_constant(value, IR_ADD, &constant))
        return false;
    uint64_t shorter = (uint64_t)sign_extend(constant, bits_needed(wanted)) & bit_mask(value->bits);
    if (shorter != constant)
        value->operands[1] = ssa_constant(function, value->bits, shorter);
    return shorter != constant;
}

bool opt_drop_unused_bits(Optimizer *o) {
    const uint64_t *demands = find_demands(o);
    bool has_changed = false;
    EACH_VALUE (item, o->function) {
        SsaValue *value = *item;
        if (!passes_demand_on(value) || value->bits > IR_MAX_BITS)
            continue;
        value->replacement = plainer(o->function, value, demands[value->id]);
        has_changed |=
            value->replacement || shorten_constant(o->function, value, demands[value->id]);
    }
    return has_changed;
}
