// The names of a description, and the declarations that only give a name a value.
#include "isa/load/lower.h"

enum { MAX_TABLE_VALUES = 1 << 20 };

const char *const reserved_words[] = {"here", "next",   "cycles", "let",  "if",    "else",
                                      "for",  "repeat", "return", "halt", "fault", "delayed",
                                      "skip", "done",   "when",   "ref",  "_",     NULL};

// Registers are often called `s1` or `i0`, and only a call would take those for types.
static bool is_reserved(const Declaration *declaration, const char *name) {
    for (const char *const *word = reserved_words; *word; word++)
        if (strcmp(name, *word) == 0)
            return true;
    return parse_integer_type(text_of(name), &(IntegerType){0}) &&
           declaration->kind->build != build_register && declaration->kind->build != build_alias;
}

Symbol *add_symbol(Loader *loader, Declaration *declaration, const char *name, Span at) {
    Symbol *symbol = CLONE(loader->arena, Symbol, .name = name, .declaration = declaration);
    const Symbol *earlier = map_get(&loader->symbols, text_of(name));
    if (earlier) {
        diag_error(loader->diags, at, "`%s` is declared twice%s", name,
                   earlier->declaration->is_inherited ? "; start with `replace` to change it" : "");
        diag_note(loader->diags, earlier->declaration->name->span, "the other one is here");
        return NULL;
    }
    if (declaration->name->span.offset == at.offset && is_reserved(declaration, name))
        diag_error(loader->diags, at, "`%s` is a word of the language; choose another name", name);
    map_put(loader->arena, &loader->symbols, text_of(name), symbol);
    return symbol;
}

void declare_symbols(Loader *loader) {
    EACH (item, loader->declarations) {
        Declaration *declaration = *item;
        if (declaration->kind->naming < NAMED_SYMBOL || declaration->is_removed)
            continue;
        const Token *name = declaration->name;
        if (!add_symbol(loader, declaration, text_copy(loader->arena, name->text), name->span))
            declaration->is_removed = true;
    }
}

Symbol *symbol_of(Loader *loader, const Declaration *declaration) {
    return map_get(&loader->symbols, declaration->name->text);
}

Text member_name(Arena *arena, Text owner, Text name) {
    return text_of(arena_printf(arena, "%.*s.%.*s", TEXT_ARGS(owner), TEXT_ARGS(name)));
}

Symbol *lookup_symbol(Loader *loader, const Token *name) {
    const Map *symbols = &loader->symbols;
    Symbol *member =
        name->owner ? map_get(symbols, member_name(loader->scratch, name->owner->text, name->text))
                    : NULL;
    return member ? member : map_get(symbols, name->text);
}

void build_declaration(Loader *loader, Declaration *declaration) {
    if (declaration->progress != UNBUILT)
        return;
    Parser p = {loader,           loader->arena,
                loader->diags,    declaration->keyword + 1,
                declaration->end, .is_inherited = declaration->is_inherited};
    size_t earlier_errors = loader->diags->errors;
    declaration->progress = BUILDING;
    if (++loader->build_depth > MAX_NESTING / 4)
        fail_at(
            &p, declaration->keyword->span,
            "more than %d declarations wait on each other here; put each below those that it uses",
            MAX_NESTING / 4);
    else
        declaration->kind->build(&p, declaration);
    loader->build_depth--;
    if (!at_end(&p))
        fail_expecting(&p, "the end of the declaration");
    if (declaration->keyword->owner && !loader->build_depth &&
        loader->diags->errors > earlier_errors)
        diag_note(loader->diags, declaration->keyword->owner->span, "the device is attached here");
    declaration->progress = p.has_failed ? BROKEN : BUILT;
}

Symbol *find_symbol(Loader *loader, const Token *name, const char *what, Suggestion *suggestion) {
    Symbol *symbol = lookup_symbol(loader, name);
    if (!symbol) {
        if (loader->has_lost_declarations)
            return NULL;
        Suggestion closest = suggestion ? *suggestion : (Suggestion){.wrong = name->text};
        if (!diags_are_full(loader->diags))
            map_suggest(&loader->symbols, &closest);
        diag_error(loader->diags, name->span, "unknown %s `%.*s`%s", what, TEXT_ARGS(name->text),
                   suggestion_hint(loader->arena, &closest));
        return NULL;
    }
    symbol->declaration->is_used = true;
    build_declaration(loader, symbol->declaration);
    if (symbol->declaration->progress == BUILDING && symbol->kind == SYMBOL_UNBUILT)
        diag_error(loader->diags, name->span, "`%s` is defined in terms of itself", symbol->name);
    return symbol->declaration->progress == BROKEN || symbol->kind == SYMBOL_UNBUILT ? NULL
                                                                                     : symbol;
}

Symbol *expect_symbol(Parser *p, SymbolKind kind, const char *what) {
    const Token *name = expect_name(p, arena_printf(p->arena, "a %s", what));
    Symbol *symbol = p->has_failed ? NULL : find_symbol(p->loader, name, what, NULL);
    if (symbol && symbol->kind != kind && !(kind == SYMBOL_REGISTER && symbol->reg))
        fail_at(p, name->span, "`%s` is not a %s", symbol->name, what);
    p->has_failed |= !symbol;
    return p->has_failed ? NULL : symbol;
}

const Register *expect_register(Parser *p) {
    const Symbol *symbol = expect_symbol(p, SYMBOL_REGISTER, "register");
    return symbol ? symbol->reg : NULL;
}

Wide expect_constant(Parser *p, const char *what, Wide min, Wide max) {
    const Node *node = parse_expression(p);
    Wide value = min;
    if (p->has_failed || !evaluate_constant(p->loader, node, &value))
        p->has_failed = true;
    else if (value < min || value > max)
        fail_at(p, node->span, "%s must be %s..%s, not %s", what, wide_decimal(p->arena, min),
                wide_decimal(p->arena, max), wide_decimal(p->arena, value));
    return p->has_failed ? min : value;
}

uint64_t expect_bits(Parser *p, const char *what, int bits) {
    Wide value = expect_constant(p, what, -((Wide)1 << (bits - 1)), bit_mask(bits));
    return (uint64_t)value & bit_mask(bits);
}

int expect_width(Parser *p) {
    expect_words(p, ":");
    const Token *first = peek(p);
    IntegerType type;
    if (parse_integer_type(first->text, &type))
        fail_at(p, first->span, "state has a width, but no sign; write `%d`", type.bits);
    int bits = (int)expect_constant(p, "the width", 1, IR_MAX_BITS);
    if (token_is(peek(p), "bits") || token_is(peek(p), "bit"))
        fail_at(p, peek(p)->span, "a width is in bits already; write just `%d`", bits);
    return bits;
}

void build_const(Parser *p, Declaration *declaration) {
    take_token(p);
    expect_words(p, "=");
    Wide value = expect_constant(p, "a constant", INT64_MIN, UINT64_MAX);
    Symbol *symbol = symbol_of(p->loader, declaration);
    symbol->kind = SYMBOL_CONST;
    symbol->number = value;
}

void build_table(Parser *p, Declaration *declaration) {
    Symbol *symbol = symbol_of(p->loader, declaration);
    take_token(p);
    int bits = expect_width(p);
    expect_words(p, "=");
    VEC(uint64_t) values = {0};
    do {
        if (peek(p)->kind != TOKEN_STRING) {
            PUSH(p->arena, values, expect_bits(p, "a value", bits));
            continue;
        }
        const Token *string = take_token(p);
        Text bytes = string_value(p->arena, string);
        for (size_t i = 0; i < bytes.length; i++)
            PUSH(p->arena, values, (unsigned char)bytes.start[i]);
        if (bits < 8 || !bytes.length)
            fail_at(p, string->span, "a string needs a table of at least 8 bits, and a character");
    } while (accept_words(p, ","));
    if (values.count > MAX_TABLE_VALUES)
        fail_at(p, declaration->name->span, "a table has at most %d values", MAX_TABLE_VALUES);
    symbol->kind = SYMBOL_ARRAY;
    symbol->array =
        CLONE(p->arena, IrArray, .name = symbol->name, .kind = IR_TABLE, .bits = bits,
              .count = values.count, .values = values.items, .span = declaration->name->span);
}

Parameters parse_parameters(Parser *p) {
    Parameters parameters = {0};
    if (!expect_words(p, "(") || accept_words(p, ")"))
        return parameters;
    do {
        Parameter parameter = {.is_reference = accept_words(p, "ref")};
        const Token *name = expect_name(p, "a parameter's name");
        parameter.name = name->text;
        EACH (earlier, parameters)
            if (text_equal(earlier->name, name->text))
                fail_at(p, name->span, "`%.*s` is named twice", TEXT_ARGS(name->text));
        if (!parameter.is_reference && accept_words(p, ":"))
            parameter.type = parse_expression(p);
        PUSH(p->arena, parameters, parameter);
    } while (accept_words(p, ","));
    expect_words(p, ")");
    return parameters;
}

void build_function(Parser *p, Declaration *declaration) {
    Function *function = NEW(p->arena, Function);
    take_token(p);
    function->parameters = parse_parameters(p);
    function->body = parse_body(p);
    if (!function->body)
        fail_expecting(p, "`=>` or `{`");
    Symbol *symbol = symbol_of(p->loader, declaration);
    symbol->kind = SYMBOL_FUNCTION;
    symbol->function = function;
}
