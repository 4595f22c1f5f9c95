// Checks open files, and tells the editor. A check may find errors in other files too, so what a
// file is shown is the sum of all checks.
#include "editor/lsp/server.h"

static json_t *list_for(json_t *findings, const char *path) {
    if (!json_object_get(findings, path))
        json_object_set_new_nocheck(findings, path, json_array());
    return json_object_get(findings, path);
}

// An error in a bundled source is shown where a user's file leads to it.
static Span place_to_show(const Analysis *a, const Diagnostic *diagnostic) {
    if (path_of_span(a, diagnostic->message.span))
        return diagnostic->message.span;
    EACH (note, diagnostic->notes)
        if (path_of_span(a, note->span))
            return note->span;
    return (Span){0};
}

static void add_finding(Server *server, const Analysis *a, const Diagnostic *diagnostic,
                        json_t *findings) {
    Span shown = place_to_show(a, diagnostic);
    Writer message = writer_in_memory(a->arena);
    write_string(&message, diagnostic->message.text);
    json_t *related = json_array();
    EACH (note, diagnostic->notes) {
        const char *path = path_of_span(a, note->span);
        Location place = sources_locate(&a->sources, note->span);
        if (path)
            json_array_append_new(related, json_pack("{s:{s:o,s:o},s:o}", "location", "uri",
                                                     uri_of_path(server, path), "range",
                                                     range_of_span(a, note->span), "message",
                                                     rpc_string(text_of(note->text))));
        else if (place.source)
            write_format(&message, "\n%s:%d: %s", place.source->path, place.line, note->text);
        else
            write_format(&message, "\n%s", note->text);
    }
    json_array_append_new(
        list_for(findings, shown.offset ? path_of_span(a, shown) : a->root),
        json_pack("{s:o,s:i,s:s,s:o,s:o}", "range", range_of_span(a, shown), "severity",
                  diagnostic->severity == SEVERITY_ERROR ? 1 : 2, "source", "corewright", "message",
                  rpc_string(text_of(writer_string(&message))), "relatedInformation", related));
}

static bool holds(json_t *list, json_t *wanted) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), wanted))
            return true;
    return false;
}

static void publish(Server *server, const char *path) {
    json_t *all = json_array();
    json_t *parameters =
        json_pack("{s:o,s:o}", "uri", uri_of_path(server, path), "diagnostics", all);
    EACH (file, server->files) {
        json_t *own = json_object_get((*file)->findings, path);
        for (size_t i = 0; i < json_array_size(own); i++)
            if (!holds(all, json_array_get(own, i)))
                json_array_append(all, json_array_get(own, i));
        if (strcmp((*file)->document->path, path) == 0)
            json_object_set_new(parameters, "version", json_integer((*file)->version));
    }
    rpc_send(server->rpc, json_pack("{s:s,s:s,s:o}", "jsonrpc", "2.0", "method",
                                    "textDocument/publishDiagnostics", "params", parameters));
}

void publish_findings(Server *server, json_t *paths) {
    for (void *at = json_object_iter(paths); at; at = json_object_iter_next(paths, at))
        publish(server, json_object_iter_key(at));
}

static Analysis *checked(Server *server, OpenFile *file) {
    const char *path = file->document->path;
    Analysis *a = analysis_for(server, file);
    if (json_object_get(server->exposed, path))
        return a;
    analysis_check(a);
    bool was_reached = map_get(&a->files, text_of(path)) || a->diags.errors;
    if (was_reached || strcmp(a->root, path) == 0)
        return a;
    json_string_set_nocheck(file->root, path); // it is included no more
    return checked(server, file);
}

// Adds to `touched` the paths whose diagnostics may have changed.
static void check_file(Server *server, OpenFile *file, json_t *touched) {
    Analysis *a = checked(server, file);
    json_object_update(touched, file->findings);
    json_decref(file->findings);
    json_decref(file->reads);
    file->findings = json_object();
    file->reads = json_object();
    file->is_stale = false;
    list_for(file->findings, file->document->path);
    EACH (diagnostic, a->diags.kept)
        add_finding(server, a, diagnostic, file->findings);
    for (size_t i = 0; i < a->files.capacity; i++)
        if (a->files.entries[i].value)
            json_object_set_new_nocheck(file->reads, a->files.entries[i].key.start, json_null());
    json_object_update(touched, file->findings);
    analysis_free(a);
}

void check_stale_files(Server *server) {
    json_t *touched = json_object();
    EACH (file, server->files)
        if ((*file)->is_stale)
            check_file(server, *file, touched);
    publish_findings(server, touched);
    json_decref(touched);
}
