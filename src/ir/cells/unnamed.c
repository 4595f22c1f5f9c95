// `va_arg` walks over bytes, and a back end would lay out words. So the caller stores its unnamed
// arguments in a slot, and passes a pointer to that after the named ones.
#include "ir/cells/packer.h"

typedef struct {
    SsaBuilder *b;
    int pointer_bits;
    SsaValue *own; // the pointer that the function was given
    SsaSlot *room; // for those of its calls
} Passer;

// As `va_arg` has it: whole pointers, and with 32 bits, pairs of those for wider values.
static void store_argument(Passer *p, SsaValue *argument, SsaPort port, uint64_t *end) {
    uint64_t unit = (uint64_t)p->pointer_bits / 8;
    uint64_t alignment = unit == 4 && argument->bits > 32 && !port.continues ? 8 : unit;
    int bits = (int)round_up((uint64_t)argument->bits, 8 * unit);
    *end = round_up(*end, alignment);
    ssa_store(p->b, ssa_resize(p->b, argument, bits, port.extension == SSA_SIGN_BITS),
              ssa_slot_address(p->b->function, p->pointer_bits, p->room, (int64_t)*end),
              (SsaAccess){bits, .alignment = (uint16_t)unit});
    *end += (uint64_t)bits / 8;
    p->room->size = MAX(p->room->size, *end);
    p->room->alignment = MAX(p->room->alignment, alignment);
}

static void pass_unnamed(Passer *p, SsaValue *call) {
    SsaFunction *function = p->b->function;
    const SsaSignature *old = call->signature;
    SsaSignature *signature = CLONE(function->arena, SsaSignature, .results = old->results);
    SsaValues operands = {0};
    PUSH(function->arena, operands, call->operands[0]);
    p->room = p->room ? p->room : ssa_new_slot(function, 1, 1);
    uint64_t end = 0;
    for (size_t i = 0; i < old->parameters.count; i++) {
        if (i + (size_t)old->unnamed_count >= old->parameters.count) {
            store_argument(p, call->operands[i + 1], old->parameters.items[i], &end);
            continue;
        }
        PUSH(function->arena, signature->parameters, old->parameters.items[i]);
        PUSH(function->arena, operands, call->operands[i + 1]);
    }
    PUSH(function->arena, signature->parameters, (SsaPort){p->pointer_bits});
    PUSH(function->arena, operands, ssa_slot_address(function, p->pointer_bits, p->room, 0));
    call->signature = signature;
    call->operands = operands.items;
    call->operand_count = (int)operands.count;
}

// Old C may call a plain function as if it were variadic.
static bool has_unnamed(const SsaValue *call) {
    const SsaSymbol *callee = ssa_callee(call);
    return call->signature->is_variadic &&
           (!callee || !callee->function || callee->function->signature.is_variadic);
}

static void rewrite(void *pass, SsaValue *value) {
    Passer *p = pass;
    if (!p->own && value->kind != SSA_PARAMETER && p->b->function->signature.is_variadic)
        p->own = ssa_parameter(p->b, (SsaPort){p->pointer_bits});
    if (value->kind == SSA_CALL && has_unnamed(value))
        pass_unnamed(p, value);
    if (value->kind == SSA_UNNAMED)
        value->replacement = p->own;
    else
        ssa_append(p->b, value);
}

void pass_unnamed_by_address(SsaModule *module) {
    EACH_FUNCTION (function, module) {
        SsaBuilder b = {function};
        ssa_rewrite_values(&b, rewrite, &(Passer){&b, module->address_bits});
        ssa_tidy(function);
    }
    EACH_FUNCTION (function, module)
        function->signature.is_variadic = false;
}
