// Follows a core's statements, and builds its graph.
#pragma once

#include "jv/hardware/graph.h"

typedef VEC(Path) Paths;

// A call that is being expanded.
typedef struct {
    const Routine *routine;
    Paths *breaks; // by label
    Paths returns;
    Home *result;
} Frame;

typedef struct {
    Graph *g;
    Arena *arena;
    Core *core;
    Path path;
    Frame *frame;
    Instance *owner;
    Span span;

    const Loop *loop; // the innermost one that stays a loop
    Lane *lane;
    bool is_function;  // assignments take no clock
    bool is_in_task;   // between the states of one
    int common_clocks; // of the function of CoreCommon at hand
    const Op *more;    // the last, unless there has been a read since

    Map *rams;         // the arrays that have turned out to need one
    bool must_restart; // one of those had been taken for registers
    size_t work;
    Map windows, results; // by channel, and by routine
} Builder;

// ---- values.c

const IrExpr *build_op(Builder *b, Op op, const char *name, int bits);

// Each gives something that is cheap to use many times. `name` may be NULL.
const IrExpr *build_wire(Builder *b, const char *name, const IrExpr *value);
const IrExpr *build_step(Builder *b, const char *name, const IrExpr *value);

const IrExpr *build_get(Builder *b, Home *home);
void build_set(Builder *b, Home *home, const IrExpr *value);

// As a statement of the source does.
void build_assign(Builder *b, Home *home, const IrExpr *value);

// Goes on where `test` holds, and gives the path where it does not.
Path build_branch(Builder *b, const IrExpr *test);

// Takes the path at hand away, leaving none.
Path build_leave(Builder *b);

// Goes on with all of `paths` and the one at hand.
void build_join(Builder *b, const Paths *paths);

void build_exit(Builder *b, Path path, Region *target);

// Goes on in a new region.
Region *build_region(Builder *b, const char *name);

// ---- storage.c

JvVariable *build_new_variable(Builder *b, const char *name, const Type *type, Role role);
Home *build_new_home(Builder *b, const char *name, const Type *type);
const IrExpr *build_load(Builder *b, const JvVariable *array, const IrExpr *subscript);
void build_store(Builder *b, const JvVariable *array, const IrExpr *subscript, const IrExpr *value);

// ---- streams.c

// Gives the result, if there is one.
const IrExpr *build_channel_call(Builder *b, const Routine *routine, const IrExpr *argument);

// ---- walk.c

const IrExpr *build_value(Builder *b, const IrExpr *e);
void build_statements(Builder *b, const IrBody *body, size_t first, size_t end);

// ---- loops.c and tasks.c

void build_loop(Builder *b, const IrStmt *statement, const Loop *loop);
void build_common_loop(Builder *b, const IrStmt *statement, const Loop *loop);
const IrExpr *build_division(Builder *b, IrOp op, const IrExpr *dividend, const IrExpr *divisor);
