// Runs the constructors, which gives every field its initial value; and writes the code that goes
// back to those values, for a `new` in `open()` and for a core's state.
#include "jv/front/lower.h"

static void store_listed(Lowerer *l, Value value, uint64_t number, void *leaves) {
    const Type *row = jv_array_of(l->f, value.type, JV_MOST_ELEMENTS, false);
    jv_write(l, jv_element(l, jv_at(l, row, leaves), number_of(l, 32, number), NULL).place, value);
}

static void initialise(Lowerer *l, const Declaration *field) {
    const Binding *binding = map_get(&object_of(l->self)->bindings, field->name);
    Value target = binding->value;
    l->span = field->span;
    if (target.object && (field->value || binding->is_made_in_open))
        jv_call_routine(l, jv_constructor(l->f, target.object), NULL);
    else if (target.place && field->value &&
             (field->value->kind == NODE_LIST || type_is_value(target.type)))
        jv_each_listed(l, target.type, field->value, store_listed, variables_of(target));
}

Routine *jv_constructor(Front *f, Instance *instance) {
    Object *object = object_of(instance);
    if (object->construct)
        return object->construct;
    Lowerer l = jv_lowerer(f, instance->class, instance, false);
    object->construct = l.routine;
    l.method = instance->class->constructor;
    EACH (field, l.class->tree->fields)
        if (!field->is_static)
            initialise(&l, field);
    jv_bind_arguments(&l);
    if (l.method)
        jv_method_body(&l);
    return l.routine;
}

void jv_construct(Front *f, Instance *instance) {
    size_t errors = f->diags->errors;
    const Routine *constructor = jv_constructor(f, instance);
    const Method *method = instance->class->constructor;
    if (f->diags->errors == errors && (!errors || instance->class->is_bundled))
        jv_evaluate(f, constructor, NULL, &(uint64_t){0},
                    method ? method->head.span : instance->class->tree->span);
    EACH (other, f->instances)
        object_of(*other)->is_constructed |= !instance->class->is_bundled;
}

static void restore_variable(Lowerer *l, const JvVariable *v) {
    if (!v->array.count) {
        jv_emit(l, (IrStmt){IR_ASSIGN, .var = &v->var, number_of(l, v->var.bits, v->initial[0])});
        return;
    }
    Count count;
    const IrExpr *index = jv_begin_count(l, &count, number_of(l, 32, v->array.count)),
                 *value = number_of(l, v->array.bits, v->initial[0]);
    if (!jv_starts_uniform(v)) {
        JvVariable *table =
            jv_declare(l, jv_array_of(l->f, v->type, (int)v->array.count, false),
                       arena_printf(l->arena, "first_%.*s", (int)strcspn(v->name, "["), v->name),
                       ROLE_STATIC, false)[0];
        memcpy(table->initial, v->initial, sizeof *v->initial * v->array.count);
        value = ir_load(l->arena, &table->array, v->array.bits, index);
    }
    jv_emit(l, (IrStmt){IR_STORE, .value = value, .array = &v->array, index});
    jv_end_count(l, &count);
}

typedef enum { ALL_FIELDS, ONLY_STATE } Extent;

static void restore_fields(Lowerer *l, const Instance *instance, Extent extent) {
    EACH (field, instance->fields) {
        if (field->object &&
            (extent == ALL_FIELDS || field->object->class->kind == CLASS_COMPONENT))
            restore_fields(l, field->object, extent);
        for (int i = 0; field->leaves && i < field->type->leaf_count; i++)
            if (!field->leaves[i]->is_rom &&
                (extent == ALL_FIELDS ||
                 (!field->is_public && field->leaves[i]->is_written_by_hardware)))
                restore_variable(l, field->leaves[i]);
    }
}

void jv_make(Lowerer *l, const Binding *field) {
    Value made = field->value;
    if (made.object && !field->is_made_in_open)
        jv_call_routine(l, jv_constructor(l->f, made.object), NULL);
    else if (made.object)
        restore_fields(l, made.object, ALL_FIELDS);
    for (int i = 0; made.place && field->is_made_in_open && i < made.type->leaf_count; i++)
        restore_variable(l, variables_of(made)[i]);
}

void jv_fill_restore(Front *f, Instance *core) {
    Lowerer l = jv_lowerer(f, core->class, core, false);
    l.routine = object_of(core)->restore;
    l.body = &l.routine->function.body;
    restore_fields(&l, core, ONLY_STATE);
    if (core->input && core->input->window)
        jv_use_channel(&l, ROUTINE_FORGET, core->input, NULL);
}
