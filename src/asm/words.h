// Interned words. One look-up tells what a word can be: part of an instruction,
// a directive, a macro or a symbol.
#pragma once

#include "base/binary.h"
#include "isa/dialect.h"

typedef struct AliasedDirective AliasedDirective;
typedef struct Directive Directive;
typedef struct NameSet NameSet;
typedef struct Symbol Symbol;
typedef struct SyntaxNode SyntaxNode;
typedef struct Keyword Keyword;

// A keyword's place in a set of names.
typedef struct {
    const NameSet *set;
    const Wide *values;        // of the set's operands
    VEC(const Keyword *) rest; // the further tokens of a name that has several
    const char *exact;         // if not NULL, the name in any other case is not meant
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
    const Keyword *keyword;
    Symbol *symbol;
    uint32_t low_hash; // its slot has the high half
    uint32_t length : 30;
    bool is_macro : 1;
    bool is_private : 1; // to one expansion of a macro, and in no table
    char start[];        // with a zero after it
} Word;

// A key is made in steps, so that a lexer can make it as it reads. That of a short word is the
// word itself, and no two keys have one hash, so most look-ups compare no text.
enum { EXACT_KEY_LENGTH = 9 };

static inline uint64_t key_step(uint64_t key, char c) {
    return (key << 7 | key >> 57) ^ (unsigned char)c;
}

static inline uint64_t key_hash(uint64_t key) {
    return (key ^ key >> 31) * 0x9E3779B97F4A7C15U;
}

static inline Text word_text(const Word *word) {
    return (Text){word->start, word->length};
}

typedef struct {
    uint32_t hash, number; // from 1; 0: the slot is free
} WordSlot;

typedef struct {
    Arena *arena;
    VEC(Word *) all;
    Arena *slot_arena;
    WordSlot *slots;
    size_t slot_mask;
    Map keywords;
    size_t longest_keyword[256]; // by its first character, so that few labels need a search
    bool keywords_match_case;
} Words;

void words_open(Words *words, Arena *arena);
Word *word_new(Arena *arena, Text text);
Word *words_add(Words *words, Text text, uint64_t key);

// NULL if it has not been seen.
static inline Word *words_find_keyed(const Words *words, Text text, uint64_t key) {
    uint32_t hash = (uint32_t)(key_hash(key) >> 32), low_hash = (uint32_t)key_hash(key);
    for (size_t i = hash;; i++) {
        WordSlot slot = words->slots[i & words->slot_mask];
        if (!slot.number)
            return NULL;
        Word *word = slot.hash == hash ? words->all.items[slot.number - 1] : NULL;
        if (word && word->low_hash == low_hash && word->length == text.length &&
            (text.length <= EXACT_KEY_LENGTH || text_equal(word_text(word), text)))
            return word;
    }
}

Word *words_find(const Words *words, Text text);
Word *words_intern(Words *words, Text text);

// Keywords are made before the words that are to know of them, or else those are refreshed.
Keyword *words_keyword(Words *words, Text text);
const Keyword *words_find_keyword(const Words *words, Text text);
void words_refresh(Words *words);
