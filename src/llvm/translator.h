// What the parts of corewright-llvm share. It turns a module of LLVM IR into the SSA form, block
// for block. An LLVM value becomes its leaves: an integer for each number or pointer in it.
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <setjmp.h>

#include "base/diag.h"
#include "ir/ssa/edit.h"

enum { MAX_LLVM_ALIGNMENT = 1 << 15 };

typedef struct Describer Describer;

typedef struct {
    Arena *arena;
    Diags *diags;
    const char *path;   // of the input
    const char *folder; // the current one; may be NULL
    LLVMModuleRef input;
    LLVMTargetDataRef layout;
    LLVMBuilderRef calculator; // LLVM-C computes with constants only through a builder
    SsaModule *module;
    int address_bits;                     // also those of `int`
    Map symbols, shapes, labels, files;   // by LLVM's objects
    LLVMValueRef definition, instruction; // at hand; the latter may be NULL
    VEC(LLVMValueRef) wanted;             // the definitions to translate
    bool has_stray_pointers;              // into packed structures
    jmp_buf *on_refusal;
    Describer *describer; // NULL if the input declares no variables

    // Of the definition at hand.
    Arena *scratch;
    SsaBuilder *b;
    Map values;
    SsaValue *result_address; // not NULL: the function's result goes there
} Translator;

// ---- translator.c

// Adds all of `t->input` to `t->module`. False if it reported an error.
bool translate_module(Translator *t);

SsaSymbol *symbol_for(Translator *t, LLVMValueRef input);
Text name_of(LLVMValueRef value);

// ---- place.c

// Nowhere if the source cannot be read.
Span span_in_file(Translator *t, LLVMMetadataRef file, unsigned line, unsigned column);
Span span_of(Translator *t, LLVMValueRef instruction_or_global);

// Reports an error at what is at hand, and gives up on its definition.
_Noreturn void refuse(Translator *t, const char *format, ...) PRINTF_LIKE(2, 3);

// ---- assembly.c

SsaValues translate_assembly(Translator *t, LLVMValueRef call, LLVMValueRef assembly);
void report_outer_assembly(Translator *t, Text assembly);

// ---- debug.c

Describer *declare_units(Translator *t);
void describe_data(Describer *d, LLVMValueRef global, SsaSymbol *symbol);
void describe_function(Describer *d, LLVMValueRef input, SsaFunction *function); // once translated

// ---- shape.c

typedef struct {
    int bits;
    uint64_t offset; // in memory
} Leaf;

typedef struct {
    VEC(Leaf) leaves;
    bool is_packed; // it has a vector whose elements share bytes, so the offsets do not hold
} Shape;

const Shape *shape_of(Translator *t, LLVMTypeRef type);

// The type itself, or that of a vector's elements.
LLVMTypeRef lane_type(LLVMTypeRef type);
int lane_bits(Translator *t, LLVMTypeRef type);

// The same bits in `count` leaves of one width.
SsaValues regroup(Translator *t, SsaValues leaves, size_t count, int bits);

// ---- value.c

SsaValues leaves_of(Translator *t, LLVMValueRef value);
void set_leaves(Translator *t, LLVMValueRef value, SsaValues leaves);
SsaValues one_leaf(Translator *t, SsaValue *leaf);

// 64 bits of a constant number, from bit `low` on.
uint64_t constant_bits(Translator *t, LLVMValueRef constant, int low);

// What stands for the address of a block: a small number, never 0.
uint64_t label_number(Translator *t, LLVMBasicBlockRef block);

static inline SsaValues operand_leaves(Translator *t, LLVMValueRef user, unsigned index) {
    return leaves_of(t, LLVMGetOperand(user, index));
}

static inline SsaValue *operand(Translator *t, LLVMValueRef user, unsigned index) {
    return operand_leaves(t, user, index).items[0];
}

static inline LLVMTypeRef operand_type(LLVMValueRef user, unsigned index) {
    return LLVMTypeOf(LLVMGetOperand(user, index));
}

static inline SsaValue *number(Translator *t, int bits, uint64_t value) {
    return ssa_constant(t->b->function, bits, value);
}

static inline SsaValue *undefined(Translator *t, int bits) {
    return ssa_new_value(t->b->function, SSA_UNDEFINED, bits, 0);
}

static inline SsaValue *apply(Translator *t, IrOp op, SsaValue *left, SsaValue *right) {
    return ssa_binary(t->b, op, left, right);
}

static inline SsaValue *with(Translator *t, IrOp op, SsaValue *left, uint64_t right) {
    return ssa_with_constant(t->b, op, left, right);
}

static inline SsaValue *resized(Translator *t, SsaValue *value, int bits) {
    return ssa_resize(t->b, value, bits, false);
}

// ---- data.c

// Refuses one that no machine of this kind can hold.
void check_variable(Translator *t, uint64_t size, uint64_t alignment);

void translate_data(Translator *t, LLVMValueRef variable, SsaSymbol *symbol);

// A constant's symbol, which may be NULL, and offset.
SsaDatum datum_of(Translator *t, LLVMValueRef constant);

// ---- function.c

void translate_function(Translator *t, LLVMValueRef input, SsaSymbol *symbol);

// `holder` is a function or a call. NULL if it has no such attribute.
LLVMAttributeRef attribute_of(LLVMValueRef holder, LLVMAttributeIndex index, const char *name);

// ---- instruction.c

// Of a constant expression, or of an instruction that is no phi and ends no block.
SsaValues translate_operation(Translator *t, LLVMValueRef user, LLVMOpcode opcode);

// ---- memory.c

SsaValues load_leaves(Translator *t, LLVMTypeRef type, SsaValue *address, SsaAccess whole);
void store_leaves(Translator *t, LLVMTypeRef type, SsaValues leaves, SsaValue *address,
                  SsaAccess whole);
SsaAccess natural_access(Translator *t, LLVMTypeRef type);
SsaValue *new_slot(Translator *t, uint64_t size, uint64_t alignment);

// As the C library's function `name` does: memcpy, memmove or memset. `whole` has no bits.
void fill_memory(Translator *t, const char *name, SsaValue *to, SsaValue *from, SsaValue *size,
                 SsaAccess whole);

SsaValues translate_access(Translator *t, LLVMValueRef instruction, LLVMOpcode opcode);
SsaValues translate_element_address(Translator *t, LLVMValueRef user);
SsaValue *translate_alloca(Translator *t, LLVMValueRef instruction);

// ---- packed.c

void survey_packed_objects(Translator *t);
uint16_t believed_alignment(Translator *t, LLVMValueRef address, uint64_t stated, bool is_volatile);

// ---- lifetimes.c

// Gives some of the function's `alloca`s their leaves ahead of their turn.
void share_slots(Translator *t, LLVMValueRef function);

// ---- call.c

SsaValues translate_call(Translator *t, LLVMValueRef call);
SsaValues translate_va_arg(Translator *t, LLVMValueRef instruction);
void translate_parameters(Translator *t, LLVMValueRef function);
void translate_return(Translator *t, LLVMValueRef instruction);

// Calls a function of the library. The arguments end with NULL. With no bits it gives NULL.
SsaValue *call_library(Translator *t, const char *name, int result_bits, ...)
    __attribute__((sentinel));

// ---- intrinsic.c

SsaValues translate_intrinsic(Translator *t, LLVMValueRef call, LLVMValueRef callee);

// ---- integer.c and float.c

// One lane of an operation.
typedef struct {
    const char *name;        // of an intrinsic, without `llvm.` and its types
    LLVMTypeRef from, to;    // of its first operand and its result
    SsaValue *x, *y, *z;     // as many as there are
    SsaValue *second_result; // for those that give a pair
} Lane;

// Takes lane number `index` of each operand that is there. One that has one leaf serves all lanes.
static inline void pick_lane(Lane *lane, const SsaValues operands[3], size_t index) {
    SsaValue **places[] = {&lane->x, &lane->y, &lane->z};
    for (size_t i = 0; i < COUNT(places) && operands[i].count; i++)
        *places[i] = operands[i].items[index % operands[i].count];
}

// These give NULL if they know no such intrinsic.
SsaValue *integer_intrinsic(Translator *t, Lane *lane);
SsaValue *float_intrinsic(Translator *t, Lane *lane);

SsaValue *all_ones(Translator *t, int bits);
SsaValue *sign_bit(Translator *t, int bits);
SsaValue *leading_zeros(Translator *t, SsaValue *x);

SsaValue *float_operation(Translator *t, LLVMOpcode opcode, const Lane *lane);
SsaValue *float_comparison(Translator *t, LLVMRealPredicate predicate, const Lane *lane);
