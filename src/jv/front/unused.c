// Checks the methods and classes that the top core does not use.
#include "jv/front/lower.h"

enum { GUESS = 8 }; // for a constructor's argument, or an array's length

static const Type *with_guessed_lengths(Front *f, const Type *type) {
    return type_is_memory(type) ? jv_array_of(f, with_guessed_lengths(f, type->element),
                                              type_is_memory(type->element) ? 1 : GUESS, false)
                                : type;
}

// NULL if the method takes what only a caller can supply.
static Value *stand_ins(Lowerer *l, const Method *method, bool may_guess) {
    Value *arguments = NEW_ARRAY(l->arena, Value, method->parameters.count + 1);
    for (size_t i = 0; i < method->parameters.count; i++) {
        const Type *type = with_guessed_lengths(
            l->f, jv_declared_type(l->f, method, &method->parameters.items[i]));
        if (type_is_value(type))
            arguments[i] = jv_zero(l, type);
        else if (type_is_memory(type) && may_guess)
            arguments[i] = jv_at(l, type, jv_declare(l, type, "guess", ROLE_SCRATCH, false));
        else
            return NULL;
    }
    return arguments;
}

static void check_methods(Front *f, Instance *instance, bool may_guess) {
    Lowerer l = jv_lowerer(f, instance->class, instance, false);
    EACH (method, instance->class->tree->methods) {
        if (instance->class->is_bundled || method == instance->class->constructor ||
            map_get_pointer(&object_of(instance)->routines, method) ||
            (instance->is_master && text_is(method->head.name, "process")))
            continue;
        const Value *arguments = stand_ins(&l, method, may_guess);
        if (arguments)
            jv_routine_for(f, instance, method, arguments, method->head.span);
        instance->class->has_skipped_method |= !arguments;
    }
}

void jv_check_unused_methods(Front *f, Instance *instance) {
    check_methods(f, instance, false);
}

// A class of statics alone is no struct.
void jv_check_structs(Front *f) {
    for (size_t i = 0; i < f->class_list.count; i++) {
        const Class *class = f->class_list.items[i];
        bool has_member = false;
        EACH (field, class->tree->fields)
            has_member |= !field->is_static;
        if (class->kind == CLASS_DATA && has_member && !class->is_bundled)
            jv_resolve_type(f, &(TypeName){class->tree->name, .span = class->tree->span}, true);
    }
}

// ---- Trials with guessed sizes

static void try_class(Front *f, Class *class) {
    size_t count = class->constructor ? class->constructor->parameters.count : 0;
    int64_t *arguments = NEW_ARRAY(f->arena, int64_t, count + 1);
    for (size_t i = 0; i < count; i++)
        arguments[i] = GUESS;
    jv_mark_hardware(f, class);
    size_t first = f->instances.count;
    Instance *object = jv_instantiate(f, class, NULL, NULL, arguments, count, class->tree->span);
    if (!object)
        return;
    jv_constructor(f, object);
    for (size_t i = first; i < f->instances.count; i++)
        if (object_of(f->instances.items[i])->is_sound && !f->instances.items[i]->run)
            jv_build_lone_run(f, f->instances.items[i]);
}

static bool names_ieee_type(const Front *f) {
    EACH (class, f->class_list)
        for (size_t i = 0; !(*class)->is_bundled && i < (*class)->tree->file->lexed.tokens.count;
             i++) {
            Text word = (*class)->tree->file->lexed.tokens.items[i].text;
            if (text_is(word, "float") || text_is(word, "double"))
                return true;
        }
    return false;
}

// Whether no other size would mend it. Nor can a trial tell which methods hardware would call, and
// so what `float` means in them.
static bool is_certain(const Front *f, const Diagnostic *fault) {
    static const char *const codes[] = {"E1",  "E2",  "E3",  "E4",  "E9",
                                        "E10", "E11", "E12", "E13", "E15"};
    Text code = text_of(fault->code ? fault->code : "");
    return text_is_among(code, codes, COUNT(codes)) || (text_is(code, "E6") && !names_ieee_type(f));
}

void jv_try_the_rest(Front *f) {
    Diags *diags = f->diags, trial = {diags->sources};
    f->diags = &trial;
    f->program = NEW(f->arena, JvProgram);
    for (size_t i = 0; i < f->class_list.count; i++) {
        Class *class = f->class_list.items[i];
        if (class->kind != CLASS_DATA && !class->is_bundled && !class->is_made)
            try_class(f, class);
    }
    for (size_t i = 0; i < f->instances.count; i++)
        check_methods(f, f->instances.items[i], true);
    f->diags = diags;
    EACH (fault, trial.kept)
        if (is_certain(f, fault))
            jv_report(diags, fault->code, fault->message.span, "%s", fault->message.text);
}
