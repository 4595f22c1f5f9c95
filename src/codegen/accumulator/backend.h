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

// accumulator.c
SsaSymbol *new_data(SsaModule *module, const char *name); // empty
Routine *add_empty_routine(Compiler *c, SsaFunction *function);
// It is made on first need, and is NULL if the convention has no such text.
SsaSymbol *routine_of_text(Backend *b, ConventionText text);

// Readies a jump to an address. Gives the code that jumps there; or nothing if that
// `may_be_inline`.
Term prepare_jump(Backend *b, Scribe *s, Number address, bool may_be_inline);

// lower.c. The function's static slots start at `*slots_end`, which is moved past them.
Scribe lower_to_ops(Backend *b, Arena *arena, SsaFunction *function, uint64_t *slots_end);

// prune.c. The first drops the blocks that are empty or cannot be reached, and fills `previous`.
void relink_op_blocks(OpFunction *function);
void prune_ops(OpFunction *function);

// saves.c: keeps on the stack what a call may destroy. True if there was any such.
// `nests`: the function is recursive, by the machine's own calls.
bool save_round_calls(Scribe *s, bool nests);

// setjmp.c: keeps in the `jmp_buf` the homes that are live through each `setjmp`.
void save_round_setjmps(Scribe *s, Diags *diags);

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
BlockCode *plan_op_blocks(OpFunction *function, const Estate *estate, const Op **failed);

// steps.c
Target *target_of_repertoire(Backend *b);
void add_prelude(const Backend *b, Routine *entry); // what a program starts with
void fill_routine(Backend *b, Routine *routine, const OpFunction *function, const BlockCode *code);

// interrupt.c. The machine calls a wrapper, which saves all that the function's body changes.
typedef struct {
    SsaSymbol *wrapper;
    const SsaFunction *body;
} Handler;
typedef VEC(Handler) Handlers;

// Gives each body a new symbol. The old one is undefined until its wrapper is added.
Handlers detach_handlers(Compiler *c);
void add_wrapper(Backend *b, Handler handler); // once the body is compiled

// lacks.c: what an instruction for the operation would do.
const char *describe_op(Arena *arena, const Repertoire *r, const Op *op);
