#include "driver/build.h"

#include "codegen/codegen.h"
#include "driver/file_type.h"
#include "driver/target.h"
#include "lang/ssl.h"
#include "link/link.h"
#include "object/loader.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Build *build;
    VEC(AsmInput) sources;
    VEC(LoadedImage) images;
} Builder;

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
    };
}

static void add_image(Builder *b, const BuildInput *input, FileContents file,
                      const FileType *type) {
    const Memory *memory = input->memory ? input->memory : type->memory;
    memory = memory ? memory : b->build->machine->code;
    Layout layout = input->layout;
    layout.format = type->layout.format;
    Space space = build_space(b->build, memory);
    LoadedImage image;
    if (!image_load(b->arena, b->diags, input->path, file, &layout, &space, &image))
        return;
    image.section.memory = memory->cells.index;
    image.has_entry &= memory == b->build->machine->code;
    PUSH(b->arena, b->images, image);
    b->build->has_image = true;
}

static void add_compiled(Builder *b, const Source *source) {
    if (b->build->code) {
        diag_error(b->diags, (Span){0}, "`%s` is a second SSL program; give only one",
                   source->path);
        return;
    }
    const IrModule *module = ssl_translate(b->arena, b->diags, source);
    b->build->code = module ? codegen(b->arena, b->diags, b->build->machine, module) : NULL;
    if (b->build->code)
        PUSH(b->arena, b->sources, (AsmInput){.code = b->build->code});
}

static void add_source(Builder *b, const char *path, FileContents file) {
    const Source *source =
        sources_adopt(b->diags->sources, path, file.bytes, file.size, &file.problem);
    if (!source) {
        diag_error(b->diags, (Span){0}, "cannot read `%s`: %s", path, file.problem);
        if (!is_compiled(path) && !is_generic_assembly(path) &&
            !machine_names_ending(b->build->machine, path))
            diag_note(b->diags, (Span){0}, "if it is a memory image, give `-f bin`");
    } else if (is_listing(source->text.start) &&
               file_type_of_output(b->build->machine, path).kind == FILE_LISTING) {
        diag_error(b->diags, (Span){0}, "`%s` is a listing; give the source that it was made from",
                   path);
    } else if (is_compiled(path)) {
        add_compiled(b, source);
    } else {
        PUSH(b->arena, b->sources, (AsmInput){.source = source});
    }
    b->build->has_source = true;
}

static void add_input(Builder *b, const BuildInput *input) {
    const Sources *files = b->diags->sources;
    FileContents file = files->read(files->context, files->arena, input->path);
    if (!file.bytes) {
        diag_error(b->diags, (Span){0}, "cannot read `%s`: %s", input->path, file.problem);
        return;
    }
    FileType type = {.layout.format = input->layout.format};
    if (!type.layout.format)
        type = file_type_of_input(b->build->machine, input->path, file.bytes);
    if (type.layout.format)
        add_image(b, input, file, &type);
    else
        add_source(b, input->path, file);
}

static void join_images(Builder *b) {
    Object *object = &b->build->object;
    const Machine *machine = b->build->machine;
    const Object assembled = *object;
    object->sections.items = NULL;
    object->sections.count = object->sections.capacity = 0;
    EACH (section, assembled.sections)
        PUSH(b->arena, object->sections, *section);
    EACH (image, b->images) {
        PUSH(b->arena, object->sections, image->section);
        if (image->has_entry && !object->has_entry) {
            object->has_entry = true;
            object->entry = image->entry;
        }
    }
    EACH (image, b->images)
        if (!object->has_entry && machine->starts_at_first_instruction &&
            image->section.memory == machine->code->cells.index && image->section.extents.count) {
            object->has_entry = true;
            object->entry = image->section.extents.items[0].address;
        }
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

const Build *build_program(Arena *arena, Diags *diags, const Machine *machine,
                           const BuildRequest *request) {
    Build *build = CLONE(arena, Build, .machine = machine, .options = &request->options);
    Builder b = {arena, diags, build};
    size_t errors_before = diags->errors;
    EACH (input, request->inputs)
        add_input(&b, input);
    if (diags->errors > errors_before)
        return NULL;
    if (b.sources.count) {
        const Object *object =
            assemble(arena, diags, machine, b.sources.items, b.sources.count, build->options);
        if (!object)
            return NULL;
        build->object = *object;
    }
    if (b.images.count)
        join_images(&b);
    start_at_origin(build);
    build->program = link_program(arena, diags, machine, &build->object);
    return build->program ? build : NULL;
}
