#include "sim/report.h"

#include <inttypes.h>

#include "object/locator.h"
#include "sim/core.h"

static void write_named(Writer *out, const char *name, uint64_t value, int bits) {
    write_format(out, "%s=0x", name);
    write_hex(out, value, hex_digits(bits));
    write_char(out, '\n');
}

void sim_write_state(const Sim *sim, Writer *out) {
    write_format(out, "stop=%s\ninstructions=%" PRIu64 "\ncycles=%" PRIu64 "\n",
                 stop_name(sim->stop), sim_instructions(sim), sim_cycles(sim));
    EACH (reg, sim->machine->registers)
        if (!(*reg)->is_hidden)
            write_named(out, (*reg)->var.name, sim_register(sim, *reg), (*reg)->var.bits);
    EACH (alias, sim->machine->aliases)
        if (alias->value->op == IR_LOAD) // no register shows it
            write_named(out, alias->name, sim_evaluate(sim, alias->value), alias->value->bits);
}

void sim_write_dump(Sim *sim, Writer *out, const Memory *memory, uint64_t address, uint64_t count) {
    if (out == sim->terminal.console.output && sim->terminal.has_open_line) {
        write_char(out, '\n');
        sim->terminal.has_open_line = false;
    }
    for (uint64_t i = 0; i < count; i++) {
        if (i)
            write_char(out, ' ');
        write_hex(out, sim_cell(sim, memory, address + i), hex_digits(memory->cells.bits));
    }
    write_char(out, '\n');
}

// As of a symbol, for the bank that is now seen at `address`. False if the program's labels and
// lines cannot be for that.
static bool find_bank_shift(Sim *sim, uint64_t address, uint32_t *shift) {
    const Memory *code = sim->machine->code;
    CodeCell cell = {address};
    *shift = 0;
    if (address - code->bank_address >= code->bank_cells || !sim->machine->fetch)
        return true;
    if (peek_cell(sim, &cell) == CELL_UNREADABLE || !cell.storage ||
        cell.storage->array != &code->cells)
        return false;
    *shift = (uint32_t)(cell.index - address);
    return !sim->program->executables.count; // those do not say which bank a label is in
}

static void write_bare_address(const Sim *sim, Writer *out, uint64_t address) {
    write_string(out, "0x");
    write_hex(out, address, hex_digits(sim->machine->pc_bits));
}

void sim_write_address(Sim *sim, Writer *out, uint64_t address) {
    uint32_t shift = 0;
    write_bare_address(sim, out, address);
    if (!find_bank_shift(sim, address, &shift))
        return;
    const ProgramSymbol *label =
        program_label_before(sim->program, sim->machine->code->cells.index, address, shift);
    if (label && label->value == address)
        write_format(out, " (%s)", label->name);
    else if (label)
        write_format(out, " (%s+%" PRIu64 ")", label->name, address - label->value);
}

static void write_cause(Sim *sim, Writer *out) {
    const Stop *stop = &sim->stop;
    if (stop->reason == STOP_FAULT)
        write_format(out, "fault `%s` at ", stop->fault->name);
    else if (stop->reason == STOP_STEP_LIMIT)
        write_string(out, "reached the step limit at ");
    else if (stop->reason == STOP_INTERRUPTED)
        write_string(out, "interrupted at ");
    else
        write_string(out, "could not write the program's output, and stopped at ");
    sim_write_address(sim, out, stop->address);
    uint64_t count = sim_instructions(sim);
    write_format(out, ", after %" PRIu64 " instruction%s", count, plural(count));
    if (stop->reason == STOP_FAULT && stop->fault->message)
        write_format(out, ": %s", stop->fault->message);
    if (stop->has_detail)
        write_format(out, " (0x%" PRIX64 ")", stop->detail);
}

static void note_cells(Sim *sim, Diags *diags) {
    Writer out = writer_in_memory(sim->arena);
    Reading reading;
    read_instruction(sim, sim->stop.address, &reading);
    if (!reading.length)
        return;
    write_string(&out, reading.length == 1 ? "the cell there is " : "the cells there are ");
    reading_write_cells(sim, &out, &reading);
    if (reading.status == DECODED) {
        write_string(&out, ": ");
        reading_write_text(sim, &out, &reading);
    }
    diag_note(diags, (Span){0}, "%s", writer_string(&out));
}

void sim_write_instruction(Sim *sim, Writer *out, uint64_t address) {
    Reading reading;
    read_instruction(sim, address, &reading);
    reading_write_text(sim, out, &reading);
}

static void write_past_step(Sim *sim, Writer *out, const Decoded *decoded) {
    if (!decoded_is_current(sim, decoded)) {
        write_bare_address(sim, out, decoded->address);
        write_string(out, "  (other cells are there by now)");
        return;
    }
    sim_write_address(sim, out, decoded->address);
    write_string(out, "  ");
    sim_write_instruction(sim, out, decoded->address);
}

static void note_history(Sim *sim, Diags *diags) {
    Writer out = writer_in_memory(sim->arena);
    uint64_t end = sim->history_count;
    for (uint64_t i = end - MIN(end, HISTORY_LENGTH); i < end; i++) {
        write_string(&out, "\n    ");
        write_past_step(sim, &out, sim->history[i % HISTORY_LENGTH]);
    }
    if (end)
        diag_note(diags, (Span){0}, "the last instructions to run were:%s", writer_string(&out));
}

// NULL if that is not known, or is no longer at its address.
static const Decoded *latest_step(Sim *sim) {
    const Decoded *latest = sim->history[(sim->history_count - 1) % HISTORY_LENGTH];
    return sim->history_count && decoded_is_current(sim, latest) ? latest : NULL;
}

static Span source_of(Sim *sim, uint64_t address) {
    uint32_t shift = 0;
    return find_bank_shift(sim, address, &shift)
               ? program_source_at(sim->program, sim->machine->code->cells.index, address, shift)
               : (Span){0};
}

// An executable has no source at hand, but its debug data may name a line.
static void note_debug_line(Sim *sim, Diags *diags) {
    Locator locator = locator_new(sim->arena, sim->program);
    CodePlace place = {sim->machine->code->cells.index, sim->stop.address};
    CodeSource line = locate_line(&locator, diags->sources, place);
    const char *words = "that is in";
    if (!line.path && sim->stop.reason == STOP_FAULT && latest_step(sim)) {
        place.address = latest_step(sim)->address;
        line = locate_line(&locator, diags->sources, place);
        words = "the program came there from";
    }
    if (!line.path || line.text.length)
        return;
    Writer path = writer_in_memory(sim->arena);
    write_printable(&path, text_of(line.path));
    diag_note(diags, (Span){0}, "%s %s:%d", words, writer_string(&path), line.number);
}

void sim_report_stop(Sim *sim, Diags *diags) {
    if (sim->stop.reason == STOP_HALT)
        return;
    Writer cause = writer_in_memory(sim->arena);
    write_cause(sim, &cause);
    Span source = source_of(sim, sim->stop.address);
    diag_error(diags, source, "%s", writer_string(&cause));
    if (!source.length && sim->program->executables.count)
        note_debug_line(sim, diags);
    note_cells(sim, diags);
    if (sim->stop.reason != STOP_FAULT)
        return;
    if (!source.length && latest_step(sim)) {
        Span last = source_of(sim, latest_step(sim)->address);
        if (last.length)
            diag_note(diags, last, "the program came there from here");
    }
    note_history(sim, diags);
}
