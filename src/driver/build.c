#include "driver/build.h"

#include "driver/inputs.h"
#include "driver/objects.h"
#include "driver/room.h"
#include "link/link.h"

static uint64_t base_address(const Build *build, const Memory *memory) {
    EACH (section, build->object.sections)
        if (section->has_base && section->memory == memory->cells.index)
            return section->base;
    const AsmOptions *options = build->options;
    if (memory->bank_cells) // its sections say where they run, not where they lie
        return 0;
    EACH (rule, build->machine->sections) {
        if (rule->memory != memory)
            continue;
        if (options->has_origin && rule == build->machine->sections.items)
            return options->origin;
        EACH (given, options->section_addresses)
            if (strcmp(given->name, rule->name) == 0)
                return (uint64_t)given->value;
        if (!rule->is_reserved && !rule->stored_in)
            return rule->has_address ? rule->address : 0;
    }
    return 0;
}

Space build_space(const Build *build, const Memory *memory) {
    return (Space){
        .name = memory->cells.name,
        .cell_bits = memory->cells.bits,
        .count = memory_image_cells(memory),
        .order = memory->cells.order,
        .base = base_address(build, memory),
        .has_entry = build->object.has_entry && memory == build->machine->code,
        .entry = build->object.entry,
        .presets = build->object.presets,
    };
}

static void join_object(Arena *arena, Object *whole, const Object *part) {
    EACH (section, part->sections)
        PUSH(arena, whole->sections, *section);
    EACH (symbol, part->symbols)
        PUSH(arena, whole->symbols, *symbol);
    EACH (executable, part->executables)
        PUSH(arena, whole->executables, *executable);
    EACH (preset, part->presets)
        PUSH(arena, whole->presets, *preset);
    whole->entry = whole->has_entry ? whole->entry : part->entry;
    whole->has_entry |= part->has_entry;
}

static void join_placed(Builder *b) {
    const Machine *machine = b->build->machine;
    Object whole = {.lines = b->build->object.lines, .debug = b->build->object.debug};
    join_object(b->arena, &whole, &b->build->object);
    EACH (object, b->placed)
        join_object(b->arena, &whole, object);
    EACH (object, b->placed)
        EACH (section, object->sections)
            if (!whole.has_entry && machine->starts_at_first_instruction &&
                section->memory == machine->code->cells.index && section->extents.count) {
                whole.has_entry = true;
                whole.entry = section->extents.items[0].address;
            }
    b->build->object = whole;
}

static bool fills_cell(const Object *object, const Memory *memory, uint64_t address) {
    EACH (section, object->sections)
        EACH (extent, section->extents)
            if (section->memory == memory->cells.index && !extent->is_reserved &&
                address - extent->address < extent->count)
                return true;
    return false;
}

// Code that was moved away from where the machine starts is run from its beginning.
static void start_at_origin(Build *build) {
    const Machine *machine = build->machine;
    Object *object = &build->object;
    if (object->has_entry || !build->options->has_origin || !machine->pc ||
        fills_cell(object, machine->code, machine->pc->var.initial))
        return;
    object->has_entry = true;
    object->entry = build->options->origin;
}

static void assemble_together(Builder *b, LayoutCheck check) {
    const Machine *machine = b->build->machine;
    VEC(AsmInput) sources = {0};
    EACH (ingredient, b->ingredients)
        PUSH(b->arena, sources, ingredient->source);
    AsmOptions options = b->request->options;
    options.keeps_lines |= b->request->debug_folder != NULL;
    options.layout_check = check;
    const Object *object =
        assemble(b->arena, b->diags, machine, sources.items, sources.count, &options);
    if (!object)
        return;
    b->build->object = *object;
    // Compiled sources name themselves.
    const Ingredient *named = b->ingredients.items;
    named += named->source.code && b->ingredients.count > 1;
    if (b->request->debug_folder)
        add_debug_data(b->arena, b->diags, machine, b->request, named->source, named->path,
                       &b->build->object);
}

// False if it reported an error.
static bool make_units(Builder *b) {
    bool is_done = true;
    EACH (ingredient, b->ingredients) {
        if (!ingredient->linked.unit)
            ingredient->linked.unit = make_unit(b->arena, b->diags, b->build->machine, b->request,
                                                ingredient->source, ingredient->path);
        is_done &= ingredient->linked.unit != NULL;
    }
    return is_done;
}

static void link_together(Builder *b, LayoutCheck check) {
    LinkRequest request = link_request_for(b->arena, b->build->machine, b->request);
    request.layout_check = check;
    EACH (ingredient, b->ingredients)
        PUSH(b->arena, request.inputs, ingredient->linked);
    const Object *object = link_units(b->arena, b->diags, b->build->machine, &request);
    if (object)
        b->build->object = *object;
}

static const Build *stop_at_units(Builder *b, Compilation *compilation) {
    if (b->placed.count) {
        diag_error(b->diags, (Span){0}, "an image or an executable cannot become an object");
        return NULL;
    }
    bool is_done = true;
    EACH (ingredient, b->ingredients)
        is_done &= !ingredient->module || compile_part(compilation, ingredient);
    b->build->code = compilation->code;
    if (!is_done || !make_units(b))
        return NULL;
    EACH (ingredient, b->ingredients)
        PUSH(b->arena, b->build->units, ingredient->linked.unit);
    return b->build;
}

const Build *build_program(Arena *arena, Diags *diags, const Machine *machine,
                           const BuildRequest *request) {
    Build *build = CLONE(arena, Build, .machine = machine, .options = &request->options);
    Builder b = {arena, diags, build, request};
    size_t errors_before = diags->errors;
    EACH (input, request->inputs)
        builder_add_input(&b, input);
    if (diags->errors > errors_before ||
        !foreign_compile(arena, diags, machine, request, &b.foreign))
        return NULL;
    Compilation compilation = {
        arena,   diags,          machine,
        request, &b.ingredients, b.has_objects || (request->removes_unused && b.ingredients.count)};
    if (request->goal == GOAL_UNITS || (request->takes_part && is_only_a_part(&compilation)) ||
        (request->goal == GOAL_AS_GIVEN && !build->has_source && !b.placed.count))
        return stop_at_units(&b, &compilation);
    if (!compile_program(&compilation))
        return NULL;
    build->code = compilation.code;
    if (compilation.links && make_units(&b))
        link_together(&b, room_check(&compilation));
    else if (!compilation.links && b.ingredients.count)
        assemble_together(&b, room_check(&compilation));
    if (diags->errors > errors_before)
        return NULL;
    if (build->code && compilation.uses_heap)
        reserve_heap(&compilation, &build->object);
    if (b.placed.count)
        join_placed(&b);
    start_at_origin(build);
    build->program = link_program(arena, diags, machine, &build->object);
    return build->program ? build : NULL;
}
