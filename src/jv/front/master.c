// A master core: a chain of inner cores, from its input to its output.
#include "jv/front/lower.h"

// What lies between two cores of a chain.
typedef struct {
    Text name;
    Channel *channel;
    const Type *element;
    int size; // of its blocks
} Joint;

static bool refuse(Lowerer *l, Span at, const char *why) {
    jv_report(l->f->diags, "E16", at, "%s", why);
    return false;
}

// An array that serves as a link has no variables.
static Channel *link_of_array(Lowerer *l, const Binding *binding) {
    EACH (field, l->self->fields)
        if (field->leaves == variables_of(binding->value)) {
            field->leaves = NULL;
            return jv_new_channel(l->f, field->name, field->type->element);
        }
    return NULL;
}

static bool find_link(Lowerer *l, const Node *node, Joint *joint) {
    const Binding *binding = jv_own_field(l, node);
    const Type *type = binding ? binding->value.type : l->f->nothing;
    if (!binding || type->kind != object_of(l->self)->port_types[0]->kind ||
        binding->declaration->is_public)
        return type->kind != TYPE_ERROR && refuse(l, node->span,
                                                  "this must be the output, or a link: a field of "
                                                  "the same kind that is not public");
    const Port *link = binding->value.port;
    *joint = (Joint){node->name, link ? link->channel : link_of_array(l, binding), type->element,
                     link ? link->size : type->length};
    if (!joint->channel || joint->channel->depth)
        return refuse(l, node->span, "a link joins just two cores, and this one is in use");
    joint->channel->depth =
        type->kind == TYPE_STREAM ? joint->size : 2; // a core holds its own blocks
    PUSH(l->arena, l->f->program->channels, joint->channel);
    return true;
}

static bool fits(Lowerer *l, const Instance *core, int side, const Joint *joint, Span at) {
    const Type *element = object_of(core)->port_types[side]->element;
    int size = core->flow == FLOW_STREAM ? joint->size : jv_block_size(l->f, core, side);
    if (!jv_same_type(element, joint->element))
        return refuse(l, at,
                      arena_printf(l->arena, "this has elements of `%s`, but `%s` has `%s` there",
                                   joint->element->name, core->class_name, element->name));
    return size == joint->size ||
           refuse(l, at,
                  arena_printf(l->arena, "this holds %d elements, but `%s` has %d there",
                               joint->size, core->class_name, size));
}

// Moves `joint` on to the core's output.
static bool add_to_chain(Lowerer *l, const Node *call, Joint *joint, const Joint *end) {
    bool is_shaped = call->kind == NODE_CALL && text_is(call->name, "process") &&
                     call->items.count == 2 && call->parts[0];
    const Binding *binding = is_shaped ? jv_own_field(l, call->parts[0]) : NULL;
    Instance *core = binding ? binding->value.object : NULL;
    if (binding && (is_wrong(binding->value) ||
                    (core && core->class->kind == CLASS_CORE && !object_of(core)->is_sound)))
        return false;
    if (!core || core->class->kind != CLASS_CORE)
        return refuse(l, call->span,
                      "the `process` of a master core holds only calls `core.process(from, to);`");
    if (core->run || core->flow != l->self->flow)
        return refuse(l, call->span,
                      core->run ? "this core is in the chain already"
                                : "each core of a chain has its master's `FLOW`");
    const Node *from = call->items.items[0], *to = call->items.items[1];
    if (joint->channel == end->channel || !text_equal(from->name, joint->name) ||
        (from->kind != NODE_NAME && from->kind != NODE_MEMBER))
        return refuse(l, from->span,
                      arena_printf(l->arena, "the chain has come to `%.*s`, so this breaks it",
                                   TEXT_ARGS(joint->name)));
    Joint next = *end;
    if (!node_is_named(to, end->name) && !find_link(l, to, &next))
        return false;
    if (!fits(l, core, 0, joint, from->span) || !fits(l, core, 1, &next, to->span))
        return false;
    jv_build_run(l->f, core, joint->channel, next.channel);
    l->span = call->span;
    jv_call_routine(l, core->run, NULL);
    *joint = next;
    return true;
}

static Joint own_joint(Lowerer *l, const Method *process, int side) {
    return (Joint){process->parameters.items[side].name, side ? l->self->output : l->self->input,
                   object_of(l->self)->port_types[side]->element,
                   jv_block_size(l->f, l->self, side)};
}

void jv_build_chain(Lowerer *l, const Method *process) {
    Joint joint = own_joint(l, process, 0), end = own_joint(l, process, 1);
    bool is_whole =
        !process->locals.count ||
        refuse(l, process->locals.items->span, "the `process` of a master core has no locals");
    EACH (call, process->body->items)
        is_whole = is_whole && add_to_chain(l, *call, &joint, &end);
    if (is_whole && joint.channel != end.channel)
        is_whole = refuse(l, process->end,
                          arena_printf(l->arena, "the chain stops at `%.*s`, short of `%.*s`",
                                       TEXT_ARGS(joint.name), TEXT_ARGS(end.name)));
    EACH (field, l->self->fields)
        if (is_whole && field->object && field->object->class->kind == CLASS_CORE &&
            !field->object->run)
            refuse(l, field->span, "this core is not in its master's chain");
}
