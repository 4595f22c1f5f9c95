// The back end for machines with virtual registers, and its stages in the order in which they run
// on each function.
#pragma once

#include "codegen/accumulator/accumulator.h"
#include "codegen/accumulator/graph.h"
#include "codegen/accumulator/scribe.h"

struct Backend {
    Compiler *compiler;
    Repertoire *r;
    Skills skills;
    Estate estate;
    CallGraph graph;
    SsaSymbol *frames; // holds the slots of functions that cannot be re-entered
    SsaSymbol *jumper;
    SsaSymbol *routines[TEXT_COUNT]; // of the convention
    const Rule **rules;              // by form
    Rules branches;                  // one for each of the repertoire's
};

#define CALLING "calls a subroutine, with the return address on a stack, and one that returns"

// accumulator.c. These are made on first need, and are NULL if they cannot be.
SsaSymbol *routine_of_text(Backend *b, ConventionText text);
SsaSymbol *routine_that_jumps(Backend *b); // to the address in HOME_CALLEE

// lower.c. The function's static slots start at `*slots_end`, which is moved past them.
Scribe lower_to_ops(Backend *b, Arena *arena, SsaFunction *function, uint64_t *slots_end);

// prune.c. The first drops the blocks that are empty or cannot be reached, and fills `previous`.
void relink_blocks(OpFunction *function);
void prune_ops(OpFunction *function);

// saves.c: keeps on the stack what a call may destroy. True if there was any such.
bool save_round_calls(Scribe *s, bool is_recursive);

// gather.c: moves each value next to its only use, and loads and stores into their operations.
void gather_ops(Scribe *s);

// assign.c: makes each home a virtual register. Gives the number above the last.
int assign_homes(OpFunction *function, const Estate *estate);

// shortcuts.c
void take_shortcuts(Scribe *s, const Estate *estate);

// generate.c
typedef struct {
    Deeds deeds;
    Answer answer;
} BlockCode;

// By block. NULL if there is an operation that the machine cannot do, which is then `*failed`.
BlockCode *generate_code(OpFunction *function, const Estate *estate, const Op **failed);

// steps.c
Target *target_of_repertoire(Backend *b);
Step text_step(const Backend *b, ConventionText text);
void fill_routine(Backend *b, Routine *routine, const OpFunction *function, const BlockCode *code);

// lacks.c: what an instruction for the operation would do.
const char *describe_op(Arena *arena, const Repertoire *r, const Op *op);
