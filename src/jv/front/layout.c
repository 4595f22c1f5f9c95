// Gives each variable its words on the bus, and writes the map of them.
#include <zlib.h>

#include "jv/front/lower.h"

enum { FIRST_WORD = 16, MOST_WORDS = 1 << 22 };

typedef struct {
    Front *f;
    Writer map;
    uint64_t word;
} Layout;

static Access access_of(const JvVariable *v, bool is_public) {
    if (!v->is_in_hardware)
        return ACCESS_NONE;
    return is_public                                                      ? ACCESS_READ_WRITE
           : v->is_written_by_setup || v->array.count > JV_MOST_REGISTERS ? ACCESS_WRITE
                                                                          : ACCESS_NONE;
}

static uint32_t words_of(JvVariable *const *leaves, int count) {
    uint32_t words = 0;
    for (int i = 0; i < count; i++)
        words += leaves[i]->type->bits > 32 ? 2 : 1;
    return words;
}

static bool holds_structs(const Type *type) {
    return type->kind == TYPE_ARRAY ? holds_structs(type->element) : type->kind == TYPE_STRUCT;
}

// A line for each scalar or array of scalars. All of one are on the bus alike.
static void write_lines(Layout *l, const Type *type, JvVariable *const *leaves, const char *name) {
    static const char *const accesses[] = {"-", "w", "rw"};
    Arena *arena = l->f->arena;
    if (!holds_structs(type)) {
        Access access = ACCESS_NONE;
        for (int i = 0; i < type->leaf_count; i++)
            access = MAX(access, leaves[i]->access);
        for (int i = 0; i < type->leaf_count; i++)
            leaves[i]->access = access;
        uint64_t words = words_of(leaves, type->leaf_count) * jv_element_count(type);
        write_format(&l->map, "%u %u %s %s %s\n", (unsigned)l->word, (unsigned)words,
                     accesses[access], type->name, name);
        l->word += words;
        return;
    }
    EACH (member, type->members)
        write_lines(l, member->type, leaves + member->first_leaf,
                    arena_printf(arena, "%s.%s", name, member->name));
    for (int i = 0; i < type->length; i++)
        write_lines(l, type->element,
                    leaves + (type->is_member ? i * type->element->leaf_count : 0),
                    arena_printf(arena, "%s[%d]", name, i));
}

static const char *path_of(Layout *l, const char *prefix, const JvField *field,
                           const JvVariable *leaf) {
    Writer path = writer_in_memory(l->f->arena);
    write_format(&path, "%s%s", prefix, field->name);
    for (const Type *type = field->type; type_is_memory(type); type = type->element)
        write_format(&path, "[<%d]", type->length);
    write_string(&path, leaf->name + strlen(field->name) + (leaf->array.count ? strlen("[]") : 0));
    return writer_string(&path);
}

static bool lay_out_field(Layout *l, const JvField *field, const char *prefix, bool is_seen) {
    uint32_t stride = words_of(field->leaves, field->type->leaf_count), word = (uint32_t)l->word;
    if (l->word + stride * jv_element_count(field->type) > MOST_WORDS) {
        jv_report(l->f->diags, "E14", field->span,
                  "with this the variables take more than the bus's %d words", MOST_WORDS);
        return false;
    }
    for (int i = 0; i < field->type->leaf_count; i++) {
        JvVariable *leaf = field->leaves[i];
        leaf->access = access_of(leaf, field->is_public);
        leaf->word = word;
        leaf->stride = stride;
        word += words_of(&leaf, 1);
        PUSH(l->f->arena, l->f->program->settings,
             (Setting){leaf, is_seen && field->is_public ? path_of(l, prefix, field, leaf) : NULL});
    }
    write_lines(l, field->type, field->leaves, text_join(l->f->arena, prefix, field->name));
    return true;
}

static bool lay_out_object(Layout *l, const Instance *object, const char *prefix, bool is_seen) {
    EACH (field, object->fields) {
        if (field->object &&
            !lay_out_object(l, field->object,
                            arena_printf(l->f->arena, "%s%s.", prefix, field->name),
                            is_seen && field->is_public))
            return false;
        if (field->leaves && !field->leaves[0]->is_rom && !lay_out_field(l, field, prefix, is_seen))
            return false;
    }
    return true;
}

void jv_lay_out(Front *f) {
    JvProgram *program = f->program;
    Layout l = {f, writer_in_memory(f->arena), FIRST_WORD};
    lay_out_object(&l, program->top, "", true);
    program->word_end = (uint32_t)l.word;
    program->map = writer_string(&l.map);
    program->signature = (uint32_t)crc32_z(0, (const Bytef *)program->map, strlen(program->map));
}
