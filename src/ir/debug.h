// Debug data: what a debugger needs to know of compiled code. A front end declares the types,
// variables and functions, the back end says where they are, and the assembler and the linker
// settle their addresses. Addresses count cells, and so do sizes, except that C's count bytes.
#pragma once

#include "base/source.h"
#include "ir/op.h"

enum { MAX_DEBUG_SCOPE_DEPTH = 200 };

typedef struct DebugScope DebugScope;
typedef struct DebugType DebugType;
typedef struct DebugUnit DebugUnit;

typedef enum {
    DEBUG_UNKNOWN,
    DEBUG_SIGNED,
    DEBUG_UNSIGNED,
    DEBUG_SIGNED_CHAR,
    DEBUG_UNSIGNED_CHAR,
    DEBUG_UNICODE,
    DEBUG_BOOLEAN,
    DEBUG_FLOAT,
    DEBUG_COMPLEX,

    // These have an `inner` type.
    DEBUG_POINTER,
    DEBUG_TYPEDEF,
    DEBUG_CONST,
    DEBUG_VOLATILE,
    DEBUG_ARRAY,

    // These have members.
    DEBUG_FUNCTION, // they are its parameters, and `inner` is its result
    DEBUG_ENUM,     // `inner` is the integer that holds it
    DEBUG_STRUCT,
    DEBUG_UNION,

    DEBUG_TYPE_KIND_COUNT
} DebugTypeKind;

typedef struct {
    const char *name;      // may be empty
    const DebugType *type; // none in an enum, or for a function's `...`
    int64_t value;         // in a struct: its offset in bits
    int bits;              // of a bit field; else 0
} DebugMember;

// A Rust enum with fields is a struct whose members overlap: first one of this name, then one for
// each variant. The first is an enum of the variants' tags. One that it leaves out has all the
// rest.
#define DEBUG_TAG_NAME "__tag"

// No type stands for `void`.
struct DebugType {
    DebugTypeKind kind;
    const char *name; // may be empty
    uint64_t size;    // of an array: the number of its elements
    bool is_incomplete;
    const DebugType *inner;
    VEC(DebugMember) members;
};

enum { DEBUG_ABSOLUTE = -1, DEBUG_DROPPED = -2 };

// In Code, the base is a label; in a Unit, a section; and in a placed program it is absolute.
typedef struct {
    int base;
    uint64_t offset;
} DebugAddress;

// Of a routine's code, from its start.
typedef struct {
    uint64_t start, end;
} DebugRange;

typedef enum {
    DEBUG_NUMBER,
    DEBUG_REGISTER, // with that number
    DEBUG_FRAME,    // its address
    DEBUG_CONTENTS, // of so many bytes at the operand
    DEBUG_OPERATION,
} DebugTermKind;

typedef struct DebugTerm {
    DebugTermKind kind;
    IrOp op;
    int64_t number;
    const struct DebugTerm *operands[2];
} DebugTerm;

typedef struct {
    const DebugTerm *term; // NULL: it is lost
    uint64_t size;         // 0: all the rest
    bool is_address;       // otherwise the term is its value
} DebugPiece;

// Where a variable is while the program is in a range of absolute addresses.
typedef struct {
    DebugRange range;
    VEC(DebugPiece) pieces;
} DebugPlace;

typedef enum {
    DEBUG_OPTIMISED_OUT,
    DEBUG_IN_FRAME,
    DEBUG_IN_DATA,
    DEBUG_IN_PLACES, // only as it is read from a file
} DebugResidence;

typedef struct {
    const char *name;
    const DebugType *type;
    Span span;
    bool is_parameter, is_public;
    bool is_indirect; // its place holds its address
    DebugResidence residence;
    union {
        int64_t frame_offset; // from the frame's address; see DebugFrame
        DebugAddress address; // in the convention's memory
        VEC(DebugPlace) places;
    };
} DebugVariable;

struct DebugScope {
    Span span;                      // the code whose source starts in here belongs to it
    VEC(DebugVariable *) variables; // parameters are in their order
    VEC(DebugScope *) scopes;
    VEC(DebugRange) ranges; // none for a function's own
};

// The addresses of the virtual registers that hold a value, the lowest word first.
typedef VEC(uint64_t) DebugWords;

// What a function has in place of an ABI if its registers are virtual. Files do not keep it.
typedef struct {
    DebugWords stack_pointer, result; // none if they are not known, or not needed
    // Its frame's address is the stack pointer at the call, less this size and rounded down.
    uint64_t frame_size, frame_alignment;
} DebugVirtuals;

typedef struct {
    const char *name;
    const DebugType *result;
    Span span;
    bool is_public;
    DebugScope scope;
    const DebugUnit *unit;
    DebugVirtuals virtuals;
} DebugFunction;

typedef enum { DEBUG_C, DEBUG_RUST } DebugLanguage;

// What one source file declares.
struct DebugUnit {
    const char *path;
    DebugLanguage language;
    VEC(DebugVariable *) variables;
    VEC(DebugFunction *) functions;
};

typedef VEC(DebugUnit *) DebugUnits;

typedef enum { DEBUG_LOST, DEBUG_UNCHANGED, DEBUG_SAVED } DebugFate;

// Where the value is that a register had when the routine was called.
typedef struct {
    DebugFate fate;
    int32_t frame_offset;
} DebugSave;

// How to find the caller, from some instruction on. The frame's address is what the stack pointer
// will be after the return.
typedef struct {
    uint64_t start; // from that of the routine
    int base;       // the register from which the frame's address lies at `offset`; -1: none
    int64_t offset;
    const DebugSave *saves; // for each of the `traced` registers
} DebugFrame;

// Registers are numbered in the order of the description, without the program counter, which
// comes last.
typedef struct {
    VEC(int) traced; // the first holds the return address
} DebugRegisters;

typedef struct {
    DebugAddress start;
    uint64_t size;
    uint64_t body_start;     // behind the code that makes the frame and stores the parameters
    DebugFunction *function; // NULL if none was declared, as in the library
    bool has_own_calls;      // they may not follow the ABI
    const DebugRegisters *registers; // NULL if it has no frames
    VEC(DebugFrame) frames;
} DebugRoutine;

typedef struct {
    DebugUnits units;
    VEC(DebugRoutine) routines;
    VEC(DebugVariable *) statics; // all that are DEBUG_IN_DATA
    int address_bits;
    bool is_swapped; // variables are little-endian, though the machine is not
} DebugData;

typedef DebugAddress DebugMover(const void *context, DebugAddress address);

// Replaces each address that has a base.
void debug_move(DebugData *data, DebugMover *move, const void *context);

// Adds a part to the whole, without what was dropped.
void debug_join(Arena *arena, DebugData *whole, const DebugData *part);
