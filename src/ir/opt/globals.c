// Keeps globals in values: for good in a function that runs once, and else through loops.
#include "ir/opt/alias.h"
#include "ir/opt/loops.h"

enum { HIGHEST_LOOP = 2, MOST_CANDIDATES = 8 };

// A global that is only ever loaded and stored whole, or NULL.
static SsaSymbol *scalar_of(const Optimizer *o, const SsaValue *value) {
    const SsaValue *address = ssa_is_access(value) ? ssa_address_of(value) : NULL;
    if (!address || address->kind != SSA_ADDRESS || !address->symbol->data)
        return NULL;
    const Facts *facts = facts_of(o->survey, address->symbol);
    return facts->exposure == USED_DIRECTLY && !facts->is_partly_accessed ? address->symbol : NULL;
}

bool opt_preset_globals(Optimizer *o) {
    if (o->function->symbol != o->module->entry ||
        !facts_of(o->survey, o->module->entry)->runs_once)
        return false;
    bool has_changed = false;
    Regions read = 0;
    EACH (item, o->function->blocks.items[0]->values) {
        SsaValue *value = *item;
        read |= regions_read(o->survey, value);
        SsaSymbol *symbol = value->kind == SSA_STORE ? scalar_of(o, value) : NULL;
        if (!symbol || value->operands[0]->kind != SSA_CONSTANT ||
            value->access.bits > IR_MAX_BITS || facts_of(o->survey, symbol)->store_count != 1 ||
            regions_written(o->survey, value) & read)
            continue;
        SsaDatum datum = {0, value->operands[0]->constant & bit_mask(value->access.bits),
                          .bits = value->access.bits};
        symbol->variable = NULL; // it has its value too early
        symbol->data =
            CLONE(o->module->arena, SsaData, symbol->data->size, symbol->data->alignment);
        PUSH(o->module->arena, symbol->data->initial, datum);
        facts_of(o->survey, symbol)->store_count = 0;
        value->replacement = value->operands[0];
        has_changed = true;
    }
    return has_changed;
}

typedef struct {
    SsaValue *address, *variable;
    SsaAccess access;
    bool is_stored;
} Candidate;

typedef VEC(Candidate) Candidates;

static Candidate *find_candidate(const Candidates *candidates, const SsaSymbol *symbol) {
    EACH (candidate, *candidates)
        if (candidate->address->symbol == symbol)
            return candidate;
    return NULL;
}

static Candidate *add_candidate(const Optimizer *o, Candidates *candidates,
                                const SsaValue *access) {
    SsaAccess whole = {access->access.bits, .alignment = access->access.alignment};
    PUSH(o->arena, *candidates, (Candidate){ssa_address_of(access), opt_new_variable(o), whole});
    return &LAST(*candidates);
}

static void redirect(SsaValue *access, Candidate *candidate) {
    access->operands[access->operand_count - 1] = candidate->variable;
    candidate->is_stored |= access->kind == SSA_STORE;
}

static SsaBuilder open_start(const Optimizer *o, SsaBlock *block, SsaValues *rest) {
    *rest = ssa_take_values(o->arena, block);
    SsaBuilder b = {o->function, block, LAST(*rest)->span};
    for (; rest->items[0]->kind == SSA_PARAMETER || rest->items[0]->kind == SSA_PHI; rest->count--)
        ssa_append(&b, *rest->items++);
    return b;
}

static void close_start(SsaBuilder *b, const SsaValues *rest) {
    EACH (value, *rest)
        ssa_append(b, *value);
}

// More than the registers can hold are better off where they are.
bool opt_localize_globals(Optimizer *o) {
    if (!facts_of(o->survey, o->function->symbol)->runs_once)
        return false;
    Candidates candidates = {0};
    EACH_VALUE (item, o->function) {
        const SsaSymbol *symbol = scalar_of(o, *item);
        if (!symbol || facts_of(o->survey, symbol)->only_user != o->function)
            continue;
        Candidate *candidate = find_candidate(&candidates, symbol);
        if (!candidate && (int)candidates.count < 2 * o->traits->register_count &&
            initial_value(o, ssa_address_of(*item), (*item)->access, (*item)->access.bits))
            candidate = add_candidate(o, &candidates, *item);
        if (candidate)
            redirect(*item, candidate);
    }
    if (!candidates.count)
        return false;
    SsaValues rest;
    SsaBuilder b = open_start(o, o->function->blocks.items[0], &rest);
    EACH (c, candidates)
        opt_write_variable(&b, c->variable,
                           initial_value(o, c->address, c->access, c->access.bits));
    close_start(&b, &rest);
    ssa_tidy(o->function);
    opt_promote_slots(o);
    return true;
}

// What the loop's calls may touch.
static Regions regions_of_calls(const Optimizer *o, const Loops *loops, const Loop *loop) {
    Regions regions = 0;
    for (int at = loop->first; at < loop->end; at++)
        EACH (value, loops->order[at]->values)
            if ((*value)->kind == SSA_CALL)
                regions |= regions_read(o->survey, *value) | regions_written(o->survey, *value);
    return regions;
}

static void store_back(const Optimizer *o, const Candidates *candidates, SsaBlock *edge) {
    Insertion end = opt_open(o->function, edge);
    EACH (c, *candidates)
        if (c->is_stored)
            ssa_store(&end.b, opt_read_variable(&end.b, c->variable, c->access.bits), c->address,
                      c->access);
    opt_close(&end);
}

// Blocks that are added have no place among the loops; `count` is of those that do.
static bool is_exit(const Loops *loops, const Loop *loop, const SsaBlock *next, size_t count) {
    return (size_t)next->index >= count || !loop_contains(loops, loop, next);
}

static bool promote_in_loop(const Optimizer *o, const Loops *loops, Loop *loop, size_t count) {
    Regions busy = regions_of_calls(o, loops, loop);
    Candidates candidates = {0};
    int room = MIN(MOST_CANDIDATES, spare_registers(o, loop) + 1);
    for (int at = loop->first; at < loop->end; at++)
        EACH (item, loops->order[at]->values) {
            const SsaSymbol *symbol = scalar_of(o, *item);
            if (!symbol || regions_at(o->survey, ssa_address_of(*item)) & busy)
                continue;
            Candidate *candidate = find_candidate(&candidates, symbol);
            if (!candidate && (int)candidates.count < room)
                candidate = add_candidate(o, &candidates, *item);
            if (candidate)
                redirect(*item, candidate);
        }
    if (!candidates.count)
        return false;
    Insertion start = opt_open(o->function, loop->preheader);
    EACH (c, candidates) {
        opt_write_variable(&start.b, c->variable,
                           ssa_load(&start.b, c->access.bits, c->address, c->access));
        add_pressure(loop);
    }
    opt_close(&start);
    for (int at = loop->first; at < loop->end; at++) {
        SsaBlock *block = loops->order[at];
        for (size_t i = 0; i < block->successors.count; i++)
            if (is_exit(loops, loop, block->successors.items[i], count))
                store_back(o, &candidates, ssa_split_edge(o->function, block, (int)i));
    }
    return true;
}

static bool has_scalars(const Optimizer *o) {
    EACH_VALUE (item, o->function)
        if (scalar_of(o, *item))
            return true;
    return false;
}

// Outer loops go first, so that the load and the store are as rare as can be.
bool opt_promote_in_loops(Optimizer *o) {
    if (!has_cycle(o->function) || !has_scalars(o))
        return false;
    Loops loops = find_loops(o);
    measure_pressure(o, &loops);
    size_t count = o->function->blocks.count;
    bool has_changed = false;
    for (size_t i = loops.all.count; i-- > 0;) {
        Loop *loop = loops.all.items[i];
        if (loop->preheader && loop->height <= HIGHEST_LOOP)
            has_changed |= promote_in_loop(o, &loops, loop, count);
    }
    if (has_changed) {
        ssa_tidy(o->function);
        opt_promote_slots(o);
    }
    return has_changed;
}
