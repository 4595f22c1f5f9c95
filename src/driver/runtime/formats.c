#include "driver/runtime/formats.h"

enum { WIDTHS = 1, DETAILS = 2, LONG = 4, LONG_LONG = 8, FLOATS = 16, ALL_PARTS = 31 };

static const char *const part_names[] = {"WIDTHS", "DETAILS", "LONG", "LONG_LONG", "FLOATS"};

// A function in runtime/stdio/printf.c or scanf.c.
typedef struct {
    const char *name;
    int position; // of its format among the arguments, from 1
    bool scans;
} User;

static const User *user_named(const char *name) {
    static const User users[] = {
        {"printf", 1},       {"vprintf", 1},       {"iprintf", 1},      {"fprintf", 2},
        {"vfprintf", 2},     {"fiprintf", 2},      {"sprintf", 2},      {"vsprintf", 2},
        {"siprintf", 2},     {"snprintf", 3},      {"vsnprintf", 3},    {"sniprintf", 3},
        {"scanf", 1, true},  {"vscanf", 1, true},  {"fscanf", 2, true}, {"vfscanf", 2, true},
        {"sscanf", 2, true}, {"vsscanf", 2, true}, {"siscanf", 2, true}};
    for (size_t i = 0; i < COUNT(users); i++)
        if (strcmp(users[i].name, name) == 0)
            return &users[i];
    return NULL;
}

// For one character of a conversion.
static unsigned parts_for(char mark, char previous) {
    if (is_digit(mark) || mark == '-')
        return WIDTHS;
    if (mark == 'j' || mark == 'l')
        return mark == 'j' || previous == 'l' ? LONG | LONG_LONG : LONG;
    if (strchr("aefg", to_lower(mark)))
        return WIDTHS | DETAILS | LONG | FLOATS;
    return strchr("%cdisuxX", mark) ? 0 : WIDTHS | DETAILS | LONG;
}

// Reads on to the end of the data: the zeros between its initial values do not show.
static unsigned parts_for_text(const SsaData *data, uint64_t offset) {
    unsigned parts = 0;
    char previous = '\0'; // within a conversion
    EACH (datum, data->initial)
        for (int i = 0; i < datum->bits / 8 && i < 8; i++) {
            char mark = (char)(datum->value >> i * 8);
            if (datum->offset + (uint64_t)i < offset || !mark || (!previous && mark != '%'))
                continue;
            parts |= parts_for(mark, previous);
            bool goes_on = !previous || is_digit(mark) || strchr("-+ #.*hljztL", mark);
            previous = (char)(goes_on ? mark : '\0');
        }
    return parts;
}

void formats_note_use(Formats *formats, const SsaSymbol *symbol, const SsaValue *call) {
    const User *user = symbol->linkage == SSA_PRIVATE ? NULL : user_named(symbol->name);
    if (!user)
        return;
    const SsaValue *format =
        call && user->position < call->operand_count ? call->operands[user->position] : NULL;
    const SsaData *data = format && format->kind == SSA_ADDRESS ? format->symbol->data : NULL;
    if (data && data->is_constant)
        *(user->scans ? &formats->scanned_parts : &formats->parts) |=
            parts_for_text(data, (uint64_t)format->offset);
    else if (user->scans)
        formats->scanned_parts = ALL_PARTS;
    else
        formats->has_unknown = true;
}

void formats_note_call(Formats *formats, const SsaSignature *signature) {
    size_t count = signature->parameters.count;
    size_t first = signature->is_variadic ? count - (size_t)signature->unnamed_count : count;
    for (size_t i = first; i < count; i++)
        formats->passes_wide_value |= signature->parameters.items[i].bits > 32;
}

void formats_choose(Arena *arena, const Formats *formats, bool scans, Strings *options) {
    unsigned parts = scans ? formats->scanned_parts : formats->parts;
    if (!scans && formats->has_unknown)
        parts |= WIDTHS | DETAILS | LONG | (formats->passes_wide_value ? LONG_LONG | FLOATS : 0);
    for (size_t i = 0; i < COUNT(part_names); i++)
        PUSH(arena, *options, arena_printf(arena, "-DWITH_%s=%u", part_names[i], parts >> i & 1));
}
