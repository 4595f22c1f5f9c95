// The list of declarations: adding to it, finding in it, and what `replace` and `remove` do to it.
#include "isa/load/gather.h"

// A name as it is; of a string, the first word.
static Text key_of(Text name) {
    if (*name.start != '"' && *name.start != '`')
        return name;
    return (Text){name.start + 1, MIN(strcspn(name.start + 1, " \""), name.length - 2)};
}

IndexItems declarations_like(const Loader *loader, Text name) {
    return index_get(&loader->declarations_by_name, key_of(name));
}

const Token *name_or_keyword(const Declaration *declaration) {
    return declaration->name ? declaration->name : declaration->keyword;
}

Declaration *keep_declaration(Loader *loader, Declaration declaration) {
    Declaration *kept = arena_copy(loader->scratch, &declaration, sizeof declaration);
    PUSH(loader->scratch, loader->declarations, kept);
    index_add(loader->scratch, &loader->declarations_by_name, key_of(name_or_keyword(kept)->text),
              kept);
    return kept;
}

bool answers_to(const Declaration *declaration, const Token *name) {
    const Token *own = name_or_keyword(declaration);
    return text_equal(own->text, name->text) ||
           (own->kind == TOKEN_STRING && name->kind == TOKEN_STRING &&
            text_equal(key_of(own->text), string_inside(name)));
}

// A feature takes its members with it. They come after it.
static void remove_members(const Loader *loader) {
    EACH (declaration, loader->declarations)
        (*declaration)->is_removed |=
            (*declaration)->feature && (*declaration)->feature->is_removed;
}

void gather_removal(Parser *p) {
    do {
        const Token *name =
            peek(p)->kind == TOKEN_STRING ? take_token(p) : expect_name(p, "a name");
        bool was_found = false;
        IndexItems candidates = declarations_like(p->loader, name->text);
        bool was_feature = false;
        EACH (item, candidates) {
            Declaration *declaration = *item;
            if (declaration->is_removed || declaration->kind->build == build_pin ||
                !answers_to(declaration, name))
                continue;
            declaration->is_removed = was_found = true;
            was_feature |= declaration->kind->build == build_feature;
        }
        if (was_feature)
            remove_members(p->loader);
        if (!was_found && !p->loader->has_lost_declarations)
            fail_at(p, name->span, "nothing above is called %.*s, so it cannot be removed",
                    TEXT_ARGS(name->text));
    } while (accept_words(p, ","));
}

static bool can_replace(const Declaration *newer, const Declaration *old) {
    if (old->is_removed || !newer->name != !old->name)
        return false;
    if (!newer->name)
        return newer->kind == old->kind;
    bool are_symbols = newer->kind->naming >= NAMED_SYMBOL && old->kind->naming >= NAMED_SYMBOL;
    bool are_strings = newer->name->kind == TOKEN_STRING && newer->kind->build != build_pin &&
                       old->kind->build != build_pin;
    return (newer->kind == old->kind || are_symbols || are_strings) &&
           text_equal(newer->name->text, old->name->text);
}

// Gives the first declaration that it matches its place, and drops further blocks of that name.
static bool replace_declaration(const Loader *loader, Declaration newer) {
    bool was_found = false;
    IndexItems candidates = declarations_like(loader, name_or_keyword(&newer)->text);
    EACH (item, candidates) {
        Declaration *old = *item;
        if (!can_replace(&newer, old))
            continue;
        if (was_found) {
            old->is_removed = newer.kind->is_additive;
            continue;
        }
        newer.doc = newer.doc ? newer.doc : old->doc;
        newer.feature = old->feature;
        newer.category = old->category;
        *old = newer;
        was_found = true;
    }
    return was_found;
}

void add_declaration(Parser *p, Declaration declaration, bool replaces) {
    Loader *loader = p->loader;
    if (replaces && replace_declaration(loader, declaration))
        return;
    const Token *name = name_or_keyword(&declaration);
    if (replaces && !loader->has_lost_declarations)
        diag_error(p->diags, name->span, "nothing above is written %.*s, so it cannot be replaced",
                   TEXT_ARGS(name->text));
    keep_declaration(loader, declaration);
}
