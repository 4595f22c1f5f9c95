#include "codegen/select/address.h"

#include "codegen/target/pattern.h"

// How a low part joins the rest. With the last four, an instruction replaces a part of a register:
// what is above a low part without a sign or with one; the low part; or each in turn.
typedef enum {
    ADD_SIGNED,
    ADD_UNSIGNED,
    OR_IN,
    REPLACE_HIGH,
    REPLACE_SIGN,
    REPLACE_LOW,
    REPLACE_BOTH
} Joint;

typedef struct {
    bool is_made;
    int low_bits; // 0: it is not split
    Joint joint;
    bool shifts;       // the rest is built at the bottom of a register, and then moved up
    bool adds_to_zero; // it is not split, and no instruction loads it
} Split;

struct AddressPlans {
    Split splits[IR_MAX_BITS + 1]; // by the width of what is split
};

static bool takes_part(const Address *address, const Field *field, const IrExpr *pattern,
                       int operand, bool is_signed) {
    int bits = address->part.bits;
    uint64_t top = (uint64_t)1 << (bits - 1), stored, inputs[INPUT_COUNT];
    uint64_t samples[] = {bit_mask(bits), top, top - 1, 1, 0, 0x9E3779B97F4A7C15 & bit_mask(bits)};
    for (size_t i = 0; i < COUNT(samples); i++) {
        Wide part = is_signed ? (Wide)sign_extend(samples[i], bits) : (Wide)samples[i];
        inputs[INPUT_OPERANDS + operand] = (uint64_t)part & bit_mask(field->type->value_bits);
        if (field_store(field, part, (Position){0}, &stored) != FIT_OK ||
            ir_evaluate(pattern, inputs) !=
                ((uint64_t)part << address->up & bit_mask(address->word_bits)))
            return false;
    }
    return true;
}

bool address_fits(const Address *address, const Form *form, const IrExpr *pattern, int operand,
                  bool *is_signed) {
    const Field *field = &form->fields.items[operand];
    if (field->type->kind != OPERAND_NUMBER || field->type->anchor ||
        field->bits < address->part.bits || pattern->bits != address->word_bits ||
        ir_parameters_read(form->condition) >> (PARAMETER_FIELDS + operand) & 1)
        return false;
    *is_signed = address->part.is_signed;
    if (takes_part(address, field, pattern, operand, *is_signed))
        return true;
    *is_signed = !*is_signed; // which makes no difference at the top of a word
    return address->up + address->part.bits == address->word_bits &&
           takes_part(address, field, pattern, operand, *is_signed);
}

static int address_bits(const Target *target) {
    return MIN(target->word_bits,
               MAX(target->convention->memory->address_bits, target->machine->pc_bits));
}

static bool is_within(const SsaSymbol *symbol, int64_t offset) {
    return !offset || (symbol->data && offset > 0 && (uint64_t)offset < symbol->data->size);
}

void refer_to_address(Selector *s, const Match *match, Step *step) {
    const Address *address = match->address;
    AddressPart part = address->part;
    part.is_signed = match->is_address_signed;
    if (!part.shift && part.bits == address_bits(s->target) && !part.is_signed &&
        is_within(address->symbol, address->offset))
        part = (AddressPart){0};
    step->operands[match->address_operand] = address->offset;
    step->reference = CLONE(s->compiler->arena, Reference, match->address_operand, address->symbol,
                            address->table, part);
}

static const IrExpr *leaf_of(Selector *s, Address address) {
    Address *kept = arena_copy(s->arena, &address, sizeof address);
    return CLONE(s->arena, IrExpr, IR_LOAD, address.word_bits, .array = &kept->mark,
                 .operands = {s->compiler->zero});
}

// What is left above the low part. With a sign in that, it may need a bit more.
static Address rest_of(Address whole, Split split) {
    AddressPart *part = &whole.part;
    if (split.joint == ADD_SIGNED) {
        part->rounding += (uint64_t)1 << (part->shift + split.low_bits - 1);
        part->bits += part->shift + part->bits < whole.word_bits;
    }
    part->shift += split.low_bits;
    part->bits -= split.low_bits;
    whole.up = split.shifts ? 0 : split.low_bits;
    return whole;
}

static const IrExpr *join(Selector *s, Address whole, Split split, const IrExpr *rest) {
    whole.part.bits = (uint8_t)split.low_bits;
    whole.part.is_signed = split.joint == ADD_SIGNED || split.joint == REPLACE_SIGN;
    const IrExpr *low = leaf_of(s, whole);
    uint64_t mask = bit_mask(split.low_bits);
    if (split.joint == REPLACE_BOTH)
        return tree_of_halves(s, rest, low, split.low_bits);
    if (split.joint == REPLACE_HIGH || split.joint == REPLACE_SIGN)
        low = tree_operation(s, IR_AND, low, tree_constant(s, mask));
    if (split.joint == REPLACE_LOW)
        rest = tree_operation(s, IR_AND, rest, tree_constant(s, ~mask));
    return tree_operation(s, split.joint <= ADD_UNSIGNED ? IR_ADD : IR_OR, rest, low);
}

// A bit for each place at which some instruction's number ends, or could start.
static uint64_t likely_splits(const Target *target) {
    uint64_t places = 0;
    EACH (rule, target->values)
        EACH (field, (*rule)->form->fields)
            if (field->type->kind == OPERAND_NUMBER && field->bits < target->word_bits)
                places |= (uint64_t)3 << field->bits >> 1 |
                          (uint64_t)1 << (target->word_bits - field->bits);
    return places;
}

static const IrExpr *added_to_zero(Selector *s, Address whole) {
    return tree_operation(s, IR_ADD, s->compiler->zero, leaf_of(s, whole));
}

// The cheapest split in two; or failing that, the one that takes off the most.
static Split choose_split(Selector *s, Address whole) {
    Split best = {true};
    if (cover_cost(s, leaf_of(s, whole)) < UNCOVERED)
        return best;
    best.adds_to_zero = cover_cost(s, added_to_zero(s, whole)) < UNCOVERED;
    if (best.adds_to_zero)
        return best;
    int least = UNCOVERED, half = replaced_low_bits(s);
    if (half && half < whole.part.bits)
        return (Split){true, half, REPLACE_BOTH};
    uint64_t places = likely_splits(s->target);
    for (int shifts = 0; shifts < 2 && !best.low_bits; shifts++)
        for (int bits = whole.part.bits - 1; bits > 1 && !(shifts && best.low_bits); bits--)
            for (Joint joint = 0;
                 joint < (shifts ? REPLACE_HIGH : REPLACE_BOTH) && places >> bits & 1; joint++) {
                Split split = {true, bits, joint, shifts};
                const IrExpr *rest =
                    shifts ? tree_register(s, FIRST_VIRTUAL) : leaf_of(s, rest_of(whole, split));
                int cost = cover_cost(s, join(s, whole, split, rest));
                if (cost < least) {
                    least = cost;
                    best = split;
                }
            }
    return best;
}

static const IrExpr *build(Selector *s, Address whole) {
    Compiler *c = s->compiler;
    if (!c->address_plans)
        c->address_plans = NEW(c->arena, AddressPlans);
    Split *split = &c->address_plans->splits[whole.part.bits];
    if (!split->is_made)
        *split = choose_split(s, whole);
    if (!split->low_bits)
        return split->adds_to_zero ? added_to_zero(s, whole) : leaf_of(s, whole);
    Address rest = rest_of(whole, *split);
    return join(s, whole, *split,
                split->shifts ? tree_operation(s, IR_SHL, build(s, rest),
                                               tree_constant(s, (uint64_t)split->low_bits))
                              : leaf_of(s, rest));
}

static Address whole_address(const Selector *s) {
    return (Address){{"address", IR_TABLE},
                     .part = {.bits = (uint8_t)address_bits(s->target)},
                     .word_bits = s->target->word_bits};
}

const IrExpr *tree_address(Selector *s, SsaSymbol *symbol, int64_t offset) {
    uint64_t known;
    if (known_address(s->compiler, symbol, &known))
        return tree_constant(s, known + (uint64_t)offset);
    Address address = whole_address(s);
    address.symbol = symbol;
    if (address.part.bits == address.word_bits || is_within(symbol, offset))
        address.offset = offset;
    return ir_binary(s->arena, IR_ADD, build(s, address),
                     tree_constant(s, (uint64_t)(offset - address.offset)));
}

const IrExpr *tree_table(Selector *s, JumpTable *table) {
    Address address = whole_address(s);
    address.table = table;
    return build(s, address);
}
