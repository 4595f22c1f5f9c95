// The run, on the debugger's core.
#include <time.h>

#include "debug/debugger.h"
#include "playground/page.h"
#include "sim/probe.h"

enum {
    SLICE_MILLISECONDS = 50,
    STEP_MILLISECONDS = 2000,    // a step cannot be taken up again, and going back replays history
    MAX_OUTPUT_BYTES = 64 << 10, // the rest is dropped
    MAX_CELL_BYTES = 128 << 20,  // a browser has no pages that cost nothing until they are touched
    HISTORY_BYTES = 64 << 20,
    CELLS_SHOWN = 128,
    INSTRUCTIONS_SHOWN = 12,
};

typedef struct {
    Analysis *analysis; // its arena holds the run
    const char *path, *input;
    DebuggerOptions options;
    Debugger *debugger;
    Writer console, output;
    double deadline;
    Rest rest;
    const Memory *viewed;
    uint64_t viewed_address, listed_address;
} Run;

static Run run;

static double milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static bool is_slice_over(void *context) {
    (void)context;
    return milliseconds_now() >= run.deadline;
}

static int read_input(void *context) {
    (void)context;
    return *run.input ? (unsigned char)*run.input++ : CONSOLE_END;
}

static bool keep_output(void *context, const char *bytes, size_t size) {
    (void)context;
    write_text(&run.output, (Text){bytes, MIN(size, MAX_OUTPUT_BYTES - run.output.buffer.count)});
    return true;
}

static const char *hex(Arena *arena, uint64_t value, int bits) {
    Writer out = writer_in_memory(arena);
    write_hex(&out, value, hex_digits(bits));
    return writer_string(&out);
}

static void write_registers(Writer *out, const Machine *machine, const Sim *sim) {
    write_json(out, "'registers':[");
    EACH (item, machine->registers)
        if (!(*item)->is_hidden)
            write_json(out, "{'name':%s,'value':%s,'isFlag':%b}", (*item)->var.name,
                       hex(out->arena, sim_register(sim, *item), (*item)->var.bits),
                       (*item)->is_flag);
    write_json(out, "]");
}

static void write_memory(Writer *out, const Machine *machine, const Sim *sim) {
    const Memory *memory = run.viewed;
    write_json(out, "'memories':[");
    EACH (item, machine->memories)
        write_json(out, "%s", (*item)->cells.name);
    write_json(out, "],'memory':{'index':%d,'address':%u,'addressDigits':%d,'cells':[",
               memory->cells.index, run.viewed_address, hex_digits(memory->address_bits));
    for (uint64_t i = run.viewed_address;
         i < MIN(run.viewed_address + CELLS_SHOWN, memory->cells.count); i++)
        write_json(out, "%s", hex(out->arena, sim_cell(sim, memory, i), memory->cells.bits));
    write_json(out, "]}");
}

// The listing stays where it is for as long as it holds the program counter.
static void write_listing(Writer *out, const Machine *machine, Sim *sim, uint64_t pc) {
    uint64_t address = run.listed_address;
    for (int i = 2; i < INSTRUCTIONS_SHOWN && address != pc; i++)
        address = sim_disassemble(sim, address, NULL, NULL);
    address = run.listed_address = address == pc ? run.listed_address : pc;
    write_json(out, "'listing':[");
    for (int i = 0; i < INSTRUCTIONS_SHOWN; i++) {
        Writer cells = writer_in_memory(out->arena), text = writer_in_memory(out->arena);
        uint64_t next = debugger_disassemble(run.debugger, debugger_spot_at(run.debugger, address),
                                             &cells, &text);
        write_json(out, "{'address':%s,'cells':%s,'text':%s,'isNext':%b}",
                   hex(out->arena, address, machine->pc_bits), writer_string(&cells),
                   writer_string(&text), address == pc);
        address = next;
    }
    write_json(out, "]");
}

static const char *state_answer(void) {
    static const char *const rests[] = {
        [REST_ARRIVED] = "arrived", [REST_BREAKPOINT] = "breakpoint",
        [REST_PAUSED] = "paused",   [REST_HALTED] = "halted",
        [REST_FAULTED] = "faulted", [REST_HISTORY_START] = "start",
    };
    if (!run.debugger)
        return problem_answer("no program is loaded");
    const Machine *machine = debugger_machine(run.debugger);
    Sim *sim = debugger_sim(run.debugger);
    uint64_t pc = sim_register(sim, machine->pc);
    uint64_t written = debugger_history(run.debugger).bytes_written;
    Line line = debugger_line_at(run.debugger, pc);
    writer_flush(&run.console);
    Writer *out = new_answer();
    write_json(out, "{'rest':%s,'fault':%s,'exitStatus':%d,'instructions':%u,'cycles':%u,'line':%d",
               rests[run.rest.kind], run.rest.problem, run.rest.exit_status, sim_instructions(sim),
               sim_cycles(sim), line.path && strcmp(line.path, run.path) == 0 ? line.number : 0);
    write_json(out, "'output':%t,'isOutputCut':%b",
               (Text){writer_string(&run.output), MIN(written, run.output.buffer.count)},
               written > MAX_OUTPUT_BYTES);
    write_registers(out, machine, sim);
    write_memory(out, machine, sim);
    write_listing(out, machine, sim, pc);
    write_json(out, "}");
    return writer_string(out);
}

static bool check_size(Diags *diags, const Machine *machine) {
    uint64_t bytes = 0;
    EACH (item, machine->memories) {
        const IrArray *cells = &(*item)->cells;
        if ((bytes += cells->count * cell_size(cells->bits)) > MAX_CELL_BYTES) {
            diag_error(diags, (Span){0},
                       "to run in a browser, the memories may hold %d MB; make `%s` smaller",
                       MAX_CELL_BYTES >> 20, cells->name);
            return false;
        }
    }
    return true;
}

const char *playground_load(const char *input) {
    if (run.debugger)
        debugger_free(run.debugger);
    if (run.analysis)
        analysis_free(run.analysis);
    Analysis *a = analyse_program();
    run = (Run){a,
                a->root,
                text_copy(a->arena, text_of(input)),
                {ENGINE_INTERP, {&run.console, read_input}, HISTORY_BYTES, is_slice_over},
                .console = writer_streaming(a->arena, keep_output, NULL),
                .output = writer_in_memory(a->arena)};
    const Build *build = analysis_build(a);
    if (!build || !check_size(&a->diags, build->machine))
        return failure_answer(a);
    run.debugger = debugger_new(a->arena, &a->diags, build->machine, build->program, &run.options);
    if (!run.debugger)
        return failure_answer(a);
    run.viewed = build->machine->code;
    run.viewed_address = image_start(&build->program->images.items[run.viewed->cells.index]) & ~15U;
    return state_answer();
}

const char *playground_move(int move, bool is_backwards) {
    bool is_plain_run = move == MOVE_CONTINUE && !is_backwards;
    run.deadline = milliseconds_now() + (is_plain_run ? SLICE_MILLISECONDS : STEP_MILLISECONDS);
    if (run.debugger)
        run.rest = debugger_move(run.debugger, (Move)move, is_backwards ? BACKWARDS : FORWARDS, 0);
    return state_answer();
}

const char *playground_view(size_t memory, double address) {
    const Machine *machine = run.debugger ? debugger_machine(run.debugger) : NULL;
    if (machine && memory < machine->memories.count) {
        run.viewed = machine->memories.items[memory];
        run.viewed_address = (uint64_t)MIN(address, (double)(run.viewed->cells.count - 1));
    }
    return state_answer();
}

void playground_clear_breakpoints(void) {
    while (run.debugger && debugger_breakpoints(run.debugger)->count)
        debugger_delete(run.debugger, debugger_breakpoints(run.debugger)->items[0]);
}

void playground_add_breakpoint(int line) {
    Spots spots = {0};
    if (run.debugger)
        spots = debugger_find_line(run.debugger, run.analysis->arena, (Line){run.path, line});
    if (spots.count)
        debugger_break(run.debugger, spots);
}
