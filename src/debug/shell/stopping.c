// Breakpoints and watches.
#include <inttypes.h>
#include <limits.h>

#include "debug/shell/commands.h"

// ---- Locations

static Spots one_spot(Shell *s, Space space, uint64_t address) {
    Spots spots = {0};
    PUSH(s->scratch, spots, spot_in(s->d, as_code(s, space), address));
    return spots;
}

static Spots spots_of_address(Shell *s, const char *expression) {
    Evaluation e = evaluation_in(s, selected_frame(s));
    Value value = value_of_text(&e, expression);
    uint64_t address = value_integer(&e, value);
    if (address > bit_mask(debugger_machine(s->d)->pc_bits))
        evaluation_fail(&e, "the program counter cannot hold 0x%" PRIX64, address);
    return has_succeeded(s, &e) ? one_spot(s, value.space, address) : (Spots){0};
}

static Spots spots_of_line(Shell *s, Line line) {
    Spots spots = line.path ? debugger_find_line(s->d, s->scratch, line) : (Spots){0};
    if (!line.path)
        shell_fail(s, "the program has no lines; give a label or `*ADDRESS`");
    else if (!debugger_find_path(s->d, line.path))
        shell_fail(s, "no code comes from a file `%s`", line.path);
    else if (!spots.count)
        shell_fail(s, "`%s` has no code at line %d or after it", line.path, line.number);
    return spots;
}

static Spots spots_of_name(Shell *s, const char *name) {
    Spots spots = debugger_find_function(s->d, s->scratch, text_of(name));
    Evaluation e = evaluation_in(s, selected_frame(s));
    Value value = spots.count ? (Value){0} : value_of_text(&e, name);
    if (spots.count || !has_succeeded(s, &e))
        return spots;
    if (value.space.memory == debugger_machine(s->d)->code && value.home != HOME_MEMORY)
        return one_spot(s, value.space, value_integer(&e, value)); // as in `loop + 2`
    shell_fail(s, "`%s` is not code; `watch` stops when data changes", name);
    return spots;
}

Line default_line(Shell *s) {
    Line line = selected_frame(s)->line;
    return line.path ? line : debugger_main_line(s->d);
}

bool read_line_number(Shell *s, const char *text, Line *line) {
    const char *colon = strrchr(text, ':'), *digits = colon ? colon + 1 : text;
    int sign = colon ? 0 : (*text == '+') - (*text == '-');
    uint64_t number;
    if (!read_digits(text_of(digits + (sign != 0)), 10, &number))
        return false;
    *line = default_line(s);
    number = MIN(number, INT_MAX / 2);
    line->number = sign ? line->number + sign * (int)number : (int)number;
    line->path = colon ? text_copy(s->scratch, text_between(text, colon)) : line->path;
    return true;
}

Spots read_location(Shell *s, const char *text) {
    const char *colon = strchr(text, ':');
    Line line;
    if (!*text)
        return one_spot(s, code_space(s, selected_frame(s)->site), selected_frame(s)->pc);
    if (read_line_number(s, text, &line))
        return spots_of_line(s, line);
    if (*text == '*' || is_digit(*text))
        return spots_of_address(s, text + (*text == '*'));
    return spots_of_name(s, colon && colon[1] != ':' ? colon + 1 : text);
}

// ---- Setting

// Gives what comes before an `if`, and leaves in `*text` what comes behind it.
static const char *split_at_if(Shell *s, const char **text) {
    const char *start = *text, *at = start;
    while (*at && !(at[0] == 'i' && at[1] == 'f' && !is_name_char(at[2])))
        take_argument(&at);
    *text = *at ? at + strlen("if") : at;
    *text += strspn(*text, " \t");
    if (*at && !**text)
        shell_fail(s, "expected a condition after `if`");
    return text_copy(s->scratch, text_trim(text_between(start, at)));
}

static bool keep_with_condition(Shell *s, Breakpoint *b, const char *condition) {
    const char *problem = debugger_set_condition(s->d, b, condition);
    if (problem)
        debugger_delete(s->d, b);
    return !problem || shell_fail(s, "%s", problem);
}

const char *title_of(const Breakpoint *b) {
    return b->kind == BREAK_ON_READ     ? "Read watchpoint"
           : b->kind == BREAK_ON_ACCESS ? "Access watchpoint"
           : b->watch                   ? "Watchpoint"
           : b->is_temporary            ? "Temporary breakpoint"
                                        : "Breakpoint";
}

static void write_spot(Shell *s, const Breakpoint *b) {
    Line line = debugger_line_of(s->d, *b->spots.items);
    write_address(s->out, s->d, code_space(s, *b->spots.items), b->spots.items->address);
    if (line.path)
        write_format(s->out, ": %s:%d", shown_path(line), line.number);
    if (b->spots.count > 1)
        write_format(s->out, " (%zu places)", b->spots.count);
}

void do_break(Shell *s, const char *arguments, int variant) {
    const char *location = split_at_if(s, &arguments);
    Spots spots = read_location(s, location);
    if (spots.count && debugger_is_bytecode(s->d, *spots.items))
        shell_fail(s, "that is bytecode, which the host only reads; debug it without `--on-host`, "
                      "or stop at its fetch with `rwatch`");
    Breakpoint *b = s->problem ? NULL : debugger_break(s->d, spots);
    if (!b || !keep_with_condition(s, b, arguments))
        return;
    b->is_temporary = variant;
    write_format(s->out, "%s %d at ", title_of(b), b->number);
    write_spot(s, b);
    write_char(s->out, '\n');
}

void do_watch(Shell *s, const char *arguments, int variant) {
    const char *rest = arguments, *problem = NULL;
    Text first = take_argument(&rest);
    bool is_of_place = text_is(first, "-l") || text_is(first, "-location");
    arguments = is_of_place ? rest : arguments;
    const char *expression = split_at_if(s, &arguments);
    BreakKind kind =
        is_of_place && variant == BREAK_ON_CHANGE ? BREAK_ON_PLACE : (BreakKind)variant;
    Breakpoint *b =
        s->problem ? NULL : debugger_watch(s->d, kind, expression, selected_frame(s), &problem);
    if (problem)
        shell_fail(s, "%s", problem);
    else if (b && keep_with_condition(s, b, arguments))
        write_format(s->out, "%s %d: %s\n", title_of(b), b->number, expression);
}

// ---- Changing

static Breakpoint *find_breakpoint(Shell *s, Text word) {
    uint64_t number = 0;
    read_digits(word, 10, &number);
    EACH (b, *debugger_breakpoints(s->d))
        if ((uint64_t)(*b)->number == number)
            return *b;
    if (word.length)
        shell_fail(s, "there is no breakpoint %.*s", TEXT_ARGS(word));
    else
        shell_fail(s, "expected the number of a breakpoint");
    return NULL;
}

void do_condition(Shell *s, const char *arguments, int variant) {
    (void)variant;
    Breakpoint *b = find_breakpoint(s, take_argument(&arguments));
    const char *problem = b ? debugger_set_condition(s->d, b, arguments) : NULL;
    if (problem)
        shell_fail(s, "%s", problem);
}

void do_ignore(Shell *s, const char *arguments, int variant) {
    (void)variant;
    Breakpoint *b = find_breakpoint(s, take_argument(&arguments));
    int64_t count = -1;
    if (b && read_count(s, arguments, &count) && (count >= 0 || shell_fail(s, "expected a count")))
        b->hits_to_ignore = (uint64_t)count;
}

void do_commands(Shell *s, const char *arguments, int variant) {
    (void)variant;
    const Breakpoints *all = debugger_breakpoints(s->d);
    s->collecting = !*arguments && all->count ? LAST(*all) : find_breakpoint(s, text_of(arguments));
    if (s->collecting)
        s->collecting->commands = (Strings){0};
}

static void choose_range(Shell *s, Text word, Breakpoints *chosen) {
    const char *dash = memchr(word.start, '-', word.length);
    uint64_t first, last;
    if (!dash || !read_digits(text_between(word.start, dash), 10, &first) ||
        !read_digits(text_between(dash + 1, word.start + word.length), 10, &last)) {
        PUSH(s->scratch, *chosen, find_breakpoint(s, word));
        return;
    }
    EACH (b, *debugger_breakpoints(s->d))
        if ((uint64_t)(*b)->number >= first && (uint64_t)(*b)->number <= last)
            PUSH(s->scratch, *chosen, *b);
}

void do_change(Shell *s, const char *arguments, int variant) {
    Breakpoints chosen = *arguments ? (Breakpoints){0} : *debugger_breakpoints(s->d);
    UNSHARE(s->scratch, chosen);
    while (*arguments)
        choose_range(s, take_argument(&arguments), &chosen);
    for (size_t i = 0; i < chosen.count && !s->problem; i++) {
        if (variant == DELETE)
            debugger_delete(s->d, chosen.items[i]);
        else
            debugger_enable(s->d, chosen.items[i], variant == ENABLE);
    }
}

void do_clear(Shell *s, const char *arguments, int variant) {
    (void)variant;
    Spots spots = read_location(s, arguments);
    Breakpoints all = *debugger_breakpoints(s->d);
    size_t count = all.count;
    UNSHARE(s->scratch, all);
    EACH (b, all)
        EACH (spot, spots)
            if ((*b)->spots.count && (*b)->spots.items->place == spot->place)
                debugger_delete(s->d, *b);
    if (debugger_breakpoints(s->d)->count == count)
        shell_fail(s, "there is no breakpoint there");
}

static void write_breakpoint(Shell *s, const Breakpoint *b) {
    const char *type = b->kind == BREAK_ON_READ     ? "read watch"
                       : b->kind == BREAK_ON_ACCESS ? "acc watch"
                       : b->watch                   ? "watchpoint"
                                                    : "breakpoint";
    write_format(s->out, "%-4d%-12s%-5s%-4s", b->number, type, b->is_temporary ? "del" : "keep",
                 b->is_enabled ? "y" : "n");
    if (b->watch)
        write_string(s->out, b->expression);
    else
        write_spot(s, b);
    write_char(s->out, '\n');
    if (b->condition)
        write_format(s->out, "    stop only if %s\n", b->condition);
    if (b->hits)
        write_format(s->out, "    hit %" PRIu64 " time%s\n", b->hits, plural(b->hits));
    if (b->hits_to_ignore)
        write_format(s->out, "    ignore the next %" PRIu64 "\n", b->hits_to_ignore);
    EACH (command, b->commands)
        write_format(s->out, "      %s\n", *command);
}

void show_breakpoints(Shell *s, const char *arguments, int variant) {
    (void)arguments, (void)variant;
    const Breakpoints *all = debugger_breakpoints(s->d);
    write_string(s->out, all->count ? "Num Type        Disp Enb What\n"
                                    : "No breakpoints or watchpoints.\n");
    EACH (b, *all)
        write_breakpoint(s, *b);
}
