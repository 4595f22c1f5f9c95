// The `microcode` block: signals, the ROM's address, and each instruction's steps.
#include "isa/microcode.h"

#include <inttypes.h>

#include "isa/load/loader.h"

// Steps as they were written. They are read for each use, since `operands` depends on the form.
typedef struct {
    const Token *at, *end;
} Script;

typedef struct {
    const Token *name; // a string
    bool is_operand, is_used;
    uint64_t mask, value; // of its `when`
    Script script;
} Rule;

typedef struct {
    Loader *loader;
    Microcode *microcode;
    Span span;
    Map signals, sequences;
    uint64_t taken_bits, group_count;
    int step_bits;
    VEC(Rule) rules;
    Script fetch, end, otherwise;
} Author;

static int read_count(Parser *p, uint64_t most, const char *what) {
    if (peek(p)->kind != TOKEN_NUMBER || peek(p)->value > most) {
        fail_expecting(p, arena_printf(p->arena, "%s, up to %" PRIu64, what, most));
        return 0;
    }
    return (int)take_token(p)->value;
}

// `7` or `7:4`. Gives the width.
static int read_bits(Parser *p, int *low) {
    const Token *first = peek(p);
    int high = read_count(p, 63, "the number of a bit");
    *low = accept_words(p, ":") ? read_count(p, 63, "the number of a bit") : high;
    if (*low > high)
        fail_at(p, span_since(p, first), "the higher bit comes first");
    return MAX(high - *low + 1, 1);
}

static bool touches(const Token *token) {
    return token[-1].span.offset + token[-1].span.length == token->span.offset;
}

// Tokens with no blank between them, such as `PC+` or `>MAR`. In a step, it may hold `=`.
static Text read_word(Parser *p, bool takes_equals) {
    const Token *first = peek(p);
    while (!at_end(p) && (p->at == first || touches(p->at)) && !token_is(p->at, ",") &&
           !token_is(p->at, ";") && !token_is(p->at, "}") &&
           (takes_equals || !token_is(p->at, "=")))
        take_token(p);
    if (!at_end(p) ? p->at != first : first->kind != TOKEN_END && !p->has_failed)
        return sources_text(p->diags->sources, span_since(p, first));
    fail_expecting(p, "a signal's name");
    return text_of("");
}

static void add_signal(Parser *p, Author *a, Text name, uint64_t mask, uint64_t value) {
    if (map_get(&a->signals, name))
        fail_at(p, p->at[-1].span, "`%.*s` is declared twice", TEXT_ARGS(name));
    map_put(p->arena, &a->signals, name,
            CLONE(p->arena, ControlSignal, text_copy(p->arena, name), mask, value));
}

static uint64_t take_bits(Parser *p, Author *a, int low, int bits) {
    uint64_t mask = bit_mask(bits) << low;
    if (a->taken_bits & mask)
        fail_at(p, p->at[-1].span, "bit %d of the control word is taken",
                __builtin_ctzll(a->taken_bits & mask));
    a->taken_bits |= mask;
    a->microcode->word_bits = MAX(a->microcode->word_bits, low + bits);
    return mask;
}

static void parse_signal(Parser *p, void *context) {
    Author *a = context;
    do {
        bool is_active_low = accept_words(p, "/");
        Text name = read_word(p, false);
        expect_words(p, "=");
        uint64_t mask = take_bits(p, a, read_count(p, 63, "the number of a bit"), 1);
        a->microcode->idle |= is_active_low ? mask : 0;
        add_signal(p, a, name, mask, is_active_low ? 0 : mask);
    } while (accept_words(p, ","));
}

static void parse_field(Parser *p, void *context) {
    Author *a = context;
    Text field = expect_name(p, "the field's name")->text;
    int low = 0;
    expect_words(p, "[");
    int bits = read_bits(p, &low);
    uint64_t mask = take_bits(p, a, low, bits), code = 0;
    expect_words(p, "] =");
    do {
        Text name = read_word(p, false);
        if (code > bit_mask(bits))
            fail_at(p, p->at[-1].span, "a field of %d bit%s has no room for this", bits,
                    plural((uint64_t)bits));
        if (!text_is(name, "_"))
            add_signal(p, a, name, mask, code << low);
        if (!text_is(name, "_") && !p->has_failed)
            map_put(p->arena, &a->signals,
                    text_of(arena_printf(p->arena, "%.*s=%.*s", TEXT_ARGS(field), TEXT_ARGS(name))),
                    map_get(&a->signals, name));
        code++;
    } while (accept_words(p, ","));
}

static ControlSignal *find_signal(Parser *p, const Author *a, Text name) {
    ControlSignal *signal = map_get(&a->signals, name);
    if (!signal && !p->has_failed) {
        Suggestion suggestion = {.wrong = name};
        map_suggest(&a->signals, &suggestion);
        map_suggest(&a->sequences, &suggestion);
        fail_at(p, p->at[-1].span, "no signal or sequence is called `%.*s`%s", TEXT_ARGS(name),
                suggestion_hint(p->arena, &suggestion));
    }
    return signal;
}

static void parse_exclusive(Parser *p, void *context) {
    Author *a = context;
    uint64_t group = 1ULL << a->group_count++ % 64;
    do {
        ControlSignal *signal = find_signal(p, a, read_word(p, false));
        if (signal)
            signal->groups |= group;
    } while (accept_words(p, ","));
}

static void parse_address(Parser *p, void *context) {
    Author *a = context;
    Microcode *microcode = a->microcode;
    do {
        const Token *name = expect_name(p, "`opcode`, `step`, an input's name or `_`");
        RomPart part = {token_is(name, "opcode") ? PART_OPCODE
                        : token_is(name, "step") ? PART_STEP
                        : token_is(name, "_")    ? PART_UNUSED
                                                 : PART_INPUT,
                        text_copy(p->arena, name->text), .bits = 1};
        if (part.kind <= PART_STEP && expect_words(p, "[")) {
            part.bits = read_bits(p, &part.low);
            expect_words(p, "]");
        }
        if (microcode->address_bits + part.bits > MAX_ROM_ADDRESS_BITS)
            fail_at(p, name->span, "a control ROM has at most %d address bits",
                    MAX_ROM_ADDRESS_BITS);
        if (p->has_failed)
            return;
        EACH (earlier, microcode->parts)
            earlier->place += part.bits;
        microcode->address_bits += part.bits;
        microcode->opcode_mask |= part.kind == PART_OPCODE ? bit_mask(part.bits) << part.low : 0;
        a->step_bits += part.kind == PART_STEP ? part.bits : 0;
        PUSH(p->arena, microcode->parts, part);
    } while (accept_words(p, ","));
}

// It goes on in the next line after a `;`.
static Script read_script(Parser *p) {
    expect_words(p, "=");
    Script script = {p->at};
    while (!at_end(p) && !token_is(p->at, "}") && (!p->at->starts_line || token_is(p->at - 1, ";")))
        take_token(p);
    script.end = p->at;
    return script;
}

static void parse_sequence(Parser *p, void *context) {
    Author *a = context;
    Text name = expect_name(p, "the sequence's name")->text;
    Script script = read_script(p);
    map_put(p->arena, &a->sequences, name, CLONE(p->arena, Script, script.at, script.end));
}

static void parse_fetch(Parser *p, void *context) {
    ((Author *)context)->fetch = read_script(p);
}

static void parse_end(Parser *p, void *context) {
    ((Author *)context)->end = read_script(p);
}

static void parse_otherwise(Parser *p, void *context) {
    ((Author *)context)->otherwise = read_script(p);
}

static void parse_input(Parser *p, const Author *a, Rule *rule) {
    bool holds = !accept_words(p, "!");
    const Token *name = expect_name(p, "an input's name");
    EACH (part, a->microcode->parts) {
        if (part->kind == PART_INPUT && text_is(name->text, part->name)) {
            rule->mask |= 1ULL << part->place;
            rule->value |= (uint64_t)holds << part->place;
            return;
        }
    }
    fail_at(p, name->span, "`%.*s` is no input in the `address` above", TEXT_ARGS(name->text));
}

static void parse_rule(Parser *p, Author *a, bool is_operand) {
    size_t first = a->rules.count;
    Rule rule = {.is_operand = is_operand};
    do
        PUSH(p->arena, a->rules, (Rule){expect_string(p, "a mnemonic or a syntax string")});
    while (accept_words(p, ","));
    if (!is_operand && accept_words(p, "when"))
        do
            parse_input(p, a, &rule);
        while (accept_words(p, "&&"));
    rule.script = read_script(p);
    for (size_t i = first; i < a->rules.count; i++) {
        rule.name = a->rules.items[i].name;
        a->rules.items[i] = rule;
    }
}

static void parse_operand(Parser *p, void *context) {
    parse_rule(p, context, true);
}

static void parse_line(Parser *p, void *context) {
    static const Setting settings[] = {{"address", parse_address},   {"signal", parse_signal},
                                       {"field", parse_field},       {"exclusive", parse_exclusive},
                                       {"sequence", parse_sequence}, {"fetch", parse_fetch},
                                       {"end", parse_end},           {"otherwise", parse_otherwise},
                                       {"operand", parse_operand},   {NULL}};
    if (peek(p)->kind == TOKEN_STRING)
        parse_rule(p, context, false);
    else
        parse_setting(p, settings, context);
}

// ---- From scripts to steps

typedef struct {
    Author *author;
    const Form *form;
    MicroSteps steps;
    int depth;
} Expansion;

static void assert_signal(Parser *p, Expansion *x, Text name) {
    const ControlSignal *signal = find_signal(p, x->author, name);
    MicroStep *step = &LAST(x->steps);
    if (!signal)
        return;
    EACH (other, step->signals) {
        if (*other == signal)
            return;
        if (((*other)->mask & signal->mask) || ((*other)->groups & signal->groups))
            fail_at(p, p->at[-1].span, "`%s` and `%s` cannot be in one step", (*other)->name,
                    signal->name);
    }
    step->mask |= signal->mask;
    step->value |= signal->value;
    PUSH(p->arena, step->signals, signal);
}

static bool is_named_at(const Author *a, const Rule *rule, Span span) {
    Text written = sources_text(a->loader->diags->sources, span), quoted = rule->name->text;
    return text_equal(written, string_inside(rule->name)) ||
           (written.length >= quoted.length &&
            memcmp(written.start, quoted.start, quoted.length) == 0);
}

static void expand(Expansion *x, Script script);

// Gives whether they have any steps.
static bool expand_operands(Expansion *x) {
    bool has_steps = false;
    for (size_t i = 0; x->form && i < x->form->choices.count; i++) {
        EACH (rule, x->author->rules) {
            if (!rule->is_operand || !is_named_at(x->author, rule, x->form->choices.items[i]))
                continue;
            if (has_steps)
                PUSH(x->author->loader->arena, x->steps, (MicroStep){0});
            rule->is_used = has_steps = true;
            expand(x, rule->script);
        }
    }
    return has_steps;
}

// Adds to the last step, and starts another at each `;`.
static void expand(Expansion *x, Script script) {
    enum { MAX_DEPTH = 8, MOST_STEPS = 1 << MAX_ROM_ADDRESS_BITS };
    Loader *loader = x->author->loader;
    Parser *p = &(Parser){loader, loader->arena, loader->diags, script.at, script.end};
    if (++x->depth > MAX_DEPTH)
        fail_at(p, script.at->span, "sequences are nested more than %d deep here", MAX_DEPTH);
    while (!at_end(p) && x->steps.count < MOST_STEPS && !diags_are_full(p->diags)) {
        if (accept_words(p, ";")) {
            PUSH(p->arena, x->steps, (MicroStep){0});
            continue;
        }
        Text word = read_word(p, true);
        const Script *sequence = map_get(&x->author->sequences, word);
        const char *arrow = memchr(word.start, '>', word.length);
        if (sequence) {
            expand(x, *sequence);
        } else if (text_is(word, "operands")) {
            if (!expand_operands(x))
                accept_words(p, ";");
        } else if (arrow && !map_get(&x->author->signals, word)) {
            assert_signal(p, x, text_between(word.start, arrow + 1));
            assert_signal(p, x, text_between(arrow, word.start + word.length));
        } else if (!text_is(word, "_")) {
            assert_signal(p, x, word);
        }
    }
    x->depth--;
}

static MicroSteps steps_of(Author *a, const Form *form, Script script) {
    Expansion x = {a, form};
    const Script parts[] = {a->fetch, script};
    for (size_t i = !a->fetch.at; i < COUNT(parts); i++) {
        PUSH(a->loader->arena, x.steps, (MicroStep){0});
        expand(&x, parts[i]);
    }
    expand(&x, a->end);
    if (x.steps.count > 1ULL << a->step_bits)
        diag_error(a->loader->diags, script.at ? script.at[-1].span : a->span,
                   "%s takes %zu steps, and a step counter of %d bit%s has only %llu",
                   form ? arena_printf(a->loader->arena, "`%s`", form->mnemonic) : "this",
                   x.steps.count, a->step_bits, plural((uint64_t)a->step_bits),
                   1ULL << a->step_bits);
    return x.steps;
}

static void PRINTF_LIKE(3, 4) add_misfit(const Author *a, Span span, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PUSH(a->loader->arena, a->microcode->misfits,
         (Remark){span, arena_vprintf(a->loader->arena, format, values)});
    va_end(values);
}

static bool covers_all_inputs(const MicroRoutine *routine) {
    uint64_t inputs = 0, some = 0;
    EACH (variant, routine->variants)
        inputs |= variant->mask;
    do {
        bool is_covered = false;
        EACH (variant, routine->variants)
            is_covered |= (some & variant->mask) == variant->value;
        if (!is_covered)
            return false;
        some = (some - inputs) & inputs;
    } while (some);
    return true;
}

// The shortest way through its microcode gives an instruction its cycles.
static void time_form(const Author *a, Form *form, const MicroRoutine *routine) {
    uint64_t fewest = UINT64_MAX;
    EACH (variant, routine->variants)
        fewest = MIN(fewest, variant->steps.count);
    if (form->cycles != 1 && form->cycles != fewest && !form->has_extra_cycles)
        add_misfit(a, form->span,
                   "`%s` is said to take %" PRIu64 " cycles, but its microcode has %" PRIu64
                   " steps; leave `cycles` out",
                   form->mnemonic, form->cycles, fewest);
    // Semantics that add cycles may do so on every way, and then only a stated count is right.
    if (form->cycles == 1)
        form->cycles = fewest;
}

// Rules for its whole syntax string come before those for its mnemonic.
static const MicroRoutine *routine_of(Author *a, Form *form) {
    Arena *arena = a->loader->arena;
    MicroRoutine *routine = CLONE(arena, MicroRoutine, form);
    for (int pass = 0; pass < 2; pass++) {
        EACH (rule, a->rules) {
            if (rule->is_operand || covers_all_inputs(routine) ||
                !(pass ? text_is_any_case(string_inside(rule->name), form->mnemonic)
                       : is_named_at(a, rule, form->span)))
                continue;
            rule->is_used = true;
            PUSH(arena, routine->variants,
                 (MicroVariant){rule->mask, rule->value, steps_of(a, form, rule->script)});
        }
    }
    if (covers_all_inputs(routine))
        time_form(a, form, routine);
    else
        add_misfit(a, form->span, "`%s` has no microcode%s", form->mnemonic,
                   routine->variants.count
                       ? " for some values of the inputs; add a line without `when`"
                       : "");
    return routine;
}

static bool are_alike(const MicroRoutine *x, const MicroRoutine *y) {
    for (size_t i = 0; i < x->variants.count && i < y->variants.count; i++) {
        const MicroVariant *v = &x->variants.items[i], *w = &y->variants.items[i];
        if (v->mask != w->mask || v->value != w->value || v->steps.count != w->steps.count)
            return false;
        for (size_t j = 0; j < v->steps.count; j++)
            if (v->steps.items[j].mask != w->steps.items[j].mask ||
                v->steps.items[j].value != w->steps.items[j].value)
                return false;
    }
    return x->variants.count == y->variants.count;
}

// Whether the ROM can see that `specific` is carved out of `general`.
static bool outranks(const Microcode *microcode, const Form *specific, const Form *general) {
    uint64_t seen = specific->mask[0] & microcode->opcode_mask;
    return seen & ~general->mask[0] && !(general->mask[0] & microcode->opcode_mask & ~seen);
}

static void place_routine(Author *a, const MicroRoutine *routine) {
    const Microcode *microcode = a->microcode;
    const Form *form = routine->form;
    uint64_t mask = gathered_bits(form->mask[0], microcode->opcode_mask);
    uint64_t fixed = gathered_bits(form->fixed[0], microcode->opcode_mask);
    for (uint64_t opcode = 0; opcode < microcode->opcode_count; opcode++) {
        const MicroRoutine **place = &microcode->by_opcode[opcode];
        if ((opcode & mask) != fixed)
            continue;
        if (!(*place)->form || outranks(microcode, form, (*place)->form))
            *place = routine;
        else if (!outranks(microcode, (*place)->form, form) && !are_alike(*place, routine))
            add_misfit(a, form->span,
                       "the control ROM sees the same opcode for this and for `%s`, but their "
                       "microcode differs",
                       (*place)->form->mnemonic);
    }
}

void build_microcode(Parser *p, Declaration *declaration) {
    Microcode *microcode = NEW(p->arena, Microcode);
    Author a = {p->loader, microcode, declaration->keyword->span};
    size_t errors = p->diags->errors;
    parse_lines(p, parse_line, &a);
    if (p->diags->errors == errors && (!microcode->opcode_mask || !microcode->word_bits))
        diag_error(p->diags, a.span,
                   "microcode needs signals, and a line such as `address opcode[7:0], step[2:0]`");
    if (p->diags->errors > errors)
        return;
    MicroRoutine *other = NEW(p->arena, MicroRoutine);
    PUSH(p->arena, other->variants, (MicroVariant){.steps = steps_of(&a, NULL, a.otherwise)});
    microcode->opcode_count = 1ULL << __builtin_popcountll(microcode->opcode_mask);
    microcode->by_opcode = NEW_ARRAY(p->arena, const MicroRoutine *, microcode->opcode_count);
    for (uint64_t opcode = 0; opcode < microcode->opcode_count; opcode++)
        microcode->by_opcode[opcode] = other;
    EACH (form, p->loader->machine->forms)
        place_routine(&a, routine_of(&a, (Form *)*form));
    EACH (rule, a.rules)
        if (!rule->is_used)
            add_misfit(&a, rule->name->span, "no instruction uses this microcode");
    p->loader->machine->microcode = microcode;
}
