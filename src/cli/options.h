// The command line as values.
#pragma once

#include "asm/asm.h"
#include "cli/cli.h"
#include "ir/ssa.h"
#include "jv/front.h"
#include "object/layout.h"
#include "sim/sim.h"
#include "vm/join.h"

typedef enum {
    COMMAND_RUN,
    COMMAND_BUILD,
    COMMAND_DISASM,
    COMMAND_DEBUG,
    COMMAND_TEST,
    COMMAND_NEW,
    COMMAND_CHECK,
    COMMAND_MANUAL,
    COMMAND_RTL,
    COMMAND_MICROCODE,
    COMMAND_VM_BUILD,
    COMMAND_VM_CHECK,
    COMMAND_JV,
    COMMAND_JV_RUN,
    COMMAND_LSP,
    COMMAND_DAP,
    COMMAND_HIGHLIGHT,
    COMMAND_TARGETS,
    COMMAND_COUNT
} CommandId;

// A file, with what the options after it say of its format.
typedef struct {
    const char *path, *format, *memory; // NULL: not given
    Layout layout;                      // without its format
} FileOptions;

typedef VEC(FileOptions) Files;

typedef struct {
    const char *memory;  // NULL: not given
    const char *address; // a number or a label
    uint64_t count;
} Dump;

typedef struct {
    JvOptions core; // without its folders and definitions
    const char *platforms, *params_path;
    bool writes_opencl, is_raw, has_stalls;
    uint64_t stall_seed, longest_burst;
} JvRequest;

typedef struct {
    CommandId command;
    Files operands, outputs;
    FileOptions shared; // what was given before any file
    const char *target;
    bool wants_help, writes_all, stops_at_assembly, shows_stats, shows_profile;
    bool stops_at_objects, writes_debug_data, removes_unused;
    const char *debug_folder;
    AsmOptions assembly;
    bool has_optimization;
    SsaGoal optimization;
    Strings macros;            // every -D as it was typed; `assembly` has those that are numbers
    const char *textual_macro; // one that is no number
    Strings c_options;

    HostRequest on_host; // without its settings
    bool ends_lines_with_crlf;

    NamedValues settings;
    bool has_step_limit;
    uint64_t step_limit;
    Engine engine;
    const char *trace_path, *state_path, *callgrind_path;
    VEC(Dump) dumps;
    Strings screens; // each is `FILE` or `NAME=FILE`

    JvRequest jv;

    const char *input_path;
    uint64_t history_megabytes; // 0: the default

    enum { CORE_NONE, CORE_IN_VERILATOR, CORE_IN_ICARUS } core_engine;
    const char *checked_path, *wave_path;
    uint64_t wait_states, memory_cells;
    bool multiplies_in_parallel;
    Strings pins;

    const char *junit_path;
    uint64_t jobs;
} Options;

// Whether options such as `-f` are about the command's outputs, and not its inputs.
static inline bool describes_outputs(CommandId command) {
    return command == COMMAND_BUILD || command == COMMAND_MICROCODE || command == COMMAND_VM_BUILD;
}

// What the one `-o` names, or else `usual`.
static inline const char *output_or(const Options *options, const char *usual) {
    return options->outputs.count ? options->outputs.items->path : usual;
}

// Reads what follows the command's name. Returns false if it reported an error.
bool options_read(Cli *cli, CommandId command, char **arguments, Options *options);

// Lists the options that a command takes.
void options_write_help(Writer *out, CommandId command);
