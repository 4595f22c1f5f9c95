#include "codegen/call/stack.h"

// Up to this many words, pushes and pops are taken to beat arithmetic on the stack
// pointer, where that is not one instruction.
enum { FEW_WORDS = 4 };

const IrExpr *tree_plus(Selector *s, const IrExpr *tree, int64_t number) {
    return ir_binary(s->arena, IR_ADD, tree, tree_constant(s, (uint64_t)number));
}

const IrExpr *tree_in_frame(Selector *s, Reg base, int64_t depth) {
    return tree_plus(s, tree_register(s, base),
                     offset_at(s->target, depth, s->compiler->abi->word));
}

const IrExpr *tree_shelter(Selector *s) {
    return tree_in_frame(s, REG_SP, (int64_t)(s->routine->frame.outgoing - s->compiler->abi->word));
}

const IrExpr *tree_word(Selector *s, const IrExpr *address) {
    return tree_load(s, address, s->target->word_bits, false);
}

void store_word(Selector *s, const IrExpr *address, const IrExpr *value) {
    // The address may have to go where the value is now.
    if (value->op == IR_VAR && !is_virtual(value->var->index) &&
        s->compiler->abi->pinned_by_stores & reg_set(value->var->index)) {
        Reg moved = new_register(s);
        select_into(s, value, moved);
        value = tree_register(s, moved);
    }
    select_store(s, address, value, s->target->word_bits);
}

void select_push(Selector *s, Reg reg) {
    Match match = cheapest_use(s, &s->target->pushes, tree_register(s, reg));
    select_match(s, &match, REG_NONE);
}

void select_pop(Selector *s, Reg reg) {
    Match match = cheapest_use(s, &s->target->pops, NULL);
    select_match(s, &match, reg);
}

static const IrExpr *grown_pointer(Selector *s, int64_t cells) {
    return tree_plus(s, tree_register(s, REG_SP), grows_down(s->target) ? -cells : cells);
}

static bool grows_at_once(Selector *s, int64_t cells) {
    Match match = match_value(s, grown_pointer(s, cells), REG_SP);
    return match.rule && match.cost <= match.rule->cost;
}

bool stack_moves_at_once(Selector *s, uint64_t cells) {
    return grows_at_once(s, (int64_t)cells) && grows_at_once(s, -(int64_t)cells);
}

// How many pushes or pops had best move the stack by that much; or 0.
static uint64_t few_words(Selector *s, uint64_t cells) {
    const Abi *abi = s->compiler->abi;
    bool is_few = abi->can_push && cells % abi->word == 0 && cells <= FEW_WORDS * abi->word;
    return is_few && cells && !stack_moves_at_once(s, cells) ? cells / abi->word : 0;
}

// If it takes several instructions anyway, the last word is pushed, so that the machine can see
// the stack overflow.
void grow_stack(Selector *s, uint64_t cells) {
    const Abi *abi = s->compiler->abi;
    uint64_t pushed = few_words(s, cells);
    if (!pushed && abi->can_push && cells > abi->word && !stack_moves_at_once(s, cells))
        pushed = 1;
    select_into(s, grown_pointer(s, (int64_t)(cells - pushed * abi->word)), REG_SP);
    for (uint64_t i = 0; i < pushed; i++)
        select_push(s, 0);
}

void shrink_stack(Selector *s, uint64_t cells) {
    uint64_t popped = few_words(s, cells);
    if (!popped)
        select_into(s, grown_pointer(s, -(int64_t)cells), REG_SP);
    for (uint64_t i = 0; i < popped; i++)
        select_pop(s, new_register(s));
}
