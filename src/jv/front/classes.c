// Finds classes in their files, and tells hardware code from setup code by the names that it uses.
#include "jv/front/class.h"

bool jv_descend(Front *f, Span at) {
    enum { DEEPEST = 100 };
    if (f->depth == DEEPEST)
        jv_report(f->diags, "E20", at,
                  "calls, objects, structs or statics lie more than %d deep in each other",
                  DEEPEST);
    return f->depth < DEEPEST && ++f->depth;
}

static void index_method(Front *f, Class *class, Method *method) {
    const Declaration *head = &method->head;
    bool is_constructor = !head->type.name.length;
    method->class = class;
    if (class->kind == CLASS_DATA)
        jv_report(f->diags, "E12", head->span,
                  "a class that extends `DataTypes` has no methods and no constructor");
    else if (is_constructor ? class->constructor != NULL
                            : map_get(&class->methods, head->name) != NULL)
        jv_report(f->diags, "E2", head->span,
                  "Java's overloading is not part of JavaVerilog, and there is another `%.*s`",
                  TEXT_ARGS(head->name));
    else if (is_constructor)
        class->constructor = method;
    else
        map_put(f->arena, &class->methods, head->name, method);
}

static void add_class(Front *f, ClassTree *tree, bool is_bundled) {
    static const char *const bases[] = {"Core", "Component", "DataTypes"};
    Class *class =
        CLONE(f->arena, Class, tree, text_copy(f->arena, tree->name), .is_bundled = is_bundled);
    while (class->kind < CLASS_DATA && !text_is(tree->base, bases[class->kind]))
        class->kind++;
    if (!text_is(tree->base, bases[class->kind]))
        jv_report(f->diags, "E2", tree->base_span,
                  "a class extends `Core`, `Component` or `DataTypes`, and no other");
    if (map_get(&f->classes, tree->name) || jv_names_scalar(f, tree->name))
        jv_report(f->diags, "E3", tree->span, "there is already a type `%s`", class->name);
    EACH (field, tree->fields) {
        if (map_get(&class->fields, field->name))
            jv_report(f->diags, "E3", field->span, "`%s` already has a `%.*s`", class->name,
                      TEXT_ARGS(field->name));
        map_put(f->arena, &class->fields, field->name, field);
    }
    EACH (method, tree->methods)
        index_method(f, class, method);
    map_put(f->arena, &f->classes, tree->name, class);
    PUSH(f->arena, f->class_list, class);
}

bool jv_load_classes(Front *f, const Source *source, bool is_bundled) {
    size_t errors = f->diags->errors;
    SourceFile *file = jv_parse(f->arena, f->diags, source, jv_names_scalar, f);
    if (!file)
        return false;
    const char *file_name = path_file_name(source->path);
    Text stem = {file_name, strcspn(file_name, ".")};
    bool has_public = false;
    EACH (tree, file->classes) {
        if (tree->is_public && !text_equal(tree->name, stem))
            jv_report(f->diags, "E3", tree->span, "the public class of `%s` must be named `%.*s`",
                      file_name, TEXT_ARGS(stem));
        has_public |= tree->is_public;
        add_class(f, tree, is_bundled);
    }
    if (!has_public)
        jv_report(f->diags, "E3",
                  file->classes.count ? file->classes.items->span : (Span){source->base},
                  "the file needs a `public class %.*s`", TEXT_ARGS(stem));
    return f->diags->errors == errors;
}

Class *jv_find_class(Front *f, Text name) {
    const char *file_name = arena_printf(f->arena, "%.*s.jv", TEXT_ARGS(name));
    for (size_t folder = 0;
         folder <= f->options->include_folders.count && !map_get(&f->classes, name); folder++) {
        const Source *source = jv_find_file(f, file_name, folder);
        if (source && !jv_load_classes(f, source, false))
            return NULL;
    }
    return map_get(&f->classes, name);
}

typedef struct {
    Class *class;
    Method *method;
} Caller;

typedef struct {
    Front *f;
    Caller at;
    VEC(Caller) pending;
    Map seen; // classes
} Marker;

static bool is_among(const Declarations *list, Text name) {
    EACH (declaration, *list)
        if (text_equal(declaration->name, name))
            return true;
    return false;
}

static bool is_local(const Marker *m, const Node *node) {
    return is_among(&m->at.method->parameters, node->name) ||
           is_among(&m->at.method->locals, node->name);
}

// The field that a node names, or NULL.
static Declaration *field_named(const Marker *m, const Node *node) {
    bool may_be_field =
        node->kind == NODE_NAME || (node->kind == NODE_MEMBER && node_is_this(node->parts[0]));
    Declaration *field = may_be_field ? map_get(&m->at.class->fields, node->name) : NULL;
    return field && node->kind == NODE_NAME && is_local(m, node) ? NULL : field;
}

// The class whose members follow `subject` and a dot, or NULL.
static Class *class_before_dot(const Marker *m, const Node *subject) {
    if (!subject || node_is_this(subject))
        return m->at.class;
    const Declaration *field = field_named(m, subject);
    if (field)
        return map_get(&m->f->classes, field->type.name);
    return subject->kind == NODE_NAME && !is_local(m, subject) ? jv_find_class(m->f, subject->name)
                                                               : NULL;
}

static void mark_method(Marker *m, Class *class, Text name) {
    Method *method = class ? map_get(&class->methods, name) : NULL;
    if (!method || method->is_hardware)
        return;
    method->is_hardware = true;
    PUSH(m->f->arena, m->pending, (Caller){class, method});
}

static bool mark_node(const Node *node, void *context) {
    Marker *m = context;
    bool has_dot = node->kind == NODE_MEMBER || node->kind == NODE_CALL;
    Class *class = has_dot ? class_before_dot(m, node->parts[0]) : NULL;
    Declaration *field = node->kind == NODE_MEMBER && class ? map_get(&class->fields, node->name)
                                                            : field_named(m, node);
    if (field)
        field->is_named_by_hardware = true;
    if (node->kind == NODE_CALL)
        mark_method(m, class, node->name);
    return false;
}

// Reads the classes of its fields too.
static void mark_class(Marker *m, Class *class) {
    if (!class || map_get_pointer(&m->seen, class) || !jv_descend(m->f, class->tree->span))
        return;
    map_put_pointer(m->f->arena, &m->seen, class, class);
    EACH (method, class->tree->methods)
        if (is_process_name(method->head.name) ||
            (class->is_bundled && method != class->constructor))
            mark_method(m, class, method->head.name);
    EACH (field, class->tree->fields)
        if (!field->type.element.length && !jv_names_scalar(m->f, field->type.name))
            mark_class(m, jv_find_class(m->f, field->type.name));
    m->f->depth--;
}

void jv_mark_hardware(Front *f, Class *class) {
    Marker m = {f};
    mark_class(&m, class);
    while (m.pending.count) {
        m.at = m.pending.items[--m.pending.count];
        jv_any_node_of(m.at.method, mark_node, &m);
    }
}
