#include "lang/ssl/macros.h"

typedef struct {
    Span span;
    Text definition; // all that follows the name
    bool takes_arguments;
    bool is_read, is_active;
    Map parameters; // to their numbers
    // The text is read at its first use, since one that is never used may be anything.
    SslLexer text;
    SslTokens body;
} Macro;

typedef VEC(SslTokens) Arguments;

static SslToken next_on_line(SslLexer *lexer) {
    if (!ssl_line_ends(lexer))
        return ssl_next_token(lexer);
    return (SslToken){SSL_END, .span = source_span(lexer->source, lexer->at, lexer->at)};
}

static bool read_parameters(SslMacros *m, Macro *macro, SslLexer *lexer) {
    for (lexer->at++;;) {
        SslToken token = next_on_line(lexer);
        size_t count = macro->parameters.count;
        if (token.kind == SSL_NAME && !map_get(&macro->parameters, token.written)) {
            map_put(m->arena, &macro->parameters, token.written, CLONE(m->arena, size_t, count));
            token = next_on_line(lexer);
            if (token.kind == SSL_COMMA)
                continue;
        }
        if (token.kind == SSL_CLOSE_PAREN && (!count || macro->parameters.count > count))
            return true;
        if (token.kind != SSL_INVALID)
            diag_error(m->diags, token.span,
                       "a macro's parameters are different names, as in `(a, b)`");
        return false;
    }
}

bool ssl_define_macro(SslMacros *m, const SslToken *name, SslLexer *lexer) {
    const char *start = lexer->at, *end = start;
    Macro *macro = CLONE(m->arena, Macro, name->span, .takes_arguments = *start == '(');
    if (macro->takes_arguments && !read_parameters(m, macro, lexer))
        return false;
    macro->text = *lexer;
    for (lexer->is_quiet = true; !ssl_line_ends(lexer); end = lexer->at)
        ssl_next_token(lexer);
    macro->definition = text_trim(text_between(start, end));
    const Macro *earlier = map_get(&m->by_name, name->written);
    if (earlier && !text_equal(earlier->definition, macro->definition)) {
        diag_warning(m->diags, name->span,
                     "this changes the macro `%.*s`; for a default, put it under `#ifndef`",
                     TEXT_ARGS(name->written));
        diag_note(m->diags, earlier->span, "it was defined here");
    }
    map_put(m->arena, &m->by_name, name->written, macro);
    return true;
}

bool ssl_may_add(SslMacros *m, size_t count, Span at) {
    m->added_tokens += count;
    if (m->added_tokens > SSL_MAX_ADDED_TOKENS && !m->has_given_up) {
        diag_error(m->diags, at,
                   "macros and repeated files make too much text; the limit is %d tokens",
                   SSL_MAX_ADDED_TOKENS);
        m->has_given_up = true;
    }
    return !m->has_given_up;
}

// Reads from behind the `(` to behind the `)`. NULL if there is none.
static const SslToken *read_arguments(Arena *arena, const SslToken *at, const SslToken *end,
                                      Arguments *arguments) {
    const SslToken *start = at;
    for (int depth = 0; at < end; at++) {
        depth += (at->kind == SSL_OPEN_PAREN) - (at->kind == SSL_CLOSE_PAREN);
        if (depth < 0 || (!depth && at->kind == SSL_COMMA)) {
            PUSH(arena, *arguments, (SslTokens){(SslToken *)start, (size_t)(at - start)});
            start = at + 1;
        }
        if (depth < 0)
            return start;
    }
    return NULL;
}

static SslTokens substitute(SslMacros *m, Macro *macro, const SslToken *use,
                            const Arguments *arguments) {
    for (; !macro->is_read && !ssl_line_ends(&macro->text);)
        PUSH(m->arena, macro->body, ssl_next_token(&macro->text));
    macro->is_read = true;
    SslTokens result = {0};
    EACH (token, macro->body) {
        const size_t *number = map_get(&macro->parameters, token->written);
        SslTokens part = number ? arguments->items[*number] : (SslTokens){token, 1};
        if (!ssl_may_add(m, part.count + 1, use->span))
            break;
        EACH (item, part) {
            SslToken copy = *item;
            copy.span = number ? copy.span : use->span;
            copy.starts_line = use->starts_line && !result.count;
            PUSH(m->arena, result, copy);
        }
    }
    return result;
}

static void replace(SslMacros *m, Macro *macro, const SslToken *use, Arguments *arguments,
                    SslTokens *out) {
    if (m->depth == SSL_MAX_MACRO_DEPTH) {
        diag_error(m->diags, use->span, "macros are nested too deeply; the limit is %d levels",
                   SSL_MAX_MACRO_DEPTH);
        m->has_given_up = true;
        return;
    }
    m->depth++;
    EACH (argument, *arguments) {
        SslTokens expanded = {0};
        ssl_expand(m, argument, &expanded);
        *argument = expanded;
    }
    SslTokens result = substitute(m, macro, use, arguments);
    macro->is_active = true;
    ssl_expand(m, &result, out);
    macro->is_active = false;
    m->depth--;
}

// Replaces the use of a macro with parameters, whose `(` is at `at`. Gives what follows it.
static const SslToken *replace_call(SslMacros *m, Macro *macro, SslToken use, const SslToken *at,
                                    const SslToken *end, SslTokens *out) {
    Arguments arguments = {0};
    const SslToken *rest = read_arguments(m->arena, at + 1, end, &arguments);
    size_t wanted = macro->parameters.count;
    if (rest == at + 2 && !wanted)
        arguments.count = 0;
    if (rest && arguments.count == wanted) {
        if (ssl_may_add(m, (size_t)(rest - at), use.span))
            replace(m, macro, &use, &arguments, out);
        return rest;
    }
    if (rest)
        diag_error(m->diags, use.span, "the macro `%.*s` takes %zu argument%s, not %zu",
                   TEXT_ARGS(use.written), wanted, plural(wanted), arguments.count);
    else
        diag_error(m->diags, at->span, "this `(` is not closed");
    diag_note(m->diags, macro->span, "the macro is defined here");
    m->has_given_up |= !rest;
    use.kind = SSL_INVALID;
    PUSH(m->arena, *out, use);
    return rest ? rest : end;
}

static Macro *macro_named(const SslMacros *m, SslToken *name) {
    Macro *macro = name->kind == SSL_NAME ? map_get(&m->by_name, name->written) : NULL;
    name->is_expanded |= macro && macro->is_active;
    return name->is_expanded ? NULL : macro;
}

void ssl_expand(SslMacros *m, const SslTokens *tokens, SslTokens *out) {
    if (!tokens->count)
        return;
    size_t first = out->count;
    const SslToken *at = tokens->items, *end = at + tokens->count;
    while (at < end && !m->has_given_up) {
        // The name before a `(` may itself have come from a macro.
        bool may_call = at->kind == SSL_OPEN_PAREN && out->count > first;
        Macro *macro = may_call ? macro_named(m, &LAST(*out)) : NULL;
        if (macro && macro->takes_arguments) {
            at = replace_call(m, macro, out->items[--out->count], at, end, out);
            continue;
        }
        SslToken token = *at++;
        macro = macro_named(m, &token);
        if (macro && !macro->takes_arguments)
            replace(m, macro, &token, &(Arguments){0}, out);
        else
            PUSH(m->arena, *out, token);
    }
}
