// Declarations of instructions, and of their timing.
#include "isa/load/pattern.h"

Form *new_form(Parser *p, const Declaration *declaration, const Pattern *pattern) {
    const Machine *machine = p->loader->machine;
    if (machine->forms.count + machine->pseudos.count >= MAX_FORMS)
        fail_at(p, pattern->span, "a machine has at most %d forms of instructions", MAX_FORMS);
    return CLONE(p->arena, Form, .category = declaration->category, .doc = declaration->doc,
                 .span = pattern->span,
                 .source_span = span_join(declaration->keyword->span, declaration->end[-1].span));
}

void add_form(Arena *arena, Forms *forms, Form *form) {
    if (form->condition && ir_is_const(form->condition, 0))
        return;
    form->index = (int)forms->count;
    PUSH(arena, *forms, form);
}

static void note_choices(const Parser *p, const Form *form, size_t earlier_errors) {
    if (p->diags->errors > earlier_errors)
        EACH (choice, form->choices)
            diag_note(p->diags, *choice, "with this alternative");
}

static bool has_condition(const Variant *variant) {
    for (size_t i = 0; i < variant->pattern->slots.count; i++)
        if (variant->chosen[i] && has_condition(variant->chosen[i]))
            return true;
    return variant->pattern->condition;
}

static void build_form(Parser *p, Form *form, const Variant *variant) {
    const Instance *instance = instantiate(p, form, variant);
    if (!instance)
        return;
    size_t earlier_errors = p->diags->errors;
    if (!p->loader->omits_semantics || has_condition(variant)) {
        Lowering l;
        open_form(&l, p->loader, form, instance);
        if (form->condition && ir_is_const(form->condition, 0))
            return;
        lower_semantics(&l, form, variant->pattern->body);
        note_choices(p, form, earlier_errors);
        p->has_failed |= l.has_failed; // the other variants would say the same
    }
    if (lay_out_encoding(p->loader, form, instance))
        add_form(p->arena, &p->loader->machine->forms, form);
    else
        p->has_failed = true;
}

Pattern *parse_instruction(Parser *p) {
    Pattern *pattern = NEW(p->arena, Pattern);
    parse_spellings(p, pattern);
    if (!accept_words(p, "="))
        fail_expecting(p, "`=` and the instruction's bits");
    PUSH(p->arena, pattern->fragments, parse_fragment(p, pattern, text_of("")));
    parse_clauses(p, pattern);
    if (p->loader->omits_semantics)
        p->at = p->end;
    else if (token_is(peek(p), "{"))
        pattern->body = parse_block(p);
    if (pattern->body && (token_is(peek(p), "cycles") || token_is(peek(p), "when")))
        fail_at(p, peek(p)->span, "this goes before the `{`");
    return pattern;
}

Variants variants_of(Parser *p, const Pattern *pattern) {
    Variants variants = {0};
    if (pattern && !p->has_failed)
        add_variants(p, &variants, pattern);
    return variants;
}

Form *new_prefixed_form(Parser *p, const Declaration *declaration, const Variant *variant,
                        const Form *plain) {
    Form *form = new_form(p, declaration, variant->pattern);
    form->plain = plain;
    form->opcode = plain->opcode;
    return form;
}

void build_instruction(Parser *p, Declaration *declaration) {
    const Pattern *pattern = parse_instruction(p);
    HostCode handler = accept_words(p, "handler") ? parse_host_code(p) : (HostCode){0};
    Opcode opcode = number_opcode(p, declaration, pattern);
    Variants variants = variants_of(p, pattern);
    Variants prefixed = variants_of(p, with_prefix(p, pattern, opcode));
    for (size_t i = 0; i < variants.count && !p->has_failed; i++) {
        Form *form = new_form(p, declaration, pattern);
        form->opcode = opcode;
        form->handler = handler;
        build_form(p, form, variants.items[i]);
        if (prefixed.count && !p->has_failed)
            build_form(p, new_prefixed_form(p, declaration, prefixed.items[i], form),
                       prefixed.items[i]);
    }
}

IndexItems expect_mnemonic(Parser *p) {
    Loader *loader = p->loader;
    Index *index = &loader->forms_by_mnemonic;
    if (!index->lists.count)
        EACH (form, loader->machine->forms) // the machine is still the loader's own to change
            index_add(loader->scratch, index, text_of((*form)->mnemonic), (Form *)*form);
    Span span = peek(p)->span;
    Suggestion suggestion = {.wrong = text_of(expect_text(p, "a mnemonic"))};
    IndexItems forms = index_get(index, suggestion.wrong);
    if (!forms.count && !p->diags->errors) { // else it may be that of a broken one
        map_suggest(&index->lists, &suggestion);
        fail_at(p, span, "no instruction has the mnemonic `%s`%s", suggestion.wrong.start,
                suggestion_hint(p->arena, &suggestion));
    }
    return forms;
}

static bool has_mnemonic(const Forms *forms, const char *mnemonic) {
    EACH (form, *forms)
        if (text_is_any_case(text_of(mnemonic), (*form)->mnemonic))
            return true;
    return false;
}

const char *expect_written_mnemonic(Parser *p) {
    const Machine *machine = p->loader->machine;
    Span span = peek(p)->span;
    const char *mnemonic = expect_text(p, "a mnemonic");
    if (!p->is_inherited && !p->diags->errors && !machine->hosting &&
        !has_mnemonic(&machine->forms, mnemonic) && !has_mnemonic(&machine->pseudos, mnemonic))
        diag_warning(p->diags, span, "no instruction has this mnemonic");
    return mnemonic;
}

void build_timing(Parser *p, Declaration *declaration) {
    (void)declaration;
    uint64_t cycles = (uint64_t)expect_constant(p, "the cycles", 0, UINT32_MAX);
    expect_words(p, "for");
    do {
        IndexItems forms = expect_mnemonic(p);
        EACH (form, forms)
            ((Form *)*form)->cycles = cycles;
    } while (accept_words(p, ","));
}
