// `syntax` blocks: the habits of an assembly language.
#include "isa/hosting.h"
#include "isa/load/lower.h"

static const NumberStyle usual_styles[] = {
    {"0x", "", 16}, {"$", "", 16}, {"", "h", 16}, {"0b", "", 2}, {"%", "", 2}, {"0o", "", 8},
};

static Strings parse_strings(Parser *p, const char *what) {
    Strings strings = {0};
    do
        PUSH(p->arena, strings, expect_text(p, what));
    while (accept_words(p, ","));
    return strings;
}

static char expect_mark(Parser *p) {
    const Token *string = peek(p);
    const char *mark = expect_text(p, "a mark");
    if (*mark && (mark[1] || is_name_char(*mark) || *mark <= ' '))
        fail_at(p, string->span, "expected one punctuation mark");
    return *mark;
}

static void set_comments(Parser *p, void *dialect) {
    ((Dialect *)dialect)->comment_marks = parse_strings(p, "a comment mark");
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

static void add_number_styles(Parser *p, Dialect *dialect, int base) {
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
    add_number_styles(p, dialect, 16);
}

static void set_binary(Parser *p, void *dialect) {
    add_number_styles(p, dialect, 2);
}

static void set_octal(Parser *p, void *dialect) {
    add_number_styles(p, dialect, 8);
}

static void refuse_leading_zeros(Parser *p, void *dialect) {
    (void)p;
    ((Dialect *)dialect)->refuses_leading_zeros = true;
}

static void drop_escapes(Parser *p, void *dialect) {
    (void)p;
    ((Dialect *)dialect)->has_no_escapes = true;
}

static void set_labels(Parser *p, void *context) {
    Dialect *dialect = context;
    if (accept_words(p, "ignore case"))
        dialect->labels_ignore_case = true;
    else if (accept_words(p, "differ from mnemonics"))
        dialect->labels_differ_from_mnemonics = true;
    else if (accept_words(p, "private unless global"))
        dialect->labels_are_private = true;
    else if (accept_words(p, "need no colon"))
        dialect->labels_need_no_colon = true;
    else
        fail_expecting(p, "`ignore case`, `differ from mnemonics`, `need no colon` or "
                          "`private unless global`");
}

static void match_mnemonic_case(Parser *p, void *dialect) {
    (void)p;
    ((Dialect *)dialect)->mnemonics_match_case = true;
}

static void match_register_case(Parser *p, void *dialect) {
    (void)p;
    ((Dialect *)dialect)->registers_match_case = true;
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

static void make_commas_optional(Parser *p, void *dialect) {
    (void)p;
    ((Dialect *)dialect)->commas_optional = true;
}

static void make_blanks_optional(Parser *p, void *dialect) {
    (void)p;
    ((Dialect *)dialect)->blanks_optional = true;
}

static void set_omitted(Parser *p, void *dialect) {
    ((Dialect *)dialect)->omitted = expect_text(p, "the marks to leave out");
}

static void add_rename(Parser *p, void *dialect) {
    Respelling rename = {expect_text(p, "a mnemonic")};
    expect_words(p, "to");
    rename.to = expect_text(p, "a mnemonic");
    PUSH(p->arena, ((Dialect *)dialect)->renames, rename);
}

static void add_directives(Parser *p, void *dialect) {
    Strings names = parse_strings(p, "a directive's name");
    expect_words(p, "=");
    Span meaning = string_inside_span(expect_string(p, "a directive"));
    EACH (name, names)
        PUSH(p->arena, ((Dialect *)dialect)->directives, (DirectiveAlias){*name, meaning});
}

static void add_operator(Parser *p, void *dialect) {
    Span span = peek(p)->span;
    const char *name = expect_text(p, "the operator");
    bool is_loose = accept_words(p, "loose");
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
    PUSH(p->arena, ((Dialect *)dialect)->operators, (PrefixOperator){name, value, is_loose});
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

static void add_dialect(Loader *loader, Dialect *dialect) {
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

static Dialect *new_dialect(Arena *arena) {
    return CLONE(arena, Dialect, "default", .local_mark = '.', .omitted = "");
}

// What a `syntax` block starts from. A virtual machine shares its source files with its host.
static Dialect *first_dialect(const Loader *loader) {
    const Hosting *hosting = loader->machine->hosting;
    if (!hosting)
        return new_dialect(loader->arena);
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

void build_syntax(Parser *p, Declaration *declaration) {
    static const Setting settings[] = {
        {"comment", set_comments},
        {"block comment", set_block_comment},
        {"separator", set_separator},
        {"hex", set_hex},
        {"binary", set_binary},
        {"octal", set_octal},
        {"leading zeros refused", refuse_leading_zeros},
        {"labels", set_labels},
        {"mnemonics match case", match_mnemonic_case},
        {"registers match case", match_register_case},
        {"local labels", set_local_mark},
        {"no local labels", drop_local_mark},
        {"no escapes", drop_escapes},
        {"here", set_here_mark},
        {"commas optional", make_commas_optional},
        {"blanks optional", make_blanks_optional},
        {"omit", set_omitted},
        {"rename", add_rename},
        {"directive", add_directives},
        {"operator", add_operator},
        {"precedence", set_precedence},
        {"prelude", add_prelude},
        {"code padding", set_padding},
        {0},
    };
    (void)declaration;
    Dialect *dialect = first_dialect(p->loader);
    if (peek(p)->kind == TOKEN_NAME && !token_is(peek(p), "for"))
        dialect->name = text_copy(p->arena, take_token(p)->text);
    if (accept_words(p, "for"))
        dialect->endings = parse_strings(p, "a file ending");
    parse_settings(p, settings, dialect);
    add_dialect(p->loader, dialect);
}

void complete_dialects(Loader *loader) {
    if (!loader->machine->dialects.count)
        add_dialect(loader, first_dialect(loader));
}
