// Statics, which are worked out on first need.
#include <inttypes.h>
#include <math.h>

#include "jv/front/lower.h"

static const char *const RESERVED[] = {"FLOW",    "PIPE",      "BW",     "IBW",   "OBW",  "MC",
                                       "VERBOSE", "AUTOLOCAL", "WINDOW", "ISIZE", "OSIZE"};

Value jv_predefined(Lowerer *l, Text name) {
    static const struct {
        const char *name;
        int value;
    } numbers[] = {{"STREAM", FLOW_STREAM},
                   {"BUFFER", FLOW_BUFFER},
                   {"ARRAY", FLOW_ARRAY},
                   {"PACKET", FLOW_PACKET},
                   {"ON", 1},
                   {"OFF", 0},
                   {"AUTO", -1}};
    for (size_t i = 0; i < COUNT(numbers); i++)
        if (text_is(name, numbers[i].name))
            return scalar(l, jv_integer(l->f, 32, true),
                          number_of(l, 32, (uint64_t)numbers[i].value));
    if (text_is(name, "PI") || text_is(name, "E"))
        return jv_real_constant(l, l->f->ieee[1], *name.start == 'P' ? M_PI : M_E);
    return (Value){0};
}

static void fill_table(Lowerer *l, Value value, uint64_t number, void *leaves) {
    if (!is_constant(value))
        jv_wrong(l, "E9", l->span, "a static's value must be a constant");
    for (int i = 0; i < value.type->leaf_count && is_constant(value); i++)
        ((JvVariable **)leaves)[i]->initial[number] = value.leaves[i]->value;
}

static Value static_table(Lowerer *l, const Declaration *field, const Type *type) {
    type = jv_sized_type(l, type, field->value);
    if (type->kind == TYPE_ERROR)
        return (Value){type};
    JvVariable **leaves = jv_declare(
        l, type, arena_printf(l->arena, "%s_%.*s", l->class->name, TEXT_ARGS(field->name)),
        ROLE_STATIC, false);
    if (field->value->kind == NODE_LIST)
        jv_each_listed(l, type, field->value, fill_table, leaves);
    jv_directive(l->class, field->line, "rom"); // it is one anyway
    return jv_read_only(l, jv_at(l, type, leaves), "a static is a constant");
}

static Value static_value(Front *f, Class *class, const Declaration *field) {
    Lowerer l = jv_lowerer(f, class, NULL, false);
    bool is_fixed =
        field->type.dimensions && field->is_named_by_hardware && !f->options->keeps_ieee;
    const Type *type = jv_resolve_type(f, &field->type, is_fixed);
    l.span = field->span;
    if (!field->value)
        return jv_wrong(&l, "E9", field->span, "a static is a constant, and needs a value");
    if (type_is_memory(type))
        return static_table(&l, field, type);
    Value value = jv_value(&l, field->value);
    if (type->kind == TYPE_BOOLEAN && value.type->kind == TYPE_INTEGER && field->is_defined)
        value = jv_binary(&l, text_of("!="), value, jv_zero(&l, value.type), field->span);
    value = jv_convert(&l, value, type, field->value->span);
    return is_wrong(value) || is_constant(value)
               ? value
               : jv_wrong(&l, "E9", field->value->span, "a static's value must be a constant");
}

Binding *jv_find_static(Front *f, Class *class, Text name) {
    const Declaration *field = map_get(&class->fields, name);
    Binding *binding = map_get(&class->statics, name);
    if (binding || !field || !field->is_static)
        return binding;
    binding = CLONE(f->arena, Binding, .declaration = field);
    map_put(f->arena, &class->statics, field->name, binding);
    bool has_room = jv_descend(f, field->span);
    binding->value = has_room ? static_value(f, class, field) : (Value){f->error};
    f->depth -= has_room;
    return binding;
}

int64_t jv_reserved(Front *f, Class *class, const char *name, int64_t least, int64_t most,
                    int64_t usual) {
    const Binding *binding = jv_find_static(f, class, text_of(name));
    if (!binding || !binding->value.type || is_wrong(binding->value))
        return usual;
    const Type *type = binding->value.type;
    bool is_whole =
        type->kind == TYPE_BOOLEAN || (type->kind == TYPE_INTEGER && !type_is_wide(type));
    uint64_t leaf = is_whole ? binding->value.leaves[0]->value : 0;
    int64_t value = type->is_signed ? sign_extend(leaf, MIN(type->bits, 64)) : (int64_t)leaf;
    if (is_whole && value >= least && value <= most)
        return value;
    jv_report(f->diags, "E14", binding->declaration->value->span,
              "`%s` must be an integer from %" PRId64 " to %" PRId64, name, least, most);
    return usual;
}

static void define(Front *f, const char *definition) {
    Class *class = f->top_class;
    const Source *source = sources_add(f->diags->sources, "-D", definition);
    definition = source->text.start;
    Text name = {definition, strcspn(definition, "=")};
    Span span = source_span(source, name.start, name.start + name.length);
    const Declaration *old = map_get(&class->fields, name);
    bool is_reserved = text_is_among(name, RESERVED, COUNT(RESERVED));
    if (old ? !old->is_static || old->type.dimensions : !is_reserved) {
        jv_report(f->diags, "E3", span, "`%s` has no static `%.*s` that is one value", class->name,
                  TEXT_ARGS(name));
        return;
    }
    bool is_switch = text_is(name, "VERBOSE") || text_is(name, "AUTOLOCAL");
    Declaration *field = CLONE(f->arena, Declaration,
                               old ? old->type : (TypeName){text_of(is_switch ? "boolean" : "int")},
                               name, span, .is_static = true, .is_defined = true);
    field->value = jv_parse_expression(
        f->arena, f->diags,
        sources_add(f->diags->sources, arena_printf(f->arena, "-D %.*s", TEXT_ARGS(name)),
                    definition[name.length] ? definition + name.length + 1 : "1"),
        jv_names_scalar, f);
    if (field->value)
        map_put(f->arena, &class->fields, name, field);
}

void jv_apply_definitions(Front *f) {
    EACH (definition, f->options->definitions)
        define(f, *definition);
}

void jv_list_statics(Front *f) {
    for (size_t i = 0; i < f->class_list.count; i++) {
        Class *class = f->class_list.items[i];
        EACH (field, class->tree->fields) {
            const Binding *binding =
                class->is_bundled ? NULL : jv_find_static(f, class, field->name);
            if (!binding || !is_constant(binding->value) || !type_is_scalar(binding->value.type))
                continue;
            uint64_t *leaves = NEW_ARRAY(f->arena, uint64_t, binding->value.type->leaf_count);
            for (int leaf = 0; leaf < binding->value.type->leaf_count; leaf++)
                leaves[leaf] = binding->value.leaves[leaf]->value;
            PUSH(f->arena, f->program->statics,
                 (Static){class->name, text_copy(f->arena, field->name), binding->value.type,
                          leaves});
        }
    }
}
