#include "sim/recorder.h"

#include "sim/interpret.h"

enum { MAX_EFFECTS = 1 << 20 }; // of a step, as a wait may have no end

static bool is_logging(const Sim *sim) {
    return sim->log && log_wants_steps(sim->log);
}

bool is_recording(const Sim *sim) {
    return sim->trace || sim->check || is_logging(sim);
}

static void note_register(Sim *sim, Slot slot) {
    Step *step = sim->step;
    if (slot < 0 || (size_t)slot >= sim->machine->registers.count || slot == sim->pc)
        return;
    const Register *reg = sim->machine->registers.items[slot];
    if (reg->is_hidden || reg->var.is_fixed)
        return;
    EACH (effect, step->effects) {
        if (effect->reg == reg) {
            effect->value = sim_register(sim, reg);
            return;
        }
    }
    PUSH(sim->arena, step->effects,
         (Effect){EFFECT_SET, reg->var.bits, sim_register(sim, reg), reg});
}

static void note_access(Sim *sim, EffectKind kind, const Op *op, uint64_t address, Slot value) {
    PUSH(sim->arena, sim->step->effects,
         (Effect){kind, op->bits, sim->state.slots[value], .address = address,
                  .memory = sim->machine->memories.items[op->storage->array->index]});
}

static void observe(void *context, const Op *op, uint64_t a) {
    Sim *sim = context;
    if (sim->step->effects.count >= MAX_EFFECTS)
        return;
    switch (op->code) {
    case OP_LOAD_CELL:
    case OP_LOAD_CELLS: note_access(sim, EFFECT_READ, op, a, op->to); break;
    case OP_STORE_CELL:
    case OP_STORE_CELLS: note_access(sim, EFFECT_WRITE, op, a, op->b); break;
    case OP_WRITE_FILE: note_register(sim, op->array->variables[a]->index); break;
    case OP_HOST:
        if (op->service == IR_TAKE_STEP)
            break;
        PUSH(sim->arena, sim->step->effects,
             (Effect){op->service > IR_INPUT_NUMBER ? EFFECT_POLL : EFFECT_HOST, op->bits,
                      op->to == NO_SLOT ? a : sim->state.slots[op->to], .service = op->service});
        break;
    default: break;
    }
    if (op->code != OP_MOVE_IF || a)
        note_register(sim, op->to);
}

void record_rest(Sim *sim, Decoded *decoded, Op *op) {
    if (!sim->step) { // it was begun before the recording
        interpret_rest(sim, decoded, op);
        return;
    }
    conclude_instruction(sim, decoded, interpret_routine(sim, op, observe, sim), observe);
    if (sim->suspension.decoded)
        return;
    if (sim->trace)
        trace_write_step(sim, sim->step);
    if (is_logging(sim))
        log_write_effects(sim, sim->step);
    if (sim->check)
        check_step(sim->check);
    if (is_record_lost(sim))
        sim_request_stop(sim);
}

bool is_record_lost(const Sim *sim) {
    return (sim->trace && sim->trace->has_failed) || (sim->log && log_is_lost(sim->log));
}

void record_step(Sim *sim) {
    size_t register_count = sim->machine->registers.count;
    uint64_t *slots = sim->state.slots;
    if (!sim->step)
        sim->step =
            CLONE(sim->arena, Step, .registers = NEW_ARRAY(sim->arena, uint64_t, register_count));
    Step *step = sim->step;
    step->effects.count = 0;
    sim->caught = NULL;
    memcpy(step->registers, slots, register_count * sizeof *slots);
    read_instruction(sim, slots[sim->pc], &step->reading);
    if (is_logging(sim))
        log_write_state(sim, step);
    Decoded *decoded = decoded_at(sim, slots[sim->pc]);
    slots[sim->pc] = decoded->next;
    record_rest(sim, decoded, decoded->routine->ops);
}

bool step_has_jumped(const Sim *sim, const Step *step) {
    return sim->is_running && sim->state.slots[sim->pc] != step->reading.next;
}

void effect_write_place(Writer *out, const Effect *effect, const char *prefix) {
    write_string(out, effect->memory->cells.name);
    write_char(out, '[');
    write_string(out, prefix);
    write_hex(out, effect->address, hex_digits(effect->memory->address_bits));
    write_char(out, ']');
}
