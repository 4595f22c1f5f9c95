// A description's `pair`: some listings spell out the second half of a pseudo-instruction
// on a line of its own, with the same operands. That line then adds nothing.
#include <strings.h>

#include "asm/assembler.h"

// What follows `stem` in the token, or NULL if it does not start so.
static const char *after_stem(const AsmToken *token, const char *stem) {
    size_t length = strlen(stem);
    bool has_stem = token->kind == ASM_WORD && strncasecmp(token->word->start, stem, length) == 0;
    return has_stem ? token->word->start + length : NULL;
}

static const char *operand_text(Assembler *as, const AsmToken *first) {
    as->name.buffer.count = 0;
    for (const AsmToken *token = first + 1; token->kind != ASM_END; token++) {
        token_write(&as->name, token);
        write_char(&as->name, ' ');
    }
    return writer_string(&as->name);
}

void open_pair(Assembler *as, const AsmToken *first) {
    EACH (pair, as->machine->pairs) {
        const char *suffix = after_stem(first, pair->from);
        if (!suffix)
            continue;
        as->pair = (OpenPair){text_join(as->arena, pair->to, suffix),
                              text_join(as->arena, operand_text(as, first), ""), current_spot(as)};
        as->name.buffer.count = 0;
    }
}

bool closes_pair(Assembler *as, const AsmToken *first) {
    OpenPair pair = as->pair;
    Spot here = current_spot(as);
    as->pair.mnemonic = NULL;
    const char *rest = after_stem(first, pair.mnemonic);
    bool is_second = rest && !*rest && memcmp(&here, &pair.spot, sizeof here) == 0 &&
                     strcmp(operand_text(as, first), pair.operands) == 0;
    as->name.buffer.count = 0;
    return is_second;
}
