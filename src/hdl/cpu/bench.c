// The test bench: the core with whole memories, a console on standard input and output, and a
// trace in the format of `--check-trace`.
#include <inttypes.h>

#include "hdl/cpu/system.h"

// What a line of the image sets, if it is no memory. text/bench.svh has the same numbers.
enum { IMAGE_ENTRY = 0x100, IMAGE_START, IMAGE_END, IMAGE_REGISTER };

static void write_image_line(Writer *out, int kind, uint64_t address, uint64_t value) {
    write_hex(out, (uint64_t)kind, 1);
    write_char(out, ' ');
    write_hex(out, address, 1);
    write_char(out, ' ');
    write_hex(out, value, 1);
    write_char(out, '\n');
}

void write_bench_image(Writer *out, const Machine *machine, const Program *program, uint64_t entry,
                       const RegisterValues *settings) {
    EACH (setting, *settings)
        write_image_line(out, IMAGE_REGISTER, (uint64_t)setting->reg->var.index, setting->value);
    write_image_line(out, IMAGE_ENTRY, 0, entry);
    for (int i = 0; program && i < (int)program->images.count; i++) {
        const Image *image = &program->images.items[i];
        if (i == machine->code->cells.index) {
            write_image_line(out, IMAGE_START, 0, image_start(image));
            write_image_line(out, IMAGE_END, 0, image_end(image));
        }
        EACH (segment, image->segments)
            for (size_t at = 0; at < segment->cells.count; at++)
                if (cells_get(&segment->cells, at))
                    write_image_line(out, i, segment->address + at, cells_get(&segment->cells, at));
    }
}

static const Signal *shown_signal(const Core *core, const Register *reg) {
    return reg->is_hidden ? NULL : core->registers[reg->var.index];
}

static void write_setter(Writer *out, const Core *core) {
    write_string(out, "\n  task set_register(input int index, input logic [63:0] value);\n"
                      "    case (index)\n");
    EACH (reg, core->machine->registers) {
        const IrVar *var = &(*reg)->var;
        uint64_t index = 0;
        const RegisterFile *file = core_file_of(core, var, &index);
        if (file && !(*reg)->is_hidden)
            write_format(out, "      %d: core.%s[%" PRIu64 "] <= value[%d:0];\n", var->index,
                         file->name, index, var->bits - 1);
        else if (shown_signal(core, *reg))
            write_format(out, "      %d: core.%s <= value[%d:0];\n", var->index,
                         shown_signal(core, *reg)->var.name, var->bits - 1);
    }
    write_string(out, "      default: ;\n    endcase\n  endtask\n");
}

static void write_file_tracer(Writer *out, const RegisterFile *file) {
    write_format(out, "    if (%s)\n      case (%s)\n", file->write->var.name,
                 file->index->var.name);
    for (uint64_t i = 0; i < file->array->count; i++)
        write_format(out, "        %" PRIu64 ": $fwrite(trace, \"%s=%%h\\n\", %s);\n", i,
                     file->array->variables[i]->name, file->value->var.name);
    write_string(out, "        default: ;\n      endcase\n");
}

static void write_store_tracer(Writer *out, const Bus *bus) {
    const IrArray *cells = &bus->memory->cells;
    write_format(
        out,
        "    for (int i = 0; %1$s_write && i < int'(%1$s_count); i++)\n"
        "      $fwrite(trace, \"%2$s[%%0h]=%%h\\n\", (64'(%1$s_address) + 64'(i)) %% 64'd%4$" PRIu64
        ",\n"
        "              %1$s_write_data[i * %3$d +: %3$d]);\n",
        bus->name, cells->name, cells->bits, cells->count);
}

static void write_tracers(Writer *out, const Core *core) {
    write_char(out, '\n');
    EACH (reg, core->machine->registers)
        if (shown_signal(core, *reg))
            write_format(out, "  logic [%d:0] before_%s;\n", (*reg)->var.bits - 1,
                         shown_signal(core, *reg)->var.name);
    write_string(out, "\n  task trace_registers;\n");
    EACH (reg, core->machine->registers)
        if (shown_signal(core, *reg))
            write_format(
                out,
                "    if (steps == 0 || %1$s !== before_%1$s) $fwrite(trace, \" %2$s=%%h\", %1$s);\n"
                "    before_%1$s = %1$s;\n",
                shown_signal(core, *reg)->var.name, (*reg)->var.name);
    write_string(out, "  endtask\n\n  task trace_stores;\n");
    EACH (bus, core->buses)
        if ((*bus)->is_written)
            write_store_tracer(out, *bus);
    write_string(out, "  endtask\n\n  task trace_files;\n");
    EACH (file, core->files)
        write_file_tracer(out, *file);
    write_string(out, "  endtask\n\n  task write_stop(input int file);\n    case (stop_code)\n");
    for (size_t i = 0; i < core->stops.count; i++)
        write_format(out, "      %zu: $fwrite(file, \"stop=%s\");\n", i, core->stops.items[i]);
    write_string(out, "      default: ;\n    endcase\n  endtask\n\n");
}

void system_add_bench(System *system) {
    const Core *core = system->core;
    Writer out = writer_in_memory(system->arena);
    write_format(&out,
                 "// A test bench. Corewright wrote this.\n\n"
                 "%s\n// Runs a program on `%s`.\nmodule %s_bench\n`ifdef VERILATOR\n"
                 "  (input logic clk, output logic is_over);\n`else\n"
                 "  ;\n  logic clk = 0, is_over;\n  always #5 clk = ~clk;\n"
                 "  always @(negedge clk) if (is_over) $finish(0);\n`endif\n",
                 system->text_of("sparse_memory.sv"), core->name, core->name);
    write_core_instance(system, &out);
    write_string(&out, "  int trace = 0;\n  longint steps = 0;\n  wire uses_memory = 1'b0");
    EACH (bus, core->buses)
        if (is_used(*bus))
            write_format(&out, " | %1$s_read | %1$s_write", (*bus)->name);
    write_string(&out, ";\n");
    EACH (bus, core->buses)
        if (is_used(*bus))
            write_memory_instance(
                system, &out, *bus, "sparse_memory",
                arena_printf(system->arena, ".CELLS(64'd%" PRIu64 "), .NUMBER(%d)",
                             (*bus)->memory->cells.count, (*bus)->memory->cells.index));
    write_setter(&out, core);
    write_tracers(&out, core);
    write_format(&out, "%sendmodule\n", system->text_of("bench.svh"));
    add_file(system, "_bench.sv", &out);
    PUSH(system->arena, system->files, (GeneratedFile){"bench.cpp", system->text_of("bench.cpp")});
}
