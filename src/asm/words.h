// Interned words. One look-up tells all that a word can be: part of an instruction,
// a directive, a macro or a symbol.
#pragma once

#include "base/binary.h"
#include "isa/dialect.h"

typedef struct AliasedDirective AliasedDirective;
typedef struct Directive Directive;
typedef struct Macro Macro;
typedef struct NameSet NameSet;
typedef struct Symbol Symbol;
typedef struct SyntaxNode SyntaxNode;
typedef struct Keyword Keyword;

// A keyword's place in a set of names.
typedef struct {
    const NameSet *set;
    const Wide *values;        // of the set's operands
    VEC(const Keyword *) rest; // the further tokens of a name that has several
} Membership;

// A word or mark that the machine or its dialect gives a meaning.
struct Keyword {
    const char *text;
    SyntaxNode *instructions; // that start with it
    VEC(Membership) memberships;
    const Directive *directive;
    const AliasedDirective *alias;
    const PrefixOperator *prefix_operator;
    VEC(OperatorRank) binary_operators; // that start with this mark, the longest first
};

typedef struct {
    const char *start;
    uint32_t length;
    bool is_private; // to one expansion of a macro, and in no table
    const Keyword *keyword;
    Symbol *symbol;
    const Macro *macro;
} Word;

static inline Text word_text(const Word *word) {
    return (Text){word->start, word->length};
}

typedef struct {
    uint32_t hash, number; // from 1; 0: the slot is free
} WordSlot;

typedef struct {
    Arena *arena;
    VEC(Word *) all;
    WordSlot *slots;
    size_t slot_mask;
    Map keywords;
    size_t longest_keyword;
    bool keywords_match_case;
} Words;

void words_open(Words *words, Arena *arena);
Word *words_add(Words *words, Text text, uint32_t hash);

// NULL if it has not been seen.
static inline Word *words_find(const Words *words, Text text, uint32_t hash) {
    for (size_t i = hash;; i++) {
        WordSlot slot = words->slots[i & words->slot_mask];
        if (!slot.number)
            return NULL;
        Word *word = slot.hash == hash ? words->all.items[slot.number - 1] : NULL;
        if (word && text_equal(word_text(word), text))
            return word;
    }
}

// Copies the text if it is new.
static inline Word *words_intern(Words *words, Text text, uint32_t hash) {
    Word *word = words_find(words, text, hash);
    return word ? word : words_add(words, text, hash);
}

// Keywords are made before the words that are to know of them, or else those are refreshed.
Keyword *words_keyword(Words *words, Text text);
const Keyword *words_find_keyword(const Words *words, Text text);
void words_refresh(Words *words);
