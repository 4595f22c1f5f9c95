#include "jv/run/params.h"

static JvWord word_between(const Source *source, const char *start, const char *end) {
    Text text = text_trim(text_between(start, end));
    return (JvWord){text, source_span(source, text.start, text.start + text.length)};
}

bool jv_word_number(Diags *diags, JvWord word, Wide least, Wide most, Wide *number) {
    Arena *arena = diags->sources->arena;
    if (read_number(word.text, number) && *number >= least && *number <= most)
        return true;
    diag_error(diags, word.span, "expected a whole number from %s to %s",
               wide_decimal(arena, least), wide_decimal(arena, most));
    return false;
}

// Takes off what stands before the first dot.
static JvWord first_part(const Source *source, JvWord *key) {
    const char *end = key->text.start + key->text.length;
    const char *dot = memchr(key->text.start, '.', key->text.length);
    JvWord part = word_between(source, key->text.start, dot ? dot : end);
    *key = word_between(source, dot ? dot + 1 : end, end);
    return part;
}

static void add_change(Arena *arena, JvParamList *changes, JvParam change) {
    PUSH(arena, *changes, change);
    for (JvParam *at = &LAST(*changes); at > changes->items && at[-1].position > change.position;
         at--) {
        at[0] = at[-1];
        at[-1] = change;
    }
}

static void take_param(Arena *arena, Diags *diags, const Source *source, JvParam param,
                       JvParams *params) {
    JvWord key = param.path;
    Text verb = first_part(source, &param.path).text;
    Wide position;
    if (text_is(verb, "set")) {
        PUSH(arena, params->settings, param);
    } else if (text_is(verb, "get")) {
        PUSH(arena, params->readings, param);
    } else if (text_is(verb, "at")) {
        if (!jv_word_number(diags, first_part(source, &param.path), 0, INT64_MAX, &position))
            return;
        param.position = (uint64_t)position;
        add_change(arena, &params->changes, param);
    } else if (text_is(key.text, "new")) {
        params->arguments = (JvParam){key, param.values};
    } else if (text_is(key.text, "blocks")) {
        params->blocks = (JvParam){key, param.values};
    } else if (text_is(key.text, "outblocks")) {
        params->output_blocks = (JvParam){key, param.values};
    } else if (!text_is(key.text, "tolerance") && !text_is(key.text, "fields") &&
               !text_is(key.text, "clocks")) { // those are for whoever judges the output
        diag_error(diags, key.span,
                   "expected `new`, `set.NAME`, `at.N.NAME`, `get.NAME`, `blocks` or `outblocks`");
    }
}

bool jv_read_params(Arena *arena, Diags *diags, const Source *source, JvParams *params) {
    size_t errors = diags->errors;
    for (const char *line = source->text.start; *line;) {
        const char *end = line + strcspn(line, "#\r\n"), *at = line + strcspn(line, "=#\r\n");
        JvParam param = {word_between(source, line, at)};
        while (at < end && text_trim(text_between(at + 1, end)).length) {
            const char *start = at + 1;
            at = start + strcspn(start, ",#\r\n");
            PUSH(arena, param.values, word_between(source, start, at));
        }
        if (param.path.text.length || param.values.count)
            take_param(arena, diags, source, param, params);
        line = strchrnul(end, '\n');
        line += *line != 0;
    }
    return diags->errors == errors;
}
