// What a function has returned, and values that outlast their expressions.
#include "debug/core.h"
#include "debug/virtuals.h"
#include "isa/convention.h"

static bool read_result(const Debugger *d, int bits, uint64_t *number) {
    const Convention *convention = d->machine->convention;
    const RegisterList *results =
        convention->results.count ? &convention->results : &convention->registers;
    int done = 0;
    for (size_t i = 0; i < results->count && done < bits; done += results->items[i++]->var.bits)
        *number |= sim_register(d->sim, results->items[i]) << done;
    return done >= bits && (convention->results.count || done == results->items[0]->var.bits);
}

Value value_returned(Evaluation *e, const DebugRoutine *routine) {
    const Convention *convention = e->d->machine->convention;
    const DebugFunction *function = routine ? routine->function : NULL;
    if (!function || !function->result || !convention)
        return (Value){0};
    Value value = {function->result, space_for(e->d, function->unit)};
    bool is_known = has_virtual_registers(convention)
                        ? read_virtual_result(e->d, function, &value.number)
                        : read_result(e->d, value_bits(value), &value.number);
    value.number &= bit_mask(value_bits(value));
    return is_known && !is_aggregate(value_kind(value)) ? value : (Value){0};
}

// Types that an expression made up go with its arena, so they are copied as far as they may be
// such.
static const DebugType *lasting_type(Arena *arena, const DebugType *type, int depth) {
    if (!type || !depth || type->kind >= DEBUG_ENUM || type->kind == DEBUG_TYPEDEF)
        return depth ? type : NULL;
    DebugType *copy = arena_copy(arena, type, sizeof *type);
    copy->name = text_copy(arena, text_of(type->name));
    copy->inner = lasting_type(arena, type->inner, depth - 1);
    UNSHARE(arena, copy->members);
    return copy;
}

Value value_lasting(Arena *arena, Value value) {
    value.type = lasting_type(arena, value.type, MAX_DEBUG_SCOPE_DEPTH);
    if (value.bytes)
        value.bytes = arena_copy(arena, value.bytes, value.number);
    return value;
}

size_t debugger_keep_result(Evaluation *e, Value value) {
    Debugger *d = e->d;
    PUSH(d->arena, d->results, value_lasting(d->arena, value_fixed(e, value)));
    return d->results.count;
}
