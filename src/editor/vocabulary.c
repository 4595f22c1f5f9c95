#include "editor/vocabulary.h"

#include "isa/hosting.h"

enum { MAX_SPELT_OUT = 4096 }; // words of one spelling

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    Vocabulary found;
    Map mnemonics, operands, types;
    const Form *form;
    size_t budget;
} Collector;

static void add_operands(Collector *c, const OperandType *type) {
    if (map_get_pointer(&c->types, type))
        return;
    map_put_pointer(c->arena, &c->types, type, type);
    EACH (name, type->names)
        if (*name->text && !map_get(&c->operands, text_of(name->text))) {
            map_put(c->arena, &c->operands, text_of(name->text), type);
            PUSH(c->arena, c->found.operands, (OperandWord){name->text, type});
        }
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (is_name_char(text[length]) || text[length] == '.')
        length++;
    return length;
}

// Goes on with the first word of a spelling, from `part`. Gives the part in which that word ends.
static const SpellingPart *spell_out(Collector *c, const char *start, const SpellingPart *part) {
    Writer literal = writer_in_memory(c->arena);
    write_string(&literal, start);
    dialect_write_literal(&literal, c->dialect, part->text, !*start);
    const char *text = writer_string(&literal);
    Text word = {text, word_length(text)};
    const OperandType *type = part->field < 0 ? NULL : c->form->fields.items[part->field].type;
    if (type && type->kind == OPERAND_NAME && word.length && !text[word.length]) {
        const SpellingPart *last = part;
        EACH (name, type->names)
            if (c->budget)
                last = spell_out(c, text_join(c->arena, text, name->text), part + 1);
        return last;
    }
    c->budget--;
    if (word.length && !map_get(&c->mnemonics, word)) {
        map_put(c->arena, &c->mnemonics, word, c->form);
        PUSH(c->arena, c->found.mnemonics, (Mnemonic){text_copy(c->arena, word), c->form});
    }
    return part;
}

static void add_forms(Collector *c, const Forms *forms) {
    EACH (form, *forms)
        EACH (spelling, (*form)->spellings) {
            c->form = *form;
            c->budget = MAX_SPELT_OUT;
            for (const SpellingPart *part = spell_out(c, "", spelling->items); part->field >= 0;
                 part++)
                add_operands(c, (*form)->fields.items[part->field].type);
        }
}

Vocabulary vocabulary_of(Arena *arena, const Machine *machine, const Dialect *dialect) {
    Collector c = {arena, dialect};
    add_forms(&c, &machine->forms);
    add_forms(&c, &machine->pseudos);
    if (machine->hosting)
        add_forms(&c, &machine->hosting->machine->forms);
    return c.found;
}
