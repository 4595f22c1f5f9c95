// The inside of a shell.
#pragma once

#include "debug/expression.h"
#include "debug/format.h"
#include "debug/shell/shell.h"

typedef struct {
    int number;
    const char *format, *expression; // the first is as typed, or ""
    const DebugRoutine *routine;     // not NULL: it is shown only in there
} Display;

// What `x` is asked for.
typedef struct {
    uint64_t count;
    char letter; // 0: not given
    int bits;    // likewise
} Format;

struct Shell {
    Arena *arena, *scratch; // the second lasts for a line
    Debugger *d;
    Writer *out;
    size_t frame;
    const char *problem;
    bool has_quit;
    Writer repeated;        // the line that an empty one stands for
    Breakpoint *collecting; // commands for it
    Strings due;            // the commands of the breakpoint that was just hit
    VEC(Display) displays;
    int last_display;
    Line listed; // where `list` goes on; with no path, around the frame's line
    int first_listed;
    struct {
        Space space; // without a memory at first
        uint64_t address;
        Format format;
    } examined; // where `x` goes on
};

// A command gets what follows its name, without blanks around it, and a number from its table.
typedef void Action(Shell *s, const char *arguments, int variant);

typedef struct {
    const char *name, *short_names; // the second are separated by blanks
    Action *act;
    int variant;
    const char *usage, *help;
} Command;

// ---- shell.c

extern const Command shell_commands[], shell_topics[]; // each ends with a zeroed one

// By a name, a short one, or the start of only one. NULL if it failed.
const Command *find_command(Shell *s, const Command *table, Text name);

bool shell_fail(Shell *s, const char *format, ...) PRINTF_LIKE(2, 3);
void repeat_as(Shell *s, const char *line);
const Frame *selected_frame(Shell *s);
Evaluation evaluation_in(Shell *s, const Frame *frame);

// Takes over its problem. Gives whether it had none.
bool has_succeeded(Shell *s, const Evaluation *e);

// Moves `*text` past the word and the blanks behind it.
Text take_argument(const char **text);

// Leaves `*count` as it is if the text is empty.
bool read_count(Shell *s, const char *text, int64_t *count);

// ---- stopping.c

// Code by a line, a function, a label or `*ADDRESS`. None if it failed.
Spots read_location(Shell *s, const char *text);

// The frame's line, or else that of `main`.
Line default_line(Shell *s);

// Whether the text is `N`, `+N`, `-N` or `FILE:N`.
bool read_line_number(Shell *s, const char *text, Line *line);

// As in `Temporary breakpoint`.
const char *title_of(const Breakpoint *b);

enum { DELETE, DISABLE, ENABLE };
Action do_break, do_watch, do_condition, do_ignore, do_commands, do_change, do_clear,
    show_breakpoints;

// ---- running.c

enum { IN_REVERSE = 0x100 }; // beside a Move
enum { TO_END, TO_MAIN, TO_FIRST };
Action do_move, do_run, do_until, do_who, show_history;

// ---- source.c

// Debug data gives whole paths, of which the name is enough.
const char *shown_path(Line line);

// Cells of code, in the bank of that spot.
Space code_space(const Shell *s, Spot spot);

// Likewise in the bank of a value's space, if it has one.
Space as_code(const Shell *s, Space space);

void write_frame(Shell *s, const Frame *frame, bool shows_address);
void write_source_line(Shell *s, Line line);

// Gives the next address.
uint64_t write_instruction(Shell *s, Space space, uint64_t address, bool shows_cells);
void write_place(Shell *s, bool names_frame, bool shows_instruction);
Action do_backtrace, do_frame, do_list, do_disassemble, show_frame, show_line;

// ---- data.c

// Gives how many there are.
size_t write_variables(Shell *s, bool are_parameters, const char *indent);
void write_displays(Shell *s);
void write_result(Shell *s, Evaluation *e, Value value, char letter);
Action do_print, do_set, do_examine, do_type, do_display, do_undisplay, show_registers,
    show_variables, show_displays, show_symbol;
