#include "debug/virtuals.h"

#include "debug/value.h"
#include "isa/convention.h"

enum { MOST_START_STEPS = 1 << 24 };

// Where data is paged, the start-up code decides where the virtual registers lie. So this gives a
// machine that has run up to `main`; or NULL if there is no need.
static Sim *run_start_up(Arena *arena, const Atlas *atlas) {
    static const SimOptions options = {.is_debugged = true};
    const Machine *machine = atlas->machine;
    const DebugRoutine *first = atlas_routine_named(atlas, text_of("main"));
    if (!machine->fetch || machine->convention->memory != machine->code || !first)
        return NULL;
    Sim *sim = sim_new(arena, &(Diags){atlas->sources}, machine, atlas->program, &options);
    if (sim) {
        sim_trap_code(sim, first->start.offset, true);
        sim_run(sim, MOST_START_STEPS);
    }
    return sim;
}

static const IrExpr *load_word(const Atlas *atlas, Sim *started, uint64_t address) {
    const Convention *convention = atlas->machine->convention;
    int index = convention->memory->cells.index;
    if (started)
        sim_locate_code(started, address, &index, &address);
    const Memory *memory = atlas->machine->memories.items[index];
    return ir_load(atlas->arena, &memory->cells, convention->virtuals.word_bits,
                   ir_const(atlas->arena, memory->address_bits, address));
}

static const IrExpr *load_words(const Atlas *atlas, const DebugWords *words) {
    Arena *arena = atlas->arena, *scratch = arena_child(arena);
    Sim *started = run_start_up(scratch, atlas);
    int word_bits = atlas->machine->convention->virtuals.word_bits;
    int bits = word_bits * (int)words->count;
    const IrExpr *whole = ir_const(arena, bits, 0);
    for (size_t i = 0; i < words->count; i++) {
        const IrExpr *word = load_word(atlas, started, words->items[i]);
        word = ir_binary(arena, IR_SHL, ir_resize(arena, word, bits, false),
                         ir_const(arena, bits, i * (size_t)word_bits));
        whole = ir_binary(arena, IR_OR, whole, word);
    }
    if (started)
        sim_free(started);
    arena_free(scratch);
    return whole;
}

const IrExpr *stack_pointer_at_calls(const Atlas *atlas) {
    const Convention *convention = atlas->machine->convention;
    EACH (routine, atlas->debug.routines)
        if (has_virtual_frame(routine->function))
            return load_words(atlas, &routine->function->virtuals.stack_pointer);
    return convention && convention->stack_pointer && !has_virtual_registers(convention)
               ? ir_var(atlas->arena, &convention->stack_pointer->var)
               : NULL;
}

bool read_virtual_result(const Debugger *d, const DebugFunction *function, uint64_t *number) {
    const Convention *convention = debugger_machine(d)->convention;
    const DebugWords *words = &function->virtuals.result;
    Space space = space_of_cells(convention->memory);
    int word_bits = convention->virtuals.word_bits;
    *number = 0;
    for (size_t i = words->count; i--;) {
        uint64_t word;
        if (!space_read(d, space, words->items[i], units_for(space, word_bits), &word))
            return false;
        *number = (uint64_t)((UnsignedWide)*number << word_bits) | word;
    }
    return words->count;
}
