#include "asm/highlight.h"

#include "asm/assembler.h"

// STYLE_COUNT for one that stays plain. `is_operand` turns true with the statement's first word.
static Style style_of(const AsmToken *token, bool *is_operand) {
    if (token->kind == ASM_STRING || token->kind == ASM_CHARACTER || token->kind == ASM_UNCLOSED)
        return STYLE_STRING;
    if (!*is_operand && after_labels(token) > token)
        return STYLE_LABEL;
    if (token->kind != ASM_WORD)
        return token->kind == ASM_NUMBER ? STYLE_NUMBER : STYLE_COUNT;
    bool is_directive = directive_of(token) != NULL;
    if (!*is_operand && (is_directive || starts_instruction(token))) {
        *is_operand = true;
        return is_directive ? STYLE_DIRECTIVE : STYLE_MNEMONIC;
    }
    return token->keyword && token->keyword->memberships.count ? STYLE_REGISTER : STYLE_COUNT;
}

// The lexer skips nothing but blanks, comments and the mark between statements.
static void add_skipped(const Assembler *as, Highlights *found, const char *start,
                        const char *end) {
    const char *separator = as->dialect->separator;
    while (start < end) {
        size_t length = separator && strncmp(start, separator, strlen(separator)) == 0
                            ? strlen(separator)
                            : blank_length(start) + (*start == '\n');
        if (!length)
            break;
        start += length;
    }
    if (start < end)
        PUSH(as->result_arena, *found, (Highlight){text_between(start, end), STYLE_COMMENT});
}

Highlights highlight_assembly(Arena *arena, Sources *sources, const Machine *machine,
                              const Source *source) {
    Diags unheard = {sources};
    AsmOptions plain = {0};
    Assembler as;
    assembler_open(&as, arena, &unheard, machine, &plain);
    use_dialect(&as, machine_dialect_for(machine, source->path));
    Highlights found = {0};
    const char *done = source->text.start;
    for (TextCursor cursor = cursor_over(source->text, source->base); cursor.at < cursor.end;) {
        as.line.count = 0;
        lex_statement(&as.syntax->lexer, &cursor, &as.line);
        bool is_operand = false;
        for (const AsmToken *token = as.line.items; token->kind != ASM_END; token++) {
            Text text = {cursor.start + (token->span.offset - source->base), token->span.length};
            add_skipped(&as, &found, done, text.start);
            done = text.start + text.length;
            Style style = style_of(token, &is_operand);
            if (style != STYLE_COUNT)
                PUSH(arena, found, (Highlight){text, style});
        }
    }
    add_skipped(&as, &found, done, source->text.start + source->text.length);
    arena_free(as.arena);
    return found;
}
