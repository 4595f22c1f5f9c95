// As with the probes, formulas are not read but tried: a comparison goes if, on all trial numbers,
// the flags of the instruction before it decide in the same way.
#include "codegen/refine/refine.h"
#include "codegen/select/probe.h"
#include "codegen/target/pattern.h"

// So that the time stays linear.
enum { FURTHEST_BACK = 8 };

typedef struct {
    Compiler *c;
    Step *setter;
    const Step *comparison; // may be the reader itself
    Step *reader;
    Reg result;      // of the setter, or REG_NONE
    RegSet compared; // but for the zero register
    InputSet flags;  // that are known after the setter
    int sources[2];  // the setter's operands that the trials go in; -1: they go in its result
    Step *passed[FURTHEST_BACK]; // the branches between them
    int passed_count;
    Trials wanted;
    uint64_t (*after)[INPUT_COUNT]; // the flags in each trial
} Reuse;

static bool give_result(const void *context, const IrExpr *e, uint64_t *value) {
    const Demand *result = context;
    const IrExpr *known = result->pattern;
    bool is_extended = known->op == IR_ZEXT || known->op == IR_SEXT;
    *value = result->value & bit_mask(e->bits);
    return ir_equal(e, known) || (is_extended && ir_equal(e, known->operands[0]));
}

// Runs the setter. Gives its result, which for an extended value is the nearest that it can have.
static uint64_t run_setter(Reuse *r, const uint64_t numbers[2], uint64_t *state) {
    const Rule *rule = rule_of(r->c, r->setter);
    const IrExpr *written = rule->written;
    uint64_t result = numbers[0];
    if (r->sources[0] >= 0) {
        for (int i = 0; i < 2; i++)
            state[INPUT_OPERANDS + r->sources[i]] = numbers[i];
        result = ir_evaluate(written, state);
    } else if (written->op == IR_ZEXT || written->op == IR_SEXT) {
        int bits = written->operands[0]->bits;
        result = ir_apply(written->op, written->bits, bits, result & bit_mask(bits), 0);
    }
    r->flags = 0;
    for (int i = 0; i < r->c->target->status_count; i++) {
        const IrExpr *flag = rule->status->values[i];
        uint64_t *value = &state[INPUT_STATUS + i];
        bool is_known =
            flag && (r->sources[0] >= 0
                         ? pattern_reads_only(flag, ANY_OPERAND)
                         : pattern_evaluate(flag, give_result, &(Demand){written, result}, value));
        if (is_known && r->sources[0] >= 0)
            *value = ir_evaluate(flag, state);
        r->flags |= is_known ? input_set(INPUT_STATUS + i) : 0;
    }
    return result;
}

// What the reader decides after the comparison.
static bool run_comparison(const Reuse *r, const uint64_t numbers[2], uint64_t result) {
    const Step *step = r->comparison;
    uint64_t before[INPUT_COUNT] = {0}, after[INPUT_COUNT];
    EACH_OPERAND (i, step->reads) {
        Reg reg = (Reg)step->operands[i];
        before[INPUT_OPERANDS + i] = reg == REG_ZERO ? 0
                                     : reg == r->result
                                         ? result
                                         : numbers[reg != r->setter->operands[r->sources[0]]];
    }
    memcpy(after, before, sizeof after);
    InputSet needed = pattern_inputs(r->reader->rule->condition);
    for (int i = 0; i < r->c->target->status_count; i++)
        if (needed & input_set(INPUT_STATUS + i))
            after[INPUT_STATUS + i] = ir_evaluate(step->rule->status->values[i], before);
    return ir_evaluate(r->reader->rule->condition, after);
}

static Trials trials_where(const Reuse *r, const IrExpr *condition) {
    Trials holds = 0;
    for (int i = 0; i < TRIAL_COUNT; i++)
        if (r->wanted >> i & 1)
            holds |= (Trials)ir_evaluate(condition, r->after[i]) << i;
    return holds;
}

static bool decides(const Reuse *r, const Rule *rule, Trials holds) {
    return pattern_reads_only(rule->condition, r->flags) &&
           trials_where(r, rule->condition) == holds;
}

static const Rule *branch_that_decides(const Reuse *r, Trials holds) {
    EACH (branch, r->c->target->branches)
        if (is_flag_branch(*branch) && decides(r, *branch, holds))
            return *branch;
    return NULL;
}

// Makes the reader do with the setter's flags, if it can.
static bool retarget(Reuse *r) {
    Trials holds = 0;
    for (int i = 0; i < TRIAL_COUNT; i++) {
        const uint64_t *numbers = trial_numbers(r->c, i);
        if (r->sources[0] < 0 && numbers[1])
            continue;
        r->wanted |= (Trials)1 << i;
        holds |= (Trials)run_comparison(r, numbers, run_setter(r, numbers, r->after[i])) << i;
    }
    if (!holds || holds == r->wanted)
        return false;
    if (r->reader->kind != STEP_BRANCH)
        return decides(r, r->reader->rule, holds);
    const Rule *rule = branch_that_decides(r, holds);
    const Rule *opposite = rule ? branch_that_decides(r, r->wanted & ~holds) : NULL;
    if (!rule || (r->reader->opposite && !opposite) ||
        (r->reader == r->comparison && rule->cost > r->reader->rule->cost))
        return false;
    *r->reader = (Step){STEP_BRANCH, .span = r->reader->span, .rule = rule, .opposite = opposite};
    return true;
}

// Whether all that the step compares is registers and zero.
static bool has_only_zeros(const Step *step) {
    const Rule *rule = step->rule;
    for (int i = 0; i < rule->operand_count; i++)
        if (rule->operands[i].is_read && !rule->operands[i].accepts &&
            i != rule->destination_operand && step->operands[i])
            return false;
    return !step->reference;
}

// As for the carry of a sum, which is that the sum is below one of its terms.
static bool find_sources(Reuse *r) {
    const Step *setter = r->setter;
    if (setter->kind != STEP_RULE || __builtin_popcount(setter->reads) != 2 ||
        pattern_inputs(setter->rule->written) != (InputSet)setter->reads << INPUT_OPERANDS)
        return false;
    r->sources[0] = __builtin_ctz(setter->reads);
    r->sources[1] = bits_needed(setter->reads) - 1;
    for (int i = 0; i < setter->rule->operand_count; i++)
        if (!(setter->reads >> i & 1) && i != setter->rule->result &&
            !setter->rule->operands[i].is_fixed)
            return false;
    return !(r->compared & ~(real_reads(setter) | reg_set(r->result)));
}

static bool sets_same_flags(const Step *setter, const Step *comparison) {
    if (setter->kind != STEP_RULE || setter->rule->form != comparison->rule->form ||
        setter->reference || comparison->reference ||
        real_writes(setter) & real_reads(comparison) & ~reg_set(REG_ZERO))
        return false;
    for (int i = 0; i < setter->rule->operand_count; i++) {
        const Operand *operand = &comparison->rule->operands[i];
        if (operand->is_fixed ? operand->code != setter->rule->operands[i].code
                              : operand->is_read && setter->operands[i] != comparison->operands[i])
            return false;
    }
    return true;
}

static bool can_do_without(Reuse *r) {
    const Rule *rule = rule_of(r->c, r->setter);
    if (r->reader != r->comparison && sets_same_flags(r->setter, r->comparison))
        return true;
    bool is_last_reader = !r->reader->holds_status;
    if (!rule->written || rule->condition || !is_last_reader || !has_only_zeros(r->comparison))
        return false;
    r->result = (Reg)r->setter->operands[r->setter->kind == STEP_COPY ? 0 : rule->result];
    return (r->compared == reg_set(r->result) || find_sources(r)) && retarget(r);
}

// The last step before number `index` that changes flags, if the compared registers stay as they
// are.
static Step *find_setter(Reuse *r, Block *block, size_t index, Block *const *only_ways_in) {
    for (int distance = 0; distance < FURTHEST_BACK && block; distance++) {
        if (!index) {
            block = only_ways_in[block->index];
            index = block ? block->steps.count : 0;
            continue;
        }
        Step *step = &block->steps.items[--index];
        const Rule *rule = step->kind == STEP_BRANCH ? step->rule : rule_of(r->c, step);
        if (step->kind == STEP_BRANCH)
            r->passed[r->passed_count++] = step;
        if (is_idle(step))
            continue;
        if (rule && rule->status)
            return step->kind == STEP_BRANCH ? NULL : step;
        if (!rule || real_writes(step) & r->compared)
            return NULL;
    }
    return NULL;
}

static void reuse_at(Compiler *c, Block *block, size_t index, Block *const *only_ways_in) {
    uint64_t after[TRIAL_COUNT][INPUT_COUNT];
    Step *step = &block->steps.items[index];
    bool is_branch = step->kind == STEP_BRANCH && step->reads;
    bool is_comparison = step->kind == STEP_RULE && step->holds_status && step->rule->status &&
                         !step->rule->value && index + 1 < block->steps.count && step[1].rule &&
                         step[1].rule->condition;
    if (!is_branch && !is_comparison)
        return;
    Reuse r = {c,
               NULL,
               step,
               step + is_comparison,
               REG_NONE,
               real_reads(step) & ~reg_set(REG_ZERO),
               .sources = {-1, -1},
               .after = after};
    r.setter = find_setter(&r, block, index, only_ways_in);
    if (!r.setter || !can_do_without(&r))
        return;
    r.setter->holds_status = true;
    for (int i = 0; i < r.passed_count; i++)
        r.passed[i]->holds_status = true;
    if (is_comparison)
        make_idle(step);
}

// By block: its predecessor, if it has but one and no jump between them could change the flags.
static Block **find_only_ways_in(const Compiler *c, const Routine *routine) {
    Block **only = NEW_ARRAY(routine->arena, Block *, routine->blocks.count);
    int *counts = count_ways_in(routine);
    EACH (jump, c->target->jumps)
        if ((*jump)->status)
            return only;
    EACH (block, routine->blocks)
        EACH (to, (*block)->successors)
            only[(*to)->index] = counts[(*to)->index] > 1 ? NULL : *block;
    return only;
}

void reuse_flags(Compiler *c, Routine *routine) {
    if (!c->target->setters.count)
        return;
    Block **only_ways_in = find_only_ways_in(c, routine);
    EACH (block, routine->blocks) {
        for (size_t i = 0; i < (*block)->steps.count; i++)
            reuse_at(c, *block, i, only_ways_in);
        drop_idle_steps(*block);
    }
}
