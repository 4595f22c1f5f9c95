#include "asm/lexer.h"

enum {
    CLASS_BLANK = 1,
    CLASS_WORD_START = 2,
    CLASS_WORD = 4,
    CLASS_BREAK = 8,   // may start a comment or a separator
    CLASS_PREFIX = 16, // a mark that may start a number
};

static uint8_t class_of(const AsmLexer *lexer, char c) {
    return lexer->classes[(unsigned char)c];
}

bool lexer_is_word_char(const AsmLexer *lexer, char c) {
    return class_of(lexer, c) & CLASS_WORD;
}

static void add_class(AsmLexer *lexer, const char *text, int bit) {
    if (text && *text)
        lexer->classes[(unsigned char)*text] |= bit;
}

void lexer_open(AsmLexer *lexer, Arena *arena, const Dialect *dialect, Words *words) {
    *lexer = (AsmLexer){arena, dialect, words};
    for (int c = 1; c < 128; c++)
        if (is_name_char((char)c) || c == '.')
            lexer->classes[c] = CLASS_WORD | (is_name_start((char)c) ? CLASS_WORD_START : 0);
    for (const char *blank = " \t\r\f\v"; *blank; blank++)
        add_class(lexer, blank, CLASS_BLANK);
    EACH (mark, dialect->comment_marks)
        add_class(lexer, *mark, CLASS_BREAK);
    add_class(lexer, dialect->block_comment_open, CLASS_BREAK);
    add_class(lexer, dialect->separator, CLASS_BREAK);
    EACH (style, dialect->number_styles)
        if (!is_digit(*style->prefix))
            add_class(lexer, style->prefix, CLASS_PREFIX);
    if (!class_of(lexer, '$') && dialect->here_mark != '$')
        add_class(lexer, "$", CLASS_WORD);
}

// Steps over `text` if it is next.
static bool take_text(const char **at, const char *text) {
    size_t length = 0;
    while (text && text[length] && to_lower((*at)[length]) == to_lower(text[length]))
        length++;
    if (!text || text[length])
        return false;
    *at += length;
    return true;
}

// The end of the number at `at`, or NULL.
static const char *read_styled_number(const AsmLexer *lexer, const char *at, uint64_t *value) {
    EACH (style, lexer->dialect->number_styles) {
        const char *digits = at;
        if (!take_text(&digits, style->prefix) || (digits == at && !is_digit(*at)))
            continue;
        const char *end = digits;
        while (is_name_char(*end))
            end++;
        size_t suffix_length = strlen(style->suffix);
        const char *suffix = end - suffix_length;
        if ((size_t)(end - digits) > suffix_length && take_text(&suffix, style->suffix) &&
            read_digits(text_between(digits, end - suffix_length), style->base, value))
            return end;
    }
    return NULL;
}

static const char *read_any_number(const AsmLexer *lexer, const char *at, uint64_t *value) {
    enum { SAFE_DIGITS = 19 };
    const char *end = at;
    for (*value = 0; is_digit(*end); end++)
        *value = *value * 10 + (uint64_t)(*end - '0');
    bool has_leading_zero = *at == '0' && end - at > 1;
    if (end > at && end - at <= SAFE_DIGITS && !has_leading_zero && !is_name_char(*end))
        return end;
    const char *styled_end = read_styled_number(lexer, at, value);
    if (styled_end || end == at)
        return styled_end;
    while (is_name_char(*end))
        end++;
    if (!read_digits(text_between(at, end), 10, value))
        return NULL;
    EACH (style, lexer->dialect->number_styles)
        if (has_leading_zero && strcmp(style->prefix, "0") == 0)
            return NULL;
    return has_leading_zero && *value && lexer->dialect->refuses_leading_zeros ? NULL : end;
}

static const char *lex_number(const AsmLexer *lexer, const char *at, AsmToken *token) {
    const char *end = read_any_number(lexer, at, &token->number);
    if (!end)
        return NULL;
    token->kind = ASM_NUMBER;
    EACH (literal, lexer->literal_numbers)
        if (literal->number == token->number)
            token->keyword = literal->keyword;
    return end;
}

static inline const char *lex_word(const AsmLexer *lexer, const char *at, AsmToken *token) {
    const char *end = at;
    uint32_t hash = HASH_START;
    do
        hash = hash_step(hash, *end++);
    while (class_of(lexer, *end) & CLASS_WORD);
    token->kind = ASM_WORD;
    token->word = words_intern(lexer->words, text_between(at, end), hash);
    token->keyword = token->word->keyword;
    return end;
}

// A lone apostrophe is a mark, as in `af'`.
static const char *lex_quoted(const AsmLexer *lexer, const TextCursor *cursor, const char *at,
                              AsmToken *token) {
    const char *end = at + 1;
    while (end < cursor->end && *end != *at && *end != '\n')
        end += 1 + (*end == '\\' && !lexer->dialect->has_no_escapes && end + 1 < cursor->end &&
                    end[1] != '\n');
    bool is_closed = end < cursor->end && *end == *at;
    bool ends_word = at > cursor->start && is_name_char(at[-1]);
    if (*at == '\'' && (!is_closed || (ends_word && end - at > 2)))
        return NULL;
    token->kind = !is_closed ? ASM_UNCLOSED : *at == '"' ? ASM_STRING : ASM_CHARACTER;
    token->start = at;
    return end + is_closed;
}

// Whether the mark at `at` starts a number, and is not the operator in `a%10`.
static bool may_be_prefix(const TextCursor *cursor, const char *at) {
    return *at != '%' || at == cursor->start || !(is_name_char(at[-1]) || at[-1] == ')');
}

static const char *lex_other(const AsmLexer *lexer, const TextCursor *cursor, const char *at,
                             AsmToken *token) {
    const char *end = NULL;
    if (is_digit(*at) || (class_of(lexer, *at) & CLASS_PREFIX && may_be_prefix(cursor, at)))
        end = lex_number(lexer, at, token);
    else if ((*at == '"' || *at == '\'') && !cursor->is_syntax)
        end = lex_quoted(lexer, cursor, at, token);
    if (end)
        return end;
    bool starts_word = (*at == '.' || *at == lexer->dialect->local_mark) && is_name_char(at[1]);
    if (is_digit(*at) || starts_word || is_name_start(*at))
        return lex_word(lexer, at, token);
    size_t length = (unsigned char)*at < 0x80 ? 1 : character_length(at);
    token->kind = ASM_MARK;
    token->mark = *at;
    token->start = at;
    token->keyword = length == 1 ? lexer->marks[(unsigned char)*at]
                                 : words_find_keyword(lexer->words, (Text){at, length});
    return at + length;
}

typedef enum { BREAK_NONE, BREAK_BLANK, BREAK_END, BREAK_UNCLOSED } Break;

static Break skip_break(const AsmLexer *lexer, const TextCursor *cursor, const char **at) {
    const Dialect *dialect = lexer->dialect;
    const char *after = *at;
    if (take_text(&after, dialect->block_comment_open)) {
        const char *close = dialect->block_comment_close;
        const char *end = memmem(after, (size_t)(cursor->end - after), close, strlen(close));
        *at = end ? end + strlen(close) : *at;
        return end ? BREAK_BLANK : BREAK_UNCLOSED;
    }
    EACH (mark, dialect->comment_marks)
        if (take_text(&after, *mark)) {
            const char *end = memchr(*at, '\n', (size_t)(cursor->end - *at));
            *at = end ? end + 1 : cursor->end;
            return BREAK_END;
        }
    return take_text(at, dialect->separator) ? BREAK_END : BREAK_NONE;
}

void lex_statement(const AsmLexer *lexer, TextCursor *cursor, AsmTokens *tokens) {
    const char *at = cursor->at, *last_end = at;
    for (;;) {
        while (class_of(lexer, *at) & CLASS_BLANK)
            at++;
        if (at >= cursor->end || *at == '\n') {
            at = MIN(at + 1, cursor->end);
            break;
        }
        uint8_t kind = class_of(lexer, *at);
        Break found =
            kind & CLASS_BREAK && !cursor->is_syntax ? skip_break(lexer, cursor, &at) : BREAK_NONE;
        if (found == BREAK_END)
            break;
        size_t blank = found == BREAK_NONE && (unsigned char)*at >= 0x80 ? blank_length(at) : 0;
        at += blank;
        if (blank || found == BREAK_BLANK)
            continue;
        RESERVE(lexer->arena, *tokens, 1);
        AsmToken *token = &tokens->items[tokens->count++];
        *token = (AsmToken){ASM_UNCLOSED, .follows_blank = at != last_end, .start = at};
        last_end = found == BREAK_UNCLOSED ? cursor->end
                   : kind & CLASS_WORD_START && !(kind & CLASS_PREFIX)
                       ? lex_word(lexer, at, token)
                       : lex_other(lexer, cursor, at, token);
        token->span =
            (Span){cursor->offset + (uint32_t)(at - cursor->start), (uint32_t)(last_end - at)};
        at = last_end;
    }
    cursor->at = at;
    Span end = {cursor->offset + (uint32_t)(last_end - cursor->start), 0};
    PUSH(lexer->arena, *tokens, (AsmToken){ASM_END, .follows_blank = true, .span = end});
}

void lex_syntax(const AsmLexer *lexer, Text text, Span span, AsmTokens *tokens) {
    TextCursor cursor = cursor_over(text, 0);
    cursor.is_syntax = true;
    size_t first = tokens->count;
    while (cursor.at < cursor.end) {
        lex_statement(lexer, &cursor, tokens);
        tokens->count--;
    }
    for (size_t i = first; span.offset && i < tokens->count; i++)
        tokens->items[i].span = span;
}

Keyword *lexer_keyword(AsmLexer *lexer, const AsmToken *token) {
    if (token->keyword)
        return (Keyword *)token->keyword;
    Keyword *keyword;
    if (token->kind == ASM_WORD) {
        token->word->keyword = keyword = words_keyword(lexer->words, word_text(token->word));
    } else if (token->kind == ASM_NUMBER) {
        keyword = words_keyword(lexer->words, text_of(wide_decimal(lexer->arena, token->number)));
        PUSH(lexer->arena, lexer->literal_numbers,
             (AsmToken){ASM_NUMBER, .keyword = keyword, .number = token->number});
    } else {
        Text mark = {token->start, character_length(token->start)};
        keyword = words_keyword(lexer->words, mark);
        if (mark.length == 1)
            lexer->marks[(unsigned char)token->mark] = keyword;
    }
    return keyword;
}

void token_write(Writer *out, const AsmToken *token) {
    if (token->kind == ASM_WORD)
        write_text(out, word_text(token->word));
    else if (token->kind == ASM_NUMBER)
        write_unsigned(out, token->number);
    else if (token->kind == ASM_MARK)
        write_text(out, (Text){token->start, character_length(token->start)});
    else if (token->kind == ASM_STRING || token->kind == ASM_CHARACTER)
        write_text(out, (Text){token->start, token->span.length});
}
