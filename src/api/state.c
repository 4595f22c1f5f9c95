// Running a model, and its state. A test bench makes these calls at every instruction.
#include <inttypes.h>

#include "api/model.h"
#include "sim/report.h"

CwStatus cw_step(CwModel *model, uint64_t steps) {
    if (!model_has_program(model))
        return CW_FAULTED;
    StopReason reason = sim_run(model->sim, steps).reason;
    if (reason != STOP_FAULT)
        return reason == STOP_HALT ? CW_HALTED : CW_RUNNING;
    sim_report_stop(model->sim, &model->built->diags);
    model_take_messages(model, &model->built->diags);
    return CW_FAULTED;
}

uint64_t cw_instructions(const CwModel *model) {
    return model->sim ? sim_instructions(model->sim) : 0;
}

uint64_t cw_cycles(const CwModel *model) {
    return model->sim ? sim_cycles(model->sim) : 0;
}

uint64_t cw_exit_status(const CwModel *model) {
    return model->sim ? sim_stop(model->sim).exit_status : 0;
}

// ---- Registers

// NULL if the name is no plain register's; the simulator knows what else it may be.
static const Register *register_named(CwModel *model, Text name) {
    const Register *reg = map_get(&model->registers, name);
    if (reg)
        return reg;
    reg = machine_find_register(model->machine, name);
    if (!reg)
        return NULL;
    Arena *arena = model->described->arena;
    map_put(arena, &model->registers, text_of(text_copy(arena, name)), reg);
    return reg;
}

bool cw_get(CwModel *model, const char *name, uint64_t *value) {
    if (!model_has_program(model))
        return false;
    const Register *reg = register_named(model, text_of(name));
    if (reg)
        *value = sim_register(model->sim, reg);
    return reg || sim_get_named(model->sim, &model->built->diags, text_of(name), value) ||
           model_take_messages(model, &model->built->diags);
}

bool cw_set(CwModel *model, const char *name, uint64_t value) {
    if (!model_has_program(model))
        return false;
    const Register *reg = register_named(model, text_of(name));
    if (reg && !reg->var.is_fixed && value <= bit_mask(reg->var.bits)) {
        sim_set_register(model->sim, reg, value);
        return true;
    }
    return sim_set_named(model->sim, &model->built->diags, text_of(name), value) ||
           model_take_messages(model, &model->built->diags);
}

const char *cw_register_name(const CwModel *model, size_t index) {
    return index < model->register_names.count ? model->register_names.items[index] : NULL;
}

// ---- Memory

bool cw_symbol(CwModel *model, const char *name, uint64_t *value) {
    if (!model_has_program(model))
        return false;
    const ProgramSymbol *symbol = program_find_symbol(model->program, text_of(name));
    if (symbol)
        *value = symbol->value;
    return symbol || model_refuse(model, "the program has no symbol `%s`", name);
}

static const Memory *memory_with(CwModel *model, const char *name, uint64_t address) {
    if (!model_has_program(model))
        return NULL;
    const Machine *machine = model->machine;
    const Memory *memory = name ? machine_find_memory(machine, text_of(name)) : machine->code;
    if (!memory)
        model_refuse(model, "`%s` has no memory `%s`", machine->name, name);
    else if (address >= memory->cells.count)
        model_refuse(model, "0x%" PRIX64 " lies outside `%s`", address, memory->cells.name);
    else
        return memory;
    return NULL;
}

bool cw_read(CwModel *model, const char *memory, uint64_t address, uint64_t *cell) {
    const Memory *found = memory_with(model, memory, address);
    if (found)
        *cell = sim_cell(model->sim, found, address);
    return found;
}

bool cw_write(CwModel *model, const char *memory, uint64_t address, uint64_t cell) {
    const Memory *found = memory_with(model, memory, address);
    if (found && cell > bit_mask(found->cells.bits))
        return model_refuse(model, "0x%" PRIX64 " does not fit a cell of %d bits", cell,
                            found->cells.bits);
    if (found)
        sim_set_cell(model->sim, found, address, cell);
    return found;
}

const char *cw_disassemble(CwModel *model, uint64_t address) {
    if (!model->sim || address > bit_mask(model->machine->pc_bits))
        return "?";
    model->disassembly.buffer.count = 0;
    sim_write_instruction(model->sim, &model->disassembly, address);
    return writer_string(&model->disassembly);
}
