// Prints routines: their heads, their locals, and the fields that AUTOLOCAL keeps among those.
#include "jv/software/printer.h"

enum { MOST_IN_METHOD = 1500 };

static const Span nowhere = {0};

// Until the routine has been printed, a kept field's home is a local.
static void keep_fields(Printer *p) {
    const Routine *routine = p->routine;
    bool keeps = p->dialect == DIALECT_C && routine->owner->keeps_locals &&
                 !p->program->has_checks && strcmp(routine->function.name, "process") == 0;
    p->kept = keeps ? jv_own_fields(p) : (JvVariables){0};
    EACH (field, p->kept) {
        const char *name = jv_claim(p, &p->local_names, (*field)->name);
        map_put_pointer(p->arena, &p->names, *field, jv_home(p, *field));
        map_put_pointer(p->arena, &p->homes, *field, CLONE(p->arena, Home, name, "", name));
    }
}

static const char *lasting_place(Printer *p, const JvVariable *field) {
    const Home *home = map_get_pointer(&p->names, field);
    return text_join(p->arena, home->before, home->after);
}

void jv_print_copies_back(Printer *p) {
    EACH (field, p->kept)
        jv_line(p, nowhere, "%s = %s;", lasting_place(p, *field), jv_place(p, *field, NULL));
}

static void declare_locals(Printer *p, const Map *words) {
    EACH (field, p->kept)
        jv_line(p, nowhere, "%s %s = %s;", jv_storage(p, (*field)->type), jv_place(p, *field, NULL),
                lasting_place(p, *field));
    EACH (local, p->routine->function.locals) {
        const Type *type = variable_of(*local)->type;
        const Home *home = jv_home(p, variable_of(*local));
        if (!home->declared || !jv_word_count(words, home->declared))
            continue;
        if (home->structure)
            jv_line(p, nowhere, "%s %s = {0};", jv_struct_name(p, home->structure), home->declared);
        else
            jv_line(p, nowhere, "%s %s = %s;",
                    jv_storage(p, home->is_loose ? &(Type){TYPE_INTEGER, .bits = 64} : type),
                    home->declared, type->kind == TYPE_BOOLEAN && is_java(p) ? "false" : "0");
    }
}

static void declare_as_fields(Printer *p, const IrVars *variables) {
    EACH (item, *variables) {
        const JvVariable *v = variable_of(*item);
        const Home *home = jv_home(p, v);
        if (!home->declared)
            continue;
        write_format(p->parts, "    private %s %s;\n", jv_storage(p, v->type), home->declared);
        if (v->role != ROLE_WIRE)
            jv_line(p, nowhere, "%s = %s;", home->before,
                    v->var.storage == IR_PARAMETER  ? home->declared
                    : v->type->kind == TYPE_BOOLEAN ? "false"
                                                    : "0");
    }
}

// C compilers warn of these.
static void excuse_unread(Printer *p, const IrVars *variables, const Map *words) {
    for (size_t i = 0; i < variables->count; i++) {
        const Home *home = jv_home(p, variable_of(variables->items[i]));
        int count = home->declared ? jv_word_count(words, home->declared) : -1, writes = 0;
        for (int leaf = 0; count > 0 && leaf < (home->structure ? home->structure->leaf_count : 1);
             leaf++)
            writes += jv_home(p, variable_of(variables->items[i + (size_t)leaf]))->printed_writes;
        if (count == writes && (count || variables->items[i]->storage == IR_PARAMETER))
            jv_line(p, nowhere, "(void)%s;", home->declared);
    }
}

static void print_head(Printer *p) {
    const Routine *routine = p->routine;
    Writer parameters = writer_in_memory(p->arena);
    if (!is_java(p))
        write_string(&parameters, "jv_core *JV_RESTRICT self");
    EACH (parameter, routine->function.parameters)
        write_format(&parameters, "%s%s %s", parameters.buffer.count ? ", " : "",
                     jv_storage(p, variable_of(*parameter)->type),
                     jv_home(p, variable_of(*parameter))->declared);
    p->line = 0;
    jv_line(p, routine->function.span, "%s %s %s(%s) {", is_java(p) ? "private" : "static",
            routine->result ? jv_storage(p, routine->result) : "void", jv_routine_name(p, routine),
            writer_string(&parameters));
}

static const char *body_text(Printer *p) {
    Writer body = writer_in_memory(p->arena);
    p->out = &body;
    p->indent = 1 + is_java(p);
    p->line = 0;
    if (!jv_print_body(p, p->routine))
        return writer_string(&body);
    jv_print_copies_back(p);
    if (p->routine->result) // it never gets here, but a compiler cannot tell
        jv_line(
            p, nowhere, "return %s;",
            jv_typed(p, ir_const(p->arena, p->routine->result->bits, 0), p->routine->result).text);
    return writer_string(&body);
}

static const char *print_routine(Printer *p, const Routine *routine) {
    const IrFunction *function = &routine->function;
    p->routine = routine;
    p->local_names = (Map){0};
    p->operations = 0;
    keep_fields(p);
    jv_fold_wires(p);
    p->parts =
        is_java(p) && p->operations > MOST_IN_METHOD ? CLONE(p->arena, Writer, p->arena) : NULL;
    p->wires = p->parts ? (int)p->member_names.count : 0;
    jv_name_locals(p, &function->parameters);
    jv_name_locals(p, &function->locals);
    const char *body = body_text(p);
    Map words = {0};
    jv_count_words(p->arena, &words, body);
    jv_count_words(p->arena, &p->words, body);
    if (p->parts)
        jv_count_words(p->arena, &p->words, text_copy(p->arena, text_of(writer_string(p->parts))));

    Writer out = writer_in_memory(p->arena);
    p->out = &out;
    p->indent--;
    print_head(p);
    p->indent++;
    if (p->parts) {
        declare_as_fields(p, &function->parameters);
        declare_as_fields(p, &function->locals);
    } else {
        declare_locals(p, &words);
    }
    if (!is_java(p)) {
        excuse_unread(p, &function->parameters, &words);
        excuse_unread(p, &function->locals, &words);
        if (!jv_word_count(&words, "self"))
            jv_line(p, nowhere, "(void)self;");
    }
    write_format(&out, "%s%s}\n\n", body, is_java(p) ? "    " : "");
    if (p->parts)
        write_format(&out, "%s\n", writer_string(p->parts));
    EACH (field, p->kept)
        map_put_pointer(p->arena, &p->homes, *field, map_get_pointer(&p->names, *field));
    return writer_string(&out);
}

const char *jv_print_routines(Printer *p) {
    const Routines *routines = &p->program->routines;
    Strings texts = {0};
    EACH (routine, *routines)
        jv_routine_name(p, *routine);
    for (size_t i = routines->count; i--;)
        if (jv_word_count(&p->words, jv_routine_name(p, routines->items[i])))
            PUSH(p->arena, texts, print_routine(p, routines->items[i]));
    Writer out = writer_in_memory(p->arena);
    while (texts.count)
        write_string(&out, texts.items[--texts.count]);
    return writer_string(&out);
}
