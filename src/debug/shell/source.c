// Frames, source text and disassembly.
#include <inttypes.h>

#include "debug/shell/commands.h"

enum { LISTED_LINES = 10, LISTED_INSTRUCTIONS = 16, MAX_INSTRUCTIONS = 10000 };

Space code_space(const Shell *s, Spot spot) {
    return space_in_bank(debugger_machine(s->d)->code, spot);
}

Space as_code(const Shell *s, Space space) {
    const Memory *code = debugger_machine(s->d)->code;
    return space.has_bank && space.memory == code ? space : space_of_cells(code);
}

static void write_pc(Shell *s, uint64_t address) {
    write_format(s->out, "0x%0*" PRIX64, hex_digits(debugger_machine(s->d)->pc_bits), address);
}

const char *shown_path(Line line) {
    return *line.path == '/' ? path_file_name(line.path) : line.path;
}

// ---- Frames

static void write_arguments(Shell *s, const Frame *frame) {
    DebugVariables variables = frame_variables(s->scratch, frame);
    const char *separator = "";
    EACH (variable, variables) {
        Evaluation e = evaluation_in(s, frame);
        if (!(*variable)->is_parameter)
            continue;
        Value value = value_of_variable(&e, *variable);
        write_format(s->out, "%s%s=%s", separator, (*variable)->name,
                     is_aggregate(value_kind(value)) ? "..." : value_text(&e, value, 0));
        separator = ", ";
    }
}

void write_frame(Shell *s, const Frame *frame, bool shows_address) {
    if (shows_address || !frame->line.path) {
        write_pc(s, frame->pc);
        write_string(s->out, " in ");
    }
    write_format(s->out, "%s (", frame->function.name ? frame->function.name : "??");
    write_arguments(s, frame);
    write_char(s->out, ')');
    if (frame->line.path)
        write_format(s->out, " at %s:%d", shown_path(frame->line), frame->line.number);
    write_char(s->out, '\n');
}

static void write_numbered_frame(Shell *s, size_t number) {
    write_format(s->out, "#%-2zu ", number);
    write_frame(s, debugger_frame(s->d, number), number > 0);
}

void write_place(Shell *s, bool names_frame, bool shows_instruction) {
    const Frame *frame = selected_frame(s);
    if (names_frame)
        write_frame(s, frame, false);
    if (frame->line.path)
        write_source_line(s, frame->line);
    if (shows_instruction || !frame->line.path)
        write_instruction(s, code_space(s, frame->site), frame->pc, false);
}

void do_backtrace(Shell *s, const char *arguments, int variant) {
    (void)variant;
    const char *rest = arguments;
    bool is_full = text_is(take_argument(&rest), "full");
    int64_t count = INT64_MAX;
    size_t selected = s->frame, total = 0;
    if (!read_count(s, is_full ? rest : arguments, &count))
        return;
    while (count < 0 && debugger_frame(s->d, total))
        total++;
    uint64_t wanted = count < 0 ? -(uint64_t)count : (uint64_t)count;
    for (s->frame = total - MIN(total, wanted); wanted-- && debugger_frame(s->d, s->frame);
         s->frame++) {
        write_numbered_frame(s, s->frame);
        if (is_full)
            write_variables(s, false, "        ");
    }
    if (debugger_frame(s->d, s->frame))
        write_string(s->out, "(More frames follow.)\n");
    s->frame = selected;
}

void do_frame(Shell *s, const char *arguments, int variant) {
    int64_t count = variant ? 1 : (int64_t)s->frame;
    if (!read_count(s, arguments, &count))
        return;
    size_t number = variant ? s->frame + (size_t)variant * (size_t)count : (size_t)count;
    if (!debugger_frame(s->d, number)) {
        shell_fail(s, "there is no frame %s",
                   !variant      ? arguments
                   : variant > 0 ? "further out"
                                 : "further in");
        return;
    }
    s->frame = number;
    s->listed = (Line){0};
    write_numbered_frame(s, number);
    write_place(s, false, false);
}

void show_frame(Shell *s, const char *arguments, int variant) {
    (void)arguments, (void)variant;
    const Frame *frame = selected_frame(s), *caller = debugger_frame(s->d, s->frame + 1);
    write_numbered_frame(s, s->frame);
    if (frame->has_address)
        write_format(s->out, "The frame is at 0x%" PRIX64 ".\n", frame->address);
    if (!caller)
        return;
    write_string(s->out, "It returns to ");
    write_address(s->out, s->d, code_space(s, caller->site), caller->pc);
    write_string(s->out, ".\n");
}

// ---- Source

static bool find_text(Shell *s, Line line, Text *text) {
    const Source *source = debugger_source(s->d, line.path);
    return source && debugger_line_text(s->d, source, line.number, text);
}

void write_source_line(Shell *s, Line line) {
    Text text;
    write_format(s->out, "%d\t", line.number);
    if (!find_text(s, line, &text))
        text = text_of(arena_printf(s->scratch, "in %s", line.path));
    for (size_t i = 0; i < text.length; i++) {
        char c = text.start[i];
        write_char(s->out, (char)(c == '\t' || (unsigned char)c >= ' ' ? c : '?'));
    }
    write_char(s->out, '\n');
}

static Line line_of_location(Shell *s, const char *location) {
    Line line = {0};
    if (read_line_number(s, location, &line)) {
        const char *known = line.path ? debugger_find_path(s->d, line.path) : NULL;
        return (Line){known ? known : line.path, line.number};
    }
    Spots spots = read_location(s, location);
    return spots.count ? debugger_line_of(s->d, *spots.items) : line;
}

// Gives the first line, and sets the number of the last if that is given.
static Line lines_to_list(Shell *s, const char *arguments, int *last) {
    const char *comma = strchr(arguments, ',');
    if (strcmp(arguments, "-") == 0 && s->listed.path) {
        *last = s->first_listed - 1;
        return (Line){s->listed.path, MAX(s->first_listed - LISTED_LINES, 1)};
    }
    if (!*arguments && s->listed.path)
        return s->listed;
    Text location = text_trim(comma ? text_between(arguments, comma) : text_of(arguments));
    Line line = location.length && !text_is(location, "-")
                    ? line_of_location(s, text_copy(s->scratch, location))
                    : default_line(s);
    if (comma && comma[1])
        *last = line_of_location(s, comma + 1 + strspn(comma + 1, " ")).number;
    line.number = MAX(line.number - (comma ? 0 : LISTED_LINES / 2), 1);
    return line;
}

void do_list(Shell *s, const char *arguments, int variant) {
    (void)variant;
    int last = -1;
    Line line = lines_to_list(s, arguments, &last);
    Text text;
    last = last < 0 ? line.number + LISTED_LINES - 1 : last;
    repeat_as(s, strcmp(arguments, "-") == 0 ? "list -" : "list");
    if (!line.path)
        shell_fail(s, "no source is known there; `disassemble` shows the instructions");
    else if (!debugger_source(s->d, line.path))
        shell_fail(s, "cannot read `%s`", line.path);
    else if (!find_text(s, line, &text))
        shell_fail(s, "`%s` ends before line %d", line.path, line.number);
    if (s->problem)
        return;
    s->first_listed = line.number;
    for (; line.number <= last && find_text(s, line, &text); line.number++)
        write_source_line(s, line);
    s->listed = (Line){debugger_source(s->d, line.path)->path, line.number};
}

void show_line(Shell *s, const char *arguments, int variant) {
    (void)variant;
    Spots spots = read_location(s, arguments);
    EACH (spot, spots) {
        Line line = debugger_line_of(s->d, *spot);
        write_address(s->out, s->d, code_space(s, *spot), spot->address);
        if (line.path)
            write_format(s->out, " is in line %d of %s.\n", line.number, line.path);
        else
            write_string(s->out, " has no line.\n");
    }
}

// ---- Disassembly

uint64_t write_instruction(Shell *s, Space space, uint64_t address, bool shows_cells) {
    Writer cells = writer_in_memory(s->scratch), text = writer_in_memory(s->scratch);
    const Frame *frame = selected_frame(s);
    Spot spot = spot_in(s->d, space, address);
    uint64_t next = debugger_disassemble(s->d, spot, &cells, &text);
    bool is_next = address == frame->pc &&
                   spot.place == spot_in(s->d, code_space(s, frame->site), address).place;
    write_string(s->out, is_next ? "=> " : "   ");
    write_address(s->out, s->d, space, address);
    write_format(s->out, ":\t%s%s%s\n", shows_cells ? writer_string(&cells) : "",
                 shows_cells ? "\t" : "", writer_string(&text));
    return next;
}

typedef struct {
    Space space;
    uint64_t start, end;
    size_t most; // instructions
} Stretch;

static void write_instructions(Shell *s, Stretch stretch, const char *options) {
    Line last = {0};
    for (uint64_t address = stretch.start, next; address < stretch.end && stretch.most--;
         address = next) {
        Line line = debugger_line_of(s->d, spot_in(s->d, stretch.space, address));
        if (strpbrk(options, "sm") && line.path &&
            (line.path != last.path || line.number != last.number))
            write_source_line(s, last = line);
        next = write_instruction(s, stretch.space, address, strchr(options, 'r'));
        if (next <= address)
            return;
    }
}

static Spot spot_named(Shell *s, Text text) {
    Evaluation e = evaluation_in(s, selected_frame(s));
    Value value = value_of_text(&e, text_copy(s->scratch, text));
    uint64_t address = value_integer(&e, value) & bit_mask(debugger_machine(s->d)->pc_bits);
    has_succeeded(s, &e);
    return spot_in(s->d, as_code(s, value.space), address);
}

static Stretch function_around(Shell *s, Spot spot) {
    Space space = code_space(s, spot);
    Label label = debugger_label_of(s->d, space.memory, spot);
    if (!label.name)
        return (Stretch){space, spot.address, UINT64_MAX, LISTED_INSTRUCTIONS};
    Stretch stretch = {space, spot.address - label.offset, spot.address, MAX_INSTRUCTIONS};
    for (size_t i = 0;
         i < MAX_INSTRUCTIONS && debugger_label_of(s->d, space.memory, spot).name == label.name;
         i++) {
        stretch.end = debugger_disassemble(s->d, spot, NULL, NULL);
        if (stretch.end <= spot.address)
            return (Stretch){space, stretch.start, UINT64_MAX, MAX_INSTRUCTIONS};
        spot = spot_in(s->d, space, stretch.end);
    }
    return stretch;
}

static Stretch stretch_named(Shell *s, const char *arguments) {
    const char *comma = strchr(arguments, ',');
    if (!comma)
        return function_around(s, *arguments ? spot_named(s, text_of(arguments))
                                             : selected_frame(s)->site);
    Spot start = spot_named(s, text_between(arguments, comma));
    uint64_t end = spot_named(s, text_of(comma + 1)).address;
    bool is_count = comma[1 + strspn(comma + 1, " ")] == '+';
    return (Stretch){code_space(s, start), start.address, end + (is_count ? start.address : 0),
                     MAX_INSTRUCTIONS};
}

void do_disassemble(Shell *s, const char *arguments, int variant) {
    (void)variant;
    const char *options = "";
    while (*arguments == '/')
        options = text_join(s->scratch, options, text_copy(s->scratch, take_argument(&arguments)));
    if (options[strspn(options, "/rsm")])
        shell_fail(s, "the options of `disassemble` are `/r` and `/s`");
    Stretch stretch = stretch_named(s, arguments);
    if (!s->problem)
        write_instructions(s, stretch, options);
}
