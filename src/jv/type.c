#include "jv/type.h"

#include "base/search.h"

const Type *jv_innermost(const Type *type) {
    return type_is_memory(type) ? jv_innermost(type->element) : type;
}

bool jv_same_type(const Type *a, const Type *b) {
    if (a->kind != b->kind || !a->element)
        return a == b || (a->kind == TYPE_FIXED && b->kind == TYPE_FIXED && a->bits == b->bits &&
                          a->fraction == b->fraction);
    return a->is_member == b->is_member && (!a->is_member || a->length == b->length) &&
           jv_same_type(a->element, b->element);
}

uint64_t jv_element_count(const Type *type) {
    return type_is_memory(type) ? (uint64_t)type->length * jv_element_count(type->element) : 1;
}

int jv_part_count(const Type *type) {
    return type->kind == TYPE_ARRAY ? type->length : (int)type->members.count;
}

Member jv_part(const Type *type, int index) {
    return type->kind == TYPE_ARRAY
               ? (Member){NULL, type->element, index * type->element->leaf_count}
               : type->members.items[index];
}

int jv_part_with_leaf(const Type *type, int leaf) {
    if (type->kind == TYPE_ARRAY)
        return leaf / type->element->leaf_count;
    return (int)COUNT_WHILE(i, type->members.count, type->members.items[i].first_leaf <= leaf) - 1;
}

Bounds jv_bounds(int bits, bool is_signed) {
    Wide most = bit_mask(bits - is_signed);
    return (Bounds){is_signed ? -most - 1 : 0, most};
}

Wide jv_integer_of(const Type *type, uint64_t leaf) {
    return type->is_signed ? (Wide)sign_extend(leaf, type->bits) : (Wide)leaf;
}

typedef union {
    uint64_t long_bits;
    double wide;
    uint32_t short_bits;
    float narrow;
} Ieee;

double jv_real_of(const Type *type, uint64_t leaf) {
    return type->bits == 64 ? (Ieee){.long_bits = leaf}.wide
                            : (Ieee){.short_bits = (uint32_t)leaf}.narrow;
}

uint64_t jv_leaf_of_real(const Type *type, long double number) {
    return type->bits == 64 ? (Ieee){.wide = (double)number}.long_bits
                            : (Ieee){.narrow = (float)number}.short_bits;
}
