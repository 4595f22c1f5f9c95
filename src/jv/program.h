// A core, lowered to the structured IR: what the writers of Java, C and SystemVerilog read.
//
// Nothing is left of the language's rules. Each object has its own variables and routines; structs
// and wide integers are cut into leaves; fixed point is integer arithmetic; the functions of
// CoreCommon are routines; constructors have been run; and every flow is a flow of streams.
//
// Operations mean what ir/op.h says. A subscript has 32 bits and is in bounds, but only where its
// load is evaluated: a select evaluates just the arm that it chooses. Locals start as zero at each
// call, parameters may be assigned, and there is no recursion.
#pragma once

#include "ir/ir.h"
#include "ir/range.h"
#include "jv/type.h"

enum { JV_MOST_REGISTERS = 16 }; // a longer array is a RAM, if its subscripts vary

typedef struct Instance Instance;
typedef struct Routine Routine;

typedef enum {
    ROLE_WIRE,    // a part of an expression: assigned before each use, and it takes no clock
    ROLE_LOCAL,   // or a parameter
    ROLE_RESULT,  // a global that hands on a routine's leaf after the first; a wire in hardware
    ROLE_SCRATCH, // a global that holds nothing between calls, such as a flow's block
    ROLE_FIELD,
    ROLE_STATIC, // an IR_TABLE
} Role;

// On the bus.
typedef enum { ACCESS_NONE, ACCESS_WRITE, ACCESS_READ_WRITE } Access;

// One leaf of something that has been declared.
typedef struct {
    IrVar var;
    IrArray array;    // it is this, if that has a `count`; several dimensions are laid out in one
    const Type *type; // a scalar of at most 64 bits
    Role role;
    Instance *owner;  // NULL for a static
    const char *name; // the declared one, with `[]` for a subscript: `sum`, `turns[].re`, `wide[1]`
    Range range;      // of a wire's values

    uint64_t *initial; // of a global: each element, after `new`
    bool is_rom, is_passive;
    bool is_in_hardware, is_written_by_hardware, is_written_by_setup; // constructors aside
    const Type *whole; // of what was declared, if it is that thing's first leaf
    Access access;
    uint32_t word, stride; // of a field on the bus: its first element, and from one to the next
} JvVariable;

typedef VEC(JvVariable *) JvVariables;

static inline JvVariable *variable_of(const IrVar *var) {
    return (JvVariable *)var;
}

static inline JvVariable *variable_of_array(const IrArray *array) {
    return (JvVariable *)((const char *)array - offsetof(JvVariable, array));
}

// Takes elements from one core to another, or to or from the host. Each call is one burst; what its
// reader has not read when it returns is dropped.
typedef struct {
    const char *name;
    const Type *element; // a scalar: a struct is its packed bits, unsigned
    int depth;           // of a link's FIFO; 0 for the top core's input and output
    int window;          // how many elements its reader can look back at
} Channel;

// What is known of an IR_LOOP. Its body starts with its test, which ends in an `if` that breaks,
// unless the test comes last (`do`) or always holds. A `for` ends with its steps.
typedef struct {
    Span span;
    size_t test_length, step_length; // in statements; the first is 0 for a `do`

    // Of a counted loop. Only its one step assigns the counter, and the test's other operands keep
    // their values.
    const JvVariable *counter;
    int64_t stride;
    Range values;       // of the counter, in the body
    int64_t trip_count; // -1 unless it is constant and nothing breaks out

    bool is_piped, uses_clk2x; // by a directive
    int clocks_per, unroll;    // 0: not given
    JvVariables accumulators;  // of an unrolled one: it only adds to them, or XORs, ORs or ANDs
    VEC(IrOp) joins;           // which of those, for each

    // If all that it does is to fill a flow's block of scalars from a channel, or to send one.
    // `length` is NULL in the Array flow.
    const JvVariable *block, *length;
    const Channel *channel;
} Loop;

typedef enum {
    ROUTINE_METHOD, // only this kind has a body

    // These have a `channel`.
    ROUTINE_MORE,
    ROUTINE_READ, // gives 0 after the end
    ROUTINE_PAST, // its argument is within the window
    ROUTINE_WRITE,
    ROUTINE_FORGET, // makes the window zero

    ROUTINE_PRINT, // `text` is a format: an argument for each of %d, %x and %f
    ROUTINE_FAIL,  // `text` says what a check found
    // Only in setup code, or with `--ieee`. `text` is one of + - * / < <= == negate, a function of
    // the C library, or `convert`: to the nearest, or to an integer of 32 or 64 bits as Java casts.
    ROUTINE_REAL,
} RoutineKind;

enum { TASK_NONE = 0, TASK_AUTO = -1 };

struct Routine {
    IrFunction function; // its name need not be unique
    RoutineKind kind;
    Instance *owner;
    const Type *result;  // of the first leaf, which it returns; NULL if it has none
    JvVariables results; // the other leaves
    Channel *channel;
    const char *text;

    bool is_common;    // it is one of CoreCommon's, and has no effect
    bool is_function;  // its statements are one expression, and take no clock of their own
    int task_clocks;   // from CoreFunctions.lst: TASK_NONE, TASK_AUTO or a number
    VEC(Loop *) loops; // by label; NULL for a block
};

typedef VEC(Routine *) Routines;

static inline Routine *routine_of(const IrFunction *function) {
    return (Routine *)function;
}

// NULL unless it is a call.
static inline Routine *callee_of(const IrStmt *statement) {
    return statement->kind == IR_CALL ? routine_of(statement->callee) : NULL;
}

typedef struct {
    const char *name;
    const Type *type;
    Span span;
    bool is_public;      // in a core
    JvVariable **leaves; // or else:
    Instance *object;    // or neither, for a link
} JvField;

typedef enum { FLOW_NONE, FLOW_STREAM, FLOW_BUFFER, FLOW_ARRAY, FLOW_PACKET } Flow;

// A core or a component.
struct Instance {
    const char *name, *class_name; // the first is its field's, or NULL for the top core
    Class *class;
    Instance *parent;
    VEC(int64_t) arguments; // of its constructor
    VEC(JvField) fields;    // neither static nor final, in order
    int pipe;               // its class's PIPE, or else its owner's

    // Of a core.
    Flow flow;
    int input_size;               // ISIZE, in the flows that have it
    bool is_master, keeps_locals; // MC and AUTOLOCAL
    Routine *open, *close;
    // If it is the top core or in a master's chain: one call, with no parameters. A master's only
    // calls those of its cores, in order.
    Routine *run;
    Channel *input, *output;
};

// A scalar that is `static`.
typedef struct {
    const char *class_name, *name;
    const Type *type;
    const uint64_t *leaves;
} Static;

// A leaf that the host can reach.
typedef struct {
    JvVariable *variable;
    const char *path; // NULL unless it is public. It has its dimensions: `dc.rows[<4][<8]`
} Setting;

typedef struct {
    const char *name, *package; // the second may be NULL
    const Sources *sources;
    Instance *top;
    bool has_checks;
    int input_bus_bits, output_bus_bits;
    int divide_clocks; // TASK_NONE, TASK_AUTO or a number

    // All that `open`, `close` and `run` of the top core reach.
    VEC(Instance *) instances; // owners first; CoreCommon's too, which has no parent
    Routines routines;         // the methods, callees first
    VEC(Channel *) channels;   // the input, the output, then the links
    VEC(const Type *) structs; // each after those in it
    VEC(Static) statics;

    VEC(Setting) settings; // every field's leaves but ROMs, by `word`
    uint32_t word_end;
    const char *map; // the text of Name.map
    uint32_t signature;
} JvProgram;

// Which holds all values of an expression, by the widths of its variables and the ranges of wires.
Range jv_range_of(const IrExpr *e);

// Whether the test holds for a statement of the body, however deep. It does not follow calls.
typedef bool StatementTest(const IrStmt *statement, const void *context);
bool jv_any_statement(const IrBody *body, StatementTest *test, const void *context);

bool jv_breaks_to(const IrBody *body, int label);

// Whether it returns, or breaks to a statement round it: those have labels below `first_label`.
bool jv_leaves_early(const IrBody *body, int first_label);

// Each use of a scalar or an array that the statement itself reads, without the statements in it.
typedef void VariableVisitor(JvVariable *variable, void *context);
void jv_visit_reads(const IrStmt *statement, VariableVisitor *visit, void *context);

// What follows the name of a channel in that of its routine: "_read".
const char *jv_channel_verb(const Routine *routine);

// Whether all elements have the same initial value.
bool jv_starts_uniform(const JvVariable *variable);

// "left.comb." for an inner object, and "" for the top core or NULL.
const char *jv_object_path(Arena *arena, const Instance *object);

// "Gain.jv:12", or "" for nowhere.
const char *jv_source_line(Arena *arena, const JvProgram *program, Span span);

// The lane that an element fills on the bus and in the host's memory.
static inline int lane_bits(const Type *element) {
    return element->bits <= 8 ? 8 : element->bits <= 16 ? 16 : element->bits <= 32 ? 32 : 64;
}
