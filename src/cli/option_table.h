// Every option: its names, the commands that take it, and where its value goes.
#pragma once

#include "cli/options.h"

// A member of `Options` that takes a value as it is.
typedef struct {
    enum { FIELD_NONE, FIELD_FLAG, FIELD_TEXT, FIELD_TEXTS, FIELD_NUMBER } type;
    size_t offset;
    uint64_t least, most; // of a number
} OptionField;

typedef struct {
    const char *letter, *word; // either may be NULL
    const char *value;         // its form, as the help shows it; NULL: it takes none
    int commands;              // a bit for each CommandId
    const char *help;

    // At most one of these three takes the value. The functions give false if it is not of its
    // form.
    OptionField field;
    bool (*read)(Arena *arena, const char *text, Options *options);
    bool (*describe_file)(const char *text, FileOptions *file);

    const char *expected; // for the message after a bad value; NULL: `value` says it
    bool names_report;    // the value is a file that a run writes
} Option;

// The last has no `help`. Rows may share a name if they share no command.
extern const Option option_table[];

static inline bool option_applies(const Option *option, CommandId command) {
    return option->commands >> command & 1;
}
