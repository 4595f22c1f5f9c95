#include "isa/load/loader.h"

static void refuse_nesting(Parser *p) {
    fail_at(p, p->at[-1].span, "this is nested more than %d deep; split it up with `let` or `func`",
            MAX_NESTING);
}

// Completes a node that began at the token `first`.
static const Node *finish(Parser *p, const Token *first, Node node) {
    node.span = span_since(p, first);
    for (size_t i = 0; i < COUNT(node.parts); i++)
        if (node.parts[i])
            node.height = MAX(node.height, node.parts[i]->height + 1);
    EACH (item, node.list)
        node.height = MAX(node.height, (*item)->height + 1);
    if (node.height > MAX_NESTING)
        refuse_nesting(p);
    return arena_copy(p->loader->scratch, &node, sizeof node);
}

static const Node *nested(Parser *p, const Node *(*parse)(Parser *p)) {
    if (++p->depth > MAX_NESTING)
        refuse_nesting(p);
    const Node *node = p->has_failed ? NEW(p->arena, Node) : parse(p);
    p->depth--;
    return node;
}

// The name just taken; or, if it is that of an attached device, all of `clock.irq`.
static const Token *with_member(Parser *p, const Token *name) {
    if (!token_is(peek(p), ".") || peek_ahead(p, 1)->kind != TOKEN_NAME ||
        !map_get(&p->loader->attachments, name->text))
        return name;
    p->at += 2;
    return CLONE(p->arena, Token, TOKEN_NAME, .span = span_since(p, name),
                 .text = member_name(p->arena, name->text, p->at[-1].text));
}

static const Node *parse_primary(Parser *p) {
    const Token *token = peek(p);
    if (accept_words(p, "(")) {
        const Node *inside = parse_expression(p);
        expect_words(p, ")");
        return inside;
    }
    if (token->kind != TOKEN_NUMBER && token->kind != TOKEN_STRING && token->kind != TOKEN_NAME)
        fail_expecting(p, "a value");
    if (token_ignored_bits(token))
        fail_at(p, token->span, "`?` digits belong only in encodings");
    take_token(p);
    NodeKind kind = token->kind == TOKEN_NUMBER   ? NODE_NUMBER
                    : token->kind == TOKEN_STRING ? NODE_STRING
                                                  : NODE_NAME;
    return finish(p, token,
                  (Node){kind, .token = kind == NODE_NAME ? with_member(p, token) : token});
}

static void parse_arguments(Parser *p, Node *call) {
    call->kind = NODE_CALL;
    if (accept_words(p, ")"))
        return;
    do
        PUSH(p->arena, call->list, parse_expression(p));
    while (accept_words(p, ","));
    expect_words(p, ")");
}

static void parse_subscript(Parser *p, Node *node) {
    node->parts[1] = parse_expression(p);
    node->kind = accept_words(p, ":") ? NODE_SLICE : NODE_SUBSCRIPT;
    if (node->kind == NODE_SLICE)
        node->parts[2] = parse_expression(p);
    expect_words(p, "]");
}

static const Node *parse_postfix(Parser *p) {
    const Token *first = peek(p);
    const Node *value = parse_primary(p);
    while (line_continues(p)) {
        Node node = {NODE_MEMBER, .parts = {value}};
        if (accept_words(p, "("))
            parse_arguments(p, &node);
        else if (accept_words(p, "["))
            parse_subscript(p, &node);
        else if (accept_words(p, "."))
            node.token = expect_name(p, "a name");
        else
            break;
        value = finish(p, first, node);
    }
    return value;
}

static const Node *parse_unary(Parser *p) {
    const Token *mark = peek(p);
    if (!accept_words(p, "-") && !accept_words(p, "~") && !accept_words(p, "!"))
        return parse_postfix(p);
    return finish(p, mark, (Node){NODE_UNARY, .token = mark, .parts = {nested(p, parse_unary)}});
}

static const Node *parse_binary(Parser *p, int least_level) {
    const Token *first = peek(p);
    const Node *left = parse_unary(p);
    for (Binary last = BINARY_NONE, operation; peek(p)->kind == TOKEN_MARK; last = operation) {
        operation = binary_find(peek(p)->text);
        if (binary_info[operation].level < least_level)
            break;
        if (is_comparison(last) && is_comparison(operation))
            fail_at(p, peek(p)->span, "comparisons do not chain; write `a < b && b < c`");
        take_token(p);
        const Node *right = parse_binary(p, binary_info[operation].level + 1);
        left = finish(p, first, (Node){NODE_BINARY, operation, .parts = {left, right}});
    }
    return left;
}

static const Node *parse_conditional(Parser *p) {
    const Token *first = peek(p);
    const Node *test = parse_binary(p, 1);
    if (!accept_words(p, "?"))
        return test;
    const Node *yes = parse_expression(p);
    expect_words(p, ":");
    return finish(p, first, (Node){NODE_CONDITIONAL, .parts = {test, yes, parse_expression(p)}});
}

const Node *parse_expression(Parser *p) {
    return nested(p, parse_conditional);
}

static void parse_let(Parser *p, Node *node) {
    node->token = expect_name(p, "the variable's name");
    if (accept_words(p, ":"))
        node->parts[1] = parse_primary(p);
    expect_words(p, "=");
    node->parts[0] = parse_expression(p);
}

static const Node *parse_statement(Parser *p);

static void parse_if(Parser *p, Node *node) {
    node->parts[0] = parse_expression(p);
    if (token_is(peek(p), "="))
        fail_at(p, peek(p)->span, "write `==` to compare");
    node->parts[1] = parse_block(p);
    if (accept_words(p, "else"))
        node->parts[2] = token_is(peek(p), "if") ? nested(p, parse_statement) : parse_block(p);
}

static void parse_for(Parser *p, Node *node) {
    node->token = expect_name(p, "the counter's name");
    expect_words(p, "in");
    node->parts[0] = parse_expression(p);
    expect_words(p, "..");
    node->parts[1] = parse_expression(p);
    node->parts[2] = parse_block(p);
}

static void parse_repeat(Parser *p, Node *node) {
    node->parts[0] = parse_expression(p);
    node->parts[1] = parse_block(p);
}

static void parse_return(Parser *p, Node *node) {
    if (line_continues(p))
        node->parts[0] = parse_expression(p);
}

static void parse_halt(Parser *p, Node *node) {
    if (line_continues(p) && expect_words(p, "(")) {
        node->parts[0] = parse_expression(p);
        expect_words(p, ")");
    }
}

static void parse_fault(Parser *p, Node *node) {
    node->token = expect_name(p, "the fault's name");
    if (line_continues(p) && peek(p)->kind == TOKEN_STRING)
        node->parts[0] = parse_primary(p);
    if (node->parts[0] && accept_words(p, ","))
        node->parts[1] = parse_expression(p);
}

static void parse_wait(Parser *p, Node *node) {
    node->parts[0] = parse_expression(p);
}

static void parse_delayed(Parser *p, Node *node) {
    node->parts[0] = parse_expression(p);
    expect_words(p, "=");
    node->parts[1] = parse_expression(p);
}

static const Node *parse_assignment_or_call(Parser *p) {
    const Token *first = peek(p);
    const Node *target = parse_expression(p);
    Text mark = peek(p)->text;
    if (peek(p)->kind != TOKEN_MARK || mark.start[mark.length - 1] != '=') {
        if (target->kind != NODE_CALL)
            fail_at(p, target->span, "this does nothing; expected an assignment or a call");
        return target;
    }
    take_token(p);
    Binary operation = binary_find((Text){mark.start, mark.length - 1});
    return finish(p, first, (Node){NODE_ASSIGN, operation, .parts = {target, parse_expression(p)}});
}

static const Node *parse_statement(Parser *p) {
    static const struct {
        const char *keyword;
        NodeKind kind;
        void (*parse)(Parser *p, Node *node);
    } statements[] = {
        {"let", NODE_LET, parse_let},
        {"if", NODE_IF, parse_if},
        {"for", NODE_FOR, parse_for},
        {"repeat", NODE_REPEAT, parse_repeat},
        {"return", NODE_RETURN, parse_return},
        {"halt", NODE_HALT, parse_halt},
        {"fault", NODE_FAULT, parse_fault},
        {"delayed", NODE_DELAYED, parse_delayed},
        {"wait until", NODE_WAIT, parse_wait},
        {"skip", NODE_SKIP, NULL},
        {"done", NODE_DONE, NULL},
    };
    const Token *first = peek(p);
    for (size_t i = 0; i < COUNT(statements); i++)
        if (accept_words(p, statements[i].keyword)) {
            Node node = {statements[i].kind};
            if (statements[i].parse)
                statements[i].parse(p, &node);
            return finish(p, first, node);
        }
    if (token_is(first, "while") && peek_ahead(p, 1)->kind != TOKEN_MARK)
        fail_at(p, first->span,
                "an instruction must end, so there is no `while`; use `repeat`, "
                "or assign `here` to the program counter to run it again");
    return parse_assignment_or_call(p);
}

static void add_statement(Parser *p, void *list) {
    PUSH(p->arena, *(Nodes *)list, nested(p, parse_statement));
}

const Node *parse_block(Parser *p) {
    const Token *first = peek(p);
    Node block = {NODE_BLOCK};
    parse_lines(p, add_statement, &block.list);
    return finish(p, first, block);
}

const Node *parse_body(Parser *p) {
    if (accept_words(p, "=>"))
        return parse_expression(p);
    return token_is(peek(p), "{") ? parse_block(p) : NULL;
}
