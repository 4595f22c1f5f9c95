// Makes types from their names.
#include "jv/front/lower.h"

const Type *jv_integer(Front *f, int bits, bool is_signed) {
    const Type **type = &f->integers[is_signed][bits];
    if (!*type)
        *type = CLONE(f->arena, Type, TYPE_INTEGER,
                      arena_printf(f->arena, "%sint%d", is_signed ? "" : "u", bits), bits,
                      is_signed, 0, (bits + JV_LIMB_BITS - 1) / JV_LIMB_BITS);
    return *type;
}

const Type *jv_array_of(Front *f, const Type *element, int length, bool is_member) {
    if (element->kind == TYPE_ERROR)
        return element;
    size_t stem = strcspn(element->name, "[");
    const char *name = arena_printf(f->arena, "%.*s[%.0d]%s", (int)stem, element->name, length,
                                    element->name + stem);
    int copies = is_member ? length : 1;
    return CLONE(f->arena, Type, TYPE_ARRAY, name, element->bits * copies,
                 .leaf_count = element->leaf_count * copies, element, length, is_member);
}

const Type *jv_leaf_type(Front *f, const Type *type, int leaf) {
    for (type = jv_innermost(type); jv_part_count(type);) {
        Member part = jv_part(type, jv_part_with_leaf(type, leaf));
        type = part.type;
        leaf -= part.first_leaf;
    }
    if (!type_is_wide(type))
        return type;
    return leaf + 1 < type->leaf_count
               ? jv_integer(f, JV_LIMB_BITS, false)
               : jv_integer(f, type->bits - leaf * JV_LIMB_BITS, type->is_signed);
}

// The digits after `int` or `uint`, if that is all that the name is.
static Text width_in(Text name) {
    size_t stem = (size_t)(name.length && *name.start == 'u') + strlen("int");
    if (name.length <= stem || memcmp(name.start + stem - strlen("int"), "int", strlen("int")) != 0)
        return (Text){0};
    for (size_t i = stem; i < name.length; i++)
        if (!is_digit(name.start[i]))
            return (Text){0};
    return (Text){name.start + stem, name.length - stem};
}

bool jv_names_scalar(void *context, Text name) {
    return width_in(name).length || map_get(&((Front *)context)->types, name);
}

bool jv_names_java_class(Text name) {
    static const char *const names[] = {"Arrays", "Boolean", "Byte",  "Character", "Double",
                                        "Float",  "Integer", "Long",  "Math",      "Object",
                                        "Short",  "String",  "System"};
    return text_is_among(name, names, COUNT(names));
}

static const Type *member_type(Front *f, Class *class, const Declaration *field) {
    const Node *size = field->value;
    const Type *type = jv_resolve_type(
        f, &(TypeName){field->type.name, field->type.element, 0, field->type.span}, true);
    bool is_sized = size && size->kind == NODE_NEW &&
                    size->type.dimensions == field->type.dimensions && size->type.dimensions;
    if (field->type.dimensions ? !is_sized : size || field->is_final)
        return jv_wrong_type(
            f, "E12", field->span,
            "a struct's member has no initial value; an array is written `T[] name = new T[N]`");
    if (type->kind != TYPE_ERROR && !type_is_value(type))
        return jv_wrong_type(f, "E12", field->type.span,
                             "a struct holds only numbers, booleans, structs and arrays of those");
    for (size_t i = is_sized ? size->items.count : 0; i-- && type->kind != TYPE_ERROR;) {
        Lowerer l = jv_lowerer(f, class, NULL, false);
        int64_t length = jv_constant_in(&l, size->items.items[i], "E7", "the size", 1, JV_MAX_BITS);
        if (length * type->bits > JV_MAX_BITS)
            return jv_wrong_type(f, "E5", field->span, "a struct has at most 4096 bits");
        type = jv_array_of(f, type, (int)length, true);
    }
    return type;
}

static void lay_out_struct(Front *f, Class *class) {
    Type *type = class->type;
    class->is_being_laid_out = true;
    EACH (field, class->tree->fields) {
        const Type *member = field->is_static ? f->error : member_type(f, class, field);
        if (member->kind != TYPE_ERROR && type->bits + member->bits > JV_MAX_BITS)
            member = jv_wrong_type(f, "E5", field->span, "a struct has at most 4096 bits");
        type->kind = member->kind == TYPE_ERROR && !field->is_static ? TYPE_ERROR : type->kind;
        if (member->kind == TYPE_ERROR)
            continue;
        PUSH(f->arena, type->members,
             (Member){text_copy(f->arena, field->name), member, type->leaf_count});
        type->bits += member->bits;
        type->leaf_count += member->leaf_count;
    }
    if (!type->bits && type->kind != TYPE_ERROR)
        type->kind =
            jv_wrong_type(f, "E12", class->tree->span, "a struct needs at least one member")->kind;
    class->is_being_laid_out = false;
    PUSH(f->arena, f->program->structs, type);
}

static const Type *type_of_class(Front *f, Class *class, Span at) {
    if (class->is_being_laid_out)
        return jv_wrong_type(f, "E12", at, "the struct `%s` cannot hold itself", class->name);
    if (class->type || !jv_descend(f, at))
        return class->type ? class->type : f->error;
    class->type = CLONE(f->arena, Type, class->kind == CLASS_DATA ? TYPE_STRUCT : TYPE_OBJECT,
                        class->name, .class = class);
    if (class->kind == CLASS_DATA)
        lay_out_struct(f, class);
    f->depth--;
    return class->type;
}

static const Type *type_named(Front *f, Text name, Span at, bool in_hardware) {
    const Type *type = map_get(&f->types, name);
    uint64_t bits;
    if (type)
        return in_hardware ? jv_fixed_twin(f, type) : type;
    if (width_in(name).length)
        return read_digits(width_in(name), 10, &bits) && bits && bits <= JV_MAX_BITS
                   ? jv_integer(f, (int)bits, *name.start != 'u')
                   : jv_wrong_type(f, "E5", at, "an integer has 1 to 4096 bits");
    size_t errors = f->diags->errors;
    Class *class = jv_find_class(f, name);
    if (class || f->diags->errors > errors)
        return class ? type_of_class(f, class, at) : f->error;
    if (jv_names_java_class(name))
        return jv_wrong_type(f, "E2", at, "Java's library is not part of JavaVerilog");
    Suggestion suggestion = {name};
    if (!diags_are_full(f->diags)) {
        map_suggest(&f->types, &suggestion);
        map_suggest(&f->classes, &suggestion);
    }
    return jv_wrong_type(f, "E3", at, "there is no type `%.*s`, and no file `%.*s.jv`%s",
                         TEXT_ARGS(name), TEXT_ARGS(name), suggestion_hint(f->arena, &suggestion));
}

static const Type *flow_type(Front *f, const TypeName *name) {
    const Type *element = type_named(f, name->element, name->span, true);
    if (element->kind == TYPE_ERROR || !jv_check_element(f, element, name->span))
        return f->error;
    return CLONE(f->arena, Type, text_is(name->name, "Stream") ? TYPE_STREAM : TYPE_BUFFER,
                 arena_printf(f->arena, "%.*s<%s>", TEXT_ARGS(name->name), element->name),
                 .element = element);
}

const Type *jv_resolve_type(Front *f, const TypeName *name, bool in_hardware) {
    if (text_is(name->name, "void") && !name->dimensions)
        return f->nothing;
    const Type *type = name->element.length ? flow_type(f, name)
                                            : type_named(f, name->name, name->span, in_hardware);
    if (name->dimensions && type->kind != TYPE_ERROR && !type_is_value(type))
        return jv_wrong_type(f, "E2", name->span,
                             "an array holds only numbers, booleans and structs");
    for (int i = 0; i < name->dimensions; i++)
        type = jv_array_of(f, type, 0, false);
    return type;
}
