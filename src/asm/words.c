#include "asm/words.h"

enum { FIRST_SLOTS = 1024, LONGEST_FOLDED = 256 };

static void make_slots(Words *words, size_t count) {
    words->slot_arena = arena_child(words->arena);
    words->slots = NEW_ARRAY(words->slot_arena, WordSlot, count);
    words->slot_mask = count - 1;
}

void words_open(Words *words, Arena *arena) {
    *words = (Words){arena};
    make_slots(words, FIRST_SLOTS);
}

static void place_slot(Words *words, WordSlot slot) {
    size_t i = slot.hash;
    while (words->slots[i & words->slot_mask].number)
        i++;
    words->slots[i & words->slot_mask] = slot;
}

static void enlarge(Words *words) {
    Arena *old_arena = words->slot_arena;
    const WordSlot *old = words->slots;
    size_t count = words->slot_mask + 1;
    make_slots(words, 2 * count);
    for (size_t i = 0; i < count; i++)
        if (old[i].number)
            place_slot(words, old[i]);
    arena_free(old_arena);
}

static uint64_t key_of(Text text) {
    uint64_t key = 0;
    for (size_t i = 0; i < text.length; i++)
        key = key_step(key, text.start[i]);
    return key;
}

Word *word_new(Arena *arena, Text text) {
    Word *word = arena_alloc(arena, sizeof(Word) + text.length + 1);
    word->length = (uint32_t)text.length;
    memcpy(word->start, text.start, text.length);
    return word;
}

Word *words_add(Words *words, Text text, uint64_t key) {
    if (words->all.count > words->slot_mask / 4 * 3)
        enlarge(words);
    Word *word = word_new(words->arena, text);
    word->low_hash = (uint32_t)key_hash(key);
    word->keyword = words_find_keyword(words, text);
    PUSH(words->arena, words->all, word);
    place_slot(words, (WordSlot){(uint32_t)(key_hash(key) >> 32), (uint32_t)words->all.count});
    return word;
}

Word *words_find(const Words *words, Text text) {
    return words_find_keyed(words, text, key_of(text));
}

Word *words_intern(Words *words, Text text) {
    Word *word = words_find(words, text);
    return word ? word : words_add(words, text, key_of(text));
}

const Keyword *words_find_keyword(const Words *words, Text text) {
    if (text.length > words->longest_keyword[(unsigned char)to_lower(*text.start)])
        return NULL;
    if (words->keywords_match_case || text.length > LONGEST_FOLDED)
        return map_get(&words->keywords, text);
    char folded[LONGEST_FOLDED];
    for (size_t i = 0; i < text.length; i++)
        folded[i] = to_lower(text.start[i]);
    return map_get(&words->keywords, (Text){folded, text.length});
}

Keyword *words_keyword(Words *words, Text text) {
    Keyword *keyword = (Keyword *)words_find_keyword(words, text);
    if (keyword)
        return keyword;
    keyword = CLONE(words->arena, Keyword, text_copy(words->arena, text));
    bool is_folded = !words->keywords_match_case && text.length <= LONGEST_FOLDED;
    map_put(words->arena, &words->keywords,
            text_of(is_folded ? text_lower(words->arena, text) : keyword->text), keyword);
    size_t *longest = &words->longest_keyword[(unsigned char)to_lower(*text.start)];
    *longest = MAX(*longest, text.length);
    return keyword;
}

void words_refresh(Words *words) {
    EACH (word, words->all)
        (*word)->keyword = words_find_keyword(words, word_text(*word));
}
