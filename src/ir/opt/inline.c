// Puts the bodies of functions in place of calls. Callees are finished first, so that their sizes
// are known, and what comes in is not looked at again.
#include "ir/opt/loops.h"

// In instructions.
enum {
    LARGEST_SINGLE = 1000, // of a function that has one call
    LARGEST_WEIGHED = 150,
    CALL_OVERHEAD = 2,    // besides the call and its arguments
    GROWTH_IN_LOOP = 12,  // that is accepted for speed
    MOST_FRAME_WORDS = 16 // that a caller may gain, since its callees' slots no longer overlap
};

// So that no value is copied again and again along a chain of calls.
enum { DEEPEST_NESTING = 6, NEGLIGIBLE_SIZE = 12 };

typedef struct {
    Optimizer *o;
    SsaBuilder b;
    int call_count; // in the function
    uint64_t frame_room;
} Inliner;

typedef struct {
    uint64_t number;
    bool is_known;
} Guess;

static Guess guess_of(const Guess *guesses, const SsaValue *value) {
    if (value->kind == SSA_CONSTANT)
        return (Guess){value->constant, value->bits <= IR_MAX_BITS};
    return ssa_is_placeless(value) ? (Guess){0} : guesses[value->id];
}

static Guess guess_phi(const Guess *guesses, const int *reached_from, const SsaValue *phi) {
    const SsaBlock *block = phi->block;
    EACH (from, block->predecessors)
        if ((*from)->index >= block->index)
            return (Guess){0};
    int only = reached_from[block->index];
    return only > 0 ? guess_of(guesses, phi->operands[only - 1]) : (Guess){0};
}

static Guess guess_operation(const Guess *guesses, const SsaValue *value) {
    Guess a = guess_of(guesses, value->operands[0]);
    Guess b = guess_of(guesses, value->operands[value->operand_count - 1]);
    if (!a.is_known)
        return a;
    if (value->op == IR_SELECT)
        return guess_of(guesses, value->operands[a.number ? 1 : 2]);
    if (!b.is_known || value->bits > IR_MAX_BITS)
        return (Guess){0};
    return (Guess){ir_apply(value->op, value->bits, value->operands[0]->bits, a.number, b.number),
                   true};
}

// About what is left of the callee once the call's constant arguments are folded in. A block's
// `reached_from` is 0 if it is not reached, -1 if from several, or else its arrival's number
// plus 1.
static int size_in_place(Arena *arena, const SsaFunction *callee, const SsaValue *call) {
    Guess *guesses = NEW_ARRAY(arena, Guess, callee->value_count);
    int *reached_from = NEW_ARRAY(arena, int, callee->blocks.count), size = 0;
    EACH (item, callee->blocks) {
        const SsaBlock *block = *item;
        if (block->index && !reached_from[block->index])
            continue;
        Guess key = {0};
        EACH (place, block->values) {
            const SsaValue *value = *place;
            Guess *guess = &guesses[value->id];
            if (value->kind == SSA_PARAMETER &&
                call->operands[value->index + 1]->kind == SSA_CONSTANT)
                *guess = guess_of(guesses, call->operands[value->index + 1]);
            else if (value->kind == SSA_PHI)
                *guess = guess_phi(guesses, reached_from, value);
            else if (value->kind == SSA_OPERATION)
                *guess = guess_operation(guesses, value);
            else if (value->kind == SSA_BRANCH || value->kind == SSA_SWITCH)
                key = *guess = guess_of(guesses, value->operands[0]);
            size += guess->is_known || value->kind == SSA_RETURN ? 0 : opt_size_of(value);
        }
        for (size_t i = 0; i < block->successors.count; i++) {
            const SsaBlock *next = block->successors.items[i];
            if (!key.is_known || i == opt_successor_for(ssa_exit(block), key.number))
                reached_from[next->index] =
                    reached_from[next->index] ? -1 : ssa_predecessor_index(next, block) + 1;
        }
    }
    return size;
}

static bool has_constant_argument(const SsaValue *call) {
    for (int i = 1; i < call->operand_count; i++)
        if (call->operands[i]->kind == SSA_CONSTANT)
            return true;
    return false;
}

static uint64_t frame_size(const SsaFunction *function) {
    uint64_t size = 0;
    EACH (slot, function->slots)
        size += (*slot)->size;
    return size;
}

static bool pays(const Inliner *in, const SsaFunction *callee, const SsaValue *call,
                 bool is_in_loop) {
    const Optimizer *o = in->o;
    const Facts *facts = facts_of(o->survey, callee->symbol);
    if (facts->call_count == 1 && has_known_callers(o->survey, callee))
        return facts->size <= LARGEST_SINGLE;
    if (facts->size > LARGEST_WEIGHED)
        return false;
    int size = facts->size - 1;
    if (has_constant_argument(call)) {
        Arena *scratch = arena_child(o->arena);
        size = size_in_place(scratch, callee, call);
        arena_free(scratch);
    }
    int growth = size - opt_size_of(call);
    // If every call goes, so does the function.
    if (has_known_callers(o->survey, callee) &&
        facts->call_count * (facts->size - 1 - opt_size_of(call)) <= facts->size)
        return true;
    if (o->module->goal != SSA_FOR_SPEED || call->block->is_rare)
        return growth <= 0;
    return growth <= (is_in_loop && !has_cycle(callee) ? GROWTH_IN_LOOP : CALL_OVERHEAD - 1);
}

static bool should_inline(Inliner *in, const SsaFunction *callee, const SsaValue *call,
                          bool is_in_loop) {
    const Survey *survey = in->o->survey;
    const SsaFunction *caller = in->o->function;
    const Facts *facts = facts_of(survey, callee->symbol);
    if (!facts->size || callee->symbol->section)
        return false;
    if (callee->inlining == SSA_ALWAYS_INLINE && facts->size <= LARGEST_WEIGHED)
        return true;
    if (facts->nesting >= DEEPEST_NESTING && facts->size > NEGLIGIBLE_SIZE)
        return false;
    uint64_t frame = frame_size(callee);
    bool is_only_call = in->call_count == 1 && facts_of(survey, caller->symbol)->runs_once;
    if ((frame > in->frame_room && !is_only_call) || !pays(in, callee, call, is_in_loop))
        return false;
    in->frame_room -= MIN(frame, in->frame_room);
    return true;
}

typedef struct {
    SsaFunction *function;
    SsaValue **values;
    SsaBlock **blocks;
    SsaSlot **slots;
} Copies;

static SsaValue *copy_of(const Copies *copies, const SsaValue *value) {
    if (!ssa_is_placeless(value))
        return copies->values[value->id];
    SsaValue *copy = ssa_copy_value(copies->function, value);
    if (copy->kind == SSA_SLOT)
        copy->slot = copies->slots[copy->slot->index];
    return copy;
}

static void count_call(const Optimizer *o, const SsaValue *value, int change) {
    const SsaFunction *callee = value->kind == SSA_CALL ? known_callee(value) : NULL;
    if (callee)
        facts_of(o->survey, callee->symbol)->call_count += change;
}

// The callee's calls are made in one more place, unless this was its last use.
static void note_inlining(const Optimizer *o, const SsaFunction *callee, const SsaValue *call) {
    const Facts *facts = facts_of(o->survey, callee->symbol);
    int *nesting = &facts_of(o->survey, o->function->symbol)->nesting;
    *nesting = MAX(*nesting, facts->nesting + 1);
    count_call(o, call, -1);
    if (facts->call_count || !has_known_callers(o->survey, callee))
        EACH_VALUE (item, callee)
            count_call(o, *item, 1);
}

static void copy_body(const Inliner *in, const SsaFunction *callee, const SsaValue *call,
                      const Copies *copies) {
    SsaFunction *function = copies->function;
    EACH (slot, callee->slots)
        copies->slots[(*slot)->index] = ssa_new_slot(function, (*slot)->size, (*slot)->alignment);
    EACH (block, callee->blocks) {
        SsaBuilder b = {function, copies->blocks[(*block)->index] = ssa_new_block(function)};
        b.block->is_rare = (*block)->is_rare || in->b.block->is_rare;
        EACH (value, (*block)->values)
            copies->values[(*value)->id] = (*value)->kind == SSA_PARAMETER
                                               ? call->operands[(*value)->index + 1]
                                               : ssa_append(&b, ssa_copy_value(function, *value));
    }
    EACH (block, callee->blocks) {
        SsaBlock *copy = copies->blocks[(*block)->index];
        EACH (from, (*block)->predecessors)
            PUSH(function->arena, copy->predecessors, copies->blocks[(*from)->index]);
        EACH (next, (*block)->successors)
            PUSH(function->arena, copy->successors, copies->blocks[(*next)->index]);
        EACH (value, copy->values)
            for (int i = 0; i < (*value)->operand_count; i++)
                (*value)->operands[i] = copy_of(copies, (*value)->operands[i]);
    }
}

// Goes on in a new block, which starts with a phi for each result.
static void inline_call(Inliner *in, const SsaFunction *callee, const SsaValue *call) {
    SsaFunction *function = in->o->function;
    Arena *scratch = arena_child(in->o->arena);
    Copies copies = {function, NEW_ARRAY(scratch, SsaValue *, callee->value_count),
                     NEW_ARRAY(scratch, SsaBlock *, callee->blocks.count),
                     NEW_ARRAY(scratch, SsaSlot *, callee->slots.count)};
    copy_body(in, callee, call, &copies);
    in->b.span = call->span;
    ssa_jump(&in->b, copies.blocks[0]);
    SsaBlock *after = ssa_new_block(function);
    after->is_rare = in->b.block->is_rare;
    in->b.block = after;
    for (size_t i = 0; i < callee->blocks.count; i++)
        if (ssa_exit(copies.blocks[i])->kind == SSA_RETURN)
            ssa_link(function, copies.blocks[i], after);
    for (size_t index = 0; index < callee->signature.results.count; index++) {
        SsaValue *phi = ssa_phi(&in->b, callee->signature.results.items[index].bits);
        for (int i = 0; i < phi->operand_count; i++)
            phi->operands[i] = ssa_exit(after->predecessors.items[i])->operands[index];
    }
    EACH (from, after->predecessors)
        ssa_make_jump(ssa_exit(*from));
    arena_free(scratch);

    note_inlining(in->o, callee, call);
}

static void inline_in_block(Inliner *in, SsaBlock *block, bool is_in_loop) {
    SsaValues values = ssa_take_values(in->o->arena, block);
    SsaBlocks exits = block->successors;
    const SsaValue *inlined = NULL;
    block->successors = (SsaBlocks){0};
    in->b.block = block;
    EACH (item, values) {
        SsaValue *value = *item;
        const SsaFunction *callee = value->kind == SSA_CALL ? known_callee(value) : NULL;
        if (callee && should_inline(in, callee, value, is_in_loop))
            inline_call(in, callee, inlined = value);
        else if (value->kind == SSA_RESULT && value->operands[0] == inlined)
            value->replacement = in->b.block->values.items[value->index];
        else
            ssa_append(&in->b, value);
    }
    in->b.block->successors = exits;
    EACH (next, exits)
        if (inlined)
            (*next)->predecessors.items[ssa_predecessor_index(*next, block)] = in->b.block;
}

bool opt_inline_calls(Optimizer *o) {
    SsaFunction *function = o->function;
    const Facts *facts = facts_of(o->survey, function->symbol);
    if (!facts->callees.count)
        return false;
    int word_cells = MAX(1, o->traits->word_bits / o->module->cell_bits);
    Inliner in = {o,
                  {function},
                  (int)facts->callees.count,
                  facts->is_recursive ? 0 : (uint64_t)(MOST_FRAME_WORDS * word_cells)};
    Loops loops = find_loops(o);
    size_t count = function->blocks.count;
    for (size_t i = 0; i < count; i++)
        inline_in_block(&in, function->blocks.items[i], loops.innermost[i] || facts->is_recursive);
    return function->blocks.count > count;
}

void opt_offer_for_inlining(const Optimizer *o) {
    const SsaFunction *function = o->function;
    bool can_move = function->inlining != SSA_NEVER_INLINE && !function->is_interrupt;
    int size = 0;
    EACH_VALUE (item, function) {
        const SsaValue *value = *item;
        size += opt_size_of(value);
        can_move &= value->kind != SSA_RESERVE &&
                    (value->kind != SSA_CALL || ssa_callee(value) != function->symbol);
    }
    facts_of(o->survey, function->symbol)->size = can_move ? MAX(size, 1) : 0;
}
