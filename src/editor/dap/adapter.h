// The inside of the debug adapter.
#pragma once

#include "debug/expression.h"
#include "debug/format.h"
#include "debug/shell/shell.h"
#include "editor/dap/dap.h"

enum { THREAD_ID = 1 };

typedef enum { PARTS_OF_VALUE, LOCALS, GLOBALS, REGISTERS } HandleKind;

// What a `variablesReference` stands for.
typedef struct {
    HandleKind kind;
    size_t frame;
    Value value;
    const char *expression; // for that value
} Handle;

// Each request for breakpoints replaces those of its group: a path, or its command.
typedef struct {
    const char *group;
    Breakpoint *breakpoint;
} Entry;

typedef enum { THEN_NOTHING, THEN_START, THEN_MOVE, THEN_REPORT, THEN_END } Sequel;

typedef struct {
    Arena *arena, *scratch; // the second lasts for a request
    Rpc *rpc;
    Launcher *launcher;
    void *context;
    json_int_t sequence;
    json_t *waiting; // requests that came during a run
    bool is_over;
    int first_line; // 0 or 1, and likewise of columns
    int first_column;

    Debugger *d; // NULL until the launch
    const char *folder;
    Writer output, answer; // of the program, and of the shell
    Shell *shell;
    bool stops_on_entry;
    VEC(Entry) entries;

    const char *problem; // with the request in hand
    Sequel sequel;       // what follows its response
    Move move;
    Direction direction;
    bool is_pause_wanted, has_yielded; // the second: a run has paused only to let a request in

    Arena *handle_arena; // until the program moves
    VEC(Handle) handles;
} Adapter;

// Gives the body of the response, or NULL for none. `variant` comes from the table of requests.
typedef json_t *Handler(Adapter *a, const json_t *arguments, int variant);

// dap.c
json_t *refuse(Adapter *a, const char *format, ...) PRINTF_LIKE(2, 3);
void send_event(Adapter *a, const char *name, json_t *body);
void send_output(Adapter *a, const char *category, Text text);
json_t *string_of(const char *string);

// These give "", 0 and false for what is absent or of another type.
const char *string_in(const json_t *object, const char *key);
json_int_t number_in(const json_t *object, const char *key);
bool flag_in(const json_t *object, const char *key);

// session.c
enum { IN_REVERSE = 0x100 }; // beside a Move
Handler on_initialize, on_launch, on_sequel, on_move, on_pause, on_restart, on_threads;
void follow_up(Adapter *a);

// breakpoints.c
enum { AT_LINES, AT_FUNCTIONS, AT_INSTRUCTIONS, AT_DATA };
Handler on_set_breakpoints, on_data_breakpoint_info;

// code.c
Handler on_stack_trace, on_disassemble;
json_t *address_string(Adapter *a, uint64_t address);
bool read_address(Adapter *a, const char *text, uint64_t *address);

// variables.c
Handler on_scopes, on_variables, on_set_variable, on_evaluate, on_completions, on_read_memory;
void forget_handles(Adapter *a);

// The expression for what a request names by a reference and a name, and the frame that it is in.
const char *expression_named(Adapter *a, const json_t *arguments, size_t *frame);
