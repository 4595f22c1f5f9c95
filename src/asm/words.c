#include "asm/words.h"

enum { FIRST_SLOTS = 512, LONGEST_FOLDED = 256 };

void words_open(Words *words, Arena *arena) {
    *words = (Words){arena, .slots = NEW_ARRAY(arena, WordSlot, FIRST_SLOTS),
                     .slot_mask = FIRST_SLOTS - 1};
}

static void place_slot(Words *words, WordSlot slot) {
    size_t i = slot.hash;
    while (words->slots[i & words->slot_mask].number)
        i++;
    words->slots[i & words->slot_mask] = slot;
}

static void enlarge(Words *words) {
    const WordSlot *old = words->slots;
    size_t count = words->slot_mask + 1;
    words->slots = NEW_ARRAY(words->arena, WordSlot, 2 * count);
    words->slot_mask = 2 * count - 1;
    for (size_t i = 0; i < count; i++)
        if (old[i].number)
            place_slot(words, old[i]);
}

Word *words_add(Words *words, Text text, uint32_t hash) {
    if (words->all.count > words->slot_mask / 2)
        enlarge(words);
    Word *word = CLONE(words->arena, Word, text_copy(words->arena, text), (uint32_t)text.length,
                       .keyword = words_find_keyword(words, text));
    PUSH(words->arena, words->all, word);
    place_slot(words, (WordSlot){hash, (uint32_t)words->all.count});
    return word;
}

const Keyword *words_find_keyword(const Words *words, Text text) {
    if (text.length > words->longest_keyword)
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
    words->longest_keyword = MAX(words->longest_keyword, text.length);
    return keyword;
}

void words_refresh(Words *words) {
    EACH (word, words->all)
        (*word)->keyword = words_find_keyword(words, word_text(*word));
}
