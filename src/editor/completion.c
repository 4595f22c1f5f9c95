// The words that may stand at the cursor. The editor narrows them down by what is typed.
#include "editor/assist.h"
#include "editor/vocabulary.h"

typedef struct {
    const Analysis *analysis;
    Completion completion;
    Map offered;
} Offer;

static void offer(Offer *o, KnownName name) {
    if (!name.name.length || map_get(&o->offered, name.name))
        return;
    map_put(o->analysis->arena, &o->offered, name.name, o);
    PUSH(o->analysis->arena, o->completion.choices, name);
}

// After `timer.`, only that device's members are of use.
static void offer_names(Offer *o, Text before) {
    const char *end = before.start + before.length, *owner = end;
    if (before.length && owner[-1] == '.')
        for (owner--; owner > before.start && is_name_char(owner[-1]);)
            owner--;
    size_t length = (size_t)(end - owner);
    EACH (known, o->analysis->outline.names.names) {
        KnownName name = *known;
        if (name.name.length < length || memcmp(name.name.start, owner, length) != 0)
            continue;
        name.name = (Text){name.name.start + length, name.name.length - length};
        offer(o, name);
    }
}

// Whether only labels come before a word.
static bool starts_statement(const Dialect *dialect, Text before) {
    const char *at = before.start, *end = at + before.length;
    for (const char *mark = at; mark < end; mark++)
        if (*mark == ':' || (dialect->separator && *mark == *dialect->separator))
            at = mark + 1;
    return !text_trim(text_between(at, end)).length;
}

static void offer_assembly(Offer *o, const Dialect *dialect, Text before) {
    const Analysis *a = o->analysis;
    Vocabulary words = vocabulary_of(a->arena, a->machine, dialect);
    bool is_first = starts_statement(dialect, before);
    // Without its colon, a label looks like the mnemonic before an operand.
    bool may_be_first = is_first || (dialect->labels_need_no_colon && is_name_char(*before.start));
    if (may_be_first)
        EACH (word, words.mnemonics)
            offer(o, (KnownName){NAME_INSTRUCTION, text_of(word->text),
                                 .value = assist_syntax(a, word->form), word->form->doc});
    if (!is_first || !words.mnemonics.count)
        EACH (word, words.operands)
            offer(o, (KnownName){NAME_REGISTER, text_of(word->text), .value = word->type->name});
    EACH (name, a->outline.names.names)
        if (name->kind == NAME_KEYWORD || name->kind == NAME_MACRO ? may_be_first : !is_first)
            offer(o, *name);
}

Completion assist_completion(const Analysis *a, const Source *viewed) {
    const char *cursor = a->outline.names.cursor, *start = cursor, *line;
    if (!cursor)
        return (Completion){0};
    const Dialect *dialect =
        a->kind == TEXT_ASSEMBLY && a->machine ? machine_dialect_for(a->machine, a->root) : NULL;
    while (start > viewed->text.start &&
           (is_name_char(start[-1]) ||
            (dialect && (start[-1] == '.' || start[-1] == dialect->local_mark))))
        start--;
    for (line = start; line > viewed->text.start && line[-1] != '\n';)
        line--;
    Offer o = {a, {text_between(start, cursor)}};
    if (dialect)
        offer_assembly(&o, dialect, text_between(line, start));
    else
        offer_names(&o, text_between(line, start));
    return o.completion;
}
