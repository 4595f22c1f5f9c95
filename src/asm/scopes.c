// Which symbol a name means: under a label, within a `.scope`, and among several files.
#include "asm/assembler.h"

enum { MAX_SCOPE_DEPTH = 64 };

bool is_local_name(const Assembler *as, const Word *word) {
    return *word->start == as->dialect->local_mark;
}

Word *note_binding(Assembler *as, Word *word) {
    if (as->has_several_inputs && !word->is_private)
        PUSH(as->arena, as->bound_words, word);
    return word;
}

Word *intern_written_name(Assembler *as) {
    Text text = {as->name.buffer.items, as->name.buffer.count};
    as->name.buffer.count = 0;
    return words_intern(&as->words, text);
}

static Word *holder_within(Assembler *as, const Scope *scope, Word *word) {
    bool has_owner = is_local_name(as, word) && as->owner;
    if (word->is_private || (!scope && !has_owner && !as->dialect->labels_ignore_case) ||
        is_digit(*word->start))
        return word;
    if (scope)
        write_string(&as->name, scope->prefix);
    if (has_owner)
        write_text(&as->name, word_text(as->owner));
    write_text(&as->name, word_text(word));
    if (as->dialect->labels_ignore_case)
        EACH (c, as->name.buffer)
            *c = to_lower(*c);
    return intern_written_name(as);
}

Word *holder_of(Assembler *as, Word *word) {
    return holder_within(as, as->scope, word);
}

static Symbol *symbol_within(Assembler *as, Scope *scope, Word *word) {
    Word *holder = holder_within(as, scope, word);
    if (holder->symbol)
        return holder->symbol;
    note_binding(as, holder)->symbol =
        new_symbol(as, scope || is_local_name(as, word) ? holder : word);
    holder->symbol->is_local = is_local_name(as, word);
    if (scope && holder != word && !is_local_name(as, word))
        PUSH(as->arena, scope->uses, (ScopedUse){word, holder->symbol});
    return holder->symbol;
}

Symbol *own_symbol(Assembler *as, Word *word) {
    return symbol_within(as, as->scope, word);
}

Symbol *find_defined(Assembler *as, Word *word) {
    for (const Scope *scope = as->scope;; scope = scope->outer) {
        Symbol *symbol = holder_within(as, scope, word)->symbol;
        if (symbol && symbol->state > SYMBOL_BROKEN)
            return symbol;
        if (!scope)
            return NULL;
    }
}

// A label further down in the scope still hides one outside it. Constants do not wait for that.
Symbol *symbol_for(Assembler *as, Word *word) {
    if (word->symbol && !as->scope && !word->symbol->is_local)
        return word->symbol;
    Symbol *defined = as->scope ? find_defined(as, word) : NULL;
    return defined && defined->state != SYMBOL_LABEL ? defined : own_symbol(as, word);
}

Symbol *outermost_symbol(Assembler *as, Word *word) {
    return symbol_within(as, NULL, word);
}

static void make_synonym(Assembler *as, Symbol *symbol, Symbol *meaning, Span use) {
    symbol->state = SYMBOL_EXPRESSION;
    symbol->is_synonym = meaning->is_in_terms = true;
    symbol->terms = (TermRange){(uint32_t)as->terms.count, 1};
    PUSH(as->arena, as->terms,
         (Term){TERM_SYMBOL, .length = (uint16_t)use.length, use.offset, .symbol = meaning});
}

void run_scope(Assembler *as, int is_label) {
    Scope *scope = CLONE(as->arena, Scope, as->scope, .span = as->at[-1].span,
                         as->scope ? as->scope->depth + 1 : 1);
    const AsmToken *name = is_label || as->at->kind != ASM_END ? take_name(as) : NULL;
    if (name && is_label)
        define_label(as, name);
    if (scope->depth > MAX_SCOPE_DEPTH) {
        asm_error(as, scope->span, "scopes are nested more than %d deep", MAX_SCOPE_DEPTH);
        as->has_given_up = true;
    }
    scope->prefix =
        arena_printf(as->arena, "%s%s::", as->scope ? as->scope->prefix : "",
                     name ? name->word->start : wide_decimal(as->arena, as->expansions++));
    as->scope = scope;
}

void run_end_scope(Assembler *as, int variant) {
    (void)variant;
    const Scope *scope = as->scope;
    if (!scope) {
        asm_error(as, as->at[-1].span, "there is no scope here to end");
        return;
    }
    as->scope = scope->outer;
    EACH (use, scope->uses) {
        if (use->symbol->state != SYMBOL_UNDEFINED)
            continue;
        Symbol *outer = symbol_for(as, use->name);
        outer->span = outer->span.offset ? outer->span : use->symbol->span;
        make_synonym(as, use->symbol, outer, use->symbol->span);
    }
}

void close_scopes(Assembler *as) {
    as->has_failed = as->has_given_up;
    as->context = 0;
    if (as->scope)
        asm_error(as, as->scope->span, "this scope is never ended");
    while (as->scope)
        run_end_scope(as, 0);
    as->owner = NULL;
}

static void export_symbol(Assembler *as, Symbol *symbol) {
    const Symbol *other = map_get(&as->exports, word_text(symbol->name));
    as->has_failed = false;
    if (other && !other->is_weak && !symbol->is_weak)
        report_second(as, other, symbol->span);
    else if (!other || !symbol->is_weak)
        map_put(as->arena, &as->exports, word_text(symbol->name), symbol);
}

void share_symbol(Assembler *as, Symbol *symbol) {
    if (symbol->state == SYMBOL_UNDEFINED || symbol->is_weak)
        PUSH(as->arena, as->imports, symbol);
    if (symbol->state != SYMBOL_UNDEFINED && is_exported(as, symbol))
        export_symbol(as, symbol);
}

void close_private_symbols(Assembler *as) {
    EACH (word, as->bound_words) {
        Symbol *symbol = (*word)->symbol;
        (*word)->is_macro = false;
        if (!symbol || (symbol->state == SYMBOL_NUMBER && !symbol->span.offset))
            continue;
        (*word)->symbol = NULL;
        share_symbol(as, symbol);
    }
    as->bound_words.count = 0;
}

void connect_imports(Assembler *as) {
    if (as->code) // its names are not among the words that the sources share
        EACH (word, as->words.all)
            if ((*word)->symbol && (*word)->symbol->name && !(*word)->symbol->is_local)
                share_symbol(as, (*word)->symbol);
    EACH (import, as->imports) {
        Symbol *exported = map_get(&as->exports, word_text((*import)->name));
        if (exported && exported != *import)
            make_synonym(as, *import, exported, (*import)->span);
    }
    provide_symbols(as);
    EACH (symbol, as->symbols)
        if ((*symbol)->is_weak && (*symbol)->state == SYMBOL_UNDEFINED)
            (*symbol)->state = SYMBOL_NUMBER;
}
