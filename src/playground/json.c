// Writes the answers. Debian has no Jansson for WebAssembly.
#include "playground/page.h"

Writer *new_answer(void) {
    static Writer answer;
    if (answer.arena)
        arena_free(answer.arena);
    answer = writer_in_memory(arena_new(NULL));
    return &answer;
}

const char *problem_answer(const char *problem) {
    Writer *out = new_answer();
    write_json(out, "{'problem':%s}", problem);
    return writer_string(out);
}

const char *failure_answer(const Analysis *a) {
    const Diagnostic *first = a->diags.kept.items;
    while (first < &LAST(a->diags.kept) && first->severity != SEVERITY_ERROR)
        first++;
    return problem_answer(first->message.text);
}

static void write_quoted(Writer *out, Text text) {
    write_char(out, '"');
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.start[i];
        if (c < ' ' || c == '"' || c == '\\')
            write_format(out, "\\u%04X", c);
        else
            write_char(out, (char)c);
    }
    write_char(out, '"');
}

static void write_value(Writer *out, char kind, va_list *values) {
    const char *string;
    switch (kind) {
    case 'd': write_signed(out, va_arg(*values, int)); break;
    case 'u': write_unsigned(out, va_arg(*values, uint64_t)); break;
    case 'b': write_string(out, va_arg(*values, int) ? "true" : "false"); break;
    case 't': write_quoted(out, va_arg(*values, Text)); break;
    default:
        if ((string = va_arg(*values, const char *)))
            write_quoted(out, text_of(string));
        else
            write_string(out, "null");
    }
}

void write_json(Writer *out, const char *format, ...) {
    if (out->buffer.count && !strchr("[{:", LAST(out->buffer)) && !strchr("]}", *format))
        write_char(out, ',');
    va_list values;
    va_start(values, format);
    for (const char *at = format; *at; at++)
        if (*at == '%')
            write_value(out, *++at, &values);
        else
            write_char(out, *at == '\'' ? '"' : *at);
    va_end(values);
}
