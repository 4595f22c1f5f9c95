// Parses expressions, and has the parser's common steps.
#include "jv/front/parser.h"

static bool is_foreign(Text name) {
    static const char *const words[] = {
        "abstract",     "assert",     "catch",     "const",     "enum", "finally",  "goto",
        "implements",   "instanceof", "interface", "native",    "null", "strictfp", "super",
        "synchronized", "throw",      "throws",    "transient", "try",  "volatile"};
    return text_is_among(name, words, COUNT(words));
}

bool jv_is_keyword(Text name) {
    static const char *const words[] = {
        "break",     "case",   "class",  "continue", "default", "do",   "else",    "extends",
        "false",     "final",  "for",    "if",       "import",  "new",  "package", "private",
        "protected", "public", "return", "static",   "switch",  "this", "true",    "while"};
    return text_is_among(name, words, COUNT(words)) || is_foreign(name);
}

void jv_stop(JvParser *p, const char *code, Span at, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (!p->has_failed)
        jv_report_list(p->diags, code, at, format, values);
    va_end(values);
    p->has_failed = true;
    p->at = p->end;
}

static bool changes_a_variable(const JvToken *token) {
    static const char *const marks[] = {
        "=", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", ">>>="};
    return token->kind == JV_MARK && text_is_among(token->text, marks, COUNT(marks));
}

void jv_expected(JvParser *p, const char *what) {
    const JvToken *found = p->at;
    if ((found->kind == JV_NAME && is_foreign(found->text)) || token_says(found, "...") ||
        token_says(found, "@"))
        jv_stop(p, "E2", found->span, "Java's `%.*s` is not part of JavaVerilog",
                TEXT_ARGS(found->text));
    else if (changes_a_variable(found))
        jv_stop(p, "E1", found->span,
                "expected %s; `%.*s` makes a statement, and cannot stand in an expression", what,
                TEXT_ARGS(found->text));
    else if (found->kind == JV_END)
        jv_stop(p, "E1", found->span, "expected %s, but the file ends", what);
    else
        jv_stop(p, "E1", found->span, "expected %s before `%.*s`", what,
                TEXT_ARGS(sources_text(p->diags->sources, found->span)));
}

void jv_expect(JvParser *p, const char *mark) {
    if (accept(p, mark))
        return;
    if (*mark == ';' && !p->has_failed && p->at->line > p->at[-1].line)
        jv_stop(p, "E1", (Span){p->at[-1].span.offset + p->at[-1].span.length},
                "expected `;` here");
    jv_expected(p, arena_printf(p->arena, "`%s`", mark));
}

Text jv_expect_name(JvParser *p, const char *what) {
    if (p->at->kind == JV_NAME && !jv_is_keyword(p->at->text))
        return p->at++->text;
    jv_expected(p, what);
    return text_of("");
}

Node *jv_node(JvParser *p, NodeKind kind) {
    return CLONE(p->arena, Node, kind, p->at->span, p->at->line, .name = p->at->text,
                 .token = p->at);
}

static void take_in(Node *node, const Node *part) {
    node->depth = part ? MAX(node->depth, part->depth + 1) : node->depth;
    node->has_call |= part && part->has_call;
}

Node *jv_finish(JvParser *p, Node *node) {
    node->has_call = node->kind == NODE_CALL;
    for (int i = 0; i < NODE_PARTS; i++)
        take_in(node, node->parts[i]);
    EACH (item, node->items)
        take_in(node, *item);
    if (node->parts[0] && node->parts[0]->span.offset < node->span.offset)
        node->span = node->parts[0]->span;
    if (!p->has_failed)
        node->span = span_join(node->span, p->at[-1].span);
    if (node->depth > JV_MAX_DEPTH)
        jv_stop(p, "E1", node->token->span,
                "this is nested or chained more than %d deep; split it up", JV_MAX_DEPTH);
    return node;
}

Node *jv_nested(JvParser *p, Node *(*parse)(JvParser *p)) {
    if (++p->nesting > JV_MAX_DEPTH)
        jv_stop(p, "E1", p->at->span, "this is nested more than %d deep; split it up",
                JV_MAX_DEPTH);
    Node *node = p->has_failed ? jv_node(p, NODE_BLOCK) : parse(p);
    p->nesting--;
    return node;
}

void jv_parse_brackets(JvParser *p, TypeName *type) {
    enum { MOST_DIMENSIONS = 20 };
    for (; token_says(p->at, "[") && token_says(ahead(p, 1), "]"); p->at += 2)
        type->dimensions++;
    if (type->dimensions > MOST_DIMENSIONS)
        jv_stop(p, "E2", type->span, "an array has at most %d dimensions", MOST_DIMENSIONS);
}

TypeName jv_parse_type(JvParser *p) {
    TypeName type = {.span = p->at->span};
    type.name = jv_expect_name(p, "a type");
    if (accept(p, "<")) {
        if (!text_is(type.name, "Stream") && !text_is(type.name, "Buffer"))
            jv_stop(p, "E2", type.span,
                    "only `Stream` and `Buffer` take a type between `<` and `>`");
        type.element = jv_expect_name(p, "the type of its elements");
        jv_expect(p, ">");
    }
    jv_parse_brackets(p, &type);
    type.span = p->has_failed ? type.span : span_join(type.span, p->at[-1].span);
    return type;
}

static void parse_arguments(JvParser *p, Node *call) {
    jv_expect(p, "(");
    if (accept(p, ")"))
        return;
    do
        PUSH(p->arena, call->items, jv_parse_value(p));
    while (accept(p, ","));
    jv_expect(p, ")");
}

static Node *parse_new(JvParser *p) {
    Node *node = jv_node(p, NODE_NEW);
    p->at++;
    node->type = jv_parse_type(p);
    if (node->type.dimensions)
        jv_stop(p, "E2", node->type.span,
                "give the array's size; a list stands only in the field's declaration");
    for (; accept(p, "["); node->type.dimensions++) {
        if (token_says(p->at, "]"))
            jv_stop(p, "E2", p->at->span, "an array is rectangular, so each dimension has a size");
        PUSH(p->arena, node->items, jv_parse_value(p));
        jv_expect(p, "]");
    }
    if (!node->type.dimensions)
        parse_arguments(p, node);
    return jv_finish(p, node);
}

static Node *parse_primary(JvParser *p) {
    const JvToken *token = p->at;
    if (token_says(token, "new"))
        return parse_new(p);
    if (accept(p, "(")) {
        Node *inner = jv_parse_value(p);
        jv_expect(p, ")");
        return inner;
    }
    Node *node = jv_node(p, token->kind == JV_NAME ? NODE_NAME : NODE_LITERAL);
    if (token->kind == JV_INTEGER && token->bits > 16 && *token->text.start != '0' &&
        token->integer >> (token->bits - 1) && !(p->nesting > 1 && token_says(token - 1, "-")))
        jv_stop(p, "E7", token->span, "this is too large for %s",
                token->bits == 32 ? "an `int`; end it with `L`" : "a `long`");
    else if (token->kind == JV_MARK || token->kind == JV_END)
        jv_expected(p, "a value");
    else if (token->kind != JV_NAME || token_says(token, "this") || token_says(token, "true") ||
             token_says(token, "false"))
        p->at++;
    else if (jv_expect_name(p, "a value").length && token_says(p->at, "(")) {
        node->kind = NODE_CALL;
        parse_arguments(p, node);
    }
    return jv_finish(p, node);
}

static Node *parse_suffix(JvParser *p, Node *subject) {
    Node *node = jv_node(p, NODE_INDEX);
    node->parts[0] = subject;
    if (accept(p, ".")) {
        node->token = p->at;
        node->name = jv_expect_name(p, "a member's name");
        node->kind = token_says(p->at, "(") ? NODE_CALL : NODE_MEMBER;
        if (node->kind == NODE_CALL)
            parse_arguments(p, node);
        return jv_finish(p, node);
    }
    p->at++;
    node->parts[1] = jv_parse_value(p);
    node->name = p->at->text;
    if (accept(p, ":") || accept(p, "+:")) {
        node->kind = NODE_RANGE;
        node->parts[2] = jv_parse_value(p);
    }
    jv_expect(p, "]");
    return jv_finish(p, node);
}

Node *jv_parse_postfix(JvParser *p) {
    Node *node = parse_primary(p);
    while (token_says(p->at, ".") || token_says(p->at, "["))
        node = parse_suffix(p, node);
    return node;
}

static bool is_at_cast(const JvParser *p) {
    const JvToken *name = ahead(p, 1), *after = ahead(p, 3);
    if (!token_says(p->at, "(") || name->kind != JV_NAME || !token_says(ahead(p, 2), ")"))
        return false;
    if (token_says(after, "+") || token_says(after, "-"))
        return p->is_type(p->context, name->text);
    return after->kind == JV_MARK
               ? token_says(after, "(") || token_says(after, "~") || token_says(after, "!")
               : after->kind != JV_END && !jv_is_keyword(name->text) &&
                     !token_says(after, "instanceof");
}

static Node *parse_unary(JvParser *p) {
    bool is_cast = is_at_cast(p);
    if (!is_cast &&
        !(p->at->kind == JV_MARK && p->at->text.length == 1 && strchr("+-~!", *p->at->text.start)))
        return jv_parse_postfix(p);
    Node *node = jv_node(p, is_cast ? NODE_CAST : NODE_UNARY);
    node->type = (TypeName){ahead(p, 1)->text, .span = ahead(p, 1)->span};
    p->at += is_cast ? 3 : 1;
    node->parts[0] = jv_nested(p, parse_unary);
    return jv_finish(p, node);
}

// 0 if it is no binary operator.
static int precedence_of(const JvToken *token) {
    static const char *const levels[][4] = {{"||"},
                                            {"&&"},
                                            {"|"},
                                            {"^"},
                                            {"&"},
                                            {"==", "!="},
                                            {"<", ">", "<=", ">="},
                                            {"<<", ">>", ">>>"},
                                            {"+", "-"},
                                            {"*", "/", "%"}};
    for (size_t level = 0; level < COUNT(levels) && token->kind == JV_MARK; level++)
        for (size_t i = 0; i < COUNT(*levels) && levels[level][i]; i++)
            if (text_is(token->text, levels[level][i]))
                return (int)level + 1;
    return 0;
}

static Node *parse_binary(JvParser *p, int least) {
    Node *left = parse_unary(p);
    for (int level; (level = precedence_of(p->at)) >= least;) {
        Node *node = jv_node(p, NODE_BINARY);
        p->at++;
        node->parts[0] = left;
        node->parts[1] = parse_binary(p, level + 1);
        left = jv_finish(p, node);
    }
    return left;
}

static Node *parse_choice(JvParser *p) {
    Node *test = parse_binary(p, 1),
         *node = token_says(p->at, "?") ? jv_node(p, NODE_CHOICE) : NULL;
    if (!node)
        return test;
    p->at++;
    node->parts[0] = test;
    node->parts[1] = jv_parse_value(p);
    jv_expect(p, ":");
    node->parts[2] = jv_parse_value(p);
    return jv_finish(p, node);
}

Node *jv_parse_value(JvParser *p) {
    return jv_nested(p, parse_choice);
}

Node *jv_parse_expression(Arena *arena, Diags *diags, const Source *source, TypeTest *is_type,
                          void *context) {
    Lexed lexed = {0};
    if (!jv_lex(arena, diags, source, &lexed))
        return NULL;
    JvParser p = {arena, diags, lexed.tokens.items, &LAST(lexed.tokens), is_type, context};
    Node *node = jv_parse_value(&p);
    if (p.at != p.end)
        jv_expected(&p, "the end of the value");
    return p.has_failed ? NULL : node;
}
