// Syntax trees of expressions and statements. They have no types: a function or
// an operand's meaning is lowered afresh wherever it is used.
#pragma once

#include "base/binary.h"
#include "isa/load/parser.h"

enum { MAX_NESTING = 256 };

typedef enum {
    NODE_NUMBER,
    NODE_STRING,
    NODE_NAME,
    NODE_MEMBER,      // parts[0].token
    NODE_UNARY,       // token parts[0]
    NODE_BINARY,      // parts[0] operation parts[1]
    NODE_CONDITIONAL, // parts[0] ? parts[1] : parts[2]
    NODE_CALL,        // parts[0](list)
    NODE_SUBSCRIPT,   // parts[0][parts[1]]
    NODE_SLICE,       // parts[0][parts[1]:parts[2]]

    NODE_BLOCK,   // { list }
    NODE_LET,     // let token: parts[1] = parts[0]
    NODE_ASSIGN,  // parts[0] operation= parts[1]
    NODE_DELAYED, // delayed parts[0] = parts[1]
    NODE_IF,      // if parts[0] parts[1] else parts[2]
    NODE_FOR,     // for token in parts[0]..parts[1] parts[2]
    NODE_REPEAT,  // repeat parts[0] parts[1]
    NODE_RETURN,  // return parts[0]
    NODE_HALT,    // halt(parts[0])
    NODE_FAULT,   // fault token parts[0]
    NODE_WAIT,    // wait until parts[0]
    NODE_SKIP,
    NODE_DONE,
} NodeKind;

typedef struct Node Node;
typedef VEC(const Node *) Nodes;

struct Node {
    NodeKind kind;
    Binary operation;
    int height; // of the tree below it
    Span span;
    const Token *token;
    const Node *parts[3]; // optional ones may be NULL
    Nodes list;
};

static inline bool is_comparison(Binary operation) {
    return operation >= BINARY_EQ && operation < BINARY_BOTH;
}

// A tree is whole only if the parser has not failed.
const Node *parse_expression(Parser *p);
const Node *parse_block(Parser *p);

// `=> EXPRESSION` or a block; NULL if neither follows.
const Node *parse_body(Parser *p);
