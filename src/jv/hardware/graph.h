// A core's hardware code, with all calls expanded, as regions of guarded operations.
//
// A region has no branch within it: `if` has become guards, and each assignment a new value. A pass
// through it takes a fixed number of stages, and ends in the one exit whose guard holds. Between
// passes a variable is in its home, a register. The body of an innermost loop is one region with an
// exit to itself, and is pipelined by starting a pass before the last has ended.
#pragma once

#include "jv/program.h"
#include "jv/report.h"

enum { MOST_NESTING = 32 }; // of wires without a name, since expressions are followed by recursion

typedef struct Op Op;
typedef struct Region Region;

// When something happens. They form a tree, which shows what excludes or implies what.
typedef struct Guard Guard;
struct Guard {
    const Guard *parent; // which it implies
    const IrExpr *test;  // it is `parent` and this test with that outcome; or else NULL
    bool outcome;
    int depth;
    const IrExpr *value;
};

// One of the copies of a loop's body. It owns the registers of its steps.
typedef struct {
    const Instance *owner;
    const char *loop_name; // all lanes of a loop have the same pointer
    int index;
    struct HdlModule *module;
} Lane;

typedef struct {
    const JvVariable *variable;
    const char *name;
    uint64_t element;
    size_t index;
    bool is_fast; // a loop on the 2x clock writes it
    Lane *lane;   // of a partial result
    const IrExpr *signal;
} Home;

typedef struct {
    const JvVariable *variable;
    int banks;
    bool is_fast, is_written;
    struct Ram *ram;
} Memory;

// Where a variable or an array is kept.
typedef struct {
    Home **homes; // by element, each made on first use
    Memory *memory;
} Storage;

typedef enum {
    OP_ENTRY, // what `home` held when the pass began
    OP_WIRE,  // `value`
    OP_STEP,  // the wire in `value`, at least a clock later
    OP_LOAD,  // it gives its value in the next stage
    OP_TASK,  // loads its `parts`, then iterates for `clocks`
    OP_STATE, // of a task: starts as `value`, becomes `next` each clock, and gives the last one

    OP_COMMIT, // home = value
    OP_STORE,
    OP_PRINT, // `parts` are its arguments
    OP_EXIT,

    OP_AWAIT, // waits for a call to begin
    OP_MORE,
    OP_READ, // gives anything after the end
    OP_DROP, // takes an element or the end of the burst, and gives whether it was an element
    OP_WRITE,
    OP_END, // ends the burst
} OpKind;

// It runs at least `clocks` after `from` did, `passes` passes ago.
typedef struct {
    Op *from;
    int clocks, passes;
} Edge;

typedef VEC(Op *) Ops;
typedef VEC(const IrExpr *) Values;

// The variables of its expressions are other operations of its region.
struct Op {
    JvVariable result; // with its name, range, span and the object whose module has it
    OpKind kind;
    Region *region;
    Lane *lane;
    const Guard *guard;
    const IrExpr *value, *address, *next;
    Home *home;
    Memory *memory;
    const Routine *print;
    Ops parts;
    int clocks;
    int nesting; // of wires within wires, since the last that gets a name
    bool is_live;
    bool is_step;               // a wire that is one assignment's, and matters only under its guard
    bool is_guard, is_argument; // the second: of an inner object
    bool is_inner;              // a wire between the states of a task

    VEC(Edge) edges;
    int stage;
    const Edge *cause; // of its stage
    int mark;
    Op *commit; // of an entry; or of a wire, if its home can serve as its register

    const IrExpr *signal, *port;
    const IrExpr **dues; // of a guard, by stage
    Values registers;    // each holds it for one more interval
};

enum { HOMES_PER_PAGE = 32 };

// The values of so many homes; NULL for one that the region has not changed.
typedef struct {
    const IrExpr *values[HOMES_PER_PAGE];
    bool is_shared; // between paths, so it is copied to be changed
} Page;

// A way through the code so far.
typedef struct {
    Region *region; // NULL if there is none
    const Guard *guard;
    VEC(Page *) pages; // each may be NULL
} Path;

static inline const Page *path_page(const Path *path, size_t page) {
    return page < path->pages.count ? path->pages.items[page] : NULL;
}

// What the region has made of a home on the way; or NULL.
static inline const IrExpr *path_change(const Path *path, const Home *home) {
    const Page *page = path_page(path, home->index / HOMES_PER_PAGE);
    return page ? page->values[home->index % HOMES_PER_PAGE] : NULL;
}

typedef struct {
    Path path;
    Region *target;
    Op *op;
} Exit;

typedef struct {
    const Instance *object;
    const Guard *guard;
} Call;

typedef struct Core Core;

struct Region {
    Core *core;
    const char *name;
    Ops ops; // each after those that it needs
    VEC(Exit) exits;
    VEC(Call) calls; // of inner objects
    Map entries;     // by home
    bool *is_live;   // by home, at the start
    bool is_closed;  // its loop has ended, so it takes no more operations
    bool has_task;

    const Loop *loop; // if it is the whole of one
    bool is_pipelined;
    int interval, depth; // in clocks: from pass to pass, and of one pass
    const char *limit;   // what sets the interval
    struct Stages *stages;
};

// A loop of the source, for the report.
typedef struct {
    const Loop *loop;
    Region *region; // NULL if it has been unrolled away
    int lanes;
    bool is_innermost;
} LoopNote;

// One with a sequencer: the top core, or one in a master's chain.
struct Core {
    const Instance *instance;
    VEC(Region *) regions; // the first waits for a call
    struct Ports *ports;
};

typedef struct {
    Arena *arena;
    Diags *diags;
    const JvProgram *program;
    VEC(Core *) cores;
    VEC(Home *) homes;
    VEC(Memory *) memories;
    JvVariables arrays;
    VEC(LoopNote) loops;
    VEC(Lane *) lanes;
    Map storage; // by variable
} Graph;

static inline Op *op_of(const IrExpr *e) {
    return (Op *)e->var;
}

static inline bool op_is_input(const Op *op) {
    return op->kind >= OP_AWAIT && op->kind <= OP_DROP;
}

static inline bool op_is_output(const Op *op) {
    return op->kind >= OP_WRITE;
}

static inline bool is_read_only(const JvVariable *v) {
    return v->role == ROLE_STATIC || v->is_rom ||
           (v->role == ROLE_FIELD && !v->is_written_by_hardware && v->access == ACCESS_NONE);
}

static inline bool region_is_fast(const Region *region) {
    return region->loop && region->loop->uses_clk2x;
}

bool guard_implies(const Guard *a, const Guard *b);
bool guards_exclude(const Guard *a, const Guard *b);

// Moves both up to where they part. False if one implies the other.
bool guards_find_fork(const Guard **a, const Guard **b);

const Guard *graph_add_guard(Graph *g, Region *region, const char *name, Guard guard);
const Guard *guard_of_either(Graph *g, Region *region, const Guard *a, const Guard *b);

// Appends it to its region.
const IrExpr *graph_add(Graph *g, Op op);

// The wire behind a step; or else `value`.
const IrExpr *graph_early(const IrExpr *value);

Storage *graph_storage(Graph *g, const JvVariable *v);
Home *graph_home(Graph *g, const JvVariable *v, uint64_t element);

// The stages, in order. Each but the last may report errors.
Graph *graph_build(Arena *arena, Diags *diags, const JvProgram *program);
void graph_keep_live(Graph *g); // adds the commits and exits, and drops what nothing needs
void graph_schedule(Graph *g);
void graph_write_report(Writer *out, const Graph *g);

// ---- For the scheduler

// False if it reported an error.
bool graph_add_edges(Graph *g, Region *region);

// Whether the first address less the second is a known constant, modulo 2 to the `*bits`.
bool graph_address_gap(const Op *a, const Op *b, uint64_t *gap, int *bits);

// The fewest passes after which `later` may touch the element that `earlier` does.
int graph_passes_to_collision(const Op *earlier, const Op *later);
