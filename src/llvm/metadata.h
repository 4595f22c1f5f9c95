// Reading LLVM's debug metadata, most of which LLVM-C shows only as operands and as text.
#pragma once

#include <llvm-c/DebugInfo.h>

#include "llvm/translator.h"

// A node is held as a value. Each of these takes NULL as an empty node.
typedef LLVMValueRef Node;
typedef VEC(Node) Nodes;

// The places of operands, as of LLVM 22.
enum {
    SCOPE_FILE = 0,
    SCOPE_PARENT = 1,
    SCOPE_NAME = 2, // types and functions are scopes
    TYPE_BASE = 5,
    TYPE_SIGNATURE = 5,
    TYPE_ELEMENTS = 6,
    TYPE_DISCRIMINATOR = 10,
    MEMBER_TAG = 6,
    FUNCTION_TYPE = 4,
    FUNCTION_UNIT = 5,
    FUNCTION_VARIABLES = 7,
    UNIT_VARIABLES = 6,
    VARIABLE_SCOPE = 0,
    VARIABLE_NAME = 1,
    VARIABLE_TYPE = 3,
    ENUMERATOR_NAME = 0,
    RANGE_COUNT = 0,
    FILE_NAME = 0,
};

typedef struct {
    Node node;
    DebugType *type;
} UnfilledType;

struct Describer {
    Translator *t;
    Map made; // by node: types, units, scopes and variables
    VEC(UnfilledType) unfilled;
};

static inline Node node_of(const Describer *d, LLVMMetadataRef metadata) {
    return metadata ? LLVMMetadataAsValue(LLVMGetModuleContext(d->t->input), metadata) : NULL;
}

static inline bool node_is(Node node, LLVMMetadataKind kind) {
    return node && LLVMGetMetadataKind(LLVMValueAsMetadata(node)) == kind;
}

Nodes node_operands(const Describer *d, Node node);
Node node_operand(const Describer *d, Node node, size_t index);
const char *node_string(const Describer *d, Node node, size_t index);

const char *node_text(const Describer *d, Node node);

// What follows `label`, such as " encoding: ", in the node's text; empty if that is not there.
const char *node_field(const Describer *d, Node node, const char *label);

// debug_types.c. NULL for `void`.
const DebugType *type_for(Describer *d, Node node);
