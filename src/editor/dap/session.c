// Launching and running.
#include "editor/dap/adapter.h"

json_t *on_initialize(Adapter *a, const json_t *arguments, int variant) {
    (void)variant;
    static const char *const abilities[] = {"ConfigurationDoneRequest", "FunctionBreakpoints",
                                            "ConditionalBreakpoints",   "HitConditionalBreakpoints",
                                            "InstructionBreakpoints",   "DataBreakpoints",
                                            "EvaluateForHovers",        "StepBack",
                                            "SteppingGranularity",      "SetVariable",
                                            "RestartRequest",           "CompletionsRequest",
                                            "DisassembleRequest",       "ReadMemoryRequest",
                                            "ValueFormattingOptions",   "DelayedStackTraceLoading"};
    a->first_line = !json_is_false(json_object_get(arguments, "linesStartAt1"));
    a->first_column = !json_is_false(json_object_get(arguments, "columnsStartAt1"));
    json_t *body = json_object();
    for (size_t i = 0; i < COUNT(abilities); i++)
        json_object_set_new(body, text_join(a->scratch, "supports", abilities[i]), json_true());
    return body;
}

// ---- During a run

static bool show_output(void *context, const char *bytes, size_t size) {
    send_output(context, "stdout", (Text){bytes, size});
    return true;
}

// Requests wait until the program rests. One that only continues makes way for them.
static bool wants_pause(void *context) {
    Adapter *a = context;
    while (!a->is_pause_wanted && rpc_is_pending(a->rpc)) {
        json_t *message = NULL;
        RpcStatus status = rpc_receive(a->rpc, &message);
        const char *command = status == RPC_MESSAGE ? string_in(message, "command") : "";
        a->is_pause_wanted = status == RPC_END || strcmp(command, "pause") == 0 ||
                             strcmp(command, "disconnect") == 0 || strcmp(command, "restart") == 0;
        if (status != RPC_END)
            json_array_append_new(a->waiting,
                                  status == RPC_MESSAGE ? message : string_of(a->rpc->problem));
    }
    a->has_yielded =
        json_array_size(a->waiting) && a->sequel == THEN_MOVE && a->move == MOVE_CONTINUE;
    return a->is_pause_wanted || a->has_yielded;
}

// ---- Requests

// `list` is a string or an array of them.
static void add_arguments(Adapter *a, Launch *launch, const char *option, const json_t *list) {
    size_t count = json_is_array(list) ? json_array_size(list) : list != NULL;
    for (size_t i = 0; i < count; i++) {
        const char *word = json_string_value(json_is_array(list) ? json_array_get(list, i) : list);
        if (!word)
            refuse(a, "`program`, `target`, `input` and `options` take strings");
        if (!word || !*word)
            continue;
        if (option)
            PUSH(a->arena, launch->arguments, option);
        PUSH(a->arena, launch->arguments, text_copy(a->arena, text_of(word)));
    }
}

json_t *on_launch(Adapter *a, const json_t *arguments, int variant) {
    (void)variant;
    if (a->d)
        return refuse(a, "a program has been launched already");
    a->output = writer_streaming(a->arena, show_output, a);
    Launch launch = {
        *string_in(arguments, "cwd") ? string_in(arguments, "cwd") : NULL,
        .options = {.console = {&a->output}, .wants_pause = wants_pause, .context = a}};
    add_arguments(a, &launch, NULL, json_object_get(arguments, "program"));
    if (!launch.arguments.count)
        return refuse(a, "`program` must name the file to debug");
    add_arguments(a, &launch, "-t", json_object_get(arguments, "target"));
    add_arguments(a, &launch, "--input", json_object_get(arguments, "input"));
    add_arguments(a, &launch, NULL, json_object_get(arguments, "options"));
    Writer messages = writer_in_memory(a->scratch);
    if (a->problem || !(a->d = a->launcher(a->context, &launch, &messages)))
        return refuse(a, "%s", writer_string(&messages));
    send_output(a, "console", text_of(writer_string(&messages)));
    a->folder = launch.folder;
    a->answer = writer_in_memory(a->arena);
    a->shell = shell_new(a->arena, a->d, &a->answer);
    a->stops_on_entry = flag_in(arguments, "stopOnEntry");
    forget_handles(a);
    send_event(a, "initialized", NULL);
    return NULL;
}

json_t *on_sequel(Adapter *a, const json_t *arguments, int variant) {
    (void)arguments;
    a->sequel = variant == THEN_NOTHING ? a->sequel : (Sequel)variant;
    return NULL;
}

json_t *on_move(Adapter *a, const json_t *arguments, int variant) {
    a->direction = variant & IN_REVERSE ? BACKWARDS : FORWARDS;
    a->move = variant & ~IN_REVERSE;
    if (strcmp(string_in(arguments, "granularity"), "instruction") == 0)
        a->move = a->move == MOVE_STEP   ? MOVE_STEP_INSTRUCTION
                  : a->move == MOVE_NEXT ? MOVE_NEXT_INSTRUCTION
                                         : a->move;
    a->sequel = THEN_MOVE;
    return variant == MOVE_CONTINUE ? json_pack("{sb}", "allThreadsContinued", true) : NULL;
}

json_t *on_pause(Adapter *a, const json_t *arguments, int variant) {
    (void)arguments, (void)variant;
    a->sequel = a->is_pause_wanted || a->sequel == THEN_MOVE ? THEN_REPORT : THEN_NOTHING;
    return NULL;
}

json_t *on_restart(Adapter *a, const json_t *arguments, int variant) {
    (void)variant;
    return debugger_restart(a->d) ? on_sequel(a, arguments, THEN_START)
                                  : refuse(a, "history no longer reaches the start");
}

json_t *on_threads(Adapter *a, const json_t *arguments, int variant) {
    (void)arguments, (void)variant;
    return json_pack("{s[{si so}]}", "threads", "id", THREAD_ID, "name",
                     string_of(a->d ? debugger_machine(a->d)->name : "machine"));
}

// ---- What follows them

static const char *reason_for(const Rest *rest) {
    switch (rest->kind) {
    case REST_BREAKPOINT: return rest->breakpoint->watch ? "data breakpoint" : "breakpoint";
    case REST_PAUSED: return "pause";
    case REST_FAULTED: return "exception";
    case REST_HISTORY_START: return "entry";
    default: return "step";
    }
}

static void report(Adapter *a, const Rest *rest) {
    if (rest->kind == REST_HALTED) {
        send_event(a, "exited", json_pack("{si}", "exitCode", rest->exit_status));
        send_event(a, "terminated", NULL);
        return;
    }
    json_t *hits =
        rest->kind == REST_BREAKPOINT ? json_pack("[i]", rest->breakpoint->number) : NULL;
    if (rest->problem)
        send_output(a, "console", text_of(text_join(a->scratch, rest->problem, "\n")));
    send_event(a, "stopped",
               json_pack("{ss si sb so* so*}", "reason", reason_for(rest), "threadId", THREAD_ID,
                         "allThreadsStopped", true, "hitBreakpointIds", hits, "text",
                         rest->problem ? string_of(rest->problem) : NULL));
}

static Rest start(Adapter *a) {
    if (a->stops_on_entry) {
        Rest rest = debugger_run_to_main(a->d);
        return rest.kind ? rest : (Rest){REST_HISTORY_START};
    }
    json_decref(on_move(a, NULL, MOVE_CONTINUE));
    return debugger_start(a->d);
}

void follow_up(Adapter *a) {
    Sequel sequel = a->sequel;
    a->is_over = sequel == THEN_END;
    if (sequel == THEN_NOTHING || a->is_over ||
        (sequel == THEN_MOVE && a->has_yielded && json_array_size(a->waiting)))
        return;
    forget_handles(a);
    a->is_pause_wanted = a->has_yielded = false;
    Rest rest = sequel == THEN_START ? start(a)
                : sequel == THEN_MOVE
                    ? debugger_move(a->d, a->move, a->direction, 0)
                    : (Rest){debugger_has_halted(a->d) ? REST_HALTED : REST_PAUSED};
    bool is_broken_off = sequel != THEN_REPORT && rest.kind == REST_PAUSED;
    a->sequel = is_broken_off && !a->is_pause_wanted ? THEN_MOVE : THEN_NOTHING;
    if (is_broken_off) // the request that did it says what follows
        return;
    a->is_pause_wanted = false;
    report(a, &rest);
}
