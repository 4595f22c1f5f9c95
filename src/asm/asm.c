#include "asm/relocatable.h"

static void define_given(Assembler *as, const NamedValue *given) {
    Text name = text_of(given->name);
    Symbol *symbol = symbol_for(as, words_intern(&as->words, name));
    symbol->state = SYMBOL_NUMBER;
    symbol->number = given->value;
}

static void assemble_source(Assembler *as, const Source *source) {
    const Dialect *dialect = machine_dialect_for(as->machine, source->path);
    bool is_new_dialect = !as->syntax || as->dialect != dialect;
    use_dialect(as, dialect);
    as->section = as->sections.items;
    EACH (given, as->options->definitions)
        define_given(as, given);
    as->keeps_rows = as->skips_section = false;
    as->previous_section = (SectionChoice){0};
    if (is_new_dialect || dialect->labels_are_private)
        EACH (prelude, dialect->preludes)
            assemble_text(as, *prelude);
    as->keeps_rows = as->options->keeps_lines || as->options->listing || as->inquiry;
    assemble_text(as, (Span){source->base, (uint32_t)source->text.length});
    close_prefix(as);
    close_scopes(as);
    define_stand_ins(as);
    if (dialect->labels_are_private && as->has_several_inputs)
        close_private_symbols(as);
}

static void check_section_names(Assembler *as) {
    EACH (given, as->options->section_addresses) {
        if (map_get(&as->section_numbers, text_of(given->name)))
            continue;
        Suggestion suggestion = {.wrong = text_of(given->name)};
        map_suggest(&as->section_numbers, &suggestion);
        diag_error(as->diags, (Span){0}, "there is no section `%s` to place%s", given->name,
                   suggestion_hint(as->arena, &suggestion));
    }
}

static void assemble_input(Assembler *as, AsmInput input) {
    if (input.source)
        assemble_source(as, input.source);
    else
        assemble_code(as, input.code);
}

// False if there were errors.
static bool assembler_close(Assembler *as) {
    bool is_sound = !has_errors(as);
    if (is_sound && as->options->listing)
        write_listing(as);
    arena_free(as->arena);
    return is_sound;
}

const Object *assemble(Arena *arena, Diags *diags, const Machine *machine, const AsmInput *inputs,
                       size_t input_count, const AsmOptions *options) {
    Assembler as;
    assembler_open(&as, arena, diags, machine, options);
    open_sections(&as);
    as.has_several_inputs = input_count > 1;
    if (options->outline)
        open_inquiry(&as);
    if (options->checks_pseudos) {
        use_dialect(&as, as.dialect);
        check_pseudos(&as);
    }
    for (size_t i = 0; i < input_count && !as.has_given_up; i++)
        assemble_input(&as, inputs[i]);
    connect_imports(&as);
    if (!as.has_given_up) {
        check_section_names(&as);
        settle_layout(&as);
    }
    const Object *object = as.has_given_up ? NULL : finish_object(&as);
    if (as.inquiry)
        close_inquiry(&as, object);
    return assembler_close(&as) ? object : NULL;
}

Unit *assemble_unit(Arena *arena, Diags *diags, const Machine *machine, AsmInput input,
                    const AsmOptions *options) {
    Assembler as;
    assembler_open(&as, arena, diags, machine, options);
    as.is_relocatable = true;
    as.patch_target = patch_parameter(as.arena, PATCH_TARGET);
    open_sections(&as);
    assemble_input(&as, input);
    if (!as.has_given_up)
        settle_layout(&as);
    Unit *unit = as.has_given_up ? NULL : finish_unit(&as);
    if (unit)
        unit->path = input.source ? input.source->path : "the compiled program";
    return assembler_close(&as) ? unit : NULL;
}

void list_shared_names(Arena *arena, Sources *sources, const Machine *machine, const Source *source,
                       const AsmOptions *options, SharedNames *names) {
    Diags unheard = {sources};
    AsmOptions plain = {options->definitions, .include_folders = options->include_folders};
    Assembler as;
    assembler_open(&as, arena, &unheard, machine, &plain);
    open_sections(&as);
    assemble_source(&as, source);
    EACH (word, as.words.all) {
        const Symbol *symbol = (*word)->symbol;
        if (symbol && symbol->name && !symbol->is_local &&
            (symbol->state == SYMBOL_UNDEFINED || is_exported(&as, symbol))) {
            Strings *list = symbol->state == SYMBOL_UNDEFINED ? &names->wanted
                            : symbol->is_weak                 ? &names->weak
                                                              : &names->defined;
            PUSH(arena, *list, text_copy(arena, word_text(symbol->name)));
        }
    }
    EACH (section, as.sections)
        PUSH(arena, names->sections, text_copy(arena, text_of(section->name)));
    arena_free(as.arena);
}
