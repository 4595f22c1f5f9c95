// Takes each access's pointer apart, so that little of it need be shifted to give a cell.
// Sums of pointers wrap sooner than sums of cells do, so a part is only taken out if it cannot
// wrap.
#include <stdlib.h>

#include "ir/cells/packer.h"
#include "ir/opt/bounds.h"

enum { DEEPEST_SUM = 4 };

typedef struct {
    const Packer *p;
    const Bounds *bounds; // NULL: no range is known
    Interval sum;         // of the addends so far, if each is a scaled index
    bool are_scaled;      // each by whole cells
    bool are_subscripts;
    Place place;
} Finder;

static Interval signed_bounds(Range range) {
    return range_is_empty(range) ? (Interval){0} : range_signed_bounds(range);
}

static Interval bounds_of(const Finder *f, const SsaValue *value) {
    return signed_bounds(f->bounds ? range_of(f->bounds, value) : range_full(value->bits));
}

static Interval bounds_of_index(const Finder *f, const SsaValue *scaling) {
    return signed_bounds(f->bounds ? range_of_operand(f->bounds, scaling, 0)
                                   : range_full(scaling->bits));
}

int64_t factor_of(const SsaValue *value) {
    bool is_shift = ssa_is_operation(value, IR_SHL);
    if (!(is_shift || ssa_is_operation(value, IR_MUL)) ||
        value->operands[1]->kind != SSA_CONSTANT || ssa_is_placeless(value->operands[0]))
        return 1;
    uint64_t constant = value->operands[1]->constant;
    int64_t factor =
        sign_extend(is_shift ? (uint64_t)1 << MIN(constant, 63) : constant, value->bits);
    return factor && llabs(factor) <= INT16_MAX ? factor : 1;
}

static bool add_addend(Finder *f, SsaValue *value) {
    if (f->place.addend_count == MOST_ADDENDS || ssa_is_placeless(value))
        return false;
    f->place.addends[f->place.addend_count++] = value;
    int64_t factor = factor_of(value);
    Interval index = factor == 1 ? bounds_of(f, value) : bounds_of_index(f, value);
    f->are_scaled &= factor % f->p->bytes == 0;
    f->are_subscripts &= factor != 1 && value->is_subscript;
    f->sum.low += MIN(index.low * factor, index.high * factor);
    f->sum.high += MAX(index.low * factor, index.high * factor);
    return true;
}

static bool is_object(const SsaValue *value) {
    return value->kind == SSA_SLOT || (value->kind == SSA_ADDRESS && !is_code(value->symbol));
}

static bool take_apart(Finder *f, SsaValue *value, int depth) {
    if (value->kind == SSA_CONSTANT) {
        f->place.offset += (int64_t)value->constant;
        return true;
    }
    if (is_object(value) && !f->place.object) {
        f->place.object = value;
        f->place.offset += value->offset;
        return true;
    }
    if (!depth || !ssa_is_operation(value, IR_ADD))
        return add_addend(f, value);
    return take_apart(f, value->operands[0], depth - 1) &&
           take_apart(f, value->operands[1], depth - 1);
}

// 0 if it is defined elsewhere, or may be.
static int64_t size_of(const SsaValue *object) {
    if (object->kind == SSA_SLOT)
        return (int64_t)object->slot->size;
    const SsaSymbol *symbol = object->symbol;
    return symbol->data && symbol->linkage != SSA_WEAK ? (int64_t)symbol->data->size : 0;
}

// A subscript is taken to stay within its array; any other sum may lead to another object.
static bool place_in_object(Finder *f, const SsaValue *access, SsaValue *pointer) {
    const Packer *p = f->p;
    Place *place = &f->place;
    if (!take_apart(f, pointer, DEEPEST_SUM) || !place->object)
        return false;
    place->offset = sign_extend((uint64_t)place->offset, p->pointer_bits);
    int64_t size = size_of(place->object), span = (int64_t)1 << p->pointer_bits;
    int64_t low = f->sum.low + place->offset, high = f->sum.high + place->offset;
    if (!place->addend_count) {
        place->offset += place->offset < 0 && size > span / 2 ? span : 0;
        place->owns_a_cell = place->offset + access->access.bits / 8 == size;
    }
    bool is_exact = f->are_subscripts || (size && low > size - span && high < span);
    place->is_indexed = f->are_scaled && is_exact;
    place->lane = f->are_scaled ? (int)(place->offset & (p->bytes - 1)) : -1;
    return place->is_indexed || (size && f->are_scaled && p->bytes > 1) ||
           (size && low >= 0 && high < span / 2);
}

// Whether a pointer that lies that far before some data is still a true address.
static bool cannot_wrap(const Packer *p, int64_t offset) {
    int shift = p->packing.shift;
    return offset >= 0 ? (uint64_t)offset <= p->packing.first << shift
                       : (p->packing.end << shift) - (uint64_t)offset <= bit_mask(p->pointer_bits);
}

static Place place_behind_pointer(const Packer *p, const SsaValue *access, SsaValue *pointer) {
    Place place = {.addends = {pointer}, .addend_count = 1, .lane = p->bytes > 1 ? -1 : 0};
    if (pointer->kind == SSA_CONSTANT)
        place.lane = (int)(pointer->constant & (uint64_t)(p->bytes - 1));
    if (!ssa_is_operation(pointer, IR_ADD) || pointer->operands[1]->kind != SSA_CONSTANT ||
        access->access.is_volatile)
        return place;
    int64_t offset = sign_extend(pointer->operands[1]->constant, pointer->bits);
    if (offset % p->bytes == 0 && cannot_wrap(p, offset)) {
        place.addends[0] = pointer->operands[0];
        place.offset = offset;
    }
    return place;
}

static Place place_of(const Packer *p, const Bounds *bounds, const SsaValue *access) {
    SsaValue *pointer = ssa_address_of(access);
    Finder f = {p, bounds, .are_scaled = true, .are_subscripts = true};
    bool is_whole = pointer->bits == p->pointer_bits;
    Place place = is_whole && place_in_object(&f, access, pointer)
                      ? f.place
                      : place_behind_pointer(p, access, pointer);
    if (place.lane < 0 && access->access.alignment >= p->bytes)
        place.lane = 0;
    return place;
}

void find_cell_places(Packer *p, Arena *arena) {
    SsaFunction *function = p->b->function;
    Optimizer o = {p->module, p->traits, function, .arena = arena};
    bool has_ranges = p->module->goal != SSA_AS_WRITTEN && !function->calls_setjmp;
    const Bounds *bounds = has_ranges ? find_bounds(&o, NULL) : NULL;
    p->places = NEW_ARRAY(arena, Place *, function->value_count);
    EACH_VALUE (item, function)
        if (ssa_is_access(*item)) {
            Place place = place_of(p, bounds, *item);
            p->places[(*item)->id] = arena_copy(arena, &place, sizeof place);
        }
}
