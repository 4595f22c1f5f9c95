#include "driver/inputs.h"

#include "codegen/codegen.h"
#include "driver/file_type.h"
#include "driver/objects.h"
#include "driver/target.h"
#include "lang/ssl.h"
#include "object/loader.h"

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

static void add_ssl(Builder *b, const Source *source) {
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
        add_ssl(b, source);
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

void builder_add_input(Builder *b, const BuildInput *input) {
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
