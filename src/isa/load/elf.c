// The `elf` block: a machine's published numbers and relocations.
#include "isa/load/lower.h"
#include "isa/relocation.h"

static void set_machine(Parser *p, void *facts) {
    ((ElfFacts *)facts)->machine =
        (uint32_t)expect_constant(p, "the machine's number", 0, UINT16_MAX);
}

static void set_flags(Parser *p, void *context) {
    ElfFacts *facts = context;
    facts->flags = (uint32_t)expect_constant(p, "the flags", 0, UINT32_MAX);
    if (accept_words(p, ", ignoring"))
        facts->ignored_flags = (uint32_t)expect_constant(p, "the flags", 0, UINT32_MAX);
}

static const IrExpr *parse_patch_value(Parser *p) {
    static const char *const names[PATCH_PARAMETERS] = {"target", "here", "old"};
    if (!accept_words(p, "="))
        return patch_parameter(p->arena, PATCH_TARGET);
    const Node *node = parse_expression(p);
    if (p->has_failed)
        return NULL;
    Lowering l;
    lowering_open(&l, p->loader, "relocation", node->span);
    for (int i = 0; i < PATCH_PARAMETERS; i++)
        bind_name(&l, text_of(names[i]),
                  expr_value(patch_parameter(p->arena, i), true, node->span));
    const IrExpr *value = resize_value(&l, lower_pure(&l, node), IR_MAX_BITS);
    p->has_failed = !value;
    return value;
}

// `OPERAND of "MNEMONIC"`
static Patch parse_field(Parser *p) {
    const Token *name = expect_name(p, "`data`, or an operand's name");
    expect_words(p, "of");
    IndexItems forms = expect_mnemonic(p);
    EACH (item, forms) {
        const Form *form = *item;
        EACH (field, form->fields)
            if (text_is(name->text, field->name) && field->type->kind == OPERAND_NUMBER)
                return (Patch){0, form, (int)(field - form->fields.items)};
    }
    p->has_failed |= !forms.count;
    fail_at(p, span_since(p, name), "this instruction has no number `%.*s`", TEXT_ARGS(name->text));
    return (Patch){0};
}

static void parse_patches(Parser *p, Relocation *relocation) {
    const IrArray *cells = &p->loader->machine->code->cells;
    do {
        relocation->is_data = accept_words(p, "data");
        Patch patch = relocation->is_data
                          ? data_patch(p->arena, cells->bits, cells->order,
                                       (int)expect_constant(p, "the width", 1, IR_MAX_BITS))
                          : parse_field(p);
        patch.offset = relocation->length;
        patch.value = parse_patch_value(p);
        if (p->has_failed)
            return;
        relocation->length += patch.form->length;
        PUSH(p->arena, relocation->patches, patch_trimmed(p->arena, patch));
        if (relocation->length > MAX_RELOCATION_CELLS)
            fail_at(p, p->at[-1].span, "a relocation covers at most %d cells",
                    MAX_RELOCATION_CELLS);
    } while (!relocation->is_data && accept_words(p, ","));
}

static void add_relocation(Parser *p, void *facts) {
    Relocation *relocation = NEW(p->arena, Relocation);
    relocation->number =
        (uint32_t)expect_constant(p, "a relocation's number", 0, MAX_RELOCATION_NUMBER);
    relocation->name = text_copy(p->arena, expect_name(p, "the relocation's name")->text);
    if (accept_words(p, ", fixup"))
        relocation->fixup_name = text_copy(p->arena, expect_name(p, "the fixup's name")->text);
    expect_words(p, ":");
    relocation->kind = accept_words(p, "ignored")     ? RELOCATION_IGNORED
                       : accept_words(p, "alignment") ? RELOCATION_ALIGNMENT
                       : accept_words(p, "paired")    ? RELOCATION_PAIRED
                       : accept_words(p, "indirect")  ? RELOCATION_INDIRECT
                       : accept_words(p, "leb128")    ? RELOCATION_LEB128
                                                      : RELOCATION_PLAIN;
    if (relocation->kind <= RELOCATION_PAIRED)
        parse_patches(p, relocation);
    else if (relocation->kind == RELOCATION_LEB128)
        PUSH(p->arena, relocation->patches, (Patch){.value = parse_patch_value(p)});
    if (!p->has_failed)
        ((ElfFacts *)facts)->relocations[relocation->number] = relocation;
}

void build_elf(Parser *p, Declaration *declaration) {
    static const Setting settings[] = {{"machine", set_machine},
                                       {"flags", set_flags},
                                       {"relocation", add_relocation, .may_repeat = true},
                                       {0}};
    (void)declaration;
    parse_settings(p, settings, p->loader->elf);
}
