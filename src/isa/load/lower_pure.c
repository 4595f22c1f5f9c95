// Lowers expressions that must stand alone: constants, conditions and aliases.
#include "isa/load/lower.h"

// Shared operands count each time, since that is what evaluating them costs.
enum { MAX_INLINE_NODES = 64, MAX_PURE_NODES = 4096 };

// Whether `e` has at most `*budget` nodes, and reads only variables of that storage.
static bool reads_only(const IrExpr *e, IrStorage storage, int *budget) {
    if (--*budget < 0 || (e->op == IR_VAR && e->var->storage != storage) ||
        (e->op == IR_LOAD && e->array->kind != IR_TABLE))
        return false;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        if (!reads_only(e->operands[i], storage, budget))
            return false;
    return true;
}

bool reads_only_parameters(const IrExpr *e) {
    return reads_only(e, IR_PARAMETER, &(int){MAX_INLINE_NODES});
}

const IrExpr *keep_pure(Lowering *l, const IrExpr *e) {
    int budget = MAX_PURE_NODES;
    reads_only(e, IR_PARAMETER, &budget);
    if (budget >= 0)
        return e;
    lowering_error(l, l->function->span, "with its functions expanded, this passes %d operations",
                   MAX_PURE_NODES);
    return ir_const(l->arena, e->bits, 0);
}

Value lower_pure(Lowering *l, const Node *node) {
    Arm arm;
    arm_open(l, &arm);
    l->is_pure = true;
    Value value = lower_read(l, node);
    l->is_pure = false;
    bool has_effects = arm_close(l, &arm).count > 0;
    if (value.kind == VALUE_ERROR)
        return value;
    if (has_effects ||
        (value.kind == VALUE_EXPR && !reads_only(value.expr, IR_PARAMETER, &(int){MAX_PURE_NODES})))
        return lowering_error(l, node->span,
                              "this must be a plain expression of operands and constants");
    return value;
}

bool evaluate_constant(Loader *loader, const Node *node, Wide *number) {
    if (node->kind == NODE_NUMBER) {
        *number = node->token->value;
        return true;
    }
    Lowering l;
    lowering_open(&l, loader, "constant", node->span);
    l.is_pure = true;
    return lower_constant(&l, node, number);
}

static bool is_made_of_registers(Value value) {
    if (value.kind != VALUE_SLICE && value.kind != VALUE_CONCAT)
        return value.kind == VALUE_VARIABLE;
    for (size_t i = 0; i < value.part_count; i++)
        if (!is_made_of_registers(value.parts[i]))
            return false;
    return value.kind == VALUE_CONCAT || value.expr->op == IR_CONST;
}

const IrExpr *lower_alias(Loader *loader, const Node *node, const IrVar **whole) {
    Lowering l;
    lowering_open(&l, loader, "alias", node->span);
    l.is_pure = true;
    Value value = lower_expr(&l, node);
    if (value.kind == VALUE_ERROR)
        return NULL;
    if (value.kind == VALUE_ACCESS && !value.space->is_view) {
        const Memory *memory = value.space->memory;
        if (!l.body->count && ir_upper_bound(value.expr) < memory->cells.count)
            return ir_load(l.arena, &memory->cells, value.bits, value.expr);
    }
    if (!is_made_of_registers(value)) {
        lowering_error(&l, node->span,
                       "an alias names a register, some of its bits, a `concat` of those, or cells "
                       "of a memory; for "
                       "anything else use `func` or `const`");
        return NULL;
    }
    if (value.kind == VALUE_VARIABLE)
        *whole = value.var;
    return read_place(&l, value);
}
