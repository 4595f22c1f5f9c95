// Runs instructions one by one for the trace and the log, noting what each did.
#pragma once

#include "sim/core.h"

// EFFECT_POLL is a look at whether input has come.
typedef enum { EFFECT_SET, EFFECT_READ, EFFECT_WRITE, EFFECT_HOST, EFFECT_POLL } EffectKind;

typedef struct {
    EffectKind kind;
    int bits;
    uint64_t value;
    const Register *reg;  // EFFECT_SET: one for each register, with the last value that it got
    const Memory *memory; // EFFECT_READ, EFFECT_WRITE
    uint64_t address;
    IrService service; // EFFECT_HOST
} Effect;

struct Step {
    Reading reading;
    uint64_t *registers; // as they were before
    VEC(Effect) effects; // in their order; hidden registers and the program counter are left out
};

bool is_recording(const Sim *sim);
void record_step(Sim *sim);

// Finishes the step that was interrupted at `op`.
void record_rest(Sim *sim, Decoded *decoded, Op *op);

// Whether the instruction just run went on anywhere but at the next.
bool step_has_jumped(const Sim *sim, const Step *step);

// As in `ram[1F]`, with `prefix` before the digits.
void effect_write_place(Writer *out, const Effect *effect, const char *prefix);

void check_step(Check *check);

// trace.c and log.c write these.
void trace_write_step(Sim *sim, const Step *step);
bool log_wants_steps(const Log *log);
void log_write_state(Sim *sim, const Step *step);
void log_write_effects(Sim *sim, const Step *step);
bool log_is_lost(const Log *log);

// Whether the trace or the log could not be written, so that running on is of no use.
bool is_record_lost(const Sim *sim);
