// Where in the sources something is, and errors that say so.
#include <llvm-c/DebugInfo.h>

#include "llvm/translator.h"

// Finding a column takes time in step with the line, so what is on a longer one has no span.
enum { LONGEST_LINE = 2000 };

typedef struct {
    LLVMMetadataRef file;
    unsigned line, column;
} Place;

typedef struct {
    const char *path;
    const Source *source; // NULL if it cannot be read
} File;

static const File *file_for(Translator *t, LLVMMetadataRef metadata) {
    File *file = map_get_pointer(&t->files, metadata);
    if (file)
        return file;
    unsigned name_length, folder_length;
    const char *name = LLVMDIFileGetFilename(metadata, &name_length);
    const char *folder = LLVMDIFileGetDirectory(metadata, &folder_length);
    file = CLONE(t->arena, File, arena_printf(t->arena, "%.*s", (int)name_length, name));
    Text base = {folder, folder_length};
    bool is_here = !base.length || text_is(base, ".") || (t->folder && text_is(base, t->folder));
    if (*file->path != '/' && !is_here)
        file->path = arena_printf(t->arena, "%.*s/%s", (int)folder_length, folder, file->path);
    file->source = sources_find_or_read(t->diags->sources, file->path);
    map_put_pointer(t->arena, &t->files, metadata, file);
    return file;
}

// LLVM's columns count bytes.
Span span_in_file(Translator *t, LLVMMetadataRef file, unsigned line, unsigned column) {
    const Source *source = file && line ? file_for(t, file)->source : NULL;
    Span start = source ? sources_span_at(t->diags->sources, source, (int)line, 1) : (Span){0};
    if (!start.offset)
        return start;
    size_t offset = start.offset - source->base;
    size_t next =
        line < source->line_starts.count ? source->line_starts.items[line] : source->text.length;
    if (next - offset > LONGEST_LINE)
        return (Span){0};
    const char *text = source->text.start + offset;
    const char *at = column ? text + strnlen(text, column - 1) : text + strspn(text, " \t");
    const char *line_end = memchr(text, '\n', (size_t)(at - text));
    const char *end = at = line_end ? text : at;
    while (is_name_char(*end))
        end++;
    return source_span(source, at, end > at || !*end ? end : end + 1);
}

static Place place_of_variable(LLVMValueRef global) {
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    Place place = {0};
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (LLVMGetMetadataKind(node) != LLVMDIGlobalVariableExpressionMetadataKind)
            continue;
        LLVMMetadataRef variable = LLVMDIGlobalVariableExpressionGetVariable(node);
        place = (Place){LLVMDIVariableGetFile(variable), LLVMDIVariableGetLine(variable)};
    }
    LLVMDisposeValueMetadataEntries(entries);
    return place;
}

// Code that was inlined from a library without sources counts as its caller's.
static Place place_of_code(Translator *t, LLVMMetadataRef location) {
    Place place = {0};
    for (; location && !(place.file && file_for(t, place.file)->source);
         location = LLVMDILocationGetInlinedAt(location))
        place = (Place){LLVMDIScopeGetFile(LLVMDILocationGetScope(location)),
                        LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location)};
    return place;
}

static Place place_of(Translator *t, LLVMValueRef value) {
    LLVMMetadataRef node;
    if (LLVMIsAInstruction(value))
        return place_of_code(t, LLVMInstructionGetDebugLoc(value));
    if (LLVMIsAFunction(value) && (node = LLVMGetSubprogram(value)))
        return (Place){LLVMDIScopeGetFile(node), LLVMDISubprogramGetLine(node)};
    return LLVMIsAGlobalVariable(value) ? place_of_variable(value) : (Place){0};
}

Span span_of(Translator *t, LLVMValueRef instruction_or_global) {
    Place place = place_of(t, instruction_or_global);
    return span_in_file(t, place.file, place.line, place.column);
}

_Noreturn void refuse(Translator *t, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const char *cause = arena_vprintf(t->arena, format, values);
    va_end(values);
    Place place = t->instruction ? place_of(t, t->instruction) : (Place){0};
    place = place.line ? place : place_of(t, t->definition);
    Span span = span_in_file(t, place.file, place.line, place.column);
    if (span.offset)
        diag_error(t->diags, span, "%s", cause);
    else if (place.file)
        diag_error(t->diags, span, "%s:%u: %s", file_for(t, place.file)->path, place.line, cause);
    else
        diag_error(t->diags, span, "%s: in `%.*s`: %s", t->path, TEXT_ARGS(name_of(t->definition)),
                   cause);
    longjmp(*t->on_refusal, 1);
}
