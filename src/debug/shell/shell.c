#include "debug/shell/commands.h"

enum { MAX_LINE_BYTES = 1 << 16 };

static Action do_info, do_help, do_echo, do_quit, do_nothing;

// clang-format off
const Command shell_commands[] = {
    {"break", "b br", do_break, false, "[WHERE] [if CONDITION]", "stop at a line, a function, a label or *ADDRESS"},
    {"tbreak", "tb", do_break, true, "[WHERE] [if CONDITION]", "stop there once"},
    {"watch", "w", do_watch, BREAK_ON_CHANGE, "[-l] EXPRESSION [if CONDITION]", "stop when a value changes"},
    {"rwatch", "", do_watch, BREAK_ON_READ, "EXPRESSION [if CONDITION]", "stop when its cells are read"},
    {"awatch", "", do_watch, BREAK_ON_ACCESS, "EXPRESSION [if CONDITION]", "likewise, or stored to"},
    {"condition", "", do_condition, 0, "N [CONDITION]", "set or remove a breakpoint's condition"},
    {"ignore", "", do_ignore, 0, "N COUNT", "pass a breakpoint so many times"},
    {"commands", "", do_commands, 0, "[N]", "give it the commands that follow, up to `end`"},
    {"delete", "d", do_change, DELETE, "[N...]", "delete breakpoints, or all"},
    {"disable", "dis", do_change, DISABLE, "[N...]", "switch them off"},
    {"enable", "en", do_change, ENABLE, "[N...]", "switch them on"},
    {"clear", "", do_clear, 0, "[WHERE]", "delete the breakpoints there"},
    {"run", "r", do_run, TO_END, "", "run from the start"},
    {"start", "", do_run, TO_MAIN, "", "run from the start to `main`"},
    {"starti", "", do_run, TO_FIRST, "", "go to the first instruction"},
    {"continue", "c fg", do_move, MOVE_CONTINUE, "[COUNT]", "run on"},
    {"step", "s", do_move, MOVE_STEP, "[COUNT]", "run to the next line"},
    {"next", "n", do_move, MOVE_NEXT, "[COUNT]", "likewise, over calls"},
    {"stepi", "si", do_move, MOVE_STEP_INSTRUCTION, "[COUNT]", "run one instruction"},
    {"nexti", "ni", do_move, MOVE_NEXT_INSTRUCTION, "[COUNT]", "likewise, over a call"},
    {"finish", "fin", do_move, MOVE_FINISH, "", "run until the function returns"},
    {"until", "u advance", do_until, 0, "[WHERE]", "run to there, or out of a loop"},
    {"reverse-continue", "rc", do_move, IN_REVERSE | MOVE_CONTINUE, "[COUNT]", "run backwards"},
    {"reverse-step", "rs", do_move, IN_REVERSE | MOVE_STEP, "[COUNT]", "go back a line"},
    {"reverse-next", "rn", do_move, IN_REVERSE | MOVE_NEXT, "[COUNT]", "likewise, over calls"},
    {"reverse-stepi", "rsi", do_move, IN_REVERSE | MOVE_STEP_INSTRUCTION, "[COUNT]", "go back an instruction"},
    {"reverse-nexti", "rni", do_move, IN_REVERSE | MOVE_NEXT_INSTRUCTION, "[COUNT]", "likewise, over a call"},
    {"reverse-finish", "", do_move, IN_REVERSE | MOVE_FINISH, "", "go back to the call"},
    {"who", "", do_who, 0, "EXPRESSION", "go back to the instruction that last wrote it"},
    {"record", "", do_nothing, 0, "", "nothing: history is always on"},
    {"backtrace", "bt where", do_backtrace, 0, "[full] [COUNT]", "list the frames"},
    {"frame", "f", do_frame, 0, "[N]", "select a frame"},
    {"up", "", do_frame, 1, "[COUNT]", "select the caller"},
    {"down", "", do_frame, -1, "[COUNT]", "select the callee"},
    {"print", "p", do_print, 0, "[/FORMAT] EXPRESSION", "show a value; the formats are x d u o t c a z"},
    {"set", "", do_set, 0, "[var] PLACE = EXPRESSION", "change a variable, a register or cells"},
    {"x", "", do_examine, 0, "[/COUNT FORMAT SIZE] ADDRESS", "show memory; also as f, s or i, in sizes b h w g"},
    {"display", "disp", do_display, 0, "[/FORMAT] EXPRESSION", "show a value at each stop"},
    {"undisplay", "", do_undisplay, 0, "[N...]", "no longer do so"},
    {"whatis", "", do_type, false, "EXPRESSION", "show a type"},
    {"ptype", "", do_type, true, "EXPRESSION", "show it with its members"},
    {"list", "l", do_list, 0, "[WHERE[,LAST] | -]", "show source"},
    {"disassemble", "disas", do_disassemble, 0, "[/r] [/s] [WHERE[,END | ,+COUNT]]", "show instructions, with cells or source"},
    {"info", "i", do_info, 0, "TOPIC", "show one of these:"},
    {"echo", "", do_echo, 0, "TEXT", "write a text, with C's escapes"},
    {"help", "h", do_help, 0, "[COMMAND]", "show this"},
    {"quit", "q exit", do_quit, 0, "", "leave"},
    {0},
};

const Command shell_topics[] = {
    {"registers", "r all-registers", show_registers, 0, "[NAME...]", "registers and flags"},
    {"breakpoints", "b watchpoints", show_breakpoints, 0, "", "breakpoints and watches"},
    {"locals", "", show_variables, false, "", "the frame's variables"},
    {"args", "", show_variables, true, "", "its arguments"},
    {"frame", "f", show_frame, 0, "", "its address and its caller"},
    {"line", "", show_line, 0, "[WHERE]", "the address of a line"},
    {"symbol", "", show_symbol, 0, "ADDRESS", "the label at an address"},
    {"display", "", show_displays, 0, "", "what is shown at each stop"},
    {"history", "record", show_history, 0, "", "counts, and how far back it can go"},
    {0},
};
// clang-format on

// ---- For the commands

bool shell_fail(Shell *s, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (!s->problem)
        s->problem = arena_vprintf(s->scratch, format, values);
    va_end(values);
    return false;
}

void repeat_as(Shell *s, const char *line) {
    s->repeated.buffer.count = 0;
    write_string(&s->repeated, line);
}

const Frame *selected_frame(Shell *s) {
    const Frame *frame = debugger_frame(s->d, s->frame);
    return frame ? frame : debugger_frame(s->d, s->frame = 0);
}

Evaluation evaluation_in(Shell *s, const Frame *frame) {
    return (Evaluation){s->d, s->scratch, frame};
}

bool has_succeeded(Shell *s, const Evaluation *e) {
    return !e->problem || shell_fail(s, "%s", e->problem);
}

Text take_argument(const char **text) {
    Text word = {*text, strcspn(*text, " \t")};
    *text += word.length;
    *text += strspn(*text, " \t");
    return word;
}

bool read_count(Shell *s, const char *text, int64_t *count) {
    Evaluation e = evaluation_in(s, selected_frame(s));
    if (*text)
        *count = (int64_t)value_integer(&e, value_of_text(&e, text));
    return has_succeeded(s, &e);
}

static bool is_named(const Command *command, Text name) {
    for (const char *others = command->short_names; *others;)
        if (text_equal(take_argument(&others), name))
            return true;
    return text_is(name, command->name);
}

const Command *find_command(Shell *s, const Command *table, Text name) {
    const Command *found = NULL;
    Writer rivals = writer_in_memory(s->scratch);
    Suggestion suggestion = {.wrong = name};
    size_t count = 0;
    name = text_of(text_lower(s->scratch, name));
    for (const Command *command = table; command->name; command++) {
        if (is_named(command, name))
            return command;
        suggestion_offer(&suggestion, text_of(command->name));
        if (name.length && strncmp(command->name, name.start, name.length) == 0) {
            write_format(&rivals, "%s%s", count++ ? ", " : "", command->name);
            found = command;
        }
    }
    const char *hint = suggestion_hint(s->scratch, &suggestion);
    if (count > 1)
        shell_fail(s, "`%s` may be any of %s", name.start, writer_string(&rivals));
    else if (!count)
        shell_fail(s, "unknown %s `%.40s`%s", table == shell_topics ? "topic" : "command",
                   name.start, *hint ? hint : "; `help` lists them");
    return count == 1 ? found : NULL;
}

// ---- Its own commands

static void write_help(Shell *s, const Command *command, const char *prefix) {
    enum { HELP_COLUMN = 52 };
    uint64_t start = writer_position(s->out);
    write_format(s->out, "%s%s", prefix, command->name);
    for (const char *others = command->short_names; *others;) {
        Text name = take_argument(&others);
        write_format(s->out, ", %.*s", TEXT_ARGS(name));
    }
    write_format(s->out, " %s  ", command->usage);
    write_padding(s->out, start + HELP_COLUMN);
    write_format(s->out, "%s\n", command->help);
    for (const Command *topic = shell_topics; command->act == do_info && topic->name; topic++)
        write_help(s, topic, "  ");
}

static void do_help(Shell *s, const char *arguments, int variant) {
    (void)variant;
    const Command *only =
        *arguments ? find_command(s, shell_commands, take_argument(&arguments)) : NULL;
    for (const Command *command = shell_commands; command->name && !s->problem; command++)
        if (!only || command == only)
            write_help(s, command, "");
}

static void perform(Shell *s, const Command *command, const char *arguments) {
    if (command && *arguments && !*command->usage && command->act != do_nothing)
        shell_fail(s, "`%s` takes no argument", command->name);
    else if (command)
        command->act(s, arguments, command->variant);
}

static void do_info(Shell *s, const char *arguments, int variant) {
    Text topic = take_argument(&arguments);
    if (topic.length)
        perform(s, find_command(s, shell_topics, topic), arguments);
    else
        do_help(s, "info", variant);
}

static void do_echo(Shell *s, const char *arguments, int variant) {
    (void)variant;
    while (*arguments) {
        int byte = *arguments == '\\' && arguments[1] ? read_escape(&arguments)
                                                      : (unsigned char)*arguments++;
        write_char(s->out, (char)(byte < 0 ? '?' : byte));
    }
}

static void do_quit(Shell *s, const char *arguments, int variant) {
    (void)arguments, (void)variant;
    s->has_quit = true;
}

static void do_nothing(Shell *s, const char *arguments, int variant) {
    (void)s, (void)arguments, (void)variant;
}

// ---- Lines

Shell *shell_new(Arena *arena, Debugger *d, Writer *out) {
    return CLONE(arena, Shell, arena, arena_child(arena), d, out,
                 .repeated = writer_in_memory(arena));
}

static const Command *take_command(Shell *s, const char **rest) {
    const char *start = *rest;
    while (is_name_char(**rest) || **rest == '-')
        ++*rest;
    return find_command(s, shell_commands,
                        *rest == start ? take_argument(rest) : text_between(start, *rest));
}

bool shell_knows_command(Shell *s, const char *line) {
    return s->collecting || take_command(s, &line);
}

static void execute(Shell *s, const char *line) {
    const char *rest = line;
    const Command *command = take_command(s, &rest);
    bool repeats =
        command && (command->act == do_move || command->act == do_until || command->act == do_who ||
                    (command->act == do_frame && command->variant));
    repeat_as(s, repeats ? line : "");
    perform(s, command, rest + strspn(rest, " \t"));
}

// A command that moves the program ends its list, and may bring the next.
static void execute_due(Shell *s) {
    while (s->due.count && !s->problem && !s->has_quit) {
        const char *line = *s->due.items;
        s->due = (Strings){s->due.items + 1, s->due.count - 1};
        arena_free(s->scratch);
        s->scratch = arena_child(s->arena);
        if (strcmp(line, "silent") != 0)
            execute(s, line);
        writer_flush(s->out);
    }
    s->due.count = 0;
}

const char *shell_execute(Shell *s, const char *line) {
    Arena *old = s->scratch;
    s->scratch = arena_child(s->arena);
    line = text_copy(s->scratch, text_trim(text_of(line)));
    arena_free(old);
    s->problem = NULL;
    if (strlen(line) > MAX_LINE_BYTES)
        shell_fail(s, "a line has at most %d bytes", MAX_LINE_BYTES);
    else if (!*line || *line == '#')
        return NULL;
    else if (s->collecting && strcmp(line, "end") == 0)
        s->collecting = NULL;
    else if (s->collecting)
        PUSH(s->arena, s->collecting->commands, text_copy(s->arena, text_of(line)));
    else
        execute(s, line);
    execute_due(s);
    return s->problem;
}

const char *shell_repeat(Shell *s) {
    return s->collecting ? NULL : shell_execute(s, writer_string(&s->repeated));
}

void shell_show_place(Shell *s) {
    write_place(s, true, false);
}

void shell_select_frame(Shell *s, size_t number) {
    s->frame = number;
}

bool shell_is_collecting(const Shell *s) {
    return s->collecting;
}

bool shell_has_quit(const Shell *s) {
    return s->has_quit;
}
