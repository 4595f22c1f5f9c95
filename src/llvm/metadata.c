#include "llvm/metadata.h"

Nodes node_operands(const Describer *d, Node node) {
    size_t count = node && LLVMIsAMDNode(node) ? LLVMGetMDNodeNumOperands(node) : 0;
    Nodes operands = {NEW_ARRAY(d->t->arena, Node, count), count, count};
    if (count)
        LLVMGetMDNodeOperands(node, operands.items);
    return operands;
}

Node node_operand(const Describer *d, Node node, size_t index) {
    Nodes operands = node_operands(d, node);
    return index < operands.count ? operands.items[index] : NULL;
}

const char *node_string(const Describer *d, Node node, size_t index) {
    Node operand = node_operand(d, node, index);
    unsigned length = 0;
    const char *start = operand ? LLVMGetMDString(operand, &length) : NULL;
    return start ? text_copy(d->t->arena, (Text){start, length}) : "";
}

const char *node_text(const Describer *d, Node node) {
    if (!node)
        return "";
    char *text = LLVMPrintValueToString(node);
    const char *copy = text_copy(d->t->arena, text_of(text));
    LLVMDisposeMessage(text);
    return copy;
}

const char *node_field(const Describer *d, Node node, const char *label) {
    const char *at = strstr(node_text(d, node), label);
    return at ? at + strlen(label) : "";
}
