#include "cli/options.h"

#include "cli/values.h"
#include "driver/foreign.h"
#include "driver/target.h"

enum {
    RUN = 1 << COMMAND_RUN,
    BUILD = 1 << COMMAND_BUILD,
    DISASM = 1 << COMMAND_DISASM,
    TEST = 1 << COMMAND_TEST,
    CHECK = 1 << COMMAND_CHECK,
    MANUAL = 1 << COMMAND_MANUAL,
    RTL = 1 << COMMAND_RTL,
    MICROCODE = 1 << COMMAND_MICROCODE,
    VM_BUILD = 1 << COMMAND_VM_BUILD,
    VM_CHECK = 1 << COMMAND_VM_CHECK,
    LSP = 1 << COMMAND_LSP,
    HIGHLIGHT = 1 << COMMAND_HIGHLIGHT,
    JV_BUILD = 1 << COMMAND_JV,
    JV_RUN = 1 << COMMAND_JV_RUN,
    JV = JV_BUILD | JV_RUN,
    DEBUG = 1 << COMMAND_DEBUG,
    LOADING = RUN | BUILD | DISASM | DEBUG | RTL,
    ANY = (1 << COMMAND_COUNT) - 1,
};

typedef enum {
    TARGET,
    OUTPUT,
    ALL,
    ASSEMBLY,
    OBJECTS,
    DEBUG_DATA,
    REMOVE_UNUSED,
    OPTIMIZE,
    INCLUDE,
    DEFINE,
    ORIGIN,
    SECTION,
    RADIX,
    ON_HOST,
    LINE_ENDS,
    SET,
    MAX_STEPS,
    ENGINE,
    TRACE,
    STATS,
    PROFILE,
    CALLGRIND,
    STATE,
    DUMP,
    SCREEN,
    INPUT,
    HISTORY,
    CHECK_TRACE,
    WAIT_STATES,
    MULTIPLIER,
    MEMORY_CELLS,
    PIN,
    JOBS,
    JUNIT,
    ARGUMENTS,
    IEEE,
    RUN_CHECKS,
    OPENCL,
    PLATFORMS,
    PARAMS,
    RAW,
    BURSTS,
    STALLS,
    WAVES,
    HELP,
    // From here on, each describes one file.
    FORMAT,
    MEMORY,
    RANGE,
    WIDTH,
    ENDIAN,
    RELATIVE,
    LANE,
    FILL,
    DEPTH,
    SPLIT,
    OPTION_COUNT
} OptionId;

typedef struct {
    const char *letter, *word; // either may be NULL
    const char *value;         // NULL: it takes none
    int commands;
    const char *help;
} Option;

static const Option table[OPTION_COUNT] = {
    [TARGET] = {"-t", "--target", "TARGET",
                LOADING | MICROCODE | TEST | CHECK | MANUAL | VM_BUILD | VM_CHECK | LSP | HIGHLIGHT,
                "a bundled machine, or an .isa file"},
    [OUTPUT] = {"-o", "--output", "PATH",
                RUN | BUILD | DISASM | JV | RTL | MICROCODE | MANUAL | VM_BUILD | HIGHLIGHT,
                "where to write; `-` is standard output"},
    [ALL] = {NULL, "--all", NULL, RUN | BUILD,
             "write every by-product, beside the source or in -o's folder"},
    [ASSEMBLY] = {"-S", NULL, NULL, BUILD, "write the compiler's assembly"},
    [OBJECTS] = {"-c", NULL, NULL, BUILD, "write an ELF object for each source, to link later"},
    [DEBUG_DATA] = {"-g", NULL, NULL, BUILD, "put DWARF debug data in ELF files"},
    [REMOVE_UNUSED] = {NULL, "--gc-sections", NULL, RUN | BUILD,
                       "leave out the sections that nothing refers to"},
    [OPTIMIZE] = {"-O", NULL, "2|s|0", LOADING | TEST | VM_BUILD,
                  "compile for speed (the default), size, or as written (that of `debug`)"},
    [INCLUDE] = {"-I", NULL, "DIR", LOADING | JV | TEST | LSP, "look for included files there too"},
    [DEFINE] = {"-D", NULL, "NAME[=N]", LOADING | JV | TEST | LSP,
                "define a constant, or a macro for C or SSL"},
    [ORIGIN] = {NULL, "--org", "ADDR", LOADING, "the address of code that names none"},
    [SECTION] = {NULL, "--section", "NAME=ADDR", LOADING, "where a section starts"},
    [RADIX] = {NULL, "--radix", "2|8|16", RUN | BUILD, "the base of the numbers in a listing"},
    [ON_HOST] = {NULL, "--on-host", "MODE", RUN | DEBUG | BUILD,
                 "add a virtual machine's runtime: interpret, specialize or native[:NAME,...]"},
    [LINE_ENDS] = {NULL, "--line-ends", "lf|crlf", VM_BUILD, "of the text files"},
    [SET] = {NULL, "--set", "NAME=N", RUN | DEBUG | BUILD, "set a register before the run"},
    [MAX_STEPS] = {NULL, "--max-steps", "N", RUN | TEST, "stop after N instructions"},
    [ENGINE] = {NULL, "--engine", "NAME", RUN | DEBUG | TEST,
                "jit (the default), interp; or for `run` the core, in rtl or icarus"},
    [TRACE] = {NULL, "--trace", "FILE", RUN, "write a line for each instruction"},
    [STATS] = {NULL, "--stats", NULL, RUN | JV_RUN, "report instructions, cycles and code size"},
    [PROFILE] = {NULL, "--profile", NULL, RUN, "report the cost of each function and line"},
    [CALLGRIND] = {NULL, "--callgrind", "FILE", RUN, "write the profile in callgrind format"},
    [STATE] = {NULL, "--state", "FILE", RUN, "write the final registers and counts"},
    [DUMP] = {NULL, "--dump", "[MEMORY:]ADDR:COUNT", RUN, "print those cells after the run"},
    [SCREEN] = {NULL, "--screen", "[DEVICE=]FILE", RUN, "save the final picture as a PNG"},
    [INPUT] = {NULL, "--input", "FILE", DEBUG, "what the program reads"},
    [HISTORY] = {NULL, "--history", "MB", DEBUG, "the most memory for going back; 256 by default"},
    [CHECK_TRACE] = {NULL, "--check-trace", "FILE", RUN,
                     "compare each step with a hardware's trace"},
    [WAIT_STATES] = {NULL, "--wait-states", "N", RUN, "let the core wait N clocks for each access"},
    [MULTIPLIER] = {NULL, "--multiplier", "serial|parallel", RUN | RTL,
                    "the core's; serial is small"},
    [MEMORY_CELLS] = {NULL, "--cells", "N", RTL, "the most that a memory has on the board"},
    [PIN] = {NULL, "--pin", "REGISTER", RTL, "bring it out of the top level"},
    [JOBS] = {"-j", "--jobs", "N", TEST, "how many tests run at once"},
    [JUNIT] = {NULL, "--junit", "FILE", TEST, "write the results as JUnit XML"},
    [ARGUMENTS] = {NULL, "--new", "N,...", JV, "the arguments of the core's constructor"},
    [IEEE] = {NULL, "--ieee", NULL, JV, "Java and C keep IEEE float and double in hardware code"},
    [RUN_CHECKS] = {NULL, "--check", NULL, JV,
                    "Java and C stop at a division by zero, a bad index or a read past the end"},
    [OPENCL] = {NULL, "--opencl", NULL, JV_BUILD, "write an OpenCL kernel too"},
    [PLATFORMS] = {NULL, "--on", "PLATFORM,...", JV_RUN,
                   "c (the default), java, verilator, icarus, all four, or opencl"},
    [PARAMS] = {NULL, "--params", "FILE", JV_RUN, "what to set and get, and the blocks' lengths"},
    [RAW] = {NULL, "--raw", NULL, JV_RUN, "samples are little-endian binary, in and out"},
    [BURSTS] = {NULL, "--bursts", "N", JV_RUN, "cut a stream at random into bursts of at most N"},
    [STALLS] = {NULL, "--stalls", "SEED", JV_RUN, "hold up the hardware's ports at random"},
    [WAVES] = {NULL, "--vcd", "FILE", RUN | JV_RUN,
               "record the hardware's signals for a wave viewer"},
    [HELP] = {"-h", "--help", NULL, ANY, "show this"},
    [FORMAT] = {"-f", "--format", "FORMAT", LOADING | MICROCODE | VM_BUILD,
                "if the file's ending does not say"},
    [MEMORY] = {NULL, "--memory", "NAME", LOADING, "the memory that the file holds"},
    [RANGE] = {NULL, "--range", "FIRST..[LAST]", LOADING, "the cells that it holds"},
    [WIDTH] = {NULL, "--width", "1..64", LOADING | MICROCODE, "the bits in one of its words"},
    [ENDIAN] = {NULL, "--endian", "little|big", LOADING | MICROCODE,
                "the order of a word's bytes or cells"},
    [RELATIVE] = {NULL, "--relative", NULL, LOADING, "its addresses count from its first cell"},
    [LANE] = {NULL, "--lane", "HIGH:LOW|K/N", BUILD | MICROCODE,
              "those bits of each word, or cell K of every N"},
    [FILL] = {NULL, "--fill", "N|ones|none", BUILD | MICROCODE, "what unset words hold"},
    [DEPTH] = {NULL, "--depth", "WORDS", BUILD | MICROCODE, "pad it to that size"},
    [SPLIT] = {NULL, "--split", "WORDS", BUILD | MICROCODE, "cut it into files of that size"},
};

typedef struct {
    Cli *cli;
    CommandId command;
    Options *options;
    char **next;
    bool is_shared[OPTION_COUNT];
    const char *textual_macro; // a -D that only C can take
} Parser;

static bool applies(const Option *option, CommandId command) {
    return option->commands >> command & 1;
}

static bool describes_outputs(CommandId command) {
    return command == COMMAND_BUILD || command == COMMAND_MICROCODE || command == COMMAND_VM_BUILD;
}

static void add_file(Parser *p, Files *files, const char *path) {
    FileOptions file = {0};
    if ((files == &p->options->outputs) == describes_outputs(p->command))
        file = p->options->shared;
    file.path = path;
    PUSH(p->cli->arena, *files, file);
}

static bool take_file_option(FileOptions *file, OptionId id, const char *value) {
    Layout *layout = &file->layout;
    uint64_t bits = 0;
    switch (id) {
    case FORMAT: file->format = value; return true;
    case MEMORY: file->memory = value; return true;
    case RANGE: return read_range(value, layout);
    case WIDTH:
        read_bounded(text_of(value), 1, 64, &bits);
        layout->word_bits = (int)bits;
        return bits != 0;
    case ENDIAN: return read_order(value, layout);
    case RELATIVE: layout->is_relative = true; return true;
    case LANE: return read_lane(value, layout);
    case FILL: return read_fill(value, layout);
    case DEPTH: return read_depth(value, &layout->depth);
    default: return read_depth(value, &layout->part_depth);
    }
}

static bool take_definition(Parser *p, const char *value) {
    Options *options = p->options;
    PUSH(p->cli->arena, options->macros, value);
    if (!read_named_value(p->cli->arena, value, true, &options->assembly.definitions))
        p->textual_macro = value;
    return *value != '=';
}

static bool take_arguments(Arena *arena, JvOptions *core, const char *value) {
    char *rest = text_copy(arena, text_of(value));
    for (const char *word; (word = strsep(&rest, ","));) {
        Wide number;
        if (!read_number(text_trim(text_of(word)), &number) || number < INT64_MIN ||
            number > INT64_MAX)
            return false;
        PUSH(arena, core->arguments, (int64_t)number);
    }
    return true;
}

static bool take_jv_option(Arena *arena, JvRequest *request, OptionId id, const char *value) {
    switch (id) {
    case ARGUMENTS: return take_arguments(arena, &request->core, value);
    case IEEE: request->core.keeps_ieee = true; return true;
    case RUN_CHECKS: request->core.checks = true; return true;
    case OPENCL: request->writes_opencl = true; return true;
    case PLATFORMS: request->platforms = value; return true;
    case PARAMS: request->params_path = value; return true;
    case RAW: request->is_raw = true; return true;
    case BURSTS: return read_bounded(text_of(value), 1, INT32_MAX, &request->longest_burst);
    case STALLS:
        request->has_stalls = true;
        return read_bounded(text_of(value), 0, INT32_MAX, &request->stall_seed);
    default: request->wave_path = value; return true;
    }
}

static bool take_engine(Parser *p, Text name) {
    Options *options = p->options;
    options->engine = text_is(name, "jit") ? ENGINE_JIT : ENGINE_INTERP;
    options->core_engine = text_is(name, "rtl")      ? CORE_IN_VERILATOR
                           : text_is(name, "icarus") ? CORE_IN_ICARUS
                                                     : CORE_NONE;
    return text_is(name, "jit") || text_is(name, "interp") ||
           (options->core_engine && p->command == COMMAND_RUN);
}

static bool take_option(Parser *p, OptionId id, const char *value) {
    Arena *arena = p->cli->arena;
    Options *options = p->options;
    AsmOptions *assembly = &options->assembly;
    uint64_t number = 0;
    if (id >= ARGUMENTS && id <= WAVES)
        return take_jv_option(arena, &options->jv, id, value);
    switch (id) {
    case TARGET: options->target = value; return true;
    case OUTPUT: add_file(p, &options->outputs, value); return true;
    case ALL: options->writes_all = true; return true;
    case ASSEMBLY: options->stops_at_assembly = true; return true;
    case OBJECTS: options->stops_at_objects = true; return true;
    case DEBUG_DATA: options->writes_debug_data = true; return true;
    case REMOVE_UNUSED: options->removes_unused = true; return true;
    case INCLUDE: PUSH(arena, assembly->include_folders, value); return true;
    case OPTIMIZE:
        options->has_optimization = true;
        return read_optimization(value, &options->optimization);
    case DEFINE: return take_definition(p, value);
    case ORIGIN:
        assembly->has_origin = true;
        return read_bounded(text_of(value), 0, UINT64_MAX, &assembly->origin);
    case SECTION:
        return read_named_value(arena, value, false, &assembly->section_addresses) &&
               LAST(assembly->section_addresses).value >= 0;
    case RADIX:
        read_bounded(text_of(value), 2, 16, &number);
        assembly->listing_base = (int)number;
        return number == 2 || number == 8 || number == 16;
    case ON_HOST: return read_host_mode(arena, value, &options->on_host);
    case LINE_ENDS:
        options->ends_lines_with_crlf = text_is_any_case(text_of(value), "crlf");
        return options->ends_lines_with_crlf || text_is_any_case(text_of(value), "lf");
    case SET: return read_named_value(arena, value, false, &options->settings);
    case MAX_STEPS:
        options->has_step_limit = true;
        return read_bounded(text_of(value), 0, UINT64_MAX, &options->step_limit);
    case ENGINE: return take_engine(p, text_of(value));
    case CHECK_TRACE: options->checked_path = value; return true;
    case WAIT_STATES: return read_bounded(text_of(value), 0, 1000, &options->wait_states);
    case MULTIPLIER:
        options->multiplies_in_parallel = strcmp(value, "parallel") == 0;
        return options->multiplies_in_parallel || strcmp(value, "serial") == 0;
    case MEMORY_CELLS: return read_bounded(text_of(value), 1, 1 << 22, &options->memory_cells);
    case PIN: PUSH(arena, options->pins, value); return true;
    case TRACE: options->trace_path = value; return true;
    case STATS: options->shows_stats = true; return true;
    case PROFILE: options->shows_profile = true; return true;
    case CALLGRIND: options->callgrind_path = value; return true;
    case STATE: options->state_path = value; return true;
    case SCREEN: PUSH(arena, options->screens, value); return true;
    case DUMP:
        PUSH(arena, options->dumps, (Dump){0});
        return read_dump(arena, value, &LAST(options->dumps));
    case INPUT: options->input_path = value; return true;
    case HISTORY: return read_bounded(text_of(value), 1, 1 << 20, &options->history_megabytes);
    case JOBS: return read_bounded(text_of(value), 1, 1024, &options->jobs);
    case JUNIT: options->junit_path = value; return true;
    default: options->wants_help = true; return true;
    }
}

// An option describes the file before it: an output of `build`, or else an input. Before any
// file, it describes all. Doing both is refused, as `-f A -o x -f B -o y` would be misread.
static FileOptions *file_described(Parser *p, OptionId id, const char *name) {
    Files *files = describes_outputs(p->command) ? &p->options->outputs : &p->options->operands;
    if (!files->count) {
        p->is_shared[id] = true;
        return &p->options->shared;
    }
    if (!p->is_shared[id])
        return &LAST(*files);
    usage_error(p->cli,
                "`%s` is given for all files, and again after `%s`; put each `%s` after the "
                "file that it describes",
                name, LAST(*files).path, name);
    return NULL;
}

static OptionId find_option(Text name) {
    OptionId id = 0;
    while (id < OPTION_COUNT && !(table[id].letter && text_is(name, table[id].letter)) &&
           !(table[id].word && text_is(name, table[id].word)))
        id++;
    return id;
}

static bool report_unknown(Parser *p, Text name) {
    Suggestion suggestion = {.wrong = name};
    for (const Option *option = table; option < table + OPTION_COUNT; option++)
        if (option->word && applies(option, p->command))
            suggestion_offer(&suggestion, text_of(option->word));
    return usage_error(p->cli, "unknown option `%.*s`%s", TEXT_ARGS(name),
                       suggestion.best.start ? suggestion_hint(p->cli->arena, &suggestion)
                                             : "; see `--help`");
}

static bool read_option(Parser *p, const char *argument) {
    Cli *cli = p->cli;
    bool is_word = argument[1] == '-';
    const char *end = is_word ? strchrnul(argument, '=') : argument + 2;
    const char *name = text_copy(cli->arena, text_between(argument, end));
    const char *value = *end ? end + is_word : NULL;
    OptionId id = find_option(text_of(name));
    // `-org` is a slip for `--org`, and no wish for a file called `rg`.
    bool lacks_dash =
        find_option(text_of(arena_printf(cli->arena, "-%s", argument))) < OPTION_COUNT;
    if (id == OPTION_COUNT || lacks_dash || (!is_word && value && !table[id].value))
        return report_unknown(p, text_of(is_word ? name : argument));
    const Option *option = &table[id];
    if (!applies(option, p->command))
        return usage_error(cli, "this command does not take `%s`; see `--help`", name);
    if (value && !option->value)
        return usage_error(cli, "`%s` takes no value", name);
    if (!value)
        value = option->value && *p->next ? *p->next++ : "";
    if (option->value && !*value)
        return usage_error(cli, "`%s` needs a value: %s", name, option->value);
    FileOptions *file = id >= FORMAT ? file_described(p, id, name) : NULL;
    if (id >= FORMAT && !file)
        return false;
    return (file ? take_file_option(file, id, value) : take_option(p, id, value)) ||
           usage_error(cli, "`%s` takes %s, not `%s`", name,
                       id == ON_HOST        ? "interpret, specialize, native or native:NAME,..."
                       : id == MEMORY_CELLS ? "a number from 1 to 4194304"
                       : id == ENGINE
                           ? (p->command == COMMAND_RUN ? "jit|interp|rtl|icarus" : "jit|interp")
                           : option->value,
                       value);
}

static bool may_take_macros(const Parser *p) {
    EACH (file, p->options->operands)
        if (foreign_language(file->path) == LANGUAGE_C || is_compiled(file->path))
            return true;
    return JV >> p->command & 1 || p->command == COMMAND_TEST;
}

bool options_read(Cli *cli, CommandId command, char **arguments, Options *options) {
    Parser p = {cli, command, options, arguments};
    options->command = command;
    for (bool takes_options = true; *p.next;) {
        const char *argument = *p.next++;
        if (!takes_options || argument[0] != '-' || !argument[1])
            add_file(&p, &options->operands, argument);
        else if (strcmp(argument, "--") == 0)
            takes_options = false;
        else if (!read_option(&p, argument))
            return false;
    }
    if (command == COMMAND_RUN && !options->core_engine &&
        (options->jv.wave_path || options->wait_states))
        return usage_error(cli, "`--vcd` and `--wait-states` need `--engine rtl`");
    if (options->core_engine && options->checked_path)
        return usage_error(cli, "`--check-trace` checks other hardware; leave out `--engine`");
    if ((options->core_engine || options->checked_path) &&
        (options->shows_profile || options->callgrind_path))
        return usage_error(cli, "a run that checks hardware cannot be profiled");
    if (command == COMMAND_BUILD && options->settings.count && !options->on_host.mode)
        return usage_error(cli, "`build` takes `--set` only with `--on-host`");
    return !p.textual_macro || may_take_macros(&p) ||
           usage_error(cli, "`-D` takes %s, not `%s`", table[DEFINE].value, p.textual_macro);
}

void options_write_help(Writer *out, CommandId command) {
    enum { HELP_COLUMN = 30 };
    for (const Option *option = table; option < table + OPTION_COUNT; option++) {
        if (!applies(option, command))
            continue;
        if (option == &table[FORMAT])
            write_format(out, "\nAfter %s, or before the first for all:\n",
                         describes_outputs(command) ? "an -o" : "an image file");
        uint64_t start = writer_position(out);
        write_format(out, "  %s%s%s %s", option->letter ? option->letter : "",
                     option->letter && option->word ? ", " : "", option->word ? option->word : "",
                     option->value ? option->value : "");
        write_padding(out, start + HELP_COLUMN);
        write_format(out, "%s\n", option->help);
    }
}
