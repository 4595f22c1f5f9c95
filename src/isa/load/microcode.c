// Parses the `microcode` block: signals, the ROM's address, and each instruction's script.
#include "isa/load/microcode.h"

#include <inttypes.h>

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

Text read_word(Parser *p, bool takes_equals) {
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

ControlSignal *find_signal(Parser *p, const Author *a, Text name) {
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
    if (a->group_count == 64)
        fail_at(p, p->at[-1].span, "microcode has at most 64 lines `exclusive`");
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
    fill_control_rom(&a);
    p->loader->machine->microcode = microcode;
}
