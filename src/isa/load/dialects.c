// `syntax` blocks: the habits of an assembly language.
#include "isa/hosting.h"
#include "isa/load/lower.h"

static const NumberStyle usual_styles[] = {
    {"0x", "", 16}, {"$", "", 16}, {"", "h", 16}, {"0b", "", 2}, {"%", "", 2}, {"0o", "", 8},
};

static char expect_mark(Parser *p) {
    const Token *string = peek(p);
    const char *mark = expect_text(p, "a mark");
    if (*mark && (mark[1] || is_name_char(*mark) || *mark <= ' '))
        fail_at(p, string->span, "expected one punctuation mark");
    return *mark;
}

static void set_comments(Parser *p, void *dialect) {
    ((Dialect *)dialect)->comment_marks = expect_texts(p, "a comment mark");
}

static void set_block_comment(Parser *p, void *context) {
    Dialect *dialect = context;
    dialect->block_comment_open = expect_text(p, "the opening mark");
    expect_words(p, ",");
    dialect->block_comment_close = expect_text(p, "the closing mark");
}

static void set_separator(Parser *p, void *dialect) {
    ((Dialect *)dialect)->separator = expect_text(p, "a separator");
}

static void set_number_styles(Parser *p, Dialect *dialect, int base) {
    size_t kept = 0;
    EACH (style, dialect->number_styles)
        if (style->base != base)
            dialect->number_styles.items[kept++] = *style;
    dialect->number_styles.count = kept;
    do {
        const Token *string = peek(p);
        const char *style = expect_text(p, "a number's style");
        const char *digits = strchr(style, '_');
        if (!digits || !style[1]) {
            fail_at(p, string->span,
                    "expected a mark and `_` for the digits, as in \"$_\" or \"_h\"");
            return;
        }
        PUSH(p->arena, dialect->number_styles,
             (NumberStyle){text_copy(p->arena, text_between(style, digits)), digits + 1, base});
    } while (accept_words(p, ","));
}

static void set_hex(Parser *p, void *dialect) {
    set_number_styles(p, dialect, 16);
}

static void set_binary(Parser *p, void *dialect) {
    set_number_styles(p, dialect, 2);
}

static void set_octal(Parser *p, void *dialect) {
    set_number_styles(p, dialect, 8);
}

static void set_local_mark(Parser *p, void *dialect) {
    ((Dialect *)dialect)->local_mark = expect_mark(p);
}

static void drop_local_mark(Parser *p, void *dialect) {
    (void)p;
    ((Dialect *)dialect)->local_mark = 0;
}

static void set_here_mark(Parser *p, void *dialect) {
    ((Dialect *)dialect)->here_mark = expect_mark(p);
}

static void set_omitted(Parser *p, void *dialect) {
    ((Dialect *)dialect)->omitted = expect_text(p, "the marks to leave out");
}

static void add_rename(Parser *p, void *dialect) {
    Respelling rename = {expect_written_mnemonic(p)};
    expect_words(p, "to");
    rename.to = expect_text(p, "a mnemonic");
    PUSH(p->arena, ((Dialect *)dialect)->renames, rename);
}

static void add_directives(Parser *p, void *dialect) {
    Strings names = expect_texts(p, "a directive's name");
    expect_words(p, "=");
    Span meaning = string_inside_span(expect_string(p, "a directive"));
    EACH (name, names)
        PUSH(p->arena, ((Dialect *)dialect)->directives, (DirectiveAlias){*name, meaning});
}

static void add_operator(Parser *p, void *dialect) {
    Span span = peek(p)->span;
    const char *name = expect_text(p, "the operator");
    bool is_loose = accept_words(p, "loose"), is_paired = accept_words(p, "paired");
    bool is_indirect = !is_paired && accept_words(p, "indirect");
    bool is_relative = !is_paired && accept_words(p, "relative");
    expect_words(p, "(");
    Text parameter = expect_name(p, "a name for its operand")->text;
    expect_words(p, ") =");
    const Node *node = parse_expression(p);
    if (p->has_failed)
        return;
    Lowering l;
    lowering_open(&l, p->loader, name, span);
    const IrVar *operand = ir_add_parameter(p->arena, l.function, "x", IR_MAX_BITS);
    bind_name(&l, parameter, expr_value(ir_var(p->arena, operand), true, span));
    const IrExpr *value = resize_value(&l, lower_pure(&l, node), IR_MAX_BITS);
    PrefixOperator declared = {name, value, is_loose, is_indirect, is_relative, is_paired};
    EACH (earlier, ((Dialect *)dialect)->operators)
        if (strcmp(earlier->name, name) == 0) {
            *earlier = declared;
            return;
        }
    PUSH(p->arena, ((Dialect *)dialect)->operators, declared);
}

static Binary assembly_operator(Text spelling) {
    return text_is(spelling, "=")    ? BINARY_EQ
           : text_is(spelling, "<>") ? BINARY_NE
                                     : binary_find(spelling);
}

// `entry` is an operator, or a word and the operator that it stands for, as in `.mod:%`.
static OperatorRank parse_rank(Parser *p, Text entry, int level, Span span) {
    const char *colon = memchr(entry.start, ':', entry.length);
    Text spelling = colon ? text_between(entry.start, colon) : entry;
    Text meaning = colon ? text_between(colon + 1, entry.start + entry.length) : entry;
    bool is_sound = meaning.length && spelling.length && level > 0;
    for (size_t i = 0; colon && i < spelling.length; i++)
        is_sound &= is_name_char(spelling.start[i]) || spelling.start[i] == '.';
    OperatorRank rank = {text_copy(p->arena, spelling),
                         is_sound ? assembly_operator(meaning) : BINARY_NONE, level};
    if (!rank.operation)
        fail_at(p, span, "`%.*s` is not a binary operator", TEXT_ARGS(entry));
    else if (!colon)
        rank.second_mark = rank.spelling[1];
    return rank;
}

static void set_precedence(Parser *p, void *context) {
    Dialect *dialect = context;
    int level = BINARY_COUNT + 2;
    UNSHARE(p->arena, dialect->precedence);
    dialect->precedence.count = 0;
    do {
        Span span = peek(p)->span;
        for (const char *at = expect_text(p, "operators"); *at; at += strspn(at, " ")) {
            Text entry = {at, strcspn(at, " ")};
            at += entry.length;
            PUSH(p->arena, dialect->precedence, parse_rank(p, entry, level, span));
        }
        level--;
    } while (accept_words(p, ","));
}

static void add_prelude(Parser *p, void *dialect) {
    PUSH(p->arena, ((Dialect *)dialect)->preludes,
         string_inside_span(expect_string(p, "assembly")));
}

static void set_padding(Parser *p, void *dialect) {
    ((Dialect *)dialect)->padding = string_inside_span(expect_string(p, "an instruction"));
}

static void add_usual_styles(Arena *arena, Dialect *dialect) {
    uint32_t stated_bases = 0;
    EACH (style, dialect->number_styles)
        stated_bases |= 1U << style->base;
    for (size_t i = 0; i < COUNT(usual_styles); i++)
        if (!(stated_bases >> usual_styles[i].base & 1))
            PUSH(arena, dialect->number_styles, usual_styles[i]);
    NumberStyle *styles = dialect->number_styles.items, *hex = styles;
    while (hex->base != 16)
        hex++;
    NumberStyle printed = *hex;
    *hex = styles[0];
    styles[0] = printed;
}

static void complete_dialect(Loader *loader, Dialect *dialect) {
    Arena *arena = loader->arena;
    if (!dialect->comment_marks.count) {
        PUSH(arena, dialect->comment_marks, ";");
        PUSH(arena, dialect->comment_marks, "//");
    }
    add_usual_styles(arena, dialect);
    if (!dialect->precedence.count)
        for (int i = BINARY_NONE + 1; i < BINARY_COUNT; i++)
            PUSH(arena, dialect->precedence,
                 (OperatorRank){binary_info[i].mark, (Binary)i, binary_info[i].level,
                                binary_info[i].mark[1]});
    PUSH(arena, loader->machine->dialects, dialect);
}

// What a `syntax` block starts from. A virtual machine shares its source files with its host.
static Dialect *new_dialect(const Loader *loader) {
    const Hosting *hosting = loader->machine->hosting;
    if (!hosting)
        return CLONE(loader->arena, Dialect, .local_mark = '.', .omitted = "");
    Dialect *dialect =
        arena_copy(loader->arena, hosting->machine->dialects.items[0], sizeof *dialect);
    dialect->endings = (Strings){0};
    UNSHARE(loader->arena, dialect->number_styles);
    UNSHARE(loader->arena, dialect->directives);
    UNSHARE(loader->arena, dialect->operators);
    UNSHARE(loader->arena, dialect->preludes);
    UNSHARE(loader->arena, dialect->renames);
    return dialect;
}

// The dialect of that name, which an earlier block may have begun.
static Dialect *open_dialect(Loader *loader, const char *name) {
    EACH (dialect, loader->dialects)
        if (strcmp((*dialect)->name, name) == 0)
            return *dialect;
    Dialect *dialect = new_dialect(loader);
    dialect->name = name;
    PUSH(loader->scratch, loader->dialects, dialect);
    return dialect;
}

// The first name for a directive is the one that is printed, so the newest block's come first.
static void keep_directives(Arena *arena, Dialect *dialect, const Dialect *before) {
    size_t own_count = dialect->directives.count;
    EACH (old, before->directives) {
        bool is_redefined = false;
        for (size_t i = 0; i < own_count && !is_redefined; i++)
            is_redefined = text_is_any_case(text_of(old->name), dialect->directives.items[i].name);
        if (!is_redefined)
            PUSH(arena, dialect->directives, *old);
    }
}

void build_syntax(Parser *p, Declaration *declaration) {
    static const Setting settings[] = {
        {"comment", set_comments},
        {"block comment", set_block_comment},
        {"separator", set_separator},
        {"hex", set_hex},
        {"binary", set_binary},
        {"octal", set_octal},
        FLAG_SETTING("leading zeros refused", Dialect, refuses_leading_zeros),
        FLAG_SETTING("labels ignore case", Dialect, labels_ignore_case),
        FLAG_SETTING("labels differ from mnemonics", Dialect, labels_differ_from_mnemonics),
        FLAG_SETTING("labels need no colon", Dialect, labels_need_no_colon),
        FLAG_SETTING("labels private unless global", Dialect, labels_are_private),
        FLAG_SETTING("mnemonics match case", Dialect, mnemonics_match_case),
        FLAG_SETTING("registers match case", Dialect, registers_match_case),
        {"local labels", set_local_mark},
        {"no local labels", drop_local_mark},
        FLAG_SETTING("no escapes", Dialect, has_no_escapes),
        {"here", set_here_mark},
        FLAG_SETTING("commas optional", Dialect, commas_optional),
        FLAG_SETTING("blanks optional", Dialect, blanks_optional),
        {"omit", set_omitted},
        {"rename", add_rename, .may_repeat = true},
        {"directive", add_directives, .may_repeat = true},
        {"operator", add_operator, .may_repeat = true},
        {"precedence", set_precedence},
        {"prelude", add_prelude, .may_repeat = true},
        {"code padding", set_padding},
        {0},
    };
    const char *name = declaration->name ? text_copy(p->arena, take_token(p)->text) : "";
    Dialect *dialect = open_dialect(p->loader, name);
    if (accept_words(p, "for"))
        dialect->endings = expect_texts(p, "a file ending");
    Dialect before = *dialect;
    memset(&dialect->directives, 0, sizeof dialect->directives);
    parse_settings(p, settings, dialect);
    keep_directives(p->arena, dialect, &before);
}

void complete_dialects(Loader *loader) {
    if (!loader->dialects.count)
        open_dialect(loader, "");
    EACH (dialect, loader->dialects)
        complete_dialect(loader, *dialect);
}
