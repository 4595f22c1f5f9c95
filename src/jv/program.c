// Questions about a lowered core that the front end and the writers all ask.
#include "jv/program.h"

Range jv_range_of(const IrExpr *e) {
    if (e->op == IR_CONST)
        return range_between(e->bits, sign_extend(e->value, e->bits),
                             sign_extend(e->value, e->bits));
    if (e->op == IR_VAR || e->op == IR_LOAD)
        return e->op == IR_VAR ? variable_of(e->var)->range : range_full(e->bits);
    if (e->op == IR_SELECT)
        return range_union(jv_range_of(e->operands[1]), jv_range_of(e->operands[2]));
    Range first = jv_range_of(e->operands[0]);
    return range_of_expression(e, first, e->operands[1] ? jv_range_of(e->operands[1]) : first);
}

bool jv_any_statement(const IrBody *body, StatementTest *test, const void *context) {
    EACH (s, *body)
        if (test(s, context) ||
            (ir_has_bodies(s) && (jv_any_statement(&s->body, test, context) ||
                                  jv_any_statement(&s->otherwise, test, context))))
            return true;
    return false;
}

static bool is_break_to(const IrStmt *s, const void *label) {
    return s->kind == IR_BREAK && s->label == *(const int *)label;
}

bool jv_breaks_to(const IrBody *body, int label) {
    return jv_any_statement(body, is_break_to, &label);
}

static bool is_way_out(const IrStmt *s, const void *first_label) {
    return s->kind == IR_RETURN || (s->kind == IR_BREAK && s->label < *(const int *)first_label);
}

bool jv_leaves_early(const IrBody *body, int first_label) {
    return jv_any_statement(body, is_way_out, &first_label);
}

static void visit_operands(const IrExpr *e, VariableVisitor *visit, void *context) {
    if (e->op == IR_VAR || e->op == IR_LOAD)
        visit(e->op == IR_VAR ? variable_of(e->var) : variable_of_array(e->array), context);
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        visit_operands(e->operands[i], visit, context);
}

void jv_visit_reads(const IrStmt *s, VariableVisitor *visit, void *context) {
    if (s->value)
        visit_operands(s->value, visit, context);
    if (s->kind == IR_STORE)
        visit_operands(s->subscript, visit, context);
    for (size_t i = 0; s->kind == IR_CALL && i < s->callee->parameters.count; i++)
        visit_operands(s->arguments[i], visit, context);
}

const char *jv_channel_verb(const Routine *routine) {
    static const char *const verbs[] = {
        [ROUTINE_MORE] = "_more", "_read", "_past", "_write", "_forget"};
    return verbs[routine->kind];
}

bool jv_starts_uniform(const JvVariable *v) {
    return v->array.count <= 1 ||
           memcmp(v->initial, v->initial + 1, sizeof *v->initial * (v->array.count - 1)) == 0;
}

const char *jv_object_path(Arena *arena, const Instance *object) {
    return object && object->parent
               ? arena_printf(arena, "%s%s.", jv_object_path(arena, object->parent), object->name)
               : "";
}

const char *jv_source_line(Arena *arena, const JvProgram *program, Span span) {
    Location at = sources_locate(program->sources, span);
    return at.source ? arena_printf(arena, "%s:%d", path_file_name(at.source->path), at.line) : "";
}
