// Moves what a loop computes the same in every round to before it, while there are registers to
// keep the results in. Inner loops go first, so a value can leave several.
#include "ir/opt/alias.h"
#include "ir/opt/loops.h"

typedef struct {
    const Optimizer *o;
    Loops loops;
    int *address_uses; // by value
} Hoister;

// An access takes such a sum for nothing, and a branch its test.
static bool costs_nothing(const Hoister *h, const SsaValue *value) {
    return value->bits == 1 ||
           (ssa_is_operation(value, IR_ADD) && h->address_uses[value->id] == value->use_count &&
            opt_is_free_offset(h->o, value->operands[1]));
}

// `is_sure`: it runs whenever the loop is entered.
static bool can_move(const Hoister *h, const Loop *loop, const SsaValue *value, bool is_sure) {
    if (value->kind != SSA_LOAD && value->kind != SSA_OPERATION)
        return false;
    for (int i = 0; i < value->operand_count; i++)
        if (!is_invariant(&h->loops, loop, value->operands[i]))
            return false;
    if (value->kind == SSA_OPERATION)
        return is_sure || opt_is_harmless(value);
    return !is_delicate(value) && !(regions_read(h->o->survey, value) & loop->writes) &&
           (is_sure || is_within_object(h->o, value));
}

static bool frees_a_register(const SsaValue *value) {
    for (int i = 0; i < value->operand_count; i++)
        if (!ssa_is_placeless(value->operands[i]) && value->operands[i]->use_count == 1)
            return true;
    return false;
}

static void hoist_from_block(Hoister *h, Loop *loop, SsaBlock *block, SsaBuilder *before) {
    bool is_sure = block == loop->header;
    size_t kept = 0;
    EACH (item, block->values) {
        SsaValue *value = *item;
        bool moves = can_move(h, loop, value, is_sure) && !costs_nothing(h, value);
        bool needs_register = moves && !frees_a_register(value);
        if (!moves || (needs_register && spare_registers(h->o, loop) <= 0)) {
            block->values.items[kept++] = value;
            is_sure &= !ssa_has_effect(value) || value->kind == SSA_STORE;
            continue;
        }
        ssa_append(before, value);
        if (needs_register)
            add_pressure(loop);
    }
    block->values.count = kept;
}

bool opt_hoist(Optimizer *o) {
    if (!has_cycle(o->function))
        return false;
    Hoister h = {o, find_loops(o), NEW_ARRAY(o->arena, int, o->function->value_count)};
    measure_pressure(o, &h.loops);
    EACH_VALUE (item, o->function)
        if (ssa_is_access(*item))
            h.address_uses[ssa_address_of(*item)->id]++;
    EACH (item, h.loops.all) {
        Loop *loop = *item;
        if (!loop->preheader)
            continue;
        Insertion before = opt_open(o->function, loop->preheader);
        EACH (block, loop->own)
            if (!(*block)->is_rare && (!loop->has_calls || runs_each_round(&h.loops, loop, *block)))
                hoist_from_block(&h, loop, *block, &before.b);
        opt_close(&before);
    }
    return false; // no use has come or gone
}
