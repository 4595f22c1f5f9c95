// The words of a description, as HTML.
#include "base/markup.h"
#include "manual/page.h"

void page_text(const Page *page, Text text) {
    write_escaped(page->out, text);
}

static void write_element(const Page *page, const char *opening, Text text, const char *closing) {
    page_markup(page, opening);
    page_text(page, text);
    page_markup(page, closing);
}

void page_prose(const Page *page, const char *doc) {
    if (!doc)
        return;
    page_markup(page, "<p>");
    for (const char *at = doc; *at;) {
        const char *end = at + 1 + strcspn(at + 1, "`\n");
        if (*at == '`' && *end == '`') {
            write_element(page, "<code>", text_between(at + 1, end++), "</code>");
        } else {
            page_markup(page, at[0] == '\n' && at[1] == '\n' ? "</p><p>" : "");
            page_text(page, text_between(at, end));
        }
        at = end;
    }
    page_markup(page, "</p>\n");
}

void page_name(const Page *page, Text name) {
    const Definition *definition = map_get(&page->definitions, name);
    if (definition)
        write_format(page->out, "<a href=\"#d%td\">",
                     definition - page->machine->definitions.items);
    page_text(page, name);
    page_markup(page, definition ? "</a>" : "");
}

static bool is_keyword(Text word) {
    static const char *const keywords[] = {
        "let",     "if",    "else",    "for",      "in",      "repeat", "return", "done",
        "halt",    "fault", "skip",    "delayed",  "cycles",  "when",   "ref",    "func",
        "const",   "table", "view",    "memory",   "operand", "on",     "read",   "write",
        "section", "entry", "advance", "hardwire", "alias",   "pseudo", "syntax", "convention"};
    for (size_t i = 0; i < COUNT(keywords); i++)
        if (text_is(word, keywords[i]))
            return true;
    return false;
}

Text next_source_piece(const char *at, const char *limit) {
    const char *end = at + character_length(at);
    if (is_name_char(*at)) {
        while (is_name_char(*end) || (is_digit(*at) && *end == '?'))
            end++;
    } else if (*at == '"' || *at == '\'' || *at == '`') {
        while (*end && *end != *at)
            end += end[0] == '\\' && end[1] && *at != '`' ? 2 : 1;
        end += *end != '\0';
    } else if (at[0] == '/' && at[1] == '/') {
        end = strchrnul(at, '\n');
    } else if (at[0] == '/' && at[1] == '*' && strstr(at + 2, "*/")) {
        end = strstr(at + 2, "*/") + 2;
    }
    return text_between(at, MIN(end, limit));
}

void page_code(const Page *page, Text source) {
    for (const char *at = source.start, *end = at + source.length; at < end;) {
        Text piece = next_source_piece(at, end);
        if (is_digit(*at))
            write_element(page, "<span class=\"number\">", piece, "</span>");
        else if (is_keyword(piece))
            write_element(page, "<b>", piece, "</b>");
        else if (is_name_start(*at))
            page_name(page, piece);
        else if (strchr("\"'`", *at))
            write_element(page, "<span class=\"string\">", piece, "</span>");
        else if (*at == '/' && piece.length > 1)
            write_element(page, "<i>", piece, "</i>");
        else
            page_text(page, piece);
        at += piece.length;
    }
}

void page_source(const Page *page, Text source) {
    page_markup(page, "<pre>");
    page_code(page, source);
    page_markup(page, "</pre>\n");
}
