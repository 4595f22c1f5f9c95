// What must come before what: within a pass, and from one pass of a pipelined loop to the next.
#include "jv/hardware/graph.h"

enum { MOST_USES = 2048 }; // each is compared with all others

static void add_edge(Graph *g, Op *from, Op *to, int clocks, int passes) {
    PUSH(g->arena, to->edges, (Edge){from, clocks, passes});
}

static void add_operands(Graph *g, Op *op, const IrExpr *e) {
    if (e && e->op == IR_VAR)
        add_edge(g, op_of(e), op, op->kind == OP_STEP || op_of(e)->kind == OP_LOAD, 0);
    for (int i = 0; e && i < ir_ops[e->op].operand_count; i++)
        add_operands(g, op, e->operands[i]);
}

static void add_inputs(Graph *g, Op *op) {
    if (op->kind == OP_STATE) {
        Op *task = op->parts.items[0];
        add_operands(g, task, op->value);
        add_edge(g, task, op, task->clocks + 1, 0);
        return;
    }
    add_operands(g, op, op->value);
    add_operands(g, op, op->address);
    if (op->kind == OP_LOAD || op->kind >= OP_COMMIT)
        add_operands(g, op, op->guard->value);
    EACH (part, op->parts)
        if (op->kind == OP_PRINT)
            add_edge(g, *part, op, 0, 0);
}

// A home has its old value up to the stage that commits the new one, and from the stage after that
// in the pass before.
static void order_commit(Graph *g, Op *commit) {
    const IrExpr *entry = map_get_pointer(&commit->region->entries, commit->home);
    if (!entry || !op_of(entry)->is_live)
        return;
    op_of(entry)->commit = commit;
    add_edge(g, commit, op_of(entry), 1, 1);
}

// ---- Streams, prints and memories

static bool share_order(const Op *a, const Op *b) {
    return a->memory         ? a->memory == b->memory
           : op_is_input(a)  ? op_is_input(b)
           : op_is_output(a) ? op_is_output(b)
                             : a->kind == b->kind;
}

static bool is_only_a_look(const Op *op) {
    return op->kind == OP_LOAD || op->kind == OP_MORE;
}

static int clocks_after(const Op *op) {
    return !is_only_a_look(op) && op->kind != OP_PRINT;
}

static bool may_collide(const Op *a, const Op *b) {
    uint64_t gap;
    int bits;
    return !a->memory || !graph_address_gap(a, b, &gap, &bits) || !gap;
}

static void order_within_pass(Graph *g, const Ops *ordered, size_t index) {
    Op *op = ordered->items[index];
    for (size_t i = index; i--;) {
        Op *earlier = ordered->items[i];
        // Output is not held back for want of input that comes later.
        if (!op->region->is_pipelined && op_is_input(op) && op_is_output(earlier))
            add_edge(g, earlier, op, 1, 0);
        if (!share_order(earlier, op) || (is_only_a_look(earlier) && is_only_a_look(op)) ||
            guards_exclude(earlier->guard, op->guard) || !may_collide(earlier, op))
            continue;
        add_edge(g, earlier, op, clocks_after(earlier), 0);
        if (!op->memory && !is_only_a_look(earlier) && guard_implies(op->guard, earlier->guard))
            break; // that one follows all the rest
    }
}

static void order_across_passes(Graph *g, const Ops *ordered, Op *op) {
    EACH (other, *ordered)
        if (*other != op && op->kind != OP_PRINT && share_order(*other, op) &&
            !(is_only_a_look(*other) && op->kind == OP_LOAD))
            add_edge(g, *other, op, clocks_after(*other),
                     op->memory ? graph_passes_to_collision(*other, op) : 1);
}

bool graph_add_edges(Graph *g, Region *region) {
    Ops ordered = {0};
    int uses = 0;
    EACH (item, region->ops) {
        Op *op = *item;
        if (!op->is_inner)
            add_inputs(g, op);
        if (op->kind == OP_COMMIT)
            order_commit(g, op);
        if (op->kind == OP_PRINT || op->kind >= OP_AWAIT || (op->memory && op->memory->is_written))
            PUSH(g->arena, ordered, op);
        if ((op->kind == OP_PRINT || op->kind >= OP_AWAIT || op->memory) && ++uses > MOST_USES) {
            jv_report(g->diags, "E20", op->result.var.span,
                      "this comes after more than %d uses of streams and memories with no loop "
                      "between them; use a loop that is not unrolled",
                      MOST_USES);
            return false;
        }
    }
    for (size_t i = 0; i < ordered.count; i++) {
        order_within_pass(g, &ordered, i);
        if (region->is_pipelined)
            order_across_passes(g, &ordered, ordered.items[i]);
    }
    return true;
}
