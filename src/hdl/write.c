// Writes modules, each in three sections: declarations, sequencer and execution.
#include "hdl/scope.h"

// The statements of one `always_ff`.
typedef struct {
    const char *clock;
    Writer statements;
} Process;

typedef struct {
    Writer assignments;
    VEC(Process *) processes;
} Section;

typedef struct {
    Scope scope;
    const Sources *sources;
    Section sequencer, execution;
    Writer instances, prints;
    const char *type; // the name that it is written under
} Draft;

static int width_of(const Scope *scope, const HdlSignal *signal) {
    return hdl_net_of_signal(scope->netlist, signal)->width;
}

static void end_line(const Draft *d, Writer *out, Span span) {
    Location at = d->sources ? sources_locate(d->sources, span) : (Location){0};
    if (at.source) {
        write_string(out, " // ");
        write_printable(out, text_of(path_file_name(at.source->path)));
        write_format(out, ":%d", at.line);
    }
    write_char(out, '\n');
}

// ---- Logic

static Writer *process_for(Scope *scope, Section *section, const IrExpr *clock) {
    const char *name = hdl_text(scope, clock, 1);
    EACH (process, section->processes)
        if (!strcmp((*process)->clock, name))
            return &(*process)->statements;
    PUSH(scope->arena, section->processes,
         CLONE(scope->arena, Process, name, writer_in_memory(scope->arena)));
    return &LAST(section->processes)->statements;
}

static void write_update(Draft *d, Writer *out, const HdlSignal *signal, HdlUpdate update) {
    Scope *scope = &d->scope;
    uint64_t enable;
    bool is_constant = net_is_constant(hdl_net(scope->netlist, update.enable), &enable);
    if (is_constant && !enable)
        return;
    write_string(out, "    ");
    if (!is_constant)
        write_format(out, "if (%s) ", hdl_text(scope, update.enable, 1));
    write_string(out, scope->stem);
    if (update.address)
        write_format(out, "[%s]", hdl_subscript(scope, update.address, &signal->array));
    write_format(out, " <= %s;", hdl_text(scope, update.value, width_of(scope, signal)));
    end_line(d, out, update.span);
}

static void write_signal(Draft *d, const HdlSignal *signal) {
    Scope *scope = &d->scope;
    Section *section = signal->is_control ? &d->sequencer : &d->execution;
    int bits = width_of(scope, signal);
    scope->stem = hdl_local(scope, signal)->name;
    scope->assignments = &section->assignments;
    if (signal->kind == HDL_WIRE) {
        hdl_write_wire(scope, signal->value, bits);
        end_line(d, scope->assignments, signal->var.span);
    }
    if (signal->is_read_apart)
        write_string(&scope->declarations, "  (* no_rw_check *)\n");
    if (signal->kind == HDL_MEMORY)
        hdl_declare_array(scope, scope->stem, bits, &signal->array, signal->contents);
    EACH (update, signal->updates)
        write_update(d, process_for(scope, section, signal->clock), signal, *update);
    if (signal->reset)
        write_update(d, process_for(scope, section, signal->clock), signal,
                     (HdlUpdate){signal->reset, signal->zero});
}

static void write_instance(Draft *d, const HdlInstance *instance) {
    Scope *scope = &d->scope;
    scope->stem = hdl_claim_name(scope, instance->name);
    write_format(&d->instances, "  %s %s (", instance->type, scope->stem);
    EACH (connection, instance->connections)
        write_format(&d->instances, "%s\n    .%s(%s)",
                     connection == instance->connections.items ? "" : ",", connection->port,
                     hdl_text(scope, connection->value, connection->value->bits));
    write_string(&d->instances, "\n  );\n");
}

static void write_print(Draft *d, const HdlPrint *print) {
    Scope *scope = &d->scope;
    scope->stem = "printed";
    write_format(&d->prints, "    if (%s) $write(\"%s\"", hdl_text(scope, print->enable, 1),
                 print->format);
    EACH (argument, print->arguments) {
        write_format(&d->prints, argument->is_signed ? ", $signed(%s)" : ", %s",
                     hdl_text(scope, argument->value, argument->value->bits));
        if (argument->fraction)
            write_format(&d->prints, " / %llu.0", 1ULL << argument->fraction);
    }
    write_string(&d->prints, ");\n");
}

static void write_prints(Draft *d) {
    const HdlModule *m = d->scope.module;
    EACH (print, m->prints) {
        if (print == m->prints.items || print->clock != print[-1].clock)
            write_format(&d->prints, "  always @(posedge %s) begin\n",
                         hdl_text(&d->scope, print->clock, 1));
        write_print(d, print);
        if (print == &LAST(m->prints) || print->clock != print[1].clock)
            write_string(&d->prints, "  end\n");
    }
}

static Draft *new_draft(Netlist *netlist, const HdlModule *m, Draft *parent,
                        const Sources *sources) {
    Arena *arena = netlist->arena;
    Writer empty = writer_in_memory(arena);
    Draft *d = CLONE(arena, Draft, {arena, netlist, m, (Scope *)parent, .declarations = empty},
                     sources, {empty}, {empty}, empty, empty);
    EACH (signal, m->signals)
        if ((*signal)->kind == HDL_INPUT || (*signal)->is_output)
            hdl_local(&d->scope, *signal);
    hdl_claim_name(&d->scope, m->name);
    EACH (name, m->declared_names)
        hdl_claim_name(&d->scope, *name);
    EACH (part, m->parts) {
        PUSH(arena, d->scope.parts, &new_draft(netlist, *part, d, sources)->scope);
        LAST(d->scope.parts)->instance_name = hdl_claim_name(&d->scope, (*part)->instance_name);
    }
    EACH (signal, m->signals)
        if (width_of(&d->scope, *signal))
            hdl_local(&d->scope, *signal);
    return d;
}

static void write_logic(Draft *d) {
    const HdlModule *m = d->scope.module;
    EACH (signal, m->signals)
        if (width_of(&d->scope, *signal))
            write_signal(d, *signal);
    d->scope.assignments = &d->execution.assignments;
    EACH (instance, m->instances)
        write_instance(d, *instance);
    write_prints(d);
    EACH (part, d->scope.parts)
        write_logic((Draft *)*part);
}

// ---- Putting it together, once all ports are known

static void write_ports(Writer *out, const Scope *scope) {
    const char *separator = "";
    for (int way = COMES_IN; way <= GOES_OUT; way++)
        EACH (local, scope->locals) {
            if ((int)(*local)->way != way)
                continue;
            write_format(
                out, "%s\n  %s %s", separator, way == COMES_IN ? "input " : "output",
                hdl_declaration(scope->arena, width_of(scope, (*local)->signal), (*local)->name));
            separator = ",";
        }
}

static void write_part(Writer *out, Scope *scope, const Draft *part) {
    const char *separator = "";
    write_format(out, "  %s %s (", part->type, part->scope.instance_name);
    EACH (local, part->scope.locals) {
        if ((*local)->way == WITHIN)
            continue;
        write_format(out, "%s\n    .%s(%s)", separator, (*local)->name,
                     hdl_local(scope, (*local)->signal)->name);
        separator = ",";
    }
    write_string(out, "\n  );\n");
}

// The port of a lane that stands where `port` does in another.
static const char *connected_in(Scope *scope, const Scope *lane, const Local *port) {
    Local **same = lane->locals.items;
    while (strcmp((*same)->name, port->name) != 0)
        same++;
    return hdl_local(scope, (*same)->signal)->name;
}

// What a port is connected to. Where the lanes differ, that is their share of a vector.
static const char *lane_connection(Writer *out, Scope *scope, Scope *const *lanes, size_t count,
                                   const Local *port) {
    Arena *arena = scope->arena;
    const char *first = connected_in(scope, lanes[0], port);
    Writer all = writer_in_memory(arena);
    bool differs = false;
    for (size_t i = count; i--;) {
        const char *name = connected_in(scope, lanes[i], port);
        differs |= name != first;
        write_format(&all, "%s%s", name, !i ? "" : (count - i) % 4 ? ", " : ",\n    ");
    }
    if (!differs)
        return first;
    int bits = width_of(scope, port->signal);
    const char *vector = hdl_claim_name(
        scope, arena_printf(arena, "%ss_%s", lanes[0]->module->loop_name, port->name));
    write_format(out, "  %s;\n", hdl_declaration(arena, bits * (int)count, vector));
    if (port->way == COMES_IN)
        write_format(out, "  assign %s = {%s};\n", vector, writer_string(&all));
    else
        write_format(out, "  assign {%s} = %s;\n", writer_string(&all), vector);
    return arena_printf(arena, "%s[%d * %s +: %d]", vector, bits, scope->stem, bits);
}

static void write_generate(Writer *out, Scope *scope, Scope *const *lanes, size_t count) {
    Writer ports = writer_in_memory(scope->arena);
    const char *index = scope->stem = hdl_claim_name(scope, "lane");
    EACH (local, lanes[0]->locals)
        if ((*local)->way != WITHIN)
            write_format(&ports, "%s\n      .%s(%s)", ports.buffer.count ? "," : "", (*local)->name,
                         lane_connection(out, scope, lanes, count, *local));
    write_format(out, "  for (genvar %s = 0; %s < %zu; %s = %s + 1) begin : %s\n", index, index,
                 count, index, index,
                 hdl_claim_name(scope, text_join(scope->arena, lanes[0]->module->loop_name, "s")));
    write_format(out, "    %s %s (%s\n    );\n  end\n", ((const Draft *)lanes[0])->type,
                 lanes[0]->instance_name, writer_string(&ports));
}

static void write_lanes(Writer *out, Scope *scope) {
    for (size_t first = 0, end; first < scope->parts.count; first = end) {
        Scope *const *parts = scope->parts.items;
        const char *type = ((const Draft *)parts[first])->type,
                   *loop = parts[first]->module->loop_name;
        for (end = first + 1; end < scope->parts.count && parts[end]->module->loop_name == loop &&
                              ((const Draft *)parts[end])->type == type;)
            end++;
        if (loop && type)
            write_generate(out, scope, parts + first, end - first);
    }
}

static void write_section(Writer *out, const char *title, Section *section) {
    write_format(out, "\n  // %s\n", title);
    write_string(out, writer_string(&section->assignments));
    EACH (process, section->processes) {
        write_format(out, "  always_ff @(posedge %s) begin\n", (*process)->clock);
        write_string(out, writer_string(&(*process)->statements));
        write_string(out, "  end\n");
    }
}

// All that follows its name.
static const char *module_text(Draft *d) {
    Scope *scope = &d->scope;
    Writer out = writer_in_memory(scope->arena);
    write_string(&out, " (");
    write_ports(&out, scope);
    write_string(&out, "\n);\n  // Declarations\n");
    EACH (line, scope->module->declarations)
        write_format(&out, "  %s\n", *line);
    EACH (local, scope->locals)
        if ((*local)->way == WITHIN && (*local)->signal->kind != HDL_MEMORY)
            write_format(
                &out, "  %s;\n",
                hdl_declaration(scope->arena, width_of(scope, (*local)->signal), (*local)->name));
    write_string(&out, writer_string(&scope->declarations));
    write_string(&out, writer_string(&d->instances));
    EACH (part, scope->parts)
        if (!(*part)->module->loop_name)
            write_part(&out, scope, (const Draft *)*part);
    write_section(&out, "Sequencer", &d->sequencer);
    write_section(&out, "Execution", &d->execution);
    write_lanes(&out, scope);
    if (scope->module->prints.count)
        write_format(&out, "`ifndef SYNTHESIS\n%s`endif\n", writer_string(&d->prints));
    write_string(&out, "endmodule\n");
    return writer_string(&out);
}

// `file` has the names of the modules, and the module for each text.
static void write_modules(Writer *out, Scope *file, Draft *d) {
    const HdlModule *m = d->scope.module;
    EACH (part, d->scope.parts)
        write_modules(out, file, (Draft *)*part);
    if (m->loop_name && !d->scope.locals.count)
        return;
    const char *text = module_text(d);
    Text key = text_of(text_join(file->arena, m->name, text));
    d->type = map_get(&file->known, key);
    if (d->type)
        return;
    d->type = hdl_claim_name(file, m->name);
    map_put(file->arena, &file->known, key, d->type);
    write_char(out, '\n');
    if (m->comment)
        write_format(out, "// %s\n", m->comment);
    write_format(out, "module %s", d->type);
    write_string(out, text);
}

void hdl_write(Writer *out, const HdlModule *m, const Sources *sources) {
    Arena *arena = arena_child(m->arena);
    Draft *d = new_draft(hdl_analyse(arena, m), m, NULL, sources);
    write_logic(d);
    write_modules(out, &(Scope){arena}, d);
    arena_free(arena);
}
