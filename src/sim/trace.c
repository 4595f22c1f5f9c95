// The trace: a line for each step, in a form that is meant to be compared.
#include "sim/record.h"
#include "sim/recorder.h"

enum { CELLS_IN_COLUMN = 6, TEXT_COLUMN_WIDTH = 24 };

void sim_start_trace(Sim *sim, Writer *out) {
    sim->trace = out;
}

// Starts the next item of the last column, which begins at `column`.
static void start_item(Writer *out, uint64_t column) {
    write_padding(out, column);
    write_char(out, ' ');
}

static void write_value(Writer *out, const char *name, uint64_t value, int bits) {
    write_string(out, name);
    write_char(out, '=');
    write_hex(out, value, hex_digits(bits));
}

// Registers come in the order of their declaration, so that the order in which
// semantics happen to assign them does not show.
static void write_changes(const Sim *sim, const Step *step, uint64_t column) {
    Writer *out = sim->trace;
    EACH (reg, sim->machine->registers) {
        const IrVar *var = &(*reg)->var;
        uint64_t value = sim_register(sim, *reg);
        if (var->index == sim->pc ? step_has_jumped(sim, step)
                                  : !(*reg)->is_hidden && value != step->registers[var->index]) {
            start_item(out, column);
            write_value(out, var->name, value, var->bits);
        }
    }
    EACH (effect, step->effects) {
        if (effect->kind == EFFECT_WRITE) {
            start_item(out, column);
            effect_write_place(out, effect, "");
            write_value(out, "", effect->value, effect->bits);
        } else if (effect->kind == EFFECT_HOST) {
            bool is_input = effect->service == IR_GET_BYTE || effect->service == IR_INPUT_NUMBER;
            start_item(out, column);
            write_value(out, is_input ? "in" : "out", effect->value, effect->bits);
        }
    }
    if (sim->caught) {
        start_item(out, column);
        write_format(out, "caught=%s", sim->caught->name);
    }
    if (!sim->is_running) {
        start_item(out, column);
        write_format(out, "stop=%s", stop_name(sim->stop));
    }
}

void trace_write_step(Sim *sim, const Step *step) {
    const Machine *machine = sim->machine;
    Writer *out = sim->trace;
    write_hex(out, step->reading.cells[0].address, hex_digits(machine->pc_bits));
    write_string(out, "  ");
    int cell_width = hex_digits(machine->code->cells.bits) + 1;
    uint64_t column =
        writer_position(out) + (uint64_t)(MIN(machine->longest_form, CELLS_IN_COLUMN) * cell_width);
    reading_write_cells(sim, out, &step->reading);
    start_item(out, column);
    reading_write_text(sim, out, &step->reading);
    write_changes(sim, step, MAX(column + TEXT_COLUMN_WIDTH, writer_position(out) + 1));
    write_char(out, '\n');
}
