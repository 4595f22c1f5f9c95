// Parses the parts of a pattern: syntax strings, encodings and clauses.
#include "isa/load/pattern.h"

static Span span_in_string(const Token *string, const char *start, const char *end) {
    return (Span){string->span.offset + (uint32_t)(start - string->text.start),
                  (uint32_t)(end - start)};
}

static int parse_braces(Parser *p, const Token *string, Text braces, BraceParser *parse_inside,
                        void *context) {
    Text inside = {braces.start + 1, braces.length - 2};
    // The brace stays as a token before the first, for messages to point behind.
    Span span = span_in_string(string, braces.start, inside.start + inside.length);
    Tokens tokens = lex_description(p->loader->scratch, p->diags, (Text){braces.start, span.length},
                                    span.offset);
    Parser inner = {p->loader, p->arena, p->diags, tokens.items + 1, &LAST(tokens)};
    int number = parse_inside(&inner, context);
    if (!at_end(&inner))
        fail_expecting(&inner, "`}`");
    p->has_failed |= inner.has_failed;
    return number;
}

Spelling parse_template(Parser *p, const Token *string, BraceParser *parse_inside, void *context) {
    Spelling spelling = {0};
    Text inside = string_inside(string);
    const char *at = inside.start, *end = at + inside.length;
    char *literal = arena_alloc(p->arena, inside.length + 1), *out = literal;
    while (at < end && !p->has_failed) {
        if (*at == '\\' && *string->text.start == '"') {
            *out++ = (char)read_escape(&at);
        } else if (*at == '{' && at[1] != '{') {
            const char *close = memchr(at, '}', (size_t)(end - at));
            if (!close) {
                fail_at(p, span_in_string(string, at, at + 1),
                        "this `{` is never closed; a brace itself is written `{{`");
                break;
            }
            int number =
                parse_braces(p, string, text_between(at, close + 1), parse_inside, context);
            PUSH(p->arena, spelling, (SpellingPart){literal, number});
            literal = ++out;
            at = close + 1;
        } else {
            *out++ = *at;
            at += 1 + ((*at == '{' || *at == '}') && at[1] == *at);
        }
    }
    PUSH(p->arena, spelling, (SpellingPart){literal, -1});
    return spelling;
}

int find_slot(const Pattern *pattern, Text name) {
    EACH (slot, pattern->slots)
        if (text_equal(slot->name, name))
            return (int)(slot - pattern->slots.items);
    return -1;
}

static int declare_slot(Parser *p, void *context) {
    Pattern *pattern = context;
    const Token *name = expect_name(p, "an operand, as in `{n:u8}`");
    if (find_slot(pattern, name->text) >= 0)
        fail_at(p, name->span, "there is already an operand `%.*s`", TEXT_ARGS(name->text));
    if (!accept_words(p, ":"))
        fail_at(p, name->span, "this operand needs a type, as in `{%.*s:u8}`",
                TEXT_ARGS(name->text));
    Slot slot = {name->text, name->span};
    parse_slot_type(p, &slot);
    PUSH(p->arena, pattern->slots, slot);
    if (pattern->slots.count > 2 * MAX_FIELDS)
        fail_at(p, name->span, "an instruction has at most %d operands", MAX_FIELDS);
    return (int)pattern->slots.count - 1;
}

static int mention_slot(Parser *p, void *pattern) {
    const Token *name = expect_name(p, "an operand's name");
    int slot = find_slot(pattern, name->text);
    if (slot < 0)
        fail_at(p, name->span, "the first spelling has no operand `%.*s`", TEXT_ARGS(name->text));
    if (accept_words(p, ":"))
        fail_at(p, name->span, "only the first spelling gives types; write `{%.*s}`",
                TEXT_ARGS(name->text));
    return slot;
}

static bool names_each_slot_once(const Pattern *pattern, const Spelling *spelling) {
    uint64_t seen = 0;
    for (size_t i = 0; i + 1 < spelling->count; i++)
        seen |= (uint64_t)1 << spelling->items[i].field;
    return spelling->count == pattern->slots.count + 1 &&
           seen == bit_mask((int)pattern->slots.count);
}

void parse_spellings(Parser *p, Pattern *pattern) {
    pattern->span = peek(p)->span;
    do {
        const Token *string = expect_string(p, "the syntax");
        BraceParser *parse_inside = pattern->spellings.count ? mention_slot : declare_slot;
        PUSH(p->arena, pattern->spellings, parse_template(p, string, parse_inside, pattern));
        if (!p->has_failed && !names_each_slot_once(pattern, &LAST(pattern->spellings)))
            fail_at(p, string->span, "every spelling must name each operand once");
    } while (accept_words(p, "|"));
}

void parse_clauses(Parser *p, Pattern *pattern) {
    for (;;) {
        if (!pattern->condition && accept_words(p, "when"))
            pattern->condition = parse_expression(p);
        else if (!pattern->cycles && accept_words(p, "cycles"))
            pattern->cycles = parse_expression(p);
        else
            return;
    }
}

// A number, a name or something in brackets: what follows may be the next item.
static Wide expect_simple_constant(Parser *p, const char *what, Wide min, Wide max) {
    const Token *end = p->end;
    bool is_bracketed = accept_words(p, "(");
    if (!is_bracketed && !at_end(p))
        p->end = p->at + 1;
    Wide value = expect_constant(p, what, min, max);
    p->end = end;
    if (is_bracketed)
        expect_words(p, ")");
    return value;
}

static int parse_width(Parser *p) {
    return accept_words(p, ":") ? (int)expect_simple_constant(p, "a width", 1, IR_MAX_BITS) : 0;
}

static void parse_operand_item(Parser *p, EncodingItem *item) {
    item->path = p->at;
    do {
        expect_name(p, "a name");
        item->path_length++;
    } while (accept_words(p, "."));
    item->is_sliced = accept_words(p, "[");
    if (item->is_sliced) {
        item->high = item->low = (int)expect_constant(p, "a bit's number", 0, IR_MAX_BITS - 1);
        if (accept_words(p, ":"))
            item->low = (int)expect_constant(p, "the lowest bit's number", 0, item->high);
        expect_words(p, "]");
    }
    item->width = parse_width(p);
}

static void parse_constant_item(Parser *p, EncodingItem *item) {
    const Token *first = peek(p);
    if (first->kind == TOKEN_NUMBER && first->bits && !token_is(peek_ahead(p, 1), ":")) {
        *item = (EncodingItem){
            .value = first->value, .ignored = token_ignored_bits(first), .bits = first->bits};
        take_token(p);
        return;
    }
    Wide value = expect_simple_constant(p, "a constant", INT64_MIN, UINT64_MAX);
    item->bits = parse_width(p);
    if (p->has_failed)
        return;
    if (!item->bits)
        fail_at(p, span_since(p, first),
                "this has no width; give it one, as in `5:3`, or write it as `0b101` or `0x05`");
    else if (value > bit_mask(item->bits) || value < -((Wide)1 << (item->bits - 1)))
        fail_at(p, span_since(p, first), "%s does not fit in %d bit%s",
                wide_decimal(p->arena, value), item->bits, plural((uint64_t)item->bits));
    item->value = (uint64_t)value & bit_mask(item->bits);
}

static void refuse_unknown_name(Parser *p, const Pattern *pattern, const Token *name) {
    Suggestion suggestion = {.wrong = name->text};
    EACH (slot, pattern->slots)
        suggestion_offer(&suggestion, slot->name);
    p->has_failed |= !find_symbol(p->loader, name, "operand", &suggestion);
}

static void refuse_arithmetic(Parser *p, const Pattern *pattern) {
    for (const Token *at = p->at; at < p->end && !token_is(at, ")"); at++)
        if (at->kind == TOKEN_NAME && find_slot(pattern, at->text) >= 0)
            fail_at(p, at->span,
                    "an encoding holds operands as they are; put the arithmetic in a type, as "
                    "in `operand count(n: u3) = n + 1`");
}

static EncodingItem parse_item(Parser *p, const Pattern *pattern) {
    const Token *first = peek(p);
    EncodingItem item = {0};
    if (first->kind == TOKEN_NAME && find_slot(pattern, first->text) >= 0) {
        parse_operand_item(p, &item);
    } else if (token_is(first, "opcode") && !lookup_symbol(p->loader, first)) {
        take_token(p);
        item = (EncodingItem){.bits = parse_width(p), .is_opcode = true};
        item.bits = item.bits ? item.bits : p->loader->machine->code->cells.bits;
    } else if (token_is(first, "ignored") && token_is(peek_ahead(p, 1), ":")) {
        take_token(p);
        item = (EncodingItem){
            .ignored = UINT64_MAX, .bits = parse_width(p), .is_called_ignored = true};
    } else {
        if (first->kind == TOKEN_NAME)
            refuse_unknown_name(p, pattern, first);
        if (token_is(first, "("))
            refuse_arithmetic(p, pattern);
        parse_constant_item(p, &item);
    }
    item.span = span_since(p, first);
    return item;
}

static bool starts_item(const Parser *p) {
    const Token *token = peek(p);
    if (token->kind != TOKEN_NAME)
        return token->kind == TOKEN_NUMBER || token_is(token, "(");
    return !token_is(token, "when") && !token_is(token, "cycles") &&
           !token_is(peek_ahead(p, 1), "=") &&
           !(token_is(token, "handler") && peek_ahead(p, 1)->kind == TOKEN_STRING);
}

static EncodingUnit parse_unit(Parser *p, const Pattern *pattern) {
    static const char *const orders[] = {
        [ORDER_LITTLE] = "little (", [ORDER_BIG] = "big (", [ORDER_MIXED] = "mixed ("};
    const Token *first = peek(p);
    EncodingUnit unit = {0};
    for (size_t i = 0; i < COUNT(orders) && !unit.has_order; i++) {
        unit.has_order = accept_words(p, orders[i]);
        unit.order = (CellOrder)i;
    }
    if (!starts_item(p))
        fail_expecting(p, "bits, such as `0x3F` or an operand");
    do
        PUSH(p->loader->scratch, unit.items, parse_item(p, pattern));
    while (line_continues(p) && starts_item(p));
    if (token_is(peek(p), "-"))
        fail_at(p, peek(p)->span, "a bit that does not matter is written `?`, as in `0b1111_????`");
    if (unit.has_order)
        expect_words(p, ")");
    unit.span = span_since(p, first);
    return unit;
}

Fragment parse_fragment(Parser *p, const Pattern *pattern, Text name) {
    Fragment fragment = {name};
    do
        PUSH(p->arena, fragment.units, parse_unit(p, pattern));
    while (accept_words(p, ","));
    return fragment;
}
