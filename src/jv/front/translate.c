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
    if (f->top_class->kind != CLASS_CORE) {
        if (!f->options->may_be_part)
            jv_report(f->diags, "E15", f->top_class->tree->base_span,
                      "only a class that extends `Core` can be compiled by itself");
        return false;
    }
    jv_apply_definitions(f);
    jv_mark_hardware(f, f->class_list.items[0]);
    jv_mark_hardware(f, f->top_class);
    return true;
}

static Instance *make_top(Front *f) {
    const Method *constructor = f->top_class->constructor;
    size_t count = constructor ? constructor->parameters.count : 0;
    Span at = constructor ? constructor->head.span : f->top_class->tree->span;
    if (f->options->arguments.count == count)
        return jv_instantiate(f, f->top_class, NULL, NULL, f->options->arguments.items, count, at);
    if (!f->options->may_be_part)
        jv_report(f->diags, "E9", at, "`%s` takes %zu argument%s, and `--new` gives %zu",
                  f->top_class->name, count, plural(count), f->options->arguments.count);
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

static void run_with_own_channels(Front *f, Instance *core, bool is_top) {
    const Type *const *types = object_of(core)->port_types;
    Channel *input = jv_new_channel(f, "input", types[0]->element),
            *output = jv_new_channel(f, "output", types[1]->element);
    size_t count = f->program->channels.count;
    if (is_top) {
        PUSH(f->arena, f->program->channels, input);
        PUSH(f->arena, f->program->channels, output);
        f->program->input_bus_bits = bus_bits(f, "IBW", input, output);
        f->program->output_bus_bits = bus_bits(f, "OBW", output, input);
    }
    jv_build_run(f, core, input, output);
    f->program->channels.count = is_top ? f->program->channels.count : count;
}

// Methods that nothing calls are checked too, unless they take what only a caller could supply.
static void check_unused(Front *f, Instance *instance) {
    Lowerer l = jv_lowerer(f, instance->class, instance, false);
    EACH (method, instance->class->tree->methods) {
        if (method == instance->class->constructor ||
            map_get_pointer(&object_of(instance)->routines, method))
            continue;
        Value *arguments = NEW_ARRAY(f->arena, Value, method->parameters.count + 1);
        bool can_supply = true;
        for (size_t i = 0; i < method->parameters.count; i++) {
            const Type *type = jv_resolve_type(f, &method->parameters.items[i].type,
                                               method->is_hardware && !f->options->keeps_ieee);
            can_supply &= type_is_value(type);
            arguments[i] = can_supply ? jv_zero(&l, type) : (Value){f->error};
        }
        if (can_supply)
            jv_routine_for(f, instance, method, arguments, method->head.span);
        else if (!(instance->is_master && text_is(method->head.name, "process")))
            instance->class->is_made = false;
    }
}

// A struct that nothing uses is checked too. A class of statics alone is no struct.
static void check_structs(Front *f) {
    for (size_t i = 0; i < f->class_list.count; i++) {
        const Class *class = f->class_list.items[i];
        bool has_member = false;
        EACH (field, class->tree->fields)
            has_member |= !field->is_static;
        if (class->kind == CLASS_DATA && has_member && !class->is_bundled)
            jv_resolve_type(f, &(TypeName){class->tree->name, .span = class->tree->span}, true);
    }
}

static void check_inner_core(Front *f, Instance *core) {
    Object *object = object_of(core);
    if (!object->is_opened && !f->diags->errors)
        jv_report(f->diags, "E16", object->span,
                  "`%s` is never opened; call `%s.open();` in the `open()` of `%s`", core->name,
                  core->name, core->parent->class_name);
    if (core->run || !object->is_sound)
        return;
    run_with_own_channels(f, core, false);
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
        run_with_own_channels(f, top, true);
    for (size_t i = 0; i < f->instances.count; i++) {
        Instance *instance = f->instances.items[i];
        if (instance->parent && instance->class->kind == CLASS_CORE)
            check_inner_core(f, instance);
        if (!instance->class->is_bundled)
            check_unused(f, instance);
    }
    forget_idle_runs(f);
    check_structs(f);
    jv_list_statics(f);
}

const JvProgram *jv_translate(Arena *arena, Diags *diags, const char *path,
                              const JvOptions *options) {
    size_t errors = diags->errors;
    JvProgram *program =
        CLONE(arena, JvProgram, .sources = diags->sources, .has_checks = options->checks);
    Front *f = CLONE(arena, Front, arena, diags, options, program, path);
    if (!load(f) || diags->errors > errors || !(program->top = make_top(f)))
        return NULL;
    program->name = f->top_class->name;
    program->package = f->top_class->tree->file->package;
    program->divide_clocks = jv_task_clocks(f, "div");
    lower_all(f, program->top);
    jv_check_directives(f, diags->errors == errors);
    if (diags->errors == errors)
        jv_survey(f);
    if (diags->errors == errors)
        jv_lay_out(f);
    EACH (instance, f->instances)
        PUSH(arena, program->instances, *instance);
    return diags->errors == errors ? program : NULL;
}
