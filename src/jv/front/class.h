// The classes and types that a core uses, and the lists that tune it.
#pragma once

#include "jv/front.h"
#include "jv/front/tree.h"

typedef struct Binding Binding;

typedef enum { CLASS_CORE, CLASS_COMPONENT, CLASS_DATA } ClassKind;

struct Class {
    ClassTree *tree;
    const char *name;
    ClassKind kind;
    bool is_bundled;
    Map fields, methods; // Declaration and Method, by name
    Method *constructor;
    Map statics; // the Binding of each that has been worked out
    Type *type;
    bool is_being_laid_out;
    bool is_made;
    bool has_skipped_method; // so some of its directives may have had no chance to be used
};

typedef struct {
    Arena *arena;
    Diags *diags;
    const JvOptions *options;
    JvProgram *program;
    const char *path;
    Map types, tasks, classes;
    VEC(Class *) class_list;
    Class *top_class;
    const Type *error, *nothing, *boolean, *fptx, *dptx, *ieee[2]; // float, then double
    const Type *integers[2][JV_MAX_BITS + 1]; // unsigned and signed, once they are made
    Instance *common[2]; // CoreCommon for `fptx` and `dptx`, once they are needed
    VEC(Instance *) instances;
    uint64_t element_count, work; // so far, against their limits
    int depth;                    // of methods, statics and objects that wait for others
} Front;

// lists.c. False if it reported an error.
bool jv_read_lists(Front *f);
int jv_task_clocks(const Front *f, const char *name);

// The file of that name beside the source, or in the folder with that number, from 1. NULL if
// there is none.
const Source *jv_find_file(Front *f, const char *name, size_t folder);

// types.c
const Type *jv_integer(Front *f, int bits, bool is_signed);
const Type *jv_array_of(Front *f, const Type *element, int length, bool is_member);
const Type *jv_leaf_type(Front *f, const Type *type, int leaf);
TypeTest jv_names_scalar;
bool jv_names_java_class(Text name);

// `float` and `double` are fixed point if it is `in_hardware`.
const Type *jv_resolve_type(Front *f, const TypeName *name, bool in_hardware);

// classes.c
bool jv_load_classes(Front *f, const Source *source, bool is_bundled);
Class *jv_find_class(Front *f, Text name); // reads its file, if need be
void jv_mark_hardware(Front *f, Class *class);

static inline bool is_process_name(Text name) {
    return name.length >= strlen("process") &&
           memcmp(name.start, "process", strlen("process")) == 0;
}

// Counts one more level of things that wait for each other. False, after an error, if too many do.
bool jv_descend(Front *f, Span at);
