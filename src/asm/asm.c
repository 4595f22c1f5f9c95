#include "asm/relocatable.h"

static void define_given(Assembler *as, const NamedValue *given) {
    Text name = text_of(given->name);
    Symbol *symbol = symbol_for(as, words_intern(&as->words, name));
    symbol->state = SYMBOL_NUMBER;
    symbol->number = given->value;
}

static void assemble_source(Assembler *as, const Source *source, bool is_alone) {
    const Dialect *dialect = machine_dialect_for(as->machine, source->path);
    bool is_new_dialect = !as->syntax || as->dialect != dialect;
    use_dialect(as, dialect);
    as->section = as->sections.items;
    EACH (given, as->options->definitions)
        define_given(as, given);
    as->keeps_rows = as->skips_section = false;
    if (is_new_dialect || dialect->labels_are_private)
        EACH (prelude, dialect->preludes)
            assemble_text(as, *prelude);
    as->keeps_rows = as->options->keeps_lines || as->options->listing;
    assemble_text(as, (Span){source->base, (uint32_t)source->text.length});
    close_scopes(as);
    if (dialect->labels_are_private && !is_alone)
        close_private_symbols(as);
}

static void assemble_code_instruction(Assembler *as, const CodeLine *line, Symbol *const *labels) {
    TermRange operands = {(uint32_t)as->terms.count};
    for (size_t i = 0; i < line->form->fields.count; i++) {
        CodeOperand operand = line->operands[i];
        push_number(as, operand.value, NO_MEMORY, line->span);
        if (!operand.label)
            continue;
        PUSH(as->arena, as->terms, (Term){TERM_SYMBOL, .symbol = labels[operand.label - 1]});
        PUSH(as->arena, as->terms, (Term){TERM_BINARY, .binary = BINARY_ADD});
    }
    operands.count = (uint32_t)as->terms.count - operands.first;
    assemble_instruction(as, choice_of_form(as, line->form), operands, line->span);
}

static void assemble_code(Assembler *as, const Code *code) {
    Symbol **labels = NEW_ARRAY(as->arena, Symbol *, code->label_names.count);
    for (size_t i = 0; i < code->label_names.count; i++) {
        labels[i] = new_symbol(as, word_new(as->arena, text_of(code->label_names.items[i])));
    }
    as->section = as->sections.items;
    as->context = 0;
    EACH (line, code->lines) {
        Row row = {line->span, .start = current_spot(as),
                   .shows_address = line->kind == CODE_LABEL};
        as->has_failed = false;
        if (line->kind == CODE_LABEL) {
            place_label(as, labels[line->label - 1], line->span);
            labels[line->label - 1]->is_local = !line->starts_function;
        } else if (line->kind == CODE_INSTRUCTION) {
            assemble_code_instruction(as, line, labels);
        }
        row.end = current_spot(as);
        if (as->options->listing) {
            Writer text = writer_in_memory(as->arena);
            code_write_line(&text, as->dialect, code, line);
            row.text = writer_string(&text);
        }
        if (as->options->listing || as->options->keeps_lines)
            PUSH(as->arena, as->rows, row);
    }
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

static void assemble_input(Assembler *as, AsmInput input, bool is_alone) {
    if (input.source)
        assemble_source(as, input.source, is_alone);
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
    if (options->checks_pseudos) {
        use_dialect(&as, as.dialect);
        check_pseudos(&as);
    }
    for (size_t i = 0; i < input_count && !as.has_given_up; i++)
        assemble_input(&as, inputs[i], input_count == 1);
    connect_imports(&as);
    if (!as.has_given_up) {
        check_section_names(&as);
        settle_layout(&as);
    }
    const Object *object = as.has_given_up ? NULL : finish_object(&as);
    return assembler_close(&as) ? object : NULL;
}

Unit *assemble_unit(Arena *arena, Diags *diags, const Machine *machine, AsmInput input,
                    const AsmOptions *options) {
    Assembler as;
    assembler_open(&as, arena, diags, machine, options);
    as.is_relocatable = true;
    as.patch_target = patch_parameter(as.arena, PATCH_TARGET);
    open_sections(&as);
    assemble_input(&as, input, true);
    if (!as.has_given_up)
        settle_layout(&as);
    Unit *unit = as.has_given_up ? NULL : finish_unit(&as);
    if (unit)
        unit->path = input.source ? input.source->path : "the compiled program";
    return assembler_close(&as) ? unit : NULL;
}
