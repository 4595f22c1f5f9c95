// A program's bytecode as a graph: where each instruction may lead, and what is live there.
#pragma once

#include "object/program.h"
#include "vm/translate/effects.h"

typedef struct Site Site;
typedef VEC(Site *) Sites;

struct Site {
    size_t index;
    uint32_t address, next;
    uint8_t opcode;
    Span span;
    const char *owner; // names its native code after the label above it, as profiles show
    const Form *form;
    IrBody body;

    VEC(uint32_t) targets;
    bool goes_on;     // to the next instruction, at once
    bool is_computed; // it may go to an address that it works out
    bool is_call, is_return;
    Sites returns_to; // where it is likely to

    bool is_opaque;    // only its handler knows all that it does
    bool ends_program; // it is such a one, and nothing looks at the carries after it
    bool is_data;      // the program reads or writes its bytes
    bool is_translatable;
    bool is_reached, is_leader; // directly; other than from the instruction before
    bool is_entered;            // by a call, a return or a loop
    bool is_landing;            // a return may come here

    Live live, live_after;
    bool is_chosen; // for translation
    uint64_t runs;  // in the trial
};

typedef struct {
    const Abi *abi;
    Sites sites; // by address
    Site **at;   // for each address, the site that has that byte
    uint32_t entry;
    const Site *escape; // one that may lead to bytes that were not written as bytecode; or NULL
    Live live_at_landings;
    bool points_at_registers; // some instruction gives the address of one
} Flow;

// The program has its lines. `touched` says which bytes a trial run has used as data.
Flow *flow_of(Arena *arena, const Abi *abi, const Program *program, const Sources *sources,
              const bool *touched);

static inline Site *site_at(const Flow *flow, uint32_t address) {
    Site *site = flow->at[address];
    return site && site->address == address ? site : NULL;
}

static inline Live live_at(const Flow *flow, uint32_t address) {
    return site_at(flow, address) ? site_at(flow, address)->live : LIVE_ALL;
}

// Those that can be reached from `start` without entering a call.
Sites function_at(Arena *arena, const Flow *flow, Site *start);

// sites.c. Decodes the instruction at `address`, and says what it does. NULL if there is none.
Site *read_site(Arena *arena, const Abi *abi, const uint8_t *bytes, uint32_t address);

// Marks the sites whose bytes this one takes as data, and notes if it gives a register's address.
void mark_references(Flow *flow, const Site *site);
