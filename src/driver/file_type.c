#include "driver/file_type.h"

#include "driver/target.h"
#include "isa/dialect.h"

static const struct {
    const char *name, *ending; // no ending: that of the machine's assembly
} reports[FILE_KIND_COUNT] = {
    [FILE_ASSEMBLY] = {"assembly"},       [FILE_DISASSEMBLY] = {"disassembly"},
    [FILE_LISTING] = {"listing", ".lst"}, [FILE_SYMBOLS] = {"symbols", ".sym"},
    [FILE_MAP] = {"map", ".map"},         [FILE_LOG] = {"log", ".log"},
    [FILE_OBJECT] = {"object", ".o"},     [FILE_EXECUTABLE] = {"elf", ".elf"},
};

static const Product usual_products[] = {
    {".bin", "bin"},
    {".hex", "ihex"},
    {".lst", "listing"},
    {".sym", "symbols"},
    {".map", "map"},
    {"_compiled.s", "assembly"},
    {"_disassembled.s", "disassembly"},
    {".log", "log"},
};

static FileType image_type(const ImageFormat *format) {
    return (FileType){format ? FILE_IMAGE : FILE_UNKNOWN, {format}};
}

FileType file_type_named(const char *name) {
    for (FileKind kind = FILE_ASSEMBLY; kind < FILE_KIND_COUNT; kind++)
        if (text_is_any_case(text_of(name), reports[kind].name))
            return (FileType){kind};
    return image_type(image_format_named(name));
}

const char *file_type_name(const FileType *type) {
    return type->kind == FILE_IMAGE ? type->layout.format->name : reports[type->kind].name;
}

Strings file_type_names(Arena *arena) {
    Strings names = {0};
    for (const ImageFormat *const *format = image_formats; *format; format++)
        PUSH(arena, names, (*format)->name);
    for (FileKind kind = FILE_ASSEMBLY; kind < FILE_KIND_COUNT; kind++)
        PUSH(arena, names, reports[kind].name);
    return names;
}

FileType file_type_of_product(const Machine *machine, const Product *product) {
    FileType type = file_type_named(product->kind);
    type.memory = product->memory == machine->code ? NULL : product->memory;
    type.layout.depth = product->depth;
    type.layout.fill_kind = product->has_fill ? FILL_VALUE : FILL_DEFAULT;
    type.layout.fill = product->fill;
    return type;
}

// Of `.bin` and `_data.bin`, the longer one counts.
static const Product *product_for(const Machine *machine, const char *path) {
    const Product *best = NULL;
    EACH (product, machine->products->files)
        if (ends_with_any_case(path, product->ending) &&
            (!best || strlen(product->ending) > strlen(best->ending)))
            best = product;
    return best;
}

FileType file_type_of_output(const Machine *machine, const char *path) {
    const Product *product = product_for(machine, path);
    if (product)
        return file_type_of_product(machine, product);
    if (is_generic_assembly(path) || machine_names_ending(machine, path))
        return (FileType){FILE_ASSEMBLY};
    for (FileKind kind = FILE_ASSEMBLY; kind < FILE_KIND_COUNT; kind++)
        if (reports[kind].ending && ends_with_any_case(path, reports[kind].ending))
            return (FileType){kind};
    return image_type(image_format_for_path(path));
}

FileType file_type_of_input(const Machine *machine, const char *path, const char *text) {
    if (is_compiled(path) || is_generic_assembly(path) || machine_names_ending(machine, path))
        return (FileType){FILE_UNKNOWN};
    FileType by_name = file_type_of_output(machine, path);
    if (file_type_is_elf(&by_name))
        return by_name;
    FileType type = image_type(image_format_of_text(text, by_name.layout.format));
    type.memory = by_name.memory;
    return type;
}

bool is_listing(const char *text) {
    enum { NARROWEST_MARGIN = 20 }; // for the address and the cells
    size_t margin = strspn(text, "0123456789ABCDEF ");
    return margin >= NARROWEST_MARGIN && (text[margin] == '|' || text[margin] == '+');
}

bool is_c_array(const char *text) {
    static const char opening[] = "#include <stdint.h>\n\nconst uint";
    return strncmp(text, opening, strlen(opening)) == 0 && !strchr(text, '(');
}

const char *file_type_ending(Arena *arena, const Machine *machine, const FileType *type) {
    if (type->kind == FILE_IMAGE)
        return type->layout.format->endings[0];
    if (reports[type->kind].ending)
        return reports[type->kind].ending;
    const Strings *endings = &machine->dialects.items[0]->endings;
    return arena_printf(arena, "%s%s", type->kind == FILE_DISASSEMBLY ? "_disassembled" : "",
                        endings->count ? endings->items[0] : ".s");
}

const Product *machine_by_products(const Machine *machine, size_t *count) {
    bool is_described = machine->products->files.count > 0;
    *count = is_described ? machine->products->files.count : COUNT(usual_products);
    return is_described ? machine->products->files.items : usual_products;
}
