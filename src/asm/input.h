// Where statements come from: a stack of files, and of bodies that are being expanded.
#pragma once

#include "asm/assembler.h"

typedef struct {
    const Word *name;
    AsmTokens fallback;
    bool is_required, takes_rest;
} MacroParameter;

typedef enum {
    PIECE_TOKEN,
    PIECE_PARAMETER,
    PIECE_PRIVATE, // a label of which each expansion has its own
    PIECE_COUNTER, // `\@`
    PIECE_NOTHING, // `\()`
} BodyPieceKind;

typedef struct {
    AsmToken token;
    BodyPieceKind kind;
    bool is_pasted; // with a word or number that it touches
    size_t index;
} BodyPiece;

// Also the body of a repetition.
struct Macro {
    VEC(MacroParameter) parameters;
    VEC(BodyPiece) body; // each statement has its ASM_END
    VEC(const Word *) private_labels;
    Span span;
};

typedef struct {
    size_t first, count;
} TokenRun;

struct Input {
    Input *outer;
    int depth, expansion_depth;
    uint32_t context;
    size_t conditionals; // that were open before it

    TextCursor cursor;
    const char *identity; // of an included file

    const Macro *macro; // NULL for text
    size_t next_piece;
    AsmTokens argument_tokens;
    VEC(TokenRun) arguments; // stretches of those tokens
    VEC(Word *) private_labels;
    uint64_t number; // of this expansion
    uint64_t turn, turns;
    enum { EXPANDS_ONCE, EXPANDS_COUNTED, EXPANDS_LISTED } manner;
};

// NULL if they are nested too deeply. `what` is for messages, and NULL for the outermost.
Input *push_input(Assembler *as, Span use, const char *what);

// Reads from the innermost input alone. False at its end.
bool read_own_statement(Assembler *as);

// expand.c
void start_turn(Assembler *as, Input *input);
bool expand_statement(Assembler *as, Input *input);

// Counts work that source text does not bound. False, with a message, past the limit.
bool spend_tokens(Assembler *as, uint64_t count, Span span);
bool can_spend_tokens(Assembler *as, uint64_t count, Span span);
