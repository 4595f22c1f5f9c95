// What the linker says of symbols and places.
#include <inttypes.h>

#include "link/linker.h"

enum { MAX_EXPLAINED_USES = 200 }; // further ones are named without a search for their source

static Span source_of(const Part *part, uint64_t offset) {
    int section = (int)(part - part->module->parts);
    EACH (line, part->module->unit->lines)
        if (line->section == section && offset - line->offset < line->count)
            return line->span;
    return (Span){0};
}

static const char *describe_offset(Linker *l, const Part *part, uint64_t offset) {
    return arena_printf(l->arena, "`%s` at %s+0x%" PRIX64, part->module->unit->path,
                        part->section->name, offset);
}

static const char *describe_place(Linker *l, const Part *part, uint64_t offset) {
    const UnitSymbol *label = NULL;
    EACH (symbol, part->module->unit->symbols)
        if (symbol->section == part - part->module->parts && symbol->value <= offset &&
            is_meant_for_people(symbol->name) && (!label || symbol->value >= label->value))
            label = symbol;
    const char *place = describe_offset(l, part, offset);
    return label ? arena_printf(l->arena, "%s, after `%s`", place, label->name) : place;
}

const char *describe_target(Linker *l, const Module *module, const Fixup *fixup) {
    const char *name = unit_symbol_name(module->unit, fixup->symbol);
    return fixup->addend || !*name ? arena_printf(l->arena, "%s%+" PRId64, name, fixup->addend)
                                   : name;
}

void report_at(Linker *l, const Part *part, uint64_t offset, const char *format, ...) {
    if (diags_are_full(l->diags)) {
        diag_error(l->diags, (Span){0}, "one more");
        return;
    }
    va_list values;
    va_start(values, format);
    const char *message = arena_vprintf(l->arena, format, values);
    va_end(values);
    Span span = source_of(part, offset);
    if (span.offset)
        diag_error(l->diags, span, "%s", message);
    else
        diag_error(l->diags, span, "%s: %s", describe_place(l, part, offset), message);
}

static void note_definition(Linker *l, const Module *module, const UnitSymbol *symbol,
                            const char *remark) {
    const char *place = symbol->section < 0
                            ? arena_printf(l->arena, "`%s`", module->unit->path)
                            : describe_offset(l, &module->parts[symbol->section], symbol->value);
    if (symbol->span.offset)
        diag_note(l->diags, symbol->span, "%s here", remark);
    else
        diag_note(l->diags, symbol->span, "%s in %s", remark, place);
}

// True if the message is worth its notes.
static bool is_first_report(Linker *l, Global *global) {
    bool is_first = !global->is_reported;
    global->is_reported = true;
    if (is_first && diags_are_full(l->diags))
        diag_error(l->diags, (Span){0}, "one more");
    return is_first && !diags_are_full(l->diags);
}

void report_duplicate(Linker *l, Global *global) {
    if (!is_first_report(l, global))
        return;
    diag_error(l->diags, (Span){0}, "`%s` is defined more than once", global->symbol->name);
    EACH (module, l->modules)
        for (size_t i = 0; module->is_loaded && i < module->unit->symbols.count; i++) {
            const UnitSymbol *symbol = &module->unit->symbols.items[i];
            if (module->globals[i] == global && symbol->binding == BINDING_GLOBAL &&
                (symbol->section >= 0 || symbol->section == IN_ABSOLUTE))
                note_definition(l, module, symbol, "it is defined");
        }
}

static void note_uses(Linker *l, const Part *part, const Global *global, size_t *count) {
    const Fixup *last = NULL;
    EACH (fixup, part->section->fixups) {
        if (part->module->globals[fixup->symbol] != global ||
            (last && last->offset == fixup->offset))
            continue;
        last = fixup;
        bool explains = ++*count <= MAX_EXPLAINED_USES;
        Span span = explains ? source_of(part, fixup->offset) : (Span){0};
        if (span.offset)
            diag_note(l->diags, span, "it is used here");
        else
            diag_note(l->diags, span, "it is used in %s",
                      (explains ? describe_place : describe_offset)(l, part, fixup->offset));
    }
}

void report_unresolved(Linker *l, Global *global, const char *name) {
    if (!is_first_report(l, global))
        return;
    Suggestion suggestion = {.wrong = text_of(name)};
    EACH (module, l->modules)
        EACH (symbol, module->unit->symbols)
            if (symbol->binding != BINDING_LOCAL && symbol->section != IN_NO_SECTION)
                suggestion_offer(&suggestion, text_of(symbol->name));
    diag_error(l->diags, (Span){0}, "`%s` is not defined%s", name,
               suggestion_hint(l->arena, &suggestion));
    size_t count = 0;
    EACH (module, l->modules)
        EACH_PART (part, module)
            if (part->is_live && part->section->memory != NO_MEMORY)
                note_uses(l, part, global, &count);
    EACH (module, l->modules)
        EACH (symbol, module->unit->symbols)
            if (module->is_loaded && symbol->binding == BINDING_LOCAL &&
                strcmp(symbol->name, name) == 0)
                note_definition(l, module, symbol,
                                "a symbol of that name, which is not global, is");
}
