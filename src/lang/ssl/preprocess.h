// From the files of an SSL program to the tokens that its parser sees.
#pragma once

#include "lang/ssl.h"
#include "lang/ssl/lexer.h"

enum { SSL_MAX_INCLUDE_DEPTH = 64 };

// Obeys the `#` lines. The first token is a `;` and the last SSL_END, so each of the program's
// has two neighbours. There are none if a mistake has left too little to go on with.
SslTokens ssl_preprocess(Arena *arena, Diags *diags, const Source *source,
                         const SslOptions *options);

// Finds the keywords and decrements, which depend on the revision that the program is written in.
void ssl_settle_revision(Diags *diags, SslTokens *tokens);
