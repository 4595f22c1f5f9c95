// Writes compiled code as assembly in the assembler's present dialect.
#pragma once

#include "asm/relocatable.h"

typedef struct {
    Assembler *as;
    const Code *code;
    Writer *out;
    const char **names;    // of the labels, as the dialect can take them
    const Choice **rivals; // by form: all that its text could be taken for
    const char *commented; // the line of source that was quoted last
} CodePrinter;

CodePrinter code_printer(Assembler *as, const Code *code, Writer *out);

// These write no line end. The first quotes the source of a line, unless it has just done so.
bool print_source_comment(CodePrinter *p, const CodeLine *line);
void print_code_line(CodePrinter *p, const CodeLine *line);
