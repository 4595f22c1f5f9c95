// Prints statics, structs, the core's variables and its tables.
#include <inttypes.h>

#include "jv/software/printer.h"

enum { LINE_WIDTH = 96 };

// A Java method has room for 64 KB of code, and a string for 64 KB of text.
enum { MOST_LISTED_IN_JAVA = 3000, MOST_IN_JAVA_STRING = 3000 };

static const char *constant(Printer *p, const Type *type, uint64_t leaf) {
    if (type->kind == TYPE_IEEE)
        return jv_real_literal(p, type, leaf).text;
    if (type->kind == TYPE_BOOLEAN)
        return jv_truth_literal(p, leaf).text;
    return jv_literal(p, jv_integer_of(type, leaf), false).text;
}

static void print_static(Printer *p, Writer *out, const Static *s, const char *name,
                         const Type *type, uint64_t leaf) {
    const char *value = constant(p, type, leaf);
    const char *remark =
        type->kind == TYPE_FIXED ? arena_printf(p->arena, " /* a raw %s */", type->name) : "";
    if (!is_java(p) || strcmp(s->class_name, p->program->name) != 0)
        name = arena_printf(p->arena, "%s_%s", s->class_name, name);
    while (map_get(&p->global_names, text_of(name)) || map_get(&p->reserved, text_of(name)))
        name = text_join(p->arena, name, "_");
    map_put(p->arena, &p->global_names, text_of(name), p);
    if (is_java(p))
        write_format(out, "    public static final %s %s = %s;%s\n", jv_storage(p, type), name,
                     value, remark);
    else
        write_format(out, *value == '-' ? "#define %s (%s)%s\n" : "#define %s %s%s\n", name, value,
                     remark);
}

const char *jv_print_statics(Printer *p) {
    Writer out = writer_in_memory(p->arena);
    EACH (s, p->program->statics) {
        if (!type_is_wide(s->type))
            print_static(p, &out, s, s->name, s->type, s->leaves[0]);
        for (int i = 0; type_is_wide(s->type) && i < s->type->leaf_count; i++)
            print_static(p, &out, s, arena_printf(p->arena, "%s_%d", s->name, i),
                         &(Type){TYPE_INTEGER, .bits = JV_LIMB_BITS}, s->leaves[i]);
    }
    return writer_string(&out);
}

static void print_struct_member(Printer *p, Writer *out, const Type *type, const char *name) {
    if (type->kind == TYPE_ARRAY)
        print_struct_member(p, out, type->element,
                            arena_printf(p->arena, "%s[%d]", name, type->length));
    else if (type_is_wide(type))
        write_format(out, "    uint64_t %s[%d]; /* %s */\n", name, type->leaf_count, type->name);
    else if (type->kind == TYPE_STRUCT)
        write_format(out, "    %s %s;\n", jv_struct_name(p, type), name);
    else
        write_format(out, "    %s %s; /* %s */\n", jv_storage(p, type), name, type->name);
}

const char *jv_print_structs(Printer *p) {
    Writer out = writer_in_memory(p->arena);
    EACH (type, p->program->structs) {
        write_string(&out, "\ntypedef struct {\n");
        EACH (member, (*type)->members)
            print_struct_member(p, &out, member->type, jv_member_name(p, member->name));
        write_format(&out, "} %s;\n", jv_struct_name(p, *type));
    }
    return writer_string(&out);
}

const char *jv_print_members(Printer *p) {
    Writer out = writer_in_memory(p->arena);
    EACH (member, p->members) {
        const Home *home = jv_home(p, *member);
        const Type *type = home->structure ? home->structure : (*member)->type;
        const char *storage = home->structure ? jv_struct_name(p, type) : jv_storage(p, type);
        uint64_t count = (*member)->array.count;
        const char *size = count ? arena_printf(p->arena, "[%" PRIu64 "]", count) : "";
        if (!home->declared)
            continue;
        if (!is_java(p))
            write_format(&out, "    %s %s%s; /* %s */\n", storage, home->declared, size,
                         type->name);
        else if (count)
            write_format(&out, "    private final %s[] %s = new %s%s; // %s\n", storage,
                         home->declared, storage, size, type->name);
        else
            write_format(&out, "    private %s %s; // %s\n", storage, home->declared, type->name);
    }
    return writer_string(&out);
}

static void print_list(Printer *p, Writer *out, const JvVariable *table) {
    uint64_t line = writer_position(out) - LINE_WIDTH;
    for (uint64_t i = 0; i < table->array.count; i++) {
        const char *value = constant(p, table->type, table->initial[i]);
        if (writer_position(out) - line + strlen(value) > LINE_WIDTH) {
            line = writer_position(out);
            write_string(out, is_java(p) ? "\n       " : "\n   ");
        }
        write_char(out, ' ');
        write_string(out, value);
        write_char(out, ',');
    }
    write_string(out, is_java(p) ? "\n    };\n\n" : "\n};\n\n");
}

static void print_packed(Printer *p, Writer *out, const JvVariable *table) {
    const char *name = jv_home(p, table)->declared, *storage = jv_storage(p, table->type);
    write_format(out,
                 "new %s[%" PRIu64 "];\n    static {\n        long[] v = jv_unpack(%s.length, \"",
                 storage, table->array.count, name);
    for (uint64_t i = 0; i < table->array.count; i++) {
        if (i && i % 8 == 0)
            write_string(out,
                         i % MOST_IN_JAVA_STRING ? "\"\n            + \"" : "\",\n            \"");
        write_signed(out, (int64_t)jv_integer_of(table->type, table->initial[i]));
        write_char(out, ' ');
    }
    write_format(out, "\");\n        for (int i = 0; i < v.length; i++) %s[i] = ", name);
    write_format(out,
                 table->type->kind == TYPE_IEEE      ? "jv_%s(v[i])"
                 : table->type->kind == TYPE_BOOLEAN ? "v[i] != 0"
                                                     : "(%s)v[i]",
                 storage);
    write_string(out, ";\n    }\n\n");
}

const char *jv_print_tables(Printer *p) {
    Writer out = writer_in_memory(p->arena);
    uint64_t listed = 0;
    EACH (item, p->tables) {
        const JvVariable *table = *item;
        const char *name = jv_home(p, table)->declared, *storage = jv_storage(p, table->type);
        if (!jv_word_count(&p->words, name))
            continue;
        if (is_java(p))
            write_format(&out, "    private static final %s[] %s = ", storage, name);
        else
            write_format(&out, "%s %s %s[%" PRIu64 "] = ",
                         p->dialect == DIALECT_C ? "static const" : "__constant", storage, name,
                         table->array.count);
        if (is_java(p) && listed + table->array.count > MOST_LISTED_IN_JAVA) {
            print_packed(p, &out, table);
            continue;
        }
        listed += table->array.count;
        write_char(&out, '{');
        print_list(p, &out, table);
    }
    return writer_string(&out);
}
