// The inside of a profile: what is counted as the machine runs.
#pragma once

#include "object/locator.h"
#include "sim/core.h"
#include "sim/jump_kind.h"
#include "sim/profile.h"

typedef struct {
    uint64_t instructions, cycles;
} Cost;

typedef struct Call Call;

// A form at an address. Code that is rewritten or banked has several sites there.
struct CodeSite {
    Cost cost;
    uint64_t address;
    CodePlace place;
    const Form *form; // NULL: the cells are no instruction
    JumpKind jump_kind;
    bool has_delay_slot;
    uint32_t number;
    const FunctionRange *function; // may be NULL
    CodeSource source;
    Call *calls, *latest_call; // from here
    CodeSite *rival;           // the next at this address
};

struct Call {
    const CodeSite *caller, *callee;
    uint64_t count;
    Cost cost; // of all that ran until it returned
    Call *next;
};

// A call that has not returned.
typedef struct {
    Call *call;
    uint64_t return_address;
    Cost start;
} Frame;

typedef struct {
    JumpKind kind;
    CodeSite *from;
    uint64_t return_address;
} Jump;

struct Profile {
    Sim *sim;
    const Sources *sources;
    Locator locator;
    VEC(CodeSite *) sites; // once it is finished: those that cost something, by their places
    AddressMap sites_by_address, calls_by_ends;
    Cost total;

    CodeSite *current;
    Jump jump; // that the latest step made
    VEC(Frame) frames;
};

static inline void add_cost(Cost *sum, Cost more) {
    sum->instructions += more.instructions;
    sum->cycles += more.cycles;
}

// Takes steps as `interpret` does, and counts them.
void profile_steps(Profile *profile, uint64_t until);
