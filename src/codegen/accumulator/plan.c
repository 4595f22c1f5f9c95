// A search with backtracking: each action that could do the job is tried on a copy of the plan,
// with the cheapest way to get its operands into place.
#include "codegen/accumulator/plan.h"

#include <limits.h>

enum { MOST_HOPS = 2 }; // between registers

// What an action is wanted for.
typedef struct {
    const Op *op;
    int hops;
    bool reaches_first; // it gets the address ready before the registers
    bool shuns_detours; // if there is a shorter way; each would have to find the address anew
} Wish;

typedef bool Attempt(Plan *p, const Action *action, const Wish *wish);

static bool bring(Plan *p, int reg, Term term, int hops);

static bool bring_and_lock(Plan *p, int reg, Term term) {
    if (!bring(p, reg, term, MOST_HOPS))
        return false;
    p->locked |= 1U << reg;
    return true;
}

// If it takes the pair itself to reach a home, the high word waits in another register.
static bool bring_pair(Plan *p, const Mode *mode, Term high, Term low) {
    const Repertoire *r = p->estate->r;
    if (!takes_registers(r, low))
        return bring_and_lock(p, mode->high, high) && bring_and_lock(p, mode->low, low);
    for (int spare = r->register_count; spare--;) {
        if (spare == mode->high || spare == mode->low || p->locked >> spare & 1 ||
            r->register_bits[spare] != r->word_bits)
            continue;
        if (!bring_and_lock(p, spare, high) || !bring_and_lock(p, mode->low, low))
            return false;
        p->locked &= ~(1U << spare);
        return bring_and_lock(p, mode->high, high);
    }
    return false;
}

static bool bring_pointer(Plan *p, const Mode *mode, Term memory) {
    if (mode->base == BASE_PAIR)
        return bring_pair(p, mode, home_term(memory.homes[POINTER_HIGH]),
                          home_term(memory.homes[POINTER_LOW]));
    Content *content = &p->known.contents[mode->low];
    bool is_there = content->homes[0] == memory.homes[0] && content->homes[1] == memory.homes[1];
    if (!is_there && !bring(p, mode->low, whole_pointer(p->estate, memory), 0))
        return false;
    *content = (Content){{memory.homes[0], memory.homes[1]}};
    return true;
}

static bool bring_fixed_address(Plan *p, const Mode *mode, Term term) {
    Term low = address_word(p->estate, term, 0);
    if (mode->base != BASE_PAIR)
        return mode->index == NONE || bring_and_lock(p, mode->index, low);
    return bring_and_lock(p, mode->high, address_word(p->estate, term, p->estate->r->word_bits)) &&
           bring_and_lock(p, mode->low, low);
}

// Readies the registers with which the action reaches the term.
static bool bring_address(Plan *p, const Mode *mode, Term term) {
    if (takes_registers(p->estate->r, term))
        return bring_fixed_address(p, mode, term);
    if (mode->base == BASE_WIDE || mode->base == BASE_PAIR)
        return bring_pointer(p, mode, term);
    int index = term.homes[INDEX];
    if (mode->base == BASE_FIELD && !index)
        index = term.homes[POINTER_LOW];
    return mode->index == NONE ||
           bring_and_lock(p, mode->index, index ? home_term(index) : number_term(term.value));
}

// Adds the instruction, which is paid for already, unless it would destroy what must be kept.
static bool act(Plan *p, Deed deed) {
    const Action *action = deed.action;
    const Repertoire *r = p->estate->r;
    Knowledge *known = &p->known;
    int reg = action->result.kind == SPOT_REGISTER ? (int)action->result.value : NONE;
    if (reg != NONE && p->locked >> reg & 1)
        return false;
    if (reg != NONE)
        knowledge_forget_register(known, reg);
    int home = deed.written.kind == TERM_HOME ? deed.written.homes[0] : 0;
    if (home)
        knowledge_forget_home(known, r, home);
    for (int flag = 0; flag < r->flag_count; flag++) {
        if (action->flags[flag].meaning == FLAG_KEPT)
            continue;
        if (known->kept_flags >> flag & 1)
            return false;
        known->flags[flag] = (FlagFact){action->flags[flag], (int8_t)reg, home};
    }
    if (p->deeds)
        PUSH(p->arena, *p->deeds, deed);
    return true;
}

static bool holds(const Plan *p, int reg, Term term) {
    return term.kind == TERM_REGISTER ? term.value == reg
                                      : content_has(&p->known.contents[reg], term);
}

// Whether the action needs the wanted value moved to another register first.
static bool is_detour(const Plan *p, const Action *action, Term wanted) {
    return action->job == JOB_COPY && action->x.kind == SPOT_REGISTER &&
           !holds(p, (int)action->x.value, wanted);
}

static bool attempt_within(Plan *p, int bound, Attempt *attempt, const Action *action,
                           const Wish *wish) {
    int outer_bound = p->bound;
    p->bound = bound;
    p->cost += action->variant.cost;
    bool is_done = attempt(p, action, wish) && p->cost < bound;
    p->bound = outer_bound;
    return is_done;
}

// Branch and bound. With many registers there are very many detours, so they come last, the longer
// after the shorter, when the bound cuts them off. Of two ways that cost the same, that of the
// earlier action wins.
static bool cheapest(Plan *p, const Actions *actions, Attempt *attempt, const Wish *wish) {
    Plan best;
    Wish chosen_wish;
    const Action *const *chosen = NULL;
    int least = p->bound, chosen_bound = 0;
    for (int hops = 0; hops <= wish->hops && !(chosen && wish->shuns_detours); hops++)
        EACH (action, *actions) {
            int bound = least + (chosen && action < chosen);
            if (p->cost + (*action)->variant.cost >= bound)
                break;
            if (is_detour(p, *action, wish->op->x) != (hops > 0))
                continue;
            Wish limited = {wish->op, hops ? hops : wish->hops, wish->reaches_first};
            Plan trial = *p;
            trial.deeds = NULL;
            if (!attempt_within(&trial, bound, attempt, *action, &limited))
                continue;
            best = trial;
            least = trial.cost;
            chosen = action;
            chosen_bound = bound;
            chosen_wish = limited;
        }
    if (chosen && p->deeds) // the same bound leads to the same choices
        return attempt_within(p, chosen_bound, attempt, *chosen, &chosen_wish);
    if (chosen)
        *p = best;
    return chosen;
}

static bool try_load(Plan *p, const Action *action, const Wish *wish) {
    const Repertoire *r = p->estate->r;
    Term term = wish->op->x;
    int reg = (int)action->result.value;
    unsigned locked = p->locked;
    Deed deed = {action};
    Content content = {
        {term.kind == TERM_HOME ? term.homes[0] : 0}, is_constant(term), (uint64_t)term.value};
    bool fits;
    if (action->job == JOB_ADD) {
        uint64_t before = ((uint64_t)term.value - action->y.value) & bit_mask(r->word_bits);
        fits =
            is_constant(term) && content_has(&p->known.contents[reg], number_term((int64_t)before));
    } else if (action->x.kind == SPOT_REGISTER) {
        fits = wish->hops && (int)action->x.value != reg &&
               bring(p, (int)action->x.value, term, wish->hops - 1);
        content = p->known.contents[action->x.value];
    } else if (action->x.kind == SPOT_MEMORY) {
        deed.read = term;
        fits = can_reach(p->estate, action, term, &deed.number) &&
               bring_address(p, &action->mode, term);
    } else {
        deed.number = term;
        fits = action->x.kind == SPOT_CONSTANT
                   ? term_is(term, action->x.value)
                   : term.kind == TERM_NUMBER && fit_word(r, action, &deed.number);
    }
    p->locked = locked;
    if (!fits || !act(p, deed))
        return false;
    p->known.contents[reg] = content;
    return true;
}

static bool is_in_a_register(const Plan *p, Term term) {
    for (int reg = 0; reg < p->estate->r->register_count; reg++)
        if (content_has(&p->known.contents[reg], term))
            return true;
    return false;
}

static int least_to_load(const Plan *p, int reg, Term term) {
    const Repertoire *r = p->estate->r;
    if (term.kind == TERM_HOME && !is_in_a_register(p, term))
        return r->least_fetch;
    return r->loads[reg].count ? r->loads[reg].items[0]->variant.cost : 0;
}

// This spares the search through all detours for a term that none of them could bring.
static bool can_be_loaded(const Plan *p, Term memory) {
    const Repertoire *r = p->estate->r;
    for (int reg = 0; reg < r->register_count; reg++)
        EACH (load, r->loads[reg])
            if ((*load)->x.kind == SPOT_MEMORY && can_reach(p->estate, *load, memory, &(Term){0}))
                return true;
    return false;
}

static bool bring(Plan *p, int reg, Term term, int hops) {
    if (holds(p, reg, term))
        return true;
    return !(p->locked >> reg & 1) && p->cost + least_to_load(p, reg, term) < p->bound &&
           (term.kind != TERM_MEMORY || hops < MOST_HOPS || can_be_loaded(p, term)) &&
           cheapest(p, &p->estate->r->loads[reg], try_load,
                    &(Wish){&(Op){.x = term}, hops, .shuns_detours = term.kind == TERM_MEMORY});
}

static bool is_settled(const Plan *p, const Action *action, Spot spot, Term term, Deed *deed) {
    switch (spot.kind) {
    case SPOT_CONSTANT: return term_is(term, spot.value);
    case SPOT_FIELD:
        deed->number = term;
        return term.kind == TERM_NUMBER && fit_word(p->estate->r, action, &deed->number);
    case SPOT_MEMORY:
        if (deed->read.kind && !same_term(deed->read, term))
            return false;
        deed->read = term;
        return term.kind == TERM_HOME || term.kind == TERM_MEMORY;
    case SPOT_REGISTER: return term.kind;
    default: return true;
    }
}

static bool bring_operand(Plan *p, Spot spot, Term term) {
    return spot.kind != SPOT_REGISTER || bring_and_lock(p, (int)spot.value, term);
}

// The second goes first if it is in place already, or can come only by way of the other's register.
static bool bring_operands(Plan *p, const Action *action, const Op *op) {
    Spot x = action->x, y = action->y;
    if (x.kind != SPOT_REGISTER || y.kind != SPOT_REGISTER)
        return bring_operand(p, x, op->x) && bring_operand(p, y, op->y);
    if (x.value == y.value)
        return same_term(op->x, op->y) && bring_operand(p, x, op->x);
    Plan trial = *p;
    trial.deeds = NULL;
    if (content_has(&p->known.contents[y.value], op->y) || !bring_operand(&trial, x, op->x) ||
        !bring_operand(&trial, y, op->y))
        return bring_operand(p, y, op->y) && bring_operand(p, x, op->x);
    if (p->deeds)
        return bring_operand(p, x, op->x) && bring_operand(p, y, op->y);
    *p = trial;
    return true;
}

static bool ready_carry(Plan *p, const Action *action, const Op *op) {
    if (action->carry == NONE)
        return true;
    FlagUse has = p->known.flags[action->carry].use;
    if (op->carries_in) {
        bool is_kept = p->known.kept_flags >> action->carry & 1;
        p->known.kept_flags = 0;
        return is_kept && has.meaning == FLAG_CARRY && has.is_inverted == action->inverts_carry;
    }
    if (has.meaning == FLAG_SET && has.is_inverted != action->inverts_carry)
        return true;
    EACH (setter, p->estate->r->actions[JOB_SET_FLAG]) {
        FlagUse use = (*setter)->flags[action->carry];
        if (use.meaning != FLAG_SET || use.is_inverted == action->inverts_carry)
            continue;
        p->cost += (*setter)->variant.cost;
        return act(p, (Deed){*setter});
    }
    return false;
}

static unsigned flags_that_tell(const Repertoire *r, const Action *action, Meaning meaning) {
    unsigned flags = 0;
    for (int flag = 0; flag < r->flag_count; flag++)
        flags |= (unsigned)(action->flags[flag].meaning == meaning) << flag;
    return flags;
}

static bool has_flags_for(const Repertoire *r, const Action *action, const Op *op) {
    return (!op->carries_in || action->carry != NONE) &&
           (!(op->carries_out || op->asks == FLAG_CARRY) || flags_that_tell(r, action, FLAG_CARRY));
}

static void keep_carry(Plan *p, const Action *action) {
    unsigned carries = flags_that_tell(p->estate->r, action, FLAG_CARRY);
    p->known.kept_flags = carries & -carries;
}

// Takes the branches on the first of `flags` or `registers` that tells what is asked.
static bool find_answer(Plan *p, Meaning asks, unsigned flags, unsigned registers) {
    Answer answer = {0};
    const Transfer *first = NULL;
    EACH (branch, p->estate->r->branches) {
        FlagUse tells = branch->flag == NONE ? (FlagUse){branch->condition.meaning}
                                             : p->known.flags[branch->flag].use;
        if (tells.meaning != asks ||
            !(branch->flag == NONE ? registers >> branch->reg & 1 : flags >> branch->flag & 1) ||
            (first && (first->flag != branch->flag || first->reg != branch->reg)))
            continue;
        first = first ? first : branch;
        const Transfer **side =
            tells.is_inverted == branch->condition.is_inverted ? &answer.yes : &answer.no;
        *side = *side ? *side : branch;
    }
    if (!first)
        return false;
    p->answer = answer;
    p->known.kept_flags = first->flag == NONE ? 0 : 1U << first->flag;
    p->locked |= first->reg == NONE ? 0 : 1U << first->reg;
    return true;
}

static bool answer_from(Plan *p, const Action *action, Meaning asks) {
    return find_answer(p, asks, flags_that_tell(p->estate->r, action, asks),
                       action->result.kind == SPOT_REGISTER ? 1U << action->result.value : 0);
}

static bool try_action(Plan *p, const Action *action, const Wish *wish);

static bool store_result(Plan *p, const Op *op, int reg) {
    Op store = {JOB_COPY, op->to, {TERM_REGISTER, .value = reg}};
    int cost = p->cost, bound = p->bound;
    p->locked |= 1U << reg;
    p->bound = op->is_fleeting ? INT_MAX : bound; // that store will be dropped
    bool is_stored = cheapest(p, &p->estate->r->actions[JOB_COPY], try_action, &(Wish){&store, 1});
    p->cost = op->is_fleeting ? cost : p->cost;
    p->bound = bound;
    return is_stored;
}

static int least_to_bring(const Plan *p, Spot spot, Term term) {
    int reg = (int)spot.value;
    return spot.kind != SPOT_REGISTER || holds(p, reg, term) ? 0 : least_to_load(p, reg, term);
}

// What the action's operands and result cost at least. So of many registers that would serve
// alike, only the first is tried.
static int least_besides(const Plan *p, const Action *action, const Op *op) {
    bool stores =
        op->to.kind == TERM_HOME && action->result.kind == SPOT_REGISTER && !op->is_fleeting;
    return least_to_bring(p, action->x, op->x) +
           (same_term(op->x, op->y) ? 0 : least_to_bring(p, action->y, op->y)) +
           (stores ? p->estate->r->least_store : 0);
}

static bool try_action(Plan *p, const Action *action, const Wish *wish) {
    const Op *op = wish->op;
    bool to_memory = action->result.kind == SPOT_MEMORY;
    Deed deed = {action, .written = to_memory ? op->to : (Term){0}};
    // A copy is a store, of what `bring` loads.
    if ((op->to.kind ? !action->result.kind || (op->job == JOB_COPY && !to_memory) : to_memory) ||
        !is_settled(p, action, action->x, op->x, &deed) ||
        !is_settled(p, action, action->y, op->y, &deed) ||
        (to_memory && deed.read.kind && !same_term(deed.read, op->to)))
        return false;
    unsigned locked = p->locked;
    Term memory = to_memory ? op->to : deed.read;
    if (action->job >= JOB_GET && action->mode.bits)
        memory = (Term){TERM_MEMORY, (uint8_t)action->mode.bits, .value = (int64_t)action->port};
    if (!has_flags_for(p->estate->r, action, op) ||
        p->cost + least_besides(p, action, op) >= p->bound ||
        (memory.kind && !can_reach(p->estate, action, memory, &deed.number)))
        return false;
    if ((!wish->reaches_first && !bring_operands(p, action, op)) ||
        (memory.kind && !bring_address(p, &action->mode, memory)) ||
        (wish->reaches_first && !bring_operands(p, action, op)) || !ready_carry(p, action, op))
        return false;
    p->locked = locked;
    if (!act(p, deed))
        return false;
    if (op->carries_out)
        keep_carry(p, action);
    if (op->asks && !answer_from(p, action, op->asks))
        return false;
    if (op->job == JOB_COPY && op->to.kind == TERM_HOME && action->x.kind == SPOT_REGISTER)
        content_add_home(&p->known.contents[action->x.value], op->to.homes[0]);
    if (op->job == JOB_COPY && !op->to.kind && op->x.kind == TERM_HOME && action->result.kind)
        content_add_home(&p->known.contents[action->result.value], op->x.homes[0]);
    return to_memory || !op->to.kind || store_result(p, op, (int)action->result.value);
}

enum { MOST_WORDINGS = 6 };

static Op reworded(const Op *op, Job job, Term x, Term y) {
    Op other = *op;
    other.job = job;
    other.x = x;
    other.y = y;
    return other;
}

// The operation, and others that come to the same.
static int wordings_of(const Op *op, uint64_t ones, Op wordings[MOST_WORDINGS]) {
    Job job = op->job;
    Term x = op->x, y = op->y, zero = number_term(0);
    bool ignores_carry = !op->carries_in && !op->carries_out && op->asks != FLAG_CARRY;
    int count = 0;
    wordings[count++] = *op;
    if (job_commutes(job))
        wordings[count++] = reworded(op, job, y, x);
    if ((job == JOB_ADD || job == JOB_SUB) && is_constant(y) && ignores_carry)
        wordings[count++] = reworded(op, job == JOB_ADD ? JOB_SUB : JOB_ADD, x,
                                     number_term((int64_t)(-(uint64_t)y.value & ones)));
    if (job == JOB_XOR && term_is(y, ones))
        wordings[count++] = reworded(op, JOB_SUB, y, x);
    if (job == JOB_SHL && term_is(y, 1))
        wordings[count++] = reworded(op, JOB_ADD, x, x);
    if (job == JOB_SUB && op->asks == FLAG_ZERO && !op->to.kind && ignores_carry) {
        wordings[count++] = reworded(op, JOB_SUB, y, x);
        wordings[count++] = reworded(op, JOB_XOR, x, y);
    }
    if (job == JOB_COPY && op->asks) {
        wordings[count++] = reworded(op, JOB_SUB, x, zero);
        wordings[count++] = reworded(op, JOB_ADD, x, zero);
        wordings[count++] = reworded(op, JOB_OR, x, x);
        wordings[count++] = reworded(op, JOB_AND, x, x);
    }
    return count;
}

// Whether the flags or a register tell of a home already.
static bool is_answered(Plan *p, const Op *op) {
    const Repertoire *r = p->estate->r;
    unsigned flags = 0, registers = 0;
    for (int reg = 0; reg < r->register_count; reg++)
        registers |= (unsigned)(r->register_bits[reg] == r->word_bits &&
                                content_has(&p->known.contents[reg], op->x))
                     << reg;
    for (int flag = 0; flag < r->flag_count; flag++) {
        FlagFact fact = p->known.flags[flag];
        flags |= (unsigned)(fact.home == op->x.homes[0] ||
                            (fact.reg != NONE && registers >> fact.reg & 1))
                 << flag;
    }
    return find_answer(p, op->asks, flags, registers);
}

// How many operands of the next operation are in no register.
static int count_missing(const Plan *p, const Op *next) {
    return next ? !is_in_a_register(p, next->x) + !is_in_a_register(p, next->y) : 2;
}

static bool plan_wordings(Plan *plan, const Op *op, const Op *next) {
    const Repertoire *r = plan->estate->r;
    Op wordings[MOST_WORDINGS];
    int count = wordings_of(op, bit_mask(r->word_bits), wordings), least = INT_MAX;
    bool has_address =
        op->to.kind == TERM_MEMORY || op->x.kind == TERM_MEMORY || op->y.kind == TERM_MEMORY;
    Wish best = {0};
    Plan outcome = {0};
    for (int i = 0; i < 2 * count; i += has_address ? 1 : 2) {
        Wish wish = {&wordings[i / 2], 1, .reaches_first = i % 2};
        Plan trial = *plan;
        trial.deeds = NULL;
        trial.bound = least;
        if (!cheapest(&trial, &r->actions[wish.op->job], try_action, &wish))
            continue;
        int cost = trial.cost + count_missing(&trial, next);
        if (cost < least) {
            best = wish;
            least = cost;
            outcome = trial;
        }
    }
    if (best.op && plan->deeds) {
        plan->bound = outcome.bound;
        cheapest(plan, &r->actions[best.op->job], try_action, &best);
    } else if (best.op) {
        *plan = outcome;
    }
    return best.op;
}

// For a job whose own instructions do not answer the question.
static bool plan_then_ask(Plan *plan, const Op *op) {
    Op first = *op,
       second = {JOB_COPY, .x = op->to.kind == TERM_HOME ? op->to : home_term(HOME_SPARE),
                 .asks = op->asks};
    first.to = second.x;
    first.asks = FLAG_KEPT;
    Plan trial = *plan;
    trial.deeds = NULL;
    return plan_operation(&trial, &first, &second) && plan_operation(&trial, &second, NULL) &&
           plan_operation(plan, &first, &second) && plan_operation(plan, &second, NULL);
}

bool plan_operation(Plan *plan, const Op *op, const Op *next) {
    bool is_test = op->job == JOB_COPY && op->asks;
    plan->locked = 0;
    if (is_test && op->x.kind == TERM_HOME && is_answered(plan, op))
        return true;
    return plan_wordings(plan, op, next) ||
           (op->asks && op->asks != FLAG_CARRY && !is_test && plan_then_ask(plan, op));
}

bool plan_load(Plan *plan, int reg, Term term) {
    plan->bound = INT_MAX;
    return bring_and_lock(plan, reg, term);
}

int cost_of_ops(const Estate *estate, const Op *ops, int count) {
    Plan plan = {estate};
    for (int i = 0; i < count; i++) {
        if (!plan_operation(&plan, &ops[i], NULL))
            return INT_MAX;
        plan.known.kept_flags = ops[i].asks ? 0 : plan.known.kept_flags;
    }
    return plan.cost;
}

bool can_plan(const Repertoire *r, const Op *ops, int count) {
    Estate estate = estate_of(r, NULL);
    Plan plan = {&estate};
    for (int i = 0; i < count; i++) {
        Op op = ops[i];
        Term *terms[] = {&op.to, &op.x, &op.y};
        // Homes are not assigned yet, so any distinct fast ones stand in.
        for (int t = 0; t < 3; t++)
            for (int h = 0; h < TERM_HOMES; h++)
                terms[t]->homes[h] = terms[t]->homes[h] ? HOME_SPARE + 4 * t + h : 0;
        if (!plan_operation(&plan, &op, NULL))
            return false;
        memset(plan.known.contents, 0, sizeof plan.known.contents);
    }
    return true;
}
