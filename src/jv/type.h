// JavaVerilog's types. A value is a list of leaves, each a number of at most 64 bits.
#pragma once

#include "base/source.h"

enum { JV_LIMB_BITS = 64, JV_MAX_BITS = 4096 };

typedef enum {
    TYPE_ERROR, // it has been reported
    TYPE_VOID,
    TYPE_BOOLEAN,
    TYPE_INTEGER,
    TYPE_FIXED,
    TYPE_IEEE, // its leaf is its bits
    TYPE_STRUCT,
    TYPE_ARRAY,
    TYPE_OBJECT,
    TYPE_STREAM,
    TYPE_BUFFER,
} TypeKind;

typedef struct Type Type;
typedef struct Class Class;

typedef struct {
    const char *name; // NULL for an element
    const Type *type;
    int first_leaf;
} Member;

// Leaves: a wide integer's limbs, the lowest first; a struct's members, and the elements of an
// array in a struct, in order. Any other array has the leaves of one element, each an array itself.
struct Type {
    TypeKind kind;
    const char *name; // as a source would write it
    int bits;         // packed
    bool is_signed;
    int fraction; // bits of a fixed type; or of the one that an IEEE type is in hardware
    int leaf_count;

    const Type *element; // of an array, a stream or a buffer
    int length;          // of an array; 0 until it is made
    bool is_member;      // it is an array in a struct
    VEC(Member) members;
    Class *class; // of an object or a struct
};

static inline bool type_is_number(const Type *type) {
    return type->kind >= TYPE_INTEGER && type->kind <= TYPE_IEEE;
}

static inline bool type_is_scalar(const Type *type) {
    return type->kind == TYPE_BOOLEAN || type_is_number(type);
}

static inline bool type_is_wide(const Type *type) {
    return type->kind == TYPE_INTEGER && type->bits > JV_LIMB_BITS;
}

// Whether it is an array with a memory of its own.
static inline bool type_is_memory(const Type *type) {
    return type->kind == TYPE_ARRAY && !type->is_member;
}

// Whether it is copied by an assignment.
static inline bool type_is_value(const Type *type) {
    return type->kind >= TYPE_BOOLEAN && type->kind <= TYPE_ARRAY && !type_is_memory(type);
}

bool jv_same_type(const Type *a, const Type *b); // but for the lengths of memories

// A memory's element once all its subscripts are given, and how many of those it has.
const Type *jv_innermost(const Type *type);
uint64_t jv_element_count(const Type *type);

// The parts of a value: a struct's members, or the elements of an array in one. A scalar has none.
int jv_part_count(const Type *type);
Member jv_part(const Type *type, int index);
int jv_part_with_leaf(const Type *type, int leaf);

typedef struct {
    Wide low, high;
} Bounds;

// Of an integer of at most 64 bits.
Bounds jv_bounds(int bits, bool is_signed);

// What a leaf stands for: an integer or a raw, or else an IEEE number.
Wide jv_integer_of(const Type *type, uint64_t leaf);
double jv_real_of(const Type *type, uint64_t leaf);
uint64_t jv_leaf_of_real(const Type *type, long double number);
