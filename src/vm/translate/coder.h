// Writes the 6502 code of one instruction's semantics. Values are worked out a byte at a time, and
// each byte stays where it is, be that a constant or a register, until something would change it.
#pragma once

#include "vm/translate/effects.h"
#include "vm/translate/listing.h"

typedef enum {
    BYTE_UNKNOWN,
    BYTE_NUMBER, // n
    BYTE_PLACE,  // X + n: the address of a register
    BYTE_CARRY,  // the carry flag, inverted if n is 1
    // These lie in memory.
    BYTE_CELL,    // at n
    BYTE_AT_X,    // at X + n
    BYTE_INDEXED, // at n plus what the cell `index` holds
} ByteKind;

typedef struct {
    ByteKind kind;
    int n, index;
} Byte;

// The least significant first. Bits beyond the value's width are 0.
typedef struct {
    int count;
    Byte bytes[IR_MAX_BITS / 8];
} Bytes;

// What is known at a point in the code.
typedef struct {
    Byte rptr, pptr;        // each is a number, a place, or its own cell
    bool is_rptr_stored;    // its cell holds it too
    bool has_pending_carry; // the flag is the top of the carry stack, and is not yet in `cstack`
    bool is_carry_top;      // the flag equals the top of `cstack`
    Byte a, y;              // what those registers hold
    bool flags_match_a;
    Byte popped; // what lies at the stack pointer
    Bytes pc;    // empty in a handler, until it jumps
} Knowledge;

// The statements that are left, the current one first.
typedef struct Rest Rest;
struct Rest {
    const IrStmt *at, *end;
    const Rest *outer;
    bool is_joined; // other paths meet this one, so its locals keep to their homes
};

typedef struct Coder Coder;

// Leaves for the instruction at `now.pc`. Only on the last path may code run on.
typedef void Finisher(Coder *c, bool is_last);

struct Coder {
    Arena *arena;
    const Abi *abi;
    Listing listing;
    bool is_handler; // X holds `pptr`; otherwise it holds `rptr`, unless that is a number
    Finisher *finish;
    bool points_at_registers; // some pointer may, even at itself
    void *context;
    const char *problem; // what could not be translated
    Knowledge now;

    const IrFunction *function;
    Bytes *locals, next; // the latter is the next instruction's address
    int *block_ends;     // the label after each block or loop
    const Rest *rest;
    Live live_after;
    size_t first_line;
    int temporary_count;
    bool uses_pointer;
};

static inline Byte number(uint64_t n) {
    return (Byte){BYTE_NUMBER, (uint8_t)n};
}

static inline Byte cell(uint32_t address) {
    return (Byte){BYTE_CELL, (int)address};
}

static inline bool same_byte(Byte a, Byte b) {
    return a.kind && a.kind == b.kind && a.n == b.n && a.index == b.index;
}

static inline bool is_number(Byte byte, int n) {
    return byte.kind == BYTE_NUMBER && byte.n == n;
}

static inline bool is_temporary(Byte byte) {
    return byte.kind == BYTE_CELL && byte.n >= FIRST_TEMPORARY;
}

static inline Bytes one_byte(Byte byte) {
    return (Bytes){1, {byte}};
}

static inline Byte byte_of(const Bytes *value, int i) {
    return i < value->count ? value->bytes[i] : number(0);
}

static inline int bytes_for(int bits) {
    return (bits + 7) / 8;
}

// coder.c. The first three keep track of what the registers hold.
void emit_with(Coder *c, const char *operation, Byte operand); // it may be unknown: there is none
void emit_implied(Coder *c, const char *operation);
void emit_text(Coder *c, const char *operation, const char *operand, int size);
void emit_branch(Coder *c, const char *operation, int label); // also `jmp`
void emit_label(Coder *c, int label);

void load_a(Coder *c, Byte byte); // these take what `addressable` gives
void load_y(Coder *c, Byte byte);
void test_a(Coder *c, Byte byte); // it also sets N and Z
void move_x(Coder *c, int distance);

Bytes number_bytes(uint64_t n, int count);
Bytes new_temporaries(Coder *c, int count);
bool overwrites(const Coder *c, Byte place, Byte value);
void copy_bytes(Coder *c, const Bytes *to, Bytes from);
Bytes in_temporaries(Coder *c, Bytes value); // in new temporaries
Bytes addressable(Coder *c, Bytes value);    // only numbers and memory

// These come before an operation's first load: they may use A.
void free_carry(Coder *c);
void set_carry(Coder *c, Byte bit);
void protect_from(Coder *c, Byte place); // saves what is still needed; unknown: of all memory
void free_x(Coder *c);

Live live_now(const Coder *c, bool counts_current);

// values.c. The lowest `count` bytes of `e`, or all if it has fewer. It may work in `hint`, which
// may be NULL.
Bytes evaluate_bytes(Coder *c, const IrExpr *e, int count, const Bytes *hint);

static inline Bytes evaluate_whole(Coder *c, const IrExpr *e) {
    return evaluate_bytes(c, e, bytes_for(e->bits), NULL);
}

// Where a result goes that is written in order while `a` and `b` are read.
Bytes result_place(Coder *c, int count, const Bytes *hint, const Bytes *a, const Bytes *b);
Bytes cut_to(Coder *c, Bytes value, int bits, const Bytes *hint);
Bytes cannot_code(Coder *c, const char *what, int count);

// arithmetic.c
Bytes add_bytes(Coder *c, const IrExpr *e, int count,
                const Bytes *hint); // or subtracts, or negates
Bytes shift_bytes(Coder *c, const IrExpr *e, int count, const Bytes *hint);
Bytes multiply_bytes(Coder *c, const IrExpr *e, int count);
Bytes divide_bytes(Coder *c, const IrExpr *e);

// tests.c
Byte bit_as_carry(Coder *c, Byte byte, int bit);
Byte compare_bytes(Coder *c, const Bytes *a, const Bytes *b); // whether a >= b
Byte evaluate_test(Coder *c, const IrExpr *e);
void branch_if(Coder *c, const IrExpr *e, bool holds, int label);

// memory.c
Bytes load_bytes(Coder *c, const IrExpr *e, int count, const Bytes *hint);
Bytes direct_place(Coder *c, const IrExpr *address, int count); // empty if it takes a pointer
void store_bytes(Coder *c, const IrStmt *store);
void store_selection(Coder *c); // in its cell

// statements.c
void open_instruction(Coder *c, const IrFunction *function);
void code_instruction(Coder *c, const IrBody *body);
