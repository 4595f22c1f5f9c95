// Finds directives, by their own names or by those that a dialect gives them.
#include "asm/assembler.h"

struct AliasedDirective {
    const Directive *directive;
    AsmTokens tokens; // the directive's own name, and the arguments that come first
};

static const Directive *own_directive(const AsmToken *token) {
    if (token->keyword && token->keyword->directive)
        return token->keyword->directive;
    if (token->kind != ASM_WORD || *token->word->start != '.' ||
        to_lower(token->word->start[1]) != 'd')
        return NULL;
    uint64_t bits;
    bool is_sized = read_digits(text_of(token->word->start + 2), 10, &bits) && bits >= 1 &&
                    bits <= IR_MAX_BITS && !strchr(token->word->start, '_');
    return is_sized ? &sized_data_directive : NULL;
}

static void add_alias(Assembler *as, const DirectiveAlias *declared) {
    AliasedDirective *alias = NEW(as->arena, AliasedDirective);
    TextCursor cursor =
        cursor_over(sources_text(as->diags->sources, declared->meaning), declared->meaning.offset);
    lex_statement(&as->syntax->lexer, &cursor, &alias->tokens);
    alias->tokens.count--;
    alias->directive = own_directive(alias->tokens.items);
    if (alias->directive)
        words_keyword(&as->words, text_of(declared->name))->alias = alias;
    else
        diag_error(as->diags, declared->meaning,
                   "this is not one of the assembler's own directives");
}

void add_directives(Assembler *as) {
    const Directive *const tables[] = {data_directives, placement_directives, control_directives,
                                       macro_directives, symbol_directives};
    for (size_t i = 0; i < COUNT(tables); i++)
        for (const Directive *directive = tables[i]; directive->name; directive++)
            words_keyword(&as->words, text_of(directive->name))->directive = directive;
    words_refresh(&as->words);
    EACH (alias, as->dialect->directives)
        add_alias(as, alias);
    words_refresh(&as->words);
}

const Directive *directive_of(const AsmToken *token) {
    const Keyword *keyword = token->keyword;
    if (keyword && keyword->alias)
        return keyword->alias->directive;
    return keyword && keyword->instructions ? NULL : own_directive(token);
}

void run_directive(Assembler *as, const Directive *directive) {
    const AliasedDirective *alias = as->at->keyword ? as->at->keyword->alias : NULL;
    size_t index = (size_t)(as->at - as->line.items), added = alias ? alias->tokens.count - 1 : 0;
    RESERVE(as->arena, as->line, added);
    AsmToken *name = as->line.items + index;
    if (alias) {
        memmove(name + 1 + added, name + 1, (as->line.count - index - 1) * sizeof *name);
        memcpy(name + 1, alias->tokens.items + 1, added * sizeof *name);
        name->word = alias->tokens.items->word;
        as->line.count += added;
    }
    as->at = name + 1;
    directive->run(as, directive->variant);
}
