// Feeds libFuzzer's inputs to the reader that $FUZZ_SUBJECT names. `./dev fuzz` runs it.
#include <stdlib.h>

#include "driver/target.h"
#include "trial.h"

// In the order of seeds.py.
static const char *const TARGETS[] = {"abcore16", "6502",   "rv32im",
                                      "ember",    "eclair", "abcore16-fpga"};

static const struct {
    const char *name;
    Subject *attempt;
} SUBJECTS[] = {
    {"description", try_description},
    {"assembly", try_assembly},
    {"ssl", try_ssl},
    {"ssa", try_ssa},
    {"object", try_object},
    {"image", try_image},
    {"javaverilog", try_javaverilog},
    {"trace", try_trace},
    {"debugger", try_debugger},
    {"dap", try_debug_adapter},
    {"lsp", try_language_server},
};

// seeds.py reads it from here.
static const char PROGRAM[] = "var table[4];\n"
                              "func factorial(n) {\n"
                              "    if (n < 2) { return 1; }\n"
                              "    return n * factorial(n - 1);\n"
                              "}\n"
                              "func main() {\n"
                              "    for (var i = 0; i < 4; i = i + 1) {\n"
                              "        table[i] = factorial(i);\n"
                              "        print table[i];\n"
                              "    }\n"
                              "}\n";

// Loaded once; each trial's sources start with these, so that spans in them hold.
static Sources lasting;
static const Machine *machines[COUNT(TARGETS)];
static const Program *programs[COUNT(TARGETS)];
static Subject *subject;

static FileContents read_input(void *context, Arena *arena, const char *path) {
    const Trial *t = context;
    bool is_fixed = strcmp(path_file_name(path), "P.ssl") == 0;
    if (!is_fixed && strncmp(path, "T.", 2) != 0)
        return (FileContents){.problem = "there is no such file"};
    Text text = is_fixed ? text_of(PROGRAM) : t->file;
    return (FileContents){text_copy(arena, text), text.length, NULL, path};
}

static const Program *build_fixed_program(const Machine *machine) {
    Arena *arena = lasting.arena;
    BuildRequest *request =
        CLONE(arena, BuildRequest, {CLONE(arena, BuildInput, "P.ssl"), 1},
              {.keeps_symbols = true, .keeps_lines = true}, SSA_AS_WRITTEN, .debug_folder = "/");
    return build_program(arena, &(Diags){&lasting}, machine, request)->program;
}

static void prepare(void) {
    const char *name = getenv("FUZZ_SUBJECT");
    for (size_t i = 0; i < COUNT(SUBJECTS) && name; i++)
        if (strcmp(name, SUBJECTS[i].name) == 0)
            subject = SUBJECTS[i].attempt;
    if (!subject)
        abort();
    lasting = (Sources){arena_new(NULL), read_input};
    for (size_t i = 0; i < COUNT(TARGETS); i++) {
        machines[i] = target_load(lasting.arena, &(Diags){&lasting}, TARGETS[i]);
        programs[i] = build_fixed_program(machines[i]);
    }
    // Lines are found on first need, and must not lie in a trial's arena.
    EACH (source, lasting.files)
        sources_locate(&lasting, (Span){(*source)->base});
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer gives the name.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!subject)
        prepare();
    if (!size)
        return 0;
    uint8_t choice = data[size - 1];
    Trial t = {arena_new(NULL), .file = {(const char *)data, size - 1},
               machines[choice % COUNT(TARGETS)], programs[choice % COUNT(TARGETS)],
               choice / COUNT(TARGETS)};
    t.sources = (Sources){t.arena, read_input, &t};
    t.diags = (Diags){&t.sources};
    t.out = writer_in_memory(t.arena);
    EACH (source, lasting.files)
        PUSH(t.arena, t.sources.files, *source);
    subject(&t);
    diags_write(&t.diags, &t.out, false);
    arena_free(t.arena);
    return 0;
}
