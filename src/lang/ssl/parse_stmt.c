// Parses SSL's statements, and finds its footing again after a mistake. What a
// broken statement declares is kept, so that no later use of it is an error.
#include "lang/ssl/parser.h"

static SslStmt *parse_statement(SslParser *p);

static void skip_statement(SslParser *p) {
    while (!ssl_is_landmark(p->at) && p->at++->kind != SSL_SEMICOLON) {
        if (p->at[-1].kind != SSL_ASSIGN || p->at->kind != SSL_OPEN_BRACE)
            continue;
        do // a list of values is no block
            p->at++;
        while (!ssl_is_landmark(p->at));
        p->at += p->at->kind == SSL_CLOSE_BRACE;
    }
}

static void end_statement(SslParser *p, SslStmt *statement) {
    ssl_close_head(p, statement);
    if (ssl_accept(p, SSL_SEMICOLON))
        return;
    ssl_report_expecting(p, "`;`");
    // A `;` that is only missing at the end of a line spoils nothing.
    if (p->has_failed || !p->at->starts_line) {
        statement->value = NULL;
        statement->is_broken = true;
        skip_statement(p);
    }
    p->has_failed = false;
}

// The statements up to the `}` that matches the `{` just taken.
static SslStmt *parse_block(SslParser *p) {
    const SslToken *opening = p->at - 1;
    SslStmt *block = ssl_new_statement(p, SSL_DO_BLOCK, opening), **link = &block->body;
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

// Ends the head of `owner`, which may have failed, and takes its statement as a block.
static SslStmt *parse_body(SslParser *p, SslStmt *owner) {
    if (owner)
        ssl_close_head(p, owner);
    if (p->has_failed) {
        while (!ssl_is_landmark(p->at))
            p->at++;
        p->has_failed = false;
        return ssl_accept(p, SSL_OPEN_BRACE) ? parse_block(p) : NULL;
    }
    if (ssl_accept(p, SSL_OPEN_BRACE))
        return parse_block(p);
    bool is_absent = p->at->kind == SSL_END || p->at->kind == SSL_CLOSE_BRACE;
    bool needs_braces = owner && (owner->kind == SSL_DO_DEFINE || owner->kind == SSL_DO_SWITCH);
    if (needs_braces || is_absent)
        ssl_report_expecting(p, needs_braces ? "a body in `{ }`" : "a statement");
    if (needs_braces && p->spare_closers > 0) { // so only the `{` is missing
        p->spare_closers--;
        return parse_block(p);
    }
    SslStmt *block = ssl_new_statement(p, SSL_DO_BLOCK, p->at);
    block->body = is_absent ? NULL : parse_statement(p);
    return block;
}

static SslStmt *parse_function(SslParser *p, const SslToken *first);

static SslStmt *parse_declarations(SslParser *p, SslTokenKind type) {
    const SslToken *first = p->at - 1;
    if (p->at->kind == SSL_NAME && p->at[1].kind == SSL_OPEN_PAREN && !p->function) {
        diag_error(p->diags, first->span, "a function starts with `func`, and has no type");
        return parse_function(p, first);
    }
    SslStmt *declarations = ssl_parse_variables(p, type), *last = declarations;
    while (last->next)
        last = last->next;
    end_statement(p, last);
    return declarations;
}

// An assignment or an expression.
static SslStmt *parse_step(SslParser *p) {
    SslStmt *step = ssl_new_statement(p, SSL_DO_EVALUATE, p->at);
    step->value = ssl_parse_expression(p);
    if (step->value && (ssl_accept(p, SSL_ASSIGN) || ssl_accept(p, SSL_UPDATE))) {
        step->kind = SSL_DO_ASSIGN;
        step->name = p->at - 1;
        step->target = step->value;
        step->value = ssl_parse_expression(p);
    }
    if (!p->has_failed && p->at->kind == SSL_ASSIGN) {
        diag_error(p->diags, p->at->span,
                   "an assignment is not a value; write a statement for each variable");
        p->has_failed = true;
    }
    ssl_close_head(p, step);
    return step;
}

static SslStmt *parse_steps(SslParser *p) {
    SslStmt *first = parse_step(p);
    for (SslStmt *last = first; ssl_accept(p, SSL_COMMA);)
        last = last->next = parse_step(p);
    return first;
}

static const SslExpr *parse_condition(SslParser *p) {
    ssl_expect(p, SSL_OPEN_PAREN);
    const SslExpr *condition = ssl_parse_expression(p);
    return ssl_expect(p, SSL_CLOSE_PAREN) ? condition : NULL;
}

static SslStmt *parse_if(SslParser *p, const SslToken *first) {
    SslStmt *head = ssl_new_statement(p, SSL_DO_IF, first);
    for (SslStmt *arm = head;; arm = arm->otherwise) {
        arm->value = parse_condition(p);
        arm->body = parse_body(p, arm);
        if (!ssl_accept(p, SSL_ELSE))
            return head;
        if (!ssl_accept(p, SSL_IF)) {
            arm->otherwise = parse_body(p, NULL);
            return head;
        }
        arm->otherwise = ssl_new_statement(p, SSL_DO_IF, p->at - 1);
    }
}

// A `while` or a `switch`.
static SslStmt *parse_headed(SslParser *p, SslStmtKind kind, const SslToken *first) {
    SslStmt *statement = ssl_new_statement(p, kind, first);
    statement->value = parse_condition(p);
    statement->body = parse_body(p, statement);
    return statement;
}

static SslStmt *parse_do(SslParser *p, const SslToken *first) {
    SslStmt *loop = ssl_new_statement(p, SSL_DO_REPEAT, first);
    loop->body = parse_body(p, loop);
    loop->span = p->at->span;
    ssl_expect(p, SSL_WHILE);
    loop->value = parse_condition(p);
    end_statement(p, loop);
    return loop;
}

static SslStmt *parse_label(SslParser *p, SslStmtKind kind, const SslToken *first) {
    SslStmt *label = ssl_new_statement(p, kind, first);
    label->value = kind == SSL_DO_CASE ? ssl_parse_expression(p) : NULL;
    if (!ssl_expect(p, SSL_COLON))
        end_statement(p, label);
    return label;
}

static SslStmt *parse_for(SslParser *p, const SslToken *first) {
    SslStmt *loop = ssl_new_statement(p, SSL_DO_LOOP, first);
    if (ssl_expect(p, SSL_OPEN_PAREN) && p->at->kind != SSL_SEMICOLON)
        loop->start = ssl_is_type(p->at->kind) || ssl_is_type_name(p->at)
                          ? ssl_parse_variables(p, ssl_take_keyword(p))
                          : parse_steps(p);
    if (ssl_expect(p, SSL_SEMICOLON) && p->at->kind != SSL_SEMICOLON)
        loop->value = ssl_parse_expression(p);
    if (ssl_expect(p, SSL_SEMICOLON) && p->at->kind != SSL_CLOSE_PAREN)
        loop->step = parse_steps(p);
    ssl_expect(p, SSL_CLOSE_PAREN);
    loop->body = parse_body(p, loop);
    return loop;
}

static SslStmt *parse_function(SslParser *p, const SslToken *first) {
    SslStmt *function = ssl_new_statement(p, SSL_DO_DEFINE, first), *outer = p->function;
    if (outer && first->kind != SSL_NAME)
        diag_error(p->diags, first->span, "a function cannot be inside another; move it out");
    p->function = function;
    p->has_open_block = false;
    function->is_interrupt = first->kind == SSL_INTERRUPT;
    function->name = ssl_expect_name(p, "a name for the function");
    function->parameters = ssl_parse_parameters(p);
    function->body = parse_body(p, function);
    p->function = outer;
    if (!outer)
        return function;
    function->body = NULL; // it may use the locals of `outer`
    function->next = p->inner_functions;
    p->inner_functions = function;
    return NULL;
}

static SslStmt *parse_simple(SslParser *p, SslStmtKind kind, const SslToken *first) {
    SslStmt *statement = ssl_new_statement(p, kind, first);
    if (kind == SSL_DO_PRINT || (kind == SSL_DO_RETURN && p->at->kind != SSL_SEMICOLON))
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
    if (!ssl_starts_expression(kind)) {
        if (kind != SSL_INVALID)
            diag_error(p->diags, first->span, "no statement starts with `%.*s`",
                       TEXT_ARGS(first->written));
        // What follows on the line is part of the same mistake.
        for (p->at++; !ssl_is_landmark(p->at) && !p->at->starts_line;)
            p->at++;
        return NULL;
    }
    SslStmt *step = parse_step(p);
    end_statement(p, step);
    return step;
}

static void skip_foreign_statement(SslParser *p) {
    for (int depth = 0; p->at->kind != SSL_END; p->at++) {
        depth += (p->at->kind == SSL_OPEN_BRACE) - (p->at->kind == SSL_CLOSE_BRACE);
        if (depth < 0 || (!depth && p->at->kind == SSL_SEMICOLON))
            return;
    }
}

static SslStmt *parse_by_keyword(SslParser *p) {
    const SslToken *first = p->at;
    SslTokenKind keyword = ssl_take_keyword(p);
    switch (keyword) {
    case SSL_VAR:
    case SSL_INT:
    case SSL_CHAR: return parse_declarations(p, keyword);
    case SSL_INTERRUPT:
        if (!ssl_accept(p, SSL_FUNC))
            ssl_report_expecting(p, "`func`");
        return parse_function(p, first);
    case SSL_FUNC: return parse_function(p, first);
    case SSL_RETURN: return parse_simple(p, SSL_DO_RETURN, first);
    case SSL_PRINT: return parse_simple(p, SSL_DO_PRINT, first);
    case SSL_IF: return parse_if(p, first);
    case SSL_WHILE: return parse_headed(p, SSL_DO_LOOP, first);
    case SSL_DO: return parse_do(p, first);
    case SSL_SWITCH: return parse_headed(p, SSL_DO_SWITCH, first);
    case SSL_CASE: return parse_label(p, SSL_DO_CASE, first);
    case SSL_DEFAULT: return parse_label(p, SSL_DO_DEFAULT, first);
    case SSL_BREAK: return parse_simple(p, SSL_DO_BREAK, first);
    case SSL_CONTINUE: return parse_simple(p, SSL_DO_CONTINUE, first);
    case SSL_FOR: return parse_for(p, first);
    case SSL_ELSE: diag_error(p->diags, first->span, "this `else` follows no `if`"); return NULL;
    case SSL_END: skip_foreign_statement(p); return NULL;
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
    return statement->kind >= SSL_DO_RETURN;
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
        if (statement && statement->kind == SSL_DO_DECLARE && p->spare_closers > 0) {
            statement->value = NULL;
            statement->is_broken = true;
        }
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
