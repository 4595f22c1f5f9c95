// The state of one compilation, and its stages in the order in which they run.
#pragma once

#include "codegen/codegen.h"
#include "codegen/routine.h"
#include "ir/traits.h"

typedef struct Abi Abi;
typedef struct AddressPlans AddressPlans;
typedef struct Comparisons Comparisons;
typedef struct DataPlan DataPlan;
typedef struct GivenRoutines GivenRoutines;

typedef struct {
    uint64_t value;
    int cost; // 0: the entry is empty
} ConstantCost;

// A variable that lies within a symbol's data.
typedef struct {
    DebugVariable *variable;
    const SsaSymbol *symbol;
    uint64_t offset;
} StaticVariable;

typedef struct {
    Arena *arena;
    Diags *diags;
    SsaModule *module;
    Target *target;
    Traits traits;
    const Abi *abi;
    GivenRoutines *given;   // NULL if the convention has none
    const IrExpr *zero;     // as a tree
    const IrExpr *anything; // a tree for whatever a register holds
    Step move;              // between any two registers of the convention

    const Rule *return_pusher; // not NULL: a call is this and a jump

    Steps label_loader; // for rules that go by a register; its references name nothing
    const CodegenOptions *options;
    DataPlan *data;
    uint64_t pointer_reach; // in cells, if C's bytes were packed into those; else 0
    bool states_entry;      // the description would start the program elsewhere

    ConstantCost constant_costs[64];
    Comparisons *comparisons;
    AddressPlans *address_plans;

    VEC(Routine *) routines;
    Routine **routine_of; // by symbol
    VEC(StaticVariable) static_slots;
    Map lacks;
} Compiler;

// Reports, once, that the machine has no instruction that does `what`.
void report_lack(Compiler *c, Span needed_at, const char *what);

// Where to report what is wrong with the program as a whole.
static inline Span program_span(const Compiler *c) {
    return c->module->entry ? c->module->entry->span : (Span){0};
}

// Whether the language shows its programs their addresses, and takes memory as it is, as SSL does.
static inline bool shows_addresses(const Compiler *c) {
    return c->module->address_limit;
}

// Whether data is kept little-endian on a big-endian machine.
static inline bool swaps_bytes(const Compiler *c) {
    return c->traits.is_big_endian && c->module->order == ORDER_LITTLE && c->module->cell_bits == 8;
}

// The step for one of the convention's texts.
static inline Step text_step(const Compiler *c, ConventionText text) {
    return (Step){STEP_TEXT, .span = c->target->convention->texts[text],
                  .operands = {(int64_t)c->options->snippets[text].count}};
}

// The instruction that a call of the symbol stands for, or NULL.
static inline const Form *form_called(const Convention *convention, const SsaSymbol *symbol) {
    if (!symbol || ssa_is_defined(symbol))
        return NULL;
    return strcmp(symbol->name, ENABLER_NAME) == 0    ? convention->interrupt_enabler
           : strcmp(symbol->name, DISABLER_NAME) == 0 ? convention->interrupt_disabler
                                                      : NULL;
}

// The routine for a function, which is compiled if it is asked for.
Routine *routine_for(Compiler *c, SsaFunction *function);

// basics.c: finds the steps that later stages add for themselves. False if it reported a lack.
bool find_basic_steps(Compiler *c);

// traits.c
Traits traits_of(Compiler *c);

// bytes.c. The second rewrites C's use of memory as the machine needs it, and gives false if it
// reported an error.
int address_bits_of(const Machine *machine);
bool fit_bytes(Compiler *c);
void fit_accesses(const Compiler *c);  // once the start-up code is there too
void fold_pointers(const Compiler *c); // makes numbers of those to data that has its address

// data.c. The second places what has no place yet, and gives false if that does not fit.
void plan_data(Compiler *c);
bool place_data(Compiler *c);

// status.c: stores each exit status that the machine's way to halt would lose.
void keep_exit_status(const Compiler *c);

// start.c: adds what gives the data its first values.
void add_start_up_code(Compiler *c);

// Whether the symbol's address is known already, so that it needs no Reference.
bool known_address(const Compiler *c, const SsaSymbol *symbol, uint64_t *address);

// lower.c: fills the routine's blocks.
void lower_function(Compiler *c, Routine *routine, const SsaFunction *function);

// allocate.c: leaves only rules, branches, copies and calls, on real registers.
void allocate_registers(Compiler *c, Routine *routine);

// layout.c: fills the routine's `code`.
void lay_out(Compiler *c, Routine *routine);

// emit.c
const Code *emit_code(Compiler *c, Arena *arena);
