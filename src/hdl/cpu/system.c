// The core's file, and what the top level and the test bench share.
#include "hdl/cpu/system.h"

const char *const bus_outputs[BUS_OUTPUTS] = {"read", "write", "address", "count", "write_data"};

const char *data_port_name(Arena *arena, const Bus *bus, int first_cell) {
    return arena_printf(arena, "%s_read_data%.0d", bus->name, first_cell);
}

uint64_t program_entry(const Machine *machine, const Program *program) {
    return program && program->has_entry ? program->entry : machine->pc->var.initial;
}

void add_file(System *system, const char *ending, Writer *text) {
    PUSH(
        system->arena, system->files,
        (GeneratedFile){text_join(system->arena, system->core->name, ending), writer_string(text)});
}

static void write_legend(Writer *out, const Core *core) {
    write_format(
        out,
        "// The CPU `%s`. Corewright wrote this from its description.\n//\n"
        "// It is in one state, `in_...`, for each clock. Nothing changes while `ready` is "
        "low.\n// What a bus reads is due in the next clock, as from a block RAM.\n//\n",
        core->name);
    EACH (signal, core->signals)
        if ((*signal)->doc)
            write_format(out, "//   %-16s%s\n", (*signal)->var.name, (*signal)->doc);
    write_string(out, "//\n// Stop codes:\n");
    for (size_t i = 0; i < core->stops.count; i++)
        write_format(out, "//   %-4zu%s\n", i, core->stops.items[i]);
}

void system_add_core(System *system) {
    Writer out = writer_in_memory(system->arena);
    system->module = core_module(system->arena, system->core, system->options);
    write_legend(&out, system->core);
    hdl_write(&out, system->module, system->diags->sources);
    add_file(system, "_core.sv", &out);
}

static bool is_port(const HdlSignal *signal) {
    return signal->kind == HDL_INPUT || signal->is_output;
}

void write_core_instance(const System *system, Writer *out) {
    const HdlModule *m = system->module;
    EACH (signal, m->signals)
        if (is_port(*signal) && *signal != hdl_signal_of(m->clock))
            write_format(out, "  logic [%d:0] %s;\n", (*signal)->var.bits - 1, (*signal)->var.name);
    write_format(out, "  %s core (.*);\n", m->name);
}

void write_memory_instance(const System *system, Writer *out, const Bus *bus, const char *type,
                           const char *parameters) {
    write_format(out,
                 "\n  %s #(.BITS(%d), .ADDRESS_BITS(%d), .READS(%d), .WRITES(%d), %s) %s_memory (\n"
                 "    .clk, .ready,",
                 type, bus->memory->cells.bits, bus->address->var.bits, bus->read_lanes, bus->lanes,
                 parameters, bus->name);
    for (int i = 0; i < BUS_OUTPUTS; i++)
        write_format(out, "\n    .%s(%s_%s),", bus_outputs[i], bus->name, bus_outputs[i]);
    write_string(out, "\n    .read_data({");
    for (int i = bus->read_lanes; i--;)
        if (i % cells_in_data_port(bus) == 0)
            write_format(out, "%s%s", data_port_name(system->arena, bus, i), i ? ", " : "");
    write_string(out, "})\n  );\n");
}
