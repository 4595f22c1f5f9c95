// What the parts of the language server share.
#pragma once

#include "editor/analysis.h"
#include "editor/lsp/lsp.h"

// It lives in its document's arena.
typedef struct {
    Document *document;
    const char *uri;
    json_int_t version;
    json_t *root;     // the path that is checked in its place; NULL until that is sought
    json_t *reads;    // has a key for each path that the last check asked for
    json_t *findings; // of that check: for each path, its diagnostics
    bool is_stale;
} OpenFile;

typedef struct {
    Arena *arena;
    Arena *scratch;        // for one message
    Arena *settings_arena; // NULL until the editor gives some
    Rpc *rpc;
    const LspHost *host;
    Workspace workspace;
    VEC(OpenFile *) files;
    json_t *exposed;    // has the path of each bundled source that was shown; those go unchecked
    const char *folder; // where relative paths of the settings start
    enum { SERVER_NEW, SERVER_RUNNING, SERVER_SHUT_DOWN } state;
} Server;

// Gives a request's result, json_null() for a notification, or NULL if the parameters are wrong.
typedef json_t *Handler(Server *server, json_t *parameters);

// places.c. Columns count UTF-16 units.
const char *path_of_uri(Arena *arena, const char *uri, const char *language);
json_t *uri_of_path(const Server *server, const char *path);
bool names_document(json_t *parameters);
OpenFile *find_open_file(const Server *server, json_t *parameters); // by their `textDocument`

// A position past the end of its line, or of the text, means that end. False if it is malformed.
bool offset_of_position(Text text, json_t *position, size_t *offset);
json_t *range_of_span(const Analysis *analysis, Span span);

// The tidy path of a span's file; NULL if it is nowhere, or bundled.
const char *path_of_span(const Analysis *analysis, Span span);

// documents.c
Handler open_document, change_document, close_document, notice_disk, change_settings;
void take_settings(Server *server, json_t *given);
void release_file(OpenFile *file);
Analysis *analysis_for(Server *server, OpenFile *file); // lasts as long as `scratch`

// diagnostics.c
void check_stale_files(Server *server);
void publish_findings(Server *server, json_t *paths); // for each of its keys

// queries.c
Handler answer_definition, answer_hover, answer_completion;

// tokens.c
Handler answer_semantic_tokens;
json_t *semantic_token_types(void);
