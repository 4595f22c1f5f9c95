// Finds which values matter. A region writes a variable back to its home only if it is public, or a
// later pass may read it.
#include "jv/hardware/graph.h"

typedef struct {
    Graph *g;
    bool has_changed;
} Marker;

static void mark_op(Marker *m, Op *op) {
    m->has_changed |= !op->is_live;
    op->is_live = true;
}

static void mark(Marker *m, const IrExpr *e) {
    if (e && e->op == IR_VAR)
        mark_op(m, op_of(e));
    for (int i = 0; e && i < ir_ops[e->op].operand_count; i++)
        mark(m, e->operands[i]);
}

static void mark_home(Marker *m, Region *region, size_t index) {
    m->has_changed |= !region->is_live[index];
    region->is_live[index] = true;
}

// The new value that must be in a home after an exit; or NULL.
static const IrExpr *handed_on(const Exit *exit, const Home *home) {
    const IrExpr *value = path_change(&exit->path, home);
    bool is_same = value && value->op == IR_VAR && op_of(value)->kind == OP_ENTRY &&
                   op_of(value)->home == home;
    return exit->target->is_live[home->index] && !is_same ? value : NULL;
}

static void mark_needs(Marker *m, Op *op) {
    if (op->kind == OP_ENTRY)
        mark_home(m, op->region, op->home->index);
    if (op->kind == OP_LOAD || op->kind >= OP_COMMIT)
        mark(m, op->guard->value);
    mark(m, op->value);
    mark(m, op->address);
    mark(m, op->next);
    EACH (edge, op->edges)
        mark_op(m, edge->from);
    EACH (part, op->parts)
        if (op->kind != OP_TASK)
            mark_op(m, *part);
}

static void mark_region(Marker *m, Region *region) {
    EACH (exit, region->exits) {
        mark(m, exit->path.guard->value);
        EACH (home, m->g->homes) {
            if (!exit->target->is_live[(*home)->index])
                continue;
            const IrExpr *value = handed_on(exit, *home);
            if (value)
                mark(m, value);
            else
                mark_home(m, region, (*home)->index);
        }
    }
    for (size_t i = region->ops.count; i--;) {
        Op *op = region->ops.items[i];
        if (op->is_live || op->kind >= OP_COMMIT) {
            op->is_live = true;
            mark_needs(m, op);
        }
    }
}

static void add_commit(Graph *g, Region *region, Home *home) {
    Op commit = {{.owner = home->variable->owner}, OP_COMMIT, region, .home = home};
    const IrExpr *otherwise = NULL;
    for (size_t i = region->exits.count; i--;) {
        const Exit *exit = &region->exits.items[i];
        const IrExpr *value = handed_on(exit, home);
        const Guard *guard = exit->path.guard;
        if (!value)
            continue;
        if (!otherwise) {
            otherwise = value;
            commit.value = graph_early(value);
            commit.guard = guard;
            commit.result.var.span = value->op == IR_VAR ? value->var->span : (Span){0};
            continue;
        }
        if (value != otherwise)
            commit.value = ir_select(g->arena, guard->value, graph_early(value), commit.value);
        commit.guard = guard_of_either(g, region, commit.guard, guard);
    }
    if (!otherwise)
        return;
    home->is_fast |= region_is_fast(region);
    graph_add(g, commit);
}

static void finish_region(Graph *g, Region *region) {
    Marker m = {g};
    size_t kept = 0;
    EACH (home, g->homes)
        add_commit(g, region, *home);
    EACH (exit, region->exits)
        exit->op = op_of(graph_add(g, (Op){{.owner = (Instance *)region->core->instance},
                                           OP_EXIT,
                                           region,
                                           .guard = exit->path.guard}));
    mark_region(&m, region);
    EACH (op, region->ops)
        if ((*op)->is_live)
            region->ops.items[kept++] = *op;
    region->ops.count = kept;
}

void graph_keep_live(Graph *g) {
    EACH (core, g->cores) {
        EACH (region, (*core)->regions) {
            (*region)->is_live = NEW_ARRAY(g->arena, bool, g->homes.count + 1);
            EACH (home, g->homes)
                (*region)->is_live[(*home)->index] = (*home)->variable->access == ACCESS_READ_WRITE;
        }
        for (Marker m = {g, true}; m.has_changed;) {
            m.has_changed = false;
            for (size_t i = (*core)->regions.count; i--;)
                mark_region(&m, (*core)->regions.items[i]);
        }
        EACH (region, (*core)->regions)
            finish_region(g, *region);
    }
}
