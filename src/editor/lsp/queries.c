// The requests about a file. Those about one that is not open get an empty answer.
#include "editor/assist.h"
#include "editor/lsp/server.h"

typedef json_t *Query(Server *server, Analysis *analysis, const char *path);

static json_t *answer_at_position(Server *server, json_t *parameters, Query *query) {
    OpenFile *file = find_open_file(server, parameters);
    size_t offset;
    if (!names_document(parameters) ||
        !offset_of_position(file ? document_text(file->document) : text_of(""),
                            json_object_get(parameters, "position"), &offset))
        return NULL;
    if (!file)
        return json_null();
    Analysis *a = analysis_for(server, file);
    analysis_inquire(a, file->document->path, offset);
    return a->outline.names.cursor ? query(server, a, file->document->path) : json_null();
}

static json_t *definition_of(Server *server, Analysis *a, const char *viewed) {
    (void)viewed;
    Span span = assist_definition(a);
    const char *path = path_of_span(a, span);
    if (span.offset && !path &&
        (path = server->host->expose(a->arena, sources_find(&a->sources, span))))
        json_object_set_new_nocheck(server->exposed, path_tidy(a->arena, path), json_null());
    if (!path)
        return json_null();
    return json_pack("{s:o,s:o}", "uri", uri_of_path(server, path), "range",
                     range_of_span(a, span));
}

static json_t *markdown(const char *text) {
    return json_pack("{s:s,s:o}", "kind", "markdown", "value", rpc_string(text_of(text)));
}

static json_t *hover_of(Server *server, Analysis *a, const char *viewed) {
    (void)server, (void)viewed;
    const char *text = assist_hover(a);
    return text ? json_pack("{s:o}", "contents", markdown(text)) : json_null();
}

static json_t *completion_of(Server *server, Analysis *a, const char *path) {
    static const int kinds[] = {
        [NAME_KEYWORD] = 14,  [NAME_FUNCTION] = 3, [NAME_VARIABLE] = 6,
        [NAME_CONSTANT] = 21, [NAME_LABEL] = 18,   [NAME_MACRO] = 15,
        [NAME_TYPE] = 7,      [NAME_REGISTER] = 5, [NAME_INSTRUCTION] = 24,
    };
    (void)server;
    const Source *viewed = analysis_source(a, path);
    Completion completion = assist_completion(a, viewed);
    const char *start = completion.typed.start;
    json_t *range = range_of_span(a, source_span(viewed, start, start + completion.typed.length));
    json_t *items = json_array();
    EACH (choice, completion.choices) {
        json_t *label = rpc_string(choice->name);
        json_array_append_new(
            items, json_pack("{s:o,s:i,s:{s:O,s:O},s:o*,s:o*}", "label", label, "kind",
                             kinds[choice->kind], "textEdit", "range", range, "newText", label,
                             "detail", choice->value ? rpc_string(text_of(choice->value)) : NULL,
                             "documentation", choice->doc ? markdown(choice->doc) : NULL));
    }
    json_decref(range);
    return items;
}

json_t *answer_definition(Server *server, json_t *parameters) {
    return answer_at_position(server, parameters, definition_of);
}

json_t *answer_hover(Server *server, json_t *parameters) {
    return answer_at_position(server, parameters, hover_of);
}

json_t *answer_completion(Server *server, json_t *parameters) {
    return answer_at_position(server, parameters, completion_of);
}
