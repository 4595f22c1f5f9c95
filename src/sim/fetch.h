// Reading instructions out of a machine's state, without any effect on it.
#pragma once

#include "sim/routine.h"
#include "sim/sim.h"

// A dry version of the machine's `fetch`, if it has one.
typedef struct {
    Routine *routine;
    Slot address;     // its parameter
    bool has_effects; // the real one changes something, so it is part of running an instruction
    uint64_t *saved_registers;
} Fetcher;

typedef struct {
    uint64_t address; // as the program counter has it
    uint64_t value;
    Storage *storage; // where it lies; NULL if it must be fetched to be known
    uint64_t index;
} CodeCell;

// Bits that must be compared before each run: of a cell that cannot be watched, or of a register.
typedef struct {
    CodeCell cell;
    uint64_t mask;
    const Register *reg; // if not NULL, only the cell's `value` counts
} CellCheck;

enum { MAX_PREMISES = 16 };

typedef enum { CELL_READ, CELL_NOT_LOADED, CELL_UNREADABLE } CellStatus;

// What is at an address.
typedef struct {
    DecodeStatus status;
    Instruction instruction;
    CellStatus obstacle; // DECODE_TRUNCATED: what is wrong with the cell at `next`
    uint64_t next;
    int length;
    int extent; // of the cells that the outcome depends on; at least `length`
    int count;  // of the cells that could be read
    CodeCell cells[MAX_FORM_CELLS + 1];
    uint64_t values[MAX_FORM_CELLS]; // those of the cells again, side by side
    // What the cells' places rest on, such as a bank register or an entry of a page table.
    CellCheck premises[MAX_PREMISES];
    int premise_count;
} Reading;

// A mask of the memories that instructions can come from.
uint32_t code_memories(const Machine *machine);

void fetcher_open(Sim *sim);

// The code's memory, if so many cells from `address` on simply lie there. Otherwise NULL.
Storage *plain_storage(Sim *sim, uint64_t address, int count);

// Fills in the cell at `cell->address`.
CellStatus peek_cell(Sim *sim, CodeCell *cell);

// Runs `fetch` dry, and gives the operation that ended it. `observe` may be NULL.
const Op *run_fetch(Sim *sim, CodeCell *cell, void (*observe)(void *, const Op *, uint64_t),
                    void *context);

// The second does the first and then decodes.
void read_cells(Sim *sim, uint64_t address, Reading *reading);
void read_instruction(Sim *sim, uint64_t address, Reading *reading);

// Decodes the cells that have been read.
void reading_decode(const Machine *machine, Reading *reading);

// premises.c. Behind a view, a reading's cells have no places until this finds them.
void find_places(Sim *sim, Reading *reading);

// The cells in hex, separated by blanks.
void reading_write_cells(const Sim *sim, Writer *out, const Reading *reading);

// The disassembly, or `?` if the cells are no instruction.
void reading_write_text(const Sim *sim, Writer *out, const Reading *reading);
