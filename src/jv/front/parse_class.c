// Parses statements, members and files.
#include "jv/front/parser.h"

static Node *parse_statement(JvParser *p);

static bool is_at_declaration(const JvParser *p) {
    const JvToken *next = ahead(p, 1);
    if (p->at->kind != JV_NAME || jv_is_keyword(p->at->text))
        return token_says(p->at, "final");
    return (next->kind == JV_NAME && !jv_is_keyword(next->text)) ||
           (token_says(next, "[") && token_says(ahead(p, 2), "]")) ||
           (token_says(next, "<") && token_says(ahead(p, 3), ">"));
}

static Node *one(JvParser *p) {
    Node *node = jv_node(p, NODE_LITERAL);
    node->token = CLONE(p->arena, JvToken, JV_INTEGER, text_of("1"), .bits = 32, .integer = 1);
    return node;
}

// An assignment, or a call.
static Node *parse_simple(JvParser *p) {
    if (is_at_declaration(p)) {
        bool is_each = token_says(ahead(p, 2), ":");
        jv_stop(p, is_each ? "E2" : "E4", p->at->span,
                is_each ? "Java's for-each is not part of JavaVerilog; count an index"
                        : "declare this at the start of the method, before its first statement");
    }
    Node *node = jv_node(p, NODE_ASSIGN);
    const JvToken *first = p->at;
    bool steps_first = accept(p, "++") || accept(p, "--");
    node->parts[0] = jv_parse_postfix(p);
    if (!steps_first && node->parts[0]->kind == NODE_NAME && token_says(p->at, ":"))
        jv_stop(p, "E2", node->span, "Java's labels are not part of JavaVerilog");
    Text text = (steps_first ? first : p->at)->text;
    bool steps = steps_first || accept(p, "++") || accept(p, "--");
    bool assigns = p->at->kind == JV_MARK && text.start[text.length - 1] == '=' &&
                   !(text.length == 2 && strchr("=!<>", *text.start));
    if (!steps && !assigns) {
        if (node->parts[0]->kind != NODE_CALL)
            jv_stop(p, "E1", node->parts[0]->span,
                    "this is no statement; expected an assignment or a call");
        return node->parts[0];
    }
    node->name = (Text){text.start, text.length - 1};
    p->at += !steps;
    node->parts[1] = steps ? one(p) : jv_parse_value(p);
    return jv_finish(p, node);
}

static Node *parse_simple_list(JvParser *p, const char *end) {
    Node *list = jv_node(p, NODE_BLOCK);
    while (!token_says(p->at, end) && (!list->items.count || accept(p, ",")))
        PUSH(p->arena, list->items, parse_simple(p));
    jv_expect(p, end);
    return jv_finish(p, list);
}

static Node *parse_condition(JvParser *p) {
    jv_expect(p, "(");
    Node *test = jv_parse_value(p);
    jv_expect(p, ")");
    return test;
}

static Node *parse_inner(JvParser *p) {
    return jv_nested(p, parse_statement);
}

static void parse_loop(JvParser *p, Node *loop) {
    loop->kind = NODE_LOOP;
    if (text_is(loop->name, "for")) {
        jv_expect(p, "(");
        loop->parts[LOOP_START] = parse_simple_list(p, ";");
        loop->parts[LOOP_TEST] = token_says(p->at, ";") ? NULL : jv_parse_value(p);
        jv_expect(p, ";");
        loop->parts[LOOP_STEPS] = parse_simple_list(p, ")");
    } else if (text_is(loop->name, "while")) {
        loop->parts[LOOP_TEST] = parse_condition(p);
    }
    loop->parts[LOOP_BODY] = parse_inner(p);
    if (!text_is(loop->name, "do"))
        return;
    jv_expect(p, "while");
    loop->parts[LOOP_TEST] = parse_condition(p);
    jv_expect(p, ";");
}

static Node *parse_case(JvParser *p) {
    Node *node = jv_node(p, NODE_CASE);
    node->parts[0] = token_says(p->at++, "case") ? jv_parse_value(p) : NULL;
    jv_expect(p, ":");
    return jv_finish(p, node);
}

// Up to the closing brace, and past it.
static void parse_items(JvParser *p, Node *block) {
    while (p->at != p->end && !token_says(p->at, "}")) {
        bool is_case = block->kind == NODE_SWITCH &&
                       (token_says(p->at, "case") || token_says(p->at, "default"));
        if (block->kind == NODE_SWITCH && !block->items.count && !is_case)
            jv_expected(p, "`case` or `default`");
        PUSH(p->arena, block->items, is_case ? parse_case(p) : parse_inner(p));
    }
    jv_expect(p, "}");
}

static Node *parse_statement(JvParser *p) {
    Node *node = jv_node(p, NODE_BLOCK);
    if (accept(p, "{")) {
        parse_items(p, node);
    } else if (accept(p, "if")) {
        node->kind = NODE_IF;
        node->parts[0] = parse_condition(p);
        node->parts[1] = parse_inner(p);
        node->parts[2] = accept(p, "else") ? parse_inner(p) : NULL;
    } else if (accept(p, "for") || accept(p, "while") || accept(p, "do")) {
        parse_loop(p, node);
    } else if (accept(p, "switch")) {
        node->kind = NODE_SWITCH;
        node->parts[0] = parse_condition(p);
        jv_expect(p, "{");
        parse_items(p, node);
    } else if (accept(p, "break") || accept(p, "continue")) {
        node->kind = text_is(node->name, "break") ? NODE_BREAK : NODE_CONTINUE;
        if (p->at->kind == JV_NAME && p->at->line == node->line)
            jv_stop(p, "E2", p->at->span, "Java's labels are not part of JavaVerilog");
        jv_expect(p, ";");
    } else if (accept(p, "return")) {
        node->kind = NODE_RETURN;
        node->parts[0] = token_says(p->at, ";") ? NULL : jv_parse_value(p);
        jv_expect(p, ";");
    } else if (!accept(p, ";")) {
        node = parse_simple(p);
        jv_expect(p, ";");
        return node;
    }
    return jv_finish(p, node);
}

static Node *parse_initialiser(JvParser *p) {
    bool has_type =
        token_says(p->at, "new") && token_says(ahead(p, 2), "[") && token_says(ahead(p, 3), "]");
    if (!has_type && !token_says(p->at, "{"))
        return jv_parse_value(p);
    Node *list = jv_node(p, NODE_LIST);
    if (accept(p, "new"))
        list->type = jv_parse_type(p);
    jv_expect(p, "{");
    do {
        if (!token_says(p->at, "}"))
            PUSH(p->arena, list->items, jv_nested(p, parse_initialiser));
    } while (accept(p, ","));
    jv_expect(p, "}");
    return jv_finish(p, list);
}

static void parse_name(JvParser *p, Declaration *declaration) {
    declaration->span = p->at->span;
    declaration->line = p->at->line;
    declaration->name = jv_expect_name(p, "a name");
    jv_parse_brackets(p, &declaration->type);
    if (token_says(p->at, "["))
        jv_stop(p, "E1", p->at->span, "give the size after `new`: `int[] name = new int[8];`");
}

static void parse_declarators(JvParser *p, Declaration common, Declarations *list) {
    do {
        Declaration declaration = common;
        parse_name(p, &declaration);
        declaration.value = accept(p, "=") ? parse_initialiser(p) : NULL;
        PUSH(p->arena, *list, declaration);
    } while (accept(p, ","));
    jv_expect(p, ";");
}

static Declaration parse_modifiers(JvParser *p) {
    Declaration declaration = {0};
    for (;;) {
        if (accept(p, "public"))
            declaration.is_public = true;
        else if (accept(p, "static"))
            declaration.is_static = true;
        else if (accept(p, "final"))
            declaration.is_final = true;
        else if (!accept(p, "private") && !accept(p, "protected"))
            return declaration;
    }
}

static Declaration parse_typed(JvParser *p) {
    Declaration declaration = {.is_final = accept(p, "final")};
    declaration.type = jv_parse_type(p);
    return declaration;
}

static Method parse_method(JvParser *p, Declaration head) {
    Method method = {head};
    parse_name(p, &method.head);
    jv_expect(p, "(");
    while (!token_says(p->at, ")") && (!method.parameters.count || accept(p, ","))) {
        PUSH(p->arena, method.parameters, parse_typed(p));
        parse_name(p, &LAST(method.parameters));
    }
    jv_expect(p, ")");
    method.body = jv_node(p, NODE_BLOCK);
    jv_expect(p, "{");
    while (is_at_declaration(p))
        parse_declarators(p, parse_typed(p), &method.locals);
    parse_items(p, method.body);
    method.end = p->at[-!p->has_failed].span;
    jv_finish(p, method.body);
    return method;
}

static void parse_member(JvParser *p, ClassTree *class) {
    Declaration declaration = parse_modifiers(p);
    if (token_says(p->at, "class") || token_says(p->at, "{"))
        jv_stop(p, "E2", p->at->span, "a class holds only fields, methods and a constructor");
    if (!token_says(ahead(p, 1), "("))
        declaration.type = jv_parse_type(p);
    else if (!text_equal(p->at->text, class->name))
        jv_stop(p, "E1", p->at->span,
                "a method needs the type of its result, or `void`, before its name");
    if (token_says(ahead(p, 1), "("))
        PUSH(p->arena, class->methods, parse_method(p, declaration));
    else
        parse_declarators(p, declaration, &class->fields);
}

static ClassTree parse_class(JvParser *p, SourceFile *file) {
    ClassTree class = {.is_public = parse_modifiers(p).is_public, .file = file};
    jv_expect(p, "class");
    class.span = p->at->span;
    class.name = jv_expect_name(p, "the class's name");
    if (token_says(p->at, "<"))
        jv_stop(p, "E2", p->at->span, "Java's generic classes are not part of JavaVerilog");
    if (!accept(p, "extends"))
        jv_expected(p, "`extends Core`, `extends Component` or `extends DataTypes`");
    class.base_span = p->at->span;
    class.base = jv_expect_name(p, "`Core`, `Component` or `DataTypes`");
    jv_expect(p, "{");
    while (p->at != p->end && !token_says(p->at, "}"))
        if (!accept(p, ";"))
            parse_member(p, &class);
    jv_expect(p, "}");
    return class;
}

static const char *parse_package(JvParser *p) {
    Writer name = writer_in_memory(p->arena);
    do {
        write_string(&name, writer_position(&name) ? "." : "");
        write_text(&name, jv_expect_name(p, "the package's name"));
    } while (accept(p, "."));
    jv_expect(p, ";");
    return writer_string(&name);
}

SourceFile *jv_parse(Arena *arena, Diags *diags, const Source *source, TypeTest *is_type,
                     void *context) {
    SourceFile *file = CLONE(arena, SourceFile, source);
    if (!jv_lex(arena, diags, source, &file->lexed))
        return NULL;
    JvParser p = {arena,   diags,  file->lexed.tokens.items, &LAST(file->lexed.tokens),
                  is_type, context};
    file->package = accept(&p, "package") ? parse_package(&p) : NULL;
    while (accept(&p, "import"))
        while (p.at != p.end && !accept(&p, ";"))
            p.at++;
    do
        if (!accept(&p, ";"))
            PUSH(arena, file->classes, parse_class(&p, file));
    while (p.at != p.end);
    return p.has_failed ? NULL : file;
}
