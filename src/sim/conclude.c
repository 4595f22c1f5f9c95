// What follows once a routine has ended: a step is counted, a fault caught, or the run stopped.
#include "sim/interpret.h"

// A step whose fault was caught has no cycles of its own.
static void count_step(Sim *sim, const Decoded *decoded, bool is_caught) {
    sim->steps++;
    sim->events += is_caught ? sim->caught->is_interrupt : decoded->is_event;
    *sim->cycles += is_caught ? 0 : decoded->routine->cycles;
    remember_step(sim, decoded);
    if (is_caught && sim->caught->is_interrupt && sim->calls.depth)
        calls_note_interrupt(sim, decoded->address);
}

// Offers a fault to each `catch` that names it. Gives where the one that took it ended, or NULL.
static Op *catch_fault(Sim *sim, const Decoded *decoded, const IrFault *fault,
                       OpObserver *observe) {
    uint64_t *parameters = sim->state.slots + sim->state.first_temporary;
    for (size_t i = 0; i < sim->machine->catches.count; i++) {
        if (strcmp(sim->machine->catches.items[i].fault, fault->name) != 0)
            continue;
        parameters[PARAMETER_HERE] = decoded->address;
        parameters[PARAMETER_NEXT] = parameters[PARAMETER_AFTER_NEXT] = decoded->next;
        Op *last = interpret_routine(sim, sim->catchers[i]->ops, observe, sim);
        if (last->code != OP_END || last->a == NO_SLOT) {
            sim->caught = fault;
            return last;
        }
    }
    return NULL;
}

// An instruction that only takes a step goes on behind that, when the run does.
static void suspend(Sim *sim, Decoded *decoded, Op *op, bool is_caught) {
    uint64_t *pc = &sim->state.slots[sim->pc];
    bool takes_step = op->service == IR_TAKE_STEP;
    sim->suspension = (Suspension){decoded, op + takes_step, *pc, is_caught};
    *pc = decoded->address;
    sim->steps += takes_step;
    sim->events += takes_step;
    if (!takes_step) {
        sim->is_running = false;
        sim->stop = (Stop){STOP_INTERRUPTED, decoded->address};
    }
}

static Stop stop_at(const Sim *sim, uint64_t address, const Op *last) {
    uint64_t operand = sim->state.slots[last->a];
    if (last->code == OP_HALT)
        return (Stop){STOP_HALT, address, .exit_status = operand};
    if (last->code == OP_HOST)
        return (Stop){STOP_FAULT, address, .fault = sim->terminal.fault};
    return (Stop){STOP_FAULT, address, .fault = last->fault, .has_detail = last->a != NO_SLOT,
                  .detail = operand};
}

void conclude_instruction(Sim *sim, Decoded *decoded, Op *last, OpObserver *observe) {
    bool is_caught = sim->suspension.is_caught;
    sim->suspension.is_caught = false;
    Op *handled = last->code == OP_FAULT && !is_caught
                      ? catch_fault(sim, decoded, last->fault, observe)
                      : NULL;
    if (handled) {
        last = handled;
        is_caught = true;
    }
    if (last->code == OP_END || last->code == OP_HALT)
        count_step(sim, decoded, is_caught);
    if (last->code == OP_HOST && !sim->terminal.fault) {
        suspend(sim, decoded, last, is_caught);
    } else if (last->code != OP_END) {
        sim->is_running = false;
        sim->stop = stop_at(sim, decoded->address, last);
    }
}
