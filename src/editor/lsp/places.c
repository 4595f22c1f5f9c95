// Files and positions, as the protocol writes them.
#include "editor/lsp/server.h"

// An unsaved file has no path, so it gets one that ends as its language does.
static const char *made_up_path(Arena *arena, const char *uri, const char *language) {
    static const char *const endings[][2] = {
        {"isa", ".isa"}, {"ssl", ".ssl"}, {"javaverilog", ".jv"}};
    const char *ending = strchr(path_file_name(uri), '.') ? "" : ".s";
    for (size_t i = 0; i < COUNT(endings); i++)
        if (strcmp(language, endings[i][0]) == 0)
            ending = endings[i][1];
    return path_tidy(arena, arena_printf(arena, "/unsaved/%s%s", uri, ending));
}

const char *path_of_uri(Arena *arena, const char *uri, const char *language) {
    if (strncmp(uri, "file://", strlen("file://")) != 0)
        return made_up_path(arena, uri, language);
    Writer path = writer_in_memory(arena);
    for (const char *at = strchrnul(uri + strlen("file://"), '/'); *at; at++) {
        uint64_t code = (unsigned char)*at;
        if (*at == '%' && digit_value(at[1]) < 16 && digit_value(at[2]) < 16) {
            read_digits((Text){at + 1, 2}, 16, &code);
            at += 2;
        }
        write_char(&path, (char)code);
    }
    return path_tidy(arena, writer_string(&path));
}

json_t *uri_of_path(const Server *server, const char *path) {
    EACH (file, server->files)
        if (strcmp((*file)->document->path, path) == 0)
            return json_string((*file)->uri);
    Writer uri = writer_in_memory(server->scratch);
    write_string(&uri, "file://");
    for (const char *at = path; *at; at++)
        if (is_name_char(*at) || strchr("/.-~", *at))
            write_char(&uri, *at);
        else
            write_format(&uri, "%%%02X", (unsigned char)*at);
    return json_string(writer_string(&uri));
}

bool names_document(json_t *parameters) {
    return json_is_string(json_object_get(json_object_get(parameters, "textDocument"), "uri"));
}

OpenFile *find_open_file(const Server *server, json_t *parameters) {
    const char *uri;
    if (json_unpack(parameters, "{s:{s:s}}", "textDocument", "uri", &uri) == 0)
        EACH (file, server->files)
            if (strcmp((*file)->uri, uri) == 0)
                return *file;
    return NULL;
}

bool offset_of_position(Text text, json_t *position, size_t *offset) {
    json_int_t line, column;
    if (json_unpack(position, "{s:I,s:I}", "line", &line, "character", &column) || line < 0 ||
        column < 0)
        return false;
    const char *at = text.start, *end = at + text.length;
    while (line && at < end) {
        at += strcspn(at, "\r\n");
        line -= *at != '\0';
        at += at == end ? 0 : at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    }
    for (; column > 0 && at < end && *at != '\r' && *at != '\n'; at += character_length(at))
        column -= (json_int_t)utf16_length((Text){at, 1});
    *offset = (size_t)(at - text.start);
    return true;
}

static json_t *position_of(const Analysis *a, const Source *source, const char *at) {
    Location place = sources_locate(&a->sources, source_span(source, at, at));
    size_t column = utf16_length(text_between(place.line_text.start, at));
    // A source has lost its byte-order mark, which an editor that sends one counts.
    const Document *open = place.line == 1 ? workspace_find(a->workspace, source->path) : NULL;
    column += open && strncmp(open->text.items, "\xEF\xBB\xBF", 3) == 0;
    return json_pack("{s:i,s:I}", "line", place.line - 1, "character", (json_int_t)column);
}

json_t *range_of_span(const Analysis *a, Span span) {
    const Source *source = sources_find(&a->sources, span);
    if (!source)
        return json_pack("{s:{s:i,s:i},s:{s:i,s:i}}", "start", "line", 0, "character", 0, "end",
                         "line", 0, "character", 0);
    Text text = sources_text(&a->sources, span);
    return json_pack("{s:o,s:o}", "start", position_of(a, source, text.start), "end",
                     position_of(a, source, text.start + text.length));
}

const char *path_of_span(const Analysis *a, Span span) {
    const Source *source = sources_find(&a->sources, span);
    return source && *source->path == '/' ? path_tidy(a->arena, source->path) : NULL;
}
