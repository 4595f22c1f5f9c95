// Globals that are only used directly lie in the upper 32 regions, which no pointer reaches.
#include "ir/opt/alias.h"

#include "base/search.h"

enum { DEEPEST_SUM = 3, REGIONS_OF_A_KIND = 32 };
static const Regions pointed_to = UINT32_MAX;

static const SsaValue *search_sum(const SsaValue *address, int depth) {
    if (ssa_is_address(address))
        return address;
    if (!depth || !ssa_is_operation(address, IR_ADD))
        return NULL;
    const SsaValue *base = search_sum(address->operands[1], depth - 1);
    return base ? base : search_sum(address->operands[0], depth - 1);
}

const SsaValue *base_of(const SsaValue *address) {
    return search_sum(address, DEEPEST_SUM);
}

// Once an address is used freely, a sum with it may be a distance from one object to another.
Regions regions_at(const Survey *survey, const SsaValue *address) {
    const SsaValue *base = base_of(address);
    if (base == address && base->kind == SSA_SLOT)
        return (Regions)1 << (REGIONS_OF_A_KIND - 1);
    if (!base || base->kind == SSA_SLOT || !is_final(base->symbol) || base->symbol->alias)
        return pointed_to;
    Exposure exposure = survey ? facts_of(survey, base->symbol)->exposure : USED_FREELY;
    if (exposure == USED_FREELY && base != address)
        return pointed_to;
    return (Regions)1 << (base->symbol->index % REGIONS_OF_A_KIND +
                          (exposure == USED_DIRECTLY ? REGIONS_OF_A_KIND : 0));
}

static const Facts *callee_facts(const Survey *survey, const SsaValue *call) {
    const SsaFunction *callee = survey ? known_callee(call) : NULL;
    return callee ? facts_of(survey, callee->symbol) : NULL;
}

// A volatile access may be what tells a device, or learns from it, that memory is ready.
static Regions regions_touched(const Survey *survey, const SsaValue *value, SsaKind kind) {
    if (value->kind == SSA_CALL) {
        const Facts *facts = callee_facts(survey, value);
        return !facts ? UINT64_MAX : kind == SSA_LOAD ? facts->reads : facts->writes;
    }
    if (ssa_is_access(value) && value->access.is_volatile)
        return pointed_to;
    if (value->kind == SSA_SET_STACK)
        return pointed_to;
    return value->kind == kind ? regions_at(survey, ssa_address_of(value)) : 0;
}

Regions regions_read(const Survey *survey, const SsaValue *value) {
    return regions_touched(survey, value, SSA_LOAD);
}

Regions regions_written(const Survey *survey, const SsaValue *value) {
    return regions_touched(survey, value, SSA_STORE);
}

// A value or NULL, plus a symbol's or a slot's address or NULL, plus a number.
typedef struct {
    const SsaValue *variable;
    const void *object;
    uint64_t offset;
} Sum;

static Sum sum_of(const SsaValue *address) {
    Sum sum = {address};
    if (ssa_is_operation(address, IR_ADD) && ssa_is_placeless(address->operands[1])) {
        sum.variable = address->operands[0];
        address = address->operands[1];
    } else if (ssa_is_placeless(address)) {
        sum.variable = NULL;
    }
    if (ssa_is_address(address)) {
        sum.object = address->kind == SSA_SLOT ? (void *)address->slot : (void *)address->symbol;
        sum.offset = (uint64_t)address->offset;
    } else if (address->kind == SSA_CONSTANT) {
        sum.offset = address->constant;
    }
    return sum;
}

static bool is_object(const SsaValue *address) {
    return address->kind == SSA_SLOT ||
           (address->kind == SSA_ADDRESS && address->symbol->data && is_final(address->symbol));
}

bool may_overlap(const Optimizer *o, const SsaValue *access, const SsaValue *other) {
    const SsaValue *first = ssa_address_of(access), *second = ssa_address_of(other);
    Sum a = sum_of(first), b = sum_of(second);
    if (a.variable == b.variable && a.object == b.object) {
        int64_t distance =
            sign_extend(b.offset - a.offset, MIN(first->bits, o->module->address_bits));
        return distance < access->access.bits / o->module->cell_bits &&
               distance > -(other->access.bits / o->module->cell_bits);
    }
    return !(is_object(first) && is_object(second)) &&
           regions_at(o->survey, first) & regions_at(o->survey, second);
}

static bool fits(const Optimizer *o, const SsaValue *address, int bits) {
    uint64_t size = address->kind == SSA_SLOT ? address->slot->size : address->symbol->data->size;
    return address->offset >= 0 &&
           (uint64_t)address->offset + (uint64_t)(bits / o->module->cell_bits) <= size;
}

bool is_within_object(const Optimizer *o, const SsaValue *access) {
    const SsaValue *address = ssa_address_of(access);
    return is_object(address) && fits(o, address, access->access.bits);
}

bool is_delicate(const SsaValue *access) {
    return access->access.is_volatile || ssa_address_of(access)->kind == SSA_CONSTANT;
}

// The first that ends after `offset`.
static const SsaDatum *find_datum(const SsaData *data, uint64_t offset, int cell_bits) {
    const SsaDatum *all = data->initial.items;
    size_t before = COUNT_WHILE(i, data->initial.count,
                                all[i].offset + (uint64_t)(all[i].bits / cell_bits) <= offset);
    return before < data->initial.count ? &all[before] : NULL;
}

SsaValue *initial_value(const Optimizer *o, const SsaValue *address, SsaAccess access, int bits) {
    if (address->kind != SSA_ADDRESS || !is_object(address) || !fits(o, address, access.bits) ||
        bits > IR_MAX_BITS)
        return NULL;
    int cell_bits = o->module->cell_bits;
    uint64_t offset = (uint64_t)address->offset, number = 0;
    const SsaDatum *datum = find_datum(address->symbol->data, offset, cell_bits);
    if (datum && datum->offset < offset + (uint64_t)(access.bits / cell_bits)) {
        // By then a load is the machine's own, whose order may not be that of the data.
        bool is_reversed = o->is_legal && o->traits->is_big_endian &&
                           o->module->order != ORDER_BIG && access.bits > cell_bits;
        if (datum->offset != offset || datum->bits != access.bits || is_reversed)
            return NULL;
        if (datum->symbol)
            return bits == access.bits && bits == address->bits
                       ? ssa_address(o->function, bits, datum->symbol, (int64_t)datum->value)
                       : NULL;
        number = datum->value & bit_mask(access.bits);
    }
    return ssa_constant(o->function, bits,
                        access.is_signed ? (uint64_t)sign_extend(number, access.bits) : number);
}
