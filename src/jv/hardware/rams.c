// RAMs. Each bank has one port that reads and one that writes, which their uses take in turn.
#include "jv/hardware/circuit.h"

static int bank_bits(const Memory *memory) {
    return bits_needed((uint64_t)memory->banks) - 1;
}

static const char *bank_name(const Circuit *c, const Memory *memory, int bank, const char *ending) {
    const char *name = hdl_legal_name(c->arena, memory->variable->name);
    return memory->banks > 1 ? arena_printf(c->arena, "%s_bank%d%s", name, bank, ending)
                             : text_join(c->arena, name, ending);
}

const IrExpr **circuit_ram_outputs(Circuit *c, const Memory *memory, const char *ending) {
    const JvVariable *v = memory->variable;
    const IrExpr **outputs = NEW_ARRAY(c->arena, const IrExpr *, memory->banks);
    for (int i = 0; i < memory->banks; i++) {
        outputs[i] = hdl_register(circuit_module(c, v->owner), bank_name(c, memory, i, ending),
                                  v->array.bits);
        if (memory->is_fast)
            hdl_signal_of(outputs[i])->clock = c->fast_clock;
    }
    return outputs;
}

Ram *circuit_ram(Circuit *c, Memory *memory) {
    if (memory->ram)
        return memory->ram;
    const JvVariable *v = memory->variable;
    Ram *ram = CLONE(c->arena, Ram, NEW_ARRAY(c->arena, const IrArray *, memory->banks),
                     circuit_ram_outputs(c, memory, "_read"));
    for (int i = 0; i < memory->banks; i++) {
        ram->banks[i] = hdl_memory(circuit_module(c, v->owner), bank_name(c, memory, i, ""),
                                   v->array.bits, ((v->array.count - 1) >> bank_bits(memory)) + 1);
        if (memory->is_fast)
            hdl_memory_of(ram->banks[i])->clock = c->fast_clock;
    }
    return memory->ram = ram;
}

static const IrExpr *is_in_bank(const Circuit *c, const Memory *memory, const IrExpr *address,
                                int bank) {
    return memory->banks == 1 ? ir_const(c->arena, 1, 1)
                              : equal_to(c, ir_resize(c->arena, address, bank_bits(memory), false),
                                         (uint64_t)bank);
}

const IrExpr *circuit_bank_output(const Circuit *c, const Memory *memory,
                                  const IrExpr *const *outputs, const IrExpr *address) {
    const IrExpr *value = outputs[0];
    for (int i = 1; i < memory->banks; i++)
        value = ir_select(c->arena, is_in_bank(c, memory, address, i), outputs[i], value);
    return value;
}

Use circuit_chosen_use(const Circuit *c, Uses uses) {
    Use all = uses.items[0];
    for (const Use *use = uses.items + 1; use < uses.items + uses.count; use++) {
        all.enable = either_of(c, all.enable, use->enable);
        if (all.address)
            all.address = ir_select(c->arena, use->is_chosen, use->address, all.address);
        if (all.value)
            all.value = ir_select(c->arena, use->is_chosen, use->value, all.value);
    }
    return all;
}

static Use use_of_bank(const Circuit *c, const Memory *memory, Uses uses, int bank) {
    Uses own = {0};
    EACH (use, uses) {
        const IrExpr *address = ir_resize(c->arena, use->address, 32, false),
                     *is_here = is_in_bank(c, memory, address, bank);
        PUSH(c->arena, own,
             (Use){both_of(c, use->is_chosen, is_here), both_of(c, use->enable, is_here),
                   ir_slice(c->arena, address, bank_bits(memory), 32), use->value, use->span});
    }
    return circuit_chosen_use(c, own);
}

void circuit_read_ram(const Circuit *c, const Memory *memory, const IrExpr *const *outputs,
                      Uses reads) {
    for (int i = 0; i < memory->banks && reads.count; i++) {
        Use use = use_of_bank(c, memory, reads, i);
        hdl_update(outputs[i], use.enable,
                   ir_load(c->arena, memory->ram->banks[i], outputs[i]->bits, use.address),
                   use.span);
    }
}

void circuit_finish_ram(Circuit *c, Memory *memory) {
    const Ram *ram = memory->ram;
    circuit_read_ram(c, memory, ram->outputs, ram->reads);
    for (int i = 0; i < memory->banks && ram->writes.count; i++) {
        Use use = use_of_bank(c, memory, ram->writes, i);
        hdl_store(ram->banks[i], use.enable, use.address, use.value, use.span);
    }
}
