// Declarations of pseudo-instructions. An expansion stays text, with holes for its arguments, since
// only the assembler can tell which instructions it means.
#include <limits.h>

#include "isa/load/pattern.h"

typedef VEC(const Token *) ExpansionStrings;

typedef struct {
    Lowering *l;
    const Instance *instance;
    VEC(const Node *) braces;
} ExpansionBuilder;

static int collect_expression(Parser *inside, void *context) {
    ExpansionBuilder *builder = context;
    PUSH(inside->arena, builder->braces, parse_expression(inside));
    return (int)builder->braces.count - 1;
}

static void add_part(Arena *arena, ExpansionLine *line, const char *text,
                     const ExpansionArgument *argument) {
    SpellingPart *last = &LAST(line->text);
    last->text = text_join(arena, last->text, text);
    if (!argument)
        return;
    last->field = (int)line->arguments.count;
    PUSH(arena, line->arguments, *argument);
    PUSH(arena, line->text, (SpellingPart){"", -1});
}

static void pass_field_on(const Lowering *l, const Form *form, ExpansionLine *line, int field) {
    const IrExpr *value = ir_var(l->arena, l->function->parameters.items[PARAMETER_FIELDS + field]);
    add_part(l->arena, line, "",
             &(ExpansionArgument){value, form->fields.items[field].type->is_signed, field});
}

static void add_argument(const ExpansionBuilder *builder, const Form *form, ExpansionLine *line,
                         const Node *node) {
    Lowering *l = builder->l;
    int slot =
        node->kind == NODE_NAME ? find_slot(builder->instance->pattern, node->token->text) : -1;
    if (slot < 0) {
        Value value = lower_pure(l, node);
        const IrExpr *e = resize_value(l, value, IR_MAX_BITS);
        add_part(l->arena, line, "", &(ExpansionArgument){e, value.is_signed, -1});
    } else if (builder->instance->fillings[slot].chosen) {
        Spelling spliced = instance_spelling(l->arena, builder->instance->fillings[slot].chosen);
        EACH (part, spliced) {
            add_part(l->arena, line, part->text, NULL);
            if (part->field >= 0)
                pass_field_on(l, form, line, part->field);
        }
    } else {
        pass_field_on(l, form, line, builder->instance->fillings[slot].field);
    }
}

static void pass_prefix_on(const Lowering *l, const Form *form, ExpansionLine *line) {
    EACH (part, *l->loader->prefix->spellings.items) {
        add_part(l->arena, line, part->text, NULL);
        if (part->field >= 0)
            pass_field_on(l, form, line, part->field);
    }
    add_part(l->arena, line, " ", NULL);
}

static void build_expansion(Parser *p, Form *form, const Variant *variant,
                            ExpansionStrings strings) {
    Lowering l;
    ExpansionBuilder builder = {&l, instantiate(p, form, variant)};
    if (!builder.instance)
        return;
    open_form(&l, p->loader, form, builder.instance);
    EACH (string, strings) {
        Spelling written = parse_template(p, *string, collect_expression, &builder);
        if (p->has_failed)
            return;
        ExpansionLine line = {.span = (*string)->span};
        PUSH(p->arena, line.text, (SpellingPart){"", -1});
        if (form->plain && string == strings.items && string_inside(*string).length)
            pass_prefix_on(&l, form, &line);
        EACH (part, written) {
            add_part(p->arena, &line, part->text, NULL);
            if (part->field >= 0)
                add_argument(&builder, form, &line, builder.braces.items[part->field]);
        }
        PUSH(p->arena, form->expansion, line);
    }
    p->has_failed |= l.has_failed;
    add_form(p->arena, &p->loader->machine->pseudos, form);
}

// A class with an alternative for each code of a type of names.
static OperandClass *class_of_names(Parser *p, const Slot *slot) {
    Arena *arena = p->loader->scratch;
    const OperandType *type = slot->type;
    OperandClass *operand_class = CLONE(arena, OperandClass, type->name);
    Pattern *pattern = NULL;
    EACH (name, type->names) {
        if (!pattern || name->code != name[-1].code) {
            pattern = CLONE(arena, Pattern, .span = slot->span);
            EncodingItem *code =
                CLONE(arena, EncodingItem, .value = name->code, .bits = type->bits);
            EncodingUnit *unit = CLONE(arena, EncodingUnit, {code, 1});
            PUSH(arena, pattern->fragments, (Fragment){text_of(""), {unit, 1}});
            add_variants(p, &operand_class->variants, pattern);
        }
        Spelling spelling = {0};
        PUSH(arena, spelling, (SpellingPart){name->text, -1});
        PUSH(arena, pattern->spellings, spelling);
    }
    return operand_class;
}

static int number_slot(Parser *inside, void *pattern) {
    const Node *node = parse_expression(inside);
    int slot = node->kind == NODE_NAME ? find_slot(pattern, node->token->text) : -1;
    return slot < 0 ? INT_MAX : slot;
}

// The assembler passes operands on as tokens of their own. One that is part of a word, as in
// `"sub{size} r0"`, must be text instead, so it becomes a class.
static void splice_suffixes(Parser *p, Pattern *pattern, const Token *string) {
    Spelling line = parse_template(p, string, number_slot, pattern);
    for (size_t i = 0; i + 1 < line.count && !p->has_failed; i++) {
        const SpellingPart *part = &line.items[i];
        size_t length = strlen(part->text);
        bool is_in_word =
            (length ? is_name_char(part->text[length - 1]) || part->text[length - 1] == '.'
                    : i > 0) ||
            is_name_char(*part[1].text);
        Slot *slot = part->field == INT_MAX ? NULL : &pattern->slots.items[part->field];
        if (is_in_word && slot && slot->type && slot->type->kind == OPERAND_NAME &&
            !slot->type->registers && !slot->choices)
            *slot = (Slot){slot->name, slot->span, .operand_class = class_of_names(p, slot)};
    }
}

void build_pseudo(Parser *p, Declaration *declaration) {
    Pattern *pattern = NEW(p->arena, Pattern);
    parse_spellings(p, pattern);
    if (accept_words(p, "when"))
        pattern->condition = parse_expression(p);
    expect_words(p, "=");
    ExpansionStrings strings = {0};
    do
        PUSH(p->arena, strings, expect_string(p, "an instruction"));
    while (accept_words(p, ","));
    EACH (string, strings) {
        if (strings.count > 1 && !p->has_failed && !string_inside(*string).length)
            fail_at(p, (*string)->span, "only an expansion of one line can be empty");
        splice_suffixes(p, pattern, *string);
    }
    Variants variants = variants_of(p, pattern);
    Variants prefixed = variants_of(p, with_prefix(p, pattern, (Opcode){0}));
    for (size_t i = 0; i < variants.count && !p->has_failed; i++) {
        Form *form = new_form(p, declaration, pattern);
        build_expansion(p, form, variants.items[i], strings);
        if (prefixed.count && !p->has_failed)
            build_expansion(p, new_prefixed_form(p, declaration, prefixed.items[i], form),
                            prefixed.items[i], strings);
    }
}

const Form *add_empty_pseudo(Parser *p, const Declaration *declaration, const Pattern *pattern) {
    const Token *empty = &(Token){TOKEN_STRING, .text = text_of("\"\""), .span = pattern->span};
    Form *form = new_form(p, declaration, pattern);
    Variants variants = variants_of(p, pattern);
    if (!p->has_failed)
        build_expansion(p, form, variants.items[0], (ExpansionStrings){&empty, 1});
    return form;
}

void build_pair(Parser *p, Declaration *declaration) {
    (void)declaration;
    Respelling pair = {expect_written_mnemonic(p)};
    expect_words(p, "with");
    pair.to = expect_written_mnemonic(p);
    PUSH(p->arena, p->loader->machine->pairs, pair);
}
