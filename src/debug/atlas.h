// What is known of a program's source, ordered for looking things up by address and by name.
#pragma once

#include "debug/debugger.h"
#include "object/locator.h"

// Code of one line that lies in one piece.
typedef struct {
    Spot start;
    uint64_t count;
    Line line;
    bool is_bytecode;
} Row;

typedef struct {
    const DebugVariable *variable;
    const DebugUnit *unit;
} Global;

typedef struct {
    const DebugType *type;
    int64_t value;
} Enumerator;

typedef VEC(const DebugRoutine *) Routines;

typedef struct {
    Arena *arena;
    const Machine *machine;
    const Program *program;
    Sources *sources;
    Locator locator;
    DebugData debug;     // its routines ascend
    int byte_shift;      // a cell holds 2 to this power of C's bytes
    VEC(Row) rows;       // by their places
    VEC(Global) statics; // those that lie in data, by their addresses
    Map paths;
    Map functions; // the Routines of each name
    Map globals, enumerators;
    Map types; // as C names them: `size_t`, `struct node`
} Atlas;

Atlas atlas_new(Arena *arena, Sources *sources, const Machine *machine, const Program *program);

// These give NULL if there is none.
const Row *atlas_row_at(const Atlas *atlas, uint64_t place);
const DebugRoutine *atlas_routine_at(const Atlas *atlas, uint64_t address);
const DebugRoutine *atlas_routine_named(const Atlas *atlas, Text name);
const Routines *atlas_routines_named(const Atlas *atlas, Text name);

// The variable in data that starts last at or before a cell.
const Global *atlas_static_before(const Atlas *atlas, uint64_t address);

static inline bool is_compiled_routine(const DebugRoutine *routine) {
    return routine && routine->function;
}

static inline Spot spot_of_label(const ProgramSymbol *label) {
    return (Spot){label->value,
                  label->bank_shift ? (uint32_t)(label->value + label->bank_shift) : label->value};
}

// What C writes before the name of such a type.
const char *type_keyword(DebugTypeKind kind);

// The path, as the rows have it, of the file that someone calls `path`.
const char *atlas_find_path(const Atlas *atlas, const char *path);

// SSL's sizes and pointers count cells, and C's count bytes.
bool counts_cells(const DebugUnit *unit);
