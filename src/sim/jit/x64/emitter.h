// The x86-64 host. RBP points into the slots and R15 holds the budget. RAX is scratch
// within one node. RCX, RDX and the registers that no pin takes hold temporaries.
#pragma once

#include "sim/jit/host.h"
#include "sim/jit/x64/encode.h"

static const X64Register BASE = RBP, BUDGET = R15;

typedef struct {
    X64 x;
    const Linkage *linkage;
} Emitter;

// What BASE holds. It is past the first slots, so that more are a short displacement away.
static inline const uint64_t *base_address(const Linkage *linkage) {
    return linkage->state->slots + 16;
}

static inline int word_size(int bits) {
    return bits <= 32 ? 4 : 8;
}

static inline bool is_immediate(Place place, int size) {
    return place.kind == IN_CONSTANT && x64_is_immediate(size, place.constant);
}

// operations.c. A result may be where an operand is.
X64Operand slot_operand(const Linkage *linkage, Slot slot);
void emit_load(Emitter *e, X64Register to, Place from);
CopyWriter emit_copy;
void keep_low_bits(Emitter *e, X64Register reg, int bits);

// These set the host's flags, and give the condition under which the test holds.
X64Condition emit_test(Emitter *e, Test test, Place a, Place b);
X64Condition emit_mark_test(Emitter *e, int count, X64Operand marks);
X64Condition test_condition(Test test);

void emit_truth(Emitter *e, X64Condition condition, X64Register result);
void emit_choice(Emitter *e, X64Condition condition, X64Register result, Place yes, Place no);

// The memory at `address + index * scale`, where the index may be NO_REGISTER. It may use RAX.
X64Operand emit_address(Emitter *e, uintptr_t address, int index, int scale);

// Besides RAX, an operation may spoil the mask of registers that the second gives.
void emit_operation(Emitter *e, Operation o, X64Register result, Place a, Place b);
uint32_t registers_spoiled(Operation o, Place b);

// paths.c. An EXIT_COMPUTED goes to `target`, of which the bits `possible` may be 1.
void emit_exit(Emitter *e, Path *path, Place target, uint64_t possible);
uint32_t temporary_registers(const Linkage *linkage);

BlockWriter x64_write_block; // nodes.c
DraftWriter x64_write_draft; // actions.c
