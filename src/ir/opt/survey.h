// What the whole program does with each symbol.
#pragma once

#include "ir/range.h"
#include "ir/ssa.h"

// A set of parts of memory. Objects share a part if there are many.
typedef uint64_t Regions;

// How an address is used, from the most to the least that is known.
typedef enum {
    USED_DIRECTLY, // only as the address of accesses or calls
    USED_INDEXED,  // also in sums that are only such addresses
    USED_FREELY,
} Exposure;

typedef struct {
    SsaFunction *caller;
    SsaValue *call; // until a pass runs on the caller
    bool is_in_loop;
} CallSite;

typedef struct {
    Exposure exposure;

    // Of data, unless it is used freely.
    int load_count, store_count;
    bool is_partly_accessed;
    const SsaFunction *only_user; // NULL if there are several

    // Of a function.
    VEC(CallSite) sites;
    VEC(SsaSymbol *) callees;
    Regions reads, writes; // with its callees
    bool is_pure;          // it returns, and does nothing but give results
    bool is_recursive;     // every cycle of calls has such a function
    bool runs_once;
    int rank;               // its place in `Survey.functions`
    int size;               // once the inliner has finished it; else 0
    int nesting;            // of the bodies that have been put in it
    int call_count;         // which the inliner keeps up
    Range *argument_ranges; // from the callers that `opt_use_ranges` has seen
    int seen_call_count;    // by it
} Facts;

// It holds until the module is pruned, or a signature changes.
typedef struct {
    Arena *arena;
    Facts *facts;                 // by symbol
    VEC(SsaFunction *) functions; // callees first
} Survey;

// The functions are tidy. Makes volatile the accesses to globals that interrupts share.
Survey *survey_program(Arena *arena, const SsaModule *module);

static inline Facts *facts_of(const Survey *survey, const SsaSymbol *symbol) {
    return &survey->facts[symbol->index];
}

// Whether no other definition can take the place of the module's.
static inline bool is_final(const SsaSymbol *symbol) {
    return ssa_is_defined(symbol) && !(symbol->linkage == SSA_WEAK && symbol->is_kept);
}

// Whether its sites are all the calls that a function has.
static inline bool has_known_callers(const Survey *survey, const SsaFunction *function) {
    return facts_of(survey, function->symbol)->exposure == USED_DIRECTLY;
}

// The function that a call is sure to reach, if their signatures agree. Else NULL.
SsaFunction *known_callee(const SsaValue *call);
