#include "ir/ssa/reader.h"

// Most texts come from our own tools, so one becomes a source only when a message must quote it.
void reject_text(Reader *r, const char *problem) {
    if (r->has_failed)
        return;
    const Source *source = sources_add(r->diags->sources, r->name,
                                       text_copy(r->scratch, text_between(r->start, r->end)));
    const char *at = source->text.start + MIN((size_t)(r->at - r->start), source->text.length);
    diag_error(r->diags, source_span(source, at, at), "%s", problem);
    r->has_failed = true;
    r->at = r->end;
}

const char *unescape_name(Reader *r, Text word) {
    char *name = arena_alloc(r->module->arena, word.length + 1);
    for (size_t i = 0, length = 0; i < word.length && word.start[i] != '~'; i++) {
        uint64_t code = (uint8_t)word.start[i];
        if (code == '\\' && i + 2 < word.length &&
            read_digits((Text){word.start + i + 1, 2}, 16, &code))
            i += 2;
        name[length++] = (char)code;
    }
    return name;
}

Span accept_place(Reader *r) {
    if (!accept(r, '!'))
        return (Span){0};
    size_t file = r->files.count;
    if (accept(r, '='))
        PUSH(r->scratch, r->files,
             sources_find_or_read(r->diags->sources, unescape_name(r, take_word(r))));
    else if ((file = take_index(r)) >= r->files.count)
        reject_text(r, "no file has this number");
    expect(r, ':');
    uint64_t line = take_number(r, 0, INT32_MAX);
    expect(r, ':');
    uint64_t column = take_number(r, 0, INT32_MAX);
    const Source *source = r->has_failed ? NULL : r->files.items[file];
    return source ? sources_span_at(r->diags->sources, source, (int)line, (int)column) : (Span){0};
}
