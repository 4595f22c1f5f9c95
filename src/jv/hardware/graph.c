// The parts of a graph: operations, homes and guards.
#include "jv/hardware/graph.h"

static int nesting_of(const IrExpr *e) {
    int most = e->op == IR_VAR ? op_of(e)->nesting % MOST_NESTING : 0;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++) {
        int nesting = nesting_of(e->operands[i]);
        most = MAX(most, nesting);
    }
    return most;
}

const IrExpr *graph_add(Graph *g, Op op) {
    Op *added = arena_copy(g->arena, &op, sizeof op);
    bool is_computed = op.kind == OP_WIRE || op.kind == OP_STEP;
    added->result.var.bits = is_computed ? op.value->bits : MAX(op.result.var.bits, 1);
    added->result.range = is_computed ? jv_range_of(op.value) : range_full(added->result.var.bits);
    added->nesting = op.kind == OP_WIRE ? nesting_of(op.value) + 1 : 0;
    PUSH(g->arena, op.region->ops, added);
    return ir_var(g->arena, &added->result.var);
}

const IrExpr *graph_early(const IrExpr *value) {
    return value->op == IR_VAR && op_of(value)->kind == OP_STEP ? op_of(value)->value : value;
}

Storage *graph_storage(Graph *g, const JvVariable *v) {
    Storage *storage = map_get_pointer(&g->storage, v);
    if (storage)
        return storage;
    storage = NEW(g->arena, Storage);
    map_put_pointer(g->arena, &g->storage, v, storage);
    if (v->array.count)
        PUSH(g->arena, g->arrays, (JvVariable *)v);
    return storage;
}

Home *graph_home(Graph *g, const JvVariable *v, uint64_t element) {
    Storage *storage = graph_storage(g, v);
    if (!storage->homes)
        storage->homes = NEW_ARRAY(g->arena, Home *, MAX(v->array.count, 1));
    if (!storage->homes[element]) {
        const char *gap = strstr(v->name, "[]");
        const char *name = gap ? arena_printf(g->arena, "%.*s[%d]%s", (int)(gap - v->name), v->name,
                                              (int)element, gap + 2)
                               : v->name;
        PUSH(g->arena, g->homes, CLONE(g->arena, Home, v, name, element, g->homes.count));
        storage->homes[element] = LAST(g->homes);
    }
    return storage->homes[element];
}

// ---- Guards

static const Guard *ancestor_at(const Guard *guard, int depth) {
    while (guard->depth > depth)
        guard = guard->parent;
    return guard;
}

bool guard_implies(const Guard *a, const Guard *b) {
    return ancestor_at(a, b->depth) == b;
}

bool guards_find_fork(const Guard **a, const Guard **b) {
    *a = ancestor_at(*a, (*b)->depth);
    *b = ancestor_at(*b, (*a)->depth);
    while ((*a)->parent != (*b)->parent) {
        *a = (*a)->parent;
        *b = (*b)->parent;
    }
    return *a != *b;
}

bool guards_exclude(const Guard *a, const Guard *b) {
    return guards_find_fork(&a, &b) && a->test && b->test && a->test->var == b->test->var &&
           a->outcome != b->outcome;
}

const Guard *graph_add_guard(Graph *g, Region *region, const char *name, Guard guard) {
    guard.depth = guard.parent->depth + 1;
    guard.value = graph_add(g, (Op){{.name = name, .owner = (Instance *)region->core->instance},
                                    OP_WIRE,
                                    region,
                                    .value = guard.value,
                                    .is_guard = true});
    return arena_copy(g->arena, &guard, sizeof guard);
}

const Guard *guard_of_either(Graph *g, Region *region, const Guard *a, const Guard *b) {
    const Guard *x = a, *y = b;
    if (!guards_find_fork(&x, &y))
        return x;
    if (x == a && y == b && guards_exclude(a, b))
        return a->parent;
    return graph_add_guard(
        g, region, "either",
        (Guard){x->parent, .value = ir_binary(g->arena, IR_OR, a->value, b->value)});
}
