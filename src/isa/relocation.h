// Relocations: how a linker completes cells once it knows a symbol's address. Each
// is a field of some form and a value to store there, so all that the encoder knows
// of ranges, anchors and scattered bits holds for it too.
#pragma once

#include "isa/instruction.h"

// The parameters of a patch's value, each of 64 bits.
enum {
    PATCH_TARGET, // the symbol's address plus the addend
    PATCH_HERE,   // the address of the relocation
    PATCH_OLD,    // what the field holds so far
    PATCH_PARAMETERS
};

typedef struct {
    int offset; // of the form's cells from the relocation's
    const Form *form;
    int field;
    const IrExpr *value; // signed, of 64 bits
    bool ignores_old;    // known not to use PATCH_OLD
} Patch;

typedef enum {
    RELOCATION_PLAIN,
    // Its target is an entry of a table that the linker makes, which holds the symbol's address.
    RELOCATION_INDIRECT,
    // Its symbol is at another relocation in the same section, whose target and address it takes.
    RELOCATION_PAIRED,
    // Its one patch has only a value, which replaces an unsigned LEB128 number.
    RELOCATION_LEB128,
    // It starts padding of as many cells as its addend. The linker keeps just enough
    // of them to reach a multiple of the next power of two above that.
    RELOCATION_ALIGNMENT,
    RELOCATION_IGNORED,
} RelocationKind;

typedef struct {
    const char *name;       // NULL if it is derived
    const char *fixup_name; // for listings; may be NULL
    uint32_t number;
    RelocationKind kind;
    VEC(Patch) patches;
    int length; // in cells; at most MAX_RELOCATION_CELLS
    bool is_data;
} Relocation;

// A unit numbers the relocations that it derives from the top down, avoiding the machine's.
enum { MAX_RELOCATION_CELLS = 4 * MAX_FORM_CELLS, MAX_RELOCATION_NUMBER = 255 };

#define ADDRESS_TABLE_SECTION ".rodata.got"

// The cells from one entry of that table to the next.
static inline uint64_t address_table_step(int address_bits, int cell_bits) {
    uint64_t cells = (uint64_t)((address_bits + cell_bits - 1) / cell_bits);
    return cells == 1 ? 1 : (uint64_t)1 << bits_needed(cells - 1);
}

// What a description's `elf` block says. All is zero without one.
struct ElfFacts {
    uint32_t machine, flags, ignored_flags;
    const Relocation *relocations[MAX_RELOCATION_NUMBER + 1];
};

// Completes the relocation's `length` cells. Gives NULL, or why the value does not
// fit, with the distance and the limit. For a paired one, `here` is its partner's.
const char *relocation_apply(Arena *arena, const Machine *machine, const Relocation *relocation,
                             uint64_t target, uint64_t here, uint64_t *cells);

// The addend that an object without addends keeps in the cells: that of data, and else 0.
int64_t relocation_stored_addend(const Relocation *relocation, const uint64_t *cells);

const IrExpr *patch_parameter(Arena *arena, int index);

// Stores the target in `bits` bits of such cells.
Patch data_patch(Arena *arena, int cell_bits, CellOrder order, int bits);

// The same patch, rid of all that applying it does not need.
Patch patch_trimmed(Arena *arena, Patch patch);

// Stores the patch's `*value` in the relocation's cells, if it fits.
Fit patch_apply(const Machine *machine, const Patch *patch, uint64_t target, uint64_t here,
                uint64_t *cells, Wide *value);
const char *patch_explain(Arena *arena, const Machine *machine, const Patch *patch, Fit fit,
                          Wide value, uint64_t here);

// A score that is the higher, the more targets fit.
int patch_reach(const Machine *machine, const Patch *patch);

// Whether they complete empty fields in the same way.
bool patches_agree(const Machine *machine, const Patch *a, const Patch *b);

// The machine's first relocation of that kind that is just these patches, or NULL. One of
// several stands for a sequence that a linker may know, so their forms must be its own.
const Relocation *machine_find_relocation(const Machine *machine, RelocationKind kind,
                                          const Patch *patches, size_t count);

// One line that defines a relocation of just this patch, for an object file to keep.
// NULL if the patch needs a table.
const char *patch_to_text(Arena *arena, const Patch *patch);

// NULL if the text is damaged.
const Relocation *relocation_from_text(Arena *arena, const char *text, uint32_t number);

// The relocation's name, or else what it does: `8-bit field = lshr(target, 8)`.
const char *relocation_describe(Arena *arena, const Relocation *relocation);
