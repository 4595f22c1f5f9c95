// SSL's six directives.
#include "lang/ssl/preprocess.h"

#include "isa/convention.h"
#include "isa/provision.h"
#include "lang/ssl/macros.h"

typedef struct {
    Span span;
    bool is_taken, was_skipping, has_else;
} Conditional;

typedef struct {
    Arena *arena;
    Diags *diags;
    const SslOptions *options;
    SslMacros macros;
    Map sources; // that have been read, by identity
    int depth;
    SslTokens pending, out; // with macros still in them, and without
} Preprocessor;

typedef struct {
    SslLexer lexer;
    VEC(Conditional) conditionals;
    bool is_skipping;
} File;

static SslToken read_file(Preprocessor *p, const Source *source);

static void read_made_up(Preprocessor *p, const char *path, const char *text) {
    read_file(p, sources_add(p->diags->sources, path, text));
}

static bool read_machine_header(Preprocessor *p, const char *name) {
    const Machine *machine = p->options->machine;
    if (!machine->convention->header || strcmp(machine->convention->header, name) != 0)
        return false;
    Writer text = writer_in_memory(p->arena);
    EACH (item, machine->provisions)
        if (provision_is_number(*item))
            write_format(&text, "#ifndef %s\n#define %s %u\n#endif\n", (*item)->name, (*item)->name,
                         (unsigned)(uint16_t)(*item)->offset);
    read_made_up(p, name, writer_string(&text));
    return true;
}

static FileContents fetch(const Preprocessor *p, const char *path) {
    const Sources *sources = p->diags->sources;
    return sources->read ? sources->read(sources->context, sources->arena, path)
                         : (FileContents){.problem = "there are no files here"};
}

// Looks beside the including file, and then in the folders of the options.
static FileContents search(const Preprocessor *p, const Source *from, const char *name,
                           const char **path) {
    Arena *lasting = p->diags->sources->arena;
    FileContents beside = fetch(p, *path = path_beside(lasting, from->path, name));
    if (beside.bytes || *name == '/')
        return beside;
    EACH (folder, p->options->include_folders) {
        FileContents file = fetch(p, *path = arena_printf(lasting, "%s/%s", *folder, name));
        if (file.bytes)
            return file;
    }
    return beside;
}

static void remember(Preprocessor *p, const char *identity, const Source *source) {
    map_put(p->arena, &p->sources, text_of(identity ? identity : source->path), source);
}

static void give_up(Preprocessor *p) {
    p->macros.has_given_up = true;
}

static void include(Preprocessor *p, const File *from, const char *name, Span at) {
    const Source *includer = from->lexer.source;
    if (!p->sources.count)
        remember(p, fetch(p, includer->path).identity, includer);
    const char *path;
    FileContents file = search(p, includer, name, &path);
    if (!file.bytes && read_machine_header(p, name))
        return;
    const Source *earlier =
        file.bytes ? map_get(&p->sources, text_of(file.identity ? file.identity : path)) : NULL;
    if (earlier) { // as in the original, only a conditional repeats a file
        if (from->conditionals.count && ssl_may_add(&p->macros, file.size + 100, at))
            read_file(p, earlier);
        return;
    }
    const Source *source =
        file.bytes ? sources_adopt(p->diags->sources, path, file.bytes, file.size, &file.problem)
                   : NULL;
    if (!source) {
        diag_error(p->diags, at, "cannot read `%s`: %s", name, file.problem);
        give_up(p);
        return;
    }
    remember(p, file.identity, source);
    read_file(p, source);
}

static void skip_line(SslLexer *lexer) {
    for (lexer->is_quiet = true; !ssl_line_ends(lexer);)
        ssl_next_token(lexer);
}

// The token that must follow `directive`; SSL_INVALID if it is not there.
static SslToken expect_operand(Preprocessor *p, File *f, const SslToken *directive,
                               SslTokenKind kind, const char *what) {
    f->lexer.is_quiet = true; // a path's backslashes are no escapes
    SslToken token = ssl_line_ends(&f->lexer) ? (SslToken){SSL_END, .span = directive->span}
                                              : ssl_next_token(&f->lexer);
    f->lexer.is_quiet = f->is_skipping;
    if (token.kind == kind && !token.is_misspelt)
        return token;
    if (!f->is_skipping)
        diag_error(p->diags, token.span, "`#%.*s` needs %s", TEXT_ARGS(directive->written), what);
    skip_line(&f->lexer);
    return (SslToken){SSL_INVALID};
}

static void obey_include(Preprocessor *p, File *f, const SslToken *directive) {
    SslToken name = expect_operand(p, f, directive, SSL_STRING, "a file's name in double quotes");
    if (name.kind != SSL_STRING) {
        give_up(p);
    } else if (p->depth > SSL_MAX_INCLUDE_DEPTH) {
        diag_error(p->diags, name.span, "files are nested too deeply; the limit is %d levels",
                   SSL_MAX_INCLUDE_DEPTH);
        give_up(p);
    } else {
        Text inside = {name.written.start + 1, name.written.length - 2};
        char *path = text_copy(p->diags->sources->arena, inside);
        for (char *at = path; (at = strchr(at, '\\'));)
            *at = '/';
        include(p, f, path, name.span);
    }
}

static void obey_define(Preprocessor *p, File *f, const SslToken *directive) {
    SslToken name = expect_operand(p, f, directive, SSL_NAME, "a name");
    if (name.kind != SSL_NAME || !ssl_define_macro(&p->macros, &name, &f->lexer))
        give_up(p);
}

static void open_conditional(Preprocessor *p, File *f, const SslToken *directive, bool if_defined) {
    SslToken name = expect_operand(p, f, directive, SSL_NAME, "a name");
    bool is_defined = name.kind == SSL_NAME && map_get(&p->macros.by_name, name.written);
    PUSH(p->arena, f->conditionals,
         (Conditional){directive->span, is_defined == if_defined, f->is_skipping});
    f->is_skipping |= is_defined != if_defined;
}

static void go_on_with_conditional(Preprocessor *p, File *f, const SslToken *directive,
                                   bool is_else) {
    if (!f->conditionals.count || (is_else && LAST(f->conditionals).has_else)) {
        diag_error(p->diags, directive->span, "this `#%.*s` belongs to no `#ifdef` or `#ifndef`",
                   TEXT_ARGS(directive->written));
        return;
    }
    Conditional *open = &LAST(f->conditionals);
    open->has_else = true;
    f->is_skipping = open->was_skipping || (is_else && open->is_taken);
    f->conditionals.count -= !is_else;
}

static void obey(Preprocessor *p, File *f, const SslToken *hash) {
    SslToken word = ssl_line_ends(&f->lexer) ? *hash : ssl_next_token(&f->lexer);
    Text name = word.kind == SSL_NAME ? word.text : word.written;
    if (text_is(name, "ifdef") || text_is(name, "ifndef")) {
        open_conditional(p, f, &word, text_is(name, "ifdef"));
    } else if (text_is(name, "else") || text_is(name, "endif")) {
        go_on_with_conditional(p, f, &word, text_is(name, "else"));
    } else if (f->is_skipping && !text_is(name, "if") && !text_is(name, "elif")) {
        skip_line(&f->lexer);
    } else if (text_is(name, "include")) {
        obey_include(p, f, &word);
    } else if (text_is(name, "define")) {
        obey_define(p, f, &word);
    } else {
        diag_error(p->diags, span_join(hash->span, word.span),
                   "SSL has only `#include`, `#define`, `#ifdef`, `#ifndef`, `#else` and "
                   "`#endif`; a comment starts with `//`");
        give_up(p);
    }
    f->lexer.is_quiet = true;
    if (!p->macros.has_given_up && !ssl_line_ends(&f->lexer))
        diag_error(p->diags, ssl_next_token(&f->lexer).span, "`#%.*s` takes no more on its line",
                   TEXT_ARGS(word.written));
    skip_line(&f->lexer);
}

static void expand_pending(Preprocessor *p) {
    ssl_expand(&p->macros, &p->pending, &p->out);
    p->pending.count = 0;
}

// Gives its last token.
static SslToken read_file(Preprocessor *p, const Source *source) {
    File f = {{p->arena, p->diags, source, source->text.start}};
    SslToken token = {SSL_END};
    p->depth++;
    while (!p->macros.has_given_up && (token = ssl_next_token(&f.lexer)).kind != SSL_END) {
        if (token.kind == SSL_DIRECTIVE) {
            expand_pending(p);
            obey(p, &f, &token);
            f.lexer.is_quiet = f.is_skipping;
        } else if (!f.is_skipping) {
            SslTokens *to = p->macros.by_name.count ? &p->pending : &p->out;
            PUSH(p->arena, *to, token);
        }
    }
    expand_pending(p);
    if (f.conditionals.count && !p->macros.has_given_up) {
        diag_error(p->diags, LAST(f.conditionals).span, "this has no `#endif` in its file");
        give_up(p);
    }
    p->depth--;
    return token;
}

static void define_from_option(Preprocessor *p, const char *option) {
    int length = (int)strcspn(option, "=");
    read_made_up(p, "-D",
                 arena_printf(p->arena, "#define %.*s %s", length, option,
                              option[length] ? option + length + 1 : "1"));
}

SslTokens ssl_preprocess(Arena *arena, Diags *diags, const Source *source,
                         const SslOptions *options) {
    Preprocessor p = {arena, diags, options, {arena, diags}};
    PUSH(arena, p.out, (SslToken){SSL_SEMICOLON, .span = {source->base}});
    EACH (option, options->macros)
        define_from_option(&p, *option);
    PUSH(arena, p.out, read_file(&p, source));
    return p.macros.has_given_up ? (SslTokens){0} : p.out;
}
