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

// Loaded once; each trial's sources start with these, so that spans in them hold.
static Sources lasting;
static const Machine *machines[COUNT(TARGETS)];
static Subject *subject;

static FileContents read_input(void *context, Arena *arena, const char *path) {
    const Trial *t = context;
    if (strncmp(path, "T.", 2) != 0)
        return (FileContents){.problem = "there is no such file"};
    return (FileContents){text_copy(arena, t->file), t->file.length, NULL, path};
}

static void prepare(void) {
    const char *name = getenv("FUZZ_SUBJECT");
    for (size_t i = 0; i < COUNT(SUBJECTS) && name; i++)
        if (strcmp(name, SUBJECTS[i].name) == 0)
            subject = SUBJECTS[i].attempt;
    if (!subject)
        abort();
    lasting.arena = arena_new(NULL);
    for (size_t i = 0; i < COUNT(TARGETS); i++)
        machines[i] = target_load(lasting.arena, &(Diags){&lasting}, TARGETS[i]);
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
               machines[choice % COUNT(TARGETS)], choice / COUNT(TARGETS)};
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
