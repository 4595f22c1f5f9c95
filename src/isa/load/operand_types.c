// Operand types: those that need no declaration, and the `operand` declaration.
#include "isa/load/pattern.h"

static int bits_for_range(Wide min, Wide max) {
    if (min >= 0)
        return bits_needed((uint64_t)max);
    uint64_t magnitude = (uint64_t)MAX(~min, max);
    return magnitude ? MIN(bits_needed(magnitude) + 1, IR_MAX_BITS) : 1;
}

void set_value_range(OperandType *type, Wide min, Wide max) {
    type->value_min = min;
    type->value_max = max;
    type->value_bits = bits_for_range(min, max);
    type->is_signed = min < 0;
    type->is_decimal = type->is_signed || type->value_bits < 8;
}

void set_stored_range(OperandType *type, Wide min, Wide max) {
    type->min = min;
    type->max = max;
    type->bits = bits_for_range(min, max);
    type->scale = 1;
    set_value_range(type, min, max);
}

static const OperandType *integer_type(Loader *loader, Text name, IntegerType integer) {
    OperandType *type = map_get(&loader->integer_types, name);
    if (type)
        return type;
    type = CLONE(loader->arena, OperandType, text_copy(loader->arena, name));
    Wide half = (Wide)1 << (integer.bits - 1);
    set_stored_range(type, integer.sign == 's' ? -half : 0,
                     (integer.sign == 's' ? half : 2 * half) - 1);
    type->wraps = integer.sign == 'i';
    if (type->wraps)
        type->value_min = -half;
    map_put(loader->arena, &loader->integer_types, name, type);
    return type;
}

static const OperandType *parse_range(Parser *p) {
    const Token *first = peek(p);
    Wide min = expect_constant(p, "the least value", INT64_MIN, UINT64_MAX);
    if (!accept_words(p, ".."))
        fail_at(p, span_since(p, first),
                "expected a type, such as `u8`, `1..16` or a register file");
    Wide max = expect_constant(p, "the greatest value", min, min < 0 ? INT64_MAX : UINT64_MAX);
    OperandType *type = NEW(p->arena, OperandType);
    type->name =
        arena_printf(p->arena, "%s..%s", wide_decimal(p->arena, min), wide_decimal(p->arena, max));
    set_stored_range(type, min, max);
    return type;
}

static const OperandType *address_type(Loader *loader, const Symbol *symbol) {
    const Space *space = symbol->space;
    const Memory *memory = space->memory;
    OperandType *type = CLONE(loader->arena, OperandType, symbol->name);
    uint64_t end =
        memory->bank_cells ? memory->bank_address + memory->bank_cells : memory->cells.count;
    set_stored_range(type, 0, end - 1);
    type->memory = space->is_view && !space->behind ? NULL : memory;
    type->is_decimal = false;
    return type;
}

static void use_symbol_as_type(Parser *p, Symbol *symbol, Slot *slot) {
    if (symbol->kind == SYMBOL_CLASS) {
        slot->operand_class = symbol->operand_class;
        return;
    }
    if (!symbol->type && symbol->kind == SYMBOL_SPACE) {
        symbol->type = address_type(p->loader, symbol);
    } else if (!symbol->type && symbol->kind == SYMBOL_ARRAY &&
               symbol->array->kind == IR_REGISTERS) {
        OperandType *type = CLONE(p->arena, OperandType, symbol->name);
        name_file_registers(p->loader, type, symbol->array);
        symbol->type = type;
    }
    if (!symbol->type)
        fail_at(p, peek(p)->span,
                "`%s` is not an operand type; to list registers, declare "
                "`operand r = one of A, B`",
                symbol->name);
    slot->type = symbol->type;
    slot->choices = symbol->kind == SYMBOL_TYPE ? symbol->choices : NULL;
}

void parse_slot_type(Parser *p, Slot *slot) {
    const Token *name = peek(p);
    IntegerType integer;
    if (name->kind == TOKEN_NAME && parse_integer_type(name->text, &integer) && integer.bits) {
        slot->type = integer_type(p->loader, take_token(p)->text, integer);
        return;
    }
    Symbol *symbol = name->kind == TOKEN_NAME ? find_symbol(p->loader, name, "type", NULL) : NULL;
    p->has_failed |= name->kind == TOKEN_NAME && !symbol;
    if (symbol && symbol->kind != SYMBOL_CONST) {
        use_symbol_as_type(p, symbol, slot);
        take_token(p);
    } else {
        slot->type = parse_range(p);
    }
}

static void set_mark(Parser *p, void *type) {
    p->loader->machine->has_marked_numbers = true;
    ((OperandType *)type)->mark = expect_text(p, "some text");
    ((OperandType *)type)->is_decimal = true;
}

static void set_hex(Parser *p, void *type) {
    (void)p;
    ((OperandType *)type)->is_decimal = false;
}

static void set_constant(Parser *p, void *type) {
    (void)p;
    ((OperandType *)type)->takes = TAKES_CONSTANT;
}

static void set_no_label(Parser *p, void *type) {
    (void)p;
    ((OperandType *)type)->takes = TAKES_NUMBER;
}

static void set_label(Parser *p, void *type) {
    (void)p;
    ((OperandType *)type)->takes = TAKES_LABEL;
}

static void set_separator(Parser *p, void *type) {
    ((OperandType *)type)->separator = expect_text(p, "a separator");
}

static void parse_other_type(Parser *p, Symbol *symbol, OperandType *type) {
    Slot like = {0};
    parse_slot_type(p, &like);
    if (like.operand_class)
        fail_at(p, p->at[-1].span,
                "this is a class; to build on it, name it in a block of alternatives");
    if (like.type && !p->has_failed)
        *type = *like.type;
    symbol->choices = like.choices;
}

static const Setting number_attributes[] = {
    FLAG_SETTING("decimal", OperandType, is_decimal),
    {"hex", set_hex},
    FLAG_SETTING("with sign", OperandType, shows_sign),
    {"printed after", set_mark},
    {"constant", set_constant},
    {"no label", set_no_label},
    {"label", set_label},
    {0},
};

bool starts_type_attribute(const Token *token) {
    for (const Setting *attribute = number_attributes; attribute->words; attribute++)
        if (text_equal(token->text, (Text){attribute->words, strcspn(attribute->words, " ")}))
            return true;
    return token_is(token, "separated");
}

static void parse_type_definition(Parser *p, Symbol *symbol, OperandType *type) {
    static const Setting set_attributes[] = {{"separated by", set_separator}, {0}};
    if (token_is(peek(p), "("))
        parse_mapping(p, type);
    else if (accept_words(p, "= one of"))
        parse_one_of(p, symbol, type);
    else if (accept_words(p, "= any of"))
        parse_any_of(p, type);
    else if (accept_words(p, "="))
        parse_other_type(p, symbol, type);
    else
        fail_expecting(p, "`=`, `(` or `{`");
    if (type->kind == OPERAND_NAME && token_is(peek(p), ","))
        fail_at(p, peek(p)->span, "a type of names takes nothing more");
    parse_attributes(p, type->kind == OPERAND_SET ? set_attributes : number_attributes, type);
}

static bool is_class(const Parser *p) {
    const Token *at = p->at;
    if (at < p->end && token_is(at, "("))
        while (at < p->end && !token_is(at++, ")"))
            continue;
    return at < p->end && token_is(at, "{");
}

void build_operand(Parser *p, Declaration *declaration) {
    Symbol *symbol = symbol_of(p->loader, declaration);
    take_token(p);
    if (is_class(p)) {
        OperandClass *operand_class = CLONE(p->arena, OperandClass, symbol->name);
        parse_class(p, operand_class);
        symbol->kind = SYMBOL_CLASS;
        symbol->operand_class = operand_class;
        return;
    }
    OperandType *type = NEW(p->arena, OperandType);
    parse_type_definition(p, symbol, type);
    type->name = symbol->name;
    type->span = declaration->name->span;
    symbol->kind = SYMBOL_TYPE;
    symbol->type = type;
}
