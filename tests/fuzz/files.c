// The subjects that take a file as far as it will go: most build it, and run what comes of it.
#include "asm/disasm.h"
#include "driver/target.h"
#include "jv/front.h"
#include "manual/manual.h"
#include "object/format.h"
#include "sim/sim.h"
#include "trial.h"

enum { LARGEST_IMAGE = 1 << 16, OPTIMIZATIONS = 3 };

// SSA text needs no tool, but goes the way of the languages that do.
static void run_no_tools(Arena *arena, ToolRun *runs, size_t count) {
    (void)arena, (void)runs, (void)count;
}

static const Program *build_and_run(Trial *t, BuildInput input) {
    BuildRequest request = {{&input, 1},
                            {.keeps_symbols = true, .keeps_lines = true},
                            (SsaGoal)(t->variant % OPTIMIZATIONS),
                            .tools = &(Tools){run_no_tools}};
    const Build *build = build_program(t->arena, &t->diags, t->machine, &request);
    if (!build)
        return NULL;
    const SimOptions options = {.engine = ENGINE_INTERP};
    Sim *sim = sim_new(t->arena, &t->diags, t->machine, build->program, &options);
    if (sim) {
        sim_run(sim, MOST_STEPS);
        sim_free(sim);
    }
    return build->program;
}

void try_description(Trial *t) {
    const Machine *machine = target_load(t->arena, &t->diags, "T.isa");
    if (machine &&
        assemble(t->arena, &t->diags, machine, NULL, 0, &(AsmOptions){.checks_pseudos = true}))
        write_manual(t->arena, &t->sources, machine, &t->out);
}

void try_assembly(Trial *t) {
    build_and_run(t, (BuildInput){"T.s"});
}

void try_ssl(Trial *t) {
    build_and_run(t, (BuildInput){"T.ssl"});
}

void try_ssa(Trial *t) {
    build_and_run(t, (BuildInput){"T.ssa"});
}

void try_object(Trial *t) {
    build_and_run(t, (BuildInput){"T.o"});
}

void try_image(Trial *t) {
    size_t count = 1;
    while (image_formats[count])
        count++;
    const ImageFormat *format = image_formats[t->variant % count];
    const Program *program =
        format->read ? build_and_run(t, (BuildInput){"T.rom", {format}}) : NULL;
    if (program && t->machine->code->cells.count <= LARGEST_IMAGE)
        disassemble(t->arena, t->machine, t->machine->dialects.items[0], program, &t->out);
}

void try_javaverilog(Trial *t) {
    jv_translate(t->arena, &t->diags, "T.jv",
                 &(JvOptions){.keeps_ieee = t->variant & 1, .checks = t->variant & 2});
}
