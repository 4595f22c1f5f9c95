// Operand classes, and the expansion of a pattern into one variant for each
// choice among their alternatives.
#include "isa/load/pattern.h"

void add_variants(Parser *p, Variants *variants, const Pattern *pattern) {
    size_t count = 1;
    EACH (slot, pattern->slots)
        if (slot->operand_class && count <= MAX_FORMS)
            count *= slot->operand_class->variants.count;
    if (variants->count + count > MAX_FORMS)
        fail_at(p, pattern->span,
                "with its operand classes spelt out, this passes %d forms; a type such as "
                "`one of` needs only one",
                MAX_FORMS);
    for (size_t number = 0; number < count && !p->has_failed; number++) {
        const Variant **chosen = NEW_ARRAY(p->arena, const Variant *, pattern->slots.count);
        for (size_t i = pattern->slots.count, rest = number; i--;) {
            const OperandClass *operand_class = pattern->slots.items[i].operand_class;
            if (!operand_class)
                continue;
            chosen[i] = operand_class->variants.items[rest % operand_class->variants.count];
            rest /= operand_class->variants.count;
        }
        PUSH(p->arena, *variants, CLONE(p->arena, Variant, pattern, chosen));
    }
}

static void include_class(Parser *p, OperandClass *operand_class) {
    const Token *name = peek(p);
    const Symbol *other = expect_symbol(p, SYMBOL_CLASS, "class of operands");
    if (!other)
        return;
    const OperandClass *included = other->operand_class;
    if (included->has_parameters || operand_class->has_parameters)
        fail_at(p, name->span, "a class with parameters cannot be joined with another");
    else if (operand_class->variants.count + included->variants.count > MAX_FORMS)
        fail_at(p, name->span, "a class has at most %d alternatives", MAX_FORMS);
    else
        EACH (variant, included->variants)
            PUSH(p->arena, operand_class->variants, *variant);
}

static void parse_alternative(Parser *p, void *context) {
    OperandClass *operand_class = context;
    if (peek(p)->kind == TOKEN_NAME) {
        include_class(p, operand_class);
        return;
    }
    Pattern *pattern = NEW(p->arena, Pattern);
    parse_spellings(p, pattern);
    if (accept_words(p, "="))
        PUSH(p->arena, pattern->fragments, parse_fragment(p, pattern, text_of("")));
    while (peek(p)->kind == TOKEN_NAME && token_is(peek_ahead(p, 1), "=")) {
        const Token *name = take_token(p);
        take_token(p);
        EACH (earlier, pattern->fragments)
            if (text_equal(earlier->name, name->text))
                fail_at(p, name->span, "these bits are already given");
        PUSH(p->arena, pattern->fragments, parse_fragment(p, pattern, name->text));
    }
    parse_clauses(p, pattern);
    pattern->body = parse_body(p);
    if (!p->has_failed)
        add_variants(p, &operand_class->variants, pattern);
}

void parse_class(Parser *p, OperandClass *operand_class) {
    const Token *first = peek(p);
    operand_class->has_parameters = token_is(first, "(");
    if (operand_class->has_parameters)
        operand_class->parameters = parse_parameters(p);
    parse_lines(p, parse_alternative, operand_class);
    if (!operand_class->variants.count)
        fail_at(p, first->span, "a class needs an alternative, such as `\"#{n:u8}\" = n => n`");
}

static Instance *fill_slots(Arena *arena, Form *form, const Variant *variant) {
    const Pattern *pattern = variant->pattern;
    Filling *fillings = NEW_ARRAY(arena, Filling, pattern->slots.count);
    for (size_t i = 0; i < pattern->slots.count; i++) {
        const Slot *slot = &pattern->slots.items[i];
        if (form->choices.count > MAX_NESTING)
            break;
        if (slot->operand_class) {
            PUSH(arena, form->choices, variant->chosen[i]->pattern->span);
            fillings[i].chosen = fill_slots(arena, form, variant->chosen[i]);
        } else {
            fillings[i].field = (int)form->fields.count;
            PUSH(arena, form->fields,
                 (Field){text_copy(arena, slot->name), slot->type, slot->type->bits,
                         .span = slot->span});
        }
    }
    return CLONE(arena, Instance, pattern, fillings);
}

static size_t count_spellings(const Instance *instance) {
    size_t count = instance->pattern->spellings.count;
    for (size_t i = 0; i < instance->pattern->slots.count && count <= MAX_SPELLINGS; i++)
        if (instance->fillings[i].chosen)
            count *= count_spellings(instance->fillings[i].chosen);
    return count;
}

// Adds to the literal text that ends `spelling`.
static void add_literal(Arena *arena, Spelling *spelling, const char *text) {
    const char **last = &LAST(*spelling).text;
    if (*text)
        *last = **last ? text_join(arena, *last, text) : text;
}

// `*number` picks among the spellings, a digit for each pattern.
static void spell(Arena *arena, Spelling *spelling, const Instance *instance, size_t *number) {
    const Pattern *pattern = instance->pattern;
    const Spelling *own = &pattern->spellings.items[*number % pattern->spellings.count];
    *number /= pattern->spellings.count;
    EACH (part, *own) {
        add_literal(arena, spelling, part->text);
        if (part->field < 0)
            break;
        Filling filling = instance->fillings[part->field];
        if (filling.chosen) {
            spell(arena, spelling, filling.chosen, number);
        } else {
            LAST(*spelling).field = filling.field;
            PUSH(arena, *spelling, (SpellingPart){"", -1});
        }
    }
}

static Spelling numbered_spelling(Arena *arena, const Instance *instance, size_t number) {
    Spelling spelling = {0};
    PUSH(arena, spelling, (SpellingPart){"", -1});
    spell(arena, &spelling, instance, &number);
    return spelling;
}

Spelling instance_spelling(Arena *arena, const Instance *instance) {
    return numbered_spelling(arena, instance, 0);
}

// An empty alternative may leave a blank at either end.
static void trim_spelling(Arena *arena, Spelling *spelling) {
    spelling->items[0].text += strspn(spelling->items[0].text, " ");
    Text last = text_of(LAST(*spelling).text);
    while (last.length && last.start[last.length - 1] == ' ')
        last.length--;
    if (last.start[last.length])
        LAST(*spelling).text = text_copy(arena, last);
}

const Instance *instantiate(Parser *p, Form *form, const Variant *variant) {
    const Instance *instance = fill_slots(p->arena, form, variant);
    if (form->fields.count > MAX_FIELDS || form->choices.count > MAX_NESTING) {
        fail_at(p, form->span, "with its classes spelt out, this has more than %d operands",
                MAX_FIELDS);
        return NULL;
    }
    size_t count = count_spellings(instance);
    if (count > MAX_SPELLINGS)
        fail_at(p, form->span, "with its classes spelt out, this has more than %d spellings",
                MAX_SPELLINGS);
    for (size_t i = 0; i < count && !p->has_failed; i++) {
        Spelling spelling = numbered_spelling(p->arena, instance, i);
        trim_spelling(p->arena, &spelling);
        if (spelling.count == 1 && !*spelling.items[0].text)
            fail_at(p, form->span, "an instruction's syntax cannot be empty");
        PUSH(p->arena, form->spellings, spelling);
    }
    if (p->has_failed)
        return NULL;
    const char *start = form->spellings.items[0].items[0].text;
    form->mnemonic = form->plain ? form->plain->mnemonic
                                 : text_copy(p->arena, (Text){start, strcspn(start, " \t")});
    return instance;
}
