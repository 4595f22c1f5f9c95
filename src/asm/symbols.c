// Defines labels and constants.
#include "asm/assembler.h"

Symbol *new_symbol(Assembler *as, const Word *name) {
    Symbol *symbol = CLONE(as->arena, Symbol, .name = name, .memory = NO_MEMORY);
    if (name && !name->is_private)
        PUSH(as->arena, as->symbols, symbol);
    return symbol;
}

Symbol *unnamed_label(Assembler *as, size_t number) {
    while (as->unnamed_labels.count <= number)
        PUSH(as->arena, as->unnamed_labels, new_symbol(as, NULL));
    return as->unnamed_labels.items[number];
}

void place_label(Assembler *as, Symbol *symbol, Span span) {
    symbol->state = SYMBOL_LABEL;
    symbol->spot = current_spot(as);
    as->section->has_labels = true;
    symbol->memory = (int8_t)as->section->memory->cells.index;
    symbol->span = span;
}

void report_second(Assembler *as, const Symbol *first, Span span) {
    asm_error(as, span, "`%s` is defined twice", first->name->start);
    if (!first->span.offset)
        diag_note(as->diags, first->span, "the command line defines it too");
    else if (first->span.offset != span.offset)
        diag_note(as->diags, first->span, "the first is here");
    else
        diag_note(as->diags, (Span){0}, "`.local %s` gives each use of a macro its own",
                  first->name->start);
}

// NULL if it is defined already.
static Symbol *claim_symbol(Assembler *as, const AsmToken *name) {
    Symbol *symbol = own_symbol(as, name->word);
    if (is_digit(*name->word->start))
        asm_error(as, name->span, "a name cannot start with a digit");
    if (as->dialect->labels_differ_from_mnemonics && name->keyword && name->keyword->instructions)
        asm_error(as, name->span, "`%s` is an instruction; choose another name", name->word->start);
    if (symbol->state <= SYMBOL_BROKEN)
        return symbol;
    report_second(as, symbol, name->span);
    return NULL;
}

static Word *numeric_word(Assembler *as, uint64_t number, char direction) {
    write_unsigned(&as->name, number);
    write_char(&as->name, direction);
    return intern_written_name(as);
}

void define_label(Assembler *as, const AsmToken *name) {
    if (name->kind == ASM_NUMBER) {
        Word *ahead = numeric_word(as, name->number, 'f');
        Symbol *symbol = ahead->symbol ? ahead->symbol : new_symbol(as, NULL);
        place_label(as, symbol, name->span);
        ahead->symbol = NULL;
        note_binding(as, numeric_word(as, name->number, 'b'))->symbol = symbol;
        return;
    }
    Symbol *symbol = claim_symbol(as, name);
    if (symbol)
        place_label(as, symbol, name->span);
    if (!is_local_name(as, name->word) && !name->word->is_private)
        as->owner = name->word;
}

void define_constant(Assembler *as, const AsmToken *name, bool is_variable) {
    TermRange terms;
    bool is_sound = take_expression(as, &terms);
    Symbol *symbol = own_symbol(as, name->word);
    const Term *term = as->terms.items + terms.first;
    bool is_number = is_sound && terms.count == 1 && term_is_number(term);
    if (is_variable && symbol->is_variable) {
        if (symbol->is_in_terms) // those keep the old value
            symbol = holder_of(as, name->word)->symbol = new_symbol(as, symbol->name);
        symbol->state = SYMBOL_UNDEFINED;
    }
    symbol = claim_symbol(as, name);
    if (!symbol)
        return;
    symbol->is_variable = is_variable;
    symbol->is_waiting = false;
    symbol->stamp = 0;
    symbol->span = name->span;
    symbol->state = !is_sound ? SYMBOL_BROKEN : is_number ? SYMBOL_NUMBER : SYMBOL_EXPRESSION;
    symbol->terms = terms;
    if (is_number) {
        symbol->number = term_value(term).number;
        symbol->memory = term->memory;
        as->terms.count--;
    }
}

static const char *explain_undefined(Assembler *as, const Word *name) {
    const Keyword *keyword = name->keyword;
    if (keyword && keyword->memberships.count)
        return "; a register or other such name cannot stand here";
    Suggestion suggestion = {.wrong = word_text(name)};
    EACH (other, as->symbols)
        if ((*other)->state > SYMBOL_BROKEN)
            suggestion_offer(&suggestion, word_text((*other)->name));
    return suggestion_hint(as->arena, &suggestion);
}

void report_undefined(Assembler *as, Symbol *symbol, Span use) {
    const Word *name = symbol->name;
    symbol->state = SYMBOL_BROKEN;
    as->has_failed = false;
    if (!name)
        asm_error(as, use, "there is no such unnamed label");
    else if (is_digit(*name->start))
        asm_error(as, use, "there is no label `%.*s:` %s this line", (int)name->length - 1,
                  name->start, name->start[name->length - 1] == 'f' ? "below" : "above");
    else
        asm_error(as, use, "`%s` is not defined%s", name->start,
                  diags_are_full(as->diags) ? "" : explain_undefined(as, name));
}

static void run_define(Assembler *as, int is_variable) {
    const AsmToken *name = take_name(as);
    if (!take_mark(as, '='))
        take_mark(as, ',');
    if (name)
        define_constant(as, name, is_variable);
}

static void run_binding(Assembler *as, int binding) {
    do {
        const AsmToken *name = take_name(as);
        if (!name)
            return;
        Symbol *symbol = own_symbol(as, name->word);
        symbol->is_global = binding != BINDING_LOCAL;
        symbol->is_declared_private = binding == BINDING_LOCAL;
        symbol->is_weak |= binding == BINDING_WEAK;
    } while (take_mark(as, ','));
}

static void run_alias(Assembler *as, int variant) {
    (void)variant;
    const AsmToken *name = take_name(as);
    if (!take_mark(as, '='))
        take_mark(as, ',');
    const Keyword *meaning = as->at->keyword;
    if (!meaning || !meaning->memberships.count || as->at->kind != ASM_WORD)
        asm_expected(as, as->at, "a register");
    else if (name && words_find_keyword(&as->words, word_text(name->word)))
        asm_error(as, name->span, "`%s` is already a word of this machine", name->word->start);
    if (as->has_failed || !name)
        return;
    name->word->keyword = meaning;
    as->at++;
}

static void run_entry(Assembler *as, int variant) {
    (void)variant;
    as->entry.context = as->context;
    if (!take_expression(as, &as->entry.terms))
        as->entry.terms.count = 0;
}

const Directive symbol_directives[] = {
    {".equ", run_define, false, ROLE_DEFINES},
    {".set", run_define, true, ROLE_DEFINES},
    {".global", run_binding, BINDING_GLOBAL, ROLE_ANYWHERE},
    {".private", run_binding, BINDING_LOCAL, ROLE_ANYWHERE},
    {".weak", run_binding, BINDING_WEAK, ROLE_ANYWHERE},
    {".alias", run_alias, 0, ROLE_ANYWHERE},
    {".entry", run_entry, 0, ROLE_ANYWHERE},
    {".scope", run_scope, false},
    {".proc", run_scope, true},
    {".endscope", run_end_scope},
    {0},
};
