// Takes requests, and sends responses and events.
#include "editor/dap/adapter.h"

typedef struct {
    const char *command;
    Handler *handle;
    int variant;
    bool needs_no_program;
} Request;

static const Request requests[] = {
    {"initialize", on_initialize, .needs_no_program = true},
    {"launch", on_launch, .needs_no_program = true},
    {"threads", on_threads, .needs_no_program = true},
    {"disconnect", on_sequel, THEN_END, true},
    {"setExceptionBreakpoints", on_sequel, THEN_NOTHING, true}, // a fault always stops
    {"configurationDone", on_sequel, THEN_START},
    {"restart", on_restart},
    {"pause", on_pause},
    {"continue", on_move, MOVE_CONTINUE},
    {"next", on_move, MOVE_NEXT},
    {"stepIn", on_move, MOVE_STEP},
    {"stepOut", on_move, MOVE_FINISH},
    {"stepBack", on_move, IN_REVERSE | MOVE_NEXT},
    {"reverseContinue", on_move, IN_REVERSE | MOVE_CONTINUE},
    {"setBreakpoints", on_set_breakpoints, AT_LINES},
    {"setFunctionBreakpoints", on_set_breakpoints, AT_FUNCTIONS},
    {"setInstructionBreakpoints", on_set_breakpoints, AT_INSTRUCTIONS},
    {"setDataBreakpoints", on_set_breakpoints, AT_DATA},
    {"dataBreakpointInfo", on_data_breakpoint_info},
    {"stackTrace", on_stack_trace},
    {"disassemble", on_disassemble},
    {"scopes", on_scopes},
    {"variables", on_variables},
    {"setVariable", on_set_variable},
    {"evaluate", on_evaluate},
    {"completions", on_completions},
    {"readMemory", on_read_memory},
};

const char *string_in(const json_t *object, const char *key) {
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

json_int_t number_in(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

bool flag_in(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

json_t *string_of(const char *string) {
    return rpc_string(text_of(string));
}

json_t *refuse(Adapter *a, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (!a->problem)
        a->problem = arena_vprintf(a->scratch, format, values);
    va_end(values);
    return NULL;
}

void send_event(Adapter *a, const char *name, json_t *body) {
    rpc_send(a->rpc, json_pack("{sI ss ss so*}", "seq", ++a->sequence, "type", "event", "event",
                               name, "body", body));
}

void send_output(Adapter *a, const char *category, Text text) {
    if (text.length)
        send_event(a, "output",
                   json_pack("{ss so}", "category", category, "output", rpc_string(text)));
}

static void respond(Adapter *a, const json_t *request, json_t *body) {
    if (a->problem) {
        json_decref(body);
        body = json_object();
    }
    rpc_send(a->rpc, json_pack("{sI ss sI so sb so* so*}", "seq", ++a->sequence, "type", "response",
                               "request_seq", number_in(request, "seq"), "command",
                               string_of(string_in(request, "command")), "success", !a->problem,
                               "message", a->problem ? string_of(a->problem) : NULL, "body", body));
}

static json_t *handle(Adapter *a, const json_t *message) {
    const char *command = string_in(message, "command");
    if (strcmp(string_in(message, "type"), "request") != 0 || !*command)
        return refuse(a, "expected a request with a `command`");
    for (const Request *request = requests; request < requests + COUNT(requests); request++)
        if (strcmp(command, request->command) == 0)
            return a->d || request->needs_no_program
                       ? request->handle(a, json_object_get(message, "arguments"), request->variant)
                       : refuse(a, "no program has been launched");
    return refuse(a, "the request `%.60s` is not supported", command);
}

// Gives a request, or a string that says what was malformed; NULL at the end.
static json_t *next_message(Adapter *a) {
    json_t *message = json_incref(json_array_get(a->waiting, 0));
    if (message) {
        json_array_remove(a->waiting, 0);
        return message;
    }
    RpcStatus status = rpc_receive(a->rpc, &message);
    return status == RPC_MESSAGE     ? message
           : status == RPC_MALFORMED ? string_of(a->rpc->problem)
                                     : NULL;
}

void dap_serve(Arena *arena, Rpc *rpc, Launcher *launch, void *context) {
    Adapter a = {arena,           .rpc = rpc,       launch, context, .waiting = json_array(),
                 .first_line = 1, .first_column = 1};
    for (json_t *message; !a.is_over && (message = next_message(&a));) {
        a.scratch = arena_child(arena);
        a.problem = json_string_value(message);
        respond(&a, message, a.problem ? NULL : handle(&a, message));
        json_decref(message);
        follow_up(&a);
        arena_free(a.scratch);
    }
    json_decref(a.waiting);
    if (a.d)
        debugger_free(a.d);
}
