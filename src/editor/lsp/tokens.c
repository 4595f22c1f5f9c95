// The colours of assembly, as semantic tokens.
#include "asm/highlight.h"
#include "editor/lsp/server.h"

json_t *semantic_token_types(void) {
    static const char *const names[STYLE_COUNT] = {
        [STYLE_COMMENT] = "comment",  [STYLE_STRING] = "string",   [STYLE_NUMBER] = "number",
        [STYLE_MNEMONIC] = "keyword", [STYLE_DIRECTIVE] = "macro", [STYLE_REGISTER] = "variable",
        [STYLE_LABEL] = "function",
    };
    json_t *types = json_array();
    for (Style style = 0; style < STYLE_COUNT; style++)
        json_array_append_new(types, json_string(names[style]));
    return types;
}

// There are five numbers for each token, and nearly all are small, so those are shared.
typedef struct {
    json_t *data, *small[128];
    const char *previous; // where the last token starts
} Tokens;

static void add_number(Tokens *tokens, size_t number) {
    json_t *made = number < COUNT(tokens->small) ? json_incref(tokens->small[number]) : NULL;
    made = made ? made : json_integer((json_int_t)number);
    if (number < COUNT(tokens->small))
        tokens->small[number] = made;
    json_array_append_new(tokens->data, made);
}

// A token lies within one line, and its place counts from the start of the one before it.
static void add_token(Tokens *tokens, Text text, Style style) {
    const char *from = tokens->previous;
    size_t lines = 0;
    for (const char *end; (end = memchr(from, '\n', (size_t)(text.start - from))); lines++)
        from = end + 1;
    const size_t numbers[] = {lines, utf16_length(text_between(from, text.start)),
                              utf16_length(text), style, 0};
    for (size_t i = 0; i < COUNT(numbers); i++)
        add_number(tokens, numbers[i]);
    tokens->previous = text.start;
}

static void add_highlight(Tokens *tokens, Text text, Style style) {
    for (const char *at = text.start, *end = at + text.length; at < end; at++) {
        Text line = {at};
        while (at < end && *at != '\r' && *at != '\n')
            at++;
        line.length = (size_t)(at - line.start);
        if (line.length)
            add_token(tokens, line, style);
    }
}

json_t *answer_semantic_tokens(Server *server, json_t *parameters) {
    OpenFile *file = find_open_file(server, parameters);
    if (!file)
        return names_document(parameters) ? json_null() : NULL;
    Analysis *a = analysis_for(server, file);
    if (a->kind == TEXT_ASSEMBLY)
        analysis_load_machine(a);
    const Source *source = a->machine ? analysis_source(a, file->document->path) : NULL;
    if (!source)
        return json_null();
    // An editor counts a byte-order mark, which the source has lost.
    Tokens tokens = {json_array(), .previous = a->sources.read(a, a->arena, source->path).bytes};
    Highlights highlights = highlight_assembly(a->arena, &a->sources, a->machine, source);
    EACH (found, highlights)
        add_highlight(&tokens, found->text, found->style);
    return json_pack("{s:o}", "data", tokens.data);
}
