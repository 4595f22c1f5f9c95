// The parts of a core that every dialect has, and that its skeleton has holes for.
#include <inttypes.h>

#include "jv/software/printer.h"

static const Span nowhere = {0};

static Writer *start_text(Printer *p, int indent) {
    p->indent = indent + is_java(p);
    return p->out = CLONE(p->arena, Writer, p->arena);
}

void jv_fill_hole(Printer *p, const char *hole, const char *text) {
    jv_count_words(p->arena, &p->words, text);
    map_put(p->arena, &p->holes.values, text_of(hole), text);
}

// A Java method holds 64 KB, so a long list goes on in further ones. In `seam`, which ends one and
// starts the next, `#` is the number of that.
static void continue_list(Printer *p, int done, const char *seam) {
    enum { MOST_IN_METHOD = 1000 };
    if (is_java(p) && done && done % MOST_IN_METHOD == 0)
        for (const char *at = seam; *at; at++) {
            if (*at == '#')
                write_signed(p->out, done / MOST_IN_METHOD);
            else
                write_char(p->out, *at);
        }
}

static void print_first_value(Printer *p, const JvVariable *v, const IrExpr *index) {
    uint64_t count = v->array.count;
    const IrExpr *value = ir_const(p->arena, v->var.bits, v->initial[0]);
    if (!jv_starts_uniform(v)) {
        JvVariable *table = arena_copy(p->arena, v, sizeof *v);
        table->role = ROLE_STATIC;
        value = ir_load(p->arena, &table->array, v->var.bits, index);
    }
    if (ir_is_const(value, 0))
        return;
    if (count)
        jv_line(p, nowhere, "for (index = 0; index < %" PRIu64 "; index++)", count);
    jv_line(p, nowhere, "%s%s;", count ? "    " : "",
            jv_assignment(p, v, count ? index : NULL, value));
}

// The compiler has run the constructors, so only their results are left.
static void print_construction(Printer *p) {
    Writer *out = start_text(p, 1);
    const IrExpr *index = jv_given(p, "index", 32);
    int done = 0;
    EACH (member, p->members) {
        if ((*member)->role != ROLE_FIELD ||
            (p->dialect == DIALECT_OPENCL && !(*member)->is_in_hardware))
            continue;
        continue_list(p, done++,
                      "        jv_construct#();\n    }\n\n"
                      "    private void jv_construct#() {\n        int index;\n");
        print_first_value(p, *member, index);
    }
    jv_fill_hole(p, "construction", writer_string(out));
}

static bool is_listed(const Printer *p, const Setting *setting) {
    return p->dialect == DIALECT_OPENCL
               ? setting->variable->is_in_hardware
               : setting->path || (setting->variable->access && !is_java(p));
}

// The cases of the two `switch`es that reach each row of the table of settings.
static void print_accessors(Printer *p) {
    Writer *loads = start_text(p, 1), *stores = start_text(p, 1);
    const IrExpr *index = jv_given(p, "index", 32), *value = jv_given(p, "value", 64);
    int row = 0;
    EACH (setting, p->program->settings) {
        const JvVariable *v = setting->variable;
        if (!is_listed(p, setting))
            continue;
        int bits = v->var.bits;
        const IrExpr *held =
            v->array.count ? ir_load(p->arena, &v->array, bits, index) : ir_var(p->arena, &v->var);
        p->out = loads;
        continue_list(p, row,
                      "        default: return jv_load#(row, index);\n        }\n    }\n\n"
                      "    private long jv_load#(int row, int index) {\n        switch (row) {\n");
        jv_line(p, nowhere, "case %d: return %s;", row,
                jv_exact(p, jv_number(p, held, bits), bits, v->type->is_signed).text);
        p->out = stores;
        continue_list(p, row,
                      "        default: jv_store#(row, index, value);\n        }\n    }\n\n"
                      "    private void jv_store#(int row, int index, long value) {\n        "
                      "switch (row) {\n");
        jv_line(p, nowhere, "case %d: %s; break;", row++,
                jv_assignment(p, v, v->array.count ? index : NULL,
                              ir_resize(p->arena, value, bits, false)));
    }
    jv_fill_hole(p, "loads", writer_string(loads));
    jv_fill_hole(p, "stores", writer_string(stores));
}

static const char *kind_of(const Type *type) {
    return type->kind == TYPE_IEEE      ? "JV_IEEE"
           : type->kind == TYPE_FIXED   ? "JV_FIXED"
           : type->kind == TYPE_BOOLEAN ? "JV_BOOLEAN"
           : type->is_signed            ? "JV_SIGNED"
                                        : "JV_UNSIGNED";
}

static const char *print_settings(Printer *p) {
    static const char *const accesses[] = {"JV_HOST", "JV_WRITTEN", "JV_SHARED"};
    Writer *out = start_text(p, 1);
    int row = 0;
    EACH (setting, p->program->settings) {
        const JvVariable *v = setting->variable;
        if (!is_listed(p, setting))
            continue;
        const char *view =
            arena_printf(p->arena, "\"%s\", %s, %d, %d", setting->path ? setting->path : "",
                         kind_of(v->type), v->type->bits, v->type->fraction);
        const char *place =
            arena_printf(p->arena, "%u, %u, %" PRIu64, v->word, v->stride, MAX(v->array.count, 1));
        continue_list(p, row++,
                      "        jv_list#();\n    }\n\n    private static void jv_list#() {\n");
        if (is_java(p))
            jv_line(p, nowhere, "jv_settings.add(new JvSetting(%s));", view);
        else if (p->dialect == DIALECT_C)
            jv_line(p, nowhere, "{%s, %s, %s},", view, accesses[v->access], place);
        else
            jv_line(p, nowhere, "{%d, %s},", v->type->bits, place);
    }
    return writer_string(out);
}

static const char *channel_text(Printer *p, const Channel *channel, const char *file) {
    const Type *element = channel->element;
    const IrExpr *lane = jv_given(p, "lane", 64);
    Holes *holes = &p->holes;
    jv_hole(holes, "channel", "%s", jv_channel_name(p, channel));
    jv_hole(holes, "element", "%s", jv_storage(p, element));
    jv_hole(holes, "window", "%d", channel->window);
    jv_hole(holes, "unpacked", "%s",
            jv_typed(p, ir_resize(p->arena, lane, element->bits, false), element).text);
    jv_hole(holes, "bits", "%d", element->bits);
    jv_hole(holes, "room", "%s", channel->depth ? "grow" : "room");
    jv_hole(holes, "reading", "%s", channel->window ? "remember" : "next");
    return jv_fill(holes, file);
}

// The host's arguments are only checked: the core has the size that it was compiled for.
static void print_constructor_head(Printer *p) {
    Writer parameters = writer_in_memory(p->arena), *checks = start_text(p, 1);
    for (size_t i = 1; i <= p->program->top->arguments.count; i++) {
        int64_t compiled = p->program->top->arguments.items[i - 1];
        write_format(&parameters, "%slong size%zu", i > 1 || !is_java(p) ? ", " : "", i);
        jv_line(p, nowhere, "if (size%zu < %s || size%zu > %s)", i,
                jv_literal(p, MIN(compiled, 0), false).text, i,
                jv_literal(p, MAX(compiled, 0), false).text);
        if (is_java(p))
            jv_line(p, nowhere,
                    "    throw new IllegalArgumentException(\"argument %zu was compiled as %" PRId64
                    "\");",
                    i, compiled);
        else
            jv_line(p, nowhere, "    return JV_ERANGE;");
    }
    jv_fill_hole(p, "parameters", writer_string(&parameters));
    jv_fill_hole(p, "size_checks", writer_string(checks));
}

void jv_print_core(Printer *p, const char *skeleton, const char *channel_file,
                   const char *helper_file) {
    const Instance *top = p->program->top;
    jv_fill_hole(p, "run", jv_routine_name(p, top->run));
    if (p->dialect != DIALECT_OPENCL) {
        jv_fill_hole(p, "open", jv_routine_name(p, top->open));
        jv_fill_hole(p, "close", jv_routine_name(p, top->close));
    }
    print_constructor_head(p);
    jv_hole(&p->holes, "structs", "%s", is_java(p) ? "" : jv_print_structs(p));
    jv_fill_hole(p, "routines", jv_print_routines(p));
    p->local_names = (Map){0};
    print_construction(p);
    print_accessors(p);
    jv_fill_hole(p, "settings", print_settings(p));
    jv_count_words(p->arena, &p->words, jv_bundled_text(skeleton));
    Writer channels = writer_in_memory(p->arena);
    EACH (channel, p->program->channels)
        write_string(&channels, jv_needed(p, channel_text(p, *channel, channel_file)));
    jv_fill_hole(p, "channels", writer_string(&channels));
    jv_fill_hole(p, "tables", jv_print_tables(p));
    jv_fill_hole(p, "members", jv_print_members(p));
    jv_fill_hole(p, "helpers", jv_needed(p, jv_fill(&p->holes, helper_file)));
}
