// The front end's stages, in order.
#include "jv/front/lower.h"
#include "jv/template.h"

static bool load(Front *f) {
    const Source *source = diags_load_source(f->diags, f->path, (Span){0}, NULL);
    if (!source || !jv_read_lists(f) ||
        !jv_load_classes(f,
                         sources_add(f->diags->sources, "<bundled>/CoreCommon.jv",
                                     jv_bundled_text("CoreCommon.jv")),
                         true) ||
        !jv_load_classes(f, source, false))
        return false;
    EACH (class, f->class_list)
        if ((*class)->tree->is_public && !(*class)->is_bundled)
            f->top_class = *class;
    jv_apply_definitions(f);
    jv_mark_hardware(f, f->class_list.items[0]);
    jv_mark_hardware(f, f->top_class);
    return true;
}

// NULL if it cannot be made, which is no error in an editor.
static Instance *make_top(Front *f) {
    Class *class = f->top_class;
    size_t count = class->constructor ? class->constructor->parameters.count : 0;
    Span at = class->constructor ? class->constructor->head.span : class->tree->span;
    if (class->kind == CLASS_CORE && f->options->arguments.count == count)
        return jv_instantiate(f, class, NULL, NULL, f->options->arguments.items, count, at);
    if (f->options->may_be_part)
        return NULL;
    if (class->kind == CLASS_CORE)
        jv_report(f->diags, "E9", at, "`%s` takes %zu argument%s, and `--new` gives %zu",
                  class->name, count, plural(count), f->options->arguments.count);
    else
        jv_report(f->diags, "E15", class->tree->base_span,
                  "only a class that extends `Core` can be compiled by itself");
    return NULL;
}

static int bus_bits(Front *f, const char *name, const Channel *channel, const Channel *other) {
    enum { NARROWEST = 8, WIDEST = 1024 };
    Class *class = f->top_class;
    int usual = MAX(32, MAX(lane_bits(channel->element), lane_bits(other->element)));
    name = jv_find_static(f, class, text_of(name)) ? name : "BW";
    int bits = (int)jv_reserved(f, class, name, NARROWEST, WIDEST, usual);
    if (!is_power_of_two((uint64_t)bits) || bits < lane_bits(channel->element))
        jv_report(
            f->diags, "E14", jv_find_static(f, class, text_of(name))->declaration->value->span,
            "`%s` must be a power of two, and at least the %d bits that a `%s` takes on the bus",
            name, lane_bits(channel->element), channel->element->name);
    return bits;
}

// Its input and output come before the links.
static void build_top_run(Front *f, Instance *top) {
    JvProgram *program = f->program;
    PUSH(f->arena, program->channels, NULL);
    PUSH(f->arena, program->channels, NULL);
    jv_build_lone_run(f, top);
    program->channels.items[0] = top->input;
    program->channels.items[1] = top->output;
    program->input_bus_bits = bus_bits(f, "IBW", top->input, top->output);
    program->output_bus_bits = bus_bits(f, "OBW", top->output, top->input);
}

static void check_inner_core(Front *f, Instance *core) {
    Object *object = object_of(core);
    if (!object->is_opened && !f->diags->errors)
        jv_report(f->diags, "E16", object->span,
                  "`%s` is never opened; call `%s.open();` in the `open()` of `%s`", core->name,
                  core->name, core->parent->class_name);
    if (core->run || !object->is_sound)
        return;
    size_t channels = f->program->channels.count;
    jv_build_lone_run(f, core);
    f->program->channels.count = channels;
    object->is_idle = true;
}

// An inner core that is in no chain was run only to check it.
static void forget_idle_runs(Front *f) {
    EACH (item, f->instances) {
        Instance *core = *item;
        object_of(core)->is_idle |= core->parent && object_of(core->parent)->is_idle;
        if (!object_of(core)->is_idle)
            continue;
        core->run = NULL;
        core->input = core->output = NULL;
    }
}

static void lower_all(Front *f, Instance *top) {
    jv_construct(f, top);
    jv_open_routine(f, top);
    jv_close_routine(f, top);
    if (object_of(top)->is_sound)
        build_top_run(f, top);
    for (size_t i = 0; i < f->instances.count; i++) {
        Instance *instance = f->instances.items[i];
        if (instance->parent && instance->class->kind == CLASS_CORE)
            check_inner_core(f, instance);
        jv_check_unused_methods(f, instance);
    }
    forget_idle_runs(f);
}

const JvProgram *jv_translate(Arena *arena, Diags *diags, const char *path,
                              const JvOptions *options) {
    size_t errors = diags->errors;
    JvProgram *program =
        CLONE(arena, JvProgram, .sources = diags->sources, .has_checks = options->checks);
    Front *f = CLONE(arena, Front, arena, diags, options, program, path);
    if (!load(f) || diags->errors > errors)
        return NULL;
    program->name = f->top_class->name;
    program->package = f->top_class->tree->file->package;
    program->divide_clocks = jv_task_clocks(f, "div");
    program->top = make_top(f);
    if (program->top)
        lower_all(f, program->top);
    jv_check_structs(f);
    jv_list_statics(f);
    jv_check_directives(f, diags->errors == errors);
    if (program->top && diags->errors == errors)
        jv_survey(f);
    if (program->top && diags->errors == errors)
        jv_lay_out(f);
    EACH (instance, f->instances)
        PUSH(arena, program->instances, *instance);
    if (diags->errors == errors)
        jv_try_the_rest(f);
    return program->top && diags->errors == errors ? program : NULL;
}
