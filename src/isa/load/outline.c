// Nothing is built here, so a mistake in one declaration hides no other.
#include "isa/outline.h"

#include "isa/hosting.h"
#include "isa/load/gather.h"
#include "isa/load/lower.h"

static void add_token(Outline *outline, NameKind kind, const Token *name) {
    outline_add(outline, (KnownName){kind, name->text, name->span,
                                     .doc = token_doc(outline->arena, name - 1)});
}

// The operands of a syntax string: `{n:u8}`.
static void add_operands(Outline *outline, const Token *string) {
    const char *start = string->text.start, *end = start + string->text.length;
    for (const char *at = start; (at = memchr(at, '{', (size_t)(end - at)));) {
        const char *name = ++at;
        while (is_name_char(*at))
            at++;
        Span span = {string->span.offset + (uint32_t)(name - start), (uint32_t)(at - name)};
        if (span.length)
            outline_add(outline, (KnownName){NAME_VARIABLE, text_between(name, at), span});
    }
}

// A function's or device's parameters, from the `(` after its name.
static void add_parameters(Outline *outline, const Token *token, const Token *end) {
    if (!token_is(token, "("))
        return;
    for (token++; token < end && !token_is(token, ")"); token++)
        if (token->kind == TOKEN_NAME && !token_is(token, "ref") &&
            (token_is(token - 1, "(") || token_is(token - 1, ",") || token_is(token - 1, "ref")))
            add_token(outline, NAME_VARIABLE, token);
}

static NameKind kind_of(const Token *keyword) {
    if (token_is(keyword, "func"))
        return NAME_FUNCTION;
    if (token_is(keyword, "const") || token_is(keyword, "table"))
        return NAME_CONSTANT;
    if (token_is(keyword, "operand") || token_is(keyword, "device"))
        return NAME_TYPE;
    const DeclarationKind *kind = find_kind(keyword);
    return token_is(keyword, "alias") || (kind && kind->naming == NAMED_SYMBOLS) ? NAME_REGISTER
                                                                                 : NAME_VARIABLE;
}

// What a declaration names for itself above the cursor, the nearest first.
static void add_locals(Outline *outline, const Token *first, const Token *at, const Token *end) {
    for (const Token *token = at; token > first; token--) {
        const Token *before = token - 1;
        if (token->kind == TOKEN_STRING)
            add_operands(outline, token);
        if (token->kind != TOKEN_NAME)
            continue;
        if (token_is(before, "func") || token_is(before, "device"))
            add_parameters(outline, token + 1, end);
        else if (token_is(before, "let") || token_is(before, "for"))
            add_token(outline, NAME_VARIABLE, token);
    }
}

static void add_members(Outline *outline, const Token *device, const Token *end) {
    for (const Token *token = device + 1; token < end; token++) {
        const DeclarationKind *kind = find_kind(token);
        if (!kind || kind->naming < NAMED_SYMBOL)
            continue;
        for (const Token *name = token + 1; name->kind == TOKEN_NAME; name += 2) {
            add_token(outline, kind_of(token), name);
            if (!token_is(name + 1, ","))
                break;
        }
    }
}

static void add_declarations(Outline *outline, const Loader *loader) {
    EACH (item, loader->declarations) {
        const Declaration *declaration = *item;
        const Token *name = declaration->name;
        if (name && name->kind == TOKEN_NAME && !declaration->is_removed)
            outline_add(outline, (KnownName){kind_of(declaration->keyword), name->text, name->span,
                                             .doc = declaration->doc});
    }
}

static void add_built_ins(Outline *outline) {
    for (size_t i = 0; builtin_name(i); i++)
        outline_add(outline, (KnownName){NAME_FUNCTION, text_of(builtin_name(i))});
    for (const DeclarationKind *kind = declaration_kinds; kind->keyword; kind++)
        outline_add(outline, (KnownName){NAME_KEYWORD, text_of(kind->keyword)});
    for (const char *const *word = file_keywords; *word; word++)
        outline_add(outline, (KnownName){NAME_KEYWORD, text_of(*word)});
    for (const char *const *word = reserved_words; *word; word++)
        outline_add(outline, (KnownName){NAME_KEYWORD, text_of(*word)});
}

static bool find_meaning(Outline *outline, Text name) {
    EACH (known, outline->names)
        if (text_equal(known->name, name)) {
            outline->meant = *known;
            return true;
        }
    return false;
}

// The word may lie within a string, and may be a member: `timer.count`.
static void resolve_word(Outline *outline, const Source *viewed) {
    const char *text = viewed->text.start, *start = outline->cursor, *end = start;
    while (start > text && is_name_char(start[-1]))
        start--;
    while (is_name_char(*end))
        end++;
    if (start == end)
        return;
    outline->word = source_span(viewed, start, end);
    const char *owner = start - (start > text && start[-1] == '.');
    while (owner > text && is_name_char(owner[-1]))
        owner--;
    if (!find_meaning(outline, text_between(owner, end)))
        find_meaning(outline, text_between(start, end));
}

void outline_description(Outline *outline, Diags *diags, const Source *source, const Source *viewed,
                         BundledLookup *find_bundled) {
    Arena *arena = outline->arena;
    Loader loader = {arena, diags, find_bundled, NEW(arena, Machine), NEW(arena, Products), arena};
    loader.hosting = NEW(arena, Hosting);
    gather_declarations(&loader, source);
    Tokens tokens = lex_description(arena, diags, viewed->text, viewed->base);
    const Token *at = tokens.items, *first = at, *end = at;
    while (at->kind != TOKEN_END && at[1].kind != TOKEN_END && at[1].text.start <= outline->cursor)
        at++;
    while (end <= at && end->kind != TOKEN_END)
        end = declaration_end(&loader, first = end);
    add_locals(outline, first, at, end);
    if (token_is(first, "device"))
        add_members(outline, first, end);
    add_declarations(outline, &loader);
    add_built_ins(outline);
    resolve_word(outline, viewed);
}
