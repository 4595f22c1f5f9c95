// Prints statements.
#include <limits.h>

#include "jv/software/printer.h"

enum { COMMENT_COLUMN = 76, NO_LOOP = -1 };

// How the `break`s to a label are printed.
struct Exit {
    int loop;         // which it continues, if it is the whole body of one; else NO_LOOP
    const char *name; // of its label, once one is needed
    bool is_reached;
};

typedef VEC(const IrStmt *) Statements;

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

static Statements listed(Printer *p, const IrBody *body) {
    Statements list = {0};
    EACH (s, *body)
        if (!jv_is_folded(p, s))
            PUSH(p->arena, list, s);
    return list;
}

static bool print_indented(Printer *p, Statements list) {
    p->indent++;
    bool completes = print_statements(p, list);
    p->indent--;
    return completes;
}

// The text is held back, since what stands before it depends on it.
static const char *aside(Printer *p, Statements list, bool *completes) {
    Writer *outer = p->out, text = writer_in_memory(p->arena);
    p->out = &text;
    *completes = print_indented(p, list);
    p->out = outer;
    return writer_string(&text);
}

static bool print_if(Printer *p, const IrStmt *s, const char *opening) {
    Statements yes = listed(p, &s->body), no = listed(p, &s->otherwise);
    bool is_negated = !yes.count && no.count;
    jv_line(p, s->span, "%sif (%s) {", opening, jv_test(p, s->value, is_negated).text);
    bool completes = print_indented(p, is_negated ? no : yes);
    if (is_negated || !no.count) {
        jv_line(p, (Span){0}, "}");
        return true;
    }
    if (no.count == 1 && no.items[0]->kind == IR_IF)
        return print_if(p, no.items[0], "} else ") || completes;
    jv_line(p, (Span){0}, "} else {");
    completes |= print_indented(p, no);
    jv_line(p, (Span){0}, "}");
    return completes;
}

// ---- Loops and blocks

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

static void print_c_label(Printer *p, int label) {
    if (p->exits[label].name && !is_java(p))
        jv_line(p, (Span){0}, "%s:;", p->exits[label].name);
}

static bool print_block(Printer *p, const IrStmt *s) {
    if (p->exits[s->label].loop != NO_LOOP || !jv_breaks_to(&s->body, s->label))
        return print_statements(p, listed(p, &s->body));
    jv_line(p, s->span, "%s%s{", is_java(p) ? label_of(p, s->label) : "", is_java(p) ? ": " : "");
    bool completes = print_indented(p, listed(p, &s->body));
    jv_line(p, (Span){0}, "}");
    print_c_label(p, s->label);
    return completes || p->exits[s->label].is_reached;
}

// The condition for going on, if the statement only leaves the loop when that fails.
static const char *loop_test(Printer *p, const IrStmt *s, int label) {
    if (s->kind != IR_IF || s->otherwise.count || s->body.count != 1 ||
        s->body.items->kind != IR_BREAK || s->body.items->label != label)
        return NULL;
    Code test = jv_test(p, s->value, true);
    return code_is_constant(test) ? NULL : test.text;
}

static const char *simple_statement(Printer *p, const IrStmt *s) {
    return s->kind == IR_STORE
               ? jv_assignment(p, variable_of_array(s->array), s->subscript, s->value)
               : jv_assignment(p, variable_of(s->var), NULL, s->value);
}

// In C a flow's block is copied whole, if its elements fill their lanes.
static bool print_copy(Printer *p, const Loop *loop) {
    if (p->dialect != DIALECT_C || !loop->block ||
        loop->block->type->bits != lane_bits(loop->block->type))
        return false;
    const char *channel = jv_channel_name(p, loop->channel),
               *block = jv_place(p, loop->block, NULL);
    const char *size = wide_decimal(p->arena, loop->block->array.count);
    const char *length = loop->length ? jv_place(p, loop->length, NULL) : NULL;
    if (loop->channel == p->routine->owner->output)
        jv_line(p, loop->span, "%s_send(self, %s, %s);", channel, block, length ? length : size);
    else if (length)
        jv_line(p, loop->span, "%s = %s_take(self, %s, %s);", length, channel, block, size);
    else
        jv_line(p, loop->span, "%s_take_padded(self, %s, %s);", channel, block, size);
    return true;
}

typedef struct {
    const char *test, *step, *last_test; // each may be NULL
    Statements body;
} Shape;

static Shape shape_of(Printer *p, const IrStmt *s, const Loop *loop) {
    Shape shape = {.body = listed(p, &s->body)};
    Statements *body = &shape.body;
    if (body->count && (shape.test = loop_test(p, body->items[0], s->label))) {
        body->items++;
        body->count--;
    }
    if (shape.test && loop->counter)
        jv_home(p, loop->counter)->values = &loop->values;
    if (shape.test && body->count && loop->step_length && LAST(*body)->kind == IR_ASSIGN)
        shape.step = simple_statement(p, body->items[--body->count]);
    else if (!shape.test && body->count && (shape.last_test = loop_test(p, LAST(*body), s->label)))
        body->count--;
    if (body->count == 1 && body->items[0]->kind == IR_BLOCK)
        p->exits[body->items[0]->label].loop = s->label;
    return shape;
}

static void print_batches(Printer *p, const IrStmt *s, const Shape *shape) {
    const Channel *input = p->routine->owner->input, *output = p->routine->owner->output;
    jv_line(p, s->span, "while (%s) {", shape->test);
    p->indent++;
    jv_line(p, s->span, "%s jv_made[%d * JV_BATCH];", jv_storage(p, output->element),
            p->batch_writes);
    jv_line(p, s->span, "ptrdiff_t jv_pass, jv_count;");
    jv_line(p, s->span, "const %s *jv_first = %s_batch(self, &jv_count);",
            jv_storage(p, input->element), jv_channel_name(p, input));
    jv_line(p, s->span, "for (jv_pass = 0; jv_pass < jv_count; jv_pass++) {");
    p->batch_written = 0;
    print_indented(p, shape->body);
    jv_line(p, (Span){0}, "}");
    jv_line(p, (Span){0}, "%s_send(self, jv_made, %d * (size_t)jv_count);",
            jv_channel_name(p, output), p->batch_writes);
    p->indent--;
    jv_line(p, (Span){0}, "}");
    p->batch_writes = 0;
}

// `start` is the assignment before it, which has not been printed; or NULL.
static bool print_passes(Printer *p, const IrStmt *s, const Loop *loop, const IrStmt *start) {
    if (print_copy(p, loop))
        return true;
    const char *first = start ? simple_statement(p, start) : "";
    Shape shape = shape_of(p, s, loop);
    Statements pass = shape.body.count == 1 && shape.body.items[0]->kind == IR_BLOCK
                          ? listed(p, &shape.body.items[0]->body)
                          : shape.body;
    if (shape.step && pass.count == 1 && jv_print_paired_sum(p, loop, pass.items[0]))
        return true;
    if (start && !shape.step)
        jv_line(p, start->span, "%s;", first);
    if (!p->batch_writes && shape.test && (p->batch_writes = jv_batch_writes(p, s))) {
        print_batches(p, s, &shape);
        return true;
    }
    int outer = p->loop, line = p->line;
    bool completes;
    p->loop = s->label;
    p->line = sources_locate(p->program->sources, s->span).line;
    const char *body = aside(p, shape.body, &completes), *name = p->exits[s->label].name;
    p->loop = outer;
    p->line = line;
    if (name && is_java(p))
        jv_line(p, (Span){0}, "%s:", name);
    if (shape.step)
        jv_line(p, s->span, "for (%s; %s; %s) {", first, shape.test, shape.step);
    else if (shape.test)
        jv_line(p, s->span, "while (%s) {", shape.test);
    else
        jv_line(p, s->span, shape.last_test ? "do {" : "for (;;) {");
    write_string(p->out, body);
    jv_line(p, (Span){0}, shape.last_test ? "} while (%s);" : "}", shape.last_test);
    print_c_label(p, s->label);
    completes |= shape.body.count == 1 && shape.body.items[0]->kind == IR_BLOCK &&
                 p->exits[shape.body.items[0]->label].is_reached;
    return shape.test || (shape.last_test && completes) || p->exits[s->label].is_reached;
}

static bool print_loop(Printer *p, const IrStmt *s, const IrStmt *start) {
    const Loop *loop = p->routine->loops.items[s->label];
    bool completes = print_passes(p, s, loop, start);
    if (loop->counter)
        jv_home(p, loop->counter)->values = NULL;
    return completes;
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
    case IR_LOOP: return print_loop(p, s, NULL);
    case IR_BREAK: print_break(p, s); return false;
    case IR_CALL: print_call(p, s); return true;
    case IR_RETURN:
        jv_print_copies_back(p);
        jv_line(p, s->span, s->value ? "return %s;" : "return;",
                s->value ? jv_typed(p, s->value, p->routine->result).text : "");
        return false;
    default: jv_line(p, s->span, "%s;", simple_statement(p, s)); return true;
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
        completes = is_start ? print_loop(p, list.items[i + 1], list.items[i])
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
    return print_statements(p, listed(p, &routine->function.body));
}
