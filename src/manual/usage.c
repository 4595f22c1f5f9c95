#include "manual/usage.h"

#include "manual/page.h"

static void add_expression(Usage *usage, const IrExpr *e) {
    if (!e)
        return;
    if (e->op == IR_VAR && e->var->storage == IR_PARAMETER)
        usage->reads_parameter[e->var->index] = true;
    usage->reads_memory |= e->op == IR_LOAD && e->array->kind == IR_MEMORY;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        add_expression(usage, e->operands[i]);
}

static void add_body(Arena *arena, Usage *usage, const IrBody *body) {
    EACH (statement, *body) {
        add_expression(usage, statement->value);
        if (statement->var && statement->var->storage == IR_GLOBAL)
            PUSH(arena, usage->written, statement->var);
        if (statement->kind == IR_STORE) {
            usage->writes_memory |= statement->array->kind == IR_MEMORY;
            add_expression(usage, statement->subscript);
        }
        if (ir_has_bodies(statement)) {
            add_body(arena, usage, &statement->body);
            add_body(arena, usage, &statement->otherwise);
        }
    }
}

Usage usage_of(Arena *arena, const Form *form) {
    Usage usage = {0};
    if (form->semantics)
        add_body(arena, &usage, &form->semantics->body);
    return usage;
}

size_t family_end(const Forms *forms, size_t first) {
    size_t end = first + 1;
    while (end < forms->count && forms->items[end]->span.offset == forms->items[first]->span.offset)
        end++;
    return end;
}

// What follows an instruction's bits, or a pseudo-instruction's syntax.
static Text meaning_of(const Sources *sources, const Form *form) {
    Text source = sources_text(sources, form->source_span), piece;
    const char *at = source.start, *end = at + source.length;
    if (form->handler.fast.offset) { // it follows the semantics
        end = at + (form->handler.fast.offset - form->source_span.offset);
        while (end > at && end[-1] != '}')
            end--;
    }
    for (; at < end; at += piece.length) {
        piece = next_source_piece(at, end);
        if (text_is(piece, "when") || (text_is(piece, "cycles") && form->has_extra_cycles))
            return text_between(at, end);
        if (form->expansion.count && *at == '=')
            return text_trim(text_between(at + 1, end));
        if (*at == '{')
            break;
    }
    if (at == end)
        return (Text){0};
    const char *start = at + 1, *line_end = start + strspn(start, " \t\r");
    start = *line_end == '\n' ? line_end + 1 : line_end;
    for (end--; end > start && strchr(" \t\r\n", end[-1]);)
        end--;
    return text_between(start, MAX(start, end));
}

static Text without_margin(Arena *arena, Text text) {
    size_t margin = strspn(text.start, " \t");
    Writer out = writer_in_memory(arena);
    for (const char *at = text.start, *end = at + text.length; at < end;) {
        const char *next = MIN(strchrnul(at, '\n') + 1, end);
        write_text(&out, text_between(at + MIN(strspn(at, " \t"), margin), next));
        at = next;
    }
    return text_of(writer_string(&out));
}

Text form_effect(Arena *arena, const Sources *sources, const Form *form) {
    Text meaning = meaning_of(sources, form);
    return meaning.length ? without_margin(arena, meaning) : meaning;
}
