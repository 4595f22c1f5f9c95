// The kinds of type by DWARF's names, which LLVM's metadata uses too.
#pragma once

#include <dwarf.h>

#include "ir/debug.h"

typedef struct {
    int tag, member_tag;
    int encoding; // of a base type
    const char *encoding_name;
} DwarfKind;

#define BASE_KIND(name)                                                                            \
    { DW_TAG_base_type, 0, DW_ATE_##name, #name }

static const DwarfKind dwarf_kinds[DEBUG_TYPE_KIND_COUNT] = {
    [DEBUG_UNKNOWN] = {DW_TAG_unspecified_type},
    [DEBUG_SIGNED] = BASE_KIND(signed),
    [DEBUG_UNSIGNED] = BASE_KIND(unsigned),
    [DEBUG_SIGNED_CHAR] = BASE_KIND(signed_char),
    [DEBUG_UNSIGNED_CHAR] = BASE_KIND(unsigned_char),
    [DEBUG_UNICODE] = BASE_KIND(UTF),
    [DEBUG_BOOLEAN] = BASE_KIND(boolean),
    [DEBUG_FLOAT] = BASE_KIND(float),
    [DEBUG_COMPLEX] = BASE_KIND(complex_float),
    [DEBUG_POINTER] = {DW_TAG_pointer_type},
    [DEBUG_TYPEDEF] = {DW_TAG_typedef},
    [DEBUG_CONST] = {DW_TAG_const_type},
    [DEBUG_VOLATILE] = {DW_TAG_volatile_type},
    [DEBUG_ARRAY] = {DW_TAG_array_type},
    [DEBUG_FUNCTION] = {DW_TAG_subroutine_type, DW_TAG_formal_parameter},
    [DEBUG_ENUM] = {DW_TAG_enumeration_type, DW_TAG_enumerator},
    [DEBUG_STRUCT] = {DW_TAG_structure_type, DW_TAG_member},
    [DEBUG_UNION] = {DW_TAG_union_type, DW_TAG_member},
};

// `encoding` is 0 unless the tag is that of a base type.
static inline DebugTypeKind debug_kind_of_tag(int tag, int encoding) {
    tag = tag == DW_TAG_reference_type ? DW_TAG_pointer_type
          : tag == DW_TAG_class_type   ? DW_TAG_structure_type
                                       : tag;
    for (DebugTypeKind kind = 0; kind < DEBUG_TYPE_KIND_COUNT; kind++)
        if (dwarf_kinds[kind].tag == tag && dwarf_kinds[kind].encoding == encoding)
            return kind;
    return DEBUG_UNKNOWN;
}

// A qualifier that a debugger has no use for, so that it stands for the type that it qualifies.
static inline bool debug_tag_is_transparent(int tag) {
    return tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}
