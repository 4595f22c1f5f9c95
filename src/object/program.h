// A program ready to run or to be written out: an image for each of the machine's
// memories, in their order, and what is known of its source.
#pragma once

#include "base/source.h"
#include "ir/debug.h"
#include "object/image.h"

enum { NO_MEMORY = -1 };

// The cell in which compiled code leaves its exit status, if the machine halts without one.
#define STATUS_CELL_NAME "__exit_status"

typedef struct {
    const char *name;
    uint64_t value;
    int memory; // of a label; NO_MEMORY for a constant
    bool is_global;
    uint64_t size;       // of what it names; 0 if that is not known
    bool is_inner;       // a label within a function
    uint32_t bank_shift; // in a bank: from where it runs to where it lies, modulo 2^32
} ProgramSymbol;

// The source of `count` cells, by the address at which they run.
typedef struct {
    uint64_t address;
    uint32_t count;
    int memory;
    Span span;
    uint32_t bank_shift; // as of a symbol
    bool is_bytecode;    // instructions of a virtual machine, not its host's or data
} SourceLine;

// An ELF file that was loaded. Its debug data is read only if someone needs it.
typedef struct {
    FileContents file;
    int code_memory;
} Executable;

// A value from a file's header. A register of that name, if the machine has one, starts with it.
typedef struct {
    const char *name;
    uint64_t value;
} Preset;

typedef VEC(Preset) Presets;
typedef VEC(ProgramSymbol) ProgramSymbols;
typedef VEC(SourceLine) SourceLines;
typedef VEC(Executable) Executables;

typedef struct {
    VEC(Image) images;
    bool has_entry; // otherwise it starts where the program counter resets
    uint64_t entry;
    ProgramSymbols symbols; // these two are in no order, and empty unless asked for
    SourceLines lines;
    Executables executables;
    Presets presets;
    DebugData debug; // of what was compiled with it, if that was asked for
} Program;

// 0 if there is none of that name.
uint64_t preset_value(const Presets *presets, const char *name);

// The symbol of that name, or else one that differs only in case, or else NULL.
const ProgramSymbol *program_find_symbol(const Program *program, Text name);

// The last label at or before `address` in the bank with that shift. NULL if there is none, or if
// what it names ends earlier.
const ProgramSymbol *program_label_before(const Program *program, int memory, uint64_t address,
                                          uint32_t bank_shift);

// The source of the cell at `address`; nowhere if it is not known.
Span program_source_at(const Program *program, int memory, uint64_t address, uint32_t bank_shift);
