// The structured form of the IR: variables, arrays, expressions and nested
// statements. Descriptions produce it. Expressions have no
// effects and may be shared, so a pass copies, never edits.
#pragma once

#include "base/source.h"
#include "base/writer.h"
#include "ir/op.h"

typedef enum {
    IR_PARAMETER, // `index` is its place in the function's parameters
    IR_LOCAL,     // `index` is its place in the function's locals
    IR_GLOBAL,    // a machine's register or a program's global; `index` is its place among those
} IrStorage;

typedef struct {
    const char *name;
    int bits;
    IrStorage storage;
    int index;
    uint64_t initial; // of a global
    bool is_fixed;    // always holds `initial`; writes are dropped
    Span span;
} IrVar;

typedef enum {
    IR_MEMORY,    // a machine's memory or a program's array; `index` is its place among those
    IR_REGISTERS, // stands for `variables`; a constant subscript folds to one of them
    IR_TABLE,     // the read-only `values`
} IrArrayKind;

typedef struct {
    const char *name;
    IrArrayKind kind;
    int bits; // of one element
    uint64_t count;
    CellOrder order; // of an access that spans several elements
    int index;
    const IrVar *const *variables; // may have NULL holes, which are never subscripted
    const uint64_t *values;
    Span span;
} IrArray;

// A load or store may be several elements wide. In a machine's semantics its
// subscript is always below `count`, since the front end guards those that might
// not be; the elements after the first wrap around.
typedef struct IrExpr IrExpr;
struct IrExpr {
    IrOp op;
    int bits;
    union {
        uint64_t value;       // IR_CONST
        const IrVar *var;     // IR_VAR
        const IrArray *array; // IR_LOAD, whose operand is the subscript
    };
    const IrExpr *operands[3];
};

typedef enum {
    IR_ASSIGN, // var = value
    IR_STORE,  // array[subscript] = value
    IR_IF,     // if value: body, else: otherwise
    IR_BLOCK,  // runs body once
    IR_LOOP,   // runs body again and again
    IR_BREAK,  // leaves the enclosing block or loop that has `label`
    IR_CALL,   // var = callee(arguments); `var` may be NULL
    IR_RETURN, // `value` may be NULL. In semantics: the instruction is complete
    IR_HOST,   // asks `service` of the outside world
    IR_HALT,   // stops the machine cleanly; `value` is the exit status
    IR_FAULT,  // stops it with `fault`; `value`, if any, is the detail to report
} IrStmtKind;

typedef enum {
    IR_PRINT_UNSIGNED, // writes `value` in decimal, and a newline
    IR_PRINT_SIGNED,
    IR_PUT_BYTE,     // writes `value`, which has 8 bits
    IR_GET_BYTE,     // var = the next byte of input, or all ones at its end
    IR_INPUT_NUMBER, // var = a decimal number that fits it, from a line of input
    IR_INPUT_READY,  // var = whether IR_GET_BYTE would answer at once
    IR_AWAIT_INPUT,  // var = whether input has come since this was last asked; if
                     // IR_INPUT_READY last said no, it waits for some
    IR_TAKE_STEP,    // lets a step limit or Ctrl-C stop a long instruction here
    IR_ASK,          // var = what the program that holds the simulator answers to `value`
} IrService;

typedef struct {
    const char *name;    // as in `stop=stack_overflow`
    const char *message; // for people
    bool is_interrupt;   // its `catch` always takes it, and is not counted as an instruction
} IrFault;

typedef struct IrStmt IrStmt;
typedef struct IrFunction IrFunction;
typedef VEC(IrStmt) IrBody;
typedef VEC(const IrVar *) IrVars;

struct IrStmt {
    IrStmtKind kind;
    // IR_IF: `body` serves a device or reports a fault. Translators keep it out of
    // line, and compilers take it that their own code does not go there.
    bool is_rare;
    Span span;
    const IrVar *var;
    const IrExpr *value;
    union {
        struct {
            const IrArray *array;
            const IrExpr *subscript;
        };
        struct {
            IrBody body, otherwise;
            int label; // below the function's `label_count`
        };
        struct {
            const IrFunction *callee;
            const IrExpr *const *arguments; // one for each parameter
        };
        IrService service;
        const IrFault *fault;
    };
};

struct IrFunction {
    const char *name;
    IrVars parameters, locals;
    int result_bits; // 0: no result
    int label_count;
    IrBody body;
    Span span;
};

// Building expressions. Each builder folds what it can, and leaves a constant
// operand of a commuting operation on the right. `x - 1` becomes `x + -1`.
const IrExpr *ir_const(Arena *arena, int bits, uint64_t value);
const IrExpr *ir_var(Arena *arena, const IrVar *var);
const IrExpr *ir_load(Arena *arena, const IrArray *array, int bits, const IrExpr *subscript);
const IrExpr *ir_unary(Arena *arena, IrOp op, const IrExpr *operand); // IR_NOT, IR_NEG
const IrExpr *ir_binary(Arena *arena, IrOp op, const IrExpr *left, const IrExpr *right);
const IrExpr *ir_select(Arena *arena, const IrExpr *test, const IrExpr *yes, const IrExpr *no);
const IrExpr *ir_resize(Arena *arena, const IrExpr *operand, int bits, bool is_signed);
const IrExpr *ir_slice(Arena *arena, const IrExpr *operand, int low, int bits);
const IrExpr *ir_is_nonzero(Arena *arena, const IrExpr *operand);

// The operation of `like` on other operands.
const IrExpr *ir_rebuild(Arena *arena, const IrExpr *like, const IrExpr *const operands[3]);

static inline bool ir_is_const(const IrExpr *e, uint64_t value) {
    return e->op == IR_CONST && e->value == value;
}

// Whether two expressions are written alike.
bool ir_equal(const IrExpr *a, const IrExpr *b);

// Whether it has few operations, counting a shared one each time that it is used.
bool ir_is_small(const IrExpr *e);

// A bit for each parameter that `e` reads. It reads no other variables, and may be NULL.
uint32_t ir_parameters_read(const IrExpr *e);

// A value that `e` never exceeds, as an unsigned number.
uint64_t ir_upper_bound(const IrExpr *e);

// Building functions.
const IrVar *ir_add_parameter(Arena *arena, IrFunction *function, const char *name, int bits);
const IrVar *ir_add_local(Arena *arena, IrFunction *function, const char *name, int bits);

// Appends a statement, folded: an `if` on a constant becomes its branch, a store
// to a known register becomes an assignment, and what cannot be reached is dropped.
void ir_append(Arena *arena, IrBody *body, IrStmt statement);

// Whether `body` and `otherwise` are its fields.
static inline bool ir_has_bodies(const IrStmt *statement) {
    return statement->kind == IR_IF || statement->kind == IR_BLOCK || statement->kind == IR_LOOP;
}

// Whether control never runs off the end of `body`.
bool ir_body_leaves(const IrBody *body);

// Whether it stores, assigns a global or asks the host.
bool ir_body_has_effects(const IrBody *body);

// The body of `function` for the given arguments, folded, with constants carried
// through locals. A NULL argument leaves that parameter as it is. Parameters must
// not be assigned in the body. The result uses the function's locals and labels.
IrBody ir_specialize(Arena *arena, const IrFunction *function, const IrExpr *const *arguments);

// An expression that reads no locals, with `arguments` for its parameters, folded.
const IrExpr *ir_substitute(Arena *arena, const IrExpr *e, const IrExpr *const *arguments);

// The value of an expression that reads only parameters and tables.
uint64_t ir_evaluate(const IrExpr *e, const uint64_t *arguments);

// Text for people.
void ir_write_expr(Writer *out, const IrExpr *e);
