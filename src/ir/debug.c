#include "ir/debug.h"

void debug_move(DebugData *data, DebugMover *move, const void *context) {
    EACH (routine, data->routines)
        if (routine->start.base >= 0)
            routine->start = move(context, routine->start);
    EACH (item, data->statics) {
        DebugVariable *variable = *item;
        if (variable->address.base >= 0)
            variable->address = move(context, variable->address);
        if (variable->address.base == DEBUG_DROPPED)
            variable->residence = DEBUG_OPTIMISED_OUT;
    }
}

void debug_join(Arena *arena, DebugData *whole, const DebugData *part) {
    whole->address_bits = MAX(whole->address_bits, part->address_bits);
    whole->is_swapped |= part->is_swapped;
    EACH (unit, part->units)
        PUSH(arena, whole->units, *unit);
    EACH (routine, part->routines)
        if (routine->start.base != DEBUG_DROPPED)
            PUSH(arena, whole->routines, *routine);
    EACH (variable, part->statics)
        if ((*variable)->residence == DEBUG_IN_DATA)
            PUSH(arena, whole->statics, *variable);
}
