// Prints statements.
#include <limits.h>

#include "jv/software/printer.h"

enum { COMMENT_COLUMN = 76 };

static bool print_statements(Printer *p, Statements list);

void jv_line(Printer *p, Span at, const char *format, ...) {
    uint64_t start = writer_position(p->out);
    va_list values;
    va_start(values, format);
    write_padding(p->out, start + 4 * (uint64_t)p->indent);
    write_string(p->out, arena_vprintf(p->arena, format, values));
    va_end(values);
    int line = at.offset ? sources_locate(p->program->sources, at).line : p->line;
    if (line != p->line) {
        write_padding(p->out, start + COMMENT_COLUMN);
        write_format(p->out, is_java(p) ? " // %s" : " /* %s */",
                     jv_source_line(p->arena, p->program, at));
    }
    p->line = line;
    write_char(p->out, '\n');
}

Statements jv_listed(Printer *p, const IrBody *body) {
    Statements list = {0};
    EACH (s, *body)
        if (!jv_is_folded(p, s))
            PUSH(p->arena, list, s);
    return list;
}

const char *jv_simple_statement(Printer *p, const IrStmt *s) {
    return s->kind == IR_STORE
               ? jv_assignment(p, variable_of_array(s->array), s->subscript, s->value)
               : jv_assignment(p, variable_of(s->var), NULL, s->value);
}

bool jv_print_indented(Printer *p, Statements list) {
    p->indent++;
    bool completes = print_statements(p, list);
    p->indent--;
    return completes;
}

static bool print_if(Printer *p, const IrStmt *s, const char *opening) {
    Statements yes = jv_listed(p, &s->body), no = jv_listed(p, &s->otherwise);
    bool is_negated = !yes.count && no.count;
    jv_line(p, s->span, "%sif (%s) {", opening, jv_test(p, s->value, is_negated).text);
    bool completes = jv_print_indented(p, is_negated ? no : yes);
    if (is_negated || !no.count) {
        jv_line(p, (Span){0}, "}");
        return true;
    }
    if (no.count == 1 && no.items[0]->kind == IR_IF)
        return print_if(p, no.items[0], "} else ") || completes;
    jv_line(p, (Span){0}, "} else {");
    completes |= jv_print_indented(p, no);
    jv_line(p, (Span){0}, "}");
    return completes;
}

// ---- Blocks

static const char *label_of(Printer *p, int label) {
    Exit *exit = &p->exits[label];
    exit->name = exit->name ? exit->name : jv_claim(p, &p->local_names, "done");
    return exit->name;
}

static void print_break(Printer *p, const IrStmt *s) {
    Exit *exit = &p->exits[s->label];
    exit->is_reached = true;
    if (s->label == p->loop)
        jv_line(p, s->span, "break;");
    else if (exit->loop != NO_LOOP) // the innermost, since the language has no labels
        jv_line(p, s->span, "continue;");
    else
        jv_line(p, s->span, "%s %s;", is_java(p) ? "break" : "goto", label_of(p, s->label));
}

void jv_print_c_label(Printer *p, int label) {
    if (p->exits[label].name && !is_java(p))
        jv_line(p, (Span){0}, "%s:;", p->exits[label].name);
}

static bool print_block(Printer *p, const IrStmt *s) {
    if (p->exits[s->label].loop != NO_LOOP || !jv_breaks_to(&s->body, s->label))
        return print_statements(p, jv_listed(p, &s->body));
    jv_line(p, s->span, "%s%s{", is_java(p) ? label_of(p, s->label) : "", is_java(p) ? ": " : "");
    bool completes = jv_print_indented(p, jv_listed(p, &s->body));
    jv_line(p, (Span){0}, "}");
    jv_print_c_label(p, s->label);
    return completes || p->exits[s->label].is_reached;
}

// ---- Calls

static void print_value(Printer *p, Span at, char letter, const IrExpr *e, const Type *type) {
    if (type->kind == TYPE_IEEE) {
        jv_line(p, at, "jv_print_real(%s);", jv_typed(p, e, type).text);
        return;
    }
    Code code = jv_exact(p, jv_number(p, e, e->bits), e->bits, type->is_signed && letter != 'x');
    if (letter == 'f')
        jv_line(p, at, "jv_print_real(%s / %.1f);", jv_operand(p, code, LEVEL_UNARY),
                (double)((uint64_t)1 << type->fraction));
    else if (letter == 'x')
        jv_line(p, at, "jv_print_hex(%s, %d);", code.text, hex_digits(type->bits));
    else
        jv_line(p, at, "jv_print_%s(%s);", type->is_signed ? "signed" : "unsigned", code.text);
}

static void print_message(Printer *p, const IrStmt *s) {
    size_t count = 0;
    for (const char *at = routine_of(s->callee)->text; *at;) {
        const char *end = strchrnul(at, '%');
        bool is_percent = *end && end[1] == '%';
        if (end + is_percent > at)
            jv_line(p, s->span, "jv_print_text(%s);",
                    jv_quoted(p, text_between(at, end + is_percent)));
        if (*end && !is_percent) {
            print_value(p, s->span, end[1], s->arguments[count],
                        variable_of(s->callee->parameters.items[count])->type);
            count++;
        }
        at = *end ? end + 2 : end;
    }
}

static void print_call(Printer *p, const IrStmt *s) {
    const Routine *callee = routine_of(s->callee);
    Home *home = s->var ? jv_home(p, variable_of(s->var)) : NULL;
    if (callee->kind == ROUTINE_PRINT) {
        if (p->dialect != DIALECT_OPENCL)
            print_message(p, s);
    } else if (callee->kind == ROUTINE_FAIL) {
        const char *text = arena_printf(
            p->arena, "%s: %s", jv_source_line(p->arena, p->program, s->span), callee->text);
        jv_line(p, s->span, "jv_fail(%s%s);", is_java(p) ? "" : "self, ",
                jv_quoted(p, text_of(text)));
    } else if (home && !home->folded) {
        const char *place = jv_place(p, variable_of(s->var), NULL);
        home->folded = s; // so that the result is brought to the wire's type
        const char *value = jv_typed(p, ir_var(p->arena, s->var), variable_of(s->var)->type).text;
        home->folded = NULL;
        home->printed_writes++;
        jv_line(p, s->span, "%s = %s;", place, value);
    } else if (callee->kind == ROUTINE_READ && p->batch_writes) {
        jv_line(p, s->span, "(void)jv_first;");
    } else if (callee->kind != ROUTINE_METHOD || s->callee->body.count) {
        jv_line(p, s->span, "%s;", jv_call_code(p, s).text);
    }
}

static bool print_statement(Printer *p, const IrStmt *s) {
    switch (s->kind) {
    case IR_IF: return print_if(p, s, "");
    case IR_BLOCK: return print_block(p, s);
    case IR_LOOP: return jv_print_loop(p, s, NULL);
    case IR_BREAK: print_break(p, s); return false;
    case IR_CALL: print_call(p, s); return true;
    case IR_RETURN:
        jv_print_copies_back(p);
        jv_line(p, s->span, s->value ? "return %s;" : "return;",
                s->value ? jv_typed(p, s->value, p->routine->result).text : "");
        return false;
    default: jv_line(p, s->span, "%s;", jv_simple_statement(p, s)); return true;
    }
}

static bool starts_loop(const Printer *p, const IrStmt *s, const IrStmt *next) {
    const Loop *loop = next->kind == IR_LOOP ? p->routine->loops.items[next->label] : NULL;
    return s->kind == IR_ASSIGN && loop && loop->counter == variable_of(s->var);
}

// Java refuses what cannot be reached, so this follows its rules for that.
static bool print_run(Printer *p, Statements list) {
    bool completes = true;
    for (size_t i = 0; i < list.count && completes; i++) {
        bool is_start = i + 1 < list.count && starts_loop(p, list.items[i], list.items[i + 1]);
        completes = is_start ? jv_print_loop(p, list.items[i + 1], list.items[i])
                             : print_statement(p, list.items[i]);
        i += is_start;
    }
    return completes;
}

// `inner` is the least label of the statements round `s` that are looked at too.
static bool stays_inside(const IrStmt *s, int inner) {
    if (!ir_has_bodies(s))
        return s->kind != IR_RETURN && (s->kind != IR_BREAK || s->label >= inner);
    inner = s->kind == IR_IF ? inner : MIN(inner, s->label);
    for (size_t i = 0; i < s->body.count + s->otherwise.count; i++)
        if (!stays_inside(i < s->body.count ? &s->body.items[i]
                                            : &s->otherwise.items[i - s->body.count],
                          inner))
            return false;
    return true;
}

static void print_part(Printer *p, Statements list) {
    const char *name =
        jv_claim(p, &p->global_names, text_join(p->arena, jv_routine_name(p, p->routine), "_part"));
    Writer *outer = p->out, text = writer_in_memory(p->arena);
    int indent = p->indent;
    p->out = &text;
    p->indent = 2;
    print_run(p, list);
    p->out = outer;
    p->indent = indent;
    write_format(p->parts, "    private void %s() {\n%s    }\n\n", name, writer_string(&text));
    jv_line(p, list.items[0]->span, "%s();", name);
}

static bool print_statements(Printer *p, Statements list) {
    enum { SHORTEST_PART = 4, LONGEST_PART = 100 };
    if (!p->parts)
        return print_run(p, list);
    for (size_t i = 0, count; i < list.count; i += MAX(count, 1)) {
        for (count = 0; i + count < list.count && count < LONGEST_PART &&
                        stays_inside(list.items[i + count], INT_MAX);)
            count++;
        if (count >= SHORTEST_PART)
            print_part(p, (Statements){list.items + i, count});
        else if (!print_run(p, (Statements){list.items + i, MAX(count, 1)}))
            return false;
    }
    return true;
}

bool jv_print_body(Printer *p, const Routine *routine) {
    p->exits = NEW_ARRAY(p->arena, Exit, routine->function.label_count + 1);
    for (int i = 0; i < routine->function.label_count; i++)
        p->exits[i].loop = NO_LOOP;
    p->loop = NO_LOOP;
    return print_statements(p, jv_listed(p, &routine->function.body));
}
