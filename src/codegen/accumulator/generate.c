// Plans a function's operations in order, carrying what the registers hold from block to block
// and round loops. Then it drops the stores to homes that are only ever read from a register.
#include "codegen/accumulator/backend.h"

typedef struct {
    OpFunction *function;
    const Estate *estate;
    BlockCode *code;
    Knowledge *after;  // by block
    Knowledge *agreed; // by block: for the head of a loop, what all ways into it must bring
    const Op *failed;
} Generator;

static bool comes_back(const OpBlock *from, const OpBlock *to) {
    return from->index >= to->index;
}

static bool is_head(const OpBlock *block) {
    EACH (previous, block->previous)
        if (comes_back(*previous, block))
            return true;
    return false;
}

static Knowledge known_on_entry(const Generator *g, const OpBlock *block) {
    if (!block->previous.count || is_head(block))
        return g->agreed[block->index];
    Knowledge known = g->after[block->previous.items[0]->index];
    EACH (previous, block->previous)
        knowledge_meet(&known, &g->after[(*previous)->index]);
    known.kept_flags = 0;
    return known;
}

// On the way into a loop, loads what it would like to find in the registers.
static void bring_agreed(Plan *plan, const Knowledge *agreed) {
    static const Op LOADING = {JOB_COPY};
    size_t first = plan->deeds->count;
    plan->locked = 0;
    for (int reg = 0; reg < plan->estate->r->register_count; reg++) {
        const Content *content = &agreed->contents[reg];
        if (content->is_constant || content->homes[0])
            plan_load(plan, reg,
                      content->is_constant ? number_term((int64_t)content->constant)
                                           : home_term(content->homes[0]));
    }
    for (; first < plan->deeds->count; first++)
        plan->deeds->items[first].op = &LOADING;
}

// What the registers hold can lead the search into a dead end. With nothing in them it finds the
// way that it found when it was first asked.
static bool plan_somehow(Plan *plan, const Op *op, const Op *next) {
    if (plan_operation(plan, op, next))
        return true;
    for (int reg = 0; reg < plan->estate->r->register_count; reg++)
        knowledge_forget_register(&plan->known, reg);
    return plan_operation(plan, op, next);
}

static bool generate_block(Generator *g, const OpBlock *block) {
    Deeds *deeds = &g->code[block->index].deeds;
    Plan plan = {g->estate, known_on_entry(g, block), .arena = g->function->arena, deeds};
    deeds->count = 0;
    EACH (op, block->ops) {
        size_t first = deeds->count;
        if (op->job >= JOB_CALL) {
            Op jump = jump_through_callee(g->estate->r);
            if (is_planned_return(op))
                plan_somehow(&plan, &jump, NULL);
            PUSH(plan.arena, *deeds, (Deed){0});
            plan.known = (Knowledge){0};
        } else if (!plan_somehow(&plan, op, op < &LAST(block->ops) ? op + 1 : NULL)) {
            g->failed = op;
            return false;
        }
        for (; first < deeds->count; first++)
            deeds->items[first].op = op;
    }
    if (block->next[0] && !block->next[1] && !comes_back(block, block->next[0]))
        bring_agreed(&plan, &g->agreed[block->next[0]->index]);
    for (int word = 0; word < 2 && g->estate->r->label_loaders[word]; word++)
        knowledge_forget_register(&plan.known, label_register(g->estate->r, word));
    g->code[block->index].answer = plan.answer;
    g->after[block->index] = plan.known;
    return true;
}

static bool generate_blocks(Generator *g) {
    EACH (block, g->function->blocks)
        if (!generate_block(g, *block))
            return false;
    return true;
}

// Whether the first instruction of a loop's head that touches a register loads just that.
static bool starts_by_loading(const Generator *g, const OpBlock *head, int reg, Term term) {
    EACH (deed, g->code[head->index].deeds) {
        const Action *action = deed->action;
        if (!action)
            return false;
        if (action->result.kind != SPOT_REGISTER || (int)action->result.value != reg)
            continue;
        return action->job == JOB_COPY &&
               (same_term(deed->read, term) ||
                (action->x.kind == SPOT_FIELD && same_term(deed->number, term)));
    }
    return false;
}

// A loop may keep in a register what it has there at its end, and loads again at its start.
static bool propose_agreements(Generator *g) {
    const Repertoire *r = g->estate->r;
    bool has_any = false;
    EACH (item, g->function->blocks)
        for (int i = 0; i < 2 && (*item)->next[i]; i++) {
            const OpBlock *head = (*item)->next[i];
            for (int reg = 0; reg < r->register_count && comes_back(*item, head) && head->index;
                 reg++) {
                const Content *left = &g->after[(*item)->index].contents[reg];
                Content *agreed = &g->agreed[head->index].contents[reg];
                if (left->is_constant &&
                    starts_by_loading(g, head, reg, number_term((int64_t)left->constant)))
                    *agreed = (Content){.is_constant = true, left->constant};
                for (int copy = 0; copy < MOST_COPIES && r->register_bits[reg] == r->word_bits;
                     copy++)
                    if (left->homes[copy] &&
                        starts_by_loading(g, head, reg, home_term(left->homes[copy])))
                        *agreed = (Content){{left->homes[copy]}};
                has_any |= agreed->is_constant || agreed->homes[0];
            }
        }
    return has_any;
}

// True if some way into a loop did not bring what was agreed, which is then given up.
static bool weaken_agreements(Generator *g, bool gives_up_all) {
    bool has_changed = false;
    EACH (block, g->function->blocks)
        for (int reg = 0; reg < g->estate->r->register_count; reg++) {
            Content *agreed = &g->agreed[(*block)->index].contents[reg];
            if (!agreed->is_constant && !agreed->homes[0])
                continue;
            Term term = agreed->is_constant ? number_term((int64_t)agreed->constant)
                                            : home_term(agreed->homes[0]);
            EACH (previous, (*block)->previous)
                if (gives_up_all ||
                    !content_has(&g->after[(*previous)->index].contents[reg], term)) {
                    *agreed = (Content){0};
                    has_changed = true;
                }
        }
    return has_changed;
}

// What an instruction does to the homes as they lie in memory. An index is in a register by then.
static Op effect_of(const Deed *deed) {
    if (!deed->action)
        return *deed->op;
    Op op = {JOB_COPY, deed->written, deed->read};
    Base base = deed->action->mode.base;
    Term *terms[] = {&op.to, &op.x};
    for (size_t i = 0; i < COUNT(terms); i++)
        for (int h = base == BASE_INDIRECT || base == BASE_WIDE ? INDEX : 0;
             h < TERM_HOMES && terms[i]->kind == TERM_MEMORY; h++)
            terms[i]->homes[h] = 0;
    return op;
}

static bool is_idle_store(const Repertoire *r, const Deed *deed, const HomeSet *live) {
    int home = deed->written.kind == TERM_HOME ? deed->written.homes[0] : 0;
    if (home < HOME_ARGUMENTS || live->places[home] || deed->action->job != JOB_COPY)
        return false;
    for (int flag = 0; flag < r->flag_count; flag++)
        if (deed->action->flags[flag].meaning != FLAG_KEPT)
            return false;
    return true;
}

static void drop_idle_stores(Generator *g) {
    Arena *arena = g->function->arena;
    EACH (block, g->function->blocks) {
        (*block)->ops = (Ops){0};
        EACH (deed, g->code[(*block)->index].deeds)
            PUSH(arena, (*block)->ops, effect_of(deed));
    }
    const Homes *live_out = homes_live_out(arena, g->function);
    HomeSet live = home_set_new(arena, g->function);
    EACH (block, g->function->blocks) {
        Deeds *deeds = &g->code[(*block)->index].deeds;
        size_t first = deeds->count;
        home_set_assign(&live, &live_out[(*block)->index]);
        for (size_t i = deeds->count; i--;) {
            if (!is_idle_store(g->estate->r, &deeds->items[i], &live))
                deeds->items[--first] = deeds->items[i];
            home_set_step_back(&live, &(*block)->ops.items[i]);
        }
        deeds->items += deeds->count ? first : 0;
        deeds->count -= first;
    }
}

BlockCode *plan_op_blocks(OpFunction *function, const Estate *estate, const Op **failed) {
    enum { MOST_ROUNDS = 2 };
    Arena *arena = function->arena;
    size_t count = function->blocks.count;
    Generator g = {function, estate, NEW_ARRAY(arena, BlockCode, count),
                   NEW_ARRAY(arena, Knowledge, count), NEW_ARRAY(arena, Knowledge, count)};
    bool goes_again =
        generate_blocks(&g) && estate->r->goal != SSA_AS_WRITTEN && propose_agreements(&g);
    for (int round = 0; goes_again; round++)
        goes_again = generate_blocks(&g) && weaken_agreements(&g, round == MOST_ROUNDS);
    *failed = g.failed;
    if (g.failed)
        return NULL;
    drop_idle_stores(&g);
    return g.code;
}
