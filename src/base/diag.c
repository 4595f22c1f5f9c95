#include "base/diag.h"

static bool is_repeat(const Diags *diags, Remark message) {
    EACH (earlier, diags->kept)
        if (earlier->message.span.offset == message.span.offset &&
            strcmp(earlier->message.text, message.text) == 0)
            return true;
    return false;
}

void diag_report(Diags *diags, Severity severity, Span at, const char *format, va_list values) {
    Arena *arena = diags->sources->arena;
    ++*(severity == SEVERITY_ERROR ? &diags->errors : &diags->warnings);
    diags->is_last_kept = false;
    if (diags->kept_of[severity] >= MAX_DIAGNOSTICS) {
        diags->dropped++;
        return;
    }
    Remark message = {at, arena_vprintf(arena, format, values)};
    if (is_repeat(diags, message))
        return;
    PUSH(arena, diags->kept, (Diagnostic){.severity = severity, .message = message});
    diags->kept_of[severity]++;
    diags->is_last_kept = true;
}

void diag_error(Diags *diags, Span at, const char *format, ...) {
    va_list values;
    va_start(values, format);
    diag_report(diags, SEVERITY_ERROR, at, format, values);
    va_end(values);
}

void diag_warning(Diags *diags, Span at, const char *format, ...) {
    va_list values;
    va_start(values, format);
    diag_report(diags, SEVERITY_WARNING, at, format, values);
    va_end(values);
}

void diag_note(Diags *diags, Span at, const char *format, ...) {
    if (!diags->is_last_kept)
        return;
    Arena *arena = diags->sources->arena;
    va_list values;
    va_start(values, format);
    Remark note = {at, arena_vprintf(arena, format, values)};
    va_end(values);
    PUSH(arena, LAST(diags->kept).notes, note);
}

const Source *diags_load_source(Diags *diags, const char *path, Span wanted_at,
                                const char **identity) {
    Sources *sources = diags->sources;
    FileContents file = {.problem = "there are no files here"};
    if (sources->read)
        file = sources->read(sources->context, sources->arena, path);
    const Source *source =
        file.bytes ? sources_adopt(sources, path, file.bytes, file.size, &file.problem) : NULL;
    if (!source)
        diag_error(diags, wanted_at, "cannot read `%s`: %s", path, file.problem);
    if (identity)
        *identity = file.identity;
    return source;
}
