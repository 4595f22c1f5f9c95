// Accesses to whole cells by the machine's own addresses, as devices need them.
#include "ir/cells/packer.h"

typedef struct {
    const SsaModule *module;
    SsaBuilder *b;
    const SsaSymbol *loader, *storer;
    SsaValue *loaded; // by the call that came last, if it was one of these
} Lowerer;

static const SsaSymbol *undefined(const SsaModule *module, const char *name) {
    const SsaSymbol *symbol = map_get(&module->shared, text_of(name));
    return symbol && !ssa_is_defined(symbol) ? symbol : NULL;
}

static bool lower_call(Lowerer *l, const SsaValue *call) {
    const SsaSymbol *callee = ssa_callee(call);
    bool stores = callee == l->storer && !call->signature->results.count;
    l->loaded = NULL;
    if (!callee || !(stores || callee == l->loader) || call->operand_count != 2 + stores)
        return false;
    SsaAccess access = {l->module->cell_bits, .is_volatile = true, .alignment = 1};
    SsaValue *cell = ssa_resize(l->b, call->operands[1], l->module->address_bits, false);
    if (stores)
        ssa_store(l->b, ssa_resize(l->b, call->operands[2], access.bits, false), cell, access);
    else
        l->loaded = ssa_load(l->b, access.bits, cell, access);
    return true;
}

static void lower(void *pass, SsaValue *value) {
    Lowerer *l = pass;
    if (value->kind == SSA_RESULT && l->loaded)
        value->replacement = ssa_resize(l->b, l->loaded, value->bits, false);
    else if (value->kind != SSA_CALL || !lower_call(l, value))
        ssa_append(l->b, value);
}

void ssa_lower_cell_calls(SsaModule *module) {
    Lowerer lowerer = {module, NULL, undefined(module, "__corewright_load_cell"),
                       undefined(module, "__corewright_store_cell")};
    if (!lowerer.loader && !lowerer.storer)
        return;
    EACH_FUNCTION (function, module) {
        ssa_rewrite_values(lowerer.b = &(SsaBuilder){function}, lower, &lowerer);
        ssa_tidy(function);
    }
}
