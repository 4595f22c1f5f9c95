// A source as it is written.
#pragma once

#include "jv/front/lexer.h"

enum { JV_MAX_DEPTH = 1000 }; // of expressions and statements

typedef struct {
    Text name, element; // the second is that of a Stream or a Buffer
    int dimensions;
    Span span;
} TypeName;

typedef enum {
    NODE_LITERAL, // `token`
    NODE_NAME,    // also `this`, `true` and `false`
    NODE_MEMBER,  // part 0 . name
    NODE_CALL,    // [part 0 .] name (items)
    NODE_INDEX,   // part 0 [part 1]
    NODE_RANGE,   // part 0 [part 1 : part 2], or `+:`, as `name` says
    NODE_NEW,     // type (items), or with `dimensions`: type [items]
    NODE_CAST,
    NODE_UNARY, // the operator is `name`
    NODE_BINARY,
    NODE_CHOICE,
    NODE_LIST, // { items }, perhaps after `new type`

    NODE_BLOCK,
    NODE_ASSIGN, // part 0 name= part 1
    NODE_IF,
    NODE_LOOP,   // see below; `name` is its keyword
    NODE_SWITCH, // on part 0, with cases among its items
    NODE_CASE,   // `default` has no part
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN,
} NodeKind;

// The parts of a loop. All but the body may be NULL.
enum { LOOP_START, LOOP_TEST, LOOP_STEPS, LOOP_BODY, NODE_PARTS };

typedef struct Node Node;
typedef VEC(Node *) Nodes;

struct Node {
    NodeKind kind;
    Span span;
    int line, depth;
    bool has_call; // so it may have an effect
    Text name;
    Node *parts[NODE_PARTS];
    Nodes items;
    TypeName type;
    const JvToken *token;
};

static inline bool node_is_named(const Node *node, Text name) {
    return node->kind == NODE_NAME && text_equal(node->name, name);
}

static inline bool node_is_this(const Node *node) {
    return node_is_named(node, text_of("this"));
}

typedef struct {
    TypeName type;
    Text name;
    Span span;
    int line;
    Node *value; // may be NULL
    bool is_public, is_static, is_final;
    bool is_defined; // by `-D`
    bool is_named_by_hardware;
} Declaration;

typedef VEC(Declaration) Declarations;

typedef struct {
    Declaration head; // a constructor has no type
    Declarations parameters, locals;
    Node *body;
    Span end;
    struct Class *class;
    bool is_hardware;
} Method;

typedef struct SourceFile SourceFile;

typedef struct {
    Text name, base;
    Span span, base_span;
    bool is_public;
    Declarations fields;
    VEC(Method) methods;
    SourceFile *file;
} ClassTree;

struct SourceFile {
    const Source *source;
    Lexed lexed;
    const char *package;
    VEC(ClassTree) classes;
};

// Whether a name is a scalar type's, which tells a cast from a sum.
typedef bool TypeTest(void *context, Text name);

// NULL if it reported an error.
SourceFile *jv_parse(Arena *arena, Diags *diags, const Source *source, TypeTest *is_type,
                     void *context);

// A source that is one expression.
Node *jv_parse_expression(Arena *arena, Diags *diags, const Source *source, TypeTest *is_type,
                          void *context);

// Calls `visit` on the node and all below it, until that gives true. Then this does too.
typedef bool NodeTest(const Node *node, void *context);
bool jv_any_node(const Node *node, NodeTest *visit, void *context);
bool jv_any_node_of(const Method *method, NodeTest *visit, void *context);
