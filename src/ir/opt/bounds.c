// The function becomes a graph of ranges. Besides values, its nodes stand for values on the far
// side of a test, and for whether blocks and edges can run.
#include "ir/opt/bounds.h"

#include "ir/opt/range_graph.h"

enum {
    LONGEST_CHAIN = 6,    // of assumptions about a value, that is searched for one about another
    DEEPEST_CONDITION = 2 // of ANDs and ORs
};

// An assumption holds until the walk leaves the blocks that its edge dominates.
typedef struct {
    int id, earlier_node, end;
} Undo;

struct Bounds {
    const Optimizer *o;
    SsaDominators dominators;
    RangeGraph graph;               // node 0 is none; those of values follow the dominator tree
    int *own_nodes, *present_nodes; // by value
    VEC(Undo) trail;
    int *block_nodes;
    int *first_edges;   // by block, in `edges`
    VEC(int) edges;     // for each successor, a node for the edge, then one for each of its phis
    VEC(int) own_calls; // their nodes
};

enum { ALWAYS = 1 };

static void give_inputs(Bounds *b, int node, int count) {
    RESERVE(b->o->arena, b->graph.inputs, (size_t)count + 1);
    b->graph.nodes.items[node].first_input = (int)b->graph.inputs.count;
    b->graph.inputs.count += (size_t)count;
}

static void add_input(Bounds *b, int node, int input) {
    inputs_of(&b->graph, node)[b->graph.nodes.items[node].input_count++] = input;
}

static int add_node(Bounds *b, NodeKind kind, const SsaValue *value, int input_room) {
    PUSH(b->o->arena, b->graph.nodes,
         (Node){range_empty(), value, .kind = kind, .orders = ANY_ORDER});
    give_inputs(b, (int)b->graph.nodes.count - 1, input_room);
    return (int)b->graph.nodes.count - 1;
}

static int add_fixed(Bounds *b, const SsaValue *value, Range range) {
    int node = add_node(b, NODE_FIXED, value, 0);
    b->graph.nodes.items[node].range = range;
    return node;
}

static Range extended_range(int bits, int significant_bits, bool is_signed) {
    if (bits > IR_MAX_BITS || !significant_bits || significant_bits >= bits)
        return range_full(MIN(bits, IR_MAX_BITS));
    return is_signed ? range_full(significant_bits)
                     : range_between(bits, 0, bit_mask(significant_bits));
}

static Range range_of_port(SsaPort port) {
    return extended_range(port.bits, port.extension == SSA_ANY_BITS ? 0 : port.significant_bits,
                          port.extension == SSA_SIGN_BITS);
}

static Range fixed_range(const Bounds *b, const SsaValue *value) {
    if (value->kind == SSA_CONSTANT && value->bits <= IR_MAX_BITS)
        return range_between(value->bits, value->constant, value->constant);
    if (value->kind == SSA_LOAD)
        return extended_range(value->bits, value->access.bits, value->access.is_signed);
    if (value->kind == SSA_PARAMETER)
        return range_of_port(b->o->function->signature.parameters.items[value->index]);
    if (value->kind == SSA_RESULT)
        return range_of_port(value->operands[0]->signature->results.items[value->index]);
    return range_full(width_of(value));
}

static int node_for(Bounds *b, const SsaValue *value) {
    if (ssa_is_placeless(value) && !b->present_nodes[value->id])
        b->present_nodes[value->id] = add_fixed(b, value, fixed_range(b, value));
    return b->present_nodes[value->id];
}

static int add_assumption(Bounds *b, const SsaValue *value, int subject, Orders orders, int other) {
    int node = add_node(b, NODE_ASSUMPTION, value, 2);
    b->graph.nodes.items[node].orders = (uint8_t)orders;
    add_input(b, node, subject);
    add_input(b, node, other);
    return node;
}

static void assume(Bounds *b, const SsaValue *value, Orders orders, int other, int end) {
    if (ssa_is_placeless(value) || value->use_count < 2)
        return;
    int earlier = b->present_nodes[value->id];
    PUSH(b->o->arena, b->trail, (Undo){value->id, earlier, end});
    b->present_nodes[value->id] = add_assumption(b, value, earlier, orders, other);
}

static void assume_test(Bounds *b, const SsaValue *test, bool holds, int depth, int end) {
    assume(b, test, holds ? IS_EQUAL : orders_of_test(IR_NE), ALWAYS, end);
    if (test->kind != SSA_OPERATION || test->operands[0]->bits > IR_MAX_BITS)
        return;
    SsaValue *const *operands = test->operands;
    if (ir_is_comparison(test->op)) {
        Orders orders = orders_of_test(test->op) ^ (holds ? 0 : ANY_ORDER);
        int left = node_for(b, operands[0]), right = node_for(b, operands[1]);
        assume(b, operands[0], orders, right, end);
        assume(b, operands[1], orders_mirrored(orders), left, end);
    } else if (depth && test->op == (holds ? IR_AND : IR_OR)) {
        assume_test(b, operands[0], holds, depth - 1, end);
        assume_test(b, operands[1], holds, depth - 1, end);
    }
}

static void assume_edge(Bounds *b, const SsaBlock *from, const SsaBlock *to, int end) {
    if (ssa_exit(from)->kind == SSA_BRANCH)
        assume_test(b, ssa_exit(from)->operands[0], from->successors.items[0] == to,
                    DEEPEST_CONDITION, end);
}

static void forget_assumptions(Bounds *b, int place) {
    for (; b->trail.count && LAST(b->trail).end <= place; b->trail.count--)
        b->present_nodes[LAST(b->trail).id] = LAST(b->trail).earlier_node;
}

static Orders assumed_orders(const Bounds *b, int node, const SsaValue *other) {
    Orders orders = ANY_ORDER;
    for (int i = 0; i < LONGEST_CHAIN && b->graph.nodes.items[node].kind == NODE_ASSUMPTION; i++) {
        if (b->graph.nodes.items[inputs_of(&b->graph, node)[1]].value == other)
            orders &= b->graph.nodes.items[node].orders;
        node = inputs_of(&b->graph, node)[0];
    }
    return orders;
}

static bool is_computable(const SsaValue *value) {
    return value->kind == SSA_OPERATION &&
           MAX(value->bits, value->operands[0]->bits) <= IR_MAX_BITS;
}

static int add_value(Bounds *b, const SsaValue *value, const Range *arguments) {
    if (value->kind == SSA_PHI)
        return add_node(b, NODE_JOIN, value, 2 * value->operand_count);
    if (value->kind == SSA_PARAMETER && arguments && value->bits <= IR_MAX_BITS)
        return add_node(b, NODE_JOIN, value, 0);
    bool has_inputs = is_computable(value) || value->kind == SSA_CALL ||
                      value->kind == SSA_BRANCH || value->kind == SSA_SWITCH;
    if (!has_inputs)
        return value->bits ? add_fixed(b, value, fixed_range(b, value)) : 0;
    int node = add_node(b, value->bits ? NODE_OPERATION : NODE_FIXED, value, value->operand_count);
    for (int i = 0; i < value->operand_count; i++)
        add_input(b, node, node_for(b, value->operands[i]));
    if (value->kind == SSA_OPERATION && value->operand_count == 2)
        b->graph.nodes.items[node].orders =
            (uint8_t)assumed_orders(b, inputs_of(&b->graph, node)[0], value->operands[1]);
    if (value->kind == SSA_CALL && ssa_callee(value) == b->o->function->symbol)
        PUSH(b->o->arena, b->own_calls, node);
    return node;
}

static int add_edge(Bounds *b, const SsaBlock *block, bool is_first) {
    const SsaValue *exit = ssa_exit(block);
    if (exit->kind != SSA_BRANCH)
        return b->block_nodes[block->index];
    int test = inputs_of(&b->graph, b->own_nodes[exit->id])[0];
    int outcome =
        add_assumption(b, NULL, test, is_first ? IS_EQUAL : orders_of_test(IR_NE), ALWAYS);
    int edge = add_node(b, NODE_JOIN, NULL, 2);
    add_input(b, edge, b->block_nodes[block->index]);
    add_input(b, edge, outcome);
    return edge;
}

// `arrivals` says which predecessor of each successor the block is.
static void add_edges(Bounds *b, const SsaBlock *block, const int *arrivals) {
    b->first_edges[block->index] = (int)b->edges.count;
    for (size_t i = 0; i < block->successors.count; i++) {
        const SsaBlock *next = block->successors.items[i];
        PUSH(b->o->arena, b->edges, add_edge(b, block, !i));
        if (next->values.items[0]->kind == SSA_PHI)
            assume_edge(b, block, next, 0);
        EACH_PHI (phi, next)
            PUSH(b->o->arena, b->edges, node_for(b, (*phi)->operands[arrivals[i]]));
        forget_assumptions(b, 0);
    }
}

// Ways back from within a loop aside.
static const SsaBlock *only_way_in(const Bounds *b, const SsaBlock *block) {
    const SsaBlock *found = NULL;
    EACH (from, block->predecessors) {
        if (ssa_dominates(&b->dominators, block, *from))
            continue;
        if (found)
            return NULL;
        found = *from;
    }
    return found;
}

static void add_block(Bounds *b, const SsaBlock *block, const int *arrivals,
                      const Range *arguments) {
    forget_assumptions(b, b->dominators.order[block->index]);
    b->block_nodes[block->index] =
        block->index ? add_node(b, NODE_JOIN, NULL, 2 * (int)block->predecessors.count) : ALWAYS;
    const SsaBlock *way_in = only_way_in(b, block);
    if (way_in)
        assume_edge(b, way_in, block, b->dominators.end[block->index]);
    EACH (value, block->values)
        b->own_nodes[(*value)->id] = b->present_nodes[(*value)->id] =
            add_value(b, *value, arguments);
    add_edges(b, block, arrivals);
}

static void join(Bounds *b, int node, int gate, int input) {
    add_input(b, node, gate);
    add_input(b, node, input);
    b->graph.nodes.items[node].closes_cycle |= gate > node;
}

static void connect_edges(Bounds *b) {
    EACH (block, b->o->function->blocks) {
        int at = b->first_edges[(*block)->index];
        EACH (next, (*block)->successors) {
            int edge = b->edges.items[at++];
            join(b, b->block_nodes[(*next)->index], edge, ALWAYS);
            EACH_PHI (phi, *next) {
                join(b, b->own_nodes[(*phi)->id], edge, b->edges.items[at++]);
                b->graph.nodes.items[b->own_nodes[(*phi)->id]].closes_cycle |= *next == *block;
            }
        }
    }
}

static void connect_parameters(Bounds *b, const Range *arguments) {
    EACH (item, b->o->function->blocks.items[0]->values) {
        int node = b->own_nodes[(*item)->id];
        if ((*item)->kind != SSA_PARAMETER || b->graph.nodes.items[node].kind != NODE_JOIN)
            continue;
        int outside = add_fixed(b, NULL, arguments[(*item)->index]);
        give_inputs(b, node, 2 + 2 * (int)b->own_calls.count);
        join(b, node, ALWAYS, outside);
        EACH (call, b->own_calls)
            join(b, node, b->block_nodes[b->graph.nodes.items[*call].value->block->index],
                 inputs_of(&b->graph, *call)[1 + (*item)->index]);
        b->graph.nodes.items[node].closes_cycle = b->own_calls.count;
    }
}

Bounds *find_bounds(const Optimizer *o, const Range *arguments) {
    const SsaFunction *function = o->function;
    size_t count = function->blocks.count, values = 0;
    Bounds *b = CLONE(o->arena, Bounds, o, ssa_dominators(o->arena, function),
                      .own_nodes = NEW_ARRAY(o->arena, int, function->value_count),
                      .present_nodes = NEW_ARRAY(o->arena, int, function->value_count),
                      .block_nodes = NEW_ARRAY(o->arena, int, count),
                      .first_edges = NEW_ARRAY(o->arena, int, count));
    EACH (block, function->blocks)
        values += (*block)->values.count;
    RESERVE(o->arena, b->graph.nodes, 2 * values + 4 * count);
    RESERVE(o->arena, b->graph.inputs, 2 * values + 8 * count);
    add_fixed(b, NULL, range_empty());
    add_fixed(b, NULL, range_between(1, 1, 1));
    SsaBlock **order = opt_dominator_order(o->arena, function, &b->dominators);
    int **arrivals = ssa_arrivals(o->arena, function);
    for (size_t i = 0; i < count; i++)
        add_block(b, order[i], arrivals[order[i]->index], arguments);
    connect_edges(b);
    if (arguments)
        connect_parameters(b, arguments);
    range_graph_solve(o->arena, &b->graph);
    return b;
}

static Range range_if_run(const Bounds *b, const SsaValue *value, int node) {
    bool runs = !range_is_empty(b->graph.nodes.items[b->block_nodes[value->block->index]].range);
    return runs ? b->graph.nodes.items[node].range : range_empty();
}

Range range_of(const Bounds *bounds, const SsaValue *value) {
    return range_if_run(bounds, value, bounds->own_nodes[value->id]);
}

Range range_of_operand(const Bounds *bounds, const SsaValue *user, int index) {
    return range_if_run(bounds, user,
                        inputs_of(&bounds->graph, bounds->own_nodes[user->id])[index]);
}

// A phi's inputs are in the order of their blocks.
Range range_on_arrival(const Bounds *bounds, const SsaValue *phi, int index) {
    const SsaBlocks *sources = &phi->block->predecessors;
    int earlier = 0;
    EACH (from, *sources)
        earlier += (*from)->index < sources->items[index]->index;
    return bounds->graph.nodes
        .items[inputs_of(&bounds->graph, bounds->own_nodes[phi->id])[2 * earlier + 1]]
        .range;
}

Orders possible_orders(const Bounds *bounds, const SsaValue *comparison) {
    return bounds->graph.nodes.items[bounds->own_nodes[comparison->id]].orders &
           range_orders(range_of_operand(bounds, comparison, 0),
                        range_of_operand(bounds, comparison, 1));
}
