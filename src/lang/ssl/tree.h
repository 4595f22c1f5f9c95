// The syntax tree of SSL. A run of operators or of `else if` is one node with a
// list, so the tree is only as deep as the source is nested.
#pragma once

#include "lang/ssl/lexer.h"

enum { SSL_MAX_NESTING = 1000 };

typedef enum {
    SSL_LITERAL,
    SSL_VARIABLE,
    SSL_ELEMENT,
    SSL_CALL,
    SSL_UNARY,
    SSL_CHAIN, // operands joined by operators of one precedence
} SslExprKind;

typedef struct SslExpr SslExpr;
struct SslExpr {
    SslExprKind kind;
    SslTokenKind joiner; // in a chain: the operator before this operand
    bool has_call;
    const SslToken *token; // the number, the name, or the first operator
    SslExpr *first, *next; // its operands, subscript or arguments; the one after it
};

typedef enum {
    SSL_DO_DECLARE,       // var name = value
    SSL_DO_DECLARE_ARRAY, // var name[value]
    SSL_DO_DEFINE,        // func name(parameters) body
    SSL_DO_ASSIGN,        // target = value
    SSL_DO_EVALUATE,
    SSL_DO_PRINT,
    SSL_DO_RETURN,
    SSL_DO_BLOCK,
    SSL_DO_IF,   // if (value) body else otherwise
    SSL_DO_LOOP, // for (start; value; step) body
} SslStmtKind;

// A part is NULL where it is left out, or had a syntax error.
typedef struct SslStmt SslStmt;
struct SslStmt {
    SslStmtKind kind;
    bool is_broken;     // its head had a syntax error
    bool returns_value; // of a function: some `return` in it has one
    Span span;          // without its body
    const SslToken *name;
    const SslExpr *target, *value;
    SslStmt *parameters, *body, *otherwise, *start, *step;
    SslStmt *next;
};

// Gives the first statement of the program, and as much as makes sense after errors.
const SslStmt *ssl_parse(Arena *arena, Diags *diags, const SslToken *tokens);
