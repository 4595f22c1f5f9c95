// Loads and stores: the shape of their addresses, and those that must reach devices.
#include "codegen/select/address.h"
#include "codegen/target/pattern.h"

// A constant as a sum whose second term an access adds for nothing, if that makes the first
// cheaper; or else as it is.
static const IrExpr *with_free_offset(Selector *s, const IrExpr *constant) {
    const Traits *traits = &s->compiler->traits;
    int64_t number = sign_extend(constant->value, constant->bits);
    if (!traits->greatest_offset ||
        (number >= traits->least_offset && number <= traits->greatest_offset))
        return constant;
    int bits = bits_needed((uint64_t)traits->greatest_offset);
    uint64_t low = traits->least_offset < -traits->greatest_offset
                       ? (uint64_t)sign_extend(constant->value, bits + 1)
                       : constant->value & bit_mask(bits);
    const IrExpr *high = tree_constant(s, constant->value - low);
    return tree_cost(s, high) < tree_cost(s, constant)
               ? tree_operation(s, IR_ADD, high, tree_constant(s, low))
               : constant;
}

static bool ends_in_a_number(const IrExpr *tree) {
    return tree->op == IR_ADD &&
           (tree->operands[1]->op == IR_CONST || address_in(tree->operands[1]));
}

// Brings a number to the top of a sum.
const IrExpr *tree_for_access(Selector *s, const IrExpr *address) {
    if (address->op == IR_CONST)
        return with_free_offset(s, address);
    for (int i = 0; i < 2 && address->op == IR_ADD; i++) {
        const IrExpr *term = address->operands[i], *other = address->operands[!i];
        if (term->op == IR_CONST)
            term = with_free_offset(s, term);
        if (ends_in_a_number(term) && other->op != IR_CONST && !address_in(other))
            return tree_operation(s, IR_ADD, tree_operation(s, IR_ADD, other, term->operands[0]),
                                  term->operands[1]);
    }
    return address;
}

static int accessed_bits(const Rule *rule) {
    return rule->address ? rule->bits : load_in(rule) ? load_in(rule)->bits : 0;
}

// Those for accesses of that width that reach as many devices as any.
static Rules furthest_reaching(Selector *s, const Rules *rules, int bits) {
    Rules best = {0};
    EACH (rule, *rules) {
        if (accessed_bits(*rule) != bits)
            continue;
        if (best.count && (*rule)->devices > best.items[0]->devices)
            best.count = 0;
        if (!best.count || (*rule)->devices == best.items[0]->devices)
            PUSH(s->arena, best, *rule);
    }
    return best;
}

void select_device_load(Selector *s, const IrExpr *address, SsaAccess access, Reg to) {
    Rules rules = furthest_reaching(s, &s->target->values, access.bits);
    const IrExpr *load = tree_load(s, address, access.bits, access.is_signed);
    Match match = match_among(s, &rules, load, to);
    if (match.rule)
        select_match(s, &match, to);
    else
        select_into(s, load, to);
}

void select_device_store(Selector *s, const IrExpr *address, const IrExpr *value, int bits) {
    Rules rules = furthest_reaching(s, &s->target->stores, bits);
    Match best = {0};
    EACH (rule, rules)
        best = cheaper(best, match_access(s, *rule, address, value));
    if (best.rule)
        select_match(s, &best, REG_NONE);
    else
        select_store(s, address, value, bits);
}
