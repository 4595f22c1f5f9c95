// Strings and characters, and the map that gives them a machine's own codes.
#include "asm/assembler.h"

static bool starts_escape(const Assembler *as, const char *at) {
    return *at == '\\' && !as->dialect->has_no_escapes;
}

static const char *append_mapped(Assembler *as, const char *at, Codes *codes) {
    uint32_t character = character_code(at);
    for (size_t i = as->character_map.count; i--;) {
        CharacterRange range = as->character_map.items[i];
        if (character >= range.first && character <= range.last) {
            PUSH(as->arena, *codes, range.value + (character - range.first));
            return NULL;
        }
    }
    return arena_printf(as->arena, "%s is not in the character map; add it with `.charmap`",
                        describe_character(as->arena, at));
}

const char *append_codes(Assembler *as, const AsmToken *string, bool is_mapped, Codes *codes) {
    const char *at = string->start + 1, *end = string->start + string->span.length - 1,
               *problem = NULL;
    is_mapped &= as->character_map.count > 0;
    while (at < end && !problem) {
        bool is_plain = !starts_escape(as, at);
        if (is_plain && is_mapped) {
            problem = append_mapped(as, at, codes);
            at += character_length(at);
        } else if (is_plain) {
            PUSH(as->arena, *codes, (unsigned char)*at++);
        } else {
            bool is_number = at[1] == 'x' || is_digit(at[1]);
            int byte = read_escape(&at);
            if (byte < 0)
                problem = "this has an unknown escape; write `\\\\` for a backslash";
            else if (is_mapped && !is_number)
                problem = append_mapped(as, (char[]){(char)byte, 0}, codes);
            else
                PUSH(as->arena, *codes, (uint64_t)byte);
        }
    }
    return problem;
}

const char *take_string(Assembler *as, const char *what) {
    if (as->at->kind != ASM_STRING) {
        asm_expected(as, as->at, arena_printf(as->arena, "%s in double quotes", what));
        return "";
    }
    Codes codes = {0};
    const char *problem = append_codes(as, as->at, false, &codes);
    if (problem)
        asm_error(as, as->at->span, "%s", problem);
    as->at++;
    char *text = arena_alloc(as->arena, codes.count + 1);
    for (size_t i = 0; i < codes.count; i++)
        text[i] = (char)codes.items[i];
    return text;
}

static uint32_t take_character(Assembler *as) {
    enum { LAST_CHARACTER = 0x10FFFF };
    if (as->at->kind != ASM_CHARACTER)
        return (uint32_t)take_known(as, "a character", 0, LAST_CHARACTER);
    const AsmToken *token = as->at++;
    const char *at = token->start + 1;
    int code = starts_escape(as, at) ? read_escape(&at) : (int)character_code(at);
    at += at == token->start + 1 ? character_length(at) : 0;
    if (code < 0 || at != token->start + token->span.length - 1)
        asm_error(as, token->span, "a value in quotes is one character");
    return (uint32_t)code;
}

static void add_range(Assembler *as, uint32_t first, uint32_t last, uint64_t value) {
    enum { MAX_RANGES = 4096 };
    if (as->character_map.count == MAX_RANGES)
        asm_error(as, as->at->span, "a character map has at most %d entries", MAX_RANGES);
    if (!as->has_failed)
        PUSH(as->arena, as->character_map, (CharacterRange){first, last, value});
}

// Each character takes the next value that is listed, or else one more than the last.
static void map_string(Assembler *as) {
    const char *text = take_string(as, "characters");
    uint64_t value = 0;
    for (const char *at = text; *at && !as->has_failed; at += character_length(at), value++) {
        if (at == text ? asm_expect_mark(as, ',') : take_mark(as, ','))
            value = (uint64_t)take_known(as, "a character's code", 0, UINT64_MAX);
        add_range(as, character_code(at), character_code(at), value);
    }
}

void run_charmap(Assembler *as, int keeps_others) {
    if (as->at->kind == ASM_END) {
        as->character_map.count = 0;
        return;
    }
    if (keeps_others && !as->character_map.count)
        add_range(as, 0, UINT8_MAX, 0);
    if (as->at->kind == ASM_STRING) {
        map_string(as);
        return;
    }
    uint32_t first = take_character(as), last = first;
    asm_expect_mark(as, ',');
    const AsmToken *second = as->at;
    while (second->kind != ASM_END && !is_mark(second, ','))
        second++;
    if (second->kind != ASM_END) {
        last = take_character(as);
        asm_expect_mark(as, ',');
    }
    add_range(as, first, last, (uint64_t)take_known(as, "a character's code", 0, UINT64_MAX));
}
