// Lowers statements, and expands the bodies of functions.
#include "isa/load/lower.h"

enum { MAX_UNROLLED = 4096, MAX_REPEAT_BITS = 16, MAX_NAMES_IN_SCOPE = 1024 };

// A `return` whose value must wait for the type that all of them have in common.
typedef struct {
    Value value;
    IrExpr *assigned;
} Return;

struct Returns {
    int label; // of the block that they leave
    IrVar *result;
    VEC(Return) seen;
};

void arm_open(Lowering *l, Arm *arm) {
    *arm = (Arm){.outer_body = l->body, .outer_branch = l->branch};
    l->body = &arm->statements;
    l->branch = CLONE(l->loader->scratch, Branch, l->branch);
}

IrBody arm_close(Lowering *l, Arm *arm) {
    l->body = arm->outer_body;
    l->branch = arm->outer_branch;
    return arm->statements;
}

static IrBody lower_arm(Lowering *l, const Node *node) {
    Arm arm;
    arm_open(l, &arm);
    if (node)
        lower_statement(l, node);
    return arm_close(l, &arm);
}

static void lower_block(Lowering *l, const Node *block) {
    const Scope *outer = l->scope;
    EACH (statement, block->list)
        lower_statement(l, *statement);
    l->scope = outer;
}

// Reads `node`, and converts it as an assignment to a variable of that type would.
static Value give_type(Lowering *l, const Node *node, const Node *type_name) {
    Value value = lower_read(l, node);
    IntegerType type;
    if (type_name->kind != NODE_NAME || !parse_integer_type(type_name->token->text, &type))
        return lowering_error(l, type_name->span, "expected a type such as `u8` or `s16`");
    if (!check_sign(l, type, type_name->span))
        return (Value){VALUE_ERROR};
    value = refuse_early_wrap(l, node, value, type.bits);
    return expr_value(fit_value(l, value, type.bits), type.sign == 's', value.span);
}

static size_t count_names(const Scope *scope) {
    size_t count = 0;
    for (; scope; scope = scope->outer)
        count++;
    return count;
}

static void lower_let(Lowering *l, const Node *node) {
    Value value = node->parts[1] ? give_type(l, node->parts[0], node->parts[1])
                                 : lower_read(l, node->parts[0]);
    if (value.kind == VALUE_EXPR && value.is_exact && value.expr->bits != value.bits) {
        value = keep_value(l, value);
    } else if (value.kind == VALUE_EXPR) {
        const char *name = text_copy(l->arena, node->token->text);
        const IrVar *var = ir_add_local(l->arena, l->function, name, value.bits);
        emit_statement(l, (IrStmt){IR_ASSIGN, .span = node->span, .var = var, .value = value.expr});
        value = (Value){VALUE_VARIABLE, value.bits, value.is_signed,
                        .may_have_wrapped = value.may_have_wrapped, .var = var};
    }
    bind_name(l, node->token->text, value);
    if (count_names(l->scope) > MAX_NAMES_IN_SCOPE) {
        lowering_error(l, node->span, "at most %d variables can be in scope; move some to a `func`",
                       MAX_NAMES_IN_SCOPE);
        take_no_more_steps(l);
    }
}

void add_extra_cycles(Lowering *l, Value count, Span span) {
    const IrVar *cycles = &l->loader->machine->clock->var;
    const IrExpr *more = resize_value(l, count, cycles->bits);
    l->has_extra_cycles = true;
    if (more)
        emit_statement(
            l, (IrStmt){IR_ASSIGN, .span = span, .var = cycles,
                        .value = ir_binary(l->arena, IR_ADD, ir_var(l->arena, cycles), more)});
}

static void lower_assignment(Lowering *l, const Node *node) {
    const Node *target = node->parts[0];
    if (target->kind == NODE_NAME && token_is(target->token, "cycles") &&
        node->operation == BINARY_ADD) {
        add_extra_cycles(l, lower_read(l, node->parts[1]), node->span);
        return;
    }
    Value place = lower_expr(l, target);
    Value value = lower_read(l, node->parts[1]);
    if (place.kind == VALUE_NUMBER || place.kind == VALUE_EXPR) {
        lowering_error(
            l, target->span,
            "this is a value, which cannot be assigned; a variable is `let t: u8 = ...`, "
            "and a parameter that can be is `ref r`");
        return;
    }
    // Reading a part of a cell, or a cell to update, may run a device.
    if (place.kind != VALUE_VARIABLE && place.kind != VALUE_ELEMENT &&
        (node->operation || place.kind != VALUE_ACCESS))
        value = keep_value(l, value);
    if (node->operation != BINARY_SHL && node->operation != BINARY_SHR)
        value = refuse_early_wrap(l, node->parts[1], value, meaning_of(place).bits);
    if (node->operation)
        value = lower_binary(l, node->operation, read_value(l, place), value, node->span);
    assign_value(l, place, value);
}

static bool require_pc(Lowering *l, const Node *node) {
    if (l->loader->machine->pc && l->has_addresses)
        return true;
    lowering_error(l, node->span,
                   "this needs an instruction, and a register that is the "
                   "`program counter`");
    return false;
}

static void lower_delayed(Lowering *l, const Node *node) {
    const Loader *loader = l->loader;
    Value place = lower_expr(l, node->parts[0]);
    const IrExpr *target = fit_value(l, lower_read(l, node->parts[1]), loader->machine->pc_bits);
    if (place.kind == VALUE_ERROR || !target || !require_pc(l, node))
        return;
    if (place.kind != VALUE_VARIABLE || place.var != &loader->machine->pc->var)
        lowering_error(l, place.span, "only the program counter can be assigned with a delay");
    emit_statement(l, (IrStmt){IR_ASSIGN, .span = node->span,
                               .var = &loader->machine->delay_target->var, .value = target});
    emit_assignment(l, &loader->machine->delay_pending->var, ir_const(l->arena, 1, 1));
    l->has_delay_slot = true;
}

static void lower_skip(Lowering *l, const Node *node) {
    if (!require_pc(l, node))
        return;
    const IrVar *after_next = l->function->parameters.items[PARAMETER_AFTER_NEXT];
    emit_statement(l, (IrStmt){IR_ASSIGN, .span = node->span, .var = &l->loader->machine->pc->var,
                               .value = ir_var(l->arena, after_next)});
    l->skips = l->has_assigned_pc = true;
}

static void lower_if(Lowering *l, const Node *node) {
    const IrExpr *test = test_value(l, lower_read(l, node->parts[0]));
    if (test && test->op == IR_CONST) { // the other side need not even have sound widths
        if (node->parts[test->value ? 1 : 2])
            lower_statement(l, node->parts[test->value ? 1 : 2]);
        return;
    }
    IrStmt choice = {IR_IF, .span = node->span, .value = test};
    choice.body = lower_arm(l, node->parts[1]);
    choice.otherwise = lower_arm(l, node->parts[2]);
    choice.is_rare = choice.body.count && LAST(choice.body).kind == IR_FAULT;
    if (test)
        emit_statement(l, choice);
}

static void lower_for(Lowering *l, const Node *node) {
    Wide first, last;
    if (!lower_constant(l, node->parts[0], &first) || !lower_constant(l, node->parts[1], &last)) {
        diag_note(l->loader->diags, (Span){0},
                  "`for` is unrolled; for a count that varies, use `repeat`, or an `if` inside");
        return;
    }
    int step = first <= last ? 1 : -1;
    if ((last - first) * step >= MAX_UNROLLED) {
        lowering_error(l, node->span, "`for` is unrolled, at most %d times; use `repeat`",
                       MAX_UNROLLED);
        return;
    }
    const Scope *outer = l->scope;
    for (Wide i = first; i != last + step && take_step(l, node->span); i += step) {
        bind_name(l, node->token->text, number_value(i, node->token->span));
        lower_statement(l, node->parts[2]);
        l->scope = outer;
    }
}

static void lower_repeat(Lowering *l, const Node *node) {
    Arena *arena = l->arena;
    const IrExpr *count = fit_value(l, lower_read(l, node->parts[0]), MAX_REPEAT_BITS);
    if (!count)
        return;
    const IrVar *counter = ir_add_local(arena, l->function, "count", MAX_REPEAT_BITS);
    const IrExpr *left = ir_var(arena, counter);
    emit_assignment(l, counter, count);
    l->has_assigned_pc = true; // an earlier turn may have
    IrStmt loop = {IR_LOOP, .span = node->span, .label = l->function->label_count++};
    Arm arm;
    arm_open(l, &arm);
    emit_if(l, ir_unary(arena, IR_NOT, ir_is_nonzero(arena, left)),
            (IrStmt){IR_BREAK, .label = loop.label});
    emit_assignment(l, counter, ir_binary(arena, IR_SUB, left, ir_const(arena, left->bits, 1)));
    lower_statement(l, node->parts[1]);
    loop.body = arm_close(l, &arm);
    emit_statement(l, loop);
}

static void lower_return(Lowering *l, const Node *node) {
    Returns *returns = l->returns;
    if (node->parts[0]) {
        if (!returns->result)
            returns->result = (IrVar *)ir_add_local(l->arena, l->function, "result", 1);
        Return seen = {lower_read(l, node->parts[0]), NEW(l->arena, IrExpr)};
        PUSH(l->arena, returns->seen, seen);
        emit_assignment(l, returns->result, seen.assigned);
    }
    emit_statement(l, (IrStmt){IR_BREAK, .span = node->span, .label = returns->label});
}

static void lower_halt(Lowering *l, const Node *node) {
    Value status = node->parts[0] ? lower_read(l, node->parts[0]) : number_value(0, node->span);
    const IrExpr *e = resize_value(l, status, 8);
    if (!e)
        return;
    l->loader->machine->halts_with_status |= e->op != IR_CONST;
    emit_statement(l, (IrStmt){IR_HALT, .span = node->span, .value = e});
}

static void lower_fault(Lowering *l, const Node *node) {
    char *name = text_copy(l->arena, node->token->text);
    const char *message =
        node->parts[0] ? string_value(l->arena, node->parts[0]->token).start : name;
    map_put(l->arena, &l->loader->raised_faults, node->token->text, name);
    const IrExpr *detail = node->parts[1] ? sized_expr(l, lower_read(l, node->parts[1])) : NULL;
    emit_statement(l, (IrStmt){IR_FAULT, .span = node->span, .value = detail,
                               .fault = CLONE(l->arena, IrFault, name, message)});
}

static void lower_done(Lowering *l, const Node *node) {
    if (!l->has_addresses)
        lowering_error(l, node->span, "there is no instruction here to end");
    emit_statement(l, (IrStmt){l->done_label < 0 ? IR_RETURN : IR_BREAK, .span = node->span,
                               .label = l->done_label});
}

void lower_statement(Lowering *l, const Node *node) {
    static void (*const lowerers[])(Lowering * l, const Node *node) = {
        [NODE_BLOCK] = lower_block,
        [NODE_LET] = lower_let,
        [NODE_ASSIGN] = lower_assignment,
        [NODE_DELAYED] = lower_delayed,
        [NODE_IF] = lower_if,
        [NODE_FOR] = lower_for,
        [NODE_REPEAT] = lower_repeat,
        [NODE_RETURN] = lower_return,
        [NODE_HALT] = lower_halt,
        [NODE_FAULT] = lower_fault,
        [NODE_WAIT] = lower_wait,
        [NODE_SKIP] = lower_skip,
        [NODE_DONE] = lower_done,
    };
    l->depth++;
    if (!lowerers[node->kind])
        lower_expr(l, node);
    else if (take_step(l, node->span))
        lowerers[node->kind](l, node);
    l->depth--;
}

static Value join_returns(Lowering *l, Returns *returns, Span span) {
    Value result = returns->seen.items[0].value;
    EACH (seen, returns->seen) {
        if (seen->value.kind == VALUE_ERROR)
            return seen->value;
        result = common_type(result, seen->value);
    }
    returns->result->bits = result.is_exact ? IR_MAX_BITS : result.bits;
    EACH (seen, returns->seen) {
        const IrExpr *e = fit_value(l, seen->value, returns->result->bits);
        if (!e)
            return (Value){VALUE_ERROR};
        *seen->assigned = *e;
    }
    result.span = span;
    result.expr = ir_var(l->arena, returns->result);
    return result;
}

static int count_returns(const Node *node) {
    if (!node || node->kind < NODE_BLOCK)
        return 0;
    int count = node->kind == NODE_RETURN;
    for (size_t i = 0; i < COUNT(node->parts); i++)
        count += count_returns(node->parts[i]);
    EACH (statement, node->list)
        count += count_returns(*statement);
    return count;
}

static Value expand_with_exits(Lowering *l, const Node *body) {
    Returns returns = {.label = l->function->label_count++}, *outer = l->returns;
    l->returns = &returns;
    IrBody statements = lower_arm(l, body);
    l->returns = outer;
    if (returns.result && !ir_body_leaves(&statements) && !l->has_failed)
        return lowering_error(l, body->span, "not every path through this returns a value");
    emit_statement(
        l, (IrStmt){IR_BLOCK, .span = body->span, .body = statements, .label = returns.label});
    return returns.result ? join_returns(l, &returns, body->span) : (Value){VALUE_NONE};
}

// With no exit but its end, a body needs no block, and its result can be a place.
static Value expand_straight(Lowering *l, const Node *body) {
    EACH (statement, body->list) {
        if ((*statement)->kind != NODE_RETURN)
            lower_statement(l, *statement);
        else if ((*statement)->parts[0])
            return lower_expr(l, (*statement)->parts[0]);
    }
    return (Value){VALUE_NONE, .span = body->span};
}

Value expand_body(Lowering *l, const Node *body, const Scope *scope) {
    const Scope *outer = l->scope;
    l->scope = scope;
    Value result;
    if (body->kind != NODE_BLOCK)
        result = lower_expr(l, body);
    else if (count_returns(body) == (body->list.count && LAST(body->list)->kind == NODE_RETURN))
        result = expand_straight(l, body);
    else
        result = expand_with_exits(l, body);
    l->scope = outer;
    return result;
}

static Value lower_argument(Lowering *l, const Parameter *parameter, const Node *argument) {
    if (parameter->is_reference)
        return lower_expr(l, argument);
    return keep_value(l, parameter->type ? give_type(l, argument, parameter->type)
                                         : lower_read(l, argument));
}

Value expand_call(Lowering *l, Function *function, const Scope *scope, const Node *call) {
    size_t count = function->parameters.count;
    if (call->list.count != count)
        return lowering_error(l, call->span, "this takes %zu argument%s, not %zu", count,
                              plural(count), call->list.count);
    if (function->is_expanding)
        return lowering_error(l, call->span,
                              "a function cannot call itself; use `for` or `repeat`");
    for (size_t i = 0; i < count; i++) {
        const Parameter *parameter = &function->parameters.items[i];
        Value argument = lower_argument(l, parameter, call->list.items[i]);
        scope = CLONE(l->loader->scratch, Scope, scope, parameter->name, argument);
    }
    if (!function->body)
        return lowering_error(l, call->span, "an alternative of this operand has no meaning");
    Diags *diags = l->loader->diags;
    size_t earlier_errors = diags->errors;
    function->is_expanding = true;
    Value result = expand_body(l, function->body, scope);
    function->is_expanding = false;
    if (diags->errors > earlier_errors)
        diag_note(diags, call->span, "in this call");
    return result;
}
