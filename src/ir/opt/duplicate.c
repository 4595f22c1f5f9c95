// A value that is used outside its block goes through a variable while the block is copied.
#include "ir/opt/duplicate.h"

typedef struct {
    Optimizer *o;
    bool *is_copied;      // by block
    int value_count;      // before any change
    SsaValue **variables; // by value
    SsaValue **copies;    // likewise
} Duplicator;

static bool leaves_copied_block(const Duplicator *d, const SsaValue *value, const SsaBlock *user) {
    return !ssa_is_placeless(value) && value->block != user && d->is_copied[value->block->index];
}

static const SsaBlock *block_of_use(const SsaValue *user, int index) {
    return user->kind == SSA_PHI ? user->block->predecessors.items[index] : user->block;
}

static void read_for_phis(Duplicator *d, SsaBlock *block) {
    for (size_t at = 0; block->values.items[at]->kind == SSA_PHI; at++) {
        SsaValue *phi = block->values.items[at];
        for (int i = 0; i < phi->operand_count; i++) {
            SsaValue *operand = phi->operands[i];
            if (!leaves_copied_block(d, operand, block->predecessors.items[i]))
                continue;
            Insertion end = opt_open(d->o->function, block->predecessors.items[i]);
            phi->operands[i] = opt_read_variable(&end.b, d->variables[operand->id], operand->bits);
            opt_close(&end);
        }
    }
}

static void use_variables(Duplicator *d, SsaBlock *block) {
    SsaValues values = ssa_take_values(d->o->arena, block);
    SsaBuilder b = {d->o->function, block};
    EACH (item, values) {
        SsaValue *value = *item;
        for (int i = 0; value->kind != SSA_PHI && i < value->operand_count; i++) {
            const SsaValue *operand = value->operands[i];
            if (leaves_copied_block(d, operand, block))
                value->operands[i] =
                    opt_read_variable(&b, d->variables[operand->id], operand->bits);
        }
        if (value->kind >= SSA_JUMP && d->is_copied[block->index])
            EACH (own, values)
                if ((*own)->id < d->value_count && d->variables[(*own)->id])
                    opt_write_variable(&b, d->variables[(*own)->id], *own);
        ssa_append(&b, value);
    }
}

static void demote_values(Duplicator *d) {
    SsaFunction *function = d->o->function;
    bool *has_uses = NEW_ARRAY(d->o->arena, bool, function->blocks.count);
    EACH_VALUE (item, function)
        for (int i = 0; i < (*item)->operand_count; i++) {
            const SsaValue *operand = (*item)->operands[i];
            if (!leaves_copied_block(d, operand, block_of_use(*item, i)))
                continue;
            has_uses[(*item)->block->index] = true;
            if (!d->variables[operand->id])
                d->variables[operand->id] = opt_new_variable(d->o);
        }
    EACH (block, function->blocks)
        if (has_uses[(*block)->index])
            read_for_phis(d, *block);
    EACH (block, function->blocks)
        if (has_uses[(*block)->index] || d->is_copied[(*block)->index])
            use_variables(d, *block);
}

static SsaValue *copy_of(const Duplicator *d, const SsaBlock *block, SsaValue *value) {
    return !ssa_is_placeless(value) && value->block == block ? d->copies[value->id] : value;
}

static void move_arrivals(Duplicator *d, const Duplication *plan, SsaBuilder *b) {
    SsaBlock *block = plan->block;
    EACH (from, plan->arrivals)
        PUSH(b->function->arena, b->block->predecessors, *from);
    EACH_PHI (phi, block)
        d->copies[(*phi)->id] = ssa_phi(b, (*phi)->bits);
    for (size_t i = 0; i < plan->arrivals.count; i++) {
        SsaBlock *from = plan->arrivals.items[i];
        int index = ssa_predecessor_index(block, from);
        EACH_PHI (phi, block)
            d->copies[(*phi)->id]->operands[i] = (*phi)->operands[index];
        ssa_drop_predecessor(block, from);
        opt_replace_successor(from, block, b->block);
    }
}

static void duplicate(Duplicator *d, const Duplication *plan) {
    SsaFunction *function = d->o->function;
    SsaBlock *block = plan->block;
    SsaBuilder b = {function, ssa_new_block(function)};
    b.block->is_rare = block->is_rare;
    move_arrivals(d, plan, &b);
    EACH (item, block->values) {
        if ((*item)->kind == SSA_PHI)
            continue;
        SsaValue *copy = d->copies[(*item)->id] = ssa_append(&b, ssa_copy_value(function, *item));
        for (int i = 0; i < copy->operand_count; i++)
            copy->operands[i] = copy_of(d, block, copy->operands[i]);
    }
    if (plan->successor != ALL_SUCCESSORS)
        ssa_make_jump(ssa_exit(b.block));
    for (int i = 0; i < (int)block->successors.count; i++) {
        if (plan->successor != ALL_SUCCESSORS && plan->successor != i)
            continue;
        SsaBlock *next = block->successors.items[i];
        int index = ssa_predecessor_index(next, block);
        ssa_link(function, b.block, next);
        EACH_PHI (phi, next)
            (*phi)->operands[(*phi)->operand_count - 1] =
                copy_of(d, block, (*phi)->operands[index]);
    }
}

bool duplicate_blocks(Optimizer *o, const Duplications *plan) {
    SsaFunction *function = o->function;
    if (!plan->count)
        return false;
    Duplicator d = {o, NEW_ARRAY(o->arena, bool, function->blocks.count), function->value_count,
                    NEW_ARRAY(o->arena, SsaValue *, function->value_count)};
    EACH (item, *plan)
        d.is_copied[item->block->index] = true;
    demote_values(&d);
    d.copies = NEW_ARRAY(o->arena, SsaValue *, function->value_count);
    EACH (item, *plan)
        duplicate(&d, item);
    ssa_tidy(function);
    opt_promote_slots(o);
    return true;
}
