#include "jv/front/tree.h"

bool jv_any_node(const Node *node, NodeTest *visit, void *context) {
    if (!node || visit(node, context))
        return node;
    for (int i = 0; i < NODE_PARTS; i++)
        if (jv_any_node(node->parts[i], visit, context))
            return true;
    EACH (item, node->items)
        if (jv_any_node(*item, visit, context))
            return true;
    return false;
}

bool jv_any_node_of(const Method *method, NodeTest *visit, void *context) {
    EACH (local, method->locals)
        if (jv_any_node(local->value, visit, context))
            return true;
    return jv_any_node(method->body, visit, context);
}
