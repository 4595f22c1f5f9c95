// What the writers of C, OpenCL and Java share: one printer of names, expressions and statements.
#pragma once

#include "jv/software.h"
#include "jv/template.h"

typedef enum { DIALECT_C, DIALECT_OPENCL, DIALECT_JAVA } Dialect;

// The types that a language computes in. Of two integers, an operator takes the later.
typedef enum {
    NATIVE_INT,
    NATIVE_UINT, // Java has no unsigned ones
    NATIVE_LONG,
    NATIVE_ULONG,
    NATIVE_TRUTH,
    NATIVE_FLOAT,
    NATIVE_DOUBLE,
} Native;

// From the tightest binding to the loosest.
typedef enum {
    LEVEL_ATOM,
    LEVEL_UNARY,
    LEVEL_PRODUCT,
    LEVEL_SUM,
    LEVEL_SHIFT,
    LEVEL_COMPARISON,
    LEVEL_BITS,
    LEVEL_LOGIC,
    LEVEL_CHOICE,
} Level;

// A printed expression. An integer has the low bits of the value that it stands for, and may have
// anything above them. Its bounds tell when that needs mending, so most code has no casts or masks.
typedef struct {
    const char *text;
    Level level;
    Native native;
    Bounds bounds;
    const char *mark;     // its outermost operator, if that has two operands
    uint64_t ones, zeros; // the bits that a mask has set or cleared
} Code;

// Where a variable is kept: `before`, then an array's subscript, then `after`.
typedef struct {
    const char *before, *after;
    const char *declared; // the name under which it, or the struct that it starts, is declared
    const Type *structure;
    bool is_loose; // an accumulator that is cut to its width only when it is read

    // Of a local.
    int reads, writes, printed_writes, depth;
    const IrStmt *folded; // a wire's assignment or call, which is printed where it is read
    const Range *values;  // of a counter, within its loop
} Home;

enum { NO_LOOP = -1 };

// How the `break`s to a label are printed.
typedef struct {
    int loop;         // which it continues, if it is the whole body of one; else NO_LOOP
    const char *name; // of its label, once one is needed
    bool is_reached;
} Exit;

typedef VEC(const IrStmt *) Statements;

typedef struct {
    Arena *arena;
    const JvProgram *program;
    Dialect dialect;
    Holes holes;
    Map reserved, global_names, member_names;
    Map homes;   // by variable
    Map names;   // by routine, channel or struct
    Map effects; // by routine
    Map words;   // how often each name occurs in the code so far
    JvVariables members, tables;
    bool has_reals;

    // Of the routine at hand.
    const Routine *routine;
    Writer *out;
    int indent, line, wires;
    Map local_names;
    JvVariables kept;                // the fields that AUTOLOCAL holds in locals
    Exit *exits;                     // by label
    int loop;                        // the innermost one's label
    int batch_writes, batch_written; // of a pass, within a loop that runs on batches

    // A Java method holds 64 KB. So a long routine has its locals in fields, and runs of its
    // statements in methods of their own.
    int operations; // statements, and reads of variables
    Writer *parts;  // NULL unless it is so long
} Printer;

static inline bool is_java(const Printer *p) {
    return p->dialect == DIALECT_JAVA;
}

// ---- names.c

Printer *jv_printer(Arena *arena, const JvProgram *program, Dialect dialect);

// A name like `wanted` that the language allows and that `scope` does not have yet.
const char *jv_claim(Printer *p, Map *scope, const char *wanted);
const char *jv_member_name(const Printer *p, const char *name);
const char *jv_routine_name(Printer *p, const Routine *routine);
const char *jv_struct_name(Printer *p, const Type *type);
const char *jv_channel_name(Printer *p, const Channel *channel);

// An integer that the printed code declares by itself.
const IrExpr *jv_given(Printer *p, const char *name, int bits);

Home *jv_home(Printer *p, const JvVariable *v);
void jv_name_locals(Printer *p, const IrVars *locals);

// The bits of the type in which a scalar is kept, and that type.
int jv_storage_bits(const Printer *p, const Type *type);
const char *jv_storage(const Printer *p, const Type *type);

// ---- words.c

void jv_count_words(Arena *arena, Map *counts, const char *text);
int jv_word_count(const Map *counts, const char *word);

// Of paragraphs that each define one `jv_` function, after those that it calls: all that the code
// so far needs.
const char *jv_needed(Printer *p, const char *library);

// `text` as a string literal.
const char *jv_quoted(const Printer *p, Text text);

// ---- code.c

Code jv_literal(const Printer *p, Wide value, bool is_hex);
const char *jv_operand(const Printer *p, Code code, Level loosest);
Code jv_prefixed(const Printer *p, const char *prefix, Code operand, Native native, Bounds bounds);
Code jv_infix(const Printer *p, Code a, const char *mark, Code b, Native native, Bounds bounds);
Code jv_as_native(const Printer *p, Code code, Native native);

// Its low bits as a number. Java leaves an unsigned one of 64 bits signed.
Code jv_exact(const Printer *p, Code code, int bits, bool is_signed);

// These need get only the low `bits` of the result right.
Code jv_arithmetic(const Printer *p, Code a, IrOp op, Code b, int bits);
Code jv_bitwise(const Printer *p, Code a, IrOp op, Code b, int bits);
Code jv_shifted_left(const Printer *p, Code a, Code count, int bits);
Code jv_chosen(const Printer *p, Code test, Code yes, Code no, int bits);

// These take exact operands.
Code jv_shifted_right(const Printer *p, Code a, Code count, bool is_signed);
Code jv_divided(const Printer *p, Code a, IrOp op, Code b);
Code jv_compared(const Printer *p, Code a, const char *mark, Code b);
Code jv_truth_literal(const Printer *p, bool is_true);

// A call of a helper with one operand or two, which gives a 64-bit integer.
Code jv_helped(const Printer *p, const char *helper, Code a, const Code *b, bool is_signed);

static inline bool code_is_constant(Code code) {
    return code.native <= NATIVE_TRUTH && code.bounds.low == code.bounds.high;
}

// ---- expr.c

// An integer with the low `bits` of `e`.
Code jv_number(Printer *p, const IrExpr *e, int bits);
Code jv_test(Printer *p, const IrExpr *e, bool is_negated);
Code jv_typed(Printer *p, const IrExpr *e, const Type *type);
Code jv_call_code(Printer *p, const IrStmt *call);

// `subscript` is NULL unless it is an array.
const char *jv_place(Printer *p, const JvVariable *v, const IrExpr *subscript);

// The statement that gives it that value, without a semicolon.
const char *jv_assignment(Printer *p, const JvVariable *v, const IrExpr *subscript,
                          const IrExpr *value);

// ---- real.c

Code jv_real_literal(const Printer *p, const Type *type, uint64_t leaf);
Code jv_real_call(Printer *p, const IrStmt *call);

// ---- folding.c

// Finds the wires of the routine at hand that can be printed where they are read.
void jv_fold_wires(Printer *p);
bool jv_is_folded(Printer *p, const IrStmt *statement);

// The scalar fields that the routine at hand uses, and none of those that it calls.
JvVariables jv_own_fields(Printer *p);

// ---- batch.c

bool jv_runs_while_more(const Printer *p, const IrStmt *loop);
bool jv_reads_at_most_once(const IrBody *pass); // if it has no loops, and calls no methods

// How many samples each pass of a loop writes, if it can run on batches; else 0.
int jv_batch_writes(const Printer *p, const IrStmt *s);

// ---- sums.c

// Prints a loop whose whole body is that statement, if it is a sum that gains by it.
bool jv_print_paired_sum(Printer *p, const Loop *loop, const IrStmt *s);

// ---- linear.c

enum { GROUP_PASSES = 8 };

// A variable whose value after GROUP_PASSES passes is what it would be had it started as zero,
// XORed with an entry of `table` for each byte that it did start with.
typedef struct {
    const JvVariable *variable; // NULL if the loop has none that gains by this
    const JvVariable *table;    // 256 entries for each byte, the lowest first
} LinearState;

LinearState jv_linear_state(Printer *p, const IrBody *pass);

// ---- loops.c

// `start` is the assignment before it, which has not been printed; or NULL. Gives whether control
// can come out of it.
bool jv_print_loop(Printer *p, const IrStmt *s, const IrStmt *start);

// ---- stmt.c and routine.c

Statements jv_listed(Printer *p, const IrBody *body);         // those that are not folded
const char *jv_simple_statement(Printer *p, const IrStmt *s); // an assignment or a store
void jv_print_c_label(Printer *p, int label);

// Prints a line, which points to the source unless `at` is nowhere.
void jv_line(Printer *p, Span at, const char *format, ...) PRINTF_LIKE(3, 4);

// These give whether control can run off the end.
bool jv_print_indented(Printer *p, Statements list);
bool jv_print_body(Printer *p, const Routine *routine);

void jv_print_copies_back(Printer *p);

// Those that the code so far needs, callees first.
const char *jv_print_routines(Printer *p);

// ---- core.c

// Fills the holes that all dialects have: with the routines, the variables and the helpers.
void jv_print_core(Printer *p, const char *skeleton, const char *channel_file,
                   const char *helper_file);

// Fills a hole with code, whose names then count as needed.
void jv_fill_hole(Printer *p, const char *hole, const char *text);

// ---- declarations.c

const char *jv_print_statics(Printer *p);
const char *jv_print_structs(Printer *p);
const char *jv_print_members(Printer *p);
const char *jv_print_tables(Printer *p);
