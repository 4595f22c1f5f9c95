// All ranges start empty and grow until nothing changes. A node that keeps growing is widened, so
// each changes only so often.
#include "ir/opt/range_graph.h"

enum {
    WIDENINGS = 5,     // of a loop's phi to a nearby limit, before it goes to the end
    MOST_CHANGES = 24, // of any node
    LIMIT_SEARCH = 24, // nodes that are looked at for those limits
};

static Range evaluate(const RangeGraph *g, const Node *node) {
    const Node *nodes = g->nodes.items;
    const int *inputs = &g->inputs.items[node->first_input];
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
static void seek_limits(const RangeGraph *g, int start, Interval *widened, Interval needed) {
    int queue[LIMIT_SEARCH] = {start}, count = 1;
    for (int at = 0; at < count; at++) {
        const Node *node = &g->nodes.items[queue[at]];
        const int *inputs = inputs_of(g, queue[at]);
        if (node->kind == NODE_ASSUMPTION) {
            Interval limits = range_signed_bounds(g->nodes.items[inputs[1]].range);
            consider_limit(widened, needed, limits.low);
            consider_limit(widened, needed, limits.high);
        }
        bool is_join = node->kind == NODE_JOIN;
        int end = node->kind == NODE_ASSUMPTION ? 1 : node->input_count;
        for (int i = is_join; i < end && count < LIMIT_SEARCH; i += 1 + is_join)
            if (inputs[i] > start && g->nodes.items[inputs[i]].kind != NODE_FIXED)
                queue[count++] = inputs[i];
    }
}

static Range widen(const RangeGraph *g, int index, Range grown) {
    const Node *node = &g->nodes.items[index];
    Range full = range_full(width_of(node->value));
    for (int half = 0; half < 2; half++) {
        Interval old = node->range.halves[half], *needed = &grown.halves[half];
        Interval widened = full.halves[half];
        if (interval_is_empty(old))
            continue;
        if (node->changes <= WIDENINGS)
            seek_limits(g, index, &widened, *needed);
        needed->low = needed->low < old.low ? widened.low : old.low;
        needed->high = needed->high > old.high ? widened.high : old.high;
    }
    return grown;
}

static bool update(RangeGraph *g, int index) {
    Node *node = &g->nodes.items[index];
    Range grown = range_union(node->range, evaluate(g, node));
    if (range_equals(grown, node->range))
        return false;
    if (++node->changes > MOST_CHANGES)
        grown = range_full(width_of(node->value));
    else if (node->closes_cycle && node->value)
        grown = widen(g, index, grown);
    node->range = grown;
    return true;
}

// Lists the users of each node from `(*starts)[node]` to the next node's start.
static int *find_users(Arena *scratch, const RangeGraph *g, int **starts) {
    int count = (int)g->nodes.count, *ends = *starts = NEW_ARRAY(scratch, int, count + 1);
    int *users = NEW_ARRAY(scratch, int, g->inputs.count);
    for (int pass = 0; pass < 2; pass++) {
        for (int node = 0; node < count; node++) {
            const Node *user = &g->nodes.items[node];
            for (int i = 0; user->kind != NODE_FIXED && i < user->input_count; i++) {
                if (pass)
                    users[--ends[inputs_of(g, node)[i]]] = node;
                else
                    ends[inputs_of(g, node)[i]]++;
            }
        }
        for (int node = 1; !pass && node <= count; node++)
            ends[node] += ends[node - 1];
    }
    return users;
}

// Sweeps forward over the nodes whose inputs have changed, again and again.
void range_graph_solve(Arena *scratch, RangeGraph *g) {
    int *starts, *users = find_users(scratch, g, &starts);
    size_t words = g->nodes.count / 64 + 1;
    uint64_t *stale = NEW_ARRAY(scratch, uint64_t, words);
    for (size_t node = 0; node < g->nodes.count; node++)
        stale[node / 64] |= (uint64_t)(g->nodes.items[node].kind != NODE_FIXED) << node % 64;
    for (size_t word = 0; word < words;) {
        if (!stale[word]) {
            word++;
            continue;
        }
        int node = (int)word * 64 + __builtin_ctzll(stale[word]);
        stale[word] &= stale[word] - 1;
        if (!update(g, node))
            continue;
        for (int i = starts[node]; i < starts[node + 1]; i++) {
            stale[users[i] / 64] |= (uint64_t)1 << users[i] % 64;
            word = MIN(word, (size_t)users[i] / 64);
        }
    }
}
