// Prints loops: as they were written, or in a form that runs faster in C.
#include "jv/software/printer.h"

// The text is held back, since what stands before it depends on it.
static const char *aside(Printer *p, Statements list, bool *completes) {
    Writer *outer = p->out, text = writer_in_memory(p->arena);
    p->out = &text;
    *completes = jv_print_indented(p, list);
    p->out = outer;
    return writer_string(&text);
}

// The condition for going on, if the statement only leaves the loop when that fails.
static const char *loop_test(Printer *p, const IrStmt *s, int label) {
    if (s->kind != IR_IF || s->otherwise.count || s->body.count != 1 ||
        s->body.items->kind != IR_BREAK || s->body.items->label != label)
        return NULL;
    Code test = jv_test(p, s->value, true);
    return code_is_constant(test) ? NULL : test.text;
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
    const IrStmt *block; // if that is the whole body, which then has a `continue`
} Shape;

static Shape shape_of(Printer *p, const IrStmt *s, const Loop *loop) {
    Shape shape = {.body = jv_listed(p, &s->body)};
    Statements *body = &shape.body;
    if (body->count && (shape.test = loop_test(p, body->items[0], s->label))) {
        body->items++;
        body->count--;
    }
    if (shape.test && loop->counter)
        jv_home(p, loop->counter)->values = &loop->values;
    if (shape.test && body->count && loop->step_length && LAST(*body)->kind == IR_ASSIGN)
        shape.step = jv_simple_statement(p, body->items[--body->count]);
    else if (!shape.test && body->count && (shape.last_test = loop_test(p, LAST(*body), s->label)))
        body->count--;
    shape.block = body->count == 1 && body->items[0]->kind == IR_BLOCK ? body->items[0] : NULL;
    if (shape.block)
        p->exits[shape.block->label].loop = s->label;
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
    jv_print_indented(p, shape->body);
    jv_line(p, (Span){0}, "}");
    jv_line(p, (Span){0}, "%s_send(self, jv_made, %d * (size_t)jv_count);",
            jv_channel_name(p, output), p->batch_writes);
    p->indent--;
    jv_line(p, (Span){0}, "}");
    p->batch_writes = 0;
}

// NULL unless the loop counts an `int` up by one.
static const IrExpr *counts_beyond_group(Printer *p, const IrStmt *s, const Loop *loop) {
    if (loop->stride != 1 || loop->test_length != 1)
        return NULL;
    const IrExpr *leaves = s->body.items->value;
    bool is_negated = leaves->op == IR_NOT;
    const IrExpr *test = is_negated ? leaves->operands[0] : leaves;
    if (test->op != IR_SLT && test->op != IR_SLE)
        return NULL;
    const IrExpr *counter = test->operands[!is_negated], *bound = test->operands[is_negated];
    if (counter->op != IR_VAR || counter->var != &loop->counter->var || counter->bits != 32)
        return NULL;
    return ir_binary(p->arena, IR_SLT,
                     ir_binary(p->arena, IR_ADD, ir_resize(p->arena, counter, 64, true),
                               ir_const(p->arena, 64, GROUP_PASSES)),
                     ir_resize(p->arena, bound, 64, true));
}

// The test whether more than a group of passes is still to come; NULL if there is none.
static const char *group_test(Printer *p, const IrStmt *s, const Loop *loop, const IrBody *pass) {
    if (jv_runs_while_more(p, s) && jv_reads_at_most_once(pass))
        return arena_printf(p->arena, "self->%1$s.length - self->%1$s.at > %2$d",
                            jv_channel_name(p, p->routine->owner->input), GROUP_PASSES);
    const IrExpr *test = loop->counter ? counts_beyond_group(p, s, loop) : NULL;
    if (!test)
        return NULL;
    Home *counter = jv_home(p, loop->counter);
    counter->values = NULL; // they hold only in the body
    const char *text = jv_test(p, test, false).text;
    counter->values = &loop->values;
    return text;
}

static const IrExpr *with_share_of(Printer *p, LinearState state, const IrExpr *before) {
    const IrExpr *value = ir_var(p->arena, &state.variable->var);
    for (int low = 0; low < value->bits; low += 8) {
        const IrExpr *byte = ir_slice(p->arena, before, low, MIN(8, value->bits - low));
        const IrExpr *entry = ir_binary(p->arena, IR_ADD, ir_resize(p->arena, byte, 32, false),
                                        ir_const(p->arena, 32, (uint64_t)low / 8 * 256));
        value = ir_binary(p->arena, IR_XOR, value,
                          ir_load(p->arena, &state.table->array, value->bits, entry));
    }
    return value;
}

// Prints all but the last few passes of a checksum's loop as groups that do not wait for each
// other. False if it is no such loop.
static bool print_groups(Printer *p, const IrStmt *s, const Loop *loop, const Shape *shape,
                         const char *first) {
    if (p->dialect != DIALECT_C || p->program->has_checks || !shape->test ||
        (loop->counter && !shape->step))
        return false;
    IrBody pass = {s->body.items + loop->test_length,
                   s->body.count - loop->test_length - loop->step_length};
    const char *goes_on = group_test(p, s, loop, &pass);
    LinearState state = goes_on ? jv_linear_state(p, &pass) : (LinearState){0};
    const JvVariable *v = state.variable;
    if (!v)
        return false;
    jv_line(p, s->span, "for (%s; %s;) {", first, goes_on);
    p->indent++;
    jv_line(p, s->span, "int64_t jv_before = (int64_t)%s, jv_left = %d;", jv_place(p, v, NULL),
            GROUP_PASSES);
    jv_line(p, s->span, "for (%s; jv_left--; %s) {",
            jv_assignment(p, v, NULL, ir_const(p->arena, v->var.bits, 0)),
            shape->step ? shape->step : "");
    jv_print_indented(p, shape->body);
    jv_line(p, (Span){0}, "}");
    jv_line(p, s->span, "%s;",
            jv_assignment(p, v, NULL, with_share_of(p, state, jv_given(p, "jv_before", 64))));
    p->indent--;
    jv_line(p, (Span){0}, "}");
    return true;
}

static bool print_plainly(Printer *p, const IrStmt *s, const Shape *shape, const char *first) {
    int outer = p->loop, line = p->line;
    bool completes;
    p->loop = s->label;
    p->line = sources_locate(p->program->sources, s->span).line;
    const char *body = aside(p, shape->body, &completes), *name = p->exits[s->label].name;
    p->loop = outer;
    p->line = line;
    if (name && is_java(p))
        jv_line(p, (Span){0}, "%s:", name);
    if (shape->step)
        jv_line(p, s->span, "for (%s; %s; %s) {", first, shape->test, shape->step);
    else if (shape->test)
        jv_line(p, s->span, "while (%s) {", shape->test);
    else
        jv_line(p, s->span, shape->last_test ? "do {" : "for (;;) {");
    write_string(p->out, body);
    jv_line(p, (Span){0}, shape->last_test ? "} while (%s);" : "}", shape->last_test);
    jv_print_c_label(p, s->label);
    completes |= shape->block && p->exits[shape->block->label].is_reached;
    return shape->test || (shape->last_test && completes) || p->exits[s->label].is_reached;
}

static bool print_passes(Printer *p, const IrStmt *s, const Loop *loop, const IrStmt *start) {
    if (print_copy(p, loop))
        return true;
    const char *first = start ? jv_simple_statement(p, start) : "";
    Shape shape = shape_of(p, s, loop);
    Statements pass = shape.block ? jv_listed(p, &shape.block->body) : shape.body;
    if (shape.step && pass.count == 1 && jv_print_paired_sum(p, loop, pass.items[0]))
        return true;
    if (start && !shape.step)
        jv_line(p, start->span, "%s;", first);
    if (!p->batch_writes && shape.test && (p->batch_writes = jv_batch_writes(p, s))) {
        print_batches(p, s, &shape);
        return true;
    }
    if (print_groups(p, s, loop, &shape, first))
        first = "";
    return print_plainly(p, s, &shape, first);
}

bool jv_print_loop(Printer *p, const IrStmt *s, const IrStmt *start) {
    const Loop *loop = p->routine->loops.items[s->label];
    bool completes = print_passes(p, s, loop, start);
    if (loop->counter)
        jv_home(p, loop->counter)->values = NULL;
    return completes;
}
