#include "debug/rust.h"

static bool has_member_at(const DebugType *type, size_t index, const char *name) {
    return type && type->kind == DEBUG_STRUCT && index < type->members.count &&
           strcmp(type->members.items[index].name, name) == 0;
}

bool is_rust_tuple(const DebugType *type) {
    return has_member_at(type, 0, "__0");
}

bool is_rust_enum(const DebugType *type) {
    return has_member_at(type, 0, DEBUG_TAG_NAME);
}

// No name in C has `&` or `[`.
static bool is_slice(const DebugType *type) {
    return has_member_at(type, 0, "data_ptr") && has_member_at(type, 1, "length") &&
           strpbrk(type->name, "&[");
}

static Value elements_of(Evaluation *e, Value slice, const DebugType *type) {
    static const DebugType character = {DEBUG_UNSIGNED_CHAR, "char", 1};
    Value first = value_target(e, value_member(slice, &type->members.items[0]));
    uint64_t count = value_integer(e, value_member(slice, &type->members.items[1]));
    bool is_text = ends_with_any_case(type->name, "str");
    first.type = CLONE(e->arena, DebugType, DEBUG_ARRAY, "", count,
                       .inner = is_text ? &character : first.type);
    return first;
}

// NULL if the tag's type does not list it.
static const DebugMember *listing_of(const DebugType *tag_type, const char *variant) {
    EACH (listed, tag_type->members)
        if (strcmp(listed->name, variant) == 0)
            return listed;
    return NULL;
}

static Value present_variant(Evaluation *e, Value whole, const DebugType *type) {
    Value tag = value_member(whole, type->members.items);
    if (value_kind(tag) != DEBUG_ENUM)
        return whole;
    uint64_t number = type_size(tag.type) ? value_load(e, tag) : 0;
    const DebugMember *unlisted = NULL;
    for (const DebugMember *variant = type->members.items + 1; variant <= &LAST(type->members);
         variant++) {
        const DebugMember *listed = listing_of(type_bare(tag.type), variant->name);
        if (listed && ((uint64_t)listed->value & bit_mask(value_bits(tag))) == number)
            return value_member(whole, variant);
        unlisted = listed ? unlisted : variant;
    }
    return unlisted ? value_member(whole, unlisted) : whole;
}

Value rust_view(const Evaluation *e, Value value) {
    const DebugType *type = type_bare(value.type);
    Evaluation own = *e;
    Value view = is_slice(type)       ? elements_of(&own, value, type)
                 : is_rust_enum(type) ? present_variant(&own, value, type)
                                      : value;
    return own.problem ? value : view;
}
