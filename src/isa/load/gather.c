// Cuts description files into declarations, following `extends` and `include`.
#include "isa/load/gather.h"

enum { MAX_FILE_DEPTH = 32 };

// A file that is being read, and the one that asked for it.
typedef struct Reading Reading;
struct Reading {
    const Source *source;
    const char *identity;
    bool is_inherited;
    int depth;
    const Reading *parent;
};

typedef struct {
    Loader *loader;
    Map seen_files;
} Gatherer;

static void gather_file(Gatherer *gatherer, const Reading *reading);

const DeclarationKind *find_kind(const Token *keyword) {
    for (const DeclarationKind *kind = declaration_kinds; kind->keyword; kind++)
        if (token_is(keyword, kind->keyword))
            return kind;
    return NULL;
}

static bool starts_declaration(const Token *token, int depth) {
    if (!token->starts_line)
        return false;
    if (token->is_unindented && find_kind(token) && token[1].kind != TOKEN_MARK)
        return true; // even inside brackets: an unclosed one should not swallow the file
    const Token *before = token - 1;
    bool is_continued = before->kind == TOKEN_MARK && !strchr(")]};", *before->text.start);
    bool is_mapping = token->owner && token->kind == TOKEN_NUMBER;
    is_continued |=
        (token_is(token, "handler") || token_is(token, "small")) && token[1].kind == TOKEN_STRING;
    return depth <= 0 && (token->kind == TOKEN_NAME || is_mapping) && !is_continued &&
           !token_is(token, "when") && !token_is(token, "cycles");
}

const Token *declaration_end(Loader *loader, const Token *token) {
    int depth = 0;
    do {
        char mark = token->kind == TOKEN_MARK ? *token->text.start : '\0';
        depth += (mark == '(' || mark == '[' || mark == '{') -
                 (mark == ')' || mark == ']' || mark == '}');
        loader->uses_delay_slots |= token_is(token, "delayed");
        loader->uses_skips |= token_is(token, "skip");
        token++;
    } while (token->kind != TOKEN_END && !starts_declaration(token, depth));
    return token;
}

static bool is_open(const Reading *reading, const char *identity) {
    for (; reading; reading = reading->parent)
        if (strcmp(reading->identity, identity) == 0)
            return true;
    return false;
}

// Takes a name such as `6502`, `abcore16-fpga` or `parts/gnu`.
static const char *expect_machine_name(Parser *p) {
    const char *name = "";
    do {
        if (peek(p)->kind != TOKEN_NAME && peek(p)->kind != TOKEN_NUMBER)
            fail_expecting(p, "a name");
        Text mark = *name ? p->at[-1].text : text_of("");
        Text word = take_token(p)->text;
        name = arena_printf(p->arena, "%s%.*s%.*s", name, TEXT_ARGS(mark), TEXT_ARGS(word));
    } while (accept_words(p, "-") || accept_words(p, "/"));
    return name;
}

static const Source *open_bundled(Parser *p, const char **identity) {
    const Token *first = peek(p);
    const char *name = expect_machine_name(p);
    const char *text = p->loader->find_bundled ? p->loader->find_bundled(name) : NULL;
    if (!text) {
        fail_at(p, span_since(p, first),
                "no bundled description is called `%s`; a file's name goes in double quotes", name);
        return NULL;
    }
    *identity = text_join(p->arena, name, ".isa");
    return sources_add(p->diags->sources, *identity, text);
}

const Source *expect_description(Parser *p, bool may_be_core, const char **identity) {
    const Token *name = peek(p);
    if (name->kind == TOKEN_NAME || name->kind == TOKEN_NUMBER)
        return open_bundled(p, identity);
    const char *given = expect_text(p, "a file name");
    if (p->has_failed)
        return NULL;
    const char *path =
        path_beside(p->arena, sources_find(p->diags->sources, name->span)->path, given);
    // The file reader makes a core's `device`, since that takes the JavaVerilog compiler.
    if (may_be_core && ends_with_any_case(path, ".jv"))
        path = text_join(p->arena, path, ".isa");
    const Source *source = diags_load_source(p->diags, path, name->span, identity);
    if (!source && p->loader->find_bundled && p->loader->find_bundled(given))
        diag_note(p->diags, (Span){0}, "the bundled `%s` is named without quotes", given);
    return source;
}

// Reads the description that the next token names. A file is read only once.
static void gather_named(Gatherer *gatherer, Parser *p, const Reading *from, bool is_parent) {
    const Token *name = peek(p);
    Reading reading = {NULL, NULL, from->is_inherited || is_parent, from->depth + 1, from};
    reading.source = expect_description(p, !is_parent, &reading.identity);
    if (reading.source && (is_open(from, reading.identity) || reading.depth > MAX_FILE_DEPTH))
        fail_at(p, name->span, "`%s` builds on itself, or lies more than %d files deep",
                reading.source->path, MAX_FILE_DEPTH);
    if (!reading.source || p->has_failed) {
        p->loader->has_lost_declarations = true;
    } else if (!map_get(&gatherer->seen_files, text_of(reading.identity))) {
        map_put(p->arena, &gatherer->seen_files, text_of(reading.identity), reading.source);
        gather_file(gatherer, &reading);
    }
}

static void gather_machine(Gatherer *gatherer, Parser *p, const Reading *reading) {
    const char *doc = token_doc(p->arena, p->at - 1);
    const Token *first = peek(p);
    const char *name =
        first->kind == TOKEN_STRING ? expect_text(p, "a name") : expect_machine_name(p);
    Span span = span_since(p, first);
    if (accept_words(p, "extends"))
        gather_named(gatherer, p, reading, true);
    Machine *machine = p->loader->machine;
    if (reading->is_inherited)
        return;
    if (machine->name)
        fail_at(p, span, "the machine is already named `%s`; to build on it, use `extends`",
                machine->name);
    machine->name = name;
    machine->doc = doc;
    machine->span = span;
}

const char *const file_keywords[] = {"machine", "include", "remove", "replace", "category", NULL};

static void report_unknown_keyword(Parser *p) {
    const Token *word = expect_name(p, "a declaration, such as `register` or `instruction`");
    Suggestion suggestion = {.wrong = word->text};
    for (const DeclarationKind *kind = declaration_kinds; kind->keyword; kind++)
        suggestion_offer(&suggestion, text_of(kind->keyword));
    for (const char *const *other = file_keywords; *other; other++)
        suggestion_offer(&suggestion, text_of(*other));
    fail_at(p, word->span, "`%.*s` does not start a declaration%s", TEXT_ARGS(word->text),
            suggestion.best.start ? suggestion_hint(p->arena, &suggestion)
                                  : "; expected a word such as `register` or `instruction`");
}

void gather_declaration(Parser *p, bool is_inherited) {
    Declaration declaration = {.end = p->end,
                               .doc = token_doc(p->arena, p->at),
                               .is_inherited = is_inherited,
                               .feature = p->loader->feature,
                               .category = p->loader->category};
    bool replaces = accept_words(p, "replace");
    declaration.kind = find_kind(peek(p));
    if (!declaration.kind) {
        report_unknown_keyword(p);
        p->loader->has_lost_declarations = true;
        return;
    }
    declaration.keyword = take_token(p);
    do {
        if (declaration.kind->naming == NAMED_BY_STRING)
            declaration.name = expect_string(p, "text");
        else if (declaration.kind->naming >= NAMED_SYMBOL ||
                 (declaration.kind->naming == NAMED_APART && peek(p)->kind == TOKEN_NAME &&
                  !token_is(peek(p), "when") && !token_is(peek(p), "for")))
            declaration.name = expect_name(p, "a name");
        if (!p->has_failed)
            add_declaration(p, declaration, replaces);
    } while (declaration.kind->naming == NAMED_SYMBOLS && accept_words(p, ","));
    p->at = p->end;
}

// `category NAME "TITLE"` starts one, and `category NAME` goes on with it.
static void gather_category(Parser *p) {
    Loader *loader = p->loader;
    const char *doc = token_doc(p->arena, p->at - 1);
    const Token *name = expect_name(p, "a name");
    const char *title = at_end(p) ? NULL : expect_text(p, "a title");
    loader->category = map_get(&loader->categories, name->text);
    if (loader->category)
        return;
    if (!title)
        fail_at(p, name->span, "a new category needs a title, in double quotes");
    loader->category = CLONE(p->arena, Category, text_copy(p->arena, name->text), title, doc);
    PUSH(p->arena, loader->machine->categories, loader->category);
    map_put(loader->scratch, &loader->categories, name->text, loader->category);
}

static void gather_tokens(Gatherer *gatherer, const Reading *reading, const Token *at,
                          const Token *limit);

static void gather_feature(Gatherer *gatherer, Parser *p, const Reading *reading) {
    Loader *loader = p->loader;
    const Declaration *outer = loader->feature;
    Declaration feature = {find_kind(p->at - 1), p->at - 1, p->end,
                           .is_inherited = reading->is_inherited, .feature = outer};
    feature.name = expect_name(p, "a name");
    if (expect_words(p, "{") && !token_is(p->end - 1, "}"))
        fail_at(p, p->at[-1].span, "this `{` is never closed; indent a feature's members");
    Reading inner = *reading;
    if (++inner.depth > MAX_FILE_DEPTH)
        fail_at(p, feature.name->span, "features lie at most %d deep", MAX_FILE_DEPTH);
    if (p->has_failed)
        return;
    loader->feature = keep_declaration(loader, feature);
    gather_tokens(gatherer, &inner, p->at, p->end - 1);
    loader->feature = outer;
    p->at = p->end;
}

// Its members were gathered one by one.
void build_feature(Parser *p, Declaration *declaration) {
    p->at = declaration->end;
}

static void gather_tokens(Gatherer *gatherer, const Reading *reading, const Token *at,
                          const Token *limit) {
    Loader *loader = gatherer->loader;
    const Category *outer = loader->category;
    for (const Token *end; at < limit; at = end) {
        end = declaration_end(loader, at);
        end = end < limit ? end : limit;
        Parser p = {loader, loader->arena, loader->diags, at, end};
        if (accept_words(&p, "machine"))
            gather_machine(gatherer, &p, reading);
        else if (accept_words(&p, "include"))
            gather_named(gatherer, &p, reading, false);
        else if (accept_words(&p, "remove"))
            gather_removal(&p);
        else if (accept_words(&p, "category"))
            gather_category(&p);
        else if (accept_words(&p, "feature"))
            gather_feature(gatherer, &p, reading);
        else
            gather_declaration(&p, reading->is_inherited);
        if (!at_end(&p))
            fail_expecting(&p, "the end of the line");
    }
    loader->category = outer;
}

static void gather_file(Gatherer *gatherer, const Reading *reading) {
    Loader *loader = gatherer->loader;
    const Source *source = reading->source;
    Tokens tokens = lex_description(loader->scratch, loader->diags, source->text, source->base);
    gather_tokens(gatherer, reading, tokens.items, &LAST(tokens));
}

// A device that the description does not declare comes from the library.
static void gather_from_library(Gatherer *gatherer, const Token *name) {
    Loader *loader = gatherer->loader;
    if (find_device(loader, name->text) || !loader->find_bundled)
        return;
    const char *path = arena_printf(loader->arena, "devices/%.*s", TEXT_ARGS(name->text));
    const char *text = loader->find_bundled(path);
    path = text_join(loader->arena, path, ".isa");
    if (text)
        gather_file(gatherer,
                    &(Reading){sources_add(loader->diags->sources, path, text), path, true});
}

void gather_declarations(Loader *loader, const Source *source) {
    Gatherer gatherer = {loader};
    gather_file(&gatherer, &(Reading){source, source->path});
    for (size_t i = 0; i < loader->declarations.count; i++) {
        Declaration *attach = loader->declarations.items[i];
        if (attach->kind->build == build_attach && !attach->is_removed && attach->name) {
            gather_from_library(&gatherer, attached_device(attach));
            gather_attachment(loader, attach);
        }
    }
}
