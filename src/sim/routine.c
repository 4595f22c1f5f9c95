#include "sim/routine.h"

#include <assert.h>

#include "sim/handlers.h"
#include "sim/tidy.h"

enum {
    RESULT_LABEL = -1,     // where a `return` goes whose value is dropped
    MAX_GUESSED_COST = 12, // of both arms of an `if` that becomes conditional moves
};

static Slot add_temporaries(RoutineBuilder *b, size_t count) {
    Slot first = b->state->first_temporary + b->temporary_count;
    b->temporary_count += (int)count;
    assert((size_t)first + count < MAX_SLOTS / 2);
    return first;
}

static Op *add_op(RoutineBuilder *b, int code, Slot to, Slot first, Slot second) {
    PUSH(b->scratch, b->ops, (Op){(uint8_t)code, .to = to, .a = first, .b = second});
    return &LAST(b->ops);
}

static Slot slot_of(const RoutineBuilder *b, const IrVar *var) {
    if (var->storage == IR_GLOBAL)
        return var->index;
    return var->index + (var->storage == IR_LOCAL ? b->first_local : b->first_parameter);
}

static void set_array(RoutineBuilder *b, Op *op, const IrArray *array, bool is_store) {
    if (array->kind != IR_MEMORY) {
        op->array = array;
        op->code = is_store                  ? OP_WRITE_FILE
                   : array->kind == IR_TABLE ? OP_READ_TABLE
                                             : OP_READ_FILE;
        return;
    }
    op->storage = &b->state->storages[array->index];
    if (op->bits == array->bits)
        op->code = is_store ? OP_STORE_CELL : OP_LOAD_CELL;
    else
        op->code = is_store ? OP_STORE_CELLS : OP_LOAD_CELLS;
}

static Slot evaluate(RoutineBuilder *b, const IrExpr *e);

// Whether `e` has the value of its operand, as a slice of the top bits has once they are shifted.
static bool changes_only_width(const IrExpr *e) {
    const IrExpr *shift = e->operands[0];
    return e->op == IR_ZEXT ||
           (e->op == IR_TRUNC && shift->op == IR_LSHR && shift->operands[1]->op == IR_CONST &&
            shift->operands[1]->value >= (uint64_t)(shift->bits - e->bits));
}

static void evaluate_into(RoutineBuilder *b, Slot to, const IrExpr *e) {
    if (changes_only_width(e)) {
        evaluate_into(b, to, e->operands[0]);
        return;
    }
    if (e->op == IR_CONST || e->op == IR_VAR) {
        add_op(b, OP_MOVE, to, evaluate(b, e), NO_SLOT);
        return;
    }
    Slot operands[3] = {NO_SLOT, NO_SLOT, NO_SLOT};
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        operands[i] = evaluate(b, e->operands[i]);
    Op *op = add_op(b, e->op, to, operands[0], operands[1]);
    op->bits = (uint8_t)e->bits;
    op->operand_bits = (uint8_t)e->operands[0]->bits;
    op->c = operands[2];
    if (e->op == IR_LOAD)
        set_array(b, op, e->array, false);
}

// The slot that holds the value of `e`, which may be NULL.
static Slot evaluate(RoutineBuilder *b, const IrExpr *e) {
    if (!e)
        return NO_SLOT;
    switch (e->op) {
    case IR_CONST: return state_add_constant(b->state, e->value);
    case IR_VAR: return slot_of(b, e->var);
    case IR_ZEXT: return evaluate(b, e->operands[0]);
    default: break;
    }
    Slot to = add_temporaries(b, 1);
    evaluate_into(b, to, e);
    return to;
}

static size_t add_jump(RoutineBuilder *b, int code, Slot condition) {
    add_op(b, code, NO_SLOT, condition, NO_SLOT);
    return b->ops.count - 1;
}

static void land_jump(RoutineBuilder *b, size_t jump) {
    b->ops.items[jump].distance = (int32_t)(b->ops.count - jump);
}

static void jump_to_label(RoutineBuilder *b, int label) {
    PUSH(b->scratch, b->jumps, (PendingJump){label, add_jump(b, OP_JUMP, NO_SLOT)});
}

static void land_label(RoutineBuilder *b, int label) {
    size_t kept = 0;
    EACH (jump, b->jumps) {
        if (jump->label == label)
            land_jump(b, jump->op);
        else
            b->jumps.items[kept++] = *jump;
    }
    b->jumps.count = kept;
}

// What it costs to work out `e` when it may not be wanted.
static int guessing_cost(const IrExpr *e) {
    if (e->op == IR_LOAD || (e->op >= IR_UDIV && e->op <= IR_SREM))
        return MAX_GUESSED_COST + 1;
    int cost = e->operands[0] != NULL;
    for (int i = 0; i < ir_ops[e->op].operand_count && cost <= MAX_GUESSED_COST; i++)
        cost += guessing_cost(e->operands[i]);
    return cost;
}

static int arm_cost(const RoutineBuilder *b, const IrBody *arm) {
    int cost = 0;
    EACH (statement, *arm) {
        if (statement->kind != IR_ASSIGN || slot_of(b, statement->var) == b->pc)
            return MAX_GUESSED_COST + 1;
        cost += 2 + guessing_cost(statement->value);
    }
    return cost;
}

static void add_conditional_moves(RoutineBuilder *b, const IrStmt *choice) {
    Slot conditions[2] = {add_temporaries(b, 1), add_temporaries(b, 1)};
    evaluate_into(b, conditions[0], choice->value);
    if (choice->otherwise.count)
        evaluate_into(b, conditions[1], ir_unary(b->scratch, IR_NOT, choice->value));
    for (int i = 0; i < 2; i++) {
        const IrBody *arm = i ? &choice->otherwise : &choice->body;
        EACH (assignment, *arm)
            add_op(b, OP_MOVE_IF, slot_of(b, assignment->var), conditions[i],
                   evaluate(b, assignment->value))
                ->bits = (uint8_t)assignment->var->bits;
    }
}

static void add_body(RoutineBuilder *b, const IrBody *body);

static void add_if(RoutineBuilder *b, const IrStmt *choice) {
    if (!choice->is_rare && !b->keeps_branches &&
        arm_cost(b, &choice->body) + arm_cost(b, &choice->otherwise) <= MAX_GUESSED_COST) {
        add_conditional_moves(b, choice);
        return;
    }
    size_t jump = add_jump(b, OP_JUMP_UNLESS, evaluate(b, choice->value));
    LAST(b->ops).is_rare = choice->is_rare;
    LAST(b->ops).bias = (int8_t)choice->is_rare;
    add_body(b, &choice->body);
    if (choice->otherwise.count) {
        size_t over = add_jump(b, OP_JUMP, NO_SLOT);
        land_jump(b, jump);
        add_body(b, &choice->otherwise);
        jump = over;
    }
    land_jump(b, jump);
}

static void add_assignment(RoutineBuilder *b, Slot to, const IrExpr *value) {
    if (to != b->pc || value->op != IR_SELECT) {
        evaluate_into(b, to, value);
        return;
    }
    // As a branch, each target stays known to the translator.
    size_t jump = add_jump(b, OP_JUMP_UNLESS, evaluate(b, value->operands[0]));
    add_assignment(b, to, value->operands[1]);
    size_t over = add_jump(b, OP_JUMP, NO_SLOT);
    land_jump(b, jump);
    add_assignment(b, to, value->operands[2]);
    land_jump(b, over);
}

static void add_store(RoutineBuilder *b, const IrStmt *store) {
    if (b->is_dry && store->array->kind == IR_MEMORY)
        return;
    Slot subscript = evaluate(b, store->subscript);
    Op *op = add_op(b, OP_STORE_CELL, NO_SLOT, subscript, evaluate(b, store->value));
    op->bits = (uint8_t)store->value->bits;
    set_array(b, op, store->array, true);
}

static void add_host(RoutineBuilder *b, const IrStmt *call) {
    if (b->is_dry) {
        if (call->var)
            add_op(b, OP_FAULT, NO_SLOT, NO_SLOT, NO_SLOT);
        return;
    }
    Slot to = !call->var            ? NO_SLOT
              : call->var->is_fixed ? add_temporaries(b, 1)
                                    : slot_of(b, call->var);
    Op *op = add_op(b, OP_HOST, to, evaluate(b, call->value), NO_SLOT);
    op->service = call->service;
    op->bits = (uint8_t)(call->var ? call->var->bits : call->value->bits);
}

static void add_block(RoutineBuilder *b, const IrStmt *block) {
    size_t start = b->ops.count;
    add_body(b, &block->body);
    if (block->kind == IR_LOOP) {
        size_t jump = add_jump(b, OP_JUMP, NO_SLOT);
        b->ops.items[jump].distance = -(int32_t)(jump - start);
        b->has_loop = true;
    }
    land_label(b, block->label);
}

static void add_body(RoutineBuilder *b, const IrBody *body) {
    EACH (s, *body) {
        switch (s->kind) {
        case IR_ASSIGN: add_assignment(b, slot_of(b, s->var), s->value); break;
        case IR_STORE: add_store(b, s); break;
        case IR_IF: add_if(b, s); break;
        case IR_BLOCK:
        case IR_LOOP: add_block(b, s); break;
        case IR_BREAK: jump_to_label(b, s->label); break;
        case IR_HOST: add_host(b, s); break;
        case IR_HALT: add_op(b, OP_HALT, NO_SLOT, evaluate(b, s->value), NO_SLOT); break;
        case IR_FAULT: routine_add_fault(b, s->fault, s->value); break;
        case IR_RETURN:
            if (s->value && b->drops_result)
                jump_to_label(b, RESULT_LABEL);
            else
                add_op(b, OP_END, NO_SLOT, evaluate(b, s->value), NO_SLOT);
            break;
        case IR_CALL: assert(!"semantics have their calls expanded");
        }
    }
}

void routine_add(RoutineBuilder *builder, const IrFunction *function,
                 const IrExpr *const *arguments, bool drops_result) {
    const IrExpr *constants[MAX_PARAMETERS] = {0};
    builder->first_parameter = add_temporaries(builder, function->parameters.count);
    builder->first_local = add_temporaries(builder, function->locals.count);
    builder->drops_result = drops_result;
    for (size_t i = 0; i < function->parameters.count; i++) {
        if (arguments[i] && arguments[i]->op == IR_CONST)
            constants[i] = arguments[i];
        else if (arguments[i])
            evaluate_into(builder, builder->first_parameter + (Slot)i, arguments[i]);
    }
    IrBody body = ir_specialize(builder->scratch, function, constants);
    bool had_loop = builder->has_loop;
    builder->has_loop = false;
    add_body(builder, &body);
    land_label(builder, RESULT_LABEL);
    builder->loops_end = builder->has_loop ? builder->ops.count : builder->loops_end;
    builder->has_loop |= had_loop;
}

void routine_add_alarms(RoutineBuilder *builder, const Machine *machine) {
    size_t jump = add_jump(builder, OP_JUMP_UNLESS_DUE, machine->deadline->var.index);
    LAST(builder->ops).b = machine->clock->var.index;
    LAST(builder->ops).is_rare = true;
    LAST(builder->ops).bias = 1;
    routine_add(builder, machine->ring_alarms, NULL, false);
    land_jump(builder, jump);
    builder->loops_end = builder->ops.count;
}

void routine_add_fault(RoutineBuilder *builder, const IrFault *fault, const IrExpr *detail) {
    add_op(builder, OP_FAULT, NO_SLOT, evaluate(builder, detail), NO_SLOT)->fault = fault;
}

Routine *routine_finish(RoutineBuilder *builder, Arena *arena) {
    State *state = builder->state;
    add_op(builder, OP_END, NO_SLOT, NO_SLOT, NO_SLOT);
    state->slot_count = MAX(state->slot_count, state->first_temporary + builder->temporary_count);
    Op *ops = builder->ops.items, *tail = ops + builder->loops_end;
    int count = (int)builder->ops.count, tail_count = count - (int)builder->loops_end;
    int dropped = tidy_ops(builder->scratch, tail, tail_count, state->first_temporary,
                           builder->temporary_count);
    memmove(tail, tail + dropped, (size_t)(tail_count - dropped) * sizeof(Op));
    count -= dropped;
    choose_handlers(ops, count);
    Routine head = {builder->cycles, count, builder->temporary_count, builder->has_loop};
    Routine *routine = arena_alloc(arena, routine_bytes(&head));
    *routine = head;
    memcpy(routine->ops, ops, (size_t)count * sizeof(Op));
    return routine;
}
