// Which variables are in scope, and where they are.
#include "debug/names.h"

enum { MAX_PIECED_BYTES = 1 << 16 };

// ---- Scopes

static bool covers(const DebugScope *scope, uint64_t offset) {
    EACH (range, scope->ranges)
        if (offset >= range->start && offset < range->end)
            return true;
    return false;
}

static void add_variables(Arena *arena, const DebugScope *scope, uint64_t offset,
                          DebugVariables *all) {
    EACH (inner, scope->scopes)
        if (covers(*inner, offset))
            add_variables(arena, *inner, offset, all);
    for (int parameters = 0; parameters <= 1; parameters++)
        EACH (variable, scope->variables)
            if ((*variable)->is_parameter == parameters && *(*variable)->name)
                PUSH(arena, *all, *variable);
}

DebugVariables frame_variables(Arena *arena, const Frame *frame) {
    DebugVariables all = {0};
    if (function_of(frame))
        add_variables(arena, &function_of(frame)->scope,
                      frame->site.address - frame->routine->start.offset, &all);
    return all;
}

DebugVariables frame_globals(const Debugger *d, Arena *arena, const Frame *frame) {
    DebugVariables all = {0};
    EACH (unit, d->atlas.debug.units)
        if (!function_of(frame) || function_of(frame)->unit == *unit)
            EACH (variable, (*unit)->variables)
                if (*(*variable)->name)
                    PUSH(arena, all, *variable);
    return all;
}

// ---- Places

// False if something that it needs is lost.
static bool work_out(Evaluation *e, const DebugTerm *term, uint64_t *value) {
    int bits = MAX(e->d->atlas.debug.address_bits, 1);
    uint64_t a = 0, b = 0;
    if ((term->operands[0] && !work_out(e, term->operands[0], &a)) ||
        (term->operands[1] && !work_out(e, term->operands[1], &b)))
        return false;
    switch (term->kind) {
    case DEBUG_NUMBER: *value = (uint64_t)term->number; return true;
    case DEBUG_FRAME: *value = e->frame->address; return e->frame->has_address;
    case DEBUG_REGISTER:
        return read_in_frame(e, numbered_register(e->d->machine, term->number), value);
    case DEBUG_CONTENTS: {
        DebugType type = {DEBUG_UNSIGNED, "", (uint64_t)term->number};
        Space space = space_for(e->d, function_of(e->frame) ? function_of(e->frame)->unit : NULL);
        *value = value_load(e, value_at(space, &type, a << space.shift));
        return true;
    }
    default:
        *value = ir_apply(term->op, ir_ops[term->op].is_test ? 1 : bits, bits, a & bit_mask(bits),
                          b & bit_mask(bits));
        return true;
    }
}

static bool read_piece(Evaluation *e, Space space, const DebugPiece *piece, uint8_t *bytes,
                       uint64_t size) {
    uint64_t number = 0;
    if (!piece->term || !work_out(e, piece->term, &number))
        return false;
    for (uint64_t i = 0; i < size; i++)
        bytes[i] =
            (uint8_t)(piece->is_address ? value_load(e, value_at(space, &raw_cell_type, number + i))
                      : i < 8           ? number >> 8 * i
                                        : 0);
    return true;
}

static Value from_pieces(Evaluation *e, Value value, const DebugPlace *place) {
    uint64_t size = MIN(type_size(value.type), MAX_PIECED_BYTES), done = 0;
    uint8_t *bytes = arena_alloc(e->arena, size);
    EACH (piece, place->pieces) {
        uint64_t count = piece->size ? MIN(piece->size, size - done) : size - done;
        if (!read_piece(e, value.space, piece, bytes + done, count))
            return value;
        done += count;
    }
    if (done < size)
        return value;
    value = (Value){value.type, value.space, .number = size, .bytes = bytes};
    const DebugTerm *first = place->pieces.items->term;
    if (place->pieces.count == 1 && first->kind == DEBUG_REGISTER && !e->frame->is_lost &&
        !is_aggregate(value_kind(value))) {
        value.home = HOME_REGISTER;
        value.register_name = numbered_register(e->d->machine, first->number)->var.name;
    }
    return value;
}

static Value from_places(Evaluation *e, Value lost, const DebugVariable *variable) {
    if (e->footprint && variable->places.count > 1)
        e->footprint->is_restless = true;
    EACH (place, variable->places) {
        const DebugPiece *first = place->pieces.items;
        uint64_t address;
        if (e->frame->site.address < place->range.start ||
            e->frame->site.address >= place->range.end || !first)
            continue;
        if (place->pieces.count > 1 || !first->is_address)
            return from_pieces(e, lost, place);
        if (first->term && work_out(e, first->term, &address))
            return value_at(lost.space, lost.type, address << lost.space.shift);
    }
    return lost;
}

Value value_in_unit(Evaluation *e, const DebugVariable *variable, const DebugUnit *unit) {
    Space space = space_for(e->d, unit);
    Value lost = {variable->type, space, HOME_LOST};
    bool is_in_frame = variable->residence == DEBUG_IN_FRAME;
    if (e->footprint && variable->residence != DEBUG_IN_DATA)
        e->footprint->has_locals = true;
    if (variable->residence == DEBUG_IN_PLACES)
        return from_places(e, lost, variable);
    if (!variable->residence || (is_in_frame && !e->frame->has_address))
        return lost;
    uint64_t cell = is_in_frame ? e->frame->address + (uint64_t)variable->frame_offset
                                : variable->address.offset;
    uint64_t address = (cell & bit_mask(space.memory->address_bits)) << space.shift;
    if (variable->is_indirect)
        address = value_load(e, value_at(space, type_pointer_to(e, space, NULL), address));
    return value_at(space, variable->type, address);
}

Value value_of_variable(Evaluation *e, const DebugVariable *variable) {
    const Global *global = map_get(&e->d->atlas.globals, text_of(variable->name));
    const DebugFunction *function = function_of(e->frame);
    return value_in_unit(e, variable, function ? function->unit : global ? global->unit : NULL);
}
