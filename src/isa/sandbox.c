#include "isa/sandbox.h"

#include <assert.h>

enum { MOST_ROUNDS = 1 << 12 };

// How a statement ends: a label to break to, or one of these.
enum { GOES_ON = -1, RETURNS = -2, HALTS = -3, FAILS = -4 };

typedef struct {
    Sandbox *box;
    const uint64_t *arguments;
    int rounds;
    bool has_overflowed;
} Run;

Sandbox sandbox_new(Arena *arena, const Machine *machine, const Memory *watched) {
    size_t count = machine->registers.count;
    Sandbox box = {arena, machine, &watched->cells, NEW_ARRAY(arena, uint64_t, count),
                   .was_read = NEW_ARRAY(arena, bool, count)};
    for (size_t i = 0; i < count; i++)
        box.registers[i] = machine->registers.items[i]->var.initial;
    return box;
}

static void note(Run *r, TouchLog *log, Touch touch) {
    if (touch.memory != r->box->watched)
        return;
    for (int i = 0; i < log->count && log == &r->box->reads; i++)
        if (log->cells[i].address == touch.address)
            return;
    r->has_overflowed |= log->count == MAX_TOUCHES;
    if (!r->has_overflowed)
        log->cells[log->count++] = touch;
}

static uint64_t cell_at(const Sandbox *box, const IrArray *memory, uint64_t address) {
    for (size_t i = box->written.count; i--;)
        if (box->written.items[i].address == address && box->written.items[i].memory == memory)
            return box->written.items[i].value;
    return memory == box->watched && box->untouched ? box->untouched(box, address) : 0;
}

static uint64_t read_var(Run *r, const IrVar *var) {
    if (var->storage != IR_GLOBAL)
        return (var->storage == IR_LOCAL ? r->box->locals.items : r->arguments)[var->index];
    r->box->was_read[var->index] = true;
    return r->box->registers[var->index];
}

static void write_var(Run *r, const IrVar *var, uint64_t value) {
    if (!var->is_fixed)
        (var->storage == IR_LOCAL ? r->box->locals.items : r->box->registers)[var->index] = value;
}

static uint64_t load(Run *r, const IrArray *array, int bits, uint64_t subscript) {
    if (array->kind != IR_MEMORY)
        return array->kind == IR_TABLE ? array->values[subscript]
                                       : read_var(r, array->variables[subscript]);
    uint64_t value = 0;
    for (int i = 0, count = bits / array->bits; i < count; i++) {
        uint64_t address = (subscript + (uint64_t)i) % array->count;
        Touch touch = {array, address, cell_at(r->box, array, address)};
        note(r, &r->box->reads, touch);
        value |= touch.value << part_at(array->order, i, count) * array->bits;
    }
    return value;
}

static void store(Run *r, const IrArray *array, int bits, uint64_t subscript, uint64_t value) {
    if (array->kind == IR_REGISTERS) {
        write_var(r, array->variables[subscript], value);
        return;
    }
    for (int i = 0, count = bits / array->bits; i < count; i++) {
        uint64_t cell = value >> part_at(array->order, i, count) * array->bits;
        Touch touch = {array, (subscript + (uint64_t)i) % array->count,
                       cell & bit_mask(array->bits)};
        note(r, &r->box->writes, touch);
        PUSH(r->box->arena, r->box->written, touch);
    }
}

static uint64_t evaluate(Run *r, const IrExpr *e) {
    if (e->op == IR_CONST || e->op == IR_VAR)
        return e->op == IR_CONST ? e->value : read_var(r, e->var);
    uint64_t a = evaluate(r, e->operands[0]);
    if (e->op == IR_LOAD)
        return load(r, e->array, e->bits, a);
    if (e->op == IR_SELECT)
        return evaluate(r, e->operands[a ? 1 : 2]);
    uint64_t b = e->operands[1] ? evaluate(r, e->operands[1]) : 0;
    return ir_apply(e->op, e->bits, e->operands[0]->bits, a, b);
}

static int run_body(Run *r, const IrBody *body);

static int run_loop(Run *r, const IrStmt *loop) {
    int end;
    do
        end = ++r->rounds > MOST_ROUNDS ? FAILS : run_body(r, &loop->body);
    while (end == GOES_ON && loop->kind == IR_LOOP);
    return end == loop->label ? GOES_ON : end;
}

static int run_statement(Run *r, const IrStmt *statement) {
    Sandbox *box = r->box;
    uint64_t value = statement->value ? evaluate(r, statement->value) : 0;
    switch (statement->kind) {
    case IR_ASSIGN: write_var(r, statement->var, value); return GOES_ON;
    case IR_STORE:
        assert(statement->value);
        store(r, statement->array, statement->value->bits, evaluate(r, statement->subscript),
              value);
        return GOES_ON;
    case IR_IF: return run_body(r, value ? &statement->body : &statement->otherwise);
    case IR_BLOCK:
    case IR_LOOP: return run_loop(r, statement);
    case IR_BREAK: return statement->label;
    case IR_RETURN: return RETURNS;
    case IR_HOST:
    case IR_HALT:
        if (box->request)
            return FAILS;
        box->request = statement;
        box->requested = value;
        if (statement->var)
            write_var(r, statement->var, box->input & bit_mask(statement->var->bits));
        return statement->kind == IR_HALT ? HALTS : GOES_ON;
    default: return FAILS;
    }
}

static int run_body(Run *r, const IrBody *body) {
    int end = GOES_ON;
    for (size_t i = 0; i < body->count && end == GOES_ON; i++)
        end = run_statement(r, &body->items[i]);
    return end;
}

SandboxEnd sandbox_run(Sandbox *sandbox, const IrFunction *function, const uint64_t *arguments) {
    Run r = {sandbox, arguments};
    sandbox->reads.count = sandbox->writes.count = 0;
    sandbox->request = NULL;
    memset(sandbox->was_read, 0, sandbox->machine->registers.count);
    RESERVE(sandbox->arena, sandbox->locals, function->locals.count + 1);
    memset(sandbox->locals.items, 0, function->locals.count * sizeof(uint64_t));
    int end = run_body(&r, &function->body);
    return end == FAILS || r.has_overflowed ? SANDBOX_FAILED
           : end == HALTS                   ? SANDBOX_HALTED
                                            : SANDBOX_RAN;
}

SandboxEnd sandbox_execute(Sandbox *sandbox, const Instruction *instruction, Position at,
                           uint64_t after_next) {
    uint64_t arguments[MAX_PARAMETERS];
    instruction_arguments(instruction, at, arguments);
    arguments[PARAMETER_AFTER_NEXT] = after_next;
    sandbox->registers[sandbox->machine->pc->var.index] = at.next;
    return sandbox_run(sandbox, instruction->form->semantics, arguments);
}
