// What the parts of the manual share.
#pragma once

#include "manual/opcodes.h"

typedef struct {
    Arena *arena;
    const Sources *sources;
    const Machine *machine;
    Writer *out;
    Map definitions; // by name: those that have a place on the page to link to
} Page;

// text.c. All that a user wrote goes through one of these, and so stays text.
void page_text(const Page *page, Text text);
void page_prose(const Page *page, const char *doc); // paragraphs; backquotes mark code
void page_code(const Page *page, Text source);      // highlighted, with links to definitions
void page_source(const Page *page, Text source);    // the same, as a block
void page_name(const Page *page, Text name);        // a link if it has a definition

// The word, string, comment or single character of a description that starts at `at`.
Text next_source_piece(const char *at, const char *limit);

static inline void page_string(const Page *page, const char *string) {
    page_text(page, text_of(string));
}

// Writes HTML as it is.
static inline void page_markup(const Page *page, const char *html) {
    write_string(page->out, html);
}

// instructions.c
void page_instructions(const Page *page, const Forms *forms);
void page_index(const Page *page);
void page_syntax(const Page *page, const Form *form, size_t spelling, bool has_markup);

// diagram.c
void page_diagram(const Page *page, const Form *form);
void page_opcode_map(const Page *page, const OpcodeMap *map);

enum { COLOURS = 6 }; // the classes c0 to c5 of style.c

extern const char manual_style[];
