// What the parts that build a core share.
//
// Semantics are run symbolically. A thread is one way through them: it is in some state, under a
// guard, and has the transfers that this clock has gathered so far. An `if` forks the threads.
// What needs another clock cuts them: each becomes an exit of its state, and one thread goes on.
#pragma once

#include "hdl/cpu/core.h"
#include "hdl/shapes.h"

enum {
    SUM_DELAY = 5,
    MAX_DELAY = 8, // in one clock
    MAX_ROUTINE_STATES = 2000,
    MAX_STATES = 50000,
};

// An expression that exists once, so that equal ones have one address and become one wire.
typedef struct {
    IrExpr expr;
    int delay;      // roughly in levels of logic
    int depth;      // in operations, even those that are next to free
    bool is_stable; // it keeps its value all through an instruction
} Logic;

typedef struct Path Path;
struct Path {
    const Path *parent;
    const IrExpr *test, *guard; // the latest test, and all of them together
};

typedef struct {
    CoreState *state;
    const Path *path; // NULL: always
    Transfers transfers;
} Thread;

typedef VEC(Thread) Threads;

// One use of a function of the machine.
typedef struct {
    const IrExpr *const *arguments;
    const Signal **locals;
    Threads *breaks; // by label
    Threads returned, declined;
    const Signal *result; // takes what it returns; without one, a value declines a `catch`
    bool is_dry;          // it has no effects, and a fault only declines
} Frame;

typedef struct {
    Arena *arena;
    Diags *diags;
    const Machine *machine;
    Core *core;
    Shapes logic;
    Map names, catchers;

    Threads threads;
    Frame *frame;
    Span span;
    const char *routine; // these two are for the states that are made
    Span origin;
    size_t first_state; // of this routine
    bool is_catching, is_too_large;
    int next_port;

    CoreState *start, *stop;
    const Signal *next, *available;
    const IrExpr *decoded_available; // how many of the cells that the decoder sees were readable
    bool wraps_early;                // the program counter wraps before the memory does
    const IrExpr *cells[MAX_FORM_CELLS]; // registers for the instruction that is being decoded
    const Signal *factors[2];            // notes of what the multiplier last took, from factor_key
    const Signal *spent; // cycles that the clock has yet to count; NULL if nothing reads it
} Builder;

// logic.c. All of these give Logic.

static inline const Logic *logic_of(const IrExpr *e) {
    return (const Logic *)e;
}

const IrExpr *intern(Builder *b, const IrExpr *e);
const IrExpr *number(Builder *b, int bits, uint64_t value);
const IrExpr *binary(Builder *b, IrOp op, const IrExpr *x, const IrExpr *y);
const IrExpr *with_number(Builder *b, IrOp op, const IrExpr *x, uint64_t value);
const IrExpr *inverse(Builder *b, const IrExpr *x);
const IrExpr *choice(Builder *b, const IrExpr *test, const IrExpr *yes, const IrExpr *no);
const IrExpr *resized(Builder *b, const IrExpr *x, int bits, bool is_signed);
const IrExpr *bits_of(Builder *b, const IrExpr *x, int low, int bits);
const IrExpr *placed(Builder *b, const IrExpr *whole, const IrExpr *part, int low);
// `values[index]`; a NULL one is never chosen.
const IrExpr *chosen(Builder *b, const IrExpr *index, const IrExpr *const *values, uint64_t count);
// An expression of parameters and tables alone.
const IrExpr *applied(Builder *b, const IrExpr *e, const IrExpr *const *arguments);

// `e` with each key of `replacements` changed to its value. It adds to them as it goes.
const IrExpr *replaced(Builder *b, const IrExpr *e, Map *replacements);

void reserve_names(Builder *b);
void label(Builder *b, const IrExpr *e, const char *prefix, const char *name);
const char *state_name(Builder *b, const char *wish);
// A name that is like `wish`, and that nothing else in the core has.
const char *unique_name(Builder *b, const char *wish);
Signal *add_signal(Builder *b, SignalKind kind, const char *name, int bits);
Signal *add_port(Builder *b, SignalKind kind, const char *name, int bits, const char *doc);
const Signal *new_temporary(Builder *b, int bits);
Signal *as_port(Signal *signal, const char *doc);
void set_delay(const Signal *signal, int delay);

// threads.c

CoreState *add_state(Builder *b);
void begin_at(Builder *b, CoreState *state);
const IrExpr *transfer_to(const Transfers *transfers, const Signal *signal); // or NULL
const IrExpr *guard_of(Builder *b, const Path *path);
void forget(Transfers *transfers, const Signal *signal);
void set_in(Builder *b, Thread *thread, const Signal *signal, const IrExpr *value);

// An atom is a signal, or a stable expression. These give what it is worth in a thread.
const IrExpr *value_in(const Thread *thread, const IrExpr *atom);
void set(Builder *b, const Signal *signal, const IrExpr *atom);
void set_number(Builder *b, const Signal *signal, uint64_t value);
bool is_set_anywhere(const Builder *b, const Signal *signal);

// Keeps the threads in which `test` holds, and gives the others.
Threads fork_on(Builder *b, const IrExpr *test);
void join(Builder *b, Threads others);
void go_to(Builder *b, CoreState *target);
void cut(Builder *b);
void cut_if_crowded(Builder *b);   // with too much logic for one clock
CoreState *start_loop(Builder *b); // a cut, to a state that can be gone to again
// Stays in the current state, which has just begun, until `test` holds.
void wait_for(Builder *b, const IrExpr *test);

// operations.c. These take atoms and give one.

const IrExpr *operate(Builder *b, IrOp op, int bits, const IrExpr *x, const IrExpr *y,
                      const IrExpr *z);
const IrExpr *carry_of(Builder *b, const IrExpr *x, const IrExpr *y);
const IrExpr *widened(Builder *b, const IrExpr *x, int bits, bool is_signed);
const IrExpr *kept(Builder *b, const IrExpr *x); // a copy that later transfers leave alone

// access.c, likewise.

const IrExpr *read_register(Builder *b, const IrVar *var);
void write_register(Builder *b, const IrVar *var, const IrExpr *value);
const IrExpr *read_array(Builder *b, const IrArray *array, int bits, const IrExpr *subscript);
void write_array(Builder *b, const IrArray *array, const IrExpr *subscript, const IrExpr *value);
void start_file_read(Builder *b, const RegisterFile *file, int port, const IrExpr *index);
const IrExpr *ask_host(Builder *b, IrService service, const IrExpr *value, int answer_bits);

// Where an array's registers lie side by side in a file, that file and their first index.
const RegisterFile *file_of_array(const Core *core, const IrArray *array, uint64_t *first);

// schedule.c

// An expression of the current frame or of signals, as an atom.
const IrExpr *compute(Builder *b, const IrExpr *e);
// Goes on with the threads that finish it, and gives those that decline.
Threads run_function(Builder *b, const IrFunction *function, const IrExpr *const *arguments,
                     const Signal *result, bool is_dry);
void raise_fault(Builder *b, const char *name);
void retire(Builder *b);

// survey.c: finds what the semantics need, and declares it.

typedef struct {
    Arena *arena;
    void *context;
    void (*expr)(void *context, const IrExpr *e);      // after its operands
    void (*statement)(void *context, const IrStmt *s); // may be NULL
} Visitor;

void visit_body(const IrBody *body, const Visitor *visitor);
void declare_signals(Builder *b, bool prefetches);

// decode.c

typedef struct {
    const Form *form;
    const IrExpr *claims; // its length is the instruction's
    const IrExpr *wins;
    const IrExpr *arguments[MAX_PARAMETERS];
} Candidate;

typedef struct {
    VEC(Candidate) candidates;
    const IrExpr *length, *is_claimed, *is_won;
} Decoding;

// `cells` has a signal for each cell of the longest form.
Decoding decode(Builder *b, const IrExpr *const *cells, const IrExpr *here);
// Whether the first `count` cells are only the start of some form.
const IrExpr *wants_more(Builder *b, const IrExpr *const *cells, const IrExpr *count);

// fetch.c

bool can_prefetch(Builder *b);
void build_prefetcher(Builder *b);
// The address `count` cells on.
const IrExpr *address_after(Builder *b, const IrExpr *address, const IrExpr *count);
// Reads an instruction into `cells`, and sets `available`, without effects or faults.
void fetch_slowly(Builder *b, const IrExpr *address);
// Goes over `count` cells from `here` again, for the effects and faults of their fetch.
void fetch_in_earnest(Builder *b, const IrExpr *count);

// tidy.c: drops dead transfers, shares temporaries, and merges equal states.
void tidy_core(Builder *b);
