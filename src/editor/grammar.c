// The rules are made once, in the notation that Oniguruma and Vim's very magic patterns share.
#include "editor/grammar.h"

#include <stdlib.h>

#include "editor/rpc.h"
#include "editor/vocabulary.h"

// Where the two differ.
typedef struct {
    const char *any_case, *group, *word_start, *word_end;
    const char *byte; // a format
} Notation;

static const Notation oniguruma = {"(?i)", "(?:", "(?<![\\w.])", "(?![\\w.])", "\\x%02X"};
static const Notation vim = {"\\c", "%(", "%(\\w|\\.)@1<!", "%(\\w|\\.)@!", "%%x%02X"};

typedef struct {
    const char *scope, *vim_group;
    const char *pattern, *end; // a region has an end
} Rule;

// Of two that match at one place, the earlier wins.
typedef VEC(Rule) Rules;

typedef struct {
    Arena *arena;
    const Notation *notation;
    Rules rules;
} Maker;

// Marks go by their codes, so none can end a pattern or start a command.
static const char *literal(const Maker *m, const char *text) {
    Writer out = writer_in_memory(m->arena);
    for (; *text; text++)
        if (is_name_char(*text) || *text & 0x80)
            write_char(&out, *text);
        else if (is_name_char(text[1]) && m->notation == &vim) // it would take further digits
            write_format(&out, "%%(%%x%02X)", *text);
        else
            write_format(&out, m->notation->byte, *text);
    return writer_string(&out);
}

static void add_rule(Maker *m, const char *scope, const char *vim_group, const char *pattern) {
    PUSH(m->arena, m->rules, (Rule){scope, vim_group, pattern});
}

static void add_words(Maker *m, const char *scope, const char *vim_group, const Strings *patterns,
                      bool matches_case) {
    const Notation *n = m->notation;
    Writer out = writer_in_memory(m->arena);
    write_format(&out, "%s%s%s", matches_case ? "" : n->any_case, n->word_start, n->group);
    EACH (pattern, *patterns)
        write_format(&out, "%s%s", pattern == patterns->items ? "" : "|", *pattern);
    write_format(&out, ")%s", n->word_end);
    if (patterns->count)
        add_rule(m, scope, vim_group, writer_string(&out));
}

static void add_comments_and_strings(Maker *m, const Dialect *dialect) {
    if (dialect->block_comment_open)
        PUSH(m->arena, m->rules,
             (Rule){"comment.block", "Comment", literal(m, dialect->block_comment_open),
                    literal(m, dialect->block_comment_close)});
    EACH (mark, dialect->comment_marks)
        add_rule(m, "comment.line", "Comment", text_join(m->arena, literal(m, *mark), ".*"));
    add_rule(m, "string.quoted.double", "String",
             dialect->has_no_escapes ? "\"[^\"]*\"" : "\"([^\"\\\\]|\\\\.)*\"");
    add_rule(m, "string.quoted.single", "Character", "'\\\\?.'");
}

static void add_numbers(Maker *m, const Dialect *dialect) {
    Strings patterns = {0};
    EACH (style, dialect->number_styles)
        PUSH(m->arena, patterns,
             arena_printf(m->arena, "%s[0-9a-f_]+%s",
                          *style->prefix ? literal(m, style->prefix) : "[0-9]",
                          literal(m, style->suffix)));
    PUSH(m->arena, patterns, "[0-9]\\w*");
    add_words(m, "constant.numeric", "Number", &patterns, false);
}

static Rules rules_for(Arena *arena, const Machine *machine, const Dialect *dialect,
                       const Notation *notation) {
    Maker m = {arena, notation};
    Vocabulary words = vocabulary_of(arena, machine, dialect);
    Strings mnemonics = {0}, operands = {0}, directives = {0};
    EACH (word, words.mnemonics)
        PUSH(arena, mnemonics, literal(&m, word->text));
    EACH (word, words.operands)
        PUSH(arena, operands, literal(&m, word->text));
    EACH (alias, dialect->directives)
        PUSH(arena, directives, literal(&m, alias->name));
    PUSH(arena, directives, "\\.[a-z]\\w*");
    add_comments_and_strings(&m, dialect);
    add_rule(&m, "entity.name.function", "Function", "^\\s*[.@]?\\w+:");
    add_words(&m, "keyword.other.mnemonic", "Statement", &mnemonics, dialect->mnemonics_match_case);
    add_words(&m, "variable.language", "Identifier", &operands, dialect->registers_match_case);
    add_words(&m, "keyword.control.directive", "PreProc", &directives, false);
    add_numbers(&m, dialect);
    return m.rules;
}

static const char *plain_name(Arena *arena, const Machine *machine) {
    char *name = text_copy(arena, text_of(machine->name));
    for (char *at = name; *at; at++)
        *at = is_name_char(*at) ? *at : '_';
    return name;
}

void write_textmate_grammar(Arena *scratch, const Machine *machine, const Dialect *dialect,
                            Writer *out) {
    Rules rules = rules_for(scratch, machine, dialect, &oniguruma);
    json_t *patterns = json_array(), *endings = json_array();
    EACH (rule, rules)
        json_array_append_new(
            patterns, json_pack("{s:s,s:o,s:o*}", "name", rule->scope,
                                rule->end ? "begin" : "match", rpc_string(text_of(rule->pattern)),
                                "end", rule->end ? rpc_string(text_of(rule->end)) : NULL));
    EACH (ending, dialect->endings)
        json_array_append_new(endings, rpc_string(text_of(*ending + (**ending == '.'))));
    const char *name = plain_name(scratch, machine);
    json_t *grammar = json_pack("{s:s+,s:s+,s:o,s:o}", "name", name, " assembly", "scopeName",
                                "source.asm.", name, "fileTypes", endings, "patterns", patterns);
    char *text = json_dumps(grammar, JSON_INDENT(2));
    write_format(out, "%s\n", text);
    free(text);
    json_decref(grammar);
}

// In Vim the later rule wins.
void write_vim_syntax(Arena *scratch, const Machine *machine, const Dialect *dialect, Writer *out) {
    Rules rules = rules_for(scratch, machine, dialect, &vim);
    const char *name = plain_name(scratch, machine);
    write_format(out, "\" Assembly for %s, written by `corewright highlight`.\nsyntax clear\n",
                 name);
    for (size_t i = rules.count; i--;) {
        const Rule *rule = &rules.items[i];
        const char *group = arena_printf(scratch, "asm_%s_%s", name, rule->vim_group);
        if (rule->end)
            write_format(out, "syntax region %s start=/\\v%s/ end=/\\v%s/\n", group, rule->pattern,
                         rule->end);
        else
            write_format(out, "syntax match %s /\\v%s/\n", group, rule->pattern);
        write_format(out, "highlight default link %s %s\n", group, rule->vim_group);
    }
    write_format(out, "let b:current_syntax = \"%s\"\n", name);
}
