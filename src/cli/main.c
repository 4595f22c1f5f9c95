// The `corewright` command: finds the command that is asked for, and gives help.
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "driver/file_type.h"
#include "driver/target.h"

typedef struct {
    const char *name, *operands;
    size_t least, most; // operands
    Perform *perform;
    const char *summary;
} Command;

static const Command commands[COMMAND_COUNT] = {
    [COMMAND_RUN] = {"run", "FILE...", 1, SIZE_MAX, command_run,
                     "build a program, or load an image, and simulate it"},
    [COMMAND_BUILD] = {"build", "FILE...", 1, SIZE_MAX, command_build,
                       "write memory images, listings and maps"},
    [COMMAND_DISASM] = {"disasm", "FILE...", 1, SIZE_MAX, command_disasm,
                        "write source that assembles to the same cells"},
    [COMMAND_DEBUG] = {"debug", "FILE...", 1, SIZE_MAX, command_debug,
                       "run a program forwards and backwards, with gdb's commands"},
    [COMMAND_TEST] = {"test", "[PATH...]", 0, SIZE_MAX, command_test,
                      "check programs against the expectations in their comments"},
    [COMMAND_NEW] = {"new", "NAME", 1, 1, command_new,
                     "start a folder with a small CPU, a program and a test"},
    [COMMAND_CHECK] = {"check", "[TARGET]", 0, 1, command_check,
                       "look for mistakes in a description, and list its free opcodes"},
    [COMMAND_MANUAL] = {"manual", "[TARGET]", 0, 1, command_manual,
                        "write a machine's manual as one HTML page"},
    [COMMAND_RTL] = {"rtl", "[TARGET]", 0, SIZE_MAX, command_rtl,
                     "write a CPU in SystemVerilog; files after the target are its program"},
    [COMMAND_MICROCODE] = {"microcode", "[TARGET]", 0, 1, command_microcode,
                           "write a control ROM's images, or its table"},
    [COMMAND_VM_BUILD] = {"vm build", "[TARGET]", 0, 1, command_vm_build,
                          "write a virtual machine's runtime, include file and manual"},
    [COMMAND_VM_CHECK] = {"vm check", "[TARGET]", 0, 1, command_vm_check,
                          "run a virtual machine's handlers against their semantics"},
    [COMMAND_JV] = {"jv", "FILE.jv", 1, 1, command_jv,
                    "write a JavaVerilog core as Java, C and SystemVerilog"},
    [COMMAND_JV_RUN] = {"jv run", "FILE.jv", 1, 1, command_jv_run,
                        "run a core on the samples of standard input"},
    [COMMAND_LSP] = {"lsp", "", 0, 0, command_lsp, "be an editor's language server"},
    [COMMAND_DAP] = {"dap", "", 0, 0, command_dap, "be an editor's debug adapter"},
    [COMMAND_HIGHLIGHT] = {"highlight", "[TARGET]", 0, 1, command_highlight,
                           "write a TextMate grammar for the assembly, or with `-o X.vim` Vim's"},
    [COMMAND_TARGETS] = {"targets", "", 0, 0, command_targets, "list the bundled machines"},
};

static void write_overview(Writer *out) {
    write_string(out, "Corewright: describe a machine once, and get its whole toolchain.\n\n"
                      "usage: corewright COMMAND [OPTION...] ...\n\n");
    for (const Command *command = commands; command < commands + COMMAND_COUNT; command++)
        write_format(out, "  %-10s%-11s%s\n", command->name, command->operands, command->summary);
    write_string(
        out,
        "\n`corewright COMMAND --help` lists a command's options; `--version` gives the version.\n"
        "Exit status: the program's own, 1 bad input, 2 bad usage, 124 step limit, 125 fault.\n");
}

static void write_help(Cli *cli, CommandId id) {
    enum { FORMATS_IN_LINE = 10 };
    const Command *command = &commands[id];
    write_format(&cli->out, "usage: corewright %s [OPTION...] %s\n%s\n\n", command->name,
                 command->operands, command->summary);
    options_write_help(&cli->out, id);
    if (id != COMMAND_BUILD)
        return;
    Strings names = file_type_names(cli->arena);
    write_string(&cli->out, "\nFormats:");
    for (size_t i = 0; i < names.count; i++)
        write_format(&cli->out, "%s %s", i % FORMATS_IN_LINE ? "" : "\n ", names.items[i]);
    write_char(&cli->out, '\n');
}

// Takes the longest name that the arguments start with. COMMAND_COUNT if there is none.
static CommandId take_command(Arena *arena, char ***arguments) {
    char **words = *arguments;
    const char *names[] = {words[0],
                           arena_printf(arena, "%s %s", words[0], words[1] ? words[1] : "")};
    for (size_t count = COUNT(names); count; count--)
        for (CommandId id = 0; id < COMMAND_COUNT; id++)
            if (strcmp(names[count - 1], commands[id].name) == 0) {
                *arguments += count;
                return id;
            }
    return COMMAND_COUNT;
}

// Whether the name of some command has a second word after this one.
static bool starts_longer_name(const char *word) {
    size_t length = strlen(word);
    for (const Command *command = commands; command < commands + COMMAND_COUNT; command++)
        if (strncmp(command->name, word, length) == 0 && command->name[length] == ' ')
            return true;
    return false;
}

static bool report_no_command(Cli *cli, char **words) {
    const char *name = words[0];
    if (*name == '-')
        return usage_error(
            cli, "the command comes before `%s`, as in `corewright run FILE`; see `--help`", name);
    if (ends_as_source(name))
        return usage_error(cli, "the command comes first, as in `corewright %s %s`",
                           ends_with_any_case(name, ".isa")  ? "check"
                           : ends_with_any_case(name, ".jv") ? "jv"
                                                             : "run",
                           name);
    if (starts_longer_name(name) && words[1])
        name = arena_printf(cli->arena, "%s %s", name, words[1]);
    Strings names = {0};
    for (const Command *command = commands; command < commands + COMMAND_COUNT; command++)
        PUSH(cli->arena, names, command->name);
    return unknown_name(cli, "command", name, &names);
}

static bool perform(Cli *cli, CommandId id, char **arguments, bool wants_help) {
    const Command *command = &commands[id];
    Options options = {.wants_help = wants_help};
    if (!options_read(cli, id, arguments, &options))
        return false;
    if (options.wants_help) {
        write_help(cli, id);
        return true;
    }
    if (options.operands.count < command->least)
        return usage_error(cli, "expected `corewright %s %s`", command->name, command->operands);
    if (options.operands.count > command->most)
        return usage_error(cli, "`%s` is one argument too many for `%s`",
                           options.operands.items[command->most].path, command->name);
    return command->perform(cli, &options);
}

// `word` may also lack its dashes.
static bool asks_for(const char *argument, const char *word, const char *letter) {
    return argument && (strcmp(argument, word) == 0 || strcmp(argument, word + 2) == 0 ||
                        strcmp(argument, letter) == 0);
}

static bool dispatch(Cli *cli, char **arguments) {
    if (asks_for(*arguments, "--version", "-v")) {
        write_string(&cli->out, "corewright " COREWRIGHT_VERSION "\n");
        return true;
    }
    bool wants_help = asks_for(*arguments, "--help", "-h");
    arguments += wants_help;
    if (*arguments) {
        CommandId id = take_command(cli->arena, &arguments);
        if (id != COMMAND_COUNT)
            return perform(cli, id, arguments, wants_help);
        if (!starts_longer_name(*arguments) ||
            (arguments[1] && !asks_for(arguments[1], "--help", "-h")))
            return report_no_command(cli, arguments);
        wants_help |= arguments[1] != NULL;
    }
    cli->is_misused = !wants_help;
    write_overview(wants_help ? &cli->out : &cli->err);
    return wants_help;
}

// A file of ours would take the number of a closed stream, and with it all that is printed there.
// The stand-ins give no input and take no output.
static void fill_closed_streams(void) {
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDONLY);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

int main(int count, char **arguments) {
    fill_closed_streams();
    signal(SIGXFSZ, SIG_IGN); // so that a file size limit is reported like a full disk
    Cli *cli = cli_new();
    int status = cli_finish(cli, dispatch(cli, arguments + (count > 0)));
    cli_free(cli);
    return status;
}
