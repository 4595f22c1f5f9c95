// Instructions are chosen a block at a time. So each branch and select gets its own comparison, and
// each access its own sum, straight before it; and a counter's step comes as late as it can, so
// that its old and its new value can share a register.
#include "ir/opt/pass.h"

// The operand that the user's instruction may work out on the side, or NULL.
static SsaValue **foldable_operand(const Optimizer *o, const SsaValue *user) {
    if (user->kind == SSA_BRANCH || ssa_is_operation(user, IR_SELECT))
        return ssa_is_comparison(user->operands[0]) ? &user->operands[0] : NULL;
    if (!ssa_is_access(user))
        return NULL;
    const SsaValue *address = ssa_address_of(user);
    return ssa_is_operation(address, IR_ADD) && opt_is_free_offset(o, address->operands[1])
               ? &user->operands[user->operand_count - 1]
               : NULL;
}

static bool is_step(const SsaValue *value) {
    return value->kind == SSA_OPERATION && (value->op == IR_ADD || ir_is_shift(value->op)) &&
           value->operands[0]->kind == SSA_PHI && ssa_is_placeless(value->operands[1]);
}

typedef struct {
    SsaBuilder b;
    bool *is_waiting; // by value
    int value_count;
} Localizer;

static void release(Localizer *l, SsaValue *value) {
    if (!is_step(value) || value->id >= l->value_count || !l->is_waiting[value->id])
        return;
    l->is_waiting[value->id] = false;
    ssa_append(&l->b, value);
}

static void place(Localizer *l, SsaValue *value) {
    for (int i = 0; value->kind != SSA_PHI && i < value->operand_count; i++)
        release(l, value->operands[i]);
    ssa_append(&l->b, value);
}

// The step must come before such a load, and a sum of its own would keep the old value alive.
static bool is_tested_after_step(const SsaValue *load, const SsaValue *address,
                                 const SsaValue *test) {
    return test && load == test->operands[0] && is_step(address) && address->use_count > 1 &&
           address->block == load->block;
}

static void localize_block(const Optimizer *o, Localizer *l, SsaBlock *block) {
    SsaValues values = ssa_take_values(o->arena, block);
    SsaValue **exit_test = foldable_operand(o, LAST(values)),
             *own_test = exit_test ? *exit_test : NULL;
    l->b.block = block;
    EACH (item, values) {
        SsaValue *value = *item, **operand = foldable_operand(o, value);
        if (value->kind >= SSA_JUMP) {
            // The test's own operands come last, as they may set the flags that it needs.
            EACH (step, values)
                if (!own_test || (*step != own_test->operands[0] && *step != own_test->operands[1]))
                    release(l, *step);
        }
        if (operand && !is_tested_after_step(value, *operand, own_test))
            place(l, *operand = ssa_copy_value(o->function, *operand));
        if (is_step(value))
            l->is_waiting[value->id] = true;
        else if (value->use_count > 1 || value != own_test)
            place(l, value);
    }
}

bool opt_localize(Optimizer *o) {
    int count = o->function->value_count;
    Localizer l = {{o->function}, NEW_ARRAY(o->arena, bool, count), count};
    EACH (block, o->function->blocks)
        localize_block(o, &l, *block);
    return true;
}
