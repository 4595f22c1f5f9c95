// The server's life, and JSON-RPC: which handler gets a message, and what a wrong one is told.
#include "editor/lsp/server.h"

enum {
    ERROR_PARSE = -32700,
    ERROR_INVALID_REQUEST = -32600,
    ERROR_NO_SUCH_METHOD = -32601,
    ERROR_INVALID_PARAMETERS = -32602,
    ERROR_NOT_INITIALIZED = -32002,
};

static json_t *initialize(Server *server, json_t *parameters) {
    enum { SYNC_BY_CHANGES = 2 };
    if (!json_is_object(parameters))
        return NULL;
    const char *folder = json_string_value(json_object_get(parameters, "rootUri"));
    if (folder)
        server->folder = text_join(server->arena, path_of_uri(server->scratch, folder, ""), "/");
    take_settings(server, json_object_get(parameters, "initializationOptions"));
    server->state = SERVER_RUNNING;
    json_t *capabilities =
        json_pack("{s:s,s:{s:b,s:i,s:b},s:b,s:b,s:{s:[s]},s:{s:{s:o,s:[]},s:b}}",
                  "positionEncoding", "utf-16", "textDocumentSync", "openClose", true, "change",
                  SYNC_BY_CHANGES, "save", true, "definitionProvider", true, "hoverProvider", true,
                  "completionProvider", "triggerCharacters", ".", "semanticTokensProvider",
                  "legend", "tokenTypes", semantic_token_types(), "tokenModifiers", "full", true);
    return json_pack("{s:o,s:{s:s,s:s}}", "capabilities", capabilities, "serverInfo", "name",
                     "corewright", "version", COREWRIGHT_VERSION);
}

static json_t *shut_down(Server *server, json_t *parameters) {
    (void)parameters;
    server->state = SERVER_SHUT_DOWN;
    return json_null();
}

static Handler *find_handler(const char *method) {
    static const struct {
        const char *method;
        Handler *handler;
    } handlers[] = {
        {"initialize", initialize},
        {"shutdown", shut_down},
        {"textDocument/didOpen", open_document},
        {"textDocument/didChange", change_document},
        {"textDocument/didSave", notice_disk},
        {"textDocument/didClose", close_document},
        {"workspace/didChangeWatchedFiles", notice_disk},
        {"workspace/didChangeConfiguration", change_settings},
        {"textDocument/definition", answer_definition},
        {"textDocument/hover", answer_hover},
        {"textDocument/completion", answer_completion},
        {"textDocument/semanticTokens/full", answer_semantic_tokens},
    };
    for (size_t i = 0; i < COUNT(handlers); i++)
        if (strcmp(method, handlers[i].method) == 0)
            return handlers[i].handler;
    return NULL;
}

// A notification has no `id`, and may not be answered; its mistake goes to the editor's log.
static void refuse(Server *server, json_t *id, int code, const char *why) {
    json_t *text = rpc_string(text_of(why));
    if (id)
        rpc_send(server->rpc, json_pack("{s:s,s:O,s:{s:i,s:o}}", "jsonrpc", "2.0", "id", id,
                                        "error", "code", code, "message", text));
    else
        rpc_send(server->rpc, json_pack("{s:s,s:s,s:{s:i,s:o}}", "jsonrpc", "2.0", "method",
                                        "window/logMessage", "params", "type", 1, "message", text));
}

static void call(Server *server, json_t *id, const char *method, json_t *parameters) {
    Handler *handler = find_handler(method);
    json_t *result = NULL;
    if (!handler && !id)
        return;
    if (server->state == SERVER_NEW && handler != initialize)
        refuse(server, id, ERROR_NOT_INITIALIZED, "`initialize` must come first");
    else if (server->state == SERVER_SHUT_DOWN)
        refuse(server, id, ERROR_INVALID_REQUEST, "only `exit` may follow `shutdown`");
    else if (server->state == SERVER_RUNNING && handler == initialize)
        refuse(server, id, ERROR_INVALID_REQUEST, "`initialize` may come only once");
    else if (!handler)
        refuse(server, id, ERROR_NO_SUCH_METHOD,
               arena_printf(server->scratch, "there is no method `%s`", method));
    else if (!(result = handler(server, parameters)))
        refuse(server, id, ERROR_INVALID_PARAMETERS,
               arena_printf(server->scratch, "`%s` cannot take these parameters", method));
    else if (id)
        rpc_send(server->rpc,
                 json_pack("{s:s,s:O,s:O}", "jsonrpc", "2.0", "id", id, "result", result));
    json_decref(result);
}

// False at `exit`.
static bool handle(Server *server, json_t *message) {
    json_t *id = json_object_get(message, "id");
    const char *method = json_string_value(json_object_get(message, "method"));
    if (method && strcmp(method, "exit") == 0)
        return false;
    if (id && !json_is_integer(id) && !json_is_string(id))
        refuse(server, json_null(), ERROR_INVALID_REQUEST, "an `id` is an integer or a string");
    else if (!method)
        refuse(server, id ? id : json_null(), ERROR_INVALID_REQUEST, "the message has no `method`");
    else
        call(server, id, method, json_object_get(message, "params"));
    return true;
}

// False at the end.
static bool serve_message(Server *server) {
    json_t *message;
    RpcStatus status = rpc_receive(server->rpc, &message);
    if (status == RPC_MALFORMED)
        refuse(server, json_null(), ERROR_PARSE, server->rpc->problem);
    if (status != RPC_MESSAGE)
        return status != RPC_END;
    bool goes_on = handle(server, message);
    json_decref(message);
    return goes_on;
}

bool lsp_serve(Arena *arena, Rpc *rpc, const LspHost *host) {
    Server server = {arena,
                     .rpc = rpc,
                     host,
                     {arena, host->disk, host->settings},
                     .exposed = json_object(),
                     .folder = "/"};
    for (bool goes_on = true; goes_on && !rpc->out->has_failed; arena_free(server.scratch)) {
        server.scratch = arena_child(arena);
        goes_on = serve_message(&server);
        // Keys that are typed faster than a check takes are checked together.
        if (goes_on && server.state == SERVER_RUNNING && !rpc_is_pending(rpc))
            check_stale_files(&server);
    }
    EACH (file, server.files)
        release_file(*file);
    json_decref(server.exposed);
    return server.state == SERVER_SHUT_DOWN;
}
