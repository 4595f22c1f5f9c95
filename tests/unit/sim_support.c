#include "sim_support.h"

#include <inttypes.h>
#include <stdio.h>

#include "sim/report.h"

enum { MAX_DESCRIPTION_BYTES = 16384, COMPARED_CELLS = 8192 };

const Machine *load_with_more(Workspace *w, const char *name, const char *more) {
    FILE *file = fopen(arena_printf(w->arena, "tests/machines/%s.isa", name), "rb");
    assert_non_null(file);
    char *text = arena_alloc(w->arena, MAX_DESCRIPTION_BYTES + 1);
    assert_in_range(fread(text, 1, MAX_DESCRIPTION_BYTES, file), 1, MAX_DESCRIPTION_BYTES - 1);
    fclose(file);
    return must_load(w, text_join(w->arena, text, more));
}

const Machine *load_test_machine(Workspace *w, const char *name) {
    return load_with_more(w, name, "");
}

Program *program_of_cells(Arena *arena, const Machine *machine, const uint64_t *cells,
                          size_t count) {
    Program *program = NEW(arena, Program);
    EACH (memory, machine->memories)
        PUSH(arena, program->images, (Image){.cell_bits = (*memory)->cells.bits});
    Cells *code = image_tail(arena, &program->images.items[machine->code->cells.index], 0);
    for (size_t i = 0; i < count; i++)
        cells_append_repeated(arena, code, cells[i], 1);
    return program;
}

const Program *random_image(Arena *arena, const Machine *machine, size_t count, uint64_t seed) {
    uint64_t *cells = NEW_ARRAY(arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        cells[i] = random_next(&seed) & bit_mask(machine->code->cells.bits);
    return program_of_cells(arena, machine, cells, count);
}

static int read_input(void *context) {
    Run *run = context;
    if (!*run->input)
        return CONSOLE_END;
    int byte = (unsigned char)*run->input++;
    return byte == '\3' ? CONSOLE_INTERRUPTED : byte;
}

Run *start_run(Workspace *w, const Machine *machine, const Program *program, Way way,
               const char *input, Writer *prompts) {
    Run *run = CLONE(w->arena, Run, NULL, machine, writer_in_memory(w->arena), input);
    SimOptions options = {way == INTERPRETED ? ENGINE_INTERP : ENGINE_JIT,
                          {&run->output, read_input, run, prompts},
                          .translates_at_once = way == TRANSLATED || way == TRANSLATED_CRAMPED ||
                                                way == TRANSLATED_HASTILY,
                          .is_always_hasty = way >= TRANSLATED_HASTILY,
                          .code_cache_bytes = way == TRANSLATED_CRAMPED ? 8192 : 0};
    run->sim = sim_new(w->arena, &w->diags, machine, program, &options);
    assert_non_null(run->sim);
    return run;
}

const char *run_state(Workspace *w, const Run *run) {
    Writer out = writer_in_memory(w->arena);
    sim_write_state(run->sim, &out);
    return writer_string(&out);
}

uint64_t run_register(const Run *run, const char *name) {
    return sim_register(run->sim, machine_find_register(run->machine, text_of(name)));
}

static void expect_same_value(const char *where, const char *what, uint64_t actual,
                              uint64_t expected) {
    if (actual != expected)
        fail_msg("%s: %s is 0x%" PRIX64 ", but 0x%" PRIX64 " when interpreted", where, what, actual,
                 expected);
}

static void expect_same_state(const char *where, const Run *run, const Run *reference) {
    const Sim *sim = run->sim, *model = reference->sim;
    expect_equal(where, stop_name(sim_stop(sim)), stop_name(sim_stop(model)));
    expect_same_value(where, "the count", sim_instructions(sim), sim_instructions(model));
    EACH (reg, run->machine->registers)
        if (*reg != run->machine->clock)
            expect_same_value(where, (*reg)->var.name, sim_register(sim, *reg),
                              sim_register(model, *reg));
    expect_same_value(where, "the cycle count", sim_cycles(sim), sim_cycles(model));
    expect_same_value(where, "the place", sim_stop(sim).address, sim_stop(model).address);
    expect_same_value(where, "the detail", sim_stop(sim).detail, sim_stop(model).detail);
    expect_same_value(where, "the status", sim_stop(sim).exit_status, sim_stop(model).exit_status);
    expect_same_value(where, "the output's size", run->output.buffer.count,
                      reference->output.buffer.count);
}

// Of a large memory, only the cells at both ends.
static void expect_same_cells(const char *where, const Run *run, const Run *reference) {
    EACH (item, run->machine->memories) {
        const Memory *memory = *item;
        uint64_t count = memory->cells.count, compared = MIN(count, COMPARED_CELLS);
        for (uint64_t i = 0; i < compared; i++) {
            uint64_t address = i < compared / 2 ? i : count - compared + i;
            expect_same_value(where, memory->cells.name, sim_cell(run->sim, memory, address),
                              sim_cell(reference->sim, memory, address));
        }
    }
    if (run->output.buffer.count)
        assert_memory_equal(run->output.buffer.items, reference->output.buffer.items,
                            run->output.buffer.count);
}

uint64_t expect_same_in_all_ways(Workspace *w, const Machine *machine, const Program *program,
                                 uint64_t seed, uint64_t steps) {
    Run *runs[WAY_COUNT];
    const char *names[WAY_COUNT];
    for (Way way = 0; way < WAY_COUNT; way++) {
        runs[way] = start_run(w, machine, program, way, "12\n345\n6\n7\n8\n9\n", NULL);
        names[way] =
            arena_printf(w->arena, "%s, seed %" PRIu64 ", way %d", machine->name, seed, way);
    }
    EACH (reg, machine->registers) {
        uint64_t value = random_value(&seed, (*reg)->var.bits);
        for (Way way = 0; way < WAY_COUNT; way++)
            if (*reg != machine->pc && !(*reg)->is_hidden && !(*reg)->var.initial)
                sim_set_register(runs[way]->sim, *reg, value);
    }
    const Run *reference = runs[INTERPRETED];
    for (uint64_t done = 0; done < steps && sim_stop(reference->sim).reason == STOP_STEP_LIMIT;) {
        uint64_t more = random_below(&seed, random_below(&seed, 4) ? 200 : steps / 2);
        for (Way way = 0; way < WAY_COUNT; way++) {
            sim_run(runs[way]->sim, more);
            expect_same_state(names[way], runs[way], reference);
        }
        done += more;
    }
    uint64_t instructions = sim_instructions(reference->sim);
    for (Way way = WAY_COUNT - 1; way != INTERPRETED; way--) {
        expect_same_cells(names[way], runs[way], reference);
        sim_free(runs[way]->sim);
    }
    sim_free(reference->sim);
    return instructions;
}
