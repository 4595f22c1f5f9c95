#include "codegen/select/probe.h"

#include "codegen/target/pattern.h"

struct Comparisons {
    uint64_t numbers[TRIAL_COUNT][2];
    Trials holds[RELATION_COUNT], fits[KNOWLEDGE_COUNT];
    Probes probes[PROBE_KIND_COUNT];
    bool is_tried[PROBE_KIND_COUNT];
};

static void add_trial(Comparisons *all, int index, uint64_t a, uint64_t b, int bits) {
    a = all->numbers[index][0] = a & bit_mask(bits);
    b = all->numbers[index][1] = b & bit_mask(bits);
    int64_t signed_a = sign_extend(a, bits), signed_b = sign_extend(b, bits);
    bool holds[RELATION_COUNT] = {a == b, a < b, b < a, signed_a < signed_b, signed_b < signed_a};
    bool fits[KNOWLEDGE_COUNT] = {true, signed_b >= 0, signed_b < 0, b == 0};
    for (int i = 0; i < RELATION_COUNT; i++)
        all->holds[i] |= (Trials)holds[i] << index;
    for (int i = 0; i < KNOWLEDGE_COUNT; i++)
        all->fits[i] |= (Trials)fits[i] << index;
}

// All pairs of the values where carries and signs change; then pairs that differ in one bit.
static void choose_trials(Comparisons *all, int bits) {
    uint64_t sign = (uint64_t)1 << (bits - 1);
    uint64_t edges[EDGE_COUNT] = {0, 1, 6, sign - 1, sign, sign + 1, (uint64_t)-6, (uint64_t)-1};
    int count = 0;
    for (int i = 0; i < EDGE_COUNT * EDGE_COUNT; i++)
        add_trial(all, count++, edges[i / EDGE_COUNT], edges[i % EDGE_COUNT], bits);
    for (int i = 0; i < BIT_TRIALS; i++) {
        uint64_t bit = (uint64_t)1 << i * bits / BIT_TRIALS;
        uint64_t other = i % 2 ? 0x9E3779B97F4A7C15 * (uint64_t)i >> 7 : 3;
        add_trial(all, count++, bit, 0, bits);
        add_trial(all, count++, other ^ bit, other, bits);
    }
}

bool is_flag_branch(const Rule *branch) {
    for (int i = 0; i < branch->operand_count; i++)
        if (i != branch->destination_operand && !branch->operands[i].is_fixed)
            return false;
    return pattern_reads_only(branch->condition, ANY_STATUS) && !branch->status;
}

static bool is_computable(const IrExpr *pattern) {
    return pattern &&
           pattern_reads_only(pattern, bit_mask(INPUT_UNKNOWN) & ~bit_mask(INPUT_OPERANDS));
}

// Whether one branch can stand in for the other, with the same operands.
static bool is_alike(const Rule *a, const Rule *b) {
    if (a->operand_count != b->operand_count || a->destination_operand != b->destination_operand)
        return false;
    for (int i = 0; i < a->operand_count; i++) {
        const Operand *x = &a->operands[i], *y = &b->operands[i];
        if (x->accepts != y->accepts || x->is_read != y->is_read || x->is_fixed != y->is_fixed)
            return false;
        if (x->accepts || x->is_fixed || i == a->destination_operand)
            continue;
        const OperandType *p = a->form->fields.items[i].type, *q = b->form->fields.items[i].type;
        if (p->value_min != q->value_min || p->value_max != q->value_max || p->scale != q->scale ||
            p->is_signed != q->is_signed || p->table.count || q->table.count)
            return false;
    }
    return true;
}

// A register, and then maybe another or a number.
static bool find_operands(const Rule *rule, int operands[2]) {
    int count = 0;
    operands[0] = operands[1] = -1;
    for (int wants_register = 1; wants_register >= 0; wants_register--)
        for (int i = 0; i < rule->operand_count; i++) {
            const Operand *operand = &rule->operands[i];
            if (!operand->is_read || i == rule->destination_operand ||
                (operand->accepts != 0) != wants_register)
                continue;
            if (count == 2 || (!count && !wants_register))
                return false;
            operands[count++] = i;
        }
    return count;
}

// Gives the probe its two numbers. False if it cannot take the second.
static bool set_operands(const Target *target, const Probe *probe, const uint64_t numbers[2],
                         uint64_t *inputs) {
    int second = probe->operands[1];
    inputs[INPUT_OPERANDS + probe->operands[0]] = numbers[0];
    if (second < 0)
        return numbers[1] == 0;
    inputs[INPUT_OPERANDS + second] = numbers[1];
    return probe->rule->operands[second].accepts ||
           field_stands_for(&probe->rule->form->fields.items[second], numbers[1], target->word_bits,
                            &inputs[INPUT_OPERANDS + second]);
}

static InputSet flags_set_by(const Rule *rule) {
    InputSet set = 0;
    for (int i = 0; i < MAX_STATUS_REGISTERS && !rule->condition; i++)
        set |= is_computable(rule->status->values[i]) ? input_set(INPUT_STATUS + i) : 0;
    return set;
}

// Gives the trials that it could run.
static Trials run_trials(const Compiler *c, const Probe *probe, Outcomes outcomes, Trials wanted) {
    const Target *target = c->target;
    InputSet needed = 0;
    EACH (outcome, outcomes)
        needed |= pattern_inputs(outcome->rule->condition);
    needed &= flags_set_by(probe->rule);
    uint64_t noise = 1;
    Trials possible = 0;
    for (int trial = 0; trial < TRIAL_COUNT; trial++) {
        if (!(wanted >> trial & 1))
            continue;
        uint64_t before[INPUT_COUNT] = {0}, after[INPUT_COUNT];
        if (!set_operands(target, probe, c->comparisons->numbers[trial], before))
            continue;
        possible |= (Trials)1 << trial;
        for (int i = 0; i < target->status_count; i++) // what was left there must not matter
            before[INPUT_STATUS + i] = random_next(&noise) & bit_mask(target->status_bits[i]);
        memcpy(after, before, sizeof after);
        for (int i = 0; i < target->status_count; i++)
            if (needed & input_set(INPUT_STATUS + i))
                after[INPUT_STATUS + i] = ir_evaluate(probe->rule->status->values[i], before);
        EACH (outcome, outcomes)
            outcome->taken |= (Trials)ir_evaluate(outcome->rule->condition, after) << trial;
    }
    return possible;
}

// A quick look, at a pair of equal numbers and at pairs that differ in a low bit and in the top
// one.
static bool may_tell_equality(const Compiler *c, const Probe *probe) {
    enum { ONE = 1, SIX = 2, SIGN_AND_ONE = 5 }; // among the edges
    Trials equal = (Trials)1 << (ONE * EDGE_COUNT + ONE) | (Trials)1 << (SIX * EDGE_COUNT + SIX);
    Trials tried = equal | (Trials)1 << (SIX * EDGE_COUNT + ONE) |
                   (Trials)1 << (ONE * EDGE_COUNT + SIX) |
                   (Trials)1 << (SIGN_AND_ONE * EDGE_COUNT + ONE);
    if (probe->rule->condition || probe->operands[1] < 0)
        return true;
    if (run_trials(c, probe, probe->outcomes, tried) != tried)
        return true;
    EACH (outcome, probe->outcomes)
        if ((outcome->taken & tried) == equal || (~outcome->taken & tried) == equal)
            return true;
    return false;
}

static bool can_follow(const Rule *branch, const Rule *rule, InputSet flags) {
    if (!is_computable(branch->condition))
        return false;
    return rule->condition ? is_alike(rule, branch)
                           : is_flag_branch(branch) && pattern_reads_only(branch->condition, flags);
}

static bool is_destructive(const Rule *rule) {
    for (int i = 0; i < rule->operand_count; i++) {
        const Operand *operand = &rule->operands[i];
        if (operand->is_written && (operand->is_read || !(operand->accepts & reg_set(REG_ZERO))))
            return true;
    }
    return false;
}

static void add_probe(Compiler *c, const Rule *rule) {
    Probes *probes = c->comparisons->probes;
    Probe probe = {rule};
    if (!find_operands(rule, probe.operands))
        return;
    EACH (known, probes[PROBES_HARMLESS])
        if (rule->condition && (*known)->rule->condition && is_alike((*known)->rule, rule))
            return;
    InputSet flags = flags_set_by(rule);
    EACH (branch, c->target->branches)
        if (can_follow(*branch, rule, flags))
            PUSH(c->arena, probe.outcomes, (Outcome){*branch});
    if (!probe.outcomes.count)
        return;
    ProbeKind kind = !may_tell_equality(c, &probe) ? PROBES_UNLIKELY
                     : is_destructive(rule)        ? PROBES_DESTRUCTIVE
                                                   : PROBES_HARMLESS;
    PUSH(c->arena, probes[kind], arena_copy(c->arena, &probe, sizeof probe));
}

// The cheapest branch that is taken in just those of the `open` trials.
static const Rule *branch_for(const Probe *probe, Trials open, Trials taken) {
    EACH (outcome, probe->outcomes)
        if ((outcome->taken & open) == (taken & open))
            return outcome->rule;
    return NULL;
}

static bool plan_branches(const Probe *probe, Trials open, Trials yes, int limit, Plan *plan);

// Goes on from a branch: GO_TO_YES, GO_TO_NO or a new branch. Gives 0 if `limit` is too low.
static int plan_side(const Probe *probe, Trials open, Trials yes, int limit, Plan *plan) {
    if (!(open & ~yes))
        return GO_TO_YES;
    if (!(open & yes))
        return GO_TO_NO;
    int index = plan->count;
    for (int fewest = index + 1; fewest <= limit; fewest++) // which leaves the most for the rest
        if (plan_branches(probe, open, yes, fewest, plan))
            return index;
    return 0;
}

// Adds branches that sort the `open` trials, up to `limit` in all.
static bool plan_branches(const Probe *probe, Trials open, Trials yes, int limit, Plan *plan) {
    int index = plan->count;
    if (index == limit)
        return false;
    EACH (outcome, probe->outcomes) {
        Trials taken = open & outcome->taken, not_taken = open & ~outcome->taken;
        if (!taken || !not_taken)
            continue;
        plan->count = index + 1;
        PlannedBranch branch = {outcome->rule};
        branch.otherwise = plan_side(probe, not_taken, yes, limit, plan);
        branch.taken = branch.otherwise ? plan_side(probe, taken, yes, limit, plan) : 0;
        if (branch.taken) {
            branch.opposite = branch_for(probe, open, not_taken);
            plan->branches[index] = branch;
            return true;
        }
    }
    plan->count = index;
    return false;
}

const Plan *plan_for(Compiler *c, Probe *probe, Relation relation, Knowledge knowledge) {
    if (probe->plans[relation][knowledge])
        return probe->plans[relation][knowledge];
    Plan *plan = NEW(c->arena, Plan);
    Trials open = probe->possible & c->comparisons->fits[knowledge];
    int most = probe->rule->condition ? 1 : MAX_PLAN_BRANCHES;
    for (int limit = 1; limit <= most && !plan->count; limit++)
        plan_branches(probe, open, c->comparisons->holds[relation], limit, plan);
    for (int i = 0; i < plan->count && !probe->rule->condition; i++)
        plan->cost += plan->branches[i].rule->cost;
    // Without an opposite, a branch often needs a jump as well.
    if (plan->count && !plan->branches[plan->count - 1].opposite)
        plan->cost += probe->rule->cost / 2;
    return probe->plans[relation][knowledge] = plan;
}

static void add_predicates(Compiler *c, Probe *probe, const Rules *rules) {
    InputSet flags = flags_set_by(probe->rule);
    EACH (rule, *rules) {
        bool is_new = pattern_reads_only((*rule)->condition, flags);
        EACH (known, probe->predicates)
            is_new = is_new && !ir_equal(known->rule->condition, (*rule)->condition);
        if (is_new)
            PUSH(c->arena, probe->predicates, (Outcome){*rule});
    }
}

const IrExpr *predicate_for(Compiler *c, Probe *probe, Relation relation, Knowledge knowledge,
                            bool is_negated) {
    if (!probe->has_predicates) {
        add_predicates(c, probe, &c->target->conditionals);
        add_predicates(c, probe, &c->target->flag_readers);
        run_trials(c, probe, probe->predicates, probe->possible);
        probe->has_predicates = true;
    }
    Trials open = probe->possible & c->comparisons->fits[knowledge];
    Trials holds = open & (c->comparisons->holds[relation] ^ (is_negated ? open : 0));
    EACH (predicate, probe->predicates)
        if ((predicate->taken & open) == holds && holds && holds != open)
            return predicate->rule->condition;
    return NULL;
}

const Probes *probes_of(Compiler *c, ProbeKind kind) {
    if (!c->comparisons) {
        c->comparisons = NEW(c->arena, Comparisons);
        choose_trials(c->comparisons, c->target->word_bits);
        EACH (branch, c->target->branches)
            add_probe(c, *branch);
        EACH (setter, c->target->setters)
            add_probe(c, *setter);
    }
    Comparisons *all = c->comparisons;
    for (size_t i = 0; i < all->probes[kind].count && !all->is_tried[kind]; i++) {
        Probe *probe = all->probes[kind].items[i];
        EACH (outcome, probe->outcomes)
            outcome->taken = 0;
        probe->possible = run_trials(c, probe, probe->outcomes, ~(Trials)0);
    }
    all->is_tried[kind] = true;
    return &all->probes[kind];
}

const uint64_t *trial_numbers(Compiler *c, int trial) {
    probes_of(c, PROBES_HARMLESS);
    return c->comparisons->numbers[trial];
}
