// A module for each object, with its constants and its variables.
#include <math.h>

#include "jv/hardware/circuit.h"

static const char *declare_name(HdlModule *m, const char *name) {
    bool is_port = !strcmp(name, "clk") || !strcmp(name, "clk2x") || !strcmp(name, "rst") ||
                   !strncmp(name, "s_axi", 5) || !strncmp(name, "m_axi", 5) ||
                   !strcmp(name, m->name);
    PUSH(m->arena, m->declared_names,
         hdl_legal_name(m->arena, is_port ? text_join(m->arena, name, "_") : name));
    return LAST(m->declared_names);
}

static void declare_static(HdlModule *m, const Static *s) {
    const Type *type = s->type;
    Writer line = writer_in_memory(m->arena);
    if (type->kind == TYPE_IEEE) {
        double value = jv_real_of(type, s->leaves[0]);
        if (!isfinite(value))
            return;
        write_format(&line, "localparam real %s = %.17e;", declare_name(m, s->name), value);
    } else {
        write_format(&line, "localparam %s[%d:0] %s = %d'%s", type->is_signed ? "signed " : "",
                     type->bits - 1, declare_name(m, s->name), type->bits,
                     type->leaf_count > 1 || s->leaves[0] > UINT16_MAX ? "h" : "d");
        for (int i = type->leaf_count; i--;)
            if (type->leaf_count > 1 || s->leaves[0] > UINT16_MAX)
                write_lower_hex(&line, s->leaves[i], i + 1 < type->leaf_count ? 16 : 1);
            else
                write_unsigned(&line, s->leaves[0]);
        write_char(&line, ';');
    }
    PUSH(m->arena, m->declarations, writer_string(&line));
}

static void declare_struct(HdlModule *m, const Type *type) {
    Arena *arena = m->arena;
    PUSH(arena, m->declarations, "typedef struct packed {");
    EACH (member, type->members) {
        const Type *t = member->type;
        PUSH(arena, m->declarations,
             arena_printf(arena, "  %s %s;",
                          t->kind == TYPE_STRUCT
                              ? text_join(arena, t->name, "_t")
                              : arena_printf(arena, "logic %s[%d:0]", t->is_signed ? "signed " : "",
                                             t->bits - 1),
                          hdl_legal_name(arena, member->name)));
    }
    PUSH(arena, m->declarations,
         arena_printf(arena, "} %s;", declare_name(m, text_join(arena, type->name, "_t"))));
}

// Like the adapters, it starts with the name of the core.
static const char *module_name(const Circuit *c, const char *class_name) {
    static const char *const adapters[] = {"input", "output", "control", "link"};
    bool is_taken = text_is_among(text_of(class_name), adapters, COUNT(adapters));
    return hdl_legal_name(c->arena, arena_printf(c->arena, "%s_%s%s", c->g->program->name,
                                                 class_name, is_taken ? "_" : ""));
}

HdlModule *circuit_module(Circuit *c, const Instance *instance) {
    const JvProgram *program = c->g->program;
    instance = instance && instance->parent ? instance : program->top;
    HdlModule *m = map_get_pointer(&c->modules, instance);
    if (m)
        return m;
    m = !instance->parent ? c->top
                          : hdl_part(circuit_module(c, instance->parent),
                                     module_name(c, instance->class_name), instance->name);
    map_put_pointer(c->arena, &c->modules, instance, m);
    EACH (s, program->statics)
        if (!strcmp(s->class_name, instance->class_name) && type_is_scalar(s->type))
            declare_static(m, s);
    EACH (type, program->structs)
        if (m == c->top && (*type)->members.count)
            declare_struct(m, *type);
    return m;
}

void circuit_add_lanes(Circuit *c) {
    EACH (lane, c->g->lanes) {
        HdlModule *m = circuit_module(c, (*lane)->owner);
        (*lane)->module = hdl_lane(m, arena_printf(c->arena, "%s_%s", m->name, (*lane)->loop_name),
                                   (*lane)->loop_name, (*lane)->index);
    }
}

const IrExpr *circuit_home(Circuit *c, Home *home) {
    if (home->signal)
        return home->signal;
    const JvVariable *v = home->variable;
    HdlModule *m = home->lane ? home->lane->module : circuit_module(c, v->owner);
    home->signal = v->role == ROLE_FIELD && v->access == ACCESS_NONE
                       ? hdl_reset_register(m, home->name, v->var.bits,
                                            v->initial ? v->initial[home->element] : 0)
                       : hdl_register(m, home->name, v->var.bits);
    if (hdl_signal_of(home->signal)->reset)
        hdl_signal_of(home->signal)->reset = c->late_reset;
    if (home->is_fast)
        hdl_signal_of(home->signal)->clock = c->fast_clock;
    return home->signal;
}

const IrExpr *circuit_slow_enable(const Circuit *c, bool is_fast, const IrExpr *enable) {
    return is_fast ? both_of(c, enable, c->is_on_edge) : enable;
}

const IrExpr *circuit_any(const Circuit *c, int bits, Values values) {
    size_t half = values.count / 2;
    if (!half)
        return values.count ? values.items[0] : ir_const(c->arena, bits, 0);
    const IrExpr *first = circuit_any(c, bits, (Values){values.items, half});
    return either_of(c, first,
                     circuit_any(c, bits, (Values){values.items + half, values.count - half}));
}
