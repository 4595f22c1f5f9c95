// A function's call of itself that ends it becomes a jump to its start. So does one whose result it
// only adds to something, or multiplies by it: the something then gathers in a variable.
#include "ir/opt/pass.h"

typedef struct {
    SsaValue *call;
    SsaValue *gathering; // the operation on its result, or NULL
} TailCall;

// Result number `index`, of a block that returns or jumps to one that does nothing else. Or NULL.
static SsaValue *returned_from(const SsaBlock *block, int index) {
    const SsaValue *exit = ssa_exit(block);
    if (exit->kind == SSA_RETURN)
        return exit->operands[index];
    const SsaBlock *next = block->successors.items[0];
    SsaValue *result = ssa_exit(next)->operands[index];
    return result->kind == SSA_PHI && result->block == next
               ? result->operands[ssa_predecessor_index(next, block)]
               : result;
}

static bool ends_function(const SsaBlock *block) {
    if (ssa_exit(block)->kind != SSA_JUMP)
        return ssa_exit(block)->kind == SSA_RETURN;
    const SsaValues *next = &block->successors.items[0]->values;
    return LAST(*next)->kind == SSA_RETURN &&
           (next->count == 1 || next->items[next->count - 2]->kind == SSA_PHI);
}

static bool is_result(const SsaValue *value, const SsaValue *call, int index) {
    return value->kind == SSA_RESULT && value->operands[0] == call && value->index == index &&
           value->use_count == 1;
}

static TailCall find_tail_call(const SsaFunction *function, const SsaBlock *block) {
    size_t at = block->values.count - 1;
    while (at && (block->values.items[at - 1]->kind == SSA_OPERATION ||
                  block->values.items[at - 1]->kind == SSA_RESULT))
        at--;
    SsaValue *call = at ? block->values.items[at - 1] : NULL;
    if (!call || call->kind != SSA_CALL || known_callee(call) != function || !ends_function(block))
        return (TailCall){0};
    int count = (int)function->signature.results.count;
    SsaValue *only = count == 1 ? returned_from(block, 0) : NULL;
    if (only && only->kind == SSA_OPERATION && ir_ops[only->op].associates &&
        only->use_count == 1 && only->bits <= IR_MAX_BITS &&
        (is_result(only->operands[0], call, 0) || is_result(only->operands[1], call, 0)))
        return (TailCall){call, only};
    for (int i = 0; i < count; i++)
        if (!is_result(returned_from(block, i), call, i))
            return (TailCall){0};
    return (TailCall){call};
}

typedef struct {
    Optimizer *o;
    VEC(TailCall) calls;
    IrOp op;                       // that gathers; IR_CONST if none does
    SsaValue **parameters, *total; // variables
    SsaBlock *start;
} Looper;

static void split_entry(Looper *l) {
    SsaFunction *function = l->o->function;
    SsaBlock *entry = function->blocks.items[0];
    size_t count = 0;
    while (entry->values.items[count]->kind == SSA_PARAMETER)
        count++;
    l->start = ssa_split_block(function, entry, 0);
    SsaBuilder b = {function, entry, function->symbol->span};
    for (size_t i = 0; i < count; i++) {
        SsaValue *old = l->start->values.items[i];
        SsaValue *variable = l->parameters[old->index] = opt_new_variable(l->o);
        ssa_append(&b, ssa_copy_value(function, old));
        old->replacement = l->start->values.items[i] =
            ssa_new_value(function, SSA_LOAD, old->bits, 1);
        old->replacement->operands[0] = variable;
        old->replacement->access = (SsaAccess){old->bits, .alignment = 1};
    }
    for (size_t i = 0; i < count; i++)
        opt_write_variable(&b, l->parameters[entry->values.items[i]->index],
                           entry->values.items[i]);
    if (l->op != IR_CONST) {
        int bits = function->signature.results.items[0].bits;
        uint64_t identity = l->op == IR_AND ? UINT64_MAX : l->op == IR_MUL;
        opt_write_variable(&b, l->total = opt_new_variable(l->o),
                           ssa_constant(function, bits, identity));
    }
    ssa_jump(&b, l->start);
}

static SsaValue *gather(const Looper *l, SsaBuilder *b, SsaValue *value) {
    return ssa_binary(b, l->op, opt_read_variable(b, l->total, value->bits), value);
}

static void jump_instead(const Looper *l, TailCall tail) {
    SsaValue *call = tail.call;
    SsaBlock *block = call->block;
    if (block->successors.count)
        ssa_drop_predecessor(block->successors.items[--block->successors.count], block);
    block->values.count--;
    SsaBuilder b = {l->o->function, block, call->span};
    if (tail.gathering) {
        SsaValue *const *operands = tail.gathering->operands;
        opt_write_variable(&b, l->total, gather(l, &b, operands[is_result(operands[0], call, 0)]));
    }
    for (int i = 1; i < call->operand_count; i++)
        if (l->parameters[i - 1])
            opt_write_variable(&b, l->parameters[i - 1], call->operands[i]);
    ssa_jump(&b, l->start);
    call->replacement = call->operands[0];
}

// An argument may point into the frame.
static bool has_frame(const SsaFunction *function) {
    EACH_VALUE (item, function)
        if ((*item)->kind == SSA_RESERVE)
            return true;
    return function->slots.count;
}

bool opt_loop_tail_calls(Optimizer *o) {
    SsaFunction *function = o->function;
    Looper l = {o, .op = IR_CONST};
    EACH (block, function->blocks) {
        TailCall tail = find_tail_call(function, *block);
        if (!tail.call || (tail.gathering && l.op != IR_CONST && l.op != tail.gathering->op))
            continue;
        l.op = tail.gathering ? tail.gathering->op : l.op;
        PUSH(o->arena, l.calls, tail);
    }
    if (!l.calls.count || has_frame(function))
        return false;
    l.parameters = NEW_ARRAY(o->arena, SsaValue *, function->signature.parameters.count);
    split_entry(&l);
    EACH (tail, l.calls)
        jump_instead(&l, *tail);
    EACH (block, function->blocks)
        if (l.total && ssa_exit(*block)->kind == SSA_RETURN) {
            Insertion end = opt_open(function, *block);
            end.exit->operands[0] = gather(&l, &end.b, end.exit->operands[0]);
            opt_close(&end);
        }
    ssa_tidy(function);
    opt_promote_slots(o);
    return true;
}
