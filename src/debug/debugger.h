// The debugger's core, which the terminal, editors and the playground share. It runs a program
// forwards and backwards, and says where that stands in the source. expression.h and format.h read
// its data, and shell/shell.h takes gdb's commands.
#pragma once

#include "sim/sim.h"

enum { DEFAULT_HISTORY_BYTES = 256 << 20 };

typedef struct Debugger Debugger;

// Is asked every few milliseconds of a run.
typedef bool PauseAsker(void *context);

// A zeroed one is the default.
typedef struct {
    Engine engine;
    Console console; // sees each byte once, however often the run passes it
    size_t history_bytes;
    PauseAsker *wants_pause;
    void *context;
} DebuggerOptions;

// The program should keep its symbols and lines, and be built with debug data. It stands before its
// first instruction. Returns NULL if it reported an error. All the arguments must outlive it.
Debugger *debugger_new(Arena *arena, Diags *diags, const Machine *machine, const Program *program,
                       const DebuggerOptions *options);
void debugger_free(Debugger *d);

const Machine *debugger_machine(const Debugger *d);

// For registers, cells, counts and disassembly (sim/probe.h). After a change, call the second,
// which forgets what was to come.
Sim *debugger_sim(const Debugger *d);
void debugger_note_edit(Debugger *d);

// ---- Places

typedef struct {
    const char *path; // NULL: not known. Equal paths are one pointer.
    int number;
} Line;

typedef struct {
    uint64_t address;
    uint64_t place; // in the code memory, which differs in a bank
} Spot;

typedef VEC(Spot) Spots;

typedef struct {
    const char *name; // NULL: there is none
    uint64_t offset;
} Label;

// Whether banks take turns at that address.
static inline bool is_in_window(const Memory *memory, uint64_t address) {
    return address - memory->bank_address < memory->bank_cells;
}

// These go by the bank that is now mapped.
Spot debugger_spot_at(const Debugger *d, uint64_t address);
Line debugger_line_at(const Debugger *d, uint64_t address);
Label debugger_label_at(const Debugger *d, const Memory *memory, uint64_t address);

Line debugger_line_of(const Debugger *d, Spot spot);
Label debugger_label_of(const Debugger *d, const Memory *memory, Spot spot);

// That of `main`, or else the first that has code.
Line debugger_main_line(const Debugger *d);

// As lines have it; NULL if no code comes from such a file. The path may have other folders.
const char *debugger_find_path(const Debugger *d, const char *path);

// The code of a line, or else of the first after it that has any.
Spots debugger_find_line(const Debugger *d, Arena *arena, Line line);

// Where the body of a function starts, or a label.
Spots debugger_find_function(const Debugger *d, Arena *arena, Text name);

// Whether it is a virtual machine's instruction in a program for the host, which never gets there.
bool debugger_is_bytecode(const Debugger *d, Spot spot);

// The text of a line's file; NULL if it cannot be read.
const Source *debugger_source(Debugger *d, const char *path);

// False if the file ends before that line.
bool debugger_line_text(const Debugger *d, const Source *source, int number, Text *text);

// Gives the address after the instruction. The targets of jumps get labels. The writers may be
// NULL.
uint64_t debugger_disassemble(const Debugger *d, Spot spot, Writer *cells, Writer *text);

// ---- Frames

typedef struct {
    uint64_t pc;    // where it goes on
    Spot site;      // of the instruction that it is in
    uint64_t depth; // the calls that are open around it
    Label function;
    Line line;
    const DebugRoutine *routine; // NULL unless it was compiled
    bool has_address;
    uint64_t address;    // see DebugFrame
    uint64_t *registers; // by their indexes
    bool *is_lost;       // likewise; NULL in the innermost frame
} Frame;

// NULL unless its source declares one.
static inline const DebugFunction *function_of(const Frame *frame) {
    return frame->routine ? frame->routine->function : NULL;
}

// The innermost is 0, and always there. NULL past the outermost. They last until the program moves.
const Frame *debugger_frame(Debugger *d, size_t number);

// ---- Breakpoints

typedef enum {
    BREAK_AT_CODE,
    BREAK_ON_CHANGE, // of an expression
    BREAK_ON_PLACE,  // likewise, of the cells that it first stood for
    BREAK_ON_STORE,  // to those, even of what they already held
    BREAK_ON_READ,   // of those. While there is one of these two, nothing runs translated.
    BREAK_ON_ACCESS, // a read or a store
} BreakKind;

typedef struct Watch Watch;

// Those who hold one may set the members of the second group.
typedef struct {
    int number;
    BreakKind kind;
    Spots spots;
    const char *expression, *condition; // may be NULL
    bool is_enabled, is_deleted;
    uint64_t hits;
    Watch *watch;

    bool is_temporary;
    uint64_t hits_to_ignore;
    Strings commands;
} Breakpoint;

typedef VEC(Breakpoint *) Breakpoints;

const Breakpoints *debugger_breakpoints(const Debugger *d);
Breakpoint *debugger_break(Debugger *d, Spots spots);

// Gives NULL, and sets `*problem`, if the expression has none or no value that can change.
Breakpoint *debugger_watch(Debugger *d, BreakKind kind, const char *expression, const Frame *frame,
                           const char **problem);

// Gives what is wrong with the condition, or NULL. An empty one always holds.
const char *debugger_set_condition(Debugger *d, Breakpoint *breakpoint, const char *condition);
void debugger_enable(Debugger *d, Breakpoint *breakpoint, bool is_enabled);

// It can still be read afterwards.
void debugger_delete(Debugger *d, Breakpoint *breakpoint);

// ---- Running

typedef enum {
    MOVE_CONTINUE,
    MOVE_STEP, // to another line
    MOVE_NEXT, // likewise, but over calls
    MOVE_STEP_INSTRUCTION,
    MOVE_NEXT_INSTRUCTION,
    MOVE_FINISH, // out of the frame
} Move;

typedef enum { FORWARDS, BACKWARDS } Direction;

typedef enum {
    REST_ARRIVED,
    REST_BREAKPOINT,
    REST_OUT_OF_SCOPE, // the frame of a watched expression has gone, and so has the breakpoint
    REST_PAUSED,
    REST_HALTED,
    REST_FAULTED, // the machine is as it was before that instruction
    REST_HISTORY_START,
} RestKind;

// Why the program has come to rest. Its texts last until it moves again.
typedef struct {
    RestKind kind;
    const Breakpoint *breakpoint;
    const char *before, *after; // a watched value, in the order of the program's time
    const char *problem;        // a fault, or why a condition has no value
    int exit_status;
} Rest;

// `frame` is the number of the one to step in or to finish. Backwards, a watch stops before the
// instruction that stores.
Rest debugger_move(Debugger *d, Move move, Direction direction, size_t frame);

// Continues, unless there is a breakpoint right here.
Rest debugger_start(Debugger *d);

// Runs until the program comes to one of the spots, or leaves the frame.
Rest debugger_run_to(Debugger *d, Spots spots, size_t frame);

// Stays where it is unless `main` was compiled.
Rest debugger_run_to_main(Debugger *d);

// Goes back to the latest instruction that stored to an expression's cells or changed its register,
// past all breakpoints. With REST_HISTORY_START there is none. Then, and after a pause, the
// program has not moved.
Rest debugger_find_writer(Debugger *d, const char *expression, size_t frame, const char **problem);

// Goes back to the first instruction. False if history no longer reaches there.
bool debugger_restart(Debugger *d);

// Ends the current move soon. A signal handler may call it.
void debugger_pause(Debugger *d);

bool debugger_has_halted(const Debugger *d);

// Whether the program's output has stopped within a line, which the caller will now end.
bool debugger_ends_open_line(Debugger *d);

typedef struct {
    uint64_t first_step, step, last_step;
    size_t bytes, most_bytes;
    uint64_t bytes_written; // by the program, up to this step
} HistoryExtent;

HistoryExtent debugger_history(const Debugger *d);
