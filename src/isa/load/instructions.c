// Declarations of instructions and pseudo-instructions.
#include "isa/load/pattern.h"

typedef VEC(const Token *) ExpansionStrings;

static Form *new_form(Parser *p, const Declaration *declaration, const Pattern *pattern) {
    const Machine *machine = p->loader->machine;
    if (machine->forms.count + machine->pseudos.count >= MAX_FORMS)
        fail_at(p, pattern->span, "a machine has at most %d forms of instructions", MAX_FORMS);
    return CLONE(p->arena, Form, .category = declaration->category, .doc = declaration->doc,
                 .span = pattern->span,
                 .source_span = span_join(declaration->keyword->span, declaration->end[-1].span));
}

// A `when` on a class's alternatives alone may rule a variant out.
static void add_form(Arena *arena, Forms *forms, Form *form) {
    if (form->condition && ir_is_const(form->condition, 0))
        return;
    form->index = (int)forms->count;
    PUSH(arena, *forms, form);
}

static void note_choices(const Parser *p, const Form *form, size_t earlier_errors) {
    if (p->diags->errors > earlier_errors)
        EACH (choice, form->choices)
            diag_note(p->diags, *choice, "with this alternative");
}

static void build_form(Parser *p, Form *form, const Variant *variant) {
    const Instance *instance = instantiate(p, form, variant);
    if (!instance)
        return;
    size_t earlier_errors = p->diags->errors;
    Lowering l;
    open_form(&l, p->loader, form, instance);
    if (form->condition && ir_is_const(form->condition, 0))
        return;
    lower_semantics(&l, form, variant->pattern->body);
    note_choices(p, form, earlier_errors);
    if (lay_out_encoding(p->loader, form, instance))
        add_form(p->arena, &p->loader->machine->forms, form);
    else
        p->has_failed = true;
    p->has_failed |= l.has_failed; // the other variants would say the same
}

Pattern *parse_instruction(Parser *p) {
    Pattern *pattern = NEW(p->arena, Pattern);
    parse_spellings(p, pattern);
    if (!accept_words(p, "="))
        fail_expecting(p, "`=` and the instruction's bits");
    PUSH(p->arena, pattern->fragments, parse_fragment(p, pattern, text_of("")));
    parse_clauses(p, pattern);
    if (token_is(peek(p), "{"))
        pattern->body = parse_block(p);
    return pattern;
}

// `pattern` may be NULL.
static Variants variants_of(Parser *p, const Pattern *pattern) {
    Variants variants = {0};
    if (pattern && !p->has_failed)
        add_variants(p, &variants, pattern);
    return variants;
}

static Form *new_prefixed_form(Parser *p, const Declaration *declaration, const Variant *variant,
                               const Form *plain) {
    Form *form = new_form(p, declaration, variant->pattern);
    form->plain = plain;
    form->opcode = plain->opcode;
    return form;
}

void build_instruction(Parser *p, Declaration *declaration) {
    const Pattern *pattern = parse_instruction(p);
    HostCode handler = accept_words(p, "handler") ? parse_host_code(p) : (HostCode){0};
    Opcode opcode = number_opcode(p, declaration, pattern);
    Variants variants = variants_of(p, pattern);
    Variants prefixed = variants_of(p, with_prefix(p, pattern, opcode));
    for (size_t i = 0; i < variants.count && !p->has_failed; i++) {
        Form *form = new_form(p, declaration, pattern);
        form->opcode = opcode;
        form->handler = handler;
        build_form(p, form, variants.items[i]);
        if (prefixed.count && !p->has_failed)
            build_form(p, new_prefixed_form(p, declaration, prefixed.items[i], form),
                       prefixed.items[i]);
    }
}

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
    EACH (string, strings)
        if (strings.count > 1 && !p->has_failed && !string_inside(*string).length)
            fail_at(p, (*string)->span, "only an expansion of one line can be empty");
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
    Respelling pair = {expect_text(p, "a mnemonic")};
    expect_words(p, "with");
    pair.to = expect_text(p, "a mnemonic");
    PUSH(p->arena, p->loader->machine->pairs, pair);
}

void build_timing(Parser *p, Declaration *declaration) {
    (void)declaration;
    uint64_t cycles = (uint64_t)expect_constant(p, "the cycles", 0, UINT32_MAX);
    expect_words(p, "for");
    do {
        const Token *name = peek(p);
        const char *mnemonic = expect_text(p, "a mnemonic");
        bool was_found = false;
        EACH (form, p->loader->machine->forms)
            if (strcmp((*form)->mnemonic, mnemonic) == 0) {
                ((Form *)*form)->cycles = cycles; // the machine is still the loader's own
                was_found = true;
            }
        if (!was_found && !p->diags->errors)
            fail_at(p, name->span, "no instruction has the mnemonic `%s`", mnemonic);
    } while (accept_words(p, ","));
}
