// Showing and setting values, memory and registers.
#include <inttypes.h>

#include "debug/shell/commands.h"

enum { MAX_EXAMINED = 1 << 16, BITS_IN_ROW = 128, MOST_IN_ROW = 8 };

// Takes `/4xw` from the start of the text, if it is there.
static bool read_format(Shell *s, const char **text, const char *letters, Format *format) {
    static const char sizes[] = "bhwg";
    *format = (Format){1};
    if (**text != '/')
        return true;
    const char *at = *text + 1 + strspn(*text + 1, " ");
    size_t digits = strspn(at, "0123456789");
    if (digits &&
        (!read_digits((Text){at, digits}, 10, &format->count) || format->count > MAX_EXAMINED))
        return shell_fail(s, "at most %d items are shown at once", MAX_EXAMINED);
    for (at += digits; is_name_start(*at); at++) {
        if (strchr(sizes, *at))
            format->bits = 8 << (strchr(sizes, *at) - sizes);
        else if (strchr(letters, *at))
            format->letter = *at;
        else
            return shell_fail(s, "`%c` is no format; expected one of %s", *at, letters);
    }
    *text = at + strspn(at, " \t");
    return true;
}

// ---- Values

void write_result(Shell *s, Evaluation *e, Value value, char letter) {
    const char *text = value_text(e, value, letter);
    if (!has_succeeded(s, e))
        return;
    write_format(s->out, "$%zu = ", debugger_keep_result(e, value));
    if (value_kind(value) == DEBUG_POINTER && !letter && !value.is_label && !value.register_name &&
        !strchr(text, '"'))
        write_format(s->out, "(%s) ", type_text(s->scratch, value.type));
    write_format(s->out, "%s\n", text);
}

void do_print(Shell *s, const char *arguments, int variant) {
    (void)variant;
    Format format;
    Evaluation e = evaluation_in(s, selected_frame(s));
    if (read_format(s, &arguments, FORMAT_LETTERS, &format))
        write_result(s, &e, value_of_text(&e, *arguments ? arguments : "$"), format.letter);
}

void do_set(Shell *s, const char *arguments, int variant) {
    (void)variant;
    const char *rest = arguments;
    Text first = take_argument(&rest);
    if ((text_is(first, "var") || text_is(first, "variable")) && *rest != '=')
        arguments = rest;
    Evaluation e = evaluation_in(s, selected_frame(s));
    if (!strchr(arguments, '='))
        evaluation_fail(&e, "expected `set var PLACE = EXPRESSION`");
    value_of_text(&e, arguments);
    has_succeeded(s, &e);
}

void do_type(Shell *s, const char *arguments, int variant) {
    Evaluation e = evaluation_in(s, selected_frame(s));
    Value value = value_of_type_or_text(&e, arguments);
    if (has_succeeded(s, &e))
        write_format(s->out, "type = %s\n",
                     (variant ? type_text_in_full : type_text)(s->scratch, value.type));
}

size_t write_variables(Shell *s, bool are_parameters, const char *indent) {
    DebugVariables variables = frame_variables(s->scratch, selected_frame(s));
    size_t count = 0;
    EACH (variable, variables) {
        Evaluation e = evaluation_in(s, selected_frame(s));
        if ((*variable)->is_parameter != are_parameters)
            continue;
        write_format(s->out, "%s%s = %s\n", indent, (*variable)->name,
                     value_text(&e, value_of_variable(&e, *variable), 0));
        count++;
    }
    return count;
}

void show_variables(Shell *s, const char *arguments, int variant) {
    (void)arguments;
    if (!write_variables(s, variant, ""))
        write_string(s->out, variant ? "No arguments.\n" : "No locals.\n");
}

// ---- Registers

static void write_register(Shell *s, Text name, const char *title) {
    Evaluation e = evaluation_in(s, selected_frame(s));
    Value value = value_of_register(&e, name);
    if (!has_succeeded(s, &e))
        return;
    if (value.home == HOME_LOST)
        write_format(s->out, "%-11s %s\n", title, value_text(&e, value, 0));
    else
        write_format(s->out, "%-11s %-11s %s\n", title, value_text(&e, value, 'z'),
                     value_text(&e, value, value_kind(value) == DEBUG_POINTER ? 'a' : 'u'));
}

void show_registers(Shell *s, const char *arguments, int variant) {
    (void)variant;
    RegisterNames all =
        *arguments ? (RegisterNames){0} : register_names(s->scratch, debugger_machine(s->d));
    Writer flags = writer_in_memory(s->scratch);
    while (*arguments) {
        arguments += *arguments == '$';
        Text name = take_argument(&arguments);
        write_register(s, name, text_copy(s->scratch, name));
    }
    EACH (reg, all) {
        Evaluation e = evaluation_in(s, selected_frame(s));
        if (reg->is_flag)
            write_format(&flags, " %s=%s", reg->name,
                         value_text(&e, value_of_register(&e, text_of(reg->name)), 0));
        else
            write_register(s, text_of(reg->name), reg->title);
    }
    if (flags.buffer.count)
        write_format(s->out, "%-11s%s\n", "flags", writer_string(&flags));
}

// ---- Memory

static void aim_at(Shell *s, Evaluation *e, Value value, Format *format) {
    value = is_aggregate(value_kind(value)) && value_kind(value) != DEBUG_ARRAY
                ? value_address(e, value)
                : value_decayed(e, value);
    s->examined.address = value_integer(e, value);
    s->examined.space = value.space;
    const DebugType *inner =
        value_kind(value) == DEBUG_POINTER ? type_bare(type_bare(value.type)->inner) : NULL;
    if (inner && inner->kind == DEBUG_FUNCTION)
        s->examined.space = space_of_cells(debugger_machine(s->d)->code);
    else if (inner && !format->bits && !is_aggregate(inner->kind) && !strchr("cs", format->letter))
        format->bits = value_bits((Value){inner, value.space});
}

static void examine_one(Shell *s, Evaluation *e, Format format, uint64_t index) {
    Space space = s->examined.space;
    int bits = format.bits ? format.bits : format.letter == 'f' ? 32 : space.unit_bits;
    uint64_t size = units_for(space, bits),
             in_row = format.letter == 's' ? 1 : (uint64_t)MIN(BITS_IN_ROW / bits, MOST_IN_ROW);
    DebugType type = {format.letter == 'f' ? DEBUG_FLOAT : DEBUG_UNSIGNED, "", size};
    Value value = value_at(space, &type, s->examined.address);
    Writer text = writer_in_memory(s->scratch);
    if (format.letter == 's')
        size *= write_string_at(e, &text, value, UINT64_MAX);
    else
        write_string(&text,
                     value_text(e, value, (char)(format.letter == 'x' ? 'z' : format.letter)));
    if (e->problem) {
        write_string(s->out, index % in_row ? "\n" : "");
        return;
    }
    if (index % in_row == 0) {
        write_address(s->out, s->d, space, value.address);
        write_char(s->out, ':');
    }
    write_format(s->out, "\t%s%s", writer_string(&text),
                 (index + 1) % in_row && index + 1 < format.count ? "" : "\n");
    s->examined.address += size;
}

void do_examine(Shell *s, const char *arguments, int variant) {
    (void)variant;
    Format format, last = s->examined.format;
    bool goes_on = !*arguments;
    Evaluation e = evaluation_in(s, selected_frame(s));
    if (!read_format(s, &arguments, FORMAT_LETTERS "si", &format))
        return;
    format.letter = (char)(format.letter ? format.letter : last.letter ? last.letter : 'x');
    format = goes_on && last.count ? last : format;
    if (*arguments || !s->examined.space.memory)
        aim_at(s, &e, value_of_text(&e, arguments), &format);
    s->examined.format = format;
    for (uint64_t i = 0; i < format.count && !e.problem; i++) {
        if (format.letter == 'i')
            s->examined.address = write_instruction(
                s, as_code(s, s->examined.space),
                s->examined.address & bit_mask(debugger_machine(s->d)->pc_bits), false);
        else
            examine_one(s, &e, format, i);
    }
    if (has_succeeded(s, &e) && !variant)
        repeat_as(s, "x");
}

void show_symbol(Shell *s, const char *arguments, int variant) {
    (void)variant;
    Evaluation e = evaluation_in(s, selected_frame(s));
    Value value = value_decayed(&e, value_of_text(&e, arguments));
    if (value_kind(value) != DEBUG_POINTER)
        value.space = space_of_cells(debugger_machine(s->d)->code);
    const char *text = value_text(&e, value, 'a');
    if (has_succeeded(s, &e))
        write_format(s->out, "%s\n", text);
}

// ---- Displays

static void write_display(Shell *s, const Display *display) {
    const char *rest = display->format;
    Format format;
    Evaluation e = evaluation_in(s, selected_frame(s));
    if (display->routine && display->routine != e.frame->routine)
        return;
    read_format(s, &rest, FORMAT_LETTERS "si", &format);
    bool is_of_memory =
        format.count != 1 || format.bits || format.letter == 'i' || format.letter == 's';
    write_format(s->out, "%d: %s%s%s%s", display->number, is_of_memory ? "x" : "", display->format,
                 *display->format ? " " : "", display->expression);
    if (is_of_memory) {
        write_char(s->out, '\n');
        do_examine(s, arena_printf(s->scratch, "%s %s", display->format, display->expression),
                   true);
        return;
    }
    e.is_read_only = true;
    Value value = value_of_text(&e, display->expression);
    write_format(s->out, " = %s\n",
                 e.problem ? arena_printf(s->scratch, "<%s>", e.problem)
                           : value_text(&e, value, format.letter));
}

void write_displays(Shell *s) {
    EACH (display, s->displays)
        write_display(s, display);
}

void do_display(Shell *s, const char *arguments, int variant) {
    (void)variant;
    const char *expression = arguments;
    Format format;
    Footprint footprint = {0};
    Evaluation e = {s->d, s->scratch, selected_frame(s), &footprint, true, true};
    if (!*arguments) {
        write_displays(s);
        return;
    }
    if (!read_format(s, &expression, FORMAT_LETTERS "si", &format))
        return;
    value_of_text(&e, expression);
    if (!has_succeeded(s, &e))
        return;
    PUSH(s->arena, s->displays,
         (Display){++s->last_display,
                   text_copy(s->arena, text_trim(text_between(arguments, expression))),
                   text_copy(s->arena, text_of(expression)),
                   footprint.has_locals ? e.frame->routine : NULL});
    write_display(s, &LAST(s->displays));
}

void do_undisplay(Shell *s, const char *arguments, int variant) {
    (void)variant;
    s->displays.count = *arguments ? s->displays.count : 0;
    while (*arguments) {
        Text word = take_argument(&arguments);
        size_t kept = 0;
        EACH (display, s->displays)
            if (!text_is(word, wide_decimal(s->scratch, display->number)))
                s->displays.items[kept++] = *display;
        if (kept == s->displays.count)
            shell_fail(s, "there is no display %.*s", TEXT_ARGS(word));
        s->displays.count = kept;
    }
}

void show_displays(Shell *s, const char *arguments, int variant) {
    (void)arguments, (void)variant;
    write_string(s->out, s->displays.count ? "" : "Nothing is displayed.\n");
    EACH (display, s->displays)
        write_format(s->out, "%d: %s%s%s\n", display->number, display->format,
                     *display->format ? " " : "", display->expression);
}
