#include "driver/build.h"

#include "codegen/codegen.h"
#include "driver/compile.h"
#include "driver/file_type.h"
#include "driver/foreign.h"
#include "driver/objects.h"
#include "driver/target.h"
#include "lang/ssl.h"
#include "link/link.h"
#include "object/loader.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Build *build;
    const BuildRequest *request;
    Ingredients ingredients;
    ForeignSources foreign; // to be compiled together
    bool has_objects;
    VEC(Object) placed; // images and executables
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
        .presets = build->object.presets,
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
    Object object = {.has_entry = image.has_entry && memory == b->build->machine->code,
                     image.entry,
                     .presets = image.presets};
    PUSH(b->arena, object.sections, image.section);
    PUSH(b->arena, b->placed, object);
    b->build->has_image = true;
}

static void report_mixture(Builder *b, const Ingredient *first, const char *path, bool is_ssl) {
    if (is_ssl && module_is_ssl(first->module)) {
        diag_error(b->diags, (Span){0}, "`%s` is a second SSL program; give only one", path);
        diag_note(b->diags, (Span){0}, "`#include` joins SSL files");
        return;
    }
    diag_error(b->diags, (Span){0},
               "`%s` and `%s` cannot make one program: SSL mixes only with assembly", first->path,
               path);
    diag_note(b->diags, (Span){0},
              "SSL has its own start-up code and pointers; write both parts in C, or both in SSL");
}

// The module that a source goes into: one for the whole program, or one for each object.
// NULL after an error.
static SsaModule *module_for(Builder *b, const char *path, Span start, bool is_ssl) {
    EACH (ingredient, b->ingredients) {
        if (!ingredient->module || b->request->goal == GOAL_UNITS)
            continue;
        if (!module_is_ssl(ingredient->module) && !is_ssl)
            return ingredient->module;
        report_mixture(b, ingredient, path, is_ssl);
        return NULL;
    }
    SsaModule *module = codegen_new_module(b->arena, b->diags, b->build->machine, start);
    if (!module)
        return NULL;
    module->goal = b->request->optimization;
    module->order = is_ssl ? b->build->machine->convention->memory->cells.order : ORDER_LITTLE;
    PUSH(b->arena, b->ingredients, (Ingredient){path, module});
    return module;
}

static void add_compiled(Builder *b, const Source *source) {
    SsaModule *module = module_for(b, source->path, (Span){source->base, 0}, true);
    SslOptions options = {b->build->machine, b->request->macros,
                          b->request->options.include_folders, b->request->debug_folder != NULL};
    if (module)
        ssl_translate(module, b->diags, source, &options);
}

static void add_foreign(Builder *b, const char *path, Text text) {
    SsaModule *module = module_for(b, path, (Span){0}, false);
    if (module)
        PUSH(b->arena, b->foreign, (ForeignSource){path, .text = text, .module = module});
    b->build->has_source = b->build->has_symbols = true;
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
    } else if (foreign_language(path) == LANGUAGE_SSA) {
        add_foreign(b, path, source->text);
    } else if (is_compiled(path)) {
        add_compiled(b, source);
    } else {
        PUSH(b->arena, b->ingredients, (Ingredient){path, .source = {source}});
    }
    b->build->has_source = b->build->has_symbols = true;
}

static void add_elf(Builder *b, const char *path, FileContents file, ElfKind kind) {
    ElfMachine machine = elf_machine_of(b->arena, b->build->machine);
    Object object = {0};
    Units units = {0};
    b->build->has_symbols = true;
    b->has_objects |= kind != ELF_EXECUTABLE;
    if (kind != ELF_EXECUTABLE)
        elf_read_units(b->arena, b->diags, &machine, path, file, &units);
    else if (elf_read_executable(b->arena, b->diags, &machine, path, file, &object))
        PUSH(b->arena, b->placed, object);
    EACH (unit, units)
        PUSH(b->arena, b->ingredients, (Ingredient){.linked = {*unit, kind == ELF_ARCHIVE}});
}

static void add_input(Builder *b, const BuildInput *input) {
    const Sources *files = b->diags->sources;
    FileContents file = files->read(files->context, files->arena, input->path);
    if (!file.bytes) {
        diag_error(b->diags, (Span){0}, "cannot read `%s`: %s", input->path, file.problem);
        return;
    }
    if (!input->layout.format && foreign_language(input->path)) {
        if (foreign_language(input->path) == LANGUAGE_SSA)
            add_source(b, input->path, file);
        else
            add_foreign(b, input->path, (Text){file.bytes, file.size});
        return;
    }
    FileType type = {.layout.format = input->layout.format};
    ElfKind elf_kind = type.layout.format ? ELF_NONE : elf_kind_of(file);
    if (elf_kind) {
        add_elf(b, input->path, file, elf_kind);
        return;
    }
    if (!type.layout.format)
        type = file_type_of_input(b->build->machine, input->path, file.bytes);
    if (type.layout.format)
        add_image(b, input, file, &type);
    else if (file_type_is_elf(&type))
        diag_error(b->diags, (Span){0}, "`%s` is no ELF file", input->path);
    else
        add_source(b, input->path, file);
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

static void assemble_together(Builder *b) {
    const Machine *machine = b->build->machine;
    VEC(AsmInput) sources = {0};
    EACH (ingredient, b->ingredients)
        PUSH(b->arena, sources, ingredient->source);
    AsmOptions options = b->request->options;
    options.keeps_lines |= b->request->debug_folder != NULL;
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

static void link_together(Builder *b) {
    LinkRequest request = link_request_for(b->arena, b->build->machine, b->request);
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
        add_input(&b, input);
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
        link_together(&b);
    else if (!compilation.links && b.ingredients.count)
        assemble_together(&b);
    if (diags->errors > errors_before ||
        (build->code && !finish_compiled(&compilation, &build->object)))
        return NULL;
    if (b.placed.count)
        join_placed(&b);
    start_at_origin(build);
    build->program = link_program(arena, diags, machine, &build->object);
    return build->program ? build : NULL;
}
