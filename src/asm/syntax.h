// The syntax of all of a machine's instructions, as one tree of tokens.
#pragma once

#include "asm/lexer.h"

typedef struct Choice Choice;

// Literal text with operands inside it, and no break between words: `j{cond}`, `r{n}`.
typedef struct {
    Text literals[MAX_FIELDS + 1];
    const OperandType *types[MAX_FIELDS];
    int count;
} WordPattern;

// The names that may stand for one operand, or for a word with operands inside it.
struct NameSet {
    const OperandType *type; // NULL for such a word
    WordPattern word;
    Strings names;
    VEC(const Keyword *) separator; // between the members of an `any of`
    SyntaxNode *instructions;       // that start with one of the names
};

typedef struct {
    const Keyword *literal;
    SyntaxNode *next;
} LiteralEdge;

typedef struct {
    const NameSet *set;
    SyntaxNode *next;
} NameEdge;

// A spelling that ends at a node. Its operands are numbered as they are written.
typedef struct {
    const Form *form;
    size_t spelling;
    uint8_t operand_of_field[MAX_FIELDS];
} Ending;

struct SyntaxNode {
    VEC(LiteralEdge) literals;
    VEC(NameEdge) names;
    SyntaxNode *after_expression;
    bool has_operator_literal; // which an expression before it would swallow
    VEC(Ending) endings;
    const Choice *choice; // among those, made on first use
};

typedef struct {
    AsmLexer lexer;
    SyntaxNode root; // its literal edges are kept in the keywords
    Map name_sets;
} Syntax;

// Replaces the keywords of `words`.
Syntax *syntax_build(Arena *arena, const Machine *machine, const Dialect *dialect, Words *words);
