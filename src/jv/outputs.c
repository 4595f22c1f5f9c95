#include "jv/outputs.h"

#include "jv/hardware.h"
#include "jv/report.h"
#include "jv/software.h"

static void add_file(Arena *arena, JvBuild *build, const char *ending, const char *text) {
    PUSH(arena, build->files,
         (GeneratedFile){text_join(arena, build->hardware->name, ending), text});
}

static bool add_hardware(Arena *arena, Diags *diags, JvBuild *build) {
    Writer sv = writer_in_memory(arena), report = writer_in_memory(arena);
    if (!jv_write_hardware(arena, diags, build->hardware, &sv, &report))
        return false;
    add_file(arena, build, ".sv", writer_string(&sv));
    add_file(arena, build, ".rpt", writer_string(&report));
    add_file(arena, build, ".map", build->hardware->map);
    return true;
}

static bool has_usable_name(Arena *arena, Diags *diags, const JvProgram *core) {
    bool is_usable = jv_can_name_core(arena, core->name);
    if (!is_usable)
        jv_report(diags, "E3", core->top->run->function.span,
                  "`%s` has another meaning in the generated Java or C; give the core another name",
                  core->name);
    return is_usable;
}

bool jv_build(Arena *arena, Diags *diags, const char *path, const JvOptions *options, int kinds,
              JvBuild *build) {
    JvOptions plain = *options;
    plain.keeps_ieee = plain.checks = false;
    build->software = build->hardware = jv_translate(arena, diags, path, &plain);
    if (build->hardware && (options->keeps_ieee || options->checks)) {
        Diags again = {diags->sources}; // its warnings have been given
        build->software = jv_translate(arena, &again, path, options);
        *diags = build->software ? *diags : again;
    }
    if (!build->software || !has_usable_name(arena, diags, build->software) ||
        (kinds & JV_OUT_HARDWARE && !add_hardware(arena, diags, build)))
        return false;
    if (kinds & JV_OUT_C) {
        JvCFiles c = jv_write_c(arena, build->software, build->hardware);
        add_file(arena, build, ".c", c.source);
        add_file(arena, build, ".h", c.header);
    }
    if (kinds & JV_OUT_JAVA)
        add_file(arena, build, ".java", jv_write_java(arena, build->software));
    if (kinds & JV_OUT_OPENCL)
        add_file(arena, build, ".cl", jv_write_opencl(arena, build->hardware));
    return true;
}
