#include "driver/expectations.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    const Source *source;
    Expectations *expected;
} Reader;

// `expect output: 5` has the verb `expect`, the label `output` and the rest `5`.
typedef struct {
    Text verb, label, rest;
    bool follows_code;
} Directive;

static const char COMMENT_MARKS[] = ";/#*!\\%@-|'(";

static const char *skip_blanks(const char *at) {
    while (blank_length(at))
        at += blank_length(at);
    return at;
}

static Text name_at(const char *at) {
    const char *end = at;
    while (is_name_char(*end))
        end++;
    return text_between(at, end);
}

static const char *end_of(Text text) {
    return text.start + text.length;
}

// The comment marks are not known yet, since a comment may name the machine.
static bool find_in_line(const char *line, const char *end, Directive *directive) {
    for (const char *at = line; at < end; at++) {
        if (!strchr(COMMENT_MARKS, *at))
            continue;
        Text verb = name_at(skip_blanks(at + 1));
        if (!text_is_any_case(verb, "expect") && !text_is_any_case(verb, "test"))
            continue;
        Text rest = text_trim(text_between(end_of(verb), end));
        if (rest.length >= 2 && memcmp(end_of(rest) - 2, "*/", 2) == 0)
            rest = text_trim((Text){rest.start, rest.length - 2});
        Text label = name_at(rest.start);
        const char *colon = skip_blanks(end_of(label)), *code = skip_blanks(line);
        *directive =
            (Directive){verb, {rest.start, 0}, rest, code + strspn(code, COMMENT_MARKS) <= at};
        if (colon < end_of(rest) && *colon == ':') {
            directive->label = label;
            directive->rest = text_trim(text_between(colon + 1, end_of(rest)));
        }
        return true;
    }
    return false;
}

static bool next_directive(const char **at, Directive *directive) {
    while (**at) {
        const char *line = *at, *end = strchrnul(line, '\n');
        *at = end + (*end != '\0');
        if (find_in_line(line, end, directive))
            return true;
    }
    return false;
}

static bool read_comparison(Text text, Comparison *comparison) {
    *comparison = (Comparison){name_at(text.start)};
    const char *at = skip_blanks(end_of(comparison->name)), *end = end_of(text);
    const char *closing = at < end && *at == '[' ? memchr(at, ']', (size_t)(end - at)) : NULL;
    if (closing) {
        comparison->subscript = text_trim(text_between(at + 1, closing));
        at = skip_blanks(closing + 1);
    }
    Text mark = {at, strspn(at, "=<>!")};
    if (!comparison->name.length || !mark.length || end_of(mark) > end)
        return false;
    comparison->relation = text_is(mark, "=") ? BINARY_EQ : binary_find(mark);
    comparison->values = text_trim(text_between(end_of(mark), end));
    return comparison->relation >= BINARY_EQ && comparison->relation <= BINARY_GE &&
           comparison->values.length;
}

// Takes text up to a comma from the start of `list`.
static Text next_in_list(Text *list) {
    const char *end = end_of(*list), *comma = memchr(list->start, ',', list->length);
    Text item = text_trim(text_between(list->start, comma ? comma : end));
    *list = text_between(comma ? comma + 1 : end, end);
    return item;
}

static Span span_of(const Reader *reader, Text text) {
    return source_span(reader->source, text.start, end_of(text));
}

// A line, or else exactly what is between quotes. Returns whether it was a line.
static bool add_text(const Reader *reader, Text text, Writer *out) {
    if (text.length < 2 || text.start[0] != '"' || end_of(text)[-1] != '"') {
        write_text(out, text);
        write_char(out, '\n');
        return true;
    }
    for (const char *at = text.start + 1; at < end_of(text) - 1;) {
        const char *start = at;
        int byte = *at == '\\' ? read_escape(&at) : (unsigned char)*at++;
        if (byte < 0)
            diag_error(reader->diags, span_of(reader, text_between(start, at)),
                       "there is no such escape");
        write_char(out, (char)byte);
    }
    return false;
}

static void read_output(const Reader *reader, const Directive *directive) {
    Expectations *expected = reader->expected;
    if (!expected->output_span.offset)
        expected->output_span =
            span_of(reader, text_between(directive->verb.start, end_of(directive->rest)));
    expected->output_ends_as_line = add_text(reader, directive->rest, &expected->output);
}

static void read_error(const Reader *reader, const Directive *directive) {
    Span span = span_of(reader, text_between(directive->verb.start, end_of(directive->rest)));
    int line = directive->follows_code ? sources_locate(reader->diags->sources, span).line : 0;
    PUSH(reader->arena, reader->expected->errors, (ExpectedError){directive->rest, line, span});
}

static void read_stop(const Reader *reader, const Directive *directive) {
    reader->expected->stop = directive->rest;
}

static void read_comparisons(const Reader *reader, const Directive *directive) {
    Text list = directive->rest;
    do {
        Text item = next_in_list(&list);
        Comparison comparison;
        if (read_comparison(item, &comparison))
            PUSH(reader->arena, reader->expected->comparisons, comparison);
        else
            diag_error(
                reader->diags, span_of(reader, item),
                "expected a comparison such as `A = 5`, `cycles <= 90` or `ram[16] = 1 2 3`");
    } while (list.length);
}

static void read_input(const Reader *reader, const Directive *directive) {
    add_text(reader, directive->rest, &reader->expected->input);
}

static void read_target(const Reader *reader, const Directive *directive) {
    reader->expected->target = directive->rest;
}

static void read_settings(const Reader *reader, const Directive *directive) {
    for (Text list = directive->rest; list.length;) {
        Text item = next_in_list(&list);
        Comparison setting;
        Wide value;
        if (read_comparison(item, &setting) && setting.relation == BINARY_EQ &&
            !setting.subscript.start && read_number(setting.values, &value))
            PUSH(reader->arena, reader->expected->settings,
                 (NamedValue){text_copy(reader->arena, setting.name), value});
        else
            diag_error(reader->diags, span_of(reader, item),
                       "expected a register and a number, as in `A = 5`");
    }
}

static void read_steps(const Reader *reader, const Directive *directive) {
    Wide steps;
    if (read_number(directive->rest, &steps) && steps > 0)
        reader->expected->step_limit = (uint64_t)steps;
    else
        diag_error(reader->diags, span_of(reader, directive->rest),
                   "expected the most instructions that may run");
}

typedef struct {
    const char *verb, *label;
    void (*read)(const Reader *reader, const Directive *directive);
} Rule;

static const Rule rules[] = {
    {"expect", "", read_comparisons}, {"expect", "output", read_output},
    {"expect", "error", read_error},  {"expect", "stop", read_stop},
    {"test", "input", read_input},    {"test", "target", read_target},
    {"test", "set", read_settings},   {"test", "steps", read_steps},
};

// A comment may well start with `expect` or `test` and be meant for people. It is ours if it
// has the shape of a directive, even a faulty one, since a check that is skipped would pass.
static bool is_ours(const Directive *directive) {
    bool expects = text_is_any_case(directive->verb, "expect");
    Text word = directive->label.length ? directive->label : name_at(directive->rest.start);
    Suggestion near = {.wrong = word};
    bool is_label = false;
    for (const Rule *rule = rules + 1; rule < rules + COUNT(rules); rule++)
        if (text_is_any_case(directive->verb, rule->verb)) {
            is_label |= text_is(word, rule->label);
            suggestion_offer(&near, text_of(rule->label));
        }
    if (!expects)
        return directive->label.length && (is_label || near.best.start);
    const char *after = skip_blanks(end_of(word));
    return directive->label.length || is_label ||
           (word.length && *after && strchr("=<>![", *after));
}

bool has_expectations(const char *text) {
    for (Directive directive; next_directive(&text, &directive);)
        if (text_is_any_case(directive.verb, "expect") && is_ours(&directive))
            return true;
    return false;
}

static void read_directive(const Reader *reader, const Directive *directive) {
    Text word = directive->label.length ? directive->label : name_at(directive->rest.start);
    bool is_comparison = !directive->label.length && strchr("=<>![", *skip_blanks(end_of(word)));
    for (const Rule *rule = rules; rule < rules + COUNT(rules); rule++)
        if (text_is_any_case(directive->verb, rule->verb) &&
            text_is_any_case(directive->label, rule->label) && (*rule->label || is_comparison)) {
            rule->read(reader, directive);
            return;
        }
    diag_error(reader->diags, span_of(reader, word), "expected %s",
               text_is_any_case(directive->verb, "expect")
                   ? "`output:`, `error:`, `stop:`, or a comparison such as `A = 5`"
                   : "`input:`, `target:`, `set:` or `steps:`");
}

Expectations expectations_read(Arena *arena, Diags *diags, const Source *source) {
    Expectations expected = {.input = writer_in_memory(arena), .output = writer_in_memory(arena)};
    Reader reader = {arena, diags, source, &expected};
    const char *at = source->text.start;
    for (Directive directive; next_directive(&at, &directive);)
        if (is_ours(&directive))
            read_directive(&reader, &directive);
    return expected;
}
