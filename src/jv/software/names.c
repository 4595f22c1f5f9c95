// Names, and where each variable is kept.
#include "jv/software/printer.h"

static bool is_reserved(const Printer *p, Text name) {
    while (name.length > 1 && name.start[name.length - 1] == '_')
        name.length--;
    bool may_be_macro = name.length > 2 && !is_java(p);
    for (size_t i = 0; i < name.length; i++)
        may_be_macro &= name.start[i] < 'a';
    bool may_be_type = name.length > 2 && memcmp(name.start + name.length - 2, "_t", 2) == 0;
    return may_be_macro || may_be_type || map_get(&p->reserved, name);
}

// Different names stay different.
const char *jv_member_name(const Printer *p, const char *name) {
    if (*name == '_' || strncmp(name, "jv_", 3) == 0 || strncmp(name, "my_", 3) == 0)
        return text_join(p->arena, "my_", name);
    return is_reserved(p, text_of(name)) || map_get(&p->global_names, text_of(name)) == p
               ? text_join(p->arena, name, "_")
               : name;
}

// `turns[].re` becomes `turns_re`.
static const char *flattened(Arena *arena, const char *name) {
    char *flat = text_copy(arena, text_of(name)), *end = flat;
    for (; *name; name++)
        if (*name != ']' && !(*name == '[' && name[1] == ']'))
            *end++ = is_name_char(*name) ? *name : '_';
    *end = 0;
    return flat;
}

const char *jv_claim(Printer *p, Map *scope, const char *wanted) {
    const char *stem = jv_member_name(p, flattened(p->arena, wanted)), *name = stem;
    for (int n = 2; map_get(scope, text_of(name)) || map_get(&p->global_names, text_of(name)) ||
                    (scope == &p->global_names && map_get(&p->local_names, text_of(name)));
         n++)
        name = arena_printf(p->arena, "%s_%d", stem, n);
    map_put(p->arena, scope, text_of(name), name);
    return name;
}

static const char *global_name(Printer *p, const void *thing, const char *owner, const char *name) {
    const char *known = map_get_pointer(&p->names, thing);
    if (!known) {
        known = jv_claim(p, &p->global_names, arena_printf(p->arena, "%s_%s", owner, name));
        map_put_pointer(p->arena, &p->names, thing, known);
    }
    return known;
}

const char *jv_routine_name(Printer *p, const Routine *routine) {
    const Instance *owner = routine->owner;
    return global_name(p, routine,
                       owner->name                ? owner->name
                       : owner == p->program->top ? "core"
                                                  : "common",
                       routine->function.name);
}

const char *jv_struct_name(Printer *p, const Type *type) {
    return global_name(p, type->class, p->program->name, type->name);
}

const char *jv_channel_name(Printer *p, const Channel *channel) {
    size_t i = 0;
    while (p->program->channels.items[i] != channel)
        i++;
    return i == 0 ? "jv_input" : i == 1 ? "jv_output" : arena_printf(p->arena, "jv_link%zu", i - 1);
}

static const char *self_of(const Printer *p) {
    return is_java(p) ? "this." : "self->";
}

Home *jv_home(Printer *p, const JvVariable *v) {
    Home *home = map_get_pointer(&p->homes, v);
    if (home)
        return home;
    home = CLONE(p->arena, Home, .after = "");
    map_put_pointer(p->arena, &p->homes, v, home);
    if (v->role == ROLE_STATIC || v->is_rom) {
        home->before = home->declared = global_name(p, v, "rom", v->name);
        PUSH(p->arena, p->tables, (JvVariable *)v);
    } else if (v->role > ROLE_LOCAL) {
        home->declared = jv_claim(p, &p->member_names,
                                  text_join(p->arena, jv_object_path(p->arena, v->owner), v->name));
        home->before = text_join(p->arena, self_of(p), home->declared);
        PUSH(p->arena, p->members, (JvVariable *)v);
    }
    return home;
}

const IrExpr *jv_given(Printer *p, const char *name, int bits) {
    JvVariable *v = CLONE(p->arena, JvVariable, {name, bits, IR_LOCAL},
                          .type = CLONE(p->arena, Type, TYPE_INTEGER, .bits = bits, true),
                          ROLE_LOCAL, .range = range_full(bits));
    jv_home(p, v)->before = name;
    return ir_var(p->arena, &v->var);
}

// ---- Structs

static bool has_wide_member(const Type *type) {
    EACH (member, type->members)
        if (has_wide_member(member->type))
            return true;
    return type->kind == TYPE_ARRAY ? has_wide_member(type->element) : type_is_wide(type);
}

// The C struct that a declaration, or each of its elements, is kept in; or NULL if its leaves are
// variables of their own. So they are in Java, where that makes them values.
static const Type *structure_of(const Printer *p, const JvVariable *first) {
    const Type *type = first->whole ? jv_innermost(first->whole) : NULL;
    return type && !is_java(p) && type->kind == TYPE_STRUCT && !has_wide_member(type) ? type : NULL;
}

static const char *selectors(const Printer *p, const Type *type, int leaf) {
    if (!jv_part_count(type))
        return "";
    int index = jv_part_with_leaf(type, leaf);
    Member part = jv_part(type, index);
    const char *rest = selectors(p, part.type, leaf - part.first_leaf);
    return part.name ? arena_printf(p->arena, ".%s%s", jv_member_name(p, part.name), rest)
                     : arena_printf(p->arena, "[%d]%s", index, rest);
}

static void place_in_struct(Printer *p, JvVariable *const *leaves, const Type *structure,
                            const char *prefix, const char *name) {
    for (int i = 0; i < structure->leaf_count; i++)
        map_put_pointer(p->arena, &p->homes, leaves[i],
                        CLONE(p->arena, Home, text_join(p->arena, prefix, name),
                              selectors(p, structure, i), i ? NULL : name, structure));
}

static void name_field(Printer *p, const Instance *owner, const JvField *field) {
    const Type *structure = structure_of(p, field->leaves[0]);
    if (structure)
        place_in_struct(
            p, field->leaves, structure, self_of(p),
            jv_claim(p, &p->member_names,
                     text_join(p->arena, jv_object_path(p->arena, owner), field->name)));
    for (int i = 0; i < field->type->leaf_count; i++)
        if (structure)
            PUSH(p->arena, p->members, field->leaves[i]);
        else
            jv_home(p, field->leaves[i]);
}

void jv_name_locals(Printer *p, const IrVars *locals) {
    for (size_t i = 0; i < locals->count; i++) {
        JvVariable *v = variable_of(locals->items[i]);
        const Type *structure =
            v->role == ROLE_LOCAL && v->var.storage == IR_LOCAL ? structure_of(p, v) : NULL;
        Home *home = jv_home(p, v);
        if (structure) {
            const char *name = text_copy(p->arena, (Text){v->name, strcspn(v->name, ".")});
            place_in_struct(p, (JvVariable *const *)locals->items + i, structure, "",
                            jv_claim(p, &p->local_names, name));
            i += (size_t)structure->leaf_count - 1;
        } else if (!home->folded && (v->role != ROLE_WIRE || home->reads || home->writes)) {
            home->declared = jv_claim(
                p, p->parts ? &p->member_names : &p->local_names,
                v->role == ROLE_WIRE ? arena_printf(p->arena, "t%d", ++p->wires) : v->name);
            home->before = text_join(p->arena, p->parts ? self_of(p) : "", home->declared);
        }
    }
}

static bool is_word_of(Arena *arena, const char *words, const char *name) {
    Map counts = {0};
    jv_count_words(arena, &counts, words);
    return jv_word_count(&counts, name);
}

bool jv_can_name_core(Arena *arena, const char *name) {
    return strncmp(text_join(arena, name, "_"), "jv_", strlen("jv_")) != 0 &&
           !is_word_of(arena, "Stream JvChannel JvRunner JvSetting java", name) &&
           !is_word_of(arena, "_ permits record sealed var yield", name);
}

const char *jv_c_type_name(Arena *arena, const char *name) {
    bool is_taken = is_word_of(arena, jv_bundled_text("c.words"), name) ||
                    is_word_of(arena, "BUFSIZ EOF FILE INFINITY NAN NULL", name);
    return is_taken ? text_join(arena, name, "_") : name;
}

static void reserve_global(Printer *p, const char *name) {
    map_put(p->arena, &p->global_names, text_of(name), p);
}

Printer *jv_printer(Arena *arena, const JvProgram *program, Dialect dialect) {
    static const char *const calls[] = {"new",      "free",     "open",     "close",
                                        "process",  "set",      "get",      "set_real",
                                        "get_real", "set_bits", "get_bits", "reset"};
    Printer *p = CLONE(arena, Printer, arena, program, dialect, {arena});
    jv_count_words(arena, &p->reserved, jv_bundled_text(is_java(p) ? "java.words" : "c.words"));
    if (dialect == DIALECT_OPENCL)
        jv_count_words(arena, &p->reserved, jv_bundled_text("opencl.words"));
    reserve_global(p, program->name);
    for (size_t i = 0; i < COUNT(calls); i++)
        reserve_global(p, arena_printf(arena, "%s_%s", program->name, calls[i]));
    jv_hole(&p->holes, "name", "%s", program->name);
    jv_hole(&p->holes, "statics", "%s", jv_print_statics(p));
    EACH (instance, program->instances)
        EACH (field, (*instance)->fields)
            if (field->leaves && !field->leaves[0]->is_rom)
                name_field(p, *instance, field);
    return p;
}

// ---- Types

int jv_storage_bits(const Printer *p, const Type *type) {
    return lane_bits(&(Type){.bits = type->bits + (is_java(p) && !type->is_signed)});
}

const char *jv_storage(const Printer *p, const Type *type) {
    if (type->kind == TYPE_IEEE)
        return type->bits == 64 ? "double" : "float";
    int bits = jv_storage_bits(p, type);
    if (!is_java(p))
        return arena_printf(p->arena, "%sint%d_t", type->is_signed ? "" : "u", bits);
    return type->kind == TYPE_BOOLEAN ? "boolean"
           : bits == 8                ? "byte"
           : bits == 16               ? "short"
           : bits == 32               ? "int"
                                      : "long";
}
