#include "cli/options.h"

#include <inttypes.h>

#include "cli/option_table.h"
#include "cli/values.h"
#include "driver/target.h"

typedef struct {
    Cli *cli;
    Options *options;
    char **next;
    Map shared; // by name, the options for a file that came before any
} Parser;

// ---- Finding an option

static bool is_named(const Option *option, const char *name) {
    return (option->letter && strcmp(name, option->letter) == 0) ||
           (option->word && strcmp(name, option->word) == 0);
}

// The command's own of that name, or else some other command's, or NULL.
static const Option *find_option(CommandId command, const char *name) {
    const Option *found = NULL;
    for (const Option *option = option_table; option->help; option++)
        if (is_named(option, name) && (!found || option_applies(option, command)))
            found = option;
    return found;
}

static bool report_unknown(const Parser *p, const char *name) {
    Suggestion suggestion = {.wrong = text_of(name)};
    for (const Option *option = option_table; option->help; option++)
        if (option->word && option_applies(option, p->options->command))
            suggestion_offer(&suggestion, text_of(option->word));
    const char *hint = suggestion_hint(p->cli->arena, &suggestion);
    if (!*hint && (name[1] == 'l' || name[1] == 'L'))
        hint =
            "; the C library, with its maths, is always there, and an archive is given as a file";
    return usage_error(p->cli, "unknown option `%s`%s", name, *hint ? hint : "; see `--help`");
}

// ---- Taking its value

static bool set_field(Arena *arena, Options *options, OptionField field, const char *value) {
    void *member = (char *)options + field.offset;
    switch (field.type) {
    case FIELD_NONE: return true;
    case FIELD_FLAG: *(bool *)member = true; return true;
    case FIELD_TEXT: *(const char **)member = value; return true;
    case FIELD_TEXTS: PUSH(arena, *(Strings *)member, value); return true;
    default: return read_bounded(text_of(value), field.least, field.most, member);
    }
}

// An option describes the file before it: an output of `build`, or else an input. Before any
// file, it describes all. Doing both is refused, as `-f A -o x -f B -o y` would be misread.
static FileOptions *file_described(Parser *p, const Option *option, const char *name) {
    Options *options = p->options;
    Files *files = describes_outputs(options->command) ? &options->outputs : &options->operands;
    if (!files->count) {
        map_put(p->cli->arena, &p->shared, text_of(option->word), option);
        return &options->shared;
    }
    if (!map_get(&p->shared, text_of(option->word)))
        return &LAST(*files);
    usage_error(p->cli,
                "`%s` is given for all files, and again after `%s`; put each `%s` after the "
                "file that it describes",
                name, LAST(*files).path, name);
    return NULL;
}

static bool report_bad_value(Cli *cli, const Option *option, const char *name, const char *value) {
    const char *expected = option->expected ? option->expected : option->value;
    if (option->field.type == FIELD_NUMBER)
        expected = arena_printf(cli->arena, "a number from %" PRIu64 " to %" PRIu64,
                                option->field.least, option->field.most);
    return usage_error(cli, "`%s` takes %s, not `%s`", name, expected, value);
}

static bool take_value(Parser *p, const Option *option, const char *name, const char *value) {
    Cli *cli = p->cli;
    // `run --trace main.s lib.s` is an easy slip, and would cost `main.s`.
    if (option->names_report && ends_as_source(value))
        return usage_error(cli, "`%s` takes a file to write, or `-`, but `%s` is named as a source",
                           name, value);
    bool is_taken;
    if (option->describe_file) {
        FileOptions *file = file_described(p, option, name);
        if (!file)
            return false;
        is_taken = option->describe_file(value, file);
    } else {
        is_taken = option->read ? option->read(cli->arena, value, p->options)
                                : set_field(cli->arena, p->options, option->field, value);
    }
    return is_taken || report_bad_value(cli, option, name, value);
}

// ---- The command line

static bool read_option(Parser *p, const char *argument) {
    Cli *cli = p->cli;
    CommandId command = p->options->command;
    if (strncmp(argument, "-std=", strlen("-std=")) == 0) // as C compilers spell it
        argument = text_join(cli->arena, "-", argument);
    bool is_word = argument[1] == '-';
    const char *end = is_word ? strchrnul(argument, '=') : argument + 2;
    const char *name = text_copy(cli->arena, text_between(argument, end));
    const char *value = *end ? end + is_word : NULL;
    const Option *option = find_option(command, name);
    // `-org` is a slip for `--org`, and no wish for a file called `rg`.
    bool lacks_dash = find_option(command, text_join(cli->arena, "-", argument));
    if (!option || lacks_dash || (!is_word && value && !option->value))
        return report_unknown(p, is_word ? name : argument);
    if (!option_applies(option, command))
        return usage_error(cli, "this command does not take `%s`; see `--help`", name);
    if (value && !option->value)
        return usage_error(cli, "`%s` takes no value", name);
    if (!value)
        value = option->value && *p->next ? *p->next++ : "";
    if (option->value && !*value)
        return usage_error(cli, "`%s` needs a value: %s", name, option->value);
    return take_value(p, option, name, value);
}

static void add_operand(Arena *arena, Options *options, const char *path) {
    FileOptions file = describes_outputs(options->command) ? (FileOptions){0} : options->shared;
    file.path = path;
    PUSH(arena, options->operands, file);
}

static bool may_take_text_macros(const Options *options) {
    EACH (file, options->operands)
        if (is_compiled(file->path))
            return true;
    CommandId command = options->command;
    return command == COMMAND_JV || command == COMMAND_JV_RUN || command == COMMAND_TEST ||
           command == COMMAND_LSP;
}

static bool check_combination(Cli *cli, const Options *options) {
    CommandId command = options->command;
    bool takes_several =
        command == COMMAND_MICROCODE || (command == COMMAND_BUILD && !options->writes_all);
    if (options->outputs.count > 1 && !takes_several)
        return usage_error(cli, "`-o` may be given only once here");
    if (command == COMMAND_RUN && !options->core_engine &&
        (options->wave_path || options->wait_states))
        return usage_error(cli, "`--vcd` and `--wait-states` need `--engine rtl`");
    if (options->core_engine && options->checked_path)
        return usage_error(cli, "`--check-trace` checks other hardware; leave out `--engine`");
    if ((options->core_engine || options->checked_path) &&
        (options->shows_profile || options->callgrind_path))
        return usage_error(cli, "a run that checks hardware cannot be profiled");
    if (command == COMMAND_BUILD && options->settings.count && !options->on_host.mode)
        return usage_error(cli, "`build` takes `--set` only with `--on-host`");
    if (options->textual_macro && !may_take_text_macros(options))
        return usage_error(cli,
                           "for assembly, `-D` takes a name and perhaps `=` and a number, not `%s`",
                           options->textual_macro);
    return true;
}

bool options_read(Cli *cli, CommandId command, char **arguments, Options *options) {
    Parser p = {cli, options, arguments};
    options->command = command;
    for (bool takes_options = true; *p.next;) {
        const char *argument = *p.next++;
        if (!takes_options || argument[0] != '-' || !argument[1])
            add_operand(cli->arena, options, argument);
        else if (strcmp(argument, "--") == 0)
            takes_options = false;
        else if (!read_option(&p, argument))
            return false;
    }
    return check_combination(cli, options);
}

void options_write_help(Writer *out, CommandId command) {
    enum { HELP_COLUMN = 32 };
    bool is_among_files = false;
    for (const Option *option = option_table; option->help; option++) {
        if (!option_applies(option, command))
            continue;
        if (option->describe_file && !is_among_files)
            write_format(out, "\nAfter %s, or before the first for all:\n",
                         describes_outputs(command) ? "an -o" : "an image file");
        is_among_files = option->describe_file;
        uint64_t start = writer_position(out);
        write_format(out, "  %s%s%s %s", option->letter ? option->letter : "",
                     option->letter && option->word ? ", " : "", option->word ? option->word : "",
                     option->value ? option->value : "");
        write_padding(out, start + HELP_COLUMN);
        write_format(out, "  %s\n", option->help);
    }
}
