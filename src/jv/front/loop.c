// Loops: their shape, whether they are counted, and what their directives ask.
#include "jv/front/lower.h"

static bool assigns_name(const Node *node, void *name) {
    const Node *target = node->kind == NODE_ASSIGN ? node->parts[0] : NULL;
    while (target && target->kind != NODE_NAME)
        target = target->parts[0];
    return target && text_equal(target->name, *(Text *)name);
}

static const Node *only_item(const Node *list) {
    return list && list->items.count == 1 && list->items.items[0]->kind == NODE_ASSIGN
               ? list->items.items[0]
               : NULL;
}

// A `for` whose one step adds a constant to a variable that its test compares and its body leaves.
typedef struct {
    JvVariable *counter;
    int64_t stride;
    Interval starts;
    bool is_inclusive, ends_on_equality;
    const IrExpr *bound;
} Counting;

static bool is_name(const Node *node, void *name) {
    return node_is_named(node, *(Text *)name);
}

// What `i += n`, `i = i - n` or `i = n + i` adds or takes away. NULL for any other assignment.
static const Node *amount_of(const Node *step, bool *is_taken) {
    Text counter = step->parts[0]->name;
    const Node *sum =
        step->parts[1]->kind == NODE_BINARY && !step->name.length ? step->parts[1] : step;
    *is_taken = text_is(sum->name, "-");
    if (!*is_taken && !text_is(sum->name, "+"))
        return NULL;
    if (is_name(sum->parts[0], &counter))
        return sum->parts[1];
    return !*is_taken && is_name(sum->parts[1], &counter) ? sum->parts[0] : NULL;
}

static JvVariable *counter_of(Lowerer *l, const Node *node) {
    const Node *step = only_item(node->parts[LOOP_STEPS]), *test = node->parts[LOOP_TEST];
    if (!step || step->parts[0]->kind != NODE_NAME || !test || test->kind != NODE_BINARY ||
        !jv_any_node(test, is_name, &step->parts[0]->name))
        return NULL;
    Text *name = &step->parts[0]->name;
    const Binding *named = jv_local_or_field(l, step->parts[0]);
    bool is_plain = named && named->value.place && named->value.type->kind == TYPE_INTEGER &&
                    named->value.type->bits + !named->value.type->is_signed <= 64;
    return is_plain && !jv_any_node(node->parts[LOOP_BODY], assigns_name, name)
               ? variables_of(named->value)[0]
               : NULL;
}

// An integer, lowered on the side. NULL if it is none, or takes statements.
static const IrExpr *aside(Lowerer *l, const Node *node) {
    IrBody *outer = l->body, statements = {0};
    l->body = &statements;
    Value value = jv_value(l, node);
    l->body = outer;
    bool has_effect = false;
    EACH (statement, statements)
        has_effect |= statement->kind != IR_ASSIGN;
    if (has_effect || value.type->kind != TYPE_INTEGER ||
        value.type->bits + !value.type->is_signed > 64)
        return NULL;
    return ir_resize(l->arena, value.leaves[0], 64, value.type->is_signed);
}

static Interval all_of(const Type *type) {
    Bounds all = jv_bounds(type->bits, type->is_signed);
    return (Interval){(int64_t)all.low, (int64_t)all.high};
}

// Leaves `bound` NULL unless the counter itself runs towards it, as it does not in `i + 1 < n`.
// False if the test is no plain comparison of integers.
static bool find_bound(Lowerer *l, const Node *test, Text counter, Counting *c) {
    const IrExpr *left = aside(l, test->parts[0]), *right = aside(l, test->parts[1]);
    if (!left || !right)
        return false;
    bool is_left = is_name(test->parts[0], &counter), is_less = is_left == (c->stride > 0);
    c->ends_on_equality = text_is(test->name, "!=");
    c->is_inclusive = text_is(test->name, is_less ? "<=" : ">=");
    if ((is_left || is_name(test->parts[1], &counter)) &&
        (c->ends_on_equality || c->is_inclusive || text_is(test->name, is_less ? "<" : ">")))
        c->bound = is_left ? right : left;
    return true;
}

static Counting find_counting(Lowerer *l, const Node *node) {
    Counting c = {counter_of(l, node)};
    if (!c.counter)
        return c;
    bool is_taken;
    const Node *step = only_item(node->parts[LOOP_STEPS]), *amount = amount_of(step, &is_taken);
    const IrExpr *stride = amount ? aside(l, amount) : NULL;
    if (!stride || stride->op != IR_CONST || !stride->value ||
        stride->value + INT32_MAX > 2 * (uint64_t)INT32_MAX)
        return (Counting){0};
    c.stride = (int64_t)stride->value * (is_taken ? -1 : 1);
    if (!find_bound(l, node->parts[LOOP_TEST], step->parts[0]->name, &c))
        return (Counting){0};
    const IrStmt *last =
        l->body->count && only_item(node->parts[LOOP_START]) ? &LAST(*l->body) : NULL;
    c.starts = last && last->kind == IR_ASSIGN && last->var == &c.counter->var
                   ? range_signed_bounds(jv_range_of(
                         ir_resize(l->arena, last->value, 64, c.counter->type->is_signed)))
                   : all_of(c.counter->type);
    return c;
}

// The counter's values in the body. False if it may wrap round.
static bool find_values(const Counting *c, Interval *values, int64_t *trip_count) {
    Interval bounds = range_signed_bounds(jv_range_of(c->bound)), all = all_of(c->counter->type);
    bool rises = c->stride > 0,
         is_exact = c->starts.low == c->starts.high && bounds.low == bounds.high;
    Wide first = rises ? c->starts.low : c->starts.high, stride = c->stride;
    Wide last = rises ? (Wide)bounds.high - !c->is_inclusive : (Wide)bounds.low + !c->is_inclusive;
    Wide trips = (rises ? last < first : last > first) ? 0 : (last - first) / stride + 1;
    if (c->ends_on_equality && !(is_exact && first + trips * stride == bounds.low))
        return false;
    last = is_exact && trips ? first + (trips - 1) * stride : last;
    if (last + stride > all.high || last + stride < all.low)
        return false;
    *values = (Interval){(int64_t)MIN(first, last), (int64_t)MAX(first, last)};
    *trip_count = is_exact && trips <= INT64_MAX ? (int64_t)trips : -1;
    return true;
}

// ---- What a body does

static bool is_write_to(const IrStmt *statement, const void *variable) {
    const JvVariable *v = variable;
    const Routine *callee = callee_of(statement);
    if (callee)
        return v->role > ROLE_RESULT && !callee->is_common &&
               jv_any_statement(&callee->function.body, is_write_to, v);
    return statement->kind == IR_STORE ? statement->array == &v->array : statement->var == &v->var;
}

static bool writes(const IrBody *body, const JvVariable *v) {
    return jv_any_statement(body, is_write_to, v);
}

static bool stays(const IrExpr *e, const IrBody *body) {
    if (e->op == IR_VAR)
        return !writes(body, variable_of(e->var));
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        if (!stays(e->operands[i], body))
            return false;
    return e->op != IR_LOAD || !writes(body, variable_of_array(e->array));
}

static bool test_stays(const IrBody *body, const Loop *loop, const JvVariable *counter) {
    IrBody rest = {body->items + loop->test_length,
                   body->count - loop->test_length - loop->step_length};
    for (size_t i = 0; i < loop->test_length; i++)
        if (!stays(body->items[i].value, &rest))
            return false;
    return !writes(&rest, counter);
}

static void lower_test(Lowerer *l, const Node *test) {
    if (!test)
        return;
    l->span = test->span;
    jv_break_if(l, ir_unary(l->arena, IR_NOT, jv_condition(l, test)), l->break_label);
}

// Gives whether it has a `break` or a `return`.
static bool lower_body(Lowerer *l, const Node *node) {
    Nest block;
    int label = l->continue_label = jv_begin_block(l, &block, node->span);
    jv_statement(l, node);
    bool leaves = jv_leaves_early(l->body, label);
    jv_end(l, &block);
    return leaves;
}

// Gives whether it has a `break` or a `return`.
static bool lower_passes(Lowerer *l, const Node *node, Loop *loop, const Counting *c) {
    bool tests_last = text_is(node->name, "do");
    Interval values;
    Range outer = c->counter ? c->counter->range : range_empty();
    lower_test(l, tests_last ? NULL : node->parts[LOOP_TEST]);
    loop->test_length = l->body->count;
    loop->values = outer;
    if (c->counter && c->bound && find_values(c, &values, &loop->trip_count))
        loop->values = range_between(c->counter->type->bits, values.low, values.high);
    // The range holds only in the body, and a wire that is made there keeps it. A field gets none,
    // since methods that are first lowered in the body are called from elsewhere too.
    bool is_local = c->counter && c->counter->role == ROLE_LOCAL;
    if (is_local)
        c->counter->range = loop->values;
    bool leaves = lower_body(l, node->parts[LOOP_BODY]);
    if (is_local)
        c->counter->range = outer;
    size_t before = l->body->count;
    jv_statement(l, node->parts[LOOP_STEPS]);
    loop->step_length = l->body->count - before;
    lower_test(l, tests_last ? node->parts[LOOP_TEST] : NULL);
    return leaves;
}

void jv_loop(Lowerer *l, const Node *node) {
    int outer_break = l->break_label, outer_continue = l->continue_label;
    Loop *loop = CLONE(l->arena, Loop, node->token->span, .trip_count = -1);
    jv_statement(l, node->parts[LOOP_START]);
    Counting counting = find_counting(l, node);
    Nest whole;
    l->break_label = jv_begin_loop(l, &whole, loop);
    bool leaves = lower_passes(l, node, loop, &counting);
    bool is_counted = counting.counter && loop->step_length == 1 && loop->test_length &&
                      test_stays(l->body, loop, counting.counter);
    loop->counter = is_counted ? counting.counter : NULL;
    loop->stride = counting.stride;
    loop->trip_count = is_counted && !leaves ? loop->trip_count : -1;
    jv_direct_loop(l, node, loop, is_counted && !leaves);
    l->break_label = outer_break;
    l->continue_label = outer_continue;
    jv_end(l, &whole);
}
