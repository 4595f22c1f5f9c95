// Parses SSL's statements, and finds its footing again after a mistake. What a
// broken statement declares is kept, so that no later use of it is an error.
#include "lang/ssl/parser.h"

static SslStmt *parse_statement(SslParser *p);

static SslStmt *new_statement(SslParser *p, SslStmtKind kind, const SslToken *first) {
    return CLONE(p->arena, SslStmt, kind, .span = first->span);
}

static void close_head(SslParser *p, SslStmt *statement) {
    statement->span = span_join(statement->span, p->at[-1].span);
    statement->is_broken = p->has_failed;
}

static bool is_keyword(SslTokenKind kind) {
    return kind >= SSL_FIRST_KEYWORD && kind < SSL_FIRST_MARK;
}

static bool is_landmark(const SslToken *token) {
    return token->kind == SSL_END || token->kind == SSL_OPEN_BRACE ||
           token->kind == SSL_CLOSE_BRACE || (is_keyword(token->kind) && token->starts_line);
}

static void skip_statement(SslParser *p) {
    while (!is_landmark(p->at) && p->at++->kind != SSL_SEMICOLON) {
        if (p->at[-1].kind != SSL_ASSIGN || p->at->kind != SSL_OPEN_BRACE)
            continue;
        do // a list of values, as in C, is no block
            p->at++;
        while (!is_landmark(p->at));
        p->at += p->at->kind == SSL_CLOSE_BRACE;
    }
}

static void end_statement(SslParser *p, SslStmt *statement) {
    close_head(p, statement);
    if (ssl_accept(p, SSL_SEMICOLON))
        return;
    ssl_report_expecting(p, "`;`");
    // A `;` that is only missing at the end of a line spoils nothing.
    if (p->has_failed || !p->at->starts_line) {
        statement->value = NULL;
        skip_statement(p);
    }
    p->has_failed = false;
}

static const SslToken *expect_name(SslParser *p, const char *what) {
    if (ssl_accept(p, SSL_NAME))
        return p->at - 1;
    ssl_fail_expecting(p, what);
    return NULL;
}

// The statements up to the `}` that matches the `{` just taken.
static SslStmt *parse_block(SslParser *p) {
    const SslToken *opening = p->at - 1;
    SslStmt *block = new_statement(p, SSL_DO_BLOCK, opening), **link = &block->body;
    while (!ssl_accept(p, SSL_CLOSE_BRACE)) {
        if (p->at->kind == SSL_END || (p->at->kind == SSL_FUNC && p->spare_closers < 0)) {
            if (!p->has_open_block && !p->has_given_up)
                diag_error(p->diags, opening->span, "this `{` is not closed before %s",
                           p->at->kind == SSL_END ? "the end of the file" : "the next function");
            p->has_open_block = true;
            break;
        }
        for (*link = parse_statement(p); *link;)
            link = &(*link)->next;
    }
    return block;
}

// Ends the head of `owner`, which may have failed, and takes its block.
static SslStmt *parse_body(SslParser *p, SslStmt *owner) {
    if (owner)
        close_head(p, owner);
    if (p->has_failed) {
        while (!is_landmark(p->at))
            p->at++;
        p->has_failed = false;
        return ssl_accept(p, SSL_OPEN_BRACE) ? parse_block(p) : NULL;
    }
    if (ssl_accept(p, SSL_OPEN_BRACE))
        return parse_block(p);
    ssl_report_expecting(p, "a body in `{ }`");
    if (p->spare_closers > 0) { // so only the `{` is missing
        p->spare_closers--;
        return parse_block(p);
    }
    bool is_absent = p->at->kind == SSL_END || p->at->kind == SSL_CLOSE_BRACE;
    return is_absent ? NULL : parse_statement(p);
}

static SslStmt *parse_declaration(SslParser *p, const SslToken *first) {
    SslStmt *declaration = new_statement(p, SSL_DO_DECLARE, first);
    declaration->name = expect_name(p, "a name for the variable");
    if (ssl_accept(p, SSL_ASSIGN)) {
        declaration->value = ssl_parse_expression(p);
    } else if (ssl_accept(p, SSL_OPEN_BRACKET)) {
        declaration->kind = SSL_DO_DECLARE_ARRAY;
        if (ssl_accept(p, SSL_NUMBER))
            declaration->value = CLONE(p->arena, SslExpr, SSL_LITERAL, .token = p->at - 1);
        else
            ssl_fail_expecting(p, "the number of elements");
        ssl_expect(p, SSL_CLOSE_BRACKET);
    }
    return declaration;
}

static SslStmt *parse_declarations(SslParser *p, const SslToken *first) {
    SslStmt *declaration = parse_declaration(p, first), *last = declaration;
    if (!p->has_failed && p->at->kind == SSL_COMMA)
        diag_error(p->diags, p->at->span, "each variable needs a `var` of its own");
    while (ssl_accept(p, SSL_COMMA))
        last = last->next = parse_declaration(p, p->at);
    end_statement(p, last);
    return declaration;
}

// An assignment or an expression.
static SslStmt *parse_step(SslParser *p) {
    const SslToken *first = p->at;
    SslStmt *step = new_statement(p, SSL_DO_EVALUATE, first);
    const SslExpr *e = step->value = ssl_parse_expression(p);
    if (e && ssl_accept(p, SSL_ASSIGN)) {
        step->value = ssl_parse_expression(p);
        if (e->token == first && (e->kind == SSL_VARIABLE || e->kind == SSL_ELEMENT)) {
            step->kind = SSL_DO_ASSIGN;
            step->target = e;
        } else {
            diag_error(p->diags, first->span,
                       "only a variable or an array element can be assigned");
        }
    }
    close_head(p, step);
    return step;
}

static const SslExpr *parse_condition(SslParser *p) {
    ssl_expect(p, SSL_OPEN_PAREN);
    const SslExpr *condition = ssl_parse_expression(p);
    return ssl_expect(p, SSL_CLOSE_PAREN) ? condition : NULL;
}

static SslStmt *parse_if(SslParser *p, const SslToken *first) {
    SslStmt *head = new_statement(p, SSL_DO_IF, first);
    for (SslStmt *arm = head;; arm = arm->otherwise) {
        arm->value = parse_condition(p);
        arm->body = parse_body(p, arm);
        if (!ssl_accept(p, SSL_ELSE))
            return head;
        if (!ssl_accept(p, SSL_IF)) {
            arm->otherwise = parse_body(p, NULL);
            return head;
        }
        arm->otherwise = new_statement(p, SSL_DO_IF, p->at - 1);
    }
}

static SslStmt *parse_while(SslParser *p, const SslToken *first) {
    SslStmt *loop = new_statement(p, SSL_DO_LOOP, first);
    loop->value = parse_condition(p);
    loop->body = parse_body(p, loop);
    return loop;
}

// Whether a name stands where `var` or `func` belongs, as `int` does in C.
static bool is_type_name(const SslToken *token) {
    return token->kind == SSL_NAME && token[1].kind == SSL_NAME && !token[1].starts_line;
}

// Whether `( ... ) {` starts here, which no call does.
static bool heads_block(const SslToken *token) {
    if (token->kind != SSL_OPEN_PAREN)
        return false;
    for (int depth = 0, semicolons = 0; !is_landmark(token) && semicolons <= 2; token++) {
        semicolons += token->kind == SSL_SEMICOLON; // the head of a `for` has two
        depth += (token->kind == SSL_OPEN_PAREN) - (token->kind == SSL_CLOSE_PAREN);
        if (!depth)
            return token[1].kind == SSL_OPEN_BRACE;
    }
    return false;
}

// Takes the keyword that starts a statement, or a word that must have been meant as one.
static SslTokenKind take_keyword(SslParser *p) {
    const SslToken *word = p->at;
    if (is_keyword(word->kind))
        return p->at++->kind;
    if (word->kind != SSL_NAME ||
        !(is_type_name(word) || word[1].kind == SSL_NUMBER || heads_block(word + 1)))
        return SSL_INVALID;
    Suggestion suggestion = {.wrong = word->text};
    for (int kind = SSL_FIRST_KEYWORD; kind < SSL_ELSE; kind++)
        suggestion_offer(&suggestion, text_of(ssl_spellings[kind]));
    SslTokenKind meant = SSL_INVALID;
    for (int kind = SSL_FIRST_KEYWORD; kind < SSL_ELSE; kind++)
        if (suggestion.best.start == ssl_spellings[kind] && !text_is(word->text, "int"))
            meant = (SslTokenKind)kind;
    if (meant == SSL_INVALID && is_type_name(word))
        meant = word[2].kind == SSL_OPEN_PAREN && !p->function ? SSL_FUNC : SSL_VAR;
    if (meant != SSL_INVALID)
        diag_error(p->diags, p->at++->span, "no statement starts with `%.*s`; did you mean `%s`?",
                   TEXT_ARGS(ssl_written(p->diags, word)), ssl_spellings[meant]);
    return meant;
}

static SslStmt *parse_for(SslParser *p, const SslToken *first) {
    SslStmt *loop = new_statement(p, SSL_DO_LOOP, first);
    if (ssl_expect(p, SSL_OPEN_PAREN) && p->at->kind != SSL_SEMICOLON) {
        const SslToken *start = p->at;
        bool declares = (start->kind == SSL_VAR || is_type_name(start)) && take_keyword(p);
        loop->start = declares ? parse_declaration(p, start) : parse_step(p);
        close_head(p, loop->start);
    }
    if (ssl_expect(p, SSL_SEMICOLON) && p->at->kind != SSL_SEMICOLON)
        loop->value = ssl_parse_expression(p);
    if (ssl_expect(p, SSL_SEMICOLON) && p->at->kind != SSL_CLOSE_PAREN)
        loop->step = parse_step(p);
    ssl_expect(p, SSL_CLOSE_PAREN);
    loop->body = parse_body(p, loop);
    return loop;
}

static void parse_parameters(SslParser *p, SslStmt **link) {
    if (!ssl_expect(p, SSL_OPEN_PAREN) || ssl_accept(p, SSL_CLOSE_PAREN))
        return;
    do {
        if (is_type_name(p->at) || p->at->kind == SSL_VAR)
            diag_error(p->diags, p->at++->span,
                       "a parameter is just a name, with nothing before it");
        *link = new_statement(p, SSL_DO_DECLARE, p->at);
        (*link)->name = expect_name(p, "a name for the parameter");
        link = &(*link)->next;
    } while (ssl_accept(p, SSL_COMMA));
    if (!ssl_accept(p, SSL_CLOSE_PAREN))
        ssl_fail_expecting(p, "`,` or `)`");
}

static SslStmt *parse_function(SslParser *p, const SslToken *first) {
    SslStmt *function = new_statement(p, SSL_DO_DEFINE, first), *outer = p->function;
    if (outer && first->kind == SSL_FUNC)
        diag_error(p->diags, first->span, "a function cannot be inside another; move it out");
    p->function = function;
    p->has_open_block = false;
    function->name = expect_name(p, "a name for the function");
    parse_parameters(p, &function->parameters);
    function->body = parse_body(p, function);
    p->function = outer;
    if (!outer)
        return function;
    function->body = NULL; // it may use the locals of `outer`
    function->next = p->inner_functions;
    p->inner_functions = function;
    return NULL;
}

static SslStmt *parse_valued(SslParser *p, SslStmtKind kind, const SslToken *first) {
    SslStmt *statement = new_statement(p, kind, first);
    if (kind == SSL_DO_PRINT || p->at->kind != SSL_SEMICOLON)
        statement->value = ssl_parse_expression(p);
    if (kind == SSL_DO_RETURN && statement->value && p->function)
        p->function->returns_value = true;
    end_statement(p, statement);
    return statement;
}

static SslStmt *parse_plain(SslParser *p) {
    const SslToken *first = p->at;
    if (ssl_accept(p, SSL_SEMICOLON))
        return NULL;
    if (ssl_accept(p, SSL_OPEN_BRACE))
        return parse_block(p);
    SslTokenKind kind = first->kind;
    if (kind != SSL_NAME && kind != SSL_NUMBER && kind != SSL_OPEN_PAREN && kind != SSL_MINUS &&
        kind != SSL_NOT) {
        if (kind != SSL_INVALID)
            diag_error(p->diags, first->span, "no statement starts with `%s`", ssl_spellings[kind]);
        // What follows on the line is part of the same mistake.
        for (p->at++; !is_landmark(p->at) && !p->at->starts_line;)
            p->at++;
        return NULL;
    }
    SslStmt *step = parse_step(p);
    end_statement(p, step);
    return step;
}

static SslStmt *parse_by_keyword(SslParser *p) {
    const SslToken *first = p->at;
    switch (take_keyword(p)) {
    case SSL_VAR: return parse_declarations(p, first);
    case SSL_FUNC: return parse_function(p, first);
    case SSL_RETURN: return parse_valued(p, SSL_DO_RETURN, first);
    case SSL_PRINT: return parse_valued(p, SSL_DO_PRINT, first);
    case SSL_IF: return parse_if(p, first);
    case SSL_WHILE: return parse_while(p, first);
    case SSL_FOR: return parse_for(p, first);
    case SSL_ELSE: diag_error(p->diags, first->span, "this `else` follows no `if`"); return NULL;
    default: return parse_plain(p);
    }
}

// Takes at least one token. Gives a list, which is usually of one.
static SslStmt *parse_statement(SslParser *p) {
    if (!ssl_descend(p))
        return NULL;
    SslStmt *statement = parse_by_keyword(p);
    p->depth--;
    return statement;
}

static bool needs_function(const SslStmt *statement) {
    SslStmtKind kind = statement->kind;
    return kind == SSL_DO_RETURN || kind == SSL_DO_BLOCK || kind == SSL_DO_IF ||
           kind == SSL_DO_LOOP;
}

// Gives a list. With a `}` too many, statements may be the rest of a function, and are dropped.
static SslStmt *parse_top_level(SslParser *p, bool follows_error) {
    if (p->at->kind == SSL_CLOSE_BRACE) {
        diag_error(p->diags, p->at++->span, "this `}` closes nothing");
        p->spare_closers--;
        return NULL;
    }
    SslStmt *statement = parse_statement(p);
    if (!statement || statement->kind <= SSL_DO_DEFINE) {
        if (statement && statement->kind == SSL_DO_DECLARE && p->spare_closers > 0)
            statement->value = NULL;
        return statement;
    }
    if (needs_function(statement) && p->spare_closers <= 0 && !p->has_given_up &&
        !(follows_error && statement->kind == SSL_DO_BLOCK))
        diag_error(p->diags, statement->span,
                   "this statement can only be inside a function; move it into `func main() { }`");
    return needs_function(statement) || p->spare_closers > 0 ? NULL : statement;
}

const SslStmt *ssl_parse(Arena *arena, Diags *diags, const SslToken *tokens) {
    SslParser p = {arena, diags, tokens};
    for (const SslToken *token = tokens; token->kind != SSL_END; token++)
        p.spare_closers += (token->kind == SSL_CLOSE_BRACE) - (token->kind == SSL_OPEN_BRACE);
    SslStmt *first = NULL, **link = &first;
    for (bool follows_error = false; p.at->kind != SSL_END;) {
        size_t earlier_errors = diags->errors;
        for (*link = parse_top_level(&p, follows_error); *link;)
            link = &(*link)->next;
        follows_error = diags->errors > earlier_errors;
    }
    *link = p.inner_functions;
    return p.has_given_up ? NULL : first;
}
