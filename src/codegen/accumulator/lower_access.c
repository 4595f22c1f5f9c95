// Loads and stores: takes an address apart into what the machine can add for nothing.
#include "codegen/accumulator/lowerer.h"

enum { MOST_ADDENDS = 2, DEEPEST_SUM = 3 };

typedef struct {
    Term base;
    Number addends[MOST_ADDENDS];
    int count;
} Sum;

Address address_in_frame(const Lowerer *l, uint64_t offset) {
    Address address = {l->base, l->frame};
    address.base.value += (int64_t)offset;
    return address;
}

Address address_of_placeless(const Lowerer *l, const SsaValue *value) {
    uint64_t known;
    if (value->kind == SSA_SLOT)
        return address_in_frame(l, l->slot_offsets[value->slot->index] + (uint64_t)value->offset);
    if (value->kind != SSA_ADDRESS)
        return (Address){number_term(
            value->kind == SSA_CONSTANT ? sign_extend(value->constant, value->bits) : 0)};
    if (known_address(l->backend->compiler, value->symbol, &known))
        return (Address){number_term((int64_t)known + value->offset)};
    return (Address){{TERM_NUMBER, .value = value->offset, value->symbol}};
}

Number address_number(Lowerer *l, const Address *address) {
    return add_pointer(l->s, address, address->base);
}

static bool add_addend(Lowerer *l, Sum *sum, Number addend) {
    if (sum->count == MOST_ADDENDS)
        return false;
    sum->addends[sum->count++] = resized_number(l, addend, l->s->r->pointer_words);
    return true;
}

// `number` stands for the value, unless that is taken apart.
static bool take_apart(Lowerer *l, Sum *sum, const SsaValue *value, Number number, int depth) {
    if (ssa_is_placeless(value)) {
        Address part = address_of_placeless(l, value);
        if (part.base.symbol && sum->base.symbol)
            return false;
        sum->base.symbol = part.base.symbol ? part.base.symbol : sum->base.symbol;
        sum->base.value += part.base.value;
        return !part.pointer.count || add_addend(l, sum, part.pointer);
    }
    if (!depth || !ssa_is_operation(value, IR_ADD))
        return add_addend(l, sum, number);
    return take_apart(l, sum, value->operands[0], clean_operand(l, value, 0), depth - 1) &&
           take_apart(l, sum, value->operands[1], clean_operand(l, value, 1), depth - 1);
}

static bool is_index(Number x) {
    return x.words[0].kind == TERM_HOME && (x.count == 1 || term_is(x.words[1], 0));
}

static bool arrange(const Lowerer *l, const Sum *sum, Address *address) {
    int bits = l->s->r->pointer_words * l->s->r->word_bits;
    *address = (Address){sum->base};
    address->base.value = sum->base.symbol ? sign_extend((uint64_t)sum->base.value, bits)
                                           : (int64_t)((uint64_t)sum->base.value & bit_mask(bits));
    for (const Number *addend = sum->addends; addend < sum->addends + sum->count; addend++) {
        if (!address->index.kind && is_index(*addend) &&
            (addend->count > 1 || address->pointer.count))
            address->index = addend->words[0];
        else if (!address->pointer.count)
            address->pointer = *addend;
        else
            return false;
    }
    return true;
}

// The sum is taken apart as far as an instruction can put it together again. One that is narrower
// than a pointer wraps round sooner than that would.
static Address find_address(Lowerer *l, const SsaValue *value, SsaAccess access, bool is_store) {
    const Repertoire *r = l->s->r;
    Number whole = clean_number(l, value);
    Address address;
    for (int depth = value->bits < r->pointer_words * r->word_bits ? 0 : DEEPEST_SUM; depth >= 0;
         depth--) {
        Sum sum = {number_term(0)};
        if (take_apart(l, &sum, value, whole, depth) && arrange(l, &sum, &address) &&
            can_reach_address(l->s, &address, access, is_store))
            return address;
    }
    return (Address){number_term(0), resized_number(l, whole, r->pointer_words)};
}

// For data whose cells lie the other way round than in the machine's words.
static Number in_data_order(Lowerer *l, Number x, SsaAccess access) {
    const Repertoire *r = l->s->r;
    if (r->word_cells == 1 || l->module->order == r->convention->memory->cells.order)
        return x;
    Number result = resized_number(l, x, x.count);
    for (int i = 0; i < x.count; i++)
        result.words[i] =
            add_reversal(l->s, x.words[i], MIN(r->word_bits, access.bits - i * r->word_bits));
    return result;
}

void store_number(Lowerer *l, const Address *address, SsaAccess access, Number value) {
    value = in_data_order(l, resized_number(l, value, words_for(l, access.bits)), access);
    add_store(l->s, address, access, l->module->order == ORDER_BIG, value);
}

void lower_access(Lowerer *l, const SsaValue *value) {
    SsaAccess access = value->access;
    bool is_store = value->kind == SSA_STORE;
    Address address = find_address(l, value->operands[is_store], access, is_store);
    if (is_store) {
        if (value->operands[0]->kind != SSA_UNDEFINED || access.is_volatile)
            store_number(l, &address, access, loose_number(l, value->operands[0]));
        return;
    }
    Number loaded =
        in_data_order(l, add_load(l->s, &address, access, l->module->order == ORDER_BIG), access);
    if (access.bits < value->bits)
        loaded =
            extended_number(l, loaded, access.bits, words_for(l, value->bits), access.is_signed);
    define_number(l, value, loaded, access.bits < value->bits && !access.is_signed);
}
