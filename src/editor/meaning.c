// What the word at the cursor stands for.
#include "editor/assist.h"
#include "editor/vocabulary.h"
#include "isa/instruction.h"

const char *assist_syntax(const Analysis *a, const Form *form) {
    const char *names[MAX_FIELDS] = {0};
    for (size_t i = 0; i < form->fields.count; i++)
        names[i] = form->fields.items[i].name;
    Writer out = writer_in_memory(a->arena);
    instruction_write(&out, machine_dialect_for(a->machine, a->root), &(Instruction){form}, 0,
                      names);
    return writer_string(&out);
}

static const Definition *find_definition(const Analysis *a, const char *name) {
    EACH (definition, a->machine->definitions)
        if (text_is_any_case(sources_text(&a->sources, definition->name), name))
            return definition;
    return NULL;
}

// A name that no declaration has to itself belongs to its operand type, or its register file.
static KnownName machine_name(const Analysis *a, Text word) {
    const Register *reg = machine_find_register(a->machine, word);
    const OperandType *type = NULL;
    Vocabulary words =
        vocabulary_of(a->arena, a->machine, machine_dialect_for(a->machine, a->root));
    EACH (operand, words.operands)
        type = text_is_any_case(word, operand->text) ? operand->type : type;
    if (!reg && !type)
        return (KnownName){0};
    KnownName known = {NAME_REGISTER, word, type ? type->span : (Span){0}};
    if (reg)
        known.value = arena_printf(a->arena, "%d bit%s", reg->var.bits, plural(reg->var.bits));
    const Definition *definition = find_definition(a, text_copy(a->arena, word));
    if (!definition && type)
        definition = find_definition(a, type->name);
    if (definition) {
        known.span = definition->name;
        known.doc = definition->doc;
    }
    return known;
}

KnownName assist_meaning(const Analysis *a) {
    const Outline *outline = &a->outline.names;
    if (outline->meant.name.start || a->kind != TEXT_ASSEMBLY || !outline->word.offset)
        return outline->meant;
    return machine_name(a, sources_text(&a->sources, outline->word));
}

Span assist_definition(const Analysis *a) {
    KnownName meant = assist_meaning(a);
    return meant.name.start || !a->outline.form ? meant.span : a->outline.form->span;
}
