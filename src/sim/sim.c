#include "sim/interpret.h"
#include "sim/jit/jit.h"
#include "sim/probe.h"
#include "sim/profiler.h"
#include "sim/recorder.h"

enum {
    SLICE_STEPS = 1 << 16, // between looks at a request to stop
    FLUSH_STEPS = 1 << 22, // between flushes of the output
};

static void run_reset_handler(Sim *sim) {
    const IrFunction *handler = sim->machine->events[EVENT_RESET];
    uint64_t entry = sim->state.slots[sim->pc];
    const IrExpr *address = ir_const(sim->arena, sim->machine->pc_bits, entry);
    RoutineBuilder builder = {sim->arena, &sim->state, sim->pc};
    routine_add(&builder, handler, (const IrExpr *[]){address, address, address}, false);
    Decoded *decoded = CLONE(sim->arena, Decoded, entry, entry, .is_event = true,
                             .routine = routine_finish(&builder, sim->arena));
    interpret_rest(sim, decoded, decoded->routine->ops);
    sim->history_count = 0;
}

static void prepare_catchers(Sim *sim) {
    sim->catchers = NEW_ARRAY(sim->arena, Routine *, sim->machine->catches.count);
    for (size_t i = 0; i < sim->machine->catches.count; i++) {
        RoutineBuilder builder = {sim->arena, &sim->state, sim->pc};
        routine_add(&builder, sim->machine->catches.items[i].handler,
                    (const IrExpr *[PARAMETER_FIELDS]){0}, false);
        sim->catchers[i] = routine_finish(&builder, sim->arena);
    }
}

static void apply_presets(Sim *sim) {
    EACH (preset, sim->program->presets) {
        const Register *reg = machine_find_register(sim->machine, text_of(preset->name));
        if (reg)
            sim_set_register(sim, reg, preset->value);
    }
}

Sim *sim_new(Arena *arena, Diags *diags, const Machine *machine, const Program *program,
             const SimOptions *options) {
    if (!machine->pc) {
        diag_error(diags, machine->span,
                   "`%s` cannot be simulated: none of its registers is the `program counter`",
                   machine->name);
        return NULL;
    }
    for (size_t i = 0; i < program->images.count; i++) {
        const IrArray *cells = &machine->memories.items[i]->cells;
        uint64_t end = image_end(&program->images.items[i]);
        if (end > cells->count) {
            diag_error(diags, (Span){0}, "`%s` holds %s cells; to run, the program needs %s",
                       cells->name, wide_decimal(arena, cells->count), wide_decimal(arena, end));
            return NULL;
        }
    }
    Sim *sim = CLONE(arena, Sim, arena, machine, program, machine->pc->var.index);
    uint32_t debugged = options->is_debugged ? (1U << machine->memories.count) - 1 : 0;
    if (options->is_debugged)
        sim->machine = calls_extend(arena, machine, options->stack_pointer, &sim->calls);
    if (!state_open(&sim->state, sim->machine, program, code_memories(machine), debugged)) {
        diag_error(diags, machine->span, "the host has no address space for the memories of `%s`",
                   machine->name);
        return NULL;
    }
    sim->cycles = &sim->state.slots[machine->clock->var.index];
    sim->terminal.console = options->console;
    if (program->has_entry)
        sim_set_register(sim, machine->pc, program->entry);
    apply_presets(sim);
    fetcher_open(sim);
    prepare_catchers(sim);
    if (machine->events[EVENT_RESET])
        run_reset_handler(sim);
    sim->decoded.first_chill = WARM_RUNS;
    decoded_reset(sim);
    if (options->engine == ENGINE_JIT)
        sim->jit = jit_new(sim, options);
    return sim;
}

void sim_free(Sim *sim) {
    if (sim->jit)
        jit_free(sim->jit);
    arena_free(sim->decoded.arena);
    state_close(&sim->state);
}

static void resume_instruction(Sim *sim) {
    Suspension suspension = sim->suspension;
    sim->suspension.decoded = NULL;
    sim->state.slots[sim->pc] = suspension.pc;
    if (is_recording(sim))
        record_rest(sim, suspension.decoded, suspension.op);
    else if (sim->traps.load_watcher)
        rest_watching_loads(sim, suspension.decoded, suspension.op);
    else
        interpret_rest(sim, suspension.decoded, suspension.op);
}

static void make_room(Sim *sim) {
    if (decoded_enlarge(sim))
        return;
    if (sim->jit)
        jit_forget(sim->jit);
    decoded_reset(sim);
}

static void run_slice(Sim *sim, uint64_t limit) {
    uint64_t until = sim->steps + MIN(limit - sim->steps, SLICE_STEPS);
    if (sim->suspension.decoded) {
        resume_instruction(sim);
    } else if (decoded_is_full(sim)) {
        make_room(sim);
    } else if (sim->profile) {
        profile_steps(sim->profile, until);
    } else if (is_recording(sim)) {
        record_step(sim);
    } else if (sim->traps.load_watcher) {
        step_watching_loads(sim);
    } else if (sim->jit) {
        jit_run(sim->jit, until, limit);
    } else {
        interpret(sim, until);
    }
}

// Data that shares the code's memory is paged as the code is.
static uint64_t stored_status(Sim *sim) {
    const ProgramSymbol *cell = program_find_symbol(sim->program, text_of(STATUS_CELL_NAME));
    if (!cell || cell->memory == NO_MEMORY)
        return 0;
    int index = cell->memory;
    uint64_t address = cell->value;
    if (index == sim->machine->code->cells.index && address <= bit_mask(sim->machine->pc_bits))
        sim_locate_code(sim, address, &index, &address);
    const Memory *memory = sim->machine->memories.items[index];
    return address < memory->cells.count ? sim_cell(sim, memory, address) & 0xFF : 0;
}

Stop sim_run(Sim *sim, uint64_t steps) {
    uint64_t limit = sim->steps + MIN(steps, UINT64_MAX - sim->steps), flushed_at = sim->steps;
    sim->is_running = sim->stop.reason <= STOP_TRAP;
    sim->traps.first_step = sim->steps;
    sim->traps.stored = NULL;
    while (sim->is_running) {
        if (sim->steps == limit) {
            pause_run(sim, STOP_STEP_LIMIT);
        } else if (sim->is_stop_requested) {
            pause_run(sim, STOP_INTERRUPTED);
        } else if (sim->steps - flushed_at >= FLUSH_STEPS) {
            flushed_at = sim->steps;
            sim->is_running = terminal_flush(&sim->terminal);
        } else {
            run_slice(sim, limit);
        }
    }
    if (sim->stop.reason == STOP_INTERRUPTED)
        sim->is_stop_requested = false;
    if (sim->stop.reason == STOP_TRAP)
        sim->stop.address = sim->state.slots[sim->pc];
    if (sim->stop.reason == STOP_HALT && !sim->machine->halts_with_status)
        sim->stored_status = stored_status(sim);
    if (!terminal_flush(&sim->terminal) || is_record_lost(sim))
        pause_run(sim, STOP_OUTPUT_LOST);
    return sim_stop(sim);
}

void sim_request_stop(Sim *sim) {
    sim->is_stop_requested = true;
}

Stop sim_stop(const Sim *sim) {
    Stop stop = sim->stop;
    stop.exit_status |= stop.reason == STOP_HALT ? sim->stored_status : 0;
    return stop;
}

uint64_t sim_instructions(const Sim *sim) {
    return sim->steps - sim->events;
}

uint64_t sim_cycles(const Sim *sim) {
    return *sim->cycles;
}

const char *stop_name(Stop stop) {
    static const char *const names[] = {[STOP_STEP_LIMIT] = "step_limit",
                                        [STOP_INTERRUPTED] = "interrupted",
                                        [STOP_TRAP] = "trap",
                                        [STOP_HALT] = "halt",
                                        [STOP_OUTPUT_LOST] = "output_lost"};
    return stop.reason == STOP_FAULT ? stop.fault->name : names[stop.reason];
}

int stop_exit_status(Stop stop) {
    static const int statuses[] = {[STOP_STEP_LIMIT] = 124,
                                   [STOP_INTERRUPTED] = 130,
                                   [STOP_FAULT] = 125,
                                   [STOP_OUTPUT_LOST] = 1};
    return stop.reason == STOP_HALT ? (int)(stop.exit_status & 0xFF) : statuses[stop.reason];
}
