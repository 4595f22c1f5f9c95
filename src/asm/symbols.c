// Labels and constants: their scopes, and their definition.
#include "asm/assembler.h"

Symbol *new_symbol(Assembler *as, const Word *name) {
    Symbol *symbol = CLONE(as->arena, Symbol, .name = name, .memory = NO_MEMORY);
    if (name && !name->is_private)
        PUSH(as->arena, as->symbols, symbol);
    return symbol;
}

static bool is_local(const Assembler *as, const Word *word) {
    return *word->start == as->dialect->local_mark;
}

static Word *intern_name(Assembler *as) {
    Text text = {as->name.buffer.items, as->name.buffer.count};
    as->name.buffer.count = 0;
    return words_intern(&as->words, text, hash_text(text));
}

// The word that holds the symbol: with its scope if it is local, and in one case.
static Word *holder_of(Assembler *as, Word *word) {
    bool has_scope = is_local(as, word) && as->scope;
    if (word->is_private || (!has_scope && !as->dialect->labels_ignore_case))
        return word;
    if (has_scope)
        write_text(&as->name, word_text(as->scope));
    write_text(&as->name, word_text(word));
    if (as->dialect->labels_ignore_case)
        EACH (c, as->name.buffer)
            *c = to_lower(*c);
    return intern_name(as);
}

Symbol *symbol_for(Assembler *as, Word *word) {
    Word *holder = holder_of(as, word);
    if (!holder->symbol)
        holder->symbol = new_symbol(as, is_local(as, word) ? holder : word);
    return holder->symbol;
}

Symbol *unnamed_label(Assembler *as, size_t number) {
    while (as->unnamed_labels.count <= number)
        PUSH(as->arena, as->unnamed_labels, new_symbol(as, NULL));
    return as->unnamed_labels.items[number];
}

void place_label(Assembler *as, Symbol *symbol, Span span) {
    symbol->state = SYMBOL_LABEL;
    symbol->spot = current_spot(as);
    symbol->memory = (int8_t)as->section->memory->cells.index;
    symbol->span = span;
}

static void report_second(Assembler *as, const Symbol *first, Span span) {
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
    Symbol *symbol = symbol_for(as, name->word);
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
    return intern_name(as);
}

void define_label(Assembler *as, const AsmToken *name) {
    if (name->kind == ASM_NUMBER) {
        Word *ahead = numeric_word(as, name->number, 'f');
        Symbol *symbol = ahead->symbol ? ahead->symbol : new_symbol(as, NULL);
        place_label(as, symbol, name->span);
        ahead->symbol = NULL;
        numeric_word(as, name->number, 'b')->symbol = symbol;
        return;
    }
    Symbol *symbol = claim_symbol(as, name);
    if (symbol)
        place_label(as, symbol, name->span);
    if (!is_local(as, name->word) && !name->word->is_private)
        as->scope = name->word;
}

void define_constant(Assembler *as, const AsmToken *name, bool is_variable) {
    TermRange terms;
    bool is_sound = take_expression(as, &terms);
    Symbol *symbol = symbol_for(as, name->word);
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

static void export_symbol(Assembler *as, Symbol *symbol) {
    const Symbol *other = map_get(&as->exports, word_text(symbol->name));
    as->has_failed = false;
    if (other && !other->is_weak && !symbol->is_weak)
        report_second(as, other, symbol->span);
    else if (!other || !symbol->is_weak)
        map_put(as->arena, &as->exports, word_text(symbol->name), symbol);
}

void close_private_symbols(Assembler *as) {
    EACH (word, as->words.all) {
        Symbol *symbol = (*word)->symbol;
        if (!symbol || (symbol->state == SYMBOL_NUMBER && !symbol->span.offset))
            continue;
        (*word)->symbol = NULL;
        if (symbol->state == SYMBOL_UNDEFINED)
            PUSH(as->arena, as->imports, symbol);
        else if (symbol->is_global)
            export_symbol(as, symbol);
    }
}

void connect_imports(Assembler *as) {
    EACH (import, as->imports) {
        Symbol *symbol = *import, *exported = map_get(&as->exports, word_text(symbol->name));
        if (exported) {
            symbol->state = SYMBOL_EXPRESSION;
            symbol->terms = (TermRange){(uint32_t)as->terms.count, 1};
            PUSH(as->arena, as->terms, (Term){TERM_SYMBOL, .symbol = exported});
        } else if (symbol->is_weak) {
            symbol->state = SYMBOL_NUMBER;
        }
    }
}

static const AsmToken *take_name(Assembler *as) {
    if (as->at->kind == ASM_WORD)
        return as->at++;
    asm_expected(as, as->at, "a name");
    return NULL;
}

static void run_define(Assembler *as, int is_variable) {
    const AsmToken *name = take_name(as);
    if (name && (take_mark(as, '=') || asm_expect_mark(as, ',')))
        define_constant(as, name, is_variable);
}

static void run_global(Assembler *as, int is_weak) {
    do {
        const AsmToken *name = take_name(as);
        if (!name)
            return;
        Symbol *symbol = symbol_for(as, name->word);
        symbol->is_global = true;
        symbol->is_weak |= is_weak;
    } while (take_mark(as, ','));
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
    {".global", run_global, false},
    {".weak", run_global, true},
    {".entry", run_entry},
    {0},
};
