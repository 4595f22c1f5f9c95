// Reads instructions, also in banks that are not mapped.
#include "debug/core.h"

static uint64_t read_in_bank(const Debugger *d, Spot spot, Writer *out, Instruction *instruction) {
    const Machine *machine = d->machine;
    uint64_t cells[MAX_FORM_CELLS] = {0};
    int count = 0;
    for (;
         count < machine->longest_form && spot.place + (uint64_t)count < machine->code->cells.count;
         count++)
        cells[count] = sim_cell(d->sim, machine->code, spot.place + (uint64_t)count);
    if (instruction_decode(machine, cells, count, spot.address, instruction) != DECODED)
        instruction->form = NULL;
    int length = instruction->form ? instruction->form->length : 1;
    for (int i = 0; out && i < length; i++) {
        write_string(out, i ? " " : "");
        write_hex(out, cells[i], hex_digits(machine->code->cells.bits));
    }
    return position_at(machine, spot.address, length).next;
}

static uint64_t read_at(const Debugger *d, Spot spot, Writer *cells, Instruction *instruction) {
    return spot.place == code_place(d, spot.address)
               ? sim_disassemble(d->sim, spot.address, cells, instruction)
               : read_in_bank(d, spot, cells, instruction);
}

uint64_t debugger_disassemble(const Debugger *d, Spot spot, Writer *cells, Writer *text) {
    const Memory *code = d->machine->code;
    Instruction instruction;
    uint64_t next = read_at(d, spot, cells, &instruction);
    if (text && !instruction.form)
        write_char(text, '?');
    if (!text || !instruction.form)
        return next;
    const char *labels[MAX_FIELDS] = {0};
    for (size_t i = 0; i < instruction.form->fields.count; i++) {
        if (!instruction.form->fields.items[i].is_target)
            continue;
        Spot target = spot_in(d, space_in_bank(code, spot), (uint64_t)instruction.operands[i]);
        bool is_known = is_in_window(code, spot.address) || !is_in_window(code, target.address);
        Label label = is_known ? debugger_label_of(d, code, target) : (Label){0};
        labels[i] = label.offset ? NULL : label.name;
    }
    instruction_write(text, d->machine->dialects.items[0], &instruction, 0, labels);
    return next;
}

static bool could_have_made(const Debugger *d, Spot spot, OpenCall call) {
    Instruction instruction;
    read_at(d, spot, NULL, &instruction);
    if (!instruction.form || !instruction.form->jumps)
        return false;
    for (size_t i = 0; i < instruction.form->fields.count; i++)
        if (instruction.form->fields.items[i].is_target &&
            (uint64_t)instruction.operands[i] != call.target)
            return false;
    return true;
}

Spot spot_of_call(const Debugger *d, OpenCall call) {
    const Memory *code = d->machine->code;
    Spot mapped = debugger_spot_at(d, call.site);
    if (!d->atlas.locator.knows_banks || !is_in_window(code, call.site) ||
        call.site == call.return_address || could_have_made(d, mapped, call))
        return mapped;
    for (Spot spot = {call.site, call.site - code->bank_address}; spot.place < code->cells.count;
         spot.place += code->bank_cells)
        if (atlas_row_at(&d->atlas, spot.place) && could_have_made(d, spot, call))
            return spot;
    return mapped;
}
