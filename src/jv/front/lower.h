// The state of checking and lowering one method, and the steps of that.
#pragma once

#include "jv/front/class.h"

enum { JV_MOST_ELEMENTS = 1 << 20 };

typedef struct {
    const IrExpr *guard; // NULL: always
    JvVariable **leaves;
} Candidate;

// Where something lies. If no candidate's guard holds, it reads as zero and is not written.
typedef struct Place Place;
struct Place {
    const Type *type;
    VEC(Candidate) candidates;
    const IrExpr *subscript; // within an array; NULL at its start
    const char *fixity;      // not NULL: why it cannot be written
    const Place *whole;      // not NULL: it is some bits of that,
    const IrExpr *position;  // from this one up, which is signed
};

// A stream or a buffer, as a method sees it.
typedef struct {
    bool is_input;
    Channel *channel;
    JvVariable **elements, *length, *overflow; // of a buffer
    int size;
} Port;

// It has `leaves`, a `place`, or one of the last three. The leaves have no effects, but may read
// variables that a later call changes.
typedef struct {
    const Type *type;
    const IrExpr **leaves;
    const Place *place;
    Instance *object;
    const Port *port;
    Class *class;      // whose name it is
    bool may_overflow; // as a product of `int`s
} Value;

// What a name stands for.
struct Binding {
    Value value;
    const Declaration *declaration;
    const Node *maker; // the `new`, or the assignment of a `final`
    bool is_made_in_open;
};

// What the front end knows of an Instance.
typedef struct {
    Instance instance;
    Map bindings, routines;
    Routine *construct, *restore;
    Span span; // of its `new`
    bool is_shaped, is_constructed;

    // Of a core.
    int window;
    const Type *port_types[2]; // of its input and output
    bool is_sound;             // its statics and its `process` agree
    bool is_opened, is_idle;   // the second: it is in no chain
} Object;

static inline Object *object_of(const Instance *instance) {
    return (Object *)instance;
}

typedef struct {
    Front *f;
    Arena *arena;
    Class *class;
    Instance *self; // whose routine it is; NULL in a static's value
    Routine *routine;
    const Method *method;
    IrBody *body;
    Map locals;
    bool is_hardware;
    bool is_dead; // a constant test skips this code, so its constants may be out of range
    const Type *result;
    int break_label, continue_label; // -1: there is none
    Span span;
} Lowerer;

// The object whose fields the code at hand can name. Another class's static method has none.
static inline Instance *this_of(const Lowerer *l) {
    return l->self && l->self->class == l->class ? l->self : NULL;
}

// An integer of any width, in limbs.
typedef struct {
    const IrExpr **limbs;
    int bits;
} Bits;

// ---- emit.c

Lowerer jv_lowerer(Front *f, Class *class, Instance *self, bool is_hardware); // with a new routine
const Type *jv_wrong_type(Front *f, const char *code, Span at, const char *format, ...)
    PRINTF_LIKE(4, 5);
Value jv_wrong(Lowerer *l, const char *code, Span at, const char *format, ...) PRINTF_LIKE(4, 5);
void jv_emit(Lowerer *l, IrStmt statement);

// A variable for each leaf. Those of a wire or a local join the routine's.
JvVariable **jv_declare(Lowerer *l, const Type *type, const char *name, Role role,
                        bool is_parameter);
const IrExpr *jv_keep(Lowerer *l, const IrExpr *e); // its value now, in a wire
const IrExpr *jv_once(Lowerer *l, const IrExpr *e); // in a wire, unless it is cheap to repeat
Value jv_keep_value(Lowerer *l, Value value);
Value jv_before(Lowerer *l, Value value, const Node *next); // kept, if `next` might change it

// Calls a routine, and gives its first leaf, if it has one.
const IrExpr *jv_call_routine(Lowerer *l, Routine *routine, const IrExpr **arguments);
Routine *jv_intrinsic(Lowerer *l, RoutineKind kind, const Type *result,
                      const Type *const *parameters, size_t count);
const IrExpr *jv_use_channel(Lowerer *l, RoutineKind kind, Channel *channel,
                             const IrExpr *argument);
void jv_check(Lowerer *l, const IrExpr *holds, const char *otherwise);

// A statement that is under way. Those that are emitted up to `jv_end` are its body.
typedef struct {
    IrStmt statement;
    IrBody *outer;
} Nest;

void jv_begin_if(Lowerer *l, Nest *nest, const IrExpr *test); // NULL always holds
int jv_begin_block(Lowerer *l, Nest *nest, Span at);          // these two give their labels
int jv_begin_loop(Lowerer *l, Nest *nest, Loop *loop);
void jv_end(Lowerer *l, Nest *nest);
void jv_break_if(Lowerer *l, const IrExpr *test, int label);

// Those up to `jv_end_count` run for each index, from 0 to below `end`. This gives the index.
typedef struct {
    Nest nest;
    Loop *loop;
} Count;

const IrExpr *jv_begin_count(Lowerer *l, Count *count, const IrExpr *end);
void jv_end_count(Lowerer *l, Count *count);

static inline const IrExpr *number_of(const Lowerer *l, int bits, uint64_t value) {
    return ir_const(l->arena, bits, value);
}

static inline const IrExpr *apply(const Lowerer *l, IrOp op, const IrExpr *a, const IrExpr *b) {
    return ir_binary(l->arena, op, a, b);
}

static inline const IrExpr *with(const Lowerer *l, IrOp op, const IrExpr *a, uint64_t b) {
    return apply(l, op, a, number_of(l, op >= IR_SHL && op <= IR_ASHR ? 32 : a->bits, b));
}

// Either may be NULL, which always holds.
static inline const IrExpr *both(const Lowerer *l, const IrExpr *a, const IrExpr *b) {
    return a && b ? apply(l, IR_AND, a, b) : a ? a : b;
}

// Of something that is known to lie in just one place.
static inline JvVariable **variables_of(Value value) {
    return value.place->candidates.items->leaves;
}

static inline Value scalar(const Lowerer *l, const Type *type, const IrExpr *e) {
    return (Value){type, arena_copy(l->arena, &e, sizeof e)};
}

static inline Bits bits_of(Value value) {
    return (Bits){value.leaves, value.type->bits};
}

static inline bool is_wrong(Value value) {
    return value.type->kind == TYPE_ERROR;
}

static inline bool is_constant(Value value) {
    for (int i = 0; value.leaves && i < value.type->leaf_count; i++)
        if (value.leaves[i]->op != IR_CONST)
            return false;
    return value.leaves;
}

// Whether `float` and `double` are fixed point here.
static inline bool is_fixed_here(const Lowerer *l) {
    return l->is_hardware && !l->f->options->keeps_ieee;
}

// ---- limbs.c

Bits jv_zero_bits(Lowerer *l, int bits);
Bits jv_resize(Lowerer *l, Bits x, int bits, bool is_signed);
Bits jv_slice(Lowerer *l, Bits x, int low, int bits);
Bits jv_combine(Lowerer *l, IrOp op, Bits x, Bits y); // + - * & | ^
Bits jv_invert(Lowerer *l, Bits x);
Bits jv_shift(Lowerer *l, IrOp op, Bits x, const IrExpr *count); // by any count
Bits jv_choose(Lowerer *l, const IrExpr *test, Bits yes, Bits no);
const IrExpr *jv_compare(Lowerer *l, IrOp op, Bits x, Bits y); // IR_EQ, IR_ULT or IR_SLT

// ---- real.c

// What a ROUTINE_REAL gives.
uint64_t jv_apply_real(const Routine *routine, const uint64_t *arguments);
bool jv_is_real_function(Text name, size_t arguments);
Value jv_real(Lowerer *l, const char *operation, const Type *result, const Value *operands,
              size_t count);
Value jv_real_constant(Lowerer *l, const Type *type, double number);

// ---- convert.c

const Type *jv_promoted(Front *f, const Type *type);
const Type *jv_fixed_twin(const Front *f, const Type *type); // of an IEEE type; else itself
Value jv_cast(Lowerer *l, Value value, const Type *type, Span at);
Value jv_convert(Lowerer *l, Value value, const Type *type, Span at); // as an assignment does
Value jv_zero(Lowerer *l, const Type *type);
Value jv_clamp(Lowerer *l, Value value, const Type *type); // an integer

// ---- operators.c

// Brings two numbers to one type. False if it reported an error.
bool jv_balance(Lowerer *l, Value *a, Value *b, Span at);
Value jv_unary(Lowerer *l, Text op, Value a, Span at);
Value jv_binary(Lowerer *l, Text op, Value a, Value b, Span at);
Value jv_select(Lowerer *l, const IrExpr *test, Value yes, Value no);

// ---- place.c

Value jv_placed(Lowerer *l, Place place);
Value jv_at(Lowerer *l, const Type *type, JvVariable **leaves);
Value jv_read_only(Lowerer *l, Value value, const char *why);
Value jv_read(Lowerer *l, Value value); // gives it leaves, if it is a value in a place
void jv_write(Lowerer *l, const Place *place, Value value);
Value jv_member(Lowerer *l, Value whole, Member member);
Value jv_element(Lowerer *l, Value array, const IrExpr *index, const IrExpr *guard);
Value jv_index(Lowerer *l, Value array, Value index, Span at);
Value jv_bit_range(Lowerer *l, Value whole, Value position, int bits);
Value jv_settle(Lowerer *l, Value value); // so that no later statement moves its place

// NULL if the index is always below the limit.
const IrExpr *jv_guard(Lowerer *l, const IrExpr *index, const IrExpr *limit);

// ---- expr.c

Value jv_expression(Lowerer *l, const Node *node); // perhaps only as a place
Value jv_value(Lowerer *l, const Node *node);
const IrExpr *jv_condition(Lowerer *l, const Node *node);
Value jv_index_value(Lowerer *l, const Node *node); // an integer of 32 or 64 bits

// `least` after an error, which has that code if the number is out of range.
int64_t jv_constant_in(Lowerer *l, const Node *node, const char *code, const char *what,
                       int64_t least, int64_t most);

// ---- statics.c

Binding *jv_find_static(Front *f, Class *class, Text name); // NULL if there is none
Value jv_predefined(Lowerer *l, Text name);                 // with no type if there is none
void jv_apply_definitions(Front *f);
void jv_list_statics(Front *f);

// The value of a reserved static, or `usual`.
int64_t jv_reserved(Front *f, Class *class, const char *name, int64_t least, int64_t most,
                    int64_t usual);

// ---- arrays.c

// Gives an array's type its lengths, from a `new` or a list.
const Type *jv_sized_type(Lowerer *l, const Type *type, const Node *maker);

// Calls `take` for each element of a list, with its number.
typedef void ElementTaker(Lowerer *l, Value element, uint64_t number, void *context);
void jv_each_listed(Lowerer *l, const Type *type, const Node *list, ElementTaker *take,
                    void *context);

// ---- arguments.c

const Type *jv_declared_type(Front *f, const Method *method, const Declaration *declaration);
Value jv_argument(Lowerer *l, Instance *object, const Method *method, size_t index,
                  const Node *node);
const IrExpr **jv_argument_leaves(Lowerer *l, const Value *arguments, size_t count);
Text jv_routine_key(Front *f, const Method *method, const Value *arguments);
Value jv_bind_parameter(Lowerer *l, const Declaration *parameter, Value argument);

// Whether the method at hand gives an array in that local or parameter to another. Such a struct is
// kept in globals, where the other can reach it.
bool jv_is_lent(const Lowerer *l, Text name, const Type *type);
Value jv_lendable_copy(Lowerer *l, const char *name, Value value);

// ---- call.c

Value jv_call(Lowerer *l, const Node *call);
Value jv_call_method(Lowerer *l, Instance *object, const Method *method, Value *arguments, Span at);
Routine *jv_routine_for(Front *f, Instance *object, const Method *method, const Value *arguments,
                        Span at);
bool jv_takes(Lowerer *l, const Node *call, size_t count);

// ---- builtins.c, inner.c, ports.c, print.c

// These two give no type if the call is none of theirs.
Value jv_call_builtin(Lowerer *l, const Node *call);
Value jv_call_core(Lowerer *l, Instance *core, const Node *call);

void jv_suggest_builtin(Suggestion *suggestion);
Value jv_call_common(Lowerer *l, const char *name, const Type *type, Value *raws, size_t count);
Value jv_call_port(Lowerer *l, Value port, const Node *call);
Value jv_print(Lowerer *l, const Node *call);

// ---- stmt.c, loop.c, directives.c

void jv_statement(Lowerer *l, const Node *node);
void jv_method_body(Lowerer *l);

void jv_loop(Lowerer *l, const Node *node);

// The directive of that name on a line, or NULL. It then counts as used.
const Directive *jv_directive(const Class *class, int line, const char *name);
void jv_direct_loop(Lowerer *l, const Node *node, Loop *loop, bool can_unroll);
void jv_check_directives(Front *f, bool is_all_lowered);

// ---- instance.c, construct.c

Instance *jv_instantiate(Front *f, Class *class, Instance *parent, const char *name,
                         const int64_t *arguments, size_t count, Span at);

// What a node stands for, if it is just the name of such a thing; else NULL.
Binding *jv_own_field(Lowerer *l, const Node *node);
Binding *jv_local_or_field(Lowerer *l, const Node *node);

void jv_bind_arguments(Lowerer *l);
Routine *jv_constructor(Front *f, Instance *instance);
void jv_construct(Front *f, Instance *instance); // runs its constructor
void jv_make(Lowerer *l, const Binding *field);  // what its `new` does
void jv_fill_restore(Front *f, Instance *core);

// ---- cores.c, master.c

bool jv_check_element(Front *f, const Type *element, Span at);
Channel *jv_new_channel(Front *f, const char *name, const Type *element);
void jv_check_core(Front *f, Instance *core);
Routine *jv_open_routine(Front *f, Instance *core);
Routine *jv_close_routine(Front *f, Instance *core);
void jv_build_run(Front *f, Instance *core, Channel *input, Channel *output);
void jv_build_lone_run(Front *f, Instance *core); // with channels of its own
void jv_build_chain(Lowerer *l, const Method *process);
int jv_block_size(Front *f, const Instance *core, int side); // 0 if it is not given

// ---- unused.c

void jv_check_unused_methods(Front *f, Instance *instance);
void jv_check_structs(Front *f);

// Lowers what is left, with guesses for its sizes, and reports what does not depend on those. The
// program must be complete, since `f` is of no further use.
void jv_try_the_rest(Front *f);

// ---- evaluate.c

// Runs a routine on the variables' initial values. False if it reported that that takes too long.
bool jv_evaluate(Front *f, const Routine *routine, const uint64_t *arguments, uint64_t *result,
                 Span at);

// ---- survey.c, restarts.c, layout.c

void jv_survey(Front *f);
void jv_warn_of_restarts(Front *f, const Routine *process);
void jv_lay_out(Front *f);
