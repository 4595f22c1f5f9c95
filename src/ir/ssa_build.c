// Derives SSA from the structured form in one walk. The walk knows each local's
// present value, and keeps a trail of changes to undo. Where paths meet, only
// the locals that changed on one of them are looked at.
#include <assert.h>

#include "ir/ssa.h"

typedef struct {
    SsaValue *value; // NULL before the first assignment
    int saved_in;    // the join that already has its earlier value on the trail
} Binding;

typedef struct {
    const IrVar *var;
    Binding binding;
} Change;

typedef VEC(Change) Changes;

typedef struct {
    SsaBlock *from;
    Changes changes; // since the join was opened
} Arrival;

// The place after an if, block or loop.
typedef struct {
    int id, outer_id;
    size_t trail_start;
    VEC(Arrival) arrivals;
} Join;

typedef struct {
    Arena *arena;
    SsaFunction *function;
    SsaBlock *block; // NULL where control cannot be
    Span span;
    int loop_depth;
    Binding *bindings; // of each parameter, then each local
    SsaValue **phis;   // likewise, while a join or loop collects them
    Changes trail;
    Join **joins; // by label
    int join_id, join_count;
} Builder;

static void build_body(Builder *b, const IrBody *body);

static size_t place_of(const Builder *b, const IrVar *var) {
    return (size_t)var->index +
           (var->storage == IR_LOCAL ? b->function->source->parameters.count : 0);
}

static SsaValue *new_value(Builder *b, SsaKind kind, int bits, size_t operand_count) {
    SsaValue *value = CLONE(b->arena, SsaValue, kind, bits, b->function->value_count++,
                            .operand_count = (int)operand_count, .span = b->span);
    if (operand_count)
        value->operands = NEW_ARRAY(b->arena, SsaValue *, operand_count);
    return value;
}

static SsaValue *append(Builder *b, SsaValue *value) {
    PUSH(b->arena, b->block->values, value);
    return value;
}

static SsaValue *read_local(Builder *b, const IrVar *var) {
    SsaValue *value = b->bindings[place_of(b, var)].value;
    return value ? value : new_value(b, SSA_CONSTANT, var->bits, 0);
}

static void bind_local(Builder *b, const IrVar *var, SsaValue *value) {
    Binding *binding = &b->bindings[place_of(b, var)];
    if (binding->saved_in != b->join_id)
        PUSH(b->arena, b->trail, (Change){var, *binding});
    *binding = (Binding){value, b->join_id};
}

static void assign(Builder *b, const IrVar *var, SsaValue *value) {
    if (var->storage != IR_GLOBAL) {
        bind_local(b, var, value);
        return;
    }
    SsaValue *store = append(b, new_value(b, SSA_STORE, 0, 1));
    store->operands[0] = value;
    store->global = var;
}

static SsaValue *build_expr(Builder *b, const IrExpr *e) {
    if (e->op == IR_VAR && e->var->storage != IR_GLOBAL)
        return read_local(b, e->var);
    if (e->op == IR_CONST) {
        SsaValue *constant = new_value(b, SSA_CONSTANT, e->bits, 0);
        constant->constant = e->value;
        return constant;
    }
    SsaValue *value = new_value(b, e->op == IR_VAR || e->op == IR_LOAD ? SSA_LOAD : SSA_OPERATION,
                                e->bits, (size_t)ir_ops[e->op].operand_count);
    if (e->op == IR_VAR)
        value->global = e->var;
    else if (e->op == IR_LOAD)
        value->array = e->array;
    else
        value->op = e->op;
    for (int i = 0; i < value->operand_count; i++)
        value->operands[i] = build_expr(b, e->operands[i]);
    return append(b, value);
}

// Appends a statement whose operands are those of the two that are not NULL.
static SsaValue *build_effect(Builder *b, SsaKind kind, const IrExpr *first, const IrExpr *second) {
    SsaValue *effect = new_value(b, kind, 0, (first != NULL) + (second != NULL));
    if (first)
        effect->operands[0] = build_expr(b, first);
    if (second)
        effect->operands[1] = build_expr(b, second);
    return append(b, effect);
}

static void start_block(Builder *b) {
    b->block = CLONE(b->arena, SsaBlock, (int)b->function->blocks.count, b->loop_depth);
    PUSH(b->arena, b->function->blocks, b->block);
}

static void link_blocks(Builder *b, SsaBlock *from, SsaBlock *to) {
    from->successors[from->successors[0] != NULL] = to;
    PUSH(b->arena, to->predecessors, from);
}

static void jump(Builder *b, SsaBlock *from, SsaBlock *to) {
    SsaValue *exit = new_value(b, SSA_JUMP, 0, 0);
    if (from->values.count)
        exit->span = LAST(from->values)->span;
    PUSH(b->arena, from->values, exit);
    link_blocks(b, from, to);
}

static void open_join(Builder *b, Join *join) {
    *join = (Join){++b->join_count, b->join_id, b->trail.count};
    b->join_id = join->id;
}

static void arrive(Builder *b, Join *join) {
    if (!b->block)
        return;
    Arrival arrival = {b->block};
    for (size_t i = join->trail_start; i < b->trail.count; i++) {
        const IrVar *var = b->trail.items[i].var;
        PUSH(b->arena, arrival.changes, (Change){var, b->bindings[place_of(b, var)]});
    }
    PUSH(b->arena, join->arrivals, arrival);
    b->block = NULL;
}

static void undo_changes(Builder *b, const Join *join) {
    for (; b->trail.count > join->trail_start; b->trail.count--)
        b->bindings[place_of(b, LAST(b->trail).var)] = LAST(b->trail).binding;
}

// Gives `var` a phi in the present block, with its present value for every operand.
static SsaValue *phi_for(Builder *b, const IrVar *var, size_t operand_count, IrVars *having_phis) {
    SsaValue **phi = &b->phis[place_of(b, var)];
    if (!*phi) {
        *phi = append(b, new_value(b, SSA_PHI, var->bits, operand_count));
        SsaValue *value = read_local(b, var);
        for (size_t i = 0; i < operand_count; i++)
            (*phi)->operands[i] = value;
        PUSH(b->arena, *having_phis, var);
    }
    return *phi;
}

static void bind_phis(Builder *b, const IrVars *having_phis) {
    EACH (var, *having_phis) {
        bind_local(b, *var, b->phis[place_of(b, *var)]);
        b->phis[place_of(b, *var)] = NULL;
    }
}

static void close_join(Builder *b, Join *join) {
    undo_changes(b, join);
    b->join_id = join->outer_id;
    size_t count = join->arrivals.count;
    if (!count)
        return;
    b->block = join->arrivals.items[0].from;
    if (count > 1 || b->block != LAST(b->function->blocks) ||
        b->block->loop_depth != b->loop_depth) {
        start_block(b);
        EACH (arrival, join->arrivals)
            jump(b, arrival->from, b->block);
    }
    IrVars having_phis = {0};
    for (size_t i = 0; i < count; i++)
        EACH (change, join->arrivals.items[i].changes) {
            if (count == 1)
                bind_local(b, change->var, change->binding.value);
            else
                phi_for(b, change->var, count, &having_phis)->operands[i] = change->binding.value;
        }
    bind_phis(b, &having_phis);
}

static void build_if(Builder *b, const IrStmt *statement) {
    build_effect(b, SSA_BRANCH, statement->value, NULL);
    SsaBlock *fork = b->block;
    Join join;
    open_join(b, &join);
    for (int arm = 0; arm < 2; arm++) {
        start_block(b);
        link_blocks(b, fork, b->block);
        build_body(b, arm ? &statement->otherwise : &statement->body);
        arrive(b, &join);
        undo_changes(b, &join);
    }
    close_join(b, &join);
}

static void build_block(Builder *b, const IrStmt *statement) {
    Join *join = b->joins[statement->label] = NEW(b->arena, Join);
    open_join(b, join);
    build_body(b, &statement->body);
    arrive(b, join);
    close_join(b, join);
}

static void add_loop_phis(Builder *b, const IrBody *body, IrVars *having_phis) {
    EACH (statement, *body) {
        if (statement->var && statement->var->storage != IR_GLOBAL)
            phi_for(b, statement->var, 2, having_phis);
        if (statement->kind == IR_IF || statement->kind == IR_BLOCK || statement->kind == IR_LOOP) {
            add_loop_phis(b, &statement->body, having_phis);
            add_loop_phis(b, &statement->otherwise, having_phis);
        }
    }
}

static void build_loop(Builder *b, const IrStmt *statement) {
    SsaBlock *before = b->block;
    b->loop_depth++;
    start_block(b);
    SsaBlock *header = b->block;
    jump(b, before, header);
    IrVars assigned = {0};
    add_loop_phis(b, &statement->body, &assigned);
    bind_phis(b, &assigned);

    Join *join = b->joins[statement->label] = NEW(b->arena, Join);
    open_join(b, join);
    build_body(b, &statement->body);
    b->span = statement->span;
    for (size_t i = 0; i < assigned.count; i++) {
        SsaValue *phi = header->values.items[i];
        phi->operands[1] = read_local(b, assigned.items[i]);
        phi->operand_count = b->block ? 2 : 1;
    }
    if (b->block)
        jump(b, b->block, header);
    b->block = NULL;
    b->loop_depth--;
    close_join(b, join);
}

static void take_result(Builder *b, SsaValue *value, const IrVar *var) {
    if (var) {
        value->bits = var->bits;
        assign(b, var, value);
    }
}

static void build_call(Builder *b, const IrStmt *statement) {
    SsaValue *call = new_value(b, SSA_CALL, 0, statement->callee->parameters.count);
    call->callee = statement->callee;
    for (int i = 0; i < call->operand_count; i++)
        call->operands[i] = build_expr(b, statement->arguments[i]);
    take_result(b, append(b, call), statement->var);
}

static void build_statement(Builder *b, const IrStmt *statement) {
    const IrExpr *value = statement->value;
    b->span = statement->span;
    switch (statement->kind) {
    case IR_ASSIGN: assign(b, statement->var, build_expr(b, value)); break;
    case IR_STORE:
        build_effect(b, SSA_STORE, value, statement->subscript)->array = statement->array;
        break;
    case IR_IF: build_if(b, statement); break;
    case IR_BLOCK: build_block(b, statement); break;
    case IR_LOOP: build_loop(b, statement); break;
    case IR_BREAK: arrive(b, b->joins[statement->label]); break;
    case IR_CALL: build_call(b, statement); break;
    case IR_HOST: {
        SsaValue *request = build_effect(b, SSA_HOST, value, NULL);
        request->service = statement->service;
        take_result(b, request, statement->var);
        break;
    }
    default:
        assert(statement->kind != IR_FAULT); // only machines fault
        build_effect(b, statement->kind == IR_RETURN ? SSA_RETURN : SSA_HALT, value, NULL);
        b->block = NULL;
    }
}

static void build_body(Builder *b, const IrBody *body) {
    for (size_t i = 0; i < body->count && b->block; i++)
        build_statement(b, &body->items[i]);
}

SsaFunction *ssa_build(Arena *arena, const IrFunction *function) {
    size_t variable_count = function->parameters.count + function->locals.count;
    Builder b = {arena,
                 CLONE(arena, SsaFunction, function),
                 .span = function->span,
                 .bindings = NEW_ARRAY(arena, Binding, variable_count),
                 .phis = NEW_ARRAY(arena, SsaValue *, variable_count),
                 .joins = NEW_ARRAY(arena, Join *, function->label_count)};
    start_block(&b);
    EACH (var, function->parameters) {
        SsaValue *parameter = append(&b, new_value(&b, SSA_PARAMETER, (*var)->bits, 0));
        parameter->parameter = (*var)->index;
        bind_local(&b, *var, parameter);
    }
    build_body(&b, &function->body);
    if (b.block)
        build_effect(&b, SSA_RETURN, NULL, NULL);
    ssa_remove_dead(arena, b.function);
    return b.function;
}
