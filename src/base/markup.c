#include "base/markup.h"

// Overlong forms, surrogates, U+FFFE, U+FFFF and what lies past U+10FFFF are not.
static bool is_character(const unsigned char *at, size_t length) {
    switch (length == 1 ? 0 : *at) {
    case 0: return (*at >= ' ' && *at < 0x7F) || *at == '\n' || *at == '\t';
    case 0xE0: return at[1] >= 0xA0;
    case 0xED: return at[1] < 0xA0;
    case 0xEF: return at[1] != 0xBF || at[2] < 0xBE;
    case 0xF0: return at[1] >= 0x90;
    case 0xF4: return at[1] < 0x90;
    default: return true;
    }
}

void write_escaped(Writer *out, Text text) {
    static const char *const entities[0x100] = {['&'] = "&amp;",  ['<'] = "&lt;",   ['>'] = "&gt;",
                                                ['"'] = "&quot;", ['\''] = "&#39;", ['\r'] = ""};
    for (const char *at = text.start, *end = at + text.length; at < end;) {
        size_t length = character_length(at);
        length = length <= (size_t)(end - at) ? length : 1;
        if (entities[(unsigned char)*at])
            write_string(out, entities[(unsigned char)*at]);
        else if (is_character((const unsigned char *)at, length))
            write_text(out, (Text){at, length});
        else
            write_string(out, "\xEF\xBF\xBD");
        at += length;
    }
}
