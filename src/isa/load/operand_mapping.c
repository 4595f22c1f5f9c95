// Reads an operand's value as a function of what is stored, in the one shape that
// an assembler can invert: an anchor, a bias and a scale.
#include "isa/load/pattern.h"

// ((anchor + offset) & mask) + bias + scale * stored
typedef struct {
    Wide bias, scale, offset;
    Anchor anchor;
    bool is_masked;
    uint64_t mask;
} Linear;

typedef struct {
    Parser *p;
    Text stored;
    const OperandType *type;
} Mapping;

static const Wide LARGEST_TERM = INT64_MAX;

static bool is_constant(Linear value) {
    return !value.scale && !value.anchor;
}

static bool varies(const Mapping *mapping, const Node *node) {
    if (!node)
        return false;
    if (node->kind == NODE_NAME)
        return text_equal(node->token->text, mapping->stored) || token_is(node->token, "here") ||
               token_is(node->token, "next");
    EACH (argument, node->list)
        if (varies(mapping, *argument))
            return true;
    return varies(mapping, node->parts[0]) || varies(mapping, node->parts[1]) ||
           varies(mapping, node->parts[2]);
}

static bool multiply(Linear *value, Wide factor) {
    return !value->anchor && wide_apply(BINARY_MUL, value->bias, factor, &value->bias) &&
           wide_apply(BINARY_MUL, value->scale, factor, &value->scale);
}

static bool add(Linear *sum, Linear other) {
    if (sum->anchor && other.anchor)
        return false;
    Linear anchored = other.anchor ? other : *sum;
    anchored.bias = sum->bias + other.bias;
    anchored.scale = sum->scale + other.scale;
    *sum = anchored;
    return true;
}

// The bits that the value may have set.
static uint64_t possible_bits(const Mapping *mapping, Linear value) {
    if (!value.scale && !value.anchor)
        return (uint64_t)value.bias;
    if (value.anchor)
        return value.is_masked && !value.bias && !value.scale ? value.mask : UINT64_MAX;
    if (value.bias || value.scale < 0 || mapping->type->min < 0)
        return UINT64_MAX;
    return bit_mask(bits_needed((uint64_t)MIN(value.scale * mapping->type->max, UINT64_MAX)));
}

static bool combine(const Mapping *mapping, Binary operation, Linear *a, Linear b) {
    if (operation == BINARY_MUL && is_constant(*a)) {
        Wide factor = a->bias;
        *a = b;
        return multiply(a, factor);
    }
    switch (operation) {
    case BINARY_ADD: return add(a, b);
    case BINARY_OR: return !(possible_bits(mapping, *a) & possible_bits(mapping, b)) && add(a, b);
    case BINARY_SUB: return multiply(&b, -1) && add(a, b);
    case BINARY_MUL: return is_constant(b) && multiply(a, b.bias);
    case BINARY_SHL:
        return is_constant(b) && b.bias >= 0 && b.bias < 63 && multiply(a, (Wide)1 << b.bias);
    case BINARY_AND:
        if (!a->anchor || a->is_masked || a->scale || !is_constant(b))
            return false;
        *a = (Linear){
            .offset = a->bias, .anchor = a->anchor, .is_masked = true, .mask = (uint64_t)b.bias};
        return true;
    default: return false;
    }
}

static Linear linear_of(const Mapping *mapping, const Node *node) {
    Parser *p = mapping->p;
    Linear value = {0};
    if (!varies(mapping, node)) {
        p->has_failed |= !evaluate_constant(p->loader, node, &value.bias);
        return value;
    }
    if (node->kind == NODE_NAME && text_equal(node->token->text, mapping->stored))
        return (Linear){.scale = 1};
    if (node->kind == NODE_NAME)
        return (Linear){.anchor = token_is(node->token, "here") ? ANCHOR_HERE : ANCHOR_NEXT};
    bool is_linear =
        node->kind == NODE_BINARY || (node->kind == NODE_UNARY && token_is(node->token, "-"));
    if (is_linear) {
        value = linear_of(mapping, node->parts[0]);
        is_linear = node->kind == NODE_UNARY ? multiply(&value, -1)
                                             : combine(mapping, node->operation, &value,
                                                       linear_of(mapping, node->parts[1]));
    }
    if (is_linear && MAX(value.bias, -value.bias) <= LARGEST_TERM &&
        MAX(value.scale, -value.scale) <= LARGEST_TERM)
        return value;
    fail_at(p, node->span,
            "the assembler cannot invert this; the general shape is `(next & ~63) + 4 * n + 1`, "
            "and `one of` lists any values");
    return (Linear){0};
}

static const OperandType *parse_plain_type(Parser *p) {
    const Token *first = peek(p);
    Slot slot = {0};
    parse_slot_type(p, &slot);
    const OperandType *type = slot.type;
    if (!p->has_failed && (!type || type->kind != OPERAND_NUMBER || type->anchor || type->bias ||
                           type->scale != 1 || type->table.count))
        fail_at(p, span_since(p, first),
                "expected a plain type of number, such as `s8` or `1..16`");
    return p->has_failed ? NULL : type;
}

static void set_value_type(OperandType *type, const OperandType *result) {
    set_value_range(type, result->min, result->max);
    type->value_min = result->value_min;
    type->memory = result->memory;
    type->is_decimal = result->is_decimal;
    type->wraps = true;
}

static void apply_mapping(Parser *p, OperandType *type, const Node *node,
                          const OperandType *result) {
    const Machine *machine = p->loader->machine;
    Wide a = type->bias + type->scale * type->min, b = type->bias + type->scale * type->max;
    if (result) {
        set_value_type(type, result);
    } else if (type->anchor) {
        Wide half = (Wide)1 << (machine->pc_bits - 1);
        set_value_type(type, &(OperandType){.max = 2 * half - 1, .value_min = -half});
    } else if (MIN(a, b) < INT64_MIN || MAX(a, b) > (MIN(a, b) < 0 ? INT64_MAX : UINT64_MAX)) {
        fail_at(p, node->span, "the values need more than 64 bits");
    } else {
        set_value_range(type, MIN(a, b), MAX(a, b));
    }
}

void parse_mapping(Parser *p, OperandType *type) {
    expect_words(p, "(");
    Mapping mapping = {p, expect_name(p, "a name for the stored number")->text, type};
    expect_words(p, ":");
    const OperandType *stored = parse_plain_type(p);
    expect_words(p, ")");
    const OperandType *result = accept_words(p, ":") ? parse_plain_type(p) : NULL;
    expect_words(p, "=");
    const Node *node = parse_expression(p);
    if (p->has_failed || !stored)
        return;
    set_stored_range(type, stored->min, stored->max);
    Linear value = linear_of(&mapping, node);
    if (!value.scale)
        fail_at(p, node->span, "the value must depend on `%.*s`", TEXT_ARGS(mapping.stored));
    if (p->has_failed)
        return;
    type->anchor = value.anchor;
    type->anchor_offset = (int64_t)value.offset;
    type->anchor_mask = value.is_masked ? value.mask : UINT64_MAX;
    type->bias = (int64_t)value.bias;
    type->scale = (int64_t)value.scale;
    apply_mapping(p, type, node, result);
}
