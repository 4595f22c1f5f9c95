// Values in the debugged program: where they lie, how they are read and set, and their parts.
#pragma once

#include "debug/space.h"

typedef enum {
    HOME_NONE,     // it was worked out: it is `number`, or at `address` in so many `bytes`
    HOME_MEMORY,   // at `address`
    HOME_REGISTER, // like the first, but it can be set
    HOME_LOST,     // optimised out
} Home;

typedef struct {
    const DebugType *type; // NULL: void
    Space space;           // also of what it points to
    Home home;
    uint64_t address, number;
    const uint8_t *bytes;
    const char *register_name;
    int bits;      // 0: as many as its type has
    int first_bit; // of a bit field
    bool is_label; // the address of what takes `address` cells, if that is known
} Value;

typedef struct {
    const Register *reg;
    uint64_t value;
} RegisterReading;

// What a value was found to depend on.
typedef struct {
    VEC(CellRun) runs;
    VEC(RegisterReading) registers;
    bool is_restless; // it may change at any step, while all of those stay
    bool has_locals;
} Footprint;

// Start with the first three members set. After a problem, values are 0 and nothing is changed.
typedef struct {
    Debugger *d;
    Arena *arena;
    const Frame *frame;
    Footprint *footprint; // may be NULL
    bool is_read_only;
    bool is_dry;         // only names and types count: all that is read is 0
    const char *problem; // the first
} Evaluation;

Value evaluation_fail(Evaluation *e, const char *format, ...) PRINTF_LIKE(2, 3);

// ---- Types

// Without its typedefs and qualifiers.
const DebugType *type_bare(const DebugType *type);
DebugTypeKind value_kind(Value value);
uint64_t type_size(const DebugType *type);
const DebugType *type_pointer_to(Evaluation *e, Space space, const DebugType *inner);

static inline bool is_aggregate(DebugTypeKind kind) {
    return kind == DEBUG_ARRAY || kind == DEBUG_STRUCT || kind == DEBUG_UNION ||
           kind == DEBUG_COMPLEX;
}

// ---- Values

Value value_of_integer(Evaluation *e, uint64_t number, int bits, bool is_signed);
Value value_of_real(Evaluation *e, double real);
Value value_at(Space space, const DebugType *type, uint64_t address);

// The width of `int` where the evaluation stands.
int int_bits(const Evaluation *e);
int value_bits(Value value);
bool value_is_signed(Value value);

// The bits of a scalar; those extended by its sign; its value as a real number.
uint64_t value_load(Evaluation *e, Value value);
uint64_t value_integer(Evaluation *e, Value value);
double value_real(Evaluation *e, Value value);
bool value_is_true(Evaluation *e, Value value);

// Two that differ have the same only by chance. It refuses one of over `most` units.
uint64_t value_fingerprint(Evaluation *e, Value value, uint64_t most);

// A scalar as it now is, which then stays so.
Value value_fixed(Evaluation *e, Value value);

// A value in memory that stays with its cells, whatever is later mapped to its address.
Value value_pinned(const Evaluation *e, Value value);

Value value_convert(Evaluation *e, Value value, Value like);
Value value_assign(Evaluation *e, Value target, Value source);

Value value_address(Evaluation *e, Value value);
Value value_decayed(Evaluation *e, Value value); // an array or a function becomes a pointer
Value value_target(Evaluation *e, Value pointer);
Value value_element(Evaluation *e, Value array, int64_t index);
Value value_member(Value whole, const DebugMember *member);
Value labelled_cells(Evaluation *e, Value label);

// ---- Names

typedef VEC(const DebugVariable *) DebugVariables;

// Those of a frame's function that are in scope: the innermost first, and the parameters last.
DebugVariables frame_variables(Arena *arena, const Frame *frame);

// The variables of the frame's file, or of all files if it has none.
DebugVariables frame_globals(const Debugger *d, Arena *arena, const Frame *frame);

// Of one of those.
Value value_of_variable(Evaluation *e, const DebugVariable *variable);

// A variable, function, constant, label or memory; or else a register.
Value value_named(Evaluation *e, Text name);

// What follows a `$`: a register or an alias in any case, `pc`, `sp`, `cycles`, `instructions`, or
// the number of a result.
Value value_of_register(Evaluation *e, Text name);

// What the frame's function has just returned, now that the program is behind the call. It has no
// type if that is not known.
Value value_returned(Evaluation *e, const DebugRoutine *routine);

// A copy that does not depend on its evaluation's arena.
Value value_lasting(Arena *arena, Value value);

// Makes it `$N`, and gives N.
size_t debugger_keep_result(Evaluation *e, Value value);

// Offers every name that an expression could have there.
typedef void NameTaker(void *context, const char *name);
void offer_names(const Evaluation *e, NameTaker *take, void *context);
void offer_registers(const Machine *machine, NameTaker *take, void *context);

typedef struct {
    const char *name, *title; // the second also has its alias
    bool is_flag;
} RegisterName;

typedef VEC(RegisterName) RegisterNames;

// Those that are shown to people.
RegisterNames register_names(Arena *arena, const Machine *machine);
