#include "sim/jump_kind.h"

// Follows an instruction's own address through its semantics.
typedef struct {
    const IrVar *pc;
    bool *in_local;
    const Machine *machine;
    bool is_kept;
} Trail;

static bool holds_address(const Trail *trail, const IrExpr *e) {
    if (e->op == IR_VAR)
        return e->var->storage == IR_LOCAL ? trail->in_local[e->var->index]
                                           : e->var->storage == IR_PARAMETER || e->var == trail->pc;
    if (e->op == IR_LOAD || e->bits == 1)
        return false;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        if (holds_address(trail, e->operands[i]))
            return true;
    return false;
}

// Hidden registers hold such things as a pending jump or a count of cycles.
static bool can_be_link(const Trail *trail, const IrVar *var) {
    return var != trail->pc && !var->is_fixed &&
           !trail->machine->registers.items[var->index]->is_hidden;
}

static void follow(Trail *trail, const IrBody *body) {
    EACH (s, *body) {
        if (ir_has_bodies(s)) {
            if (!s->is_rare)
                follow(trail, &s->body);
            follow(trail, &s->otherwise);
        } else if ((s->kind == IR_STORE || s->kind == IR_ASSIGN) &&
                   holds_address(trail, s->value)) {
            if (s->kind == IR_ASSIGN && s->var->storage == IR_LOCAL)
                trail->in_local[s->var->index] = true;
            else
                trail->is_kept |= s->kind == IR_STORE || can_be_link(trail, s->var);
        }
    }
}

// The operands are put in, as they decide whether RISC-V's `jal` links.
static bool keeps_own_address(Arena *scratch, const Machine *machine,
                              const Instruction *instruction, Position at) {
    const IrFunction *semantics = instruction->form->semantics;
    uint64_t values[MAX_PARAMETERS] = {0};
    const IrExpr *arguments[MAX_PARAMETERS] = {0};
    instruction_arguments(instruction, at, values);
    for (size_t i = PARAMETER_FIELDS; i < semantics->parameters.count; i++)
        arguments[i] = ir_const(scratch, semantics->parameters.items[i]->bits, values[i]);
    IrBody body = ir_specialize(scratch, semantics, arguments);
    Trail trail = {&machine->pc->var, NEW_ARRAY(scratch, bool, semantics->locals.count), machine};
    follow(&trail, &body);
    return trail.is_kept;
}

JumpKind jump_kind_of(Arena *arena, const Machine *machine, const Instruction *instruction,
                      Position at) {
    const Form *form = instruction->form;
    if (!form->semantics || !form->jumps)
        return JUMP_PLAIN;
    Arena *scratch = arena_child(arena);
    bool is_call = keeps_own_address(scratch, machine, instruction, at);
    arena_free(scratch);
    if (is_call)
        return JUMP_CALL;
    EACH (field, form->fields)
        if (field->is_target)
            return JUMP_PLAIN;
    return form->skips ? JUMP_PLAIN : JUMP_COMPUTED;
}
