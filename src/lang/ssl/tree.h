// The syntax tree of SSL. A run of operators or of `else if` is one node with a
// list, so the tree is only as deep as the source is nested.
#pragma once

#include "lang/ssl/lexer.h"

enum { SSL_MAX_NESTING = 1000 };

typedef enum {
    SSL_LITERAL, // a number or a string
    SSL_VARIABLE,
    SSL_ELEMENT, // the array or pointer, and the subscript
    SSL_CALL,
    SSL_PREFIX,
    SSL_POSTFIX,
    SSL_CHAIN,  // operands joined by operators of one precedence
    SSL_CHOICE, // the three operands of `?:`
    SSL_LIST,   // the values of an array
} SslExprKind;

typedef struct SslExpr SslExpr;
struct SslExpr {
    SslExprKind kind;
    const SslToken *token;  // the literal, the name, or the first operator
    const SslToken *joiner; // in a chain: the operator before this operand
    SslExpr *first, *next;  // its operands; the one after it
};

typedef struct {
    bool is_char;
    int stars; // how many pointers lead to the word or character
} SslType;

typedef enum {
    SSL_DO_DECLARE, // type name[size] = value
    SSL_DO_DEFINE,  // func name(parameters) body
    SSL_DO_ASSIGN,  // target = value, where `name` is the `=` or the update
    SSL_DO_EVALUATE,
    SSL_DO_PRINT,
    // Only functions have these.
    SSL_DO_RETURN,
    SSL_DO_BLOCK,
    SSL_DO_IF,     // if (value) body else otherwise
    SSL_DO_LOOP,   // for (start; value; step) body
    SSL_DO_REPEAT, // do body while (value)
    SSL_DO_SWITCH, // switch (value) body
    SSL_DO_CASE,
    SSL_DO_DEFAULT,
    SSL_DO_BREAK,
    SSL_DO_CONTINUE,
} SslStmtKind;

// A part is NULL where it is left out, or had a syntax error.
typedef struct SslStmt SslStmt;
struct SslStmt {
    SslStmtKind kind;
    bool is_broken;                   // its head had a syntax error
    bool returns_value, is_interrupt; // of a function; the first if some `return` has one
    bool is_array, is_var;            // of a variable
    SslType type;
    Span span; // without its body
    const SslToken *name;
    const SslExpr *target, *size, *value;
    SslStmt *parameters, *body, *otherwise, *start, *step;
    SslStmt *next;
};

// Gives the first statement of the program, and as much as makes sense after errors.
const SslStmt *ssl_parse(Arena *arena, Diags *diags, const SslToken *tokens);
