#include "codegen/select/probe.h"

#include "codegen/target/pattern.h"

enum { EDGE_COUNT = 8, BIT_TRIALS = 32, TRIAL_COUNT = EDGE_COUNT * EDGE_COUNT + 2 * BIT_TRIALS };

struct Comparisons {
    uint64_t numbers[TRIAL_COUNT][2];
    Trials holds[RELATION_COUNT], fits[KNOWLEDGE_COUNT];
    Probes harmless, destructive;
    bool has_destructive;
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

static bool is_flag_branch(const Rule *branch) {
    InputSet flags = bit_mask(MAX_STATUS_REGISTERS) << INPUT_STATUS;
    int own_operands = branch->destination != NULL;
    return branch->operand_count == own_operands && pattern_reads_only(branch->condition, flags) &&
           !branch->status;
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
        if (x->accepts != y->accepts || x->is_read != y->is_read)
            return false;
        if (x->accepts || i == a->destination_operand)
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

static void run_trials(const Target *target, const Comparisons *all, Probe *probe) {
    const Status *status = probe->rule->condition ? NULL : probe->rule->status;
    const IrExpr *flags[MAX_STATUS_REGISTERS] = {0};
    for (int i = 0; status && i < target->status_count; i++)
        flags[i] = is_computable(status->values[i]) ? status->values[i] : NULL;
    uint64_t noise = 1;
    for (int trial = 0; trial < TRIAL_COUNT; trial++) {
        uint64_t before[INPUT_COUNT] = {0}, after[INPUT_COUNT];
        if (!set_operands(target, probe, all->numbers[trial], before))
            continue;
        probe->possible |= (Trials)1 << trial;
        // What earlier instructions left must not matter.
        for (int i = 0; i < target->status_count; i++) {
            noise = noise * 6364136223846793005 + 1442695040888963407;
            before[INPUT_STATUS + i] =
                (noise >> 33 ^ noise) >> 11 & bit_mask(target->status_bits[i]);
        }
        memcpy(after, before, sizeof after);
        for (int i = 0; i < target->status_count; i++)
            if (flags[i])
                after[INPUT_STATUS + i] = ir_evaluate(flags[i], before);
        EACH (outcome, probe->outcomes)
            outcome->taken |= (Trials)ir_evaluate(outcome->rule->condition, after) << trial;
    }
}

static bool can_follow(const Rule *branch, const Rule *rule) {
    if (!is_computable(branch->condition))
        return false;
    if (rule->condition)
        return is_alike(rule, branch);
    if (!is_flag_branch(branch))
        return false;
    InputSet set = 0;
    for (int i = 0; i < MAX_STATUS_REGISTERS; i++)
        set |= is_computable(rule->status->values[i]) ? input_set(INPUT_STATUS + i) : 0;
    return pattern_reads_only(branch->condition, set);
}

static void add_probe(Compiler *c, Probes *probes, const Rule *rule) {
    Probe probe = {rule};
    if (!find_operands(rule, probe.operands))
        return;
    EACH (known, *probes)
        if (rule->condition && (*known)->rule->condition && is_alike((*known)->rule, rule))
            return;
    EACH (branch, c->target->branches)
        if (can_follow(*branch, rule))
            PUSH(c->arena, probe.outcomes, (Outcome){*branch});
    if (!probe.outcomes.count)
        return;
    run_trials(c->target, c->comparisons, &probe);
    PUSH(c->arena, *probes, arena_copy(c->arena, &probe, sizeof probe));
}

static void add_setters(Compiler *c, Probes *probes, bool are_destructive) {
    EACH (setter, c->target->setters) {
        bool writes = false;
        for (int i = 0; i < (*setter)->operand_count; i++)
            writes |= (*setter)->operands[i].is_written;
        if (writes == are_destructive)
            add_probe(c, probes, *setter);
    }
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
    return plan_branches(probe, open, yes, limit, plan) ? index : 0;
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

const Probes *probes_of(Compiler *c, bool are_destructive) {
    if (!c->comparisons) {
        c->comparisons = NEW(c->arena, Comparisons);
        choose_trials(c->comparisons, c->target->word_bits);
        EACH (branch, c->target->branches)
            add_probe(c, &c->comparisons->harmless, *branch);
        add_setters(c, &c->comparisons->harmless, false);
    }
    Comparisons *all = c->comparisons;
    if (are_destructive && !all->has_destructive) {
        add_setters(c, &all->destructive, true);
        all->has_destructive = true;
    }
    return are_destructive ? &all->destructive : &all->harmless;
}
