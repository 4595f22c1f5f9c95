#include "asm/lexer.h"

enum {
    CLASS_WORD = 1,
    CLASS_WORD_START = 2,
    CLASS_BLANK = 4,
    CLASS_BREAK = 8,     // may start a comment or a separator
    CLASS_PREFIX = 16,   // a mark that may start a number
    CLASS_MARK = 32,     // can be nothing else
    CLASS_RARE = 64,     // may end the statement, or be a blank of several bytes
    CLASS_COMMENT = 128, // starts one that ends with the line, whatever follows
};

static uint8_t class_of(const AsmLexer *lexer, char c) {
    return lexer->classes[(unsigned char)c];
}

bool lexer_is_word_char(const AsmLexer *lexer, char c) {
    return class_of(lexer, c) & CLASS_WORD;
}

bool lexer_is_number_mark(const AsmLexer *lexer, char c) {
    return (class_of(lexer, c) & (CLASS_PREFIX | CLASS_WORD)) == CLASS_PREFIX;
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
    EACH (mark, dialect->comment_marks)
        if (!(*mark)[1] && !(dialect->block_comment_open && *dialect->block_comment_open == **mark))
            add_class(lexer, *mark, CLASS_COMMENT);
    EACH (style, dialect->number_styles)
        if (!is_digit(*style->prefix))
            add_class(lexer, style->prefix, CLASS_PREFIX);
    for (size_t i = dialect->number_styles.count; i--;) { // the first for each mark counts
        const NumberStyle *style = &dialect->number_styles.items[i];
        if (*style->prefix && !is_digit(*style->prefix))
            lexer->mark_bases[(unsigned char)*style->prefix] =
                style->prefix[1] || *style->suffix ? 0 : (uint8_t)style->base;
    }
    if (!class_of(lexer, '$') && dialect->here_mark != '$')
        add_class(lexer, "$", CLASS_WORD);
    for (int c = 0; c < 256; c++) {
        uint8_t *kind = &lexer->classes[c];
        if (*kind & CLASS_PREFIX)
            *kind &= ~CLASS_WORD_START;
        if (*kind & CLASS_BREAK || c == '\n' || c >= 128)
            *kind |= CLASS_RARE;
        else if (!*kind && c != '"' && c != '\'' && c != dialect->local_mark)
            *kind = CLASS_MARK;
    }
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

// Reads no more digits than surely fit, which is all that most numbers have.
static inline const char *read_few_digits(const char *at, int base, uint64_t *value) {
    enum { SAFE_DIGITS = 16 };
    uint64_t sum = 0;
    const char *end = at;
    for (int digit; (digit = digit_value(*end)) < base && end - at < SAFE_DIGITS; end++)
        sum = sum * (uint64_t)base + (uint64_t)digit;
    *value = sum;
    return end;
}

// The end of the number at `at`, or NULL.
static const char *read_styled_number(const AsmLexer *lexer, const char *at, uint64_t *value) {
    EACH (style, lexer->dialect->number_styles) {
        const char *digits = at;
        if (!take_text(&digits, style->prefix) || (digits == at && !is_digit(*at)))
            continue;
        const char *end = read_few_digits(digits, style->base, value);
        if (end > digits && !is_name_char(*end) && !*style->suffix)
            return end;
        while (is_name_char(*end))
            end++;
        size_t letters = 0; // of the suffix, which may go on with marks, as in `h'FF'`
        while (is_name_char(style->suffix[letters]))
            letters++;
        const char *suffix = end - letters;
        if ((size_t)(end - digits) > letters && take_text(&suffix, style->suffix) &&
            read_digits(text_between(digits, end - letters), style->base, value))
            return suffix;
    }
    return NULL;
}

void lexer_claim_name(AsmLexer *lexer, const char *name) {
    if (lexer_is_number_mark(lexer, *name) && read_styled_number(lexer, name, &(uint64_t){0}) &&
        *name != *lexer->dialect->number_styles.items[0].prefix) // the disassembler writes that
        lexer->classes[(unsigned char)*name] &= ~CLASS_PREFIX;
}

static const char *read_any_number(const AsmLexer *lexer, const char *at, uint64_t *value) {
    int base = lexer->mark_bases[(unsigned char)*at];
    const char *end = base ? read_few_digits(at + 1, base, value) : at;
    if (end > at + 1 && !is_name_char(*end))
        return end;
    end = read_few_digits(at, 10, value);
    bool has_leading_zero = *at == '0' && end - at > 1;
    if (end > at && !has_leading_zero && !is_name_char(*end))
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

static ALWAYS_INLINE const char *lex_word(const AsmLexer *lexer, const char *at, AsmToken *token) {
    const char *end = at;
    uint64_t key = 0;
    do
        key = key_step(key, *end++);
    while (class_of(lexer, *end) & CLASS_WORD);
    Word *word = words_find_keyed(lexer->words, text_between(at, end), key);
    token->kind = ASM_WORD;
    token->mark = 0;
    token->word = word ? word : words_add(lexer->words, text_between(at, end), key);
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

static inline const char *lex_mark(const AsmLexer *lexer, const char *at, AsmToken *token) {
    token->kind = ASM_MARK;
    token->mark = *at;
    token->start = at;
    token->keyword = lexer->marks[(unsigned char)*at];
    return at + 1;
}

static const char *lex_other(const AsmLexer *lexer, const TextCursor *cursor, const char *at,
                             AsmToken *token) {
    const char *end = NULL;
    *token = (AsmToken){0};
    if (is_digit(*at) || (class_of(lexer, *at) & CLASS_PREFIX && may_be_prefix(cursor, at)))
        end = lex_number(lexer, at, token);
    else if ((*at == '"' || *at == '\'') && !cursor->is_syntax)
        end = lex_quoted(lexer, cursor, at, token);
    if (end)
        return end;
    bool starts_word = (*at == '.' || *at == lexer->dialect->local_mark) && is_name_char(at[1]);
    if (is_digit(*at) || starts_word || is_name_start(*at))
        return lex_word(lexer, at, token);
    lex_mark(lexer, at, token);
    size_t length = character_length(at);
    if (length > 1)
        token->keyword = words_find_keyword(lexer->words, (Text){at, length});
    return at + length;
}

typedef enum { BREAK_NONE, BREAK_BLANK, BREAK_END, BREAK_UNCLOSED } Break;

static const char *next_line(const TextCursor *cursor, const char *at) {
    const char *end = memchr(at, '\n', (size_t)(cursor->end - at));
    return end ? end + 1 : cursor->end;
}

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
            *at = next_line(cursor, *at);
            return BREAK_END;
        }
    return take_text(at, dialect->separator) ? BREAK_END : BREAK_NONE;
}

typedef struct {
    const char *at;
    Break found;
} Skipped;

// Steps over what is rare between tokens, up to one of them or past the statement's end.
static Skipped skip_rare(const AsmLexer *lexer, const TextCursor *cursor, const char *at) {
    for (;;) {
        if (at >= cursor->end || *at == '\n')
            return (Skipped){MIN(at + 1, cursor->end), BREAK_END};
        uint8_t kind = cursor->is_syntax ? 0 : class_of(lexer, *at);
        if (kind & CLASS_COMMENT)
            return (Skipped){next_line(cursor, at), BREAK_END};
        Break found = kind & CLASS_BREAK ? skip_break(lexer, cursor, &at) : BREAK_NONE;
        size_t blank = found == BREAK_NONE ? blank_length(at) : 0;
        if (!blank && found != BREAK_BLANK)
            return (Skipped){at, found};
        at += blank;
    }
}

// Gives the token's end, or NULL with the cursor past the statement if that has ended.
static ALWAYS_INLINE const char *lex_token(const AsmLexer *lexer, TextCursor *cursor,
                                           const char **start, AsmToken *token) {
    const char *at = *start;
    uint8_t kind;
    while ((kind = class_of(lexer, *at)) & CLASS_BLANK)
        at++;
    if (kind & CLASS_RARE || at >= cursor->end) {
        Skipped skipped = *at == '\n' && at < cursor->end ? (Skipped){at + 1, BREAK_END}
                                                          : skip_rare(lexer, cursor, at);
        if (skipped.found == BREAK_END) {
            cursor->at = skipped.at;
            return NULL;
        }
        kind = class_of(lexer, *(at = skipped.at));
        if (skipped.found == BREAK_UNCLOSED) {
            *token = (AsmToken){ASM_UNCLOSED, .start = *start = at};
            return cursor->end;
        }
    }
    *start = at;
    if (kind & CLASS_WORD_START)
        return lex_word(lexer, at, token);
    return kind & CLASS_MARK ? lex_mark(lexer, at, token) : lex_other(lexer, cursor, at, token);
}

void lex_statement(const AsmLexer *lexer, TextCursor *cursor, AsmTokens *tokens) {
    uintptr_t to_offset = cursor->offset - (uintptr_t)cursor->start;
    for (const char *last_end = cursor->at;;) {
        RESERVE(lexer->arena, *tokens, 1);
        AsmToken *token = &tokens->items[tokens->count++];
        const char *start = last_end, *end = lex_token(lexer, cursor, &start, token);
        if (!end) {
            *token = (AsmToken){ASM_END, .follows_blank = true,
                                .span = {(uint32_t)((uintptr_t)last_end + to_offset)}};
            return;
        }
        token->follows_blank = start != last_end;
        token->span = (Span){(uint32_t)((uintptr_t)start + to_offset), (uint32_t)(end - start)};
        last_end = end;
    }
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
