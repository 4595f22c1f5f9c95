// The sizes of arrays, and the lists that fill them.
#include "jv/front/lower.h"

static const Type *sized_from(Lowerer *l, const Type *type, const Node *maker, size_t dimension) {
    if (!type_is_memory(type))
        return type;
    bool is_list = maker->kind == NODE_LIST;
    if (is_list ? !maker->items.count : maker->kind != NODE_NEW || dimension >= maker->items.count)
        return jv_wrong_type(l->f, "E6", maker->span,
                             "this does not give each dimension of the array a size");
    size_t errors = l->f->diags->errors;
    int64_t length = is_list ? (int64_t)maker->items.count
                             : jv_constant_in(l, maker->items.items[dimension], "E7",
                                              "an array's size", 1, JV_MOST_ELEMENTS);
    const Type *element =
        sized_from(l, type->element, is_list ? maker->items.items[0] : maker, dimension + 1);
    if ((uint64_t)length * jv_element_count(element) > JV_MOST_ELEMENTS)
        return jv_wrong_type(l->f, "E7", maker->span, "an array has at most %d elements",
                             JV_MOST_ELEMENTS);
    return errors < l->f->diags->errors ? l->f->error
                                        : jv_array_of(l->f, element, (int)length, false);
}

// `float` may stand for itself, or for `fptx`.
static bool makes(Lowerer *l, const Node *maker, const Type *type) {
    const Type *made = jv_resolve_type(l->f, &maker->type, true);
    if (made->kind == TYPE_ERROR)
        return false;
    if (jv_same_type(made, type) || jv_same_type(jv_resolve_type(l->f, &maker->type, false), type))
        return true;
    jv_wrong(l, "E6", maker->span, "this makes a `%s`, where `%s` is needed", made->name,
             type->name);
    return false;
}

const Type *jv_sized_type(Lowerer *l, const Type *type, const Node *maker) {
    enum { MOST_IN_ALL = 1 << 23 };
    if ((maker->kind == NODE_NEW || maker->type.dimensions) && !makes(l, maker, type))
        return l->f->error;
    type = sized_from(l, type, maker, 0);
    l->f->element_count += (uint64_t)type->leaf_count * jv_element_count(type);
    return l->f->element_count <= MOST_IN_ALL
               ? type
               : jv_wrong_type(l->f, "E14", maker->span,
                               "the arrays hold more than %d numbers in all", MOST_IN_ALL);
}

static void each_from(Lowerer *l, const Type *type, const Node *node, uint64_t number,
                      ElementTaker *take, void *context) {
    if (!type_is_memory(type)) {
        l->span = node->span;
        Value value = jv_convert(l, jv_value(l, node), type, node->span);
        if (!is_wrong(value))
            take(l, value, number, context);
    } else if (node->kind != NODE_LIST || node->items.count != (size_t)type->length) {
        jv_wrong(l, "E6", node->span, "an array is rectangular, so this must be a list of %d",
                 type->length);
    } else {
        for (size_t i = 0; i < node->items.count; i++)
            each_from(l, type->element, node->items.items[i], number * node->items.count + i, take,
                      context);
    }
}

void jv_each_listed(Lowerer *l, const Type *type, const Node *list, ElementTaker *take,
                    void *context) {
    each_from(l, type, list, 0, take, context);
}
