#include "codegen/accumulator/graph.h"

#include "codegen/accumulator/repertoire.h"
#include "ir/opt/survey.h"

enum { ANY_POINTER, OUTSIDE, EXTRA_NODES }; // behind the symbols

typedef struct {
    VEC(int) edges;
    size_t edges_done;
    int found_as, lowest; // from 1, in the order of the search
    bool calls_longjmp;
} Node;

typedef struct {
    Arena *arena;
    const SsaModule *module;
    CallGraph graph;
    Node *nodes;
    VEC(int) path, open;
    int found_count;
} Search;

bool calls_builtin(const SsaValue *call, const char *name) {
    const SsaSymbol *callee = ssa_callee(call);
    return callee && !ssa_is_defined(callee) && strcmp(callee->name, name) == 0;
}

static int node_of_call(const CallGraph *graph, const SsaValue *call) {
    const SsaSymbol *callee = ssa_callee(call);
    if (!callee)
        return graph->symbol_count + ANY_POINTER;
    return callee->function && is_final(callee) ? callee->index : graph->symbol_count + OUTSIDE;
}

CallGroup *group_of_function(const CallGraph *graph, const SsaFunction *function) {
    return &graph->groups.items[graph->group_of[function->symbol->index]];
}

CallGroup *group_of_call(const CallGraph *graph, const SsaValue *call) {
    return &graph->groups.items[graph->group_of[node_of_call(graph, call)]];
}

static void note_pointer(Search *s, const SsaSymbol *symbol) {
    if (symbol && symbol->function)
        PUSH(s->arena, s->nodes[s->graph.symbol_count + ANY_POINTER].edges, symbol->index);
}

static void add_edges(Search *s, const SsaFunction *function) {
    Node *node = &s->nodes[function->symbol->index];
    EACH (block, function->blocks)
        EACH (item, (*block)->values) {
            const SsaValue *value = *item;
            bool is_call = value->kind == SSA_CALL;
            if (is_call && calls_builtin(value, "longjmp"))
                node->calls_longjmp = true;
            else if (is_call && !calls_builtin(value, "setjmp") &&
                     !calls_builtin(value, ENABLER_NAME) && !calls_builtin(value, DISABLER_NAME))
                PUSH(s->arena, node->edges, node_of_call(&s->graph, value));
            for (int i = is_call && ssa_callee(value); i < value->operand_count; i++)
                if (value->operands[i]->kind == SSA_ADDRESS)
                    note_pointer(s, value->operands[i]->symbol);
        }
}

static void find_edges(Search *s, bool has_outside) {
    int pointer = s->graph.symbol_count + ANY_POINTER, outside = s->graph.symbol_count + OUTSIDE;
    EACH (item, s->module->symbols) {
        const SsaSymbol *symbol = *item, *meaning = symbol->alias ? symbol->alias : symbol;
        if (symbol->function)
            add_edges(s, symbol->function);
        if (meaning->function && symbol->is_kept)
            PUSH(s->arena, s->nodes[outside].edges, meaning->index);
        if (symbol->data)
            EACH (datum, symbol->data->initial)
                note_pointer(s, datum->symbol);
    }
    PUSH(s->arena, s->nodes[outside].edges, pointer);
    if (has_outside)
        PUSH(s->arena, s->nodes[pointer].edges, outside);
}

// The open nodes from `root` on are a group.
static void close_group(Search *s, int root) {
    CallGraph *graph = &s->graph;
    CallGroup group = {0};
    size_t first = s->open.count;
    do
        graph->group_of[s->open.items[--first]] = (int)graph->groups.count;
    while (s->open.items[first] != root);
    for (size_t i = first; i < s->open.count; i++) {
        int node = s->open.items[i];
        if (node < graph->symbol_count && s->module->symbols.items[node]->function)
            PUSH(s->arena, group.functions, s->module->symbols.items[node]->function);
        group.takes_all |= node == graph->symbol_count + OUTSIDE;
        group.unwinds |= s->nodes[node].calls_longjmp;
        EACH (edge, s->nodes[node].edges) {
            int other = graph->group_of[*edge];
            group.is_cyclic |= other == (int)graph->groups.count;
            if (other == (int)graph->groups.count)
                continue;
            PUSH(s->arena, group.callees, other);
            group.takes_all |= graph->groups.items[other].takes_all;
            group.unwinds |= graph->groups.items[other].unwinds;
        }
    }
    s->open.count = first;
    PUSH(s->arena, graph->groups, group);
}

static void enter(Search *s, int node) {
    s->nodes[node].found_as = s->nodes[node].lowest = ++s->found_count;
    s->graph.group_of[node] = -1;
    PUSH(s->arena, s->path, node);
    PUSH(s->arena, s->open, node);
}

// Tarjan's algorithm, with a stack of its own since calls may go very deep.
static void search_from(Search *s, int start) {
    for (enter(s, start); s->path.count;) {
        int at = LAST(s->path);
        Node *node = &s->nodes[at];
        if (node->edges_done == node->edges.count) {
            s->path.count--;
            if (node->lowest == node->found_as)
                close_group(s, at);
            continue;
        }
        int next = node->edges.items[node->edges_done];
        if (!s->nodes[next].found_as) {
            enter(s, next);
            continue;
        }
        if (s->graph.group_of[next] < 0)
            node->lowest = MIN(node->lowest, s->nodes[next].lowest);
        node->edges_done++;
    }
}

static void mark_servers(const CallGraph *graph) {
    for (size_t i = graph->groups.count; i--;) {
        CallGroup *group = &graph->groups.items[i];
        EACH (function, group->functions)
            group->serves_interrupt |= (*function)->is_interrupt;
        EACH (callee, group->callees)
            graph->groups.items[*callee].serves_interrupt |= group->serves_interrupt;
    }
}

CallGraph call_graph_of(Arena *arena, const SsaModule *module, bool has_outside) {
    int count = (int)module->symbols.count;
    Search s = {arena,
                module,
                {.group_of = NEW_ARRAY(arena, int, count + EXTRA_NODES), count},
                NEW_ARRAY(arena, Node, count + EXTRA_NODES)};
    find_edges(&s, has_outside);
    for (int node = 0; node < count + EXTRA_NODES; node++)
        if (!s.nodes[node].found_as)
            search_from(&s, node);
    mark_servers(&s.graph);
    return s.graph;
}

// `longjmp` cannot cut the machine's stack back, so no call on the way to it may use that.
void choose_calls(CallGraph *graph, int least_depth, int most_depth) {
    CallGroup *groups = graph->groups.items;
    bool is_limited = most_depth != ANY_DEPTH;
    // A caller that does not know its callee needs all of them to be alike.
    for (int node = ANY_POINTER; node < EXTRA_NODES; node++) {
        CallGroup *unknown = &groups[graph->group_of[graph->symbol_count + node]];
        if (!is_limited && !unknown->unwinds)
            continue;
        unknown->takes_return_address = true;
        EACH (callee, unknown->callees)
            groups[*callee].takes_return_address = true;
    }
    EACH (group, graph->groups) {
        int depth = least_depth;
        EACH (callee, group->callees)
            depth = MAX(depth, groups[*callee].call_depth);
        group->takes_return_address |=
            group->unwinds || depth >= most_depth || (is_limited && group->is_cyclic);
        group->call_depth = depth + !group->takes_return_address;
    }
}
