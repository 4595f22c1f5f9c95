// Makes, reads and assigns places: registers, cells, and parts and rows of them.
#include "isa/load/lower.h"

// A subscript is unsigned, and at least as wide as the addresses that it selects among.
static const IrExpr *subscript_expr(Lowering *l, Value subscript, int address_bits) {
    if (subscript.kind == VALUE_NUMBER && subscript.number < 0)
        subscript = lowering_error(l, subscript.span, "a subscript cannot be negative");
    const IrExpr *e = resize_value(l, subscript, MAX(subscript.bits, address_bits));
    return e ? keep_expr(l, e) : NULL;
}

Value subscript_space(Lowering *l, Space *space, Value address, IntegerType type, Span span) {
    const IrExpr *e = subscript_expr(l, address, space->memory->address_bits);
    if (!e)
        return (Value){VALUE_ERROR};
    return (Value){VALUE_ACCESS, type.bits, type.sign == 's',
                   .span = span, .expr = e, .space = space};
}

Value subscript_array(Lowering *l, const IrArray *array, Value subscript, Span span) {
    if (subscript.kind == VALUE_NUMBER && subscript.number >= array->count)
        return lowering_error(l, subscript.span, "`%s` has only the elements 0..%d", array->name,
                              (int)array->count - 1);
    const IrExpr *e = subscript_expr(l, subscript, bits_needed(array->count - 1));
    if (!e)
        return (Value){VALUE_ERROR};
    guard_subscript(l, array, e, span);
    if (array->kind == IR_TABLE)
        return expr_value(ir_load(l->arena, array, array->bits, e), false, span);
    if (e->op == IR_CONST && e->value < array->count)
        return (Value){VALUE_VARIABLE, array->bits, .span = span,
                       .var = array->variables[e->value]};
    for (size_t i = 0; !reads_only_parameters(e) && i < array->count; i++)
        l->loader->registers.items[array->variables[i]->index]->is_indexed = true;
    return (Value){VALUE_ELEMENT, array->bits, .span = span, .expr = e, .array = array};
}

static bool is_pc(const Lowering *l, const IrVar *var) {
    const Register *pc = l->loader->machine->pc;
    return pc && var == &pc->var;
}

static const IrVar *cached_copy(const Lowering *l, Value access) {
    if (!access.cache || !access.cache->var)
        return NULL;
    const Branch *branch = l->branch;
    while (branch && branch != access.cache->branch)
        branch = branch->outer;
    return branch == access.cache->branch ? access.cache->var : NULL;
}

static const IrExpr *read_access(Lowering *l, Value access) {
    const IrVar *copy = cached_copy(l, access);
    if (copy)
        return ir_var(l->arena, copy);
    const IrExpr *e = read_space(l, access.space, access.expr, access.bits, access.span);
    if (!e || !access.cache)
        return e;
    copy = ir_add_local(l->arena, l->function, "operand", e->bits);
    emit_assignment(l, copy, e);
    *access.cache = (ReadCache){copy, l->branch};
    return ir_var(l->arena, copy);
}

static const IrExpr *read_concat(Lowering *l, Value row) {
    const IrExpr *joined = ir_const(l->arena, row.bits, 0);
    int low = row.bits;
    for (size_t i = 0; i < row.part_count; i++) {
        const IrExpr *part = read_value(l, row.parts[i]).expr;
        if (!part)
            return NULL;
        low -= part->bits;
        part = ir_binary(l->arena, IR_SHL, ir_resize(l->arena, part, row.bits, false),
                         ir_const(l->arena, 8, (uint64_t)low));
        joined = ir_binary(l->arena, IR_OR, joined, part);
    }
    return joined;
}

static const IrExpr *is_chosen(Lowering *l, const IrExpr *selector, size_t code) {
    return ir_binary(l->arena, IR_EQ, selector, ir_const(l->arena, selector->bits, code));
}

static const IrExpr *read_choice(Lowering *l, Value choice) {
    const IrExpr *rest = NULL;
    for (size_t i = choice.part_count; i--;) {
        if (choice.parts[i].kind == VALUE_NONE)
            continue;
        const IrExpr *part = read_place(l, choice.parts[i]);
        rest = rest ? ir_select(l->arena, is_chosen(l, choice.expr, i), part, rest) : part;
    }
    return rest;
}

const IrExpr *read_place(Lowering *l, Value place) {
    const IrExpr *whole;
    switch (place.kind) {
    case VALUE_VARIABLE:
        if (is_pc(l, place.var) && l->has_addresses && !l->has_assigned_pc)
            return ir_var(l->arena, l->function->parameters.items[PARAMETER_NEXT]);
        return ir_var(l->arena, place.var);
    case VALUE_ELEMENT: return ir_load(l->arena, place.array, place.bits, place.expr);
    case VALUE_ACCESS: return read_access(l, place);
    case VALUE_SLICE:
        whole = read_place(l, place.parts[0]);
        if (!whole)
            return NULL;
        return ir_resize(l->arena, ir_binary(l->arena, IR_LSHR, whole, place.expr), place.bits,
                         false);
    case VALUE_CONCAT: return read_concat(l, place);
    default: return read_choice(l, place);
    }
}

static void write_place(Lowering *l, Value place, const IrExpr *e);

static void write_element(Lowering *l, Value element, const IrExpr *e) {
    const IrArray *file = element.array;
    // A subscript from the instruction folds, and a store to a hard-wired register then vanishes.
    const IrExpr *is_writable = ir_const(l->arena, 1, 1);
    for (size_t i = 0; !reads_only_parameters(element.expr) && i < file->count; i++)
        if (file->variables[i]->is_fixed)
            is_writable = ir_binary(l->arena, IR_AND, is_writable,
                                    ir_unary(l->arena, IR_NOT, is_chosen(l, element.expr, i)));
    emit_if(l, is_writable,
            (IrStmt){IR_STORE, .span = element.span, .value = e, .array = file,
                     .subscript = element.expr});
}

static void write_access(Lowering *l, Value access, const IrExpr *e) {
    const IrVar *copy = cached_copy(l, access);
    if (copy) {
        emit_assignment(l, copy, e);
        e = ir_var(l->arena, copy);
    }
    write_space(l, access.space, access.expr, e, access.span);
}

static void write_slice(Lowering *l, Value slice, const IrExpr *e) {
    Arena *arena = l->arena;
    const IrExpr *old = read_place(l, slice.parts[0]);
    if (!old)
        return;
    const IrExpr *mask =
        ir_binary(arena, IR_SHL, ir_const(arena, old->bits, bit_mask(slice.bits)), slice.expr);
    const IrExpr *kept = ir_binary(arena, IR_AND, old, ir_unary(arena, IR_NOT, mask));
    const IrExpr *placed =
        ir_binary(arena, IR_SHL, ir_resize(arena, e, old->bits, false), slice.expr);
    write_place(l, slice.parts[0], ir_binary(arena, IR_OR, kept, placed));
}

static void write_parts(Lowering *l, Value whole, const IrExpr *e) {
    e = keep_expr(l, e);
    int low = whole.bits;
    for (size_t i = 0; i < whole.part_count; i++) {
        Value part = whole.parts[i];
        if (whole.kind == VALUE_CONCAT) {
            low -= part.bits;
            write_place(l, part, ir_slice(l->arena, e, low, part.bits));
        } else if (part.kind != VALUE_NONE) {
            Arm arm;
            arm_open(l, &arm);
            write_place(l, part, e);
            emit_statement(l, (IrStmt){IR_IF, .body = arm_close(l, &arm),
                                       .value = is_chosen(l, whole.expr, i)});
        }
    }
}

static void write_place(Lowering *l, Value place, const IrExpr *e) {
    switch (place.kind) {
    case VALUE_VARIABLE:
        l->has_assigned_pc |= is_pc(l, place.var);
        if (place.var->storage == IR_GLOBAL &&
            l->loader->registers.items[place.var->index]->is_alarm)
            set_alarm(l, place.var, e);
        else
            emit_statement(l,
                           (IrStmt){IR_ASSIGN, .span = place.span, .var = place.var, .value = e});
        break;
    case VALUE_ELEMENT: write_element(l, place, e); break;
    case VALUE_ACCESS: write_access(l, place, e); break;
    case VALUE_SLICE: write_slice(l, place, e); break;
    default: write_parts(l, place, e); break;
    }
}

void assign_value(Lowering *l, Value place, Value value) {
    Span target = place.span;
    place = meaning_of(place);
    if (place.kind == VALUE_ERROR)
        return;
    if (!is_place(place)) {
        lowering_error(l, target, "this cannot be assigned: it is not a register or a memory cell");
        if (place.span.offset != target.offset)
            diag_note(l->loader->diags, place.span, "here it stands for this");
        return;
    }
    const IrExpr *e = fit_value(l, value, place.bits);
    if (e)
        write_place(l, place, e);
}
