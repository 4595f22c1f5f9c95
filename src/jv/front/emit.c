// Adds variables and statements to the routine at hand.
#include "jv/front/lower.h"

Lowerer jv_lowerer(Front *f, Class *class, Instance *self, bool is_hardware) {
    Routine *routine = CLONE(f->arena, Routine, .owner = self, .is_common = class->is_bundled);
    return (Lowerer){f,
                     f->arena,
                     class,
                     self,
                     routine,
                     .body = &routine->function.body,
                     .is_hardware = is_hardware,
                     .result = f->nothing,
                     .break_label = -1,
                     .continue_label = -1,
                     .span = class->tree->span};
}

const Type *jv_wrong_type(Front *f, const char *code, Span at, const char *format, ...) {
    va_list values;
    va_start(values, format);
    jv_report_list(f->diags, code, at, format, values);
    va_end(values);
    return f->error;
}

Value jv_wrong(Lowerer *l, const char *code, Span at, const char *format, ...) {
    va_list values;
    va_start(values, format);
    jv_report_list(l->f->diags, code, at, format, values);
    va_end(values);
    return (Value){l->f->error};
}

void jv_emit(Lowerer *l, IrStmt statement) {
    l->f->work++;
    statement.span = statement.span.offset ? statement.span : l->span;
    ir_append(l->arena, l->body, statement);
}

static const char *leaf_name(Arena *arena, const Type *type, const char *name, int leaf) {
    if (type_is_memory(type))
        return leaf_name(arena, jv_innermost(type), text_join(arena, name, "[]"), leaf);
    if (!jv_part_count(type))
        return type_is_wide(type) ? arena_printf(arena, "%s[%d]", name, leaf) : name;
    int index = jv_part_with_leaf(type, leaf);
    Member part = jv_part(type, index);
    name = part.name ? arena_printf(arena, "%s.%s", name, part.name)
                     : arena_printf(arena, "%s[%d]", name, index);
    return leaf_name(arena, part.type, name, leaf - part.first_leaf);
}

static JvVariable *declare_leaf(Lowerer *l, const Type *type, const char *name, Role role,
                                bool is_parameter) {
    JvVariable *v = CLONE(l->arena, JvVariable, {name, type->bits, IR_GLOBAL, .span = l->span},
                          .type = type, role, l->self, name, range_full(type->bits));
    IrVars *list = is_parameter ? &l->routine->function.parameters : &l->routine->function.locals;
    if (role > ROLE_LOCAL)
        return v;
    v->var.storage = is_parameter ? IR_PARAMETER : IR_LOCAL;
    v->var.index = (int)list->count;
    PUSH(l->arena, *list, &v->var);
    return v;
}

JvVariable **jv_declare(Lowerer *l, const Type *type, const char *name, Role role,
                        bool is_parameter) {
    JvVariable **leaves = NEW_ARRAY(l->arena, JvVariable *, type->leaf_count);
    uint64_t count = jv_element_count(type);
    l->f->work += (uint64_t)type->leaf_count;
    for (int i = 0; i < type->leaf_count; i++) {
        JvVariable *v = leaves[i] = declare_leaf(
            l, jv_leaf_type(l->f, type, i), leaf_name(l->arena, type, name, i), role, is_parameter);
        v->whole = i ? NULL : type;
        if (role > ROLE_LOCAL)
            v->initial = NEW_ARRAY(l->arena, uint64_t, count);
        if (type_is_memory(type))
            v->array = (IrArray){v->name,
                                 role == ROLE_STATIC ? IR_TABLE : IR_MEMORY,
                                 v->type->bits,
                                 count,
                                 .values = v->initial,
                                 l->span};
    }
    return leaves;
}

static const IrExpr *new_wire(Lowerer *l, const Type *type, Range range) {
    JvVariable *wire = declare_leaf(l, type, "t", ROLE_WIRE, false);
    wire->range = range;
    return ir_var(l->arena, &wire->var);
}

const IrExpr *jv_keep(Lowerer *l, const IrExpr *e) {
    if (e->op == IR_CONST || (e->op == IR_VAR && variable_of(e->var)->role == ROLE_WIRE))
        return e;
    Range range = jv_range_of(e);
    const Type *type = e->op == IR_VAR ? variable_of(e->var)->type
                       : e->bits == 1
                           ? l->f->boolean
                           : jv_integer(l->f, e->bits, e->bits >= 32 || e->op == IR_SEXT);
    const IrExpr *wire = new_wire(l, type, range);
    jv_emit(l, (IrStmt){IR_ASSIGN, .var = wire->var, e});
    return wire;
}

const IrExpr *jv_once(Lowerer *l, const IrExpr *e) {
    bool is_resized = e->op >= IR_ZEXT && e->op <= IR_TRUNC;
    return (is_resized ? e->operands[0] : e)->op == IR_VAR ? e : jv_keep(l, e);
}

Value jv_keep_value(Lowerer *l, Value value) {
    if (!value.leaves)
        return value.place ? jv_settle(l, value) : value;
    const IrExpr **leaves = NEW_ARRAY(l->arena, const IrExpr *, value.type->leaf_count);
    for (int i = 0; i < value.type->leaf_count; i++) {
        leaves[i] = jv_keep(l, value.leaves[i]);
        if (leaves[i] != value.leaves[i])
            variable_of(leaves[i]->var)->type = jv_leaf_type(l->f, value.type, i);
    }
    return (Value){value.type, leaves, .may_overflow = value.may_overflow};
}

static bool reads_fields(const IrExpr *e) {
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        if (reads_fields(e->operands[i]))
            return true;
    return e->op == IR_LOAD || (e->op == IR_VAR && e->var->storage == IR_GLOBAL);
}

// A function of CoreCommon writes nothing, and a stream or a buffer only in a statement.
static bool may_write(const Node *node, void *context) {
    const Lowerer *l = context;
    const Node *subject = node->parts[0];
    if (node->kind != NODE_CALL || !subject)
        return node->kind == NODE_CALL && map_get(&l->class->methods, node->name);
    const Binding *local = subject->kind == NODE_NAME ? map_get(&l->locals, subject->name) : NULL;
    return !local || !local->value.port;
}

Value jv_before(Lowerer *l, Value value, const Node *next) {
    bool is_safe = value.leaves;
    for (int i = 0; next->has_call && is_safe && i < value.type->leaf_count; i++)
        is_safe = !reads_fields(value.leaves[i]);
    return !is_safe && next->has_call && jv_any_node(next, may_write, l) ? jv_keep_value(l, value)
                                                                         : value;
}

const IrExpr *jv_call_routine(Lowerer *l, Routine *routine, const IrExpr **arguments) {
    const IrExpr *result =
        routine->result ? new_wire(l, routine->result, range_full(routine->result->bits)) : NULL;
    size_t size = routine->function.parameters.count * sizeof *arguments;
    jv_emit(l, (IrStmt){IR_CALL, .var = result ? result->var : NULL, .callee = &routine->function,
                        size ? arena_copy(l->arena, arguments, size) : NULL});
    return result;
}

Routine *jv_intrinsic(Lowerer *l, RoutineKind kind, const Type *result,
                      const Type *const *parameters, size_t count) {
    Lowerer inside = jv_lowerer(l->f, l->class, l->self, l->is_hardware);
    Routine *routine = inside.routine;
    routine->function = (IrFunction){"", .result_bits = result ? result->bits : 0, .span = l->span};
    routine->kind = kind;
    routine->result = result;
    for (size_t i = 0; i < count; i++)
        declare_leaf(&inside, parameters[i], "x", ROLE_LOCAL, true);
    return routine;
}

const IrExpr *jv_use_channel(Lowerer *l, RoutineKind kind, Channel *channel,
                             const IrExpr *argument) {
    const Type *parameter = kind == ROUTINE_WRITE ? channel->element : jv_integer(l->f, 32, true);
    const Type *result = kind == ROUTINE_MORE   ? l->f->boolean
                         : kind <= ROUTINE_PAST ? channel->element
                                                : NULL;
    Routine *routine = jv_intrinsic(l, kind, result, &parameter, argument != NULL);
    routine->channel = channel;
    return jv_call_routine(l, routine, &argument);
}

void jv_check(Lowerer *l, const IrExpr *holds, const char *otherwise) {
    if (!holds || !l->f->options->checks || l->class->is_bundled ||
        l->method == l->class->constructor || !l->self)
        return;
    Nest branch;
    Routine *fail = jv_intrinsic(l, ROUTINE_FAIL, NULL, NULL, 0);
    fail->text = otherwise;
    jv_begin_if(l, &branch, ir_unary(l->arena, IR_NOT, holds));
    branch.statement.is_rare = true;
    jv_call_routine(l, fail, NULL);
    jv_end(l, &branch);
}

static void begin(Lowerer *l, Nest *nest, IrStmt statement) {
    *nest = (Nest){statement, l->body};
    l->body = &nest->statement.body;
}

void jv_begin_if(Lowerer *l, Nest *nest, const IrExpr *test) {
    begin(l, nest, (IrStmt){IR_IF, .span = l->span, .value = test ? test : number_of(l, 1, 1)});
}

static int new_label(Lowerer *l, Loop *loop) {
    PUSH(l->arena, l->routine->loops, loop);
    return l->routine->function.label_count++;
}

int jv_begin_block(Lowerer *l, Nest *nest, Span at) {
    begin(l, nest, (IrStmt){IR_BLOCK, .span = at, .label = new_label(l, NULL)});
    return nest->statement.label;
}

int jv_begin_loop(Lowerer *l, Nest *nest, Loop *loop) {
    begin(l, nest, (IrStmt){IR_LOOP, .span = loop->span, .label = new_label(l, loop)});
    return nest->statement.label;
}

void jv_end(Lowerer *l, Nest *nest) {
    l->body = nest->outer;
    jv_emit(l, nest->statement);
}

void jv_break_if(Lowerer *l, const IrExpr *test, int label) {
    Nest branch;
    jv_begin_if(l, &branch, test);
    jv_emit(l, (IrStmt){IR_BREAK, .label = label});
    jv_end(l, &branch);
}

const IrExpr *jv_begin_count(Lowerer *l, Count *count, const IrExpr *end) {
    Range ends = jv_range_of(end);
    int64_t most = range_signed_bounds(ends).high;
    JvVariable *counter = declare_leaf(l, jv_integer(l->f, 32, true), "index", ROLE_LOCAL, false);
    const IrExpr *index = ir_var(l->arena, &counter->var);
    counter->range = range_between(32, 0, MAX(most, 0));
    count->loop = CLONE(l->arena, Loop, l->span, 1, 1, counter, 1, counter->range,
                        end->op == IR_CONST ? most : -1, .is_piped = true);
    jv_emit(l, (IrStmt){IR_ASSIGN, .var = index->var, number_of(l, 32, 0)});
    jv_break_if(l, apply(l, IR_SLE, end, index), jv_begin_loop(l, &count->nest, count->loop));
    return index;
}

void jv_end_count(Lowerer *l, Count *count) {
    const IrVar *counter = &count->loop->counter->var;
    jv_emit(l, (IrStmt){IR_ASSIGN, .var = counter, with(l, IR_ADD, ir_var(l->arena, counter), 1)});
    jv_end(l, &count->nest);
}
