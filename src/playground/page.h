// What the parts of the playground's engine share.
#pragma once

#include "editor/analysis.h"
#include "playground/playground.h"

// editing.c. The caller frees the analysis.
Analysis *analyse_program(void);

// json.c. Starts an answer, in place of the last.
Writer *new_answer(void);
const char *problem_answer(const char *problem);

// Tells of the first error, which there must be.
const char *failure_answer(const Analysis *analysis);

// Writes a format in which `'` stands for a double quote, `%s` for a string or null, `%t` for a
// Text, `%d` for an int, `%u` for a uint64_t and `%b` for a bool. A comma goes before it if it
// follows a value and does not start with a closing bracket.
void write_json(Writer *out, const char *format, ...);
