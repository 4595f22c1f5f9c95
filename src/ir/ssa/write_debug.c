// Writes the debug data of the text form.
#include "ir/ssa/scribe.h"

static void set_number(Scribe *s, const void *item, size_t number) {
    map_put_pointer(s->arena, &s->debug_numbers, item, CLONE(s->arena, size_t, number));
}

void write_debug_number(Scribe *s, const void *item) {
    const size_t *number = map_get_pointer(&s->debug_numbers, item);
    if (number)
        write_number(s, " ^", *number);
}

static void write_any_name(Scribe *s, const char *name) {
    write_string(s->out, *name ? " " : " ~");
    write_name(s->out, name);
}

static void write_type_number(Scribe *s, const DebugType *type) {
    if (!type)
        return;
    if (!map_get_pointer(&s->debug_numbers, type)) {
        set_number(s, type, s->types.count);
        PUSH(s->arena, s->types, type);
    }
    write_number(s, " #", *(const size_t *)map_get_pointer(&s->debug_numbers, type));
}

static void write_variable(Scribe *s, const DebugVariable *variable) {
    set_number(s, variable, s->variable_count++);
    write_string(s->out, variable->is_parameter ? "  parameter" : "  variable");
    write_any_name(s, variable->name);
    write_type_number(s, variable->type);
    write_flag(s, variable->is_public, "public");
    write_flag(s, variable->is_indirect, "indirect");
    write_span(s, variable->span);
    write_char(s->out, '\n');
}

static void write_scope(Scribe *s, const DebugScope *scope) {
    write_string(s->out, " {\n");
    EACH (variable, scope->variables)
        write_variable(s, *variable);
    EACH (inner, scope->scopes) {
        Span span = (*inner)->span;
        write_string(s->out, "  scope");
        write_span(s, span);
        write_span(s, (Span){span.length ? span.offset + span.length - 1 : 0});
        write_scope(s, *inner);
    }
    write_string(s->out, "  }\n");
}

static void write_unit(Scribe *s, const DebugUnit *unit) {
    write_format(s->out, "unit %s", ssa_language_words[unit->language]);
    write_any_name(s, unit->path);
    write_string(s->out, " {\n");
    EACH (variable, unit->variables)
        write_variable(s, *variable);
    EACH (item, unit->functions) {
        const DebugFunction *function = *item;
        set_number(s, function, s->declaration_count++);
        write_string(s->out, "  function");
        write_any_name(s, function->name);
        write_type_number(s, function->result);
        write_flag(s, function->is_public, "public");
        write_span(s, function->span);
        write_scope(s, &function->scope);
    }
    write_string(s->out, "}\n");
}

static void write_type(Scribe *s, const DebugType *type) {
    write_string(s->out, "type");
    write_type_number(s, type);
    write_flag(s, true, ssa_type_words[type->kind]);
    write_any_name(s, type->name);
    write_number(s, " ", type->size);
    write_type_number(s, type->inner);
    write_flag(s, type->is_incomplete, "incomplete");
    write_string(s->out, type->members.count ? " {\n" : "");
    EACH (member, type->members) {
        write_char(s->out, ' ');
        write_any_name(s, member->name);
        write_type_number(s, member->type);
        write_char(s->out, ' ');
        write_signed(s->out, member->value);
        if (member->bits)
            write_number(s, ":", (uint64_t)member->bits);
        write_char(s->out, '\n');
    }
    write_string(s->out, type->members.count ? "}\n" : "\n");
}

void write_debug_data(Scribe *s, const DebugUnits *units) {
    EACH (unit, *units)
        write_unit(s, *unit);
    for (size_t i = 0; i < s->types.count; i++)
        write_type(s, s->types.items[i]);
}
