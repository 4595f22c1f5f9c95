// A constant or an address that no instruction can take as it is must be loaded for each use. In a
// loop, the busiest of them get the registers that are to spare.
#include "ir/opt/loops.h"

enum { MOST_CANDIDATES = 32 };

typedef struct {
    SsaValue *constant, *held;
    int weight;
} Candidate;

typedef struct {
    Candidate items[MOST_CANDIDATES];
    int count;
} Candidates;

static bool is_immediate(const Traits *traits, IrOp op, const SsaValue *operand) {
    int64_t number = sign_extend(operand->constant, operand->bits);
    return operand->kind == SSA_CONSTANT && traits->immediates[op].least <= number &&
           number <= traits->immediates[op].greatest;
}

static bool needs_register(const Optimizer *o, const SsaValue *user, int index) {
    const SsaValue *operand = user->operands[index];
    const Traits *traits = o->traits;
    if (!ssa_is_placeless(operand) || operand->kind == SSA_UNDEFINED || operand->bits == 1)
        return false;
    if (opt_is_access(user) && index == user->operand_count - 1)
        return operand->kind != SSA_SLOT && !traits->addresses_globals;
    if (user->kind == SSA_STORE)
        return !ssa_is_constant(operand, 0) || !traits->has_zero_register;
    if (user->kind != SSA_OPERATION || user->op == IR_SELECT)
        return false;
    if (ssa_is_constant(operand, 0))
        return opt_is_held(user) && !index;
    if (user->op >= IR_SHL && user->op <= IR_ASHR)
        return !index;
    if (ir_ops[user->op].is_test)
        return !is_immediate(traits, user->op, operand);
    return !index || !is_immediate(traits, user->op, operand);
}

static Candidate *find_candidate(Candidates *candidates, const SsaValue *constant) {
    for (int i = 0; i < candidates->count; i++)
        if (ssa_same(candidates->items[i].constant, constant))
            return &candidates->items[i];
    return NULL;
}

// `opt_localize` has put the sum that an access takes for nothing straight before it.
static bool is_folded(const Optimizer *o, SsaValue *const *item) {
    return ssa_is_operation(*item, IR_ADD) && (*item)->use_count == 1 && opt_is_access(item[1]) &&
           opt_address_of(item[1]) == *item && opt_is_free_offset(o, (*item)->operands[1]);
}

static void weigh_block(const Optimizer *o, const SsaBlock *block, int weight,
                        Candidates *candidates) {
    EACH (item, block->values)
        for (int i = 0; i < (*item)->operand_count && !is_folded(o, item); i++) {
            if (!needs_register(o, *item, i))
                continue;
            Candidate *candidate = find_candidate(candidates, (*item)->operands[i]);
            if (!candidate && candidates->count < MOST_CANDIDATES)
                *(candidate = &candidates->items[candidates->count++]) =
                    (Candidate){(*item)->operands[i]};
            if (candidate)
                candidate->weight += weight;
        }
}

static void use_held(const Optimizer *o, const SsaBlock *block, Candidates *candidates) {
    EACH (item, block->values)
        for (int i = 0; i < (*item)->operand_count && !is_folded(o, item); i++) {
            const Candidate *candidate = needs_register(o, *item, i)
                                             ? find_candidate(candidates, (*item)->operands[i])
                                             : NULL;
            if (candidate && candidate->held)
                *(opt_is_held(*item) ? &(*item)->replacement : &(*item)->operands[i]) =
                    candidate->held;
        }
}

static Candidate *heaviest(Candidates *candidates) {
    Candidate *best = NULL;
    for (int i = 0; i < candidates->count; i++)
        if (!candidates->items[i].held && (!best || candidates->items[i].weight > best->weight))
            best = &candidates->items[i];
    return best;
}

static SsaValue *hold(SsaBuilder *b, SsaValue *constant) {
    SsaValue *held = ssa_add(b, SSA_OPERATION, constant->bits, constant,
                             ssa_constant(b->function, constant->bits, 0));
    held->op = IR_ADD;
    held->use_count = 2; // so that it is not taken for an access's own
    return held;
}

static bool hold_in_loop(const Optimizer *o, const Loops *loops, Loop *loop) {
    enum { SOMETIMES = 1, EACH_ROUND = 2 };
    Candidates candidates;
    candidates.count = 0;
    EACH (block, loop->own)
        if (!(*block)->is_rare)
            weigh_block(o, *block, runs_each_round(loops, loop, *block) ? EACH_ROUND : SOMETIMES,
                        &candidates);
    Insertion before = opt_open(o->function, loop->preheader);
    bool has_changed = false;
    for (Candidate *best; spare_registers(o, loop) > 0 && (best = heaviest(&candidates));) {
        // A register that outlasts calls has to be saved.
        if (loop->has_calls && best->weight < EACH_ROUND)
            break;
        best->held = hold(&before.b, best->constant);
        add_pressure(loop);
        has_changed = true;
    }
    opt_close(&before);
    EACH (block, loop->own)
        if (has_changed)
            use_held(o, *block, &candidates);
    return has_changed;
}

bool opt_hold_constants(Optimizer *o) {
    if (!has_cycle(o->function))
        return false;
    Loops loops = find_loops(o);
    measure_pressure(o, &loops);
    bool has_changed = false;
    EACH (loop, loops.all)
        if ((*loop)->preheader)
            has_changed |= hold_in_loop(o, &loops, *loop);
    return has_changed;
}
