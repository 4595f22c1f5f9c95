// Tells the debug data where routines, scopes and variables have come to lie.
#include <stdlib.h>

#include "codegen/call/abi.h"
#include "codegen/emit/data.h"
#include "codegen/emit/unwind.h"

static int by_source(const void *left, const void *right) {
    Span a = (*(DebugScope *const *)left)->span, b = (*(DebugScope *const *)right)->span;
    return a.offset != b.offset ? (a.offset > b.offset) - (a.offset < b.offset)
                                : (a.length > b.length) - (a.length < b.length);
}

static void sort_scopes(DebugScope *scope) {
    if (scope->scopes.count)
        qsort(scope->scopes.items, scope->scopes.count, sizeof(DebugScope *), by_source);
    EACH (inner, scope->scopes)
        sort_scopes(*inner);
}

static DebugScope *inner_scope_at(const DebugScope *scope, Span span) {
    size_t low = 0, high = scope->scopes.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (scope->scopes.items[middle]->span.offset <= span.offset)
            low = middle + 1;
        else
            high = middle;
    }
    DebugScope *inner = low ? scope->scopes.items[low - 1] : NULL;
    return inner && span.offset - inner->span.offset < inner->span.length ? inner : NULL;
}

static void add_to_scopes(Arena *arena, DebugScope *scope, Span span, DebugRange range) {
    while (range.start < range.end && (scope = inner_scope_at(scope, span))) {
        if (scope->ranges.count && LAST(scope->ranges).end == range.start)
            LAST(scope->ranges).end = range.end;
        else
            PUSH(arena, scope->ranges, range);
    }
}

// The code that makes the frame and stores the parameters has the function's source, or none.
static void place_scopes(Emitter *e, const Routine *routine, const Station *stations,
                         DebugRoutine *description) {
    DebugScope *scope = &description->function->scope;
    Span own = routine->function->symbol->span, span = {0};
    sort_scopes(scope);
    for (size_t i = 0; i < routine->code.count; i++) {
        const Step *step = stations[i].step;
        DebugRange range = {stations[i].address - stations->address,
                            i + 1 < routine->code.count
                                ? stations[i + 1].address - stations->address
                                : description->size};
        if (step->span.offset && step->span.offset != own.offset && step->kind != STEP_LABEL) {
            description->body_start = span.offset ? description->body_start : range.start;
            span = step->span;
        }
        add_to_scopes(e->arena, scope, span, range);
    }
}

static void place_locals(const Compiler *c, const Routine *routine) {
    int64_t depth = (int64_t)(routine->frame.size +
                              (routine->is_entry ? first_padding(c->target, routine) : 0));
    int64_t base = offset_at_call(c->target) + (grows_down(c->target) ? -depth : depth);
    EACH (item, routine->function->slots) {
        DebugVariable *variable = (*item)->variable;
        if (!variable || variable->residence || is_overaligned(c, routine, *item))
            continue;
        variable->residence = DEBUG_IN_FRAME;
        variable->frame_offset = base + routine->frame.slot_offsets[(*item)->index];
    }
}

static void place_static(Emitter *e, StaticVariable place) {
    DebugVariable *variable = place.variable;
    if (!variable || variable->residence)
        return;
    uint64_t address;
    bool is_known = known_address(e->compiler, place.symbol, &address);
    variable->residence = DEBUG_IN_DATA;
    variable->address = is_known ? (DebugAddress){DEBUG_ABSOLUTE, address + place.offset}
                                 : (DebugAddress){label_of(e, place.symbol), place.offset};
    PUSH(e->arena, e->code->debug.statics, variable);
}

static DebugRoutine describe_routine(Emitter *e, const Unwinder *unwinder, const Routine *routine,
                                     size_t first_station) {
    const Compiler *c = e->compiler;
    const SsaSymbol *symbol = routine->function->symbol;
    int label = label_of(e, symbol);
    DebugRoutine description = {{label},
                                code_label(e->code, label)->size,
                                .function = routine->function->declaration,
                                .has_own_calls = !c->abi || !c->abi->is_exposed[symbol->index]};
    if (description.function)
        place_scopes(e, routine, e->stations.items + first_station, &description);
    if (c->abi) {
        find_frames(e, unwinder, routine, first_station, &description);
        place_locals(c, routine);
    }
    return description;
}

// With virtual registers there is no ABI, and no frame that a debugger could follow.
void describe_code(Emitter *e) {
    const Compiler *c = e->compiler;
    DebugData *debug = &e->code->debug;
    Unwinder unwinder = c->abi ? unwinder_for(e) : (Unwinder){0};
    debug->units = c->module->debug_units;
    debug->address_bits = c->module->address_bits;
    debug->is_swapped = swaps_bytes(c);
    EACH (place, c->data->places)
        place_static(e, (StaticVariable){(*place)->symbol->variable, (*place)->symbol});
    EACH (slot, c->static_slots)
        place_static(e, *slot);
    size_t first_station = 0;
    EACH (routine, c->routines) {
        DebugRoutine description = describe_routine(e, &unwinder, *routine, first_station);
        if (description.size)
            PUSH(e->arena, debug->routines, description);
        first_station += (*routine)->code.count;
    }
}
