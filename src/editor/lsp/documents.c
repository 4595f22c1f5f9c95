// Keeps the workspace as the editor has it, and notes which files must be checked again.
#include "driver/target.h"
#include "editor/lsp/server.h"

// Who includes whom may have changed as well.
static void forget_file(OpenFile *file) {
    json_decref(file->root);
    file->root = NULL;
    file->is_stale = true;
}

static void forget_everything(Server *server) {
    EACH (file, server->files)
        forget_file(*file);
}

void release_file(OpenFile *file) {
    json_decref(file->root);
    json_decref(file->reads);
    json_decref(file->findings);
}

Analysis *analysis_for(Server *server, OpenFile *file) {
    if (!file->root)
        file->root = json_string_nocheck(
            workspace_find_root(&server->workspace, server->scratch, file->document->path));
    const char *root = text_copy(server->scratch, text_of(json_string_value(file->root)));
    return analysis_new(server->scratch, &server->workspace, root);
}

// An editor that watches no files may not have told of one that is new on the disk, and that
// may be what another was missing.
static bool may_care_for(const OpenFile *file, const Document *document, const Strings *included) {
    EACH (path, *included)
        if (file->root && strcmp(*path, json_string_value(file->root)) == 0)
            return true;
    return json_object_get(file->reads, document->path) ||
           json_array_size(json_object_get(file->findings, file->document->path));
}

// To most other files it is all the same whether one is open, as long as the disk has its text.
static void notice_coming_or_going(Server *server, const Document *document) {
    bool is_saved = workspace_is_saved(&server->workspace, server->scratch, document);
    Strings included = document_includes(server->scratch, document);
    EACH (file, server->files)
        if (!is_saved || may_care_for(*file, document, &included))
            forget_file(*file);
}

static void close_file(Server *server, OpenFile *file) {
    EACH (item, server->files)
        if (*item == file)
            *item = LAST(server->files);
    server->files.count--;
    publish_findings(server, file->findings);
    release_file(file);
    notice_coming_or_going(server, file->document);
    workspace_close(&server->workspace, file->document);
}

json_t *open_document(Server *server, json_t *parameters) {
    const char *uri, *language = "";
    json_int_t version = 0;
    Text text;
    if (json_unpack(parameters, "{s:{s:s,s?s,s?I,s:s%}}", "textDocument", "uri", &uri, "languageId",
                    &language, "version", &version, "text", &text.start, &text.length))
        return NULL;
    const char *path = path_of_uri(server->scratch, uri, language);
    for (size_t i = server->files.count; i--;) {
        OpenFile *earlier = server->files.items[i];
        if (strcmp(earlier->uri, uri) == 0 || strcmp(earlier->document->path, path) == 0)
            close_file(server, earlier);
    }
    Document *document = workspace_open(&server->workspace, path);
    document_replace(document, 0, 0, text);
    PUSH(server->arena, server->files,
         CLONE(document->arena, OpenFile, document, text_copy(document->arena, text_of(uri)),
               version, .is_stale = true));
    notice_coming_or_going(server, document);
    return json_null();
}

static bool apply_change(Document *document, json_t *change) {
    json_t *range = NULL;
    Text text;
    size_t start = 0, end = document->text.count;
    if (json_unpack(change, "{s?o,s:s%}", "range", &range, "text", &text.start, &text.length))
        return false;
    if (range && !json_is_null(range) &&
        !(offset_of_position(document_text(document), json_object_get(range, "start"), &start) &&
          offset_of_position(document_text(document), json_object_get(range, "end"), &end) &&
          start <= end))
        return false;
    document_replace(document, start, end, text);
    return true;
}

json_t *change_document(Server *server, json_t *parameters) {
    OpenFile *changed = find_open_file(server, parameters);
    json_t *changes = json_object_get(parameters, "contentChanges");
    if (!changed || !json_is_array(changes))
        return NULL;
    json_unpack(parameters, "{s:{s:I}}", "textDocument", "version", &changed->version);
    EACH (file, server->files)
        (*file)->is_stale |=
            *file == changed || json_object_get((*file)->reads, changed->document->path);
    for (size_t i = 0; i < json_array_size(changes); i++)
        if (!apply_change(changed->document, json_array_get(changes, i)))
            return NULL;
    return json_null();
}

json_t *close_document(Server *server, json_t *parameters) {
    OpenFile *file = find_open_file(server, parameters);
    if (!file)
        return NULL;
    close_file(server, file);
    return json_null();
}

json_t *notice_disk(Server *server, json_t *parameters) {
    (void)parameters;
    forget_everything(server);
    return json_null();
}

static const char *setting_path(Server *server, const char *path) {
    return path_beside(server->settings_arena, server->folder, path);
}

static void take_strings(Server *server, json_t *array, bool are_paths, Strings *strings) {
    if (json_array_size(array))
        *strings = (Strings){0};
    Arena *arena = server->settings_arena;
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *item = json_string_value(json_array_get(array, i));
        if (item)
            PUSH(arena, *strings,
                 are_paths ? setting_path(server, item) : text_copy(arena, text_of(item)));
    }
}

void take_settings(Server *server, json_t *given) {
    if (!json_is_object(given))
        return;
    if (server->settings_arena)
        arena_free(server->settings_arena);
    server->settings_arena = arena_child(server->arena);
    Settings *settings = &server->workspace.settings;
    *settings = server->host->settings;
    const char *target = json_string_value(json_object_get(given, "target"));
    if (target && *target)
        settings->target = target_is_path(target)
                               ? setting_path(server, target)
                               : text_copy(server->settings_arena, text_of(target));
    take_strings(server, json_object_get(given, "includeFolders"), true,
                 &settings->include_folders);
    take_strings(server, json_object_get(given, "definitions"), false, &settings->definitions);
    forget_everything(server);
}

json_t *change_settings(Server *server, json_t *parameters) {
    take_settings(server, json_object_get(json_object_get(parameters, "settings"), "corewright"));
    return json_null();
}
