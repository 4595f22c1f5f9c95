// Names in a core. The top level and the test bench use them too, so they are settled here.
#include "hdl/cpu/builder.h"
#include "hdl/cpu/system.h"

// What those two call their own signals, and words of C++ that Verilator warns of.
static const char *const reserved[] = {
    "clk",   "rst",     "ready",   "core",      "console",  "trace",       "steps",
    "ticks", "age",     "is_over", "uart_rx",   "uart_tx",  "uses_memory", "i",
    "index", "value",   "file",    "auto",      "char",     "delete",      "double",
    "float", "goto",    "inline",  "list",      "long",     "map",         "near",
    "far",   "private", "public",  "queue",     "register", "set",         "short",
    "stack", "switch",  "vector",  "interrupt", "abort",    "true",        "false"};

static const char *claim(Builder *b, const char *stem) {
    const char *name = stem;
    int *count = map_get(&b->names, text_of(stem));
    while (map_get(&b->names, text_of(name)))
        name = arena_printf(b->arena, "%s_%d", stem, ++*count + 1);
    map_put(b->arena, &b->names, text_of(name), NEW(b->arena, int));
    return name;
}

const char *unique_name(Builder *b, const char *wish) {
    return claim(b, hdl_legal_name(b->arena, wish));
}

void reserve_names(Builder *b) {
    b->core->name = hdl_legal_name(b->arena, path_file_name(b->machine->name));
    for (size_t i = 0; i < COUNT(reserved); i++)
        claim(b, reserved[i]);
}

void label(Builder *b, const IrExpr *e, const char *prefix, const char *name) {
    if (e->op > IR_VAR && !map_get_pointer(&b->core->labels, e))
        map_put_pointer(b->arena, &b->core->labels, e,
                        unique_name(b, text_join(b->arena, prefix, name)));
}

const char *state_name(Builder *b, const char *wish) {
    return unique_name(b, text_join(b->arena, "in_", is_name_char(*wish) ? wish : "form"));
}
