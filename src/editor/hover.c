// What a hover says: of a name, its definition; of an instruction, its encoding, effect and cycles.
#include <inttypes.h>

#include "editor/assist.h"
#include "isa/dialect.h"
#include "isa/instruction.h"
#include "manual/usage.h"
#include "manual/word.h"

enum { MOST_FORMS_SHOWN = 12, LONGEST_LINE_SHOWN = 200 };

// The fence is longer than any run of its mark inside.
static void write_block(Writer *out, const char *language, Text text) {
    size_t length = 3;
    for (size_t i = 0, run = 0; i < text.length; i++) {
        run = text.start[i] == '`' ? run + 1 : 0;
        length = MAX(length, run + 1);
    }
    memset(writer_claim(out, length), '`', length);
    write_format(out, "%s\n%.*s\n", language, TEXT_ARGS(text));
    memset(writer_claim(out, length), '`', length);
    write_string(out, "\n\n");
}

static void write_doc(Writer *out, const char *doc) {
    if (doc)
        write_format(out, "%s\n\n", doc);
}

static void write_encoding(Writer *out, const Analysis *a, const Form *form) {
    write_string(out, "`");
    form_write_pattern(out, a->machine, form);
    write_format(out, "`, %d cell%s, %" PRIu64 "%s cycle%s", form->length,
                 plural((uint64_t)form->length), form->cycles, form->has_extra_cycles ? "+" : "",
                 plural(form->cycles + form->has_extra_cycles));
}

static void write_effect(Writer *out, const Analysis *a, const Form *form) {
    Text effect = form_effect(a->arena, &a->sources, form);
    if (effect.length)
        write_block(out, "isa", effect);
}

// The operand alternatives say what the effect's names stand for.
static void write_choices(Writer *out, const Analysis *a, const Form *form) {
    Writer lines = writer_in_memory(a->arena);
    EACH (choice, form->choices) {
        write_string(&lines, lines.buffer.count ? "\n" : "");
        write_text(&lines, text_trim(sources_locate(&a->sources, *choice).line_text));
    }
    if (lines.buffer.count)
        write_block(out, "isa", text_of(writer_string(&lines)));
}

static void write_cells(Writer *out, const Analysis *a) {
    const AsmOutline *line = &a->outline;
    write_string(out, "Here: `");
    EACH (cell, line->cells) {
        write_string(out, cell == line->cells.items ? "" : " ");
        write_hex(out, *cell, hex_digits(a->machine->code->cells.bits));
    }
    write_string(out, "` at `");
    dialect_write_hex(out, machine_dialect_for(a->machine, a->root), line->address,
                      hex_digits(a->machine->code->address_bits));
    write_string(out, "`\n\n");
}

// The instructions that a pseudo-instruction became.
static void write_expansion(Writer *out, const Analysis *a) {
    const AsmOutline *line = &a->outline;
    Instruction step;
    for (size_t at = 0; at < line->cells.count; at += (size_t)step.form->length) {
        if (instruction_decode(a->machine, line->cells.items + at, (int)(line->cells.count - at),
                               line->address + at, &step) != DECODED)
            break;
        write_string(out, "- `");
        instruction_write(out, machine_dialect_for(a->machine, a->root), &step, 0, NULL);
        write_string(out, "`: ");
        write_encoding(out, a, step.form);
        write_char(out, '\n');
    }
    write_char(out, '\n');
}

static void write_instruction(Writer *out, const Analysis *a, const Form *form) {
    write_block(out, "", text_of(assist_syntax(a, form)));
    write_doc(out, form->doc);
    if (form->expansion.count) {
        write_expansion(out, a);
    } else {
        write_string(out, "Encoding: ");
        write_encoding(out, a, form);
        write_string(out, "\n\n");
    }
    if (a->outline.cells.count)
        write_cells(out, a);
    write_effect(out, a, form);
    write_choices(out, a, form);
}

// In a description, one declaration may give many forms.
static void write_declaration(Writer *out, const Analysis *a) {
    const Form *first = NULL;
    size_t count = 0;
    EACH (item, a->machine->forms) {
        const Form *form = *item;
        if (!outline_is_at(&a->outline.names, span_join(form->source_span, form->span)))
            continue;
        if (!first)
            write_doc(out, (first = form)->doc);
        if (++count > MOST_FORMS_SHOWN)
            continue;
        write_format(out, "- `%s`: ", assist_syntax(a, form));
        write_encoding(out, a, form);
        write_char(out, '\n');
    }
    if (count > MOST_FORMS_SHOWN)
        write_format(out, "- and %zu more\n", count - MOST_FORMS_SHOWN);
    if (first) {
        write_char(out, '\n');
        write_effect(out, a, first);
    }
}

static void write_name(Writer *out, const Analysis *a, KnownName name) {
    Location place = sources_locate(&a->sources, name.span);
    if (place.source && place.line_text.length <= LONGEST_LINE_SHOWN) {
        const char *path = place.source->path;
        const char *language = ends_with_any_case(path, ".isa")   ? "isa"
                               : ends_with_any_case(path, ".ssl") ? "ssl"
                                                                  : "";
        write_block(out, language, text_trim(place.line_text));
    }
    if (name.value)
        write_format(out, "`%.*s`: %s\n\n", TEXT_ARGS(name.name), name.value);
    write_doc(out, name.doc);
}

const char *assist_hover(const Analysis *a) {
    Writer out = writer_in_memory(a->arena);
    KnownName meant = assist_meaning(a);
    if (a->kind == TEXT_DESCRIPTION && a->machine)
        write_declaration(&out, a);
    if (!out.buffer.count && meant.name.start)
        write_name(&out, a, meant);
    if (!out.buffer.count && a->outline.form)
        write_instruction(&out, a, a->outline.form);
    return out.buffer.count ? writer_string(&out) : NULL;
}
