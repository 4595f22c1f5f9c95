// Feeds libFuzzer's inputs to the reader that $FUZZ_SUBJECT names. An input's last byte chooses a
// machine or a format, and the rest is a file. `./dev fuzz` runs it.
#include <stdlib.h>

#include "asm/disasm.h"
#include "driver/build.h"
#include "driver/bundled.h"
#include "driver/target.h"
#include "jv/front.h"
#include "manual/manual.h"
#include "object/format.h"
#include "sim/sim.h"

enum { MOST_STEPS = 2000, LARGEST_IMAGE = 1 << 16 };

typedef struct {
    Arena *arena;
    Sources sources;
    Diags diags;
    Text file;
    uint8_t choice;
    Writer out;
} Trial;

// In the order of tests/fuzz/run.py.
static const char *const TARGETS[] = {"abcore16", "6502",   "rv32im",
                                      "ember",    "eclair", "abcore16-fpga"};

// Loaded once; each trial's sources start with these, so that spans in them hold.
static Sources lasting;
static const Machine *machines[COUNT(TARGETS)];
static void (*subject)(Trial *t);

static FileContents read_input(void *context, Arena *arena, const char *path) {
    const Trial *t = context;
    if (strncmp(path, "T.", 2) != 0)
        return (FileContents){.problem = "there is no such file"};
    return (FileContents){text_copy(arena, t->file), t->file.length, NULL, path};
}

// SSA text needs no tool, but goes the way of the languages that do.
static void run_no_tools(Arena *arena, ToolRun *runs, size_t count) {
    (void)arena, (void)runs, (void)count;
}

static const Program *build_and_run(Trial *t, const Machine *machine, BuildInput input) {
    BuildRequest request = {{&input, 1},
                            {.keeps_symbols = true, .keeps_lines = true},
                            (SsaGoal)(t->choice / COUNT(TARGETS) % 3)};
    request.tools = &(Tools){run_no_tools};
    const Build *build = build_program(t->arena, &t->diags, machine, &request);
    Sim *sim = build ? sim_new(t->arena, &t->diags, machine, build->program,
                               &(SimOptions){.engine = ENGINE_INTERP})
                     : NULL;
    if (sim) {
        sim_run(sim, MOST_STEPS);
        sim_free(sim);
    }
    return build ? build->program : NULL;
}

static const Machine *chosen(const Trial *t) {
    return machines[t->choice % COUNT(TARGETS)];
}

static void try_description(Trial *t) {
    const Machine *machine = target_load(t->arena, &t->diags, "T.isa");
    if (machine &&
        assemble(t->arena, &t->diags, machine, NULL, 0, &(AsmOptions){.checks_pseudos = true}))
        write_manual(t->arena, &t->sources, machine, &t->out);
}

static void try_assembly(Trial *t) {
    build_and_run(t, chosen(t), (BuildInput){"T.s"});
}

static void try_ssl(Trial *t) {
    build_and_run(t, chosen(t), (BuildInput){"T.ssl"});
}

static void try_ssa(Trial *t) {
    build_and_run(t, chosen(t), (BuildInput){"T.ssa"});
}

static void try_object(Trial *t) {
    build_and_run(t, chosen(t), (BuildInput){"T.o"});
}

static void try_image(Trial *t) {
    size_t count = 1;
    while (image_formats[count])
        count++;
    const ImageFormat *format = image_formats[t->choice / COUNT(TARGETS) % count];
    const Program *program =
        format->read ? build_and_run(t, chosen(t), (BuildInput){"T.rom", {format}}) : NULL;
    if (program && chosen(t)->code->cells.count <= LARGEST_IMAGE)
        disassemble(t->arena, chosen(t), chosen(t)->dialects.items[0], program, &t->out);
}

static void try_javaverilog(Trial *t) {
    jv_translate(t->arena, &t->diags, "T.jv",
                 &(JvOptions){.keeps_ieee = t->choice & 1, .checks = t->choice & 2});
}

static void prepare(void) {
    static const struct {
        const char *name;
        void (*attempt)(Trial *t);
    } subjects[] = {{"description", try_description},
                    {"assembly", try_assembly},
                    {"ssl", try_ssl},
                    {"ssa", try_ssa},
                    {"object", try_object},
                    {"image", try_image},
                    {"javaverilog", try_javaverilog}};
    const char *name = getenv("FUZZ_SUBJECT");
    for (size_t i = 0; i < COUNT(subjects) && name; i++)
        if (strcmp(name, subjects[i].name) == 0)
            subject = subjects[i].attempt;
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
    Trial t = {arena_new(NULL), .file = {(const char *)data, size - 1}, data[size - 1]};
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
