// Macros: their definitions, and replacing their uses in a run of tokens.
#pragma once

#include "lang/ssl/lexer.h"

enum { SSL_MAX_MACRO_DEPTH = 200, SSL_MAX_ADDED_TOKENS = 2000000 };

typedef struct {
    Arena *arena;
    Diags *diags;
    Map by_name;
    int depth;
    size_t added_tokens; // by macros, and by files that are included again
    bool has_given_up;   // at a limit
} SslMacros;

// Reads the rest of a `#define` line. False after a mistake, with the line unfinished.
bool ssl_define_macro(SslMacros *macros, const SslToken *name, SslLexer *lexer);

// Counts tokens against the limit. False once that is passed.
bool ssl_may_add(SslMacros *macros, size_t count, Span at);

// Appends the tokens to `out`, with all macros replaced.
void ssl_expand(SslMacros *macros, const SslTokens *tokens, SslTokens *out);
