// Loads a description: the kinds of declaration, and the order in which they are built.
#include "isa/decoder.h"
#include "isa/hosting.h"
#include "isa/load/loader.h"
#include "isa/relocation.h"

const DeclarationKind declaration_kinds[] = {
    {"memory", NAMED_SYMBOL, build_memory},
    {"register", NAMED_SYMBOLS, build_register},
    {"flag", NAMED_SYMBOLS, build_register},
    {"variables", NAMED_SYMBOL, build_variables},
    {"variable", NAMED_SYMBOL, build_variable},
    {"hardwire", NAMED_APART, build_hardwire},
    {"alias", NAMED_SYMBOL, build_alias},
    {"const", NAMED_SYMBOL, build_const},
    {"table", NAMED_SYMBOL, build_table},
    {"view", NAMED_SYMBOL, build_view, .is_semantic = true},
    {"func", NAMED_SYMBOL, build_function, .is_semantic = true},
    {"alarm", NAMED_SYMBOL, build_alarm, .is_semantic = true},
    {"device", NAMED_APART, build_device},
    {"attach", NAMED_APART, build_attach, .is_semantic = true},
    {"picture", UNNAMED, build_picture, .is_semantic = true},
    {"section", NAMED_BY_STRING, build_section},
    {"provide", NAMED_BY_STRING, build_provision},
    {"entry", NAMED_ONCE, build_entry},
    {"advance", NAMED_ONCE, build_advance},
    {"on", NAMED_APART, build_event, .is_semantic = true},
    {"interrupt", NAMED_APART, build_interrupt, .is_semantic = true},
    {"catch", NAMED_APART, build_catch, .is_semantic = true},
    {"operand", NAMED_SYMBOL, build_operand},
    {"feature", NAMED_APART, build_feature},
    {"host", NAMED_ONCE, build_host},
    {"routine", NAMED_APART, build_routine},
    {"pin", NAMED_BY_STRING, build_pin},
    {"prefix", NAMED_ONCE, build_prefix},
    {"instruction", NAMED_BY_STRING, build_instruction},
    {"timing", UNNAMED, build_timing, .is_semantic = true},
    {"microcode", NAMED_ONCE, build_microcode, .is_semantic = true},
    {"pseudo", NAMED_BY_STRING, build_pseudo},
    {"convention", UNNAMED, build_convention, .is_additive = true},
    {"pair", UNNAMED, build_pair},
    {"syntax", NAMED_APART, build_syntax, .is_additive = true},
    {"elf", UNNAMED, build_elf, .is_additive = true},
    {"files", UNNAMED, build_files, .is_additive = true},
    {"log", UNNAMED, build_log, .is_additive = true},
    {NULL},
};

// Symbols, and the like of events, are checked where they are defined.
static bool is_second(Loader *loader, const Declaration *declaration) {
    const DeclarationKind *kind = declaration->kind;
    if (kind->naming != NAMED_ONCE && kind->build != build_section &&
        kind->build != build_provision && kind->build != build_hardwire)
        return false;
    const Token *name = name_or_keyword(declaration);
    IndexItems candidates = declarations_like(loader, name->text);
    EACH (item, candidates) {
        const Declaration *first = *item;
        if (first == declaration)
            break;
        if (first->kind != kind || first->is_removed ||
            (first->name && !text_equal(first->name->text, name->text)))
            continue;
        Text text = name->kind == TOKEN_STRING ? string_inside(name) : name->text;
        diag_error(loader->diags, name->span,
                   "`%.*s` is declared twice; start with `replace` to change it", TEXT_ARGS(text));
        diag_note(loader->diags, first->keyword->span, "the other one is here");
        return true;
    }
    return false;
}

// Builds the declarations of `*kind` and the kinds after it, up to the one with that keyword.
static void build_through(Loader *loader, const DeclarationKind **kind, const char *keyword) {
    for (bool is_last = false; !is_last && (*kind)->keyword; ++*kind) {
        bool is_wanted = !(loader->omits_semantics && (*kind)->is_semantic);
        EACH (item, loader->declarations)
            if ((*item)->kind == *kind && is_wanted && !(*item)->is_removed &&
                !is_second(loader, *item))
                build_declaration(loader, *item);
        is_last = keyword && strcmp((*kind)->keyword, keyword) == 0;
    }
}

static void require(Loader *loader, const Source *source, bool holds, const char *example) {
    if (!holds && !loader->has_lost_declarations)
        diag_error(loader->diags, (Span){source->base, 0},
                   "a description needs a line such as `%s`", example);
}

static bool declares(const Loader *loader, const char *keyword) {
    EACH (declaration, loader->declarations)
        if (!(*declaration)->is_removed && token_is((*declaration)->keyword, keyword))
            return true;
    return false;
}

static void keep_definitions(Loader *loader) {
    EACH (item, loader->declarations) {
        const Declaration *declaration = *item;
        const DeclarationKind *kind = declaration->kind;
        if (!declaration->is_removed && !declaration->is_member &&
            kind->build != build_instruction && kind->build != build_pseudo &&
            kind->build != build_feature && kind->build != build_pin)
            PUSH(loader->arena, loader->machine->definitions,
                 (Definition){kind->keyword, declaration->doc,
                              span_join(declaration->keyword->span, declaration->end[-1].span),
                              declaration->name ? declaration->name->span : (Span){0},
                              declaration->is_inherited, declaration->is_used});
    }
}

// It must know of skips and delay slots, and with several memories, which operands are targets of
// jumps. A virtual machine's handlers may be compiled.
static bool assembler_needs_semantics(const Loader *loader) {
    return loader->uses_skips || loader->uses_delay_slots || loader->machine->memories.count > 1 ||
           declares(loader, "host");
}

typedef enum { FOR_ALL_TOOLS, FOR_ASSEMBLY, AS_HOST } Purpose;

static const Machine *load(Arena *arena, Diags *diags, const Source *source,
                           BundledLookup *find_bundled, Purpose purpose) {
    size_t earlier_errors = diags->errors;
    Machine *machine = NEW(arena, Machine);
    Loader loader = {arena, diags, find_bundled, machine, NEW(arena, Products), arena_child(arena)};
    machine->products = loader.products;
    machine->elf = loader.elf = NEW(arena, ElfFacts);
    loader.hosting = NEW(arena, Hosting);
    loader.is_host = purpose == AS_HOST;

    gather_declarations(&loader, source);
    require(&loader, source, machine->name, "machine my_cpu");
    require(&loader, source, declares(&loader, "memory"), "memory ram: 256 cells of 8 bits");
    declare_symbols(&loader);

    const DeclarationKind *kind = declaration_kinds;
    build_through(&loader, &kind, "memory");
    complete_memories(&loader);
    if (!machine->code)
        return NULL; // every instruction would be wrong
    loader.omits_semantics = purpose == FOR_ASSEMBLY && !assembler_needs_semantics(&loader);
    build_through(&loader, &kind, "flag");
    complete_registers(&loader);
    build_through(&loader, &kind, "section");
    complete_sections(&loader);
    build_through(&loader, &kind, NULL);
    if (!loader.omits_semantics)
        complete_events(&loader);
    complete_devices(&loader);
    complete_convention(&loader);
    complete_dialects(&loader);
    complete_hosting(&loader);
    complete_log(&loader);
    keep_definitions(&loader);
    decoder_build(arena, diags, machine);
    arena_free(loader.scratch);
    return diags->errors == earlier_errors ? machine : NULL;
}

const Machine *machine_load(Arena *arena, Diags *diags, const Source *source,
                            BundledLookup *find_bundled) {
    return load(arena, diags, source, find_bundled, FOR_ALL_TOOLS);
}

const Machine *machine_load_for_assembly(Arena *arena, Diags *diags, const Source *source,
                                         BundledLookup *find_bundled) {
    return load(arena, diags, source, find_bundled, FOR_ASSEMBLY);
}

const Machine *load_host(const Loader *guest, const Source *source) {
    return load(guest->arena, guest->diags, source, guest->find_bundled, AS_HOST);
}
