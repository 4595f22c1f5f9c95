// The back end's `setjmp` and `longjmp` take the machine's addresses and words. An `int` that is
// wider than those travels at the end of the `jmp_buf`.
#include "ir/cells/packer.h"

static bool is_builtin(const SsaSymbol *symbol, const char *name) {
    return symbol && !ssa_is_defined(symbol) && strcmp(symbol->name, name) == 0;
}

static bool has_wide_int(const Packer *p) {
    return p->pointer_bits > p->packing.address_bits;
}

static SsaAccess access_to_int(const Packer *p) {
    return (SsaAccess){p->pointer_bits, .is_volatile = true, .alignment = (uint16_t)p->bytes};
}

static SsaValue *last_in(const Packer *p, SsaValue *buffer) {
    return ssa_with_constant(p->b, IR_ADD, buffer,
                             (uint64_t)(jmp_buf_bytes(p->pointer_bits) - p->pointer_bits / 8));
}

static void call_builtin(Packer *p, const char *name, SsaValue *buffer, SsaValue *value,
                         SsaValue **result) {
    SsaFunction *function = p->b->function;
    SsaPort word = {p->packing.address_bits};
    SsaSignature signature = {0};
    PUSH(function->arena, signature.parameters, word);
    PUSH(function->arena, *(value ? &signature.parameters : &signature.results), word);
    SsaSymbol *symbol = ssa_symbol(p->module, name, SSA_PUBLIC);
    SsaValue *arguments[] = {cell_of_pointer(p, buffer), value};
    ssa_call(p->b, ssa_address(function, p->pointer_bits, symbol, 0), &signature, arguments,
             result);
}

// It is a function, since a pointer may call it.
static void wrap_longjmp(Packer *p, SsaSymbol *outer) {
    SsaFunction *function = ssa_define_function(p->module, outer);
    outer->linkage = SSA_PRIVATE;
    ssa_prune(p->module); // which frees the name
    SsaBuilder *b = p->b = &(SsaBuilder){function, ssa_new_block(function), outer->span};
    SsaValue *buffer = ssa_parameter(b, (SsaPort){p->pointer_bits});
    SsaValue *value = ssa_parameter(b, (SsaPort){p->pointer_bits});
    if (has_wide_int(p)) {
        SsaValue *one = ssa_constant(function, value->bits, 1);
        ssa_store(b, ssa_select(b, ssa_with_constant(b, IR_EQ, value, 0), one, value),
                  last_in(p, buffer), access_to_int(p));
        value = one;
    }
    call_builtin(p, "longjmp", buffer, ssa_resize(b, value, p->packing.address_bits, true), NULL);
    ssa_add(b, SSA_UNREACHABLE, 0, NULL, NULL);
    p->b = NULL;
}

static SsaValue *call_setjmp(Packer *p, SsaValue *buffer) {
    SsaBuilder *b = p->b;
    SsaValue *word;
    call_builtin(p, "setjmp", buffer, NULL, &word);
    if (!has_wide_int(p))
        return word;
    SsaValue *value = ssa_load(b, p->pointer_bits, last_in(p, buffer), access_to_int(p));
    return ssa_select(b, ssa_with_constant(b, IR_NE, word, 0), value,
                      ssa_constant(b->function, value->bits, 0));
}

typedef struct {
    Packer *p;
    SsaValue *result; // of the last call, if that was to `setjmp`
} Adapter;

static void adapt(void *pass, SsaValue *value) {
    Adapter *a = pass;
    if (value->kind == SSA_CALL)
        a->result = is_builtin(ssa_callee(value), "setjmp") && value->operand_count == 2
                        ? call_setjmp(a->p, value->operands[1])
                        : NULL;
    if (value->kind == SSA_RESULT && a->result)
        value->replacement = ssa_resize(a->p->b, a->result, value->bits, true);
    else if (value->kind != SSA_CALL || !a->result)
        ssa_append(a->p->b, value);
}

void adapt_jumps(Packer *p) {
    SsaSymbol *symbol = map_get(&p->module->shared, text_of("longjmp"));
    if (is_builtin(symbol, "longjmp"))
        wrap_longjmp(p, symbol);
    if (!is_builtin(map_get(&p->module->shared, text_of("setjmp")), "setjmp"))
        return;
    EACH_FUNCTION (function, p->module) {
        ssa_rewrite_values(p->b = &(SsaBuilder){function}, adapt, &(Adapter){p});
        ssa_tidy(function);
    }
}
