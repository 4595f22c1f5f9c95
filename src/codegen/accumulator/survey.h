// The experiments that find a repertoire.
#pragma once

#include "codegen/accumulator/repertoire.h"
#include "isa/sandbox.h"

enum {
    CORNERS = 5, // the edge values that no run of trials may leave to chance
    FLOW_TRIALS = 32,
    TRIAL_ADDRESS = 0x60,
    TRIAL_DESTINATION = 0x70,
};

typedef struct {
    int reg, bit;
} FlagPlace;

typedef VEC(Variant) Variants;

typedef struct {
    Repertoire *r;
    const Machine *machine;
    Sandbox box;
    uint64_t *start;      // the registers that compiled code runs with
    size_t start_written; // and the cells
    uint64_t seed, salt;
    int corner;                    // not 0: every edge value is the one with this number, from 1
    uint64_t tame_cell;            // of which addresses in the memory for globals can be made
    int indexes[MAX_ACCUMULATORS]; // of the convention's registers among the machine's
    FlagPlace flags[MAX_FLAGS];
    bool *is_scrap; // by register of the machine: it may change unnoticed
} Survey;

// The state before an experiment, and what became of it.
typedef struct {
    uint64_t registers[MAX_ACCUMULATORS], number;
    unsigned flags;
    int offset; // of the instruction from TRIAL_ADDRESS
    Position at;

    SandboxEnd end;
    uint64_t after[MAX_ACCUMULATORS], pc, stack_step;
    unsigned flags_after;
    unsigned read, flags_read;                   // a bit for each
    bool reads_stack, moves_stack, changes_more; // than those above, and memory
} Trial;

// Sets the sandbox back, and gives a state with small numbers in the registers; or if
// `has_addresses`, with addresses in them. Cells that it reads will hold addresses too.
Trial fresh_trial(Survey *s, bool has_addresses);
Trial further_trial(Survey *s, bool has_addresses); // leaves the sandbox as it is

// Gives the registers and flags values at which results and carries change.
void sharpen_trial(Survey *s, Trial *t, unsigned kept_registers);
uint64_t edge_value(Survey *s, const Trial *t);

// False if the number is no operand of the variant.
bool run_trial(Survey *s, const Variant *variant, Trial *t);

// Whether the trial left the flags and registers as they were.
static inline bool is_idle_trial(const Survey *s, const Trial *t) {
    size_t size = sizeof(uint64_t) * (size_t)s->r->register_count;
    return t->flags == t->flags_after && !memcmp(t->registers, t->after, size);
}

// An action that hands on the first of `registers`, or fills it, and leaves the flags unknown.
Action carried_action(const Survey *s, const Variant *variant, Job job, bool fills,
                      unsigned registers);

// survey_mode.c. Finds how the variant reaches memory, if it does. False if that is not understood.
typedef struct {
    Mode mode; // without `bits` if it touches no memory
    bool has_addresses, reads, writes, jumps;
} Reach;

bool survey_reach(Survey *s, const Variant *variant, Reach *reach);
uint64_t address_in_trial(const Survey *s, const Variant *variant, const Mode *mode,
                          const Trial *t);
uint64_t number_for_address(Survey *s, const Reach *reach);

// The cells from `address` on, as a number; false unless the log has them all.
bool logged_value(const Survey *s, const TouchLog *log, uint64_t address, int bits,
                  uint64_t *value);

// survey_flow.c
void survey_flags(Survey *s, const Variants *variants);
void survey_branches(Survey *s, const Variants *variants);
void survey_branches_to_register(Survey *s, const Variants *variants); // once the loads are known

// Whether it ran and left the flags and registers alone, with TRIAL_DESTINATION for its operand.
bool run_transfer(Survey *s, const Transfer *transfer, Trial *t);

static inline bool may_transfer(const Variant *variant) {
    return variant->instruction.form->jumps || variant->instruction.form->skips;
}

// survey_calls.c
void survey_calls(Survey *s, const Variants *variants);
void survey_stack(Survey *s, const Variant *variant);
void survey_interrupt_return(Survey *s);
void survey_stack_setter(Survey *s, const Variant *variant);

// survey_jobs.c
void survey_job(Survey *s, const Variant *variant);

// survey_host.c
void survey_requests(Survey *s, const Variant *variant);
void prefer_halts_with_status(Repertoire *r);
