// Lowers accesses to memories and views, with their device handlers expanded as
// tests on the address. A constant address leaves only the handler that applies.
#include <inttypes.h>

#include "isa/load/lower.h"

typedef struct {
    Space *space;
    const IrExpr *address;
    uint64_t highest; // that the address can still be
    int bits;
    const IrExpr *value; // NULL for a read
    Span span;
} Access;

static const IrExpr *lower_access(Lowering *l, Access access);

static IrStmt bad_address(Lowering *l, const char *message, const IrExpr *address, Span span) {
    return (IrStmt){IR_FAULT, .span = span, .value = address,
                    .fault = CLONE(l->arena, IrFault, "bad_address", message)};
}

void guard_subscript(Lowering *l, const IrArray *array, const IrExpr *subscript, Span span) {
    uint64_t last = array->count - 1;
    if (ir_upper_bound(subscript) <= last)
        return;
    const char *message = arena_printf(
        l->arena, "the access is past 0x%" PRIX64 ", the end of `%s`", last, array->name);
    IrBody fault = {0};
    ir_append(l->arena, &fault, bad_address(l, message, subscript, span));
    const IrExpr *is_outside =
        ir_binary(l->arena, IR_ULT, ir_const(l->arena, subscript->bits, last), subscript);
    emit_statement(
        l, (IrStmt){IR_IF, .is_rare = true, .span = span, .value = is_outside, .body = fault});
}

// What happens when no handler takes the access.
static const IrExpr *lower_unhandled(Lowering *l, Access access) {
    const Space *space = access.space;
    const IrArray *cells = &space->memory->cells;
    if (space->host)
        return ir_const(l->arena, access.bits, 0);
    if (space->behind) {
        access.space = space->behind;
        return lower_access(l, access);
    }
    if (space->is_view) {
        const char *message =
            arena_printf(l->arena, "nothing in `%s` is at that address", cells->name);
        emit_statement(l, bad_address(l, message, access.address, access.span));
        return ir_const(l->arena, access.bits, 0);
    }
    if (access.highest >= cells->count)
        guard_subscript(l, cells, access.address, access.span);
    if (!access.value)
        return ir_load(l->arena, cells, access.bits, access.address);
    emit_statement(l, (IrStmt){IR_STORE, .span = access.span, .value = access.value, .array = cells,
                               .subscript = access.address});
    return access.value;
}

// The address as a handler sees it.
static const IrExpr *local_address(Lowering *l, Access access) {
    const Space *space = access.space;
    if (!space->host)
        return access.address;
    int bits = access.address->bits;
    const IrExpr *offset =
        ir_binary(l->arena, IR_SUB, access.address, ir_const(l->arena, bits, space->base));
    return space->stride == 1
               ? offset
               : ir_binary(l->arena, IR_UDIV, offset, ir_const(l->arena, bits, space->stride));
}

static const IrExpr *lower_window(Lowering *l, const Handler *window, Access access) {
    Space *host = access.space;
    access.space = window->device;
    access.space->is_reached = true;
    access.highest = MIN(access.highest, window->last);
    host->is_expanding = true;
    const IrExpr *e = lower_access(l, access);
    host->is_expanding = false;
    return e;
}

static const IrExpr *lower_handler(Lowering *l, const Handler *handler, Access access) {
    if (handler->device)
        return lower_window(l, handler, access);
    const Scope *scope = CLONE(l->loader->scratch, Scope, NULL, text_of("address"),
                               expr_value(local_address(l, access), false, access.span));
    Value value = expr_value(access.value, false, access.span);
    if (!handler->reads)
        scope = CLONE(l->loader->scratch, Scope, scope, text_of("value"), value);
    access.space->is_expanding = true;
    Value result = expand_body(l, handler->body, scope);
    result.span = handler->body->span;
    const IrExpr *e = access.value;
    if (!access.value)
        e = resize_value(l, read_value(l, result), access.bits);
    else if (handler->reads && is_place(result))
        assign_value(l, result,
                     expr_value(resize_value(l, value, result.bits), false, access.span));
    else if (handler->reads)
        assign_value(l, result, value);
    access.space->is_expanding = false;
    return e;
}

static const IrExpr *is_covered(Arena *arena, const Handler *handler, Access access) {
    const IrExpr *address = access.address;
    if (handler->first > access.highest)
        return ir_const(arena, 1, 0);
    const IrExpr *first = ir_const(arena, address->bits, handler->first);
    if (handler->first == handler->last)
        return ir_binary(arena, IR_EQ, address, first);
    if (handler->last >= access.highest)
        return ir_binary(arena, IR_ULE, first, address);
    return ir_binary(arena, IR_ULE, ir_binary(arena, IR_SUB, address, first),
                     ir_const(arena, address->bits, handler->last - handler->first));
}

static void keep_result(Lowering *l, const IrVar *result, const IrExpr *e) {
    if (result && e)
        emit_assignment(l, result, e);
}

static const IrExpr *lower_each_cell(Lowering *l, Access whole);

// Tries the handlers from the one numbered `index` on.
static const IrExpr *lower_handlers(Lowering *l, Access access, size_t index) {
    const Handler *handler = NULL;
    const IrExpr *test = NULL;
    for (; !test || ir_is_const(test, 0); index++) {
        const Space *space = access.space;
        if (index == space->window_count && space->has_mappings &&
            access.bits > space->memory->cells.bits)
            return lower_each_cell(l, access);
        if (index == space->handlers.count)
            return lower_unhandled(l, access);
        handler = &access.space->handlers.items[index];
        if (access.value ? handler->writes : handler->reads)
            test = is_covered(l->arena, handler, access);
    }
    if (ir_is_const(test, 1))
        return lower_handler(l, handler, access);
    if (!take_step(l, handler->body->span))
        return NULL;

    const IrVar *result = access.value ? NULL : add_temporary(l, access.bits);
    bool is_mapping = handler->reads && handler->writes && !handler->device;
    IrStmt choice = {IR_IF, .is_rare = !is_mapping, .value = test};
    Arm arm;
    arm_open(l, &arm);
    keep_result(l, result, lower_handler(l, handler, access));
    choice.body = arm_close(l, &arm);
    if (handler->last >= access.highest)
        access.highest = handler->first - 1;
    arm_open(l, &arm);
    l->depth++;
    keep_result(l, result, lower_handlers(l, access, index));
    l->depth--;
    choice.otherwise = arm_close(l, &arm);
    emit_statement(l, choice);
    return result ? ir_var(l->arena, result) : access.value;
}

// Neighbouring cells may be mapped to different places.
static const IrExpr *lower_each_cell(Lowering *l, Access whole) {
    Arena *arena = l->arena;
    const IrArray *cells = &whole.space->memory->cells;
    int count = whole.bits / cells->bits;
    const IrExpr *joined = ir_const(arena, whole.bits, 0);
    for (int i = 0; i < count; i++) {
        int low = part_at(cells->order, i, count) * cells->bits;
        const IrExpr *offset = ir_const(arena, whole.address->bits, (uint64_t)i);
        const IrExpr *address = keep_expr(l, ir_binary(arena, IR_ADD, whole.address, offset));
        const IrExpr *value = whole.value ? ir_slice(arena, whole.value, low, cells->bits) : NULL;
        const IrExpr *cell = lower_access(l, (Access){whole.space, address, ir_upper_bound(address),
                                                      cells->bits, value, whole.span});
        if (!cell)
            return NULL;
        if (!whole.value)
            cell = keep_expr(l, cell);
        cell = ir_binary(arena, IR_SHL, ir_resize(arena, cell, whole.bits, false),
                         ir_const(arena, 8, (uint64_t)low));
        joined = ir_binary(arena, IR_OR, joined, cell);
    }
    return joined;
}

static const IrExpr *lower_access(Lowering *l, Access access) {
    const Space *space = access.space;
    // A handler that names its own memory means the cells behind it.
    if (!space->handlers.count || space->is_expanding)
        return lower_unhandled(l, access);
    if (access.value)
        access.value = keep_expr(l, access.value);
    return lower_handlers(l, access, 0);
}

const IrExpr *read_space(Lowering *l, Space *space, const IrExpr *address, int bits, Span span) {
    return lower_access(l, (Access){space, address, ir_upper_bound(address), bits, NULL, span});
}

void write_space(Lowering *l, Space *space, const IrExpr *address, const IrExpr *value, Span span) {
    lower_access(l, (Access){space, address, ir_upper_bound(address), value->bits, value, span});
}
