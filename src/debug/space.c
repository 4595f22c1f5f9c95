#include "debug/space.h"

#include "debug/core.h"
#include "isa/convention.h"

Space space_of_cells(const Memory *memory) {
    return (Space){memory, memory->cells.bits, 0, memory->cells.order};
}

static const Memory *data_memory(const Machine *machine) {
    if (machine->convention)
        return machine->convention->memory;
    EACH (rule, machine->sections)
        if (rule->memory != machine->code)
            return rule->memory;
    return machine->code;
}

Space space_for(const Debugger *d, const DebugUnit *unit) {
    const Memory *memory = data_memory(d->machine);
    return !unit || counts_cells(unit) ? space_of_cells(memory)
                                       : (Space){memory, 8, d->atlas.byte_shift, ORDER_LITTLE};
}

Space space_in_bank(const Memory *memory, Spot spot) {
    Space space = space_of_cells(memory);
    space.has_bank = is_in_window(memory, spot.address);
    space.bank_shift = (uint32_t)(spot.place - spot.address);
    return space;
}

Spot spot_in(const Debugger *d, Space space, uint64_t address) {
    if (space.has_bank && is_in_window(space.memory, address))
        return (Spot){address, (uint32_t)(address + space.bank_shift)};
    return space.memory == d->machine->code && !space.is_physical ? debugger_spot_at(d, address)
                                                                  : (Spot){address, address};
}

static bool is_inside(Space space, uint64_t address, uint64_t count) {
    uint64_t end = space.memory->cells.count << space.shift;
    return address < end && count <= end - address;
}

static int bit_in_cell(Space space, uint64_t address) {
    return (int)(address & bit_mask(space.shift)) * space.unit_bits;
}

CellRun space_cell(const Debugger *d, Space space, uint64_t address) {
    const Machine *machine = d->machine;
    CellRun cell = {space.memory, address >> space.shift, 1};
    int memory;
    if (space.has_bank && is_in_window(space.memory, cell.first))
        cell.first = spot_in(d, space, cell.first).place % space.memory->cells.count;
    else if (machine->fetch && space.memory == machine->code && !space.is_physical &&
             cell.first <= bit_mask(machine->pc_bits) &&
             sim_locate_code(d->sim, cell.first, &memory, &cell.first))
        cell.memory = machine->memories.items[memory];
    return cell;
}

bool space_read(const Debugger *d, Space space, uint64_t address, uint64_t count, uint64_t *value) {
    *value = 0;
    if (count > 64 || !is_inside(space, address, count))
        return false;
    for (int i = 0; i < (int)count; i++, address++) {
        CellRun at = space_cell(d, space, address);
        uint64_t cell = sim_cell(d->sim, at.memory, at.first);
        int low = part_at(space.order, i, (int)count) * space.unit_bits;
        if (low < 64)
            *value |= (cell >> bit_in_cell(space, address) & bit_mask(space.unit_bits)) << low;
    }
    return true;
}

void space_write(const Debugger *d, Space space, uint64_t address, uint64_t count, uint64_t value) {
    for (int i = 0; i < (int)count; i++, address++) {
        int low = part_at(space.order, i, (int)count) * space.unit_bits;
        uint64_t mask = bit_mask(space.unit_bits) << bit_in_cell(space, address);
        uint64_t unit = low < 64 ? value >> low << bit_in_cell(space, address) : 0;
        CellRun at = space_cell(d, space, address);
        uint64_t cell = sim_cell(d->sim, at.memory, at.first);
        sim_set_cell(d->sim, at.memory, at.first, (cell & ~mask) | (unit & mask));
    }
}
