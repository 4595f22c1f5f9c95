#include "jv/run/platforms.h"

#include <inttypes.h>

#include "driver/tools.h"
#include "hdl/hdl.h"
#include "jv/software.h"
#include "jv/template.h"

static const char *inside(Arena *arena, const JvRunSetup *setup, const char *name,
                          const char *ending) {
    return arena_printf(arena, "%s/%s%s", setup->folder, name, ending);
}

// Builds the C runner, for a bus unless that is NULL, and starts the command that runs it.
static void plan_runner(Arena *arena, const JvProgram *program, const JvRunSetup *setup,
                        const char *name, const char *bus, JvStep *steps) {
    const char *runner = inside(arena, setup, "run_", name);
    Strings *command = &steps[0].command;
    steps[0].packages = "gcc and libc6-dev";
    add_arguments(arena, command, "gcc", bus ? "-O0" : "-O2", "-o", runner,
                  inside(arena, setup, "jv-runner", ".c"),
                  inside(arena, setup, program->name, ".c"), "-lm", NULL);
    if (bus)
        add_arguments(arena, command, "-DJV_HAS_BUS", inside(arena, setup, bus, ".c"), NULL);
    add_all_arguments(arena, command, &setup->c_flags);
    PUSH(arena, steps[2].command, runner);
}

static void plan_c(Arena *arena, const JvProgram *program, const JvRunSetup *setup, JvStep *steps) {
    plan_runner(arena, program, setup, "c", NULL, steps);
}

static void plan_java(Arena *arena, const JvProgram *program, const JvRunSetup *setup,
                      JvStep *steps) {
    const char *classes = inside(arena, setup, "classes", "");
    steps[1].packages = steps[2].packages = "default-jdk-headless";
    add_arguments(arena, &steps[1].command, "javac", "-J-XX:TieredStopAtLevel=1", "-nowarn", "-d",
                  classes, inside(arena, setup, "JvRunner", ".java"),
                  inside(arena, setup, program->name, ".java"), NULL);
    add_arguments(arena, &steps[2].command, "java", "-XX:-UsePerfData", "-cp", classes,
                  program->package ? text_join(arena, program->package, ".JvRunner") : "JvRunner",
                  NULL);
}

static void add_bench_options(Arena *arena, const JvRunSetup *setup, Strings *command) {
    if (setup->has_stalls)
        PUSH(arena, *command, arena_printf(arena, "+stalls=%" PRIu64, setup->stall_seed));
    if (setup->counts_clocks)
        PUSH(arena, *command, "+stats");
    if (setup->records_waves)
        PUSH(arena, *command, text_join(arena, "+vcd=", inside(arena, setup, "waves", ".vcd")));
}

// Verilator's signed product overflows a C++ `int`, so that must wrap round.
static void plan_verilator(Arena *arena, const JvProgram *program, const JvRunSetup *setup,
                           JvStep *steps) {
    plan_runner(arena, program, setup, "verilator", "jv-simulator", steps);
    steps[1].packages = "verilator, g++ and make";
    add_arguments(arena, &steps[1].command, "verilator", "--cc", "--exe", "--build", "-j", "2",
                  "-Wno-fatal", "-Wno-lint", "-Wno-style", "--top-module", "jv_bench", "-CFLAGS",
                  "-DVL_USER_FINISH -fwrapv", "-MAKEFLAGS", "OPT_FAST=-O1 OPT_GLOBAL=-O0", "-Mdir",
                  inside(arena, setup, "model", ""), inside(arena, setup, "jv-bench", ".sv"),
                  inside(arena, setup, program->name, ".sv"),
                  inside(arena, setup, "jv-bench", ".cpp"), setup->records_waves ? "--trace" : NULL,
                  NULL);
    PUSH(arena, steps[2].command, inside(arena, setup, "model/Vjv_bench", ""));
    add_bench_options(arena, setup, &steps[2].command);
}

static void plan_icarus(Arena *arena, const JvProgram *program, const JvRunSetup *setup,
                        JvStep *steps) {
    const char *model = inside(arena, setup, "jv-bench", ".vvp");
    plan_runner(arena, program, setup, "icarus", "jv-simulator", steps);
    steps[1].packages = "iverilog";
    add_arguments(arena, &steps[1].command, "iverilog", "-g2012", "-s", "jv_bench", "-o", model,
                  inside(arena, setup, "jv-bench", ".sv"),
                  inside(arena, setup, program->name, ".sv"), NULL);
    add_arguments(arena, &steps[2].command, "vvp", "-n", model, NULL);
    add_bench_options(arena, setup, &steps[2].command);
}

static void plan_opencl(Arena *arena, const JvProgram *program, const JvRunSetup *setup,
                        JvStep *steps) {
    plan_runner(arena, program, setup, "opencl", "jv-opencl", steps);
    steps[0].packages = "gcc and ocl-icd-opencl-dev";
    PUSH(arena, steps[0].command, "-lOpenCL");
    PUSH(arena, steps[2].command, inside(arena, setup, program->name, ".cl"));
}

// No core can have the name of one of these files.
const JvPlatform jv_platforms[JV_PLATFORM_COUNT] = {
    {"c", JV_OUT_C, plan_c, {"jv-runner.c"}},
    {"java", JV_OUT_JAVA, plan_java, {"JvRunner.java"}},
    {"verilator",
     JV_OUT_C | JV_OUT_HARDWARE,
     plan_verilator,
     {"jv-runner.c", "jv-simulator.c", "jv-bench.sv", "jv-bench.cpp"}},
    {"icarus",
     JV_OUT_C | JV_OUT_HARDWARE,
     plan_icarus,
     {"jv-runner.c", "jv-simulator.c", "jv-bench.sv"}},
    {"opencl", JV_OUT_C | JV_OUT_OPENCL, plan_opencl, {"jv-runner.c", "jv-opencl.c"}},
};

static void describe_lanes(Holes *holes, const char *key, const Type *element) {
    jv_hole(holes, key, "%sint%d_t", element->is_signed ? "" : "u", lane_bits(element));
}

static Holes describe(Arena *arena, const JvProgram *core) {
    Holes holes = {arena};
    Writer arguments = writer_in_memory(arena);
    EACH (argument, core->top->arguments)
        write_format(&arguments, ", %" PRId64 "L", *argument);
    const char *list = writer_string(&arguments);
    jv_hole(&holes, "name", "%s", core->name);
    jv_hole(&holes, "type", "%s", jv_c_type_name(arena, core->name));
    jv_hole(&holes, "module", "%s", hdl_legal_name(arena, core->name));
    jv_hole(&holes, "package", "%s",
            core->package ? arena_printf(arena, "package %s;\n\n", core->package) : "");
    jv_hole(&holes, "c_arguments", "%s", list);
    jv_hole(&holes, "java_arguments", "%s", list + strspn(list, ", "));
    describe_lanes(&holes, "input_element", core->top->input->element);
    describe_lanes(&holes, "output_element", core->top->output->element);
    jv_hole(&holes, "input_bytes", "%d", core->input_bus_bits / 8);
    jv_hole(&holes, "output_bytes", "%d", core->output_bus_bits / 8);
    jv_hole(&holes, "signature", "0x%08Xu", core->signature);
    jv_hole(&holes, "words", "%u", jv_words_before(core, core->channels.count));
    jv_hole(&holes, "links", "%zu", core->channels.count - 2);
    return holes;
}

void jv_add_runner(Arena *arena, const JvPlatform *platform, JvBuild *build) {
    Holes holes = describe(arena, build->hardware);
    for (size_t i = 0; i < COUNT(platform->files) && platform->files[i]; i++) {
        const char *name = platform->files[i];
        bool is_there = false;
        EACH (file, build->files)
            is_there |= strcmp(file->name, name) == 0;
        if (!is_there)
            PUSH(arena, build->files,
                 (GeneratedFile){name, jv_fill(&holes, text_join(arena, name, ".in"))});
    }
}
