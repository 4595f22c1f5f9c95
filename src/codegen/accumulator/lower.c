// Turns a function's blocks into operations on words.
#include "codegen/accumulator/lowerer.h"

static void lower_jump(Lowerer *l, const SsaBlock *from) {
    const SsaBlock *to = from->successors.items[0];
    int index = ssa_predecessor_index(to, from);
    EACH_PHI (phi, to) {
        const SsaValue *arriving = (*phi)->operands[index];
        Number homes = l->values[(*phi)->id].arriving;
        add_copies(l->s, homes,
                   arriving->kind == SSA_UNDEFINED && !((*phi)->bits % l->s->r->word_bits)
                       ? new_number(l->s, homes.count)
                       : clean_number(l, arriving));
    }
    end_op_block(l->s, l->starts[to->index], NULL);
}

// The second set of homes lets all phis of a block change at once.
static void lower_phi(Lowerer *l, const SsaValue *phi) {
    define_number(l, phi, copy_number(l->s, l->values[phi->id].arriving), true);
}

static void lower_value(Lowerer *l, SsaValue *const *item) {
    const SsaValue *value = *item;
    SsaBlock *const *successors = value->block->successors.items;
    switch (value->kind) {
    case SSA_PHI: lower_phi(l, value); break;
    case SSA_OPERATION: lower_operation(l, value); break;
    case SSA_LOAD:
    case SSA_STORE: lower_access(l, value); break;
    case SSA_CALL: lower_call(l, item); break;
    case SSA_HOST:
    case SSA_HALT: lower_request(l, value); break;
    case SSA_UNNAMED:
    case SSA_RESERVE:
    case SSA_GET_STACK:
    case SSA_SET_STACK: lower_stack_value(l, value); break;
    case SSA_JUMP: lower_jump(l, value->block); break;
    case SSA_BRANCH:
        branch_on_test(l, value->operands[0], l->starts[successors[0]->index],
                       l->starts[successors[1]->index]);
        break;
    case SSA_RETURN: lower_return(l, value); break;
    default: break;
    }
}

static uint64_t weight_of(const SsaModule *module, const SsaBlock *block) {
    enum { BITS_PER_LOOP = 3, DEEPEST = 8 };
    int depth = module->goal == SSA_FOR_SIZE ? MIN(block->loop_depth, 1) : block->loop_depth;
    return block->is_rare ? 1 : (uint64_t)2 << BITS_PER_LOOP * MIN(depth, DEEPEST);
}

static void prepare_blocks(Lowerer *l) {
    EACH (item, l->function->blocks) {
        const SsaBlock *block = *item;
        l->starts[block->index] = new_op_block(l->s);
        l->starts[block->index]->weight = weight_of(l->module, block);
        EACH_PHI (phi, block)
            l->values[(*phi)->id].arriving = new_homes(l->s, words_for(l, (*phi)->bits));
    }
}

Scribe lower_to_ops(Backend *b, Arena *arena, SsaFunction *function, uint64_t *slots_end) {
    const SsaModule *module = b->compiler->module;
    Scribe s = new_scribe(&b->skills, arena, HOME_ARGUMENTS);
    s.span = function->symbol->span;
    Optimizer optimizer = {module, &b->compiler->traits, function, .is_legal = true,
                           .arena = arena};
    Lowerer l = {&s,
                 b,
                 module,
                 function,
                 module->goal == SSA_AS_WRITTEN ? NULL : find_bounds(&optimizer, NULL),
                 NEW_ARRAY(arena, Lowered, function->value_count),
                 NEW_ARRAY(arena, OpBlock *, function->blocks.count)};
    s.function->first_free += new_homes(&s, count_argument_words(&l)).count;
    plan_frame(&l, slots_end);
    describe_virtuals(&l);
    prepare_blocks(&l);
    find_wanted_tests(&l);
    EACH (block, function->blocks) {
        start_op_block(&s, l.starts[(*block)->index]);
        if (!(*block)->index)
            lower_entry(&l);
        EACH (value, (*block)->values) {
            s.span = (*value)->span;
            lower_value(&l, value);
        }
    }
    return s;
}
