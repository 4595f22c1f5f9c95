#include "sim/console.h"

#include <inttypes.h>
#include <stdio.h>

static const IrFault end_of_input = {"end_of_input", "the program reads past the end of its input"};

bool terminal_flush(Terminal *terminal) {
    return !terminal->console.output || writer_flush(terminal->console.output);
}

static void put(Terminal *terminal, Text text) {
    if (terminal->console.output)
        write_text(terminal->console.output, text);
    if (terminal->listener)
        terminal->listener(terminal->listener_context, text);
    terminal->has_open_line = text.start[text.length - 1] != '\n';
}

static void print(Terminal *terminal, uint64_t magnitude, bool is_negative) {
    char text[22], *end = text + sizeof text, *at = end;
    *--at = '\n';
    do {
        *--at = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    if (is_negative)
        *--at = '-';
    put(terminal, text_between(at, end));
}

static int get(Terminal *terminal) {
    const Console *console = &terminal->console;
    terminal_flush(terminal);
    int byte = console->read ? console->read(console->context) : CONSOLE_END;
    terminal->has_read |= byte >= 0;
    if (!terminal->follows_return || byte == CONSOLE_INTERRUPTED)
        return byte;
    terminal->follows_return = false;
    return byte == '\n' ? get(terminal) : byte;
}

static bool is_ready(Terminal *terminal, bool waits) {
    const Console *console = &terminal->console;
    terminal_flush(terminal);
    terminal->awaits_input = console->is_ready && !console->is_ready(console->context, waits);
    return !terminal->awaits_input;
}

// What was read stays in `line`, so that an interrupted wait can go on. A line
// that is too long is cut short, and cannot then be a number.
static bool read_line(Terminal *terminal) {
    for (;;) {
        int byte = get(terminal);
        terminal->fault = byte == CONSOLE_END ? &end_of_input : NULL;
        terminal->follows_return |= byte == '\r';
        if (byte < 0 || byte == '\n' || byte == '\r')
            return byte >= 0 || (byte == CONSOLE_END && terminal->line_length);
        if (terminal->line_length < MAX_INPUT_LINE)
            terminal->line[terminal->line_length++] = (char)byte;
        else if (!terminal->console.prompts)
            return true;
    }
}

static bool take_number(Terminal *terminal, int bits, uint64_t *value) {
    Text text = {terminal->line, terminal->line_length};
    terminal->line[text.length] = '\0';
    terminal->line_length = 0;
    if (text.length == MAX_INPUT_LINE)
        return false;
    text = text_trim(text);
    if (text.length && *text.start == '+')
        text = (Text){text.start + 1, text.length - 1};
    return read_digits(text, 10, value) && *value <= bit_mask(bits);
}

static void blame_line(Terminal *terminal, int bits) {
    enum { MOST_SHOWN = 24 };
    Text line = text_trim(text_of(terminal->line));
    char shown[MOST_SHOWN + 1] = {0};
    for (size_t i = 0; i < MIN(line.length, MOST_SHOWN); i++)
        shown[i] = (char)(line.start[i] >= ' ' && line.start[i] <= '~' ? line.start[i] : '?');
    snprintf(terminal->complaint, sizeof terminal->complaint,
             "the input `%s%s` is not a decimal number in 0..%" PRIu64, shown,
             line.length > MOST_SHOWN ? "..." : "", bit_mask(bits));
    terminal->bad_input = (IrFault){"bad_input", terminal->complaint};
    terminal->fault = &terminal->bad_input;
}

static bool input_number(Terminal *terminal, int bits, uint64_t *value) {
    Writer *prompts = terminal->console.prompts;
    for (;;) {
        if (prompts) {
            terminal_flush(terminal);
            write_format(prompts, "input (0..%" PRIu64 "): ", bit_mask(bits));
            writer_flush(prompts);
        }
        if (!read_line(terminal))
            return false;
        if (take_number(terminal, bits, value))
            return true;
        blame_line(terminal, bits);
        if (!prompts)
            return false;
        write_string(prompts, "That is not a decimal number in range.\n");
    }
}

bool terminal_serve(Terminal *terminal, IrService service, int bits, uint64_t *value) {
    switch (service) {
    case IR_PRINT_UNSIGNED: print(terminal, *value, false); break;
    case IR_PRINT_SIGNED: {
        int64_t number = sign_extend(*value, bits);
        print(terminal, number < 0 ? -(uint64_t)number : *value, number < 0);
        break;
    }
    case IR_PUT_BYTE: put(terminal, (Text){&(char){(char)*value}, 1}); break;
    case IR_GET_BYTE: {
        int byte = get(terminal);
        terminal->fault = NULL;
        *value = (uint64_t)byte & bit_mask(bits);
        return byte != CONSOLE_INTERRUPTED;
    }
    case IR_INPUT_READY: *value = is_ready(terminal, false); break;
    case IR_AWAIT_INPUT:
        terminal->fault = NULL;
        *value = terminal->awaits_input || terminal->has_read;
        terminal->has_read = false;
        return !terminal->awaits_input || is_ready(terminal, true);
    case IR_TAKE_STEP: terminal->fault = NULL; return false;
    case IR_ASK:
        *value =
            terminal->console.ask ? terminal->console.ask(terminal->console.context, *value) : 0;
        break;
    case IR_INPUT_NUMBER: return input_number(terminal, bits, value);
    }
    return true;
}
