// The top level for an FPGA: the core, block RAMs that hold the program, and a UART console.
#include <inttypes.h>

#include "hdl/cpu/system.h"

enum {
    USUAL_BITS = 4096 * 8, // of a memory, unless the program or the user asks for more
    MOST_GROWTH = 4,       // of that, to keep the program's cells apart
    MOST_CELLS = 1 << 22,
};

static uint64_t power_of_two_for(uint64_t count) {
    return count > 1 ? 1ULL << bits_needed(count - 1) : 1;
}

// The cells of a memory that a program needs.
typedef struct {
    const Image *image;
    const Cells *addresses; // that it loads and stores; may be NULL
} Demand;

// A memory whose addresses wrap at `depth`.
typedef struct {
    uint64_t depth;
    uint64_t *values, *owners; // of each cell; an owner is one more than an address
    bool has_clash, is_in_image;
    uint64_t clash[2]; // the first two addresses that have met
} Folding;

static void claim_cell(Folding *f, uint64_t address) {
    uint64_t *owner = &f->owners[address % f->depth];
    if (*owner && *owner != address + 1 && !f->has_clash) {
        f->has_clash = true;
        f->clash[0] = *owner - 1;
        f->clash[1] = address;
    }
    *owner = address + 1;
}

static Folding fold(Arena *arena, Demand demand, uint64_t depth) {
    Folding f = {depth, NEW_ARRAY(arena, uint64_t, depth), NEW_ARRAY(arena, uint64_t, depth)};
    EACH (segment, demand.image->segments) {
        for (size_t i = 0; i < segment->cells.count; i++) {
            claim_cell(&f, segment->address + i);
            f.values[(segment->address + i) % depth] = cells_get(&segment->cells, i);
        }
    }
    f.is_in_image = f.has_clash;
    for (size_t i = 0; demand.addresses && i < demand.addresses->count; i++)
        claim_cell(&f, cells_get(demand.addresses, i));
    return f;
}

static uint64_t depth_for(const System *system, const Bus *bus, const Image *image) {
    const IrArray *cells = &bus->memory->cells;
    uint64_t usual = MAX(USUAL_BITS / power_of_two_for((uint64_t)cells->bits), image_size(image));
    uint64_t wish = MIN(system->options->depth ? system->options->depth : usual, cells->count);
    return MAX(power_of_two_for(MIN(wish, MOST_CELLS)),
               2 * power_of_two_for((uint64_t)bus->read_lanes));
}

static Folding fit(const System *system, const Bus *bus, Demand demand) {
    uint64_t depth = depth_for(system, bus, demand.image);
    uint64_t most = system->options->depth ? depth : MIN(MOST_GROWTH * depth, MOST_CELLS);
    Folding f = fold(system->arena, demand, depth);
    while (f.has_clash && f.depth < most)
        f = fold(system->arena, demand, 2 * f.depth);
    if (f.has_clash)
        diag_error(system->diags, (Span){0},
                   "on the board `%s` has %" PRIu64
                   " cells, at which its addresses wrap, so 0x%" PRIX64 " and 0x%" PRIX64
                   " would be one cell, and %s; give a larger `--cells`, or move a "
                   "section with `--section`",
                   bus->memory->cells.name, f.depth, f.clash[0], f.clash[1],
                   f.is_in_image ? "the program's image has both"
                                 : "the program needs both as it runs, perhaps for its stack");
    return f;
}

static void add_memory(System *system, Writer *top, const Bus *bus, Demand demand) {
    Arena *arena = system->arena;
    const IrArray *array = &bus->memory->cells;
    Folding folding = fit(system, bus, demand);
    uint64_t depth = folding.depth, banks = power_of_two_for((uint64_t)bus->read_lanes);
    system->has_cut_memory |= depth < array->count;
    for (uint64_t bank = 0; bank < banks; bank++) {
        Writer out = writer_in_memory(arena);
        for (uint64_t at = bank; at < depth; at += banks) {
            write_hex(&out, folding.values[at], hex_digits(array->bits));
            write_char(&out, '\n');
        }
        PUSH(arena, system->files,
             (GeneratedFile){arena_printf(arena, "%s.%02" PRIu64 ".hex", bus->name, bank),
                             writer_string(&out)});
    }
    write_memory_instance(
        system, top, bus, "block_memory",
        arena_printf(arena, ".DEPTH(%" PRIu64 "), .NAME(\"%s\")", depth, bus->name));
}

static void write_pacing(Writer *out, const Core *core) {
    const Signal *clock = core->registers[core->machine->clock->var.index];
    if (!clock) {
        write_string(out, "  assign pause = 1'b0;\n");
        return;
    }
    write_format(
        out,
        "\n  // Devices count the described cycles, so those must not run ahead of the real ones.\n"
        "  logic [63:0] ticks = 0;\n  always_ff @(posedge clk) begin\n"
        "    ticks <= ticks + 1;\n    pause <= %s > ticks;\n  end\n",
        clock->var.name);
}

static void write_heading(const System *system, Writer *out) {
    const Core *core = system->core;
    write_format(out,
                 "%s\n%s\n// `%s` on a board.\nmodule %s_top #(\n"
                 "  parameter int CLOCK_HZ = 12_000_000,\n  parameter int BAUD = 115_200\n) (\n"
                 "  input  logic clk,\n  input  logic uart_rx,\n  output logic uart_tx,\n",
                 system->text_of("block_memory.sv"), system->text_of("uart_console.sv"), core->name,
                 core->name);
    EACH (pin, system->options->pins)
        write_format(out, "  output logic [%d:0] pin_%s,\n", (*pin)->var.bits - 1,
                     core->registers[(*pin)->var.index]->var.name);
    write_string(out, "  output logic is_over\n);\n");
}

void system_add_board(System *system, const Program *program, const Cells *addresses) {
    static const Image empty;
    const Core *core = system->core;
    const Machine *machine = core->machine;
    const Image *code = program ? &program->images.items[machine->code->cells.index] : &empty;
    Writer out = writer_in_memory(system->arena);
    write_string(&out, "// A top level for an FPGA. Corewright wrote this.\n\n");
    write_heading(system, &out);
    write_core_instance(system, &out);
    write_format(&out,
                 "\n  // Block RAMs need a moment after the FPGA is configured.\n"
                 "  logic [6:0] age = 0;\n  always_ff @(posedge clk) if (rst) age <= age + 1;\n"
                 "  assign rst = !age[6];\n  assign ready = 1'b1;\n  assign is_over = stopped;\n"
                 "  assign entry = %d'h%" PRIX64 ";\n  assign image_start = %d'h%" PRIX64 ";\n"
                 "  assign image_end = %d'h%" PRIX64 ";\n",
                 machine->pc_bits, program_entry(machine, program), machine->pc_bits,
                 image_start(code) & bit_mask(machine->pc_bits), core->image_end->var.bits,
                 program ? MIN(image_end(code), bit_mask(core->image_end->var.bits))
                         : bit_mask(machine->pc_bits));
    EACH (pin, system->options->pins)
        write_format(&out, "  assign pin_%1$s = %1$s;\n",
                     core->registers[(*pin)->var.index]->var.name);
    write_pacing(&out, core);
    EACH (bus, core->buses) {
        size_t index = (size_t)(*bus)->memory->cells.index;
        bool has_image = program && index < program->images.count;
        if (is_used(*bus))
            add_memory(system, &out, *bus,
                       (Demand){has_image ? &program->images.items[index] : &empty,
                                addresses ? &addresses[index] : NULL});
    }
    write_format(&out,
                 "\n  uart_console #(.BITS(%d), .SERVICES(16'h%X), .BIT_TIME(CLOCK_HZ / BAUD)) "
                 "console (.*);\n"
                 "endmodule\n",
                 core->host.value->var.bits, core->services);
    add_file(system, "_top.sv", &out);
    PUSH(system->arena, system->files,
         (GeneratedFile){"Makefile",
                         arena_printf(system->arena, "# Corewright wrote this.\nNAME = %s\n%s",
                                      core->name, system->text_of("board.mk"))});
}
