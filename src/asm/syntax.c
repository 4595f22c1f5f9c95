#include "asm/syntax.h"

#include "isa/hosting.h"
#include "isa/instruction.h"

enum { MAX_WORD_NAMES = 4096 };

typedef struct {
    Arena *arena;
    Syntax *syntax;
    AsmTokens tokens;
    Writer text;
} Builder;

static const AsmTokens *lex_literal(Builder *b, Text text) {
    b->tokens.count = 0;
    lex_syntax(&b->syntax->lexer,
               text.start[text.length] ? text_of(text_copy(b->arena, text)) : text, (Span){0},
               &b->tokens);
    return &b->tokens;
}

static bool is_left_out(const Builder *b, const AsmToken *token) {
    return token->mark == ',' && b->syntax->lexer.dialect->commas_optional;
}

static SyntaxNode *follow_literal(Builder *b, SyntaxNode *node, Keyword *literal) {
    if (node == &b->syntax->root) {
        if (!literal->instructions)
            literal->instructions = NEW(b->arena, SyntaxNode);
        return literal->instructions;
    }
    EACH (edge, node->literals)
        if (edge->literal == literal)
            return edge->next;
    node->has_operator_literal |= literal->binary_operators.count > 0;
    PUSH(b->arena, node->literals, (LiteralEdge){literal, NEW(b->arena, SyntaxNode)});
    return LAST(node->literals).next;
}

static SyntaxNode *follow_text(Builder *b, SyntaxNode *node, Text text) {
    lex_literal(b, text);
    EACH (token, b->tokens)
        if (!is_left_out(b, token))
            node = follow_literal(b, node, lexer_keyword(&b->syntax->lexer, token));
    return node;
}

static void add_member(Builder *b, NameSet *set, const char *name, const Wide *values) {
    AsmLexer *lexer = &b->syntax->lexer;
    const AsmTokens *tokens = lex_literal(b, text_of(name));
    if (!tokens->count)
        return;
    Membership member = {set,
                         arena_copy(b->arena, values, (size_t)set->word.count * sizeof *values)};
    if (set->type && tokens->count == 1 && tokens->items->kind == ASM_WORD &&
        lexer->dialect->registers_match_case)
        member.exact = tokens->items->word->start;
    for (size_t i = 1; i < tokens->count; i++)
        PUSH(b->arena, member.rest, lexer_keyword(lexer, &tokens->items[i]));
    Keyword *first = lexer_keyword(lexer, tokens->items);
    PUSH(b->arena, first->memberships, member);
    PUSH(b->arena, set->names, name);
}

// How many ways there are to write an operand inside a word; 0 if too many.
static size_t count_names(const OperandType *type) {
    if (type->kind != OPERAND_NUMBER)
        return type->kind == OPERAND_NAME ? type->names.count : 0;
    bool is_few = type->value_min >= 0 && type->value_max - type->value_min < 256;
    return is_few && !type->anchor ? (size_t)(type->value_max - type->value_min) + 1 : 0;
}

static void add_members(Builder *b, NameSet *set, const WordPattern *word, int index,
                        const char *so_far, Wide *values) {
    Text literal = word->literals[index];
    if (literal.length)
        so_far = arena_printf(b->arena, "%s%.*s", so_far, TEXT_ARGS(literal));
    if (index == word->count) {
        add_member(b, set, so_far, values);
        return;
    }
    const OperandType *type = word->types[index];
    bool is_number = type->kind == OPERAND_NUMBER;
    for (size_t i = 0; i < (is_number ? count_names(type) : type->names.count); i++) {
        values[index] = is_number ? type->value_min + i : type->names.items[i].code;
        const char *name =
            is_number ? wide_decimal(b->arena, values[index]) : type->names.items[i].text;
        add_members(b, set, word, index + 1, *so_far ? text_join(b->arena, so_far, name) : name,
                    values);
    }
}

static NameSet *name_set(Builder *b, const WordPattern *word) {
    Writer key = writer_in_memory(b->arena);
    for (int i = 0; i <= word->count; i++) {
        write_text(&key, word->literals[i]);
        write_text(&key,
                   (Text){(const char *)&word->types[i], i < word->count ? sizeof(void *) : 0});
    }
    Text key_text = {key.buffer.items, key.buffer.count};
    NameSet *set = map_get(&b->syntax->name_sets, key_text);
    if (set)
        return set;
    set =
        CLONE(b->arena, NameSet, key_text.length == sizeof(void *) ? word->types[0] : NULL, *word);
    map_put(b->arena, &b->syntax->name_sets, key_text, set);
    add_members(b, set, word, 0, "", (Wide[MAX_FIELDS]){0});
    lex_literal(b,
                text_of(set->type && set->type->kind == OPERAND_SET ? set->type->separator : ""));
    EACH (token, b->tokens)
        if (!is_left_out(b, token))
            PUSH(b->arena, set->separator, lexer_keyword(&b->syntax->lexer, token));
    return set;
}

static SyntaxNode *follow_names(Builder *b, SyntaxNode *node, const WordPattern *word) {
    NameSet *set = name_set(b, word);
    EACH (edge, node->names)
        if (edge->set == set)
            return edge->next;
    PUSH(b->arena, node->names, (NameEdge){set, NEW(b->arena, SyntaxNode)});
    if (node == &b->syntax->root)
        set->instructions = LAST(node->names).next;
    return LAST(node->names).next;
}

// Moves the word characters at the end of `*text`, or at its start, to the result.
static Text take_word_end(const Builder *b, Text *text) {
    size_t length = text->length;
    while (text->length && lexer_is_word_char(&b->syntax->lexer, text->start[text->length - 1]))
        text->length--;
    while (text->length < length && text->start[text->length] == '$') // which starts no word
        text->length++;
    return (Text){text->start + text->length, length - text->length};
}

static Text take_word_start(const Builder *b, Text *text) {
    const char *start = text->start;
    for (; text->length && lexer_is_word_char(&b->syntax->lexer, *text->start); text->length--)
        text->start++;
    return text_between(start, text->start);
}

// Gathers the operand at `*index` and those that touch it. False if it is an expression.
static bool gather_word(const Builder *b, const Form *form, const Spelling *parts, Text *literals,
                        size_t *index, WordPattern *word) {
    size_t i = *index, names = 1;
    *word = (WordPattern){.types = {form->fields.items[parts->items[i].field].type}, .count = 1};
    const OperandType *type = word->types[0];
    Text before = literals[i];
    Text prefix = take_word_end(b, &before);
    if (!count_names(type) || (type->kind == OPERAND_NUMBER && !prefix.length))
        return type->kind == OPERAND_SET;
    literals[i] = before;
    word->literals[0] = prefix;
    for (;; word->types[word->count++] = type, *index = i) {
        names *= count_names(type);
        word->literals[word->count] = take_word_start(b, &literals[++i]);
        if (literals[i].length || parts->items[i].field < 0)
            return true;
        type = form->fields.items[parts->items[i].field].type;
        if (!count_names(type) || names * count_names(type) > MAX_WORD_NAMES)
            return true;
    }
}

static void add_spelling(Builder *b, const Form *form, size_t number) {
    const Spelling *parts = &form->spellings.items[number];
    Ending ending = {form, number};
    Text literals[MAX_FIELDS + 1];
    for (size_t i = 0; i < parts->count; i++) {
        b->text.buffer.count = 0;
        dialect_write_literal(&b->text, b->syntax->lexer.dialect, parts->items[i].text, i == 0);
        const char *written = writer_string(&b->text), *plain = parts->items[i].text;
        literals[i] =
            text_of(strcmp(written, plain) == 0 ? plain : text_copy(b->arena, text_of(written)));
        if (parts->items[i].field >= 0)
            ending.operand_of_field[parts->items[i].field] = (uint8_t)i;
    }
    SyntaxNode *node = &b->syntax->root;
    for (size_t i = 0; i + 1 < parts->count; i++) {
        WordPattern word;
        size_t first = i;
        bool is_named = gather_word(b, form, parts, literals, &i, &word);
        node = follow_text(b, node, literals[first]);
        if (!is_named && !node->after_expression)
            node->after_expression = NEW(b->arena, SyntaxNode);
        node = is_named ? follow_names(b, node, &word) : node->after_expression;
    }
    node = follow_text(b, node, literals[parts->count - 1]);
    if (!node->endings.count || LAST(node->endings).form != form)
        PUSH(b->arena, node->endings, ending);
}

// Registers called `$a0` or `%1` take that mark away from numbers.
static void claim_marks(Builder *b, const Form *form) {
    AsmLexer *lexer = &b->syntax->lexer;
    EACH (spelling, form->spellings)
        for (const SpellingPart *part = spelling->items; part->field >= 0; part++) {
            const OperandType *type = form->fields.items[part->field].type;
            if (!type->names.count)
                continue;
            const char *mark = part->text + strlen(part->text) - (*part->text != 0);
            if (!lexer_is_number_mark(lexer, *mark))
                mark = "";
            if (*mark || lexer_is_number_mark(lexer, *type->names.items[0].text))
                EACH (name, type->names)
                    lexer_claim_name(lexer, text_join(b->arena, mark, name->text));
        }
}

static void add_operators(Builder *b, const Dialect *dialect) {
    AsmLexer *lexer = &b->syntax->lexer;
    for (int tokens = 2; tokens > 0; tokens--)
        EACH (rank, dialect->precedence) {
            Text first = {rank->spelling, rank->second_mark ? 1 : strlen(rank->spelling)};
            if (tokens == (rank->second_mark ? 2 : 1) && lex_literal(b, first)->count)
                PUSH(b->arena, lexer_keyword(lexer, b->tokens.items)->binary_operators, *rank);
        }
    // An operator such as `%hi` is found by its last token.
    EACH (prefix, dialect->operators)
        if (lex_literal(b, text_of(prefix->name))->count)
            lexer_keyword(lexer, &LAST(b->tokens))->prefix_operator = prefix;
}

Syntax *syntax_build(Arena *arena, const Machine *machine, const Dialect *dialect, Words *words) {
    Builder b = {arena, NEW(arena, Syntax), .text = writer_in_memory(arena)};
    words->keywords = (Map){0};
    words->keywords_match_case = dialect->mnemonics_match_case;
    words_refresh(words);
    lexer_open(&b.syntax->lexer, arena, dialect, words);
    EACH (form, machine->forms)
        claim_marks(&b, *form);
    add_operators(&b, dialect);
    const Forms *lists[] = {&machine->forms, &machine->pseudos,
                            machine->hosting ? &machine->hosting->machine->forms : &(Forms){0}};
    for (size_t list = 0; list < COUNT(lists); list++)
        EACH (form, *lists[list])
            for (size_t i = 0; i < (*form)->spellings.count; i++)
                add_spelling(&b, *form, i);
    return b.syntax;
}
