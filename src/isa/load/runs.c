// Runs such as `r0..r7`, which stand for the names in between wherever names are listed.
#include <inttypes.h>

#include "isa/load/loader.h"

// Splits `r12` into `r` and 12.
static bool split_numbered(Text name, Text *stem, uint64_t *number) {
    *stem = name;
    while (stem->length && is_digit(stem->start[stem->length - 1]))
        stem->length--;
    return read_digits(text_between(stem->start + stem->length, name.start + name.length), 10,
                       number);
}

Tokens take_run(Parser *p) {
    Tokens names = {0};
    const Token *first = take_token(p);
    if (!accept_words(p, "..")) {
        PUSH(p->loader->scratch, names, *first);
        return names;
    }
    const Token *last = take_token(p);
    const char *quote = first->kind == TOKEN_STRING ? "\"" : "";
    Text stem, last_stem;
    uint64_t from, to;
    if (last->kind != first->kind ||
        !split_numbered(*quote ? string_inside(first) : first->text, &stem, &from) ||
        !split_numbered(*quote ? string_inside(last) : last->text, &last_stem, &to) ||
        !text_equal(stem, last_stem) || to < from || to - from >= MAX_LISTED) {
        fail_at(p, span_since(p, first), "expected a run whose numbers count up, such as `r0..r7`");
        return names;
    }
    for (uint64_t i = 0; i <= to - from; i++) {
        Token name = i < to - from ? *first : *last;
        name.text = text_of(arena_printf(p->loader->scratch, "%s%.*s%" PRIu64 "%s", quote,
                                         TEXT_ARGS(stem), from + i, quote));
        PUSH(p->loader->scratch, names, name);
    }
    return names;
}

Tokens take_registers(Parser *p) {
    Loader *loader = p->loader;
    if (peek(p)->kind != TOKEN_NAME)
        fail_expecting(p, "a register");
    const Symbol *file = at_end(p) ? NULL : lookup_symbol(loader, peek(p));
    if (!file || file->kind != SYMBOL_ARRAY || file->array->kind != IR_REGISTERS)
        return p->has_failed ? (Tokens){0} : take_run(p);
    Tokens names = {0};
    Token name = *take_token(p);
    for (uint64_t i = 0; i < file->array->count; i++) {
        const Strings *known = &loader->register_names.items[file->array->variables[i]->index];
        if (known->count) {
            name.text = text_of(known->items[0]);
            PUSH(loader->scratch, names, name);
        }
    }
    return names;
}
