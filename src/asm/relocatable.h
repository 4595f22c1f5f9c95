// Assembling for a linker. Every section then starts at 0, and a value may be a
// function of a symbol whose address only the linker will know.
#pragma once

#include "asm/assembler.h"
#include "isa/relocation.h"

// The line whose distance a paired operator takes, and the addend that gives just that distance.
typedef struct {
    Symbol *label; // NULL: there is none
    int64_t addend;
} Partner;

// function(symbol + number), or just the number if it has neither.
typedef struct {
    Value value;
    Symbol *symbol;
    const IrExpr *function; // of a patch's parameters; NULL: the sum itself
    Partner partner;
} Symbolic;

static inline bool is_absolute(const Symbolic *symbolic) {
    return !symbolic->symbol && !symbolic->function;
}

// What a line leaves to the linker. Offsets and `here` are from the start of the line.
typedef struct {
    Patch patch;
    Symbol *symbol; // NULL: the addend is an address itself
    Wide addend;
    Span span;
    Partner partner;
} LinePatch;

enum { MAX_LINE_PATCHES = 16 };

typedef struct {
    Spot spot;
    uint64_t cells[MAX_EXPANSION_CELLS];
    LinePatch patches[MAX_LINE_PATCHES];
    int patch_count;
} PatchedLine;

// symbolic.c. These give false if a value is not known; why is reported at the end.
bool evaluate_symbolic(Assembler *as, TermRange terms, const Symbolic *arguments, const Spot *here,
                       Symbolic *values);
const IrExpr *symbolic_function(Assembler *as, const Symbolic *symbolic);

// For a directive's operand, which the linker cannot complete.
Value evaluate_unlinked(Assembler *as, TermRange terms, const OpenSection *offsets_in);

// What has been found out about some patches. Their forms must last as long as the assembly.
typedef struct {
    int reach;                      // -1: not yet known
    bool is_sought[2];              // these two are by whether the relocation is a paired one
    const Relocation *published[2]; // NULL if there is none
    const Relocation *derived;
} PatchMemo;

PatchMemo *patch_memo(Assembler *as, const Patch *patches, size_t count);

// patches.c. The shortest option that needs no linker, or else the one that reaches furthest.
const Option *fit_symbolic(Assembler *as, const Pending *pending, PatchedLine *line);

// unit.c
Unit *finish_unit(Assembler *as);

// fixups.c. By their numbers: the unit's own, and else the machine's; NULL where there is none.
const Relocation *const *unit_relocations(Arena *arena, const Machine *machine, const Unit *unit);

// `R_NAME: symbol+4`. `relocation` is NULL if it is unknown.
const char *describe_fixup(Arena *arena, const Unit *unit, const Fixup *fixup,
                           const Relocation *relocation);
