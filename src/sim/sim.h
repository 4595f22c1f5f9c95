// The simulator: runs a program on a machine. Both engines give the same state,
// output, counts and faults, at every step limit.
#pragma once

#include "isa/instruction.h"
#include "object/program.h"

typedef struct Sim Sim;

typedef enum {
    ENGINE_JIT,    // translates warm code for the host; interprets on a host that it does not know
    ENGINE_INTERP, // the reference
} Engine;

enum { CONSOLE_END = -1, CONSOLE_INTERRUPTED = -2 };

// Gives the next byte of input, CONSOLE_END, or CONSOLE_INTERRUPTED if a signal broke the wait.
typedef int ConsoleReader(void *context);

// Whether the reader would answer at once. With `waits`, that is so unless a signal broke the wait.
typedef bool ConsolePoller(void *context, bool waits);

// All that a program can reach of the outside world. A zeroed one has no input and drops output.
typedef struct {
    Writer *output; // flushed before input is read, now and then during a run, and at its end
    ConsoleReader *read;
    void *context;
    // Only if a person types the input: `input` prompts here, and asks again
    // after a bad line. Otherwise such a line is the fault `bad_input`.
    Writer *prompts;
    ConsolePoller *is_ready;                           // NULL: always
    uint64_t (*ask)(void *context, uint64_t question); // for `ask`; NULL: the answer is 0
} Console;

// A zeroed one is the default.
typedef struct {
    Engine engine;
    Console console;
    bool is_debugged;            // probe.h may be used
    bool translates_at_once;     // does not wait for code to get warm
    bool is_always_hasty;        // as it otherwise is only in a large program
    size_t code_cache_bytes;     // 0: the default
    const IrExpr *stack_pointer; // of registers and cells, for probe.h's open calls; NULL: it is 0
} SimOptions;

typedef enum {
    STOP_STEP_LIMIT,  // also before the first run
    STOP_INTERRUPTED, // by sim_request_stop
    STOP_TRAP,        // see probe.h. The run can go on after these three only.
    STOP_HALT,
    STOP_FAULT,
    STOP_OUTPUT_LOST, // the writer of the console, the trace or the log failed
} StopReason;

typedef struct {
    StopReason reason;
    uint64_t address;     // of the instruction that halted or faulted, or else of the next to run
    uint64_t exit_status; // STOP_HALT
    const IrFault *fault; // STOP_FAULT
    bool has_detail;      // of the fault, such as the address that was out of range
    uint64_t detail;
} Stop;

static const uint64_t NO_STEP_LIMIT = UINT64_MAX;

// Loads the program and resets the machine. Returns NULL if it reported an error, as for a
// machine without a program counter. All the arguments must outlive the simulator.
Sim *sim_new(Arena *arena, Diags *diags, const Machine *machine, const Program *program,
             const SimOptions *options);

// Gives back the machine's memories and translated code, which are not in the arena.
void sim_free(Sim *sim);

// Runs at most `steps` more instructions.
Stop sim_run(Sim *sim, uint64_t steps);

// Ends the current or next run soon, between two instructions. A signal handler may call it.
void sim_request_stop(Sim *sim);

// How the latest run ended.
Stop sim_stop(const Sim *sim);
uint64_t sim_instructions(const Sim *sim);
uint64_t sim_cycles(const Sim *sim);

// As in `stop=NAME`: halt, step_limit, interrupted, output_lost, or the fault's name.
const char *stop_name(Stop stop);

// What a process should exit with: the program's own status, 124 at the step
// limit, 125 after a fault, 130 if interrupted, 1 if output was lost.
int stop_exit_status(Stop stop);

uint64_t sim_register(const Sim *sim, const Register *reg);
void sim_set_register(Sim *sim, const Register *reg, uint64_t value);

// The value of an expression of registers and cells, such as an alias. It bypasses devices.
uint64_t sim_evaluate(const Sim *sim, const IrExpr *e);

// Reports an unknown name, and then returns false.
bool sim_get_named(Sim *sim, Diags *diags, Text name, uint64_t *value);

// Sets a register or alias by its name, in any case, as `--set` does. Reports an
// unknown name or a value that does not fit, and then returns false.
bool sim_set_named(Sim *sim, Diags *diags, Text name, Wide value);

// Lets a run go on after a halt or a fault, from whatever state has been set.
void sim_resume(Sim *sim);

// All of a memory, to read.
const Cells *sim_cells(const Sim *sim, const Memory *memory);

// These bypass devices. `address` is below the memory's count.
uint64_t sim_cell(const Sim *sim, const Memory *memory, uint64_t address);
void sim_set_cell(Sim *sim, const Memory *memory, uint64_t address, uint64_t value);
