// The state of turning a function of the SSA form into operations on words.
#pragma once

#include "codegen/accumulator/backend.h"
#include "ir/opt/bounds.h"

// Both are made for every value, and what nothing reads is pruned.
typedef struct {
    Number loose;    // the top word's spare bits may be anything
    Number clean;    // they are zero
    Number arriving; // of a phi: where its predecessors leave it
    bool is_wanted;  // of a test: as a number, and not just to branch on
} Lowered;

typedef struct {
    Scribe *s;
    Backend *backend;
    const SsaModule *module;
    const SsaFunction *function;
    const Bounds *bounds; // NULL if the code is to stay as written
    Lowered *values;
    OpBlock **starts; // by block

    // The frame lies at `base`, plus `frame` if it is on the stack.
    Term base;
    Number frame;
    uint64_t frame_size, frame_alignment, *slot_offsets, unnamed_offset;
    bool moves_stack;
    Number old_stack;
    Number return_address; // if the function takes one
    Number unnamed;        // the address of the function's own unnamed arguments
} Lowerer;

enum { CHARACTER_BITS = 16 }; // a byte, or all ones

// That of a pointer, which `va_arg` takes for granted.
#define FRAME_ALIGNMENT(module) ((module)->address_bits > 16 ? 8U : 1U)

static inline int words_for(const Lowerer *l, int bits) {
    return (bits + l->s->r->word_bits - 1) / l->s->r->word_bits;
}

// lower_value.c
Number clean_number(Lowerer *l, const SsaValue *value);
Number loose_number(Lowerer *l, const SsaValue *value);
Number clean_operand(Lowerer *l, const SsaValue *user, int index); // with what is known there
Number resized_number(Lowerer *l, Number x, int count);
Number extended_number(Lowerer *l, Number x, int bits, int count, bool is_signed);
void define_number(Lowerer *l, const SsaValue *value, Number x, bool is_clean);
void find_wanted_tests(Lowerer *l);
void branch_on_test(Lowerer *l, const SsaValue *test, OpBlock *yes, OpBlock *no);
void lower_operation(Lowerer *l, const SsaValue *value);

// lower_access.c
Number address_number(Lowerer *l, const Address *address);
Address address_of_placeless(const Lowerer *l, const SsaValue *value);
Address address_in_frame(const Lowerer *l, uint64_t offset);
void store_number(Lowerer *l, const Address *address, SsaAccess access, Number value);
void lower_access(Lowerer *l, const SsaValue *value);

// describe.c
void describe_virtuals(const Lowerer *l);

// setjmp.c. These take the words of the `jmp_buf`'s address, and give and take an `int`.
Number lower_setjmp(Lowerer *l, Number buffer, int words);
void lower_longjmp(Lowerer *l, Number buffer, Number value);

// lower_call.c
int count_argument_words(const Lowerer *l);
void plan_frame(Lowerer *l, uint64_t *slots_end);
// Copies a value to the homes of the next argument or result, and moves `*taken` past them.
void give_port(Lowerer *l, int *taken, int bits, Number value);
void lower_entry(Lowerer *l);
void lower_call(Lowerer *l, SsaValue *const *item); // which its results follow
void lower_return(Lowerer *l, const SsaValue *exit);
void lower_stack_value(Lowerer *l, const SsaValue *value);

// lower_host.c
void lower_request(Lowerer *l, const SsaValue *request);
