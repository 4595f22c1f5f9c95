// Says why a line is no instruction: what could have stood there, and the forms that exist.
#include "asm/assembler.h"

enum { MOST_NAMES_SHOWN = 8, MOST_FORMS_SHOWN = 12 };

static void add_once(Arena *arena, Strings *list, const char *text) {
    EACH (known, *list)
        if (strcmp(*known, text) == 0)
            return;
    PUSH(arena, *list, text);
}

static const char *join(Arena *arena, Strings list, size_t most, const char *before_last) {
    Writer out = writer_in_memory(arena);
    for (size_t i = 0; i < MIN(list.count, most); i++)
        write_format(&out, "%s%s",
                     !i                    ? ""
                     : i + 1 == list.count ? before_last
                                           : ", ",
                     list.items[i]);
    if (list.count > most)
        write_format(&out, " and %zu more", list.count - most);
    return writer_string(&out);
}

static const char *describe_set(Arena *arena, const NameSet *set) {
    const IrArray *file = set->type ? set->type->registers : NULL;
    const char *noun = file ? "a register " : "";
    size_t own_length = file ? strlen(file->name) : 0;
    if (file && file->count > 2 && file->variables[0] &&
        !strncmp(file->variables[0]->name, file->name, own_length))
        return arena_printf(arena, "a register `%s`..`%s`", file->variables[0]->name,
                            file->variables[file->count - 1]->name);
    if (set->names.count > MOST_NAMES_SHOWN)
        return arena_printf(arena, "%s`%s`..`%s`", noun, set->names.items[0], LAST(set->names));
    Strings quoted = {0};
    EACH (name, set->names)
        PUSH(arena, quoted, arena_printf(arena, "`%s`", *name));
    return text_join(arena, noun, join(arena, quoted, MOST_NAMES_SHOWN, ", "));
}

static const char *describe_expected(Arena *arena, const Matches *matches) {
    Strings list = {0};
    for (int i = 0; i < matches->stuck_count; i++) {
        const SyntaxNode *node = matches->stuck[i];
        EACH (edge, node->names)
            add_once(arena, &list, describe_set(arena, edge->set));
        EACH (edge, node->literals)
            add_once(arena, &list, arena_printf(arena, "`%s`", edge->literal->text));
        if (node->after_expression)
            add_once(arena, &list, "a value");
        if (node->endings.count)
            add_once(arena, &list, "the end of the line");
    }
    return join(arena, list, MOST_FORMS_SHOWN, " or ");
}

static void collect_forms(Assembler *as, const SyntaxNode *node, Strings *forms) {
    if (!node || forms->count > 10 * MOST_FORMS_SHOWN)
        return;
    EACH (ending, node->endings) {
        if (ending->form->plain) // the prefix is shown once, alone
            continue;
        Writer out = writer_in_memory(as->arena);
        write_char(&out, '`');
        form_write_syntax(&out, as->dialect, ending->form, ending->spelling);
        write_char(&out, '`');
        add_once(as->arena, forms, writer_string(&out));
    }
    EACH (edge, node->names)
        collect_forms(as, edge->next, forms);
    EACH (edge, node->literals)
        collect_forms(as, edge->next, forms);
    collect_forms(as, node->after_expression, forms);
}

static void note_forms(Assembler *as, const Keyword *first) {
    Strings forms = {0};
    collect_forms(as, first->instructions, &forms);
    EACH (edge, as->syntax->root.names)
        EACH (member, first->memberships)
            if (member->set == edge->set)
                collect_forms(as, edge->next, &forms);
    diag_note(as->diags, (Span){0}, "the form%s of `%s` %s %s", plural(forms.count), first->text,
              forms.count == 1 ? "is" : "are", join(as->arena, forms, MOST_FORMS_SHOWN, " and "));
}

static const char *suggest_statement(Assembler *as, const AsmToken *first) {
    Suggestion suggestion = {.wrong = word_text(first->word)};
    const Map *keywords = &as->words.keywords;
    for (size_t i = 0; i < keywords->capacity; i++) {
        const Keyword *keyword = keywords->entries[i].value;
        if (keyword && (keyword->directive || keyword->alias ||
                        starts_instruction(&(AsmToken){.keyword = keyword})))
            suggestion_offer(&suggestion, text_of(keyword->text));
    }
    EACH (word, as->words.all)
        if ((*word)->is_macro)
            suggestion_offer(&suggestion, word_text(*word));
    EACH (rename, as->dialect->renames)
        if (text_is_any_case(suggestion.wrong, rename->from))
            suggestion.best = text_of(rename->to);
    if (!suggestion.best.start &&
        (first[1].kind == ASM_END || starts_instruction(first + 1) || directive_of(first + 1)))
        return "; a label ends with `:`";
    return suggestion_hint(as->arena, &suggestion);
}

void note_forms_like(Assembler *as, const Form *form) {
    AsmTokens tokens = {0};
    Writer text = writer_in_memory(as->arena);
    dialect_write_literal(&text, as->dialect, form->mnemonic, true);
    lex_syntax(&as->syntax->lexer, text_of(writer_string(&text)), (Span){0}, &tokens);
    if (tokens.count && starts_instruction(tokens.items))
        note_forms(as, tokens.items->keyword);
}

// A mark of the syntax is never seen if the dialect has another use for it.
static void note_hidden_marks(Assembler *as, const Matches *matches) {
    const AsmToken *found = matches->furthest;
    for (int i = 0; i < matches->stuck_count; i++)
        EACH (edge, matches->stuck[i]->literals) {
            const char *mark = edge->literal->text;
            if (found->kind == ASM_NUMBER && lexer_is_number_mark(&as->syntax->lexer, *mark) &&
                *sources_text(as->diags->sources, found->span).start == *mark)
                diag_note(as->diags, (Span){0},
                          "`%s` starts a number here; the description's `syntax` block can say "
                          "otherwise, as with `hex \"0x_\"`",
                          mark);
            EACH (comment, as->dialect->comment_marks)
                if (found->kind == ASM_END && strcmp(*comment, mark) == 0)
                    diag_note(as->diags, (Span){0},
                              "`%s` starts a comment here; the description's `syntax` block can "
                              "say otherwise, as with `comment \"//\"`",
                              mark);
        }
}

static bool runs_into_other_script(const AsmToken *token) {
    return token->kind == ASM_WORD && token[1].kind == ASM_MARK && !token[1].follows_blank &&
           (unsigned char)*token[1].start > 0x7F;
}

void report_mismatch(Assembler *as, const AsmToken *first, const Matches *matches) {
    const ParseFailure *failure = &matches->failure;
    bool is_in_expression = failure->token > matches->furthest ||
                            (failure->problem && failure->token == matches->furthest);
    if (diags_are_full(as->diags)) {
        asm_error(as, first->span, "this is not an instruction");
    } else if (matches->furthest == first && runs_into_other_script(first)) {
        asm_error(as, first[1].span, "a name is written in ASCII, so it cannot hold %s",
                  describe_character(as->arena, first[1].start));
    } else if (matches->furthest == first && first->kind == ASM_WORD) {
        asm_error(as, first->span, "unknown %s `%.60s`%s",
                  *first->word->start == '.' ? "directive" : "instruction", first->word->start,
                  suggest_statement(as, first));
    } else if (matches->furthest == first) {
        asm_expected(as, first, "an instruction, a directive or a label");
    } else if (is_in_expression && failure->problem) {
        asm_error(as, failure->token->span, "%s", failure->problem);
    } else if (is_in_expression) {
        asm_expected(as, failure->token, failure->expected);
    } else {
        asm_expected(as, matches->furthest, describe_expected(as->arena, matches));
        if (starts_instruction(first))
            note_forms(as, first->keyword);
        note_hidden_marks(as, matches);
    }
}
