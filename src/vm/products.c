#include "vm/products.h"

#include "base/markup.h"

// Documentation is HTML inside a Lisp string. Escaping for the one leaves no quote for the other.
static void write_field(Arena *scratch, Writer *out, const char *name, const char *text) {
    Writer html = writer_in_memory(scratch);
    write_escaped(&html, text_trim(text_of(text ? text : "")));
    write_format(out, " (%s \"", name);
    for (const char *at = writer_string(&html); *at; at++) {
        if (*at == '\\')
            write_char(out, '\\');
        write_char(out, *at);
    }
    write_string(out, "\")");
}

static void write_category(Writer *out, const Category *category) {
    write_format(out, " (category %s)", category ? category->name : "other");
}

static const char *operands_of(Arena *scratch, const Form *form) {
    Writer text = writer_in_memory(scratch);
    EACH (part, *form->spellings.items) {
        write_string(&text, part->text);
        const Field *field = part->field < 0 ? NULL : &form->fields.items[part->field];
        if (field)
            write_format(&text, "%s%s", field->type->mark ? field->type->mark : "", field->name);
    }
    return writer_string(&text) + strlen(form->mnemonic);
}

static void write_form(Arena *scratch, Writer *out, const Form *form) {
    if (form->expansion.count)
        write_string(out, " (pseudo-op");
    else
        write_format(out, " (op (opcode #x%02x)", (unsigned)form->fixed[0]);
    write_field(scratch, out, "name", form->mnemonic);
    write_category(out, form->category);
    write_field(scratch, out, form->expansion.count ? "operands" : "operandtext",
                operands_of(scratch, form));
    write_field(scratch, out, "doc", form->doc);
    write_string(out, ")\n");
}

static void write_categories(Arena *scratch, const Machine *machine, Writer *out) {
    EACH (item, machine->categories) {
        const Category *category = *item;
        write_format(out, " (category (name %s)", category->name);
        write_field(scratch, out, "title", category->title);
        write_string(out, ")\n");
        if (!category->doc)
            continue;
        write_format(out, " (category-doc (category %s)", category->name);
        write_field(scratch, out, "doc", category->doc);
        write_string(out, ")\n");
    }
}

void write_opdesc(Arena *scratch, const Abi *abi, const Runtime *runtime, Writer *out) {
    (void)runtime;
    const Machine *machine = abi->machine;
    write_string(out, "(\n");
    write_categories(scratch, machine, out);
    EACH (variable, machine->variables) {
        write_format(out, " (zeropage (name \"%s\")", variable->name);
        write_category(out, variable->category);
        write_format(out, " (size %d)", variable->bits / 8);
        write_field(scratch, out, "doc", variable->doc);
        write_string(out, ")\n");
    }
    EACH (form, machine->forms)
        if (!(*form)->plain)
            write_form(scratch, out, *form);
    Map seen = {0};
    EACH (form, machine->pseudos)
        if (!(*form)->plain && !map_get(&seen, text_of((*form)->mnemonic))) {
            map_put(scratch, &seen, text_of((*form)->mnemonic), *form);
            write_form(scratch, out, *form);
        }
    EACH (routine, machine->hosting->routines) {
        if (!is_entry_point(routine))
            continue;
        write_format(out, " (native (name \"%s\") (calltype \"%s\")", routine->name,
                     routine->use == ROUTINE_JSR ? "jsr" : "jmp");
        write_category(out, routine->category);
        write_field(scratch, out, "doc", routine->doc);
        write_string(out, ")\n");
    }
    write_string(out, ")\n");
}

void write_vice_labels(Arena *scratch, const Abi *abi, const Runtime *runtime, Writer *out) {
    (void)scratch;
    EACH (variable, abi->machine->variables)
        write_format(out, "al %06X .%s\n", (unsigned)variable->address, variable->name);
    write_format(out, "al %06X .rstackTop\n", abi->rstack_top);
    EACH (symbol, runtime->object->symbols)
        if (symbol->memory != NO_MEMORY && is_plain_name(symbol->name))
            write_format(out, "al %06X .%s\n", (unsigned)symbol->value, symbol->name);
}

void write_pins(Arena *scratch, const Abi *abi, const Runtime *runtime, Writer *out) {
    (void)scratch;
    (void)runtime;
    write_string(out,
                 "// Corewright wrote this. A description that includes it keeps these opcodes.\n");
    EACH (item, abi->machine->forms) {
        const Form *form = *item;
        if (!form->plain && form->opcode.bits)
            write_format(out, "pin \"%s\" = 0x%02X:%d\n", form->mnemonic,
                         (unsigned)form->opcode.number, form->opcode.bits);
    }
}
