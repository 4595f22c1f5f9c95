// The back end: chooses a machine's instructions for a program, from what the
// description says that they do. docs/compiler.md tells how.
#pragma once

#include "ir/ssa.h"
#include "isa/code.h"
#include "isa/convention.h"

// An empty module with the machine's widths. Returns NULL if it reported, at `program`, that
// nothing can be compiled for the machine.
SsaModule *codegen_new_module(Arena *arena, Diags *diags, const Machine *machine, Span program);

// Gives an empty module the widths that C has on the machine, where addresses count 8-bit bytes.
void codegen_count_bytes(SsaModule *module, const Machine *machine);

// An object whose data only code can store has a function for that, with a name that starts so.
#define STORER_PREFIX "__store_data_"

// One of the convention's texts, assembled.
typedef struct {
    const uint64_t *cells;
    uint64_t count, address;
} Snippet;

// What becomes of the code.
typedef struct {
    bool is_unit;      // it is linked, so it has no addresses yet
    bool is_part;      // of a program, in an object file
    bool is_first;     // it is known to start at `origin`
    bool has_others;   // assembly sources or objects
    bool has_start;    // one of those has `_start`
    bool is_described; // for a debugger
    Strings storers;   // of those objects
    uint64_t origin;   // of the first section
    const char *path;  // of the source
    Strings *lacks;    // not NULL: it gains what each missing instruction would do
    Snippet snippets[TEXT_COUNT];
} CodegenOptions;

// Uses the module up. Returns NULL if it reported an error, such as what the machine lacks.
// The code lives in `arena`.
const Code *codegen(Arena *arena, Diags *diags, const Machine *machine, SsaModule *module,
                    const CodegenOptions *options);

// Of a machine that has a convention.
typedef struct {
    int pointer_bits, word_bits; // C's and SSL's
    int shift;                   // a cell holds 2 to this power of C's bytes
} ByteLayout;

ByteLayout codegen_byte_layout(Arena *arena, const Machine *machine);

// What about its memory keeps a machine from hosting C, as what it would need; or NULL.
const char *codegen_obstacle_to_c(Arena *arena, const Machine *machine);

typedef struct {
    Strings lacks;      // all that it would need; none if it can host C
    bool writes, reads; // bytes, for the standard streams
} CVerdict;

CVerdict codegen_verdict_on_c(Arena *arena, const Machine *machine, const CodegenOptions *options);
