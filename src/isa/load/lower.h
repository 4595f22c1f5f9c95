// Lowers semantics from syntax trees to the IR, checking widths on the way.
// Functions, operand meanings and device handlers are expanded in place.
#pragma once

#include "isa/load/loader.h"

typedef struct {
    int bits;
    char sign; // 'u', 's', or 'i' for either
} IntegerType;

// Reads a name such as `u8`.
bool parse_integer_type(Text name, IntegerType *type);

typedef enum {
    VALUE_ERROR, // reported already; whatever it meets gives the same, silently
    VALUE_NONE,  // of a function that returns nothing
    VALUE_NUMBER,
    VALUE_EXPR,
    VALUE_OPERAND, // of a class

    // Places, which can be assigned.
    VALUE_VARIABLE,
    VALUE_ELEMENT, // array[expr]
    VALUE_ACCESS,  // space[expr]
    VALUE_SLICE,   // `bits` bits of parts[0], from bit `expr` up
    VALUE_CONCAT,  // parts, the highest first
    VALUE_CHOICE,  // parts[expr]; a part may be VALUE_NONE
} ValueKind;

typedef struct Branch Branch;
typedef struct Operand Operand;
typedef struct Scope Scope;
typedef struct Value Value;

// What an operand's memory cell held when it was first read.
typedef struct {
    const IrVar *var;
    const Branch *branch; // only good while this is being lowered
} ReadCache;

struct Value {
    ValueKind kind;
    int bits;
    bool is_signed;
    // Made of numbers and number operands alone. `expr` may then have 64 bits; it
    // is cut to the width of what it meets, but not below `bits`.
    bool is_exact;
    Span span;
    bool may_have_wrapped; // it is a result of `+ - * <<`, perhaps by way of `let` or a call
    const IrExpr *expr;
    union {
        Wide number;
        const IrVar *var;
        const IrArray *array;
        const Operand *operand;
        struct {
            Space *space;
            ReadCache *cache; // may be NULL
        };
        struct {
            const Value *parts;
            size_t part_count;
        };
    };
};

// One name, and the names that were bound before it.
struct Scope {
    const Scope *outer;
    Text name;
    Value value;
};

// The alternative that a form has for an operand of a class.
struct Operand {
    const Scope *scope; // its own operands
    Function *function; // if the class has parameters
    Value meaning;      // otherwise; VALUE_NONE if it gives none
    const IrExpr *code; // its unnamed bits if they are constant, or NULL
};

// A stretch of statements that may be skipped.
struct Branch {
    const Branch *outer;
};

typedef struct Returns Returns;

typedef struct {
    Loader *loader;
    Arena *arena;
    IrFunction *function;
    IrBody *body; // where statements go
    const Scope *scope;
    const Branch *branch;
    Returns *returns;         // of the function being expanded
    const IrExpr *alarm_time; // inside an alarm: when it was due
    const Node *range_test;   // such as `a >= 1 && a <= 9`, while one of its ends may be foregone
    int depth;
    int done_label;     // -1: `done` returns
    bool has_addresses; // the function has the parameters `here` and `next`
    bool is_pure;       // the result must be one expression
    bool has_failed, has_assigned_pc, skips, has_delay_slot, has_extra_cycles;
} Lowering;

// lower_value.c: widths and conversions.
void lowering_open(Lowering *l, Loader *loader, const char *name, Span span);
void add_address_parameters(Lowering *l);
const IrFunction *close_with_result(Lowering *l, const IrExpr *result); // both may be NULL
Value lowering_error(Lowering *l, Span at, const char *format, ...) PRINTF_LIKE(3, 4);
void bind_name(Lowering *l, Text name, Value value);
void emit_statement(Lowering *l, IrStmt statement);
void emit_assignment(Lowering *l, const IrVar *var, const IrExpr *e);
void emit_if(Lowering *l, const IrExpr *test, IrStmt statement);
void emit_statements(Lowering *l, const IrBody *statements, Span at);

Value number_value(Wide number, Span span);
Value expr_value(const IrExpr *expr, bool is_signed, Span span);
Value exact_value(const IrExpr *expr, Span span); // unsigned, and counts as a number operand

static inline bool is_place(Value value) {
    return value.kind >= VALUE_VARIABLE;
}

// What an operand of a class stands for; any other value as it is.
static inline Value meaning_of(Value value) {
    return value.kind == VALUE_OPERAND ? value.operand->meaning : value;
}

// The same only if that is a place, so that reading any other can still name the operand.
static inline Value place_of(Value value) {
    return is_place(meaning_of(value)) ? meaning_of(value) : value;
}

// Reads a place. The result is a number, an expression or an error.
Value read_value(Lowering *l, Value value);

// A variable that keeps its value once it has been read.
const IrVar *add_temporary(Lowering *l, int bits);

// A copy of `e` that later assignments do not change.
const IrExpr *keep_expr(Lowering *l, const IrExpr *e);
Value keep_value(Lowering *l, Value value);

// These take values that have been read, and give NULL for an error.
const IrExpr *resize_value(Lowering *l, Value value, int bits); // cuts or extends
const IrExpr *fit_value(Lowering *l, Value value, int bits);    // refuses to lose bits
const IrExpr *sized_expr(Lowering *l, Value value);             // at its own width
const IrExpr *test_value(Lowering *l, Value value);             // one bit: not zero

// The type in which two values meet. An exact result is to be worked out in 64 bits.
Value common_type(Value a, Value b);

// lower_place.c: reading and writing.
Value subscript_space(Lowering *l, Space *space, Value address, IntegerType type, Span span);
Value subscript_array(Lowering *l, const IrArray *array, Value subscript, Span span);
const IrExpr *read_place(Lowering *l, Value place);
void assign_value(Lowering *l, Value place, Value value);

// lower_space.c: memories, views and their handlers. NULL for an error.
const IrExpr *read_space(Lowering *l, Space *space, const IrExpr *address, int bits, Span span);
void write_space(Lowering *l, Space *space, const IrExpr *address, const IrExpr *value, Span span);
void guard_subscript(Lowering *l, const IrArray *array, const IrExpr *subscript, Span span);

// lower_traps.c: refuses what is well defined, but cannot be what was meant.
bool check_sign(Lowering *l, IntegerType type, Span at);
Value refuse_early_wrap(Lowering *l, const Node *node, Value value, int bits); // or gives `value`
void note_range_test(Lowering *l, const Node *logical); // before its sides are lowered
bool check_operands(Lowering *l, const Node *binary, const Value operands[2]);

// lower_operator.c
Value lower_unary(Lowering *l, char mark, Value operand, Span span);
Value lower_binary(Lowering *l, Binary operation, Value left, Value right, Span span);

// lower_expr.c. The result may be a place, not yet read.
Value lower_expr(Lowering *l, const Node *node);
Value lower_read(Lowering *l, const Node *node);
bool lower_constant(Lowering *l, const Node *node, Wide *number);

// Reads values from left to right, so that a later one cannot change an earlier one.
void lower_in_order(Lowering *l, const Node *const *nodes, size_t count, Value *values);

// False, with a message, if lowering has gone too deep or on for too long.
bool take_step(Lowering *l, Span at);
void take_no_more_steps(Lowering *l); // after an error about some other limit

// lower_builtin.c. False if `call` names no built-in function.
bool lower_builtin(Lowering *l, const Node *call, Value *result);
const char *builtin_name(size_t index); // NULL past the last
void suggest_builtins(Suggestion *suggestion);

// lower_stmt.c
void lower_statement(Lowering *l, const Node *node);
void add_extra_cycles(Lowering *l, Value count, Span span);

// Expands the body of a function, operand or handler in `scope`, and gives its result.
Value expand_body(Lowering *l, const Node *body, const Scope *scope);
Value expand_call(Lowering *l, Function *function, const Scope *scope, const Node *call);

// Brackets the lowering of statements that may be skipped, and collects them.
typedef struct {
    IrBody statements, *outer_body;
    const Branch *outer_branch;
} Arm;

void arm_open(Lowering *l, Arm *arm);
IrBody arm_close(Lowering *l, Arm *arm);

// alarms.c
bool lower_time_name(Lowering *l, const Node *node, Value *value); // false unless `now` or `never`
void set_alarm(Lowering *l, const IrVar *alarm, const IrExpr *time);
const IrFunction *lower_alarms(Loader *loader);

// wait.c
void lower_wait(Lowering *l, const Node *node);

// lower_pure.c: expressions that must stand alone.
bool evaluate_constant(Loader *loader, const Node *node, Wide *number);
bool reads_only_parameters(const IrExpr *e); // and is small
const IrExpr *keep_pure(Lowering *l, const IrExpr *e);

// An expression of the parameters in scope.
Value lower_pure(Lowering *l, const Node *node);

// The registers that an alias names, or NULL. Sets `*whole` if it is just one.
const IrExpr *lower_alias(Loader *loader, const Node *node, const IrVar **whole);
