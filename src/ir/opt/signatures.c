// Where all of a function's calls are known, it need not be given what it ignores or what they all
// agree on, nor give what none of them takes.
#include "ir/opt/pass.h"

enum { DROPPED = -1 };

static bool is_passed_on(const CallSite *site, const SsaFunction *function, int index) {
    const SsaValue *argument = site->call->operands[index + 1];
    return site->caller == function && argument->kind == SSA_PARAMETER && argument->index == index;
}

// What stands for the parameter if it is not needed, or NULL.
static SsaValue *substitute(SsaFunction *function, const Facts *facts, const SsaValue *parameter) {
    const SsaValue *agreed = NULL;
    bool all_agree = true;
    int uses = parameter->use_count;
    EACH (site, facts->sites) {
        const SsaValue *argument = site->call->operands[parameter->index + 1];
        if (is_passed_on(site, function, parameter->index)) {
            uses--;
            continue;
        }
        all_agree &= argument->kind < SSA_SLOT && (!agreed || ssa_same(agreed, argument));
        agreed = argument;
    }
    if (!uses)
        return ssa_new_value(function, SSA_UNDEFINED, parameter->bits, 0);
    return all_agree && agreed ? ssa_copy_value(function, agreed) : NULL;
}

// Numbers the ports that are not DROPPED, and lists them. False if that is all of them.
static bool renumber(Arena *arena, SsaPorts *ports, int *numbers) {
    SsaPorts kept = {0};
    for (size_t i = 0; i < ports->count; i++) {
        if (numbers[i] == DROPPED)
            continue;
        numbers[i] = (int)kept.count;
        PUSH(arena, kept, ports->items[i]);
    }
    if (kept.count == ports->count)
        return false;
    EACH (port, kept)
        port->continues = false;
    *ports = kept;
    return true;
}

static void drop_operands(SsaValue *value, int first, const int *numbers) {
    int count = value->operand_count;
    value->operand_count = first;
    for (int i = first; i < count; i++)
        if (numbers[i - first] != DROPPED)
            value->operands[value->operand_count++] = value->operands[i];
}

static int *all_dropped(Arena *arena, size_t count) {
    int *numbers = NEW_ARRAY(arena, int, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = DROPPED;
    return numbers;
}

static bool trim(Arena *scratch, SsaFunction *function, const Facts *facts,
                 const SsaValues *taken_results) {
    SsaSignature *signature = &function->signature;
    int *parameters = all_dropped(scratch, signature->parameters.count);
    int *results = all_dropped(scratch, signature->results.count);
    const SsaValues *entry = &function->blocks.items[0]->values;
    for (SsaValue **at = entry->items; (*at)->kind == SSA_PARAMETER; at++)
        if (!((*at)->replacement = substitute(function, facts, *at)))
            parameters[(*at)->index] = 0;
    EACH (result, *taken_results)
        results[(*result)->index] = 0;
    bool has_fewer = renumber(function->arena, &signature->parameters, parameters);
    if (!renumber(function->arena, &signature->results, results) && !has_fewer)
        return false;

    for (SsaValue **at = entry->items; (*at)->kind == SSA_PARAMETER; at++)
        (*at)->index = parameters[(*at)->index];
    EACH (result, *taken_results)
        (*result)->index = results[(*result)->index];
    EACH (block, function->blocks)
        if (ssa_exit(*block)->kind == SSA_RETURN)
            drop_operands(ssa_exit(*block), 0, results);
    const SsaSignature *shared = arena_copy(function->arena, signature, sizeof *signature);
    EACH (site, facts->sites) {
        drop_operands(site->call, 1, parameters);
        site->call->signature = shared;
    }
    return true;
}

// Callers go first, so that a constant passes down a chain of calls.
void opt_trim_signatures(const SsaModule *module, const Survey *survey) {
    Arena *scratch = arena_child(survey->arena);
    SsaValues *taken_results = NEW_ARRAY(scratch, SsaValues, module->symbols.count);
    bool *is_untidy = NEW_ARRAY(scratch, bool, module->symbols.count);
    EACH_FUNCTION (function, module)
        EACH_VALUE (item, function)
            if ((*item)->kind == SSA_RESULT && ssa_callee((*item)->operands[0]))
                PUSH(scratch, taken_results[ssa_callee((*item)->operands[0])->index], *item);
    for (size_t i = survey->functions.count; i-- > 0;) {
        SsaFunction *function = survey->functions.items[i];
        const Facts *facts = facts_of(survey, function->symbol);
        int index = function->symbol->index;
        if (!has_known_callers(survey, function) || function->signature.is_variadic)
            continue;
        EACH (site, facts->sites)
            for (int k = 1; k < site->call->operand_count; k++)
                site->call->operands[k] = ssa_current(site->call->operands[k]);
        if (!trim(scratch, function, facts, &taken_results[index]))
            continue;
        is_untidy[index] = true;
        EACH (site, facts->sites)
            is_untidy[site->caller->symbol->index] = true;
    }
    EACH_FUNCTION (function, module)
        if (is_untidy[function->symbol->index])
            ssa_tidy(function);
    arena_free(scratch);
}
