// The function becomes a graph of nodes, which each hold a range. Besides values, they stand for
// values on the far side of a test, and for whether blocks and edges can run. All start empty and
// grow until nothing changes; a node that keeps growing is widened, so each changes only so often.
#include "ir/opt/bounds.h"

enum {
    LONGEST_CHAIN = 6,    // of assumptions about a value, that is searched for one about another
    WIDENINGS = 5,        // of a loop's phi to a nearby limit, before it goes to the end
    MOST_CHANGES = 24,    // of any node
    LIMIT_SEARCH = 24,    // nodes that are looked at for those limits
    DEEPEST_CONDITION = 2 // of ANDs and ORs
};

typedef enum {
    NODE_FIXED,
    NODE_OPERATION,
    NODE_ASSUMPTION, // its first input, where that stands to the second in one of `orders`
    NODE_JOIN,       // inputs in pairs: each second one counts if the first is not empty
} NodeKind;

typedef struct {
    Range range;
    const SsaValue *value; // NULL for a block or an edge
    int first_input, input_count;
    uint8_t kind, orders, changes;
    bool closes_cycle;
} Node;

// An assumption holds until the walk leaves the blocks that its edge dominates.
typedef struct {
    int id, earlier_node, end;
} Undo;

struct Bounds {
    const Optimizer *o;
    SsaDominators dominators;
    VEC(Node) nodes; // 0 is none; those of values follow the dominator tree
    VEC(int) inputs;
    int *own_nodes, *present_nodes; // by value
    VEC(Undo) trail;
    int *block_nodes;
    int *first_edges;   // by block, in `edges`
    VEC(int) edges;     // for each successor, a node for the edge, then one for each of its phis
    VEC(int) own_calls; // their nodes
};

enum { ALWAYS = 1 };

static int *inputs_of(const Bounds *b, int node) {
    return &b->inputs.items[b->nodes.items[node].first_input];
}

static void give_inputs(Bounds *b, int node, int count) {
    RESERVE(b->o->arena, b->inputs, (size_t)count + 1);
    b->nodes.items[node].first_input = (int)b->inputs.count;
    b->inputs.count += (size_t)count;
}

static void add_input(Bounds *b, int node, int input) {
    inputs_of(b, node)[b->nodes.items[node].input_count++] = input;
}

static int add_node(Bounds *b, NodeKind kind, const SsaValue *value, int input_room) {
    PUSH(b->o->arena, b->nodes, (Node){range_empty(), value, .kind = kind, .orders = ANY_ORDER});
    give_inputs(b, (int)b->nodes.count - 1, input_room);
    return (int)b->nodes.count - 1;
}

static int add_fixed(Bounds *b, const SsaValue *value, Range range) {
    int node = add_node(b, NODE_FIXED, value, 0);
    b->nodes.items[node].range = range;
    return node;
}

static int width_of(const SsaValue *value) {
    return value ? MAX(1, MIN(value->bits, IR_MAX_BITS)) : 1;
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
    return ssa_is_placeless(value) ? add_fixed(b, value, fixed_range(b, value))
                                   : b->present_nodes[value->id];
}

static int add_assumption(Bounds *b, const SsaValue *value, int subject, Orders orders, int other) {
    int node = add_node(b, NODE_ASSUMPTION, value, 2);
    b->nodes.items[node].orders = (uint8_t)orders;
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
    if (test->op >= IR_EQ && test->op <= IR_SLE) {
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
    for (int i = 0; i < LONGEST_CHAIN && b->nodes.items[node].kind == NODE_ASSUMPTION; i++) {
        if (b->nodes.items[inputs_of(b, node)[1]].value == other)
            orders &= b->nodes.items[node].orders;
        node = inputs_of(b, node)[0];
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
        b->nodes.items[node].orders =
            (uint8_t)assumed_orders(b, inputs_of(b, node)[0], value->operands[1]);
    if (value->kind == SSA_CALL && ssa_callee(value) == b->o->function->symbol)
        PUSH(b->o->arena, b->own_calls, node);
    return node;
}

static int add_edge(Bounds *b, const SsaBlock *block, bool is_first) {
    const SsaValue *exit = ssa_exit(block);
    if (exit->kind != SSA_BRANCH)
        return b->block_nodes[block->index];
    int test = inputs_of(b, b->own_nodes[exit->id])[0];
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
    b->nodes.items[node].closes_cycle |= gate > node;
}

static void connect_edges(Bounds *b) {
    EACH (block, b->o->function->blocks) {
        int at = b->first_edges[(*block)->index];
        EACH (next, (*block)->successors) {
            int edge = b->edges.items[at++];
            join(b, b->block_nodes[(*next)->index], edge, ALWAYS);
            EACH_PHI (phi, *next) {
                join(b, b->own_nodes[(*phi)->id], edge, b->edges.items[at++]);
                b->nodes.items[b->own_nodes[(*phi)->id]].closes_cycle |= *next == *block;
            }
        }
    }
}

static void connect_parameters(Bounds *b, const Range *arguments) {
    EACH (item, b->o->function->blocks.items[0]->values) {
        int node = b->own_nodes[(*item)->id];
        if ((*item)->kind != SSA_PARAMETER || b->nodes.items[node].kind != NODE_JOIN)
            continue;
        int outside = add_fixed(b, NULL, arguments[(*item)->index]);
        give_inputs(b, node, 2 + 2 * (int)b->own_calls.count);
        join(b, node, ALWAYS, outside);
        EACH (call, b->own_calls)
            join(b, node, b->block_nodes[b->nodes.items[*call].value->block->index],
                 inputs_of(b, *call)[1 + (*item)->index]);
        b->nodes.items[node].closes_cycle = b->own_calls.count;
    }
}

// ---- Solving

static Range evaluate(const Bounds *b, const Node *node) {
    const Node *nodes = b->nodes.items;
    const int *inputs = &b->inputs.items[node->first_input];
    Range result = range_empty();
    if (node->kind == NODE_JOIN) {
        for (int i = 0; i < node->input_count; i += 2)
            if (!range_is_empty(nodes[inputs[i]].range))
                result = range_union(result, nodes[inputs[i + 1]].range);
        return result;
    }
    Range first = nodes[inputs[0]].range, last = nodes[inputs[node->input_count - 1]].range;
    if (node->kind == NODE_ASSUMPTION)
        return range_assuming(first, node->orders, last);
    const SsaValue *value = node->value;
    if (value->op == IR_SELECT)
        return range_union(range_is_natural(first) ? result : nodes[inputs[1]].range,
                           interval_is_empty(first.halves[NOT_NEGATIVE]) ? result : last);
    if (range_is_empty(first) || range_is_empty(last))
        return result;
    return range_of_operation(value->op, value->bits, value->operands[0]->bits, first, last,
                              node->orders);
}

static void consider_limit(Interval *widened, Interval needed, int64_t limit) {
    for (int step = -1; step <= 1; step++) {
        int64_t near = (int64_t)((uint64_t)limit + (uint64_t)step);
        if (near >= needed.high && near < widened->high)
            widened->high = near;
        if (near <= needed.low && near > widened->low)
            widened->low = near;
    }
}

// Narrows `widened` to the limits of the tests that the node's inputs come through.
static void seek_limits(const Bounds *b, int start, Interval *widened, Interval needed) {
    int queue[LIMIT_SEARCH] = {start}, count = 1;
    for (int at = 0; at < count; at++) {
        const Node *node = &b->nodes.items[queue[at]];
        const int *inputs = inputs_of(b, queue[at]);
        if (node->kind == NODE_ASSUMPTION) {
            Interval limits = range_signed_bounds(b->nodes.items[inputs[1]].range);
            consider_limit(widened, needed, limits.low);
            consider_limit(widened, needed, limits.high);
        }
        bool is_join = node->kind == NODE_JOIN;
        int end = node->kind == NODE_ASSUMPTION ? 1 : node->input_count;
        for (int i = is_join; i < end && count < LIMIT_SEARCH; i += 1 + is_join)
            if (inputs[i] > start && b->nodes.items[inputs[i]].kind != NODE_FIXED)
                queue[count++] = inputs[i];
    }
}

static Range widen(const Bounds *b, int index, Range grown) {
    const Node *node = &b->nodes.items[index];
    Range full = range_full(width_of(node->value));
    for (int half = 0; half < 2; half++) {
        Interval old = node->range.halves[half], *needed = &grown.halves[half];
        Interval widened = full.halves[half];
        if (interval_is_empty(old))
            continue;
        if (node->changes <= WIDENINGS)
            seek_limits(b, index, &widened, *needed);
        needed->low = needed->low < old.low ? widened.low : old.low;
        needed->high = needed->high > old.high ? widened.high : old.high;
    }
    return grown;
}

static bool update(Bounds *b, int index) {
    Node *node = &b->nodes.items[index];
    Range grown = range_union(node->range, evaluate(b, node));
    if (range_equals(grown, node->range))
        return false;
    if (++node->changes > MOST_CHANGES)
        grown = range_full(width_of(node->value));
    else if (node->closes_cycle && node->value)
        grown = widen(b, index, grown);
    node->range = grown;
    return true;
}

// Lists the users of each node from `(*starts)[node]` to the next node's start.
static int *find_users(const Bounds *b, int **starts) {
    int count = (int)b->nodes.count, *ends = *starts = NEW_ARRAY(b->o->arena, int, count + 1);
    int *users = NEW_ARRAY(b->o->arena, int, b->inputs.count);
    for (int pass = 0; pass < 2; pass++) {
        for (int node = 0; node < count; node++) {
            const Node *user = &b->nodes.items[node];
            for (int i = 0; user->kind != NODE_FIXED && i < user->input_count; i++) {
                if (pass)
                    users[--ends[inputs_of(b, node)[i]]] = node;
                else
                    ends[inputs_of(b, node)[i]]++;
            }
        }
        for (int node = 1; !pass && node <= count; node++)
            ends[node] += ends[node - 1];
    }
    return users;
}

// Sweeps forward over the nodes whose inputs have changed, again and again.
static void solve(Bounds *b) {
    int *starts, *users = find_users(b, &starts);
    size_t words = b->nodes.count / 64 + 1;
    uint64_t *stale = NEW_ARRAY(b->o->arena, uint64_t, words);
    for (size_t node = ALWAYS; node < b->nodes.count; node++)
        stale[node / 64] |= (uint64_t)(b->nodes.items[node].kind != NODE_FIXED) << node % 64;
    for (size_t word = 0; word < words;) {
        if (!stale[word]) {
            word++;
            continue;
        }
        int node = (int)word * 64 + __builtin_ctzll(stale[word]);
        stale[word] &= stale[word] - 1;
        if (!update(b, node))
            continue;
        for (int i = starts[node]; i < starts[node + 1]; i++) {
            stale[users[i] / 64] |= (uint64_t)1 << users[i] % 64;
            word = MIN(word, (size_t)users[i] / 64);
        }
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
    RESERVE(o->arena, b->nodes, 2 * values + 4 * count);
    RESERVE(o->arena, b->inputs, 2 * values + 8 * count);
    add_fixed(b, NULL, range_empty());
    add_fixed(b, NULL, range_between(1, 1, 1));
    SsaBlock **order = opt_dominator_order(o->arena, function, &b->dominators);
    int **arrivals = ssa_arrivals(o->arena, function);
    for (size_t i = 0; i < count; i++)
        add_block(b, order[i], arrivals[order[i]->index], arguments);
    connect_edges(b);
    if (arguments)
        connect_parameters(b, arguments);
    solve(b);
    return b;
}

static Range range_if_run(const Bounds *b, const SsaValue *value, int node) {
    bool runs = !range_is_empty(b->nodes.items[b->block_nodes[value->block->index]].range);
    return runs ? b->nodes.items[node].range : range_empty();
}

Range range_of(const Bounds *bounds, const SsaValue *value) {
    return range_if_run(bounds, value, bounds->own_nodes[value->id]);
}

Range range_of_operand(const Bounds *bounds, const SsaValue *user, int index) {
    return range_if_run(bounds, user, inputs_of(bounds, bounds->own_nodes[user->id])[index]);
}

// A phi's inputs are in the order of their blocks.
Range range_on_arrival(const Bounds *bounds, const SsaValue *phi, int index) {
    const SsaBlocks *sources = &phi->block->predecessors;
    int earlier = 0;
    EACH (from, *sources)
        earlier += (*from)->index < sources->items[index]->index;
    return bounds->nodes.items[inputs_of(bounds, bounds->own_nodes[phi->id])[2 * earlier + 1]]
        .range;
}

Orders possible_orders(const Bounds *bounds, const SsaValue *comparison) {
    return bounds->nodes.items[bounds->own_nodes[comparison->id]].orders &
           range_orders(range_of_operand(bounds, comparison, 0),
                        range_of_operand(bounds, comparison, 1));
}
