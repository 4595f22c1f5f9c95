// The types of the debug data.
#include <stdlib.h>

#include "ir/debug_tags.h"
#include "llvm/metadata.h"

static unsigned tag_of(Node node) {
    bool has_tag = node_is(node, LLVMDIBasicTypeMetadataKind) ||
                   node_is(node, LLVMDIDerivedTypeMetadataKind) ||
                   node_is(node, LLVMDICompositeTypeMetadataKind) ||
                   node_is(node, LLVMDISubroutineTypeMetadataKind);
    return has_tag ? LLVMGetDINodeTag(LLVMValueAsMetadata(node)) : 0;
}

// Types may refer to each other in long chains, so this one is filled later.
static const DebugType *refer_to(Describer *d, Node node) {
    while (debug_tag_is_transparent((int)tag_of(node)))
        node = node_operand(d, node, TYPE_BASE);
    DebugType *type = node ? map_get_pointer(&d->made, node) : NULL;
    if (node && !type) {
        type = CLONE(d->t->arena, DebugType, DEBUG_UNKNOWN, "");
        map_put_pointer(d->t->arena, &d->made, node, type);
        PUSH(d->t->arena, d->unfilled, (UnfilledType){node, type});
    }
    return type;
}

static DebugTypeKind kind_of(const Describer *d, Node node) {
    if (tag_of(node) != DW_TAG_base_type)
        return debug_kind_of_tag((int)tag_of(node), 0);
    const char *encoding = node_field(d, node, " encoding: DW_ATE_");
    for (DebugTypeKind kind = DEBUG_SIGNED; kind < DEBUG_POINTER; kind++)
        if (text_is((Text){encoding, strcspn(encoding, ",)")}, dwarf_kinds[kind].encoding_name))
            return kind;
    return DEBUG_UNKNOWN;
}

// One of several dimensions is an array of arrays.
static void fill_array(Describer *d, DebugType *type, Nodes ranges) {
    EACH (range, ranges) {
        if (range > ranges.items) {
            DebugType *row = CLONE(d->t->arena, DebugType, DEBUG_ARRAY, "", .inner = type->inner);
            type->inner = row;
            type = row;
        }
        Node count = node_operand(d, *range, RANGE_COUNT);
        int64_t size = count && LLVMIsAConstantInt(count) ? LLVMConstIntGetSExtValue(count) : -1;
        type->is_incomplete = size < 0;
        type->size = (uint64_t)MAX(size, 0);
    }
}

static void fill_function(Describer *d, DebugType *type, Nodes signature) {
    EACH (item, signature) {
        if (item == signature.items)
            type->inner = refer_to(d, *item);
        else
            PUSH(d->t->arena, type->members, (DebugMember){"", refer_to(d, *item)});
    }
}

static void add_member(Describer *d, DebugType *type, Node node);

// See DEBUG_TAG_NAME. An enum of one variant has no tag, so there it takes no room.
static void add_variants(Describer *d, DebugType *type, Node part) {
    Node tag = node_operand(d, part, TYPE_DISCRIMINATOR);
    LLVMMetadataRef field = tag ? LLVMValueAsMetadata(tag) : NULL;
    DebugType *tags = CLONE(d->t->arena, DebugType, DEBUG_ENUM, "",
                            field ? LLVMDITypeGetSizeInBits(field) / 8 : 0,
                            .inner = refer_to(d, node_operand(d, tag, TYPE_BASE)));
    PUSH(
        d->t->arena, type->members,
        (DebugMember){DEBUG_TAG_NAME, tags, field ? (int64_t)LLVMDITypeGetOffsetInBits(field) : 0});
    Nodes variants = node_operands(d, node_operand(d, part, TYPE_ELEMENTS));
    EACH (variant, variants) {
        Node number = node_operand(d, *variant, MEMBER_TAG);
        if (number && LLVMIsAConstantInt(number) && tags->size <= sizeof(uint64_t))
            PUSH(d->t->arena, tags->members,
                 (DebugMember){node_string(d, *variant, SCOPE_NAME), NULL,
                               (int64_t)LLVMConstIntGetZExtValue(number)});
        add_member(d, type, *variant);
    }
}

static void add_member(Describer *d, DebugType *type, Node node) {
    if (node_is(node, LLVMDIEnumeratorMetadataKind)) {
        PUSH(d->t->arena, type->members,
             (DebugMember){node_string(d, node, ENUMERATOR_NAME), NULL,
                           (int64_t)strtoull(node_field(d, node, " value: "), NULL, 10)});
    } else if (tag_of(node) == DW_TAG_member) {
        LLVMMetadataRef member = LLVMValueAsMetadata(node);
        bool is_bit_field = LLVMDITypeGetFlags(member) & LLVMDIFlagBitField;
        PUSH(d->t->arena, type->members,
             (DebugMember){node_string(d, node, SCOPE_NAME),
                           refer_to(d, node_operand(d, node, TYPE_BASE)),
                           (int64_t)LLVMDITypeGetOffsetInBits(member),
                           is_bit_field ? (int)LLVMDITypeGetSizeInBits(member) : 0});
    } else if (tag_of(node) == DW_TAG_variant_part) {
        add_variants(d, type, node);
    }
}

static void fill_type(Describer *d, DebugType *type, Node node) {
    if (!(type->kind = kind_of(d, node)))
        return;
    if (type->kind == DEBUG_FUNCTION) {
        fill_function(d, type, node_operands(d, node_operand(d, node, TYPE_SIGNATURE)));
        return;
    }
    type->name = node_string(d, node, SCOPE_NAME);
    type->size = LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(node)) / 8;
    type->is_incomplete = LLVMDITypeGetFlags(LLVMValueAsMetadata(node)) & LLVMDIFlagFwdDecl;
    if (type->kind >= DEBUG_POINTER)
        type->inner = refer_to(d, node_operand(d, node, TYPE_BASE));
    Nodes elements = node_operands(d, node_operand(d, node, TYPE_ELEMENTS));
    if (type->kind == DEBUG_POINTER)
        type->size = (uint64_t)d->t->address_bits / 8;
    else if (type->kind == DEBUG_ARRAY)
        fill_array(d, type, elements);
    else if (type->kind >= DEBUG_ENUM)
        EACH (element, elements)
            add_member(d, type, *element);
}

const DebugType *type_for(Describer *d, Node node) {
    const DebugType *type = refer_to(d, node);
    while (d->unfilled.count) {
        UnfilledType next = d->unfilled.items[--d->unfilled.count];
        fill_type(d, next.type, next.node);
    }
    return type;
}
