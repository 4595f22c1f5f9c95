// Shows diagnostics as text.
#include "base/diag.h"

enum { CONTEXT_BEFORE = 100, CONTEXT_AFTER = 120, LONGEST_MESSAGE = 2000 }; // in bytes

typedef struct {
    const char *word, *colour;
} Label;

static const Label ERROR = {"error", "\033[1;31m"}, WARNING = {"warning", "\033[1;35m"},
                   NOTE = {"note", "\033[1;36m"};

// Users' text must not reach a terminal as control codes or broken UTF-8.
static void write_visible(Writer *out, Text text) {
    for (const char *at = text.start; at < text.start + text.length;) {
        size_t length = character_length(at);
        bool is_plain = length > 1 || *at == '\t' || *at == '\n' || (*at >= ' ' && *at < 0x7F);
        write_text(out, is_plain ? (Text){at, length} : text_of("?"));
        at += length;
    }
}

static void write_excerpt(Writer *out, Location where, Span span) {
    const char *line = where.line_text.start, *line_end = line + where.line_text.length;
    const char *mark = where.source->text.start + (span.offset - where.source->base);
    mark = MIN(mark, line_end);
    const char *start = mark - MIN(mark - line, CONTEXT_BEFORE);
    const char *end = mark + MIN(line_end - mark, CONTEXT_AFTER);
    write_format(out, "%5d | ", where.line);
    write_visible(out, text_between(start, end));
    write_string(out, end < line_end ? "...\n      | " : "\n      | ");
    for (const char *at = start; at < mark; at += character_length(at))
        write_char(out, *at == '\t' ? '\t' : ' ');
    write_char(out, '^');
    const char *mark_end = mark + MIN((size_t)(end - mark), span.length);
    for (const char *at = mark + character_length(mark); at < mark_end; at += character_length(at))
        write_char(out, '~');
    write_char(out, '\n');
}

static void write_remark(const Diags *diags, Writer *out, Label label, Remark remark,
                         bool in_colour) {
    Location where = sources_locate(diags->sources, remark.span);
    if (where.source) {
        write_visible(out, text_of(where.source->path));
        write_format(out, ":%d:%d: ", where.line, where.column);
    }
    write_format(out, "%s%s:%s ", in_colour ? label.colour : "", label.word,
                 in_colour ? "\033[0m" : "");
    size_t length = strlen(remark.text);
    write_visible(out, (Text){remark.text, MIN(length, LONGEST_MESSAGE)});
    write_string(out, length > LONGEST_MESSAGE ? "...\n" : "\n");
    if (where.source)
        write_excerpt(out, where, remark.span);
}

// Stable, so that messages about one place keep their order. Those about no place go last.
static void sort_by_place(Diags *diags) {
    Diagnostic *items = diags->kept.items;
    for (size_t i = 1; i < diags->kept.count; i++) {
        Diagnostic moved = items[i];
        size_t j = i;
        for (; j > 0 && items[j - 1].message.span.offset - 1 > moved.message.span.offset - 1; j--)
            items[j] = items[j - 1];
        items[j] = moved;
    }
}

void diags_write(Diags *diags, Writer *out, bool in_colour) {
    sort_by_place(diags);
    EACH (diagnostic, diags->kept) {
        Label label = diagnostic->severity == SEVERITY_ERROR ? ERROR : WARNING;
        if (diagnostic->code)
            label.word = arena_printf(diags->sources->arena, "%s %s", label.word, diagnostic->code);
        write_remark(diags, out, label, diagnostic->message, in_colour);
        EACH (note, diagnostic->notes)
            write_remark(diags, out, NOTE, *note, in_colour);
    }
    if (diags->dropped)
        write_format(out, "and %zu more, not shown\n", diags->dropped);
    diags->kept.count = diags->dropped = 0;
    diags->kept_of[SEVERITY_ERROR] = diags->kept_of[SEVERITY_WARNING] = 0;
    diags->is_last_kept = false;
}
