// Who calls whom, so that functions which never run at once can share their memory.
#pragma once

#include "ir/ssa.h"

// Functions that can all lead to each other, or one alone.
typedef struct {
    VEC(SsaFunction *) functions;
    VEC(int) callees;          // other groups
    bool is_cyclic;            // so one of them may be entered while it runs
    bool takes_all;            // it leads to code outside the module, which may use any home
    bool unwinds;              // it leads to `longjmp`
    bool serves_interrupt;     // an interrupt function leads to it, so it may run at any time
    bool takes_return_address; // as a first argument, since the machine's own calls will not do
    int call_depth;            // of the machine's own calls while it runs, that of itself too
    int homes_end;             // above the homes that it uses, with its callees
    unsigned reserved_homes;   // a bit for each of those that it writes, with its callees
    uint64_t slots_end;        // above its static frames, with its callees
} CallGroup;

typedef struct {
    VEC(CallGroup) groups; // callees first
    int *group_of;         // by node: each symbol, then any pointer, then the outside
    int symbol_count;
} CallGraph;

// `has_outside`: a pointer may lead to code that is not in the module.
CallGraph call_graph_of(Arena *arena, const SsaModule *module, bool has_outside);

// Chooses the groups that take a return address. The machine's calls nest `most_depth` deep, and
// any function may need `least_depth` of that.
void choose_calls(CallGraph *graph, int least_depth, int most_depth);

// Whether it calls the function of that name which the back end is to provide.
bool calls_builtin(const SsaValue *call, const char *name);

CallGroup *group_of_function(const CallGraph *graph, const SsaFunction *function);
CallGroup *group_of_call(const CallGraph *graph, const SsaValue *call);
