// The names of an SSL program, for an editor. The parser goes on after errors, so they hide few.
#include "isa/provision.h"
#include "lang/ssl/lower.h"
#include "lang/ssl/preprocess.h"

static void add_declared(Outline *outline, NameKind kind, const SslStmt *declaration) {
    const SslToken *name = declaration->name;
    if (name)
        outline_add(outline, (KnownName){kind, name->written, name->span});
}

// A local lasts to the end of its function, whatever block declares it.
static void add_variables(Outline *outline, const SslStmt *statement) {
    for (; statement; statement = statement->next) {
        if (statement->kind == SSL_DO_DECLARE) {
            add_declared(outline, NAME_VARIABLE, statement);
        } else if (statement->kind != SSL_DO_DEFINE) {
            add_variables(outline, statement->start);
            add_variables(outline, statement->body);
            // A long run of `else if` must not deepen the stack.
            for (const SslStmt *s = statement->otherwise; s; s = s->otherwise)
                add_variables(outline, s->body);
        }
    }
}

// The statement of the top level that starts last before the cursor, in the cursor's file.
static const SslStmt *enclosing(const Outline *outline, const SslStmt *statement) {
    const SslStmt *found = NULL;
    for (; statement; statement = statement->next)
        if (outline_is_at(outline, (Span){statement->span.offset, UINT32_MAX}))
            found = statement;
    return found;
}

static void add_program(Outline *outline, const SslStmt *first) {
    const SslStmt *function = enclosing(outline, first);
    if (function && function->kind == SSL_DO_DEFINE) {
        for (const SslStmt *s = function->parameters; s; s = s->next)
            add_declared(outline, NAME_VARIABLE, s);
        add_variables(outline, function->body);
    }
    add_variables(outline, first);
    for (const SslStmt *s = first; s; s = s->next)
        if (s->kind == SSL_DO_DEFINE)
            add_declared(outline, NAME_FUNCTION, s);
}

// Adds a file's macros, and finds the word at the cursor, as it is before they are expanded.
// True if that word is called.
static bool scan_file(Outline *outline, Diags *diags, const Source *source) {
    SslLexer lexer = {outline->arena, diags, source, source->text.start, .is_quiet = true};
    SslToken before[2] = {{SSL_END}, {SSL_END}};
    bool is_called = false;
    for (SslToken token; (token = ssl_next_token(&lexer)).kind != SSL_END;) {
        if (token.kind == SSL_NAME && outline_is_at(outline, token.span))
            outline->word = token.span;
        if (token.kind == SSL_NAME && before[0].kind == SSL_DIRECTIVE &&
            before[1].kind == SSL_NAME && text_is(before[1].text, "define"))
            outline_add(outline, (KnownName){NAME_MACRO, token.written, token.span});
        is_called |= token.kind == SSL_OPEN_PAREN && before[1].span.offset == outline->word.offset;
        before[0] = before[1];
        before[1] = token;
    }
    return is_called;
}

static void add_built_ins(Outline *outline, const Machine *machine) {
    EACH (item, machine->provisions)
        if (provision_is_number(*item))
            outline_add(outline,
                        (KnownName){NAME_CONSTANT, text_of((*item)->name),
                                    .value = wide_decimal(outline->arena, (*item)->offset)});
    for (size_t i = 0; ssl_built_in_name(i); i++)
        outline_add(outline, (KnownName){NAME_FUNCTION, text_of(ssl_built_in_name(i))});
    for (SslTokenKind kind = SSL_FIRST_KEYWORD; kind < SSL_FIRST_MARK; kind++)
        outline_add(outline, (KnownName){NAME_KEYWORD, text_of(ssl_spellings[kind])});
}

// A function and a variable may share a name. Only macros heed case.
static void resolve_word(Outline *outline, bool is_called) {
    const char *word = text_copy(outline->arena, sources_text(outline->sources, outline->word));
    EACH (known, outline->names) {
        bool is_macro = known->kind == NAME_MACRO;
        if (!(is_macro ? text_is : text_is_any_case)(known->name, word))
            continue;
        bool is_apt = is_macro || is_called == (known->kind == NAME_FUNCTION);
        if (is_apt || !outline->meant.name.start)
            outline->meant = *known;
        if (is_apt)
            return;
    }
}

void ssl_outline(Outline *outline, Diags *diags, const Source *source, const SslOptions *options) {
    size_t first_included = diags->sources->files.count;
    SslTokens tokens = ssl_preprocess(outline->arena, diags, source, options);
    bool is_called = scan_file(outline, diags, source);
    for (size_t i = first_included; i < diags->sources->files.count; i++)
        is_called |= scan_file(outline, diags, diags->sources->files.items[i]);
    if (tokens.count) {
        ssl_settle_revision(diags, &tokens);
        add_program(outline, ssl_parse(outline->arena, diags, tokens.items + 1));
    }
    add_built_ins(outline, options->machine);
    resolve_word(outline, is_called);
}
