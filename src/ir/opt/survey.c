#include "ir/opt/alias.h"
#include "ir/opt/loops.h"

static bool same_ports(const SsaPorts *a, const SsaPorts *b) {
    bool agrees = a->count == b->count;
    for (size_t i = 0; agrees && i < a->count; i++)
        agrees = a->items[i].bits == b->items[i].bits;
    return agrees;
}

SsaFunction *known_callee(const SsaValue *call) {
    const SsaSymbol *symbol = ssa_callee(call);
    SsaFunction *callee = symbol && is_final(symbol) ? symbol->function : NULL;
    return callee && !callee->signature.is_variadic && !call->signature->is_variadic &&
                   same_ports(&callee->signature.parameters, &call->signature->parameters) &&
                   same_ports(&callee->signature.results, &call->signature->results)
               ? callee
               : NULL;
}

static void expose(Survey *survey, const SsaSymbol *symbol, Exposure exposure) {
    Facts *facts = facts_of(survey, symbol);
    facts->exposure = MAX(facts->exposure, exposure);
}

typedef struct {
    const SsaModule *module;
    Survey *survey;
    SsaFunction *function;
    const SsaSymbol **objects; // by value: the one that it points into
} Scan;

static const SsaSymbol *object_of(const Scan *s, const SsaValue *value) {
    return value->kind == SSA_ADDRESS ? value->symbol
           : ssa_is_placeless(value)  ? NULL
                                      : s->objects[value->id];
}

static void note_access(Scan *s, const SsaValue *access, const SsaSymbol *symbol) {
    Facts *facts = facts_of(s->survey, symbol);
    const SsaValue *address = ssa_address_of(access);
    bool is_first = !facts->load_count && !facts->store_count;
    facts->only_user = is_first || facts->only_user == s->function ? s->function : NULL;
    ++*(access->kind == SSA_LOAD ? &facts->load_count : &facts->store_count);
    if (!symbol->data || access->access.is_volatile) {
        expose(s->survey, symbol, USED_FREELY);
        return;
    }
    facts->is_partly_accessed |=
        address->kind != SSA_ADDRESS || address->offset ||
        (uint64_t)(access->access.bits / s->module->cell_bits) != symbol->data->size;
}

static void note_use(Scan *s, const SsaValue *user, int index) {
    const SsaSymbol *symbol = object_of(s, user->operands[index]);
    if (!symbol || (user->kind == SSA_CALL && !index && known_callee(user)))
        return;
    if (ssa_is_access(user) && index == user->operand_count - 1)
        note_access(s, user, symbol);
    else
        expose(s->survey, symbol,
               symbol->data && s->objects[user->id] == symbol ? USED_INDEXED : USED_FREELY);
}

static void note_call(Scan *s, SsaValue *call, bool is_in_loop) {
    const SsaFunction *callee = known_callee(call);
    if (!callee)
        return;
    Facts *facts = facts_of(s->survey, callee->symbol);
    PUSH(s->survey->arena, facts->sites, (CallSite){s->function, call, is_in_loop});
    PUSH(s->survey->arena, facts_of(s->survey, s->function->symbol)->callees, callee->symbol);
    facts->call_count++;
}

static void scan_function(const SsaModule *module, Survey *survey, SsaFunction *function) {
    Arena *scratch = arena_child(survey->arena);
    Scan s = {module, survey, function,
              NEW_ARRAY(scratch, const SsaSymbol *, function->value_count)};
    EACH_VALUE (item, function)
        if (ssa_is_operation(*item, IR_ADD)) {
            const SsaSymbol *left = object_of(&s, (*item)->operands[0]);
            const SsaSymbol *right = object_of(&s, (*item)->operands[1]);
            s.objects[(*item)->id] = !left ? right : !right ? left : NULL;
        }
    int cycle_end = -1; // each block of a cycle lies between the ends of some backward edge
    EACH (block, function->blocks) {
        EACH (from, (*block)->predecessors)
            cycle_end = MAX(cycle_end, (*from)->index);
        EACH (item, (*block)->values) {
            for (int i = 0; i < (*item)->operand_count; i++)
                note_use(&s, *item, i);
            if ((*item)->kind == SSA_CALL)
                note_call(&s, *item, (*block)->index <= cycle_end || function->calls_setjmp);
        }
    }
    arena_free(scratch);
}

static void order_functions(const SsaModule *module, Survey *survey) {
    enum { UNSEEN, ON_PATH, DONE };
    typedef struct {
        SsaSymbol *symbol;
        size_t callees_done;
    } Visit;
    VEC(Visit) path = {0};
    char *states = NEW_ARRAY(survey->arena, char, module->symbols.count);
    EACH_FUNCTION (root, module) {
        if (states[root->symbol->index] == UNSEEN)
            PUSH(survey->arena, path, (Visit){root->symbol});
        while (path.count) {
            SsaSymbol *symbol = LAST(path).symbol;
            Facts *facts = facts_of(survey, symbol);
            states[symbol->index] = ON_PATH;
            if (LAST(path).callees_done < facts->callees.count) {
                SsaSymbol *callee = facts->callees.items[LAST(path).callees_done++];
                facts_of(survey, callee)->is_recursive |= states[callee->index] == ON_PATH;
                if (states[callee->index] == UNSEEN)
                    PUSH(survey->arena, path, (Visit){callee});
                continue;
            }
            states[symbol->index] = DONE;
            facts->rank = (int)survey->functions.count;
            PUSH(survey->arena, survey->functions, symbol->function);
            path.count--;
        }
    }
}

// An interrupt may come between any two accesses to what its functions touch.
static void share_with_interrupts(const SsaModule *module, Survey *survey) {
    VEC(const SsaFunction *) pending = {0};
    bool *is_reached = NEW_ARRAY(survey->arena, bool, module->symbols.count);
    EACH_FUNCTION (function, module)
        if (function->is_interrupt)
            PUSH(survey->arena, pending, function);
    if (!pending.count)
        return;
    while (pending.count) {
        const SsaFunction *function = pending.items[--pending.count];
        EACH_VALUE (item, function)
            for (int i = 0; i < (*item)->operand_count; i++) {
                const SsaValue *operand = (*item)->operands[i];
                if (operand->kind != SSA_ADDRESS || is_reached[operand->symbol->index])
                    continue;
                is_reached[operand->symbol->index] = true;
                expose(survey, operand->symbol, USED_FREELY);
                if (operand->symbol->function)
                    PUSH(survey->arena, pending, operand->symbol->function);
            }
    }
    EACH_FUNCTION (function, module)
        EACH_VALUE (item, function) {
            const SsaValue *base = ssa_is_access(*item) ? base_of(ssa_address_of(*item)) : NULL;
            if (base && base->kind == SSA_ADDRESS && is_reached[base->symbol->index] &&
                !(base->symbol->data && base->symbol->data->is_constant))
                (*item)->access.is_volatile = true;
        }
}

static void find_own_effects(const Survey *survey, const SsaFunction *function) {
    Facts *facts = facts_of(survey, function->symbol);
    bool is_pure = !facts->is_recursive && !has_cycle(function);
    EACH_VALUE (item, function) {
        const SsaValue *value = *item;
        const SsaFunction *callee = value->kind == SSA_CALL ? known_callee(value) : NULL;
        if (ssa_is_access(value) && ssa_address_of(value)->kind == SSA_SLOT)
            continue;
        if (callee) {
            is_pure &= facts_of(survey, callee->symbol)->is_pure;
            continue;
        }
        facts->reads |= regions_read(survey, value);
        facts->writes |= regions_written(survey, value);
        is_pure &= !ssa_has_effect(value) || (value->kind >= SSA_JUMP && value->kind <= SSA_RETURN);
    }
    facts->is_pure = is_pure;
}

// A function comes up again only when it gains a region, so at most 128 times.
static void spread_effects(Survey *survey) {
    VEC(const SsaFunction *) pending = {0};
    for (size_t i = survey->functions.count; i-- > 0;)
        PUSH(survey->arena, pending, survey->functions.items[i]);
    while (pending.count) {
        const Facts *callee = facts_of(survey, pending.items[--pending.count]->symbol);
        EACH (site, callee->sites) {
            Facts *caller = facts_of(survey, site->caller->symbol);
            if (!(callee->reads & ~caller->reads) && !(callee->writes & ~caller->writes))
                continue;
            caller->reads |= callee->reads;
            caller->writes |= callee->writes;
            PUSH(survey->arena, pending, site->caller);
        }
    }
}

static void find_single_runs(const SsaModule *module, Survey *survey) {
    for (size_t i = survey->functions.count; i-- > 0;) {
        const SsaFunction *function = survey->functions.items[i];
        Facts *facts = facts_of(survey, function->symbol);
        const CallSite *site = facts->sites.items;
        if (function->symbol == module->entry)
            facts->runs_once = !site && facts->exposure == USED_DIRECTLY;
        else
            facts->runs_once = facts->sites.count == 1 && has_known_callers(survey, function) &&
                               !site->is_in_loop &&
                               facts_of(survey, site->caller->symbol)->runs_once;
        if (function->symbol == module->entry)
            facts->exposure = USED_FREELY;
    }
}

Survey *survey_program(Arena *arena, const SsaModule *module) {
    Survey *survey = CLONE(arena, Survey, arena, NEW_ARRAY(arena, Facts, module->symbols.count));
    EACH (item, module->symbols) {
        const SsaSymbol *symbol = *item;
        if ((symbol->is_kept && symbol != module->entry) || symbol->section ||
            !ssa_is_defined(symbol) || (symbol->function && symbol->function->is_interrupt))
            expose(survey, symbol, USED_FREELY);
        if (symbol->alias)
            expose(survey, symbol->alias, USED_FREELY);
        if (symbol->data)
            EACH (datum, symbol->data->initial)
                if (datum->symbol)
                    expose(survey, datum->symbol, USED_FREELY);
        if (symbol->function)
            scan_function(module, survey, symbol->function);
    }
    share_with_interrupts(module, survey);
    order_functions(module, survey);
    EACH (function, survey->functions)
        find_own_effects(survey, *function);
    spread_effects(survey);
    find_single_runs(module, survey);
    return survey;
}
